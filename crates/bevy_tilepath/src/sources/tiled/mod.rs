//! Keeps a [`NavMap`](crate::map::NavMap) in step with the maps that `bevy_ecs_tiled` has loaded.

mod components;
mod geometry;
mod placed;
mod read;
mod select;
mod shapes;
mod worlds;

pub(crate) use components::Selector;
pub use components::{NavTiledMap, TiledSelector};

use bevy::asset::AssetTrackingSystems;
use bevy::prelude::*;
use bevy_ecs_tiled::prelude::{
    TiledMap, TiledMapAsset, TiledPreUpdateSystems, TiledWorld, TilemapAnchor,
};

use super::levels::{self, Level, LevelId, LevelWriter, Reloads};
use crate::components::NavFloor;
use crate::map::MAX_DEPTH;
use crate::schedule::{MapSystems, TickSchedule};

pub(super) fn plugin(app: &mut App) {
    let schedule = TickSchedule::of(app);
    levels::count_reloads::<TiledMapAsset>(app);
    worlds::plugin(app);
    let system = || sync_maps.run_if(any_with_component::<NavTiledMap>);
    let in_tick = system()
        .in_set(MapSystems::Sources)
        .after(super::tilemap::TilemapSystems);
    #[cfg(feature = "ldtk")]
    let in_tick = in_tick.after(super::ldtk::LdtkSystems);
    let in_frame = system()
        .after(AssetTrackingSystems)
        .before(TiledPreUpdateSystems::ProcessLoadedWorlds)
        .before(TiledPreUpdateSystems::ProcessLoadedMaps);
    app.register_type::<NavTiledMap>()
        .add_systems(schedule, in_tick)
        .add_systems(PreUpdate, in_frame);
}

fn sync_maps(
    owners: Query<(Entity, Ref<NavTiledMap>)>,
    files: Query<(Entity, &TiledMap, &TilemapAnchor, Option<&NavFloor>)>,
    worlds: Query<(Entity, &TiledWorld, Option<&worlds::WorldState>)>,
    parents: Query<&ChildOf>,
    assets: Option<Res<Assets<TiledMapAsset>>>,
    reloads: Res<Reloads>,
    mut writer: LevelWriter,
) {
    let owner_of = |file: Entity| {
        let ancestry = std::iter::once(file).chain(parents.iter_ancestors(file));
        ancestry
            .take(MAX_DEPTH)
            .find(|&above| owners.contains(above))
    };
    let mut owned: Vec<_> = files.iter().map(|file| (owner_of(file.0), file)).collect();
    owned.sort_unstable_by_key(|&(owner, _)| owner);
    let waiting: Vec<_> = (worlds.iter())
        .filter(|(_, world, state)| state.is_some_and(|state| state.is_changing(world)))
        .filter_map(|(world, ..)| owner_of(world))
        .collect();
    for (owner, settings) in &owners {
        // Wait during a reload. Removing maps that are gone only briefly would also remove their overrides.
        if waiting.contains(&owner) {
            continue;
        }
        let is_world = worlds.contains(owner);
        let own = &owned[owned.partition_point(|file| file.0 < Some(owner))..];
        let own = &own[..own.partition_point(|file| file.0 == Some(owner))];
        if assets.is_none() || (own.is_empty() && !is_world && !writer.has_map(owner)) {
            let cure = "Add the TiledPlugin, and put the NavTiledMap on the entity with the TiledMap or on an ancestor";
            writer.warn(format!("the NavTiledMap of {owner} has no map yet. {cure}"));
        }
        let found = own
            .iter()
            .filter_map(|&(_, (entity, file, anchor, floor))| {
                let asset = assets.as_ref()?.get(&file.0)?;
                let own = file.0.id().untyped();
                let parent = parents.get(entity).ok();
                let world = parent.and_then(|child| worlds.get(child.parent()).ok());
                Some(Level {
                    key: entity.to_bits(),
                    id: LevelId {
                        root: world
                            .map_or((entity, own), |(root, all, _)| (root, all.0.id().untyped())),
                        part: (own, 0),
                    },
                    entity,
                    name: asset.map.source.to_str().unwrap_or_default(),
                    floor: floor.map_or(0, |floor| floor.0),
                    versions: [reloads.version(&file.0); 2],
                    anchor: *anchor,
                    data: (asset, anchor),
                })
            });
        let read = |&(asset, anchor): &_| read::read(asset, anchor, &settings);
        writer.sync(
            owner,
            found.collect(),
            &settings.links,
            settings.last_changed(),
            read,
        );
    }
}
