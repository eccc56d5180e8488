//! What edits a map's grid for the game: files, tilemaps and obstacles.

#[cfg(feature = "asset")]
mod asset;
mod obstacles;
#[cfg(feature = "tilemap")]
mod tilemap;

#[cfg(feature = "asset")]
pub(crate) use asset::plugin as asset_plugin;
#[cfg(feature = "asset")]
pub use asset::{NavGridAsset, NavMapFile};
#[cfg(feature = "tilemap")]
pub use tilemap::{NavLayer, NavTile, NavTilemap};

use bevy::prelude::*;

pub(crate) fn plugin(app: &mut App) {
    obstacles::plugin(app);
    #[cfg(feature = "asset")]
    asset::plugin(app);
    #[cfg(feature = "tilemap")]
    tilemap::plugin(app);
}
