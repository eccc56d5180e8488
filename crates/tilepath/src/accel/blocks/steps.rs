//! The legal steps within one block, and what they cost.

use std::array::from_fn;

use super::tiling::{SIDE, SPOTS, Spot, behind};
use crate::engine::Cost;
use crate::map::weight::{Diagonal, STRAIGHT, Weight};
use crate::terrain::dir::{self, DELTAS, Dir};

/// By spot, the directions of the steps into it that begin in the block.
const FROM_INSIDE: [u8; SPOTS] = {
    let (mut sets, mut index) = ([0; SPOTS], 0);
    while index < 8 * SPOTS {
        let (spot, dir) = (index / 8, index % 8);
        let x = (spot % SIDE) as i32 - DELTAS[dir].0;
        let y = (spot / SIDE) as i32 - DELTAS[dir].1;
        if (x as usize) < SIDE && (y as usize) < SIDE {
            sets[spot] |= 1 << dir;
        }
        index += 1;
    }
    sets
};

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct BlockSteps {
    /// It is zero for a blocked cell.
    pub(crate) weights: [Weight; SPOTS],
    /// By spot, the directions of the steps that lead into it.
    pub(super) incoming: [u8; SPOTS],
}

impl BlockSteps {
    /// `outgoing` has the directions of the steps out of each spot. Those that leave the block are dropped.
    pub(crate) fn new(weights: [Weight; SPOTS], outgoing: &[u8; SPOTS]) -> Self {
        // With a copy of the block on each side, the source spots for one direction form one contiguous slice.
        let (around, mut incoming) = ([*outgoing; 3], [0; SPOTS]);
        for dir in 0..8 {
            let sources = &around.as_flattened()[behind(0, dir)..][..SPOTS];
            for (set, source) in incoming.iter_mut().zip(sources) {
                *set |= source & 1 << dir;
            }
        }
        Self {
            weights,
            incoming: from_fn(|spot| incoming[spot] & FROM_INSIDE[spot]),
        }
    }

    /// By direction, the cost of the step into a spot, or `closed` if there is none.
    #[inline(always)]
    pub(crate) fn costs_into(
        &self,
        spot: Spot,
        diagonal: Diagonal,
        closed: Cost,
    ) -> impl Fn(Dir) -> Cost + use<> {
        let (weight, incoming) = (self.weights[spot], self.incoming[spot]);
        let costs = [Cost::from(weight) * STRAIGHT, diagonal.cost(weight)];
        move |dir| std::hint::select_unpredictable(dir::has(incoming, dir), costs[dir / 4], closed)
    }
}
