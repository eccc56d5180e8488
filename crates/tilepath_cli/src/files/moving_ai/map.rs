//! `*.map`: a header, then the rows.

use std::collections::BTreeMap;
use std::num::NonZeroUsize;

use tilepath::{Collision, MapError, NavGrid, NavPos, Tile};

use super::text::{self, Mistake, Span};

/// Terrain, swamp, and the `E` of the League of Robot Runners' maps.
const WALKABLE: &str = ".GSE";
const BLOCKED: &str = "@OT";
const WATER: char = 'W';

/// Reads a map, on which the symbols of `also_walkable` are ground too. With it comes a warning for each
/// symbol that the format lacks, which is read as blocked.
///
/// No allocation is sized from the header, so memory use is proportional to the length of the file.
pub fn map(bytes: &[u8], also_walkable: &str) -> Result<(NavGrid, Vec<Mistake>), Mistake> {
    let text = &*text::decode(bytes)?;
    let mut lines = text::lines(text);
    let Header { width, height, end } = header(text, &mut lines)?;
    let (mut plain, mut water, mut unknown) = (String::new(), Vec::new(), BTreeMap::new());
    let walkable: [bool; 128] = std::array::from_fn(|code| {
        let symbol = char::from(code as u8);
        WALKABLE.contains(usual(symbol)) || also_walkable.contains([symbol, usual(symbol)])
    });
    for done in 0..height {
        let missing = || format!("the header says height {height}, but the rows end after {done}");
        let row = lines
            .next()
            .ok_or_else(|| text::ends_early(text, missing()))?;
        check_row(row, width)?;
        for (x, symbol) in row.text.char_indices() {
            if walkable[symbol as usize] {
                plain.push('.');
                continue;
            }
            plain.push('#');
            if usual(symbol) == WATER {
                water.push(NavPos::new(x as i32, (height - 1 - done) as i32));
            } else if !BLOCKED.contains(usual(symbol)) {
                unknown.entry(symbol).or_insert((row.rest(x), 0_usize)).1 += 1;
            }
        }
        plain.push('\n');
    }
    if let Some(extra) = lines.next() {
        return Err(extra.mistake(format!(
            "the header says height {height}, but there are more rows"
        )));
    }
    // The rows are valid at this point, so only their size can be refused.
    let mut grid = NavGrid::from_ascii(&plain).map_err(|error| end.mistake(error.cause()))?;
    add_water(&mut grid, &water).map_err(|error| end.mistake(error))?;
    let warning = |(symbol, (first, count)): (char, (Span<'_>, _))| {
        first.mistake(format!(
            "{symbol:?} is not a Moving AI symbol, so it is read as blocked ({count} in all); \
             if it is ground, name it with --walkable"
        ))
    };
    Ok((grid, unknown.into_iter().map(warning).collect()))
}

/// Some published maps write the format's symbols in lower case. Other letters keep their case.
fn usual(symbol: char) -> char {
    let upper = symbol.to_ascii_uppercase();
    let is_known = upper == WATER || WALKABLE.contains(upper) || BLOCKED.contains(upper);
    if is_known { upper } else { symbol }
}

/// Water can be entered only from water. That is the rule for ramparts, so water is a `Wall` tile.
fn add_water(grid: &mut NavGrid, cells: &[NavPos]) -> Result<(), MapError> {
    grid.define_tile(WATER, Tile::new("water").with_collision(Collision::Wall))?;
    (cells.iter()).try_for_each(|&pos| grid.set_tile(pos, 0, Some(WATER)))
}

struct Header<'a> {
    width: usize,
    height: usize,
    /// The line `map`.
    end: Span<'a>,
}

fn header<'a>(text: &str, lines: impl Iterator<Item = Span<'a>>) -> Result<Header<'a>, Mistake> {
    let (mut width, mut height) = (None, None);
    for line in lines {
        let words: Vec<_> = line.words().take(3).collect();
        match words[..] {
            [key, kind] if key.is("type") && !kind.is("octile") => {
                return Err(kind.expected("`octile`"));
            }
            [key, _] if key.is("type") => {}
            [key, value] if key.is("width") || key.is("height") => {
                let side = if key.is("width") {
                    &mut width
                } else {
                    &mut height
                };
                let cells: NonZeroUsize = value.parse("a whole number above 0")?;
                if side.replace(cells.get()).is_some() {
                    return Err(key.mistake(format!("`{}` is given twice", key.text)));
                }
            }
            [end] if end.is("map") => {
                let missing = |key| end.mistake(format!("the header has no `{key}`"));
                return Ok(Header {
                    width: width.ok_or_else(|| missing("width"))?,
                    height: height.ok_or_else(|| missing("height"))?,
                    end,
                });
            }
            _ => return Err(line.expected("`type octile`, `height N`, `width N` or `map`")),
        }
    }
    Err(text::ends_early(
        text,
        "the file ends before the line `map`",
    ))
}

fn check_row(row: Span<'_>, width: usize) -> Result<(), Mistake> {
    if let Some((at, symbol)) = row.text.char_indices().find(|(_, c)| !c.is_ascii_graphic()) {
        return Err(row
            .rest(at)
            .mistake(format!("{symbol:?} is not a tile: use '.' or '@'")));
    }
    let found = row.text.len();
    if found != width {
        let cause = format!("this row is {found} wide, but the header says width {width}");
        return Err(row.rest(found.min(width)).mistake(cause));
    }
    Ok(())
}
