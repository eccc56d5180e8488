//! Worlds saved mid-walk, and characters rolled back.

use bevy::asset::{AssetPath, LoadFromPath, UntypedHandle};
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

/// Writes some entities as text, and reads them into a new app in which they have other ids. The map comes first.
fn reload<const N: usize>(game: &mut Game, entities: [Entity; N]) -> (Game, [Entity; N]) {
    game.app.register_type::<Transform>();
    let registry = game.app.world().resource::<AppTypeRegistry>().clone();
    let saved = DynamicWorldBuilder::from_world(game.app.world(), &registry.read())
        .extract_entities(entities.into_iter())
        .build();
    let text = saved.serialize(&registry.read()).unwrap();

    let mut app = new_app(PathfindingPlugin::default());
    app.world_mut()
        .spawn_batch([(); 20].map(|()| Transform::default()));
    let reader = WorldDeserializer {
        type_registry: &registry.read(),
        load_from_path: &mut NoAssets,
    };
    let loaded = reader
        .deserialize(&mut ron::Deserializer::from_str(&text).unwrap())
        .unwrap();
    let mut ids = default();
    loaded
        .write_to_world_with(app.world_mut(), &mut ids, &registry.read())
        .unwrap();
    let entities = entities.map(|entity| ids[&entity]);
    (
        Game {
            app,
            map: entities[0],
            ..*game
        },
        entities,
    )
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
