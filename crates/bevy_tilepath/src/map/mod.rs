//! Maps placed in the world: finding a character's map, converting positions, and noting edits.

mod change_log;
mod floor_view;
mod lookup;
mod nav_map;
mod placed_obstacles;
mod transform;

pub(crate) use floor_view::FloorView;
pub(crate) use lookup::{MapChange, MapLookup, MapRef, SeenMaps};
pub use nav_map::NavMap;
pub(crate) use placed_obstacles::{IssuedObstacles, Placement};
#[cfg(feature = "gizmos")]
pub(crate) use transform::drawn_position;
pub(crate) use transform::{GridTransform, MAX_DEPTH, OFF_MAP, WorldTransforms, local_position};

use bevy::prelude::*;

use crate::disabling;
use crate::schedule::{MapSystems, TickSchedule};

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
}

fn place_inserted_map(
    inserted: On<Insert, (NavMap, ChildOf)>,
    maps: Query<&mut NavMap>,
    transforms: WorldTransforms,
) {
    place_map(In(inserted.entity), maps, transforms);
}

/// Has one map read its transform.
pub(crate) fn place_map(
    In(entity): In<Entity>,
    mut maps: Query<&mut NavMap>,
    transforms: WorldTransforms,
) {
    if let Ok(map) = maps.get_mut(entity) {
        place(entity, map, &transforms);
    }
}

fn place_maps(mut maps: Query<(Entity, &mut NavMap)>, transforms: WorldTransforms) {
    for (entity, map) in &mut maps {
        place(entity, map, &transforms);
    }
}

fn place(entity: Entity, mut map: Mut<NavMap>, transforms: &WorldTransforms) {
    let world = transforms.get(entity).unwrap_or_default();
    if map.world != world {
        map.world = world;
        map.changes.note_move();
    }
}

fn log_changes(mut maps: Query<&mut NavMap>) {
    for mut map in &mut maps {
        if map.is_changed() {
            map.bypass_change_detection().changes.note_other();
        }
        map.bypass_change_detection().note_edits();
    }
}
