//! What a character is doing.

use bevy::prelude::*;
use tilepath::RouteOutcome;

/// What a character is doing, or why it is not moving. It changes only when that does.
#[derive(Component, Reflect, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[type_path = "bevy_tilepath::character::status"]
#[reflect(Component, Default, Clone, Debug, PartialEq, Serialize, Deserialize)]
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
}

/// See [`PathStatus`].
#[derive(Reflect, Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[type_path = "bevy_tilepath::character::status"]
#[derive(serde::Serialize, serde::Deserialize)]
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
    /// It is waiting at stairs, an elevator or a portal, or the game is [moving it over one](crate::LinkCrossing).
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
    /// It is an [`Occupant`](crate::Occupant) or has [`Avoidance`](crate::Avoidance), and others hold it up for now. Or it stands
    /// in a [queue](crate::TargetPos::queueing).
    Waiting,
    /// The same, but they leave it no way through. It rests, and goes on by itself
    /// when there is one. [`PathBlocked`](crate::PathBlocked) names the blocker.
    Blocked,
    /// It waits for the game: before a tile that it is to [stop before](crate::StopBefore), or with its
    /// [`MoveAllowance`](crate::MoveAllowance) spent.
    Halted,
    /// It stands at a waypoint [for a while](crate::TargetPos::with_rest).
    Resting,
}

/// The characters whose [`PathStatus`] may be out of date, or who may have events to report. Some may be listed twice.
#[derive(Resource, Default, Deref, DerefMut)]
pub(crate) struct StaleStatuses(Vec<Entity>);
