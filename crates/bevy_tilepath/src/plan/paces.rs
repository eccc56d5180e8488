//! Slows down the characters that keep pace with a moving target, and the members of a group that has a common pace.

use bevy::ecs::entity::EntityIndexSet;
use bevy::platform::collections::HashMap;
use bevy::prelude::*;
use tilepath::NavPos;

use super::dirty::DirtyList;
use crate::components::{Body, MovingBehaviour, Planner, TargetPos};

/// A new pace is applied only if it differs by this fraction, because each change makes the character's movement be
/// recomputed.
const CHANGE: f32 = 0.01;

/// The characters whose group has a common pace.
#[derive(Resource, Default)]
pub(super) struct Marchers(EntityIndexSet);

/// The key that identifies a character's group, if its order has a common pace.
fn group_of(target: &TargetPos) -> Option<(Option<NavPos>, u64, u32)> {
    let (centre, pace) = match target.slot() {
        Some(slot) => (Some(slot.centre), slot.pace),
        None => (None, target.group?.pace),
    };
    Some((
        centre,
        target.group.map_or(0, |group| group.settings),
        pace?.to_bits(),
    ))
}

pub(super) fn set_paces(
    mut characters: Query<(&TargetPos, &Planner, &MovingBehaviour, &mut Body)>,
    dirty: Res<DirtyList>,
    mut marchers: ResMut<Marchers>,
) {
    for &entity in dirty.iter() {
        let Ok((target, planner, _, mut body)) = characters.get_mut(entity) else {
            continue;
        };
        let chase = planner.chase.as_deref();
        if chase.is_some_and(|chase| {
            chase.has_moved && chase.is_near && (chase.zone.is_some() || chase.ahead.is_some())
        }) {
            body.invalidate();
        }
        if group_of(target).is_some() {
            marchers.0.insert(entity);
        } else {
            // The terrain factor will multiply this pace, so divide it out: the pace must match the target's actual
            // speed.
            let pace = chase
                .and_then(|chase| chase.pace)
                .map(|pace| pace / body.speed_factor);
            if !pace
                .zip(body.pace)
                .is_some_and(|(new, old)| (new - old).abs() < CHANGE * old)
            {
                set_pace(&mut body, pace);
            }
        }
    }
    let mut slowest = HashMap::<_, f32>::new();
    marchers.0.retain(|&entity| {
        let member = characters
            .get(entity)
            .ok()
            .and_then(|(target, _, moving, _)| Some((group_of(target)?, moving.max_speed)));
        if let Some((group, speed)) = member.filter(|&(_, speed)| speed > 0.0) {
            slowest
                .entry(group)
                .and_modify(|least| *least = least.min(speed))
                .or_insert(speed);
        }
        member.is_some()
    });
    for &entity in &marchers.0 {
        if let Ok((target, .., mut body)) = characters.get_mut(entity) {
            set_pace(
                &mut body,
                group_of(target).and_then(|group| slowest.get(&group).copied()),
            );
        }
    }
}

fn set_pace(body: &mut Mut<Body>, pace: Option<f32>) {
    if body.pace != pace {
        body.pace = pace;
        body.invalidate();
    }
}
