//! Keeps a [`NavMap`](crate::map::NavMap) in step with the levels of an LDtk project.

mod components;
mod read;
mod select;

pub(crate) use components::Selector;
pub use components::{LdtkSelector, NavLdtkWorld};

use bevy::asset::AssetTrackingSystems;
use bevy::ecs::query::QueryData;
use bevy::ecs::system::SystemParam;
use bevy::platform::collections::HashSet;
use bevy::prelude::*;
use bevy_ecs_ldtk::assets::LdtkProjectData;
use bevy_ecs_ldtk::prelude::*;
use bevy_ecs_ldtk::systems::process_ldtk_levels;

use super::levels::{self, Level, LevelId, LevelWriter, Reloads};
use crate::components::NavFloor;
use crate::schedule::{MapSystems, TickSchedule};

#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct LdtkSystems;

pub(super) fn plugin(app: &mut App) {
    let schedule = TickSchedule::of(app);
    levels::count_reloads::<LdtkProject>(app);
    levels::count_reloads::<LdtkExternalLevel>(app);
    let system = || sync_worlds.run_if(any_with_component::<NavLdtkWorld>);
    let in_tick = system()
        .in_set(MapSystems::Sources)
        .in_set(LdtkSystems)
        .after(super::tilemap::TilemapSystems);
    let in_frame = system()
        .after(AssetTrackingSystems)
        .before(process_ldtk_levels);
    app.register_type::<NavLdtkWorld>()
        .add_systems(schedule, in_tick)
        .add_systems(PreUpdate, in_frame);
}

#[derive(QueryData)]
struct WorldParts {
    entity: Entity,
    settings: Ref<'static, NavLdtkWorld>,
    loader: Option<(&'static LdtkProjectHandle, &'static LevelSet)>,
    children: Option<&'static Children>,
}

#[derive(SystemParam)]
struct Files<'w> {
    projects: Option<Res<'w, Assets<LdtkProject>>>,
    external_levels: Option<Res<'w, Assets<LdtkExternalLevel>>>,
    settings: Option<Res<'w, LdtkSettings>>,
    selection: Option<Res<'w, LevelSelection>>,
    reloads: Res<'w, Reloads>,
}

fn sync_worlds(
    worlds: Query<WorldParts>,
    spawned: Query<(Entity, &LevelIid, Option<&NavFloor>)>,
    files: Files,
    mut writer: LevelWriter,
) {
    for world in &worlds {
        let (Some((handle, wanted)), Some(projects)) = (world.loader, &files.projects) else {
            let cure = "Add the LdtkPlugin, and put the NavLdtkWorld on the entity with the LdtkWorldBundle";
            writer.warn(format!(
                "the NavLdtkWorld of {} has no project. {cure}",
                world.entity
            ));
            continue;
        };
        let Some(project) = projects.get(handle) else {
            continue;
        };
        let children = world.children.into_iter().flatten();
        let children = children.filter_map(|&child| spawned.get(child).ok());
        // A reload despawns every level for a frame, and the map would lose their overrides.
        if files.is_loader_behind(project, wanted, children.clone().map(|level| level.1)) {
            continue;
        }
        let found = children.filter_map(|(entity, iid, floor)| {
            let (data, file) = files.level(handle, project, iid)?;
            Some(Level {
                key: u64::from(data.uid as u32),
                id: LevelId {
                    root: (world.entity, handle.id().untyped()),
                    part: (handle.id().untyped(), data.uid),
                },
                entity,
                name: &data.identifier,
                floor: floor.map_or_else(|| files.floor(project, data), |floor| floor.0),
                versions: [
                    files.reloads.version(handle.id()),
                    files.reloads.version(file),
                ],
                anchor: default(),
                data,
            })
        });
        let settings = &world.settings;
        let mut faults = Vec::new();
        let read = |level: &&ldtk::Level| {
            faults = settings.faults_in(&project.json_data().defs);
            read::read(project.json_data(), level, settings)
        };
        writer.sync(
            world.entity,
            found.collect(),
            &settings.links,
            settings.last_changed(),
            read,
        );
        for fault in faults {
            writer.warn(format!("in the NavLdtkWorld of {}, {fault}", world.entity));
        }
    }
}

impl Files<'_> {
    /// Whether the loader has yet to spawn a level that the game has asked for.
    fn is_loader_behind<'a>(
        &self,
        project: &LdtkProject,
        wanted: &LevelSet,
        spawned: impl Iterator<Item = &'a LevelIid>,
    ) -> bool {
        let spawned: HashSet<_> = spawned.map(LevelIid::get).collect();
        let selected = (self.selection.as_ref())
            .and_then(|selection| project.find_raw_level_by_level_selection(selection));
        let listed = (wanted.iids.iter()).filter_map(|iid| project.get_raw_level_by_iid(iid.get()));
        (listed.chain(selected)).any(|level| !spawned.contains(&level.iid))
    }

    /// A level, and the file that it is in.
    fn level<'a>(
        &'a self,
        handle: &LdtkProjectHandle,
        project: &'a LdtkProject,
        iid: &LevelIid,
    ) -> Option<(&'a ldtk::Level, bevy::asset::UntypedAssetId)> {
        match project.data() {
            LdtkProjectData::Standalone(_) => Some((
                project.get_raw_level_by_iid(iid.get())?,
                handle.id().untyped(),
            )),
            LdtkProjectData::Parent(parent) => {
                let file = parent.level_map().get(iid.get())?.external_handle();
                let level = self.external_levels.as_ref()?.get(file)?;
                Some((level.data().raw(), file.id().untyped()))
            }
        }
    }

    /// The floor of a level, from its world depth. Floor numbers are unsigned, so negative depths come after the
    /// highest depth.
    fn floor(&self, project: &LdtkProject, level: &ldtk::Level) -> u16 {
        let behavior = self.settings.as_ref().map(|all| all.level_spawn_behavior);
        let floor = match (behavior, level.world_depth) {
            (None | Some(LevelSpawnBehavior::UseZeroTranslation), _) => 0,
            (_, depth @ 0..) => depth,
            (_, depth) => (project.iter_raw_levels())
                .fold(0, |highest, other| other.world_depth.max(highest))
                .saturating_sub(depth),
        };
        u16::try_from(floor).unwrap_or(u16::MAX)
    }
}
