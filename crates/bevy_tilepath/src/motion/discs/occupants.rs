//! Occupants, as discs meet them: they keep to their steps, and have right of way.

use bevy::prelude::*;
use tilepath::{Disc, DiscMode};

use super::floors::Floors;
use crate::components::{Footing, Occupant};
use crate::motion::character::MotionContext;
use crate::motion::occupants::Occupants;

/// Adds the occupants that share a floor with discs, and returns the slots of those that move.
pub(super) fn gather(
    occupants: &Occupants,
    floors: &mut Floors,
    context: &MotionContext,
) -> Vec<(u32, u32)> {
    let mut walking = Vec::new();
    for own in occupants {
        let (character, body) = (&own.character, own.character.body);
        let Some((found, floor)) = context
            .maps
            .find(character.on_map)
            .and_then(|found| Some((found, floors.get(found.entity, character.floor.0)?)))
        else {
            continue;
        };
        let transform = found
            .map
            .grid_transform(character.floor.0)
            .for_footprint(UVec2::splat(body.size));
        let position = body.position(character.transform);
        let radius = character.avoidance.map_or(
            Occupant::radius(body.size) * transform.shortest_step(),
            |own| own.radius,
        );
        let mut disc = Disc::new(position.into(), radius);
        (disc.layers, disc.holds_ground) = (character.intent.precedence.layers, true);
        disc.velocity = (character.moving.velocity * context.seconds).into();
        let next = match own.member.footing {
            Footing::Steps => character
                .path
                .filter(|path| own.member.granted > 0 && !path.corridor.is_at_link())
                .and_then(|path| path.corridor.current()),
            Footing::Centring => Some(transform.tile(position)),
            Footing::Steered => None,
        };
        let speed = (body.max_speed(character.moving) * context.seconds).max(0.0);
        let wanted = next.map_or(Vec2::from(disc.velocity), |next| {
            (transform.centre(next) - position).normalize_or_zero() * speed
        });
        if wanted != Vec2::ZERO {
            (disc.mode, disc.wanted, disc.max_speed) = (DiscMode::Straight, wanted.into(), speed);
        }
        let slot = floors.push(floor, character.entity, disc, transform.tile(position));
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
            && own.member.footing != Footing::Steered
        {
            own.member.room = Some(
                own.member
                    .room
                    .unwrap_or(f32::INFINITY)
                    .min(made * parts as f32),
            );
        }
    }
}
