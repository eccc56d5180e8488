//! Worlds saved mid-walk, and characters rolled back.

use std::collections::BTreeMap;

use bevy::asset::{AssetPath, LoadFromPath, UntypedHandle};
use bevy::ecs::entity::EntityHashMap;
use bevy::prelude::*;
use bevy::world_serialization::DynamicWorldBuilder;
use bevy::world_serialization::serde::WorldDeserializer;
use bevy_tilepath::prelude::*;
use serde::de::DeserializeSeed;

use crate::floors::house;
use crate::game::*;

const UPSTAIRS: NavPos = NavPos::new(0, 0).on_floor(1);

struct NoAssets;

impl LoadFromPath for NoAssets {
    fn load_from_path_erased(
        &mut self,
        _: std::any::TypeId,
        path: AssetPath<'static>,
    ) -> UntypedHandle {
        panic!("{path} was saved");
    }
}

pub fn save(game: &Game, entities: &[Entity]) -> String {
    let registry = game.app.world().resource::<AppTypeRegistry>().read();
    let saved = DynamicWorldBuilder::from_world(game.app.world(), &registry)
        .extract_entities(entities.iter().copied())
        .build();
    saved.serialize(&registry).unwrap()
}

/// Those of `ids` are loaded on to entities that are there, and the others are added to it. Returns what it
/// has read, in the form that this release saves.
fn load(app: &mut App, text: &str, ids: &mut EntityHashMap<Entity>) -> String {
    let registry = app.world().resource::<AppTypeRegistry>().clone();
    let reader = WorldDeserializer {
        type_registry: &registry.read(),
        load_from_path: &mut NoAssets,
    };
    let loaded = reader.deserialize(&mut ron::Deserializer::from_str(text).unwrap());
    let loaded = loaded.unwrap();
    loaded.write_to_world(app.world_mut(), ids).unwrap();
    loaded.serialize(&registry.read()).unwrap()
}

pub fn load_in_place(game: &mut Game, text: &str, entities: &[Entity]) {
    let mut ids = entities.iter().map(|&entity| (entity, entity)).collect();
    load(&mut game.app, text, &mut ids);
}

/// Writes some entities as text, and reads them into a new app in which they have other ids. The map comes first.
pub fn reload<const N: usize>(game: &mut Game, entities: [Entity; N]) -> (Game, [Entity; N]) {
    let mut app = new_app(PathfindingPlugin::default());
    app.register_type::<(ChildOf, Children)>();
    app.world_mut()
        .spawn_batch([(); 20].map(|()| Transform::default()));
    let mut ids = default();
    load(&mut app, &save(game, &entities), &mut ids);
    let entities = entities.map(|entity| ids[&entity]);
    let map = entities[0];
    (Game { app, map, ..*game }, entities)
}

/// Loads a save whose entities all have names, one of them "map", and checks that the world holds all that was read.
/// `tests/sources/released` checks that reading a fixture loses nothing.
pub fn load_fixture(text: &str) -> (Game, BTreeMap<String, Entity>) {
    let mut game = Game::new(".");
    game.entity(game.map).despawn();
    game.app.register_type::<(Name, ChildOf, Children)>();
    let mut ids = default();
    let read = load(&mut game.app, text, &mut ids);
    let entities: Vec<_> = ids.values().copied().collect();
    let again = save(&game, &entities);
    let mut kept = data_lines(&again).into_iter();
    for line in data_lines(&read) {
        assert!(kept.any(|kept| kept == line), "it has lost: {line}");
    }
    let name = |&entity: &Entity| (game.get::<Name>(entity).to_string(), entity);
    let named: BTreeMap<_, _> = entities.iter().map(name).collect();
    game.map = named["map"];
    (game, named)
}

/// A save's lines in sorted order, without those that hold an entity's id. The bytes of a memory may hold one, and
/// `model/repeatability.rs` checks those.
fn data_lines(save: &str) -> Vec<&str> {
    let is_data = |line: &&str| !line.contains("429496") && !line.contains(": b\"");
    let mut lines: Vec<_> = save.lines().filter(is_data).collect();
    lines.sort_unstable();
    lines
}

#[test]
fn a_world_saved_at_any_tick_carries_on_as_it_would_have() {
    for ticks in (0..130).step_by(7) {
        let mut game = Game::on(house());
        let prey = game.spawn((standing_on(UPSTAIRS), NavRange::new(2.0)));
        let who = game.send((
            OnMap(game.map),
            TargetPos::entity(prey),
            Pathfinder::optimal(),
        ));
        game.run(ticks);
        let entities = [game.map, prey, who];
        let (mut loaded, [_, _, twin]) = reload(&mut game, entities);
        game.forget::<Arrived>();
        expect_same(&loaded.walk(twin), &game.walk(who));
        loaded.expect_arrived(twin, UPSTAIRS);
        assert_eq!(
            loaded.heard::<Arrived>().len(),
            game.heard::<Arrived>().len()
        );
    }
}

#[test]
fn a_world_saved_mid_search_searches_again_and_obstacles_return() {
    let mut game = Game::on(maze(21));
    let who = game.send((NavObstacle::default(), TargetPos::tile(at(5, 8))));
    game.run(3);
    let entities = [game.map, who];
    let (mut loaded, [_, twin]) = reload(&mut game, entities);
    loaded.walk(twin);
    loaded.expect_arrived(twin, at(5, 8));
    assert!(loaded.grid().is_walkable(at(0, 0)) && !loaded.grid().is_walkable(at(5, 8)));
}

