//! Records which components a load writes, and makes each component end up exactly as it was saved.
//!
//! Bevy loads over an existing component with reflection's `apply`, which never shortens a list and runs no observer.
//! So the plugin wraps the functions that Bevy calls.

use std::any::TypeId;

use bevy::ecs::component::Mutable;
use bevy::ecs::reflect::ReflectComponentFns;
use bevy::prelude::*;
use bevy::reflect::{GetTypeRegistration, ReflectMut, ReflectRef};

use crate::components::{
    Avoidance, Body, CrowdMember, DiscBody, FloorHeights, HeldHeading, MapState, MoveAllowance,
    NavHeading, Occupant, Path, PathStatus, Pathfinder, PathfindingPaused, Planner, SteeredLast,
    StopBefore, TargetPos, TerrainSpeed, TileEvents, TileTrail,
};
use crate::map::{self, MAX_DEPTH, NavMap};
use crate::restores::Restores;

pub(super) fn plugin(app: &mut App) {
    wrap::<Avoidance>(app);
    wrap::<HeldHeading>(app);
    wrap::<NavHeading>(app);
    wrap::<Occupant>(app);
    wrap::<PathStatus>(app);
    wrap::<PathfindingPaused>(app);
    wrap::<SteeredLast>(app);
    #[cfg(feature = "serde")]
    wrap_memory(app);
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

#[cfg(feature = "serde")]
fn wrap_memory(app: &mut App) {
    use crate::components::{Exemptions, Intent, MapCrowd, MoveRecord, Seen};
    macro_rules! wrap_all {
        ($($type:ty),+) => {$(
            #[expect(non_local_definitions, reason = "one list serves both purposes")]
            impl Loaded for $type {
                const IS_MEMORY: bool = true;
            }
            wrap::<$type>(app);
        )+};
    }
    wrap_all!(
        Body,
        CrowdMember,
        DiscBody,
        Exemptions,
        Intent,
        MapCrowd,
        MapState,
        MoveRecord,
        Planner,
        Seen,
        TileTrail
    );
}

/// A component whose load must be wrapped: it contains a list, an observer reacts to it, or it needs work after
/// loading.
trait Loaded: Component<Mutability = Mutable> + FromReflect + TypePath + GetTypeRegistration {
    /// Whether it is part of the plugin's private state.
    const IS_MEMORY: bool = false;

    fn after_load(_: &mut EntityWorldMut) {}
}

impl Loaded for Avoidance {}
impl Loaded for HeldHeading {}
impl Loaded for NavHeading {}
impl Loaded for Occupant {}
impl Loaded for PathStatus {}
impl Loaded for PathfindingPaused {}
impl Loaded for SteeredLast {}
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
    /// Inserts the path again, because planning recognises a restored path by its insertion, as in a rollback.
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
            begin_part::<C>(entity);
            load(entity, saved, registry, mapper, mode);
            C::after_load(entity);
            end_part(entity);
        },
        ..ReflectComponentFns::new::<C>()
    };
    let mut registry = app.world().resource::<AppTypeRegistry>().write();
    let registration = registry.get_mut(TypeId::of::<C>());
    (registration.expect("it has just been registered")).insert(ReflectComponent::new(functions));
}

/// Records that a component is about to be loaded, and stops observers from changing private state that has already
/// been loaded.
fn begin_part<C: Loaded>(entity: &mut EntityWorldMut) {
    let (id, part) = (entity.id(), TypeId::of::<C>());
    // Most entities with a `Transform` have nothing to do with the plugin, and a world may not have the plugin at all.
    let Some(mut restores) = entity
        .get_resource_mut::<Restores>()
        .filter(|_| part != TypeId::of::<Transform>())
    else {
        return;
    };
    let restored = restores.entities.entry(id).or_default();
    if restored.parts.contains(&part) {
        *restored = default();
    }
    restored.parts.push(part);
    let leftovers = (C::IS_MEMORY && !restored.has_memory).then(|| restored.parts.clone());
    restored.has_memory |= C::IS_MEMORY;
    restores.is_writing = restored.has_memory;
    if let Some(loaded) = leftovers {
        remove_leftovers(entity, &loaded);
    }
}

/// Removes the components that the plugin has added since the save. Bevy removes no components in a load, and the game
/// cannot name these components.
fn remove_leftovers(entity: &mut EntityWorldMut, loaded: &[TypeId]) {
    fn remove<C: Component>(entity: &mut EntityWorldMut, loaded: &[TypeId], is_required: bool) {
        if !is_required && !loaded.contains(&TypeId::of::<C>()) {
            entity.remove::<C>();
        }
    }
    let is_occupant = entity.contains::<Occupant>();
    remove::<CrowdMember>(entity, loaded, is_occupant);
    remove::<SteeredLast>(entity, loaded, is_occupant);
    remove::<HeldHeading>(entity, loaded, entity.contains::<NavHeading>());
    remove::<DiscBody>(entity, loaded, entity.contains::<Avoidance>());
    let has_path =
        is_occupant || entity.contains::<TargetPos>() || entity.contains::<HeldHeading>();
    remove::<Path>(entity, loaded, has_path);
    remove::<PathStatus>(entity, loaded, has_path);
    remove::<Planner>(entity, loaded, has_path);
    let has_trail = entity.contains::<TileEvents>()
        || entity.contains::<StopBefore>()
        || entity.contains::<MoveAllowance>();
    remove::<TileTrail>(entity, loaded, has_trail);
}

/// Notes whether the entity has state that the load has yet to write.
fn end_part(entity: &mut EntityWorldMut) {
    fn part<C: Component>(entity: &EntityWorldMut) -> Option<TypeId> {
        entity.contains::<C>().then(TypeId::of::<C>)
    }
    let parts = [
        part::<Body>,
        part::<CrowdMember>,
        part::<DiscBody>,
        part::<Planner>,
        part::<Path>,
        part::<TileTrail>,
        part::<NavMap>,
        part::<MapState>,
    ];
    let (id, present) = (entity.id(), parts.map(|part| part(entity)));
    if let Some(mut restores) = entity.get_resource_mut::<Restores>() {
        restores.is_writing = false;
        if let Some(restored) = restores.entities.get_mut(&id) {
            restored.is_partial = present
                .iter()
                .flatten()
                .any(|part| !restored.parts.contains(part));
        }
    }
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
