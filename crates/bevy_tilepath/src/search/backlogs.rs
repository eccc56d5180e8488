//! Brings maps' tables up to date with their edits, a slice at a time. Searches on a map wait until that is done.

use bevy::ecs::entity::{EntityHashMap, EntityHashSet};
use bevy::platform::time::Instant;
use bevy::prelude::*;
use tilepath::{NavGrid, Revision};

use super::budget::BudgetUsage;
use crate::components::Ids;
use crate::map::NavMap;

/// The steps that all maps share in a tick, beside the budget, or as many as that if it is larger.
const MIN_STEPS: u32 = 16_384;
/// Edits that come within this many ticks of the last are a stream.
const STREAM_TICKS: u32 = 16;
/// A map that has been behind for this many ticks gets twice the steps, so that no edits keep it behind for ever.
const DOUBLING_TICKS: u32 = 128;

#[derive(Resource, Default)]
pub(super) struct Backlogs {
    maps: EntityHashMap<Backlog>,
    behind: EntityHashSet,
    tick: u32,
}

#[derive(Default)]
struct Backlog {
    seen: Option<Revision>,
    /// The steps that the last tick left.
    left: u32,
    /// The last tick that brought work, and how much.
    arrival: (u32, u32),
    ticks_behind: u32,
}

impl Backlogs {
    pub(super) fn holds_back(&self, map: Entity) -> bool {
        self.behind.contains(&map)
    }

    pub(super) fn holds_back_any(&self) -> bool {
        !self.behind.is_empty()
    }
}

impl Backlog {
    /// Takes about `steps` steps, and more to keep pace with a stream of edits. Returns how many it took.
    fn work_off(&mut self, grid: &NavGrid, steps: u32, tick: u32) -> u32 {
        match self.seen.replace(grid.revision()) {
            // Whatever made the map has already spread over ticks what is too much for one.
            None => return grid.catch_up(u32::MAX),
            Some(seen) if seen == grid.revision() && self.left == 0 => return 0,
            Some(_) => {}
        }
        let arrived = grid.backlog().saturating_sub(self.left);
        let (then, before) = self.arrival;
        let stream = if tick.wrapping_sub(then) <= STREAM_TICKS {
            arrived.min(before)
        } else {
            0
        };
        if arrived > 0 {
            self.arrival = (tick, arrived);
        }
        let doublings = (self.ticks_behind / DOUBLING_TICKS).min(8);
        let taken = grid.catch_up(
            steps
                .saturating_mul(1 << doublings)
                .saturating_add(stream.saturating_mul(2)),
        );
        self.left = grid.backlog();
        self.ticks_behind = if self.left > 0 {
            self.ticks_behind + 1
        } else {
            0
        };
        taken
    }
}

pub(super) fn catch_up(
    maps: Query<(Entity, &NavMap)>,
    ids: Ids,
    mut backlogs: ResMut<Backlogs>,
    mut usage: ResMut<BudgetUsage>,
) {
    let (began, backlogs) = (Instant::now(), &mut *backlogs);
    backlogs.tick = backlogs.tick.wrapping_add(1);
    if backlogs.maps.len() > maps.count() {
        backlogs.maps.retain(|&map, _| maps.contains(map));
    }
    // Those that were behind keep a share, so that no other map's edits starve them.
    let all = usage.budget.max(MIN_STEPS);
    let share = all / backlogs.behind.len().max(1) as u32;
    let (behind, mut taken) = (std::mem::take(&mut backlogs.behind), 0_u32);
    let mut maps: Vec<_> = maps.iter().collect();
    maps.sort_by_key(|&(entity, _)| ids.of(entity));
    for (entity, map) in maps {
        let steps = if behind.contains(&entity) {
            share
        } else {
            all.saturating_sub(taken)
        };
        let backlog = backlogs.maps.entry(entity).or_default();
        taken = taken.saturating_add(backlog.work_off(map.grid(), steps, backlogs.tick));
        if backlog.left > 0 {
            backlogs.behind.insert(entity);
        }
    }
    usage.time += began.elapsed();
}
