//! Motion off the path: as the game steers a character, coasting, or braking.

use bevy::prelude::*;
use tilepath::NavPos;

use super::character::{CharacterItem, Motion, MotionContext};
use super::steer::{self, Aim, Steered};
use crate::components::{Mode, OrderState, Steering};
use crate::crowd::slide_among_occupants;
use crate::kinematics::{Limits, epsilon};
use crate::map::{FloorView, OFF_MAP};

impl CharacterItem<'_, '_> {
    pub(super) fn move_freely(
        &mut self,
        context: &mut MotionContext,
        view: Option<&FloorView>,
        limits: Option<Limits>,
        start: Motion,
    ) -> Motion {
        let seconds = context.seconds;
        let aim = (self.moving.steering).map(|steering| self.aim(context, steering));
        let wanted = self.wanted_free_motion(aim, seconds, limits, start.position);
        let (mut position, mut velocity) = (start.position, wanted.velocity);
        if velocity != Vec2::ZERO && self.is_on_unloaded_chunk(context, start.tile) {
            velocity = Vec2::ZERO;
        }
        if velocity != Vec2::ZERO && self.body.has_invertible_parent() {
            let (agent, margin) = (
                self.member.and_then(|member| member.agent),
                self.moving.wall_margin,
            );
            let end = match (view.filter(|_| start.tile != OFF_MAP), agent) {
                (Some(view), Some(agent)) => slide_among_occupants(
                    context.crowds,
                    agent,
                    view,
                    position,
                    margin,
                    &mut velocity,
                ),
                (Some(view), None) if !self.velocity_only => {
                    view.slide(position, velocity, margin, &mut velocity)
                }
                _ => position + velocity,
            };
            position = if self.velocity_only { position } else { end };
        }
        match aim.filter(|_| wanted.reaches_point) {
            Some(Aim { point, stops: true }) if self.is_at(position, point) => {
                position = if self.velocity_only {
                    start.position
                } else {
                    point
                };
                (velocity, self.moving.steering) = (Vec2::ZERO, None);
            }
            Some(Aim { stops: false, .. }) => self.moving.steering = None,
            _ => {}
        }
        // Converting to ticks and back must not wear away a velocity that the game has set.
        let is_unchanged = velocity == start.velocity * seconds;
        let velocity = if is_unchanged {
            start.velocity
        } else {
            velocity / seconds
        };
        self.body.path_velocity = self.body.path_velocity.map(|_| velocity);
        let is_still =
            wanted.velocity == Vec2::ZERO && !wanted.reaches_point && !self.moving.is_steering();
        self.body.mode = if is_still { Mode::Resting } else { Mode::Free };
        Motion {
            position,
            velocity,
            tile: view.map_or(OFF_MAP, |view| view.transform.tile(position)),
        }
    }

    pub(super) fn aim(&self, context: &MotionContext, steering: Steering) -> Aim {
        let point = match steering {
            Steering::Seek(point) | Steering::Arrive(point) => (context.maps.find(self.on_map))
                .map_or(point, |found| found.map.project_game(point, self.floor.0)),
            Steering::Seek3d(point) | Steering::Arrive3d(point) => {
                self.body.plane().project(point).xy()
            }
        };
        let stops = steering.stops();
        Aim { point, stops }
    }

    /// Off any other map it may go where it likes, but here it would cross walls that are only not loaded.
    pub(super) fn is_on_unloaded_chunk(&self, context: &MotionContext, tile: NavPos) -> bool {
        let found = context.maps.find(self.on_map);
        found.is_some_and(|found| {
            found.map.changes.is_streamed(self.floor.0) && !found.map.grid().contains(tile)
        })
    }

    fn wanted_free_motion(
        &mut self,
        aim: Option<Aim>,
        seconds: f32,
        limits: Option<Limits>,
        position: Vec2,
    ) -> Steered {
        let (moving, body) = (&*self.moving, &mut *self.body);
        let last = moving
            .velocity
            .clamp_length_max(body.max_speed(moving).max(0.0))
            * seconds;
        let coasts = (self.path.as_ref()).is_none_or(|path| path.state() == OrderState::Cleared);
        (body.path_velocity)
            .take_if(|own| coasts || moving.is_steering() || *own != moving.velocity);
        let velocity = match (aim.zip(limits), body.path_velocity) {
            (Some((aim, limits)), _) => return steer::steer(aim, position, last, limits),
            // Speed that only its path gave it is braked away.
            (None, Some(_)) => limits.map_or(Vec2::ZERO, |limits| {
                last.move_towards(Vec2::ZERO, limits.acceleration)
            }),
            (None, None) => last,
        };
        Steered {
            velocity,
            reaches_point: false,
        }
    }

    pub(super) fn is_at(&self, position: Vec2, point: Vec2) -> bool {
        let slack = if self.velocity_only {
            self.pathfinder.min_dist_to_move_next_target
        } else {
            0.0
        };
        position.distance(point) <= slack.max(epsilon(point))
    }
}
