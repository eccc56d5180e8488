//! Reviews a character's order. This is the only place that requests a search.

use std::sync::Arc;

use bevy::ecs::query::QueryData;
use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use tilepath::{RouteOutcome, SearchOptions};

use super::dirty::DirtyList;
use super::replan::{Replan, Situation, is_restored};
use super::shared_goals::SharedGoals;
use super::targets::{self, Goal, Reader, Targets};
use super::way_out::Buried;
use super::waypoints::Patrols;
use crate::components::{
    Carry, Exemptions, GiveWay, GoalCheck, Hold, Ids, MovingBehaviour, NavFloor, Occupant, OnMap,
    OrderEvent, OrderState, Path, Pathfinder, PathfindingPaused, Planner, StaleStatuses,
    TakeShortcuts, TargetPos, Timestamp,
};
use crate::join::Join;
use crate::log_once::LogOnce;
use crate::map::{ExistingMaps, MapLookup, NavMap};
use crate::search::Scheduler;

/// A map may be loading, so its absence is logged only after this many ticks.
const TICKS_BEFORE_WARNING: u32 = 128;

#[derive(QueryData)]
#[query_data(mutable)]
pub(super) struct Order {
    pub(super) entity: Entity,
    pub(super) planner: &'static mut Planner,
    pub(super) target: &'static mut TargetPos,
    pub(super) path: &'static mut Path,
    moving: &'static mut MovingBehaviour,
    pub(super) pathfinder: &'static mut Pathfinder,
    pub(super) exemptions: &'static mut Exemptions,
    occupant: Option<&'static Occupant>,
    pub(super) floor: &'static NavFloor,
    on_map: Option<&'static OnMap>,
    paused: Has<PathfindingPaused>,
    takes_shortcuts: Has<TakeShortcuts>,
}

impl OrderItem<'_, '_> {
    pub(super) fn options(&self) -> &SearchOptions {
        self.exemptions.options(&self.pathfinder)
    }

    /// Records how far the character has walked along the cells of a `TargetPos::along` order.
    fn count_passed(&mut self) {
        let corridor = &self.path.corridor;
        let walked = corridor
            .tiles()
            .get(..corridor.cursor())
            .unwrap_or(corridor.tiles());
        let left = self.planner.along().get(self.planner.passed..);
        if walked.len() > 1 && left.is_some_and(|left| left.starts_with(walked)) {
            self.planner.passed += walked.len() - 1;
        }
    }

    pub(super) fn reader<'a>(&'a self, map: &'a NavMap) -> Reader<'a> {
        Reader {
            map,
            map_entity: self.planner.map,
            options: self.options(),
            occupied_layers: self.occupant.map_or(0, |occupant| occupant.layers),
            floor: self.target.assumed_floor.unwrap_or_default(),
            chase: self.planner.chase.as_deref(),
            looks_ahead: false,
        }
    }
}

#[derive(SystemParam)]
pub(super) struct ReviewParams<'w, 's> {
    pub(super) targets: Targets<'w, 's>,
    /// The goal of the character under review. It is kept to reuse its allocation, and may be shared with other
    /// characters.
    pub(super) goal: Local<'s, Arc<Goal>>,
    shared_goals: Local<'s, SharedGoals>,
    /// The goal of the character's next leg, or the goal at its target's predicted position.
    pub(super) next_goal: Local<'s, Goal>,
    pub(super) patrols: ResMut<'w, Patrols>,
    pub(super) scheduler: ResMut<'w, Scheduler>,
    carry: ResMut<'w, Carry>,
    log: ResMut<'w, LogOnce>,
    pub(super) buried: ResMut<'w, Buried>,
    existing: ExistingMaps<'w, 's>,
}

pub(super) fn review_orders(
    mut orders: Query<Order>,
    maps: Query<(Entity, &NavMap)>,
    mut params: ReviewParams,
    mut dirty: ResMut<DirtyList>,
    mut stale: ResMut<StaleStatuses>,
    ids: Ids,
) {
    dirty.sort_by_cached_key(|&entity| ids.of(entity));
    *params.shared_goals = default();
    let maps = MapLookup::new(maps);
    dirty.retain(|&entity| {
        stale.push(entity);
        (orders.get_mut(entity)).is_ok_and(|mut order| params.review(&mut order, &maps))
    });
}

