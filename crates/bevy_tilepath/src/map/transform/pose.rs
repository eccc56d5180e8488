//! The position of a map, and of each of its floors, in the world.

use bevy::math::{Affine2, Affine3A};

use crate::space::{Plane, flatten};

/// A map entity's transform, in the coordinates of its plane.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct MapPose {
    pub(crate) plane: Plane,
    /// The transform from the entity's local x and y to the plane.
    pub(crate) to_plane: Affine2,
    /// The height of the entity's origin.
    pub(crate) height: f32,
    /// The height that one unit of the entity's local z adds.
    pub(crate) rise: f32,
}

impl Default for MapPose {
    fn default() -> Self {
        Self::new(&Affine3A::IDENTITY)
    }
}

impl MapPose {
    pub(crate) fn new(to_world: &Affine3A) -> Self {
        let plane = Plane::of(to_world);
        let to_plane = plane.project_transform(to_world);
        Self {
            plane,
            to_plane: flatten(&to_plane),
            height: to_plane.translation.z,
            rise: to_plane.z_axis.z,
        }
    }
}

/// The heights of a map's floors, along the map's local z.
#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Heights {
    /// A copy of the map's `FloorHeights`.
    pub(crate) given: Vec<f32>,
    /// The heights of the map's tilemaps, used for the floors that `given` does not cover.
    pub(crate) of_layers: Vec<f32>,
}

impl Heights {
    pub(crate) fn get(&self, floor: u16) -> f32 {
        let floor = usize::from(floor);
        *(self.given.get(floor).or(self.of_layers.get(floor))).unwrap_or(&0.0)
    }

    /// Whether every floor is at the height of the map's origin.
    pub(crate) fn are_zero(&self) -> bool {
        self.all().all(|height| height == 0.0)
    }

    pub(crate) fn are_finite(&self) -> bool {
        self.all().all(f32::is_finite)
    }

    fn all(&self) -> impl Iterator<Item = f32> {
        let rest = self.of_layers.iter().skip(self.given.len());
        self.given.iter().chain(rest).copied()
    }
}
