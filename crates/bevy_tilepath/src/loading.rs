//! Loading a saved world, on new entities or on those that it was saved from.
//!
//! Bevy loads a component that is already there by reflection's `apply`, which never shortens a list and runs no
//! observer. So the plugin wraps the functions that Bevy calls.

use bevy::ecs::component::Mutable;
use bevy::ecs::reflect::ReflectComponentFns;
use bevy::prelude::*;
use bevy::reflect::{GetTypeRegistration, ReflectMut, ReflectRef};

use crate::components::{FloorHeights, Path, Pathfinder, StopBefore, TargetPos, TerrainSpeed};
use crate::map::{self, MAX_DEPTH, NavMap};

pub(crate) fn plugin(app: &mut App) {
    wrap::<FloorHeights>(app);
    wrap::<NavMap>(app);
    wrap::<Path>(app);
    wrap::<Pathfinder>(app);
    wrap::<StopBefore>(app);
    wrap::<TargetPos>(app);
    wrap::<TerrainSpeed>(app);
    wrap::<Transform>(app);
    #[cfg(feature = "asset")]
    wrap::<crate::sources::NavMapFile>(app);
    #[cfg(feature = "tilemap")]
    wrap::<crate::sources::NavTilemap>(app);
    #[cfg(feature = "tilemap")]
    wrap::<crate::sources::NavChunks>(app);
    #[cfg(feature = "ldtk")]
    wrap::<crate::sources::NavLdtkWorld>(app);
    #[cfg(feature = "tiled")]
    wrap::<crate::sources::NavTiledMap>(app);
}

/// A component that holds a list, or that has work to do once it is loaded.
trait Loaded: Component<Mutability = Mutable> + FromReflect + TypePath + GetTypeRegistration {
    fn after_load(_: &mut EntityWorldMut) {}
}

impl Loaded for Pathfinder {}
impl Loaded for StopBefore {}
impl Loaded for TargetPos {}
impl Loaded for TerrainSpeed {}
#[cfg(feature = "asset")]
impl Loaded for crate::sources::NavMapFile {}
#[cfg(feature = "tilemap")]
impl Loaded for crate::sources::NavTilemap {}
#[cfg(feature = "tilemap")]
impl Loaded for crate::sources::NavChunks {}
#[cfg(feature = "ldtk")]
impl Loaded for crate::sources::NavLdtkWorld {}
#[cfg(feature = "tiled")]
impl Loaded for crate::sources::NavTiledMap {}

impl Loaded for Path {
    /// Planning knows a restored path by its insertion, as in a rollback.
    fn after_load(entity: &mut EntityWorldMut) {
        if let Some(path) = entity.get::<Self>().cloned() {
            entity.insert(path);
        }
    }
}

impl Loaded for NavMap {
    fn after_load(entity: &mut EntityWorldMut) {
        place_maps_under(entity);
    }
}

impl Loaded for FloorHeights {
    fn after_load(entity: &mut EntityWorldMut) {
        place_maps_under(entity);
    }
}

/// A map may be loaded before its own transform or its parent's.
impl Loaded for Transform {
    fn after_load(entity: &mut EntityWorldMut) {
        place_maps_under(entity);
    }
}

fn place_maps_under(entity: &mut EntityWorldMut) {
    let root = entity.id();
    entity.world_scope(|world| place_maps(world, root, MAX_DEPTH));
}

fn place_maps(world: &mut World, entity: Entity, depth: usize) {
    // A world that shares the app's registry may have no plugin, but this system needs none.
    if world.get::<NavMap>(entity).is_some() {
        (world.run_system_cached_with(map::place_map, entity))
            .expect("it has only queries as parameters");
    }
    let children = world.get::<Children>(entity).filter(|_| depth > 0);
    for child in children.map_or(Vec::new(), |children| children.to_vec()) {
        place_maps(world, child, depth - 1);
    }
}

fn wrap<C: Loaded>(app: &mut App) {
    app.register_type::<C>();
    let functions = ReflectComponentFns {
        apply: |mut entity, saved| {
            if let Some(mut component) = entity.get_mut::<C>() {
                clear_lists(&mut *component, saved);
            }
            (ReflectComponentFns::new::<C>().apply)(entity, saved);
        },
        apply_or_insert_mapped: |entity, saved, registry, mapper, mode| {
            if let Some(mut component) = entity.get_mut::<C>() {
                clear_lists(&mut *component, saved);
            }
            let load = ReflectComponentFns::new::<C>().apply_or_insert_mapped;
            load(entity, saved, registry, mapper, mode);
            C::after_load(entity);
        },
        ..ReflectComponentFns::new::<C>()
    };
    let mut registry = app.world().resource::<AppTypeRegistry>().write();
    let registration = registry.get_mut(std::any::TypeId::of::<C>());
    (registration.expect("it has just been registered")).insert(ReflectComponent::new(functions));
}

/// Empties each list that `saved` has too, so that `apply` leaves exactly the saved items in it.
fn clear_lists(value: &mut dyn PartialReflect, saved: &dyn PartialReflect) {
    match (value.reflect_mut(), saved.reflect_ref()) {
        (ReflectMut::List(list), ReflectRef::List(_)) => drop(list.drain()),
        (ReflectMut::Struct(fields), ReflectRef::Struct(saved)) => {
            for (name, saved) in saved.iter_fields() {
                if let Some(field) = fields.field_mut(name) {
                    clear_lists(field, saved);
                }
            }
        }
        _ => {}
    }
}
