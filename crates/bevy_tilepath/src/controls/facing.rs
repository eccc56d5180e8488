//! Turns each [`NavFacing`] the way that its character moves.

use bevy::prelude::*;

use crate::components::{
    DiscBody, MovingBehaviour, NavFacing, NavHeading, PathState, PathStatus, TargetPos,
};

/// A body that physics moves is never quite still. Below this much of its `max_speed` it counts as at rest.
const LEAST_SPEED: f32 = 0.001;

pub(crate) fn turn_facings(
    mut characters: Query<(
        &mut NavFacing,
        &MovingBehaviour,
        Option<&NavHeading>,
        Option<(&TargetPos, &PathStatus)>,
        Option<&DiscBody>,
    )>,
) {
    for (mut facing, moving, heading, order, disc) in &mut characters {
        let is_moving = moving.velocity.length() > LEAST_SPEED * moving.max_speed;
        // One that is walked into a wall turns to it, and one that has formed up faces as its formation does.
        let direction = if let Some(disc) = disc.filter(|own| own.purpose.is_walking()) {
            // In a queue a disc is shoved this way and that, and keeps looking where it means to go.
            Some(disc.disc.wanted.into())
        } else if is_moving {
            Some(moving.velocity)
        } else {
            let arrived = order.filter(|(_, status)| status.state == PathState::Arrived);
            (arrived.and_then(|(target, _)| target.slot()?.facing))
                .or(heading.map(|heading| heading.0))
        };
        if let Some(direction) = direction.and_then(Vec2::try_normalize) {
            facing.set_if_neq(facing.after(direction));
        }
    }
}
