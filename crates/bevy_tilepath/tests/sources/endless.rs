//! Characters of every kind in a world whose chunks come and go, near its origin and far from it.

use std::collections::VecDeque;

use bevy::prelude::*;
use bevy_tilepath::prelude::*;

use crate::harness::{Game, at};
use crate::joining::{OPEN, cells};
use crate::logs;

/// Ten thousand chunks of 32 tiles.
const FAR: i32 = 320_000;
/// A row of these can be crossed only by winding through each.
const WINDING: &str = ".#../.#.#/.#.#/...#";

impl Game {
    fn endless_map(&mut self) -> Entity {
        let chunks = NavChunks::default().with_fixed_origin();
        self.spawn((NavTilemap::default(), chunks))
    }

    fn tile_of(&self, walker: Entity) -> Option<NavPos> {
        self.get::<CurrentTile>(walker).get()
    }

    fn moving(&mut self, walker: Entity) -> Mut<'_, MovingBehaviour> {
        self.world_mut().get_mut(walker).unwrap()
    }
}

#[test]
fn a_search_takes_the_same_steps_after_ten_thousand_chunks() {
    let mut game = Game::new();
    let map = game.endless_map();
    let mut loaded = VecDeque::new();
    let mut routes = Vec::new();
    for column in 0..10_000 {
        loaded.push_back(game.layer(WINDING, cells(-4 * column, -4)));
        if column >= 7 {
            game.unload(loaded.pop_front().unwrap());
        }
        if column % 3 != 0 {
            continue;
        }
        game.update();
        if column >= 7 {
            let (grid, west) = (game.grid(map), -4 * column);
            assert_eq!(grid.floors()[0].columns(), west..west + 28);
            let route = grid.find_route(at(west, -1), at(west + 27, -1), &SearchOptions::optimal());
            assert!(route.found());
            routes.push((route.tiles().len(), route.steps()));
        }
    }
    routes.dedup();
    assert_eq!(routes.len(), 1, "{routes:?}");
}

#[test]
fn far_from_the_origin_a_walk_keeps_off_the_walls_and_ends_on_its_tile() {
    for x in [0, -FAR / 10, FAR, -FAR] {
        for (speed, force, is_occupant) in [
            (64.0, 600.0, false),
            (300.0, 20_000.0, false),
            (64.0, 600.0, true),
            (300.0, 20_000.0, true),
        ] {
            let mut game = Game::new();
            let map = game.endless_map();
            game.layer(WINDING, cells(x, x));
            game.layer(WINDING, cells(x + 4, x));
            game.update();
            let (from, to) = (at(x, x + 3), at(x + 7, x + 3));
            let route = game
                .grid(map)
                .find_route(from, to, &SearchOptions::optimal());
            let walker = game.send(map, from, to);
            game.entity(walker)
                .insert(MovingBehaviour::new(speed, force));
            if is_occupant {
                game.entity(walker).insert(Occupant::default());
            }
            let case = format!("at {x}, speed {speed}, occupant {is_occupant}");
            let mut last = game.position(walker);
            let tiles = game.walk_checking(walker, |position| {
                // An `f32` has steps of half a unit out there.
                let moved = position.distance(std::mem::replace(&mut last, position));
                assert!(moved <= speed / 64.0 + 1.5, "it jumped {moved} {case}");
            });
            assert_eq!(tiles, route.tiles(), "{case}");
            assert_eq!(last, game.get::<NavMap>(map).tile_to_world(to), "{case}");
        }
    }
}

#[test]
fn far_from_the_origin_steering_slides_along_walls_and_never_enters_one() {
    for x in [0, FAR, -FAR] {
        let mut game = Game::new();
        let map = game.endless_map();
        game.layer("####/..../..../####", cells(x, x));
        game.layer("####/...#/...#/####", cells(x + 4, x));
        let player = game.spawn((cells(x, x + 1), MovingBehaviour::new(200.0, 2000.0)));
        for _ in 0..120 {
            game.moving(player).velocity = vec2(128.0, 64.0);
            game.update();
            assert!(game.grid(map).is_walkable(game.tile_of(player).unwrap()));
        }
        assert_eq!(game.tile_of(player), Some(at(x + 6, x + 2)));
    }
}

#[test]
fn a_steered_character_whose_chunk_unloads_waits_for_it() {
    for (index, is_occupant) in [(0, false), (1, false), (0, true), (1, true)] {
        let mut game = Game::new();
        let (_, chunks) = game.row::<3>();
        let x = 4 * index as i32;
        let walker = game.spawn((cells(x + 1, 1), MovingBehaviour::new(64.0, 2000.0)));
        if is_occupant {
            game.entity(walker).insert(Occupant::default());
        }
        game.moving(walker).arrive(vec2(176.0, 16.0));
        game.ticks(2);
        game.unload(chunks[index]);
        game.ticks(100);
        let waiting = game.position(walker) / 16.0;
        assert_eq!(
            waiting.round(),
            vec2(x as f32 + 1.0, 1.0),
            "{index} {is_occupant}"
        );
        game.layer(OPEN, cells(x, 0));
        game.ticks(300);
        assert_eq!(
            game.position(walker),
            vec2(176.0, 16.0),
            "{index} {is_occupant}"
        );
    }
}

