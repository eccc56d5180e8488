//! Decides who needs a search: `watch` finds the paths that edits have broken, `due` lists each character
//! whose target, options, map or path has changed, and `orders` reviews those.

mod aims;
mod due;
mod orders;
mod watch;

use bevy::ecs::entity_disabling::Disabled;
use bevy::prelude::*;

use crate::character::Walker;
use crate::plugin::TickSchedule;
use crate::search::Queue;
use crate::{MovingBehaviour, Path, PathState, PathStatus, PathfindingSystems, TargetPos};

pub(crate) fn plugin(app: &mut App) {
    let schedule = TickSchedule::of(app);
    let tick = (watch::watch_paths, due::list_due, orders::take_orders).chain();
    app.init_resource::<watch::Watch>()
        .init_resource::<due::Due>()
        .add_observer(note_order)
        .add_observer(drop_order)
        .add_systems(schedule, tick.in_set(PathfindingSystems::Plan));
}

/// Change detection cannot tell an insertion from a mutation, and only the first is always a new order.
fn note_order(
    inserted: On<Insert, TargetPos>,
    mut walkers: Query<(&mut Walker, &mut PathStatus), Allow<Disabled>>,
) {
    let Ok((mut walker, mut status)) = walkers.get_mut(inserted.entity) else {
        return;
    };
    walker.ordered = true;
    // Frames may pass before the next tick, and a game must not take the end of the last order for this one's.
    // A character that is being loaded has had no order here yet.
    if walker.map.is_some() && matches!(status.state, PathState::Arrived | PathState::NoRoute(_)) {
        (status.state, status.searching) = (PathState::Searching, true);
    }
}

fn drop_order(
    removed: On<Remove, TargetPos>,
    mut walkers: Query<
        (
            &mut Walker,
            &mut Path,
            &mut PathStatus,
            &mut MovingBehaviour,
        ),
        Allow<Disabled>,
    >,
    mut queue: ResMut<Queue>,
) {
    queue.cancel(removed.entity);
    if let Ok((mut walker, mut path, mut status, mut moving)) = walkers.get_mut(removed.entity) {
        (*walker, *path) = Default::default();
        status.set_if_neq(PathStatus::default());
        moving.velocity = Vec2::ZERO;
    }
}
