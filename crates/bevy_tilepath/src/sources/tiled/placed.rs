//! Which tile a cell of a layer has, and how it is turned.

use bevy_ecs_tiled::prelude::TileFlip;
use bevy_ecs_tiled::prelude::tiled::{self, Orientation};

/// The flag of a hex tile that is turned by 120°. The `tiled` crate mistakes it for a part of the tile's number.
const THIRD_OF_A_TURN: u32 = 1 << 28;

/// A picture is flipped first, and then turned clockwise.
#[derive(Clone, Copy, Default)]
pub(super) struct Rotation {
    pub(super) flip: TileFlip,
    pub(super) degrees: f32,
}

impl Rotation {
    pub(super) fn of_object(object: &tiled::ObjectData) -> Self {
        let rotation = |tile: tiled::ObjectTileData| Self {
            flip: TileFlip {
                x: tile.flip_h,
                y: tile.flip_v,
                d: false,
            },
            degrees: object.rotation,
        };
        object.tile_data().map(rotation).unwrap_or_default()
    }
}

pub(super) struct Placed {
    /// The index among the map's tilesets.
    pub(super) tileset: usize,
    pub(super) id: u32,
    pub(super) rotation: Rotation,
}

impl Placed {
    pub(super) fn new(map: &tiled::Map, tile: &tiled::LayerTileData) -> Self {
        let (mut tileset, mut id) = (tile.tileset_index(), tile.id());
        let (mut flip, mut degrees) = (flip_of(tile), 0.0);
        if map.orientation == Orientation::Hexagonal {
            // On a hex map, the flag of the diagonal flip means a turn by 60°.
            if std::mem::take(&mut flip.d) {
                degrees += 60.0;
            }
            if let Some(real) = without_flag(map, tileset, id) {
                (tileset, id) = real;
                degrees += 120.0;
            }
        }
        Self {
            tileset,
            id,
            rotation: Rotation { flip, degrees },
        }
    }
}

pub(super) fn flip_of(tile: &tiled::LayerTileData) -> TileFlip {
    TileFlip {
        x: tile.flip_h,
        y: tile.flip_v,
        d: tile.flip_d,
    }
}

/// The real tileset and id of a tile that has `THIRD_OF_A_TURN` set, and so seems to be far beyond the end of the last
/// tileset.
///
/// The `tiled` crate does not keep the first number of each tileset. So this counts backwards, and assumes that there
/// are no gaps between tilesets, as Tiled numbers them.
fn without_flag(map: &tiled::Map, last: usize, id: u32) -> Option<(usize, u32)> {
    if id < THIRD_OF_A_TURN / 2 {
        return None;
    }
    let (mut index, mut id) = (last, i64::from(id) - i64::from(THIRD_OF_A_TURN));
    while id < 0 {
        index = index.checked_sub(1)?;
        let tileset = &map.tilesets()[index];
        id += match tileset.image {
            Some(_) => i64::from(tileset.tilecount),
            None => (tileset.tiles()).fold(0, |end, (id, _)| end.max(i64::from(id) + 1)),
        };
    }
    Some((index, id as u32))
}
