//! Four vectors side by side, for the processor's SIMD instructions.
//!
//! Each lane gets exactly the bits that [`Vector`] would give, so no operation here is fused or approximate. `min` and
//! `max` use a comparison, because platforms disagree on which of 0 and -0 is smaller.

use std::ops::{Add, Mul, Sub};

use wide::{CmpGt, CmpLt, f32x4};

use super::vector::Vector;

pub(super) const LANES: usize = 4;

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Vectors {
    pub(super) x: f32x4,
    pub(super) y: f32x4,
}

impl Vectors {
    #[inline(always)]
    pub(super) fn new(vectors: [Vector; LANES]) -> Self {
        let [a, b, c, d] = vectors;
        Self {
            x: f32x4::new([a.x, b.x, c.x, d.x]),
            y: f32x4::new([a.y, b.y, c.y, d.y]),
        }
    }

    #[inline(always)]
    pub(super) fn splat(vector: Vector) -> Self {
        Self::new([vector; LANES])
    }

    #[inline(always)]
    pub(super) fn lane(&self, lane: usize) -> Vector {
        Vector::new(self.x.as_array_ref()[lane], self.y.as_array_ref()[lane])
    }

    #[inline(always)]
    pub(super) fn dot(self, other: Self) -> f32x4 {
        self.x * other.x + self.y * other.y
    }

    /// A quarter turn anticlockwise.
    #[inline(always)]
    pub(super) fn left(self) -> Self {
        Self {
            x: self.y * -1.0,
            y: self.x,
        }
    }

    #[inline(always)]
    pub(super) fn length_squared(self) -> f32x4 {
        self.dot(self)
    }

    #[inline(always)]
    pub(super) fn length(self) -> f32x4 {
        self.length_squared().sqrt()
    }

    #[inline(always)]
    pub(super) fn is_shorter(self, length: f32x4) -> f32x4 {
        self.length_squared().cmp_lt(length * length)
    }

    #[inline(always)]
    pub(super) fn at_most(self, length: f32x4) -> Self {
        let own = self.length_squared();
        (self * (length / own.sqrt())).or(own.cmp_gt(length * length), self)
    }

    /// Takes `self` in the lanes that `mask` selects, and `others` in the remaining lanes.
    #[inline(always)]
    pub(super) fn or(self, mask: f32x4, others: Self) -> Self {
        Self {
            x: mask.blend(self.x, others.x),
            y: mask.blend(self.y, others.y),
        }
    }
}

/// The minimum in each lane. It is `other` if either value is NaN.
#[inline(always)]
pub(super) fn min(one: f32x4, other: f32x4) -> f32x4 {
    one.cmp_lt(other).blend(one, other)
}

/// The maximum in each lane. It is `other` if either value is NaN.
#[inline(always)]
pub(super) fn max(one: f32x4, other: f32x4) -> f32x4 {
    one.cmp_gt(other).blend(one, other)
}

impl Add for Vectors {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        let (x, y) = (self.x + other.x, self.y + other.y);
        Self { x, y }
    }
}

impl Sub for Vectors {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        let (x, y) = (self.x - other.x, self.y - other.y);
        Self { x, y }
    }
}

impl Mul<f32x4> for Vectors {
    type Output = Self;

    #[inline(always)]
    fn mul(self, factor: f32x4) -> Self {
        let (x, y) = (self.x * factor, self.y * factor);
        Self { x, y }
    }
}
