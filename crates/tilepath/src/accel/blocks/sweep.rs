//! The cheapest costs within one block, by sweeps up and down it until nothing changes.
//!
//! A sweep has no queue and no branches, so it is several times quicker than Dijkstra's algorithm, and it can run eight
//! searches at once in the lanes of a vector.

use bytemuck::cast;
use wide::{f32x8, i32x8};

use super::tiling::{SIDE, SPOTS, Spot, behind};
use crate::engine::Cost;
use crate::terrain::dir::{self, Dir, EAST, NORTH, SOUTH, WEST};

pub(crate) trait Distance: Copy + PartialEq {
    /// The cost that means no route or no step. A few of these can be added without overflow.
    const FAR: Self;
    fn plus(self, other: Self) -> Self;
    fn least(self, other: Self) -> Self;
}

impl Distance for Cost {
    const FAR: Self = 1 << 61;

    #[inline(always)]
    fn plus(self, other: Self) -> Self {
        self + other
    }

    #[inline(always)]
    fn least(self, other: Self) -> Self {
        std::hint::select_unpredictable(self < other, self, other)
    }
}

pub(super) const LANES: usize = 8;
/// The value that a lane stores for a cost of zero. The bits of any smaller number would be a denormal float.
pub(super) const LANE_ZERO: i32 = 1 << 23;
pub(super) const LANE_FAR: i32 = 1 << 29;

impl Distance for i32x8 {
    const FAR: Self = Self::new([LANE_FAR; LANES]);

    #[inline(always)]
    fn plus(self, other: Self) -> Self {
        self + other
    }

    /// Uses the float minimum, because only that exists on every x86-64. Positive integers sort in the same order as
    /// the floats with the same bits.
    #[inline(always)]
    fn least(self, other: Self) -> Self {
        cast(cast::<_, f32x8>(self).fast_min(cast(other)))
    }
}

/// A cost for each spot of a block.
#[derive(Clone, Debug)]
pub(crate) struct Field<T>(pub(crate) [T; SPOTS]);

impl<T: Distance> Field<T> {
    pub(crate) const FAR: Self = Self([T::FAR; SPOTS]);

    /// Lowers every cost to the least that steps from other spots allow. `into` gives the steps into a spot by their
    /// direction. Returns how many sweeps it took.
    #[inline(always)]
    pub(crate) fn settle<S: Fn(Dir) -> T>(
        &mut self,
        mut is_northward: bool,
        into: impl Fn(Spot) -> S + Copy,
    ) -> u32 {
        let mut sweeps = 1;
        while self.sweep(is_northward, into) || sweeps == 1 {
            (is_northward, sweeps) = (!is_northward, sweeps + 1);
        }
        sweeps
    }

    /// Follows every route that never turns back against the sweep. Returns whether a step from one row to the next,
    /// or to the east, lowered any cost.
    #[inline(always)]
    pub(super) fn sweep<S: Fn(Dir) -> T>(
        &mut self,
        is_northward: bool,
        into: impl Fn(Spot) -> S,
    ) -> bool {
        match is_northward {
            true => self.sweep_towards::<NORTH, S>(into),
            false => self.sweep_towards::<SOUTH, S>(into),
        }
    }

    #[inline(never)]
    fn sweep_towards<const AHEAD: Dir, S: Fn(Dir) -> T>(
        &mut self,
        into: impl Fn(Spot) -> S,
    ) -> bool {
        let [(_, left), (_, right)] = dir::sides(AHEAD);
        let (costs, mut has_changed) = (&mut self.0, false);
        for count in 0..SIDE {
            let row = SIDE
                * if AHEAD == NORTH {
                    count
                } else {
                    SIDE - 1 - count
                };
            let mut last = T::FAR;
            for spot in row..row + SIDE {
                let (step, old) = (into(spot), costs[spot]);
                let by = |dir| costs[behind(spot, dir)].plus(step(dir));
                let from_behind = by(left).least(by(right)).least(by(AHEAD).least(old));
                last = from_behind.least(last.plus(step(EAST)));
                has_changed |= last != old;
                costs[spot] = last;
            }
            for spot in (row..row + SIDE - 1).rev() {
                last = costs[spot].least(last.plus(into(spot)(WEST)));
                costs[spot] = last;
            }
        }
        has_changed
    }
}

/// Traces a cheapest route backwards from `spot`. Calls `visit` with each spot except the route's first, and returns
/// that first spot. `is_tight` says, by direction, whether a step into a spot is on a cheapest route.
#[inline(always)]
pub(crate) fn trace_back<S: Fn(Dir) -> bool>(
    mut spot: Spot,
    is_tight: impl Fn(Spot) -> S,
    mut visit: impl FnMut(Spot),
) -> Spot {
    let mut heading = NORTH;
    loop {
        let ways = dir::set_where(is_tight(spot));
        if ways == 0 {
            return spot;
        }
        // Of equally cheap routes, the route that keeps its heading looks best.
        let other = ways.trailing_zeros() as Dir;
        heading = std::hint::select_unpredictable(dir::has(ways, heading), heading, other);
        visit(spot);
        spot = behind(spot, heading);
    }
}
