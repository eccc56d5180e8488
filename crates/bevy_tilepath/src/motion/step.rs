//! One tick of a character that `glide` could not settle: reads its components, picks how it moves, and writes them back.

use bevy::ecs::query::QueryData;
use bevy::prelude::*;
use tilepath::{NavPos, RouteOutcome};

use super::body::{Body, Mode};
use super::follow::{Follower, Progress};
use super::pace::Pace;
use super::rail::blur;
use crate::character::{Phase, Steering};
use crate::map::{Atlas, NOWHERE};
use crate::{
    CurrentTile, MovingBehaviour, NavFloor, NavMap, OnMap, Path, PathState, PathStatus, Pathfinder,
    PathfindingPaused, VelocityOnly,
};

const NO_PACE: &str =
    "its `MovingBehaviour` has no speed or no force: set `max_speed` and `max_force` above 0";
const NO_ROOM: &str = "its parent is scaled to nothing: give that a scale that is not zero or NaN";
const NO_NUMBER: &str =
    "its velocity, or the point that it was steered to, is not finite: give it numbers";

pub(super) struct Tick<'a> {
    pub(super) atlas: Atlas<'a>,
    pub(super) seconds: f32,
    pub(super) news: &'a mut Vec<(Entity, News)>,
}

pub(super) enum News {
    Arrived(RouteOutcome, NavPos),
    Linked(NavPos, NavPos),
    Fault(&'static str),
}

#[derive(QueryData)]
#[query_data(mutable)]
pub(super) struct Character {
    entity: Entity,
    body: &'static mut Body,
    transform: &'static mut Transform,
    moving: &'static mut MovingBehaviour,
    floor: &'static mut NavFloor,
    tile: &'static mut CurrentTile,
    path: Option<&'static mut Path>,
    status: Option<&'static mut PathStatus>,
    pathfinder: &'static Pathfinder,
    on_map: Option<&'static OnMap>,
    paused: Has<PathfindingPaused>,
    velocity_only: Has<VelocityOnly>,
    is_child: Has<ChildOf>,
}

impl CharacterItem<'_, '_> {
    fn place(&mut self, position: Vec2) {
        self.body.place(position, &mut self.transform);
    }

    pub(super) fn step(mut self, tick: &mut Tick) {
        let map = tick.atlas.find(self.on_map).map(|sheet| sheet.map);
        let (local, body) = (self.transform.translation.xy(), &mut *self.body);
        let pushed = std::mem::replace(&mut body.placed, local) != local || self.floor.is_changed();
        let was_paused = std::mem::replace(&mut body.paused, self.paused);
        body.parent.take_if(|_| !self.is_child);
        let position = body.to_world(local);
        let has_path = self
            .path
            .as_ref()
            .is_some_and(|path| path.phase == Phase::Following);
        if matches!(body.mode, Mode::New) && has_path {
            body.driven = Some(self.moving.velocity);
        }
        let displaced = self.is_displaced(map, position);
        self.drop_nonsense(tick);

        let follows = has_path && !self.paused && !self.moving.is_steering();
        let pace = Pace::new(&self.moving, tick.seconds).filter(|_| self.body.has_room());
        let is_stuck = pace.is_none() && (follows || self.moving.is_steering());
        if is_stuck {
            self.tell(
                tick,
                News::Fault(if self.body.has_room() {
                    NO_PACE
                } else {
                    NO_ROOM
                }),
            );
        }
        let here = match (map, pace) {
            (Some(map), Some(pace)) if follows => {
                let strayed = pushed || displaced || was_paused || self.body.driven.is_none();
                Some(self.follow(tick, map, pace, position, strayed))
            }
            _ if follows || is_stuck => self.stand(map, position),
            _ => self.roam(tick, map, pace, position),
        };
        self.note_tile(
            here.filter(|&here| map.is_some_and(|map| map.grid().contains(here))),
            displaced && !follows,
        );
        if let (Some(path), Some(status)) = (&self.path, &mut self.status)
            && !status.state.is_held()
        {
            let state = if is_stuck {
                PathState::CannotMove
            } else {
                PathState::of(path)
            };
            let searching = status.searching || path.stale;
            status.set_if_neq(PathStatus { state, searching });
        }
    }

    fn tell(&self, tick: &mut Tick, news: News) {
        tick.news.push((self.entity, news));
    }

    fn drop_nonsense(&mut self, tick: &mut Tick) {
        let is_lost = |steering: Steering| !steering.point().is_finite();
        if !self.moving.velocity.is_finite() || self.moving.steering.is_some_and(is_lost) {
            self.moving.stop();
            self.tell(tick, News::Fault(NO_NUMBER));
        }
    }

    fn set_velocity(&mut self, velocity: Vec2) {
        if self.moving.velocity != velocity {
            self.moving.velocity = velocity;
        }
    }

    fn tile_at(&self, map: &NavMap, position: Vec2) -> NavPos {
        map.ground(self.floor.0, &self.pathfinder.options)
            .frame
            .tile(position)
    }

    /// Whether it is not in the tile that the last tick left it in, as it, its parent or its map has been moved.
    fn is_displaced(&self, map: Option<&NavMap>, position: Vec2) -> bool {
        let is_elsewhere = |map| self.tile.0 != Some(self.tile_at(map, position));
        !matches!(self.body.mode, Mode::Rolling(_) | Mode::New) && map.is_some_and(is_elsewhere)
    }

