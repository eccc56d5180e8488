//! Floors at different heights.

use bevy::prelude::*;

/// Put this beside a map to lift its floors, each along the map's own z and in its own units.
///
/// A link then lifts a character by the difference between its two floors, and a `Vec3` picks the floor that is
/// nearest to it.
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
    /// The heights from floor 0 on. A floor that has none is at 0, or where its tilemap is.
    pub fn new(heights: impl IntoIterator<Item = f32>) -> Self {
        Self {
            heights: heights.into_iter().collect(),
        }
    }

    /// The heights, by floor.
    pub fn get(&self) -> &[f32] {
        &self.heights
    }
}
