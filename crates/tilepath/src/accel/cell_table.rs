//! A packed record for each cell: its legal steps, cached from some [`StepRules`], its weight and its
//! [jump distances](super::jumps).

use std::ops::Index;

use prefetch_index::prefetch_index;

use super::StepRules;
use super::bitset::LineBitset;
use crate::map::GridShape;
use crate::map::weight::{ONE, Weight};
use crate::terrain::{Cell, EdgeEffect, Layout, dir};

const WALKABLE: u32 = 1 << 8;
const BOUNDARY: u32 = 1 << 9;
const LINKED: u32 = 1 << 10;
/// Alone this flag means [`EdgeEffect::OneWay`], and with `BOUNDARY` it means [`EdgeEffect::Irregular`]. Without this
/// flag, the steps into a cell mirror the steps out of it, and cost only its weight.
const NEAR_EDGE: u32 = 1 << 11;
const WEIGHT_SHIFT: u32 = 12;

/// The work in one unit of budget: how many records are derived, and how many cells a sweep for jumps passes.
const RECORDS_PER_UNIT: usize = 3;
const SWEPT_PER_UNIT: usize = 8;

/// Everything that an expansion reads about a cell, packed into eight bytes.
#[derive(Clone, Copy, Debug, Default)]
#[repr(align(8))]
pub(crate) struct CellInfo {
    pub(super) jumps: [u8; 4],
    /// From the lowest bit: the outgoing steps, the flags, the weight.
    bits: u32,
}

impl CellInfo {
    #[inline(always)]
    pub(crate) fn blocked(weight: Weight) -> Self {
        Self {
            jumps: [0; 4],
            bits: weight << WEIGHT_SHIFT,
        }
    }

    /// `is_boundary` says whether a neighbour has another weight or other access rules.
    #[inline(always)]
    pub(crate) fn walkable(
        weight: Weight,
        outgoing: u8,
        effect: EdgeEffect,
        is_boundary: bool,
        is_linked: bool,
    ) -> Self {
        let flag = |flag, is_set| if is_set { flag } else { 0 };
        let flags = flag(BOUNDARY, is_boundary)
            | flag(BOUNDARY | LINKED, is_linked)
            | flag(NEAR_EDGE, effect == EdgeEffect::OneWay)
            | flag(BOUNDARY | NEAR_EDGE, effect == EdgeEffect::Irregular);
        Self {
            jumps: [0; 4],
            bits: weight << WEIGHT_SHIFT | WALKABLE | flags | u32::from(outgoing),
        }
    }

    #[inline]
    pub(crate) fn outgoing(self) -> u8 {
        self.bits as u8
    }

    #[inline]
    pub(crate) fn weight(self) -> Weight {
        self.bits >> WEIGHT_SHIFT
    }

    /// Whether the cell belongs to a link, is near an irregular edge, or has a neighbour with another
    /// weight or other access rules.
    #[inline]
    pub(crate) fn is_boundary(self) -> bool {
        self.bits & BOUNDARY != 0
    }

    #[inline]
    pub(crate) fn is_linked(self) -> bool {
        self.bits & LINKED != 0
    }

    /// Whether the cell is neither a boundary nor near a one-way edge.
    #[inline]
    pub(crate) fn is_regular(self) -> bool {
        self.bits & (BOUNDARY | NEAR_EDGE) == 0
    }

    /// Whether an edge does more to the cell's steps than a blocked neighbour could.
    #[inline]
    pub(crate) fn is_near_edge(self) -> bool {
        self.bits & NEAR_EDGE != 0
    }

    /// Whether the record fully describes the moves from the cell.
    #[inline]
    pub(crate) fn is_complete(self) -> bool {
        self.bits & (LINKED | NEAR_EDGE) == 0 || !self.is_boundary()
    }

    /// Whether the cell counts as a boundary when choosing JPS. Cells near edges do not, or doors in one place would
    /// slow the searches everywhere.
    #[inline]
    fn counts_as_boundary(self) -> bool {
        self.bits & (BOUNDARY | NEAR_EDGE) == BOUNDARY
    }

