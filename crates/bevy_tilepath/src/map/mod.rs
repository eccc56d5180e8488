//! Maps placed in the world: finding a character's map, converting positions, and noting edits.

mod change_log;
mod conversions;
mod floor_view;
mod lookup;
mod nav_map;
mod placed_obstacles;
mod shared_grid;
mod transform;

pub(crate) use change_log::MapChange;
pub(crate) use floor_view::{FloorView, local_options};
pub(crate) use lookup::{ExistingMaps, MapLookup, MapRef};
pub(crate) use nav_map::FloorPlacement;
pub use nav_map::NavMap;
pub(crate) use placed_obstacles::{IssuedObstacles, Placement};
pub(crate) use shared_grid::{Loan, SharedGrid};
pub(crate) use transform::{GridTransform, MAX_DEPTH, OFF_MAP, WorldTransforms};

use bevy::ecs::world::DeferredWorld;
use bevy::prelude::*;

use crate::compat::{OnInsert, OnRemove};
use crate::components::{Carry, FloorHeights, MapState, Timestamp};
use crate::disabling;
use crate::schedule::{MapSystems, TickSchedule};
use transform::MapPose;

type Maps<'w, 's> = Query<'w, 's, (Entity, &'static mut NavMap, Option<&'static FloorHeights>)>;

pub(crate) fn plugin(app: &mut App) {
    let schedule = TickSchedule::of(app);
    let tick = (
        place_maps.in_set(MapSystems::Transforms),
        log_changes.in_set(MapSystems::Changes),
    );
    app.register_type::<NavMap>()
        .add_observer(place_inserted_map)
        .add_systems(schedule, tick)
        // A frame may have no tick, and the game still converts positions in it.
        .add_systems(First, place_maps);
    disabling::observe(app, disabling::mark_changed::<NavMap>);
    disabling::observe(app, || Observer::new(note_return));
}

fn place_inserted_map(
    inserted: OnInsert<(NavMap, ChildOf, FloorHeights)>,
    maps: Maps,
    transforms: WorldTransforms,
) {
    place_map(In(inserted.entity), maps, transforms);
}

/// Makes one map read its transform and its floor heights.
pub(crate) fn place_map(In(entity): In<Entity>, mut maps: Maps, transforms: WorldTransforms) {
    if let Ok((_, map, heights)) = maps.get_mut(entity) {
        place(map, MapPose::new(&transforms.get(entity)), heights);
    }
}

fn place_maps(mut maps: Maps, transforms: WorldTransforms) {
    for (entity, map, heights) in &mut maps {
        place(map, MapPose::new(&transforms.get(entity)), heights);
    }
}

fn place(mut map: Mut<NavMap>, pose: MapPose, heights: Option<&FloorHeights>) {
    let heights = heights.map_or(&[][..], FloorHeights::get);
    if map.pose != pose || map.heights.given != heights {
        map.pose = pose;
        heights.clone_into(&mut map.heights.given);
    }
}

/// Resets the change log of a map that was replaced by a clone or a save. The copied log describes the copy's past, so
/// it is valid only if the map's characters were restored too.
pub(crate) fn notice_replaced_maps(mut maps: Query<(&mut NavMap, &MapState), Changed<NavMap>>) {
    for (mut map, state) in &mut maps {
        if ![state.logged, Timestamp::default()].contains(&map.changes.logged) {
            map.changes = default();
        }
    }
}

fn log_changes(mut maps: Query<(&mut NavMap, &mut MapState)>, mut carry: ResMut<Carry>) {
    let count = maps.iter().count() as u32;
    carry.has_same_maps = std::mem::replace(&mut carry.maps, count) == count;
    for (mut map, mut state) in &mut maps {
        if map.is_changed() {
            map.bypass_change_detection().changes.note_other();
        }
        let map = map.bypass_change_detection();
        map.note_edits();
        carry.needs_validation |= map.changes.edited > map.changes.logged;
        let is_usable = map.is_usable();
        // A map that was disabled in the last tick has an older copy of the `Carry`.
        carry.has_same_maps &= map.changes.close(map.pose, &map.heights.given, is_usable)
            && state.carry.tick == carry.tick;
        state.logged = map.changes.logged;
    }
    carry.tick += 1;
}

/// Invalidates the old copy of the `Carry` in a map that has just been enabled. Otherwise a save would claim that the
/// map had been enabled all along.
fn note_return(enabled: OnRemove, mut world: DeferredWorld) {
    if let Some(mut state) = world.get_mut::<MapState>(enabled.entity) {
        state.carry.maps = 0;
    }
}

/// Copies the `Carry` to the maps, so that a save includes what the next tick needs.
pub(crate) fn keep_carry(mut maps: Query<&mut MapState>, carry: Res<Carry>) {
    maps.iter_mut().for_each(|mut state| state.carry = *carry);
}
