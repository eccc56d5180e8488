//! Keeps occupants apart where reservations cannot.
//!
//! Reservations keep occupants 0.7 tiles apart only if each began its step when the crowd allowed it. That is not true
//! of an occupant that the game has put between two centres, or that has had to turn round. Until such an occupant is
//! on a centre again, its distance from its neighbours is checked.

use bevy::ecs::entity::EntityIndexSet;
use bevy::prelude::*;

use super::{Crowds, MemberReadOnlyItem, Occupants};
use crate::components::Footing;
use crate::map::GridTransform;
use crate::motion::character::MotionContext;

/// No move may reduce a gap to less than `LEAST_GAP`. A gap below `OVERLAP` means that the game has put two occupants
/// on top of each other, and they may pass through each other to separate. Both are in tiles.
const LEAST_GAP: f32 = 0.69;
const OVERLAP: f32 = 0.6;
/// The number of bisections that find the room for a move.
const HALVINGS: i32 = 8;

/// An occupant's position, its longest possible move in this tick, and its move at its current velocity.
struct Mover {
    position: Vec2,
    size: u32,
    most: Vec2,
    likely: Vec2,
}

pub(super) fn keep_apart(
    unsettled: &EntityIndexSet,
    occupants: &mut Occupants,
    crowds: &mut Crowds,
    context: &mut MotionContext,
) {
    for &entity in unsettled {
        let Some((agent, crowd)) = occupants
            .get(entity)
            .ok()
            .and_then(|own| own.member.agent)
            .and_then(|agent| Some((agent, crowds.of(agent.map)?)))
        else {
            continue;
        };
        let near: Vec<_> = crowd
            .neighbours(agent.id)
            .into_iter()
            .filter_map(|id| crowd.entity(id))
            .collect();
        if near.is_empty()
            && let Ok(mut own) = occupants.get_mut(entity)
        {
            // Any occupant that comes near later is kept apart by the crowd's reservations.
            own.member.is_unsettled &= own.member.footing != Footing::Steps;
        }
        for pair in near
            .into_iter()
            .flat_map(|other| [[entity, other], [other, entity]])
        {
            let Some((room, is_standoff)) = occupants
                .get_many(pair)
                .ok()
                .and_then(|pair| room(pair, context))
            else {
                continue;
            };
            let Ok(mut pair) = occupants.get_many_mut(pair) else {
                continue;
            };
            // In a standoff, one occupant turns back or walks to another centre. If neither can do so, they brush past
            // each other.
            let others = [1, 0].map(|index| pair[index].character.start(context).position);
            if !is_standoff
                || pair.iter_mut().any(|own| {
                    !std::mem::replace(&mut own.member.has_turned_back, true)
                        && own.turn_back(crowd, context)
                })
                || pair
                    .iter_mut()
                    .zip(others)
                    .any(|(own, other)| own.centre_elsewhere(crowd, other, context))
            {
                pair[0].member.limit_room(room);
            }
        }
    }
}

/// How far the first occupant may move, if the second is in its way, and whether the two are deadlocked.
fn room(pair: [MemberReadOnlyItem; 2], context: &MotionContext) -> Option<(f32, bool)> {
    let first = &pair[0].character;
    let transform = context
        .maps
        .find(first.on_map)?
        .map
        .grid_transform(first.floor.0);
    if pair[0].member.footing == Footing::Steered || first.floor != pair[1].character.floor {
        return None;
    }
    let [own, other] = pair.map(|own| Mover::new(&own, &transform, context.seconds));
    let gap = |own_move: Vec2, other_move: Vec2| {
        let offset = own.position + own_move - other.position - other_move;
        let offset = if transform.is_hex() {
            offset / transform.shortest_step()
        } else {
            transform.to_axial(offset)
        };
        (offset.abs() - (own.size + other.size - 2) as f32 / 2.0)
            .max(Vec2::ZERO)
            .length()
    };
    let now = gap(Vec2::ZERO, Vec2::ZERO);
    let is_leaving = gap(Vec2::ZERO, other.most) > now;
    let other_move = if is_leaving { other.likely } else { other.most };
    let least = gap(Vec2::ZERO, other_move).min(LEAST_GAP);
    let fits = |share: f32| gap(own.most * share, other_move) >= least;
    if now < OVERLAP || fits(1.0) {
        return None;
    }
    let halves = (1..=HALVINGS).map(|place| 1.0 / (1 << place) as f32);
    let share = halves.fold(0.0, |share, half| {
        if fits(share + half) {
            share + half
        } else {
            share
        }
    });
    Some((
        own.most.length() * share,
        share == 0.0 && own.likely == Vec2::ZERO && other.likely == Vec2::ZERO && !is_leaving,
    ))
}

impl Mover {
    fn new(own: &MemberReadOnlyItem, transform: &GridTransform, seconds: f32) -> Self {
        let (character, body) = (&own.character, own.character.body);
        let (position, transform) = (
            body.position_at(character.crossing.standing(character.transform)),
            transform.for_footprint(UVec2::splat(body.size)),
        );
        let (likely, speed) = (
            character.moving.velocity * seconds,
            character.intent.limits.map_or(0.0, |limits| limits.speed),
        );
        let most = own
            .next_centre(&transform)
            .map_or(likely, |centre| (centre - position).clamp_length_max(speed));
        let likely = most.clamp_length_max(likely.dot(most.normalize_or_zero()).max(0.0));
        Self {
            position,
            size: body.size,
            most,
            likely,
        }
    }
}
