//! Delivering a result: the last checks against edits, and smoothing.

use super::slice::{MAX_RESTARTS, Slice, Stage, Transition};
use crate::query::smoothing::Smoother;
use crate::query::{Route, RouteOutcome};

impl Slice<'_> {
    /// Delivers the result, unless an edit may have made possible what an earlier stage ruled out,
    /// or has blocked the target of a search that failed.
    pub(super) fn deliver(&mut self, route: Route) -> Transition {
        if self.is_edited() && self.state.depends_on_failure && self.state.restarts < MAX_RESTARTS {
            return self.restart();
        }
        if route.tiles.is_empty() && self.is_edited() {
            let (starts, goal) = (self.starts(), self.target_goal());
            if self.is_off_map(&starts, &goal) {
                return self.fail(RouteOutcome::OutOfBounds);
            }
            let now = self.known_failure(&starts, &goal);
            return self.fail(now.unwrap_or(RouteOutcome::Unreachable));
        }
        if self.request.options.smoothing && route.tiles.len() > 2 {
            self.state.began = Some(self.view.grid.journal.now());
            return Transition::Continue(Stage::Smooth(Box::new(Smoother::new(route))));
        }
        self.done(route)
    }

    pub(super) fn smooth(&mut self, mut smoother: Box<Smoother>) -> Transition {
        let used = smoother.advance(&self.view, self.budget);
        self.spend(used);
        if !smoother.is_finished() {
            return Transition::Pause(Stage::Smooth(smoother));
        }
        let edited = self.is_edited();
        if edited {
            // A route that avoids stairs must not get the cost of stairs that join the same cells.
            let route_cost = |stairs| {
                let view = self.view.with_stairs(stairs);
                Some((view.route_cost(&smoother.route)?, view))
            };
            match route_cost(!self.view.avoids_stairs()).or_else(|| route_cost(true)) {
                Some((cost, view)) if self.state.restarts >= MAX_RESTARTS => {
                    smoother.route.cost = cost;
                    view.name_links(&mut smoother.route);
                }
                _ => return self.restart(),
            }
        }
        self.done(smoother.finish(&self.view, edited))
    }
}
