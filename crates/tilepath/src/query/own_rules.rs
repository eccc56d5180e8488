//! The rarely used rules of one walker: the cells that its options list, and the corners of the tiles that it may
//! break.

use super::view::MapView;
use crate::NavPos;
use crate::map::weight::{self, Weight};
use crate::terrain::{BLOCKED, Cell, GROUND, Surface, dir};

impl MapView<'_> {
    /// Applies the walker's blocked and allowed cells to a cell's `usual` surface and weight.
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

    /// The cells under a footprint that is on the map.
    pub(super) fn cells_under(&self, corner: Cell) -> impl Iterator<Item = Cell> {
        let (size, stride) = (self.options.size as usize, self.layout.stride);
        (0..size * size).map(move |at| corner + at / size * stride + at % size)
    }

    #[inline(never)]
    fn is_on_any(&self, corner: Cell, cells: &[NavPos]) -> bool {
        self.cells_under(corner)
            .any(|cell| cells.binary_search(&self.layout.pos(cell)).is_ok())
    }

    /// What the walker's extra costs add to a step onto a cell that it can stand on.
    #[inline(always)]
    pub(super) fn extra_cost(&self, corner: impl FnOnce() -> Cell) -> Weight {
        if self.options.extra_costs.is_empty() {
            0
        } else {
            self.highest_extra_cost(corner())
        }
    }

    #[inline(never)]
    fn highest_extra_cost(&self, corner: Cell) -> Weight {
        let costs = &self.options.extra_costs;
        let find = |cell| {
            costs
                .binary_search_by_key(&self.layout.pos(cell), |&(pos, _)| pos)
                .ok()
        };
        let under = self.cells_under(corner).filter_map(find);
        under
            .map(|at| weight::hundredths(costs[at].1.min(weight::MOST)))
            .max()
            .unwrap_or(0)
    }

    /// Whether a walker that has come to a cell must stop there.
    #[inline(always)]
    pub(super) fn is_in_zone(&self, corner: Cell) -> bool {
        let zones = &self.options.zones_of_control;
        !zones.is_empty() && self.is_on_any(corner, zones)
    }

    /// Whether a walker that can stand on a cell may only cross it.
    #[inline(always)]
    pub(super) fn must_pass(&self, corner: Cell) -> bool {
        let cells = &self.options.pass_through_cells;
        !cells.is_empty() && self.is_on_any(corner, cells)
    }

    /// Whether a route may end on a cell.
    #[inline]
    pub(super) fn can_end(&self, corner: Cell) -> bool {
        self.can_stand(corner) && !self.must_pass(corner)
    }

    /// Whether a breakable tile is under a footprint that the walker can stand on.
    pub(super) fn must_break(&self, corner: Cell) -> bool {
        self.cells_under(corner).any(|cell| {
            let tile = self.terrain.class(cell).deciding_tile;
            let kind = tile.map(|id| self.grid.data.entry(id).1.name());
            self.options.breakable_kinds().any(|own| Some(own) == kind)
        })
    }

    /// The diagonals from a cell that pass a breakable tile.
    #[cold]
    pub(super) fn past_breakables(&self, cell: Cell) -> u8 {
        let sides = dir::set_where(|side| {
            let corner = self.layout.neighbour(cell, side);
            dir::has(dir::STRAIGHTS, side) && self.can_stand(corner) && self.must_break(corner)
        });
        let passes = |diagonal| {
            dir::components(diagonal)
                .iter()
                .any(|&side| dir::has(sides, side))
        };
        dir::set_where(passes) & !self.layout.edge_dirs
    }
}
