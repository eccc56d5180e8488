//! The samples that the two editors ship, cell by cell. They are not ours to ship: `SAMPLE_LEVELS` names their folder.

use std::collections::HashSet;
use std::path::PathBuf;

use bevy::prelude::*;
use bevy_ecs_ldtk::prelude::*;
use bevy_ecs_tiled::prelude::*;
use bevy_tilepath::prelude::*;
use serde_json::Value;

use super::{Project, marsh};
use crate::harness::{Game, at};

fn folder() -> PathBuf {
    std::env::var_os("SAMPLE_LEVELS")
        .expect("SAMPLE_LEVELS names a folder")
        .into()
}

fn read(name: &str) -> String {
    std::fs::read_to_string(folder().join(name)).unwrap()
}

fn list(value: &Value) -> &[Value] {
    value.as_array().unwrap()
}

fn number(value: &Value) -> i32 {
    value.as_i64().unwrap() as i32
}

fn levels_of(name: &str) -> Vec<Value> {
    list(&serde_json::from_str::<Value>(&read(name)).unwrap()["levels"]).to_vec()
}

fn load_levels(name: &str, levels: &[Value], settings: NavLdtkWorld) -> (Game, Entity) {
    // The loader waits for every picture, and not all of them are among the samples.
    let mut file: Value = serde_json::from_str(&read(name)).unwrap();
    for tileset in file["defs"]["tilesets"].as_array_mut().unwrap() {
        tileset["relPath"] = "tiles.png".into();
    }
    for level in file["levels"].as_array_mut().unwrap() {
        level["bgRelPath"] = Value::Null;
    }
    let copy = Project::with("copy.ldtk", &file.to_string());
    let mut game = copy.game();
    if levels.len() > 1 {
        game.use_world_positions();
    }
    let ids: Vec<_> = levels
        .iter()
        .map(|level| level["iid"].as_str().unwrap())
        .collect();
    let map = game.load_ldtk("copy.ldtk", &ids, settings);
    (game, map)
}

/// Compares each cell of a world with the value that the file has there, and returns how many block.
fn check_world(game: &Game, map: Entity, levels: &[Value]) -> usize {
    let nav = game.get::<NavMap>(map);
    let mut blocked = 0;
    for level in levels {
        let mut layers = list(&level["layerInstances"]).iter();
        let layer = layers
            .find(|layer| layer["__identifier"] == "Collisions")
            .unwrap();
        let floor = match number(&level["worldDepth"]) {
            -1 => 2,
            depth => depth as u16,
        };
        let width = number(&layer["__cWid"]);
        for (index, value) in (0..).zip(list(&layer["intGridCsv"])) {
            let corner = ivec2(number(&level["worldX"]), number(&level["worldY"]));
            let pixel = corner + ivec2(index % width, index / width) * 16 + 8;
            let point = ivec2(pixel.x, -pixel.y).as_vec2();
            let cell = nav.world_to_tile(point, floor).unwrap();
            assert_eq!(nav.tile_to_world(cell), point);
            assert_eq!(
                nav.grid().weight(cell),
                [Some(1.0), None, Some(4.0)][number(value) as usize],
                "{cell}"
            );
            blocked += usize::from(value == 1);
        }
    }
    blocked
}

#[test]
#[ignore = "needs the editors' samples: bash .ci/run sample_levels"]
fn ldtk_top_down() {
    let name = "ldtk/Typical_TopDown_example.ldtk";
    let levels = levels_of(name);
    let settings = NavLdtkWorld::default()
        .with_blocked(LdtkSelector::layer("Collisions"))
        .with_destinations(LdtkSelector::entity("Player"));
    let (mut game, map) = load_levels(name, &levels, settings);
    assert_eq!(check_world(&game, map, &levels), 200 + 90 + 73);

    let is_button = |&entity: &Entity| game.get::<EntityInstance>(entity).identifier == "Button";
    let buttons: Vec<_> = game
        .all::<EntityInstance>()
        .into_iter()
        .filter(is_button)
        .collect();
    assert_eq!(buttons.len(), 3, "one in each level");
    for button in buttons {
        let point = game.global(button).translation().xy();
        let start = game.get::<NavMap>(map).world_to_tile(point, 0).unwrap();
        let walker = game.send(map, start, start);
        game.entity(walker).insert(TargetPos::destination("Player"));
        assert_eq!(
            game.walk(walker).last(),
            Some(&game.destination(map, "Player"))
        );
    }
}

