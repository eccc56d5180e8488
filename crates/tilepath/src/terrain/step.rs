//! The single rule for a legal step. Searches, cached tables, footprints and lines of sight all use it.
//!
//! The rule has two parts. The surfaces of the cells must allow the step ([`is_legal`]), and so must the edges between
//! them ([`edge_cost`]). Only cells near an edge need the second check.
//!
//! The rule is directed. A backward search asks which steps lead *into* a cell, and must not assume
//! that they mirror those that lead out of it.

use super::dir::{self, Dir};
use super::{BLOCKED, Cell, GROUND, Layout, Surface};
use crate::map::weight::Weight;

/// Which way steps and links are followed from a cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Traversal {
    /// Follows the steps and links that leave the cell.
    Forward,
    /// Follows the steps and links that arrive at the cell, in reverse.
    Backward,
}

/// When a diagonal step may pass the corner of a cell that the walker cannot enter.
///
/// A diagonal step has two *ways round*: the two straight steps that lead to the same cell, taken in either order.
/// Under every rule, at least one way round must be free of closed [edges](crate::NavEdge).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
#[doc(alias = "diagonal_mode")]
pub enum CornerCutting {
    /// Both ways round must be legal, so a diagonal step never passes a blocked cell. This is the default.
    #[default]
    Never,
    /// At least one way round must be legal, so a diagonal step may pass one blocked cell.
    PastOneWall,
    /// A diagonal step may pass between two blocked cells.
    Always,
}

impl CornerCutting {
    /// Whether a diagonal is legal, given whether each cell beside it is open.
    #[inline(always)]
    fn allows(self, left: bool, right: bool) -> bool {
        match self {
            Self::Never => left & right,
            Self::PastOneWall => left | right,
            Self::Always => true,
        }
    }
}

/// The rule for surfaces, for a step in a direction between cells of two surfaces.
///
/// A walker stays on its surface. A diagonal step must also satisfy the rule for corners, for which `sides` gives the
/// surfaces of the two cells beside the diagonal. A walker can leave a blocked cell by a straight step onto the ground,
/// so that it is not trapped when something is built on top of it.
#[inline(always)]
fn is_legal(
    is_hex: bool,
    corners: CornerCutting,
    dir: Dir,
    from: Surface,
    to: Surface,
    sides: impl FnOnce() -> [Surface; 2],
) -> bool {
    let is_open = |surface| surface == from.max(GROUND);
    if dir::has(dir::STRAIGHTS, dir) {
        is_open(to)
    } else if is_hex {
        dir::has(dir::HEX_EDGES, dir) & is_open(to)
    } else {
        let [left, right] = sides();
        (from != BLOCKED) & corners.allows(is_open(left), is_open(right)) & is_open(to)
    }
}

/// The rule for edges. Returns the cost that edges add to a step that the surfaces allow, or `None` if an edge forbids
/// the step.
///
/// `cross` gives the cost of one edge. With no corner cutting, a diagonal needs both ways round, and pays for the more
/// expensive. With corner cutting, it pays for the cheaper of the open ways. `is_open` says whether the neighbour in a
/// direction is open.
#[inline]
pub(crate) fn edge_cost(
    layout: &Layout,
    cell: Cell,
    dir: Dir,
    corners: CornerCutting,
    is_open: impl Fn(Dir) -> bool,
    cross: impl Fn(Cell, Dir) -> Option<Weight>,
) -> Option<Weight> {
    if dir::has(layout.edge_dirs, dir) {
        return cross(cell, dir);
    }
    let way = |first, then| Some(cross(cell, first)? + cross(layout.neighbour(cell, first), then)?);
    let [left, right] = dir::components(dir);
    if corners == CornerCutting::Never {
        return Some(way(left, right)?.max(way(right, left)?));
    }
    let ways = [(left, right), (right, left)]
        .into_iter()
        .filter(|&(first, _)| corners == CornerCutting::Always || is_open(first));
    ways.filter_map(|(first, then)| way(first, then)).min()
}

/// By direction, what edges add to a step.
pub(crate) type EdgeCosts = [Weight; 8];

/// Gets the [`edge_cost`] of the steps out of a cell or, going backward, into it. Returns the legal steps and their
/// costs.
#[inline(never)]
pub(crate) fn across_edges(
    layout: &Layout,
    cell: Cell,
    mut dirs: u8,
    traversal: Traversal,
    edge_cost: impl Fn(Cell, Dir) -> Option<Weight>,
) -> (u8, EdgeCosts) {
    let mut costs = [0; 8];
    for dir in dir::each(dirs) {
        let (from, towards) = match traversal {
            Traversal::Forward => (cell, dir),
            Traversal::Backward => (layout.neighbour(cell, dir), dir::rotate(dir, 2)),
        };
        match edge_cost(from, towards) {
            Some(cost) => costs[dir] = cost,
            None => dirs &= !(1 << dir),
        }
    }
    (dirs, costs)
}

/// Whether the surfaces allow one step from a cell, given those of its two ends. `surface_of` is asked
/// only for the cells beside a diagonal.
#[inline(always)]
pub(crate) fn can_step(
    layout: &Layout,
    cell: Cell,
    dir: Dir,
    corners: CornerCutting,
    [from, to]: [Surface; 2],
    surface_of: impl Fn(Cell) -> Surface,
) -> bool {
    let sides = || dir::components(dir).map(|side| surface_of(layout.neighbour(cell, side)));
    is_legal(layout.shape.is_hex(), corners, dir, from, to, sides)
}

