//! Reviews a character's order. This is the only place that requests a search.

use bevy::ecs::archetype::Archetypes;
use bevy::ecs::component::ComponentIdFor;
use bevy::ecs::entity::Entities;
use bevy::ecs::query::QueryData;
use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use tilepath::RouteOutcome;

use super::dirty::DirtyList;
use super::replan::{Replan, Situation, is_restored};
use super::targets::{self, Goal, Targets};
use super::validate::Validation;
use crate::components::{
    GiveWay, Hold, MovingBehaviour, NavFloor, OnMap, OrderEvent, Path, Pathfinder,
    PathfindingPaused, Planner, StaleStatuses, TargetPos, Timestamp,
};
use crate::log_once::LogOnce;
use crate::map::{MapLookup, NavMap};
use crate::search::{Join, Scheduler};

/// A map may be loading, so its absence is logged only after this many ticks.
const TICKS_BEFORE_WARNING: u32 = 128;

#[derive(QueryData)]
#[query_data(mutable)]
pub(super) struct Order {
    entity: Entity,
    planner: &'static mut Planner,
    target: &'static mut TargetPos,
    path: &'static mut Path,
    moving: &'static mut MovingBehaviour,
    pathfinder: &'static Pathfinder,
    floor: &'static NavFloor,
    on_map: Option<&'static OnMap>,
    paused: Has<PathfindingPaused>,
}

#[derive(SystemParam)]
pub(super) struct ReviewParams<'w, 's> {
    targets: Targets<'w, 's>,
    /// The goal of the character under review. It is kept for its memory.
    goal: Local<'s, Goal>,
    scheduler: ResMut<'w, Scheduler>,
    validation: ResMut<'w, Validation>,
    log: ResMut<'w, LogOnce>,
    entities: &'w Entities,
    archetypes: &'w Archetypes,
    nav_map: ComponentIdFor<'s, NavMap>,
}

pub(super) fn review_orders(
    mut orders: Query<Order>,
    maps: Query<(Entity, &NavMap)>,
    mut params: ReviewParams,
    mut dirty: ResMut<DirtyList>,
    mut stale: ResMut<StaleStatuses>,
) {
    let maps = MapLookup::new(maps);
    dirty.retain(|&entity| {
        stale.push(entity);
        (orders.get_mut(entity)).is_ok_and(|mut order| params.review(&mut order, &maps))
    });
}

impl ReviewParams<'_, '_> {
    /// Returns whether the character needs another review on the next tick, even if nothing of it changes.
    fn review(&mut self, order: &mut OrderItem, maps: &MapLookup) -> bool {
        self.note_restored_path(order);
        let target = order.target.bypass_change_detection();
        target.assumed_floor.get_or_insert(order.floor.0);

        let Some(found) = maps.find(order.on_map) else {
            self.wait_for_map(order, maps);
            return true;
        };
        if (order.planner.map.replace(found.entity)).is_some_and(|old| old != found.entity) {
            self.leave_map(order);
        }
        if order.paused {
            self.hold(order, Hold::Paused);
            return false;
        }
        let size = order.pathfinder.options.size();
        (self.targets).resolve(&order.target, found.map, size, &mut self.goal);
        order.planner.has_destination = self.goal.has_destination;
        match order.planner.give_way.take() {
            Some(GiveWay::StepTo(tile)) => self.goal.tiles = vec![tile],
            Some(GiveWay::Wait) if order.planner.hold.is_none() && !order.path.goal.is_empty() => {
                if !order.path.state().is_searching() {
                    self.scheduler.cancel(order.entity);
                }
                return true;
            }
            _ => {}
        }
        let situation = self.situation(order, found.map);
        if !self.goal.any_exists {
            self.lose_target(order, found.map);
            return self.goal.has_entity;
        }
        self.release(order, found.map);
        if situation.is_new_order() {
            self.take_goal(order);
        }
        let backs_off = self.act(order, situation.replan());
        backs_off || self.goal.has_entity
    }

    /// Returns whether the search is put off to a later tick.
    fn act(&mut self, order: &mut OrderItem, replan: Replan) -> bool {
        let entity = order.entity;
        if matches!(replan, Replan::No | Replan::Restart) {
            self.scheduler.cancel(entity);
        }
        if matches!(replan, Replan::Search | Replan::Restart) && !order.path.state().is_searching()
        {
            order.path.handle(OrderEvent::Replan);
        }
        let backs_off = replan != Replan::No && order.planner.backoff.tick();
        if replan != Replan::No && !backs_off {
            self.scheduler
                .request(entity, order.pathfinder.steps_per_tick);
        }
        backs_off
    }

