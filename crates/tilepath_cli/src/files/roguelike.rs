//! A text map with arbitrary symbols, as a roguelike prints it.

use std::collections::BTreeSet;

use tilepath::{Collision, MapError, NavGrid, NavPos, Tile};

use super::text::{self, Mistake, Span};

/// The cells that short rows may leave empty. Without a limit, one long row over many short ones would take gigabytes.
const MAX_MISSING_CELLS: u64 = 10_000_000;

/// Reads one cell for each character. Those in `walkable` are floor, a space is empty, and all others are blocked.
///
/// Unlike a plain text map, it has rows of any length, and its indentation and inner blank lines count.
pub fn map(bytes: &[u8], walkable: &str) -> Result<NavGrid, Mistake> {
    let text = &*text::decode(bytes)?;
    let rows = rows(text, !walkable.contains('/'));
    let filled: Vec<_> = rows.iter().copied().filter(|row| !is_blank(row)).collect();
    check_separators(&filled, walkable)?;
    check_captions(&filled, walkable)?;
    for row in &rows {
        if let Some((at, symbol)) = row.text.char_indices().find(|(_, c)| c.is_control()) {
            let cause = format!("{symbol:?} is not a cell, as its width is unknown: use spaces");
            return Err(row.rest(at).mistake(cause));
        }
    }
    let Some(widest) = rows.iter().max_by_key(|row| width(row)) else {
        return Err(text::ends_early(text, "the map has no rows"));
    };
    let most = width(widest);
    let missing: u64 = rows.iter().map(|row| (most - width(row)) as u64).sum();
    if missing > MAX_MISSING_CELLS {
        return Err(widest.mistake(format!(
            "too many empty cells beside the rows that are shorter than this one: {missing}, \
             and the limit is {MAX_MISSING_CELLS}"
        )));
    }
    build(&rows, most, walkable).map_err(|error| widest.mistake(error))
}

fn width(row: &Span<'_>) -> usize {
    row.text.chars().count()
}

fn is_blank(row: &Span<'_>) -> bool {
    row.text.trim().is_empty()
}

/// Refuses a table, such as a CSV export, whose separators would be read as cells. Most of its rows must look like one.
fn check_separators(rows: &[Span<'_>], walkable: &str) -> Result<(), Mistake> {
    for (separator, name) in [
        (',', "commas"),
        (';', "semicolons"),
        ('\t', "tabs"),
        (' ', "spaces"),
    ] {
        let is_named = walkable.contains(separator);
        let is_table_row = |row: &&Span<'_>| {
            let fields = row.text.trim().split_terminator(separator);
            let mut fields = fields.map(|field| field.trim().trim_matches('"'));
            let mut values = fields.clone().filter(|field| !field.is_empty());
            // Two rooms with a space between them are no table.
            let is_long = values.clone().count() >= if separator == ' ' { 3 } else { 2 };
            // `--walkable 0,1` names the comma by accident, so numbers are a table even then.
            let has_numbers =
                !(is_named && separator == ' ') && values.all(|value| value.parse::<f64>().is_ok());
            is_long && (has_numbers || !is_named && fields.all(|field| field.chars().count() == 1))
        };
        let mut table = rows.iter().filter(is_table_row);
        if let Some(first) = table.next()
            && 2 * (1 + table.count()) > rows.len()
        {
            let at = first.text.find(separator).unwrap_or(0);
            return Err(first.rest(at).mistake(format!(
                "these rows are values separated by {name}, as in a CSV export of tile numbers, \
                 but a text map has one character for each cell and no separators"
            )));
        }
    }
    Ok(())
}

