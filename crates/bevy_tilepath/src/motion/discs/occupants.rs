//! Occupants, as discs meet them: they keep to their steps, and have right of way.

use bevy::ecs::query::QueryData;
use bevy::prelude::*;
use tilepath::{Disc, DiscMode};

use super::floors::Floors;
use crate::components::{
    Avoidance, Body, Control, CrowdMember, GrantedSteps, MovingBehaviour, NavFloor, Occupant,
    OnMap, Via,
};
use crate::motion::character::MotionContext;

#[derive(QueryData)]
#[query_data(mutable)]
pub(in crate::motion) struct Member {
    entity: Entity,
    body: &'static mut Body,
    transform: &'static Transform,
    moving: &'static MovingBehaviour,
    floor: &'static NavFloor,
    occupant: &'static Occupant,
    member: &'static CrowdMember,
    steps: &'static GrantedSteps,
    avoidance: Option<&'static Avoidance>,
    on_map: Option<&'static OnMap>,
}

pub(in crate::motion) type Occupants<'w, 's> = Query<'w, 's, Member>;

/// Adds those that share a floor with discs, and returns the slots of those that move.
pub(super) fn gather(
    occupants: &Occupants,
    floors: &mut Floors,
    context: &MotionContext,
) -> Vec<(u32, u32)> {
    let mut walking = Vec::new();
    for own in occupants {
        let Some(found) = context.maps.find(own.on_map) else {
            continue;
        };
        let Some(floor) = floors.get(found.entity, own.floor.0) else {
            continue;
        };
        let transform =
            (found.map.grid_transform(own.floor.0)).for_footprint(UVec2::splat(own.body.size));
        let position = own.body.position(own.transform);
        let radius = own.avoidance.map_or(
            Occupant::radius(own.body.size) * transform.shortest_step(),
            |own| own.radius,
        );
        let mut disc = Disc::new(position.into(), radius);
        (disc.layers, disc.holds_ground) = (own.occupant.layers, true);
        disc.velocity = (own.moving.velocity * context.seconds).into();
        let is_stepping = own.member.is_moving
            && own.member.control != Control::Game
            && own.steps.via(own.steps.next) != Via::Link;
        let next = own.steps.tiles.get(own.steps.next).filter(|_| is_stepping);
        let speed = (own.body.max_speed(own.moving) * context.seconds).max(0.0);
        let wanted = next.map_or(Vec2::from(disc.velocity), |&next| {
            (transform.centre(next) - position).normalize_or_zero() * speed.min(own.body.path_limit)
        });
        if wanted != Vec2::ZERO {
            (disc.mode, disc.wanted, disc.max_speed) = (DiscMode::Straight, wanted.into(), speed);
        }
        let slot = floors.push(floor, own.entity, disc, transform.tile(position));
        walking.extend((wanted != Vec2::ZERO).then_some(slot));
    }
    walking
}

pub(super) fn slow_down(
    occupants: &mut Occupants,
    floors: &Floors,
    walking: &[(u32, u32)],
    parts: u32,
) {
    for &(floor, index) in walking {
        let (floor, index) = (&floors[floor], index as usize);
        let [made, wanted] = [floor.discs[index].velocity, floor.discs[index].wanted]
            .map(|motion| Vec2::from(motion).length());
        if made < 0.99 * wanted
            && let Ok(mut own) = occupants.get_mut(floor.entities[index])
            && own.member.control == Control::Crowd
        {
            own.body.path_limit = own.body.path_limit.min(made * parts as f32);
        }
    }
}
