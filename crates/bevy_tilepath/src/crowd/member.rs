//! An occupant as the crowd's systems meet it, and what they all do with one.

use bevy::ecs::query::QueryData;
use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use tilepath::{Crowd, CrowdAgentId, CrowdState, RouteOutcome};

use super::crowds::MapCrowd;
use super::routes;
use crate::components::{
    Body, Control, CrowdMember, Delay, GrantedSteps, MovingBehaviour, OrderEvent, OrderState, Path,
    StaleStatuses, SteeredLast, Via,
};
use crate::events::{AnyEvent, Arrived, EventBuffer, PathBlocked};
use crate::kinematics::Limits;
use crate::map::{GridTransform, NavMap};

/// The steps that it may hold beyond those of two ticks. One that needs more to brake in goes more slowly, rather
/// than keep others from a long stretch of tiles.
const MAX_STEPS_AHEAD: f32 = 3.0;

#[derive(QueryData)]
#[query_data(mutable)]
pub(crate) struct Member {
    pub(super) entity: Entity,
    pub(super) member: &'static mut CrowdMember,
    pub(super) steps: &'static mut GrantedSteps,
    pub(super) steered_last: &'static mut SteeredLast,
    pub(super) path: &'static mut Path,
    pub(super) body: &'static mut Body,
    pub(super) moving: &'static MovingBehaviour,
}

#[derive(SystemParam)]
pub(crate) struct Output<'w> {
    events: ResMut<'w, EventBuffer>,
    pub(super) stale: ResMut<'w, StaleStatuses>,
}

impl MemberItem<'_, '_> {
    pub(super) fn grid_transform(&self, map: &NavMap, floor: u16) -> GridTransform {
        (map.grid_transform(floor)).for_footprint(UVec2::splat(self.body.size))
    }

    /// Whether its `Path` shows its route in the crowd. If not, it keeps the route that it will take up again.
    pub(super) fn is_routed(&self) -> bool {
        self.member.control == Control::Crowd && !self.member.paused
    }

    #[inline]
    pub(super) fn limits(&self, seconds: f32) -> Option<Limits> {
        self.body.limits(self.moving, seconds)
    }

    /// Whether the game is steering it. As for any character, a velocity counts only where no route is being walked.
    #[inline]
    pub(super) fn is_steered(&self) -> bool {
        let velocity = self.moving.velocity;
        let has_own_velocity = velocity != Vec2::ZERO && self.body.path_velocity != Some(velocity);
        self.moving.is_steering()
            || has_own_velocity && (self.member.paused || !self.path.is_on_its_way())
    }

    /// Leaves it idle in the crowd, where its granted steps end.
    pub(super) fn stop_asking(&mut self, crowd: &mut Crowd, id: CrowdAgentId) {
        self.member.has_route = false;
        crowd.request_steps(id, 0);
        crowd.clear_route(id);
    }

    /// Copies its granted steps from the crowd, for the follower.
    pub(super) fn copy_steps(&mut self, crowd: &Crowd, id: CrowdAgentId, map: &NavMap) {
        let (steps, member) = (&mut self.steps.0, &mut *self.member);
        steps.truncate(0);
        steps.tiles.extend(crowd.position(id));
        crowd
            .steps(id)
            .for_each(|step| steps.push(step.to(), step.is_link()));
        steps.next = usize::from(member.progress >= 0.0);
        member.granted = steps.tiles.len() as u32 - 1;
        member.is_moving = steps.has_tiles_left();
        member.step_length = match steps.tiles[..] {
            [from, to, ..] if steps.via(1) == Via::Step => {
                let transform = map.grid_transform(from.floor);
                transform.centre(from).distance(transform.centre(to))
            }
            _ => 0.0,
        };
    }

    /// Asks for the steps that it could not brake before in the next tick.
    #[inline]
    pub(super) fn request_steps(&self, crowd: &mut Crowd, id: CrowdAgentId, limits: Limits) {
        let member = &*self.member;
        let ahead = limits.lookahead() / member.shortest_step;
        let ahead = ahead.min(MAX_STEPS_AHEAD + 2.0 * member.speed);
        crowd.request_steps(
            id,
            ((member.progress.max(0.0) + ahead) as u32).saturating_add(1),
        );
    }

    /// Takes in its state in the crowd: arrival, a broken route, a wait, or a block.
    pub(super) fn read_state(&mut self, crowd: &MapCrowd, id: CrowdAgentId, output: &mut Output) {
        let Some(state) = crowd.state(id).filter(|_| self.is_routed()) else {
            return self.set_delay(None, output);
        };
        let entity = self.entity;
        match (state, self.path.state()) {
            (CrowdState::Arrived | CrowdState::ArrivedNearby, OrderState::Following(found))
                if !self.member.is_moving =>
            {
                let is_nearby = state == CrowdState::ArrivedNearby;
                let outcome = if is_nearby {
                    RouteOutcome::Partial
                } else {
                    found
                };
                let tile = self.steps.tiles[0];
                self.path.handle(OrderEvent::ReachedEnd);
                self.path.next = self.path.tiles.len();
                output.events.push(AnyEvent::Arrived(Arrived {
                    entity,
                    outcome,
                    tile,
                }));
                output.stale.push(entity);
            }
            (CrowdState::NoRoute, _) if self.member.has_route => {
                self.member.has_route = false;
                routes::lose_route(&mut self.path);
                output.stale.push(entity);
            }
            (CrowdState::Blocked { by }, _) if self.member.delay != Some(Delay::Blocked(by)) => {
                if let Some(blocker) = crowd.entity(by).filter(|_| self.path.is_on_its_way()) {
                    output
                        .events
                        .push(AnyEvent::Blocked(PathBlocked { entity, blocker }));
                }
            }
            _ => {}
        }
        let delay = match state {
            CrowdState::Waiting => Some(Delay::Waiting),
            CrowdState::Blocked { by } => Some(Delay::Blocked(by)),
            // Whether one with granted steps is held up shows only as it moves.
            _ => (self.member.delay)
                .filter(|&delay| delay == Delay::Waiting && self.member.is_moving),
        };
        self.set_delay(delay, output);
    }

    #[inline]
    pub(super) fn set_delay(&mut self, delay: Option<Delay>, output: &mut Output) {
        if std::mem::replace(&mut self.member.delay, delay) != delay {
            output.stale.push(self.entity);
        }
    }

    /// Notes that the crowd knows its `Path` as it now is.
    #[inline]
    pub(super) fn note_path_seen(&mut self) {
        self.member.path_changed = self.path.last_changed();
    }
}
