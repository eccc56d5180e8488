//! Looks ahead, and bends a disc's wanted move round those that it would run into.

use super::contacts::{SQUEEZE, TOUCH};
use super::neighbours::{Entry, Neighbours, RANGE};
use super::vector::{Vector, square};
use super::{Disc, DiscMode};

/// It aims to pass at this many times the sum of the radii.
const BERTH: f32 = 1.15;
/// Others seem this much of that sum farther to its left, so that two who meet exactly head-on both keep right.
const BIAS: f32 = 0.1;
const GAIN: f32 = 3.0;
/// How much of its swerve it may change while it walks its own diameter.
const RESPONSE: f32 = 2.0;
/// The share of its speed that it may gain in that time after a contact. At full force a queue would shake.
const JOSTLED_ACCELERATION: f32 = 0.9;
/// It looks ahead again after it has walked this share of its diameter, and at least once in this many ticks.
const LOOK_EVERY: (f32, u32) = (0.45, 4);
/// Bounds the work for a disc in a heap that the game has made.
const MAX_NEIGHBOURS: u32 = 64;

/// The move that a disc would make if it touched nothing, within its speed and its acceleration.
///
/// It reads only how the others began the tick, so the order of the discs makes no difference.
#[inline]
pub(super) fn steer(disc: &mut Disc, index: u32, neighbours: &Neighbours) -> Vector {
    let wanted = Vector::from(disc.wanted).at_most(disc.max_speed);
    let (speed, pace) = (wanted.length(), disc.pace());
    let looks_ahead = speed > 0.0 && matches!(disc.mode, DiscMode::Walking | DiscMode::Resting);
    let to_goal = disc.goal.map_or(f32::INFINITY, |goal| {
        (Vector::from(goal) - disc.centre()).length()
    });
    if !looks_ahead || disc.memory.cornered > 0.0 {
        (disc.memory.wanted_swerve, disc.memory.skipped) = (Vector::ZERO, index % LOOK_EVERY.1);
    } else if (disc.memory.skipped + 1) as f32 * pace >= LOOK_EVERY.0
        || disc.memory.skipped + 1 >= LOOK_EVERY.1
    {
        let swerve = look_ahead(disc, index, wanted, to_goal, neighbours);
        (disc.memory.wanted_swerve, disc.memory.skipped) = (swerve.at_most(speed), 0);
    } else {
        disc.memory.skipped += 1;
    }
    let memory = &mut disc.memory;
    let swerve =
        memory.swerve + (memory.wanted_swerve - memory.swerve) * (RESPONSE * pace).min(1.0);
    let swerve = swerve.at_most(speed.min(to_goal - speed).max(0.0));
    // Left to fade, it would end in subnormal numbers, which are slow.
    let is_kept = looks_ahead && swerve.length_squared() > 1e-6 * speed * speed;
    memory.swerve = if is_kept { swerve } else { Vector::ZERO };

    // With less force than it has counted on, it would overshoot its goal and circle it.
    let is_braking = speed > 0.0 && to_goal < disc.radius;
    let acceleration = if looks_ahead && memory.jostled > 0.0 && !is_braking {
        disc.max_acceleration
            .min(JOSTLED_ACCELERATION * pace * disc.max_speed)
    } else {
        disc.max_acceleration
    };
    let (velocity, motion) = (
        Vector::from(disc.velocity),
        (wanted + memory.swerve).at_most(speed),
    );
    if (motion - velocity).length_squared() > square(acceleration) {
        (velocity + (motion - velocity).at_most(acceleration)).at_most(disc.max_speed)
    } else {
        motion
    }
}

/// The sum of the sideways pushes that would take it past each of those that it is closing on.
fn look_ahead(
    disc: &Disc,
    index: u32,
    wanted: Vector,
    to_goal: f32,
    neighbours: &Neighbours,
) -> Vector {
    let (centre, speed) = (disc.centre(), wanted.length());
    let (mut swerve, mut seen) = (Vector::ZERO, 0);
    neighbours.for_each(disc, RANGE, |other| {
        let (offset, radii, closing) = (
            other.position - centre,
            disc.radius + other.radius,
            wanted - other.velocity,
        );
        // Whoever is beyond its goal is not in its way. One test for all keeps the processor from guessing wrong.
        let is_ahead = (offset.length_squared() < square((RANGE * radii).min(to_goal)))
            & (offset.dot(closing) > 0.0)
            & (offset.dot(wanted) > 0.0)
            & meets(disc, index, other);
        if is_ahead {
            let closing_speed = closing.length();
            let left = closing.left() * closing_speed.recip();
            let miss = offset.dot(left) + BIAS * radii;
            let overlap = (1.0 - miss.abs() / (BERTH * radii)).max(0.0);
            let nearness = (RANGE - offset.length() / radii) / (RANGE - 1.0);
            let strength = (GAIN * overlap).min(1.0) * nearness.min(1.0) * closing_speed.min(speed);
            swerve = swerve - left * strength.copysign(miss);
            seen += 1;
        }
        seen < MAX_NEIGHBOURS
    });
    swerve
}

/// Whether a move would touch another that keeps its course, or could squeeze one that does not.
#[inline]
pub(super) fn may_touch(disc: &Disc, index: u32, motion: Vector, neighbours: &Neighbours) -> bool {
    let (end, mut is_clear) = (disc.centre() + motion, true);
    // One that goes farther than its radius in a tick could jump over another.
    if disc.max_speed > disc.radius {
        return true;
    }
    neighbours.for_each(disc, TOUCH, |other| {
        let (offset, radii) = (other.position - end, disc.radius + other.radius);
        let is_near = ((offset + other.velocity).length_squared() < square(TOUCH * radii))
            | (offset.length_squared() < square((SQUEEZE * radii + other.max_speed).max(radii)));
        is_clear = !(is_near & meets(disc, index, other));
        is_clear
    });
    !is_clear
}

#[inline(always)]
fn meets(disc: &Disc, index: u32, other: &Entry) -> bool {
    (other.index != index) & (other.layers & disc.layers != 0)
}
