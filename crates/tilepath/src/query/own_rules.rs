//! The rare rules of one walker: cells that are blocked or open to it alone, and the corners of what it may break.

use super::view::MapView;
use crate::map::weight::Weight;
use crate::terrain::{BLOCKED, Cell, GROUND, Surface, dir};

impl MapView<'_> {
    /// What a cell is to the walker, given what it would be but for the walker's lists of cells.
    #[cold]
    pub(super) fn with_cell_rules(
        &self,
        cell: Cell,
        usual: (Surface, Weight),
    ) -> (Surface, Weight) {
        let pos = self.layout.pos(cell);
        // Padding must stay blocked, whatever position it seems to have.
        let is_allowed = || {
            self.options.allowed_cells.binary_search(&pos).is_ok()
                && self.layout.cell(pos) == Some(cell)
        };
        if self.options.blocked_cells.binary_search(&pos).is_ok() {
            (BLOCKED, 0)
        } else if usual.0 == BLOCKED && is_allowed() {
            (GROUND, self.terrain.weights[cell])
        } else {
            usual
        }
    }

    /// The diagonals from a cell that pass a breakable tile.
    #[cold]
    pub(super) fn past_breakables(&self, cell: Cell) -> u8 {
        let (size, stride) = (self.options.size as usize, self.layout.stride);
        let is_breakable = |cell: Cell| {
            let tile = self.terrain.class(cell).deciding_tile;
            let kind = tile.map(|id| self.grid.data.entry(id).1.name());
            self.options.breakable_kinds().any(|own| Some(own) == kind)
        };
        let sides = dir::set_where(|side| {
            let corner = self.layout.neighbour(cell, side);
            let mut under = (0..size * size).map(|at| corner + at / size * stride + at % size);
            dir::has(dir::STRAIGHTS, side) && self.can_stand(corner) && under.any(is_breakable)
        });
        let passes = |diagonal| {
            dir::components(diagonal)
                .iter()
                .any(|&side| dir::has(sides, side))
        };
        dir::set_where(passes) & !self.layout.edge_dirs
    }
}
