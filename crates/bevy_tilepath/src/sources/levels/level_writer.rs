//! The system parameter through which a reader writes its levels to a map.

use bevy::ecs::change_detection::Tick as ChangeTick;
use bevy::ecs::entity::Entities;
use bevy::ecs::system::SystemParam;
use bevy::math::Affine2;
use bevy::prelude::*;
use tilepath::{Link, NavGrid};

use super::sync::Tick;
use super::{Level, LevelCells, LevelSync};
use crate::log_once::LogOnce;
use crate::map::{NavMap, WorldTransforms};
use crate::sources::tilemap::NavTilemap;

#[derive(SystemParam)]
pub(crate) struct LevelWriter<'w, 's> {
    commands: Commands<'w, 's>,
    maps: Query<
        'w,
        's,
        (
            &'static mut LevelSync,
            Option<&'static mut NavMap>,
            Has<NavTilemap>,
        ),
    >,
    transforms: WorldTransforms<'w, 's>,
    entities: &'w Entities,
    enabled: Query<'w, 's, ()>,
    log: ResMut<'w, LogOnce>,
}

impl LevelWriter<'_, '_> {
    pub(crate) fn warn(&mut self, line: String) {
        self.log.warn(&line, &line);
    }

    #[cfg(feature = "tiled")]
    pub(crate) fn has_map(&self, map: Entity) -> bool {
        matches!(self.maps.get(map), Ok((_, Some(_), _)))
    }

    /// Updates a map so that it consists of exactly these levels. All levels are read again when the change tick of the
    /// settings differs.
    pub(crate) fn sync<T>(
        &mut self,
        entity: Entity,
        levels: Vec<Level<T>>,
        links: &[Link],
        settings: ChangeTick,
        read: impl FnMut(&T) -> Result<LevelCells, String>,
    ) {
        let Ok((mut sync, map, has_tilemap)) = self.maps.get_mut(entity) else {
            return;
        };
        if has_tilemap {
            return self.warn(format!(
                "the levels of {entity} are left out: its NavTilemap fills the map already. Remove that component"
            ));
        }
        // A saved map stays as it is until its first level has loaded.
        if levels.is_empty() && sync.revision.is_none() {
            return;
        }
        let pose = |level: Entity| match level == entity {
            true => Affine2::IDENTITY,
            false => self.transforms.in_map(entity, level).to_map,
        };
        let changed = sync.note_levels(levels, settings, pose, read, &mut self.log);
        let is_disabled =
            |level| self.entities.contains_spawned(level) && !self.enabled.contains(level);
        let mut update = |map: &mut NavMap| {
            let before = (map.grid().revision(), map.changes.moved);
            let tick = Tick {
                entity,
                changed,
                links,
                is_disabled: &is_disabled,
            };
            sync.update(map, &tick, &mut self.log)
                || before != (map.grid().revision(), map.changes.moved)
        };
        if let Some(mut map) = map {
            if update(map.bypass_change_detection()) {
                map.set_changed();
            }
        } else {
            // Insert the map only when it is complete, so that no search runs on a half-read map.
            let mut map = NavMap::new(NavGrid::default(), Vec2::ONE);
            update(&mut map);
            if sync.areas().next().is_some() {
                self.commands.entity(entity).try_insert(map);
            }
        }
    }
}
