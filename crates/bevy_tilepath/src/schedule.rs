//! The schedule that a tick runs in, and the order of its parts.

use bevy::ecs::schedule::InternedScheduleLabel;
use bevy::prelude::*;

/// The parts of a tick, in order.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum PathfindingSystems {
    /// Maps take in their tilemaps, files, transforms and obstacles. Edit maps and give orders before it.
    Maps,
    /// New orders and broken paths become requests for a search.
    Plan,
    /// Searches take their steps, and finished ones replace paths.
    Search,
    /// Characters move. Read positions and velocities after it.
    Move,
}

/// The parts of [`PathfindingSystems::Maps`], in order.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum MapSystems {
    /// Files and tilemaps fill grids.
    Sources,
    /// Maps read their transforms.
    Transforms,
    Obstacles,
    /// The edits of all of these, and the game's, enter each map's change log.
    Changes,
}

/// The schedule that a tick runs in.
#[derive(Resource, Clone, Copy, Debug)]
pub(crate) struct TickSchedule(pub(crate) InternedScheduleLabel);

impl TickSchedule {
    pub(crate) fn of(app: &App) -> InternedScheduleLabel {
        app.world().resource::<Self>().0
    }
}
