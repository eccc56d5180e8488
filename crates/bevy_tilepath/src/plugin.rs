//! The plugin, and the order of its systems within a tick.

use bevy::ecs::schedule::{InternedScheduleLabel, ScheduleLabel};
use bevy::prelude::*;

use crate::problems::Problems;
use crate::{character, events, map, motion, plan, search};

/// Walks every entity that has a [`TargetPos`](crate::TargetPos). It needs no renderer.
///
/// It runs in `FixedUpdate`, and one run is a *tick*.
#[derive(Clone, Debug)]
pub struct PathfindingPlugin {
    schedule: InternedScheduleLabel,
}

impl PathfindingPlugin {
    /// Runs in another schedule, and takes the length of a tick from that schedule's `Time`.
    pub fn new(schedule: impl ScheduleLabel) -> Self {
        Self {
            schedule: schedule.intern(),
        }
    }
}

impl Default for PathfindingPlugin {
    fn default() -> Self {
        Self::new(FixedUpdate)
    }
}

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

/// The systems that fill maps from elsewhere, at the start of [`PathfindingSystems::Maps`].
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct MapSources;

/// The schedule that a tick runs in.
#[derive(Resource, Clone, Copy, Debug)]
pub(crate) struct TickSchedule(pub(crate) InternedScheduleLabel);

impl TickSchedule {
    pub(crate) fn of(app: &App) -> InternedScheduleLabel {
        app.world().resource::<Self>().0
    }
}

impl Plugin for PathfindingPlugin {
    fn build(&self, app: &mut App) {
        use PathfindingSystems::{Maps, Move, Plan, Search};
        app.insert_resource(TickSchedule(self.schedule))
            .init_resource::<Problems>()
            .configure_sets(self.schedule, (Maps, Plan, Search, Move).chain())
            .configure_sets(self.schedule, MapSources.in_set(Maps))
            .add_plugins((
                character::plugin,
                events::plugin,
                map::plugin,
                plan::plugin,
                search::plugin,
                motion::plugin,
            ));
        #[cfg(feature = "asset")]
        crate::asset::plugin(app);
        #[cfg(feature = "tilemap")]
        crate::tilemap::plugin(app);
    }

    #[cfg(feature = "asset")]
    fn finish(&self, app: &mut App) {
        crate::asset::plugin(app);
    }
}
