//! Resumes from the state that a load or a rollback has written.
//!
//! A character's *memory*, which is its private state, refers to its map's crowd and change log. So the memory is valid
//! only if that map has been restored too.

use bevy::ecs::component::Mutable;
use bevy::ecs::entity::EntityHashSet;
use bevy::prelude::*;

use crate::components::{
    AgentRef, Avoidance, Body, Carry, CrowdMember, DiscBody, Exemptions, Intent, MapCrowd,
    MapState, Mode, MoveRecord, Occupant, Path, Pathfinder, Planner, Seen, StaleStatuses,
    SteeredLast, TargetPos, TileTrail, Timestamp,
};
use crate::map::NavMap;
use crate::plan::{Buried, DirtyList, Patrols, Validation};
use crate::restores::Restores;
use crate::search::Scheduler;

pub(super) fn resume(world: &mut World) {
    let mut restored = std::mem::take(&mut world.resource_mut::<Restores>().entities);
    restored.retain(|&entity, own| own.has_memory && world.get_entity(entity).is_ok());
    if restored.is_empty() {
        return;
    }
    world.resource_mut::<Restores>().is_writing = true;
    let maps: EntityHashSet = restored
        .keys()
        .copied()
        .filter(|&map| world.entity(map).contains::<MapState>())
        .collect();
    let whole_maps: EntityHashSet = maps
        .iter()
        .copied()
        .filter(|&map| resume_map(world.entity_mut(map), restored[&map].is_partial))
        .collect();
    let carries = whole_maps
        .iter()
        .filter_map(|&map| Some(world.get::<MapState>(map)?.carry));
    if let Some(carry) = carries.max_by_key(|carry| carry.tick) {
        *world.resource_mut::<Carry>() = carry;
        *world.resource_mut::<Validation>() = default();
    }
    world.resource_scope(|world, mut scheduler: Mut<Scheduler>| {
        scheduler.retain(|entity| world.get_entity(entity).is_ok());
    });
    for (entity, map, is_blank) in characters(world) {
        let is_whole = map.map_or(!is_blank, |map| whole_maps.contains(&map));
        match restored.get(&entity) {
            Some(own) if is_whole && !own.is_partial => resume_character(world, entity),
            None if !map.is_some_and(|map| maps.contains(&map)) => {}
            _ => forget_character(world, entity),
        }
    }
    release_orphans(world);
    world.resource_mut::<Restores>().is_writing = false;
}

/// Every character, with its map and whether it has no memory. A query would miss those that are disabled.
fn characters(world: &mut World) -> Vec<(Entity, Option<Entity>, bool)> {
    let id = world.register_component::<Body>();
    let archetypes = world
        .archetypes()
        .iter()
        .filter(|archetype| archetype.contains(id));
    let describe = |entity| {
        world
            .get::<Body>(entity)
            .map(|body| (entity, body.map, matches!(body.mode, Mode::New)))
    };
    archetypes
        .flat_map(|archetype| archetype.entities())
        .filter_map(|own| describe(own.id()))
        .collect()
}

fn reset<C: Component<Mutability = Mutable> + Default>(entity: &mut EntityWorldMut) {
    if let Some(mut component) = entity.get_mut::<C>() {
        *component = C::default();
    }
}

/// Says whether a map and its crowd have been restored together.
fn resume_map(mut map: EntityWorldMut, is_partial: bool) -> bool {
    if let Ok((own, state, mut crowd)) =
        map.get_components_mut::<(&NavMap, &MapState, &mut MapCrowd)>()
        && own.changes.logged == state.logged
        && !is_partial
    {
        crowd.adopt_map(own.grid());
        return true;
    }
    reset::<MapCrowd>(&mut map);
    reset::<MapState>(&mut map);
    if let Some(mut own) = map.get_mut::<NavMap>() {
        own.changes = default();
    }
    false
}

