//! What a character is doing.

use bevy::prelude::*;
use tilepath::RouteOutcome;

/// What a character is doing, or why it is not moving.
///
/// The component is marked as changed only when its value changes.
#[derive(Component, Reflect, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[type_path = "bevy_tilepath::character::status"]
#[reflect(Component, Default, Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PathStatus {
    pub(crate) state: PathState,
    pub(crate) searching: bool,
}

impl PathStatus {
    /// Returns what the character is doing.
    pub fn state(&self) -> PathState {
        self.state
    }

    /// Returns whether a search for the character is running or queued. The character may be walking its old path in
    /// the meantime.
    pub fn is_searching(&self) -> bool {
        self.searching
    }
}

/// What a character is doing, or why it is not moving. Read it from [`PathStatus::state`].
#[derive(Reflect, Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[type_path = "bevy_tilepath::character::status"]
#[derive(serde::Serialize, serde::Deserialize)]
#[non_exhaustive]
pub enum PathState {
    /// The character has no order, or its path was cleared.
    #[default]
    Idle,
    /// The character has [`PathfindingPaused`](crate::PathfindingPaused).
    Paused,
    /// The character has no path to walk until its search finishes.
    Searching,
    /// The character is following its path.
    Walking,
    /// The character is waiting at a link (stairs, an elevator or a portal), or the game is [moving it over a
    /// link](crate::LinkCrossing).
    AtLink,
    /// The character has reached the end of its route. That may be short of its target: see
    /// [`Arrived`](crate::Arrived).
    Arrived,
    /// The search failed, for the given reason. The character searches again when an edit may have opened a route.
    NoRoute(RouteOutcome),
    /// The character's map is missing or cannot be used, or there are several maps and the character has no
    /// [`OnMap`](crate::OnMap).
    NoMap,
    /// The entity or the named destination that the character was sent to does not exist, or the order is invalid. The
    /// log says which.
    NoTarget,
    /// The character's `max_speed` or `max_force` is not above zero, or its parent has a scale of zero.
    CannotMove,
    /// The character is an [`Occupant`](crate::Occupant) or has [`Avoidance`](crate::Avoidance), and other characters
    /// are delaying it. A character that stands in a [queue](crate::TargetPos::queueing) also has this state.
    Waiting,
    /// The character is an occupant or a disc, and other characters leave it no way through.
    ///
    /// It stands still, and continues automatically when a way opens. [`PathBlocked`](crate::PathBlocked) names the
    /// blocker.
    Blocked,
    /// The character is waiting for the game. Either its [`StopBefore`](crate::StopBefore) has stopped it, or its
    /// [`MoveAllowance`](crate::MoveAllowance) is spent.
    Halted,
    /// The character is standing at a waypoint for the time set by [`with_rest`](crate::TargetPos::with_rest).
    Resting,
}

/// The characters whose [`PathStatus`] may be out of date, or who may have events to report. Some may be listed twice.
#[derive(Resource, Default, Deref, DerefMut)]
pub(crate) struct StaleStatuses(Vec<Entity>);
