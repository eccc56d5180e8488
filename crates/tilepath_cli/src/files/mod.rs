//! From a path to a map or a scenario.
//!
//! The fuzz targets compile the readers by themselves, so they use nothing else of the command.

mod moving_ai;
mod roguelike;
mod text;

pub use moving_ai::Query;

use std::fmt::Display;
use std::fs;
use std::path::{Path, PathBuf};

use clap::builder::NonEmptyStringValueParser;
use tilepath::NavGrid;

use crate::console::Console;

/// The longest file that is read. One layer of 4096×4096 takes a sixty-fourth of it.
const MAX_BYTES: u64 = 1 << 30;

/// Why a file, or what was asked of it, cannot be used.
#[derive(Debug, thiserror::Error)]
#[error("{}: {cause}", path.display())]
pub struct FileError {
    path: PathBuf,
    cause: String,
}

impl FileError {
    pub fn new(path: &Path, cause: impl Display) -> Self {
        Self {
            path: path.to_owned(),
            cause: cause.to_string(),
        }
    }
}

/// How to read maps.
#[derive(clap::Args)]
pub struct MapArgs {
    /// The walkable symbols of a *.txt map with custom symbols, such as ".+<>"; or extra walkable symbols for a *.map
    #[arg(long, value_name = "SYMBOLS", allow_hyphen_values = true, value_parser = NonEmptyStringValueParser::new())]
    walkable: Option<String>,
}

impl MapArgs {
    /// Reads a map, and prints its warnings.
    pub fn read(&self, path: &Path, console: &Console) -> Result<NavGrid, FileError> {
        let (grid, warnings) = self.read_with_warnings(path)?;
        for warning in warnings {
            console.warn(FileError::new(path, warning));
        }
        Ok(grid)
    }

    /// Reads a map in the format that its name's ending gives, in upper or lower case.
    pub fn read_with_warnings(&self, path: &Path) -> Result<(NavGrid, Vec<String>), FileError> {
        let ending = path.extension().unwrap_or_default().to_ascii_lowercase();
        let refuse = |cause| check_path(path).and(Err(FileError::new(path, cause)));
        let grid = match (ending.to_str(), self.walkable.as_deref()) {
            (Some("map"), walkable) => {
                let (grid, warnings) =
                    read(path, |bytes| moving_ai::map(bytes, walkable.unwrap_or("")))?;
                return Ok((grid, warnings.iter().map(ToString::to_string).collect()));
            }
            (Some("txt"), Some(walkable)) => read(path, |bytes| roguelike::map(bytes, walkable)),
            (Some("txt"), None) => read(path, plain_text),
            (Some("ron"), None) => read(path, NavGrid::from_ron_bytes),
            (Some("ron"), Some(_)) => {
                refuse("--walkable is for text maps, and this one defines its own tiles")
            }
            _ => refuse("a map's name must end in .nav.ron, .txt or .map"),
        }?;
        Ok((grid, Vec::new()))
    }
}

/// A roguelike's map fails here by its symbols or by its ragged rows, so those errors say how to read one.
fn plain_text(bytes: &[u8]) -> Result<NavGrid, String> {
    NavGrid::from_ascii_bytes(bytes).map_err(|error| {
        if ["is not a tile", "this row is"]
            .iter()
            .any(|cause| error.cause().contains(cause))
        {
            format!("{error}; for a roguelike's map, name its walkable symbols with --walkable")
        } else {
            error.to_string()
        }
    })
}

/// Reads the rows of a scenario for a map of this width and height.
pub fn scenario(path: &Path, size: (u32, u32)) -> Result<Vec<Query>, FileError> {
    read(path, |bytes| moving_ai::scenario(bytes, size))
}

fn read<T, E: Display>(
    path: &Path,
    parse: impl FnOnce(&[u8]) -> Result<T, E>,
) -> Result<T, FileError> {
    check_path(path)?;
    let bytes = fs::read(path).map_err(|error| FileError::new(path, error))?;
    parse(&bytes).map_err(|error| FileError::new(path, error))
}

/// Refuses a path that is missing, a folder or too long a file.
fn check_path(path: &Path) -> Result<(), FileError> {
    let cause = match fs::metadata(path) {
        Err(error) => error.to_string(),
        Ok(found) if found.is_dir() => "this is a folder, not a file".to_owned(),
        Ok(found) if found.len() > MAX_BYTES => {
            format!(
                "the file has {} bytes, and the limit is {MAX_BYTES}",
                found.len()
            )
        }
        Ok(_) => return Ok(()),
    };
    Err(FileError::new(path, cause))
}