/// Puts a character back on the lists that it was on when it was saved.
fn resume_character(world: &mut World, entity: Entity) {
    let mut own = world.entity_mut(entity);
    let queued = own
        .get_mut::<Planner>()
        .and_then(|mut planner| planner.queued.take());
    let ceiling = own
        .get::<Pathfinder>()
        .map_or(0, |pathfinder| pathfinder.steps_per_tick);
    let is_buried = own
        .get::<MoveRecord>()
        .is_some_and(|record| record.is_buried);
    let has_waypoints = own
        .get::<TargetPos>()
        .is_some_and(|target| target.waypoint_index().is_some());
    let seen_path = (own.get_ref::<Path>().zip(own.get::<Seen>()))
        .filter(|(path, seen)| path.changes == seen.path_changes)
        .map(|(path, _)| (entity, path.last_changed()));
    world
        .resource_mut::<Restores>()
        .seen_paths
        .extend(seen_path);
    relist(world, entity);
    if let Some(queued) = queued {
        world
            .resource_mut::<Scheduler>()
            .restore(entity, ceiling, queued);
    }
    if is_buried {
        world.resource_mut::<Buried>().insert(entity);
    }
    if has_waypoints {
        world.resource_mut::<Patrols>().insert(entity);
    }
}

/// Resets a character's private state, so that it continues from its public components alone.
fn forget_character(world: &mut World, entity: Entity) {
    let own = &mut world.entity_mut(entity);
    if !own.contains::<Occupant>() {
        own.remove::<(CrowdMember, SteeredLast)>();
    }
    if !own.contains::<Avoidance>() {
        own.remove::<DiscBody>();
    }
    let resets = [
        reset::<Body>,
        reset::<CrowdMember>,
        reset::<DiscBody>,
        reset::<Exemptions>,
        reset::<Intent>,
        reset::<MoveRecord>,
        reset::<Seen>,
        reset::<TileTrail>,
    ];
    resets.into_iter().for_each(|reset| reset(own));
    if let Ok((mut planner, mut path)) = own.get_components_mut::<(&mut Planner, &mut Path)>() {
        *planner = Planner {
            target_inserted: planner.target_inserted,
            path_inserted: true,
            ..default()
        };
        path.searched = Timestamp::default();
        path.corridor.set_validated(Timestamp::default());
    }
    // Marking these as changed makes the plugin recompute the character's obstacle, terrain speed and pace.
    own.get_mut::<Pathfinder>()
        .into_iter()
        .for_each(|mut pathfinder| pathfinder.set_changed());
    own.get_mut::<TargetPos>()
        .into_iter()
        .for_each(|mut target| target.set_changed());
    relist(world, entity);
}

fn relist(world: &mut World, entity: Entity) {
    world.resource_mut::<Scheduler>().cancel(entity);
    world.resource_mut::<Buried>().swap_remove(&entity);
    world.resource_mut::<DirtyList>().insert(entity);
    world.resource_mut::<StaleStatuses>().push(entity);
}

/// Releases the agents whose characters were not saved, or whose characters have been reset.
fn release_orphans(world: &mut World) {
    let mut orphans = Vec::new();
    for (map, crowd) in world.query::<(Entity, &MapCrowd)>().iter(world) {
        for (id, entity) in crowd.agents() {
            let is_member = world
                .get::<CrowdMember>(entity)
                .is_some_and(|own| own.agent == Some(AgentRef { map, id }));
            let stake = || {
                world
                    .get::<DiscBody>(entity)?
                    .stake
                    .as_ref()
                    .filter(|stake| stake.map == map)
            };
            if !is_member
                && !stake().is_some_and(|stake| stake.agents.iter().any(|&(_, own)| own == id))
            {
                orphans.push((map, id, entity));
            }
        }
    }
    for (map, id, entity) in orphans {
        world
            .get_mut::<MapCrowd>(map)
            .into_iter()
            .for_each(|mut crowd| crowd.release(id, entity));
    }
}
