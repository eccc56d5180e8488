//! The cells and steps that landmark distances are measured over.

use crate::accel::CellTable;
use crate::map::weight::Weight;
use crate::terrain::{BLOCKED, Cell, Layout, Terrain, Traversal};

/// The cell table is faster to read. The terrain is used during an edit, when the table is out of date.
pub(in crate::accel) trait Graph {
    fn is_walkable(&self, cell: Cell) -> bool;
    fn is_linked(&self, cell: Cell) -> bool;
    fn weight(&self, cell: Cell) -> Weight;
    /// The directions of the neighbours that are connected to a cell by a step in either direction.
    fn adjacent(&self, layout: &Layout, cell: Cell) -> u8;
}

impl Graph for CellTable {
    #[inline(always)]
    fn is_walkable(&self, cell: Cell) -> bool {
        self[cell].is_walkable()
    }

    #[inline(always)]
    fn is_linked(&self, cell: Cell) -> bool {
        self[cell].is_linked()
    }

    #[inline(always)]
    fn weight(&self, cell: Cell) -> Weight {
        self[cell].weight()
    }

    #[inline(always)]
    fn adjacent(&self, layout: &Layout, cell: Cell) -> u8 {
        self.adjacent(layout, cell)
    }
}

impl Graph for Terrain {
    fn is_walkable(&self, cell: Cell) -> bool {
        self.surface(cell) != BLOCKED
    }

    fn is_linked(&self, cell: Cell) -> bool {
        self.is_linked(cell)
    }

    fn weight(&self, cell: Cell) -> Weight {
        self.weights[cell]
    }

    fn adjacent(&self, _: &Layout, cell: Cell) -> u8 {
        let steps = |traversal| self.steps(cell, traversal).unwrap_or(0);
        let incoming = if self.has_edges() {
            steps(Traversal::Backward)
        } else {
            0
        };
        steps(Traversal::Forward) | incoming
    }
}
