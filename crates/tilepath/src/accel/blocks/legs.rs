//! Finds the cells of the *legs* of a route, which are the parts that crossed a block by its table. It traces eight
//! legs at a time.

use std::array::from_fn;

use bytemuck::{cast_slice, cast_slice_mut};
use prefetch_index::prefetch_index;
use wide::{CmpEq, i32x8};

use super::sweep::{Distance, Field, LANE_ZERO, LANES, trace_back};
use super::table::BlockTable;
use super::tiling::{SIDE, SPOTS, Spot, behind, spot_of};
use crate::map::weight::{Diagonal, STRAIGHT};
use crate::terrain::dir::{self, DELTAS, Dir};

/// The cheapest route between two nodes of a block.
#[derive(Clone, Copy)]
pub(crate) struct Leg<'a> {
    table: &'a BlockTable,
    ends: [Spot; 2],
    cost: i32,
    mirror: Mirror,
}

impl<'a> Leg<'a> {
    /// The table must have a route between the nodes.
    pub(crate) fn new(table: &'a BlockTable, from: usize, to: usize) -> Self {
        (0..SPOTS / 16).for_each(|part| prefetch_index(&table.steps.weights, 16 * part));
        (0..SPOTS / 64).for_each(|part| prefetch_index(&table.steps.incoming, 64 * part));
        let ends = [from, to].map(spot_of);
        let [dx, dy] = [|spot| spot % SIDE, |spot| spot / SIDE]
            .map(|axis: fn(Spot) -> usize| axis(ends[1]) as i32 - axis(ends[0]) as i32);
        let swaps = dx.abs() > dy.abs();
        Self {
            table,
            ends,
            cost: table.cost(from, to) as i32,
            mirror: Mirror {
                swaps,
                flips: if swaps { dx < 0 } else { dy < 0 },
            },
        }
    }
}

/// Mirrors a block so that a leg runs mostly north, where one sweep is usually enough. It swaps the axes, and then
/// flips the rows.
#[derive(Clone, Copy)]
struct Mirror {
    swaps: bool,
    flips: bool,
}

impl Mirror {
    #[inline(always)]
    fn swap(self, spot: Spot) -> Spot {
        if self.swaps {
            (spot as u8).rotate_left(4).into()
        } else {
            spot
        }
    }

    #[inline(always)]
    fn flip(self, spot: Spot) -> Spot {
        spot ^ (usize::from(self.flips) * (SPOTS - SIDE))
    }

    #[inline(always)]
    fn apply(self, spot: Spot) -> Spot {
        self.flip(self.swap(spot)) % SPOTS
    }

    #[inline(always)]
    fn undo(self, spot: Spot) -> Spot {
        self.swap(self.flip(spot))
    }

    fn undo_dir(self, dir: Dir) -> Dir {
        let (dx, dy) = DELTAS[dir];
        let dy = if self.flips { -dy } else { dy };
        dir::of_delta(if self.swaps { (dy, dx) } else { (dx, dy) }).expect("it is a step")
    }
}

/// Calls `visit` with the index of each leg in turn, and each of its spots from the last back to the second.
pub(crate) fn trace_legs(legs: &[Leg<'_>], diagonal: Diagonal, mut visit: impl FnMut(usize, Spot)) {
    // The weight of each spot and the directions into it, and then its straight and diagonal costs.
    let mut packed = [i32x8::ZERO; SPOTS];
    let mut costs = [[i32x8::ZERO; SPOTS]; 2];
    for (first, group) in (0..).step_by(LANES).zip(legs.chunks(LANES)) {
        let mut field = Field::<i32x8>::FAR;
        let mut bits = [[0; LANES]; 8];
        for (lane, leg) in group.iter().enumerate() {
            let (steps, lanes) = (&leg.table.steps, cast_slice_mut::<_, i32>(&mut packed));
            for spot in 0..SPOTS {
                lanes[leg.mirror.apply(spot) * LANES + lane % LANES] =
                    (steps.weights[spot].max(1) << 8 | u32::from(steps.incoming[spot])) as i32;
            }
            (0..8).for_each(|dir| bits[dir][lane] = 1 << leg.mirror.undo_dir(dir));
            cast_slice_mut(&mut field.0)[leg.mirror.apply(leg.ends[0]) * LANES + lane] = LANE_ZERO;
        }
        let [straights, diagonals] = costs
            .each_mut()
            .map(|costs| cast_slice_mut::<_, u32>(costs));
        let cells = cast_slice::<_, u32>(&packed).iter();
        for ((cell, straight), across) in cells.zip(straights).zip(diagonals) {
            *straight = (cell >> 8) * STRAIGHT as u32;
            *across = diagonal.cost(cell >> 8) as u32;
        }
        let bits: [i32x8; 8] = from_fn(|dir| i32x8::new(bits[dir]));
        let into = |spot: Spot| {
            let (cell, costs, bits) = (packed[spot], [costs[0][spot], costs[1][spot]], &bits);
            move |dir: Dir| (cell & bits[dir]).cmp_eq(i32x8::ZERO) & i32x8::FAR | costs[dir / 4]
        };
        let is_found = |field: &Field<i32x8>, (lane, leg): (usize, &Leg<'_>)| {
            field.0[leg.mirror.apply(leg.ends[1])].as_array_ref()[lane] == LANE_ZERO + leg.cost
        };
        let mut is_northward = true;
        while !group.iter().enumerate().all(|leg| is_found(&field, leg)) {
            field.sweep(is_northward, into);
            is_northward = !is_northward;
        }
        for (lane, leg) in group.iter().enumerate() {
            let of_lane = |lanes: &i32x8| lanes.as_array_ref()[lane % LANES];
            let (bits, field) = (&bits.each_ref().map(of_lane), &field);
            let is_tight = |spot: Spot| {
                let (cell, here) = (of_lane(&packed[spot]), of_lane(&field.0[spot]));
                let before = [0, 1].map(|kind| here - of_lane(&costs[kind][spot]));
                move |dir: Dir| {
                    (cell & bits[dir] != 0)
                        & (of_lane(&field.0[behind(spot, dir)]) == before[dir / 4])
                }
            };
            trace_back(leg.mirror.apply(leg.ends[1]), is_tight, |spot| {
                visit(first + lane, leg.mirror.undo(spot));
            });
        }
    }
}
