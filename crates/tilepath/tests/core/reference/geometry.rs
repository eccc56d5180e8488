//! Neighbours and distances, worked out from where the centres of cells are drawn.

use tilepath::{GridShape, NavPos};

/// A cell's centre. For hexagons: in half tiles along the rows (or columns), and in rows (or columns).
fn centre(shape: GridShape, pos: NavPos) -> (i64, i64) {
    let (x, y) = (i64::from(pos.x), i64::from(pos.y));
    match shape {
        GridShape::Square => (x, y),
        GridShape::Staggered => (x, y + x),
        GridShape::HexRows => (2 * x + y, y),
        GridShape::HexOddRows => (2 * x + (y & 1), y),
        GridShape::HexEvenRows => (2 * x - (y & 1), y),
        GridShape::HexColumns => (2 * y + x, x),
        GridShape::HexOddColumns => (2 * y + (x & 1), x),
        GridShape::HexEvenColumns => (2 * y - (x & 1), x),
        _ => unreachable!("the reference knows every shape"),
    }
}

fn offset(shape: GridShape, from: NavPos, to: NavPos) -> (i64, i64) {
    let (a, b) = (centre(shape, from), centre(shape, to));
    (b.0 - a.0, b.1 - a.1)
}

/// The square of the straight line between two centres, in a unit that keeps it whole.
pub fn distance_squared(shape: GridShape, from: NavPos, to: NavPos) -> i64 {
    let (u, v) = offset(shape, from, to);
    u * u + v * v * if shape.is_hex() { 3 } else { 1 }
}

/// How many steps lie between two cells on an empty map.
pub fn empty_map_steps(shape: GridShape, diagonals: bool, from: NavPos, to: NavPos) -> i64 {
    let (u, v) = offset(shape, from, to);
    let (u, v) = (u.abs(), v.abs());
    match (shape.is_hex(), diagonals) {
        (true, _) => v + (u - v).max(0) / 2,
        (false, true) => u.max(v),
        (false, false) => u + v,
    }
}

/// The cells that share an edge with a cell or, with `diagonals`, a corner. Some may be off the map.
pub fn neighbours(shape: GridShape, diagonals: bool, pos: NavPos) -> impl Iterator<Item = NavPos> {
    (-1..=1)
        .flat_map(|dx| (-2..=2).map(move |dy| (dx, dy)))
        .map(move |(dx, dy)| NavPos::new(pos.x + dx, pos.y + dy).on_floor(pos.floor))
        .filter(move |&next| empty_map_steps(shape, diagonals, pos, next) == 1)
}

/// Whether the line between two centres touches a cell, if only at a corner.
pub fn touched_by_line(shape: GridShape, from: NavPos, to: NavPos, cell: NavPos) -> bool {
    // In this scale every corner is a whole point. Stretching a picture changes no contact.
    let (scale, corners): (_, &[(i64, i64)]) = if shape.is_hex() {
        (
            (1, 3),
            &[(0, 2), (1, 1), (1, -1), (0, -2), (-1, -1), (-1, 1)],
        )
    } else {
        ((2, 2), &[(1, 1), (1, -1), (-1, -1), (-1, 1)])
    };
    let place = |pos| {
        let (u, v) = offset(shape, cell, pos);
        (u * scale.0, v * scale.1)
    };
    let ends = [place(from), place(to)];
    let apart_across = |a: (i64, i64), b: (i64, i64)| {
        let along = |p: &(i64, i64)| p.0 * (b.1 - a.1) - p.1 * (b.0 - a.0);
        let reach = corners.iter().map(along).max().unwrap();
        ends.iter().all(|end| along(end) > reach) || ends.iter().all(|end| along(end) < -reach)
    };
    !apart_across(ends[0], ends[1])
        && !corners
            .windows(2)
            .any(|edge| apart_across(edge[0], edge[1]))
}
