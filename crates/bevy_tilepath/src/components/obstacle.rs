//! Entities that block the cells under them.

use bevy::prelude::*;

use super::NavId;
use super::{Exemptions, NavFloor};

/// Blocks the cells under an entity as it spawns, moves and despawns, on its [`NavFloor`].
///
/// Obstacles may overlap, never block the character that carries them, and are never written to a map file.
/// The default covers one cell, or the footprint of its character.
///
/// To keep characters from overlapping, use [`Occupant`](crate::Occupant): carriers of obstacles make no room for
/// each other.
#[derive(Component, Reflect, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[type_path = "bevy_tilepath::map::obstacle"]
#[require(Transform, NavFloor, NavId, Exemptions)]
#[reflect(Component, Default, Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct NavObstacle {
    pub(crate) size: Option<UVec2>,
}

impl NavObstacle {
    /// Bounds the cost of one move.
    pub(crate) const MAX_SIDE: u32 = 256;

    /// Covers this many cells along the grid's axes, up to 256 each way, centred on the entity.
    /// The entity's rotation and scale do not change it.
    pub const fn new(width: u32, height: u32) -> Self {
        Self {
            size: Some(UVec2::new(width, height)),
        }
    }

    /// The cells that it covers, on a character whose footprint has this side.
    pub(crate) fn size(&self, footprint: u32) -> UVec2 {
        let size = self.size.unwrap_or(UVec2::splat(footprint));
        size.min(UVec2::splat(Self::MAX_SIDE))
    }
}
