//! Connects searches to characters: reads a character's request, and turns a search result into its path.

use std::collections::VecDeque;

use bevy::ecs::query::QueryData;
use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use tilepath::{NavPos, RouteOutcome, Search, SearchOptions};

use super::budget::{BudgetUsage, MIN_SLICE};
use super::job::{Answer, Job, Request};
use super::lockstep::Lockstep;
use super::requester::Requester;
use crate::components::{
    Corridor, Exemptions, LegAnswer, MovingBehaviour, NavFloor, OnMap, OrderEvent, OrderState,
    Path, Pathfinder, Planner, Queued, StaleStatuses, Timestamp,
};
use crate::events::{AnyEvent, ComputedPath, EventBuffer};
use crate::join::Join;
use crate::log_once::LogOnce;
use crate::map::{MapLookup, NavMap, OFF_MAP, WorldTransforms};

/// Listing this many tiles of a route takes as long as one step of a search.
const TILES_PER_STEP: usize = 16;
/// The number of cells round a character that are searched for a way onto its new route. The second limit applies in a
/// tick whose budget is overdrawn.
const JOIN_STEPS: u32 = 512;
const OVERDRAWN_JOIN_STEPS: u32 = 32;
/// How many different options are remembered as checked.
const CHECKED_OPTIONS: usize = 8;

#[derive(QueryData)]
#[query_data(mutable)]
struct Recipient {
    path: &'static mut Path,
    planner: &'static mut Planner,
    pathfinder: &'static Pathfinder,
    exemptions: &'static Exemptions,
    moving: &'static MovingBehaviour,
    floor: &'static NavFloor,
    on_map: Option<&'static OnMap>,
}

#[derive(SystemParam)]
pub(super) struct Requesters<'w, 's> {
    characters: Query<'w, 's, Recipient>,
    transforms: WorldTransforms<'w, 's>,
    lockstep: Option<Res<'w, Lockstep>>,
    events: ResMut<'w, EventBuffer>,
    stale: ResMut<'w, StaleStatuses>,
    log: ResMut<'w, LogOnce>,
    /// The last options to be checked, each with its map.
    checked: Local<'s, VecDeque<(Entity, SearchOptions)>>,
}

