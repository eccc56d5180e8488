//! Neighbours and distances, worked out from where the centres of cells are drawn.

use tilepath::{GridShape, NavPos, TileSide};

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

fn is_in_columns(shape: GridShape) -> bool {
    use GridShape::{HexColumns, HexEvenColumns, HexOddColumns};
    matches!(shape, HexColumns | HexOddColumns | HexEvenColumns)
}

pub fn sides_of(shape: GridShape) -> &'static [TileSide] {
    use TileSide::*;
    match (shape.is_hex(), is_in_columns(shape)) {
        (false, _) => &[East, North, West, South],
        (true, false) => &[East, NorthEast, NorthWest, West, SouthWest, SouthEast],
        (true, true) => &[NorthEast, North, NorthWest, SouthWest, South, SouthEast],
    }
}

/// The point of the compass at which a neighbour's centre is drawn.
pub fn side_towards(shape: GridShape, from: NavPos, to: NavPos) -> TileSide {
    use TileSide::*;
    let (u, v) = offset(shape, from, to);
    let (right, up) = if is_in_columns(shape) { (v, u) } else { (u, v) };
    match (right.signum(), up.signum()) {
        (1, 0) => East,
        (1, 1) => NorthEast,
        (0, 1) => North,
        (-1, 1) => NorthWest,
        (-1, 0) => West,
        (-1, -1) => SouthWest,
        (0, -1) => South,
        _ => SouthEast,
    }
}

/// Positive if two lines between centres point the same way, and zero if they are at right angles.
pub fn alignment(shape: GridShape, a: [NavPos; 2], b: [NavPos; 2]) -> i64 {
    let (a, b) = (offset(shape, a[0], a[1]), offset(shape, b[0], b[1]));
    a.0 * b.0 + a.1 * b.1 * if shape.is_hex() { 3 } else { 1 }
}

type Point = (i64, i64);

/// A scale in which every corner is a whole point, and the corners round a centre. Stretching a picture
/// changes no contact.
fn outline(shape: GridShape) -> (Point, &'static [Point]) {
    if shape.is_hex() {
        (
            (1, 3),
            &[(0, 2), (1, 1), (1, -1), (0, -2), (-1, -1), (-1, 1)],
        )
    } else {
        ((2, 2), &[(1, 1), (1, -1), (-1, -1), (-1, 1)])
    }
}

/// Whether the line between two centres touches the side that two cells share, if only at its end.
pub fn edge_touched_by_line(shape: GridShape, line: [NavPos; 2], cells: [NavPos; 2]) -> bool {
    let (scale, corners) = outline(shape);
    let place = |pos| {
        let (u, v) = offset(shape, cells[0], pos);
        (u * scale.0, v * scale.1)
    };
    let (line, other) = (line.map(place), place(cells[1]));
    let is_shared = |&(u, v): &Point| corners.contains(&(u - other.0, v - other.1));
    let side: Vec<_> = corners.iter().copied().filter(is_shared).collect();
    let straddles = |[a, b]: [Point; 2], ends: [Point; 2]| {
        let [p, q] = ends.map(|p| (p.0 - a.0) * (b.1 - a.1) - (p.1 - a.1) * (b.0 - a.0));
        p * q <= 0
    };
    let overlaps = |axis: fn(Point) -> i64| {
        let ([a, b], c, d) = (line.map(axis), axis(side[0]), axis(side[1]));
        a.min(b) <= c.max(d) && c.min(d) <= a.max(b)
    };
    straddles(line, [side[0], side[1]])
        && straddles([side[0], side[1]], line)
        && overlaps(|point| point.0)
        && overlaps(|point| point.1)
}

/// Whether the line between two centres touches a cell, if only at a corner.
pub fn touched_by_line(shape: GridShape, from: NavPos, to: NavPos, cell: NavPos) -> bool {
    let (scale, corners) = outline(shape);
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

/// The line between two centres, moved a hair to one side, in the scale of [`outline`] with `cell` at the origin.
fn shifted_line(shape: GridShape, line: [NavPos; 2], side: f64, cell: NavPos) -> [(f64, f64); 2] {
    let (scale, _) = outline(shape);
    let [a, b] = line.map(|pos| {
        let (u, v) = offset(shape, cell, pos);
        ((u * scale.0) as f64, (v * scale.1) as f64)
    });
    let hair = side * 1e-6;
    [a, b].map(|end| (end.0 - (b.1 - a.1) * hair, end.1 + (b.0 - a.0) * hair))
}

/// Whether a line that is moved a hair to one side, 1 or -1, crosses the side that two cells share.
pub fn side_crossed_by_line(
    shape: GridShape,
    line: [NavPos; 2],
    side: f64,
    cells: [NavPos; 2],
) -> bool {
    let (scale, corners) = outline(shape);
    let (u, v) = offset(shape, cells[0], cells[1]);
    let shared = corners
        .iter()
        .filter(|corner| corners.contains(&(corner.0 - u * scale.0, corner.1 - v * scale.1)));
    let ends: Vec<_> = shared.map(|&(u, v)| (u as f64, v as f64)).collect();
    let (line, edge) = (
        shifted_line(shape, line, side, cells[0]),
        [ends[0], ends[1]],
    );
    let straddles = |[a, b]: [(f64, f64); 2], ends: [(f64, f64); 2]| {
        let [p, q] = ends.map(|p| (p.0 - a.0) * (b.1 - a.1) - (p.1 - a.1) * (b.0 - a.0));
        p * q < 0.0
    };
    straddles(line, edge) && straddles(edge, line)
}
