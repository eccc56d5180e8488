//! The highest speed from which braking still meets every speed limit ahead.

use super::{Limits, max, min, square};

/// A speed limit as a function of distance. Speeds that fall by `a` in each tick from `s` to `e` cover
/// `((s + a/2)² - (e - a/2)²) / 2a`. Every speed limit gives a curve of this same shape, so only the lowest curve has
/// to be kept.
///
/// Distances are measured from one point, the origin.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct BrakingCurve {
    /// `(s + a/2)²` at the origin.
    square: f32,
    /// A speed that meets every limit, even at the origin.
    floor: f32,
}

impl BrakingCurve {
    pub(crate) const NONE: Self = Self {
        square: f32::INFINITY,
        floor: f32::INFINITY,
    };

    /// The curve that stops on the origin.
    #[inline]
    pub(crate) fn to_stop(limits: Limits) -> Self {
        let mut curve = Self::NONE;
        curve.add(limits, limits.acceleration, 0.0);
        curve
    }

    /// Adds a limit: the speed must be at most `speed` from one tick before a point that is `beyond` past the origin.
    #[inline]
    pub(crate) fn add(&mut self, limits: Limits, speed: f32, beyond: f32) {
        if speed < limits.speed {
            let a = limits.acceleration;
            let own = Self {
                square: square(speed - a / 2.0) + 2.0 * a * (beyond - speed),
                floor: speed,
            };
            self.square = min(own.square, self.square);
            self.floor = min(own.speed(limits, 0.0), self.floor);
        }
    }

    /// The distance before the origin at which braking from full speed begins.
    #[inline]
    pub(crate) fn start(self, limits: Limits) -> f32 {
        let a = limits.acceleration;
        (square(limits.speed + a / 2.0) - self.square) / (2.0 * a)
    }

    /// The highest speed at this distance before the origin.
    #[inline]
    pub(crate) fn speed(self, limits: Limits, before: f32) -> f32 {
        let a = limits.acceleration;
        let square = max(self.square + 2.0 * a * before, 0.0);
        max(square.sqrt() - a / 2.0, self.floor)
    }
}
