//! A character's floor and tile.

use bevy::prelude::*;
use tilepath::NavPos;

/// The floor of a character, an obstacle or a followed entity. Links change it, and so may the game.
#[derive(Component, Reflect, Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[reflect(Component, Default, Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct NavFloor(pub u16);

/// The tile that a character was in at the end of the last tick. It changes only when the tile does.
#[derive(Component, Reflect, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[reflect(Component, Default, Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct CurrentTile(pub(crate) Option<NavPos>);

impl CurrentTile {
    /// The tile, or the bottom left of a larger footprint. `None` off the map, and before the first tick.
    pub fn get(&self) -> Option<NavPos> {
        self.0
    }
}
