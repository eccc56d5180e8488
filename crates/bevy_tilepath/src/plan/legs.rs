//! The part of a review that keeps a character's next leg consistent with its order and its path.

use std::sync::Arc;

use super::replan::Replan;
use super::review::{OrderItem, ReviewParams};
use crate::components::{NextLeg, OrderState};
use crate::map::NavMap;

impl ReviewParams<'_, '_> {
    /// Drops a next leg that is out of date, and starts the correct leg. Returns whether that leg leads to an entity.
    pub(super) fn review_next_leg(
        &mut self,
        order: &mut OrderItem,
        map: &NavMap,
        replan: &mut Replan,
    ) -> bool {
        let entity = order.entity;
        if order.target.waypoint_index().is_some() {
            self.patrols.insert(entity);
        } else if order.planner.next_leg.is_none() && !order.path.corridor.has_next_leg() {
            return false;
        }
        let is_on_its_way = matches!(order.path.state(), OrderState::Following(_))
            && !matches!(replan, Replan::Search | Replan::Restart)
            && !order.target.has_rests()
            && !order.planner.is_interim();
        let stop = order.target.next_stop().filter(|_| is_on_its_way);
        let from = stop.and_then(|stop| {
            self.targets
                .resolve(stop, order.reader(map), &mut self.next_goal);
            order.path.end().filter(|_| self.next_goal.any_exists)
        });
        let (goal, follows_entity) = (
            &*self.next_goal,
            stop.is_some() && self.next_goal.has_entity,
        );
        let serves = |leg: &NextLeg| {
            Some(leg.from) == from && leg.goal == goal.tiles && leg.shape.as_deref() == goal.shape()
        };
        if order.planner.next_leg.as_deref().is_some_and(serves) {
            return follows_entity;
        }
        self.drop_next_leg(order);
        if order.path.state().is_searching() && *replan != Replan::Restart {
            *replan = Replan::Search;
        } else if let Some(from) = from.filter(|_| !self.scheduler.has_job(entity)) {
            let leg = NextLeg {
                from,
                goal: self.next_goal.tiles.clone(),
                shape: self.next_goal.shape().cloned().map(Arc::new),
                answer: None,
            };
            order.planner.next_leg = Some(Box::new(leg));
        }
        follows_entity
    }

    pub(super) fn drop_next_leg(&mut self, order: &mut OrderItem) {
        let leg = order.planner.next_leg.take();
        if leg.is_some_and(|leg| leg.answer.is_none()) {
            self.scheduler.cancel(order.entity);
        }
        if order.path.corridor.has_next_leg() {
            order.path.drop_next_leg();
        }
    }
}
