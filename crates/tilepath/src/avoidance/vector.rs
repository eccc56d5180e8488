//! The little vector arithmetic that discs need. A maths crate would be compiled twice in a game whose engine has
//! another version of it.

use std::ops::{Add, Mul, Neg, Sub};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(
    feature = "unstable_serde",
    derive(serde::Serialize, serde::Deserialize)
)]
pub(super) struct Vector {
    pub(super) x: f32,
    pub(super) y: f32,
}

impl Vector {
    pub(super) const ZERO: Self = Self::new(0.0, 0.0);

    pub(super) const fn new(x: f32, y: f32) -> Self {
        Self { x, y }
    }

    pub(super) fn dot(self, other: Self) -> f32 {
        self.x * other.x + self.y * other.y
    }

    /// A quarter turn anticlockwise.
    pub(super) fn left(self) -> Self {
        Self::new(-self.y, self.x)
    }

    pub(super) fn length_squared(self) -> f32 {
        self.dot(self)
    }

    pub(super) fn length(self) -> f32 {
        self.length_squared().sqrt()
    }

    pub(super) fn direction(self) -> Option<Self> {
        let scale = self.length().recip();
        scale.is_normal().then(|| self * scale)
    }

    pub(super) fn at_most(self, length: f32) -> Self {
        let own = self.length_squared();
        if own > length * length {
            self * (length / own.sqrt())
        } else {
            self
        }
    }
}

impl From<[f32; 2]> for Vector {
    fn from([x, y]: [f32; 2]) -> Self {
        Self { x, y }
    }
}

impl From<Vector> for [f32; 2] {
    fn from(Vector { x, y }: Vector) -> Self {
        [x, y]
    }
}

impl Add for Vector {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self::new(self.x + other.x, self.y + other.y)
    }
}

impl Sub for Vector {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self::new(self.x - other.x, self.y - other.y)
    }
}

impl Mul<f32> for Vector {
    type Output = Self;

    fn mul(self, factor: f32) -> Self {
        Self::new(self.x * factor, self.y * factor)
    }
}

impl Neg for Vector {
    type Output = Self;

    fn neg(self) -> Self {
        self * -1.0
    }
}

/// `powi` may round differently from one platform to another.
#[inline(always)]
pub(super) fn square(value: f32) -> f32 {
    value * value
}
