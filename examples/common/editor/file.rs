//! Saves and loads maps. Errors are sentences for the user.

use std::error::Error;
use std::fs;
use std::io::Write;
use std::path::Path;

use bevy_tilepath::prelude::*;

/// Each drawn tile is an entity, so a far bigger map would freeze the example.
const MAX_TILES: u64 = 1 << 19;

/// Reads a map that the examples can draw.
pub(crate) fn read_map(path: &Path) -> Result<NavGrid, String> {
    read(path).map_err(|why| format!("Cannot load {}: {why}", path.display()))
}

/// Replaces the file in one step, so that it always holds either the old map or the new one.
pub(super) fn write_map(path: &Path, grid: &NavGrid) -> Result<(), String> {
    write(path, grid).map_err(|why| format!("Cannot save {}: {why}", path.display()))
}

fn read(path: &Path) -> Result<NavGrid, Box<dyn Error>> {
    let grid = NavGrid::from_ron_bytes(&fs::read(path)?)?;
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

fn write(path: &Path, grid: &NavGrid) -> Result<(), Box<dyn Error>> {
    let text = grid.to_ron();
    NavGrid::from_ron(&text).map_err(|why| format!("it would not load again: {why}"))?;
    // Writes through a symbolic link, instead of replacing the link.
    let path = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
    let folder = path.parent().ok_or("that is not a file's name")?;
    // Unlike `tempfile_in`, this gives the permissions of any other new file.
    let mut file = tempfile::Builder::new().make_in(folder, |path| fs::File::create_new(path))?;
    if let Ok(old) = fs::metadata(&path) {
        if old.permissions().readonly() {
            return Err("the file is read-only".into());
        }
        file.as_file().set_permissions(old.permissions())?;
    }
    file.write_all(text.as_bytes())?;
    file.as_file().sync_all()?;
    file.persist(&path).map_err(|failure| failure.error)?;
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::shipped_map;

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
