//! A character's greatest speed and acceleration.

use bevy::math::Vec2;

/// A speed per tick that is more than the width of any map, and small enough to be squared.
const MAX_SPEED: f32 = 1e12;

#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Limits {
    pub(crate) speed: f32,
    /// The most that the velocity changes in a tick, which is also the highest speed that can stop in one.
    pub(crate) acceleration: f32,
}

impl Limits {
    /// Converts limits per second to limits for a tick of this length. It is `None` unless both speed and force are
    /// above zero.
    #[inline]
    pub(crate) fn new(max_speed: f32, max_force: f32, seconds: f32) -> Option<Self> {
        let speed = (max_speed * seconds).min(MAX_SPEED);
        // More acceleration would change nothing: with this much, the character already turns and stops at full speed.
        let acceleration = (max_force * seconds * seconds).min(4.0 * speed);
        (max_speed > 0.0 && max_force > 0.0 && acceleration > 0.0).then_some(Self {
            speed,
            acceleration,
        })
    }

    /// The highest speed that can turn from one direction to another in a tick.
    #[inline]
    pub(crate) fn turn_speed(self, from: Vec2, to: Vec2) -> f32 {
        self.acceleration / from.distance(to)
    }

    /// Nothing farther ahead than this calls for braking.
    #[inline]
    pub(crate) fn lookahead(self) -> f32 {
        self.speed * (self.speed / (2.0 * self.acceleration) + 2.0)
    }

    /// Turns a velocity towards a direction. Returns the speed along that direction, and the acceleration that is left.
    ///
    /// If the turn takes more than one tick, the `Err` has the velocity turned as far as possible.
    pub(crate) fn align(self, velocity: Vec2, direction: Vec2) -> Result<(f32, f32), Vec2> {
        let forward = velocity.dot(direction);
        let excess = velocity - direction * forward.max(0.0);
        // A turn taken at just the right speed must not fail by rounding.
        if excess.length() <= self.acceleration * 1.001 {
            let sideways = (velocity - direction * forward).length_squared();
            let spare = (super::square(self.acceleration) - sideways)
                .max(0.0)
                .sqrt();
            Ok((forward, spare))
        } else {
            Err(velocity - excess.clamp_length_max(self.acceleration))
        }
    }
}
