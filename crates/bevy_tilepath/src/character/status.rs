//! What a character is doing.

use bevy::prelude::*;
use tilepath::RouteOutcome;

use super::{Path, Phase, Via};

/// What a character is doing, or why it is not moving. It changes only when that does.
#[derive(Component, Reflect, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[reflect(Component, Default, Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct PathStatus {
    pub(crate) state: PathState,
    pub(crate) searching: bool,
}

impl PathStatus {
    /// What it is doing.
    pub fn state(&self) -> PathState {
        self.state
    }

    /// Whether a search for it is running or waiting its turn. It may be walking its old path meanwhile.
    pub fn is_searching(&self) -> bool {
        self.searching
    }

    /// The status of a character that is not held. Only moving it tells whether it can move.
    pub(crate) fn along(self, path: &Path, is_queued: bool) -> Self {
        let state = match self.state {
            PathState::CannotMove if path.phase == Phase::Following => self.state,
            _ => PathState::of(path),
        };
        let searching = is_queued || path.stale;
        Self { state, searching }
    }
}

/// See [`PathStatus`].
#[derive(Reflect, Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum PathState {
    /// It has no order, or its path was cleared.
    #[default]
    Idle,
    /// It has [`PathfindingPaused`](crate::PathfindingPaused).
    Paused,
    /// It has no path to walk until its search finishes.
    Searching,
    /// It is following its path.
    Walking,
    /// It is waiting at stairs, an elevator or a portal.
    AtLink,
    /// It has reached the end of its route.
    Arrived,
    /// Its search failed. It tries again when an edit may have opened a route.
    NoRoute(RouteOutcome),
    /// Its map is not there or cannot be used, or there are several and it has no [`OnMap`](crate::OnMap).
    NoMap,
    /// The entity or the destination that it was sent to is not there.
    NoTarget,
    /// Its `max_speed` or `max_force` is not above zero, or its parent is scaled to nothing.
    CannotMove,
}

impl PathState {
    /// Whether something other than its path and its speed holds the character up.
    pub(crate) fn is_held(self) -> bool {
        matches!(self, Self::Paused | Self::NoMap | Self::NoTarget)
    }

    /// The state of a character that nothing holds up.
    pub(crate) fn of(path: &Path) -> Self {
        match (path.phase, path.outcome) {
            (Phase::Following, _) if path.has_route() && path.via(path.next) == Via::Link => {
                Self::AtLink
            }
            (Phase::Following, _) if path.has_route() => Self::Walking,
            _ if path.stale => Self::Searching,
            (Phase::Ended, _) if path.has_route() => Self::Arrived,
            (Phase::Following | Phase::Ended, Some(failure)) => Self::NoRoute(failure),
            _ => Self::Idle,
        }
    }
}
