//! The edges that tiles declare on their sides.

use std::borrow::Cow;

use bevy_ecs_tilemap::prelude::TileFlip;
use tilepath::TileSide::{self, *};
use tilepath::{GridShape, NavGrid, Tile};

/// Anticlockwise, an eighth of a turn apart.
pub(crate) const SIDES: [TileSide; 8] = [
    East, NorthEast, North, NorthWest, West, SouthWest, South, SouthEast,
];

pub(crate) fn has_sides(tile: &Tile) -> bool {
    tile.sides().next().is_some()
}

/// Returns the tile with its sides flipped in the same way as its image.
pub(crate) fn flipped(tile: &Tile, flip: TileFlip, is_isometric: bool) -> Cow<'_, Tile> {
    if flip == TileFlip::default() || !has_sides(tile) {
        return Cow::Borrowed(tile);
    }
    // A diamond's sides are drawn an eighth of a turn clockwise of their names.
    let turn = i32::from(is_isometric);
    let mut result = tile.clone().without_sides();
    for (side, edge) in tile.sides() {
        let mut angle = SIDES.iter().take_while(|&&other| other != side).count() as i32 - turn;
        // Mirroring subtracts the angle from twice the angle of the mirror's axis. The diagonal flip comes first.
        for (is_set, twice) in [(flip.d, 6), (flip.x, 4), (flip.y, 0)] {
            angle = if is_set { twice - angle } else { angle };
        }
        result = result.with_side(SIDES[(angle + turn).rem_euclid(8) as usize], edge.clone());
    }
    Cow::Owned(result)
}

/// Returns the tile with its sides turned clockwise like its image. Each side moves to the nearest side that a cell
/// has.
#[cfg(feature = "tiled")]
pub(crate) fn turned(tile: &Tile, degrees: f32, shape: GridShape) -> Tile {
    let exists = |side: &TileSide| side.neighbor(shape, tilepath::NavPos::new(0, 0)).is_some();
    let all: Vec<_> = SIDES.into_iter().rev().filter(exists).collect();
    let steps = (degrees.rem_euclid(360.0) / 360.0 * all.len() as f32).round() as usize;
    let sides = tile.sides();
    sides.fold(tile.clone().without_sides(), |result, (side, edge)| {
        // A side that no cell has is left for the grid to refuse.
        let place = all.iter().position(|&other| other == side);
        let side = place.map_or(side, |place| all[(place + steps) % all.len()]);
        result.with_side(side, edge.clone())
    })
}

/// Removes the sides from the tiles of a grid that is about to change shape. The grid would otherwise reject the new
/// shape because of those sides.
///
/// The source then treats the grid as replaced, and writes all of it again.
pub(crate) fn clear_sides_for(grid: &mut NavGrid, shape: GridShape) {
    if grid.shape() == shape {
        return;
    }
    let sided = grid.tiles().filter(|(_, tile)| has_sides(tile));
    let bare = sided.map(|(symbol, tile)| (symbol, tile.clone().without_sides()));
    for (symbol, tile) in bare.collect::<Vec<_>>() {
        let result = grid.define_tile(symbol, tile);
        result.expect("the grid took the same tile with sides");
    }
}
