//! Tells each crowd how far its occupants have got, and asks for their next steps.

use bevy::prelude::*;
use tilepath::CrowdAgentId;

use super::crowds::{Crowds, MapCrowd};
use super::member::{Member, MemberItem, Output};
use super::routes;
use crate::components::{Control, Delay, Mode, Via};
use crate::map::NavMap;

/// A step is finished when the follower says so, and not by rounding.
const ALMOST_ONE: f32 = 0.9999;

pub(crate) fn report_progress(
    mut members: Query<Member>,
    maps: Query<&NavMap>,
    mut crowds: ResMut<Crowds>,
    mut output: Output,
    time: Res<Time>,
) {
    for mut member in &mut members {
        let is_walking = member.member.is_moving && member.member.control == Control::Crowd;
        let Some(agent) = member.member.agent.filter(|_| is_walking) else {
            continue;
        };
        let (crowd, id) = (crowds.of(agent), agent.id);
        if member.has_reached_a_centre()
            && let Ok(map) = maps.get(agent.map)
        {
            member.finish_steps(crowd, id, map, &mut output);
        }
        let is_blocked = matches!(member.member.delay, Some(Delay::Blocked(_)));
        if let Mode::Walking(segment) = &member.body.mode
            && member.member.progress >= 0.0
            && member.member.step_length > 0.0
        {
            let done = 1.0 - segment.remaining / member.member.step_length;
            let delay = (segment.speed == 0.0).then_some(Delay::Waiting);
            member.member.progress = done.clamp(0.0, ALMOST_ONE);
            crowd.set_progress(id, member.member.progress);
            if !is_blocked {
                member.set_delay(delay, &mut output);
            }
        } else if member.member.is_moving && !is_blocked {
            // At a link it is held up only once its own pause is over.
            let is_held = member.body.path_limit == 0.0;
            member.set_delay(is_held.then_some(Delay::Waiting), &mut output);
        }
        if let Some(limits) = member.limits(time.delta_secs()) {
            member.request_steps(crowd, id, limits);
        }
    }
}

impl MemberItem<'_, '_> {
    #[inline]
    fn has_reached_a_centre(&self) -> bool {
        self.steps.next > usize::from(self.member.progress >= 0.0) || self.has_taken_link()
    }

    /// The follower leaves the far end of a link as its current tile, to be reached by a step of no length.
    #[inline]
    fn has_taken_link(&self) -> bool {
        self.member.step_length == 0.0
            && self.steps.next == 1
            && self.member.granted > 0
            && self.steps.via(1) == Via::Step
    }

    fn finish_steps(
        &mut self,
        crowd: &mut MapCrowd,
        id: CrowdAgentId,
        map: &NavMap,
        output: &mut Output,
    ) {
        let steps = self.steps.next - 1 + usize::from(self.has_taken_link());
        let finished = crowd.set_progress(id, steps as f32);
        if finished as usize != steps {
            self.body.invalidate();
        }
        self.member.progress = 0.0;
        self.copy_steps(crowd, id, map);
        let is_seen = self.path.last_changed() == self.member.path_changed;
        // A path that the crowd has yet to take up may lead elsewhere.
        if is_seen && finished > 0 {
            routes::advance(&mut self.path, finished);
            if !self.path.vias.is_empty() {
                output.stale.push(self.entity);
            }
        }
        if is_seen && !self.member.is_moving {
            self.read_state(crowd, id, output);
        }
        if is_seen {
            self.note_path_seen();
        }
    }
}
