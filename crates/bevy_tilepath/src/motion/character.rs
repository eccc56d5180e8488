//! One tick of one character: its wanted motion, the constraints on that, and the writing of its components.

use bevy::ecs::query::QueryData;
use bevy::prelude::*;
use tilepath::NavPos;

use super::follow::{Follower, Intent, Progress};
use super::steer::{self, Steered};
use crate::components::{
    Body, CurrentTile, Mode, MovingBehaviour, NavFloor, OnMap, OrderEvent, OrderState, Path,
    Pathfinder, PathfindingPaused, StaleStatuses, Steering, VelocityOnly,
};
use crate::events::{AnyEvent, Arrived, EventBuffer, LinkTaken};
use crate::kinematics::{Limits, epsilon};
use crate::log_once::LogOnce;
use crate::map::{FloorView, MapLookup, NavMap, OFF_MAP, local_position};

const NO_SPEED: &str =
    "its `MovingBehaviour` has no speed or no force: set `max_speed` and `max_force` above 0";
const NO_PARENT_SIZE: &str =
    "its parent is scaled to nothing: give that a scale that is not zero or NaN";
const NOT_FINITE: &str =
    "its velocity, or the point that it was steered to, is not finite: give it numbers";

/// What all characters share in a tick.
pub(super) struct MotionContext<'a> {
    pub(super) maps: MapLookup<'a>,
    pub(super) seconds: f32,
    pub(super) events: &'a mut EventBuffer,
    pub(super) stale: &'a mut StaleStatuses,
    pub(super) log: &'a mut LogOnce,
}

#[derive(QueryData)]
#[query_data(mutable, contiguous(mutable))]
pub(super) struct Character {
    pub(super) entity: Entity,
    pub(super) body: &'static mut Body,
    pub(super) transform: &'static mut Transform,
    pub(super) moving: &'static mut MovingBehaviour,
    pub(super) floor: &'static mut NavFloor,
    pub(super) tile: &'static mut CurrentTile,
    pub(super) path: Option<&'static mut Path>,
    pub(super) pathfinder: &'static Pathfinder,
    pub(super) on_map: Option<&'static OnMap>,
    pub(super) paused: Has<PathfindingPaused>,
    pub(super) velocity_only: Has<VelocityOnly>,
    pub(super) is_child: Has<ChildOf>,
}

/// What a tick makes of a character, once the constraints have had their say.
struct Motion {
    position: Vec2,
    /// In units a second.
    velocity: Vec2,
    /// It may be off the map.
    tile: NavPos,
}

impl CharacterItem<'_, '_> {
    #[inline]
    pub(super) fn tick(mut self, context: &mut MotionContext) {
        let map = context.maps.find(self.on_map).map(|found| found.map);
        let pathfinder = self.pathfinder;
        if !matches!(self.body.mode, Mode::Walking(_)) {
            self.body.size = pathfinder.options.size();
            self.body.turn_distance = pathfinder.min_dist_to_move_next_target;
        }
        let view =
            map.map(|map| map.sized_floor_view(self.floor.0, &pathfinder.options, self.body.size));
        let (position, tile) = self.locate(view.as_ref());
        let has_tiles = self.path.as_deref().is_some_and(Path::has_tiles_left);
        // It, its parent or its map may have been moved.
        let is_displaced = !matches!(self.body.mode, Mode::New) && self.tile.0 != Some(tile);
        if is_displaced {
            self.body.note_push();
        }
        if matches!(self.body.mode, Mode::New) && has_tiles {
            // It has been loaded or copied in mid-walk.
            (self.body.mode, self.body.path_velocity) = (Mode::OnPath, Some(self.moving.velocity));
        }
        self.drop_non_finite(context);

        let follows = has_tiles && !self.paused && !self.moving.is_steering();
        let limits = self.limits(context, follows || self.moving.is_steering());
        let start = Motion {
            position,
            velocity: self.moving.velocity,
            tile,
        };
        let motion = match (map.zip(view.as_ref()), limits) {
            (Some((map, view)), Some(limits)) if follows => {
                self.follow_path(context, map, view, limits, start)
            }
            _ if follows || self.body.cannot_move => {
                self.body.mode = Mode::OnPath;
                Motion {
                    velocity: Vec2::ZERO,
                    ..start
                }
            }
            _ => self.move_freely(context.seconds, view.as_ref(), limits, start),
        };
        self.apply(&motion, position, map);
        if is_displaced && !follows && self.tile.0.is_some() {
            self.note_displacement(context);
        }
    }

