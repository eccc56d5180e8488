//! The object layers and the collision shapes of a Tiled map.

use bevy::prelude::*;
use bevy_ecs_tiled::prelude::TilemapAnchor;
use bevy_tilepath::prelude::*;

use super::marsh;
use super::tmx::*;
use crate::harness::at;
use crate::logs;
use crate::sides::fence;

/// 4×4 cells with one layer of objects, which blocks.
fn walls(content: &str) -> String {
    let text = square(
        4,
        4,
        &[
            &shaped_tiles(),
            &ground(4, 4),
            &objects("Walls", "", content),
        ],
    );
    picture(&text, blocking("Walls"))
}

/// Tile `a` is 2×2 cells, with a trunk in its bottom right. Tile `b` is the same, and says that it does not block.
fn shaped_tiles() -> String {
    let trunk = r#"<objectgroup><object id="1" type="trunk" x="18" y="18" width="12" height="12"/></objectgroup>"#;
    let open = property("collision", "bool", "false");
    let trees = format!(r#"<tile id="0">{trunk}</tile><tile id="1">{open}{trunk}</tile>"#);
    usual_tiles() + &tileset("trees", 11, (32, 32), &trees)
}

#[test]
fn each_shape_blocks_the_cells_that_it_reaches() {
    for (attributes, shape, expected) in [
        (
            r#"x="15" y="15" width="34" height="18""#,
            "",
            "..../.##./..../....",
        ),
        (
            r#"x="32" y="16" width="32" height="16" rotation="90""#,
            "",
            "..../.#../.#../....",
        ),
        (
            r#"x="8" y="8" width="48" height="48""#,
            "<ellipse/>",
            ".##./####/####/.##.",
        ),
        (
            r#"x="0" y="0""#,
            r#"<polygon points="0,0 48,0 0,48"/>"#,
            "###./##../#.../....",
        ),
        (
            r#"x="8" y="8""#,
            r#"<polyline points="0,0 32,0 32,32"/>"#,
            "###./..#./..#./....",
        ),
        (r#"x="32" y="48""#, "<point/>", "..../..../..../..#."),
        (
            r#"gid="1" x="16" y="32" width="32" height="16""#,
            "",
            "..../.##./..../....",
        ),
        (
            r#"gid="11" x="0" y="64" width="64" height="64""#,
            "",
            "..../..../..##/..##",
        ),
        (
            r#"x="-1e30" y="20" width="2e30" height="8""#,
            "",
            "..../####/..../....",
        ),
        (
            r#"x="500" y="500" width="8" height="8""#,
            "",
            "..../..../..../....",
        ),
        (
            r#"x="NaN" y="0" width="8" height="8""#,
            "",
            "..../..../..../....",
        ),
    ] {
        let object = format!("<object ID {attributes}>{shape}</object>");
        assert_eq!(walls(&object), expected, "{object}");
    }
}

#[test]
fn a_thin_wall_on_the_border_between_cells_is_an_edge() {
    for wall in [
        r#"<object ID x="31.5" y="0" width="1" height="48"/>"#,
        r#"<object ID x="32" y="0"><polyline points="0,0 0,48"/></object>"#,
    ] {
        let content = [&*usual_tiles(), &ground(4, 4), &objects("Walls", "", wall)];
        let (mut game, map) = load("map.tmx", &square(4, 4, &content), blocking("Walls"));
        assert_eq!(game.picture(map, 0), "..../..../..../....");
        let walker = game.send(map, at(1, 3), at(2, 3));
        assert_eq!(game.walk(walker).len(), 8, "{wall}");
    }
}

#[test]
fn sides_and_thin_collision_shapes_follow_a_flipped_tile() {
    let rail = r#"<tile id="0"><objectgroup><object id="1" x="15" y="0" width="1" height="16"/></objectgroup></tile>"#;
    let tiles = usual_tiles() + &tileset("rails", 11, (16, 16), rail);
    let settings =
        NavTiledMap::default().with_tile(TiledSelector::tiles("rails", [1]), fence(TileSide::East));
    for id in [11_u32, 12] {
        for (flip, side) in [
            (0, TileSide::East),
            (1 << 31, TileSide::West),
            (1 << 29, TileSide::South),
        ] {
            let rails =
                layer("Rails", "", "   / a /   ").replace(",11,", &format!(",{},", id | flip));
            let (game, map) = load(
                "map.tmx",
                &square(3, 3, &[&tiles, &ground(3, 3), &rails]),
                settings.clone(),
            );
            assert_eq!(game.closed_sides(map, at(1, 1)), [side], "tile {id}");
        }
    }
}

#[test]
fn an_object_counts_only_if_something_is_said_of_it() {
    let cell = |x: u32, class: &str, content: &str| {
        format!(
            r#"<object ID type="{class}" x="{}" y="0" width="16" height="16">{content}</object>"#,
            x * 16
        )
    };
    let things = [
        cell(0, "trigger", ""),
        cell(1, "", &property("collision", "bool", "true")),
        cell(2, "mud", ""),
        cell(3, "", &property("collision", "bool", "false")),
        cell(4, "trigger", ""),
    ];
    let text = square(
        5,
        1,
        &[
            &usual_tiles(),
            &layer("Ground", "", "0001 "),
            &objects("Things", "", &things.concat()),
        ],
    );
    assert_eq!(
        picture(
            &text,
            NavTiledMap::default().with_tile(TiledSelector::class("mud"), marsh())
        ),
        ".#4.#"
    );
}

#[test]
fn a_collision_shape_blocks_where_it_is_drawn() {
    let with_tree = |id: u32, settings: NavTiledMap| {
        let trees = layer("Trees", "", "   /a  ").replace(",11,", &format!(",{id},"));
        let text = square(3, 2, &[&shaped_tiles(), &ground(3, 2), &trees]);
        // Under this anchor the loader draws a large tile where the editor shows it.
        let (game, map) = load("map.tmx", &text, (settings, TilemapAnchor::BottomLeft));
        game.picture(map, 0)
    };
    let (horizontal, vertical, diagonal) = (1 << 31, 1 << 30, 1 << 29);
    assert_eq!(with_tree(11, default()), ".../.#.");
    assert_eq!(with_tree(11 | horizontal, default()), ".../#..");
    assert_eq!(with_tree(11 | vertical, default()), ".#./...");
    assert_eq!(with_tree(11 | diagonal | horizontal, default()), ".../#..");
    assert_eq!(with_tree(12, default()), ".../...");
    let settings = NavTiledMap::default;
    assert_eq!(
        with_tree(
            11,
            settings().with_ignored(TiledSelector::collision_shapes())
        ),
        ".../..."
    );
    assert_eq!(
        with_tree(
            11,
            settings().with_tile(TiledSelector::class("trunk"), marsh())
        ),
        ".../.4."
    );
}

#[test]
fn a_named_object_is_a_destination() {
    let places = r#"<object ID name="Well" x="0" y="0" width="48" height="16"/>
        <object ID name="Gate" x="56" y="24"><point/></object>
        <object ID name="Gate" x="8" y="24"><point/></object>
        <object ID name="Moon" x="900" y="0"><point/></object>
        <object ID x="24" y="24"><point/></object>"#;
    let text = square(
        4,
        2,
        &[
            &usual_tiles(),
            &layer("Ground", "", "1140/0000"),
            &objects("Places", "", places),
        ],
    );
    let settings = NavTiledMap::default().with_destinations(TiledSelector::layer("Places"));
    let (mut game, map) = load("places.tmx", &text, settings);
    assert_eq!(game.picture(map, 0), "##4./....");
    assert_eq!(game.grid(map).destinations().len(), 2);
    assert_eq!(game.destination(map, "Well"), at(2, 1));
    let walker = game.send(map, at(0, 0), at(0, 0));
    game.entity(walker).insert(TargetPos::destination("Gate"));
    assert_eq!(game.walk(walker).last(), Some(&at(3, 0)));
    logs::assert_once("\"Moon\"", "outside the level");
    logs::assert_once("\"Gate\"", "is repeated");
}
