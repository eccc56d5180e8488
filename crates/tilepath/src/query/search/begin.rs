//! What is decided before A* runs: answers that need no search, and the cells that `nearest` aims for.

use super::passes::Objective;
use super::slice::{Slice, Stage, Transition};
use crate::query::goal::Goal;
use crate::query::nearest::{NearestCells, RingSearch, StartComponents};
use crate::query::{Route, RouteOutcome};
use crate::terrain::Cell;

impl Slice<'_> {
    pub(super) fn begin(&mut self) -> Transition {
        self.state.began = Some(self.view.grid.journal.now());
        (self.state.steps_since_begin, self.state.depends_on_failure) = (0, false);
        self.state.failure = RouteOutcome::Unreachable;
        self.state.visited.iter_mut().for_each(Vec::clear);
        if self.view.check().is_err() {
            return self.fail(RouteOutcome::InvalidOptions);
        }
        let (starts, goal) = (self.starts(), self.target_goal());
        self.add_work(self.request.targets.len() / 2);
        if self.is_off_map(&starts, &goal) {
            return self.fail(RouteOutcome::OutOfBounds);
        }
        if !self.request.along.is_empty() {
            return self.check_given_route();
        }
        if self.request.wander.is_some() {
            return self.start_pass(Objective::Exhaustive(NearestCells::default()), true);
        }
        let ends = starts
            .first()
            .into_iter()
            .chain(goal.targets.first().map(|target| &target.cell));
        ends.for_each(|&cell| self.prefetch(cell));
        let Some(failure) = self.known_failure(&starts, &goal) else {
            return self.start_first_pass(Objective::Targets, starts, goal);
        };
        (self.state.failure, self.state.depends_on_failure) = (failure, true);
        let keeps_away = (goal.shapes.iter().flat_map(|shapes| shapes.iter()))
            .any(|shape| shape.range().0 > 0.0);
        match goal.targets.len() {
            1 if self.request.options.nearest && !keeps_away => {
                Transition::Continue(Stage::RingSearch(Box::new(RingSearch::new(goal))))
            }
            1.. if self.request.options.nearest => {
                self.start_pass(Objective::Exhaustive(NearestCells::default()), true)
            }
            _ => self.fail(failure),
        }
    }

    pub(super) fn is_off_map(&self, starts: &[Cell], goal: &Goal) -> bool {
        starts.is_empty()
            || goal.targets.is_empty() && !self.request.targets.is_empty()
            || self
                .home()
                .is_some_and(|home| !self.view.grid.contains(home))
    }

    /// Prefetches all that is read of a start or a target, so that the cache misses overlap.
    fn prefetch(&self, cell: Cell) {
        self.view.terrain.prefetch(cell);
        self.tables.prefetch(cell);
    }

    /// Why the goal cannot be reached, if that is known without a search.
    pub(super) fn known_failure(&self, starts: &[Cell], goal: &Goal) -> Option<RouteOutcome> {
        let (view, tables) = (&self.view, self.tables);
        if goal.targets.is_empty() {
            return Some(RouteOutcome::Unreachable);
        }
        if !goal.is_small() {
            return None;
        }
        let mut open = goal
            .cells(view.layout)
            .filter(|&cell| view.can_end(cell))
            .filter(|&cell| goal.shapes.is_none() || goal.reached(view, cell, false).is_some())
            .peekable();
        if open.peek().is_none() {
            return Some(match goal.shapes {
                Some(_) => RouteOutcome::Unreachable,
                None => RouteOutcome::TargetBlocked,
            });
        }
        let components = StartComponents::new(view, tables, starts)?;
        (!open.any(|cell| components.may_reach(view, tables, cell)))
            .then_some(RouteOutcome::Unreachable)
    }

    pub(super) fn search_rings(&mut self, mut rings: Box<RingSearch>) -> Transition {
        if self.is_edited() {
            // Chunks may have moved the target's cell, or changed which targets are on the map.
            let goal = self.target_goal();
            let indices = |goal: &Goal| goal.targets.iter().map(|target| target.index).collect();
            let [now, before]: [Vec<_>; 2] = [&goal, &rings.goal].map(indices);
            if now != before {
                return self.restart();
            }
            rings.goal = goal;
        }
        let used = rings.advance(
            &self.view,
            self.tables,
            &self.starts(),
            self.allowed_budget(),
        );
        self.spend(used);
        self.state.steps_since_begin += used;
        if rings.is_finished() {
            return self.search_nearest(rings.nearest_cells);
        }
        self.pause_or_give_up(Stage::RingSearch(rings))
    }

    /// Searches for the cheapest of the nearest cells, or fails if there are none.
    pub(super) fn search_nearest(&mut self, nearest_cells: NearestCells) -> Transition {
        if nearest_cells.ties.is_empty() {
            return self.deliver(Route::empty(self.state.failure));
        }
        self.start_pass(
            Objective::Nearest(nearest_cells.ties),
            !self.view.avoids_stairs(),
        )
    }
}
