//! The wanted motion of `seek` and `arrive`. Time is in ticks here.

use bevy::prelude::*;

use crate::components::Steering;
use crate::kinematics::{BrakingCurve, Limits};

pub(super) struct Steered {
    pub(super) velocity: Vec2,
    /// Whether this tick takes it to the point that it is steered to.
    pub(super) reaches_point: bool,
}

/// The velocity that follows the `last`. Speed that leads past the point is shed before any is added, so there
/// is no orbit.
pub(super) fn steer(steering: Steering, position: Vec2, last: Vec2, limits: Limits) -> Steered {
    let offset = steering.point() - position;
    let distance = offset.length();
    let direction = offset.try_normalize().unwrap_or(last.normalize_or_zero());
    let (velocity, reaches_point) = match (limits.align(last, direction), steering) {
        (Err(velocity), _) => (velocity, false),
        (Ok((forward, spare)), Steering::Seek(_)) => {
            let speed = (forward + spare).min(limits.speed);
            (direction * speed, speed >= distance)
        }
        (Ok((forward, spare)), Steering::Arrive(_)) => {
            let highest = BrakingCurve::to_stop(limits).speed(limits, distance);
            let speed = (highest.min(forward + spare).max(forward - spare)).min(limits.speed);
            // One that is too fast to stop passes the point, and comes back.
            if speed < distance || last.length() > limits.acceleration * 1.001 {
                (direction * speed, false)
            } else {
                (offset, true)
            }
        }
    };
    Steered {
        velocity,
        reaches_point,
    }
}
