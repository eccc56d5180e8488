//! What the fuzz targets share.

// The command has no library, so that its insides are no public API.
#[path = "../../crates/tilepath_cli/src/files/moving_ai/mod.rs"]
pub mod moving_ai;
#[path = "../../crates/tilepath_cli/src/files/roguelike.rs"]
pub mod roguelike;
#[path = "../../crates/tilepath_cli/src/files/text.rs"]
pub mod text;

use tilepath::{NavGrid, ReadError};

/// A map that was read must be written as a file that reads back equal, and is then written alike.
pub fn check_round_trip(grid: &NavGrid) {
    let text = grid.to_ron();
    let again = NavGrid::from_ron(&text).unwrap_or_else(|error| panic!("{error}\n{text}"));
    assert_eq!(&again, grid, "{text}");
    assert_eq!(again.to_ron(), text);
    assert_eq!(again.destinations(), grid.destinations(), "{text}");
}

/// A reader must give a sound map, or a cause and a place within its input.
pub fn check_reader(bytes: &[u8], read: fn(&[u8]) -> Result<NavGrid, ReadError>) {
    match read(bytes) {
        Ok(grid) => check_round_trip(&grid),
        Err(error) => {
            assert!(!error.cause().is_empty());
            assert!(error.line() + error.column() <= bytes.len() + 2, "{error}");
        }
    }
}