impl ReviewParams<'_, '_> {
    /// Returns whether the character needs another review on the next tick, even if none of its components changes.
    fn review(&mut self, order: &mut OrderItem, maps: &MapLookup) -> bool {
        self.note_restored_path(order);
        order.planner.queued = None;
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
            // A paused character keeps its place in a queue only while it stays in the dirty list.
            return order.target.stop().is_queue;
        }
        let (stop, reader) = (order.target.stop(), order.reader(found.map));
        let resolve = |goal: &mut Goal| self.targets.resolve(stop, reader, goal);
        (self.shared_goals).read((reader.viewpoint(), stop.targets), &mut self.goal, resolve);
        order.planner.follows_edits =
            self.goal.has_destination || !self.goal.shape.goals.is_empty();
        order.planner.target_changed = order.target.last_changed();
        match order.planner.give_way.take() {
            Some(GiveWay::StepTo(tile)) => Arc::make_mut(&mut self.goal).replace_by(tile, false),
            Some(GiveWay::Wait) if order.planner.hold.is_none() && !order.path.goal.is_empty() => {
                if !order.path.state().is_searching() {
                    self.scheduler.cancel(order.entity);
                }
                return true;
            }
            _ if order.target.stop().is_queue => self.wait_in_line(order),
            _ => self.keep_up(order, found.map),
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
        if order.planner.shape.as_deref() != self.goal.shape() {
            order.planner.shape = self.goal.shape().cloned().map(Arc::new);
        }
        let mut replan = situation.replan();
        let follows_next_stop = self.review_next_leg(order, found.map, &mut replan);
        let is_put_off = self.act(order, found.map, replan);
        is_put_off || follows_next_stop || self.goal.has_entity || order.target.stop().is_queue
    }

    /// Requests or cancels a search. Returns whether a search is postponed to a later tick.
    fn act(&mut self, order: &mut OrderItem, map: &NavMap, replan: Replan) -> bool {
        let (entity, ceiling) = (order.entity, order.pathfinder.steps_per_tick);
        if order.planner.sought_leg().is_some() {
            self.scheduler.request(entity, ceiling);
            return replan != Replan::No;
        }
        if matches!(replan, Replan::No | Replan::Restart) {
            self.scheduler.cancel(entity);
        }
        if matches!(replan, Replan::Search | Replan::Restart) && !order.path.state().is_searching()
        {
            order.path.handle(OrderEvent::Replan);
        }
        match replan {
            Replan::No => false,
            Replan::Shortcut => {
                let tile = order.path.current();
                if order.planner.shortcut_tried_at != tile && !self.scheduler.is_busy() {
                    order.planner.shortcut_tried_at = tile;
                    self.scheduler.request(entity, ceiling);
                }
                true
            }
            _ if order.planner.backoff.tick() => true,
            _ => {
                if !self.scheduler.has_job(entity) {
                    self.begin_way_out(order, map);
                    order.count_passed();
                }
                if replan == Replan::Retry && order.planner.failed_slowly {
                    self.scheduler.request_retry(entity, ceiling);
                } else {
                    self.scheduler.request(entity, ceiling);
                }
                false
            }
        }
    }

    /// Compares the order with that of the last review, and remembers it for the next.
    fn situation(&self, order: &mut OrderItem, map: &NavMap) -> Situation {
        let end_spoilt = self.is_end_spoilt(order, map);
        let (planner, pathfinder, path) = (&mut *order.planner, &*order.pathfinder, &*order.path);
        let options = order.exemptions.options(pathfinder);
        let recorded = std::mem::replace(&mut planner.record_visited, pathfinder.record_visited);
        let is_first = planner.options.is_none();
        let same_options = planner.options.as_deref() == Some(options);
        if !same_options {
            planner.options = Some(Arc::new(options.clone()));
        }
        let had_steps = std::mem::replace(&mut planner.has_steps, pathfinder.steps_per_tick > 0);
        let is_mended = path.state().outcome() == Some(RouteOutcome::InvalidOptions)
            && planner.has_steps
            && !had_steps;
        Situation {
            state: path.state(),
            has_tiles_left: path.has_tiles_left(),
            // A saved path has no shape, so on the first review assume that it has the shape of its order.
            goal_changed: path.goal != self.goal.tiles
                || !is_first && planner.shape.as_deref() != self.goal.shape(),
            target_inserted: std::mem::take(&mut planner.target_inserted),
            options_changed: !is_first
                && (!same_options || is_mended || pathfinder.record_visited && !recorded),
            map_opened: path.searched < map.changes.opened,
            end_spoilt,
            takes_shortcuts: order.takes_shortcuts && self.goal.shape.wander.is_none(),
        }
    }

