//! The schedule that a tick runs in, and the order of its parts.

use bevy::ecs::schedule::InternedScheduleLabel;
use bevy::prelude::*;

/// The system sets that make up a tick, in the order in which they run.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum PathfindingSystems {
    /// Updates maps from their tilemaps, files, transforms and obstacles. Edit maps and give orders before this set.
    Maps,
    /// Requests searches for new orders and for broken paths.
    Plan,
    /// Advances the searches. A finished search replaces its character's path.
    Search,
    /// Moves the characters. Read positions and velocities after this set.
    Move,
}

/// The parts of [`PathfindingSystems::Maps`], in order.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum MapSystems {
    /// Checks and resumes the state that a load or a rollback has restored.
    Loads,
    /// Files and tilemaps fill grids.
    Sources,
    /// Maps read their transforms.
    Transforms,
    Obstacles,
    /// Records the edits of the earlier sets, and those of the game, in each map's change log.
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

/// The length of this tick, in seconds, with the last six bits rounded off. At 60 ticks per second, a nanosecond clock
/// gives ticks of two slightly different lengths, and each change of length would make every character's movement be
/// recomputed.
pub(crate) fn tick_seconds(time: &Time) -> f32 {
    f32::from_bits((time.delta_secs().to_bits() + 32) & !63)
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    #[test]
    fn ticks_that_differ_by_a_nanosecond_are_as_long_at_the_usual_rates() {
        for rate in [30, 60, 90, 120] {
            let [short, long] = [0, 1].map(|extra| {
                let mut time = Time::default();
                time.advance_by(Duration::from_nanos(1_000_000_000 / rate + extra));
                tick_seconds(&time)
            });
            assert_eq!(short, long, "at {rate} ticks a second");
        }
    }
}
