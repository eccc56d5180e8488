//! One block's table of the cheapest costs from each node of its border to every other.

use std::array::from_fn;

use bytemuck::{cast, cast_ref};
use prefetch_index::prefetch_index;
use wide::{CmpGe, CmpLt, f64x4, i32x4, i32x8};

use super::line::{Line, Rim, lesser};
use super::rows::{NO_ROUTE, Rows, WideRow};
use super::steps::BlockSteps;
use super::sweep::{Distance, Field, LANE_FAR, LANE_ZERO, LANES};
use super::tiling::{NODES, SIDE, SPOTS, each_node, node_of, spot_of};
use crate::engine::Cost;
use crate::map::weight::Diagonal;

/// The units of budget for a sweep of eight searches.
pub(super) const UNITS_PER_SWEEP: u32 = 10;

/// For each node, the first node of the same spot. The two differ only at a corner.
const FIRST_NODES: [u8; NODES] = {
    let (mut first, mut node) = ([0; NODES], 0);
    while node < NODES {
        first[node] = node_of(spot_of(node)).unwrap() as u8;
        node += 1;
    }
    first
};

/// This struct is small and points to its data, so that a search can prefetch everything that it will read in one go.
#[derive(Clone, Debug)]
pub(crate) struct BlockTable {
    /// The nodes that have a row: the first of each walkable spot.
    sources: u64,
    rows: Rows,
    rims: Box<[Rim; 4]>,
    pub(super) steps: Box<BlockSteps>,
}

impl BlockTable {
    /// Returns the table, or `None` if some cost is too high for its rows, and the units of work used.
    pub(super) fn new(steps: &BlockSteps, diagonal: Diagonal) -> (Option<Self>, u32) {
        // A diagonal's bias would give a negative cost to a blocked cell, whose weight is zero.
        let step_cost = |spot: usize| diagonal.cost(steps.weights[spot].max(1));
        let costliest = (0..SPOTS).map(step_cost).max().unwrap_or(0);
        let room = (LANE_FAR - LANE_ZERO) as Cost;
        if costliest >= room {
            return (None, 1);
        }
        let may_overflow = (0..SPOTS).map(step_cost).sum::<Cost>() >= room;
        let costs: [[i32; 8]; SPOTS] = from_fn(|spot| {
            let step = steps.costs_into(spot, diagonal, LANE_FAR as Cost);
            from_fn(|dir| step(dir) as i32)
        });
        let has_row = |&node: &usize| {
            steps.weights[spot_of(node)] != 0 && usize::from(FIRST_NODES[node]) == node
        };
        let sources: Vec<_> = (0..NODES).filter(has_row).collect();
        let (mut rows, mut units) = (Vec::with_capacity(sources.len()), UNITS_PER_SWEEP);
        for group in sources.chunks(LANES) {
            let mut field = Field::<i32x8>::FAR;
            for (lane, &node) in group.iter().enumerate() {
                let source = from_fn(|at| if at == lane { LANE_ZERO } else { LANE_FAR });
                field.0[spot_of(node)] = i32x8::new(source);
            }
            let is_northward = spot_of(group[group.len() / 2]) < SPOTS / 2;
            let into = |spot: usize| {
                let steps = &costs[spot];
                move |dir: usize| i32x8::splat(steps[dir])
            };
            units += field.settle(is_northward, into) * UNITS_PER_SWEEP;
            // A route whose cost overflows a lane must pass a cell whose cost is within one step of the limit.
            let is_too_high = |&cost: &i32| (LANE_FAR - costliest as i32..LANE_FAR).contains(&cost);
            if may_overflow && (field.0.iter().flat_map(i32x8::as_array_ref)).any(is_too_high) {
                return (None, units);
            }
            let border: [i32x8; NODES] = from_fn(|node| {
                let costs = field.0[spot_of(node)];
                (costs.cmp_lt(i32x8::FAR))
                    .blend(costs - i32x8::splat(LANE_ZERO), i32x8::splat(NO_ROUTE))
            });
            let row = |lane| from_fn::<_, NODES, _>(|node| border[node].as_array_ref()[lane]);
            rows.extend((0..group.len()).map(|lane| WideRow(cast(row(lane)))));
        }
        let table = Self {
            sources: sources.iter().map(|node| 1 << node).sum(),
            rows: Rows::new(rows, &steps.weights),
            rims: Box::new(from_fn(|side| Rim::new(steps, side))),
            steps: Box::new(steps.clone()),
        };
        (Some(table), units)
    }

    #[inline(always)]
    fn row(&self, node: usize) -> Option<usize> {
        let first = FIRST_NODES[node];
        let earlier = self.sources & !(u64::MAX << first);
        (self.sources >> first & 1 != 0).then(|| earlier.count_ones() as usize)
    }

    /// The cheapest cost from one node to another, which is infinite if there is no route.
    #[inline(always)]
    pub(crate) fn cost(&self, from: usize, to: usize) -> f64 {
        let cost = self.row(from).map(|row| self.rows.cost(row, to));
        (cost.filter(|&cost| cost < self.rows.no_route())).map_or(f64::INFINITY, f64::from)
    }

    #[inline(always)]
    pub(crate) fn prefetch(&self, nodes: u64) {
        for row in each_node(nodes).filter_map(|node| self.row(node)) {
            self.rows.prefetch(row);
        }
        (0..4).for_each(|side| prefetch_index(&self.rims[..], side));
    }

    /// Lowers `border` to the cheapest costs through the given `nodes`. `sides` has the costs at those nodes.
    #[inline(always)]
    pub(crate) fn relax(&self, mut nodes: u64, sides: [&Line; 4], border: &mut [Line; 4]) {
        let cost_at = |node: usize| sides[node / SIDE].costs()[node % SIDE];
        let (span, no_route) = (self.rows.span(), LANE_ZERO + self.rows.no_route());
        // The rows are added in 32 bits, relative to the least cost. Nodes that are far above that cost take another
        // round.
        while let base = each_node(nodes).map(cost_at).fold(f64::INFINITY, lesser)
            && base < f64::INFINITY
        {
            let mut least = [i32x8::splat(no_route); NODES / LANES];
            for node in each_node(nodes) {
                let above = cost_at(node) - base;
                if above >= f64::from(span) {
                    continue;
                }
                nodes &= !(1 << node);
                if let Some(row) = self.row(node) {
                    self.rows.lower(&mut least, row, LANE_ZERO + above as i32);
                }
            }
            let base = f64x4::splat(base - f64::from(LANE_ZERO));
            for (line, side) in border
                .iter_mut()
                .zip(cast_ref::<_, [[i32x4; 4]; 4]>(&least))
            {
                for (known, &costs) in line.0.iter_mut().zip(side) {
                    let costs = f64x4::from_i32x4(costs);
                    let is_cut_off = costs.cmp_ge(f64x4::splat(no_route.into()));
                    let barrier = is_cut_off & f64x4::splat(f64::INFINITY);
                    *known = known.fast_min(costs + base + barrier);
                }
            }
        }
    }

    /// The nodes of a side that need not be [relaxed](Self::relax) from, on either side of the line.
    #[inline(always)]
    pub(crate) fn dominated(&self, side: usize, line: &Line) -> u64 {
        self.rims[side].dominated(line)
    }
}
