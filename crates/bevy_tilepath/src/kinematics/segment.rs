//! The straight part of a path that a character is on, with the braking that the rest of the path calls for.

use bevy::math::Vec2;
use tilepath::NavPos;

use super::{BrakingCurve, Limits, max, min};

#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Segment {
    /// The cell that the segment leads to, and that cell's centre.
    pub(crate) tile: NavPos,
    pub(crate) end: Vec2,
    pub(crate) direction: Vec2,
    /// The distance to `end`. Counting it down, rather than adding to a position, keeps errors from growing.
    pub(crate) remaining: f32,
    /// The speed of the last tick.
    pub(crate) speed: f32,
    /// While `remaining` is above this, the character is still in the cell that it was last found in.
    pub(crate) leaves_tile: f32,
    /// When `remaining` is below this, the character is certainly in `tile`.
    pub(crate) enters_tile: f32,
    /// When `remaining` is at most this and the character is inside `tile`, it turns to the next cell.
    pub(crate) turn_distance: f32,
    /// While `remaining` is above this, the next tick is at full speed like the last, and stays on the segment.
    pub(crate) cruise_limit: f32,
    /// Whether the segment is one step of a one-cell character. Only edits round `tile` can break such a segment.
    pub(crate) is_single_step: bool,
    pub(crate) limits: Limits,
    /// The braking curve, whose origin is `end`.
    pub(crate) braking: BrakingCurve,
}

impl Segment {
    /// The speed of the next tick, for a character that may walk no farther than `room`.
    ///
    /// The speed never falls by more than the acceleration allows. If that is not enough, the character loses the
    /// remaining speed abruptly at the turn, at the end, or at the limit of its room.
    #[inline]
    pub(crate) fn next_speed(&self, room: Option<f32>) -> f32 {
        if self.cruises(room) {
            return self.speed;
        }
        let limits = self.limits;
        let mut highest = self.braking.speed(limits, self.remaining);
        if let Some(room) = room.filter(|&room| room < limits.lookahead()) {
            highest = min(BrakingCurve::to_stop(limits).speed(limits, room), highest);
        }
        let wanted = min(self.speed + limits.acceleration, highest);
        let speed = min(max(self.speed - limits.acceleration, wanted), limits.speed);
        room.map_or(speed, |room| min(speed, room))
    }

    /// Whether the next tick is at full speed like the last, and stays on this segment.
    #[inline]
    pub(crate) fn cruises(&self, room: Option<f32>) -> bool {
        self.remaining > self.cruise_limit
            && room.is_none_or(|room| room >= self.limits.lookahead())
    }

    /// Notes the speed of a tick.
    #[inline]
    pub(crate) fn set_speed(&mut self, speed: f32) {
        self.speed = speed;
        self.cruise_limit = if speed == self.limits.speed {
            max(self.braking.start(self.limits), self.turn_distance + speed)
        } else {
            f32::INFINITY
        };
    }

    /// Notes that the character is in `tile`, where it stays for the rest of the segment.
    #[inline]
    pub(crate) fn note_entered(&mut self) {
        (self.leaves_tile, self.enters_tile) = (f32::NEG_INFINITY, f32::NEG_INFINITY);
    }

    #[inline]
    pub(crate) fn position(&self) -> Vec2 {
        self.end - self.direction * self.remaining
    }
}
