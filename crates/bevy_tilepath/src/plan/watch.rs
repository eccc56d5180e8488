//! After an edit, goes round all paths, a bounded number of tiles a tick. It cuts short those that are broken,
//! and gives those that fell short another try.
//!
//! Nobody's safety waits on it: a character checks each leg as it walks it.

use bevy::prelude::*;
use tilepath::{NavPos, SearchOptions};

use crate::character::{Phase, Via};
use crate::map::{Atlas, Stamp};
use crate::search::Queue;
use crate::{NavMap, OnMap, Path, Pathfinder, PathfindingPaused, SearchBudget, TargetPos};

/// Passing over an untouched tile costs this much less than a step of a search.
const TILES_PER_STEP: usize = 8;
/// The work of a tick, in tiles, however small the budget.
const LEAST_WORK: usize = 4096;

#[derive(Resource, Default)]
pub(super) struct Watch {
    /// The number of characters that this round has passed.
    cursor: usize,
    /// The last edit of any map when it began.
    edited: Stamp,
    /// Whether another round is owed even with no more edits.
    again: bool,
}

impl Watch {
    /// For a path that the last round may have missed.
    pub(super) fn look_again(&mut self) {
        self.again = true;
    }
}

type Watched = (
    Entity,
    &'static mut Path,
    &'static Pathfinder,
    Option<&'static OnMap>,
);

pub(super) fn watch_paths(
    mut characters: Query<Watched, (With<TargetPos>, Without<PathfindingPaused>)>,
    maps: Query<(Entity, &NavMap)>,
    mut watch: ResMut<Watch>,
    mut queue: ResMut<Queue>,
    budget: Res<SearchBudget>,
) {
    if watch.cursor == 0 {
        let edits = maps.iter().map(|(_, map)| map.changes.edited);
        let edited = edits.max().unwrap_or_default();
        if edited == watch.edited && !watch.again {
            return;
        }
        (watch.edited, watch.again) = (edited, false);
    }
    let atlas = Atlas::new(maps);
    let allowed = (budget.steps_per_tick as usize).saturating_mul(TILES_PER_STEP);
    let mut work = 0;
    let rest = characters.iter_mut().enumerate().skip(watch.cursor);
    for (index, (entity, path, pathfinder, on_map)) in rest {
        if work >= allowed.max(LEAST_WORK) {
            // Characters may change places before the next tick.
            (watch.cursor, watch.again) = (index, true);
            return;
        }
        if let Some(sheet) = atlas.find(on_map)
            && path.verified < sheet.map.changes.edited
            && !path.stale
        {
            if path.needs_search(sheet.map) {
                queue.ask(entity);
            }
            work += TILES_PER_STEP + verify(path, sheet.map, &pathfinder.options);
        }
    }
    watch.cursor = 0;
}

/// Cuts a path short before the first leg that is broken, and returns the work that it took.
fn verify(mut path: Mut<Path>, map: &NavMap, options: &SearchOptions) -> usize {
    let since = std::mem::replace(
        &mut path.bypass_change_detection().verified,
        map.changes.edited,
    );
    if path.phase != Phase::Following || !path.has_route() {
        return 0;
    }
    let (mut from, mut work) = (path.next, 0);
    loop {
        let to = path.waypoint_from(from + 1);
        let Some(&end) = path.tiles.get(to) else {
            return work;
        };
        work += to - from;
        // Only a step of one cell depends on nothing but the cells round its end.
        let is_local = to == from + 1 && path.via(to) == Via::Step && options.size() == 1;
        if !is_local || map.changes.touched(end, since) {
            work += TILES_PER_STEP;
            if !is_open(&path, path.tiles[from], to, map, options) {
                path.truncate(from + 1);
                path.stale = true;
                return work;
            }
        }
        from = to;
    }
}

fn is_open(path: &Path, from: NavPos, index: usize, map: &NavMap, options: &SearchOptions) -> bool {
    let (grid, to) = (map.grid(), path.tiles[index]);
    match path.via(index) {
        Via::Link => grid.link_weight(from, to, options).is_some(),
        _ if path.is_line(index) => grid.line_of_sight(from, to, options),
        _ => grid.step_weight(from, to, options).is_some(),
    }
}