#[test]
fn occupants_pass_each_other_at_negative_cells_while_chunks_come_and_go() {
    let mut game = Game::new();
    let map = game.endless_map();
    for x in [-8, -4, 0] {
        game.layer(OPEN, cells(x, -2));
    }
    game.update();
    let trips = (-2..2).flat_map(|y| [(at(-8, y), at(3, y)), (at(3, y), at(-8, y))]);
    let walkers: Vec<_> = trips
        .map(|(from, to)| (game.send(map, from, to), to))
        .collect();
    for &(walker, _) in &walkers {
        let slow = MovingBehaviour::new(64.0, 2000.0);
        game.entity(walker).insert((Occupant::default(), slow));
    }
    let mut island = game.layer(OPEN, cells(-40, 0));
    for tick in 0..800 {
        // Each of these moves the floor to another part of the grid's tables.
        if tick % 10 == 0 {
            game.unload(island);
            island = game.layer(
                OPEN,
                cells(tick % 70 - 30, [-30, 20][tick as usize / 10 % 2]),
            );
        }
        game.update();
        let mut tiles: Vec<_> = walkers
            .iter()
            .map(|one| game.tile_of(one.0).unwrap())
            .collect();
        tiles.sort_by_key(|tile| (tile.x, tile.y));
        assert!(
            tiles.windows(2).all(|pair| pair[0] != pair[1]),
            "tick {tick}"
        );
    }
    for (walker, to) in walkers {
        assert_eq!(
            (game.state(walker), game.tile_of(walker)),
            (PathState::Arrived, Some(to))
        );
    }
}

#[test]
fn occupants_whose_chunk_unloads_wait_and_keep_their_tiles() {
    for index in [0, 1] {
        let mut game = Game::new();
        let (map, chunks) = game.row::<3>();
        let x = 4 * index as i32;
        let walker = game.send(map, at(x + 1, 1), at(11, 1));
        let slow = MovingBehaviour::new(40.0, 20_000.0);
        game.entity(walker).insert((Occupant::default(), slow));
        let guard = Occupant::default().with_holds_ground(true);
        let guard = game.spawn((cells(x + 3, 1), guard));
        game.ticks(4);
        game.unload(chunks[index]);
        game.ticks(100);
        let waiting = game.position(walker);
        assert!(
            (waiting.x / 16.0 - x as f32 - 1.0).abs() <= 1.0,
            "{waiting}"
        );
        game.ticks(20);
        assert_eq!(game.position(walker), waiting);
        game.layer(OPEN, cells(x, 0));
        let tiles = game.walk(walker);
        assert_eq!(tiles.last(), Some(&at(11, 1)));
        assert!(!tiles.contains(&at(x + 3, 1)), "{tiles:?}");
        assert_eq!(game.tile_of(guard), Some(at(x + 3, 1)));
    }
}

#[test]
fn an_obstacle_blocks_whenever_its_chunk_is_there() {
    let mut game = Game::new();
    let (map, _) = game.row::<2>();
    game.spawn((cells(-2, 0), NavObstacle::default()));
    for _ in 0..2 {
        game.update();
        let chunk = game.layer(OPEN, cells(-4, 0));
        game.update();
        assert_eq!(game.picture_of(map, at(-4, 0), 4, 1), "..#.");
        game.unload(chunk);
    }
}

#[test]
fn a_chunk_that_is_not_loaded_is_no_fault_for_the_log() {
    let mut game = Game::new();
    let (map, _) = game.row::<2>();
    let walker = game.send(map, at(0, 0), at(-771, 0));
    game.ticks(3);
    assert_eq!(
        game.state(walker),
        PathState::NoRoute(RouteOutcome::OutOfBounds)
    );
    game.entity(walker)
        .insert(TargetPos::tile(at(-772, 0).on_floor(3)));
    game.ticks(3);
    assert!(logs::lines_with("(-771,").is_empty());
    logs::assert_once("(-772,", "off the map");
}

/// Saves a walk over three chunks from `west` on, and spawns only the last two again, the last first.
#[cfg(feature = "serde")]
fn finish_saved_walk(west: i32) {
    let [mut game, mut other] =
        [(); 2].map(|()| Game::with((AssetPlugin::default(), PathfindingPlugin::default())));
    let map = game.spawn(NavTilemap::default());
    for x in [west, west + 4, west + 8] {
        game.layer(OPEN, cells(x, 0));
    }
    game.update();
    game.grid_mut(map).set_weight(at(west + 9, 0), 7.0).unwrap();
    let walker = game.send(map, at(west + 4, 1), at(west + 11, 1));
    game.entity(walker).insert(Occupant::default());
    game.ticks(4);
    let [map, walker] = crate::saving::carry(&game, [map, walker], &mut other);
    other.layer(OPEN, cells(west + 8, 0));
    other.update();
    assert_eq!(other.picture_of(map, at(west + 7, 0), 4, 1), "#.7.");
    other.layer(OPEN, cells(west + 4, 0));
    assert_eq!(other.walk(walker).last(), Some(&at(west + 11, 1)));
    assert_eq!(other.position(walker), cells(west + 11, 1).translation.xy());
}

#[test]
#[cfg(feature = "serde")]
fn a_saved_world_keeps_its_cells_whichever_chunk_is_spawned_first() {
    finish_saved_walk(0);
}

#[test]
#[cfg(feature = "serde")]
fn a_saved_world_keeps_its_negative_cells() {
    finish_saved_walk(-8);
}
