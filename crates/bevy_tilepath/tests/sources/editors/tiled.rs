//! What the tiles and layers of a Tiled map mean.

use bevy::ecs::entity_disabling::Disabled;
use bevy::prelude::*;
use bevy_ecs_tiled::prelude::*;
use bevy_tilepath::prelude::*;

use super::tmx::*;
use super::{Project, marsh};
use crate::harness::at;
use crate::logs;
use crate::saving::carry;

#[test]
fn collision_and_weight_are_read_in_every_type() {
    let tiles = [
        tile(1, "collision", "bool", "true"),
        tile(2, "collision", "bool", "false"),
        tile(3, "weight", "int", "3"),
        tile(4, "weight", "string", " 4 "),
        tile(5, "Weight", "float", "5"),
        tile(6, "collision", "string", "Block"),
        tile(7, "collision", "string", "false"),
        tile(8, "collision", "int", "1"),
    ];
    let content = [
        &*tileset("t", 1, (16, 16), &tiles.concat()),
        &layer("Ground", "", "012345678 "),
    ];
    assert_eq!(picture(&square(10, 1, &content), default()), ".#.345#.##");
}

#[test]
fn a_property_that_cannot_be_read_blocks_and_is_logged() {
    let tiles = [
        tile(1, "collision", "string", "banana"),
        tile(2, "weight", "string", "heavy"),
        tile(3, "weight", "int", "-3"),
    ];
    let content = [
        &*tileset("odd", 1, (16, 16), &tiles.concat()),
        &layer("Ground", "", "0123"),
    ];
    let (game, map) = load("odd.tmx", &square(4, 1, &content), NavTiledMap::default());
    assert_eq!(game.picture(map, 0), ".###");
    logs::assert_once("tile 1 of \"odd\"", "banana");
    logs::assert_once("tile 2 of \"odd\"", "Make it a number");
    logs::assert_once("\"odd.tmx\" blocks", "refused");
}

#[test]
fn only_a_tile_that_says_so_opens_a_blocked_cell() {
    let bridges = tile(0, "collision", "bool", "false")
        + r#"<tile id="1" type="bridge"/><tile id="2" type="road"/>"#;
    let content = [
        &*usual_tiles(),
        &tileset("bridges", 11, (16, 16), &bridges),
        &layer("Ground", "", "1111140"),
        &layer("Things", "", "04abc0c"),
    ];
    let settings =
        NavTiledMap::default().with_tile(TiledSelector::class("bridge"), Tile::new("bridge"));
    let (game, map) = load("map.tmx", &square(7, 1, &content), settings);
    assert_eq!(game.picture(map, 0), "##..#4.");
    let grid = game.grid(map);
    assert_eq!(
        grid.tile(grid.symbol_at(at(6, 0), 0).unwrap())
            .unwrap()
            .name(),
        "road"
    );
}

#[test]
fn each_selector_picks_its_own_tiles() {
    let tiles = [
        r#"<tile id="1" type="rock"/>"#,
        &tile(2, "solid", "bool", "true"),
        &tile(3, "solid", "bool", "false"),
        &tile(4, "depth", "int", "2"),
        r##"<wangsets><wangset name="Land" type="corner" tile="-1">
            <wangcolor name="Grass" color="#00ff00" tile="-1" probability="1"/>
            <wangcolor name="Water" color="#0000ff" tile="-1" probability="1"/>
            <wangtile tileid="5" wangid="0,2,0,2,0,1,0,1"/><wangtile tileid="6" wangid="0,2,0,1,0,1,0,1"/>
            </wangset></wangsets>"##,
    ];
    let tilesets =
        tileset("first", 1, (16, 16), &tiles.concat()) + &tileset("second", 11, (16, 16), "");
    let text = square(9, 1, &[&tilesets, &layer("Ground", "", "01234567h")]);
    for (selector, expected) in [
        (TiledSelector::class("rock"), ".#......."),
        (TiledSelector::property("solid"), "..#......"),
        (TiledSelector::property_value("depth", 2), "....#...."),
        (TiledSelector::terrain("Water"), ".....#..."),
        (TiledSelector::tiles("second", [7]), "........#"),
    ] {
        assert_eq!(
            picture(&text, NavTiledMap::default().with_blocked(selector)),
            expected
        );
    }
}

