//! A text map in symbols of its own, as a roguelike prints it.

use tilepath::{Collision, MapError, NavGrid, NavPos, Tile};

use super::text::{self, Mistake, Span};

/// Reads one cell for each character. Those in `walkable` are floor, a space is empty, and all others are blocked.
///
/// Unlike a plain text map, it has rows of any length, and its indentation and inner blank lines count.
pub fn map(bytes: &[u8], walkable: &str) -> Result<NavGrid, Mistake> {
    let text = &*text::decode(bytes)?;
    let rows = rows(text, !walkable.contains('/'));
    for row in &rows {
        if let Some((at, symbol)) = row.text.char_indices().find(|(_, c)| c.is_control()) {
            let cause = format!("{symbol:?} is no cell, as its width is unknown: use spaces");
            return Err(row.rest(at).mistake(cause));
        }
    }
    let Some(widest) = rows.iter().max_by_key(|row| row.text.chars().count()) else {
        return Err(text::ends_early(text, "the map has no rows"));
    };
    build(&rows, widest.text.chars().count(), walkable).map_err(|error| widest.mistake(error))
}

/// The lines from the first that holds something to the last, less those that hold only a comment.
fn rows(text: &str, has_comments: bool) -> Vec<Span<'_>> {
    let is_blank = |row: &Span<'_>| row.text.trim().is_empty();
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
