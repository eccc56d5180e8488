//! A grid placed in the world.

use bevy::ecs::entity::MapEntities;
use bevy::math::Affine2;
use bevy::prelude::*;
use tilepath::{GridShape, NavGrid, SearchOptions};

use super::change_log::ChangeLog;
use super::placed_obstacles::PlacedObstacles;
use super::shared_grid::SharedGrid;
use super::transform::{Heights, MapPose};
use super::{FloorView, GridTransform};
use crate::components::{MapCrowd, MapState, NavId, footprint};

/// A map: a [`NavGrid`] that is placed in the world. By default, the centre of cell (0, 0) is at the entity's origin.
///
/// The entity may be moved, rotated, scaled and given a parent. The conversion methods use its transform from the start
/// of the frame or of the last tick, whichever is later. A clone of a map shares the grid with the original until
/// either is edited.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_tilepath::prelude::*;
/// let map = NavMap::new(NavGrid::new(8, 8)?, Vec2::splat(16.0)).with_origin(Vec2::splat(8.0));
/// assert_eq!(map.tile_to_world(NavPos::new(1, 0)), Vec2::new(24.0, 8.0));
/// assert_eq!(map.world_to_tile(Vec2::new(17.0, 1.0), 0), Some(NavPos::new(1, 0)));
/// # Ok::<(), MapError>(())
/// ```
///
/// # In 3D
///
/// The map is in its entity's local x and y plane, and may have any rotation. Characters walk parallel to that plane,
/// and keep their height above it. [`FloorHeights`](crate::FloorHeights) puts the floors at different heights.
///
/// Every method that takes or returns a point as a `Vec2` has a `Vec3` version, whose name ends in `_3d`. The `Vec2`
/// leaves out the world axis that is closest to the map's normal. So it is (x, z) for a map on level ground, and (z, y)
/// for a map that faces along x.
#[derive(Component, Reflect, Clone, Debug)]
#[type_path = "bevy_tilepath::map::nav_map"]
#[require(Transform, NavId, MapCrowd, MapState)]
#[component(map_entities)]
#[reflect(opaque, Component, Clone, Debug, Serialize, Deserialize)]
pub struct NavMap {
    pub(crate) grid: SharedGrid,
    pub(crate) tile_size: Vec2,
    pub(crate) origin: Vec2,
    pub(crate) axes: Option<Mat2>,
    /// The placement of each floor that has its own. This list may be shorter than the list of floors.
    pub(crate) floors: Vec<FloorPlacement>,
    pub(crate) pose: MapPose,
    pub(crate) heights: Heights,
    pub(crate) changes: ChangeLog,
    pub(crate) obstacles: PlacedObstacles,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct FloorPlacement {
    pub(crate) origin: Option<Vec2>,
    pub(crate) axes: Option<Mat2>,
}

impl NavMap {
    /// Creates a map from a grid. `tile_size` is the width and the height of one tile, in the entity's local units.
    ///
    /// Hexagons interlock, and the tiles of a staggered grid are isometric diamonds, as `bevy_ecs_tilemap` draws them.
    ///
    /// If the tiles have no area, the map cannot be used and its characters are [`NoMap`](crate::PathState::NoMap).
    pub fn new(grid: NavGrid, tile_size: Vec2) -> Self {
        // Finish the table updates left over from building the grid, so that no tick has to do them.
        grid.catch_up(u32::MAX);
        Self {
            grid: SharedGrid::new(grid),
            tile_size,
            origin: Vec2::ZERO,
            axes: None,
            floors: Vec::new(),
            pose: MapPose::default(),
            heights: Heights::default(),
            changes: ChangeLog::default(),
            obstacles: PlacedObstacles::default(),
        }
    }

    /// Puts the centre of cell (0, 0) at this point in the entity's local space.
    #[must_use]
    pub fn with_origin(mut self, origin: Vec2) -> Self {
        self.changes.note_move();
        Self { origin, ..self }
    }

    /// Sets a separate origin for one floor, for example to draw floors side by side.
    #[must_use]
    pub fn with_floor_origin(mut self, floor: u16, origin: Vec2) -> Self {
        self.floor_mut(floor).origin = Some(origin);
        self.changes.note_move();
        self
    }

    /// Sets the offset from the centre of a cell to the next centre along each of the grid's [two straight
    /// axes](GridShape::to_axial). The offsets replace the tile size, and are in the entity's local units.
    ///
    /// For isometric diamonds that are 32 wide and 16 high, the offsets are (16, -8) and (16, 8).
    #[must_use]
    pub fn with_axes(mut self, x: Vec2, y: Vec2) -> Self {
        self.changes.note_move();
        Self {
            axes: Some(Mat2::from_cols(x, y)),
            ..self
        }
    }

