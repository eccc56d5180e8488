//! Where the cells of a Tiled map lie, judged by where the loader draws its tiles.

use bevy::prelude::*;
use bevy_ecs_tiled::prelude::*;
use bevy_tilepath::prelude::*;

use super::Project;
use super::tmx::*;
use crate::harness::{Game, at};
use crate::logs;
use crate::shapes::ANCHORS;

impl Game {
    /// Checks that the centre of each cell is this far from the middle of its tile's picture.
    #[track_caller]
    pub fn assert_on_ground(&self, map: Entity, layer: &str, shift: Vec2) {
        for (cell, drawn) in self.drawn_tiles(layer) {
            let centre = self.get::<NavMap>(map).tile_to_world(cell);
            assert!(
                centre.distance(drawn + shift) < 0.01,
                "{cell} is at {centre}, and drawn at {drawn}"
            );
        }
    }
}

fn point(name: &str, x: f32, y: f32) -> String {
    format!(r#"<object ID name="{name}" x="{x}" y="{y}"><point/></object>"#)
}

fn with_places() -> NavTiledMap {
    NavTiledMap::default().with_destinations(TiledSelector::layer("Places"))
}

#[test]
fn characters_stand_on_the_floor_of_tall_isometric_pictures() {
    let tall = tileset("tall", 1, (64, 128), &tile(1, "collision", "bool", "true"));
    let isometric = r#"orientation="isometric" tilewidth="64" tileheight="32""#;
    let text = map(isometric, 3, 2, &[&tall, &layer("Ground", "", "010/000")]);
    for anchor in ANCHORS {
        let moved = Transform::from_xyz(300.0, -120.0, 0.0);
        let (game, map) = load("map.tmx", &text, (NavTiledMap::default(), anchor, moved));
        assert_eq!(game.picture(map, 0), ".#./...");
        game.assert_on_ground(map, "Ground", vec2(0.0, -48.0));
    }
}

#[test]
fn the_tileset_of_most_of_the_ground_places_the_cells() {
    let trees = tileset("trees", 11, (32, 64), "");
    let text = square(
        3,
        1,
        &[
            &usual_tiles(),
            &trees,
            &layer("Ground", "", "b00"),
            &layer("Trees", "", "  b"),
        ],
    );
    let (game, map) = load(
        "map.tmx",
        &text,
        (NavTiledMap::default(), TilemapAnchor::Center),
    );
    assert_eq!(game.picture(map, 0), "...");
    assert_eq!(game.get::<NavMap>(map).tile_to_world(at(1, 0)), Vec2::ZERO);
}

#[test]
fn a_parallax_layer_neither_moves_the_cells_nor_counts() {
    let sky = group("Sky", r#"parallaxx="0.5""#, &layer("Clouds", "", "000"));
    let content = [
        &*usual_tiles(),
        &sky,
        &layer("Ground", "", "01 "),
        &layer("Hills", r#"parallaxy="2""#, "1  "),
    ];
    let (mut game, map) = load(
        "parallax.tmx",
        &square(3, 1, &content),
        NavTiledMap::default(),
    );
    game.spawn((TiledParallaxCamera, Transform::from_xyz(500.0, 300.0, 0.0)));
    game.ticks(3);
    assert_ne!(game.drawn_tiles("Clouds")[0].1.x, 0.0);
    assert_eq!(game.picture(map, 0), ".##");
    game.assert_on_ground(map, "Ground", Vec2::ZERO);
    logs::assert_once(
        "parallax.tmx",
        "\"Hills\" is left out: it scrolls by parallax",
    );
}

#[test]
fn a_layer_with_an_offset_counts_where_it_is_drawn() {
    let walls = layer("Walls", r#"offsetx="17" offsety="-16""#, "    /1   ");
    let content = [
        &*usual_tiles(),
        &layer("Ground", r#"offsetx="5" offsety="3""#, "0000/0000"),
        &group("Shifted", r#"offsetx="20" offsety="3""#, &walls),
        &layer("Raised", r#"offsetx="5" offsety="-5""#, "    /   1"),
    ];
    let (game, map) = load("map.tmx", &square(4, 2, &content), NavTiledMap::default());
    assert_eq!(game.picture(map, 0), "..#./...#");
    game.assert_on_ground(map, "Ground", Vec2::ZERO);
    assert_eq!(
        game.get::<NavMap>(map)
            .world_to_tile(game.drawn_tiles("Walls")[0].1, 0),
        Some(at(2, 1))
    );
}

#[test]
fn an_infinite_map_has_its_tiles_and_objects_where_they_are_drawn() {
    let chunk = |x: i32, y: i32| {
        let tiles = csv(&("01".to_owned() + &"0".repeat(254)));
        format!(r#"<chunk x="{x}" y="{y}" width="16" height="16">{tiles}</chunk>"#)
    };
    let chunks = chunk(-16, -32) + &chunk(0, -16);
    let ground = format!(
        r#"<layer ID name="Ground" width="4" height="4"><data encoding="csv">{chunks}</data></layer>"#
    );
    let places = objects(
        "Places",
        "",
        &(point("West", -200.0, -500.0) + &point("East", 40.0, -20.0)),
    );
    for orientation in [
        r#""orthogonal" tilewidth="16""#,
        r#""isometric" tilewidth="32""#,
    ] {
        let attributes = format!(r#"orientation={orientation} tileheight="16" infinite="1""#);
        let width = if orientation.contains("32") { 32 } else { 16 };
        let tiles = tileset("t", 1, (width, 16), &tile(1, "collision", "bool", "true"));
        let (game, map) = load(
            "map.tmx",
            &self::map(&attributes, 4, 4, &[&tiles, &ground, &places]),
            with_places(),
        );
        game.assert_on_ground(map, "Ground", Vec2::ZERO);
        assert_eq!(game.picture(map, 0).matches('.').count(), 510);
        assert_eq!(game.picture_of(map, at(0, 47), 3, 1), ".#.");
        assert_eq!(game.picture_of(map, at(15, 31), 4, 1), "#.#.");
        assert_eq!(game.destination(map, "West"), at(3, 47));
        assert_eq!(game.destination(map, "East"), at(18, 17));
    }
}

#[test]
fn hex_maps_have_their_tiles_and_objects_where_they_are_drawn() {
    for (axis, index) in [("x", "odd"), ("x", "even"), ("y", "odd"), ("y", "even")] {
        let attributes = format!(
            r#"orientation="hexagonal" tilewidth="16" tileheight="16" hexsidelength="8" staggeraxis="{axis}" staggerindex="{index}""#
        );
        // The middle of each cell, as the editor draws it.
        let centre = |column: u8, row: u8| {
            let (along, across) = if axis == "x" {
                (column, row)
            } else {
                (row, column)
            };
            let shift = if (along % 2 == 1) == (index == "odd") {
                8.0
            } else {
                0.0
            };
            let point = vec2(f32::from(along) * 12.0, f32::from(across) * 16.0 + shift) + 8.0;
            if axis == "x" { point } else { point.yx() }
        };
        let cells = || (0..3).flat_map(|column| (0..4).map(move |row| (column, row)));
        let points: String = cells()
            .map(|(x, y)| {
                point(
                    &format!("{x} {y}"),
                    centre(x, y).x + 3.0,
                    centre(x, y).y - 3.0,
                )
            })
            .collect();
        let content = [
            &*usual_tiles(),
            &layer("Ground", "", "010/000/004/000"),
            &objects("Places", "", &points),
        ];
        let (game, map) = load(
            "map.tmx",
            &self::map(&attributes, 3, 4, &content),
            with_places(),
        );
        assert!(game.grid(map).shape().is_hex());
        assert_eq!(game.picture(map, 0), ".#./.../..4/...");
        game.assert_on_ground(map, "Ground", Vec2::ZERO);
        for (x, y) in cells() {
            assert_eq!(
                game.destination(map, &format!("{x} {y}")),
                at(x.into(), 3 - i32::from(y)),
                "{axis} {index}"
            );
        }
    }
}

#[test]
fn objects_lie_on_the_tiles_that_the_editor_shows_under_them() {
    let places = objects(
        "Places",
        r#"offsetx="16""#,
        &(point("A", 5.0, 26.0) + &point("B", 19.0, 26.0)),
    );
    let text = square(3, 2, &[&usual_tiles(), &ground(3, 2), &places]);
    let (game, map) = load("map.tmx", &text, (with_places(), TilemapAnchor::Center));
    for object in game.all::<TiledObject>() {
        let drawn = game
            .get::<NavMap>(map)
            .world_to_tile(game.global(object).translation().xy(), 0);
        assert_eq!(
            Some(game.destination(map, &game.get::<TiledName>(object).0)),
            drawn
        );
    }
    assert_eq!(game.destination(map, "B"), at(2, 0));

    // Here the older loader puts objects too low, so it is no judge. The offset is half a column on and half a row back.
    let isometric = r#"orientation="isometric" tilewidth="32" tileheight="16""#;
    let text = self::map(
        isometric,
        3,
        3,
        &[&tileset("t", 1, (32, 16), ""), &ground(3, 3), &places],
    );
    let (game, map) = load("map.tmx", &text, with_places());
    assert_eq!(
        ["A", "B"].map(|name| game.destination(map, name)),
        [at(0, 1), at(1, 1)]
    );
}

#[test]
fn the_maps_of_a_world_are_joined() {
    let entry = |name, x, y| {
        format!(r#"{{"fileName": "{name}", "x": {x}, "y": {y}, "width": 48, "height": 32}}"#)
    };
    let maps = [entry("west.tmx", -48, 16), entry("east.tmx", 0, 0)].join(",");
    let project = Project::with(
        "all.world",
        &format!(r#"{{"maps": [{maps}], "type": "world"}}"#),
    );
    for (name, rows) in [("west.tmx", "000/010"), ("east.tmx", "040/000")] {
        project.save(
            name,
            &square(3, 2, &[&usual_tiles(), &layer("Ground", "", rows)]),
        );
    }
    let mut game = project.game();
    let world = TiledWorld(game.assets().load("all.world"));
    let map = game.spawn((world, NavTiledMap::default()));
    game.tick_until(|game| game.all::<TiledTile>().len() == 12);
    let nav = game.get::<NavMap>(map);
    let drawn = game.drawn_tiles("Ground");
    let cells: Vec<_> = drawn
        .iter()
        .map(|tile| nav.world_to_tile(tile.1, 0).unwrap())
        .collect();
    assert!((cells.iter().zip(&drawn)).all(|(&cell, tile)| nav.tile_to_world(cell) == tile.1));
    let corner = *cells.iter().min_by_key(|cell| (cell.x, cell.y)).unwrap();
    assert_eq!(game.picture_of(map, corner, 6, 3), "###.4./....../.#.###");
    let walker = game.send(map, corner, at(corner.x + 5, corner.y + 2));
    game.walk(walker);
}

#[test]
fn maps_with_a_floor_of_their_own_are_linked() {
    let project = Project::with(
        "floor.tmx",
        &square(3, 1, &[&usual_tiles(), &layer("Ground", "", "002")]),
    );
    let mut game = project.game();
    let stairs = Tile::new("stairs").with_role(Role::Stairs);
    let link = Link::new("Stairs", LinkKind::Stairs, [at(2, 0), at(2, 0).on_floor(1)]);
    let map = game.spawn(
        NavTiledMap::default()
            .with_tile(TiledSelector::tiles("usual", [2]), stairs)
            .with_link(link),
    );
    game.load_tiled("floor.tmx", ChildOf(map));
    game.load_tiled("floor.tmx", (ChildOf(map), NavFloor(1)));
    let walker = game.send(map, at(0, 0), at(0, 0).on_floor(1));
    assert_eq!(game.walk(walker).len(), 6);
}
