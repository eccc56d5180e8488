//! Drives each map's [`Crowd`](tilepath::Crowd) for its occupants.
//!
//! Before motion, `admit` and `placing` tell the crowd what the game and the searches have changed, and `grant` runs the
//! solver and hands out its steps and path limits. After motion, `report` tells it how far each has got.
//! `routes` keeps a character's `Path` and its route in the crowd alike, and `hold` constrains steered ones.
//! `discs` enters those discs that will not make way.

mod admit;
mod crowds;
mod discs;
mod grant;
mod hold;
mod member;
mod placing;
mod report;
mod routes;

pub(crate) use crowds::Crowds;
pub(crate) use grant::grant_steps;
pub(crate) use hold::slide_among_occupants;
pub(crate) use report::report_progress;

use bevy::ecs::schedule::ScheduleConfigs;
use bevy::ecs::system::ScheduleSystem;
use bevy::ecs::world::DeferredWorld;
use bevy::prelude::*;

use crate::compat::{OnAdd, OnRemove};
use crate::components::{Body, CrowdMember, GrantedSteps, Occupant, StaleStatuses, SteeredLast};
use crate::disabling;

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<Crowds>()
        .add_observer(|on: OnRemove<CrowdMember>, world: DeferredWorld| {
            leave_crowd(on.entity, world)
        })
        .add_observer(drop_member);
    disabling::observe(app, || {
        Observer::new(|on: OnAdd, world: DeferredWorld| leave_crowd(on.entity, world))
    });
}

pub(crate) fn systems_before_motion() -> ScheduleConfigs<ScheduleSystem> {
    (admit::admit_changes, discs::hold_for_discs, grant_steps).chain()
}

/// Frees the tiles of one that is despawned, disabled or no longer an occupant.
fn leave_crowd(entity: Entity, mut world: DeferredWorld) {
    let Some(mut member) = world.get_mut::<CrowdMember>(entity) else {
        return;
    };
    if let Some(agent) = std::mem::take(&mut *member).agent {
        world.resource_mut::<Crowds>().remove(agent);
    }
    if let Some(mut body) = world.get_mut::<Body>(entity) {
        body.path_limit = f32::INFINITY;
        body.note_push();
    }
    world.resource_mut::<StaleStatuses>().push(entity);
}

fn drop_member(removed: OnRemove<Occupant>, mut commands: Commands) {
    let remove = |mut entity: EntityWorldMut| {
        // The game may have put it back by now.
        if !entity.contains::<Occupant>() {
            entity.remove::<(CrowdMember, GrantedSteps, SteeredLast)>();
        }
    };
    commands.entity(removed.entity).queue_silenced(remove);
}
