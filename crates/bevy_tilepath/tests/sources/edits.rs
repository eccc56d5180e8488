//! Edits to tiles reach the map with no further call.

use bevy::ecs::entity_disabling::Disabled;
use bevy::prelude::*;
use bevy_ecs_tilemap::prelude::*;
use bevy_tilepath::prelude::*;

use crate::harness::{Game, at};
use crate::level::{GRASS, MARSH, ROCK};
use crate::logs;

#[test]
fn painting_changing_moving_and_despawning_take_effect_in_one_tick() {
    let mut game = Game::new();
    let (map, layer) = game.level("... .");
    game.repaint(layer, 0, 0, ROCK);
    game.tile(layer, 1, 0).insert(MARSH);
    game.tile(layer, 2, 0).despawn();
    let painted = game.paint(layer, 3, 0, MARSH);
    game.update();
    assert_eq!(game.picture(map, 0), "#4#4.");
    game.entity(painted).get_mut::<TilePos>().unwrap().x = 2;
    game.update();
    assert_eq!(game.picture(map, 0), "#44#.");
}

#[test]
fn a_component_on_a_tile_outranks_the_table_for_as_long_as_it_is_there() {
    let mut game = Game::new();
    let (map, layer) = game.level(".#");
    game.tile(layer, 0, 0).insert(NavTile::blocked());
    game.tile(layer, 1, 0)
        .insert(NavTile(Tile::new("ford").with_weight(2.0)));
    game.update();
    assert_eq!(game.picture(map, 0), "#2");
    game.tile(layer, 0, 0).remove::<NavTile>();
    game.tile(layer, 1, 0).get_mut::<NavTile>().unwrap().0 = Tile::new("ford").with_weight(3.0);
    game.update();
    assert_eq!(game.picture(map, 0), ".3");
}

#[test]
fn a_disabled_tile_is_not_there() {
    let mut game = Game::new();
    let (map, layer) = game.level("..");
    game.tile(layer, 0, 0).insert(Disabled);
    game.update();
    assert_eq!(game.picture(map, 0), "#.");
    game.tile(layer, 0, 0).remove::<Disabled>();
    game.update();
    assert_eq!(game.picture(map, 0), "..");
}

#[test]
fn edits_in_frames_with_no_tick_are_not_lost() {
    let mut game = Game::new();
    let (map, layer) = game.level("...");
    game.tile(layer, 0, 0).despawn();
    game.repaint(layer, 1, 0, MARSH);
    game.frames_without_a_tick(5);
    assert_eq!(game.picture(map, 0), "...");
    game.update();
    assert_eq!(game.picture(map, 0), "#4.");
}

#[test]
fn a_tile_spawned_over_another_counts_until_it_goes() {
    let mut game = Game::new();
    let (map, layer) = game.level("..");
    let [over, _] = [0, 1].map(|x| game.paint(layer, x, 0, MARSH));
    game.update();
    assert_eq!(game.picture(map, 0), "44");
    game.entity(over).despawn();
    game.tile(layer, 1, 0).despawn();
    game.update();
    assert_eq!(game.picture(map, 0), ".4");
}

#[test]
fn a_walker_goes_round_a_rock_painted_on_its_path() {
    let mut game = Game::new();
    let (map, layer) = game.level("......./.......");
    let walker = game.send(map, at(0, 1), at(6, 1));
    game.ticks(3);
    assert!(game.get::<Path>(walker).remaining().contains(&at(4, 1)));
    game.repaint(layer, 4, 1, ROCK);
    let tiles = game.walk(walker);
    assert!(
        tiles.contains(&at(4, 0)) && !tiles.contains(&at(4, 1)),
        "{tiles:?}"
    );
}

#[test]
fn a_stuck_walker_sets_off_when_a_bridge_is_painted() {
    let mut game = Game::new();
    let (map, _) = game.level("..#..");
    let bridges = game.layer("     ", ());
    let walker = game.send(map, at(0, 0), at(4, 0));
    game.ticks(5);
    assert_eq!(
        game.state(walker),
        PathState::NoRoute(RouteOutcome::Unreachable)
    );
    game.paint(bridges, 2, 0, GRASS);
    assert_eq!(game.walk(walker).last(), Some(&at(4, 0)));
}

