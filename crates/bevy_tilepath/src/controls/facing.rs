//! Turns each [`NavFacing`] the way that its character moves.

use bevy::prelude::*;

use crate::components::{
    DiscBody, MovingBehaviour, NavFacing, NavHeading, PathState, PathStatus, TargetPos,
};

/// A body that physics moves is never completely still. Below this fraction of its `max_speed`, it counts as at rest.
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
        // A character that is steered into a wall turns to the wall. A character that has arrived in a formation faces
        // the same way as the formation.
        let direction = if let Some(disc) = disc.filter(|own| own.purpose.is_walking()) {
            // A disc in a queue is pushed in all directions, so it faces where it wants to go.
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
