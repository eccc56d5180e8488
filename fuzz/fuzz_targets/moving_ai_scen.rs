//! Moving AI scenarios, for a map the size of the seed.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(queries) = tilepath_fuzz::moving_ai::scenario(bytes, (10, 6)) else {
        return;
    };
    assert!(!queries.is_empty());
    for query in queries {
        assert!(query.length.is_finite() && query.length >= 0.0);
        for pos in [query.from, query.to] {
            assert!((0..10).contains(&pos.x) && (0..6).contains(&pos.y), "{pos}");
        }
    }
});