/// Refuses a title, a size or a status line above or below the map, whose letters would be read as walls.
///
/// Letters can be terrain or monsters too. So a line counts as words only if the map's inner rows lack its letters.
fn check_captions(rows: &[Span<'_>], walkable: &str) -> Result<(), Mistake> {
    let has_floor = |row: &Span<'_>| row.text.contains(|symbol| walkable.contains(symbol));
    let inner: Vec<_> = (1..rows.len().saturating_sub(1))
        .filter(|&index| has_floor(&rows[index]))
        .collect();
    let inner_symbols = inner.iter().flat_map(|&index| rows[index].text.chars());
    let mut known = BTreeSet::from_iter(walkable.chars());
    known.extend(inner_symbols);
    let widest = rows.iter().map(width).max().unwrap_or(0);
    let is_rectangle = rows.iter().all(|row| width(row) == widest);
    for (index, row) in rows.iter().enumerate() {
        let is_inner = inner.first().is_some_and(|&first| first <= index)
            && inner.last().is_some_and(|&last| index <= last);
        if is_inner || is_rectangle && has_floor(row) {
            continue;
        }
        let is_size = !is_rectangle && states_size(row.text, [widest, rows.len() - 1]);
        if is_size || is_words(row.text, &known) {
            let line: String = row.text.trim().chars().take(40).collect();
            let cure = if line.eq_ignore_ascii_case("type octile") {
                "to read a Moving AI map, end its name in .map"
            } else {
                "remove such lines, as a text map holds only its rows"
            };
            return Err(row.mistake(format!(
                "{line:?} looks like a header or a caption, and would be read as cells: {cure}"
            )));
        }
    }
    Ok(())
}

/// Whether a line is only numbers, such as `40 25` or `40x25`, one of which is a side of the map.
fn states_size(line: &str, sides: [usize; 2]) -> bool {
    let words = line.split([' ', '\t', ',', ';', 'x', '×']);
    let mut numbers = words.filter(|word| !word.is_empty());
    numbers.clone().all(|word| word.parse::<usize>().is_ok())
        && numbers.any(|word| sides.iter().any(|side| side.to_string() == word))
}

/// Whether a line is mostly letters and digits, at least two of which are not `known`.
fn is_words(line: &str, known: &BTreeSet<char>) -> bool {
    let symbols: Vec<_> = line.chars().collect();
    let letters = symbols.iter().filter(|symbol| symbol.is_alphanumeric());
    let visible = symbols.iter().filter(|symbol| !symbol.is_whitespace());
    let new: BTreeSet<_> = letters.clone().filter(|c| !known.contains(c)).collect();
    // A row of wall repeats one letter three or more times, which a word does not.
    let is_wall = |run: &[char]| run.len() >= 3 && run[0].is_alphabetic();
    new.len() >= 2
        && 2 * letters.count() >= visible.count()
        && !symbols.chunk_by(char::eq).any(is_wall)
}

/// The lines from the first that holds something to the last, less those that hold only a comment.
fn rows(text: &str, has_comments: bool) -> Vec<Span<'_>> {
    let rows = text::whole_lines(text).filter_map(|line| {
        let row = if has_comments {
            line.without_comment()
        } else {
            line
        };
        (is_blank(&line) || !is_blank(&row)).then_some(row)
    });
    let mut rows: Vec<_> = rows.skip_while(is_blank).collect();
    while rows.pop_if(|row| is_blank(row)).is_some() {}
    rows
}

fn build(rows: &[Span<'_>], width: usize, walkable: &str) -> Result<NavGrid, MapError> {
    let side = |cells| u32::try_from(cells).unwrap_or(u32::MAX);
    let mut grid = NavGrid::default();
    grid.define_tile('.', Tile::new("floor"))?;
    grid.define_tile('#', Tile::new("wall").with_collision(Collision::Block))?;
    grid.add_floor("", side(width), side(rows.len()))?;
    // Editors strip trailing spaces, so where a space is floor, so is the rest of a short row.
    let padding = std::iter::repeat_n(' ', if walkable.contains(' ') { width } else { 0 });
    for (row, y) in rows.iter().rev().zip(0..) {
        for (symbol, x) in row.text.chars().chain(padding.clone()).zip(0..width as i32) {
            let tile = match symbol {
                _ if walkable.contains(symbol) => '.',
                ' ' => continue,
                _ => '#',
            };
            grid.set_tile(NavPos::new(x, y), 0, Some(tile))?;
        }
    }
    Ok(grid)
}
