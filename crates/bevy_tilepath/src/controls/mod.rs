//! Optional controls that a game can add to a character's movement. No control depends on the character's kind of body,
//! and a control costs nothing for a character that lacks its component.
//!
//! | Module | Job |
//! |---|---|
//! | `heading` | turns a held direction into a short corridor |
//! | `terrain_speed` | sets the character's speed factor |
//! | `gates` | finds the steps that the character may not take yet, and charges for the steps that it takes |
//! | `facing` | turns the character's facing after it has moved |

mod facing;
mod gates;
mod heading;
mod terrain_speed;

pub(crate) use facing::turn_facings;
pub(crate) use gates::{GateColumns, Gates};
pub(crate) use heading::follow_headings;
pub(crate) use terrain_speed::set_speed_factors;

use crate::restores::is_by_game;
use bevy::prelude::*;

pub(crate) fn plugin(app: &mut App) {
    app.add_observer(heading::resume.run_if(is_by_game))
        .add_observer(terrain_speed::reset_speed_factor.run_if(is_by_game));
}