    fn note_tile(&mut self, here: Option<NavPos>, displaced: bool) {
        self.tile.set_if_neq(CurrentTile(here));
        // Where the game has put it there may be a route.
        if displaced
            && here.is_some()
            && let Some(path) = &mut self.path
            && path.has_failed()
        {
            path.stale = true;
        }
    }

    fn stand(&mut self, map: Option<&NavMap>, position: Vec2) -> Option<NavPos> {
        self.set_velocity(Vec2::ZERO);
        self.body.mode = Mode::Loose;
        map.map(|map| self.tile_at(map, position))
    }

    /// Follows its path, and returns the tile that it ends in.
    fn follow(
        &mut self,
        tick: &mut Tick,
        map: &NavMap,
        pace: Pace,
        start: Vec2,
        strayed: bool,
    ) -> NavPos {
        let ground = map.ground(self.floor.0, &self.pathfinder.options);
        let mode = self.body.mode;
        let from = match (mode, self.tile.0) {
            (Mode::Rolling(_), Some(tile)) => tile,
            _ => ground.frame.tile(start),
        };
        let Some(path) = &mut self.path else {
            return from;
        };
        let mut follower = Follower {
            path: path.reborrow(),
            pathfinder: self.pathfinder,
            ground,
            pace,
            seconds: tick.seconds,
            velocity_only: self.velocity_only,
            position: start,
            velocity: self.moving.velocity,
            here: from,
        };
        let progress = follower.tick(mode, strayed);
        let Follower {
            position,
            mut velocity,
            mut here,
            ..
        } = follower;
        let arrival = path.outcome.filter(|_| path.has_route() && !path.stale);
        if self.velocity_only {
            (velocity, here) = ((position - start) / tick.seconds, from);
        } else if position != start {
            self.place(position);
        }
        self.set_velocity(velocity);
        (self.body.mode, self.body.driven) = (Mode::Loose, Some(velocity));
        match (progress, arrival) {
            (Progress::Going(mode), _) => self.body.mode = mode,
            (Progress::Ended, Some(outcome)) => self.tell(tick, News::Arrived(outcome, here)),
            (Progress::Ended, None) => {}
            (Progress::Linked(to), _) => return self.take_link(tick, map, here, to),
        }
        here
    }

    fn take_link(&mut self, tick: &mut Tick, map: &NavMap, from: NavPos, to: NavPos) -> NavPos {
        self.place(
            map.ground(to.floor, &self.pathfinder.options)
                .frame
                .centre(to),
        );
        self.floor.set_if_neq(NavFloor(to.floor));
        self.tell(tick, News::Linked(from, to));
        to
    }

    /// Moves as the game has steered it, and returns the tile that it ends in.
    fn roam(
        &mut self,
        tick: &mut Tick,
        map: Option<&NavMap>,
        pace: Option<Pace>,
        start: Vec2,
    ) -> Option<NavPos> {
        let (stride, reaches) = self.own_stride(tick.seconds, pace, start);
        let (mut position, mut velocity) = (start, stride / tick.seconds);
        if !self.velocity_only && stride != Vec2::ZERO && self.body.has_room() {
            let ground = map.map(|map| map.ground(self.floor.0, &self.pathfinder.options));
            position = match ground.filter(|ground| ground.frame.tile(start) != NOWHERE) {
                Some(ground) => ground.slide(start, stride, self.moving.wall_margin, &mut velocity),
                None => start + stride,
            };
        }
        match self.moving.steering {
            Some(Steering::Arrive(point)) if reaches && self.has_reached(position, point) => {
                position = if self.velocity_only { start } else { point };
                (velocity, self.moving.steering) = (Vec2::ZERO, None);
            }
            Some(Steering::Seek(_)) if reaches => self.moving.steering = None,
            _ => {}
        }
        if position != start && position.is_finite() {
            self.place(position);
        }
        // Converting to a stride and back must not wear away a velocity that the game has set.
        if velocity * tick.seconds != self.moving.velocity * tick.seconds {
            self.moving.velocity = velocity;
        }
        self.body.driven = self.body.driven.map(|_| self.moving.velocity);
        let is_still = stride == Vec2::ZERO && !self.moving.is_steering();
        self.body.mode = if is_still && !reaches {
            Mode::Resting
        } else {
            Mode::Loose
        };
        map.map(|map| self.tile_at(map, position))
    }

    /// This tick's stride, and whether it reaches the point that the character is steered to.
    fn own_stride(&mut self, seconds: f32, pace: Option<Pace>, position: Vec2) -> (Vec2, bool) {
        let (moving, body) = (&*self.moving, &mut *self.body);
        let last = moving.velocity.clamp_length_max(moving.max_speed.max(0.0)) * seconds;
        let coasts = self
            .path
            .as_ref()
            .is_none_or(|path| path.phase == Phase::Cleared);
        body.driven
            .take_if(|driven| coasts || moving.is_steering() || *driven != moving.velocity);
        match (moving.steering.zip(pace), body.driven) {
            (Some((steering, pace)), _) => steering.stride(position, last, pace),
            // Speed that only its path gave it is braked away.
            (None, Some(_)) => (
                pace.map_or(Vec2::ZERO, |pace| last.move_towards(Vec2::ZERO, pace.gain)),
                false,
            ),
            (None, None) => (last, false),
        }
    }

    fn has_reached(&self, position: Vec2, point: Vec2) -> bool {
        let slack = if self.velocity_only {
            self.pathfinder.min_dist_to_move_next_target
        } else {
            0.0
        };
        position.distance(point) <= slack.max(blur(point))
    }
}
