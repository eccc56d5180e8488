//! What a saved game holds of the core, in a binary format and in JSON. Each value that is read is also used.
#![no_main]

use serde::de::DeserializeOwned;
use tilepath::{Link, NavEdge, NavGrid, NavPos, SearchOptions, Tile};
use tilepath_fuzz::check_round_trip;

fn read<T: DeserializeOwned>(bytes: &[u8]) -> impl Iterator<Item = T> {
    let binary = postcard::from_bytes(bytes).ok();
    binary.into_iter().chain(serde_json::from_slice(bytes).ok())
}

fn pond() -> NavGrid {
    NavGrid::from_ascii("..#.\n.5..\n....").unwrap()
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    // The first byte chooses the type.
    let Some((kind, bytes)) = bytes.split_first() else {
        return;
    };
    let corner = NavPos::new(0, 0);
    match kind {
        b'm' => read(bytes).for_each(|grid| check_round_trip(&grid)),
        b'o' => read::<SearchOptions>(bytes).for_each(|options| {
            let route = pond().find_route(corner, NavPos::new(3, 2), &options);
            assert!(!route.found() || route.tiles()[0] == corner);
        }),
        b't' => check_edit(bytes, |grid, tile: Tile| {
            grid.define_tile('5', tile).is_ok()
        }),
        b'l' => check_edit(bytes, |grid, link: Link| grid.add_link(link).is_ok()),
        b'e' => check_edit(bytes, |grid, edge: NavEdge| {
            grid.set_edge(corner, NavPos::new(1, 0), edge).is_ok()
        }),
        _ => {}
    }
});

/// A map must take a value and still be saved, or refuse it and stay as it was.
fn check_edit<T: DeserializeOwned>(bytes: &[u8], edit: impl Fn(&mut NavGrid, T) -> bool) {
    for value in read(bytes) {
        let mut grid = pond();
        if edit(&mut grid, value) {
            check_round_trip(&grid);
        } else {
            assert_eq!(grid, pond());
        }
    }
}
