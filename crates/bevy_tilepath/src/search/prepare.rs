//! Spends spare steps on making later searches faster.

use bevy::ecs::entity::EntityIndexSet;
use bevy::ecs::system::SystemParam;
use bevy::platform::time::Instant;
use bevy::prelude::*;

use super::background::Background;
use super::budget::BudgetUsage;
use super::scheduler::Scheduler;
use crate::map::NavMap;

/// The maps that have been searched by a method that preparation speeds up.
#[derive(Resource, Default)]
pub(super) struct MapsToPrepare(EntityIndexSet);

impl MapsToPrepare {
    pub(super) fn add(&mut self, map: Entity) {
        self.0.insert(map);
    }

    pub(super) fn contains(&self, map: Entity) -> bool {
        self.0.contains(&map)
    }
}

#[derive(SystemParam)]
pub(super) struct PrepareParams<'w, 's> {
    maps: Query<'w, 's, &'static mut NavMap>,
    to_prepare: ResMut<'w, MapsToPrepare>,
    usage: ResMut<'w, BudgetUsage>,
    background: Res<'w, Background>,
}

impl PrepareParams<'_, '_> {
    /// Takes steps until only `reserve` are left.
    fn prepare(&mut self, reserve: u32) {
        let began = Instant::now();
        self.to_prepare.0.retain(|&entity| {
            let Ok(mut map) = self.maps.get_mut(entity) else {
                return false;
            };
            let steps = self.usage.left().saturating_sub(reserve);
            if steps > 0 && !self.background.is_preparing(entity) && !map.grid().is_prepared() {
                // A grid that is shared with a snapshot would be copied on every tick.
                self.usage.spend(match map.grid.has_clones() {
                    true => map.grid().prepare_shared(steps),
                    false => map.bypass_change_detection().grid_mut().prepare(steps),
                });
            }
            true
        });
        self.usage.time += began.elapsed();
    }
}

pub(super) fn prepare_with_spare(mut params: PrepareParams) {
    // Nobody is waiting for it, so it need not make a tick as long as searches may.
    params.prepare(params.usage.budget / 2);
}

/// A queue leaves nothing spare, yet it is what gains most from preparation. So that gets a quarter.
pub(super) fn prepare_for_queue(mut params: PrepareParams, scheduler: Res<Scheduler>) {
    if scheduler.has_queue() {
        let left = params.usage.left();
        params.prepare(left - left / 4);
    }
}
