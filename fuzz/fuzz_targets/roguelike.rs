//! Text maps in symbols of their own.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    for walkable in [".+·", "/ "] {
        if let Ok(grid) = tilepath_fuzz::roguelike::map(bytes, walkable) {
            tilepath_fuzz::check_round_trip(&grid);
        }
    }
});
