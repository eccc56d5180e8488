//! The part of a review that fits a character's goal to a target that moves.

use std::sync::Arc;

use tilepath::RouteOutcome::Found;

use crate::components::{OrderEvent, OrderState};
use crate::map::NavMap;
use crate::plan::review::{OrderItem, ReviewParams};
use crate::plan::targets::Reader;

/// A character that walks in a leader's footsteps takes a short cut when it has fallen this many tiles behind its
/// place.
const MAX_LAG: f32 = 6.0;

impl ReviewParams<'_, '_> {
    /// Replaces the order's goal with a temporary goal if needed. If the new goal needs no search, this also stores it
    /// in the path.
    pub(in crate::plan) fn keep_up(&mut self, order: &mut OrderItem, map: &NavMap) {
        let Some(chase) = order
            .planner
            .chase
            .as_deref()
            .filter(|_| self.goal.any_exists)
        else {
            return;
        };
        if let Some(aside) = chase.aside {
            return Arc::make_mut(&mut self.goal).replace_by(aside.tile, true);
        }
        let (view, position) = (
            map.floor_view(order.floor.0, order.options()),
            self.position(order.entity, map),
        );
        let (planner, here) = (&*order.planner, view.transform.tile(position));
        let is_known =
            !chase.is_new && !planner.target_inserted && !order.path.corridor.has_next_leg();
        let has_arrived = is_known
            && order.path.state() == OrderState::Arrived(Found)
            && !planner.is_interim()
            && !planner.is_left_over;
        let mut stays = has_arrived
            && match &chase.zone {
                Some(zone) => view.is_in_zone(zone, position),
                None => order.path.end() == Some(here) && self.goal.is_met(here, &view),
            };
        if chase.ahead.is_some() && !(stays && chase.zone.is_some()) {
            let reader = Reader {
                looks_ahead: true,
                ..order.reader(map)
            };
            self.targets
                .resolve(order.target.stop(), reader, &mut self.next_goal);
            stays &= self.next_goal.is_met(here, &view);
            if !stays {
                self.next_goal.shape.is_interim = true;
                std::mem::swap(Arc::make_mut(&mut self.goal), &mut *self.next_goal);
            }
        }
        if stays || is_known && self.follow_trail(order, map, position) {
            if order.path.goal != self.goal.tiles {
                order.path.goal.clone_from(&self.goal.tiles);
            }
            if order.planner.shape.as_deref() != self.goal.shape() {
                order.planner.shape = self.goal.shape().cloned().map(Arc::new);
            }
        }
    }

    /// Extends a path along its target's trail, and returns whether that makes a search unnecessary.
    fn follow_trail(
        &mut self,
        order: &mut OrderItem,
        map: &NavMap,
        position: bevy::math::Vec2,
    ) -> bool {
        let (planner, state) = (&mut *order.planner, order.path.state());
        let is_plain = self.goal.shape.goals.is_empty() && planner.shaped_goals().is_empty();
        let is_same_shape = planner.shape.as_deref() == self.goal.shape();
        let chase = planner
            .chase
            .as_deref_mut()
            .filter(|chase| is_plain && !chase.trail.is_empty());
        let (Some(chase), &[to], &[before]) = (chase, &self.goal.tiles[..], &order.path.goal[..])
        else {
            return false;
        };
        let view = map.floor_view(order.floor.0, order.exemptions.options(&order.pathfinder));
        let is_in_party = chase.tiles_behind().is_some();
        let may_grow = state.outcome() == Some(Found)
            && order.path.end() == Some(before)
            && (is_in_party || is_same_shape);
        let has_moved = to != before;
        let leads_there = may_grow
            && (!has_moved
                || chase.extend(&mut order.path.corridor, to, |from, to| {
                    view.can_step(from, to)
                }));
        let left = view.tiles_left(&order.path.corridor, position);
        if is_in_party {
            let is_taken = leads_there
                && left < MAX_LAG
                && !state.is_searching()
                && (has_moved || order.path.is_on_its_way());
            if is_taken && has_moved {
                order.path.corridor.forget_walked();
                order.path.handle(OrderEvent::Answer(Found));
                order.planner.is_left_over = false;
            }
            return is_taken;
        }
        if state.is_searching() {
            // The result of the running search will be extended when it is delivered.
            return is_same_shape && chase.trail.len() > 1 && self.scheduler.has_job(order.entity);
        }
        let is_due = has_moved
            && !(leads_there
                && order.path.is_on_its_way()
                && state == OrderState::Following(Found))
            || leads_there && chase.is_due(before, left);
        if is_due {
            chase.trail.drain(..chase.trail.len() - 1);
            if order.path.is_on_its_way() {
                order.path.request_search();
            }
        }
        leads_there && !is_due
    }
}