#[test]
#[ignore = "needs the editors' samples: bash .ci/run sample_levels"]
fn ldtk_free_layout_with_three_depths() {
    let name = "ldtk/WorldMap_Free_layout.ldtk";
    let levels = levels_of(name);
    let settings = NavLdtkWorld::default()
        .with_blocked(LdtkSelector::named_value("walls"))
        .with_tile(LdtkSelector::named_value("water"), marsh());
    let (game, map) = load_levels(name, &levels, settings);
    assert_eq!(check_world(&game, map, &levels), 3112);
}

#[test]
#[ignore = "needs the editors' samples: bash .ci/run sample_levels"]
fn ldtk_levels_one_at_a_time_with_every_int_grid() {
    for (name, side, expected) in [
        ("ldtk/AutoLayers_3_Mosaic.ldtk", 16, 296),
        (
            "ldtk/Test_file_for_API_showing_all_features.ldtk",
            8,
            60 + 108 + 132 + 52 + 21,
        ),
    ] {
        let mut values = 0;
        for level in levels_of(name) {
            let layers = list(&level["layerInstances"])
                .iter()
                .filter(|layer| layer["__type"] == "IntGrid");
            let (mut settings, mut blocked) = (NavLdtkWorld::default(), HashSet::new());
            for layer in layers {
                settings = settings
                    .with_blocked(LdtkSelector::layer(layer["__identifier"].as_str().unwrap()));
                let [width, height, size] =
                    ["__cWid", "__cHei", "__gridSize"].map(|key| number(&layer[key]));
                let span = size / side;
                for (index, _) in (0..)
                    .zip(list(&layer["intGridCsv"]))
                    .filter(|&(_, value)| value != 0)
                {
                    let corner = ivec2(index % width, height - 1 - index / width) * span;
                    blocked.extend(
                        (0..span * span)
                            .map(|part| at(corner.x + part % span, corner.y + part / span)),
                    );
                    values += 1;
                }
            }
            let [width, height] = ["pxWid", "pxHei"].map(|key| number(&level[key]) / side);
            let (game, map) = load_levels(name, &[level], settings);
            let nav = game.get::<NavMap>(map);
            for cell in (0..width * height).map(|index| at(index % width, index / width)) {
                assert_eq!(
                    nav.grid().is_walkable(cell),
                    !blocked.contains(&cell),
                    "{name}: {cell}"
                );
            }
            for drawn in game.all::<IntGridCell>() {
                let cell = nav.world_to_tile(game.global(drawn).translation().xy(), 0);
                assert!(
                    cell.is_none_or(|cell| !nav.grid().is_walkable(cell)),
                    "{name}: {cell:?}"
                );
            }
        }
        assert_eq!(values, expected, "{name}");
    }
}

/// Compares each cell with `blocks`, which is given the tile of each layer there, and returns how many block.
fn check_tiled(
    game: &Game,
    map: Entity,
    blocks: impl Fn(&[Option<u32>], Vec2) -> Option<bool>,
) -> usize {
    let assets = game.world().resource::<Assets<TiledMapAsset>>();
    let file = &assets.get(&game.get::<TiledMap>(map).0).unwrap().map;
    let (width, height) = (file.width as i32, file.height as i32);
    let mut blocked = 0;
    for (column, row) in (0..width * height).map(|index| (index % width, index / width)) {
        let layers = file.layers().filter_map(|layer| layer.as_tile_layer());
        let tiles: Vec<_> = layers
            .map(|layer| layer.get_tile(column, row).map(|tile| tile.id()))
            .collect();
        let pixel = (ivec2(column, row).as_vec2() + 0.5) * file.tile_height as f32;
        let is_blocked = !game.grid(map).is_walkable(at(column, height - 1 - row));
        if let Some(expected) = blocks(&tiles, pixel) {
            assert_eq!(is_blocked, expected, "column {column}, row {row}");
        }
        blocked += usize::from(is_blocked);
    }
    blocked
}

fn load_map(name: &str, settings: NavTiledMap) -> (Game, Entity) {
    let mut game = Game::with_loaders(&folder());
    let map = game.load_tiled(name, (settings, TilemapAnchor::Center));
    (game, map)
}

fn blocking_terrain(name: &str) -> NavTiledMap {
    NavTiledMap::default().with_blocked(TiledSelector::terrain(name))
}

