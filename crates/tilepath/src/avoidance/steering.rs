//! Looks ahead, and bends a disc's wanted move round the discs that it would run into.

use wide::{CmpGt, CmpLt, f32x4};

use super::contacts::{HEAPED, SQUEEZE, TOUCH};
use super::lanes::{LANES, Vectors, max, min};
use super::neighbours::{Neighbours, RANGE};
use super::vector::Vector;
use super::{Disc, DiscMode};

/// A disc aims to pass another disc at this many times the sum of their radii.
const BERTH: f32 = 1.15;
/// Other discs are treated as farther to the left by this fraction of that sum, so that two discs that meet exactly
/// head-on both keep right.
const BIAS: f32 = 0.1;
const GAIN: f32 = 3.0;
/// How much of its swerve a disc may change in one pace.
const RESPONSE: f32 = 2.0;
/// The fraction of its speed that a disc may gain in one pace after a contact. At full acceleration a queue would
/// shake.
const JOSTLED_ACCELERATION: f32 = 0.9;
/// A disc looks ahead again after it has walked this fraction of its diameter, and at least once in this many ticks.
const LOOK_EVERY: (f32, u32) = (0.45, 4);
/// Bounds the work for a disc that is in or beside a heap that the game has made. Both the discs ahead and the discs
/// that are too near count towards it.
const MAX_NEIGHBOURS: u32 = 64;

/// The moves that some discs would make if they touched nothing, within their limits of speed and acceleration.
/// `places` are one to four indices into `discs`. `first` is the index of `discs[0]` in the whole crowd.
///
/// This reads only the state of other discs at the start of the tick, so the order of the discs makes no difference.
#[inline]
pub(super) fn steer(
    discs: &mut [Disc],
    first: u32,
    places: &[u32],
    neighbours: &Neighbours,
) -> Vectors {
    let lanes: [usize; LANES] =
        std::array::from_fn(|lane| places[lane.min(places.len() - 1)] as usize);
    macro_rules! each {
        (|$disc:ident| $value:expr) => {{
            let value = |$disc: &Disc| $value;
            [
                value(&discs[lanes[0]]),
                value(&discs[lanes[1]]),
                value(&discs[lanes[2]]),
                value(&discs[lanes[3]]),
            ]
        }};
    }
    let (radius, max_speed) = (
        f32x4::new(each!(|disc| disc.radius)),
        f32x4::new(each!(|disc| disc.max_speed)),
    );
    let wanted = Vectors::new(each!(|disc| disc.wanted.into())).at_most(max_speed);
    let (speed, pace) = (wanted.length(), min(max_speed / (2.0 * radius), f32x4::ONE));
    let steers =
        each!(|disc| f32::from(matches!(disc.mode, DiscMode::Walking | DiscMode::Resting)));
    let is_moving = speed.cmp_gt(f32x4::ZERO);
    let looks_ahead = is_moving & f32x4::new(steers).cmp_gt(f32x4::ZERO);
    let to_goal = Vectors::new(each!(|disc| Vector::from(
        disc.goal.unwrap_or([f32::INFINITY; 2])
    ) - disc.centre()))
    .length();
    for (lane, &place) in places.iter().enumerate().take(LANES) {
        let (disc, index) = (&mut discs[place as usize], first + place);
        let own = |values: &f32x4| values.as_array_ref()[lane];
        if looks_ahead.move_mask() >> lane & 1 == 0 || disc.memory.cornered > 0.0 {
            (disc.memory.wanted_swerve, disc.memory.skipped) = (Vector::ZERO, index % LOOK_EVERY.1);
        } else if (disc.memory.skipped + 1) as f32 * own(&pace) >= LOOK_EVERY.0
            || disc.memory.skipped + 1 >= LOOK_EVERY.1
        {
            let swerve = look_ahead(disc, index, wanted.lane(lane), own(&to_goal), neighbours);
            (disc.memory.wanted_swerve, disc.memory.skipped) = (swerve.at_most(own(&speed)), 0);
        } else {
            disc.memory.skipped += 1;
        }
    }
    let swerve = Vectors::new(each!(|disc| disc.memory.swerve));
    let change = Vectors::new(each!(|disc| disc.memory.wanted_swerve)) - swerve;
    let swerve = swerve + change * min(RESPONSE * pace, f32x4::ONE);
    let swerve = swerve.at_most(max(min(to_goal - speed, speed), f32x4::ZERO));
    // A swerve that was left to decay would reach subnormal numbers, which are slow.
    let is_kept = looks_ahead & swerve.length_squared().cmp_gt(1e-6 * speed * speed);
    let swerve = swerve.or(is_kept, Vectors::default());

    // A braking disc keeps its full acceleration. With less, it would overshoot its goal and circle it.
    let is_braking = is_moving & to_goal.cmp_lt(radius);
    let is_jostled = f32x4::new(each!(|disc| disc.memory.jostled)).cmp_gt(f32x4::ZERO);
    let most = f32x4::new(each!(|disc| disc.max_acceleration));
    let acceleration = (looks_ahead & is_jostled & !is_braking)
        .blend(min(most, JOSTLED_ACCELERATION * pace * max_speed), most);
    let velocity = Vectors::new(each!(|disc| disc.velocity.into()));
    let motion = (wanted + swerve).at_most(speed);
    for (lane, &place) in places.iter().enumerate().take(LANES) {
        discs[place as usize].memory.swerve = swerve.lane(lane);
    }
    let is_too_sudden = (motion - velocity)
        .length_squared()
        .cmp_gt(acceleration * acceleration);
    (velocity + (motion - velocity).at_most(acceleration))
        .at_most(max_speed)
        .or(is_too_sudden, motion)
}

