//! The position of a tilemap or a level among the cells of a floor.

use bevy::math::Affine2;
use bevy::prelude::*;
use tilepath::{GridShape, NavGrid, NavPos};

/// The largest supported offset, in cells. An `f32` cannot distinguish cells that far out, and the value is far from
/// overflowing an `i32`.
const FARTHEST: f32 = 1e8;

/// A rectangle of cells.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Area {
    pub(crate) floor: u16,
    /// The bottom left cell.
    pub(crate) corner: IVec2,
    pub(crate) size: UVec2,
}

impl Area {
    pub(crate) fn of_floor(grid: &NavGrid, floor: u16) -> Option<Self> {
        let found = grid.floors().get(usize::from(floor))?;
        Some(Self {
            floor,
            corner: ivec2(found.columns().start, found.rows().start),
            size: uvec2(found.width(), found.height()),
        })
    }

    pub(super) fn of_cell(pos: NavPos) -> Self {
        Self {
            floor: pos.floor,
            corner: ivec2(pos.x, pos.y),
            size: UVec2::ONE,
        }
    }

    pub(super) fn between(floor: u16, corner: IVec2, end: IVec2) -> Self {
        Self {
            floor,
            corner,
            size: end.saturating_sub(corner).max(IVec2::ZERO).as_uvec2(),
        }
    }

    /// One past the top right cell.
    pub(super) fn end(self) -> IVec2 {
        self.corner.saturating_add_unsigned(self.size)
    }

    /// The intersection of two areas, if it is not empty.
    pub(crate) fn overlap(self, other: Self) -> Option<Self> {
        let (corner, end) = (self.corner.max(other.corner), self.end().min(other.end()));
        (self.floor == other.floor && corner.cmplt(end).all())
            .then(|| Self::between(self.floor, corner, end))
    }

    /// This area without `hole`, as up to four rectangles.
    pub(crate) fn without(self, hole: Self) -> impl Iterator<Item = Self> {
        let (from, to) = (self.corner, self.end());
        let (min, max) = (self.overlap(hole)).map_or((to, to), |both| (both.corner, both.end()));
        let sides = [
            (from, ivec2(min.x, to.y)),
            (ivec2(max.x, from.y), to),
            (ivec2(min.x, from.y), ivec2(max.x, min.y)),
            (ivec2(min.x, max.y), ivec2(max.x, to.y)),
        ];
        (sides.into_iter())
            .filter_map(move |(corner, end)| Self::between(self.floor, corner, end).overlap(self))
    }

    /// The position of a cell that is counted from the corner.
    pub(crate) fn pos(self, cell: UVec2) -> NavPos {
        let at = self.corner.saturating_add_unsigned(cell);
        NavPos::new(at.x, at.y).on_floor(self.floor)
    }

    /// The reverse of [`pos`](Self::pos).
    pub(crate) fn cell(self, pos: NavPos) -> Option<UVec2> {
        let cell = UVec2::try_from(ivec2(pos.x, pos.y).saturating_sub(self.corner)).ok()?;
        (pos.floor == self.floor && cell.cmplt(self.size).all()).then_some(cell)
    }

    pub(crate) fn cells(self) -> impl Iterator<Item = UVec2> {
        (0..self.size.y).flat_map(move |y| (0..self.size.x).map(move |x| uvec2(x, y)))
    }
}

/// Whether every other row or column is shifted, so that a rectangle changes its shape when it moves by one.
pub(crate) fn is_offset_hex(shape: GridShape) -> bool {
    shape.is_hex() && !matches!(shape, GridShape::HexRows | GridShape::HexColumns)
}

/// The position of one placement relative to another. Both placements convert axial coordinates to the same space.
#[derive(Clone, Copy)]
pub(crate) struct Location {
    /// The floor's cell that is nearest to cell (0, 0) of the other placement.
    pub(crate) corner: IVec2,
    /// The distance between the centres of those two cells, in cells, minus the rounding error of an `f32` at that
    /// position.
    pub(crate) error: f32,
}

impl Location {
    pub(crate) fn of(
        placement: Affine2,
        floor: Affine2,
        shape: GridShape,
    ) -> Result<Self, &'static str> {
        let to_axial = floor.matrix2.inverse();
        if !(to_axial * placement.matrix2).abs_diff_eq(Mat2::IDENTITY, 1e-3) {
            return Err("its grid size, scale or rotation differs");
        }
        let exact = to_axial * (placement.translation - floor.translation);
        if !exact.abs().cmplt(Vec2::splat(FARTHEST)).all() {
            return Err("it is too far away from the rest of its floor. Move it nearer");
        }
        let axial = exact.round().as_ivec2();
        let corner = IVec2::from(shape.from_axial(axial.x, axial.y));
        let moved = |x, y| IVec2::from(shape.to_axial(corner.x + x, corner.y + y));
        if moved(1, 1) != axial + IVec2::from(shape.to_axial(1, 1)) {
            return Err(
                "it is an odd number of rows or columns away, so its hexagons do not line up. Use an even offset",
            );
        }
        let lost = exact.abs().max_element() * 4.0 * f32::EPSILON;
        let error = (exact - axial.as_vec2()).abs().max_element() - lost;
        Ok(Self { corner, error })
    }

    /// Whether the two placements line up, apart from rounding errors.
    pub(crate) fn is_exact(self) -> bool {
        self.error < 0.01
    }
}
