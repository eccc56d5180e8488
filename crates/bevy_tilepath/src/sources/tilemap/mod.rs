//! Keeps a [`NavMap`] in step with `bevy_ecs_tilemap` layers.
//!
//! Each tick `edits` lists the tiles that have changed, `layers` lists each map's layers, `stacks` says where they
//! lie, `tiles` reads them, and `sync` writes what differs into the map's grid.

mod cells;
mod components;
mod edits;
mod floors;
mod geometry;
mod layers;
mod places;
mod stacks;
mod sync;
#[cfg(test)]
mod tests;
mod tiles;

pub use components::{NavChunks, NavLayer, NavTile, NavTilemap};
#[cfg(feature = "tiled")]
pub(super) use geometry::{fit_placement, grid_shape};

use bevy::ecs::entity::Entities;
use bevy::prelude::*;
use tilepath::NavGrid;

use crate::log_once::LogOnce;
use crate::map::NavMap;
use crate::schedule::{MapSystems, TickSchedule};
use edits::{Detection, TileEdits};
use layers::LayerQuery;
use places::TilePlaces;
use sync::{Input, TilemapSync};
use tiles::Tiles;

/// The set that the other sources are ordered after.
#[derive(SystemSet, Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct TilemapSystems;

pub(super) fn plugin(app: &mut App) {
    let schedule = TickSchedule::of(app);
    let systems = (edits::scans(), sync_maps)
        .chain()
        .in_set(MapSystems::Sources)
        .in_set(TilemapSystems);
    #[cfg(feature = "asset")]
    let systems = systems.after(super::asset::apply_files);
    app.register_type::<NavTilemap>()
        .register_type::<NavChunks>()
        .register_type::<NavLayer>()
        .register_type::<NavTile>()
        .init_resource::<TilePlaces>()
        .add_plugins(edits::plugin)
        .add_systems(schedule, systems);
}

fn sync_maps(
    mut commands: Commands,
    mut maps: Query<(
        Entity,
        Ref<NavTilemap>,
        Option<&mut NavChunks>,
        &mut TilemapSync,
        Option<&mut NavMap>,
    )>,
    (mut edits, mut places): (ResMut<TileEdits>, ResMut<TilePlaces>),
    mut log: ResMut<LogOnce>,
    query: LayerQuery,
    tiles: Tiles,
    entities: &Entities,
) {
    let layers = query.sorted(&mut log);
    let with_place = |&tile: &Entity| (tile, places.take(tile));
    let edited: Vec<_> = edits.tiles.iter().map(with_place).collect();
    let mut detection = Detection::Nothing;
    for (entity, settings, chunks, mut sync, map) in &mut maps {
        let own = layers::layers_of(&layers, entity);
        let no_chunks = NavChunks::default();
        let input = Input {
            entity,
            settings: &settings,
            chunks: chunks.as_deref().unwrap_or(&no_chunks),
            has_new_settings: settings.is_changed() || chunks.as_ref().is_some_and(Mut::is_changed),
            layers: own,
            tick: edits.tick,
            edited: &edited,
            tiles: &tiles,
            entities,
            is_first_read: map.is_none(),
        };
        let mut update = |sync: &mut TilemapSync, map: &mut NavMap| {
            let before = (map.grid().revision(), map.changes.moved);
            map.set_layer_heights(layers::floor_heights(own));
            sync.update(map, &input, &mut places, &mut log)
                || before != (map.grid().revision(), map.changes.moved)
        };
        let unfinished = sync.unfinished.take();
        if let Some(mut map) = map {
            if unfinished.is_some() {
                *sync = TilemapSync::default();
            }
            if update(&mut sync, map.bypass_change_detection()) {
                map.set_changed();
            }
        } else {
            if unfinished.is_none() || own.is_empty() {
                *sync = TilemapSync::default();
            }
            if own.is_empty() {
                continue;
            }
            // Insert the map only when it is complete, so that no search runs on a half-read map.
            let mut map =
                unfinished.unwrap_or_else(|| Box::new(NavMap::new(NavGrid::default(), Vec2::ONE)));
            let was_whole = sync.is_whole();
            update(&mut sync, &mut map);
            if !(sync.is_whole() && input.finish_tables(map.grid(), was_whole)) {
                sync.unfinished = Some(map);
            } else if sync.has_layers() {
                commands.entity(entity).try_insert(*map);
            }
        }
        if input.chunks.joined_floors != sync.joined_floors {
            let joined = NavChunks {
                joined_floors: sync.joined_floors.clone(),
                ..*input.chunks
            };
            match chunks {
                Some(mut chunks) => *chunks.bypass_change_detection() = joined,
                None => _ = commands.entity(entity).try_insert(joined),
            }
        }
        if sync.has_layers() {
            detection = detection.max(settings.detection(sync.has_sides()));
        }
    }
    edits.restart(detection);
}
