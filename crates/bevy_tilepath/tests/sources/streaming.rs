//! Many chunks at once, and chunks that the game inserts into a grid itself.

use std::collections::BTreeMap;

use bevy::ecs::entity_disabling::Disabled;
use bevy::prelude::*;
use bevy_tilepath::prelude::*;

use crate::harness::{Game, at};
use crate::joining::{OPEN, cells};

impl Game {
    fn sliced_map(&mut self, cells_per_tick: u32) -> Entity {
        let chunks = NavChunks::default().with_fixed_origin();
        self.spawn((
            NavTilemap::default(),
            chunks.with_cells_per_tick(cells_per_tick),
        ))
    }
}

#[test]
fn chunks_take_turns_with_all_their_layers_unless_the_whole_world_is_new() {
    let mut game = Game::new();
    let map = game.sliced_map(4);
    let spawn = |game: &mut Game, x| ["..", "# "].map(|row| game.layer(row, cells(x, 0)));
    let first = [0, 2, 4, 6].map(|x| spawn(&mut game, x));
    game.update();
    let row = |game: &Game| game.picture_of(map, at(0, 0), 14, 1);
    assert_eq!(row(&game), "#.#.#.#.######");

    first[..3]
        .as_flattened()
        .iter()
        .for_each(|&layer| game.unload(layer));
    let second = [8, 10, 12].map(|x| spawn(&mut game, x));
    for expected in ["#####.#.#.#.##", "#######.#.#.#."] {
        game.update();
        assert_eq!(row(&game), expected);
    }
    assert_eq!(game.grid(map).floors()[0].columns(), 6..14);

    first[3]
        .iter()
        .chain(second.as_flattened())
        .for_each(|&layer| game.unload(layer));
    for x in [9000, 9002, 9004] {
        spawn(&mut game, x);
    }
    game.update();
    assert_eq!(game.grid(map).floors()[0].columns(), 9000..9006);
}

#[test]
fn after_any_changes_the_map_comes_to_be_what_its_chunks_are() {
    const PICTURES: [&str; 4] = ["../..", "4./.#", "  /.4", ". /  "];
    for seed in 0..12 {
        let (mut game, mut random) = (Game::new(), fastrand::Rng::with_seed(seed));
        let map = game.sliced_map([0, 8, u32::MAX][seed as usize % 3]);
        game.layer(PICTURES[0], cells(0, 0));
        game.update();
        let mut slots = BTreeMap::new();
        let all = || (-2..2).flat_map(|x| (1..3).map(move |y| (2 * x, 2 * y)));
        for round in 0..20 {
            for _ in 0..12 {
                let (x, y) = all().nth(random.usize(..8)).unwrap();
                match (slots.remove(&(x, y)), random.u8(..3)) {
                    (None, _) => {
                        let picture = PICTURES[random.usize(..PICTURES.len())];
                        slots.insert((x, y), (game.layer(picture, cells(x, y)), picture, true));
                    }
                    (Some((layer, picture, is_on)), 0) => {
                        match is_on {
                            true => game.entity(layer).insert(Disabled),
                            false => game.entity(layer).remove::<Disabled>(),
                        };
                        slots.insert((x, y), (layer, picture, !is_on));
                    }
                    (Some((layer, ..)), _) => game.unload(layer),
                }
                game.ticks(usize::from(random.u8(..4) == 0));
            }
            game.ticks(8);
            for (x, y) in all() {
                let slot = slots.get(&(x, y)).filter(|slot| slot.2);
                let expected = slot.map_or("##/##", |slot| slot.1).replace(' ', "#");
                assert_eq!(
                    game.picture_of(map, at(x, y), 2, 2),
                    expected,
                    "seed {seed}, round {round}"
                );
            }
        }
    }
}

#[test]
fn a_search_in_progress_carries_on_while_other_chunks_come_and_go() {
    let ticks_to_find = |streams: bool| {
        let mut game = Game::new();
        let (map, _) = game.row::<12>();
        game.insert_resource(SearchBudget::new(4));
        let walker = game.send(map, at(0, 0), at(47, 3));
        game.entity(walker).insert(Pathfinder::default());
        let mut island = game.layer(OPEN, cells(-20, 20));
        (1..1000).find(|tick| {
            if streams {
                game.unload(island);
                island = game.layer(OPEN, cells(-20 - 4 * tick, 20));
            }
            game.update();
            game.position(walker) != Vec2::ZERO
        })
    };
    let alone = ticks_to_find(false);
    assert!(alone > Some(8), "{alone:?}");
    assert_eq!(ticks_to_find(true), alone);
}

#[test]
fn chunks_that_the_game_inserts_itself_are_walked_and_waited_for() {
    let (mut game, chunk) = (Game::new(), NavGrid::new(8, 8).unwrap());
    let map = game.spawn(NavMap::new(chunk.clone(), Vec2::splat(16.0)));
    let walker = game.send(map, at(0, 0), at(7, 7));
    game.ticks(5);
    game.grid_mut(map).insert_chunk(at(-8, 0), &chunk).unwrap();
    assert_eq!(game.walk(walker).last(), Some(&at(7, 7)));

    game.entity(walker).insert(TargetPos::tile(at(-6, -3)));
    game.ticks(5);
    game.grid_mut(map).insert_chunk(at(-8, -8), &chunk).unwrap();
    assert_eq!(game.walk(walker).last(), Some(&at(-6, -3)));

    let mut moving = MovingBehaviour::new(64.0, 2000.0);
    moving.arrive(vec2(-32.0, 32.0));
    let steered = game.spawn((cells(-2, -6), moving));
    game.entity(walker).insert(TargetPos::tile(at(7, 7)));
    game.ticks(2);
    game.grid_mut(map).remove_chunk(at(-8, -8), 8, 8).unwrap();
    game.ticks(10);
    let positions = |game: &Game| [walker, steered].map(|one| game.position(one));
    let waiting = positions(&game);
    game.ticks(50);
    assert_eq!(positions(&game), waiting);
    game.grid_mut(map).insert_chunk(at(-8, -8), &chunk).unwrap();
    game.ticks(200);
    assert_eq!(positions(&game), [vec2(112.0, 112.0), vec2(-32.0, 32.0)]);
}
