//! Reviews a character's order, and asks for the search that it is owed.

use bevy::ecs::query::QueryData;
use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use tilepath::RouteOutcome;

use super::aims::{self, Aims, Goal};
use super::due::Due;
use super::watch::Watch;
use crate::character::{Alert, Phase, Stance, Walker};
use crate::map::{Atlas, Sheet, Stamp};
use crate::problems::Problems;
use crate::search::Queue;
use crate::{
    MovingBehaviour, NavFloor, NavMap, OnMap, Path, PathState, PathStatus, Pathfinder,
    PathfindingPaused, TargetPos,
};

/// A map may be loading, so its absence is logged only after this many ticks.
const PATIENCE: u32 = 128;

#[derive(QueryData)]
#[query_data(mutable)]
pub(super) struct Character {
    entity: Entity,
    walker: &'static mut Walker,
    alert: &'static mut Alert,
    target: &'static mut TargetPos,
    path: &'static mut Path,
    status: &'static mut PathStatus,
    moving: &'static mut MovingBehaviour,
    pathfinder: Ref<'static, Pathfinder>,
    floor: &'static NavFloor,
    on_map: Option<&'static OnMap>,
    paused: Has<PathfindingPaused>,
}

#[derive(SystemParam)]
pub(super) struct Desk<'w, 's> {
    aims: Aims<'w, 's>,
    goal: Local<'s, Goal>,
    queue: ResMut<'w, Queue>,
    watch: ResMut<'w, Watch>,
    problems: ResMut<'w, Problems>,
}

pub(super) fn take_orders(
    mut characters: Query<Character>,
    maps: Query<(Entity, &NavMap)>,
    mut desk: Desk,
    mut due: ResMut<Due>,
) {
    let atlas = Atlas::new(maps);
    for (entity, was_hidden) in due.characters.drain(..) {
        let Ok(mut character) = characters.get_mut(entity) else {
            continue;
        };
        character.walker.retuned |= was_hidden || character.pathfinder.is_changed();
        if was_hidden {
            // Changes made while it was disabled have gone unseen.
            character.path.set_changed();
            desk.watch.look_again();
        }
        let sheet = atlas.find(character.on_map);
        desk.review(&mut character, sheet, &atlas);
    }
}

impl CharacterItem<'_, '_> {
    /// Whether its way of searching differs from that at the last review.
    fn note_method(&mut self) -> bool {
        let (walker, pathfinder) = (&mut *self.walker, &*self.pathfinder);
        let retuned = std::mem::take(&mut walker.retuned);
        let records = std::mem::replace(&mut walker.records, pathfinder.record_visited);
        let Some(options) = &mut walker.options else {
            walker.options = Some(Box::new(pathfinder.options.clone()));
            return false;
        };
        if !retuned {
            return false;
        }
        let differs = **options != pathfinder.options;
        if differs {
            (**options).clone_from(&pathfinder.options);
        }
        differs
            || pathfinder.record_visited && !records
            || self.path.outcome == Some(RouteOutcome::InvalidOptions)
                && pathfinder.steps_per_tick > 0
    }

    /// Whether an order for the tiles of the last one is a new order.
    fn is_done(&self) -> bool {
        matches!(self.path.phase, Phase::Ended | Phase::Cleared) || self.path.has_failed()
    }

    fn stop_steering(&mut self) {
        if self.moving.is_steering() {
            self.moving.steering = None;
        }
    }
}

impl Desk<'_, '_> {
    fn review(&mut self, character: &mut CharacterItem, sheet: Option<&Sheet>, atlas: &Atlas) {
        // Only a copy of an order that has been seen before comes with its floor.
        let restored =
            character.walker.options.is_none() && character.target.assumed_floor.is_some();
        character.walker.ordered &= !restored || character.path.phase == Phase::Unplanned;
        let target = character.target.bypass_change_detection();
        target.assumed_floor.get_or_insert(character.floor.0);

        character.alert.restless = false;
        self.note_map(character, sheet);
        let held = match sheet {
            None => Some(self.wait_for_map(character, atlas)),
            Some(_) if character.paused => Some(PathState::Paused),
            Some(sheet) => self.read_order(character, sheet.map),
        };
        let alert = &mut *character.alert;
        (alert.paused, alert.named_map) = (character.paused, character.on_map.is_some());
        alert.restless |= sheet.is_none();
        if held.is_some() || !sheet.is_some_and(|sheet| character.path.needs_search(sheet.map)) {
            self.queue.cancel(character.entity);
        } else if character.walker.setbacks.hesitates() {
            alert.restless = true;
        } else {
            self.queue.ask(character.entity);
        }
        let status = match held {
            Some(state) => PathStatus {
                state,
                searching: false,
            },
            None => character
                .status
                .along(&character.path, self.queue.has(character.entity)),
        };
        character.status.set_if_neq(status);
    }

