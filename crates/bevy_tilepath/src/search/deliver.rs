//! The characters as searches meet them: what they ask for, and how an answer becomes their path.

use std::borrow::Cow;

use bevy::ecs::query::QueryData;
use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use tilepath::{NavPos, Route, RouteOutcome, Search, SearchOptions};

use super::budget::Tally;
use super::job::{Brief, Job};
use super::queue::Queue;
use crate::character::{Effort, Phase, Stance, Walker};
use crate::events::Herald;
use crate::map::{Atlas, NOWHERE, Places, Sheet};
use crate::problems::Problems;
use crate::{ComputedPath, MovingBehaviour, NavFloor, NavMap, OnMap, Path, PathStatus, Pathfinder};

/// Listing this many tiles of a route takes as long as one step of a search.
const TILES_PER_STEP: usize = 16;
/// The cells round a character that are searched for a way on to its new route, and in a tick that is overdrawn.
const JOIN_STEPS: u32 = 512;
const HASTY_JOIN_STEPS: u32 = 32;

#[derive(QueryData)]
#[query_data(mutable)]
struct Character {
    path: &'static mut Path,
    status: &'static mut PathStatus,
    walker: &'static mut Walker,
    pathfinder: &'static Pathfinder,
    moving: &'static MovingBehaviour,
    floor: &'static NavFloor,
    on_map: Option<&'static OnMap>,
}

#[derive(SystemParam)]
pub(super) struct Clients<'w, 's> {
    characters: Query<'w, 's, Character>,
    places: Places<'w, 's>,
    herald: Herald<'w, 's, ComputedPath>,
    problems: ResMut<'w, Problems>,
}

/// A character on a map, to read.
pub(super) struct Client<'a, 'm> {
    pub(super) pathfinder: &'a Pathfinder,
    pub(super) sheet: Sheet<'m>,
    goal: &'a [NavPos],
    approaches: bool,
    from: NavPos,
}

impl Client<'_, '_> {
    pub(super) fn brief(&self) -> Brief {
        Brief {
            from: self.from,
            goal: self.goal.to_vec(),
            edited: self.sheet.map.changes.edited,
        }
    }

    pub(super) fn tile(&self) -> NavPos {
        self.from
    }

    pub(super) fn options(&self) -> Cow<'_, SearchOptions> {
        let options = &self.pathfinder.options;
        if self.approaches {
            Cow::Owned(options.clone().with_nearest(true))
        } else {
            Cow::Borrowed(options)
        }
    }
}

impl Clients<'_, '_> {
    /// `None` if it is gone, disabled or has no map.
    pub(super) fn get<'m>(&self, entity: Entity, atlas: &Atlas<'m>) -> Option<Client<'_, 'm>> {
        let character = self.characters.get(entity).ok()?;
        let sheet = *atlas.find(character.on_map)?;
        let ground = sheet
            .map
            .ground(character.floor.0, &character.pathfinder.options);
        Some(Client {
            pathfinder: character.pathfinder,
            sheet,
            goal: &character.path.goal,
            approaches: character.walker.approaches,
            from: ground.frame.tile(self.places.position(entity)?),
        })
    }

    /// Its own steps a tick.
    pub(super) fn ceiling(&self, entity: Entity) -> u32 {
        let character = self.characters.get(entity);
        character.map_or(0, |character| character.pathfinder.steps_per_tick)
    }

    /// A second try after an edit shows only if it outlasts its first slice.
    pub(super) fn show_searching(&mut self, entity: Entity) {
        if let Ok(mut character) = self.characters.get_mut(entity)
            && !character.status.searching
        {
            character.status.searching = true;
        }
    }

    /// Copies the cells that a search has visited, if the character keeps them.
    pub(super) fn show_visited(&mut self, entity: Entity, search: &Search, taken: u32) {
        let Ok(mut character) = self.characters.get_mut(entity) else {
            return;
        };
        let (shown, visited) = (&character.path.visited, search.visited());
        if shown.is_empty() && visited.is_empty() {
            return;
        }
        let goes_on =
            search.steps() > taken && visited.get(shown.len().wrapping_sub(1)) == shown.last();
        let kept = if goes_on { shown.len() } else { 0 };
        let shown = &mut character.path.visited;
        shown.truncate(kept);
        shown.extend(&visited[kept..]);
    }

    /// Ends the job of a character that allows itself no steps.
    pub(super) fn refuse(&mut self, job: Job, queue: &mut Queue, tally: &mut Tally, atlas: &Atlas) {
        let entity = job.ticket.entity;
        let message =
            format_args!("{entity} cannot search: raise `Pathfinder::steps_per_tick` above 0");
        self.problems.warn("no steps", message);
        let report = report(&job, queue, RouteOutcome::InvalidOptions);
        self.replace_path(job, report, Path::default(), queue, tally, atlas);
    }

    pub(super) fn deliver(
        &mut self,
        job: Job,
        route: Route,
        queue: &mut Queue,
        tally: &mut Tally,
        atlas: &Atlas,
    ) {
        let length = route.tiles().len();
        let report = ComputedPath {
            length,
            total_weight: route.total_weight(),
            floor_changes: route.floor_changes(),
            target_index: route.target_index(),
            steps: route.steps(),
            ..report(&job, queue, route.outcome())
        };
        self.replace_path(job, report, Path::along(route), queue, tally, atlas);
        tally.searches += 1;
        tally.charge((length / TILES_PER_STEP) as u32);
    }

    fn replace_path(
        &mut self,
        job: Job,
        report: ComputedPath,
        mut new: Path,
        queue: &mut Queue,
        tally: &mut Tally,
        atlas: &Atlas,
    ) {
        let entity = report.entity;
        let (Ok(mut character), Some(brief)) = (self.characters.get_mut(entity), &job.brief) else {
            return;
        };
        let (Some(sheet), Some(position)) =
            (atlas.find(character.on_map), self.places.position(entity))
        else {
            return;
        };
        let (map, options) = (sheet.map, &character.pathfinder.options);
        let stance = Stance::new(
            map.ground(character.floor.0, options),
            position,
            character.moving,
        );
        let path = &mut character.path;
        let is_answer = brief.goal == path.goal;
        (new.outcome, new.stale) = (Some(report.outcome), !is_answer);
        new.verified = map.changes.edited;
        let mut effort = joining_effort(tally);
        if is_news(path, &new) && adopt(path, new, brief.from, &stance, &mut effort) && is_answer {
            explain(&report, brief, map, options, &mut self.problems);
            self.herald.announce(report);
            if path.has_route() && options.own_obstacle().is_some() {
                let setbacks = &mut character.walker.setbacks;
                setbacks.note_route(brief.from, report.total_weight);
            }
        } else if report.outcome == RouteOutcome::GaveUp {
            // A chaser may never have an answer for where its target is by then.
            explain(&report, brief, map, options, &mut self.problems);
        }
        tally.charge(effort.taken);
        path.bypass_change_detection().tried = brief.edited;
        if path.needs_search(map) {
            queue.follow_up(&job);
        }
        let status = character.status.along(path, queue.has(entity));
        character.status.set_if_neq(status);
    }
}