    /// Whether an edit has made the end of the path stop meeting the goal. An occupant may have had to rest on a cell
    /// that never met the goal, and that is no reason to search.
    fn is_end_spoilt(&self, order: &mut OrderItem, map: &NavMap) -> bool {
        let (goals, edited, state) = (
            &self.goal.shape.goals,
            map.changes.edited,
            order.path.state(),
        );
        let is_found = matches!(state, OrderState::Following(_) | OrderState::Arrived(_))
            && !state.missed_target();
        let Some(end) = order.path.end().filter(|_| is_found && !goals.is_empty()) else {
            order.planner.goal_check = None;
            return false;
        };
        let last = order.planner.goal_check.filter(|last| last.end == end);
        let is_following = matches!(state, OrderState::Following(_));
        // A walking character may get extra reviews at any time, and they must not change the result.
        let checked = order
            .planner
            .goal_check
            .map_or(order.path.searched, |last| {
                last.edited.max(order.path.searched)
            });
        if last.is_some_and(|last| last.edited == edited) || is_following && checked == edited {
            return false;
        }
        let is_met = goals
            .iter()
            .any(|goal| map.grid().meets_goal(end, goal, order.options()));
        order.planner.goal_check = Some(GoalCheck {
            end,
            edited,
            is_met,
        });
        let is_new_edit = order.path.searched < edited && is_following;
        !is_met && last.map_or(is_new_edit, |last| last.is_met)
    }

    /// Discards all cached state about a path that a load or a rollback has restored.
    fn note_restored_path(&mut self, order: &mut OrderItem) {
        if is_restored(&order.planner, &order.target, &order.path) {
            *order.planner = Planner::default();
            order.path.searched = Timestamp::default();
            order.path.corridor.set_validated(Timestamp::default());
            self.scheduler.cancel(order.entity);
        }
        // A load may also restore an order that had not been reviewed yet.
        order.planner.target_inserted |=
            order.planner.path_inserted && order.target.assumed_floor.is_none();
        order.planner.path_inserted = false;
    }

    fn hold(&mut self, order: &mut OrderItem, hold: Hold) {
        order.planner.hold = Some(hold);
        self.scheduler.cancel(order.entity);
    }

    /// Ends any hold. A character that was walking finds out during its next move whether it is still on its path.
    fn release(&mut self, order: &mut OrderItem, map: &NavMap) {
        if order.planner.hold.take() == Some(Hold::Paused) {
            order.moving.steering = None;
        }
        // Validation skips characters that are paused, disabled or not loaded yet, so request it again.
        if order.path.corridor.validated() < map.changes.edited && order.path.needs_validation() {
            self.carry.needs_validation = true;
        }
    }

    /// A path means nothing on another map.
    fn leave_map(&mut self, order: &mut OrderItem) {
        order.path.reset();
        order.moving.velocity = Vec2::ZERO;
        self.drop_next_leg(order);
        self.scheduler.cancel(order.entity);
    }

    /// Holds a character that has no usable map. The path is kept while the map still exists, for example while the map
    /// is disabled.
    fn wait_for_map(&mut self, order: &mut OrderItem, maps: &MapLookup) {
        if (order.planner.map)
            .take_if(|map| !self.existing.contains(*map))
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
            (self.log).warn(cause, format_args!("{entity} cannot walk, because {cause}"));
        }
    }

    fn take_goal(&mut self, order: &mut OrderItem) {
        if order.path.goal != self.goal.tiles || order.planner.shape.as_deref() != self.goal.shape()
        {
            let (old, new) = (&mut order.path.goal, &self.goal.tiles);
            self.scheduler.retarget(order.entity, old, new);
            old.clone_from(new);
        }
        (order.planner.backoff, order.planner.passed) = (default(), 0);
        if order.moving.is_steering() {
            order.moving.steering = None;
        }
    }

    fn lose_target(&mut self, order: &mut OrderItem, map: &NavMap) {
        self.drop_next_leg(order);
        if !order.path.goal.is_empty() {
            let view = map.floor_view(order.floor.0, order.exemptions.options(&order.pathfinder));
            let join = Join::moving(view, self.position(order.entity, map), &order.moving);
            let path = &mut *order.path;
            if path.has_tiles_left() {
                join.stop(&mut path.corridor);
            }
            path.goal.clear();
            path.handle(OrderEvent::TargetLost);
        }
        if order.planner.hold != Some(Hold::NoTarget) {
            targets::explain(
                order.entity,
                order.target.stop().targets,
                map,
                &mut self.log,
            );
            // Wake a character that was paused on its way to a centre.
            order.path.set_changed();
        }
        self.hold(order, Hold::NoTarget);
    }

    pub(super) fn position(&self, entity: Entity, map: &NavMap) -> Vec2 {
        (self.targets.transforms.position(entity, map)).unwrap_or(Vec2::NAN)
    }
}
