//! A search that only validates a given route.

use super::Search;
use super::slice::{Slice, Transition};
use crate::query::{Route, RouteOutcome};
use crate::{NavPos, SearchOptions};

impl Search {
    /// A search that validates the rest of a given route. The route starts at the first of `tiles` that equals `from`,
    /// or else at the first that is one step from it. The outcome is `Unreachable` if the walker cannot follow the
    /// tiles to the end.
    #[doc(hidden)]
    pub fn along(from: NavPos, tiles: &[NavPos], options: &SearchOptions) -> Self {
        let mut search = Self::to_any(from, tiles.last().copied(), options);
        search.request.along = tiles.to_vec();
        search
    }
}

impl Slice<'_> {
    pub(super) fn check_given_route(&mut self) -> Transition {
        self.add_work(self.request.along.len());
        match self.given_route() {
            Some(route) => self.done(route),
            None => self.fail(RouteOutcome::Unreachable),
        }
    }

    fn given_route(&self) -> Option<Route> {
        let (view, tiles, mut from) = (&self.view, &self.request.along, self.request.starts[0]);
        let joins = || {
            tiles
                .iter()
                .position(|&tile| view.step_cost(from, tile).is_some())
        };
        let first = tiles.iter().position(|&tile| tile == from).or_else(joins)?;
        let mut route = Route {
            target: Some(0),
            ..Route::empty(RouteOutcome::Found)
        };
        route.push(from, false);
        for &to in &tiles[first..] {
            if to != from {
                let is_stopped = route.tiles.len() > 1 && view.is_in_zone(view.layout.cell(from)?);
                let moves = [
                    (view.step_cost(from, to), false),
                    (view.link_cost(from, to), true),
                ];
                let legal = moves
                    .into_iter()
                    .filter_map(|(cost, by_link)| Some((cost?, by_link)));
                let (cost, by_link) = legal.min().filter(|_| !is_stopped)?;
                route.push(to, by_link);
                (route.cost, from) = (route.cost + cost, to);
            }
        }
        view.name_links(&mut route);
        view.can_end(view.layout.cell(from)?).then_some(route)
    }
}
