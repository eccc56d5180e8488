//! The state machine of a character's order.

use bevy::prelude::*;
use tilepath::RouteOutcome;

/// How far an order has got. Only [`after`](Self::after) changes it, by this table. A blank means no change.
///
/// | | `Idle` | `Cleared` | `Searching` | `Following` | `Arrived` | `Failed` |
/// |---|---|---|---|---|---|---|
/// | `Replan` | `Searching` | `Searching` | | `Searching` | `Searching` | `Searching` |
/// | `Answer`, a route | | | `Following` | `Following` | `Following` | `Following` |
/// | `Answer`, no route | | | `Failed` | `Failed` | `Failed` | `Failed` |
/// | `InterimRoute` | | | `Searching` | | | |
/// | `PathLost` | | | | `Searching` | | |
/// | `ReachedEnd` | | | | `Arrived` | | |
/// | `TargetLost` | | | `Idle` | `Idle` | `Idle` | `Idle` |
/// | `Clear` | `Cleared` | | `Cleared` | `Cleared` | `Cleared` | `Cleared` |
///
/// It does not say whether the character is moving. In any state it walks what tiles its path has left: an old
/// route while it searches, or the way to a centre to rest on.
#[derive(Reflect, Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum OrderState {
    /// There is no order, or its target is gone.
    #[default]
    Idle,
    /// The game has cleared the path.
    Cleared,
    /// The order needs a search. The outcome is that of the path that the character keeps in the meantime.
    Searching(Option<RouteOutcome>),
    Following(RouteOutcome),
    Arrived(RouteOutcome),
    /// The search found no route.
    Failed(RouteOutcome),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum OrderEvent {
    /// There is a new order, the options have changed, or the game has requested a search.
    Replan,
    /// A search for the current goal has ended.
    Answer(RouteOutcome),
    /// A search for an earlier goal has found a route, which is used until the search for the current goal ends.
    InterimRoute(RouteOutcome),
    /// An edit has broken the path, or the character is no longer on it.
    PathLost,
    /// The character has come to rest on the path's last centre.
    ReachedEnd,
    TargetLost,
    Clear,
}

impl OrderState {
    #[must_use]
    pub(crate) fn after(self, event: OrderEvent) -> Self {
        use OrderEvent::*;
        use OrderState::*;
        match (self, event) {
            (_, Clear) | (Cleared, TargetLost) => Cleared,
            (_, TargetLost) => Idle,
            (_, Replan) | (Following(_), PathLost) => Searching(self.outcome()),
            (Idle | Cleared, Answer(_)) => self,
            (_, Answer(outcome)) if is_route(outcome) => Following(outcome),
            (_, Answer(outcome)) => Failed(outcome),
            (Searching(_), InterimRoute(outcome)) => Searching(Some(outcome)),
            (Following(outcome), ReachedEnd) => Arrived(outcome),
            (_, InterimRoute(_) | PathLost | ReachedEnd) => self,
        }
    }

    /// The outcome of the last search whose result was used.
    #[inline]
    pub(crate) fn outcome(self) -> Option<RouteOutcome> {
        match self {
            Self::Idle | Self::Cleared => None,
            Self::Searching(outcome) => outcome,
            Self::Following(outcome) | Self::Arrived(outcome) | Self::Failed(outcome) => {
                Some(outcome)
            }
        }
    }

    #[inline]
    pub(crate) fn is_searching(self) -> bool {
        matches!(self, Self::Searching(_))
    }

    /// Whether the last search found a route, to the target or near it.
    #[inline]
    pub(crate) fn has_route(self) -> bool {
        self.outcome().is_some_and(is_route)
    }

    /// Whether the last search found no route at all.
    pub(crate) fn has_failed(self) -> bool {
        self.outcome().is_some_and(|outcome| !is_route(outcome))
    }

    /// Whether the last search found no route or a partial one, so that an edit may open a better one.
    pub(crate) fn missed_target(self) -> bool {
        self.outcome()
            .is_some_and(|outcome| outcome != RouteOutcome::Found)
    }
}

#[inline]
fn is_route(outcome: RouteOutcome) -> bool {
    matches!(outcome, RouteOutcome::Found | RouteOutcome::Partial)
}

#[cfg(test)]
mod tests {
    use tilepath::RouteOutcome::{Found, Partial, Unreachable};

    use super::OrderEvent::*;
    use super::OrderState::*;

    #[test]
    fn the_documented_table_is_what_the_match_does() {
        let states = [
            Idle,
            Cleared,
            Searching(None),
            Following(Found),
            Arrived(Found),
            Failed(Unreachable),
        ];
        let events = [
            Replan,
            Answer(Partial),
            Answer(Unreachable),
            InterimRoute(Found),
            PathLost,
            ReachedEnd,
            TargetLost,
            Clear,
        ];
        let lines = include_str!("order_state.rs").lines();
        let rows: Vec<_> = lines.filter(|line| line.starts_with("/// | `")).collect();
        assert_eq!(rows.len(), events.len());
        for (row, event) in rows.into_iter().zip(events) {
            let cells: Vec<_> = row
                .split('|')
                .map(|cell| cell.trim_matches([' ', '`']))
                .collect();
            for (column, state) in states.into_iter().enumerate() {
                let (after, cell) = (state.after(event), cells[column + 2]);
                let agrees = match cell {
                    "" => after == state,
                    name => format!("{after:?}").starts_with(name),
                };
                assert!(
                    agrees,
                    "{state:?} and {event:?} give {after:?}, not {cell:?}"
                );
            }
        }
    }

    #[test]
    fn a_new_search_keeps_the_outcome_of_the_path_being_walked() {
        assert_eq!(Following(Partial).after(Replan), Searching(Some(Partial)));
        assert_eq!(Cleared.after(Replan), Searching(None));
    }
}
