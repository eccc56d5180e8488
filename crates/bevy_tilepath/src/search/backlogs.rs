//! Brings maps' tables up to date with their edits, a slice at a time. Searches on a map wait until that is done.

use bevy::ecs::entity::{EntityHashMap, EntityHashSet};
use bevy::platform::time::Instant;
use bevy::prelude::*;
use tilepath::{NavGrid, Revision};

use super::budget::BudgetUsage;
use crate::map::NavMap;

/// The steps per tick that all maps share for this work, in addition to the search budget. If the budget is larger, its
/// size is used instead.
const MIN_STEPS: u32 = 16_384;
/// Edits that come within this many ticks of the previous edit count as a *stream* of edits.
const STREAM_TICKS: u32 = 16;
/// A map's steps double each time it has been behind for this many ticks, so that it catches up with any rate of edits
/// eventually.
const DOUBLING_TICKS: u32 = 128;

#[derive(Resource, Default)]
pub(super) struct Backlogs {
    maps: EntityHashMap<Backlog>,
    /// The maps whose searches wait.
    behind: EntityHashSet,
}

#[derive(Default)]
struct Backlog {
    seen: Option<Revision>,
    /// The steps of work that were still left after the last tick.
    left: u32,
    /// The last tick that brought new work, and the extra steps that it got to keep up with a stream of edits.
    stream: Option<(u32, u32)>,
    ticks_behind: u32,
    /// Whether the whole map changed again before its tables were ready. That may continue indefinitely, so the map's
    /// searches run without the tables in the meantime.
    is_outrun: bool,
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
    /// Does about `steps` steps of work. It does more to keep up with a stream of edits, but each edit raises the
    /// amount by at most `steps`, so a short burst does not cause a long tick.
    fn work_off(&mut self, grid: &NavGrid, mut steps: u32, tick: u32) {
        let mut pace = 0;
        match self.seen.replace(grid.revision()) {
            // A new map. Its source has already spread any large amount of work over several ticks.
            None => steps = u32::MAX,
            // The whole map has changed, so the work so far is lost and more steps would not have helped.
            Some(seen) if grid.changed_since(seen).is_none() => {
                (self.is_outrun, self.ticks_behind) = (self.left > 0, 0);
            }
            Some(_) if grid.backlog() > self.left => {
                let needed = (grid.backlog() - self.left).saturating_mul(2);
                let last =
                    (self.stream).filter(|&(then, _)| tick.wrapping_sub(then) <= STREAM_TICKS);
                pace = last.map_or(0, |(_, pace)| needed.min(pace.saturating_add(steps)));
                self.stream = Some((tick, pace));
            }
            Some(_) => {}
        }
        let doublings = (self.ticks_behind / DOUBLING_TICKS).min(8);
        grid.catch_up(steps.saturating_mul(1 << doublings).saturating_add(pace));
        (self.left, self.ticks_behind) = (grid.backlog(), self.ticks_behind + 1);
        if self.left == 0 {
            (self.is_outrun, self.ticks_behind) = (false, 0);
        }
    }
}

pub(super) fn catch_up(
    maps: Query<(Entity, &NavMap)>,
    mut backlogs: ResMut<Backlogs>,
    mut usage: ResMut<BudgetUsage>,
    mut tick: Local<u32>,
) {
    let (began, Backlogs { maps: all, behind }) = (Instant::now(), &mut *backlogs);
    *tick = tick.wrapping_add(1);
    all.retain(|&map, _| maps.contains(map));
    behind.clear();
    let is_due = |&(entity, map): &(Entity, &NavMap)| {
        (all.get(&entity)).is_none_or(|own| own.left > 0 || own.seen != Some(map.grid().revision()))
    };
    let due: Vec<_> = maps.iter().filter(is_due).collect();
    for &(entity, map) in &due {
        let share = usage.budget.max(MIN_STEPS).div_ceil(due.len() as u32);
        let backlog = all.entry(entity).or_default();
        backlog.work_off(map.grid(), share, *tick);
        behind.extend((backlog.left > 0 && !backlog.is_outrun).then_some(entity));
    }
    usage.time += began.elapsed();
}
