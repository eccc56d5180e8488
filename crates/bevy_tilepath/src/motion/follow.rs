//! The path follower: what a character wants to do on its path in this tick, and the doing of it.
//!
//! Time is in ticks here, so a velocity is the displacement of one tick.

use bevy::prelude::*;
use tilepath::NavPos;

use crate::components::{Mode, OrderEvent, Path, TileTrail, Via};
use crate::kinematics::{Limits, Segment};
use crate::map::{FloorView, NavMap};

pub(super) struct Follower<'a> {
    pub(super) path: Mut<'a, Path>,
    pub(super) map: &'a NavMap,
    pub(super) view: &'a FloorView<'a>,
    pub(super) limits: Limits,
    /// See [`Body::path_limit`](crate::components::Body::path_limit).
    pub(super) path_limit: f32,
    /// The side of its footprint.
    pub(super) size: u32,
    /// How far before a centre it may turn to the next.
    pub(super) turn_distance: f32,
    /// Whether the game moves the body, in a straight line and perhaps not exactly.
    pub(super) velocity_only: bool,
    /// Whether a crowd has granted the path. It takes back any step that becomes illegal, so none is checked here.
    pub(super) is_granted: bool,
    pub(super) trail: Option<&'a mut TileTrail>,
    pub(super) position: Vec2,
    pub(super) velocity: Vec2,
    /// The tile under `position`.
    pub(super) here: NavPos,
}

/// The wanted motion of a character on its path.
pub(super) enum Intent<'a> {
    Walk(&'a mut Segment),
    /// It cannot turn on to its path in one tick, and goes on at this velocity.
    Skid(Vec2),
    TakeLink,
    Stand,
}

/// How a tick on the path has ended.
#[derive(Clone, Copy)]
pub(super) enum Progress {
    Walking,
    Skidding,
    Standing,
    /// A link leads it to this tile.
    Linked(NavPos),
}

