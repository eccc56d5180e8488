//! Looks ahead, and bends a disc's wanted move round those that it would run into.

use super::neighbours::{Neighbours, RANGE};
use super::vector::Vector;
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
/// Bounds the work for a disc in a heap that the game has made.
const MAX_NEIGHBOURS: u32 = 64;

pub(super) struct Steered {
    /// Within its speed and its acceleration.
    pub(super) motion: Vector,
    /// Whether it could touch another in this tick.
    pub(super) may_touch: bool,
}

/// It reads only how the others began the tick, so the order of the discs makes no difference.
#[inline]
pub(super) fn steer(disc: &mut Disc, index: u32, neighbours: &Neighbours) -> Steered {
    let (centre, wanted) = (
        disc.centre(),
        Vector::from(disc.wanted).at_most(disc.max_speed),
    );
    let wanted = if disc.memory.retreat > 0.0 && disc.mode == DiscMode::Walking {
        -wanted
    } else {
        wanted
    };
    let speed = wanted.length();
    let looks_ahead = speed > 0.0 && matches!(disc.mode, DiscMode::Walking | DiscMode::Resting);
    let to_goal = disc
        .goal
        .map_or(f32::INFINITY, |goal| (Vector::from(goal) - centre).length());
    let (mut swerve, mut may_touch, mut seen) = (Vector::ZERO, false, 0);
    neighbours.for_each(disc, if looks_ahead { RANGE } else { 1.0 }, |other| {
        let (offset, radii) = (other.position - centre, disc.radius + other.radius);
        let (squared, touch) = (
            offset.length_squared(),
            radii + disc.max_speed + other.max_speed,
        );
        if squared >= (RANGE * radii).max(touch).powi(2)
            || other.index == index
            || other.layers & disc.layers == 0
        {
            return true;
        }
        may_touch |= squared < touch * touch;
        seen += 1;
        let closing = wanted - other.velocity;
        if looks_ahead && offset.dot(closing) > 0.0 && offset.dot(wanted) > 0.0 {
            let (distance, closing_speed) = (squared.sqrt(), closing.length());
            let left = closing.left() * closing_speed.recip();
            let miss = offset.dot(left) + BIAS * radii;
            let overlap = 1.0 - miss.abs() / (BERTH * radii);
            let nearness = (RANGE - distance / radii) / (RANGE - 1.0);
            // Whoever is beyond its goal is not in its way.
            if overlap > 0.0 && nearness > 0.0 && distance < to_goal {
                let strength =
                    (GAIN * overlap).min(1.0) * nearness.min(1.0) * closing_speed.min(speed);
                swerve = swerve - left * strength.copysign(miss);
            }
        }
        seen < MAX_NEIGHBOURS
    });
    if disc.memory.cornered > 0.0 {
        swerve = Vector::ZERO;
    }
    let response = (RESPONSE * disc.pace()).min(1.0);
    let last = disc.memory.swerve;
    swerve = (last + (swerve.at_most(speed) - last) * response)
        .at_most(speed.min(to_goal - speed).max(0.0));
    // Left to fade, it would end in subnormal numbers, which are slow.
    if !looks_ahead || swerve.length_squared() < 1e-6 * speed * speed {
        swerve = Vector::ZERO;
    }
    disc.memory.swerve = swerve;
    let velocity = Vector::from(disc.velocity);
    let acceleration = if looks_ahead && disc.memory.jostled > 0.0 {
        disc.max_acceleration
            .min(JOSTLED_ACCELERATION * disc.pace() * disc.max_speed)
    } else {
        disc.max_acceleration
    };
    let change = (wanted + swerve).at_most(speed) - velocity;
    let motion = if change.length_squared() > acceleration.powi(2) {
        (velocity + change.at_most(acceleration)).at_most(disc.max_speed)
    } else {
        (wanted + swerve).at_most(speed)
    };
    Steered {
        motion,
        may_touch: may_touch || seen == MAX_NEIGHBOURS,
    }
}
