//! A packed record for each cell: its legal steps, cached from the step rule, its weight and its
//! [jump distances](super::jumps). The steps are those of an unrestricted walker.

use std::ops::Index;

use prefetch_index::prefetch_index;

use super::bitset::LineBitset;
use crate::map::GridShape;
use crate::map::weight::{ONE, Weight};
use crate::terrain::dir::{self, Dir};
use crate::terrain::{Cell, EdgeEffect, Layout, Terrain, Traversal};

const WALKABLE: u32 = 1 << 8;
const BOUNDARY: u32 = 1 << 9;
const LINKED: u32 = 1 << 10;
/// Alone it stands for [`EdgeEffect::OneWay`], and with `BOUNDARY` for [`EdgeEffect::Irregular`]. Without
/// it, the steps into a cell mirror those out of it and cost only its weight.
const NEAR_EDGE: u32 = 1 << 11;
const WEIGHT_SHIFT: u32 = 12;

/// All that an expansion reads of a cell, packed into eight bytes.
#[derive(Clone, Copy, Debug, Default)]
#[repr(align(8))]
pub(crate) struct CellInfo {
    pub(super) jumps: [u8; 4],
    /// From the lowest bit: the outgoing steps, the flags, the weight.
    bits: u32,
}

impl CellInfo {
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

    /// Whether the record says all there is to say of an unrestricted walker's moves from the cell.
    #[inline]
    pub(crate) fn is_complete(self) -> bool {
        self.bits & (LINKED | NEAR_EDGE) == 0 || !self.is_boundary()
    }

    /// Edges do not count against JPS, or doors in one place would slow the searches everywhere.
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
}

impl CellTable {
    pub(super) fn new(terrain: &Terrain) -> Self {
        let len = terrain.layout.len();
        let mut table = Self {
            cells: vec![CellInfo::default(); len],
            ..Self::default()
        };
        for cell in 0..len {
            table.update_cell(terrain, cell);
        }
        if terrain.layout.shape == GridShape::Square {
            table.build_jumps(&terrain.layout);
        }
        table
    }

    /// Copies the records to another layout. Jumps are relative, so none changes.
    pub(super) fn move_cells(&mut self, old: &Layout, new: &Layout) {
        let empty = CellInfo {
            jumps: [0; 4],
            bits: ONE << WEIGHT_SHIFT,
        };
        self.cells = new.copy_cells(old, &self.cells, empty);
        if new.shape == GridShape::Square {
            self.move_scan_stops(old, new);
        }
    }

    /// Derives the records of some cells again, and the jumps that depend on them.
    pub(super) fn update(&mut self, terrain: &Terrain, cells: impl Iterator<Item = Cell>) {
        let mut changed = Vec::with_capacity(9);
        cells.for_each(|cell| {
            if self.update_cell(terrain, cell) {
                changed.push(cell);
            }
        });
        if terrain.layout.shape == GridShape::Square {
            self.update_jumps(&terrain.layout, &changed);
        }
    }

    /// Updates a cell's steps, flags and weight, and returns whether they changed.
    #[inline(always)]
    fn update_cell(&mut self, terrain: &Terrain, cell: Cell) -> bool {
        let bits = terrain.neighbourhood(cell).map_or(0, |around| {
            let kind = |cell| (terrain.weights[cell], terrain.class(cell).access_id);
            let (here, is_linked) = (kind(cell), terrain.is_linked(cell));
            let offsets = terrain.layout.offsets_at(cell);
            let differs = |dir: Dir| kind(cell.wrapping_add_signed(offsets[dir])) != here;
            let flag = |flag, is_set| if is_set { flag } else { 0 };
            let by_surface = around.outgoing();
            let (outgoing, effect) = if terrain.has_edges() && terrain.is_near_edge(cell) {
                terrain.edge_effect(cell, by_surface)
            } else {
                (by_surface, EdgeEffect::Regular)
            };
            // Near a one-way edge, pruning counts on cells that this one has no step to.
            let compared = if effect == EdgeEffect::OneWay {
                by_surface
            } else {
                outgoing
            };
            u32::from(outgoing)
                | WALKABLE
                | flag(LINKED, is_linked)
                | flag(BOUNDARY, is_linked || dir::each(compared).any(differs))
                | flag(NEAR_EDGE, effect == EdgeEffect::OneWay)
                | flag(BOUNDARY | NEAR_EDGE, effect == EdgeEffect::Irregular)
        });
        let bits = bits | terrain.weights[cell] << WEIGHT_SHIFT;
        let info = &mut self.cells[cell];
        let old = std::mem::replace(info, CellInfo { bits, ..*info });
        self.walkable =
            self.walkable + usize::from(info.is_walkable()) - usize::from(old.is_walkable());
        self.boundaries = self.boundaries + usize::from(info.counts_as_boundary())
            - usize::from(old.counts_as_boundary());
        old.bits != bits
    }

    /// The directions of the walkable neighbours that have a step into a cell.
    #[inline(always)]
    fn incoming(&self, terrain: &Terrain, cell: Cell) -> u8 {
        let info = self.cells[cell];
        if info.is_near_edge() {
            uncached_incoming(terrain, cell)
        } else {
            info.outgoing()
        }
    }

    /// The directions of the neighbours that a step in either direction joins to a cell.
    #[inline(always)]
    pub(super) fn adjacent(&self, terrain: &Terrain, cell: Cell) -> u8 {
        self.cells[cell].outgoing() | self.incoming(terrain, cell)
    }

    /// Whether enough of the map has uniform cost for JPS to beat plain A*.
    pub(crate) fn suits_jps(&self) -> bool {
        self.boundaries * 4 <= self.walkable + 256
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

#[cold]
fn uncached_incoming(terrain: &Terrain, cell: Cell) -> u8 {
    terrain.steps(cell, Traversal::Backward).unwrap_or(0)
}

impl Index<Cell> for CellTable {
    type Output = CellInfo;

    #[inline]
    fn index(&self, cell: Cell) -> &CellInfo {
        &self.cells[cell]
    }
}
