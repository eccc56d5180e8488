//! Worlds of the first form load whole, and walk to the same ends.

use std::time::{Duration, Instant};

use bevy::ecs::entity::EntityHashMap;
use bevy::world_serialization::DynamicWorldBuilder;

use super::*;
use crate::harness::at;

/// Loads a fixture into a new app, and checks that the world holds all that was read.
fn load(name: &str) -> Game {
    let mut game = new_game();
    let registry = game.world().resource::<AppTypeRegistry>().clone();
    let text = std::fs::read_to_string(format!("{FIXTURES}/saves_1/{name}")).unwrap();
    let saved = Format::Ron.read_world(&game, text.as_bytes());
    let registry = registry.read();
    let read = saved.serialize(&registry).unwrap();
    let mut ids = EntityHashMap::default();
    saved
        .write_to_world_with(game.world_mut(), &mut ids, &registry)
        .unwrap();

    let again = DynamicWorldBuilder::from_world(game.world(), &registry)
        .extract_entities(ids.values().copied())
        .deny_all_resources()
        .allow_resource::<SearchBudget>()
        .extract_resources();
    let again = again.build().serialize(&registry).unwrap();
    let mut kept = lines(&again).into_iter();
    for line in lines(&read) {
        assert!(kept.any(|kept| kept == line), "{name} has lost: {line}");
    }
    game
}

/// A save's lines in sorted order, without those that hold an entity's id.
fn lines(save: &str) -> Vec<&str> {
    let has_id = |line: &str| {
        let mut numbers = line.split(|c: char| !c.is_ascii_digit() && c != '.');
        numbers.any(|number| number.len() >= 10 && !number.contains('.'))
    };
    let mut lines: Vec<_> = save.lines().filter(|line| !has_id(line)).collect();
    lines.sort_unstable();
    lines
}

fn named(game: &mut Game, name: &str) -> Entity {
    let mut names = game.world_mut().query::<(Entity, &Name)>();
    let found = names
        .iter(game.world())
        .find(|(_, own)| own.as_str() == name);
    found.unwrap_or_else(|| panic!("{name} was saved")).0
}

#[track_caller]
fn expect_end(game: &mut Game, name: &str, state: PathState, tile: NavPos) {
    let who = named(game, name);
    let end = (game.state(who), game.get::<CurrentTile>(who).get());
    assert_eq!(end, (state, Some(tile)), "{name}");
}

#[test]
fn characters_in_every_state_walk_to_the_same_ends() {
    use PathState::{CannotMove, Idle, NoRoute, NoTarget, Paused, Walking};
    let mut game = load("characters.ron");
    let mut arrivals = Vec::new();
    for _ in 0..600 {
        game.update();
        let mut messages = game.world_mut().resource_mut::<Messages<Arrived>>();
        arrivals.extend(messages.drain().map(|arrived| arrived.entity));
    }
    let upstairs = |x, y| at(x, y).on_floor(1);
    let under_way = [
        ("to a point", at(8, 0)),
        ("to a point upstairs", upstairs(4, 0)),
        ("to a tile", at(8, 2)),
        ("to an entity", upstairs(5, 1)),
        ("to an entity upstairs", upstairs(3, 1)),
        ("to a destination", at(11, 0)),
        ("to any", at(11, 3)),
        ("searching", at(3, 0)),
        ("searching again", at(3, 0)),
        ("smoothed", at(1, 5)),
        ("at a link", upstairs(2, 1)),
        ("stops short", at(6, 5)),
        ("big", at(7, 4)),
        ("carrier", upstairs(5, 0)),
        ("child", at(7, 5)),
    ];
    for (name, tile) in under_way {
        expect_end(&mut game, name, PathState::Arrived, tile);
    }
    // Those that had arrived before the save do not arrive again.
    let mut expected = under_way.map(|(name, _)| named(&mut game, name));
    expected.sort();
    arrivals.sort();
    assert_eq!(arrivals, expected);
    for (name, state, tile) in [
        ("arrived", PathState::Arrived, at(4, 3)),
        ("arrived near", PathState::Arrived, at(9, 5)),
        ("no route", NoRoute(RouteOutcome::Unreachable), at(5, 1)),
        ("halting", NoRoute(RouteOutcome::TargetBlocked), at(5, 5)),
        ("no target", NoTarget, at(5, 2)),
        ("cleared", Idle, at(4, 2)),
        ("cannot move", CannotMove, at(6, 1)),
        ("velocity only", Walking, at(6, 2)),
        ("paused", Paused, at(4, 5)),
    ] {
        expect_end(&mut game, name, state, tile);
    }
    for (name, tile) in [
        ("steered to arrive", at(8, 3)),
        ("steered to seek", at(11, 3)),
    ] {
        let who = named(&mut game, name);
        assert_eq!(game.get::<CurrentTile>(who).get(), Some(tile), "{name}");
    }

    let [map, prey, paused] = ["map", "prey", "paused"].map(|name| named(&mut game, name));
    assert!(!game.grid(map).is_walkable(at(4, 1)), "the crate blocks");
    assert!(game.get::<NavRange>(prey).get().is_some());
    assert_eq!(game.world().resource::<SearchBudget>().steps_per_tick, 7000);
    game.entity(paused).remove::<PathfindingPaused>();
    assert_eq!(game.walk(paused).last(), Some(&at(9, 3)));
}