    /// Where it is as the tick begins.
    #[inline]
    fn locate(&mut self, view: Option<&FloorView>) -> (Vec2, NavPos) {
        let (local, body) = (local_position(&self.transform), &mut *self.body);
        if std::mem::replace(&mut body.last_local, local) != local {
            body.note_push();
        }
        if body.parent.take_if(|_| !self.is_child).is_some() || self.velocity_only {
            body.invalidate();
        }
        let position = body.position(&self.transform);
        let tile = match (&body.mode, self.tile.0) {
            (Mode::Walking(_), Some(tile)) => tile,
            _ => view.map_or(OFF_MAP, |view| view.transform.tile(position)),
        };
        (position, tile)
    }

    #[inline]
    fn drop_non_finite(&mut self, context: &mut MotionContext) {
        let is_lost = |steering: Steering| !steering.point().is_finite();
        if !self.moving.velocity.is_finite() || self.moving.steering.is_some_and(is_lost) {
            self.moving.stop();
            self.warn(context, NOT_FINITE);
        }
    }

    /// Its limits, if it can move at all. If not, that is a fault for one that `must_move`.
    #[inline]
    fn limits(&mut self, context: &mut MotionContext, must_move: bool) -> Option<Limits> {
        let has_space = self.body.has_invertible_parent();
        let limits = Limits::new(
            self.moving.max_speed,
            self.moving.max_force,
            context.seconds,
        );
        let limits = limits.filter(|_| has_space);
        let cannot_move = must_move && limits.is_none();
        if std::mem::replace(&mut self.body.cannot_move, cannot_move) != cannot_move {
            context.stale.push(self.entity);
        }
        if cannot_move {
            self.warn(context, if has_space { NO_SPEED } else { NO_PARENT_SIZE });
        }
        limits
    }

    #[cold]
    fn warn(&self, context: &mut MotionContext, cause: &str) {
        let entity = self.entity;
        (context.log).warn(cause, format_args!("{entity} cannot move, as {cause}"));
    }

    #[inline]
    fn follow_path(
        &mut self,
        context: &mut MotionContext,
        map: &NavMap,
        view: &FloorView,
        limits: Limits,
        start: Motion,
    ) -> Motion {
        let (entity, seconds, body) = (self.entity, context.seconds, &mut *self.body);
        let path = self.path.as_mut().expect("it has tiles left");
        let before = path.state();
        let mut follower = Follower {
            path: path.reborrow(),
            map,
            view,
            limits,
            path_limit: body.path_limit,
            size: body.size,
            turn_distance: body.turn_distance,
            velocity_only: self.velocity_only,
            position: start.position,
            velocity: start.velocity * seconds,
            here: start.tile,
        };
        let progress = match follower.intent(&mut body.mode) {
            Intent::Walk(segment) => follower.walk(segment),
            Intent::Skid(velocity) => follower.skid(velocity),
            Intent::TakeLink => follower.take_link(seconds, self.pathfinder.link_pause),
            Intent::Stand => follower.stand(),
        };
        let mut motion = Motion {
            position: follower.position,
            velocity: follower.velocity / seconds,
            tile: follower.here,
        };
        if self.velocity_only {
            let velocity = (motion.position - start.position) / seconds;
            motion = Motion { velocity, ..start };
        }
        body.path_velocity = Some(motion.velocity);
        match progress {
            Progress::Walking => {}
            Progress::Skidding => body.mode = Mode::Skidding,
            Progress::Standing | Progress::Linked(_) => body.mode = Mode::OnPath,
        }
        if let Progress::Linked(to) = progress {
            let from = std::mem::replace(&mut motion.tile, to);
            let there = map.floor_view(to.floor, view.options);
            motion.position = there.transform.centre(to);
            self.floor.set_if_neq(NavFloor(to.floor));
            (context.events).push(AnyEvent::LinkTaken(LinkTaken { entity, from, to }));
        }
        if let (OrderState::Following(_), OrderState::Arrived(outcome)) = (before, path.state()) {
            let tile = motion.tile;
            context.events.push(AnyEvent::Arrived(Arrived {
                entity,
                outcome,
                tile,
            }));
        }
        if !matches!(progress, Progress::Walking) || before != path.state() {
            context.stale.push(entity);
        }
        motion
    }

