//! Between a character's translation and its map's plane.

use bevy::math::{Affine2, Affine3A, Vec3A};
use bevy::prelude::*;

use super::plane::{Facing, Plane, flatten};

/// Axes that differ by less than this many radians count as aligned. Several rotations can add up to that much rounding
/// error.
const ROUNDING: f32 = 1e-5;

/// The space that a character's `Transform` is in: its parent's, or the world's.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct ParentSpace {
    pub(crate) plane: Plane,
    conversion: Conversion,
    /// The translation that the last oblique move produced, with its exact plane coordinates. Recomputing those
    /// coordinates on each move would accumulate rounding errors, and carry the character off the plane.
    last: Option<(Vec3, Vec3)>,
}

impl PartialEq for ParentSpace {
    fn eq(&self, other: &Self) -> bool {
        self.plane == other.plane && self.conversion == other.conversion
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
enum Conversion {
    /// Two of the space's axes are parallel to the plane. Walking never writes the third axis, which may even have a
    /// scale of zero.
    Parallel {
        facing: Facing,
        to_plane: Affine2,
        from_plane: Affine2,
        /// The distance along the plane's normal that one unit of the third axis covers.
        rise: f32,
    },
    Oblique {
        to_plane: Affine3A,
        from_plane: Affine3A,
    },
}

impl ParentSpace {
    /// `None` where a translation's x and y are already the plane's coordinates.
    pub(crate) fn new(to_world: &Affine3A, plane: Plane) -> Option<Self> {
        if plane.is_flat()
            && to_world.matrix3 == Mat3A::IDENTITY
            && to_world.translation.xy() == Vec2::ZERO
        {
            return None;
        }
        let to_plane = plane.project_transform(to_world);
        let parallel = |facing| Conversion::parallel(&to_plane, facing);
        let conversion = [Facing::Z, Facing::Y, Facing::X]
            .into_iter()
            .find_map(parallel)
            .unwrap_or_else(|| Conversion::Oblique {
                to_plane,
                from_plane: to_plane.inverse(),
            });
        Some(Self {
            plane,
            conversion,
            last: None,
        })
    }

    /// Whether points of the plane can be converted to this space.
    pub(crate) fn is_invertible(&self) -> bool {
        match &self.conversion {
            Conversion::Parallel { to_plane, .. } => to_plane.matrix2.determinant().is_normal(),
            Conversion::Oblique { to_plane, .. } => to_plane.matrix3.determinant().is_normal(),
        }
    }

    /// Whether two translations are known to be over the same point of the plane.
    #[inline]
    pub(crate) fn is_same_place(&self, one: Vec3, other: Vec3) -> bool {
        match self.conversion {
            Conversion::Parallel { facing, .. } => facing.swap(one).xy() == facing.swap(other).xy(),
            Conversion::Oblique { .. } => one == other,
        }
    }

    /// The point of the plane that a translation is over.
    #[inline]
    pub(crate) fn position(&self, local: Vec3) -> Vec2 {
        match &self.conversion {
            Conversion::Parallel {
                facing, to_plane, ..
            } => to_plane.transform_point2(facing.swap(local).xy()),
            Conversion::Oblique { to_plane, .. } => self.measure(to_plane, local).xy(),
        }
    }

    /// Moves a translation parallel to the plane, to the point `to`. Returns `None` if the result is not finite.
    #[inline]
    pub(crate) fn moved(&mut self, local: Vec3, to: Vec2) -> Option<Vec3> {
        match &self.conversion {
            Conversion::Parallel {
                facing, from_plane, ..
            } => {
                let along = from_plane.transform_point2(to);
                (along.is_finite()).then(|| facing.swap(along.extend(facing.swap(local).z)))
            }
            Conversion::Oblique {
                to_plane,
                from_plane,
            } => {
                let to = to.extend(self.measure(to_plane, local).z);
                let local = Some(from_plane.transform_point3(to)).filter(|at| at.is_finite())?;
                self.last = Some((local, to));
                Some(local)
            }
        }
    }

    fn measure(&self, to_plane: &Affine3A, local: Vec3) -> Vec3 {
        match self.last {
            Some((last, exact)) if last == local => exact,
            _ => to_plane.transform_point3(local),
        }
    }

    /// The change of translation that moves a point this far along the plane's normal.
    pub(crate) fn across(&self, distance: f32) -> Vec3 {
        match &self.conversion {
            Conversion::Parallel { facing, rise, .. } => facing.swap(Vec3::Z * (distance / rise)),
            Conversion::Oblique { from_plane, .. } => (from_plane.z_axis * distance).into(),
        }
    }
}

impl Conversion {
    /// The conversion, if the axis `facing` is normal to the plane and the other two axes are parallel to it.
    fn parallel(to_plane: &Affine3A, facing: Facing) -> Option<Self> {
        let axes = [to_plane.x_axis, to_plane.y_axis, to_plane.z_axis];
        let [x, y, z] = (facing.swap(UVec3::new(0, 1, 2)).to_array()).map(|at| axes[at as usize]);
        let is_along = |axis: Vec3A| axis.z.abs() <= ROUNDING * axis.abs().max_element();
        let is_across = z.xy().abs().max_element() <= ROUNDING * z.z.abs();
        (is_along(x) && is_along(y) && is_across).then(|| {
            let to_plane = flatten(&Affine3A::from_cols(x, y, z, to_plane.translation));
            Self::Parallel {
                facing,
                to_plane,
                from_plane: to_plane.inverse(),
                rise: z.z,
            }
        })
    }
}