#[test]
fn overrides_and_obstacles_outlast_edits() {
    let mut game = Game::new();
    let (map, layer) = game.level("....");
    game.grid_mut(map).set_blocked(at(0, 0), true).unwrap();
    game.grid_mut(map).set_blocked(at(1, 0), false).unwrap();
    game.spawn((NavObstacle::default(), Transform::from_xyz(32.0, 0.0, 0.0)));
    game.update();
    for (x, texture) in (0..).zip([MARSH, ROCK, MARSH, MARSH]) {
        game.repaint(layer, x, 0, texture);
    }
    game.update();
    assert_eq!(game.picture(map, 0), "#.#4");
    game.entity(layer).insert(NavLayer::default());
    game.update();
    assert_eq!(game.picture(map, 0), "#.#.");
    game.grid_mut(map).clear_blocked(at(0, 0)).unwrap();
    assert_eq!(game.picture(map, 0), "..#.");
}

/// A cell that the game has spoilt behind the tilemap's back would be mended if it were read again.
#[test]
fn an_edit_reads_and_writes_only_its_own_cell() {
    for change_detection in [true, false] {
        let mut game = Game::new();
        let map = game.spawn(NavTilemap::default().with_change_detection(change_detection));
        let layer = game.layer(&vec![".".repeat(64); 64].join("/"), ());
        game.ticks(2);
        let others = game.drawing(layer).cells().filter(|cell| cell.y != 7);
        for cell in others {
            game.grid_mut(map).set_tile(cell, 0, None).unwrap();
        }
        let before = game.grid(map).revision();
        game.tile(layer, 3, 7).insert(ROCK);
        game.tile(layer, 40, 7).despawn();
        game.ticks(3);
        let changed: Vec<_> = game.grid(map).changed_since(before).unwrap().collect();
        assert!(
            changed == [at(3, 7), at(40, 7)] || changed == [at(40, 7), at(3, 7)],
            "{changed:?}"
        );
    }
}

#[test]
fn an_idle_or_animated_tilemap_does_not_change_the_map() {
    let mut game = Game::new();
    let (map, layer) = game.level("..#");
    game.ticks(5);
    let stamp = |game: &Game| {
        let changed = game
            .world()
            .entity(map)
            .get_ref::<NavMap>()
            .unwrap()
            .last_changed();
        (changed, game.grid(map).revision())
    };
    let before = stamp(&game);
    game.repaint(layer, 0, 0, TileTextureIndex(7));
    game.ticks(5);
    assert_eq!(stamp(&game), before);
    game.repaint(layer, 0, 0, ROCK);
    game.update();
    assert_ne!(stamp(&game).0, before.0);
}

#[test]
fn without_change_detection_only_inserts_and_removals_count() {
    let mut game = Game::new();
    let map = game.spawn(NavTilemap::default().with_change_detection(false));
    let layer = game.layer("... ", ());
    game.update();
    game.repaint(layer, 0, 0, ROCK);
    game.tile(layer, 1, 0).insert(MARSH);
    game.tile(layer, 2, 0).despawn();
    game.paint(layer, 3, 0, GRASS);
    game.update();
    assert_eq!(game.picture(map, 0), ".4#.");
}

#[test]
fn a_grid_that_is_replaced_or_removed_is_filled_again() {
    let mut game = Game::new();
    let (map, layer) = game.level(".4#");
    let saved = game.grid(map).clone();
    game.repaint(layer, 0, 0, ROCK);
    game.update();
    for grid in [
        saved,
        NavGrid::from_ascii("9.\n.#").unwrap(),
        NavGrid::default(),
    ] {
        *game.grid_mut(map) = grid;
        game.update();
        assert_eq!(game.picture(map, 0), "#4#");
    }
    game.entity(map).remove::<NavMap>();
    game.update();
    assert_eq!(game.picture(map, 0), "#4#");
}

