//! The data of one block: its table, and the walkers for which the table is exact.

use super::steps::BlockSteps;
use super::table::BlockTable;
use super::tiling::{SPOTS, Spot, is_home};
use crate::accel::CellTable;
use crate::map::weight::Diagonal;
use crate::terrain::{Cell, Terrain};

/// The units of budget for reading a block's cells.
const UNITS_TO_READ: u32 = 24;

#[derive(Clone, Debug, Default)]
pub(crate) struct Block {
    /// `None` if no cell is walkable. The table's costs are never above those of any walker that may use the landmarks.
    pub(super) table: Option<BlockTable>,
    /// Whether the table has the true costs for an unrestricted walker, and no link begins here. If not, a search sweeps
    /// the block.
    pub(super) is_plain: bool,
    /// Whether an edit has touched the block since it was read.
    pub(super) is_stale: bool,
    /// The linked cells whose home is this block.
    pub(super) stops: Box<[(Spot, Cell)]>,
    /// One walkable cell for each access rule in the block.
    pub(super) samples: Box<[Cell]>,
}

impl Block {
    /// Reads the block again, and returns the units of work that it took.
    pub(super) fn update(
        &mut self,
        terrain: &Terrain,
        cell_table: &CellTable,
        cell_at: impl Fn(Spot) -> Option<Cell>,
        (directions, diagonal): (u8, Diagonal),
    ) -> u32 {
        let (mut weights, mut outgoing) = ([0; SPOTS], [0; SPOTS]);
        let (mut stops, mut samples) = (Vec::new(), Vec::<(u32, Cell)>::new());
        (self.is_plain, self.is_stale) = (true, false);
        for (spot, cell) in (0..SPOTS).filter_map(|spot| Some((spot, cell_at(spot)?))) {
            let info = cell_table[cell];
            if !info.is_walkable() {
                continue;
            }
            (weights[spot], outgoing[spot]) = (info.weight(), info.outgoing() & directions);
            self.is_plain &= info.is_complete();
            if info.is_linked() && is_home(spot) {
                stops.push((spot, cell));
            }
            let access = terrain.class(cell).access_id;
            if samples.iter().all(|&(known, _)| known != access) {
                samples.push((access, cell));
            }
        }
        self.stops = stops.into();
        self.samples = samples.iter().map(|&(_, cell)| cell).collect();
        let (mut steps, mut units) = (BlockSteps::new(weights, &outgoing), UNITS_TO_READ);
        self.table
            .take_if(|table| *table.steps != steps || samples.is_empty());
        while self.table.is_none() && !samples.is_empty() {
            let used;
            (self.table, used) = BlockTable::new(&steps, diagonal);
            units += used;
            if self.table.is_none() {
                // The costs are too high for a table. With the highest weights capped, the table still gives the
                // landmarks valid lower bounds.
                let cap = steps.weights.into_iter().max().unwrap_or(0) / 4;
                steps.weights = steps.weights.map(|weight| weight.min(cap));
                self.is_plain = false;
            }
        }
        units
    }

    /// The table as it was last made.
    #[inline(always)]
    pub(crate) fn table(&self) -> Option<&BlockTable> {
        self.table.as_ref()
    }

    /// Prefetches what a visit from some nodes reads.
    #[inline(always)]
    pub(crate) fn prefetch(&self, nodes: u64) {
        if let Some(table) = &self.table {
            table.prefetch(nodes);
        }
    }

    /// Whether the table has the true costs for an unrestricted walker, and no link begins here.
    #[inline(always)]
    pub(crate) fn is_plain(&self) -> bool {
        self.is_plain & !self.is_stale
    }

    /// Whether a walker's keys and flags let it enter every walkable cell of the block. `can_stand` tests one cell.
    pub(crate) fn is_open_to(&self, can_stand: impl Fn(Cell) -> bool) -> bool {
        !self.is_stale && self.samples.iter().all(|&cell| can_stand(cell))
    }
}
