//! Levels that change while they are disabled.

use bevy::ecs::entity_disabling::Disabled;
use bevy::prelude::*;
use bevy_ecs_tilemap::prelude::*;
use bevy_tilepath::prelude::*;

use crate::files::Folder;
use crate::harness::Game;
use crate::level::ROCK;

#[derive(Component)]
struct Hidden;

#[test]
fn tiles_repainted_or_despawned_in_a_disabled_level_count_once_it_is_enabled() {
    for parts in [[true, false], [false, true], [true, true]] {
        let mut game = Game::new();
        let (map, layer) = game.level("....");
        let tiles = game.get::<TileStorage>(layer).iter().flatten().copied();
        let mut level: Vec<_> = tiles.chain([layer]).filter(|_| parts[1]).collect();
        level.extend(parts[0].then_some(map));
        for &entity in &level {
            game.entity(entity).insert(Disabled);
        }
        game.ticks(2);
        game.repaint(layer, 1, 0, ROCK);
        let gone = game.tile(layer, 3, 0).id();
        game.entity(gone).despawn();
        game.ticks(2);
        for entity in level.into_iter().filter(|&entity| entity != gone) {
            game.entity(entity).remove::<Disabled>();
        }
        game.update();
        assert_eq!(game.picture(map, 0), ".#.#", "{parts:?}");
    }
}

#[test]
fn a_tile_that_a_games_own_component_disables_does_not_count() {
    let register = |app: &mut App| app.world_mut().register_disabling_component::<Hidden>();
    let mut game = Game::with((PathfindingPlugin::default(), register));
    let (map, layer) = game.level("...");
    game.tile(layer, 1, 0).insert(Hidden);
    game.update();
    assert_eq!(game.picture(map, 0), ".#.");
    game.tile(layer, 1, 0).remove::<Hidden>();
    game.update();
    assert_eq!(game.picture(map, 0), "...");
}

#[test]
fn a_file_saved_while_its_map_is_disabled_counts_once_that_is_enabled() {
    let folder = Folder::with("level.nav.ron", "...");
    let mut game = folder.game();
    let map = game.load("level.nav.ron");
    game.entity(map).insert(Disabled);
    folder.save("level.nav.ron", ".#.");
    game.wait_for_rows(map, ".#.");
    game.ticks(3);
    game.entity(map).remove::<Disabled>();
    game.update();
    assert_eq!(game.picture(map, 0), ".#.");
}