/// The surfaces of a cell and its neighbours for one walker, for checking all the cell's steps together.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Neighbourhood {
    centre: Surface,
    neighbours: [Surface; 8],
    is_hex: bool,
    corners: CornerCutting,
}

impl Neighbourhood {
    /// Asks for the surface of the neighbour in each of `directions`. The others count as blocked.
    #[inline(always)]
    pub(crate) fn read(
        layout: &Layout,
        cell: Cell,
        centre: Surface,
        directions: u8,
        mut surface_of: impl FnMut(Dir, Cell) -> Surface,
    ) -> Self {
        let offsets = layout.offsets_at(cell);
        let mut neighbours = [BLOCKED; 8];
        for dir in 0..8 {
            if dir::has(directions, dir) {
                neighbours[dir] = surface_of(dir, cell.wrapping_add_signed(offsets[dir]));
            }
        }
        Self {
            centre,
            neighbours,
            is_hex: layout.shape.is_hex(),
            corners: CornerCutting::Never,
        }
    }

    #[inline(always)]
    pub(crate) fn with_corners(self, corners: CornerCutting) -> Self {
        Self { corners, ..self }
    }

    /// Whether the cell itself is walkable.
    #[inline]
    pub(crate) fn can_stand(&self) -> bool {
        self.centre != BLOCKED
    }

    /// Whether the step to the neighbour in a direction is legal or, going backward, the step from it.
    #[inline(always)]
    fn allows(&self, dir: Dir, traversal: Traversal) -> bool {
        let (from, to) = match traversal {
            Traversal::Forward => (self.centre, self.neighbours[dir]),
            Traversal::Backward => (self.neighbours[dir], self.centre),
        };
        let sides = || dir::components(dir).map(|side| self.neighbours[side]);
        is_legal(self.is_hex, self.corners, dir, from, to, sides)
    }

    /// The directions of the legal steps out of the cell.
    #[inline(always)]
    pub(crate) fn outgoing(&self) -> u8 {
        dir::set_where(|dir| self.allows(dir, Traversal::Forward))
    }

    /// The directions of the walkable neighbours that have a legal step into the cell.
    #[inline(always)]
    pub(crate) fn incoming(&self) -> u8 {
        dir::set_where(|dir| {
            (self.neighbours[dir] != BLOCKED) & self.allows(dir, Traversal::Backward)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::map::Rect;
    use crate::terrain::dir::{EAST, NORTH};
    use crate::{GridShape, NavPos};

    const RAMPART: Surface = GROUND + 1;
    const NORTH_EAST: Dir = 4;

    fn square(
        centre: Surface,
        east: Surface,
        north: Surface,
        north_east: Surface,
    ) -> Neighbourhood {
        let mut neighbours = [BLOCKED; 8];
        (neighbours[EAST], neighbours[NORTH], neighbours[NORTH_EAST]) = (east, north, north_east);
        Neighbourhood {
            corners: CornerCutting::Never,
            centre,
            neighbours,
            is_hex: false,
        }
    }

    #[test]
    fn a_blocked_cell_is_left_across_an_edge_to_the_ground_and_never_entered() {
        let blocked = square(BLOCKED, GROUND, GROUND, GROUND);
        assert_eq!(blocked.outgoing(), 1 << EAST | 1 << NORTH);
        assert_eq!(blocked.incoming(), 0);
        assert_eq!(square(BLOCKED, RAMPART, BLOCKED, BLOCKED).outgoing(), 0);
    }

    #[test]
    fn a_diagonal_needs_both_ways_round_on_one_surface() {
        for surface in [GROUND, RAMPART] {
            let open = square(surface, surface, surface, surface);
            assert_eq!(open.outgoing(), 1 << EAST | 1 << NORTH | 1 << NORTH_EAST);
            let other = RAMPART + 1;
            assert_eq!(
                square(surface, surface, other, surface).outgoing(),
                1 << EAST
            );
            assert_eq!(
                square(surface, BLOCKED, surface, surface).outgoing(),
                1 << NORTH
            );
        }
    }

    #[test]
    fn a_step_is_judged_alike_from_both_its_ends() {
        let mut rng = fastrand::Rng::with_seed(0);
        let mut one_way = 0;
        for shape in [
            GridShape::Square,
            GridShape::Staggered,
            GridShape::HexOddRows,
        ] {
            let layout = Layout::new(shape, [Rect::sized(9, 9)]).unwrap();
            let cell = layout.cell_unchecked(NavPos::new(4, 4));
            for _ in 0..500 {
                let surfaces: Vec<_> = (0..layout.len())
                    .map(|_| rng.u32(BLOCKED..=RAMPART))
                    .collect();
                let read = |cell| {
                    Neighbourhood::read(&layout, cell, surfaces[cell], dir::ALL, |_, at| {
                        surfaces[at]
                    })
                };
                for dir in dir::each(dir::ALL) {
                    let next = layout.neighbour(cell, dir);
                    let ends = [surfaces[cell], surfaces[next]];
                    let legal = can_step(&layout, cell, dir, CornerCutting::Never, ends, |at| {
                        surfaces[at]
                    });
                    let (here, there) = (read(cell), read(next));
                    assert_eq!(dir::has(here.outgoing(), dir), legal);
                    assert_eq!(
                        dir::has(there.incoming(), dir::rotate(dir, 2)),
                        legal && here.can_stand()
                    );
                    one_way += u32::from(legal != here.allows(dir, Traversal::Backward));
                }
            }
        }
        assert!(one_way > 100, "{one_way}");
    }
}
