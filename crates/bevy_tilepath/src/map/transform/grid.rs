//! Conversions between the cells of one floor and points of the map's plane.

use bevy::math::Affine2;
use bevy::prelude::*;
use tilepath::{GridShape, NavPos};

use crate::kinematics;

/// A cell that is off every map. It stands for a position that is NaN, and for a target that does not exist.
pub(crate) const OFF_MAP: NavPos = NavPos::new(i32::MIN, i32::MIN);

/// Far beyond any map, and far from overflow.
const FARTHEST: f32 = 1e8;
/// With larger tiles, the squared distance across a map would overflow.
const MAX_TILE_SIZE: f32 = 1e14;

/// The axial offsets to the cells that share an edge. A square has the first four.
const EDGES: [(i32, i32); 6] = [(1, 0), (0, 1), (-1, 0), (0, -1), (-1, 1), (1, -1)];

#[derive(Clone, Copy, Debug)]
pub(crate) struct GridTransform {
    /// The transform from axial coordinates to the map's plane.
    pub(crate) to_world: Affine2,
    shape: GridShape,
    floor: u16,
}

impl GridTransform {
    pub(crate) fn new(to_world: Affine2, shape: GridShape, floor: u16) -> Self {
        Self {
            to_world,
            shape,
            floor,
        }
    }

    /// Shifts the transform, so that a cell's centre becomes the centre of the footprint that has this cell at its
    /// bottom left.
    #[inline]
    pub(crate) fn for_footprint(self, size: UVec2) -> Self {
        let Affine2 {
            matrix2,
            translation,
        } = self.to_world;
        let shift = matrix2 * (size.as_vec2() - 1.0) / 2.0;
        let to_world = Affine2::from_mat2_translation(matrix2, translation + shift);
        Self { to_world, ..self }
    }

    /// Whether tiles have an area, and distances between them can be measured.
    pub(crate) fn is_usable(&self) -> bool {
        let axes = self.to_world.matrix2;
        let is_small = |axis: Vec2| axis.abs().max_element() < MAX_TILE_SIZE;
        self.to_world.is_finite()
            && axes.determinant().is_normal()
            && is_small(axes.x_axis)
            && is_small(axes.y_axis)
    }

    pub(crate) fn is_hex(&self) -> bool {
        self.shape.is_hex()
    }

    /// The length of the shortest step to a neighbour, in world units.
    pub(crate) fn shortest_step(&self) -> f32 {
        let (x, y) = (self.to_world.matrix2.x_axis, self.to_world.matrix2.y_axis);
        [x, y, x - y, x + y]
            .map(Vec2::length)
            .into_iter()
            .fold(f32::INFINITY, f32::min)
    }

    /// The length of the longer step along an axis.
    pub(crate) fn longest_axis(&self) -> f32 {
        let axes = self.to_world.matrix2;
        axes.x_axis.length().max(axes.y_axis.length())
    }

    /// The shortest length in world units that a distance of one tile can have, along an axis or a diagonal.
    pub(crate) fn least_stretch(&self) -> f32 {
        let diagonals = [Vec2::ONE, Vec2::new(1.0, -1.0)]
            .map(|way| (self.to_world.matrix2 * way.normalize()).length());
        if self.is_hex() {
            2.0 * self.half_tile()
        } else {
            self.shortest_step().min(diagonals[0]).min(diagonals[1])
        }
    }

    /// Half the least distance across a tile.
    pub(crate) fn half_tile(&self) -> f32 {
        self.to_world.matrix2.determinant().abs() / self.longest_axis() / 2.0
    }

    /// The tile under a point, and those whose centres are within a distance of it, up to 16 tiles off.
    pub(crate) fn tiles_within(self, point: Vec2, distance: f32) -> impl Iterator<Item = NavPos> {
        let (under, reach) = (
            self.tile(point),
            (distance / (2.0 * self.half_tile())).ceil().min(16.0) as i32,
        );
        let square = self.cells(
            self.offset(under, (-reach, -reach)),
            UVec2::splat(2 * reach as u32 + 1),
        );
        square.filter(move |&tile| tile == under || self.centre(tile).distance(point) < distance)
    }

    /// The cells that a circle reaches into. Each cell is tested along the line from the circle's centre to the cell's
    /// centre.
    pub(crate) fn tiles_under(self, point: Vec2, radius: f32) -> impl Iterator<Item = NavPos> {
        let reaches = move |&tile: &NavPos| {
            self.tile(point.move_towards(self.centre(tile), radius.max(0.0))) == tile
        };
        self.tiles_within(point, radius + self.longest_axis())
            .filter(reaches)
    }

    /// Like [`kinematics::epsilon`], but limited to a small part of a tile, even far from the origin where an `f32` is
    /// imprecise.
    #[inline]
    pub(crate) fn epsilon(&self, point: Vec2) -> f32 {
        kinematics::min(kinematics::epsilon(point), self.tile_size() / 16.0)
    }

    pub(crate) fn epsilon_in_tiles(&self, point: Vec2) -> f32 {
        self.epsilon(point) / self.tile_size()
    }

    #[inline]
    fn tile_size(&self) -> f32 {
        self.to_world.matrix2.x_axis.abs().max_element()
    }

