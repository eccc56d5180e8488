//! Saves the game with Bevy's world serialization. Loaded characters carry on in mid-walk.

use bevy::ecs::entity::EntityHashMap;
use bevy::prelude::*;
use bevy::world_serialization::serde::WorldDeserializer;
use bevy::world_serialization::{DynamicWorldBuilder, WorldFilter};

use super::Kind;

pub const FILE: &str = "colony.save.ron";

/// Writes the game's components and the plugin's, and none of the renderer's.
pub fn save(world: &mut World) -> Result {
    let entities: Vec<_> = world
        .query_filtered::<Entity, With<Kind>>()
        .iter(world)
        .collect();
    let registry = world.resource::<AppTypeRegistry>().read();
    let is_saved = |path: &str| {
        path.starts_with(env!("CARGO_CRATE_NAME")) || path.starts_with("bevy_tilepath")
    };
    let types = registry
        .iter()
        .filter(|found| is_saved(found.type_info().type_path()));
    let filter = types.fold(WorldFilter::deny_all(), |filter, found| {
        filter.allow_by_id(found.type_id())
    });
    let saved = DynamicWorldBuilder::from_world(world, &registry)
        .with_component_filter(filter.allow::<Transform>())
        .extract_entities(entities.into_iter())
        .build();
    Ok(tilepath_examples::save_file(
        FILE,
        &saved.serialize(&registry)?,
    )?)
}

pub fn load(world: &mut World, bytes: &[u8]) -> Result {
    let registry = world.resource::<AppTypeRegistry>().clone();
    let reader = WorldDeserializer {
        type_registry: &registry.read(),
        load_from_path: &mut world.resource::<AssetServer>(),
    };
    let saved = ron::Options::default().from_bytes_seed(bytes, reader)?;
    let old: Vec<_> = world
        .query_filtered::<Entity, With<Kind>>()
        .iter(world)
        .collect();
    old.into_iter().for_each(|entity| _ = world.despawn(entity));
    Ok(saved.write_to_world(world, &mut EntityHashMap::default())?)
}
