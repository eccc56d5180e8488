//! Moves characters. A tick of one has three stages, which `character` runs:
//!
//! 1. **Wanted motion.** `follow` says how it would walk its path, or `free` and `steer` how the game has it move.
//! 2. **Constraints.** A walk is held to the body's path limit, and any other motion slides along walls
//!    and occupants.
//! 3. **Apply.** The result is written to its components, and events are queued.
//!
//! Most ticks find a character at rest, or at full speed inside a segment. `cruise` deals with those in one short
//! loop, with the same result. `invalidate` first finds the ones that a change keeps from it.
//!
//! `discs` has the same three stages for characters with `Avoidance`, but each stage takes all of them at once.

mod character;
mod cruise;
mod discs;
mod follow;
mod free;
mod invalidate;
mod rejoin;
mod segments;
mod steer;
mod table;
#[cfg(test)]
mod tests;

use crate::compat::{OnAdd, OnRemove};
use bevy::ecs::schedule::ScheduleConfigs;
use bevy::ecs::system::{ScheduleSystem, SystemParam};
use bevy::ecs::world::DeferredWorld;
use bevy::prelude::*;

use crate::components::{CrowdMember, DiscBody, StaleStatuses};
use crate::crowd::Crowds;
use crate::events::EventBuffer;
use crate::log_once::LogOnce;
use crate::map::{MapLookup, NavMap};
use crate::search::BudgetUsage;
use character::{Character, MotionContext};
use discs::{Discs, Occupants, Walkers};
use invalidate::Invalidation;

/// All but the discs. An occupant keeps to the grid, whatever else it has.
type OnGrid = Or<(Without<DiscBody>, With<CrowdMember>)>;

#[derive(SystemParam)]
struct Shared<'w> {
    crowds: ResMut<'w, Crowds>,
    events: ResMut<'w, EventBuffer>,
    stale: ResMut<'w, StaleStatuses>,
    log: ResMut<'w, LogOnce>,
    usage: ResMut<'w, BudgetUsage>,
}

pub(crate) fn plugin(app: &mut App) {
    app.add_observer(discs::drop_disc)
        .add_observer(|on: OnAdd<DiscBody>, world: DeferredWorld| {
            discs::change_over(on.entity, world)
        })
        .add_observer(|on: OnRemove<DiscBody>, world: DeferredWorld| {
            discs::change_over(on.entity, world)
        });
}

pub(crate) fn systems() -> ScheduleConfigs<ScheduleSystem> {
    (invalidate::copy_parents, move_characters).chain()
}

/// The passes are one system, so that change detection shows it none of its own writes.
fn move_characters(
    mut passes: ParamSet<(Invalidation, Query<Character, OnGrid>, Walkers, Occupants)>,
    maps: Query<(Entity, &NavMap)>,
    time: Res<Time>,
    mut shared: Shared,
    mut discs: Local<Discs>,
) {
    let mut context = MotionContext {
        maps: MapLookup::new(maps),
        seconds: time.delta_secs(),
        crowds: &mut shared.crowds,
        entered: default(),
        events: &mut shared.events,
        stale: &mut shared.stale,
        log: &mut shared.log,
        usage: &mut shared.usage,
    };
    passes.p0().run(&mut context.maps, context.seconds);
    if context.seconds <= 0.0 {
        return;
    }
    // Discs come first, as they may slow occupants down.
    let has_occupants = !passes.p3().is_empty();
    let parts = discs.parts(&mut passes.p2(), has_occupants, &context);
    context.seconds = time.delta_secs() / parts.max(1) as f32;
    for _ in 0..parts {
        discs.gather(&mut passes.p2(), &mut context);
        discs.solve(&mut passes.p3(), &context, parts);
        discs.apply(&mut passes.p2(), &mut context);
    }
    context.seconds = time.delta_secs();
    let mut characters = passes.p1();
    if let Ok(tables) = characters.contiguous_iter_mut() {
        return tables.for_each(|table| table::tick_table(table, &mut context));
    }
    // The game disables entities by a sparse component, so a table's rows do not all match.
    for character in &mut characters {
        character.tick(&mut context);
    }
}
