//! Levels that are switched, respawned and reloaded, in the ways of the loaders' own examples.

use bevy::ecs::entity_disabling::Disabled;
use bevy::prelude::*;
use bevy::time::TimeUpdateStrategy;
use bevy_ecs_ldtk::prelude::*;
use bevy_ecs_tiled::prelude::*;
use bevy_ecs_tilemap::prelude::TilePos;
use bevy_tilepath::prelude::*;

use super::Project;
use super::ldtk_file::{entities, entity, int_grid, json, level, project};
use super::tmx::{layer, map, square, usual_tiles};
use crate::harness::{Game, at};

/// Two levels of different sizes, with a wall in the same cell, and the first once [`Game::play`] has opened that.
const FIRST: &str = "..../.#..";
const SECOND: &str = "..#/.../.#.";
const PLAYED: &str = "7.../....";

/// Ticks to a frame. With 0, a change is over before the next tick.
const RATES: [u32; 3] = [0, 1, 3];

impl Game {
    /// Sets one of each thing that a game can set on a level.
    fn play(&mut self, map: Entity) {
        let grid = self.grid_mut(map);
        grid.set_blocked(at(1, 0), false).unwrap();
        grid.set_weight(at(0, 1), 7.0).unwrap();
        grid.set_key(at(2, 0), "brass").unwrap();
        grid.set_edge(at(1, 1), at(2, 1), NavEdge::wall()).unwrap();
        let hatch = Link::new("Hatch", LinkKind::Portal, [at(0, 0), at(2, 0)]);
        grid.add_link(hatch).unwrap();
    }

    #[track_caller]
    fn assert_level(&self, map: Entity, picture: &str) {
        assert_eq!(self.picture(map, 0), picture);
        let grid = self.grid(map);
        let keys = grid.key(at(2, 0)).iter().count();
        let counts = [keys, grid.edges().count(), grid.links().len()];
        assert_eq!(counts.map(|count| count > 0), [picture == PLAYED; 3]);
    }

    /// Runs frames of this many ticks until something is so, then a few more, and then one tick.
    #[track_caller]
    fn settle(&mut self, rate: u32, is_done: impl Fn(&Self) -> bool) {
        self.insert_resource(TimeUpdateStrategy::FixedTimesteps(rate));
        self.tick_until(is_done);
        self.ticks(4);
        self.insert_resource(TimeUpdateStrategy::FixedTimesteps(1));
        self.update();
    }

    fn settle_with_tiles(&mut self, rate: u32, count: usize) {
        self.settle(rate, |game| game.all::<TiledTile>().len() == count);
    }

    /// Returns once the loader has put other entities in the place of those with this component.
    fn settle_anew<C: Component>(&mut self, rate: u32) {
        let old = self.all::<C>();
        self.settle(rate, |game| {
            game.all::<C>().iter().any(|new| !old.contains(new))
        });
    }

    fn tiled_file(&self, name: &'static str) -> TiledMap {
        TiledMap(self.assets().load(name))
    }
}

fn ldtk_file(levels: [&str; 2]) -> String {
    let door = || entities(vec![entity("Door", ivec2(8, 16), IVec2::splat(16))]);
    let level = |rows: &str| {
        let walls = int_grid("Walls", 16, &rows.replace('#', "1"));
        level(rows, (0, 0), vec![door(), walls])
    };
    json(&project(levels.map(level).into()))
}

/// A game that has played the first level.
fn ldtk_game() -> (Project, Game, Entity) {
    let folder = Project::with("game.ldtk", &ldtk_file([FIRST, SECOND]));
    let mut game = folder.game();
    game.insert_resource(LevelSelection::index(0));
    let walls = NavLdtkWorld::default().with_blocked(LdtkSelector::layer("Walls"));
    let map = game.load_ldtk("game.ldtk", &[], walls);
    game.assert_level(map, FIRST);
    game.play(map);
    (folder, game, map)
}

fn tmx_file(rows: &str) -> String {
    let (width, height) = (rows.find('/').unwrap(), rows.split('/').count());
    let ground = layer("Ground", "", &rows.replace('#', "1").replace('.', "0"));
    square(width as u32, height as u32, &[&usual_tiles(), &ground])
}

