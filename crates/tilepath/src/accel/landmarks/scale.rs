//! Converts step costs to the small integers that landmark distances are made of.
//!
//! A step costs the weight of the cell that it enters, so its two directions differ in cost. Where few neighbours
//! differ in weight, one distance is used for routes both to and from a landmark. For that, steps are reweighted by a
//! *potential*, which is a fraction of each cell's weight. Reweighting changes every route by a known amount, and makes
//! the two directions nearly equal. The cheaper direction is then used.
//!
//! On rougher ground that would lose a little at every step, so each direction has separate distances.

use super::graph::Graph;
use crate::GridShape;
use crate::engine::Cost;
use crate::map::weight::{DIAGONAL, Diagonal, STRAIGHT, Weight};
use crate::terrain::dir::Dir;
use crate::terrain::{Cell, Layout};

/// A distance from a landmark. It is small because searches are limited by memory latency.
pub(super) type Distance = u16;

/// The units in a straight step and in a diagonal, finest first. Each pair is near to 1 : √2, so little
/// is lost when a step is rounded down.
const RESOLUTIONS: [(u64, u64); 6] = [(70, 99), (29, 41), (12, 17), (5, 7), (2, 3), (1, 1)];
/// On a hex grid all steps are straight, and these resolutions divide a step exactly. Very many routes tie there, so a
/// bound that was rounded down would make a search try them all. The same applies to a diagonal that costs 1, 1.5 or 2.
const HEX_RESOLUTIONS: [u64; 6] = [58, 29, 10, 5, 2, 1];

#[derive(Clone, Copy, Debug)]
pub(super) struct Scale {
    /// The cost that one unit stands for.
    pub(super) unit: Cost,
    /// 2⁶⁴ divided by `unit`, rounded up. Multiplying by it divides any 32-bit number by `unit` exactly.
    reciprocal: u64,
    /// The potential for each hundredth of a cell's weight, times 2³².
    potential: u64,
    /// Whether even lanes store distances from their landmark, and odd lanes distances to it. If not, each lane is used
    /// for both.
    pub(super) is_directed: bool,
    pub(super) diagonal: Diagonal,
}

impl Scale {
    /// The finest scale in which `cost` fits a [`Distance`]. Multiples of `weight` lose least to rounding.
    pub(super) fn fitting(
        cost: Cost,
        weight: Weight,
        shape: GridShape,
        is_directed: bool,
        own: Diagonal,
    ) -> Self {
        let weight = u64::from(weight);
        let scale = |(straight, diagonal): (u64, u64)| {
            let unit = (weight * STRAIGHT / straight).min(weight * DIAGONAL / diagonal);
            // A fraction of 0.6 leaves straight and diagonal steps equally asymmetric.
            let potential = ((straight * 3 / 5) << 32).div_ceil(weight);
            Self {
                unit,
                reciprocal: u64::MAX / unit + 1,
                potential: if is_directed { 0 } else { potential },
                is_directed,
                diagonal: own,
            }
        };
        let resolutions = if shape.is_hex() || own != Diagonal::USUAL {
            HEX_RESOLUTIONS.map(|straight| (straight, straight))
        } else {
            RESOLUTIONS
        };
        let [scales @ .., coarsest] = resolutions.map(scale);
        let fits = |scale: &Self| cost / scale.unit <= Distance::MAX.into();
        scales.into_iter().find(fits).unwrap_or(coarsest)
    }

    /// The units moved from the steps into a cell of this weight to the steps out of it.
    #[inline(always)]
    pub(super) fn potential_of(self, weight: Weight) -> u64 {
        (u64::from(weight) * self.potential) >> 32
    }

    /// A cell's potential. It is zero at a link, whose cost might otherwise turn negative.
    #[inline(always)]
    pub(super) fn potential(self, graph: &impl Graph, cell: Cell) -> u64 {
        if graph.is_linked(cell) {
            0
        } else {
            self.potential_of(graph.weight(cell))
        }
    }

    /// The cost of one step or link, rounded down.
    #[inline(always)]
    pub(super) fn units(self, cost: Cost) -> u64 {
        ((u128::from(cost) * u128::from(self.reciprocal)) >> 64) as u64
    }

    /// How much a distance may rise from a cell to its neighbour, in an even lane and in an odd lane. For the step
    /// back, the two values are swapped. The extra costs of edges are left out, which only lowers the bounds.
    #[inline(always)]
    pub(super) fn step(
        self,
        graph: &impl Graph,
        layout: &Layout,
        [cell, other]: [Cell; 2],
        dir: Dir,
    ) -> [Distance; 2] {
        let into = |cell| self.units(layout.step_cost(dir, graph.weight(cell), self.diagonal));
        if self.is_directed {
            return [saturate(into(other)), saturate(into(cell))];
        }
        let (ours, theirs) = (self.potential(graph, cell), self.potential(graph, other));
        [saturate((into(other) - theirs + ours).min(into(cell) - ours + theirs)); 2]
    }

    /// By how much a distance may rise across a link of this cost, either way.
    pub(super) fn hop(self, cost: Cost) -> Distance {
        saturate(self.units(cost))
    }
}

#[inline(always)]
fn saturate(units: u64) -> Distance {
    units.min(Distance::MAX.into()) as Distance
}