    /// Compares the order with that of the last review, and remembers it for the next.
    fn situation(&self, order: &mut OrderItem, map: &NavMap) -> Situation {
        let (planner, pathfinder, path) = (&mut *order.planner, order.pathfinder, &*order.path);
        let approaches = std::mem::replace(&mut planner.approaches, self.goal.approaches);
        let recorded = std::mem::replace(&mut planner.record_visited, pathfinder.record_visited);
        let is_first = planner.options.is_none();
        let same_options = planner.options.as_deref() == Some(&pathfinder.options);
        if !same_options {
            planner.options = Some(Box::new(pathfinder.options.clone()));
        }
        let had_steps = std::mem::replace(&mut planner.has_steps, pathfinder.steps_per_tick > 0);
        let is_mended = path.state().outcome() == Some(RouteOutcome::InvalidOptions)
            && planner.has_steps
            && !had_steps;
        let is_elsewhere = || {
            let view = map.floor_view(order.floor.0, &pathfinder.options);
            path.tiles().last() != Some(&view.transform.tile(self.position(order.entity, map)))
        };
        Situation {
            state: path.state(),
            has_tiles_left: path.has_tiles_left(),
            goal_changed: path.goal != self.goal.tiles,
            target_inserted: std::mem::take(&mut planner.target_inserted),
            options_changed: !is_first
                && (!same_options
                    || is_mended
                    || approaches != planner.approaches
                    || pathfinder.record_visited && !recorded),
            resumed_elsewhere: planner.hold == Some(Hold::Paused) && is_elsewhere(),
            map_opened: path.searched < map.changes.opened,
        }
    }

    /// All that was known of the path before a load or a rollback is void.
    fn note_restored_path(&mut self, order: &mut OrderItem) {
        if is_restored(&order.planner, &order.target, &order.path) {
            *order.planner = Planner::default();
            order.path.validated = Timestamp::default();
            self.scheduler.cancel(order.entity);
        }
        order.planner.path_inserted = false;
    }

    fn hold(&mut self, order: &mut OrderItem, hold: Hold) {
        order.planner.hold = Some(hold);
        self.scheduler.cancel(order.entity);
    }

    /// Ends any hold. One that was walking finds out as it moves whether it is still on its path.
    fn release(&mut self, order: &mut OrderItem, map: &NavMap) {
        if order.planner.hold.take() == Some(Hold::Paused) {
            order.moving.steering = None;
        }
        // Validation passes over those that are paused, disabled or not loaded yet.
        if order.path.validated < map.changes.edited && order.path.needs_validation() {
            self.validation.request_round();
        }
    }

    /// A path means nothing on another map.
    fn leave_map(&mut self, order: &mut OrderItem) {
        *order.path = Path::default();
        order.moving.velocity = Vec2::ZERO;
        self.scheduler.cancel(order.entity);
    }

    /// The path is kept for as long as its map may come back, as one that is disabled does.
    fn wait_for_map(&mut self, order: &mut OrderItem, maps: &MapLookup) {
        if (order.planner.map)
            .take_if(|map| !self.is_map(*map))
            .is_some()
        {
            order.planner.ticks_without_map = TICKS_BEFORE_WARNING;
            self.leave_map(order);
        }
        if order.planner.hold != Some(Hold::NoMap) {
            order.path.set_changed();
        }
        self.hold(order, Hold::NoMap);
        let (cause, may_pass) = maps.explain(order.on_map);
        let waited = &mut order.planner.ticks_without_map;
        *waited = waited.saturating_add(1);
        if !may_pass || *waited > TICKS_BEFORE_WARNING {
            let entity = order.entity;
            (self.log).warn(cause, format_args!("{entity} cannot walk, as {cause}"));
        }
    }

    /// Whether an entity has a `NavMap`. No query can say that of one that a game's own component disables.
    fn is_map(&self, entity: Entity) -> bool {
        let location = self.entities.get_spawned(entity);
        location.is_ok_and(|at| self.archetypes[at.archetype_id].contains(self.nav_map.get()))
    }

    fn take_goal(&mut self, order: &mut OrderItem) {
        if order.path.goal != self.goal.tiles {
            let (old, new) = (&mut order.path.goal, &self.goal.tiles);
            self.scheduler.retarget(order.entity, old, new);
            old.clone_from(new);
        }
        order.planner.backoff = default();
        if order.moving.is_steering() {
            order.moving.steering = None;
        }
    }

    fn lose_target(&mut self, order: &mut OrderItem, map: &NavMap) {
        if !order.path.goal.is_empty() {
            let view = map.floor_view(order.floor.0, &order.pathfinder.options);
            let join = Join::new(view, self.position(order.entity, map), &order.moving);
            let path = &mut *order.path;
            if path.has_tiles_left() {
                join.stop(path);
            }
            path.goal.clear();
            path.handle(OrderEvent::TargetLost);
        }
        if order.planner.hold != Some(Hold::NoTarget) {
            let ((kind, cause), entity) = (targets::explain(&order.target, map), order.entity);
            (self.log).warn(kind, format_args!("{entity} has nowhere to go, as {cause}"));
            // One that was paused on its way to a centre must be woken.
            order.path.set_changed();
        }
        self.hold(order, Hold::NoTarget);
    }

    fn position(&self, entity: Entity, map: &NavMap) -> Vec2 {
        (self.targets.transforms.position(entity, map)).unwrap_or(Vec2::NAN)
    }
}
