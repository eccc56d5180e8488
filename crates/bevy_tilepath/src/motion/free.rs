//! One tick of `seek` or `arrive`.

use bevy::prelude::*;

use super::pace::{Brakes, Pace};
use crate::character::Steering;

impl Steering {
    pub(super) fn point(self) -> Vec2 {
        let (Self::Seek(point) | Self::Arrive(point)) = self;
        point
    }

    /// The stride that follows the `last`, and whether it reaches the point.
    ///
    /// Speed that leads past the point is shed before any is added, so there is no orbit.
    pub(super) fn stride(self, position: Vec2, last: Vec2, pace: Pace) -> (Vec2, bool) {
        let offset = self.point() - position;
        let distance = offset.length();
        let direction = offset.try_normalize().unwrap_or(last.normalize_or_zero());
        let (forward, spare) = match pace.align(last, direction) {
            Ok(parts) => parts,
            Err(stride) => return (stride, false),
        };
        let mut brakes = Brakes::OFF;
        if let Self::Arrive(_) = self {
            brakes.limit(pace, pace.stopping(), 0.0);
        }
        let wanted = brakes.stride(pace, distance).min(forward + spare);
        let stride = wanted.max(forward - spare).min(pace.top);
        match self {
            // One that is too fast to stop passes the point, and comes back.
            Self::Arrive(_) if stride < distance || last.length() > pace.stopping() * 1.001 => {
                (direction * stride, false)
            }
            Self::Arrive(_) => (offset, true),
            Self::Seek(_) => (direction * stride, stride >= distance),
        }
    }
}
