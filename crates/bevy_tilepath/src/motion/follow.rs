//! One tick of a character on its path.

use bevy::prelude::*;
use tilepath::NavPos;

use super::body::Mode;
use super::pace::Pace;
use super::rail::{Rail, blur};
use crate::character::{Phase, Via};
use crate::map::Ground;
use crate::{Path, Pathfinder};

/// How far along its path a character that has been moved is looked for.
const MAX_CATCH_UP: usize = 32;
/// Whoever is moved more than this many tiles from a smoothed line is off it.
const LINE_WIDTH: f32 = 1.5;

pub(super) struct Follower<'a> {
    pub(super) path: Mut<'a, Path>,
    pub(super) pathfinder: &'a Pathfinder,
    pub(super) ground: Ground<'a>,
    pub(super) pace: Pace,
    pub(super) seconds: f32,
    /// Whether the game moves the body, in a straight line and perhaps not exactly.
    pub(super) velocity_only: bool,
    pub(super) position: Vec2,
    pub(super) velocity: Vec2,
    pub(super) here: NavPos,
}

pub(super) enum Progress {
    Going(Mode),
    Ended,
    /// A link leads it to this tile.
    Linked(NavPos),
}

impl Follower<'_> {
    /// `strayed` says that something other than its path has moved it.
    pub(super) fn tick(&mut self, mode: Mode, strayed: bool) -> Progress {
        if let Mode::Rolling(rail) = mode {
            return self.roll(rail);
        }
        let skidding = matches!(mode, Mode::Skidding);
        if strayed || skidding {
            self.catch_up();
        }
        let is_on_path = !(strayed && self.has_left_line()) && self.is_on_path();
        if !(is_on_path || skidding && self.fall_back()) {
            // Where the game has put it there may be a route.
            if strayed && self.path.has_failed() {
                self.path.stale = true;
            }
            if skidding && self.velocity != Vec2::ZERO {
                let stride = self.velocity * self.seconds;
                return self.skid(stride.move_towards(Vec2::ZERO, self.pace.gain));
            }
            if !self.lose_path() {
                return self.stand();
            }
        }
        if self.path.via(self.path.next) == Via::Link {
            return self.wait_at_link();
        }
        let mut rail = self.lay_rail(self.velocity);
        match self
            .pace
            .align(self.velocity * self.seconds, rail.direction)
        {
            Ok((forward, spare)) => {
                // What turning takes of this tick's force is not there to speed up with.
                rail.stride = forward - (self.pace.gain - spare);
                self.roll(rail)
            }
            Err(stride) => self.skid(stride),
        }
    }

    /// Whether the way from where it is to its current tile is legal.
    fn is_on_path(&self) -> bool {
        let (path, ground, here) = (&self.path, &self.ground, self.here);
        let Some(&to) = path.tiles.get(path.next) else {
            return false;
        };
        if path.via(path.next) == Via::Link {
            path.tiles[..path.next].last() == Some(&here) && ground.can_link(here, to)
        } else if here == to || !path.is_line(path.next) {
            here == to || ground.can_step(here, to)
        } else {
            to.floor == here.floor
                && ground.grid.contains(here)
                && ground.is_clear(self.position, ground.frame.centre(to))
        }
    }

    /// The end of a smoothed line is in sight from far and wide, yet only the line is known to lead on.
    fn has_left_line(&self) -> bool {
        let (path, frame) = (&self.path, &self.ground.frame);
        if path.next >= path.tiles.len() || !path.is_line(path.next) {
            return false;
        }
        let start = (0..path.next).rfind(|&index| path.via(index) != Via::Skipped);
        let [start, end] =
            [start.unwrap_or(0), path.next].map(|index| frame.centre(path.tiles[index]));
        let share = (self.position - start).dot(end - start) / start.distance_squared(end);
        let aside = self.position - start.lerp(end, share.clamp(0.0, 1.0));
        (frame.to_world.matrix2.inverse() * aside).length() > LINE_WIDTH
    }

    /// Skips the tiles that it has been carried past.
    fn catch_up(&mut self) {
        let path = &self.path;
        let is_step = |index: usize| index < path.tiles.len() && path.via(index) == Via::Step;
        let mut ahead = (path.next..)
            .take(MAX_CATCH_UP)
            .take_while(|&index| is_step(index));
        let Some(mut next) = ahead.find(|&index| path.tiles[index] == self.here) else {
            return;
        };
        if is_step(next + 1) {
            let [centre, onward] =
                [next, next + 1].map(|index| self.ground.frame.centre(path.tiles[index]));
            next += usize::from((self.position - centre).dot(onward - centre) > 0.0);
        }
        if next != self.path.next {
            self.path.next = next;
        }
    }

    /// Heads for the tile before the current one, if a skid has left it beside that.
    fn fall_back(&mut self) -> bool {
        let path = &self.path;
        let before = path.next.wrapping_sub(1);
        let by_step = path.via(path.next) == Via::Step
            && path.via(before) == Via::Step
            && !path.is_line(before);
        let is_beside = path
            .tiles
            .get(before)
            .is_some_and(|&tile| by_step && self.ground.can_step(self.here, tile));
        if is_beside {
            // Edits have not been checked against the leg that it has added.
            (self.path.next, self.path.verified) = (before, default());
        }
        is_beside
    }

    /// Asks for a search if it had a route, and says whether it has a centre to wait on.
    fn lose_path(&mut self) -> bool {
        let here = Some(self.here).filter(|&here| self.ground.grid.contains(here));
        self.path.rest_on(here);
        self.path.stale |= self.path.has_route();
        here.is_some()
    }

    fn stand(&mut self) -> Progress {
        self.velocity = Vec2::ZERO;
        Progress::Going(Mode::Loose)
    }

    fn skid(&mut self, stride: Vec2) -> Progress {
        let stride = stride.clamp_length_max(self.pace.top);
        self.velocity = stride / self.seconds;
        self.position = self
            .ground
            .slide(self.position, stride, 0.0, &mut self.velocity);
        self.here = self.ground.frame.tile(self.position);
        Progress::Going(Mode::Skidding)
    }

    fn wait_at_link(&mut self) -> Progress {
        self.velocity = Vec2::ZERO;
        let path = &mut *self.path;
        path.waited += self.seconds;
        if path.waited < self.pathfinder.link_pause {
            return Progress::Going(Mode::Loose);
        }
        // From its far end the link is behind, and that tile is reached like any other.
        (path.waited, path.vias[path.next]) = (0.0, Via::Step);
        Progress::Linked(path.tiles[path.next])
    }

    fn lay_rail(&self, heading: Vec2) -> Rail {
        let (frame, min_dist) = (
            &self.ground.frame,
            self.pathfinder.min_dist_to_move_next_target,
        );
        let mut rail = Rail::new(
            &self.path,
            self.path.next,
            frame,
            (self.position, heading),
            self.pace,
            min_dist,
        );
        if self.here == rail.tile {
            rail.border = 0.0;
        }
        rail.is_local &= self.ground.options.size() == 1;
        rail
    }

    /// Takes a stride, on to as many legs as it reaches.
    fn roll(&mut self, mut rail: Rail) -> Progress {
        let start = self.position;
        let mut stride = rail.next_stride();
        let mut reach = stride;
        while self.reaches_end(&mut rail, &mut reach) {
            let after = self.path.waypoint_from(self.path.next + 1);
            if after >= self.path.tiles.len() || self.path.via(after) == Via::Link {
                return self.stop(&rail, after, start);
            }
            self.path.next = after;
            if !self.is_on_path() {
                self.lose_path();
                return self.stand();
            }
            let mut next = self.lay_rail(rail.direction);
            next.note_start(self.position.distance(rail.end));
            let turning = self.pace.turning(rail.direction, next.direction);
            if stride > turning {
                (reach, stride) = (reach * turning / stride, turning);
            }
            // A body that goes straight to where the stride ends would cut the corner.
            let bend = if rail.is_local && next.is_local {
                0.9
            } else {
                0.9999
            };
            if self.velocity_only
                && rail.direction.dot(next.direction) < bend
                && rail.left > blur(rail.end)
            {
                reach = 0.0;
            }
            rail = next;
        }
        rail.stride = stride;
        self.velocity = rail.velocity(self.seconds);
        Progress::Going(Mode::Rolling(rail))
    }

    /// Moves along one leg, using up `reach`, and says whether it is time to take the next.
    fn reaches_end(&mut self, rail: &mut Rail, reach: &mut f32) -> bool {
        if *reach >= rail.left {
            *reach -= rail.left;
            (self.position, self.here) = (rail.end, rail.tile);
            return true;
        }
        if *reach > 0.0 {
            rail.left -= std::mem::take(reach);
            self.position = rail.position();
        }
        if rail.left <= rail.border {
            self.here = self.ground.frame.tile(self.position);
            rail.border = if self.here == rail.tile {
                0.0
            } else {
                rail.border
            };
        }
        rail.left <= rail.early && self.here == rail.tile
    }

    /// Comes to rest on the end of a leg, before a link or for good.
    fn stop(&mut self, rail: &Rail, after: usize, start: Vec2) -> Progress {
        if self.velocity_only {
            let near = self
                .pathfinder
                .min_dist_to_move_next_target
                .max(blur(rail.end));
            if start.distance(rail.end) > near || self.ground.frame.tile(start) != rail.tile {
                return Progress::Going(Mode::Loose);
            }
            self.position = start;
        }
        self.path.next = after.min(self.path.tiles.len());
        if after < self.path.tiles.len() {
            return self.stand();
        }
        (self.path.phase, self.velocity) = (Phase::Ended, Vec2::ZERO);
        Progress::Ended
    }
}