fn joining_effort(tally: &Tally) -> Effort {
    Effort {
        allowed: if tally.is_overdrawn() {
            HASTY_JOIN_STEPS
        } else {
            JOIN_STEPS
        },
        taken: 0,
    }
}

/// Whether a search's result should replace a path. One that is itself stale is for an earlier goal.
fn is_news(path: &Path, new: &Path) -> bool {
    match (path.stale, new.stale) {
        _ if path.phase == Phase::Cleared => false,
        (true, true) => new.has_route(),
        (true, false) => true,
        (false, true) => false,
        (false, false) => (new.outcome, new.tiles().last()) != (path.outcome, path.tiles().last()),
    }
}

/// The report of a search that found no route.
fn report(job: &Job, queue: &Queue, outcome: RouteOutcome) -> ComputedPath {
    ComputedPath {
        entity: job.ticket.entity,
        outcome,
        length: 0,
        total_weight: 0.0,
        floor_changes: 0,
        target_index: None,
        steps: 0,
        ticks: queue.tick.wrapping_sub(job.asked).saturating_add(1),
        compute_time: job.time,
    }
}

/// Gives a character the result of a search from `start`, and says whether that holds where it now is.
/// If not, it stops, to search from where it stands.
fn adopt(
    path: &mut Path,
    mut new: Path,
    start: NavPos,
    stance: &Stance,
    effort: &mut Effort,
) -> bool {
    let holds = match new.outcome {
        _ if new.has_route() => stance.join(path, &mut new, effort),
        Some(RouteOutcome::Unreachable | RouteOutcome::GaveUp) => {
            stance.is_reached_from(start, effort)
        }
        _ => true,
    };
    if !holds {
        stance.halt(path);
        path.stale = true;
        return false;
    }
    if !new.has_route() {
        stance.halt(path);
        (path.outcome, path.verified, path.stale) = (new.outcome, new.verified, false);
        return true;
    }
    new.goal = std::mem::take(&mut path.goal);
    new.visited = std::mem::take(&mut path.visited);
    *path = new;
    true
}

/// Logs the failures that the game should mend. A target that is blocked or cut off is part of play.
fn explain(
    report: &ComputedPath,
    brief: &Brief,
    map: &NavMap,
    options: &SearchOptions,
    problems: &mut Problems,
) {
    let (entity, grid) = (report.entity, map.grid());
    if let Err(error) = grid.check_options(options) {
        let message = format_args!("mend the `Pathfinder::options` of {entity}: {error}");
        problems.warn(&error.to_string(), message);
    }
    let place = |tile: Option<&NavPos>| match tile {
        Some(tile) if *tile != NOWHERE => format!("at tile {tile}, off the map"),
        _ => "at a position that is not a number, or far off the map".into(),
    };
    match report.outcome {
        RouteOutcome::GaveUp => problems.warn(
            "gave up",
            format_args!(
                "the search of {entity} gave up after {} steps: use `Pathfinder::optimal()`, or raise `max_steps` \
                 with `SearchOptions::with_max_steps`",
                options.max_steps().unwrap_or(report.steps)
            ),
        ),
        RouteOutcome::OutOfBounds if grid.contains(brief.from) => problems.warn(
            "target off the map",
            format_args!("the target of {entity} is {}: give it a `TargetPos` on the map", place(brief.goal.first())),
        ),
        RouteOutcome::OutOfBounds => problems.warn(
            "start off the map",
            format_args!("{entity} is {}: put its `Transform` and `NavFloor` on the map", place(Some(&brief.from))),
        ),
        _ => {}
    }
}
