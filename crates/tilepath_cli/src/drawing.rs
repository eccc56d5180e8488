//! A route drawn on its map as text.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use tilepath::{Collision, Floor, GridShape, NavGrid, NavPos, Role, Route};

use crate::console::Console;

/// A floor that is wider or higher than this is cropped to the route.
const WHOLE: (usize, usize) = (120, 60);
/// The cells kept on each side of a cropped route.
const MARGIN: i32 = 3;

/// Draws each floor that the route or one of its ends is on, in the order that they are met.
pub fn draw(grid: &NavGrid, route: &Route, [start, target]: [NavPos; 2], console: &mut Console) {
    let tiles = route.tiles();
    let mut marks: HashMap<_, _> = tiles.iter().map(|&pos| (pos, '*')).collect();
    for &step in route.link_steps() {
        marks.insert(tiles[step - 1], '>');
        marks.insert(tiles[step], '<');
    }
    marks.extend([(target, 'G'), (start, 'S')]);
    marks.retain(|&pos, _| grid.contains(pos));

    let mut seen = HashSet::new();
    let stops = [&start].into_iter().chain(tiles).chain([&target]);
    for pos in stops.filter(|&&pos| grid.contains(pos) && seen.insert(pos.floor)) {
        draw_floor(grid, pos.floor, &marks, console);
    }
}

fn draw_floor(grid: &NavGrid, number: u16, marks: &HashMap<NavPos, char>, console: &mut Console) {
    let floor = &grid.floors()[usize::from(number)];
    let marked = marks.keys().filter(|pos| pos.floor == number);
    let xs = window(floor.columns(), WHOLE.0, marked.clone().map(|pos| pos.x));
    let ys = window(floor.rows(), WHOLE.1, marked.map(|pos| pos.y));

    let cropped = xs.len() < floor.width() as usize || ys.len() < floor.height() as usize;
    let is_placed = cropped || (xs.start, ys.start) != (0, 0);
    if is_placed || grid.floors().len() > 1 {
        let mut title = format!("Floor {number}");
        if !floor.name().is_empty() {
            title += &format!(" {:?}", floor.name());
        }
        if is_placed {
            title += &format!(
                ", x {} to {}, y {} to {}",
                xs.start,
                xs.end - 1,
                ys.start,
                ys.end - 1
            );
        }
        console.say(title);
    }
    let at = |x, y| NavPos::new(x, y).on_floor(number);
    let cell = |pos| (marks.get(&pos).copied()).unwrap_or_else(|| ground(grid, floor, pos));
    let edges = edge_symbols(grid, number);
    let edge = |low, high| edges.get(&(low, high)).copied().unwrap_or(' ');
    let mut rows: Vec<String> = Vec::new();
    for y in ys.rev() {
        let cells = xs.clone().map(|x| at(x, y));
        if edges.is_empty() {
            rows.push(cells.map(cell).collect());
            continue;
        }
        // Edges are drawn in a gap after each column and each row.
        let east = |pos: NavPos| [cell(pos), edge(pos, at(pos.x + 1, y))];
        let south = |pos: NavPos| [edge(at(pos.x, y - 1), pos), ' '];
        rows.push(cells.clone().flat_map(east).collect());
        rows.push(cells.flat_map(south).collect());
    }
    let rows: Vec<_> = rows.iter().map(|row| row.trim_end()).collect();
    console.say(format_args!("{}\n", rows.join("\n").trim_matches('\n')));
}

/// The symbol for each edge of a floor of squares, by its western or southern cell and then the other.
fn edge_symbols(grid: &NavGrid, floor: u16) -> HashMap<(NavPos, NavPos), char> {
    if grid.shape() != GridShape::Square {
        return HashMap::new();
    }
    // Both tiles may declare an edge, and then both must allow a crossing.
    let mut ways = HashMap::new();
    let edges = grid.edges().chain(grid.tile_edges());
    for (from, to, edge) in edges.filter(|&(from, to, _)| from.floor == floor && grid.contains(to))
    {
        let allowed = ways
            .entry((from.min(to), from.max(to)))
            .or_insert([true; 2]);
        allowed[usize::from(from > to)] &= edge.allows_forward();
        allowed[usize::from(from < to)] &= edge.allows_backward();
    }
    let symbol = |(cells, [up, down]): ((NavPos, NavPos), [bool; 2])| {
        let symbols = if cells.0.y == cells.1.y {
            ['|', ')', '(', '+']
        } else {
            ['-', '^', 'v', '+']
        };
        (cells, symbols[usize::from(up) + 2 * usize::from(down)])
    };
    ways.into_iter().map(symbol).collect()
}

/// The part of one axis to show.
fn window(all: Range<i32>, whole: usize, marked: impl Iterator<Item = i32> + Clone) -> Range<i32> {
    match (marked.clone().min(), marked.max()) {
        (Some(low), Some(high)) if all.len() > whole => {
            (low - MARGIN).max(all.start)..(high + 1 + MARGIN).min(all.end)
        }
        _ => all,
    }
}

fn ground(grid: &NavGrid, floor: &Floor, pos: NavPos) -> char {
    let Some(weight) = grid.weight(pos) else {
        let empty = (0..floor.layers()).all(|layer| grid.symbol_at(pos, layer).is_none());
        return if empty { ' ' } else { '#' };
    };
    match grid.role(pos) {
        Some(Role::Door | Role::ExitDoor) => '+',
        Some(Role::Stairs | Role::Elevator) => '=',
        _ if is_water(grid, pos) => '~',
        _ if weight < 1.5 => '.',
        _ => char::from_digit(weight.round() as u32, 10).unwrap_or('9'),
    }
}

/// Whether a cell is water that can be entered only from water, as on a Moving AI map.
fn is_water(grid: &NavGrid, pos: NavPos) -> bool {
    let tile = grid.symbol_at(pos, 0).and_then(|symbol| grid.tile(symbol));
    tile.is_some_and(|tile| tile.name() == "water" && tile.collision() == Collision::Wall)
}
