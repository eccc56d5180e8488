//! Decides which characters need a search.
//!
//! `validate` cuts short the paths that edits have broken. `dirty` lists each character whose target, options, map or
//! path has changed. `review` asks `replan` what each listed character needs, and is the only place that requests a
//! search. `status` derives the `PathStatus` that the game reads.
//!
//! For an order with waypoints, `legs` requests the next leg in advance, and `waypoints` advances the order. `chase`
//! keeps up with a moving target, `queues` lines up characters that take turns, and `paces` slows down followers and
//! groups. `way_out` lets a character walk out of a wall that was built on it. `units` tells a turn-based character
//! where its allies and enemies are.

mod chase;
mod dirty;
mod give_way;
mod legs;
mod paces;
mod queues;
mod replan;
mod review;
mod shared_goals;
mod status;
mod targets;
mod units;
mod validate;
mod way_out;
mod waypoints;

pub(crate) use dirty::DirtyList;
pub(crate) use status::update_statuses;
pub(crate) use targets::Targets;
pub(crate) use validate::Validation;
pub(crate) use way_out::{Buried, walk_out};
pub(crate) use waypoints::{Patrols, Waypoints, append_legs};

use bevy::ecs::schedule::ScheduleConfigs;
use bevy::ecs::system::ScheduleSystem;
use bevy::ecs::world::DeferredWorld;
use bevy::prelude::*;
use tilepath::CornerCutting;

use crate::compat::{OnAdd, OnInsert, OnRemove};
use crate::components::{
    Avoidance, Body, MovingBehaviour, Occupant, OnMap, Path, Pathfinder, PathfindingPaused,
    Planner, TakeShortcuts, TargetPos,
};
use crate::restores::is_by_game;
use crate::search::Scheduler;

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<Validation>()
        .init_resource::<Patrols>()
        .init_resource::<DirtyList>()
        .init_resource::<Buried>()
        .init_resource::<paces::Marchers>()
        .add_observer(note_inserted_target.run_if(is_by_game))
        .add_observer(note_inserted_path.run_if(is_by_game))
        .add_observer(drop_order.run_if(is_by_game))
        .add_observer(units::forget_units.run_if(is_by_game))
        .add_observer(|on: OnAdd<(Avoidance, Occupant)>, world: DeferredWorld| {
            review_corners(world, on.entity)
        })
        .add_observer(
            |on: OnRemove<(Avoidance, Occupant)>, world: DeferredWorld| {
                review_corners(world, on.entity)
            },
        )
        .add_observer(
            |on: OnAdd<(PathfindingPaused, TakeShortcuts)>, mut dirty: ResMut<DirtyList>| {
                dirty.insert(on.entity);
            },
        )
        // A removal leaves no component for change detection to see.
        .add_observer(
            |on: OnRemove<(PathfindingPaused, OnMap)>, mut dirty: ResMut<DirtyList>| {
                dirty.insert(on.entity);
            },
        );
}

pub(crate) fn systems() -> ScheduleConfigs<ScheduleSystem> {
    (
        units::place_units,
        validate::validate_paths,
        dirty::find_dirty,
        give_way::give_way_to_leaders,
        chase::watch_targets,
        queues::move_up,
        paces::set_paces,
        review::review_orders,
    )
        .chain()
}

/// Refreshes a character's options when its kind of body changes, because a disc never cuts corners.
fn review_corners(mut world: DeferredWorld, entity: Entity) {
    if let Some(mut pathfinder) = world.get_mut::<Pathfinder>(entity)
        && pathfinder.options.corner_cutting() != CornerCutting::Never
    {
        pathfinder.set_changed();
    }
}

/// Change detection cannot distinguish an insertion from a mutation, and only an insertion is always a new order.
fn note_inserted_target(inserted: OnInsert<TargetPos>, world: DeferredWorld) {
    note_insertion(world, inserted.entity, |planner| {
        &mut planner.target_inserted
    });
}

/// Also observes `Planner`, because a load may insert the path before the `TargetPos` that adds the planner.
fn note_inserted_path(inserted: OnInsert<(Path, Planner)>, world: DeferredWorld) {
    note_insertion(world, inserted.entity, |planner| &mut planner.path_inserted);
}

fn note_insertion(mut world: DeferredWorld, entity: Entity, flag: fn(&mut Planner) -> &mut bool) {
    let Some(mut planner) = world.get_mut::<Planner>(entity) else {
        return;
    };
    *flag(&mut planner) = true;
    // Update the status immediately. Frames may pass before the next tick, and the game must not mistake the end of the
    // last order for the end of this order. Skip a character that has had no review yet, because its status may be
    // being loaded.
    if planner.map.is_some() {
        status::update_status(&mut world, entity);
    }
    world.resource_mut::<DirtyList>().insert(entity);
}

fn drop_order(removed: OnRemove<TargetPos>, mut world: DeferredWorld) {
    let entity = removed.entity;
    world.resource_mut::<Scheduler>().cancel(entity);
    if let Some(mut planner) = world.get_mut::<Planner>(entity) {
        *planner = Planner::default();
    }
    if let Some(mut path) = world.get_mut::<Path>(entity) {
        path.reset();
    }
    if let Some(mut body) = world.get_mut::<Body>(entity) {
        body.pace = None;
        body.invalidate();
    }
    if let Some(mut moving) = world.get_mut::<MovingBehaviour>(entity) {
        moving.velocity = Vec2::ZERO;
    }
    status::update_status(&mut world, entity);
}
