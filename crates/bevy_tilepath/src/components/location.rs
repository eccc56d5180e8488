//! An entity's map, floor and tile.

use bevy::prelude::*;
use tilepath::NavPos;

/// Names the [`NavMap`](crate::NavMap) of a character or an obstacle. It is needed only where there are several.
#[derive(Component, Reflect, Clone, Copy, Debug, PartialEq, Eq)]
#[type_path = "bevy_tilepath::map::atlas"]
#[reflect(Component, Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct OnMap(#[entities] pub Entity);

/// The floor of a character, an obstacle or a followed entity. Links change it, and so may the game.
#[derive(Component, Reflect, Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[type_path = "bevy_tilepath::character::whereabouts"]
#[reflect(Component, Default, Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct NavFloor(pub u16);

/// The tile that a character was in at the end of the last tick. It changes only when the tile does.
#[derive(Component, Reflect, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[type_path = "bevy_tilepath::character::whereabouts"]
#[reflect(Component, Default, Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct CurrentTile(pub(crate) Option<NavPos>);

impl CurrentTile {
    /// The tile, or the bottom left of a larger footprint. `None` off the map, and before the first tick.
    pub fn get(&self) -> Option<NavPos> {
        self.0
    }
}
