//! Directions, footprints and distances on an empty grid.

use super::CrowdStep;
use crate::{GridShape, NavPos};

/// A sum of step weights, in thousandths.
pub(super) type Cost = u64;

/// The cost of one straight step at weight 1.
pub(super) const STRAIGHT: Cost = 1000;
const DIAGONAL: Cost = 1414;

/// The offsets of a tile's neighbours in axial coordinates. The first four cross an edge on every shape.
pub(super) const DIRECTIONS: [(i32, i32); 8] = crate::terrain::dir::DELTAS;

/// The offset between two tiles in axial coordinates.
#[inline]
pub(super) fn offset(shape: GridShape, from: NavPos, to: NavPos) -> (i32, i32) {
    let (a, b) = (shape.to_axial(from.x, from.y), shape.to_axial(to.x, to.y));
    (b.0.wrapping_sub(a.0), b.1.wrapping_sub(a.1))
}

#[inline]
pub(super) fn shifted(shape: GridShape, tile: NavPos, (dq, dr): (i32, i32)) -> NavPos {
    let (q, r) = shape.to_axial(tile.x, tile.y);
    let (x, y) = shape.from_axial(q.wrapping_add(dq), r.wrapping_add(dr));
    NavPos { x, y, ..tile }
}

/// The index in [`DIRECTIONS`] of a step on foot.
pub(super) fn direction(shape: GridShape, from: NavPos, step: CrowdStep) -> Option<usize> {
    let offset = offset(shape, from, step.to());
    let found = DIRECTIONS.iter().position(|&other| other == offset);
    found.filter(|_| !step.is_link())
}

/// The two cells whose corners a step passes, if it is a diagonal.
#[inline]
pub(super) fn corners(shape: GridShape, from: NavPos, step: CrowdStep) -> Option<[NavPos; 2]> {
    let (dq, dr) = offset(shape, from, step.to());
    (dq != 0 && dr != 0 && !step.is_link() && !shape.is_hex())
        .then(|| [(dq, 0), (0, dr)].map(|side| shifted(shape, from, side)))
}

/// The cost of the way between two tiles of an empty floor.
#[inline]
pub(super) fn distance(shape: GridShape, diagonals: bool, from: NavPos, to: NavPos) -> Cost {
    let (dq, dr) = offset(shape, from, to);
    let (q, r) = (Cost::from(dq.unsigned_abs()), Cost::from(dr.unsigned_abs()));
    let diagonal = match (shape.is_hex(), diagonals) {
        (true, _) if (dq < 0) != (dr < 0) => STRAIGHT,
        (false, true) => DIAGONAL,
        _ => 2 * STRAIGHT,
    };
    q.min(r) * diagonal + q.abs_diff(r) * STRAIGHT
}

/// Whether a path turns by more than a right angle between steps with these offsets.
pub(super) fn is_sharp_turn(shape: GridShape, first: (i32, i32), second: (i32, i32)) -> bool {
    let [a, b, c, d] = [first.0, first.1, second.0, second.1].map(i32::signum);
    // A hex grid's axes meet at 60°.
    let skew = if shape.is_hex() { a * d + b * c } else { 0 };
    2 * (a * c + b * d) + skew < 0
}

/// The cells under an agent that stands on `tile`.
#[inline]
pub(super) fn footprint(tile: NavPos, size: u32) -> impl Iterator<Item = NavPos> {
    let (mut right, mut up) = (0, 0);
    std::iter::from_fn(move || {
        let cell = (up < size).then(|| NavPos {
            x: tile.x.wrapping_add_unsigned(right),
            y: tile.y.wrapping_add_unsigned(up),
            ..tile
        });
        right += 1;
        if right == size {
            (right, up) = (0, up + 1);
        }
        cell
    })
}

/// Whether two footprints, each a tile and a size, share a cell.
#[inline]
pub(super) fn overlap((a, a_size): (NavPos, u32), (b, b_size): (NavPos, u32)) -> bool {
    let near =
        |a: i32, b: i32| (b.wrapping_sub(a) as u32) < a_size || (a.wrapping_sub(b) as u32) < b_size;
    a.floor == b.floor && near(a.x, b.x) && near(a.y, b.y)
}

/// The two cells that a big agent crosses on a diagonal, but does not cover before or after the step.
#[inline]
pub(super) fn swept(from: NavPos, step: CrowdStep, size: u32) -> Option<[NavPos; 2]> {
    let to = step.to();
    if size == 1 || step.is_link() || from.x == to.x || from.y == to.y {
        return None;
    }
    let ends = |a: i32, b: i32| {
        let (low, high) = (a.min(b), a.min(b).wrapping_add_unsigned(size));
        if a < b { (low, high) } else { (high, low) }
    };
    let ((back_x, front_x), (back_y, front_y)) = (ends(from.x, to.x), ends(from.y, to.y));
    Some([(front_x, back_y), (back_x, front_y)].map(|(x, y)| NavPos { x, y, ..to }))
}

/// The cells that a step needs beyond those that the agent already stands on.
#[inline]
pub(super) fn entered(from: NavPos, step: CrowdStep, size: u32) -> impl Iterator<Item = NavPos> {
    footprint(step.to(), size)
        .filter(move |&cell| !overlap((from, size), (cell, 1)))
        .chain(swept(from, step, size).into_iter().flatten())
}
