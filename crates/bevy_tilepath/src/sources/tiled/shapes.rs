//! The outlines of objects, and of the collision shapes on tiles.

use std::f32::consts::TAU;

use bevy::math::Affine2;
use bevy::prelude::*;
use bevy_ecs_tiled::prelude::TileFlip;
use bevy_ecs_tiled::prelude::tiled::{self, ObjectAlignment, ObjectData, ObjectShape};

use crate::kinematics::unit_vector;
use crate::sources::levels::Outline;

/// The sides of the polygon that stands for an ellipse.
const SIDES: u16 = 24;

/// An object's outline on the screen. Tiled turns a shape after it has projected it.
pub(super) fn outline(object: &ObjectData, project: impl Fn(Vec2) -> Vec2) -> Outline {
    let listed = |points: &[(f32, f32)], is_closed| Outline {
        points: points.iter().map(|&point| point.into()).collect(),
        is_closed,
    };
    let own = match object.shape {
        ObjectShape::Rect { width, height } | ObjectShape::Text { width, height, .. } => {
            Outline::rectangle(Vec2::ZERO, vec2(width, height))
        }
        ObjectShape::Ellipse { width, height } => {
            rounded(vec2(width, height), vec2(width, height) / 2.0)
        }
        ObjectShape::Capsule { width, height } => {
            rounded(vec2(width, height), Vec2::splat(width.min(height) / 2.0))
        }
        ObjectShape::Polygon { ref points } => listed(points, true),
        ObjectShape::Polyline { ref points } => listed(points, false),
        ObjectShape::Point(..) => listed(&[(0.0, 0.0)], false),
    };
    let place = pose(object, &project);
    own.map(|point| place.transform_point2(project(point)))
}

fn pose(object: &ObjectData, project: impl Fn(Vec2) -> Vec2) -> Affine2 {
    let x = unit_vector(object.rotation.to_radians());
    Affine2::from_cols(x, x.perp(), project(vec2(object.x, object.y)))
}

/// A rectangle whose corners have these radii.
fn rounded(size: Vec2, radii: Vec2) -> Outline {
    let point = |index: u16| {
        let direction = unit_vector((f32::from(index) + 0.5) / f32::from(SIDES) * TAU);
        size / 2.0 + direction.signum() * (size / 2.0 - radii) + direction * radii
    };
    Outline {
        points: (0..SIDES).map(point).collect(),
        is_closed: true,
    }
}

/// Where a tile's picture is drawn.
pub(super) struct Picture {
    size: Vec2,
    /// From its own pixels to the screen.
    to_screen: Affine2,
}

impl Picture {
    /// On a tile layer, counted from the middle of its cell.
    pub(super) fn on_cell(tile: &tiled::Tile, flips: TileFlip, cell_size: Vec2) -> Self {
        let size = picture_size(tile);
        let drawn = if flips.d { size.yx() } else { size };
        let top_left = vec2(-cell_size.x / 2.0, cell_size.y / 2.0 - drawn.y) + offset(tile);
        Self {
            size,
            to_screen: Affine2::from_translation(top_left) * flip(size, flips),
        }
    }

    /// As an object, which may be stretched and turned.
    pub(super) fn of_object(
        object: &ObjectData,
        tile: &tiled::Tile,
        is_isometric: bool,
        project: impl Fn(Vec2) -> Vec2,
    ) -> Self {
        use ObjectAlignment::*;
        let size = picture_size(tile);
        let scale = match object.shape {
            ObjectShape::Rect { width, height } if width * height != 0.0 => {
                vec2(width, height) / size
            }
            _ => Vec2::ONE,
        };
        let pivot = match tile.tileset().object_alignment {
            Unspecified if is_isometric => vec2(0.5, 1.0),
            Unspecified | BottomLeft => vec2(0.0, 1.0),
            Bottom => vec2(0.5, 1.0),
            BottomRight => vec2(1.0, 1.0),
            Left => vec2(0.0, 0.5),
            Center => vec2(0.5, 0.5),
            Right => vec2(1.0, 0.5),
            TopLeft => vec2(0.0, 0.0),
            Top => vec2(0.5, 0.0),
            TopRight => vec2(1.0, 0.0),
        };
        let flips = object.tile_data().map_or_else(default, |tile| TileFlip {
            x: tile.flip_h,
            y: tile.flip_v,
            d: false,
        });
        let stretch = Affine2::from_scale_angle_translation(
            scale,
            0.0,
            scale * (offset(tile) - pivot * size),
        );
        Self {
            size,
            to_screen: pose(object, project) * stretch * flip(size, flips),
        }
    }

    pub(super) fn frame(&self) -> Outline {
        Outline::rectangle(Vec2::ZERO, self.size)
            .map(|point| self.to_screen.transform_point2(point))
    }

    pub(super) fn collision_shape(&self, shape: &ObjectData) -> Outline {
        outline(shape, |point| point).map(|point| self.to_screen.transform_point2(point))
    }
}

fn picture_size(tile: &tiled::Tile) -> Vec2 {
    bevy_ecs_tiled::prelude::tile_size(tile).into()
}

fn offset(tile: &tiled::Tile) -> Vec2 {
    ivec2(tile.tileset().offset_x, tile.tileset().offset_y).as_vec2()
}

/// Tiled swaps the axes first.
fn flip(size: Vec2, flips: TileFlip) -> Affine2 {
    let (swap, size) = if flips.d {
        (Mat2::from_cols(Vec2::Y, Vec2::X), size.yx())
    } else {
        (Mat2::IDENTITY, size)
    };
    let flipped = Vec2::select(BVec2::new(flips.x, flips.y), Vec2::ONE, Vec2::ZERO);
    Affine2::from_scale_angle_translation(1.0 - 2.0 * flipped, 0.0, flipped * size)
        * Affine2::from_mat2(swap)
}
