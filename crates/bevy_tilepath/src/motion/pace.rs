//! Speed and force as distances in one tick. A *stride* is the distance that a tick covers.

use bevy::prelude::*;

use crate::MovingBehaviour;

/// Longer than any map, and short enough to be squared.
const LONGEST_STRIDE: f32 = 1e12;

#[derive(Clone, Copy, Debug)]
pub(super) struct Pace {
    /// The longest stride.
    pub(super) top: f32,
    /// The most that a stride differs from the last.
    pub(super) gain: f32,
}

impl Pace {
    /// `None` unless both speed and force are above zero.
    pub(super) fn new(moving: &MovingBehaviour, seconds: f32) -> Option<Self> {
        let top = (moving.max_speed * seconds).min(LONGEST_STRIDE);
        // With this much force it already turns and stops at full speed.
        let gain = (moving.max_force * seconds * seconds).min(4.0 * top);
        (moving.max_speed > 0.0 && moving.max_force > 0.0 && gain > 0.0)
            .then_some(Self { top, gain })
    }

    /// The longest stride that can turn from one direction to another in a tick.
    #[inline]
    pub(super) fn turning(self, from: Vec2, to: Vec2) -> f32 {
        self.gain / from.distance(to)
    }

    /// The longest stride that can stop in a tick.
    #[inline]
    pub(super) fn stopping(self) -> f32 {
        self.gain
    }

    /// The distance within which anything may call for braking.
    pub(super) fn horizon(self) -> f32 {
        self.top * (self.top / (2.0 * self.gain) + 2.0)
    }

    /// Splits a stride into its part along a direction and the most that this may then change by, once the rest
    /// is shed. If the rest is too much to shed in a tick, it returns the stride with as much shed as can be.
    pub(super) fn align(self, stride: Vec2, direction: Vec2) -> Result<(f32, f32), Vec2> {
        let forward = stride.dot(direction);
        let excess = stride - direction * forward.max(0.0);
        // A turn taken at just the right speed must not fail by rounding.
        if excess.length() <= self.gain * 1.001 {
            let sideways = (stride - direction * forward).length_squared();
            Ok((forward, (self.gain * self.gain - sideways).max(0.0).sqrt()))
        } else {
            Err(stride - excess.clamp_length_max(self.gain))
        }
    }
}

/// As `f32::min`, in one instruction where that takes five. Only the first may be NaN.
#[inline]
pub(super) fn lesser(value: f32, bound: f32) -> f32 {
    if value < bound { value } else { bound }
}

/// The same for `f32::max`.
#[inline]
pub(super) fn greater(value: f32, bound: f32) -> f32 {
    if value > bound { value } else { bound }
}

/// The longest stride from which braking still meets every limit ahead.
///
/// Strides that shrink by `g` from `s` to `e` cover `((s + g/2)² - (e - g/2)²) / 2g`. All limits give
/// curves of that one shape, so only the lowest need be kept.
#[derive(Clone, Copy, Debug)]
pub(super) struct Brakes {
    /// `(s + g/2)²` at the point that distances are measured from.
    square: f32,
    /// A stride that meets every limit, even at that point.
    crawl: f32,
}

impl Brakes {
    pub(super) const OFF: Self = Self {
        square: f32::INFINITY,
        crawl: f32::INFINITY,
    };

    /// Asks for this stride or less from a tick before a place that lies `beyond` the point.
    #[inline]
    pub(super) fn limit(&mut self, pace: Pace, stride: f32, beyond: f32) {
        if stride < pace.top {
            let square = (stride - pace.gain / 2.0).powi(2) + 2.0 * pace.gain * (beyond - stride);
            let own = Self {
                square,
                crawl: stride,
            };
            self.square = lesser(square, self.square);
            self.crawl = lesser(own.stride(pace, 0.0), self.crawl);
        }
    }

    /// The distance before the point within which a full stride is too long.
    #[inline]
    pub(super) fn onset(self, pace: Pace) -> f32 {
        ((pace.top + pace.gain / 2.0).powi(2) - self.square) / (2.0 * pace.gain)
    }

    /// The longest stride at this distance before the point.
    #[inline]
    pub(super) fn stride(self, pace: Pace, before: f32) -> f32 {
        let square = greater(self.square + 2.0 * pace.gain * before, 0.0);
        greater(square.sqrt() - pace.gain / 2.0, self.crawl)
    }
}
