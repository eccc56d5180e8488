//! The edges round a cell. They are part of the cell's class, so cells with no edges cost no extra memory or time.

use super::dir::{self, Dir};
use super::{Cell, CornerCutting, EDGED, EdgeCosts, Terrain, Traversal, across_edges, edge_cost};
use crate::map::NavEdge;
use crate::map::weight::{self, Weight};

/// An edge as one of its two cells declares it, by a tile's side or because it is set.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Side {
    pub(super) dir: Dir,
    outward: bool,
    inward: bool,
    cost: Weight,
    key: Option<String>,
    opaque: bool,
}

impl Side {
    /// The side towards the neighbour at an axial offset.
    pub(super) fn new(delta: (i32, i32), edge: &NavEdge) -> Self {
        Self {
            dir: dir::of_delta(delta).expect("an edge is between neighbours"),
            outward: edge.forward,
            inward: edge.backward,
            cost: weight::hundredths(edge.cost),
            key: edge.key.clone(),
            opaque: edge.is_opaque(),
        }
    }
}

/// A cell's sides as bit masks of directions. Only a side with a cost or a key needs more than these masks.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct SideMasks {
    closed_outward: u8,
    closed_inward: u8,
    tolls: u8,
}

impl SideMasks {
    pub(super) fn of(sides: &[Side]) -> Self {
        let set = |test: fn(&Side) -> bool| {
            (sides.iter()).fold(0, |set, side| set | u8::from(test(side)) << side.dir)
        };
        Self {
            closed_outward: set(|side| !side.outward),
            closed_inward: set(|side| !side.inward),
            tolls: set(|side| side.cost > 0 || side.key.is_some()),
        }
    }
}

/// How the edges round a cell affect its steps, beyond what its mask of outgoing steps records.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum EdgeEffect {
    /// The mask is enough. Between squares, a wall closes each diagonal that touches it, just as a blocked cell does.
    Regular,
    /// The steps into the cell do not mirror those out of it.
    OneWay,
    /// The cell's steps may also cost more, need a key, or be unsafe to prune.
    Irregular,
}

impl EdgeEffect {
    /// The neighbours to compare with a cell. The cell is a boundary if any of them differs from it. `by_surface` has
    /// the cell's steps ignoring edges, and `outgoing` has its steps with edges.
    #[inline]
    pub(crate) fn compared(self, by_surface: u8, outgoing: u8) -> u8 {
        // Near a one-way edge, pruning relies on cells that this cell has no step to.
        if self == Self::OneWay {
            by_surface
        } else {
            outgoing
        }
    }
}

impl Terrain {
    /// False if no cell declares an edge.
    #[inline]
    pub(crate) fn has_edges(&self) -> bool {
        self.classes.has_sides
    }

    #[inline]
    pub(crate) fn declares_edge(&self, cell: Cell) -> bool {
        self.cells[cell] & EDGED != 0
    }

    /// Whether an edge may affect a step out of a cell of the map, into it or between its neighbours.
    #[inline]
    pub(crate) fn is_near_edge(&self, cell: Cell) -> bool {
        if self.layout.shape.is_hex() {
            let mut near = self.layout.edge_neighbours(cell).chain([cell]);
            return near.any(|near| self.declares_edge(near));
        }
        let mut near = self.layout.with_neighbours(cell);
        near.any(|near| self.declares_edge(near))
    }

    /// [`is_near_edge`](Self::is_near_edge), for any cell of a square footprint.
    pub(crate) fn is_footprint_near_edge(&self, corner: Cell, size: usize) -> bool {
        let stride = self.layout.stride;
        let rows = self.cells[corner - stride - 1..].chunks(stride);
        let mut near = rows
            .take(size + 2)
            .flat_map(|row| row.iter().take(size + 2));
        near.any(|cell| cell & EDGED != 0)
    }

    #[inline]
    fn side(&self, cell: Cell, dir: Dir) -> Option<&Side> {
        if !self.declares_edge(cell) {
            return None;
        }
        self.class(cell).sides.iter().find(|side| side.dir == dir)
    }

    /// What the cell and its neighbour declare of the edge between them.
    #[inline]
    fn sides(&self, cell: Cell, dir: Dir) -> [Option<&Side>; 2] {
        let next = self.layout.neighbour(cell, dir);
        [self.side(cell, dir), self.side(next, dir::rotate(dir, 2))]
    }

    /// The keys that are needed to cross the edge between a cell and its neighbour.
    pub(crate) fn edge_keys(&self, cell: Cell, dir: Dir) -> impl Iterator<Item = &str> {
        (self.sides(cell, dir).into_iter()).filter_map(|side| side?.key.as_deref())
    }