    /// Returns the grid, for queries and searches.
    #[inline]
    pub fn grid(&self) -> &NavGrid {
        self.grid.get()
    }

    /// Returns the grid, so that you can edit or replace it. Characters react to the changes automatically.
    pub fn grid_mut(&mut self) -> &mut NavGrid {
        self.grid.get_mut()
    }

    /// Sets the height of each floor's tilemaps, along the entity's local z.
    #[cfg(feature = "tilemap")]
    pub(crate) fn set_layer_heights(&mut self, layers: impl Iterator<Item = (u16, f32)>) {
        let mut heights = Vec::new();
        for (floor, height) in layers.filter(|&(_, height)| height != 0.0) {
            heights.resize(usize::from(floor), 0.0);
            heights.push(height);
        }
        if self.heights.of_layers != heights {
            self.heights.of_layers = heights;
            self.changes.note_move();
        }
    }

    /// Sets the transform from a floor's axial coordinates to the entity's local space.
    #[cfg(feature = "tilemap")]
    pub(crate) fn set_placement(&mut self, floor: u16, to_local: Affine2) {
        let placement = FloorPlacement {
            origin: Some(to_local.translation),
            axes: Some(to_local.matrix2),
        };
        if std::mem::replace(self.floor_mut(floor), placement) != placement {
            self.changes.note_move();
        }
    }

    /// What [`set_placement`](Self::set_placement) was last given.
    #[cfg(feature = "tilemap")]
    pub(crate) fn placement(&self, floor: u16) -> Option<Affine2> {
        let FloorPlacement { origin, axes } = *self.floors.get(usize::from(floor))?;
        Some(Affine2::from_mat2_translation(axes?, origin?))
    }

    fn floor_mut(&mut self, floor: u16) -> &mut FloorPlacement {
        let floor = usize::from(floor);
        let len = self.floors.len().max(floor + 1);
        self.floors.resize(len, FloorPlacement::default());
        &mut self.floors[floor]
    }

    #[inline(always)]
    pub(crate) fn grid_transform(&self, floor: u16) -> GridTransform {
        let shape = self.grid().shape();
        let placement = self.floors.get(usize::from(floor)).copied();
        let FloorPlacement { origin, axes } = placement.unwrap_or_default();
        let axes = axes.or(self.axes);
        let local = Affine2::from_mat2_translation(
            axes.unwrap_or_else(|| default_axes(shape, self.tile_size)),
            origin.unwrap_or(self.origin),
        );
        GridTransform::new(self.pose.to_plane * local, shape, floor)
    }

    /// One floor under the rules of a character with these options.
    #[inline]
    pub(crate) fn floor_view<'a>(
        &'a self,
        floor: u16,
        options: &'a SearchOptions,
    ) -> FloorView<'a> {
        self.sized_floor_view(floor, options, footprint(options))
    }

    /// Like `floor_view`, for a caller that already knows the footprint's size.
    #[inline(always)]
    pub(crate) fn sized_floor_view<'a>(
        &'a self,
        floor: u16,
        options: &'a SearchOptions,
        size: u32,
    ) -> FloorView<'a> {
        let transform = self.grid_transform(floor);
        FloorView {
            grid: self.grid(),
            transform: transform.for_footprint(UVec2::splat(size)),
            options,
            closed: None,
        }
    }

    pub(crate) fn note_edits(&mut self) {
        self.changes.update(self.grid.get());
    }

    /// Whether characters can walk on it.
    pub(super) fn is_usable(&self) -> bool {
        !self.grid().floors().is_empty()
            && self.grid_transform(0).is_usable()
            && self.heights.are_finite()
    }
}

impl MapEntities for NavMap {
    fn map_entities<M: EntityMapper>(&mut self, mapper: &mut M) {
        self.obstacles.map_entities(mapper);
    }
}

fn default_axes(shape: GridShape, Vec2 { x: w, y: h }: Vec2) -> Mat2 {
    use GridShape::*;
    Mat2::from_cols_array(&match shape {
        Staggered => [w / 2.0, -h / 2.0, w / 2.0, h / 2.0],
        HexRows | HexOddRows | HexEvenRows => [w, 0.0, w / 2.0, h * 0.75],
        HexColumns | HexOddColumns | HexEvenColumns => [w * 0.75, h / 2.0, 0.0, h],
        _ => [w, 0.0, 0.0, h],
    })
}