    /// Moves as the game has steered it, coasts, or brakes.
    fn move_freely(
        &mut self,
        seconds: f32,
        view: Option<&FloorView>,
        limits: Option<Limits>,
        start: Motion,
    ) -> Motion {
        let wanted = self.wanted_free_motion(seconds, limits, start.position);
        let (mut position, mut velocity) = (start.position, wanted.velocity);
        if !self.velocity_only && velocity != Vec2::ZERO && self.body.has_invertible_parent() {
            position = match view.filter(|_| start.tile != OFF_MAP) {
                Some(view) => {
                    view.slide(position, velocity, self.moving.wall_margin, &mut velocity)
                }
                None => position + velocity,
            };
        }
        match self.moving.steering.filter(|_| wanted.reaches_point) {
            Some(Steering::Arrive(point)) if self.is_at(position, point) => {
                position = if self.velocity_only {
                    start.position
                } else {
                    point
                };
                (velocity, self.moving.steering) = (Vec2::ZERO, None);
            }
            Some(Steering::Seek(_)) => self.moving.steering = None,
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

    fn wanted_free_motion(
        &mut self,
        seconds: f32,
        limits: Option<Limits>,
        position: Vec2,
    ) -> Steered {
        let (moving, body) = (&*self.moving, &mut *self.body);
        let last = moving.velocity.clamp_length_max(moving.max_speed.max(0.0)) * seconds;
        let coasts = (self.path.as_ref()).is_none_or(|path| path.state() == OrderState::Cleared);
        (body.path_velocity)
            .take_if(|own| coasts || moving.is_steering() || *own != moving.velocity);
        let velocity = match (moving.steering.zip(limits), body.path_velocity) {
            (Some((steering, limits)), _) => return steer::steer(steering, position, last, limits),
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

    fn is_at(&self, position: Vec2, point: Vec2) -> bool {
        let slack = if self.velocity_only {
            self.pathfinder.min_dist_to_move_next_target
        } else {
            0.0
        };
        position.distance(point) <= slack.max(epsilon(point))
    }

    /// Writes only what has changed, so that the game's change detection sees no more.
    #[inline]
    fn apply(&mut self, motion: &Motion, start: Vec2, map: Option<&NavMap>) {
        if motion.position != start && motion.position.is_finite() {
            self.body.set_position(motion.position, &mut self.transform);
        }
        if self.moving.velocity != motion.velocity {
            self.moving.velocity = motion.velocity;
        }
        let is_on_map = matches!(self.body.mode, Mode::Walking(_))
            || map.is_some_and(|map| map.grid().contains(motion.tile));
        self.tile
            .set_if_neq(CurrentTile(is_on_map.then_some(motion.tile)));
    }

    /// Where the game has put it there may be a route.
    fn note_displacement(&mut self, context: &mut MotionContext) {
        if let Some(path) = self.path.as_mut().filter(|path| path.state().has_failed()) {
            path.handle(OrderEvent::Displaced);
            context.stale.push(self.entity);
        }
    }
}
