//! A speed that depends on the ground.

use bevy::prelude::*;

use super::MovingBehaviour;

/// Multiplies a character's `max_speed` by a factor that depends on the cell that the character is in.
///
/// It applies both while the character follows a path and while the game steers it.
///
/// ```
/// # use bevy_tilepath::prelude::*;
/// let walker = TerrainSpeed::by_weight().with_kind("door", 1.0);
/// let skater = TerrainSpeed::default().with_kind("ice", 2.0);
/// ```
///
/// By default the factor is 1 everywhere. When the factor falls, the character slows down immediately, whatever its
/// `max_force` is.
#[derive(Component, Reflect, Clone, Debug, Default, PartialEq)]
#[type_path = "bevy_tilepath"]
#[require(MovingBehaviour)]
#[reflect(Component, Default, Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TerrainSpeed {
    pub(crate) by_weight: bool,
    pub(crate) kinds: Vec<(String, f32)>,
}

impl TerrainSpeed {
    /// Uses a factor of 1 ÷ the weight that the character pays for the cell, so that its cheapest route is also its
    /// quickest.
    pub fn by_weight() -> Self {
        Self {
            by_weight: true,
            ..default()
        }
    }

    /// Sets the factor for cells that have a tile of this kind. It overrides [`by_weight`](Self::by_weight). A factor
    /// below 0.01 is treated as 0.01.
    ///
    /// The tiles that count are those of [`NavGrid::kinds_at`](crate::NavGrid::kinds_at): the topmost tile that is not
    /// an overlay, and the overlays above it.
    #[must_use]
    pub fn with_kind(mut self, kind: impl Into<String>, factor: f32) -> Self {
        let kind = kind.into();
        self.kinds.retain(|(other, _)| *other != kind);
        self.kinds.push((kind, f32::MAX.min(factor.max(0.01))));
        self
    }
}