impl Requesters<'_, '_> {
    /// Reads a character's request. It is `None` if the character is despawned or disabled, or has no map.
    pub(super) fn get<'m>(
        &self,
        entity: Entity,
        maps: &MapLookup<'m>,
    ) -> Option<Requester<'_, 'm>> {
        let character = self.characters.get(entity).ok()?;
        let found = *maps.find(character.on_map)?;
        let rules = character.exemptions.options(character.pathfinder);
        let view = found.map.floor_view(character.floor.0, rules);
        let (tile, goal, shape) = match character.planner.sought_leg() {
            Some(leg) => (leg.from, &leg.goal, &leg.shape),
            None => {
                let position = self.transforms.position(entity, found.map)?;
                (
                    view.transform.tile(position),
                    &character.path.goal,
                    &character.planner.shape,
                )
            }
        };
        Some(Requester {
            pathfinder: character.pathfinder,
            rules,
            map: found,
            tile,
            goal,
            shape: shape.as_ref(),
            is_lockstep: self.lockstep.is_some(),
            chases: character.planner.chase.is_some(),
            passed: if character.planner.sought_leg().is_some() {
                0
            } else {
                character.planner.passed
            },
        })
    }

    /// Stores a waiting request in the character's `Planner`, so that a save includes it.
    pub(super) fn note_queued(&mut self, entity: Entity, queued: Queued) {
        if let Ok(mut character) = self.characters.get_mut(entity) {
            character.planner.queued = Some(queued);
        }
    }

    pub(super) fn mark_status(&mut self, entity: Entity) {
        self.stale.push(entity);
    }

    /// Copies the cells that a search has visited, if the character keeps them.
    pub(super) fn copy_visited(&mut self, entity: Entity, search: &Search, taken: u32) {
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

    /// Has a character walk a few tiles towards its goal while it waits for its route.
    pub(super) fn set_off(&mut self, entity: Entity, mut way: Corridor, map: &NavMap) {
        let (Ok(mut character), Some(position)) = (
            self.characters.get_mut(entity),
            self.transforms.position(entity, map),
        ) else {
            return;
        };
        let view = map.floor_view(
            character.floor.0,
            character.exemptions.options(character.pathfinder),
        );
        let path = &mut character.path;
        if path.state().is_searching()
            && character.planner.sought_leg().is_none()
            && Join::moving(view, position, character.moving).take_up(&mut way, &path.corridor)
        {
            path.corridor = way;
            path.handle(OrderEvent::InterimRoute(RouteOutcome::Partial));
            self.stale.push(entity);
        }
    }

    /// Gives a character the result of its job. `route` is `None` if the job was refused because `steps_per_tick` is 0.
    pub(super) fn deliver(
        &mut self,
        job: Job,
        route: Option<Answer>,
        ticks: u32,
        usage: &mut BudgetUsage,
        maps: &MapLookup,
    ) {
        let entity = job.ticket.entity;
        let report = report(&job, route.as_ref(), ticks);
        usage.searches += u32::from(route.is_some());
        usage.charge((report.length / TILES_PER_STEP) as u32);
        self.stale.push(entity);
        let (Ok(mut character), Some(request)) = (self.characters.get_mut(entity), &job.request)
        else {
            return;
        };
        character.planner.queued = None;
        let Some(found) = maps.find(character.on_map) else {
            return;
        };
        let validated = if job.is_stale {
            Timestamp::default()
        } else {
            found.map.changes.edited
        };
        let mut new = route.map(|route| route.corridor).unwrap_or_default();
        if let Some(leg) = &mut character.planner.next_leg
            && leg.answer.is_none()
        {
            new.set_validated(validated);
            leg.answer = Some(LegAnswer {
                report,
                corridor: new,
                searched: request.edited,
            });
            return;
        }
        let Some(position) = self.transforms.position(entity, found.map) else {
            return;
        };
        let (map, mut path) = (found.map, character.path);
        let options = character.exemptions.options(character.pathfinder);
        let steps = if usage.is_overdrawn() {
            OVERDRAWN_JOIN_STEPS
        } else {
            JOIN_STEPS
        };
        let view = map.floor_view(character.floor.0, options);
        let mut join = Join::moving(view, position, character.moving).with_search(steps);
        let outcome = report.outcome;
        // A route to the target's old position also counts, if it can be extended along the target's trail.
        let chase = character.planner.chase.as_ref().filter(|_| {
            outcome == RouteOutcome::Found && new.tiles().last() == request.goal.first()
        });
        let is_answer = request.shape == character.planner.shape
            && (request.goal == path.goal
                || chase.zip(path.goal.first()).is_some_and(|(chase, &to)| {
                    chase.extend(&mut new, to, |from, to| view.can_step(from, to))
                }));
        character.planner.failed_slowly =
            outcome != RouteOutcome::Found && report.steps > MIN_SLICE;
        // A character that is already on its way to its target was only searching for a short cut.
        let is_taken = if path.state() == OrderState::Following(RouteOutcome::Found) {
            is_answer && outcome == RouteOutcome::Found && take_shortcut(&mut path, new, &mut join)
        } else {
            is_wanted(&path, &new, outcome, is_answer)
                && take_up(&mut path, new, outcome, request.from, &mut join)
        };
        usage.charge(join.steps());
        if is_taken {
            path.corridor.set_validated(validated);
            path.handle(if is_answer {
                OrderEvent::Answer(outcome)
            } else {
                OrderEvent::InterimRoute(outcome)
            });
            character.planner.is_left_over = false;
        }
        // Also log `GaveUp` for an outdated goal, because a chasing character may never get a result for its target's
        // current position.
        if is_taken && is_answer || outcome == RouteOutcome::GaveUp {
            explain(&report, &job, request, map, options, &mut self.log);
            // The check visits all of the map's tile definitions, so do it only once for characters with the same
            // options.
            let is_checked =
                |(on, known): &(Entity, SearchOptions)| *on == found.entity && known == options;
            if outcome == RouteOutcome::InvalidOptions || !self.checked.iter().any(is_checked) {
                self.checked.push_front((found.entity, options.clone()));
                self.checked.truncate(CHECKED_OPTIONS);
                if let Err(error) = map.grid().check_options(options) {
                    let message =
                        format_args!("correct the `Pathfinder::options` of {entity}: {error}");
                    self.log.warn(error.to_string(), message);
                }
            }
        }
        if is_taken && is_answer {
            self.events.push(AnyEvent::ComputedPath(report));
            if path.state().has_route() && options.own_obstacle().is_some() {
                let planner = character.planner.into_inner();
                planner
                    .backoff
                    .note_route(request.from, report.total_weight);
            }
        }
        path.bypass_change_detection().searched = request.edited;
        // A changed path gets a review, which requests the next search if it needs one.
        if path.state().is_searching() || request.edited < map.changes.opened {
            path.set_changed();
        }
    }
}

