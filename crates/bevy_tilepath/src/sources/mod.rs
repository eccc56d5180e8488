//! The sources that edit a map's grid for the game: files, tilemaps, levels and obstacles.

#[cfg(feature = "asset")]
mod asset;
#[cfg(feature = "ldtk")]
mod ldtk;
#[cfg(any(feature = "ldtk", feature = "tiled"))]
mod levels;
mod obstacles;
#[cfg(feature = "tiled")]
mod tiled;
#[cfg(feature = "tilemap")]
mod tilemap;
#[cfg(feature = "tilemap")]
mod writer;

#[cfg(feature = "asset")]
pub(crate) use asset::plugin as asset_plugin;
#[cfg(feature = "asset")]
pub use asset::{NavGridAsset, NavMapFile};
#[cfg(feature = "ldtk")]
pub(crate) use ldtk::Selector as LdtkChoice;
#[cfg(feature = "ldtk")]
pub use ldtk::{LdtkSelector, NavLdtkWorld};
#[cfg(feature = "tiled")]
pub(crate) use tiled::Selector as TiledChoice;
#[cfg(feature = "tiled")]
pub use tiled::{NavTiledMap, TiledSelector};
#[cfg(feature = "tilemap")]
pub use tilemap::{NavChunks, NavLayer, NavTile, NavTilemap};

use bevy::prelude::*;

pub(crate) fn plugin(app: &mut App) {
    obstacles::plugin(app);
    #[cfg(feature = "asset")]
    asset::plugin(app);
    #[cfg(feature = "tilemap")]
    tilemap::plugin(app);
    #[cfg(feature = "ldtk")]
    ldtk::plugin(app);
    #[cfg(feature = "tiled")]
    tiled::plugin(app);
}
