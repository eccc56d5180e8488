//! A tilemap's shape, and where its cells lie.

use bevy::ecs::query::QueryData;
use bevy::math::Affine2;
use bevy::prelude::*;
use bevy_ecs_tilemap::prelude::*;
use tilepath::GridShape;

#[derive(QueryData)]
pub(super) struct Geometry {
    pub(super) size: &'static TilemapSize,
    pub(super) kind: &'static TilemapType,
    pub(super) grid_size: &'static TilemapGridSize,
    tile_size: &'static TilemapTileSize,
    anchor: Option<&'static TilemapAnchor>,
}

impl GeometryItem<'_, '_> {
    pub(super) fn shape(&self) -> GridShape {
        grid_shape(*self.kind)
    }

    /// How many cells a tile's picture spans along its longer side, and at least 1.
    pub(super) fn picture_span(&self) -> f32 {
        let span = Vec2::from(self.tile_size) / Vec2::from(self.grid_size);
        span.abs().max_element().max(1.0)
    }

    pub(super) fn placement(&self) -> Affine2 {
        let anchor = self.anchor.unwrap_or(&TilemapAnchor::None);
        fit_placement(
            self.size,
            self.grid_size,
            self.tile_size,
            *self.kind,
            anchor,
        )
    }
}

pub(crate) fn grid_shape(kind: TilemapType) -> GridShape {
    match kind {
        TilemapType::Square | TilemapType::Isometric(IsoCoordSystem::Diamond) => GridShape::Square,
        TilemapType::Isometric(IsoCoordSystem::Staggered) => GridShape::Staggered,
        TilemapType::Hexagon(HexCoordSystem::Row) => GridShape::HexRows,
        TilemapType::Hexagon(HexCoordSystem::RowOdd) => GridShape::HexOddRows,
        TilemapType::Hexagon(HexCoordSystem::RowEven) => GridShape::HexEvenRows,
        TilemapType::Hexagon(HexCoordSystem::Column) => GridShape::HexColumns,
        TilemapType::Hexagon(HexCoordSystem::ColumnOdd) => GridShape::HexOddColumns,
        TilemapType::Hexagon(HexCoordSystem::ColumnEven) => GridShape::HexEvenColumns,
    }
}

/// From axial coordinates to a tilemap's own space. The tilemap must have cells.
///
/// It is fitted to three of the tilemap crate's own centres, so none of its formulas is repeated here.
pub(crate) fn fit_placement(
    size: &TilemapSize,
    grid_size: &TilemapGridSize,
    tile_size: &TilemapTileSize,
    kind: TilemapType,
    anchor: &TilemapAnchor,
) -> Affine2 {
    let centre = |x, y, anchor| {
        TilePos::new(x, y).center_in_world(size, grid_size, tile_size, &kind, anchor)
    };
    let axial = |x, y| IVec2::from(grid_shape(kind).to_axial(x, y)).as_vec2();
    let bare = &TilemapAnchor::None;
    let steps = Mat2::from_cols(centre(1, 0, bare), centre(0, 1, bare));
    let axes = steps * Mat2::from_cols(axial(1, 0), axial(0, 1)).inverse();
    Affine2::from_mat2_translation(axes, centre(0, 0, anchor))
}
