//! How discs treat occupants. Occupants keep to their steps, and have right of way.

use bevy::prelude::*;
use tilepath::{Disc, DiscMode};

use super::floors::Floors;
use super::ladder::{GIVE_UP, GO_ROUND};
use super::turns::Request;
use crate::components::{Avoidance, Delay, Drive, Footing, Occupant, Path};
use crate::map::GridTransform;
use crate::motion::character::MotionContext;
use crate::motion::occupants::Occupants;
use crate::motion::occupants::Order;

/// An occupant takes a link once no disc is nearer to its far end than this fraction of the sum of their radii.
const LANDING_GAP: f32 = 0.84;

/// How long an occupant pushes a disc without success, in steps, before the disc must take turns with it.
const PATIENCE: f32 = GO_ROUND / 2.0;
/// Discs within this many tiles of a waiting occupant queue with it.
const QUEUE: i32 = 2;

/// Adds the occupants that share a floor with discs, and returns the slots of those that need room to move.
///
/// An occupant moves once, after the discs, so it is given its room in the last part of their tick.
pub(super) fn gather(
    occupants: &Occupants,
    order: &Order,
    floors: &mut Floors,
    context: &MotionContext,
) -> Vec<(u32, u32)> {
    let (mut moving, seconds) = (Vec::new(), context.seconds);
    for own in order.iter(occupants) {
        let (character, body) = (&own.character, own.character.body);
        let Some(found) = context.maps.find(character.on_map) else {
            continue;
        };
        let granted = character.path.filter(|_| own.member.granted > 0);
        let link = (character.crossing.ends()).or_else(|| granted?.corridor.current_link());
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
            disc.set_precedence(character.intent.precedence);
            (disc.is_reserved, disc.is_guest) = (true, character.occupant.is_none());
            // A guest that is only returning home must not reset the standstill of the discs that it pushes.
            if let Some(own) = own
                .disc
                .filter(|_| disc.is_guest && !character.path.is_some_and(Path::is_on_its_way))
            {
                disc.progress = own.disc.progress;
            }
            // A disc that the occupant pushes without success inherits this lost time, and so comes to rest.
            disc.progress.lose(own.member.hindered);
            disc
        };
        let (here, far_end) = (
            place(character.floor.0),
            link.and_then(|(_, to)| Some((to, place(to.floor)?))),
        );
        if let Some((to, (floor, transform))) = far_end {
            // A copy at the far end of the link clears the place where the occupant will land. Guests follow the
            // reservations there instead, as a guest may have to pass before the occupant's turn comes.
            let mut disc = disc_at(transform.centre(to), transform);
            disc.is_guest = false;
            moving.push(floors.push(floor, character.entity, &disc, to));
        }
        let Some((floor, transform)) = here else {
            continue;
        };
        let position = body.position_at(character.crossing.standing(character.transform));
        let (mut disc, tile) = (disc_at(position, transform), transform.tile(position));
        if character.crossing.is_under_way() {
            floors.push(floor, character.entity, &disc, tile);
            continue;
        }
        disc.velocity = (character.moving.velocity * seconds).into();
        let speed = (body.max_speed(character.moving) * seconds).max(0.0);
        let (wanted, speed) = match (character.intent.drive, own.next_centre(&transform)) {
            (Drive::Thrown(velocity), _) => (velocity * seconds, velocity.length() * seconds),
            (_, Some(next)) => ((next - position).normalize_or_zero() * speed, speed),
            (_, None) => (Vec2::from(disc.velocity), speed),
        };
        if wanted != Vec2::ZERO {
            (disc.mode, disc.wanted, disc.max_speed) = (DiscMode::Straight, wanted.into(), speed);
        }
        let slot = floors.push(floor, character.entity, &disc, tile);
        moving.extend((wanted != Vec2::ZERO).then_some(slot));
        if character.record.delay == Some(Delay::Waiting)
            && own
                .disc
                .is_none_or(|own| !disc.is_guest || own.effort.is_queuing)
        {
            for near in transform.cells(
                transform.offset(tile, (-QUEUE, -QUEUE)),
                UVec2::splat(2 * QUEUE as u32 + 1),
            ) {
                *floors[floor].queues.entry(near).or_default() |= disc.layers;
            }
        }
    }
    moving
}

/// Limits each occupant to the move for which the discs have left room. Discs that leave it no room must take turns.
pub(super) fn slow_down(
    occupants: &mut Occupants,
    floors: &Floors,
    moving: &[(u32, u32)],
    requests: &mut Vec<Request>,
    context: &mut MotionContext,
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
        let (is_slowed, hinderer) = if wanted > 0.0 {
            (
                made < 0.99 * wanted,
                disc.obstacle().map(|index| index as usize),
            )
        } else {
            let under = floor.discs.iter().position(is_under);
            (under.is_some(), under)
        };
        let entity = floor.entities[index];
        // The discs have left room only along its present step, and a guest must keep its distance as a disc.
        if disc.is_guest
            && let Ok(mut own) = occupants.get_mut(entity)
            && let Some(room) = own.way_to_turn(context)
        {
            own.member.limit_room(room);
        }
        let Some(mut own) = is_slowed
            .then(|| occupants.get_mut(entity).ok())
            .flatten()
            .filter(|own| {
                own.member.footing != Footing::Steered || own.character.intent.drive.is_thrown()
            })
        else {
            continue;
        };
        let (member, speed) = (
            &mut *own.member,
            own.character
                .intent
                .limits
                .map_or(0.0, |limits| limits.speed),
        );
        member.limit_room(made);
        // A disc that is pushed along, however slowly, is getting out of the way.
        let before = member.hindered;
        member.hindered = if made > speed / 16.0 {
            0.0
        } else {
            before + speed / member.shortest_step
        };
        let (Some(index), now) = (hinderer, member.hindered) else {
            continue;
        };
        if now >= GIVE_UP {
            own.note_wedged(Some(floor.entities[index]), context);
        } else if (now / PATIENCE).floor() > (before / PATIENCE).floor() {
            requests.push(Request {
                disc: floor.entities[index],
                hindered: Some(entity),
            });
        }
    }
}