/// The sum of the sideways pushes that would take a disc past each disc that it is approaching.
fn look_ahead(
    disc: &Disc,
    index: u32,
    wanted: Vector,
    to_goal: f32,
    neighbours: &Neighbours,
) -> Vector {
    let (centre, speed) = (Vectors::splat(disc.centre()), f32x4::splat(wanted.length()));
    let (wanted, to_goal) = (Vectors::splat(wanted), f32x4::splat(to_goal));
    let (mut swerve, mut seen) = (Vector::ZERO, 0);
    neighbours.for_each(
        (disc, index),
        RANGE,
        #[inline(always)]
        |others| {
            let (offset, radii, closing) = (
                others.position - centre,
                disc.radius + others.radius,
                wanted - others.velocity,
            );
            // A disc that is beyond the goal is not in the way.
            let is_ahead = offset.is_shorter(min(to_goal, RANGE * radii))
                & offset.dot(closing).cmp_gt(f32x4::ZERO)
                & offset.dot(wanted).cmp_gt(f32x4::ZERO)
                & others.meets;
            let closing_speed = closing.length();
            let left = closing.left() * (1.0 / closing_speed);
            let miss = offset.dot(left) + BIAS * radii;
            let overlap = max(1.0 - miss.abs() / (BERTH * radii), f32x4::ZERO);
            let nearness = (RANGE - offset.length() / radii) / (RANGE - 1.0);
            let strength = min(GAIN * overlap, f32x4::ONE)
                * min(nearness, f32x4::ONE)
                * min(closing_speed, speed);
            let pushes = (left * strength.copysign(miss)).or(is_ahead, Vectors::default());
            swerve = (0..LANES).fold(swerve, |sum, lane| sum - pushes.lane(lane));
            let is_heaped = offset.is_shorter(HEAPED * radii) & others.meets;
            seen += (is_ahead | is_heaped).move_mask().count_ones();
            seen < MAX_NEIGHBOURS
        },
    );
    swerve
}

/// Whether a move would touch another disc if that disc keeps its course, or could squeeze it if it changes course.
#[inline(always)]
pub(super) fn may_touch(disc: &Disc, index: u32, motion: Vector, neighbours: &Neighbours) -> bool {
    let (end, mut is_clear) = (Vectors::splat(disc.centre() + motion), true);
    // A disc that moves farther than its radius in a tick could jump over another disc.
    if disc.max_speed > disc.radius {
        return true;
    }
    neighbours.for_each(
        (disc, index),
        TOUCH,
        #[inline(always)]
        |others| {
            let (offset, radii) = (others.position - end, disc.radius + others.radius);
            let is_near = (offset + others.velocity).is_shorter(TOUCH * radii)
                | offset.is_shorter(max(SQUEEZE * radii + others.max_speed, radii));
            is_clear = (is_near & others.meets).move_mask() == 0;
            is_clear
        },
    );
    !is_clear
}
