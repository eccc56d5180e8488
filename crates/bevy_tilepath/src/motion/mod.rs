//! Moves characters. A tick of one has three stages, which `character` runs:
//!
//! 1. **Wanted motion.** `follow` says how it would walk its path, or `free` and `steer` how the game has it move.
//! 2. **Constraints.** A walk is held to the body's path limit, and any other motion slides along walls
//!    and occupants.
//! 3. **Apply.** The result is written to its components, and events are queued.
//!
//! Most ticks find a character at rest, or at full speed inside a segment. `cruise` deals with those in one short
//! loop, with the same result. `invalidate` first finds the ones that a change keeps from it.

mod character;
mod cruise;
mod follow;
mod free;
mod invalidate;
mod rejoin;
mod segments;
mod steer;
mod table;
#[cfg(test)]
mod tests;

use bevy::ecs::schedule::ScheduleConfigs;
use bevy::ecs::system::ScheduleSystem;
use bevy::prelude::*;

use crate::components::StaleStatuses;
use crate::crowd::Crowds;
use crate::events::EventBuffer;
use crate::log_once::LogOnce;
use crate::map::{MapLookup, NavMap};
use character::{Character, MotionContext};
use invalidate::Invalidation;

pub(crate) fn systems() -> ScheduleConfigs<ScheduleSystem> {
    (invalidate::copy_parents, move_characters).chain()
}

/// The passes are one system, so that change detection shows it none of its own writes.
fn move_characters(
    mut passes: ParamSet<(Invalidation, Query<Character>)>,
    maps: Query<(Entity, &NavMap)>,
    time: Res<Time>,
    mut crowds: ResMut<Crowds>,
    mut events: ResMut<EventBuffer>,
    mut stale: ResMut<StaleStatuses>,
    mut log: ResMut<LogOnce>,
) {
    let mut context = MotionContext {
        maps: MapLookup::new(maps),
        seconds: time.delta_secs(),
        crowds: &mut crowds,
        entered: default(),
        events: &mut events,
        stale: &mut stale,
        log: &mut log,
    };
    passes.p0().run(&mut context.maps, context.seconds);
    if context.seconds <= 0.0 {
        return;
    }
    let mut characters = passes.p1();
    if let Ok(tables) = characters.contiguous_iter_mut() {
        return tables.for_each(|table| table::tick_table(table, &mut context));
    }
    // The game disables entities by a sparse component, so a table's rows do not all match.
    for character in &mut characters {
        character.tick(&mut context);
    }
}