#[test]
fn a_character_rolled_back_walks_the_same_way_again() {
    for ticks in [5, 45, 70] {
        let mut game = Game::on(house());
        let who = game.send(TargetPos::tile(UPSTAIRS));
        game.run(ticks);
        let snapshot = (
            *game.get::<Transform>(who),
            *game.get::<NavFloor>(who),
            game.get::<TargetPos>(who).clone(),
            game.get::<Path>(who).clone(),
            game.get::<MovingBehaviour>(who).clone(),
        );
        let trail = game.walk(who);
        game.order(who, at(1, 0));
        game.run(9);
        game.entity(who).insert(snapshot);
        expect_same(&game.walk(who), &trail);
    }
}

#[test]
fn a_save_loaded_on_to_the_same_entities_leaves_nothing_that_came_later() {
    for (saved_at, with_map) in [(0, false), (5, false), (5, true), (60, false), (60, true)] {
        let mut game = Game::on(NavGrid::new(12, 1).unwrap());
        let who = game.send(TargetPos::tile(at(3, 0)));
        game.run(saved_at);
        let entities = &[who, game.map][..1 + usize::from(with_map)];
        let (text, arrivals) = (save(&game, entities), game.heard::<Arrived>().len());
        let with_key = four_way().options.with_keys(["brass"]);
        let targets = [at(10, 0), at(11, 0)].map(TargetPos::tile);
        (game.entity(who)).insert((
            TargetPos::any_of(targets),
            four_way().with_options(with_key),
        ));
        game.run(9);
        game.forget::<Arrived>();
        load_in_place(&mut game, &text, entities);
        game.walk(who);
        game.expect_arrived(who, at(3, 0));
        assert_eq!(*game.get::<Pathfinder>(who), four_way());
        assert_eq!(*game.get::<TargetPos>(who), TargetPos::tile(at(3, 0)));
        assert_eq!(arrivals + game.heard::<Arrived>().len(), 1, "{saved_at}");
    }
}

#[test]
fn a_loaded_path_is_checked_against_the_map_as_it_now_is() {
    let mut game = Game::new("S.....G / .......");
    let who = game.send(());
    game.run(5);
    let text = save(&game, &[who]);
    game.block(at(4, 1), true);
    game.run(5);
    load_in_place(&mut game, &text, &[who]);
    let trail = game.walk(who);
    game.expect_walkable(&trail);
    game.expect_arrived(who, game.goal);
}

#[test]
fn a_map_rolled_back_to_an_earlier_copy_breaks_the_paths_made_since() {
    let mut game = Game::new("S...#.G / .......");
    game.run(1);
    let copy = game.get::<NavMap>(game.map).clone();
    game.block(at(4, 1), false);
    let who = game.send(());
    game.run(5);
    *game.get_mut(game.map) = copy;
    let trail = game.walk(who);
    game.expect_walkable(&trail);
    game.expect_arrived(who, game.goal);
}

#[test]
fn one_rolled_back_to_after_its_arrival_does_not_arrive_again() {
    let mut game = Game::new("S..G");
    let who = game.send(());
    game.walk(who);
    let snapshot = (
        *game.get::<Transform>(who),
        game.get::<TargetPos>(who).clone(),
        game.get::<Path>(who).clone(),
        game.get::<MovingBehaviour>(who).clone(),
    );
    game.order(who, at(0, 0));
    game.run(9);
    game.entity(who).insert(snapshot);
    assert_eq!(game.state(who), PathState::Arrived);
    game.run(9);
    game.expect_arrived(who, game.goal);
    assert_eq!(game.heard::<Arrived>().len(), 1);
}

#[test]
fn a_loaded_map_converts_positions_before_the_next_frame() {
    let mut game = Game::new("..");
    game.app.register_type::<(ChildOf, Children)>();
    let parent = game.spawn(Transform::from_xyz(0.0, 50.0, 0.0));
    let (map, place) = (game.map, Transform::from_xyz(100.0, 0.0, 0.0));
    game.entity(map).insert((place, ChildOf(parent)));
    let origin = |game: &Game| game.get::<NavMap>(game.map).tile_to_world(at(0, 0));
    let (loaded, _) = reload(&mut game, [map, parent]);
    assert_eq!(origin(&loaded), Vec2::new(100.0, 50.0));

    let text = save(&game, &[map, parent]);
    game.put(map, Vec2::ZERO);
    game.put(parent, Vec2::ZERO);
    game.run(1);
    load_in_place(&mut game, &text, &[map, parent]);
    assert_eq!(origin(&game), Vec2::new(100.0, 50.0));
}

#[test]
fn a_save_whose_index_is_past_the_end_of_its_path_searches_again() {
    for next in [4, 99, usize::MAX] {
        let mut game = Game::new("S..G");
        let who = game.send(());
        game.run(5);
        let text = save(&game, &[who]);
        let damaged = text.replace("next: 1,", &format!("next: {next},"));
        assert_ne!(text, damaged);
        load_in_place(&mut game, &damaged, &[who]);
        game.block(at(0, 0), false);
        game.walk(who);
        game.expect_arrived(who, game.goal);
    }
}
