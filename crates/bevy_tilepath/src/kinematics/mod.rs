//! The arithmetic of speeding up, braking and turning. Time is in ticks, so a speed is the distance of one tick.

mod braking;
mod limits;
mod segment;

pub(crate) use braking::BrakingCurve;
pub(crate) use limits::Limits;
pub(crate) use segment::Segment;

use bevy::math::Vec2;

/// The distance within which rounding confuses other points with this one.
#[inline]
pub(crate) fn epsilon(point: Vec2) -> f32 {
    point.abs().max_element() * 4e-6 + 1e-6
}

/// As `f32::min`, in one instruction where that takes five. Only the first may be NaN.
#[inline]
pub(crate) fn min(value: f32, bound: f32) -> f32 {
    if value < bound { value } else { bound }
}

/// The same for `f32::max`.
#[inline]
pub(crate) fn max(value: f32, bound: f32) -> f32 {
    if value > bound { value } else { bound }
}
