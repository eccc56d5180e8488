//! The straight leg that a character is on, with all that it needs to know of the path beyond.

use bevy::prelude::*;
use tilepath::NavPos;

use super::pace::{Brakes, Pace, greater, lesser};
use crate::Path;
use crate::character::Via;
use crate::map::Frame;

/// Whoever cannot stop within this many legs goes slowly enough that it can.
const MAX_LOOKAHEAD: usize = 256;
/// Within this share of a step from its middle, rounding decides which tile a point is in.
const BORDER_WIDTH: f32 = 0.005;

#[derive(Clone, Copy, Debug)]
pub(super) struct Rail {
    pub(super) tile: NavPos,
    /// The centre of `tile`.
    pub(super) end: Vec2,
    pub(super) direction: Vec2,
    /// The distance to `end`. Counting it down, rather than adding to a position, keeps errors from growing.
    pub(super) left: f32,
    /// The last stride.
    pub(super) stride: f32,
    /// With this much left or less, it may be in another tile than it was.
    pub(super) border: f32,
    /// With this much left or less, it turns to the next tile once it is inside this one.
    pub(super) early: f32,
    /// With more than this left, its next stride is a full one like the last, and stays on this leg.
    pub(super) calm: f32,
    /// Whether only edits round `tile` can break it.
    pub(super) is_local: bool,
    pub(super) pace: Pace,
    brakes: Brakes,
}

impl Rail {
    /// From a position to a tile of the path. `heading` serves if that is too near to give a direction.
    #[inline(always)]
    pub(super) fn new(
        path: &Path,
        index: usize,
        frame: &Frame,
        (position, heading): (Vec2, Vec2),
        pace: Pace,
        min_dist: f32,
    ) -> Self {
        let tile = path.tiles[index];
        let end = frame.centre(tile);
        let left = end.distance(position);
        let after = index + 1;
        let may_cut = after < path.tiles.len() && path.via(after) == Via::Step;
        let mut rail = Self {
            tile,
            end,
            direction: if left > blur(end) {
                (end - position) / left
            } else {
                heading.normalize_or_zero()
            },
            left,
            stride: 0.0,
            border: f32::INFINITY,
            early: if may_cut { greater(min_dist, 0.0) } else { 0.0 },
            calm: f32::INFINITY,
            is_local: !path.is_line(index),
            pace,
            brakes: Brakes::OFF,
        };
        rail.look_ahead(path, index, frame);
        rail
    }

    #[inline(always)]
    fn look_ahead(&mut self, path: &Path, mut index: usize, frame: &Frame) {
        let (mut point, mut direction) = (self.end, self.direction);
        let (horizon, mut beyond) = (self.pace.horizon(), 0.0);
        for _ in 0..MAX_LOOKAHEAD {
            index = path.waypoint_from(index + 1);
            if index >= path.tiles.len() || path.via(index) == Via::Link {
                break;
            }
            let next = frame.centre(path.tiles[index]);
            let (onward, length) = (next - point).normalize_and_length();
            let cut = lesser(length / 2.0, self.early);
            self.brakes.limit(
                self.pace,
                self.pace.turning(direction, onward),
                beyond - cut,
            );
            (point, direction, beyond) = (next, onward, beyond + length);
            if beyond - cut > horizon {
                return;
            }
        }
        self.brakes.limit(self.pace, self.pace.stopping(), beyond);
    }

    /// It never brakes harder than it can. Where that is not enough, the turn or the end takes the rest.
    #[inline]
    pub(super) fn next_stride(&self) -> f32 {
        let Pace { top, gain } = self.pace;
        let wanted = lesser(self.stride + gain, self.brakes.stride(self.pace, self.left));
        lesser(greater(self.stride - gain, wanted), top)
    }

    /// Works out `calm`, after a stride.
    #[inline]
    pub(super) fn find_calm(&mut self) {
        let clear = self.early + self.pace.top;
        let calm = greater(self.brakes.onset(self.pace), clear);
        self.calm = if self.stride == self.pace.top {
            calm
        } else {
            f32::INFINITY
        };
    }

    /// Notes how far from the last tile's centre it begins. From centre to centre, the border is half way.
    #[inline]
    pub(super) fn note_start(&mut self, off_centre: f32) {
        if self.is_local && off_centre < self.left * BORDER_WIDTH / 3.0 {
            self.border = self.left * (0.5 + BORDER_WIDTH);
        }
    }

    /// Whether it is surely inside `tile`.
    #[inline]
    pub(super) fn is_past_border(&self) -> bool {
        self.border.is_finite() && self.left < self.border * (1.0 - 4.0 * BORDER_WIDTH)
    }

    #[inline]
    pub(super) fn position(&self) -> Vec2 {
        self.end - self.direction * self.left
    }

    #[inline]
    pub(super) fn velocity(&self, seconds: f32) -> Vec2 {
        self.direction * (self.stride / seconds)
    }
}

/// The distance within which rounding confuses other points with this one.
pub(super) fn blur(point: Vec2) -> f32 {
    point.abs().max_element() * 4e-6 + 1e-6
}
