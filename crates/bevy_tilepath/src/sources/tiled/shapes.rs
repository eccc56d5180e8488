//! The outlines of objects, and of the collision shapes on tiles.

use std::f32::consts::TAU;

use bevy::math::Affine2;
use bevy::prelude::*;
use bevy_ecs_tiled::prelude::tiled::{self, ObjectData, ObjectShape};

use super::placed::Rotation;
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
    let place = pose(project(vec2(object.x, object.y)), object.rotation);
    own.map(|point| place.transform_point2(project(point)))
}

fn pose(position: Vec2, degrees: f32) -> Affine2 {
    let x = unit_vector(degrees.to_radians());
    Affine2::from_cols(x, x.perp(), position)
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

/// Where the loader draws a tile's picture.
pub(super) struct Picture {
    size: Vec2,
    /// From its own pixels to the screen.
    to_screen: Affine2,
}

impl Picture {
    /// On a tile layer, with its bottom left corner at `corner` before it is turned.
    pub(super) fn on_cell(tile: &tiled::Tile, rotation: Rotation, corner: Vec2) -> Self {
        let size = picture_size(tile);
        Self {
            size,
            to_screen: pose(corner + middle(tile), rotation.degrees) * flip(size, rotation),
        }
    }

    /// As an object at `position`, which may be stretched and turned. The loader ignores a tileset's `objectalignment`.
    pub(super) fn of_object(
        object: &ObjectData,
        tile: &tiled::Tile,
        position: Vec2,
        is_isometric: bool,
    ) -> Self {
        let (size, rotation) = (picture_size(tile), Rotation::of_object(object));
        let drawn = match object.shape {
            ObjectShape::Rect { width, height } if width * height != 0.0 => vec2(width, height),
            _ => size,
        };
        let left = if is_isometric { drawn.x / 2.0 } else { 0.0 };
        let stretch = Affine2::from_scale(drawn / size) * Affine2::from_translation(middle(tile));
        Self {
            size,
            to_screen: pose(position - Vec2::X * left, rotation.degrees)
                * stretch
                * flip(size, rotation),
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

/// The middle of a picture, from the corner that it stands on.
fn middle(tile: &tiled::Tile) -> Vec2 {
    let offset = ivec2(tile.tileset().offset_x, tile.tileset().offset_y);
    offset.as_vec2() + picture_size(tile) * vec2(0.5, -0.5)
}

/// The transform from an image's pixels to offsets from its middle, with the flips applied. The loader swaps the axes
/// first, and keeps the image's width and height.
fn flip(size: Vec2, Rotation { flip, .. }: Rotation) -> Affine2 {
    let swap = match flip.d {
        true => Mat2::from_cols(Vec2::Y * size.y / size.x, Vec2::X * size.x / size.y),
        false => Mat2::IDENTITY,
    };
    let mirror = Vec2::select(BVec2::new(flip.x, flip.y), Vec2::NEG_ONE, Vec2::ONE);
    Affine2::from_mat2(Mat2::from_diagonal(mirror) * swap) * Affine2::from_translation(-size / 2.0)
}
