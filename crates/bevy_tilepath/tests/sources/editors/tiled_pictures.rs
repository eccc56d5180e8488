//! Pictures that are large, aligned, flipped or turned, judged by the tilemaps and sprites that the loader spawns.

use bevy::prelude::*;
use bevy::sprite::Anchor;
use bevy_ecs_tiled::prelude::*;
use bevy_tilepath::prelude::*;

use super::tmx::*;
use crate::harness::{Game, at};
use crate::logs;
use crate::shapes::ANCHORS;
use crate::sides::fence;

const HORIZONTAL: u32 = 1 << 31;
const VERTICAL: u32 = 1 << 30;
const DIAGONAL: u32 = 1 << 29;
/// On a hex map.
const BY_60: u32 = DIAGONAL;
const BY_120: u32 = 1 << 28;

const SQUARE: &str = r#"orientation="orthogonal" tilewidth="16" tileheight="16""#;
const ISOMETRIC: &str = r#"orientation="isometric" tilewidth="32" tileheight="16""#;

fn hex(axis: &str) -> String {
    format!(
        r#"orientation="hexagonal" tilewidth="16" tileheight="16" hexsidelength="8" staggeraxis="{axis}" staggerindex="odd""#
    )
}

/// Tile `a` is 48×64 pixels, and has a small shape round a point that is this far from its middle, with y up.
const TRUNK: Vec2 = vec2(3.0, -21.0);

fn trees(attributes: &str, offset: &str) -> String {
    let trunk = r#"<tile id="0"><objectgroup><object id="1" x="26.9" y="52.9" width="0.2" height="0.2"/></objectgroup></tile>"#;
    let tiles = format!("{offset}{trunk}{}", tile(1, "collision", "bool", "true"));
    tileset("trees", 11, (48, 64), &tiles).replace("<tileset ", &format!("<tileset {attributes} "))
}

/// A layer of 12×12 cells with one tile, in the cell (5, 5).
fn one_tile(id: u32) -> String {
    let mut rows = vec![" ".repeat(12); 12];
    rows[6].replace_range(5..6, "z");
    layer("Things", "", &rows.join("/")).replace(",36,", &format!(",{id},"))
}

fn field(name: &str, kind: &str, content: [&str; 2], extra: impl Bundle) -> (Game, Entity) {
    let width = if kind == ISOMETRIC { 32 } else { 16 };
    let grass = tileset("grass", 1, (width, 16), "");
    let content = [&*grass, content[0], &ground(12, 12), content[1]];
    load(name, &map(kind, 12, 12, &content), extra)
}

impl Game {
    /// Checks that one cell blocks, and that no centre is nearer to this point than its own.
    #[track_caller]
    fn assert_blocks_only_at(&self, map: Entity, point: Vec2, case: &str) {
        let nav = self.get::<NavMap>(map);
        let cells = || (0..144).map(|index| at(index % 12, index / 12));
        let distance = |cell| nav.tile_to_world(cell).distance(point);
        let nearest = cells().map(distance).fold(f32::MAX, f32::min);
        let blocked: Vec<_> = cells()
            .filter(|&cell| !nav.grid().is_walkable(cell))
            .collect();
        let is_under = |cell| nav.world_to_tile(point, 0) == Some(cell);
        assert!(
            matches!(blocked[..], [cell] if is_under(cell) || distance(cell) < nearest + 0.01),
            "{case}: {blocked:?} block, and not {:?}",
            nav.world_to_tile(point, 0)
        );
    }

    /// Where the only tile object has this point of its 48×64 picture, counted from the middle.
    fn drawn_by_sprite(&self, point: Vec2) -> Vec2 {
        let entity = self.all::<TiledObjectVisualOf>()[0];
        let (sprite, anchor) = (self.get::<Sprite>(entity), self.get::<Anchor>(entity));
        let flips = BVec2::new(sprite.flip_x, sprite.flip_y);
        let share = Vec2::select(flips, -point, point) / vec2(48.0, 64.0);
        let local = (share - anchor.0) * sprite.custom_size.unwrap();
        self.global(entity).transform_point(local.extend(0.0)).xy()
    }
}

