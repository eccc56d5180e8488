//! Maps, their obstacles and their sources.
//!
//! `NavMapFile` has no form here. Bevy saves its asset handle only while it walks the reflected fields itself.

use bevy::prelude::*;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_bytes::ByteBuf;
use tilepath::saved_versioning::MARKER;
use tilepath::{NavGrid, saved_struct};

use crate::components::{FloorHeights, NavObstacle};
use crate::map::{FloorPlacement, NavMap, SharedGrid};

struct SavedMap {
    grid: SharedGrid,
    tile_size: Vec2,
    origin: Vec2,
    axes: Option<Mat2>,
    floors: Vec<FloorPlacement>,
    memory: ByteBuf,
}

saved_struct!(SavedMap as "NavMap" {
    blank: Self::from(&NavMap::new(NavGrid::default(), Vec2::ONE)),
    marker: tile_size = Vec2::splat(MARKER as f32),
    version 1 {
        grid: SharedGrid,
        tile_size: Vec2,
        origin: Vec2,
        axes: Option<Mat2>,
        floors: Vec<FloorPlacement>,
    }
    version 2 { memory: ByteBuf }
});

impl From<&NavMap> for SavedMap {
    fn from(map: &NavMap) -> Self {
        Self {
            grid: map.grid.clone(),
            tile_size: map.tile_size,
            origin: map.origin,
            axes: map.axes,
            floors: map.floors.clone(),
            memory: ByteBuf::new(),
        }
    }
}

impl Serialize for NavMap {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        let saved = SavedMap::from(self);
        #[cfg(feature = "serde")]
        let saved = SavedMap {
            memory: super::memory::of_map(self)?,
            ..saved
        };
        saved.serialize(to)
    }
}

impl<'de> Deserialize<'de> for NavMap {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        let saved = SavedMap::deserialize(from)?;
        let map = Self {
            grid: saved.grid,
            origin: saved.origin,
            axes: saved.axes,
            floors: saved.floors,
            ..Self::new(NavGrid::default(), saved.tile_size)
        };
        #[cfg(feature = "serde")]
        let map = super::memory::give_to_map(map, &saved.memory)?;
        Ok(map)
    }
}

saved_struct!(FloorPlacement as "FloorPlace" {
    blank: Self::default(),
    marker: origin = Some(Vec2::splat(MARKER as f32)),
    version 1 { origin: Option<Vec2>, axes: Option<Mat2> }
});

saved_struct!(FloorHeights {
    defaults: Self::default(),
    marker: heights = vec![MARKER as f32],
    version 1 { heights: Vec<f32> }
});

saved_struct!(NavObstacle {
    defaults: Self::default(),
    marker: size = Some(UVec2::splat(MARKER as u32)),
    version 1 { size: Option<UVec2> }
});

#[cfg(feature = "tilemap")]
mod tilemap {
    use std::collections::BTreeMap;

    use tilepath::{Link, NavPos, Tile};

    use super::{MARKER, saved_struct};
    use crate::sources::{NavChunks, NavLayer, NavTilemap};

    saved_struct!(NavTilemap {
        defaults: Self::default(),
        marker: names = vec![(String::new(), NavPos::new(MARKER, 0))],
        version 1 { links: Vec<Link>, names: Vec<(String, NavPos)>, change_detection: bool }
    });

    saved_struct!(NavChunks {
        defaults: Self::default(),
        marker: cells_per_tick = MARKER as u32,
        version 1 { has_fixed_origin: bool, cells_per_tick: u32, joined_floors: Vec<u16> }
    });

    saved_struct!(NavLayer {
        defaults: Self::default(),
        marker: unlisted = Tile::new("").with_weight(f64::from(MARKER)),
        version 1 { unlisted: Tile, listed: BTreeMap<u32, Tile> }
    });
}

#[cfg(feature = "tiled")]
mod tiled {
    use tilepath::{Link, Tile};

    use super::{MARKER, saved_struct};
    use crate::saved::saved_enum;
    use crate::sources::{NavTiledMap, TiledChoice, TiledSelector};

    saved_struct!(NavTiledMap {
        defaults: Self::default(),
        marker: background = Some(Tile::new("").with_weight(f64::from(MARKER))),
        version 1 {
            rules: Vec<(TiledSelector, Option<Tile>)>,
            destinations: Vec<TiledSelector>,
            background: Option<Tile>,
            links: Vec<Link>,
        }
    });

    saved_enum!(TiledChoice {
        Layer(String),
        Class(String),
        Property(String),
        PropertyValue(String, String),
        Terrain(String),
        Tiles(String, Vec<u32>),
        CollisionShapes,
    });
}

#[cfg(feature = "ldtk")]
mod ldtk {
    use tilepath::{Link, Tile};

    use super::{MARKER, saved_struct};
    use crate::saved::saved_enum;
    use crate::sources::{LdtkChoice, LdtkSelector, NavLdtkWorld};

    saved_struct!(NavLdtkWorld {
        defaults: Self::default(),
        marker: cell_size = Some(MARKER as u32),
        version 1 {
            rules: Vec<(LdtkSelector, Option<Tile>)>,
            destinations: Vec<LdtkSelector>,
            background: Tile,
            cell_size: Option<u32>,
            links: Vec<Link>,
        }
    });

    saved_enum!(LdtkChoice {
        Layer(String),
        Value(String, i32),
        NamedValue(String),
        Tag(String),
        Entity(String),
    });
}
