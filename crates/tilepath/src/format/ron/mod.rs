//! `*.nav.ron` files.

mod explain;
mod locate;
mod write;

use ron::extensions::Extensions;
use serde::Deserialize;

use super::schema::{LATEST, MapFile, PathSegment, SchemaError, Version};
use super::{ReadError, encoding};
use crate::NavGrid;

/// How deep the parser may recurse. It counts each bracket up to twice, and a map nests brackets five deep.
const MAX_RECURSION: usize = 64;

impl NavGrid {
    /// Reads a map from the text of a `*.nav.ron` file. An error gives the line and column of the mistake.
    ///
    /// Rows are listed top first and layers bottom first. A space is an empty cell.
    ///
    /// ```
    /// use tilepath::{NavGrid, NavPos};
    ///
    /// let grid = NavGrid::from_ron(
    ///     r#"(
    ///         version: 1,
    ///         tiles: {'.': (name: "grass"), '~': (name: "swamp", weight: 5)},
    ///         floors: [(layers: [["..~",
    ///                             ". ."]])],
    ///     )"#,
    /// )?;
    /// assert_eq!(grid.weight(NavPos::new(2, 1)), Some(5.0));
    /// assert!(!grid.is_walkable(NavPos::new(1, 0)));
    /// assert_eq!(NavGrid::from_ron(&grid.to_ron())?, grid);
    /// # Ok::<(), tilepath::ReadError>(())
    /// ```
    pub fn from_ron(text: &str) -> Result<Self, ReadError> {
        let text = &*encoding::normalize(text);
        let file: MapFile<'_, LATEST> = options()
            .from_str(text)
            .map_err(|error| wrong_version(text).unwrap_or_else(|| explain::syntax(text, error)))?;
        file.into_grid().map_err(|SchemaError { path, cause }| {
            ReadError::after(&text[..locate::offset(text, &path).unwrap_or(0)], cause)
        })
    }

    /// Like [`from_ron`](Self::from_ron), but reads the bytes of a file. They must be UTF-8, or UTF-16 with a
    /// byte-order mark.
    pub fn from_ron_bytes(bytes: &[u8]) -> Result<Self, ReadError> {
        Self::from_ron(&encoding::decode(bytes)?)
    }

    /// Writes the map as the text of a `*.nav.ron` file. Reading that text gives an equal map.
    ///
    /// Each row and each entry is on a separate line, and fields with default values are omitted. The file uses the
    /// oldest format version that can represent the map.
    pub fn to_ron(&self) -> String {
        write::file(&MapFile::of(self))
    }
}

fn options() -> ron::Options {
    ron::Options::default()
        .with_default_extension(Extensions::IMPLICIT_SOME)
        .with_recursion_limit(MAX_RECURSION)
}

/// A file of an unknown version may differ in any way, so only its version is reported.
fn wrong_version(text: &str) -> Option<ReadError> {
    let (before, value) = text.split_at(locate::offset(text, &[PathSegment::Field("version")])?);
    let number = u32::deserialize(&mut ron::Deserializer::from_str(value).ok()?).ok()?;
    Some(ReadError::after(before, Version::try_from(number).err()?))
}
