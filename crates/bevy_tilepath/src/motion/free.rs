//! Motion off the corridor: when the game steers a character, or the character coasts or brakes. Time is in ticks here.

use bevy::prelude::*;

use super::apply::Motion;
use super::character::{CharacterItem, MotionContext, Start};
use crate::components::{Drive, Mode};
use crate::kinematics::{BrakingCurve, Limits};
use crate::map::{FloorView, OFF_MAP};

/// A move near corners or occupants is split into parts of at most this many tiles, so that it cannot tunnel through
/// them.
const MAX_PART: f32 = 0.25;
/// Bounds the cost of one move.
const MAX_PARTS: f32 = 256.0;

/// Tries to reserve the position that a character wants. Returns whether other characters leave room for it there.
pub(super) type TryReserve<'a> = &'a mut dyn FnMut(Vec2) -> bool;

impl CharacterItem<'_, '_> {
    pub(super) fn move_freely(
        &mut self,
        context: &mut MotionContext,
        start: &Start,
        try_reserve: Option<TryReserve>,
    ) {
        let (seconds, drive, before) = (context.seconds, self.intent.drive, self.moving.velocity);
        let last = before.clamp_length_max(self.body.max_speed(&self.moving).max(0.0)) * seconds;
        let (wanted, reaches_point) = match (drive, self.intent.limits) {
            (Drive::Steer { point, stops }, Some(limits)) => {
                steer(point - start.position, stops, last, limits)
            }
            (Drive::Coast, _) => (last, false),
            (Drive::Thrown(velocity), _) => (velocity * seconds, false),
            (Drive::Rest, Some(limits)) => {
                (last.move_towards(Vec2::ZERO, limits.acceleration), false)
            }
            _ => return self.stand(context, start),
        };
        let (mut position, mut velocity) = (start.position, wanted);
        if velocity != Vec2::ZERO && self.body.has_invertible_parent() {
            let end = match start
                .view()
                .filter(|_| start.tile != OFF_MAP && (try_reserve.is_some() || !self.velocity_only))
            {
                Some(view) => {
                    // Gates do not stop a character that the game steers, but they do stop a character that is braking
                    // or thrown.
                    let is_closed = |from, to| {
                        view.closed.is_some_and(|is_closed| is_closed(from, to))
                            || (drive == Drive::Rest || drive.is_thrown())
                                && self.gates.closes(view, &[from, to], self.intent.pays)
                    };
                    let view = FloorView {
                        closed: Some(&is_closed),
                        ..*view
                    };
                    slide(
                        &view,
                        position,
                        &mut velocity,
                        self.moving.wall_margin,
                        try_reserve,
                    )
                }
                None => position + velocity,
            };
            position = if self.velocity_only { position } else { end };
        }
        let mut coasts = drive == Drive::Coast;
        if let Drive::Steer { point, stops } = drive
            && reaches_point
            && (!stops || self.is_at(position, point))
        {
            (self.moving.steering, coasts) = (None, !stops);
            if stops {
                (position, velocity) = (
                    if self.velocity_only { position } else { point },
                    Vec2::ZERO,
                );
            }
        }
        self.body.mode = match self.body.mode {
            _ if wanted == Vec2::ZERO
                && drive == Drive::Rest
                && (self.paused || !self.has_tiles_left()) =>
            {
                Mode::Resting
            }
            Mode::Skidding if drive == Drive::Rest => Mode::Skidding,
            _ => Mode::Free,
        };
        let motion = Motion {
            position,
            // Rounding in the conversion to ticks and back must not erode a velocity that the game has set.
            velocity: if velocity == before * seconds {
                before
            } else {
                velocity / seconds
            },
            tile: start
                .view()
                .map_or(OFF_MAP, |view| view.transform.tile(position)),
            coasts,
        };
        self.commit(context, start, &motion);
        self.wear_off_shove(motion.velocity, context);
    }
}

/// The next velocity after `last` on the way to a point at `offset`, and whether the character reaches the point.
/// Velocity that would miss the point is removed before any is added, so the character does not orbit it.
fn steer(offset: Vec2, stops: bool, last: Vec2, limits: Limits) -> (Vec2, bool) {
    let distance = offset.length();
    let direction = offset.try_normalize().unwrap_or(last.normalize_or_zero());
    match limits.align(last, direction) {
        Err(velocity) => (velocity, false),
        Ok((forward, spare)) if !stops => {
            let speed = (forward + spare).min(limits.speed);
            (direction * speed, speed >= distance)
        }
        Ok((forward, spare)) => {
            let highest = BrakingCurve::to_stop(limits).speed(limits, distance);
            let speed = (highest.min(forward + spare).max(forward - spare)).min(limits.speed);
            // A character that is too fast to stop passes the point, and comes back.
            if speed < distance || last.length() > limits.acceleration * 1.001 {
                (direction * speed, false)
            } else {
                (offset, true)
            }
        }
    }
}

/// Moves a point by `velocity`. It slides along walls, round their ends and along other characters.
fn slide(
    view: &FloorView,
    mut position: Vec2,
    velocity: &mut Vec2,
    margin: f32,
    mut try_reserve: Option<TryReserve>,
) -> Vec2 {
    let has_margin = margin > 0.0;
    if !has_margin && try_reserve.is_none() {
        return view.slide(position, *velocity, margin, velocity);
    }
    let axes = view.transform.to_world.matrix2;
    let parts = (view.transform.to_axial(*velocity).length() / MAX_PART)
        .ceil()
        .max(1.0);
    for _ in 0..parts.min(MAX_PARTS) as u32 {
        let axial = view.transform.to_axial(*velocity);
        let along_axes = [axes.x_axis * axial.x, axes.y_axis * axial.y]
            .map(|along| along.clamp_length_max(velocity.length()));
        let try_move = |mut tried: Vec2| {
            let mut end = view.slide(position, tried / parts, margin, &mut tried);
            if has_margin {
                let (walls, motion) = (
                    view.walls(view.transform.tile(position), true),
                    end - position,
                );
                let bent = Vec2::from(walls.deflect(
                    axes.to_cols_array_2d(),
                    margin,
                    position.into(),
                    motion.into(),
                ));
                if bent != motion {
                    tried = bent * parts;
                    end = view.slide(position, bent, margin, &mut tried);
                }
            }
            try_reserve
                .as_mut()
                .is_none_or(|try_reserve| end != position && try_reserve(end))
                .then_some((end, tried))
        };
        let Some(made) = [*velocity].into_iter().chain(along_axes).find_map(try_move) else {
            *velocity = Vec2::ZERO;
            break;
        };
        (position, *velocity) = made;
    }
    position
}
