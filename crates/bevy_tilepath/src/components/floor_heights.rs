//! Floors at different heights.

use bevy::prelude::*;

/// Sets the height of each floor of a map in a 3D game. Put it on the entity that has the [`NavMap`](crate::NavMap).
///
/// Heights are measured along the map entity's local z axis, in its local units. A link between two floors then raises
/// or lowers a character by the difference in height. A point that is given as a `Vec3` is on the floor that is nearest
/// to it.
///
/// If a height is not finite, the map cannot be used and its characters are [`NoMap`](crate::PathState::NoMap).
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_tilepath::prelude::*;
/// fn spawn_tower(mut commands: Commands, grid: NavGrid) {
///     commands.spawn((
///         NavMap::new(grid, Vec2::ONE),
///         Transform::from_rotation(Quat::from_rotation_x(-std::f32::consts::FRAC_PI_2)),
///         FloorHeights::new([0.0, 3.0, 6.0]),
///     ));
/// }
/// ```
#[derive(Component, Reflect, Clone, Debug, Default, PartialEq)]
#[type_path = "bevy_tilepath"]
#[reflect(Component, Default, Clone, Debug, PartialEq, Serialize, Deserialize)]
#[doc(alias = "elevation", alias = "storey", alias = "3d")]
pub struct FloorHeights {
    pub(crate) heights: Vec<f32>,
}

impl FloorHeights {
    /// Creates the component from one height for each floor, starting with floor 0.
    ///
    /// A floor that is not in the list is at height 0, or at the height of its tilemap if it has one.
    pub fn new(heights: impl IntoIterator<Item = f32>) -> Self {
        Self {
            heights: heights.into_iter().collect(),
        }
    }

    /// Returns the heights, indexed by floor.
    pub fn get(&self) -> &[f32] {
        &self.heights
    }
}
