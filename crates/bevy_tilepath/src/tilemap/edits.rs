//! Notices which tile entities have been edited since the last tick.

use bevy::ecs::entity_disabling::Disabled;
use bevy::ecs::schedule::ScheduleConfigs;
use bevy::ecs::system::ScheduleSystem;
use bevy::prelude::*;
use bevy_ecs_tilemap::prelude::{TilePos, TileTextureIndex, TilemapId};

use super::NavTile;
use crate::columns::for_changed;

/// All that a tile's place and meaning depend on.
type Parts = (TilePos, TileTextureIndex, TilemapId, NavTile);

/// Which edits some map wants to hear of. Removals come with either sort.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Watch {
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
    watch: Watch,
}

impl TileEdits {
    pub(super) fn restart(&mut self, watch: Watch) {
        self.tiles.clear();
        self.tiles.shrink_to(1024);
        self.watch = watch;
    }

    fn note(&mut self, tile: Entity) {
        if self.watch != Watch::Nothing {
            self.tiles.push(tile);
        }
    }
}

/// Removals are observed, since `RemovedComponents` forgets those of frames that have no tick.
pub(super) fn plugin(app: &mut App) {
    app.init_resource::<TileEdits>()
        .add_observer(note_insert)
        .add_observer(note::<Remove, Parts>)
        .add_observer(note::<Add, Disabled>)
        .add_observer(note::<Remove, Disabled>);
}

fn note<E: EntityEvent, B: Bundle>(edit: On<E, B>, mut edits: ResMut<TileEdits>) {
    edits.note(edit.event_target());
}

fn note_insert(insert: On<Insert, Parts>, mut edits: ResMut<TileEdits>) {
    // A scan finds inserts too.
    if edits.watch == Watch::Inserts {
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

/// Finds what `Changed<C>` would, but reads the change ticks as slices, many at a time.
fn scan<C: Component>(tiles: Query<(Entity, Ref<C>)>, mut edits: ResMut<TileEdits>) {
    if edits.watch != Watch::Changes {
        return;
    }
    let Ok(tables) = tiles.contiguous_iter() else {
        // The game hides entities by a sparse component of its own, so tables cannot be taken whole.
        let changed = tiles.iter().filter(|(_, part)| part.is_changed());
        edits.tiles.extend(changed.map(|(tile, _)| tile));
        return;
    };
    for (entities, column) in tables {
        for_changed(&column, |row| edits.tiles.push(entities[row]));
    }
}
