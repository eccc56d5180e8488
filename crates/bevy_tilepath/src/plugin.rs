//! The plugin, and the order of its systems within a tick.

use bevy::ecs::schedule::{InternedScheduleLabel, ScheduleLabel};
use bevy::prelude::*;

use crate::log_once::LogOnce;
use crate::restores::Restores;
use crate::schedule::{MapSystems, PathfindingSystems, TickSchedule};
use crate::{components, controls, disabling, events, loading, map, motion, plan, search, sources};

/// The main plugin. It finds routes for every entity that has a [`TargetPos`](crate::TargetPos), and moves the entity
/// along them.
///
/// An entity that the plugin moves is a *character*. By default the plugin runs in `FixedUpdate`, and one run is a
/// *tick*. It needs no renderer.
///
/// The plugin is deterministic: the same calls give the same paths and moves on the same ticks, with any number of
/// threads. Inserting [`BackgroundSearch`](crate::BackgroundSearch) gives that up. For a game that runs on several
/// machines, insert [`Lockstep`](crate::Lockstep).
#[derive(Clone, Debug)]
pub struct PathfindingPlugin {
    schedule: InternedScheduleLabel,
}

impl PathfindingPlugin {
    /// Creates the plugin for the given schedule. The length of a tick comes from the `Time` resource as that schedule
    /// sees it.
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

impl Plugin for PathfindingPlugin {
    fn build(&self, app: &mut App) {
        use MapSystems::{Changes, Loads, Obstacles, Sources, Transforms};
        use PathfindingSystems::{Maps, Move, Plan, Search};
        // Statuses come first, so that an observer of an event reads the status that goes with it.
        let report = || (plan::update_statuses, events::send_events).chain();
        let walk = (
            controls::set_speed_factors,
            controls::follow_headings,
            plan::walk_out,
            motion::systems(),
            controls::turn_facings,
            plan::append_legs,
            motion::report_moves,
            map::keep_carry,
            report(),
        );
        let tick = (
            (plan::systems(), plan::update_statuses)
                .chain()
                .in_set(Plan),
            (search::systems(), report()).chain().in_set(Search),
            // Commands can wait until the end of this stage. Applying them earlier would make every tick longer.
            walk.chain_ignore_deferred().in_set(Move),
        );
        let maps = (Loads, Sources, Transforms, Obstacles, Changes);
        app.insert_resource(TickSchedule(self.schedule))
            .init_resource::<LogOnce>()
            .init_resource::<Restores>()
            .configure_sets(self.schedule, (Maps, Plan, Search, Move).chain())
            .configure_sets(self.schedule, maps.chain().in_set(Maps))
            .add_plugins((
                disabling::plugin,
                components::plugin,
                events::plugin,
                map::plugin,
                sources::plugin,
                plan::plugin,
                search::plugin,
                motion::plugin,
                controls::plugin,
                loading::plugin,
            ))
            .add_systems(self.schedule, tick);
    }

    #[cfg(feature = "asset")]
    fn finish(&self, app: &mut App) {
        sources::asset_plugin(app);
    }
}
