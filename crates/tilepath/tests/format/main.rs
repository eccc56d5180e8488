//! Reading and writing maps.
#![cfg(feature = "ron")]

mod as_saved;
mod limits;
mod mistakes;
mod plain_text;
mod random;
mod round_trip;
mod saved_forms;
mod version_1;
mod version_2;
mod version_3;

use tilepath::{NavGrid, NavPos};

const VERSION_1: &str = include_str!("../fixtures/version_1.nav.ron");
const VERSION_2: &str = include_str!("../fixtures/version_2.nav.ron");
const VERSION_3: &str = include_str!("../fixtures/version_3.nav.ron");

fn fixture() -> NavGrid {
    NavGrid::from_ron(VERSION_1).unwrap()
}

fn at(x: i32, y: i32, floor: u16) -> NavPos {
    NavPos::new(x, y).on_floor(floor)
}

/// A file as each kind of editor would save it.
fn encodings(text: &str) -> Vec<(String, Vec<u8>)> {
    let mut files = Vec::new();
    for end in ["\n", "\r\n", "\r"] {
        for mark in ["", "\u{feff}"] {
            let text = format!("{mark}{}", text.replace("\r\n", "\n").replace('\n', end));
            let utf16 = |order: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(order).collect();
            let name = |encoding| format!("{encoding}, mark {mark:?}, line end {end:?}");
            if !mark.is_empty() {
                files.push((name("UTF-16LE"), utf16(u16::to_le_bytes)));
                files.push((name("UTF-16BE"), utf16(u16::to_be_bytes)));
            }
            files.push((name("UTF-8"), text.into_bytes()));
        }
    }
    files
}
