//! An entity's map, floor and tile.

use bevy::prelude::*;
use tilepath::NavPos;

/// Names the entity of the [`NavMap`](crate::NavMap) that a character or an obstacle is on. It is needed only if there
/// are several maps.
#[derive(Component, Reflect, Clone, Copy, Debug, PartialEq, Eq)]
#[type_path = "bevy_tilepath::map::atlas"]
#[reflect(Component, Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct OnMap(#[entities] pub Entity);

/// The floor that a character, an obstacle or a followed entity is on. The default is floor 0.
///
/// The plugin changes it when a character takes a link to another floor. The game may also change it.
#[derive(Component, Reflect, Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[type_path = "bevy_tilepath::character::whereabouts"]
#[reflect(Component, Default, Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct NavFloor(pub u16);

/// The cell that a character was in at the end of the last tick.
///
/// The component is marked as changed only when the cell changes.
#[derive(Component, Reflect, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[type_path = "bevy_tilepath::character::whereabouts"]
#[reflect(Component, Default, Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct CurrentTile(pub(crate) Option<NavPos>);

impl CurrentTile {
    /// Returns the character's cell. For a footprint of several cells, this is the bottom left cell.
    ///
    /// It returns `None` while the character is off the map, and before the character's first tick.
    pub fn get(&self) -> Option<NavPos> {
        self.0
    }
}
