//! Cells and points on each shape of grid.
//!
//! A point is either *local*, in world units on the map's plane, or *in tiles*, where the centres of two cells that
//! share a side are 1 apart on every shape.

use bevy::math::{Mat2, Vec2};
use bevy_tilepath::{GridShape, NavPos};

use crate::game::TILE;
use crate::model::script::{Shape, Spot};

/// A point that is within this many tiles of a border may be in either cell, because of rounding.
pub const BLUR: f32 = 0.002;

const SQUARE_SIDES: [(i32, i32); 4] = [(1, 0), (0, 1), (-1, 0), (0, -1)];
const HEX_SIDES: [(i32, i32); 6] = [(1, 0), (0, 1), (-1, 1), (-1, 0), (0, -1), (1, -1)];
const CORNERS: [(i32, i32); 4] = [(1, 1), (-1, 1), (-1, -1), (1, -1)];
const SINE_60: f32 = 0.866_025_4;

/// A cell in axial coordinates. The place of a character is the bottom left cell of its footprint.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Cell {
    pub q: i32,
    pub r: i32,
    pub floor: u16,
}

impl Cell {
    pub fn plus(self, (q, r): (i32, i32)) -> Self {
        Self {
            q: self.q + q,
            r: self.r + r,
            ..self
        }
    }

    /// The cells of a square that has this cell at its bottom left.
    pub fn square(self, side: i32) -> impl Iterator<Item = Self> + Clone {
        (0..side * side).map(move |index| self.plus((index % side, index / side)))
    }

    pub fn covers(self, side: i32, other: Self) -> bool {
        self.square(side).any(|cell| cell == other)
    }
}

impl Shape {
    pub fn grid_shape(self) -> GridShape {
        match self {
            Self::Square | Self::Diamond => GridShape::Square,
            Self::Staggered => GridShape::Staggered,
            Self::HexRows => GridShape::HexRows,
            Self::HexOddRows => GridShape::HexOddRows,
            Self::HexEvenRows => GridShape::HexEvenRows,
            Self::HexColumns => GridShape::HexColumns,
            Self::HexOddColumns => GridShape::HexOddColumns,
            Self::HexEvenColumns => GridShape::HexEvenColumns,
        }
    }

    fn is_hex(self) -> bool {
        !matches!(self, Self::Square | Self::Diamond | Self::Staggered)
    }

    /// The local offsets from one centre to the next along the two axes.
    pub fn axes(self) -> Mat2 {
        let axes = match self {
            Self::Square => [1.0, 0.0, 0.0, 1.0],
            Self::Diamond => [1.0, -0.5, 1.0, 0.5],
            Self::Staggered => [0.75, -0.75, 0.75, 0.75],
            Self::HexRows | Self::HexOddRows | Self::HexEvenRows => [1.0, 0.0, 0.5, SINE_60],
            _ => [SINE_60, 0.5, 0.0, 1.0],
        };
        Mat2::from_cols_array(&axes) * TILE
    }

    /// The most tiles that a local distance can span.
    pub fn most_tiles(self, distance: f32) -> f32 {
        distance / TILE
            * if self == Self::Diamond {
                2_f32.sqrt()
            } else {
                1.0
            }
    }

    /// What the x and y of a tile have more than its axial coordinates.
    fn shear(self, x: i32, y: i32) -> (i32, i32) {
        match self {
            Self::Staggered => (0, -x),
            Self::HexOddRows => (y.div_euclid(2), 0),
            Self::HexEvenRows => ((y + 1).div_euclid(2), 0),
            Self::HexOddColumns => (0, x.div_euclid(2)),
            Self::HexEvenColumns => (0, (x + 1).div_euclid(2)),
            _ => (0, 0),
        }
    }

    pub fn cell(self, NavPos { x, y, floor }: NavPos) -> Cell {
        let (dx, dy) = self.shear(x, y);
        Cell {
            q: x - dx,
            r: y - dy,
            floor,
        }
    }

    pub fn spot(self, (x, y, floor): Spot) -> Cell {
        self.cell(NavPos::new(x.into(), y.into()).on_floor(floor.into()))
    }

    pub fn tile(self, Cell { q, r, floor }: Cell) -> NavPos {
        let (dx, dy) = self.shear(q, r);
        NavPos::new(q + dx, r + dy).on_floor(floor)
    }

    pub fn sides(self) -> &'static [(i32, i32)] {
        if self.is_hex() {
            &HEX_SIDES
        } else {
            &SQUARE_SIDES
        }
    }

    /// The offsets to the cells that share only a corner with a cell.
    pub fn corners(self) -> &'static [(i32, i32)] {
        if self.is_hex() { &[] } else { &CORNERS }
    }

    /// The local point in the middle of a footprint.
    pub fn middle(self, place: Cell, size: i32) -> Vec2 {
        self.axes() * (Vec2::new(place.q as f32, place.r as f32) + (size - 1) as f32 / 2.0)
    }

    fn axial_in_tiles(self, q: f32, r: f32) -> Vec2 {
        if self.is_hex() {
            Vec2::new(q + r / 2.0, r * SINE_60)
        } else {
            Vec2::new(q, r)
        }
    }

    /// In tiles.
    pub fn centre(self, cell: Cell) -> Vec2 {
        self.axial_in_tiles(cell.q as f32, cell.r as f32)
    }

    /// The point in tiles of the bottom left cell of a footprint whose middle is at a local point.
    pub fn in_tiles(self, local: Vec2, size: i32) -> Vec2 {
        let axial = self.axes().inverse() * local - (size - 1) as f32 / 2.0;
        self.axial_in_tiles(axial.x, axial.y)
    }

    /// How far a point in tiles is beyond the sides of a cell. It is negative inside the cell.
    pub fn outside(self, cell: Cell, point: Vec2) -> f32 {
        let Vec2 { x, y } = point - self.centre(cell);
        let across = if self.is_hex() {
            x.abs() / 2.0 + y.abs() * SINE_60
        } else {
            y.abs()
        };
        x.abs().max(across) - 0.5
    }

    /// The cells that a point in tiles is in, or within a small margin of.
    pub fn cells_at(self, point: Vec2, floor: u16, margin: f32) -> Vec<Cell> {
        let r = if self.is_hex() {
            point.y / SINE_60
        } else {
            point.y
        };
        let q = if self.is_hex() {
            point.x - r / 2.0
        } else {
            point.x
        };
        let corner = Cell {
            q: q.floor() as i32,
            r: r.floor() as i32,
            floor,
        };
        corner
            .square(2)
            .filter(|&cell| self.outside(cell, point) <= margin)
            .collect()
    }
}
