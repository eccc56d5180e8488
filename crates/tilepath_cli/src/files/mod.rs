//! From a path to a map or a scenario.

mod moving_ai;

pub use moving_ai::Query;

use std::fmt::Display;
use std::fs;
use std::path::{Path, PathBuf};

use tilepath::NavGrid;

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

/// Reads a map in the format that its name's ending gives, in upper or lower case.
pub fn map(path: &Path) -> Result<NavGrid, FileError> {
    let ending = path.extension().unwrap_or_default().to_ascii_lowercase();
    match ending.to_str() {
        Some("ron") => read(path, NavGrid::from_ron_bytes),
        Some("txt") => read(path, NavGrid::from_ascii_bytes),
        Some("map") => read(path, moving_ai::map),
        _ => {
            check_path(path)?;
            Err(FileError::new(
                path,
                "a map's name must end in .nav.ron, .txt or .map",
            ))
        }
    }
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
