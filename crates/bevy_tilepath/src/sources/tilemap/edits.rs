//! Notices which tile entities have been edited since the last tick.

use bevy::ecs::schedule::ScheduleConfigs;
use bevy::ecs::system::ScheduleSystem;
use bevy::prelude::*;
use bevy_ecs_tilemap::prelude::{TileFlip, TilePos, TileTextureIndex, TilemapId};

use super::NavTile;
use crate::columns::{Changes, for_changed};
use crate::compat::{OnAdd, OnInsert, OnRemove};
use crate::disabling;

/// All that a tile's place and meaning depend on.
type Parts = (TilePos, TileTextureIndex, TileFlip, TilemapId, NavTile);

/// Which kinds of edit some map needs to detect. Removals are detected whenever inserts are.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Detection {
    #[default]
    Nothing,
    Inserts,
    /// Inserts, and changes through `&mut`.
    Changes,
    /// Changes to `TileFlip` too, which only tiles with sides depend on.
    Flips,
}

#[derive(Resource, Default)]
pub(super) struct TileEdits {
    /// The entities to read again. Some may be despawned, or may not be tiles.
    pub(super) tiles: Vec<Entity>,
    /// The number of times that the list has been emptied.
    pub(super) tick: u32,
    detection: Detection,
    /// The last position in `tiles` of each entity index. It removes duplicates, as a new tile is reported once for
    /// each of its components.
    positions: Vec<u32>,
}

impl TileEdits {
    pub(super) fn restart(&mut self, detection: Detection) {
        self.tiles.clear();
        self.tiles.shrink_to(1024);
        (self.tick, self.detection) = (self.tick.wrapping_add(1), detection);
    }

    #[cfg(test)]
    pub(super) fn table_size(&self) -> usize {
        self.positions.len()
    }

    fn note(&mut self, tile: Entity) {
        if self.detection == Detection::Nothing {
            return;
        }
        let index = tile.index_u32() as usize;
        if index >= self.positions.len() {
            self.positions.resize(index + 1, 0);
        }
        if self.tiles.get(self.positions[index] as usize) != Some(&tile) {
            self.positions[index] = self.tiles.len() as u32;
            self.tiles.push(tile);
        }
    }
}

/// Removals are observed, since `RemovedComponents` forgets those of frames that have no tick.
pub(super) fn plugin(app: &mut App) {
    app.init_resource::<TileEdits>()
        .add_observer(note_insert)
        .add_observer(note_removal::<Parts>);
    disabling::observe(app, || {
        Observer::new(|on: OnAdd, mut edits: ResMut<TileEdits>| edits.note(on.entity))
    });
    disabling::observe(app, || Observer::new(note_removal::<()>));
}

fn note_removal<B: Bundle>(removal: OnRemove<B>, mut edits: ResMut<TileEdits>) {
    edits.note(removal.entity);
}

fn note_insert(insert: OnInsert<Parts>, mut edits: ResMut<TileEdits>) {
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
        scan::<TileFlip>.run_if(|edits: Res<TileEdits>| edits.detection == Detection::Flips),
    )
        .chain()
}

fn scan<C: Component>(tiles: Changes<C>, mut edits: ResMut<TileEdits>) {
    if edits.detection >= Detection::Changes {
        for_changed(&tiles, |tile, _| edits.note(tile));
    }
}
