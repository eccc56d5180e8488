//! The heuristic of a search by blocks. It is computed for a whole line of nodes together, and then cached.

use super::{Arrival, Context};
use crate::accel::tiling::{SIDE, Spot, Tiling, spot_of};
use crate::accel::{Blocks, GoalDistances, LandmarkVersion, Line, SparseVec};

/// A goal that covers more blocks than this uses no landmarks. Each block would need a sweep, and the combined bound
/// would be weak.
const MAX_GOAL_BLOCKS: usize = 16;

#[derive(Clone, Debug)]
pub(super) struct Estimates {
    lines: SparseVec<Line>,
    goal: GoalDistances,
    /// The landmarks' version that the estimates are for. It is `None` if they must be computed again.
    version: Option<LandmarkVersion>,
}

impl Estimates {
    pub(super) fn new(tiling: Tiling) -> Self {
        Self {
            lines: SparseVec::new(tiling.line_count()),
            goal: GoalDistances::default(),
            version: None,
        }
    }

    pub(super) fn forget(&mut self) {
        self.version = None;
    }

    /// Clears the estimates if the landmarks have changed, and then returns the units of work that it took.
    pub(super) fn renew<'a>(
        &mut self,
        blocks: &Blocks,
        goal: impl Iterator<Item = (usize, &'a [Spot])> + Clone,
    ) -> Option<u32> {
        let version = Some(blocks.landmark_version());
        if std::mem::replace(&mut self.version, version) == version {
            return None;
        }
        self.lines.clear();
        let units;
        (self.goal, units) = match goal.clone().nth(MAX_GOAL_BLOCKS) {
            None => blocks.goal_distances(goal),
            Some(_) => Default::default(),
        };
        Some(units)
    }

    #[inline(always)]
    pub(super) fn prefetch(&self, blocks: &Blocks, line: usize) {
        if self.lines.get(line).is_none() {
            blocks.prefetch_line(&self.goal, line);
        }
    }

    #[inline(always)]
    pub(super) fn of_line(&mut self, cx: &Context<'_, '_>, line: usize) -> &Line {
        self.lines.get_or_insert_with(line, || {
            let (block, side) = Tiling::side_of(line);
            let cell_at = cx.blocks.tiling.cells(block);
            let (base, mut estimates) = (&cx.base, Line::ZERO);
            let cells = |along| cell_at(spot_of(side * SIDE + along));
            base.estimator
                .along(base.view.layout, cells, estimates.costs_mut());
            cx.blocks.raise(&self.goal, line, &mut estimates);
            estimates
        })
    }

    /// A lower bound on the cost of any route by way of an arrival.
    pub(super) fn key_of(&self, cx: &Context<'_, '_>, arrival: &Arrival) -> f64 {
        // A start may be blocked, and the landmarks know nothing of the steps from there.
        if arrival.source.is_none() {
            return 0.0;
        }
        let by_distance = cx.base.estimator.at(cx.base.view.layout, arrival.cell) as f64;
        arrival.cost as f64 + by_distance.max(cx.blocks.estimate_stop(&self.goal, arrival.cell))
    }

    pub(super) fn memory(&self) -> usize {
        self.lines.memory()
    }
}
