//! Decides who needs a search.
//!
//! `validate` cuts short the paths that edits have broken. `dirty` lists each character whose target, options,
//! map or path has changed. `review` asks `replan` what each of those needs, and is the only place that requests
//! a search. `status` derives what the game reads of all this.
//!
//! For an order with waypoints, `legs` has the route after the next one found ahead of time, and `waypoints` moves the
//! order on. `chase` keeps up with a target that moves, `queues` lines up those who take turns, and `paces` slows
//! followers and groups. `way_out` lets a character walk out of what has been built on it, and `units` tells a turn-based one
//! where its allies and its enemies are.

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
        // These leave no component to detect a change on.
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

/// Whether a character cuts the corners that its options allow depends on its body.
fn review_corners(mut world: DeferredWorld, entity: Entity) {
    if let Some(mut pathfinder) = world.get_mut::<Pathfinder>(entity)
        && pathfinder.options.corner_cutting() != CornerCutting::Never
    {
        pathfinder.set_changed();
    }
}

/// Change detection cannot tell an insertion from a mutation, and only the first is always a new order.
fn note_inserted_target(inserted: OnInsert<TargetPos>, world: DeferredWorld) {
    note_insertion(world, inserted.entity, |planner| {
        &mut planner.target_inserted
    });
}

/// A load may insert the path before the `TargetPos` that brings the planner.
fn note_inserted_path(inserted: OnInsert<(Path, Planner)>, world: DeferredWorld) {
    note_insertion(world, inserted.entity, |planner| &mut planner.path_inserted);
}

fn note_insertion(mut world: DeferredWorld, entity: Entity, flag: fn(&mut Planner) -> &mut bool) {
    let Some(mut planner) = world.get_mut::<Planner>(entity) else {
        return;
    };
    *flag(&mut planner) = true;
    // Frames may pass before the next tick, and a game must not take the end of the last order for this one's.
    // One that has had no review yet may be being loaded, status and all.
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
