//! One floor as plain rows of characters.

use super::{ReadError, encoding};
use crate::map::limits::MAX_SIDE;
use crate::map::{Collision, Floor, MapData, Rect, Tile, TileId};
use crate::terrain::Layout;
use crate::{MapError, NavGrid};

impl NavGrid {
    /// Reads a map of one floor from plain text. `.` is floor, `#` is blocked, and `1` to `9` are floor with that
    /// weight.
    ///
    /// The top row comes first. Indentation, trailing spaces, blank lines and `//` comments are ignored. The kinds of
    /// the tiles are "floor", "wall" and "1" to "9".
    ///
    /// Returns an error if the text has no rows, has any other symbol, has rows of different widths, or is too large.
    ///
    /// ```
    /// use tilepath::{NavGrid, NavPos};
    ///
    /// let grid = NavGrid::from_ascii(
    ///     "..#
    ///      .5.",
    /// )?;
    /// assert!(!grid.is_walkable(NavPos::new(2, 1)));
    /// assert_eq!(grid.weight(NavPos::new(1, 0)), Some(5.0));
    /// # Ok::<(), tilepath::ReadError>(())
    /// ```
    pub fn from_ascii(text: &str) -> Result<Self, ReadError> {
        let text = &*encoding::normalize(text);
        let mut data = legend().expect("the plain tiles are valid");
        let (width, height) = measure(text, &data)?;
        let mut layer = vec![0; width * height];
        for (ids, row) in layer.rchunks_mut(width).zip(rows(text)) {
            for (id, symbol) in ids.iter_mut().zip(row.cells.bytes()) {
                *id = tile_id(symbol).expect("every row has been checked");
            }
        }
        let bounds = Rect::sized(width as u32, height as u32);
        data.floors
            .push(Floor::new(String::new(), bounds, vec![layer]));
        Self::from_data(data).map_err(|error| ReadError::after("", error))
    }

    /// Like [`from_ascii`](Self::from_ascii), but reads the bytes of a file. They must be UTF-8, or UTF-16 with a
    /// byte-order mark.
    pub fn from_ascii_bytes(bytes: &[u8]) -> Result<Self, ReadError> {
        Self::from_ascii(&encoding::decode(bytes)?)
    }
}

struct Row<'a> {
    /// Where the cells start in the text.
    start: usize,
    cells: &'a str,
}

fn rows(text: &str) -> impl Iterator<Item = Row<'_>> {
    let mut end = 0;
    text.split_inclusive('\n').filter_map(move |line| {
        end += line.len();
        let line = line.trim_start();
        let comment = line.find('/').filter(|&at| line[at..].starts_with("//"));
        let cells = line[..comment.unwrap_or(line.len())].trim_end();
        let start = end - line.len();
        (!cells.is_empty()).then_some(Row { start, cells })
    })
}

/// Checks every row and every limit without allocating, and returns the width and the height.
fn measure(text: &str, data: &MapData) -> Result<(usize, usize), ReadError> {
    let (mut width, mut height) = (0, 0);
    for Row { start, cells } in rows(text) {
        let fail = |at: usize, cause: String| ReadError::after(&text[..start + at], cause);
        let mut symbols = cells.bytes().take(MAX_SIDE as usize);
        if let Some(at) = symbols.position(|symbol| tile_id(symbol).is_none()) {
            let symbol = cells[at..].chars().next().unwrap_or_default();
            let cause = format!("{symbol:?} is not a tile: use '.', '#' or a weight from 1 to 9");
            return Err(fail(at, cause));
        }
        height += 1;
        let length = u32::try_from(cells.len()).unwrap_or(u32::MAX);
        Floor::check_size(length, height as u32).map_err(|error| fail(0, error.to_string()))?;
        if height > 1 && cells.len() != width {
            let found = cells.len();
            let cause = format!("this row is {found} wide, but the rows above are {width} wide");
            return Err(fail(found.min(width), cause));
        }
        width = cells.len();
    }
    if height == 0 {
        return Err(ReadError::after("", "the map is empty: it has no rows"));
    }
    Layout::new(data.shape, [Rect::sized(width as u32, height as u32)])
        .map_err(|error| ReadError::after("", error))?;
    Ok((width, height))
}

/// Defines the tiles in the order that [`tile_id`] counts them.
fn legend() -> Result<MapData, MapError> {
    let mut data = MapData::default();
    data.define_tile('.', Tile::new("floor"))?;
    data.define_tile('#', Tile::new("wall").with_collision(Collision::Block))?;
    for (symbol, weight) in ('1'..='9').zip(1..) {
        data.define_tile(symbol, Tile::new(symbol).with_weight(f64::from(weight)))?;
    }
    Ok(data)
}

fn tile_id(symbol: u8) -> Option<TileId> {
    match symbol {
        b'.' => Some(1),
        b'#' => Some(2),
        b'1'..=b'9' => Some(3 + TileId::from(symbol - b'1')),
        _ => None,
    }
}