/// Each map has its bottom left corner at this many cells from the world's.
fn world_file(maps: &[(&str, u32)]) -> String {
    let entry = |&(name, x): &(&str, u32)| {
        let (x, height) = (x * 16, if name == "first.tmx" { 32 } else { 48 });
        let y = 48 - height;
        format!(r#"{{"fileName": "{name}", "x": {x}, "y": {y}, "width": 64, "height": {height}}}"#)
    };
    let maps: Vec<_> = maps.iter().map(entry).collect();
    format!(r#"{{"maps": [{}], "type": "world"}}"#, maps.join(","))
}

fn tiled_folder() -> Project {
    let folder = Project::with("first.tmx", &tmx_file(FIRST));
    folder.save("second.tmx", &tmx_file(SECOND));
    folder.save("first.world", &world_file(&[("first.tmx", 0)]));
    folder.save("second.world", &world_file(&[("second.tmx", 0)]));
    folder
}

fn tiled_game() -> (Project, Game, Entity) {
    let folder = tiled_folder();
    let mut game = folder.game();
    let map = game.load_tiled("first.tmx", NavTiledMap::default());
    game.play(map);
    (folder, game, map)
}

fn world_game() -> (Project, Game, Entity) {
    let folder = tiled_folder();
    let mut game = folder.game();
    let world = TiledWorld(game.assets().load("first.world"));
    let map = game.spawn((world, NavTiledMap::default()));
    game.settle_with_tiles(1, 8);
    game.play(map);
    (folder, game, map)
}

#[test]
fn another_level_selection_starts_clean_and_so_does_the_way_back() {
    for rate in RATES {
        let (_folder, mut game, map) = ldtk_game();
        for (selection, picture) in [
            (LevelSelection::index(1), SECOND),
            (LevelSelection::iid(FIRST), FIRST),
        ] {
            game.insert_resource(selection);
            game.settle_anew::<LevelIid>(rate);
            game.assert_level(map, picture);
            game.play(map);
        }
    }
}

#[test]
fn another_level_set_starts_clean() {
    let (_folder, mut game, map) = ldtk_game();
    game.world_mut().remove_resource::<LevelSelection>();
    game.select_levels(map, &[SECOND]);
    game.assert_level(map, SECOND);
}

#[test]
fn another_project_starts_clean_though_its_level_has_the_same_number() {
    let (folder, mut game, map) = ldtk_game();
    folder.save("sequel.ldtk", &ldtk_file([SECOND, FIRST]));
    let handle = LdtkProjectHandle::from(game.assets().load("sequel.ldtk"));
    game.entity(map).insert(handle);
    game.settle_anew::<LevelIid>(1);
    game.assert_level(map, SECOND);
}

#[test]
fn an_ldtk_level_that_is_respawned_or_reloaded_keeps_what_the_game_has_set() {
    for rate in RATES {
        let (_folder, mut game, map) = ldtk_game();
        for respawned in [game.all::<LevelIid>()[0], map] {
            game.entity(respawned).insert(Respawn);
            game.settle_anew::<LayerMetadata>(rate);
            game.assert_level(map, PLAYED);
        }
        game.assets().reload("game.ldtk");
        game.settle_anew::<LayerMetadata>(rate);
        game.assert_level(map, PLAYED);

        game.entity(map).insert(Respawn).remove::<NavMap>();
        game.settle_anew::<LayerMetadata>(rate);
        game.assert_level(map, FIRST);
    }
}

#[test]
fn what_is_set_as_the_next_level_spawns_stays() {
    fn lock(mut map: Single<&mut NavMap>) {
        map.grid_mut().set_blocked(at(0, 2), true).unwrap();
    }
    for rate in RATES {
        let (_folder, mut game, map) = ldtk_game();
        let is_new = |doors: Query<(), Added<EntityInstance>>, selection: Res<LevelSelection>| {
            !doors.is_empty() && *selection == LevelSelection::index(1)
        };
        game.add_systems(Update, lock.run_if(is_new)).update();
        game.insert_resource(LevelSelection::index(1));
        game.settle_anew::<LevelIid>(rate);
        game.assert_level(map, "#.#/.../.#.");

        let (_folder, mut game, map) = tiled_game();
        game.add_observer(|_: On<TiledEvent<MapCreated>>, map: Single<&mut NavMap>| lock(map));
        let second = game.tiled_file("second.tmx");
        game.entity(map).insert(second);
        game.settle_with_tiles(rate, 9);
        game.assert_level(map, "#.#/.../.#.");
    }
}

#[test]
fn a_save_of_another_level_keeps_its_edits_when_it_is_loaded_in_place() {
    type Change = fn(&mut Game, Entity, usize);
    let select: Change = |game, _, index| {
        game.insert_resource(LevelSelection::index(index));
    };
    let insert_map: Change = |game, map, index| {
        let file = game.tiled_file(["first.tmx", "second.tmx"][index]);
        game.entity(map).insert(file);
    };
    let insert_world: Change = |game, map, index| {
        let file = game.assets().load(["first.world", "second.world"][index]);
        game.entity(map).insert(TiledWorld(file));
    };
    for ((_folder, mut game, map), change) in [
        (ldtk_game(), select),
        (tiled_game(), insert_map),
        (world_game(), insert_world),
    ] {
        let saved = game.get::<NavMap>(map).clone();
        change(&mut game, map, 1);
        game.settle_anew::<TilePos>(1);
        game.assert_level(map, SECOND);
        game.entity(map).insert(saved);
        change(&mut game, map, 0);
        game.settle_anew::<TilePos>(1);
        game.assert_level(map, PLAYED);
    }
}

#[test]
fn another_tiled_map_starts_clean_whether_or_not_it_has_loaded() {
    for rate in RATES {
        let (_folder, mut game, map) = tiled_game();
        let first = game.tiled_file("first.tmx");
        let second = game.tiled_file("second.tmx");
        for (file, tiles, picture) in [(second, 9, SECOND), (first, 8, FIRST)] {
            game.entity(map).insert(file);
            game.settle_with_tiles(rate, tiles);
            game.assert_level(map, picture);
            game.play(map);
        }
    }
}

#[test]
fn a_walker_goes_round_the_wall_of_the_next_level_where_the_last_had_a_door() {
    let (_folder, mut game, map) = tiled_game();
    let walker = game.send(map, at(0, 0), at(2, 0));
    game.entity(walker).insert(PathfindingPaused);
    game.update();
    let second = game.tiled_file("second.tmx");
    *game.entity(map).get_mut().unwrap() = second;
    game.settle_with_tiles(1, 9);
    game.entity(walker).remove::<PathfindingPaused>();
    assert!(game.walk(walker).contains(&at(1, 1)));
}

#[test]
fn the_edges_of_the_last_level_do_not_keep_out_one_of_another_shape() {
    let (folder, mut game, owner) = tiled_game();
    let hex = r#"orientation="hexagonal" tilewidth="16" tileheight="16" hexsidelength="8" staggeraxis="x" staggerindex="odd""#;
    let content = [&*usual_tiles(), &layer("Ground", "", "000/010")];
    folder.save("hex.tmx", &map(hex, 3, 2, &content));
    let file = game.tiled_file("hex.tmx");
    game.tick_until(|game| game.assets().is_loaded_with_dependencies(&file.0));
    game.entity(owner).insert(file);
    game.settle_with_tiles(1, 6);
    game.assert_level(owner, ".../.#.");
    assert!(game.grid(owner).shape().is_hex());
}

#[test]
fn a_tiled_map_that_is_respawned_or_reloaded_keeps_what_the_game_has_set() {
    for rate in RATES {
        let (_folder, mut game, map) = tiled_game();
        game.entity(map).insert(RespawnTiledMap);
        game.settle_anew::<TiledTile>(rate);
        let same = game.tiled_file("first.tmx");
        game.entity(map).insert(same);
        game.settle_anew::<TiledTile>(rate);
        game.assets().reload("first.tmx");
        game.settle_anew::<TiledTile>(rate);
        game.assert_level(map, PLAYED);

        game.entity(map).insert(RespawnTiledMap).remove::<NavMap>();
        game.settle_anew::<TiledTile>(rate);
        game.assert_level(map, FIRST);
    }
}

#[test]
fn a_map_that_takes_the_place_of_a_despawned_or_disabled_one_starts_clean() {
    let folder = tiled_folder();
    let mut game = folder.game();
    let map = game.spawn(NavTiledMap::default());
    let first = game.load_tiled("first.tmx", ChildOf(map));
    let file = game.tiled_file("first.tmx");
    game.play(map);
    game.entity(first).despawn();
    let first = game.spawn((file, ChildOf(map)));
    game.update();
    game.assert_level(map, FIRST);

    game.play(map);
    game.entity(first).insert(Disabled);
    let second = game.load_tiled("second.tmx", ChildOf(map));
    assert_eq!(game.picture(map, 0), "..##/...#/.#.#");
    game.play(map);
    game.entity(second).insert(Disabled);
    game.entity(first).remove::<Disabled>();
    game.update();
    game.entity(second).despawn();
    game.update();
    game.assert_level(map, FIRST);
}

#[test]
fn a_map_that_is_unloaded_leaves_its_neighbour_as_it_is() {
    let folder = tiled_folder();
    let mut game = folder.game();
    let map = game.spawn(NavTiledMap::default());
    game.load_tiled("first.tmx", ChildOf(map));
    // They share a column, as LDtk's levels do when they are no whole number of cells wide.
    let beside = (ChildOf(map), Transform::from_xyz(48.0, 0.0, 0.0));
    let second = game.load_tiled("second.tmx", beside);
    game.play(map);
    game.grid_mut(map).set_weight(at(3, 1), 5.0).unwrap();
    let file = game.get::<TiledMap>(second).0.id();
    let mut files = game.world_mut().resource_mut::<Assets<TiledMapAsset>>();
    files.remove(file);
    game.settle_with_tiles(1, 8);
    assert_eq!(game.picture(map, 0), "7..5/....");
}

#[test]
fn a_world_that_is_respawned_or_reloaded_keeps_what_the_game_has_set() {
    for rate in RATES {
        let (folder, mut game, map) = world_game();
        game.entity(map).insert(RespawnTiledWorld);
        game.settle_anew::<TiledTile>(rate);
        game.assert_level(map, PLAYED);
        game.entity(map).insert(TiledMapLayerZOffset(1.0));
        game.settle_anew::<TiledTile>(rate);
        game.assert_level(map, PLAYED);

        let grown = [("second.tmx", 4), ("first.tmx", 0), ("first.tmx", 7)];
        folder.save("first.world", &world_file(&grown));
        game.assets().reload("first.world");
        game.settle_with_tiles(rate, 25);
        assert_eq!(game.picture(map, 0), "####..#####/7........../.....#..#..");
    }
}

#[test]
fn a_world_that_loads_round_the_camera_keeps_overrides_until_their_map_is_out_of_sight() {
    let (_folder, mut game, map) = world_game();
    let camera = game.spawn((Camera::default(), Transform::default()));
    // The older loader sees only cameras that have changed.
    game.add_systems(
        Update,
        |mut camera: Single<&mut Transform, With<Camera>>| {
            camera.set_changed();
        },
    );
    let chunking = TiledWorldChunking::new(100.0, 100.0);
    game.entity(map).insert((chunking, RespawnTiledWorld));
    game.settle_anew::<TiledTile>(1);
    game.assert_level(map, PLAYED);
    for (x, tiles) in [(1000.0, 0), (0.0, 8)] {
        game.entity(camera).insert(Transform::from_xyz(x, 0.0, 0.0));
        game.settle_with_tiles(1, tiles);
    }
    game.assert_level(map, FIRST);
}

#[test]
fn another_world_starts_clean_and_so_does_another_map_in_a_reloaded_one() {
    for rate in RATES {
        let (folder, mut game, map) = world_game();
        let second = TiledWorld(game.assets().load("second.world"));
        game.entity(map).insert(second);
        game.settle_with_tiles(rate, 9);
        game.assert_level(map, SECOND);

        game.play(map);
        folder.save("second.world", &world_file(&[("first.tmx", 0)]));
        game.assets().reload("second.world");
        game.settle_with_tiles(rate, 8);
        game.assert_level(map, FIRST);
    }
}
