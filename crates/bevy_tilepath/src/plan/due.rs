//! Lists the characters that need a review. It visits them all on every tick, so it reads as little as it can.

use bevy::ecs::query::QueryData;
use bevy::prelude::*;

use crate::character::{Alert, Phase};
use crate::columns::for_changed;
use crate::map::{Atlas, Drift, LastSeen, Stamp};
use crate::{NavMap, OnMap, Path, Pathfinder, PathfindingPaused, TargetPos};

#[derive(Resource, Default)]
pub(super) struct Due {
    /// Each with whether it is new, or was disabled on the last tick.
    pub(super) characters: Vec<(Entity, bool)>,
    maps: LastSeen,
    tick: u32,
}

#[derive(QueryData)]
#[query_data(mutable, contiguous(mutable))]
pub(super) struct Character {
    entity: Entity,
    alert: &'static mut Alert,
    target: Ref<'static, TargetPos>,
    path: Ref<'static, Path>,
    pathfinder: Ref<'static, Pathfinder>,
    on_map: Option<Ref<'static, OnMap>>,
    paused: Has<PathfindingPaused>,
}

pub(super) fn list_due(
    mut characters: Query<Character>,
    maps: Query<(Entity, &NavMap)>,
    mut due: ResMut<Due>,
) {
    let mut atlas = Atlas::new(maps);
    let same_maps = atlas.since(&mut due.maps);
    due.tick = due.tick.wrapping_add(1);
    // There are no whole columns in a game that disables entities by a sparse component.
    if let (true, Ok(tables)) = (same_maps, characters.contiguous_iter_mut()) {
        return tables.for_each(|table| due.scan(table, &atlas));
    }
    for mut character in &mut characters {
        let was_hidden = character.alert.was_hidden(due.tick);
        due.characters.push((character.entity, was_hidden));
    }
}

impl Due {
    fn scan(&mut self, mut table: CharacterContiguousItem, atlas: &Atlas) {
        let alerts = table.alert.bypass_change_detection();
        let mut flag = |row: usize| alerts[row].restless = true;
        for_changed(&table.target, &mut flag);
        for_changed(&table.pathfinder, &mut flag);
        table
            .on_map
            .iter()
            .for_each(|on_map| for_changed(on_map, &mut flag));
        for_changed(&table.path, |row| {
            // A path also changes each time that its character takes the next tile.
            let path = &table.path[row];
            if path.phase != Phase::Following || path.stale || path.verified == Stamp::default() {
                flag(row);
            }
        });
        if atlas.has_drift() {
            for (row, alert) in alerts.iter_mut().enumerate() {
                let sheet = atlas.find(table.on_map.as_ref().map(|on_map| &on_map[row]));
                let drift = sheet.map_or(Drift::None, |sheet| sheet.drift);
                alert.restless |= drift == Drift::Wholly || alert.by_name && drift != Drift::None;
            }
        }
        let (tick, usual) = (self.tick, [false, table.paused, table.on_map.is_some()]);
        for (alert, &entity) in alerts.iter_mut().zip(table.entity) {
            let was_hidden = alert.was_hidden(tick);
            if was_hidden | ([alert.restless, alert.paused, alert.named_map] != usual) {
                self.list(entity, was_hidden);
            }
        }
    }

    #[cold]
    fn list(&mut self, entity: Entity, was_hidden: bool) {
        self.characters.push((entity, was_hidden));
    }
}
