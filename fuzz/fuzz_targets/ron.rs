//! `*.nav.ron` files.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    tilepath_fuzz::check_reader(bytes, tilepath::NavGrid::from_ron_bytes);
});
