//! Between one floor's tiles and points of the world.

use bevy::math::Affine2;
use bevy::prelude::*;
use tilepath::{GridShape, NavPos};

/// Off every map. It stands for a position that is not a number, and for a target that is gone.
pub(crate) const NOWHERE: NavPos = NavPos::new(i32::MIN, i32::MIN);

/// Far beyond any map, and far from overflow.
const FARTHEST: f32 = 1e8;

/// The axial offsets to the cells that share an edge. A square has the first four.
const EDGES: [(i32, i32); 6] = [(1, 0), (0, 1), (-1, 0), (0, -1), (-1, 1), (1, -1)];

#[derive(Clone, Copy, Debug)]
pub(crate) struct Frame {
    /// From axial coordinates.
    pub(crate) to_world: Affine2,
    shape: GridShape,
    floor: u16,
}

impl Frame {
    pub(super) fn new(to_world: Affine2, shape: GridShape, floor: u16) -> Self {
        Self {
            to_world,
            shape,
            floor,
        }
    }

    /// The frame in which a tile's centre is that of the footprint whose bottom left it is.
    #[inline]
    pub(crate) fn for_footprint(mut self, size: UVec2) -> Self {
        if size != UVec2::ONE {
            self.to_world.translation += self.to_world.matrix2 * (size.as_vec2() - 1.0) / 2.0;
        }
        self
    }

    /// Whether tiles have an area, and lie somewhere.
    pub(crate) fn is_sound(&self) -> bool {
        self.to_world.is_finite() && self.to_world.matrix2.determinant().is_normal()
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
            return NOWHERE;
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
    pub(super) fn offset(&self, tile: NavPos, (dq, dr): (i32, i32)) -> NavPos {
        let (q, r) = self.shape.to_axial(tile.x, tile.y);
        self.at_axial(q.wrapping_add(dq), r.wrapping_add(dr))
    }

    /// Each edge of a tile: the offset to the tile beyond, and an outward normal whose dot product with an
    /// offset from the centre is ½ on the edge.
    pub(super) fn edges(&self) -> impl Iterator<Item = ((i32, i32), Vec2)> + Clone + use<> {
        let (count, lean) = if self.shape.is_hex() {
            (6, 0.5)
        } else {
            (4, 0.0)
        };
        let to_normal = self.to_world.matrix2.inverse().transpose();
        EDGES[..count].iter().map(move |&(q, r)| {
            let axial = Vec2::new(q as f32, r as f32);
            ((q, r), to_normal * (axial + lean * axial.yx()))
        })
    }
}

/// Halves round up. `f32::floor` is a library call on plain x86-64, and this runs for every character.
#[inline]
fn nearest(value: f32) -> i32 {
    let raised = value + 0.5;
    raised as i32 - i32::from(raised < raised as i32 as f32)
}

/// The three axes of a hex grid sum to zero, so the one that rounds worst follows from the other two.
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
