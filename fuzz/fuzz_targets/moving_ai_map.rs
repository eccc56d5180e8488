//! Moving AI maps.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Ok((grid, _)) = tilepath_fuzz::moving_ai::map(bytes, "") {
        tilepath_fuzz::check_round_trip(&grid);
    }
});
