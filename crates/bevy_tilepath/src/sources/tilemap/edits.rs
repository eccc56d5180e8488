//! Notices which tile entities have been edited since the last tick.

use bevy::ecs::schedule::ScheduleConfigs;
use bevy::ecs::system::ScheduleSystem;
use bevy::prelude::*;
use bevy_ecs_tilemap::prelude::{TilePos, TileTextureIndex, TilemapId};

use super::NavTile;
use crate::columns::{Changes, for_changed};
use crate::disabling;

/// All that a tile's place and meaning depend on.
type Parts = (TilePos, TileTextureIndex, TilemapId, NavTile);

/// Which edits some map needs to know of. Removals are noticed along with inserts.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Detection {
    #[default]
    Nothing,
    Inserts,
    /// Inserts, and changes through `&mut`.
    Changes,
}

#[derive(Resource, Default)]
pub(super) struct TileEdits {
    /// Entities to look at again. Some may be listed twice, be gone, or be no tiles at all.
    pub(super) tiles: Vec<Entity>,
    /// It counts the times that the list has been emptied.
    pub(super) tick: u32,
    detection: Detection,
}

impl TileEdits {
    pub(super) fn restart(&mut self, detection: Detection) {
        self.tiles.clear();
        self.tiles.shrink_to(1024);
        (self.tick, self.detection) = (self.tick.wrapping_add(1), detection);
    }

    fn note(&mut self, tile: Entity) {
        if self.detection != Detection::Nothing {
            self.tiles.push(tile);
        }
    }
}

/// Removals are observed, since `RemovedComponents` forgets those of frames that have no tick.
pub(super) fn plugin(app: &mut App) {
    app.init_resource::<TileEdits>()
        .add_observer(note_insert)
        .add_observer(note::<Remove, Parts>);
    disabling::observe(app, || Observer::new(note::<Add, ()>));
    disabling::observe(app, || Observer::new(note::<Remove, ()>));
}

fn note<E: EntityEvent, B: Bundle>(edit: On<E, B>, mut edits: ResMut<TileEdits>) {
    edits.note(edit.event_target());
}

fn note_insert(insert: On<Insert, Parts>, mut edits: ResMut<TileEdits>) {
    // A scan finds inserts too.
    if edits.detection == Detection::Inserts {
        edits.note(insert.entity);
    }
}

pub(super) fn scans() -> ScheduleConfigs<ScheduleSystem> {
    (
        scan::<TilePos>,
        scan::<TileTextureIndex>,
        scan::<TilemapId>,
        scan::<NavTile>,
    )
        .chain()
}

fn scan<C: Component>(tiles: Changes<C>, mut edits: ResMut<TileEdits>) {
    if edits.detection == Detection::Changes {
        for_changed(&tiles, |tile, _| edits.tiles.push(tile));
    }
}