    #[inline]
    pub(crate) fn is_walkable(self) -> bool {
        self.bits & WALKABLE != 0
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct CellTable {
    pub(super) cells: Vec<CellInfo>,
    /// For each direction, the cells that a scan must stop at.
    pub(super) scan_stops: [LineBitset; 8],
    walkable: usize,
    boundaries: usize,
    /// How many cells the two sweeps for jumps still have to pass, once every record is built.
    unswept: usize,
    is_built: bool,
}

impl CellTable {
    pub(super) fn is_empty(&self) -> bool {
        self.cells.is_empty()
    }

    pub(super) fn is_built(&self) -> bool {
        self.is_built
    }

    /// Roughly the units of work that are left to build the table for `len` cells.
    pub(super) fn backlog(&self, len: usize) -> usize {
        let unswept = if self.cells.len() < len {
            2 * len
        } else {
            self.unswept
        };
        (len - self.cells.len()) / RECORDS_PER_UNIT + unswept / SWEPT_PER_UNIT
    }

    /// Builds a new table for about `budget` units of work. Returns the units used, which are fewer only if the table
    /// is finished.
    pub(super) fn build(&mut self, rules: &impl StepRules, budget: u32) -> u32 {
        if self.is_built || budget == 0 {
            return 0;
        }
        let layout = &rules.terrain().layout;
        let (len, next) = (layout.len(), self.cells.len());
        let (budget, effort) = (budget as usize, rules.effort() as usize);
        self.cells.reserve_exact(len - next);
        let count = (len - next).min(budget.saturating_mul(RECORDS_PER_UNIT).div_ceil(effort));
        for cell in next..next + count {
            self.cells.push(CellInfo::default());
            self.update_cell(rules, cell);
        }
        let mut used = (count * effort).div_ceil(RECORDS_PER_UNIT);
        if count > 0 && layout.shape != GridShape::Staggered {
            self.unswept = 2 * len;
        }
        let count = self
            .unswept
            .min(budget.saturating_sub(used).saturating_mul(SWEPT_PER_UNIT));
        if count > 0 {
            let next = 2 * len - self.unswept;
            match layout.shape {
                GridShape::Square => self.sweep_jumps(layout, next..next + count),
                _ => self.sweep_hex_jumps(layout, next..next + count),
            }
            self.unswept -= count;
            used += count.div_ceil(SWEPT_PER_UNIT);
        }
        self.is_built = self.cells.len() == len && self.unswept == 0;
        used as u32
    }

    /// Copies the records to another layout. Jumps are relative, so none changes.
    pub(super) fn move_cells(&mut self, old: &Layout, new: &Layout) {
        self.cells = new.copy_cells(old, &self.cells, CellInfo::blocked(ONE));
        if new.shape == GridShape::Square {
            self.move_scan_stops(old, new);
        }
    }

    /// Recomputes the records of some cells, and the jumps that depend on them. Calls `on_change` with each cell whose
    /// connections may have changed. Returns the units of work used.
    pub(super) fn update(
        &mut self,
        rules: &impl StepRules,
        cells: &[u32],
        mut on_change: impl FnMut(Cell),
    ) -> u32 {
        let layout = &rules.terrain().layout;
        let joins = u32::from(layout.edge_dirs) | WALKABLE;
        let mut changed = Vec::with_capacity(9);
        for cell in cells.iter().map(|&cell| cell as Cell) {
            let difference = self.update_cell(rules, cell);
            changed.extend((difference != 0).then_some(cell));
            if difference & joins != 0 {
                on_change(cell);
            }
        }
        let swept = match layout.shape {
            GridShape::Square => self.update_jumps(layout, &changed),
            GridShape::Staggered => 0,
            _ => self.update_hex_jumps(layout, &changed),
        };
        ((cells.len() * rules.effort() as usize).div_ceil(RECORDS_PER_UNIT)
            + swept / SWEPT_PER_UNIT) as u32
    }

    /// Updates a cell's steps, flags and weight, and returns the bits that changed.
    #[inline(always)]
    fn update_cell(&mut self, rules: &impl StepRules, cell: Cell) -> u32 {
        let bits = rules.record(cell).bits;
        let info = &mut self.cells[cell];
        let old = std::mem::replace(info, CellInfo { bits, ..*info });
        self.walkable =
            self.walkable + usize::from(info.is_walkable()) - usize::from(old.is_walkable());
        self.boundaries = self.boundaries + usize::from(info.counts_as_boundary())
            - usize::from(old.counts_as_boundary());
        old.bits ^ bits
    }

    /// The directions of the neighbours that are connected to a cell by a step in either direction.
    #[inline(always)]
    pub(super) fn adjacent(&self, layout: &Layout, cell: Cell) -> u8 {
        let info = self.cells[cell];
        if info.is_near_edge() {
            info.outgoing() | self.incoming(layout, cell)
        } else {
            info.outgoing()
        }
    }

    #[cold]
    fn incoming(&self, layout: &Layout, cell: Cell) -> u8 {
        dir::set_where(|dir| {
            dir::has(
                self.cells[layout.neighbour(cell, dir)].outgoing(),
                dir::rotate(dir, 2),
            )
        })
    }

    /// Whether enough of the map has uniform cost for JPS to beat plain A*.
    pub(crate) fn suits_jps(&self) -> bool {
        self.boundaries * 4 <= self.walkable + 256
    }

    /// How many cells are walkable, and how many of those are boundaries.
    pub(super) fn counts(&self) -> (usize, usize) {
        (self.walkable, self.boundaries)
    }

    /// Whether most cells have a neighbour of another weight.
    pub(super) fn is_rough(&self) -> bool {
        self.boundaries * 2 > self.walkable
    }

    /// Prefetches a cell's record. An index out of range is harmless.
    #[inline(always)]
    pub(crate) fn prefetch(&self, cell: Cell) {
        prefetch_index(&self.cells, cell);
    }

    /// The records of three consecutive cells.
    #[inline(always)]
    pub(crate) fn three_from(&self, first: Cell) -> [CellInfo; 3] {
        let cells = &self.cells[first..first + 3];
        [cells[0], cells[1], cells[2]]
    }
}

impl Index<Cell> for CellTable {
    type Output = CellInfo;

    #[inline]
    fn index(&self, cell: Cell) -> &CellInfo {
        &self.cells[cell]
    }
}
