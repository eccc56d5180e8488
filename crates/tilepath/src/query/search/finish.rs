//! Handing over an answer: the last checks against edits, and smoothing.

use super::slice::{Next, PATIENCE, Slice, Stage};
use crate::query::sight::Smoother;
use crate::query::{Route, RouteOutcome};

impl Slice<'_> {
    /// Hands over the answer, unless an edit may have made possible what an earlier stage ruled out,
    /// or has blocked the target of a search that failed.
    pub(super) fn conclude(&mut self, route: Route) -> Next {
        if self.is_edited() && self.work.rests_on_failure && self.work.restarts < PATIENCE {
            return self.restart();
        }
        if route.tiles.is_empty() && self.is_edited() {
            let now = self.foregone_failure(&self.starts(), &self.target_goal());
            return self.fail(now.unwrap_or(RouteOutcome::Unreachable));
        }
        if self.request.options.smoothing && route.tiles.len() > 2 {
            self.work.began = Some(self.view.grid.journal.now());
            return Next::Go(Stage::Smooth(Box::new(Smoother::new(route))));
        }
        self.done(route)
    }

    pub(super) fn smooth(&mut self, mut smoother: Box<Smoother>) -> Next {
        let taken = smoother.advance(&self.view, self.left);
        self.spend(taken);
        if !smoother.is_finished() {
            return Next::Stop(Stage::Smooth(smoother));
        }
        let edited = self.is_edited();
        if edited {
            // A route that can do without stairs must not be priced by stairs beside its links.
            let price = |stairs| self.view.with_stairs(stairs).price(&smoother.route);
            match price(!self.view.shuns_stairs()).or_else(|| price(true)) {
                Some(cost) if self.work.restarts >= PATIENCE => smoother.route.cost = cost,
                _ => return self.restart(),
            }
        }
        self.done(smoother.finish(&self.view, edited))
    }
}