#[test]
fn tiles_off_the_tilemap_are_logged_once_and_wrap_to_no_other_cell() {
    let mut game = Game::new();
    let map = game.spawn(NavTilemap::default());
    let layer = game.layer(".../...", Name::new("overhang"));
    game.update();
    for (x, y) in [(3, 0), (4, 0), (0, 2), (u32::MAX, u32::MAX)] {
        game.paint(layer, x, y, ROCK);
    }
    game.ticks(3);
    assert_eq!(game.picture(map, 0), ".../...");
    logs::assert_once("overhang", "off the 3×2 tilemap");
}

#[test]
fn a_tile_with_a_bad_weight_blocks_and_is_logged() {
    let mut game = Game::new();
    let (map, layer) = game.level(".....");
    for (x, weight) in (0..).zip([f64::NAN, -1.0, 0.0, 1e9]) {
        game.tile(layer, x, 0)
            .insert(NavTile(Tile::new("quicksand").with_weight(weight)));
    }
    game.ticks(3);
    assert_eq!(game.picture(map, 0), "####.");
    logs::assert_once("quicksand", "between 0.01 and 10000");
}

#[test]
fn random_edits_on_three_layers_give_what_the_tiles_say() {
    const CODES: [u8; 4] = *b".#4^";
    for seed in 0..8 {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut game = Game::new();
        let map = game.spawn(NavTilemap::default());
        let layers = [(); 3].map(|()| game.layer("      ", ()));
        let mut model = [[None::<(Entity, u8)>; 6]; 3];
        for _ in 0..100 {
            for _ in 0..random.usize(..6) {
                let (level, x, code) = (
                    random.usize(..3),
                    random.usize(..6),
                    CODES[random.usize(..4)],
                );
                let (to_level, to_x) = (random.usize(..3), random.usize(..6));
                let texture = TileTextureIndex(code.into());
                model[level][x] = match (model[level][x], random.u8(..3)) {
                    (None, _) => Some((game.paint(layers[level], x as u32, 0, texture), code)),
                    (Some((tile, _)), 0) => {
                        game.entity(tile).despawn();
                        None
                    }
                    (Some(moved @ (tile, _)), 1) if model[to_level][to_x].is_none() => {
                        game.entity(tile).get_mut::<TilePos>().unwrap().x = to_x as u32;
                        game.entity(tile).get_mut::<TilemapId>().unwrap().0 = layers[to_level];
                        model[to_level][to_x] = Some(moved);
                        None
                    }
                    (Some((tile, _)), _) => {
                        *game.entity(tile).get_mut().unwrap() = texture;
                        Some((tile, code))
                    }
                };
            }
            game.update();
            let deciding = |x: usize| {
                let mut codes = model.iter().rev().filter_map(|layer| Some(layer[x]?.1));
                char::from(codes.find(|&code| code != b'^').unwrap_or(b'#'))
            };
            let expected: String = (0..6).map(deciding).collect();
            assert_eq!(game.picture(map, 0), expected, "seed {seed}");
        }
    }
}

#[test]
fn a_large_map_appears_whole_after_some_ticks_with_the_edits_made_meanwhile() {
    let rows = vec![".".repeat(300); 240].join("/");
    for (chunks, wait) in [
        (NavChunks::default(), 5..20),
        (NavChunks::default().with_cells_per_tick(u32::MAX), 1..2),
    ] {
        let mut game = Game::new();
        let link = Link::new("Jump", LinkKind::Portal, [at(0, 100), at(299, 239)]);
        let map = game.spawn((NavTilemap::default().with_link(link), chunks));
        let layer = game.layer(&rows, OnMap(map));
        let mut ticks = 0;
        while game.world().get::<NavMap>(map).is_none() {
            for y in [0, 239] {
                game.repaint(layer, ticks, y, ROCK);
                game.tile(layer, 100 + ticks, y).despawn();
            }
            game.update();
            ticks += 1;
        }
        assert!(wait.contains(&ticks), "{ticks}");
        assert_eq!(
            game.picture(map, 0).matches('#').count(),
            4 * ticks as usize
        );
        assert_eq!(game.grid(map).links().len(), 1);
    }
}
