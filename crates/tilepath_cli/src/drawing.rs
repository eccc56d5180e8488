//! A route drawn on its map as text.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use tilepath::{Floor, NavGrid, NavPos, Role, Route};

use crate::console::Console;

/// A floor that is wider or higher than this is cropped to the route.
const WHOLE: (u32, u32) = (120, 60);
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
    let xs = window(floor.width(), WHOLE.0, marked.clone().map(|pos| pos.x));
    let ys = window(floor.height(), WHOLE.1, marked.map(|pos| pos.y));

    let cropped = xs.len() < floor.width() as usize || ys.len() < floor.height() as usize;
    if cropped || grid.floors().len() > 1 {
        let mut title = format!("Floor {number}");
        if !floor.name().is_empty() {
            title += &format!(" {:?}", floor.name());
        }
        if cropped {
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
    let row = |y| {
        let cells = xs.clone().map(|x| NavPos::new(x, y).on_floor(number));
        let symbol = |pos| {
            marks
                .get(&pos)
                .copied()
                .unwrap_or_else(|| ground(grid, floor, pos))
        };
        cells.map(symbol).collect::<String>().trim_end().to_owned()
    };
    let rows: Vec<_> = ys.rev().map(row).collect();
    console.say(format_args!("{}\n", rows.join("\n").trim_matches('\n')));
}

/// The part of one axis to show.
fn window(length: u32, whole: u32, marked: impl Iterator<Item = i32> + Clone) -> Range<i32> {
    let end = length as i32;
    match (marked.clone().min(), marked.max()) {
        (Some(low), Some(high)) if length > whole => {
            (low - MARGIN).max(0)..(high + 1 + MARGIN).min(end)
        }
        _ => 0..end,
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
        _ if weight < 1.5 => '.',
        _ => char::from_digit(weight.round() as u32, 10).unwrap_or('9'),
    }
}
