//! The one place that derives a [`PathStatus`].

use bevy::ecs::query::QueryData;
use bevy::ecs::world::DeferredWorld;
use bevy::prelude::*;
use tilepath::RouteOutcome;

use super::replan::is_restored;
use crate::components::{
    Delay, Hold, LinkCrossing, MoveRecord, NavHeading, OrderState, Path, PathState, PathStatus,
    PathfindingPaused, Planner, StaleStatuses, TargetPos,
};
use crate::search::Scheduler;

/// Everything that a status depends on, except for the scheduler.
#[derive(QueryData)]
pub(crate) struct Inputs {
    entity: Entity,
    target: Option<&'static TargetPos>,
    path: &'static Path,
    planner: &'static Planner,
    record: &'static MoveRecord,
    crossing: &'static LinkCrossing,
    has_heading: Has<NavHeading>,
    paused: Has<PathfindingPaused>,
}

impl InputsItem<'_, '_> {
    /// Whether a follower is still where it arrived, because it can get no nearer. It then tries its target's predicted
    /// cell and its real cell in turn, and its state must not alternate with them.
    fn has_stayed(&self) -> bool {
        let is_short = self.planner.is_left_over || self.path.state().missed_target();
        let arrival = self.planner.chase.as_ref().and_then(|chase| chase.arrival);
        arrival.is_some_and(|(_, outcome)| is_short || outcome != RouteOutcome::Found)
    }

    fn status(&self, scheduler: &Scheduler) -> PathStatus {
        let (path, planner) = (self.path, self.planner);
        let has_unread_order = planner.target_inserted
            && (self.target).is_some_and(|target| !is_restored(planner, target, path));
        let state = match (planner.hold, path.state()) {
            _ if let Some(crossing) = &self.crossing.0 => match crossing.is_by_game {
                true => PathState::AtLink,
                false => PathState::Walking,
            },
            (Some(Hold::Paused), _) => PathState::Paused,
            // A character with only a heading has no order, so its planner has no hold.
            _ if self.paused && self.has_heading && self.target.is_none() => PathState::Paused,
            (Some(Hold::NoMap), _) => PathState::NoMap,
            (Some(Hold::NoTarget), _) => PathState::NoTarget,
            (None, OrderState::Arrived(_) | OrderState::Failed(_)) if has_unread_order => {
                PathState::Searching
            }
            _ if self.record.cannot_move && self.target.is_some() => PathState::CannotMove,
            (None, OrderState::Idle | OrderState::Cleared) => PathState::Idle,
            (None, OrderState::Arrived(_)) if planner.is_interim() && !self.has_stayed() => {
                PathState::Waiting
            }
            (None, OrderState::Arrived(_)) if self.target.is_some_and(TargetPos::is_resting) => {
                PathState::Resting
            }
            (None, OrderState::Arrived(_)) => PathState::Arrived,
            (None, OrderState::Failed(outcome)) => PathState::NoRoute(outcome),
            (None, state) if !state.has_route() || !path.has_tiles_left() => PathState::Searching,
            _ if self.record.halt.is_some() => PathState::Halted,
            _ => match self.record.delay {
                Some(Delay::Blocked(_)) => PathState::Blocked,
                Some(Delay::Waiting) => PathState::Waiting,
                None if path.corridor.is_at_link() && !self.record.is_entering_link => {
                    PathState::AtLink
                }
                None => PathState::Walking,
            },
        };
        // A retry after an edit counts as searching only if it takes more than its first slice.
        let searching = planner.hold.is_none()
            && (state == PathState::Searching
                || path.state().is_searching()
                || scheduler.has_started(self.entity));
        PathStatus { state, searching }
    }
}

pub(crate) fn update_statuses(
    mut characters: Query<(Inputs, &mut PathStatus)>,
    mut stale: ResMut<StaleStatuses>,
    scheduler: Res<Scheduler>,
) {
    for entity in stale.drain(..) {
        if let Ok((inputs, mut status)) = characters.get_mut(entity) {
            status.set_if_neq(inputs.status(&scheduler));
        }
    }
}

/// Updates the status of one character between ticks, even if the character is disabled.
pub(super) fn update_status(world: &mut DeferredWorld, entity: Entity) {
    let character = world.entity(entity);
    let Ok(inputs) = character.get_components::<Inputs>() else {
        return;
    };
    let new = inputs.status(world.resource());
    if let Some(mut status) = world.get_mut::<PathStatus>(entity) {
        status.set_if_neq(new);
    }
}
