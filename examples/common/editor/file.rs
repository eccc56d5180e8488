//! Saves and loads maps. Errors are sentences for the user.

use std::error::Error;
use std::io;

use bevy_tilepath::prelude::*;

use crate::save_file;

/// Each drawn tile is an entity, so a far bigger map would freeze the example.
const MAX_TILES: u64 = 1 << 19;

/// Reads a map that the examples can draw.
pub(crate) fn read_map(name: &str, bytes: io::Result<Vec<u8>>) -> Result<NavGrid, String> {
    let bytes = bytes.map_err(|why| format!("Cannot load {name}: {why}"))?;
    let grid = NavGrid::from_ron_bytes(&bytes).map_err(|why| {
        // The library would advise saving the file as UTF-8, which is no help for a picture.
        let detail = if is_binary(&bytes) {
            "it is not a text file".to_owned()
        } else {
            why.to_string()
        };
        format!("{name} is not a map: {detail}")
    })?;
    drawable(grid).map_err(|why| format!("Cannot load {name}: {why}"))
}

/// Pictures and archives contain control characters. Text does not, unless it is UTF-16.
fn is_binary(bytes: &[u8]) -> bool {
    let is_utf16 = matches!(
        bytes,
        [0xff, 0xfe, ..]
            | [0xfe, 0xff, ..]
            | [1..=255, 0, 1..=255, 0, 1..=255, 0, ..]
            | [0, 1..=255, 0, 1..=255, 0, 1..=255, ..]
    );
    !is_utf16 && bytes.iter().any(|&byte| byte < b'\t')
}

pub(super) fn write_map(name: &str, grid: &NavGrid) -> Result<(), String> {
    write(name, grid).map_err(|why| format!("Cannot save {name}: {why}"))
}

fn drawable(grid: NavGrid) -> Result<NavGrid, Box<dyn Error>> {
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
        assert!(why.contains("broken.nav.ron is not a map: line 2"), "{why}");
    }

    #[test]
    fn only_text_gets_advice_about_its_encoding() {
        let refusal = |bytes: &[u8]| super::read_map("file", Ok(bytes.to_vec())).unwrap_err();
        let picture = include_bytes!("../../../assets/tiles.png");
        assert_eq!(refusal(picture), "file is not a map: it is not a text file");
        assert!(refusal(b"// caf\xe9").contains("UTF-8"));
        assert!(refusal(b"(\0v\0e\0r\0").contains("UTF-8"));
    }
}
