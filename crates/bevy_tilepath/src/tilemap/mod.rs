//! Keeps a [`NavMap`] in step with `bevy_ecs_tilemap` layers.
//!
//! Each tick `edits` lists the tiles that have changed, `survey` lists each map's layers, and the map's
//! `mirror` writes what differs into its grid.

mod components;
mod declared;
mod edits;
mod floors;
mod geometry;
mod layer;
mod mirror;
mod palette;
mod survey;

pub use components::{NavLayer, NavTile, NavTilemap};

use bevy::prelude::*;
use tilepath::NavGrid;

use crate::NavMap;
use crate::plugin::{MapSources, TickSchedule};
use edits::{TileEdits, Watch};
use mirror::{Mirror, Tiles};
use survey::{Faults, Survey};

pub(crate) fn plugin(app: &mut App) {
    let schedule = TickSchedule::of(app);
    let systems = (edits::scans(), sync_maps).chain().in_set(MapSources);
    #[cfg(feature = "asset")]
    let systems = systems.after(crate::asset::apply_files);
    app.register_type::<NavTilemap>()
        .register_type::<NavLayer>()
        .register_type::<NavTile>()
        .add_plugins(edits::plugin)
        .add_systems(schedule, systems);
}

fn sync_maps(
    mut commands: Commands,
    mut maps: Query<(Entity, Ref<NavTilemap>, &mut Mirror, Option<&mut NavMap>)>,
    mut edits: ResMut<TileEdits>,
    mut faults: Local<Faults>,
    survey: Survey,
    tiles: Tiles,
) {
    let sheets = survey.sheets(&mut faults);
    let mut watch = Watch::Nothing;
    for (entity, settings, mut mirror, map) in &mut maps {
        let own = survey::sheets_of(&sheets, entity);
        let mut sync = |mirror: &mut Mirror, map: &mut NavMap| {
            let before = (map.grid().revision(), map.changes.moved);
            mirror.sync(map, own, &edits.tiles, &tiles, &mut faults);
            mirror.declare(map, &settings) || before != (map.grid().revision(), map.changes.moved)
        };
        if let Some(mut map) = map {
            if sync(&mut mirror, map.bypass_change_detection()) {
                map.set_changed();
            }
        } else {
            *mirror = Mirror::default();
            if own.is_empty() {
                continue;
            }
            // The map appears whole, so that nobody ever searches a half-read one.
            let mut map = NavMap::new(NavGrid::default(), Vec2::ONE);
            sync(&mut mirror, &mut map);
            if mirror.has_layers() {
                commands.entity(entity).try_insert(map);
            }
        }
        if mirror.has_layers() {
            watch = watch.max(settings.watch());
        }
    }
    edits.restart(watch);
    faults.end_tick();
}
