//! Seeded maps of two floors, in every shape.

use bevy::prelude::*;
use bevy_tilepath::prelude::*;
use fastrand::Rng;

use crate::game::*;

const SIDE: i32 = 11;
pub const SHAPES: [GridShape; 10] = {
    use GridShape::*;
    [
        Square,
        Staggered,
        HexRows,
        Square,
        HexOddRows,
        HexEvenRows,
        Square,
        HexColumns,
        HexOddColumns,
        HexEvenColumns,
    ]
};

pub fn any_cell(rng: &mut Rng) -> NavPos {
    at(rng.i32(0..SIDE), rng.i32(0..SIDE)).on_floor(rng.u16(..2))
}

/// Two floors with walls, weights and three portals between them.
pub fn any_map(rng: &mut Rng, shape: GridShape) -> NavMap {
    let mut grid = NavGrid::new(SIDE as u32, SIDE as u32).unwrap();
    grid.add_floor("First", SIDE as u32, SIDE as u32).unwrap();
    grid.set_shape(shape).unwrap();
    for index in 0..SIDE * SIDE {
        grid.set_tile(at(index % SIDE, index / SIDE).on_floor(1), 0, Some('.'))
            .unwrap();
    }
    for (name, x) in [("a", 1), ("b", 5), ("c", 8)] {
        let stops = [0, 1].map(|floor| at(x, rng.i32(0..SIDE - 1)).on_floor(floor));
        grid.add_link(Link::new(name, LinkKind::Portal, stops))
            .unwrap();
    }
    for _ in 0..rng.u32(10..40) {
        grid.set_blocked(any_cell(rng), true).unwrap();
        grid.set_weight(any_cell(rng), 3.0).unwrap();
    }
    // Neighbours' centres are one tile apart on every shape.
    let skew = if shape.is_hex() {
        Vec2::from_angle(60_f32.to_radians())
    } else {
        Vec2::Y
    };
    NavMap::new(grid, Vec2::ONE).with_axes(Vec2::X * TILE, skew * TILE)
}