#[test]
#[ignore = "needs the editors' samples: bash .ci/run sample_levels"]
fn tiled_desert() {
    let (game, map) = load_map("tiled/desert.tmx", blocking_terrain("Brick"));
    let bricks = [1, 8, 9, 10, 17, 19, 20, 27, 28];
    assert_eq!(
        check_tiled(&game, map, |tiles, _| Some(
            bricks.contains(&tiles[0].unwrap())
        )),
        96
    );
    game.assert_on_ground(map, "Ground", Vec2::ZERO);
}

#[test]
#[ignore = "needs the editors' samples: bash .ci/run sample_levels"]
fn tiled_isometric_water() {
    let (game, map) = load_map(
        "tiled/isometric_grass_and_water.tmx",
        blocking_terrain("Water"),
    );
    assert_eq!(
        check_tiled(&game, map, |tiles, _| Some(tiles[0].unwrap() >= 8)),
        160
    );
    // The ground is in the middle of these pictures, and the tileset's offset says so.
    game.assert_on_ground(map, "Tile Layer 1", Vec2::ZERO);
}

#[test]
#[ignore = "needs the editors' samples: bash .ci/run sample_levels"]
fn tiled_outside_with_its_objects() {
    let name = "tiled/orthogonal-outside.tmx";
    let settings = NavTiledMap::default().with_destinations(TiledSelector::class("Location"));
    let (game, map) = load_map(name, settings.with_blocked(TiledSelector::layer("Fringe")));
    assert_eq!(
        check_tiled(&game, map, |tiles, _| Some(tiles[1].is_some())),
        190
    );
    assert_eq!(game.destination(map, "player-start"), at(12, 20));

    let (game, map) = load_map(name, blocking_terrain("Water"));
    // These are two squares of 6×6 tiles in a sheet of 24 columns, less their corners.
    let is_water = |id: u32| {
        let (column, row) = (id % 24 % 7, (id / 24).wrapping_sub(6));
        id % 24 < 13
            && column < 6
            && row < 6
            && !([0, 5].contains(&column) && [0, 5].contains(&row))
    };
    let blocks = |tiles: &[Option<u32>], _| Some(tiles.iter().flatten().any(|&id| is_water(id)));
    assert_eq!(check_tiled(&game, map, blocks), 458);

    // The trigger is a circle of radius 63.5. A cell that it only grazes may go either way.
    let (game, map) = load_map(
        name,
        NavTiledMap::default().with_blocked(TiledSelector::class("Trigger")),
    );
    check_tiled(&game, map, |_, pixel| {
        let distance = pixel.distance(vec2(264.5, 263.5));
        (!(68.0..73.0).contains(&distance)).then_some(distance < 70.0)
    });
}

#[test]
#[ignore = "needs the editors' samples: bash .ci/run sample_levels"]
fn tiled_island() {
    let settings = NavTiledMap::default()
        .with_blocked(TiledSelector::tiles("beach_tileset", [148]))
        .with_blocked(TiledSelector::layer("Fringe"))
        .with_destinations(TiledSelector::layer("Objects"));
    let (game, map) = load_map("tiled/rpg/island.tmx", settings);
    let blocks = |tiles: &[Option<u32>], _| Some(tiles[0] == Some(148) || tiles[1].is_some());
    assert_eq!(check_tiled(&game, map, blocks), 1938);
    assert_eq!(game.destination(map, "Starting Point"), at(49, 17));
    assert_eq!(game.destination(map, "Resting Spot").y, 20);
}

#[test]
#[ignore = "needs the editors' samples: bash .ci/run sample_levels"]
fn tiled_walls_with_no_ground() {
    let settings = NavTiledMap::default()
        .with_background(Tile::new("floor"))
        .with_blocked(TiledSelector::layer("Walls"))
        .with_tile(TiledSelector::property("door"), Tile::new("doorway"));
    // The loader refuses a tileset from before Tiled wrote these sizes.
    let tileset = read("tiled/perspective_walls.tsx")
        .replace("<tileset ", r#"<tileset tilecount="16" columns="4" "#)
        .replace(
            r#""perspective_walls.png""#,
            r#""tiles.png" width="256" height="256""#,
        );
    let copy = Project::with("perspective_walls.tsx", &tileset);
    copy.save("copy.tmx", &read("tiled/perspective_walls.tmx"));
    let mut game = copy.game();
    let map = game.load_tiled("copy.tmx", settings);
    let blocks = |tiles: &[Option<u32>], _| Some(tiles[0].is_some_and(|id| id != 13 && id != 14));
    assert_eq!(check_tiled(&game, map, blocks), 42);
}