#[test]
fn walls_in_a_hidden_group_count_under_later_layers() {
    let inner = group("Inner", r#"visible="0""#, &layer("Walls", "", " 0  "));
    let content = [
        &*usual_tiles(),
        &group("Low", "", &(ground(4, 1) + &layer("Mud", "", "  0 "))),
        &group("Solid", "", &inner),
        &layer("Flowers", "", "0000"),
    ];
    let settings = blocking("Solid").with_tile(TiledSelector::layer("Mud"), marsh());
    assert_eq!(picture(&square(4, 1, &content), settings), ".#4.");
}

#[test]
fn a_tile_beats_its_layer_unless_the_layer_is_ignored() {
    let door = tileset("door", 11, (16, 16), &tile(0, "collision", "bool", "false"));
    let content = [
        &*usual_tiles(),
        &door,
        &layer("Ground", "", "001 "),
        &layer("Walls", "", "0a  "),
        &layer("Roof", "", "1111"),
    ];
    let settings = blocking("Walls")
        .with_tile(TiledSelector::layer("Ground"), Tile::new("grass"))
        .with_ignored(TiledSelector::layer("Roof"));
    let text = square(4, 1, &content);
    assert_eq!(picture(&text, settings.clone()), "#.##");
    assert_eq!(picture(&text, settings.with_background(marsh())), "#.#4");
}

#[test]
fn what_would_leave_walls_walkable_is_logged() {
    let text = square(2, 1, &[&tileset("t", 1, (16, 16), ""), &ground(2, 1)]);
    load("unnamed.tmx", &text, NavTiledMap::default());
    logs::assert_once("unnamed.tmx", "no tile blocks");
    load("misspelt.tmx", &text, blocking("Wals"));
    logs::assert_once(
        "misspelt.tmx",
        r#"Layer("Wals") matches nothing. The layers are ["Ground"]"#,
    );
    let (game, map) = load(
        "both.tmx",
        &text,
        (blocking("Ground"), NavTilemap::default()),
    );
    assert!(game.world().get::<NavMap>(map).is_none());
    logs::assert_once("its NavTilemap fills the map", "Remove that");
}

#[test]
fn a_class_whose_members_may_be_in_the_project_file_is_logged() {
    let classes = ["Wall", "Brick", "Unused"].iter().zip(1..);
    let tiles: String = classes
        .map(|(class, id)| format!(r#"<tile id="{id}" type="{class}"/>"#))
        .collect();
    let mud = tile(4, "weight", "int", "4").replace("<tile ", r#"<tile type="Mud" "#);
    let things = r#"<object ID type="Crate" x="50" y="2" width="12" height="12"/>
        <object ID type="Shop" name="Inn" x="8" y="8"/>"#;
    let content = [
        &*tileset("t", 1, (16, 16), &(tiles + &mud)),
        &layer("Ground", "", "01400"),
        &layer("Walls", "", "    2"),
        &objects("Things", "", things),
    ];
    let text = square(5, 1, &content);
    let settings = blocking("Walls").with_destinations(TiledSelector::class("Shop"));
    let (game, map) = load("classes.tmx", &text, settings.clone());
    assert_eq!(game.picture(map, 0), "..4.#");
    logs::assert_once("classes.tmx", r#"the classes {"Crate", "Wall"} do not"#);
    logs::assert_once("classes.tmx", "with_blocked(TiledSelector::class(");

    let cured = settings
        .with_blocked(TiledSelector::class("Wall"))
        .with_blocked(TiledSelector::class("Crate"));
    let (game, map) = load("cured.tmx", &text, cured);
    assert_eq!(game.picture(map, 0), ".#4##");
    assert_eq!(logs::lines_with("cured.tmx"), [""; 0]);
}

#[test]
fn a_reload_reaches_a_walker_and_keeps_overrides() {
    let text = |rows| square(5, 2, &[&usual_tiles(), &layer("Ground", "", rows)]);
    let project = Project::with("live.tmx", &text("00000/01110"));
    let mut game = project.game();
    let map = game.load_tiled("live.tmx", NavTiledMap::default());
    game.grid_mut(map).set_weight(at(4, 0), 7.0).unwrap();
    let walker = game.send(map, at(0, 1), at(4, 1));
    game.update();
    game.entity(walker).insert(PathfindingPaused);
    // The map must learn of the reload even though it is disabled meanwhile.
    game.entity(map).insert(Disabled);
    let handle = game.get::<TiledMap>(map).0.clone();
    project.save(
        "live.tmx",
        &text("00100/00000").replace("<map ", r#"<map class="second" "#),
    );
    game.assets().reload("live.tmx");
    game.tick_until(|game| {
        let file = game
            .world()
            .resource::<Assets<TiledMapAsset>>()
            .get(&handle);
        file.is_some_and(|file| file.map.user_type == "second")
    });
    game.entity(map).remove::<Disabled>();
    game.entity(walker).remove::<PathfindingPaused>();
    assert!(game.walk(walker).contains(&at(2, 0)));
    assert_eq!(game.picture(map, 0), "..#../....7");

    game.entity(map).insert(blocking("Ground"));
    game.update();
    assert_eq!(game.picture(map, 0), "#####/#####");
}

#[test]
fn a_saved_map_keeps_its_edits_and_its_selectors() {
    let text = square(
        4,
        2,
        &[
            &usual_tiles(),
            &ground(4, 2),
            &layer("Walls", "", "    /0   "),
        ],
    );
    let project = Project::with("saved.tmx", &text);
    let (mut game, mut other) = (project.game(), project.game());
    let map = game.spawn(blocking("Walls"));
    game.load_tiled("saved.tmx", ChildOf(map));
    game.grid_mut(map).set_blocked(at(2, 1), true).unwrap();
    let walker = game.send(map, at(0, 1), at(3, 1));
    game.ticks(2);
    game.entity(map).detach_all_children();
    let [map, walker] = carry(&game, [map, walker], &mut other);
    other.update();
    assert_eq!(other.picture(map, 0), "..#./#...");
    other.load_tiled("saved.tmx", ChildOf(map));
    assert!(other.walk(walker).contains(&at(2, 0)));
    assert_eq!(other.picture(map, 0), "..#./#...");
}

#[test]
fn the_recipe_that_marks_the_loaders_tilemaps_still_works() {
    let project = Project::with(
        "map.tmx",
        &square(
            3,
            1,
            &[&usual_tiles(), &ground(3, 1), &layer("Walls", "", " 1 ")],
        ),
    );
    let mut game = project.game();
    game.register_required_components::<TiledTilemap, NavLayer>();
    game.add_observer(
        |created: On<TiledEvent<TileCreated>>, mut commands: Commands| {
            commands.entity(created.origin).insert(NavTile::blocked());
        },
    );
    let map = game.load_tiled("map.tmx", NavTilemap::default());
    game.update();
    assert_eq!(game.picture(map, 0), ".#.");

    game.grid_mut(map).set_blocked(at(1, 0), false).unwrap();
    game.entity(map).insert(RespawnTiledMap).remove::<NavMap>();
    game.ticks(2);
    assert_eq!(game.picture(map, 0), ".#.");
}
