//! `*.map`: a header, then the rows.

use std::num::NonZeroUsize;

use tilepath::NavGrid;

use super::text::{self, Mistake, Span};

/// Reads a map. `.`, `G` and `S` are walkable, and every other ASCII symbol is blocked.
///
/// Nothing is allocated on the header's word, so memory follows the length of the file.
pub fn map(bytes: &[u8]) -> Result<NavGrid, Mistake> {
    let text = &*text::decode(bytes)?;
    let mut lines = text::lines(text);
    let Header { width, height, end } = header(text, &mut lines)?;
    let mut plain = String::new();
    for done in 0..height {
        let missing = || format!("the header says height {height}, but the rows end after {done}");
        let row = lines
            .next()
            .ok_or_else(|| text::ends_early(text, missing()))?;
        check_row(row, width)?;
        let walkable = |symbol| matches!(symbol, b'.' | b'G' | b'S');
        plain.extend(
            row.text
                .bytes()
                .map(|symbol| if walkable(symbol) { '.' } else { '#' }),
        );
        plain.push('\n');
    }
    if let Some(extra) = lines.next() {
        return Err(extra.mistake(format!(
            "the header says height {height}, but there are more rows"
        )));
    }
    // The rows are sound by now, so only their size can be refused.
    NavGrid::from_ascii(&plain).map_err(|error| end.mistake(error.cause()))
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