#[test]
fn the_trunk_of_a_large_tile_blocks_where_it_is_drawn() {
    let trees = trees("", r#"<tileoffset x="-16" y="2"/>"#);
    // A tilemap keeps a picture's frame when it swaps its axes.
    let swapped = vec2(-TRUNK.y * 48.0 / 64.0, -TRUNK.x * 64.0 / 48.0);
    for (kind, flip, trunk) in [
        (SQUARE, 0, TRUNK),
        (SQUARE, HORIZONTAL | VERTICAL, -TRUNK),
        (SQUARE, DIAGONAL, swapped),
        (&hex("x"), 0, TRUNK),
    ] {
        for anchor in ANCHORS {
            let content = [&*trees, &one_tile(11 | flip)];
            let (game, map) = field("map.tmx", kind, content, (NavTiledMap::default(), anchor));
            let point = game.drawn_tiles("Things")[0].1 + trunk;
            game.assert_blocks_only_at(map, point, &format!("{kind} {flip} {anchor:?}"));
        }
    }
}

#[test]
fn a_large_tile_that_blocks_takes_the_cell_under_its_foot() {
    for (kind, id, foot) in [
        (SQUARE, 12, vec2(-16.0, -24.0)),
        (ISOMETRIC, 12, vec2(-8.0, -24.0)),
        (ISOMETRIC, 11, vec2(-8.0, -24.0)),
    ] {
        for anchor in ANCHORS {
            let content = [&*trees("", ""), &one_tile(id)];
            let (game, map) = field("map.tmx", kind, content, (NavTiledMap::default(), anchor));
            let point = game.drawn_tiles("Things")[0].1 + foot;
            game.assert_blocks_only_at(map, point, &format!("{kind} {id} {anchor:?}"));
        }
    }
}

#[test]
fn a_tile_object_blocks_where_its_sprite_is_whatever_its_alignment() {
    let cases = [
        ("unspecified", 11, r#"width="48" height="64""#),
        ("center", 11 | HORIZONTAL, r#"width="48" height="64""#),
        ("topright", 11, r#"width="96" height="32" rotation="-90""#),
        (
            "bottom",
            11 | VERTICAL,
            r#"width="48" height="64" rotation="30""#,
        ),
    ];
    for kind in [SQUARE, &hex("x"), &hex("y")] {
        for (anchor, (alignment, id, size)) in ANCHORS.into_iter().zip(cases.into_iter().cycle()) {
            let trees = trees(&format!(r#"objectalignment="{alignment}""#), "");
            let object = format!(r#"<object ID gid="{id}" x="51" y="119" {size}/>"#);
            // A large tile, which says nothing, moves all of the loader's objects under most anchors.
            let things = one_tile(13) + &objects("Trees", r#"offsetx="7""#, &object);
            let settings = (NavTiledMap::default(), anchor);
            let (game, map) = field("map.tmx", kind, [&trees, &things], settings);
            let case = format!("{kind} {alignment} {anchor:?}");
            game.assert_blocks_only_at(map, game.drawn_by_sprite(TRUNK), &case);
        }
    }
}

#[test]
fn an_isometric_tile_object_blocks_the_cell_that_its_sprite_stands_on() {
    let object = r#"<object ID gid="11" x="96" y="80" width="48" height="64"/>"#;
    for anchor in ANCHORS {
        let content = [
            &*trees(r#"objectalignment="top""#, ""),
            &objects("Trees", "", object),
        ];
        let settings = (NavTiledMap::default(), anchor);
        let (game, map) = field("map.tmx", ISOMETRIC, content, settings);
        let foot = game.drawn_by_sprite(vec2(0.0, -24.0));
        game.assert_blocks_only_at(map, foot, &format!("{anchor:?}"));
    }
}

#[test]
fn sides_follow_a_tile_object_that_is_flipped_or_turned() {
    use TileSide::*;
    let of_tile = || TiledSelector::tiles("grass", [1]);
    // Each covers the cell (5, 5), as it turns about its bottom left corner.
    for (selector, flip, (x, y, degrees), side) in [
        (of_tile(), 0, (80, 112, 0), East),
        (of_tile(), HORIZONTAL, (80, 112, 0), West),
        (of_tile(), 0, (80, 96, 90), South),
        (of_tile(), HORIZONTAL, (96, 112, -90), South),
        (TiledSelector::class("rail"), HORIZONTAL, (80, 112, 0), West),
        (
            TiledSelector::layer("Rails"),
            HORIZONTAL,
            (80, 96, 90),
            East,
        ),
    ] {
        let object = format!(
            r#"<object ID type="rail" gid="{}" x="{x}" y="{y}" width="16" height="16" rotation="{degrees}"/>"#,
            2 | flip
        );
        let settings = NavTiledMap::default().with_tile(selector, fence(East));
        let content = ["", &objects("Rails", "", &object)];
        let (game, map) = field("map.tmx", SQUARE, content, settings);
        assert_eq!(game.closed_sides(map, at(5, 5)), [side], "{object}");
    }
}

#[test]
fn sides_and_shapes_turn_with_a_hex_tile() {
    use TileSide::*;
    let turns = [
        0,
        BY_60,
        BY_120,
        BY_60 | BY_120,
        HORIZONTAL | VERTICAL | BY_60,
    ];
    let in_rows = [East, SouthEast, SouthWest, West, NorthWest];
    let in_columns = [North, NorthEast, SouthEast, South, SouthWest];
    // A short line across the step to the first of those sides.
    for (axis, sides, line) in [("y", in_rows, "16,7 16,9"), ("x", in_columns, "7,0 9,0")] {
        let rail = format!(
            r#"<tile id="0"><objectgroup><object id="1"><polyline points="{line}"/></object></objectgroup></tile>"#
        );
        // The flag for 120° hides which tileset a tile is from, and a collection's ids may have gaps.
        let tilesets = r#"<tileset firstgid="11" name="few" tilewidth="16" tileheight="16" tilecount="1" columns="0">
            <tile id="4"><image source="tiles.png" width="16" height="16"/></tile></tileset>"#
            .to_owned()
            + &tileset("rails", 16, (16, 16), &rail);
        let settings = NavTiledMap::default()
            .with_tile(TiledSelector::tiles("grass", [9]), fence(sides[0]))
            .with_tile(TiledSelector::tiles("few", [4]), fence(sides[0]));
        for (turn, side) in turns.into_iter().zip(sides) {
            for id in [10, 15, 16] {
                let content = [&*tilesets, &one_tile(id | turn)];
                let (game, map) = field("turned.tmx", &hex(axis), content, settings.clone());
                let case = format!("{axis} {turn:x} {id}");
                assert_eq!(game.closed_sides(map, at(5, 5)), [side], "{case}");
            }
        }
    }
    let lines = logs::lines_with("turned.tmx");
    assert!(!lines.is_empty() && lines.iter().all(|line| line.contains("turned hex tile")));
}
