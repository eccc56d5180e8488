//! After an edit, goes round all paths, a bounded number of tiles a tick. It cuts short those that are broken,
//! and has those that missed their target, or take short cuts, reviewed.
//!
//! Nobody's safety waits on it: a character checks each segment as it enters it.

use bevy::prelude::*;
use tilepath::{NavPos, SearchOptions};

use super::dirty::DirtyList;
use crate::components::{
    Corridor, Exemptions, OnMap, OrderEvent, OrderState, Path, Pathfinder, PathfindingPaused,
    Planner, TakeShortcuts, TargetPos, Timestamp, Via,
};
use crate::map::{MapLookup, NavMap};
use crate::search::SearchBudget;

/// Passing over an untouched tile costs this much less than a step of a search.
const TILES_PER_STEP: usize = 8;
/// The work of a tick, in tiles, however small the budget.
const LEAST_WORK: usize = 4096;

#[derive(Resource, Default)]
pub(crate) struct Validation {
    /// The number of characters that this round has passed.
    cursor: usize,
    /// The last edit of any map when it began.
    edited: Timestamp,
    /// Whether another round is needed even with no more edits.
    again: bool,
}

impl Validation {
    /// For a path that the last round may have missed.
    pub(super) fn request_round(&mut self) {
        self.again = true;
    }
}

impl Path {
    /// One that is being searched for again is about to be replaced, and one with no outcome has no route to check.
    pub(super) fn needs_validation(&self) -> bool {
        !self.state().is_searching() && self.state().outcome().is_some()
    }
}

type Validated = (
    Entity,
    &'static mut Path,
    &'static Planner,
    &'static Pathfinder,
    &'static Exemptions,
    Option<&'static OnMap>,
    Has<TakeShortcuts>,
);

pub(super) fn validate_paths(
    mut characters: Query<Validated, (With<TargetPos>, Without<PathfindingPaused>)>,
    maps: Query<(Entity, &NavMap)>,
    mut round: ResMut<Validation>,
    mut dirty: ResMut<DirtyList>,
    budget: Res<SearchBudget>,
) {
    if round.cursor == 0 {
        let edits = maps.iter().map(|(_, map)| map.changes.edited);
        let edited = edits.max().unwrap_or_default();
        if edited == round.edited && !round.again {
            return;
        }
        (round.edited, round.again) = (edited, false);
    }
    let maps = MapLookup::new(maps);
    let allowed = (budget.steps_per_tick as usize).saturating_mul(TILES_PER_STEP);
    let mut work = 0;
    let rest = characters.iter_mut().enumerate().skip(round.cursor);
    for (index, (entity, path, planner, pathfinder, exemptions, on_map, takes_shortcuts)) in rest {
        if work >= allowed.max(LEAST_WORK) {
            // Characters may change places before the next tick.
            (round.cursor, round.again) = (index, true);
            return;
        }
        if let Some(found) = maps.find(on_map)
            && path.corridor.validated() < found.map.changes.edited
            && path.needs_validation()
        {
            if takes_shortcuts || path.state().missed_target() {
                dirty.insert(entity);
            }
            work +=
                TILES_PER_STEP + validate(path, planner, found.map, exemptions.options(pathfinder));
        }
    }
    round.cursor = 0;
}

/// Cuts a path short before the first segment that is broken, and returns the work that it took.
fn validate(
    mut path: Mut<Path>,
    planner: &Planner,
    map: &NavMap,
    options: &SearchOptions,
) -> usize {
    let since = path.corridor.validated();
    (path.bypass_change_detection().corridor).set_validated(map.changes.edited);
    match path.state() {
        OrderState::Following(_) => {}
        OrderState::Arrived(_) => return lead_back(path, planner, map, options),
        _ => return 0,
    }
    let (mut from, mut work) = (path.corridor.cursor(), 0);
    loop {
        let (corridor, to) = (&path.corridor, path.corridor.after(from));
        let Some(&end) = corridor.tiles().get(to) else {
            return work;
        };
        work += to - from;
        // Only a step of one cell depends on nothing but the cells round its end.
        let is_single_step = to == from + 1 && corridor.via(to) == Via::Step && options.size() == 1;
        if !is_single_step || map.changes.touched(end, since) {
            work += TILES_PER_STEP;
            if !is_open(corridor, corridor.tiles()[from], to, map, options) {
                path.corridor.truncate(from + 1);
                path.handle(OrderEvent::PathLost);
                return work;
            }
        }
        from = to;
    }
}

/// Sends a character back to its target, if it has walked out of something that was built there and is now gone.
fn lead_back(
    mut path: Mut<Path>,
    planner: &Planner,
    map: &NavMap,
    options: &SearchOptions,
) -> usize {
    let (corridor, is_target) = (&path.corridor, |tile: Option<&NavPos>| {
        tile.is_some_and(|&tile| planner.is_met(&path.goal, tile, map.grid(), options))
    });
    if !is_target(corridor.tiles().first()) || is_target(corridor.tiles().last()) {
        return 0;
    }
    let walked = &corridor.tiles()[..corridor.tiles().len().min(corridor.cursor() + 1)];
    let back: Vec<_> = walked.iter().rev().copied().collect();
    if back
        .windows(2)
        .all(|step| map.grid().step_weight(step[0], step[1], options).is_some())
    {
        path.corridor.truncate(back.len());
        back[1..]
            .iter()
            .for_each(|&tile| path.corridor.push((tile, false)));
    }
    back.len() * TILES_PER_STEP
}

fn is_open(
    corridor: &Corridor,
    from: NavPos,
    index: usize,
    map: &NavMap,
    options: &SearchOptions,
) -> bool {
    let (grid, to) = (map.grid(), corridor.tiles()[index]);
    match corridor.via(index) {
        Via::Link => grid.link_weight(from, to, options).is_some(),
        _ if corridor.is_line(index) => grid.line_of_sight(from, to, options),
        _ => grid.step_weight(from, to, options).is_some(),
    }
}
