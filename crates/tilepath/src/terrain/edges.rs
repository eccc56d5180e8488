//! The edges round a cell. They are part of its class, so a map pays nothing for those it lacks.

use super::dir::{self, Dir};
use super::{Cell, EDGED, Terrain};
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

    /// Whether there is any edge between a cell and its neighbour, even an open one.
    #[inline]
    pub(crate) fn has_edge(&self, cell: Cell, dir: Dir) -> bool {
        self.has_edges() && self.sides(cell, dir) != [None; 2]
    }

    /// What crossing from a cell to its neighbour adds, unless the edge is closed that way or asks for
    /// a key that is not held. Both cells must allow it, and the higher cost counts.
    #[inline]
    pub(crate) fn cross(
        &self,
        cell: Cell,
        dir: Dir,
        holds: impl Fn(Option<&str>) -> bool,
    ) -> Option<Weight> {
        let cost = |side: Option<&Side>, allows: fn(&Side) -> bool| match side {
            None => Some(0),
            Some(side) => (allows(side) && holds(side.key.as_deref())).then_some(side.cost),
        };
        let [ours, theirs] = self.sides(cell, dir);
        Some(cost(ours, |side| side.outward)?.max(cost(theirs, |side| side.inward)?))
    }

    /// Whether an edge is closed both ways to whoever holds some keys.
    pub(crate) fn is_wall(
        &self,
        cell: Cell,
        dir: Dir,
        holds: impl Fn(Option<&str>) -> bool + Copy,
    ) -> bool {
        let (next, back) = (self.layout.neighbour(cell, dir), dir::rotate(dir, 2));
        self.cross(cell, dir, holds).is_none() && self.cross(next, back, holds).is_none()
    }

    /// Whether edges make it wrong to prune a cell's steps, or to judge them by its mask alone.
    ///
    /// Between squares a wall closes each diagonal that touches it, as a blocked cell does, so pruning
    /// stays right. A one-way edge, a cost or a key breaks that, and between hexagons so does a wall.
    pub(crate) fn has_irregular_edge(&self, cell: Cell) -> bool {
        let is_irregular =
            |cell, dir| self.has_edge(cell, dir) && !self.is_wall(cell, dir, |_| true);
        self.layout.shape.is_hex()
            || dir::each(dir::STRAIGHTS).any(|dir| {
                let next = self.layout.neighbour(cell, dir);
                let mut across = dir::sides(dir).into_iter();
                is_irregular(cell, dir) || across.any(|(side, _)| is_irregular(next, side))
            })
    }
}