    /// A path means nothing on another map.
    fn note_map(&mut self, character: &mut CharacterItem, sheet: Option<&Sheet>) {
        let (walker, map) = (&mut *character.walker, sheet.map(|sheet| sheet.entity));
        let old = std::mem::replace(&mut walker.map, map);
        if old.is_some() && old != map {
            walker.ticks_without_map = PATIENCE;
            *character.path = Path::default();
            character.moving.velocity = Vec2::ZERO;
            self.queue.cancel(character.entity);
        }
        if character.path.outcome.is_some() && character.path.verified == Stamp::default() {
            self.watch.look_again();
        }
    }

    fn wait_for_map(&mut self, character: &mut CharacterItem, atlas: &Atlas) -> PathState {
        let (cause, may_pass) = atlas.explain(character.on_map);
        let waited = &mut character.walker.ticks_without_map;
        *waited = waited.saturating_add(1);
        if !may_pass || *waited > PATIENCE {
            let entity = character.entity;
            self.problems
                .warn(cause, format_args!("{entity} cannot walk, as {cause}"));
        }
        PathState::NoMap
    }

    /// Marks the path stale if the order calls for a search. It returns what holds the character up, if anything.
    fn read_order(&mut self, character: &mut CharacterItem, map: &NavMap) -> Option<PathState> {
        let size = character.pathfinder.options.size();
        self.aims
            .resolve(&character.target, map, size, &mut self.goal);
        let (goal, walker) = (&*self.goal, &mut *character.walker);
        let ordered = std::mem::take(&mut walker.ordered);
        let approach_differs =
            std::mem::replace(&mut walker.approaches, goal.approaches) != goal.approaches;
        character.alert.restless = goal.follows;
        character.alert.by_name = goal.by_name;
        let method_differs =
            character.note_method() || approach_differs && !character.path.goal.is_empty();
        if !goal.any_exists {
            return Some(self.lose_target(character, map));
        }
        if character.alert.paused {
            self.resume(character, map);
        }
        if character.path.goal != self.goal.tiles || ordered && character.is_done() {
            self.take_goal(character);
        }
        let path = &character.path;
        let arrived = path.phase == Phase::Ended && !path.fell_short() && !path.stale;
        if method_differs && !arrived && path.phase != Phase::Cleared {
            character.path.owe_search();
            self.queue.restart(character.entity);
        }
        None
    }

    fn take_goal(&mut self, character: &mut CharacterItem) {
        if character.path.goal != self.goal.tiles {
            let (old, new) = (&mut character.path.goal, &self.goal.tiles);
            self.queue.retarget(character.entity, old, new);
            old.clone_from(new);
        }
        character.walker.setbacks = default();
        character.path.owe_search();
        character.stop_steering();
    }

    /// One that was walking finds out as it moves whether it is still on its path.
    fn resume(&mut self, character: &mut CharacterItem, map: &NavMap) {
        character.stop_steering();
        self.watch.look_again();
        let ground = map.ground(character.floor.0, &character.pathfinder.options);
        let here = ground.frame.tile(self.position(character.entity));
        let path = &character.path;
        if path.phase == Phase::Ended && path.tiles().last() != Some(&here) {
            character.path.owe_search();
        }
    }

    fn lose_target(&mut self, character: &mut CharacterItem, map: &NavMap) -> PathState {
        if !character.path.goal.is_empty() {
            let ground = map.ground(character.floor.0, &character.pathfinder.options);
            let stance = Stance::new(ground, self.position(character.entity), &character.moving);
            let path = &mut *character.path;
            if path.phase == Phase::Following {
                stance.halt(path);
            }
            (path.goal, path.outcome, path.stale) = (Vec::new(), None, false);
        }
        if character.status.state != PathState::NoTarget {
            let ((kind, cause), entity) = (aims::explain(&character.target, map), character.entity);
            self.problems
                .warn(kind, format_args!("{entity} has nowhere to go, as {cause}"));
        }
        PathState::NoTarget
    }

    fn position(&self, entity: Entity) -> Vec2 {
        self.aims.places.position(entity).unwrap_or(Vec2::NAN)
    }
}
