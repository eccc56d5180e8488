//! The decision to search again, as a pure function.

use crate::components::{OrderState, Path, Planner, TargetPos};

/// What has happened to a character since its order was last read.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Situation {
    pub(super) state: OrderState,
    pub(super) has_tiles_left: bool,
    /// The character's targets resolve to different cells.
    pub(super) goal_changed: bool,
    /// The game has inserted a `TargetPos`, perhaps for the same tiles.
    pub(super) target_inserted: bool,
    /// The character's search options have changed.
    pub(super) options_changed: bool,
    /// An edit since the character's last search may have opened a route.
    pub(super) map_opened: bool,
    /// After an edit, the end of the path is not beside the target any more, or not in sight of it.
    pub(super) end_spoilt: bool,
    pub(super) takes_shortcuts: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Replan {
    /// No search is needed.
    No,
    /// Search in case there is a better result after an edit. The order's state changes only if there is.
    Retry,
    /// Like `Retry`, to look for a cheaper route, but only if that delays no other search.
    Shortcut,
    /// A search is needed. A search that is already running is good enough.
    Search,
    /// A search is needed, and any running search has the wrong options.
    Restart,
}

impl Situation {
    pub(super) fn is_new_order(&self) -> bool {
        let is_over = !self.has_tiles_left
            || self.state.has_failed()
            || matches!(self.state, OrderState::Arrived(_) | OrderState::Cleared);
        self.goal_changed || self.target_inserted && is_over
    }

    pub(super) fn replan(&self) -> Replan {
        let needs_search = self.is_new_order()
            || self.state.is_searching()
            || self.end_spoilt
            // Only a damaged save has a route with no tiles left.
            || matches!(self.state, OrderState::Following(_)) && !self.has_tiles_left;
        let has_route_to_redo = match self.state {
            OrderState::Cleared => false,
            OrderState::Arrived(_) => self.state.missed_target(),
            _ => true,
        };
        if self.options_changed && (needs_search || has_route_to_redo) {
            Replan::Restart
        } else if needs_search {
            Replan::Search
        } else if self.state.missed_target() && self.map_opened {
            Replan::Retry
        } else if self.takes_shortcuts
            && self.map_opened
            && matches!(self.state, OrderState::Following(_))
        {
            Replan::Shortcut
        } else {
            Replan::No
        }
    }
}

/// Whether a load or a rollback has restored this order together with its path, so that it is not a new order.
pub(super) fn is_restored(planner: &Planner, target: &TargetPos, path: &Path) -> bool {
    // Only an order that has been reviewed before has a floor.
    planner.path_inserted && target.assumed_floor.is_some() && !path.goal.is_empty()
}

#[cfg(test)]
mod tests {
    use tilepath::RouteOutcome::{Found, Partial, Unreachable};

    use super::OrderState::*;
    use super::Replan::*;
    use super::*;

    /// The decision in each state: walking a route, walking a partial one, arrived, arrived near the target,
    /// failed, cleared and searching.
    fn decide(change: fn(&mut Situation) -> &mut bool) -> [Replan; 7] {
        let states = [
            Following(Found),
            Following(Partial),
            Arrived(Found),
            Arrived(Partial),
            Failed(Unreachable),
            Cleared,
            Searching(None),
        ];
        states.map(|state| {
            let mut situation = Situation {
                state,
                has_tiles_left: matches!(state, Following(_)),
                ..Situation::default()
            };
            *change(&mut situation) = true;
            situation.replan()
        })
    }

    #[test]
    fn another_goal_always_needs_a_search() {
        assert_eq!(decide(|s| &mut s.goal_changed), [Search; 7]);
    }

    #[test]
    fn the_same_goal_is_a_new_order_only_once_the_last_is_over() {
        let expected = [No, No, Search, Search, Search, Search, Search];
        assert_eq!(decide(|s| &mut s.target_inserted), expected);
    }

    #[test]
    fn other_options_restart_all_but_those_at_their_target_or_cleared() {
        let expected = [Restart, Restart, No, Restart, Restart, No, Restart];
        assert_eq!(decide(|s| &mut s.options_changed), expected);
    }

    #[test]
    fn an_opening_is_tried_only_by_those_that_missed_their_target() {
        let expected = [No, Retry, No, Retry, Retry, No, Search];
        assert_eq!(decide(|s| &mut s.map_opened), expected);
    }

    #[test]
    fn a_short_cut_is_sought_only_on_the_way_and_after_an_opening() {
        fn after_an_opening(situation: &mut Situation) -> &mut bool {
            situation.map_opened = true;
            &mut situation.takes_shortcuts
        }
        assert_eq!(
            decide(after_an_opening),
            [Shortcut, Retry, No, Retry, Retry, No, Search]
        );
        assert_eq!(
            decide(|s| &mut s.takes_shortcuts),
            [No, No, No, No, No, No, Search]
        );
    }

    #[test]
    fn a_route_with_no_tiles_left_is_searched_again() {
        let damaged = Situation {
            state: Following(Found),
            ..Situation::default()
        };
        assert_eq!(damaged.replan(), Search);
    }
}
