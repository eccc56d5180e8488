//! Tiles that declare edges on their sides, and edges that the game sets on a map of tilemaps.

use bevy::prelude::*;
use bevy_ecs_tilemap::prelude::*;
use bevy_tilepath::prelude::*;

use crate::harness::{Game, at};
use crate::joining::{OPEN, cells};
use crate::level::legend;
use crate::shapes::TYPES;

const NINE: &str = ".../.f./...";

pub fn fence(side: TileSide) -> Tile {
    Tile::new("fence").with_side(side, NavEdge::wall())
}

fn with_fence(tile: Tile) -> NavLayer {
    legend().with_tile(['f'.into()], tile)
}

impl Game {
    /// The sides of a cell that lead to a walkable cell and cannot be crossed.
    pub fn closed_sides(&self, map: Entity, cell: NavPos) -> Vec<TileSide> {
        use TileSide::*;
        let grid = self.grid(map);
        let is_closed = |side: &TileSide| {
            let to = side
                .neighbor(grid.shape(), cell)
                .filter(|&to| grid.is_walkable(to));
            to.is_some_and(|to| {
                grid.step_weight(cell, to, &SearchOptions::optimal())
                    .is_none()
            })
        };
        let all = [
            East, NorthEast, North, NorthWest, West, SouthWest, South, SouthEast,
        ];
        all.into_iter().filter(is_closed).collect()
    }
}

#[test]
fn a_ledge_is_walked_down_and_not_up() {
    let mut game = Game::new();
    let map = game.spawn(NavTilemap::default());
    let ledge = Tile::new("ledge").with_side(TileSide::South, NavEdge::one_way());
    game.layer("...../f###./.....", with_fence(ledge));
    game.update();
    for (from, to, steps) in [(at(0, 2), at(0, 0), 2), (at(0, 0), at(0, 2), 10)] {
        let walker = game.send(map, from, to);
        assert_eq!(game.walk(walker).len(), steps + 1);
    }
}

#[test]
fn a_fence_on_a_seam_comes_and_goes_with_its_chunk() {
    let mut game = Game::new();
    let (map, _) = game.row::<2>();
    let overlay = fence(TileSide::East).with_collision(Collision::Overlay);
    for _ in 0..2 {
        let ground = game.layer(OPEN, cells(-4, 0));
        let fences = game.layer(
            "    /   f/   f/   f",
            (cells(-4, 0), with_fence(overlay.clone())),
        );
        game.update();
        let walker = game.send(map, at(0, 0), at(-1, 0));
        assert_eq!(game.walk(walker).len(), 8);
        game.unload(fences);
        game.update();
        assert_eq!(game.closed_sides(map, at(0, 0)), []);
        game.unload(ground);
        game.update();
    }
}

#[test]
fn sides_count_on_every_type_and_outlast_a_change_of_type() {
    for chunks in [
        NavChunks::default(),
        NavChunks::default().with_fixed_origin(),
    ] {
        let mut game = Game::new();
        let map = game.spawn((NavTilemap::default(), chunks));
        let layer = game.layer(NINE, ());
        for kind in TYPES {
            let side = match kind {
                TilemapType::Hexagon(_) => TileSide::NorthWest,
                _ => TileSide::North,
            };
            game.entity(layer).insert((kind, with_fence(fence(side))));
            game.update();
            assert_eq!(game.closed_sides(map, at(1, 1)), [side], "{kind:?}");
        }
    }
}

#[test]
fn sides_follow_a_flipped_picture() {
    use TileSide::*;
    let (square, diamond) = (
        TilemapType::Square,
        TilemapType::Isometric(IsoCoordSystem::Diamond),
    );
    let hex = TilemapType::Hexagon(HexCoordSystem::Row);
    for (kind, side, flips, expected) in [
        (square, East, "x", West),
        (square, East, "y", East),
        (square, North, "y", South),
        (square, North, "d", West),
        (square, North, "dx", East),
        (diamond, North, "x", West),
        (diamond, North, "y", East),
        (hex, NorthEast, "x", NorthWest),
        (hex, NorthEast, "xy", SouthWest),
    ] {
        let mut game = Game::new();
        let map = game.spawn(NavTilemap::default());
        let layer = game.layer(NINE, (kind, with_fence(fence(side))));
        game.ticks(2);
        let [x, y, d] = ['x', 'y', 'd'].map(|axis| flips.contains(axis));
        *game.tile(layer, 1, 1).get_mut().unwrap() = TileFlip { x, y, d };
        game.update();
        assert_eq!(
            game.closed_sides(map, at(1, 1)),
            [expected],
            "{kind:?} {side:?} {flips}"
        );
    }
}

#[test]
fn an_edge_that_is_set_in_a_gap_outlasts_the_chunk_that_fills_it() {
    let mut game = Game::new();
    let (map, [_, middle, _]) = game.row();
    game.unload(middle);
    game.update();
    game.grid_mut(map)
        .set_edge(at(3, 0), at(4, 0), NavEdge::wall())
        .unwrap();
    game.layer(OPEN, cells(4, 0));
    game.update();
    assert_eq!(game.closed_sides(map, at(3, 0)), [TileSide::East]);
}
