//! Entities that block the cells under them.

use bevy::prelude::*;

use super::NavId;
use super::{Exemptions, NavFloor};

/// Blocks the cells under an entity, on the entity's [`NavFloor`].
///
/// The blocked cells follow the entity as it moves, and are freed when it is despawned. The default obstacle covers one
/// cell. On a character, it covers the character's footprint.
///
/// Obstacles may overlap. An obstacle never blocks the character that has it, and is never written to a map file.
///
/// To keep characters from overlapping, use [`Occupant`](crate::Occupant) instead. Characters with obstacles do not
/// step aside for each other.
#[derive(Component, Reflect, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[type_path = "bevy_tilepath::map::obstacle"]
#[require(Transform, NavFloor, NavId, Exemptions)]
#[reflect(Component, Default, Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct NavObstacle {
    pub(crate) size: Option<UVec2>,
}

impl NavObstacle {
    /// Limits the work of moving one obstacle.
    pub(crate) const MAX_SIDE: u32 = 256;

    /// Creates an obstacle that covers `width` by `height` cells along the grid's axes, centred on the entity.
    ///
    /// A side of more than 256 cells is reduced to 256, and a warning is logged. The entity's rotation and scale do not
    /// affect the size.
    pub const fn new(width: u32, height: u32) -> Self {
        Self {
            size: Some(UVec2::new(width, height)),
        }
    }

    /// The size of the obstacle in cells, on a character whose footprint has this side.
    pub(crate) fn size(&self, footprint: u32) -> UVec2 {
        let size = self.size.unwrap_or(UVec2::splat(footprint));
        size.min(UVec2::splat(Self::MAX_SIDE))
    }
}
