//! Plain text maps.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    tilepath_fuzz::check_reader(bytes, tilepath::NavGrid::from_ascii_bytes);
});
