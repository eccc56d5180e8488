//! Occupants, as discs meet them: they keep to their steps, and have right of way.

use bevy::prelude::*;
use tilepath::{Disc, DiscMode};

use super::floors::Floors;
use crate::components::{Avoidance, Footing, Occupant};
use crate::map::GridTransform;
use crate::motion::character::MotionContext;
use crate::motion::occupants::Occupants;

/// An occupant takes a link once no disc is nearer to its far end than this share of their two radii.
const LANDING_GAP: f32 = 0.84;

/// Adds the occupants that share a floor with discs, and returns the slots of those that need room to move.
pub(super) fn gather(
    occupants: &Occupants,
    floors: &mut Floors,
    context: &MotionContext,
) -> Vec<(u32, u32)> {
    let mut moving = Vec::new();
    for own in occupants {
        let (character, body) = (&own.character, own.character.body);
        let Some(found) = context.maps.find(character.on_map) else {
            continue;
        };
        let link_end = character
            .path
            .filter(|path| own.member.granted > 0 && path.corridor.is_at_link())
            .and_then(|path| path.corridor.current());
        let place = |floor| {
            let index = floors.get(found.entity, floor)?;
            Some((
                index,
                found
                    .map
                    .grid_transform(floor)
                    .for_footprint(UVec2::splat(body.size)),
            ))
        };
        let disc_at = |position: Vec2, transform: GridTransform| {
            let radius = character
                .avoidance
                .and_then(Avoidance::valid_radius)
                .unwrap_or(Occupant::radius(body.size) * transform.shortest_step());
            let mut disc = Disc::new(position.into(), radius);
            (disc.layers, disc.holds_ground) = (character.intent.precedence.layers, true);
            disc.is_reserved = true;
            disc
        };
        let (here, far_end) = (
            place(character.floor.0),
            link_end.and_then(|to| Some((to, place(to.floor)?))),
        );
        if let Some((to, (floor, transform))) = far_end {
            // A disc at the far end of its link clears the place where the occupant will land.
            moving.push(floors.push(
                floor,
                character.entity,
                disc_at(transform.centre(to), transform),
                to,
            ));
        }
        let Some((floor, transform)) = here else {
            continue;
        };
        let position = body.position(character.transform);
        let (mut disc, tile) = (disc_at(position, transform), transform.tile(position));
        disc.velocity = (character.moving.velocity * context.seconds).into();
        let speed = (body.max_speed(character.moving) * context.seconds).max(0.0);
        let wanted = own
            .next_centre(&transform)
            .map_or(Vec2::from(disc.velocity), |next| {
                (next - position).normalize_or_zero() * speed
            });
        if wanted != Vec2::ZERO {
            (disc.mode, disc.wanted, disc.max_speed) = (DiscMode::Straight, wanted.into(), speed);
        }
        let slot = floors.push(floor, character.entity, disc, tile);
        moving.extend((wanted != Vec2::ZERO).then_some(slot));
    }
    moving
}

/// Limits each occupant to the move that the discs have left it room for.
pub(super) fn slow_down(
    occupants: &mut Occupants,
    floors: &Floors,
    moving: &[(u32, u32)],
    parts: u32,
) {
    for &(floor, index) in moving {
        let (floor, index) = (&floors[floor], index as usize);
        let disc = &floor.discs[index];
        let [made, wanted] = [disc.velocity, disc.wanted].map(|motion| Vec2::from(motion).length());
        let is_under = |other: &Disc| {
            let gap = Vec2::from(other.position).distance(disc.position.into());
            !other.is_reserved
                && other.layers & disc.layers != 0
                && gap < LANDING_GAP * (other.radius + disc.radius)
        };
        let is_hindered = if wanted > 0.0 {
            made < 0.99 * wanted
        } else {
            floor.discs.iter().any(is_under)
        };
        if is_hindered
            && let Ok(mut own) = occupants.get_mut(floor.entities[index])
            && own.member.footing != Footing::Steered
        {
            own.member.limit_room(made * parts as f32);
        }
    }
}