    /// Whether there is any edge between a cell and its neighbour, even an open one.
    #[inline]
    pub(crate) fn has_edge(&self, cell: Cell, dir: Dir) -> bool {
        self.has_edges() && self.sides(cell, dir) != [None; 2]
    }

    /// Whether the edge between a cell and its neighbour blocks sight.
    pub(crate) fn is_opaque_edge(&self, cell: Cell, dir: Dir) -> bool {
        self.has_edges() && (self.sides(cell, dir).iter().flatten()).any(|side| side.opaque)
    }

    /// The cost of crossing from a cell to its neighbour, or `None` if the edge is closed in that direction or needs a
    /// key that the walker lacks. Both cells must allow the crossing, and the higher cost counts.
    #[inline(always)]
    pub(crate) fn cross(
        &self,
        cell: Cell,
        dir: Dir,
        holds: impl Fn(Option<&str>) -> bool,
    ) -> Option<Weight> {
        match self.edge_kind(cell, dir) {
            (false, _) => None,
            (true, false) => Some(0),
            (true, true) => self.toll(cell, dir, holds),
        }
    }

    /// Whether the edge from a cell to its neighbour is open that way, and whether it has a cost or a key.
    #[inline(always)]
    pub(crate) fn edge_kind(&self, cell: Cell, dir: Dir) -> (bool, bool) {
        let (next, back) = (self.layout.neighbour(cell, dir), dir::rotate(dir, 2));
        let [ours, theirs] = [cell, next].map(|cell| self.class(cell).side_masks);
        (
            !(dir::has(ours.closed_outward, dir) | dir::has(theirs.closed_inward, back)),
            dir::has(ours.tolls, dir) | dir::has(theirs.tolls, back),
        )
    }

    #[inline(never)]
    fn toll(&self, cell: Cell, dir: Dir, holds: impl Fn(Option<&str>) -> bool) -> Option<Weight> {
        let mut sides = self.sides(cell, dir).into_iter().flatten();
        sides.try_fold(0, |highest, side| {
            holds(side.key.as_deref()).then_some(side.cost.max(highest))
        })
    }

    /// Whether an edge is closed in both directions to a walker with these keys.
    pub(crate) fn is_wall(
        &self,
        cell: Cell,
        dir: Dir,
        holds: impl Fn(Option<&str>) -> bool + Copy,
    ) -> bool {
        let (next, back) = (self.layout.neighbour(cell, dir), dir::rotate(dir, 2));
        self.cross(cell, dir, holds).is_none() && self.cross(next, back, holds).is_none()
    }

    /// Filters steps that cut no corner. Returns the steps that the edges allow, and the cost that edges add to each.
    #[inline]
    pub(super) fn across_edges(
        &self,
        cell: Cell,
        dirs: u8,
        traversal: Traversal,
        cross: impl Fn(Cell, Dir) -> Option<Weight>,
    ) -> (u8, EdgeCosts) {
        let cost = |cell, dir| {
            edge_cost(
                &self.layout,
                cell,
                dir,
                CornerCutting::Never,
                |_| true,
                &cross,
            )
        };
        across_edges(&self.layout, cell, dirs, traversal, cost)
    }

    /// Returns a cell's steps and how the edges round it affect them. `by_surface` has the steps that the surfaces
    /// allow.
    #[cold]
    pub(crate) fn edge_effect(&self, cell: Cell, by_surface: u8) -> (u8, EdgeEffect) {
        let steps = |traversal, has_keys: bool| {
            let holds = |key: Option<&str>| has_keys || key.is_none();
            let cross = |cell, dir| self.cross(cell, dir, holds);
            self.across_edges(cell, by_surface, traversal, cross)
        };
        let (outgoing, costs) = steps(Traversal::Forward, true);
        let is_symmetric = steps(Traversal::Backward, true).0 == outgoing;
        let effect = if self.layout.shape.is_hex() {
            // A wall between two of a hexagon's neighbours closes none of the hexagon's steps, but it makes pruning
            // unsafe.
            EdgeEffect::Irregular
        } else if !self.is_near_toll(cell) {
            if is_symmetric {
                EdgeEffect::Regular
            } else {
                EdgeEffect::OneWay
            }
        } else if is_symmetric && costs == [0; 8] && steps(Traversal::Forward, false).0 == outgoing
        {
            EdgeEffect::Regular
        } else {
            EdgeEffect::Irregular
        };
        (outgoing, effect)
    }

    /// Whether an edge of a square, or one between two of its neighbours, has a cost or a key.
    fn is_near_toll(&self, cell: Cell) -> bool {
        let is_toll = |cell, dir| self.edge_kind(cell, dir).1;
        dir::each(dir::STRAIGHTS).any(|dir| {
            let next = self.layout.neighbour(cell, dir);
            is_toll(cell, dir) || dir::sides(dir).iter().any(|&(side, _)| is_toll(next, side))
        })
    }
}
