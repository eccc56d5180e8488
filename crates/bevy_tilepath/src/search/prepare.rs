//! Spends spare steps on making later searches faster.

use bevy::platform::time::Instant;
use bevy::prelude::*;

use super::budget::BudgetUsage;
use super::scheduler::Scheduler;
use crate::map::NavMap;

/// The maps that have been searched by a method that preparation speeds up.
#[derive(Resource, Default)]
pub(super) struct MapsToPrepare(Vec<Entity>);

impl MapsToPrepare {
    pub(super) fn add(&mut self, map: Entity) {
        if !self.0.contains(&map) {
            self.0.push(map);
        }
    }

    /// Takes steps until only `reserve` are left.
    fn prepare(&mut self, mut maps: Query<&mut NavMap>, usage: &mut BudgetUsage, reserve: u32) {
        let began = Instant::now();
        self.0.retain(|&entity| {
            let Ok(mut map) = maps.get_mut(entity) else {
                return false;
            };
            if !map.grid().is_prepared() {
                let steps = usage.left().saturating_sub(reserve);
                usage.spend(map.bypass_change_detection().grid_mut().prepare(steps));
            }
            true
        });
        usage.time += began.elapsed();
    }
}

pub(super) fn prepare_with_spare(
    maps: Query<&mut NavMap>,
    mut to_prepare: ResMut<MapsToPrepare>,
    mut usage: ResMut<BudgetUsage>,
) {
    // Nobody is waiting for it, so it need not make a tick as long as searches may.
    let reserve = usage.budget / 2;
    to_prepare.prepare(maps, &mut usage, reserve);
}

/// A backlog leaves nothing spare, yet it is what gains most from preparation. So that gets a quarter.
pub(super) fn prepare_for_backlog(
    maps: Query<&mut NavMap>,
    scheduler: Res<Scheduler>,
    mut to_prepare: ResMut<MapsToPrepare>,
    mut usage: ResMut<BudgetUsage>,
) {
    if scheduler.has_backlog() {
        let reserve = usage.left() - usage.left() / 4;
        to_prepare.prepare(maps, &mut usage, reserve);
    }
}
