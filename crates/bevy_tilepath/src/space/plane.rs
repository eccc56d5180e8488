//! Coordinates on a plane of any direction.

use bevy::math::{Affine2, Affine3A, Vec3A};
use bevy::prelude::*;

/// A quarter turn is not exact in an `f32`, so a plane that leans by less than this many radians counts as not leaning.
const ROUNDING: f32 = 2e-6;
/// A bias towards z and then y, so that rounding errors do not decide which axis a plane at 45° faces.
const PREFERENCE: f32 = 1.001;

/// The world axis that is closest to a plane's normal.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) enum Facing {
    #[default]
    Z,
    Y,
    X,
}

impl Facing {
    pub(super) fn of(normal: Vec3) -> Self {
        let Vec3 { x, y, z } = normal.abs();
        if z * PREFERENCE >= x.max(y) {
            Self::Z
        } else if y * PREFERENCE >= x {
            Self::Y
        } else {
            Self::X
        }
    }

    /// Swaps this axis with z. A second swap undoes the first.
    #[inline]
    pub(super) fn swap<V: Vec3Swizzles>(self, vector: V) -> V {
        match self {
            Self::Z => vector,
            Self::Y => vector.xzy(),
            Self::X => vector.zyx(),
        }
    }
}

/// The orientation of a map. Its coordinates are x and y along the map, and a height along its normal.
///
/// Unless the map leans, these are the world's coordinates in another order. So there is no rounding error for a map in
/// the x and y plane, or on level ground. The coordinates do not depend on the map's position, its scale, or its
/// rotation within its plane.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Plane {
    facing: Facing,
    /// The rotation that follows the swap of axes.
    lean: Option<Mat3>,
}

impl Plane {
    /// The world's x and y.
    pub(crate) const FLAT: Self = Self {
        facing: Facing::Z,
        lean: None,
    };

    /// The plane of an entity's local x and y axes. If those axes span no plane, this returns the flat plane.
    pub(crate) fn of(to_world: &Affine3A) -> Self {
        // Dividing first keeps the product of very long or very short axes in range.
        let [x, y] = [to_world.x_axis, to_world.y_axis].map(|axis| axis / axis.abs().max_element());
        let Some(normal) = Vec3::from(x.cross(y)).try_normalize() else {
            return Self::FLAT;
        };
        let facing = Facing::of(normal);
        let normal = facing.swap(normal);
        let lean = (normal.xy().abs().max_element() > ROUNDING).then(|| {
            let normal = normal * normal.z.signum();
            let x = Vec3::X.reject_from_normalized(normal).normalize();
            Mat3::from_cols(x, normal.cross(x), normal).transpose()
        });
        Self { facing, lean }
    }

    #[inline]
    pub(crate) fn is_flat(&self) -> bool {
        *self == Self::FLAT
    }

    /// Converts a point or a direction from world space to the plane's coordinates.
    #[inline]
    pub(crate) fn project(&self, world: Vec3) -> Vec3 {
        let swapped = self.facing.swap(world);
        self.lean.as_ref().map_or(swapped, |&lean| lean * swapped)
    }

    /// The inverse of [`project`](Self::project).
    pub(crate) fn to_world(self, own: Vec3) -> Vec3 {
        let swapped = self.lean.map_or(own, |lean| lean.transpose() * own);
        self.facing.swap(swapped)
    }

    /// Turns a transform into world space into a transform into the plane's coordinates.
    pub(crate) fn project_transform(&self, to_world: &Affine3A) -> Affine3A {
        let [x, y, z, translation] =
            (to_world.to_cols_array_2d()).map(|column| Vec3A::from(self.project(column.into())));
        Affine3A::from_cols(x, y, z, translation)
    }

    /// The game's `Vec2` for a point of the plane: its world coordinates, without the axis that the plane faces.
    pub(crate) fn to_game(self, own: Vec3) -> Vec2 {
        self.facing.swap(self.to_world(own)).xy()
    }

    /// The inverse of [`to_game`](Self::to_game), for a point at this height.
    #[inline]
    pub(crate) fn project_game(&self, point: Vec2, height: impl FnOnce() -> f32) -> Vec2 {
        self.lean.as_ref().map_or(point, |&lean| {
            let normal = lean.row(2);
            let third = (height() - normal.xy().dot(point)) / normal.z;
            (lean * point.extend(third)).xy()
        })
    }
}

/// The 2D part of a transform, which maps x and y to x and y.
pub(crate) fn flatten(transform: &Affine3A) -> Affine2 {
    let (x, y) = (transform.x_axis.xy(), transform.y_axis.xy());
    Affine2::from_cols(x, y, transform.translation.xy())
}
