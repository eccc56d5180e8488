//! Converts step costs to the small, symmetric integers that landmark distances are made of.
//!
//! A step costs the weight of the cell that it enters, so its two directions differ. Reweighting by
//! a *potential*, a fraction of each cell's weight, changes every route by a known amount and makes
//! the two nearly equal. Using the cheaper one lets one distance bound routes both to and from a
//! landmark.

use crate::engine::Cost;
use crate::map::weight::{DIAGONAL, STRAIGHT, Weight};
use crate::terrain::{BLOCKED, Cell, Terrain, dir};

/// A distance from a landmark. It is small because searches are limited by memory latency.
pub(super) type Distance = u16;

/// The units in a straight step and in a diagonal, finest first. Each pair is near to 1 : √2, so little
/// is lost when a step is rounded down.
const RESOLUTIONS: [(u64, u64); 6] = [(70, 99), (29, 41), (12, 17), (5, 7), (2, 3), (1, 1)];

#[derive(Clone, Copy, Debug)]
pub(super) struct Scale {
    /// The cost that one unit stands for.
    pub(super) unit: Cost,
    /// The potential for each hundredth of a cell's weight, times 2³².
    potential: u64,
}

impl Scale {
    /// The finest scale in which `cost` fits a [`Distance`]. Multiples of `weight` lose least to rounding.
    pub(super) fn fitting(cost: Cost, weight: Weight) -> Self {
        let weight = u64::from(weight);
        let scale = |(straight, diagonal): (u64, u64)| Self {
            unit: (weight * STRAIGHT / straight).min(weight * DIAGONAL / diagonal),
            // A fraction of 0.6 leaves straight and diagonal steps equally asymmetric.
            potential: ((straight * 3 / 5) << 32).div_ceil(weight),
        };
        let [scales @ .., coarsest] = RESOLUTIONS.map(scale);
        let fits = |scale: &Self| cost / scale.unit <= Distance::MAX.into();
        scales.into_iter().find(fits).unwrap_or(coarsest)
    }

    /// The units moved from the steps into a cell of this weight to the steps out of it.
    #[inline(always)]
    pub(super) fn potential_of(self, weight: Weight) -> u64 {
        (u64::from(weight) * self.potential) >> 32
    }

    /// A cell's potential. It is zero at a link, whose cost might otherwise turn negative.
    #[inline]
    pub(super) fn potential(self, terrain: &Terrain, cell: Cell) -> u64 {
        if terrain.is_linked(cell) {
            0
        } else {
            self.potential_of(terrain.weights[cell])
        }
    }

    /// The cost of one step or link, rounded down.
    #[inline]
    pub(super) fn units(self, cost: Cost) -> u64 {
        // Both fit 32 bits, and 32-bit division is faster.
        (cost as u32 / self.unit as u32).into()
    }

    /// Calls `visit` with the neighbours in `directions` and across links, and the cheaper
    /// direction's cost. What edges add is left out, which only lowers the bounds.
    #[inline(always)]
    pub(super) fn for_each_neighbour(
        self,
        terrain: &Terrain,
        cell: Cell,
        directions: u8,
        mut visit: impl FnMut(Cell, Distance),
    ) {
        let (layout, ours) = (&terrain.layout, self.potential(terrain, cell));
        let offsets = layout.offsets_at(cell);
        let into = |cell: Cell, dir: usize| {
            self.units(Cost::from(terrain.weights[cell]) * layout.lengths[dir])
        };
        for dir in dir::each(directions) {
            let other = cell.wrapping_add_signed(offsets[dir]);
            let theirs = self.potential(terrain, other);
            let (there, back) = (
                into(other, dir) - theirs + ours,
                into(cell, dir) - ours + theirs,
            );
            visit(other, saturate(there.min(back)));
        }
        if terrain.is_linked(cell) && terrain.surface(cell) != BLOCKED {
            // Disabled links count too, so that enabling one needs no repair.
            let ends = terrain.links.adjacent(cell);
            for (other, hop) in ends.filter(|&(other, _)| terrain.surface(other) != BLOCKED) {
                visit(other, saturate(self.units(hop.cost)));
            }
        }
    }
}

#[inline(always)]
pub(super) fn saturate(units: u64) -> Distance {
    units.min(Distance::MAX.into()) as Distance
}
