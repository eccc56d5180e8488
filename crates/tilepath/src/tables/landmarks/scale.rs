//! Costs as the small whole numbers that landmark tables hold.
//!
//! A step is paid on entry, so it costs differently each way. Moving a share of each cell's weight from
//! the steps into it to the steps out of it changes every route by a known amount and makes the two ways
//! nearly equal. The tables use the cheaper way, so each bounds routes in both directions.

use crate::engine::Cost;
use crate::map::weight::{DIAGONAL, STRAIGHT, Weight};
use crate::terrain::{BARRED, Cell, Terrain, dir};

/// A distance in a table. Searches wait on memory more than on anything else, so it is kept small.
pub(super) type Value = u16;

/// The units in a straight step and in a diagonal, finest first. Each pair is near to 1 : √2, so little
/// is lost when a step is rounded down.
const GRAINS: [(u64, u64); 6] = [(70, 99), (29, 41), (12, 17), (5, 7), (2, 3), (1, 1)];

#[derive(Clone, Copy, Debug)]
pub(super) struct Scale {
    /// The cost that one unit stands for.
    pub(super) unit: Cost,
    /// The units moved for each hundredth of a cell's weight, times 2³².
    share: u64,
}

impl Scale {
    /// The finest scale in which a cost fits a [`Value`]. Multiples of `weight` lose least to rounding.
    pub(super) fn fitting(cost: Cost, weight: Weight) -> Self {
        let weight = u64::from(weight);
        let scale = |(straight, diagonal): (u64, u64)| Self {
            unit: (weight * STRAIGHT / straight).min(weight * DIAGONAL / diagonal),
            // At 0.6 of a straight step, straight and diagonal steps are equally uneven.
            share: ((straight * 3 / 5) << 32).div_ceil(weight),
        };
        let [scales @ .., coarsest] = GRAINS.map(scale);
        let fits = |scale: &Self| cost / scale.unit <= Value::MAX.into();
        scales.into_iter().find(fits).unwrap_or(coarsest)
    }

    /// The units moved from the steps into a cell of this weight to the steps out.
    #[inline(always)]
    pub(super) fn share_of(self, weight: Weight) -> u64 {
        (u64::from(weight) * self.share) >> 32
    }

    /// The same for a cell. A link may be too cheap to bear any.
    #[inline]
    pub(super) fn share(self, terrain: &Terrain, cell: Cell) -> u64 {
        if terrain.is_linked(cell) {
            0
        } else {
            self.share_of(terrain.weights[cell])
        }
    }

    /// The cost of one step or link, rounded down.
    #[inline]
    pub(super) fn units(self, cost: Cost) -> u64 {
        // Both fit 32 bits, and that division is the quicker.
        (cost as u32 / self.unit as u32).into()
    }

    /// Calls `visit` with each cell one step or link from a walkable cell, and the cheaper way's units.
    #[inline(always)]
    pub(super) fn edges(
        self,
        terrain: &Terrain,
        cell: Cell,
        moves: u8,
        mut visit: impl FnMut(Cell, Value),
    ) {
        let (layout, ours) = (&terrain.layout, self.share(terrain, cell));
        let offsets = layout.offsets_at(cell);
        let into = |cell: Cell, dir: usize| {
            self.units(Cost::from(terrain.weights[cell]) * layout.lengths[dir])
        };
        for dir in dir::each(moves) {
            let other = cell.wrapping_add_signed(offsets[dir]);
            let theirs = self.share(terrain, other);
            let (there, back) = (
                into(other, dir) - theirs + ours,
                into(cell, dir) - ours + theirs,
            );
            visit(other, capped(there.min(back)));
        }
        if terrain.is_linked(cell) && terrain.surface(cell) != BARRED {
            // Links that are out of service count too, so that putting one back changes nothing.
            let ends = terrain
                .links
                .ends(cell, true)
                .chain(terrain.links.ends(cell, false));
            for (other, hop) in ends.filter(|&(other, _)| terrain.surface(other) != BARRED) {
                visit(other, capped(self.units(hop.cost)));
            }
        }
    }
}

#[inline(always)]
pub(super) fn capped(units: u64) -> Value {
    units.min(Value::MAX.into()) as Value
}
