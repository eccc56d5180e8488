//! Makes a short path of each [`NavHeading`]: the step that its character has begun, and as many more as it needs to
//! keep its speed.

use bevy::ecs::query::QueryData;
use bevy::prelude::*;
use tilepath::{NavPos, RouteOutcome};

use crate::compat::OnRemove;
use crate::components::{
    Body, Control, CrowdMember, GrantedSteps, MovingBehaviour, NavFloor, NavHeading, OnMap,
    OrderEvent, OrderState, Path, Pathfinder, PathfindingPaused, StaleStatuses, TargetPos, Via,
};
use crate::crowd::Crowds;
use crate::map::{FloorView, MapLookup, NavMap, WorldTransforms};

/// A step must lead within 53° of the heading. That lets a diagonal slide along a wall, and no more.
const LEAST_COSINE: f32 = 0.6;
const MAX_STEPS_AHEAD: usize = 64;

#[derive(QueryData)]
#[query_data(mutable)]
pub(crate) struct Walker {
    entity: Entity,
    heading: &'static NavHeading,
    path: &'static mut Path,
    body: &'static Body,
    moving: &'static MovingBehaviour,
    pathfinder: &'static Pathfinder,
    floor: &'static NavFloor,
    on_map: Option<&'static OnMap>,
    member: Option<(&'static CrowdMember, &'static GrantedSteps)>,
    has_order: Has<TargetPos>,
}

pub(crate) fn follow_headings(
    mut walkers: Query<Walker, Without<PathfindingPaused>>,
    maps: Query<(Entity, &NavMap)>,
    (transforms, time): (WorldTransforms, Res<Time>),
    crowds: Res<Crowds>,
    mut stale: ResMut<StaleStatuses>,
    mut commands: Commands,
) {
    if walkers.is_empty() {
        return;
    }
    let maps = MapLookup::new(maps);
    for mut walker in &mut walkers {
        let (heading, state) = (walker.heading.0.try_normalize(), walker.path.state());
        if walker.has_order && heading.is_some() {
            commands.entity(walker.entity).queue_silenced(end_order);
        }
        let is_under_way = walker.path.is_on_its_way() || state.is_searching();
        let Some(found) = maps
            .find(walker.on_map)
            .filter(|_| !walker.has_order && (is_under_way || heading.is_some()))
        else {
            continue;
        };
        let view = found
            .map
            .floor_view(walker.floor.0, &walker.pathfinder.options);
        let here = view.transform.tile(
            transforms
                .position(walker.entity, found.map)
                .unwrap_or(Vec2::NAN),
        );
        let (mut tiles, mut next) = walker.begun_steps(here);
        let begun = tiles.len();

        let agent = walker.member.and_then(|(member, _)| member.agent);
        let is_free = |tile| {
            agent.is_none_or(|agent| crowds[&agent.map].blocker_at(agent.id, tile).is_none())
        };
        let lookahead = walker
            .body
            .limits(walker.moving, time.delta_secs())
            .map_or(0.0, |limits| limits.lookahead());
        let count =
            ((lookahead / view.transform.shortest_step()) as usize).min(MAX_STEPS_AHEAD) + 1;
        let step = |&from: &NavPos| best_step(&view, from, heading?, is_free);
        let last = tiles[begun - 1];
        tiles.extend(std::iter::successors(step(&last), step).take(count));

        next = next.min(tiles.len() - 1);
        let is_known =
            matches!(state, OrderState::Following(_)) && walker.path.remaining() == &tiles[next..];
        if !is_known && (is_under_way || tiles.len() > begun) {
            let path = &mut *walker.path;
            path.rest_on(None);
            (path.tiles, path.next) = (tiles, next);
            path.handle(OrderEvent::Replan);
            path.handle(OrderEvent::Answer(RouteOutcome::Found));
            stale.push(walker.entity);
        }
    }
}

impl WalkerItem<'_, '_> {
    /// The tiles that it must walk whatever its heading, with the index of the one that it is walking to.
    fn begun_steps(&self, here: NavPos) -> (Vec<NavPos>, usize) {
        let path = &*self.path;
        match self.member {
            Some((member, steps)) if member.agent.is_some() && member.control == Control::Crowd => {
                (steps.tiles.clone(), 1)
            }
            None if self.body.is_halted => (vec![here], 1),
            None if path.is_on_its_way()
                && path.via(path.next) == Via::Step
                && !path.is_line(path.next) =>
            {
                let first = path.next.saturating_sub(1);
                (path.tiles[first..=path.next].to_vec(), path.next - first)
            }
            _ => (vec![here], 0),
        }
    }
}

fn best_step(
    view: &FloorView,
    from: NavPos,
    heading: Vec2,
    is_free: impl Fn(NavPos) -> bool,
) -> Option<NavPos> {
    let cosine = |to| {
        (view.transform.centre(to) - view.transform.centre(from))
            .normalize_or_zero()
            .dot(heading)
    };
    let steps = view
        .grid
        .neighbors(from, view.options)
        .map(|to| (cosine(to), to));
    // Rounding must not decide between two that are as good, or it would change its mind from tile to tile.
    let best = steps
        .filter(|&(cosine, to)| cosine > LEAST_COSINE && is_free(to))
        .max_by_key(|(cosine, _)| (cosine * 200.0).round() as i32);
    best.map(|(_, to)| to)
}

/// The removal of an order stops a character at once, but this one is to finish its step.
fn end_order(mut entity: EntityWorldMut) {
    let walk = entity
        .get::<Path>()
        .cloned()
        .zip(entity.get::<MovingBehaviour>().cloned());
    entity.remove::<TargetPos>();
    if let Some((mut path, moving)) = walk {
        path.goal.clear();
        entity.insert((path, moving));
    }
}

/// A review does this for one that has an order.
pub(super) fn resume(
    resumed: OnRemove<PathfindingPaused>,
    mut walkers: Query<(&mut Path, &mut MovingBehaviour), Without<TargetPos>>,
) {
    if let Ok((mut path, mut moving)) = walkers.get_mut(resumed.entity)
        && path.is_on_its_way()
    {
        moving.steering = None;
        path.set_changed();
    }
}
