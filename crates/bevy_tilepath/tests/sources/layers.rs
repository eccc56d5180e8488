//! How tilemaps stack up, find their map, and are refused.

use bevy::prelude::*;
use bevy_ecs_tilemap::prelude::*;
use bevy_tilepath::prelude::*;

use crate::harness::{Game, at};
use crate::level::legend;
use crate::logs;

fn depth(z: f32) -> Transform {
    Transform::from_xyz(0.0, 0.0, z)
}

#[test]
fn the_topmost_tile_that_is_no_overlay_decides() {
    let mut game = Game::new();
    let map = game.spawn(NavTilemap::default());
    game.layer("^^^ ^ ", depth(2.0));
    game.layer(".##.  ", depth(0.0));
    game.layer(" 4 #  ", depth(1.0));
    game.update();
    assert_eq!(game.picture(map, 0), ".4####");
}

#[test]
fn layers_stack_by_z_and_then_in_the_order_marked() {
    let mut game = Game::new();
    let (map, first) = game.level(".");
    let second = game.layer("4", depth(-0.0));
    game.update();
    assert_eq!(game.picture(map, 0), "4");
    game.entity(first).insert(depth(1.0));
    game.update();
    assert_eq!(game.picture(map, 0), ".");
    let raised = game.spawn(depth(5.0));
    game.entity(second).insert(ChildOf(raised));
    game.update();
    assert_eq!(game.picture(map, 0), "4");
}

#[test]
fn a_layer_counts_while_it_is_marked() {
    let mut game = Game::new();
    let (map, _) = game.level("..");
    let rocks = game.layer("# ", ());
    game.update();
    assert_eq!(game.picture(map, 0), "#.");
    game.entity(rocks).remove::<NavLayer>();
    game.update();
    assert_eq!(game.picture(map, 0), "..");
    game.entity(rocks).insert(legend());
    game.update();
    assert_eq!(game.picture(map, 0), "#.");
    game.entity(rocks).despawn();
    game.update();
    assert_eq!(game.picture(map, 0), "..");
}

#[test]
fn a_shifted_layer_of_tall_pictures_counts_and_does_not_shift_the_floor() {
    let mut game = Game::new();
    let map = game.spawn(NavTilemap::default());
    let tall = (TilemapTileSize::new(32.0, 64.0), TilemapAnchor::BottomLeft);
    game.layer(" # ", (tall, Transform::from_xyz(0.0, 8.0, 0.0)));
    let ground = game.layer(". .", TilemapAnchor::BottomLeft);
    game.layer("  #", (tall, depth(1.0)));
    game.update();
    assert_eq!(game.picture(map, 0), ".##");
    let centre = game.get::<NavMap>(map).tile_to_world(at(0, 0));
    assert_eq!(centre, game.drawing(ground).centre(at(0, 0)));
}

#[test]
fn several_textures_make_one_rampart() {
    let mut game = Game::new();
    let (map, _) = game.level("WwW.");
    let route = |to| {
        game.grid(map)
            .find_route(at(0, 0), to, &SearchOptions::optimal())
    };
    assert!(route(at(2, 0)).found());
    assert_eq!(route(at(3, 0)).outcome(), RouteOutcome::Unreachable);
}

#[test]
fn one_entity_may_be_both_the_map_and_its_layer() {
    let mut game = Game::new();
    let both = game.layer(
        ".#/..",
        (NavTilemap::default(), Transform::from_xyz(50.0, 0.0, 0.0)),
    );
    game.update();
    let walker = game.send(both, at(0, 1), at(1, 0));
    assert_eq!(game.walk(walker), [at(0, 1), at(0, 0), at(1, 0)]);
    assert_eq!(game.position(walker), vec2(66.0, 0.0));
}

#[test]
fn layers_find_their_map_by_name_or_by_ancestor() {
    let mut game = Game::new();
    let [east, west] = [(); 2].map(|()| game.spawn(NavTilemap::default()));
    let group = game.spawn((Transform::default(), ChildOf(west)));
    game.layer(".4", (OnMap(east), ChildOf(group)));
    game.layer("#..", ChildOf(group));
    game.layer("##", Name::new("stray"));
    game.ticks(3);
    assert_eq!(game.picture(east, 0), ".4");
    assert_eq!(game.picture(west, 0), "#..");
    logs::assert_once("stray", "several NavTilemaps");
}

