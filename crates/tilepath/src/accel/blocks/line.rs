//! The costs at the nodes of one line between blocks.
//!
//! The costs are whole numbers stored in `f64`. That type is exact up to 2⁵³, which is millions of the most expensive
//! steps. Unlike 64-bit integers, it has SIMD instructions on every platform.

use std::array::from_fn;

use bytemuck::{cast, cast_mut, cast_ref};
use wide::{CmpLe, CmpLt, f64x4, i32x4};

use super::steps::BlockSteps;
use super::sweep::{Distance, Field};
use super::tiling::{NODES, SIDE, each_node, spot_of};
use crate::engine::Cost;
use crate::map::weight::STRAIGHT;
use crate::terrain::dir::{self, EAST, NORTH, SOUTH, WEST};

#[derive(Clone, Copy, Debug)]
#[repr(align(64))]
pub(crate) struct Line(pub(super) [f64x4; SIDE / 4]);

impl Line {
    pub(crate) const FAR: Self = Self([f64x4::new([f64::INFINITY; 4]); SIDE / 4]);
    pub(crate) const ZERO: Self = Self([f64x4::ZERO; SIDE / 4]);

    #[inline(always)]
    pub(crate) fn costs(&self) -> &[f64; SIDE] {
        cast_ref(&self.0)
    }

    #[inline(always)]
    pub(crate) fn costs_mut(&mut self) -> &mut [f64; SIDE] {
        cast_mut(&mut self.0)
    }

    /// Takes the lower of the two costs at each node, and returns the set of nodes whose cost fell.
    #[inline(always)]
    pub(crate) fn lower(&mut self, new: &Self) -> u64 {
        let lowered = nodes_where(|part| new.0[part].cmp_lt(self.0[part]));
        for (known, &new) in self.0.iter_mut().zip(&new.0) {
            *known = known.fast_min(new);
        }
        lowered
    }

    /// The least sum of the two lines' costs at any node.
    #[inline(always)]
    pub(super) fn least_of_sums(&self, other: &Self) -> f64 {
        let sums = (0..SIDE / 4).map(|part| self.0[part] + other.0[part]);
        let least = sums.fold(f64x4::splat(f64::INFINITY), f64x4::fast_min);
        least.to_array().into_iter().fold(f64::INFINITY, lesser)
    }

    /// The least sum of cost and estimate over a set of nodes.
    #[inline(always)]
    pub(crate) fn least_key(&self, estimates: &Self, nodes: u64) -> f64 {
        let key = |node: usize| self.costs()[node % SIDE] + estimates.costs()[node % SIDE];
        each_node(nodes).map(key).fold(f64::INFINITY, lesser)
    }

    /// Raises each estimate to one landmark's lower bound. `distances` are the landmark's distances to the nodes, and
    /// `goal` is its distance to the goal.
    #[inline(always)]
    pub(super) fn raise(&mut self, distances: &Self, goal: f64) {
        let goal = f64x4::splat(goal);
        for (known, &distances) in self.0.iter_mut().zip(&distances.0) {
            *known = known.fast_max(goal - distances);
        }
    }
}

/// [`f64::min`] without its test for NaN.
#[inline(always)]
pub(super) fn lesser(a: f64, b: f64) -> f64 {
    if a < b { a } else { b }
}

#[inline(always)]
fn nodes_where(test: impl Fn(usize) -> f64x4) -> u64 {
    let mut nodes = 0;
    for part in 0..SIDE / 4 {
        nodes |= (test(part).move_mask() as u64) << (4 * part);
    }
    nodes
}

impl Field<Cost> {
    /// The cost at a spot, in the form that a line stores.
    #[inline(always)]
    pub(crate) fn at(&self, spot: usize) -> f64 {
        let cost = self.0[spot];
        std::hint::select_unpredictable(cost < Cost::FAR, cost as i64 as f64, f64::INFINITY)
    }

    pub(crate) fn border(&self) -> [Line; 4] {
        let mut border = [Line::FAR; 4];
        for node in 0..NODES {
            border[node / SIDE].costs_mut()[node % SIDE] = self.at(spot_of(node));
        }
        border
    }

    /// Lowers the cost at a spot, and returns whether it did.
    #[inline(always)]
    pub(crate) fn seed(&mut self, spot: usize, cost: f64) -> bool {
        let (known, cost) = (self.0[spot], lesser(cost, Cost::FAR as f64) as i64 as Cost);
        self.0[spot] = known.least(cost);
        cost < known
    }

    /// Lowers the costs along one side, and returns whether it did.
    pub(crate) fn seed_side(&mut self, side: usize, line: &Line) -> bool {
        (0..SIDE).fold(false, |any, along| {
            any | self.seed(spot_of(side * SIDE + along), line.costs()[along])
        })
    }
}

/// The steps along one side of a block.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Rim {
    /// The cost of a straight step into each node.
    costs: [i32x4; SIDE / 4],
    /// The nodes that have a step from the previous node, and the nodes that have a step from the next node.
    open: [u16; 2],
}

impl Rim {
    pub(super) fn new(steps: &BlockSteps, side: usize) -> Self {
        let spot = |along| spot_of(side * SIDE + along);
        let cost = |along| steps.weights[spot(along)] as i32 * STRAIGHT as i32;
        let open = |dir| {
            let bit = |along| u16::from(dir::has(steps.incoming[spot(along)], dir)) << along;
            (0..SIDE).map(bit).sum()
        };
        Self {
            costs: cast(from_fn::<_, SIDE, _>(cost)),
            open: if side < 2 {
                [EAST, WEST]
            } else {
                [NORTH, SOUTH]
            }
            .map(open),
        }
    }

    /// The nodes that are reached as cheaply from a neighbour on the line. Everything beyond them is then reached as
    /// cheaply too, so their own rows do not have to be read.
    #[inline(always)]
    pub(super) fn dominated(&self, line: &Line) -> u64 {
        let mut padded = [f64::INFINITY; SIDE + 2];
        padded[1..=SIDE].copy_from_slice(line.costs());
        let by = |shift: usize| {
            nodes_where(|part| {
                let at = |lane: usize| padded[4 * part + shift + lane];
                let neighbours = f64x4::new([at(0), at(1), at(2), at(3)]);
                (neighbours + f64x4::from_i32x4(self.costs[part])).cmp_le(line.0[part])
            })
        };
        by(0) & u64::from(self.open[0]) | by(2) & u64::from(self.open[1])
    }
}
