//! Loads a saved world, either on new entities or on the entities that it was saved from, and handles rollbacks.
//!
//! `components` records what is written. At the start of the next tick, `resume` decides for each entity whether it can
//! continue exactly, or must be recomputed from its public components.

mod components;
mod resume;

use bevy::prelude::*;

use crate::map;
use crate::restores::Restores;
use crate::schedule::{MapSystems, TickSchedule};

pub(crate) fn plugin(app: &mut App) {
    components::plugin(app);
    // An exclusive system would be ambiguous with every system of the game, which `bevy_ggrs` treats as an error.
    let resume = |restores: Res<Restores>, mut commands: Commands| {
        if !restores.entities.is_empty() {
            commands.queue(resume::resume);
        }
    };
    let systems = (resume, map::notice_replaced_maps)
        .chain()
        .in_set(MapSystems::Loads);
    app.add_systems(TickSchedule::of(app), systems);
}