fn report(job: &Job, route: Option<&Answer>, ticks: u32) -> ComputedPath {
    let target_index = route.and_then(|route| route.target_index);
    let shape = job
        .request
        .as_ref()
        .and_then(|request| request.shape.as_ref());
    let is_obstacle = shape
        .zip(target_index)
        .is_some_and(|(shape, index)| shape.obstacles.contains(&index));
    ComputedPath {
        entity: job.ticket.entity,
        outcome: match route {
            Some(_) if is_obstacle => RouteOutcome::Partial,
            Some(route) => route.outcome,
            None => RouteOutcome::InvalidOptions,
        },
        length: route.map_or(0, |route| route.corridor.tiles().len()),
        total_weight: route.map_or(0.0, |route| route.total_weight),
        floor_changes: route.map_or(0, |route| route.floor_changes),
        target_index,
        steps: route.map_or(0, |route| route.steps),
        ticks,
        compute_time: job.time,
    }
}

/// Whether a search's result should replace a path. `is_answer` is `false` if the result is for an earlier goal.
fn is_wanted(path: &Path, new: &Corridor, outcome: RouteOutcome, is_answer: bool) -> bool {
    match path.state() {
        OrderState::Idle | OrderState::Cleared => false,
        OrderState::Searching(_) => is_answer || !new.tiles().is_empty(),
        // A retry that ends as the last search did changes nothing.
        state => {
            is_answer
                && (Some(outcome), new.tiles().last()) != (state.outcome(), path.tiles().last())
        }
    }
}

/// Gives a character the result of a search from `start`, and returns whether that result is valid at the character's
/// current position. If it is not, the character stops and searches again from there.
fn take_up(
    path: &mut Path,
    mut new: Corridor,
    outcome: RouteOutcome,
    start: NavPos,
    join: &mut Join,
) -> bool {
    let holds = match outcome {
        _ if !new.tiles().is_empty() => join.take_up(&mut new, &path.corridor),
        RouteOutcome::Unreachable | RouteOutcome::GaveUp => join.is_reached_from(start),
        _ => true,
    };
    if holds && !new.tiles().is_empty() {
        path.corridor = new;
    } else {
        join.stop(&mut path.corridor);
    }
    if !holds {
        path.handle(OrderEvent::Replan);
    }
    holds
}

/// Gives a character a new route if that is cheaper from the character's current position. The character never stops
/// for this.
fn take_shortcut(path: &mut Mut<Path>, mut new: Corridor, join: &mut Join) -> bool {
    let is_cheaper = join.take_up(&mut new, &path.corridor)
        && join.weight_left(&new) < join.weight_left(&path.corridor) - 1e-6;
    if is_cheaper {
        path.corridor = new;
    }
    is_cheaper
}

/// Logs the failures that are mistakes in the game. A blocked or unreachable target is a normal part of play, and is
/// not logged.
fn explain(
    report: &ComputedPath,
    job: &Job,
    request: &Request,
    map: &NavMap,
    options: &SearchOptions,
    log: &mut LogOnce,
) {
    let (entity, grid) = (report.entity, map.grid());
    if job.ceiling == 0 {
        let message = format_args!(
            "{entity} cannot search, because its `Pathfinder::steps_per_tick` is 0: raise it"
        );
        log.warn("no steps", message);
    }
    let place = |tile: Option<&NavPos>| match tile {
        Some(tile) if *tile != OFF_MAP => format!("at tile {tile}, which is off the map"),
        _ => {
            "on another map, far outside the character's map, or at a position that is not a number"
                .into()
        }
    };
    let may_load = |tile: &NavPos| *tile != OFF_MAP && map.changes.is_streamed(tile.floor);
    let mut ends = request.goal.iter().chain([&request.from]);
    match report.outcome {
        RouteOutcome::OutOfBounds if ends.all(|end| grid.contains(*end) || may_load(end)) => {}
        RouteOutcome::GaveUp => log.warn(
            "gave up",
            format_args!(
                "the search of {entity} gave up after {} search steps: use `Pathfinder::optimal()`, or raise `max_steps` \
                 with `SearchOptions::with_max_steps`",
                options.max_steps().unwrap_or(report.steps)
            ),
        ),
        RouteOutcome::OutOfBounds if grid.contains(request.from) => log.warn(
            "target off the map",
            format_args!("the target of {entity} is {}: give the character a `TargetPos` on the map", place(request.goal.first())),
        ),
        RouteOutcome::OutOfBounds => log.warn(
            "start off the map",
            format_args!("{entity} is {}: put its `Transform` and `NavFloor` on the map", place(Some(&request.from))),
        ),
        _ => {}
    }
}