#[test]
fn a_map_from_a_file_keeps_its_edits() {
    let mut game = load("map_file.ron");
    let map = named(&mut game, "map");
    let file = game.get::<NavMapFile>(map).handle().clone();
    let deadline = Instant::now() + Duration::from_secs(120);
    while !game.world().resource::<AssetServer>().is_loaded(&file) {
        assert!(Instant::now() < deadline, "the file never loaded");
        game.frames_without_a_tick(1);
    }
    game.ticks(100);
    expect_end(&mut game, "walker", PathState::Arrived, at(5, 1));
    assert_eq!(game.picture(map, 0), "...#../......");
}

#[test]
fn a_map_of_tilemaps_keeps_its_legend_links_and_names() {
    let mut game = load("tilemap.ron");
    let [map, layer, tile] = ["map", "layer", "tile"].map(|name| named(&mut game, name));
    // Tilemaps are the game's to save or to spawn again.
    let legend = game.entity(layer).take::<NavLayer>().unwrap();
    let puddle = game.get::<NavTile>(tile).clone();
    let layer = game.layer(".....r/#.....", (OnMap(map), legend));
    game.tile(layer, 2, 0).insert(puddle);
    game.ticks(100);
    expect_end(&mut game, "walker", PathState::Arrived, at(5, 0));
    assert_eq!(game.picture(map, 0), "...#.2/#.3...");
    let grid = game.grid(map);
    assert_eq!(grid.destination("Den").unwrap().pos(), at(5, 1));
    assert!(matches!(grid.links(), [link] if link.name() == "Chute"));
}

/// The bytes are what commit 4db587a's eight fields give in postcard, with one more after the tile.
#[test]
fn a_tile_in_a_format_that_goes_by_position_opens_with_and_without_its_later_fields() {
    use bevy::reflect::serde::{TypedReflectDeserializer, TypedReflectSerializer};

    let mut registry = bevy::reflect::TypeRegistry::new();
    registry.register::<(NavTile, u8)>();
    let read = |bytes: &[u8]| {
        let reader = TypedReflectDeserializer::of::<(NavTile, u8)>(&registry);
        let value = reader.deserialize(&mut postcard::Deserializer::from_bytes(bytes));
        <(NavTile, u8)>::from_reflect(&*value.unwrap()).unwrap()
    };
    let released = [
        &[3, b'b', b'o', b'g', 3][..],
        &4.0_f64.to_le_bytes(),
        &[1, 0, 0, 0, 0, 1, 9, 77],
    ]
    .concat();
    let bog = Tile::new("bog")
        .with_collision(Collision::Fence)
        .with_weight(4.0)
        .with_role(Role::Door)
        .with_texture(9);
    assert_eq!(read(&released), (NavTile(bog.clone()), 77));

    let fenced = (
        NavTile(
            bog.with_side(TileSide::East, NavEdge::wall())
                .with_opaque(true),
        ),
        77_u8,
    );
    let bytes = postcard::to_allocvec(&TypedReflectSerializer::new(&fenced, &registry));
    assert_eq!(read(&bytes.unwrap()), fenced);
}
