//! The wanted motion of `seek` and `arrive`. Time is in ticks here.

use bevy::prelude::*;

use crate::kinematics::{BrakingCurve, Limits};

/// The game's steering, on the map's plane.
#[derive(Clone, Copy)]
pub(super) struct Aim {
    pub(super) point: Vec2,
    /// Whether it is to stop there.
    pub(super) stops: bool,
}

pub(super) struct Steered {
    pub(super) velocity: Vec2,
    /// Whether this tick takes it to the point that it is steered to.
    pub(super) reaches_point: bool,
}

/// The velocity that follows the `last`. Speed that leads past the point is shed before any is added, so there
/// is no orbit.
pub(super) fn steer(aim: Aim, position: Vec2, last: Vec2, limits: Limits) -> Steered {
    let offset = aim.point - position;
    let distance = offset.length();
    let direction = offset.try_normalize().unwrap_or(last.normalize_or_zero());
    let (velocity, reaches_point) = match limits.align(last, direction) {
        Err(velocity) => (velocity, false),
        Ok((forward, spare)) if !aim.stops => {
            let speed = (forward + spare).min(limits.speed);
            (direction * speed, speed >= distance)
        }
        Ok((forward, spare)) => {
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
