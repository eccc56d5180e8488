//! Moves an order on from one waypoint to the next.

use bevy::ecs::change_detection::Tick;
use bevy::ecs::entity::EntityIndexSet;
use bevy::ecs::query::QueryData;
use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use tilepath::NavPos;

use super::dirty::DirtyList;
use crate::components::{
    Carry, CrowdMember, OrderEvent, OrderState, Path, Planner, StaleStatuses, TargetPos,
};
use crate::events::{ComputedPath, WaypointReached};
use crate::schedule::tick_seconds;
use crate::search::Scheduler;

/// The characters whose orders have waypoints. Reviews add them to this set.
#[derive(Resource, Default, Deref, DerefMut)]
pub(crate) struct Patrols(EntityIndexSet);

#[derive(QueryData)]
#[query_data(mutable)]
pub(crate) struct Traveller {
    target: &'static mut TargetPos,
    path: &'static mut Path,
    planner: &'static Planner,
    member: Option<&'static CrowdMember>,
}

/// Whether the order has waypoints, planning has seen its latest change, and the path leads to the current waypoint.
fn is_reviewed(target: &TargetPos, changed: Tick, planner: &Planner) -> bool {
    target.waypoint_index().is_some()
        && planner.hold.is_none()
        && planner.target_changed == changed
        && !planner.is_interim()
}

/// The cell of the waypoint that a character has reached, if its order has not advanced past that waypoint yet.
fn waypoint_to_pass(target: &TargetPos, path: &Path) -> Option<NavPos> {
    let has_ended = matches!(path.state(), OrderState::Arrived(_))
        && (target.next_stop().is_some() || !target.has_reached_stop());
    path.corridor
        .passed_leg_end()
        .or(path.end().filter(|_| has_ended))
}

/// Appends each character's next leg to its corridor, once that leg has been found. Also counts the time of rests at
/// waypoints.
pub(crate) fn append_legs(
    mut travellers: Query<Traveller>,
    (mut patrols, mut scheduler): (ResMut<Patrols>, ResMut<Scheduler>),
    (mut dirty, mut stale): (ResMut<DirtyList>, ResMut<StaleStatuses>),
    (mut carry, time): (ResMut<Carry>, Res<Time>),
) {
    patrols.retain(|&entity| {
        let Ok(TravellerItem {
            mut target,
            mut path,
            planner,
            member,
        }) = travellers.get_mut(entity)
        else {
            // The character is disabled, and will be reviewed when it is back.
            scheduler.cancel(entity);
            return false;
        };
        let leg = planner.next_leg.as_deref();
        let is_kept = target.waypoint_index().is_some() || leg.is_some();
        if !is_reviewed(&target, target.last_changed(), planner) {
            return is_kept;
        }
        if path.corridor.has_lost_leg_end() {
            path.drop_next_leg();
            path.note_change();
            stale.push(entity);
        }
        if target.is_resting() {
            target
                .bypass_change_detection()
                .count_rest(tick_seconds(&time));
        }
        if waypoint_to_pass(&target, &path).is_some() {
            stale.push(entity);
        }
        let is_following =
            matches!(path.state(), OrderState::Following(_)) && path.has_tiles_left();
        if !is_following
            || path.corridor.has_next_leg()
            || target.next_stop().is_none()
            || target.has_rests()
        {
            return is_kept;
        }
        let Some(leg) = leg.filter(|leg| Some(leg.from) == path.end()) else {
            dirty.insert(entity);
            return is_kept;
        };
        // A crowd may lead an occupant to the end of its route by any way. So the route must end at the waypoint until
        // the step onto the waypoint has been granted.
        let is_certain =
            member.is_none_or(|member| path.remaining().len() <= member.granted as usize);
        let onward = leg.answer.as_ref().map(|answer| &answer.corridor);
        if let Some(onward) = onward.filter(|onward| is_certain && onward.tiles().len() > 1) {
            carry.needs_validation |= onward.validated() < path.corridor.validated();
            path.corridor.append_leg(onward);
            path.note_change();
        }
        is_kept
    });
}

/// What the report stage needs to pass a waypoint.
#[derive(SystemParam)]
pub(crate) struct Waypoints<'w> {
    dirty: ResMut<'w, DirtyList>,
}

impl Waypoints<'_> {
    /// Advances an order past its waypoint, if the character has reached that waypoint. Returns the events to fire.
    ///
    /// The next leg becomes the current leg. If its search is still running, that search continues as an ordinary
    /// search.
    pub(crate) fn pass(
        &mut self,
        entity: Entity,
        target: &mut Mut<TargetPos>,
        path: &mut Mut<Path>,
        planner: &mut Mut<Planner>,
    ) -> Option<(Option<WaypointReached>, Option<ComputedPath>)> {
        if !is_reviewed(target, target.last_changed(), planner) || target.is_resting() {
            return None;
        }
        let is_new = !target.has_reached_stop();
        let tile = waypoint_to_pass(target, path)?;
        let index = target.waypoint_index().filter(|_| is_new);
        let reached = index.map(|index| WaypointReached {
            entity,
            index,
            tile,
        });
        let has_next = target.pass_stop();
        planner.target_changed = target.last_changed();
        if !has_next {
            return Some((reached, None));
        }
        self.dirty.insert(entity);
        let is_appended = path.corridor.has_next_leg() && !path.state().is_searching();
        path.corridor.begin_next_leg();
        path.note_change();
        let leg = planner.next_leg.take();
        planner.is_left_over = false;
        let answer = leg.and_then(|leg| {
            (path.goal, planner.shape) = (leg.goal, leg.shape);
            leg.answer.filter(|_| is_appended)
        });
        match &answer {
            Some(answer) => {
                path.handle(OrderEvent::Answer(answer.report.outcome));
                path.searched = answer.searched;
            }
            None => path.handle(OrderEvent::Replan),
        }
        Some((
            reached,
            answer.map(|answer| ComputedPath {
                entity,
                ..answer.report
            }),
        ))
    }
}
