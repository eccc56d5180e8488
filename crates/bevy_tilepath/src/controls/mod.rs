//! What a game may add to a character's walk. Each costs nothing for those who lack its component.
//!
//! | Module | Runs | Job |
//! |---|---|---|
//! | `heading` | before the crowds | makes a short path of a held direction |
//! | `terrain_speed` | before the crowds | sets the factor of its speed |
//! | `halt` | before motion | sets its path limit before a door, or where its allowance ends |
//! | `entries` | after motion | pays for the tiles that it has entered, and reports them |
//! | `facing` | after motion | turns its facing |

mod entries;
mod facing;
mod halt;
mod heading;
mod terrain_speed;

pub(crate) use halt::limit_paths;
pub(crate) use heading::follow_headings;
pub(crate) use terrain_speed::set_speed_factors;

use bevy::ecs::schedule::ScheduleConfigs;
use bevy::ecs::system::ScheduleSystem;
use bevy::prelude::*;

pub(crate) fn plugin(app: &mut App) {
    app.add_observer(halt::lift_limit)
        .add_observer(heading::resume)
        .add_observer(terrain_speed::reset_speed_factor);
}

pub(crate) fn systems_after_motion() -> ScheduleConfigs<ScheduleSystem> {
    (entries::read_trails, facing::turn_facings).chain()
}
