//! A speed that depends on the ground.

use bevy::prelude::*;

use super::MovingBehaviour;

/// Multiplies a character's `max_speed` by a factor for the tile that it is in, on its path or steered.
///
/// ```
/// # use bevy_tilepath::prelude::*;
/// let walker = TerrainSpeed::by_weight().with_kind("door", 1.0);
/// let skater = TerrainSpeed::default().with_kind("ice", 2.0);
/// ```
///
/// The default is 1 everywhere. The speed changes at once, whatever `max_force` is, when the factor falls.
#[derive(Component, Reflect, Clone, Debug, Default, PartialEq)]
#[type_path = "bevy_tilepath"]
#[require(MovingBehaviour)]
#[reflect(Component, Default, Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TerrainSpeed {
    pub(crate) by_weight: bool,
    pub(crate) kinds: Vec<(String, f32)>,
}

impl TerrainSpeed {
    /// One over the weight that the character pays for the tile, so that its cheapest route is its quickest.
    pub fn by_weight() -> Self {
        Self {
            by_weight: true,
            ..default()
        }
    }

    /// This factor, but at least 0.01, where the deciding tile or an overlay above it is of a kind.
    #[must_use]
    pub fn with_kind(mut self, kind: impl Into<String>, factor: f32) -> Self {
        let kind = kind.into();
        self.kinds.retain(|(other, _)| *other != kind);
        self.kinds.push((kind, f32::MAX.min(factor.max(0.01))));
        self
    }
}
