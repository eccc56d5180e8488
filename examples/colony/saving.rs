//! Saves the game with Bevy's world serialization. Loaded characters continue their walks.

use bevy::ecs::entity::EntityHashMap;
use bevy::prelude::*;
use bevy::world_serialization::serde::WorldDeserializer;
use bevy::world_serialization::{DynamicEntity, DynamicWorld, DynamicWorldBuilder, WorldFilter};
use bevy_tilepath::prelude::*;

use super::building::{Blueprint, DOOR, LAYER, WALL};
use super::colonists::Job;
use super::guard::Guard;
use super::raiders::Raider;
use super::sheep::Sheep;
use super::{Busy, Colony, Kind, YARD};

pub const FILE: &str = "colony.save.ron";

/// A save contains `Transform` and the components of the game and the plugin. It leaves out those of the renderer.
fn is_saved(path: &str) -> bool {
    path == Transform::type_path()
        || path.starts_with(env!("CARGO_CRATE_NAME"))
        || path.starts_with("bevy_tilepath")
}

pub fn save(world: &mut World) -> Result {
    let entities: Vec<_> = world
        .query_filtered::<Entity, With<Kind>>()
        .iter(world)
        .collect();
    let registry = world.resource::<AppTypeRegistry>().read();
    let types = registry
        .iter()
        .filter(|found| is_saved(found.type_info().type_path()));
    let filter = types.fold(WorldFilter::deny_all(), |filter, found| {
        filter.allow_by_id(found.type_id())
    });
    let saved = DynamicWorldBuilder::from_world(world, &registry)
        .with_component_filter(filter)
        .extract_entities(entities.into_iter())
        .build();
    Ok(tilepath_examples::save_file(
        FILE,
        &saved.serialize(&registry)?,
    )?)
}

/// Replaces the colony with the one in a file. If the file is not a whole colony, nothing changes.
pub fn load(world: &mut World, name: &str, bytes: &[u8]) -> Result {
    let saved = read(world, bytes).map_err(|why| format!("{name} is not a save: {why}"))?;
    let old: Vec<_> = world
        .query_filtered::<Entity, With<Kind>>()
        .iter(world)
        .collect();
    old.into_iter().for_each(|entity| _ = world.despawn(entity));
    Ok(saved.write_to_world(world, &mut EntityHashMap::default())?)
}

fn read(world: &World, bytes: &[u8]) -> Result<DynamicWorld, String> {
    let text = str::from_utf8(bytes).map_err(|_| "it is not a text file")?;
    // A type's path begins with its crate's name, and this game is a module of the crate `web` in a browser.
    let own = module_path!().trim_end_matches("saving");
    let text = text
        .replace("\"web::colony::", "\"colony::")
        .replace("\"colony::", &format!("\"{own}"));
    let registry = world.resource::<AppTypeRegistry>().read();
    let reader = WorldDeserializer {
        type_registry: &registry,
        load_from_path: &mut world.resource::<AssetServer>(),
    };
    let saved = ron::Options::default()
        .from_str_seed(&text, reader)
        .map_err(|error| {
            format!(
                "line {} cannot be read ({})",
                error.span.start.line, error.code
            )
        })?;

    // A component with a missing field is read as a dynamic value, for which `try_as_reflect` is `None`.
    let is_valid = |value: &dyn PartialReflect| {
        value.try_as_reflect().is_some_and(|value| {
            is_saved(value.reflect_type_path())
                && registry
                    .get_type_data::<ReflectComponent>(value.type_id())
                    .is_some()
        })
    };
    let mut components = saved.entities.iter().flat_map(|entity| &entity.components);
    if !saved.resources.is_empty() || !components.all(|value| is_valid(&**value)) {
        return Err("it contains incomplete or unknown data".into());
    }
    if !saved.entities.iter().all(is_complete) {
        return Err("one of its entities is incomplete".into());
    }
    let kinds = || saved.entities.iter().filter_map(get::<Kind>);
    for kind in [
        Kind::Map,
        Kind::Store,
        Kind::Quarry,
        Kind::Guard,
        Kind::Colonist,
    ] {
        match kinds().filter(|&&other| other == kind).count() {
            0 => return Err(format!("it has no {kind:?}").to_lowercase()),
            2.. if kind != Kind::Colonist => {
                return Err(format!("it has more than one {kind:?}").to_lowercase());
            }
            _ => {}
        }
    }
    Ok(saved)
}

/// Whether a saved entity has the components that the game's systems need for its `Kind`.
fn is_complete(entity: &DynamicEntity) -> bool {
    let is_placed = get::<Transform>(entity).is_some();
    let walks = is_placed
        && get::<MovingBehaviour>(entity).is_some()
        && get::<NavFacing>(entity).is_some()
        && get::<Occupant>(entity).is_some()
        && get::<Busy>(entity).is_some();
    let stops = get::<StopBefore>(entity).is_some();
    let can_build_on = |map: &NavMap| {
        let mut grid = map.grid().clone();
        [WALL, DOOR]
            .into_iter()
            .all(|symbol| grid.set_tile(YARD, LAYER, Some(symbol)).is_ok())
    };
    get::<Kind>(entity).is_some_and(|kind| match kind {
        Kind::Map => get::<Colony>(entity).is_some() && get(entity).is_some_and(can_build_on),
        Kind::Store | Kind::Quarry => is_placed && get::<NavObstacle>(entity).is_some(),
        Kind::Blueprint => {
            get::<Blueprint>(entity).is_some_and(|plan| matches!(plan.symbol, WALL | DOOR))
        }
        Kind::Colonist => walks && stops && get::<Job>(entity).is_some(),
        Kind::Guard => {
            walks && get::<Guard>(entity).is_some() && get::<TargetPos>(entity).is_some()
        }
        Kind::Sheep => walks && get::<Sheep>(entity).is_some(),
        Kind::Raider => walks && stops && get::<Raider>(entity).is_some(),
    })
}

fn get<T: Reflect>(entity: &DynamicEntity) -> Option<&T> {
    entity
        .components
        .iter()
        .find_map(|value| value.try_downcast_ref())
}