#[test]
fn a_character_waits_for_the_first_layer_and_outlasts_a_change_of_level() {
    let mut game = Game::new();
    let map = game.spawn(NavTilemap::default());
    let walker = game.spawn((Transform::default(), TargetPos::tile(at(4, 0))));
    game.ticks(3);
    assert_eq!(game.state(walker), PathState::NoMap);
    let old = game.layer(".....", ());
    game.ticks(5);
    assert_eq!(game.state(walker), PathState::Walking);
    game.entity(old).despawn();
    game.ticks(5);
    game.layer("....../...#..", ());
    assert!(game.walk(walker).contains(&at(3, 1)));
    assert_eq!(game.picture(map, 0), "....../...#..");
}

#[test]
fn a_resized_tilemap_resizes_the_floor_and_loses_no_override() {
    let mut game = Game::new();
    let (map, layer) = game.level(".4.");
    game.entity(layer).insert(TilemapSize::new(2, 2));
    game.update();
    assert_eq!(game.picture(map, 0), "##/.4");
    game.grid_mut(map).set_blocked(at(0, 1), false).unwrap();
    game.entity(layer).insert(TilemapSize::new(3, 1));
    game.update();
    assert_eq!(game.picture(map, 0), ".##/.4.");
}

#[test]
fn a_layer_that_does_not_fit_is_left_out_and_logged_once() {
    fn refused(name: &'static str, flaw: impl Bundle, cause: &str) {
        let mut game = Game::new();
        let (map, _) = game.level("../..");
        game.layer("##/##", (Name::new(name), flaw));
        game.ticks(3);
        assert_eq!(game.picture(map, 0), "../..", "{name}");
        logs::assert_once(name, cause);
    }
    let hex = TilemapType::Hexagon(HexCoordSystem::Row);
    refused("wider", TilemapSize::new(3, 2), "3×2, not 2×2");
    refused("honeycomb", hex, "its type is");
    refused(
        "upstairs",
        (hex, NavFloor(1)),
        "All floors of a map need one type",
    );
    refused("finer", TilemapGridSize::new(8.0, 8.0), "grid size");
    refused(
        "shifted",
        Transform::from_xyz(16.0, 0.0, 0.0),
        "a whole tile or more aside",
    );
    refused("hollow", TilemapSize::new(0, 2), "TilemapSize is 0×2");
    refused(
        "unspaced",
        TilemapGridSize::new(f32::NAN, 16.0),
        "TilemapGridSize is NaN",
    );
    refused("lofty", NavFloor(u16::MAX), "NavFloor is 65535");
    refused(
        "vast",
        (NavFloor(1), TilemapSize::new(u32::MAX, u32::MAX)),
        "limit",
    );
    refused("orphan", OnMap(Entity::PLACEHOLDER), "has no NavTilemap");
}

#[test]
fn a_mark_on_the_wrong_entity_is_logged() {
    let mut game = Game::new();
    let map = game.spawn((
        NavTilemap::default(),
        NavLayer::default(),
        Name::new("mistaken"),
    ));
    game.ticks(3);
    assert!(game.world().get::<NavMap>(map).is_none());
    logs::assert_once("mistaken", "it is not a tilemap");
}

#[test]
fn a_tilemap_scaled_to_nothing_holds_its_characters_until_it_is_back() {
    for scale in [0.0, f32::NAN] {
        let mut game = Game::new();
        let (map, layer) = game.level("....");
        let walker = game.send(map, at(0, 0), at(3, 0));
        game.entity(layer)
            .insert(Transform::from_scale(Vec3::splat(scale)));
        game.ticks(3);
        assert_eq!(game.state(walker), PathState::NoMap);
        game.entity(layer).insert(Transform::IDENTITY);
        assert_eq!(game.walk(walker).last(), Some(&at(3, 0)));
    }
}
