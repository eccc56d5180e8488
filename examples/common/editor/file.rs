//! Saves and loads maps. Errors are sentences for the user.

use std::error::Error;
use std::io;

use bevy_tilepath::prelude::*;

use crate::save_file;

/// Each drawn tile is an entity, so a far bigger map would freeze the example.
const MAX_TILES: u64 = 1 << 19;

/// Reads a map that the examples can draw.
pub(crate) fn read_map(name: &str, bytes: io::Result<Vec<u8>>) -> Result<NavGrid, String> {
    read(bytes).map_err(|why| format!("Cannot load {name}: {why}"))
}

pub(super) fn write_map(name: &str, grid: &NavGrid) -> Result<(), String> {
    write(name, grid).map_err(|why| format!("Cannot save {name}: {why}"))
}

fn read(bytes: io::Result<Vec<u8>>) -> Result<NavGrid, Box<dyn Error>> {
    let grid = NavGrid::from_ron_bytes(&bytes?)?;
    if grid.shape() != GridShape::default() {
        return Err("this example draws only square grids".into());
    }
    if (grid.floors().iter()).any(|floor| (floor.columns().start, floor.rows().start) != (0, 0)) {
        return Err("this example draws only floors that start at (0, 0)".into());
    }
    let size = |floor: &Floor| {
        u64::from(floor.width()) * u64::from(floor.height()) * floor.layers() as u64
    };
    match grid.floors().iter().map(size).sum() {
        0 => Err("the map has no floors".into()),
        1..=MAX_TILES => Ok(grid),
        tiles => {
            Err(format!("it has {tiles} tiles, and this example draws {MAX_TILES} at most").into())
        }
    }
}

fn write(name: &str, grid: &NavGrid) -> Result<(), Box<dyn Error>> {
    let text = grid.to_ron();
    NavGrid::from_ron(&text).map_err(|why| format!("it would not load again: {why}"))?;
    Ok(save_file(name, &text)?)
}

#[cfg(test)]
mod tests {
    use std::fs;
    use std::path::Path;

    use super::NavGrid;
    use crate::shipped_map;

    fn read_map(path: &Path) -> Result<NavGrid, String> {
        super::read_map(path.to_str().unwrap(), fs::read(path))
    }

    fn write_map(path: &Path, grid: &NavGrid) -> Result<(), String> {
        super::write_map(path.to_str().unwrap(), grid)
    }

    #[test]
    fn a_saved_map_loads_as_it_was_and_leaves_no_other_file() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("map.nav.ron");
        for name in ["village", "building"] {
            let grid = shipped_map(name).unwrap();
            write_map(&path, &grid).unwrap();
            assert_eq!(read_map(&path).unwrap(), grid);
        }
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    }

    #[test]
    fn a_save_that_fails_leaves_the_previous_file() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("map.nav.ron");
        let village = shipped_map("village").unwrap();
        write_map(&path, &village).unwrap();
        let mut permissions = fs::metadata(&path).unwrap().permissions();
        permissions.set_readonly(true);
        fs::set_permissions(&path, permissions).unwrap();
        let why = write_map(&path, &NavGrid::new(2, 2).unwrap()).unwrap_err();
        assert!(why.contains("read-only"), "{why}");
        assert_eq!(read_map(&path).unwrap(), village);
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    }

    #[test]
    fn a_broken_file_is_named_with_the_place_of_its_mistake() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("broken.nav.ron");
        fs::write(&path, "(version: 1,\ntiles: oops)").unwrap();
        let why = read_map(&path).unwrap_err();
        assert!(why.contains("broken.nav.ron: line 2"), "{why}");
    }
}
