//! Runs each crowd's solver, and hands its steps and limits to the follower.

use bevy::platform::time::Instant;
use bevy::prelude::*;

use super::crowds::Crowds;
use super::member::{Member, Output};
use super::routes;
use crate::components::{Body, Control, CrowdMember, Mode};
use crate::map::NavMap;
use crate::search::BudgetUsage;

pub(crate) fn grant_steps(
    mut members: Query<Member>,
    maps: Query<&NavMap>,
    mut crowds: ResMut<Crowds>,
    mut usage: ResMut<BudgetUsage>,
    mut output: Output,
    time: Res<Time>,
) {
    if crowds.is_empty() || time.delta_secs() <= 0.0 {
        return;
    }
    let (began, mut left, mut count) = (Instant::now(), usage.for_crowds(), crowds.len() as u32);
    for (&entity, crowd) in crowds.iter_mut() {
        let Ok(map) = maps.get(entity) else { continue };
        let used = crowd.update(map.grid(), left.div_ceil(count));
        (left, count) = (left - used, count - 1);
        usage.charge(used);
        for change in crowd.changes() {
            let id = change.agent();
            let Some(mut member) = crowd
                .entity(id)
                .and_then(|entity| members.get_mut(entity).ok())
            else {
                continue;
            };
            if member.member.control == Control::Crowd {
                if change.revoked() && member.member.progress >= 0.0 {
                    (member.member.progress, member.steps.link_wait) = (crowd.progress(id), 0.0);
                }
                member.copy_steps(crowd, id, map);
                member.body.invalidate();
            }
            if change.rerouted() && member.is_routed() && !member.is_steered() {
                routes::show_route(&mut member.path, crowd, id);
            }
            member.read_state(crowd, id, &mut output);
            member.note_path_seen();
        }
    }
    for member in &mut members {
        set_path_limit(member.body, &member.member, &mut crowds);
    }
    usage.time += began.elapsed();
}

/// Turns the crowd's limit, in steps, into the follower's, in world units.
#[inline]
fn set_path_limit(mut body: Mut<Body>, member: &CrowdMember, crowds: &mut Crowds) {
    let Some(agent) = member
        .agent
        .filter(|_| member.is_moving && member.control == Control::Crowd)
    else {
        return;
    };
    let limit = crowds.of(agent).limit(agent.id);
    body.path_limit = if limit >= member.granted as f32 {
        // The follower stops at the end of its steps anyway.
        f32::MAX
    } else if member.progress < 0.0 {
        // It first walks to the centre that its steps start from, which takes a tick to measure.
        match &body.mode {
            Mode::Walking(segment) => segment.remaining,
            _ => 0.0,
        }
    } else if member.step_length == 0.0 {
        // A link has no length, and is taken at any limit above 0.
        if limit >= 1.0 { f32::MIN_POSITIVE } else { 0.0 }
    } else {
        let in_first = (limit.min(1.0) - member.progress).max(0.0) * member.step_length;
        in_first + (limit - 1.0).max(0.0) * member.shortest_step
    };
}
