//! Conversions from Tiled's pixels to cells, and from cells to where `bevy_ecs_tiled` draws them.
//!
//! A *screen* position is in pixels as the editor shows them, with y down. A *drawn* position is in the map entity's
//! space, but also with y down.

use bevy::math::Affine2;
use bevy::prelude::*;
use bevy_ecs_tiled::prelude::tiled::{
    self, LayerType, Orientation, StaggerAxis, StaggerIndex, TileLayer,
};
use bevy_ecs_tiled::prelude::*;
use tilepath::GridShape;

use crate::compat::TILED_STANDS_ISOMETRIC_PICTURES;
use crate::sources::tilemap::{fit_placement, grid_shape};

/// Turns y from down to up, and back.
const MIRROR: Vec2 = vec2(1.0, -1.0);

pub(super) struct Geometry<'a> {
    asset: &'a TiledMapAsset,
    anchor: TilemapAnchor,
    pub(super) shape: GridShape,
    pub(super) cell_size: Vec2,
    kind: TilemapType,
    /// From the screen to axial coordinates, for a layer with no offset.
    pub(super) to_axial: Affine2,
    /// The tileset whose images the cells are aligned with, and the offset of its layer.
    pub(super) ground: (Option<&'a tiled::Tileset>, Vec2),
}

impl<'a> Geometry<'a> {
    pub(super) fn new(asset: &'a TiledMapAsset, anchor: TilemapAnchor) -> Result<Self, String> {
        let map = &asset.map;
        if let Orientation::Staggered | Orientation::Oblique = map.orientation {
            return Err(format!(
                "bevy_ecs_tiled cannot draw a map whose orientation is {:?}. Use another orientation",
                map.orientation
            ));
        }
        if asset.tilemap_size.x == 0 || asset.tilemap_size.y == 0 {
            return Err("it has no cells. Give it a width and a height above 0".to_owned());
        }
        let kind = tilemap_type_from_map(map);
        let mut geometry = Self {
            asset,
            anchor,
            shape: grid_shape(kind),
            cell_size: grid_size_from_map(map).into(),
            kind,
            to_axial: Affine2::IDENTITY,
            ground: (None, Vec2::ZERO),
        };
        // Two cells apart, so that the shifted rows of a hex map play no part.
        let first = first_cell(map);
        let fit = |at: &dyn Fn(IVec2) -> Vec2| {
            let origin = at(IVec2::ZERO);
            Affine2::from_cols(at(ivec2(2, 0)) - origin, at(ivec2(0, 2)) - origin, origin)
        };
        let top = asset.tilemap_size.y as i32 - 1;
        let axial = fit(&|cell| geometry.axial(cell.x, top - cell.y).as_vec2());
        geometry.to_axial = axial * fit(&|cell| geometry.centre(first + cell)).inverse();
        Ok(geometry)
    }

    pub(super) fn is_isometric(&self) -> bool {
        self.asset.map.orientation == Orientation::Isometric
    }

    /// Whether the loader shifts the wrong rows of this hex map. It counts rows from the bottom, but uses the editor's
    /// stagger index, which counts from the top.
    pub(super) fn is_drawn_wrongly(&self) -> bool {
        let map = &self.asset.map;
        self.shape.is_hex()
            && map.stagger_axis == StaggerAxis::Y
            && self.asset.tilemap_size.y % 2 == 1
    }

    pub(super) fn axial(&self, x: i32, y: i32) -> IVec2 {
        self.shape.to_axial(x, y).into()
    }

    /// The screen position of a point of an object layer. An isometric map counts those along its own axes.
    pub(super) fn project(&self, point: Vec2) -> Vec2 {
        if self.is_isometric() {
            let aspect = self.cell_size.x / self.cell_size.y;
            vec2((point.x - point.y) * aspect, point.x + point.y) / 2.0
        } else {
            point
        }
    }

    /// The screen position of the middle of a column and row.
    fn centre(&self, cell: IVec2) -> Vec2 {
        let (map, size, middle) = (&self.asset.map, self.cell_size, cell.as_vec2() + 0.5);
        if self.is_isometric() {
            return self.project(middle * size.y);
        }
        if !self.shape.is_hex() {
            return middle * size;
        }
        let (along, across) = match map.stagger_axis {
            StaggerAxis::X => (0, 1),
            StaggerAxis::Y => (1, 0),
        };
        let is_shifted = (cell[along] & 1 == 1) == (map.stagger_index == StaggerIndex::Odd);
        let pitch = (size[along] + map.hex_side_length.unwrap_or(0) as f32) / 2.0;
        let mut centre = middle * size;
        centre[along] = cell[along] as f32 * pitch + size[along] / 2.0;
        centre[across] += if is_shifted { size[across] / 2.0 } else { 0.0 };
        centre
    }

    /// From axial coordinates to the map entity's space.
    pub(super) fn placement(&self) -> Affine2 {
        let (tileset, offset) = self.ground;
        Affine2::from_translation(offset * MIRROR) * self.under(tileset)
    }

    /// From a drawn position to axial coordinates.
    pub(super) fn drawn_to_axial(&self) -> Affine2 {
        self.placement().inverse() * Affine2::from_scale(MIRROR)
    }

    /// The drawn position of an object, in a layer with no offset.
    pub(super) fn drawn_position(&self, object: &tiled::Object) -> Vec2 {
        self.asset.object_relative_position(object, &self.anchor) * MIRROR
    }

    /// The offset along the ground between where the editor shows a tileset's images and where the loader draws them.
    pub(super) fn drift(&self, tileset: &tiled::Tileset) -> Vec2 {
        // The loader draws no tile of a collection whose images differ in size, so those tiles stay where the editor
        // has them.
        if tileset.image.is_none() {
            let mut sizes = tileset.tiles().map(|(_, tile)| tile_size(&tile));
            let first = sizes.next();
            if sizes.any(|size| Some(size) != first) {
                return Vec2::ZERO;
            }
        }
        (self.under(Some(tileset)).translation - self.under(self.ground.0).translation) * MIRROR
    }

    /// The placement of the cells under the images of a tileset, in a layer with no offset.
    ///
    /// The loader usually centres an image on its cell, while Tiled aligns it with the cell's bottom left. If an image
    /// is larger than a cell, the ground is therefore at the bottom left of the image.
    fn under(&self, ground: Option<&tiled::Tileset>) -> Affine2 {
        let picture = ground.map_or(self.cell_size, |tileset| {
            uvec2(tileset.tile_width, tileset.tile_height).as_vec2()
        });
        let (size, grid) = (&self.asset.tilemap_size, &self.cell_size.into());
        let mut placement = fit_placement(size, grid, &picture.into(), self.kind, &self.anchor);
        if !(self.is_isometric() && TILED_STANDS_ISOMETRIC_PICTURES) {
            placement.translation -= (picture - self.cell_size) / 2.0;
        }
        placement
    }
}

/// The column and row at the top left of the loader's tilemaps. On an infinite map, the loader ignores layers inside
/// groups for this.
fn first_cell(map: &tiled::Map) -> IVec2 {
    let mut chunks = Vec::new();
    for layer in map.layers() {
        if let LayerType::Tiles(TileLayer::Infinite(layer)) = layer.layer_type() {
            chunks.extend(layer.chunks().map(|(at, _)| IVec2::from(at)));
        }
    }
    let size = uvec2(tiled::ChunkData::WIDTH, tiled::ChunkData::HEIGHT).as_ivec2();
    chunks.into_iter().reduce(IVec2::min).unwrap_or_default() * size
}
