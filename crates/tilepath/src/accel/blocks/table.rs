//! One block's table of the cheapest costs from each node of its border to every other.

use std::array::from_fn;

use bytemuck::{cast, cast_ref};
use prefetch_index::prefetch_index;
use wide::{CmpLt, f64x4, i32x4, i32x8};

use super::line::{Line, Rim, lesser};
use super::steps::BlockSteps;
use super::sweep::{Distance, Field, LANE_FAR, LANE_ZERO, LANES};
use super::tiling::{NODES, SIDE, SPOTS, each_node, node_of, spot_of};
use crate::engine::Cost;
use crate::map::weight::Diagonal;

/// What a row holds for a node that has no route. It exceeds the sum of any two costs that fit a lane.
const NO_ROUTE: i32 = 2 * LANE_FAR;
const NO_ROW: u8 = u8::MAX;
/// The units of budget for a sweep of eight searches.
pub(super) const UNITS_PER_SWEEP: u32 = 10;

/// The costs from one node to all, each with [`LANE_ZERO`] added.
#[derive(Clone, Copy, Debug)]
#[repr(align(64))]
struct Row([i32x8; NODES / LANES]);

#[derive(Clone, Debug)]
pub(crate) struct BlockTable {
    /// Each node's index in `rows`. A blocked node has none.
    row_of: [u8; NODES],
    rows: Box<[Row]>,
    rims: [Rim; 4],
    pub(super) steps: BlockSteps,
}

impl BlockTable {
    /// Returns the table, unless some cost is too high for its rows, and the units of work that it took.
    pub(super) fn new(steps: &BlockSteps, diagonal: Diagonal) -> (Option<Box<Self>>, u32) {
        let step_cost = |spot: usize| diagonal.cost(steps.weights[spot]);
        let costliest = (0..SPOTS).map(step_cost).max().unwrap_or(0);
        let room = (LANE_FAR - LANE_ZERO) as Cost;
        if costliest >= room {
            return (None, 1);
        }
        let may_overflow = (0..SPOTS).map(step_cost).sum::<Cost>() >= room;
        let costs: [[i32; 8]; SPOTS] = from_fn(|spot| {
            let step = steps.into_spot(spot, diagonal, LANE_FAR as Cost);
            from_fn(|dir| step(dir) as i32)
        });
        let has_row = |&node: &usize| {
            steps.weights[spot_of(node)] != 0 && node_of(spot_of(node)) == Some(node)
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
            // A route that a lane cannot count has a last cell that it could.
            let is_too_high = |&cost: &i32| (LANE_FAR - costliest as i32..LANE_FAR).contains(&cost);
            if may_overflow && (field.0.iter().flat_map(i32x8::as_array_ref)).any(is_too_high) {
                return (None, units);
            }
            let border: [i32x8; NODES] = from_fn(|node| {
                let costs = field.0[spot_of(node)];
                (costs.cmp_lt(i32x8::FAR)).blend(costs, i32x8::splat(NO_ROUTE))
            });
            let row = |lane| from_fn::<_, NODES, _>(|node| border[node].as_array_ref()[lane]);
            rows.extend((0..group.len()).map(|lane| Row(cast(row(lane)))));
        }
        let row_of = |node| {
            let row = sources.binary_search(&node_of(spot_of(node))?).ok()?;
            Some(row as u8)
        };
        let table = Self {
            row_of: from_fn(|node| row_of(node).unwrap_or(NO_ROW)),
            rows: rows.into(),
            rims: from_fn(|side| Rim::new(steps, side)),
            steps: steps.clone(),
        };
        (Some(Box::new(table)), units)
    }

    #[inline(always)]
    fn row(&self, node: usize) -> Option<&Row> {
        self.rows.get(usize::from(self.row_of[node]))
    }

    /// The cheapest cost from one node to another, which is infinite if there is no route.
    #[inline(always)]
    pub(crate) fn cost(&self, from: usize, to: usize) -> f64 {
        match (self.row(from)).map(|row| cast_ref::<_, [i32; NODES]>(&row.0)[to]) {
            Some(cost @ ..NO_ROUTE) => f64::from(cost - LANE_ZERO),
            _ => f64::INFINITY,
        }
    }

    #[inline(always)]
    pub(crate) fn prefetch(&self, nodes: u64) {
        for row in each_node(nodes).filter_map(|node| self.row(node)) {
            (0..4).for_each(|side| prefetch_index(&row.0, 2 * side));
        }
        (0..4).for_each(|side| prefetch_index(&self.rims, side));
    }

    /// The cheapest costs at the border by way of some nodes, given the costs at those.
    #[inline(always)]
    pub(crate) fn relax(&self, mut nodes: u64, sides: [&Line; 4]) -> [Line; 4] {
        let cost_at = |node: usize| sides[node / SIDE].costs()[node % SIDE];
        let mut border: Option<[Line; 4]> = None;
        // The rows are added in 32 bits, above the least of the costs. Nodes that are far above it take another round.
        while let base = each_node(nodes).map(cost_at).fold(f64::INFINITY, lesser)
            && base < f64::INFINITY
        {
            let mut least = [i32x8::splat(NO_ROUTE); NODES / LANES];
            for node in each_node(nodes) {
                let above = cost_at(node) - base;
                if above >= f64::from(LANE_FAR) {
                    continue;
                }
                nodes &= !(1 << node);
                if let Some(row) = self.row(node) {
                    let above = i32x8::splat(above as i32);
                    least = from_fn(|part| least[part].least(row.0[part] + above));
                }
            }
            let least: [[i32x4; SIDE / 4]; 4] = cast(least);
            let base = f64x4::splat(base - f64::from(LANE_ZERO));
            let mut new = least.map(|side| {
                Line(side.map(|costs| {
                    let costs = f64x4::from_i32x4(costs);
                    let has_route = costs.cmp_lt(f64x4::splat(NO_ROUTE.into()));
                    has_route.blend(costs + base, f64x4::splat(f64::INFINITY))
                }))
            });
            for (new, earlier) in new.iter_mut().zip(border.iter().flatten()) {
                new.lower(earlier);
            }
            border = Some(new);
        }
        border.unwrap_or([Line::FAR; 4])
    }

    /// The nodes of a side that need not be [relaxed](Self::relax) from, on either side of the line.
    #[inline(always)]
    pub(crate) fn dominated(&self, side: usize, line: &Line) -> u64 {
        self.rims[side].dominated(line)
    }
}
