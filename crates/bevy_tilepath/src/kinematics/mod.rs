//! The arithmetic of speeding up, braking and turning. Time is in ticks, so a speed is the distance of one tick.

mod braking;
mod limits;
mod segment;

pub(crate) use braking::BrakingCurve;
pub(crate) use limits::Limits;
pub(crate) use segment::Segment;

use bevy::math::Vec2;

/// The distance within which rounding errors make other points indistinguishable from this point.
#[inline]
pub(crate) fn epsilon(point: Vec2) -> f32 {
    point.abs().max_element() * 4e-6 + 1e-6
}

/// Like `f32::min`, but in one instruction instead of five. Only `value` may be NaN.
#[inline]
pub(crate) fn min(value: f32, bound: f32) -> f32 {
    if value < bound { value } else { bound }
}

/// Like `f32::max`, but faster. Only `value` may be NaN.
#[inline]
pub(crate) fn max(value: f32, bound: f32) -> f32 {
    if value > bound { value } else { bound }
}

/// `powi` may round differently from one platform to another.
#[inline]
pub(crate) fn square(value: f32) -> f32 {
    value * value
}

/// The unit vector at an angle. It has the same bits on every platform, unlike `Vec2::from_angle`.
pub(crate) fn unit_vector(angle: f32) -> Vec2 {
    Vec2::new(libm::cosf(angle), libm::sinf(angle))
}

/// Like `Vec2::angle_to`, but with the same bits on every platform.
pub(crate) fn angle_between(from: Vec2, to: Vec2) -> f32 {
    libm::atan2f(from.perp_dot(to), from.dot(to))
}

/// A hash that is the same on every platform and in every build, unlike those of Bevy and of the standard library.
#[inline]
pub(crate) fn hash(parts: impl IntoIterator<Item = u64>) -> u64 {
    let mix = |hash: u64, part: u64| {
        (hash ^ part)
            .wrapping_mul(0x9E37_79B9_7F4A_7C15)
            .rotate_left(29)
    };
    parts.into_iter().fold(1, mix)
}