impl Follower<'_> {
    /// A character that is to walk has its segment put in `mode`.
    #[inline]
    pub(super) fn intent<'m>(&mut self, mode: &'m mut Mode) -> Intent<'m> {
        if !matches!(mode, Mode::Walking(_)) {
            let strayed = matches!(mode, Mode::New | Mode::Resting | Mode::Free);
            match self.find_segment(strayed, matches!(mode, Mode::Skidding)) {
                Ok(segment) => *mode = Mode::Walking(segment),
                Err(other) => return other,
            }
        }
        match mode {
            Mode::Walking(segment) => Intent::Walk(segment),
            _ => Intent::Stand,
        }
    }

    /// The segment to walk, or else what to do. `strayed` says that something other than its path has moved it.
    fn find_segment(&mut self, strayed: bool, skidding: bool) -> Result<Segment, Intent<'static>> {
        if !self.is_granted && !self.rejoin(strayed, skidding) {
            if strayed && self.path.state().has_failed() {
                self.path.handle(OrderEvent::Displaced);
            }
            if skidding && self.velocity != Vec2::ZERO {
                let slower = (self.velocity).move_towards(Vec2::ZERO, self.limits.acceleration);
                return Err(Intent::Skid(slower));
            }
            if !self.lose_path() {
                return Err(Intent::Stand);
            }
        }
        if self.path.via(self.path.next) == Via::Link {
            return Err(Intent::TakeLink);
        }
        let mut segment = self.enter_segment(self.velocity);
        segment.speed = match self.limits.align(self.velocity, segment.direction) {
            // What turning takes of this tick's force is not there to speed up with.
            Ok((forward, spare)) => forward - (self.limits.acceleration - spare),
            Err(_) if self.is_limited() => self.velocity.dot(segment.direction).max(0.0),
            Err(velocity) => return Err(Intent::Skid(velocity)),
        };
        Ok(segment)
    }

    /// Walks for a tick, no farther than the path limit, on to as many segments as that reaches.
    #[inline]
    pub(super) fn walk(&mut self, segment: &mut Segment) -> Progress {
        let start = self.position;
        let mut speed = segment.next_speed(self.path_limit);
        let mut distance = speed;
        while self.advance(segment, &mut distance) {
            if let Some(trail) = &mut self.trail {
                trail.enter(segment.tile, true);
            }
            let after = self.path.waypoint_from(self.path.next + 1);
            if after >= self.path.tiles.len() || self.path.via(after) == Via::Link {
                return self.stop(segment, after, start);
            }
            self.path.next = after;
            if !self.is_granted && !self.is_validated_step() && !self.is_on_path() {
                self.lose_path();
                return self.stand();
            }
            let next = self.enter_next_segment(segment);
            let turn_speed = self.limits.turn_speed(segment.direction, next.direction);
            if speed > turn_speed {
                (distance, speed) = (distance * turn_speed / speed, turn_speed);
            }
            if self.velocity_only && would_cut_corner(self.view, segment, &next) {
                distance = 0.0;
            }
            *segment = next;
        }
        segment.set_speed(speed);
        self.velocity = segment.direction * speed;
        Progress::Walking
    }

    /// Walls are the only constraint on a skid.
    pub(super) fn skid(&mut self, velocity: Vec2) -> Progress {
        self.velocity = velocity.clamp_length_max(self.limits.speed);
        self.position = (self.view).slide(self.position, self.velocity, 0.0, &mut self.velocity);
        self.here = self.view.transform.tile(self.position);
        Progress::Skidding
    }

    /// Waits for `pause` seconds, and for the path limit to allow it.
    pub(super) fn take_link(&mut self, seconds: f32, pause: f32) -> Progress {
        self.velocity = Vec2::ZERO;
        let path = &mut *self.path;
        path.link_wait += seconds;
        if path.link_wait < pause || self.path_limit <= 0.0 {
            return Progress::Standing;
        }
        // From its far end the link is behind, and that tile is reached like any other.
        (path.link_wait, path.vias[path.next]) = (0.0, Via::Step);
        Progress::Linked(path.tiles[path.next])
    }

    pub(super) fn stand(&mut self) -> Progress {
        self.velocity = Vec2::ZERO;
        Progress::Standing
    }

    #[inline]
    pub(super) fn is_limited(&self) -> bool {
        self.path_limit < f32::INFINITY
    }

    /// Whether the step to the current tile is known to be legal, which saves asking the map.
    #[inline]
    fn is_validated_step(&self) -> bool {
        let path = &*self.path;
        !path.state().is_searching()
            && self.size == 1
            && self.view.closed.is_none()
            && !path.is_line(path.next)
            && path.state().has_route()
            && self.map.changes.is_current(self.view.grid)
            && !(self.map.changes).touched(path.tiles[path.next], path.validated)
    }

    /// Gives up a path that it cannot walk, and says whether it has a centre to wait on.
    fn lose_path(&mut self) -> bool {
        let here = Some(self.here).filter(|&here| self.view.grid.contains(here));
        self.path.rest_on(here);
        self.path.handle(OrderEvent::PathLost);
        here.is_some()
    }

    /// Comes to rest on the end of a segment, before a link or for good.
    fn stop(&mut self, segment: &Segment, after: usize, start: Vec2) -> Progress {
        if self.velocity_only {
            let near = self
                .turn_distance
                .max(self.view.transform.epsilon(segment.end));
            if start.distance(segment.end) > near || self.view.transform.tile(start) != segment.tile
            {
                return Progress::Standing;
            }
            self.position = start;
        }
        self.path.next = after.min(self.path.tiles.len());
        if !self.path.has_tiles_left() {
            self.path.handle(OrderEvent::ReachedEnd);
        }
        self.stand()
    }
}

/// Whether a body that goes straight to where its tick ends would leave the path at this turn.
fn would_cut_corner(view: &FloorView, from: &Segment, to: &Segment) -> bool {
    let least_cosine = if from.is_single_step && to.is_single_step {
        0.9
    } else {
        0.9999
    };
    from.direction.dot(to.direction) < least_cosine
        && from.remaining > view.transform.epsilon(from.end)
}
