//! Worlds that Bevy saves mid-walk, whose maps come from a file or from tilemaps.

use bevy::prelude::*;
use bevy::world_serialization::DynamicWorldBuilder;
use bevy::world_serialization::serde::WorldDeserializer;
use bevy_tilepath::prelude::*;
use serde::de::DeserializeSeed;

use crate::files::Folder;
use crate::harness::{Game, at};

/// Walls off the top row under a walker, and carries both to another app as text.
fn save_mid_walk(game: &mut Game, map: Entity, other: &mut Game) -> [Entity; 2] {
    game.grid_mut(map).set_blocked(at(3, 1), true).unwrap();
    let walker = game.send(map, at(0, 1), at(5, 1));
    game.ticks(4);
    carry(game, [map, walker], other)
}

/// Saves entities as text, and loads them into another app.
pub fn carry<const N: usize>(game: &Game, entities: [Entity; N], other: &mut Game) -> [Entity; N] {
    let registry = game.world().resource::<AppTypeRegistry>().clone();
    registry.write().register::<Transform>();
    let registry = registry.read();
    let builder = DynamicWorldBuilder::from_world(game.world(), &registry);
    let saved = builder.extract_entities(entities.into_iter()).build();
    let text = saved.serialize(&registry).unwrap();

    let reader = WorldDeserializer {
        type_registry: &registry,
        load_from_path: &mut other.world().resource::<AssetServer>().clone(),
    };
    let loaded = reader
        .deserialize(&mut ron::Deserializer::from_str(&text).unwrap())
        .unwrap();
    let mut ids = default();
    loaded
        .write_to_world_with(other.world_mut(), &mut ids, &registry)
        .unwrap();
    entities.map(|entity| ids[&entity])
}

#[test]
fn a_map_from_a_file_keeps_its_edits() {
    let folder = Folder::with("saved.nav.ron", "....../......");
    let (mut game, mut other) = (folder.game(), folder.game());
    let map = game.load("saved.nav.ron");
    let [map, walker] = save_mid_walk(&mut game, map, &mut other);
    // Loading the file for another map waits until the restored one has it too.
    other.load("saved.nav.ron");
    assert!(other.walk(walker).contains(&at(3, 0)));
    assert_eq!(other.picture(map, 0), "...#../......");
}

#[test]
fn a_map_of_tilemaps_keeps_its_edits_when_the_game_spawns_them_again() {
    let folder = Folder::with("unused.nav.ron", ".");
    let (mut game, mut other) = (folder.game(), folder.game());
    let (map, _) = game.level("....../#.....");
    let [map, walker] = save_mid_walk(&mut game, map, &mut other);
    other.ticks(2);
    other.layer("....../#.....", OnMap(map));
    assert!(other.walk(walker).contains(&at(3, 0)));
    assert_eq!(other.picture(map, 0), "...#../#.....");
}
