//! After motion, moves each order on past the waypoint that its character has come to.

use bevy::ecs::query::QueryData;
use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use tilepath::NavPos;

use super::dirty::DirtyList;
use super::validate::Validation;
use crate::components::{
    GrantedSteps, OrderEvent, OrderState, Path, Planner, StaleStatuses, TargetPos,
};
use crate::events::{AnyEvent, Arrived, EventBuffer, WaypointReached};
use crate::search::{NextLeg, NextLegs, Scheduler};

#[derive(QueryData)]
#[query_data(mutable)]
pub(crate) struct Traveller {
    entity: Entity,
    target: &'static mut TargetPos,
    path: &'static mut Path,
    planner: &'static mut Planner,
    steps: Option<&'static GrantedSteps>,
}

#[derive(SystemParam)]
pub(crate) struct PassParams<'w> {
    events: ResMut<'w, EventBuffer>,
    dirty: ResMut<'w, DirtyList>,
    stale: ResMut<'w, StaleStatuses>,
    validation: ResMut<'w, Validation>,
    scheduler: ResMut<'w, Scheduler>,
}

pub(crate) fn pass_waypoints(
    mut travellers: Query<Traveller>,
    mut legs: ResMut<NextLegs>,
    mut params: PassParams,
) {
    if legs.is_empty() {
        return;
    }
    let mut arrivals = params
        .events
        .take_arrivals(|entity| legs.contains_key(&entity));
    legs.retain(|&entity, leg| {
        let Ok(mut traveller) = travellers.get_mut(entity) else {
            // It is disabled, and will be reviewed when it is back.
            params.scheduler.cancel(entity);
            return false;
        };
        let mut arrival = arrivals.remove(&entity);
        let has_waypoints = traveller.target.waypoint_index().is_some();
        let is_reviewed = traveller.planner.hold.is_none()
            && traveller.planner.target_changed == traveller.target.last_changed();
        if has_waypoints && is_reviewed {
            params.advance(&mut traveller, leg, &mut arrival);
        }
        if let Some(arrival) = arrival {
            params.events.push(AnyEvent::Arrived(arrival));
        }
        has_waypoints || leg.is_some()
    });
}

impl PassParams<'_> {
    /// `arrival` is the event of this tick, which stands only at the last waypoint.
    fn advance(
        &mut self,
        traveller: &mut TravellerItem,
        leg: &mut Option<NextLeg>,
        arrival: &mut Option<Arrived>,
    ) {
        if let Some((index, tile)) = traveller.path.leg_end {
            if traveller.path.tiles.get(index) != Some(&tile) {
                traveller.path.drop_next_leg();
            } else if traveller.path.next > index {
                self.pass(traveller, tile, leg.take());
            }
        }
        let (path, has_next) = (&traveller.path, traveller.target.next_stop().is_some());
        match (path.state(), path.leg().last()) {
            (OrderState::Arrived(_), Some(&tile)) if has_next => {
                *arrival = None;
                self.pass(traveller, tile, leg.take());
            }
            (OrderState::Arrived(_), Some(&tile)) if !traveller.target.has_reached_stop() => {
                self.note_reached(traveller, tile)
            }
            (OrderState::Following(_), Some(&end)) if has_next && path.leg_end.is_none() => {
                match leg.as_ref().filter(|leg| leg.from == end) {
                    Some(leg) => self.append(traveller, leg),
                    None => _ = self.dirty.insert(traveller.entity),
                }
            }
            _ => {}
        }
    }

    /// A crowd may take an occupant any way to the end of its route. So that ends at the waypoint until the step
    /// onto it has been granted.
    fn append(&mut self, traveller: &mut TravellerItem, leg: &NextLeg) {
        let is_certain = |steps: &GrantedSteps| {
            steps.tiles.last() == Some(&leg.from)
                && traveller.path.remaining().len() < steps.tiles.len()
        };
        if let Some((_, onward)) = leg
            .answer
            .as_deref()
            .filter(|(_, onward)| onward.tiles.len() > 1)
            && traveller.steps.is_none_or(is_certain)
        {
            traveller.path.append_leg(onward);
            if onward.validated < traveller.path.validated {
                traveller.path.validated = onward.validated;
                self.validation.request_round();
            }
        }
    }

    fn note_reached(&mut self, traveller: &mut TravellerItem, tile: NavPos) {
        let (entity, target) = (traveller.entity, &mut traveller.target);
        if let Some(index) = target
            .waypoint_index()
            .filter(|_| !target.has_reached_stop())
        {
            self.events.push(AnyEvent::WaypointReached(WaypointReached {
                entity,
                index,
                tile,
            }));
        }
        target.pass_stop();
        traveller.planner.target_changed = target.last_changed();
    }

    /// Makes the next leg the present one. If it is still being sought, that search goes on as an ordinary one.
    fn pass(&mut self, traveller: &mut TravellerItem, tile: NavPos, leg: Option<NextLeg>) {
        self.note_reached(traveller, tile);
        self.dirty.insert(traveller.entity);
        self.stale.push(traveller.entity);
        let path = &mut *traveller.path;
        let is_appended = path.leg_end.is_some() && !path.state().is_searching();
        path.begin_next_leg();
        let answer = leg.and_then(|leg| {
            (path.goal, traveller.planner.shape) = (leg.goal, leg.shape);
            leg.answer
        });
        match answer.filter(|_| is_appended).map(|answer| *answer) {
            Some((report, onward)) => {
                let has_ended = matches!(path.state(), OrderState::Arrived(_));
                path.handle(OrderEvent::Answer(report.outcome));
                if has_ended {
                    path.handle(OrderEvent::ReachedEnd);
                }
                path.searched = onward.searched;
                self.events.push(AnyEvent::ComputedPath(report));
            }
            None => path.handle(OrderEvent::Replan),
        }
    }
}
