//! After an edit, checks every path, with a limit on the cells checked per tick. It cuts short the paths that are
//! broken. It requests a review for characters that missed their target, or that take short cuts.
//!
//! Correct movement does not depend on this check, because a character also checks each segment as it enters it.

use bevy::prelude::*;
use tilepath::{NavPos, SearchOptions};

use super::dirty::DirtyList;
use crate::components::{
    Carry, Corridor, Exemptions, Ids, OnMap, OrderEvent, OrderState, Path, Pathfinder,
    PathfindingPaused, Planner, TakeShortcuts, TargetPos, Via,
};
use crate::map::{MapLookup, NavMap};
use crate::search::{Lockstep, SearchBudget};

/// Skipping this many untouched cells costs as much as one search step.
const TILES_PER_STEP: usize = 8;
/// The minimum work per tick, in cells, however small the budget is.
const LEAST_WORK: usize = 4096;

/// The characters that the current round has not checked yet. The next character is last in the list.
#[derive(Resource, Default)]
pub(crate) struct Validation(Vec<Entity>);

impl Path {
    /// A path with a pending search is about to be replaced, and a path with no outcome has no route to check.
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
    (mut round, mut carry): (ResMut<Validation>, ResMut<Carry>),
    (budget, lockstep): (Res<SearchBudget>, Option<Res<Lockstep>>),
    mut dirty: ResMut<DirtyList>,
    ids: Ids,
) {
    if !carry.needs_validation {
        return;
    }
    let maps = MapLookup::new(maps);
    let due = |path: &Path, on_map: Option<&OnMap>| {
        let found = maps.find(on_map).filter(|_| path.needs_validation())?;
        (path.corridor.validated() < found.map.changes.edited).then_some(found.map)
    };
    let is_new_round = round.0.is_empty();
    if is_new_round {
        let due = characters.iter().filter(|own| due(own.1, own.5).is_some());
        round.0 = due.map(|own| own.0).collect();
        ids.sort(&mut round.0);
        round.0.reverse();
    }
    // The queue is not saved, so a lockstep game finishes each round within one tick.
    let allowed = match lockstep {
        Some(_) => usize::MAX,
        None => (budget.steps_per_tick as usize)
            .saturating_mul(TILES_PER_STEP)
            .max(LEAST_WORK),
    };
    let mut work = 0;
    while work < allowed
        && let Some(entity) = round.0.pop()
    {
        if let Ok((_, path, planner, pathfinder, exemptions, on_map, takes_shortcuts)) =
            characters.get_mut(entity)
            && let Some(map) = due(&path, on_map)
        {
            if takes_shortcuts || path.state().missed_target() {
                dirty.insert(entity);
            }
            work += TILES_PER_STEP + validate(path, planner, map, exemptions.options(pathfinder));
        }
    }
    // A round that has taken several ticks may have missed an edit.
    carry.needs_validation = !is_new_round || !round.0.is_empty();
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
        // `touched` covers only the cells round the end of a step, which is enough only for a single step of a one-cell
        // character.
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
