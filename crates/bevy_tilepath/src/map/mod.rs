//! Maps placed in the world, and what stands on them.

mod atlas;
mod changes;
mod frame;
mod ground;
mod nav_map;
mod obstacle;
mod places;

pub use atlas::OnMap;
pub(crate) use atlas::{Atlas, Drift, LastSeen, Sheet};
pub(crate) use changes::Stamp;
pub(crate) use frame::{Frame, NOWHERE};
pub(crate) use ground::Ground;
pub use nav_map::NavMap;
pub use obstacle::NavObstacle;
#[cfg(feature = "tilemap")]
pub(crate) use places::MAX_DEPTH;
pub(crate) use places::Places;

use bevy::prelude::*;

use crate::PathfindingSystems;
use crate::plugin::{MapSources, TickSchedule};

pub(crate) fn plugin(app: &mut App) {
    let schedule = TickSchedule::of(app);
    let tick = (place_maps, obstacle::place_obstacles, note_edits);
    app.register_type::<NavMap>()
        .register_type::<NavObstacle>()
        .register_type::<OnMap>()
        .add_observer(place_new_map)
        .add_observer(obstacle::disown)
        .add_systems(
            schedule,
            tick.chain()
                .in_set(PathfindingSystems::Maps)
                .after(MapSources),
        )
        // A frame may have no tick, and the game still converts positions in it.
        .add_systems(First, place_maps);
}

fn place_new_map(inserted: On<Insert, NavMap>, mut maps: Query<&mut NavMap>, places: Places) {
    if let Ok(mut map) = maps.get_mut(inserted.entity) {
        map.world = places.transform(inserted.entity).unwrap_or_default();
    }
}

fn place_maps(mut maps: Query<(Entity, &mut NavMap)>, places: Places) {
    for (entity, mut map) in &mut maps {
        let world = places.transform(entity).unwrap_or_default();
        if map.world != world {
            map.world = world;
            map.changes.note_move();
        }
    }
}

fn note_edits(mut maps: Query<&mut NavMap>) {
    for mut map in &mut maps {
        if map.is_changed() {
            map.bypass_change_detection().changes.note_other();
        }
        map.bypass_change_detection().note_edits();
    }
}
