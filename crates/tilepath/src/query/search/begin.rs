//! What is settled before the engine runs: answers that need no search, and where `nearest` aims.

use super::run::Aim;
use super::slice::{Next, Slice, Stage};
use crate::query::goal::Goal;
use crate::query::nearest::{Closest, Homeland, Scan};
use crate::query::{Route, RouteOutcome};
use crate::terrain::Cell;

impl Slice<'_> {
    pub(super) fn begin(&mut self) -> Next {
        self.work.began = Some(self.view.grid.journal.now());
        (self.work.spent, self.work.rests_on_failure) = (0, false);
        self.work.failure = RouteOutcome::Unreachable;
        self.work.visited.iter_mut().for_each(Vec::clear);
        if self.view.check().is_err() {
            return self.fail(RouteOutcome::InvalidOptions);
        }
        let (starts, goal) = (self.starts(), self.target_goal());
        if starts.is_empty() || goal.spots.is_empty() && !self.request.targets.is_empty() {
            return self.fail(RouteOutcome::OutOfBounds);
        }
        let ends = starts
            .first()
            .into_iter()
            .chain(goal.spots.first().map(|spot| &spot.cell));
        ends.for_each(|&cell| self.prefetch(cell));
        let Some(failure) = self.foregone_failure(&starts, &goal) else {
            return self.launch_first(Aim::Targets, starts, goal);
        };
        (self.work.failure, self.work.rests_on_failure) = (failure, true);
        match goal.spots.len() {
            1 if self.request.options.nearest => Next::Go(Stage::Scan(Box::new(Scan::new(goal)))),
            2.. if self.request.options.nearest => {
                self.launch(Aim::Survey(Closest::default()), true)
            }
            _ => self.fail(failure),
        }
    }

    /// Starts to fetch all that is read of an end of the route, so that the waits overlap.
    fn prefetch(&self, cell: Cell) {
        self.view.terrain.prefetch(cell);
        self.tables.prefetch(cell);
        if let Some(landmarks) = &self.view.grid.landmarks {
            landmarks.prefetch(cell);
        }
    }

    /// Why no search could reach the goal, if that is plain from the start.
    pub(super) fn foregone_failure(&self, starts: &[Cell], goal: &Goal) -> Option<RouteOutcome> {
        let (view, tables) = (&self.view, self.tables);
        if goal.spots.is_empty() {
            return Some(RouteOutcome::Unreachable);
        }
        if !goal.is_small() {
            return None;
        }
        let mut open = goal
            .cells(view.layout)
            .filter(|&cell| view.can_stand(cell))
            .peekable();
        if open.peek().is_none() {
            return Some(RouteOutcome::TargetBlocked);
        }
        let homeland = Homeland::new(view, tables, starts)?;
        (!open.any(|cell| homeland.may_reach(view, tables, cell)))
            .then_some(RouteOutcome::Unreachable)
    }

    pub(super) fn scan(&mut self, mut scan: Box<Scan>) -> Next {
        let taken = scan.advance(&self.view, self.tables, &self.starts(), self.allowance());
        self.spend(taken);
        self.work.spent += taken;
        if scan.is_finished() {
            return self.approach(scan.closest);
        }
        self.pause_or_give_up(Stage::Scan(scan))
    }

    pub(super) fn approach(&mut self, closest: Closest) -> Next {
        if closest.ties.is_empty() {
            return self.conclude(Route::empty(self.work.failure));
        }
        self.launch(Aim::Nearest(closest.ties), !self.view.shuns_stairs())
    }
}
