//! Keeps a [`NavMap`] in step with `bevy_ecs_tilemap` layers.
//!
//! Each tick `edits` lists the tiles that have changed, `layers` lists each map's layers, and `sync`
//! writes what differs into the map's grid.

mod cells;
mod components;
mod declared;
mod edits;
mod floors;
mod geometry;
mod layers;
mod palette;
mod sync;

pub use components::{NavLayer, NavTile, NavTilemap};

use bevy::prelude::*;
use tilepath::NavGrid;

use crate::log_once::LogOnce;
use crate::map::NavMap;
use crate::schedule::{MapSystems, TickSchedule};
use edits::{Detection, TileEdits};
use layers::LayerQuery;
use sync::{TilemapSync, Tiles};

pub(super) fn plugin(app: &mut App) {
    let schedule = TickSchedule::of(app);
    let systems = (edits::scans(), sync_maps)
        .chain()
        .in_set(MapSystems::Sources);
    #[cfg(feature = "asset")]
    let systems = systems.after(super::asset::apply_files);
    app.register_type::<NavTilemap>()
        .register_type::<NavLayer>()
        .register_type::<NavTile>()
        .add_plugins(edits::plugin)
        .add_systems(schedule, systems);
}

fn sync_maps(
    mut commands: Commands,
    mut maps: Query<(
        Entity,
        Ref<NavTilemap>,
        &mut TilemapSync,
        Option<&mut NavMap>,
    )>,
    mut edits: ResMut<TileEdits>,
    mut log: ResMut<LogOnce>,
    query: LayerQuery,
    tiles: Tiles,
) {
    let layers = query.sorted(&mut log);
    let mut detection = Detection::Nothing;
    for (entity, settings, mut sync, map) in &mut maps {
        let own = layers::layers_of(&layers, entity);
        let mut update = |sync: &mut TilemapSync, map: &mut NavMap| {
            let before = (map.grid().revision(), map.changes.moved);
            map.set_layer_heights(layers::floor_heights(own));
            sync.update(map, own, &edits, &tiles, &mut log);
            sync.declare(map, &settings, &mut log)
                || before != (map.grid().revision(), map.changes.moved)
        };
        if let Some(mut map) = map {
            if update(&mut sync, map.bypass_change_detection()) {
                map.set_changed();
            }
        } else {
            *sync = TilemapSync::default();
            if own.is_empty() {
                continue;
            }
            // The map appears whole, so that nobody ever searches a half-read one.
            let mut map = NavMap::new(NavGrid::default(), Vec2::ONE);
            update(&mut sync, &mut map);
            if sync.has_layers() {
                commands.entity(entity).try_insert(map);
            }
        }
        if sync.has_layers() {
            detection = detection.max(settings.detection());
        }
    }
    edits.restart(detection);
}