    /// The distance on the plane that counts as one tile in a direction. It varies only where the grid is stretched.
    pub(crate) fn tile_length(self, direction: Vec2) -> f32 {
        let Vec2 { x: q, y: r } = self.to_axial(direction.normalize_or(Vec2::X));
        (q * q + r * r + if self.is_hex() { q * r } else { 0.0 })
            .sqrt()
            .recip()
    }

    /// An offset on the plane, in tiles along the grid's axes.
    pub(crate) fn to_axial(self, offset: Vec2) -> Vec2 {
        self.to_world.matrix2.inverse() * offset
    }

    #[inline]
    pub(crate) fn centre(&self, tile: NavPos) -> Vec2 {
        let (q, r) = self.shape.to_axial(tile.x, tile.y);
        self.to_world
            .transform_point2(Vec2::new(q as f32, r as f32))
    }

    /// The tile under a point, on the map or off it.
    #[inline]
    pub(crate) fn tile(&self, point: Vec2) -> NavPos {
        let Affine2 {
            matrix2: axes,
            translation,
        } = self.to_world;
        let offset = point - translation;
        let axial = Vec2::new(offset.perp_dot(axes.y_axis), axes.x_axis.perp_dot(offset))
            / axes.determinant();
        if !axial.abs().cmplt(Vec2::splat(FARTHEST)).all() {
            return OFF_MAP;
        }
        let (q, r) = if self.shape.is_hex() {
            nearest_hex(axial)
        } else {
            (nearest(axial.x), nearest(axial.y))
        };
        self.at_axial(q, r)
    }

    fn at_axial(&self, q: i32, r: i32) -> NavPos {
        let (x, y) = self.shape.from_axial(q, r);
        NavPos::new(x, y).on_floor(self.floor)
    }

    /// The tile this far along the axes from another.
    pub(crate) fn offset(&self, tile: NavPos, (dq, dr): (i32, i32)) -> NavPos {
        let (q, r) = self.shape.to_axial(tile.x, tile.y);
        self.at_axial(q.wrapping_add(dq), r.wrapping_add(dr))
    }

    /// The offset between two tiles along the axes, if it is one diagonal step.
    pub(crate) fn diagonal(&self, from: NavPos, to: NavPos) -> Option<(i32, i32)> {
        let [(q, r), (to_q, to_r)] = [from, to].map(|tile| self.shape.to_axial(tile.x, tile.y));
        let is_diagonal = q.abs_diff(to_q) == 1 && r.abs_diff(to_r) == 1;
        (is_diagonal && from.floor == to.floor && !self.is_hex()).then(|| (to_q - q, to_r - r))
    }

    /// Whether a step is a diagonal that passes a corner of a tile.
    pub(crate) fn passes_corner(&self, (from, to): (NavPos, NavPos), tile: NavPos) -> bool {
        (self.diagonal(from, to)).is_some_and(|(q, r)| {
            [(q, 0), (0, r)]
                .map(|side| self.offset(from, side))
                .contains(&tile)
        })
    }

    /// The cells of a rectangle along the axes, from its bottom left.
    pub(crate) fn cells(self, corner: NavPos, size: UVec2) -> impl Iterator<Item = NavPos> {
        let offset = move |index: u32| ((index % size.x) as i32, (index / size.x) as i32);
        (0..size.element_product()).map(move |index| self.offset(corner, offset(index)))
    }

    /// How far a point in a cell can move in a direction and still be more than `margin` tiles inside that cell.
    pub(crate) fn distance_inside(
        &self,
        tile: NavPos,
        point: Vec2,
        direction: Vec2,
        margin: f32,
    ) -> f32 {
        let offset = point - self.centre(tile);
        let to_edge = |(_, normal): (_, Vec2)| {
            let (gap, speed) = (0.5 - margin - normal.dot(offset), normal.dot(direction));
            if gap > 0.0 {
                gap / speed.max(f32::MIN_POSITIVE)
            } else {
                0.0
            }
        };
        self.edges().map(to_edge).fold(f32::INFINITY, f32::min)
    }

    /// Each edge of a tile: the offset to the tile beyond, and an outward normal whose dot product with an
    /// offset from the centre is ½ on the edge.
    pub(crate) fn edges(&self) -> impl Iterator<Item = ((i32, i32), Vec2)> + Clone + use<> {
        let (count, skew) = if self.shape.is_hex() {
            (6, 0.5)
        } else {
            (4, 0.0)
        };
        let to_normal = self.to_world.matrix2.inverse().transpose();
        EDGES[..count].iter().map(move |&(q, r)| {
            let axial = Vec2::new(q as f32, r as f32);
            ((q, r), to_normal * (axial + skew * axial.yx()))
        })
    }
}

/// Halves round up. `f32::floor` is a library call on plain x86-64, and this runs for every character.
#[inline]
fn nearest(value: f32) -> i32 {
    let raised = value + 0.5;
    raised as i32 - i32::from(raised < raised as i32 as f32)
}

/// Rounds axial coordinates to a hexagon. The three cube coordinates sum to zero, so the coordinate with the largest
/// rounding error is computed from the other two.
fn nearest_hex(axial: Vec2) -> (i32, i32) {
    let exact = [axial.x, axial.y, -axial.x - axial.y];
    let [q, r, s] = exact.map(nearest);
    let [dq, dr, ds] = exact.map(|value| (value - nearest(value) as f32).abs());
    if dq > dr && dq > ds {
        (-r - s, r)
    } else if dr > ds {
        (q, -q - s)
    } else {
        (q, r)
    }
}
