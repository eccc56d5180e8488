//! Moves the discs that may touch, one at a time and in order of rank.
//!
//! Each disc keeps clear of the discs that have moved, and may press a little way into a disc that has not. The pressed
//! disc moves next, with the same rank, and gets out of the way. This is priority inheritance, as among occupants, but
//! the small overlap that is allowed replaces backtracking.

use std::collections::VecDeque;

use super::half_planes::{HalfPlane, allowed_share, nearest_allowed};
use super::lanes::{LANES, Vectors};
use super::neighbours::{Entry, Neighbours};
use super::vector::{Vector, square};
use super::walls::Tiles;
use super::{Disc, DiscMode};

/// The least distance between two centres, as a fraction of the sum of the radii.
pub(super) const SQUEEZE: f32 = 0.84;
/// Two discs that are at least this fraction apart do not count as overlapping, so that a crowd comes to rest.
const APART: f32 = 0.99;
/// Two discs that are nearer than this fraction count as touching.
pub(super) const TOUCH: f32 = 1.05;
/// Two discs that are nearer than this fraction are in a *heap*, which only the game can cause. They may pass through
/// each other to separate. A disc that has found `MAX_HEAP` such neighbours looks no further.
pub(super) const HEAPED: f32 = 0.75;
const MAX_HEAP: usize = 12;
/// How fast a pushed disc steps aside, as a fraction of its speed. It saves a sixth of the time in a tunnel.
const SIDESTEP: f32 = 0.6;
/// A disc that meets a wall while it swerves does not swerve again for this many paces. It saves a quarter of the time
/// in a tunnel.
const CORNERED: f32 = 3.0;
/// A deflected disc multiplies its remaining speed by at most this factor. It saves a tenth of the time in a tunnel.
const MAX_SLIDE_GAIN: f32 = 2.0;

/// A neighbour that a disc could touch in this tick.
#[derive(Clone, Copy, Debug)]
pub(super) struct Contact {
    pub(super) index: u32,
    /// From the neighbour to the disc.
    pub(super) normal: Vector,
    distance: f32,
    radii: f32,
    is_pushable: bool,
    is_heaped: bool,
}

impl Contact {
    /// Whether the two touch after a move.
    pub(super) fn touches(&self, motion: Vector) -> bool {
        self.distance + self.normal.dot(motion) < TOUCH * self.radii
    }
}

/// How far each disc has got in this tick.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Turn {
    /// The disc has yet to make this move, which may be zero.
    Waiting(Vector),
    /// Like `Waiting`, and the disc is in the queue of pushed discs.
    Pushed(Vector),
    Done,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Mover {
    pub(super) turns: Vec<Turn>,
    /// The contacts of the disc that moved last.
    pub(super) contacts: Vec<Contact>,
    /// The pushed discs, each with the direction in which the first pusher is going.
    pushed: VecDeque<(u32, Vector)>,
    limits: Vec<HalfPlane>,
    /// The shortest moves that would get the disc out of each overlap, as a normal and a depth.
    overlaps: Vec<(Vector, f32)>,
}

impl Mover {
    /// A disc's move, as limited by its walls alone.
    #[inline]
    pub(super) fn deflect(&mut self, disc: &mut Disc, motion: Vector, tiles: &Tiles) -> Vector {
        if disc.walls.is_empty() || disc.has_settled() {
            return motion;
        }
        self.begin(disc, tiles);
        self.note_wall(disc, motion);
        self.constrain(disc, motion)
    }

    /// Moves a disc that can touch no other.
    #[inline]
    pub(super) fn move_alone(disc: &mut Disc, motion: Vector) {
        disc.memory.is_asleep = motion == Vector::ZERO;
        disc.advance(motion);
    }

    /// The next disc that is being pushed, and the direction of the lane that it should leave.
    pub(super) fn next_pushed(&mut self) -> Option<(u32, Vector)> {
        self.pushed.pop_front()
    }

    /// Moves a disc among its neighbours, queues those that it pushes, and returns its move.
    pub(super) fn move_among(
        &mut self,
        discs: &mut [Disc],
        (index, mut lane): (u32, Option<Vector>),
        neighbours: &Neighbours,
        tiles: &Tiles,
    ) -> Vector {
        let turn = std::mem::replace(&mut self.turns[index as usize], Turn::Done);
        let (Turn::Waiting(mut wanted) | Turn::Pushed(mut wanted)) = turn else {
            return Vector::ZERO;
        };
        self.begin(&discs[index as usize], tiles);
        self.note_wall(&mut discs[index as usize], wanted);
        let disc = &discs[index as usize];
        self.find_contacts(discs, index, neighbours);
        let pushes = lane.is_some() || disc.mode != DiscMode::Resting;
        let mut pressure = Vector::ZERO;
        for contact in &self.contacts {
            let other = &discs[contact.index as usize];
            let overlap = contact.radii - contact.distance;
            // A disc that holds its ground moves only to get off another disc that also does.
            let stays = pushes && contact.is_pushable || disc.holds_ground && other.yields_to(disc);
            let is_pressed = overlap > (1.0 - APART) * contact.radii && !stays;
            if is_pressed {
                // A disc that holds its ground would pin this one in a corner, so this one leaves by the open side.
                let away = (contact.is_heaped && other.holds_ground)
                    .then(|| disc.walls.open_side(tiles, disc, contact.normal * overlap))
                    .flatten()
                    .unwrap_or(contact.normal);
                self.overlaps.push((away, overlap));
                pressure = pressure + away * overlap;
            }
        }
        if disc.has_settled() {
            self.overlaps.clear();
            self.contacts
                .iter_mut()
                .for_each(|contact| contact.is_pushable = false);
            lane = None;
        }
        if self.contacts.iter().any(|contact| contact.is_heaped)
            && !self.overlaps.is_empty()
            && disc.mode == DiscMode::Resting
        {
            // In a heap, no move resolves all the overlaps, so their sum is used.
            self.overlaps.clear();
            self.overlaps
                .extend(pressure.direction().map(|away| (away, pressure.length())));
        }
        let may_press = pushes || !self.overlaps.is_empty();
        let apart = self.contacts.iter().filter(|contact| !contact.is_heaped);
        self.limits.extend(apart.map(|contact| {
            let least = if may_press && contact.is_pushable
                || disc.is_reserved && discs[contact.index as usize].is_reserved
            {
                SQUEEZE
            } else {
                1.0
            };
            HalfPlane {
                normal: contact.normal,
                room: (contact.distance - least * contact.radii).max(0.0),
            }
        }));
        if let Some(lane) = lane {
            wanted = make_way(wanted, pressure, lane, disc.max_speed);
        }
        let motion = self.constrain(disc, wanted);

        let own = Vector::from(disc.wanted);
        let lane = lane.or(own.direction()).unwrap_or(Vector::ZERO);
        let (mut is_clear, disc) = (self.overlaps.is_empty(), *disc);
        for contact in self.contacts.iter().filter(|contact| contact.is_pushable) {
            let distance = (contact.normal * contact.distance + motion).length();
            if distance < APART * contact.radii {
                is_clear = false;
                if let Turn::Waiting(wanted) = self.turns[contact.index as usize] {
                    self.turns[contact.index as usize] = Turn::Pushed(wanted);
                    // A lane through a gathering would open it out into a crescent.
                    let other = &mut discs[contact.index as usize];
                    if other.mode == DiscMode::Resting
                        && (disc.mode != DiscMode::Resting || !disc.is_reserved)
                    {
                        // A travelling disc pushes only for a limited time, so its push may safely reset the other
                        // disc's standstill.
                        let pusher = Some(disc.progress).filter(|_| !disc.is_travelling);
                        other.progress.disturb(&pusher.unwrap_or_default());
                    }
                    let lane = if other.rests_at_goal_of(&disc) {
                        Vector::ZERO
                    } else {
                        lane
                    };
                    self.pushed.push_back((contact.index, lane));
                }
            }
        }
        let touched = self
            .contacts
            .iter()
            .filter(|contact| contact.touches(motion));
        let ahead = touched.map(|contact| (contact.normal.dot(own), contact.index));
        // A disc may be wedged against a disc that is beside it or behind it.
        let is_wedged = motion.dot(own) < 0.01 * own.length_squared();
        let obstacle = ahead
            .filter(|(cosine, _)| *cosine < 0.0 || is_wedged && own != Vector::ZERO)
            .min_by(|a, b| a.0.total_cmp(&b.0));
        let mut progress = disc.progress;
        for other in self
            .contacts
            .iter()
            .map(|contact| &discs[contact.index as usize])
        {
            if disc.is_travelling && other.is_travelling {
                progress.share(&other.progress);
            }
        }
        let disc = &mut discs[index as usize];
        disc.progress = progress;
        disc.memory.obstacle = obstacle.map(|(_, index)| index);
        disc.memory.was_pushed = matches!(turn, Turn::Pushed(_));
        disc.memory.is_asleep = is_clear && motion == Vector::ZERO && !disc.memory.was_pushed;
        disc.advance(motion);
        motion
    }

    /// Resets the limits for a disc, and adds the limits of its walls.
    fn begin(&mut self, disc: &Disc, tiles: &Tiles) {
        self.limits.clear();
        self.overlaps.clear();
        if disc.walls.is_empty() {
            return;
        }
        (self.limits).extend(disc.walls.rail(tiles, disc.centre()).into_iter().flatten());
        let clearance = disc.walls.clearance(tiles, disc.radius);
        disc.walls
            .for_each(tiles, disc.centre(), |normal, distance| {
                let room = distance - clearance;
                if room < disc.max_speed {
                    self.limits.push(HalfPlane {
                        normal,
                        room: room.max(0.0),
                    });
                }
                if distance < APART * clearance {
                    self.overlaps.push((normal, -room));
                }
            });
    }

    /// Suspends a disc's swerving when it meets a wall. There a swerve can cancel its progress, and keep it from ever
    /// reaching a door.
    fn note_wall(&self, disc: &mut Disc, motion: Vector) {
        let deflects = |wall: &HalfPlane| wall.normal.dot(motion) < -wall.room;
        if disc.memory.swerve != Vector::ZERO && self.limits.iter().any(deflects) {
            disc.memory.cornered = CORNERED;
        }
    }

    fn find_contacts(&mut self, discs: &[Disc], index: u32, neighbours: &Neighbours) {
        let (disc, mut heap) = (&discs[index as usize], 0);
        let centre = Vectors::splat(disc.centre());
        self.contacts.clear();
        neighbours.for_each((disc, index), 1.0, |others| {
            let reach = disc.radius + others.radius + disc.max_speed + others.max_speed;
            let mut near =
                ((centre - others.position).is_shorter(reach) & others.meets).move_mask();
            while near != 0 && heap < MAX_HEAP {
                let entry = &others.entries[near.trailing_zeros() as usize % LANES];
                near &= near - 1;
                if let Some(contact) = self.contact(discs, index, entry) {
                    heap += usize::from(contact.is_heaped);
                    self.contacts.push(contact);
                }
            }
            heap < MAX_HEAP
        });
    }

    /// The contact of a disc with another disc, if it could touch that disc at its current position.
    #[inline(always)]
    fn contact(&self, discs: &[Disc], index: u32, entry: &Entry) -> Option<Contact> {
        let (disc, other) = (&discs[index as usize], &discs[entry.index() as usize]);
        let (mut offset, radii) = (disc.centre() - other.centre(), disc.radius + other.radius);
        // A disc with reservations may move less far than the solver has allowed.
        if other.is_reserved
            && !disc.is_reserved
            && (disc.centre() - entry.position()).length_squared() < offset.length_squared()
        {
            offset = disc.centre() - entry.position();
        }
        let is_contact = offset.length_squared() < square(radii + disc.max_speed)
            && (!(disc.is_reserved && other.is_reserved) || disc.is_guest && other.is_guest);
        is_contact.then(|| {
            let distance = offset.length();
            let is_fixed = |disc: &Disc| disc.mode == DiscMode::Straight || disc.max_speed == 0.0;
            Contact {
                index: entry.index(),
                normal: offset
                    .direction()
                    .unwrap_or_else(|| scatter(index, entry.index())),
                distance,
                radii,
                // Passing through a disc that cannot step aside would rarely help to separate a heap.
                is_heaped: distance < HEAPED * radii && !is_fixed(disc) && !is_fixed(other),
                is_pushable: self.turns[entry.index() as usize] != Turn::Done
                    && may_push((disc, index), (other, entry.index())),
            }
        })
    }

    /// The move nearest to `wanted` that stays within the disc's limits and leads out of its overlaps.
    fn constrain(&self, disc: &Disc, mut wanted: Vector) -> Vector {
        if disc.mode == DiscMode::Straight {
            return wanted * allowed_share(&self.limits, wanted);
        }
        for &(normal, depth) in self.overlaps.iter().chain(&self.overlaps) {
            wanted = wanted + normal * (depth.min(disc.max_speed) - normal.dot(wanted)).max(0.0);
        }
        let motion = self.slide(disc, wanted.at_most(disc.max_speed));
        // The wanted move, once deflected, may cancel the push. Then only the push counts.
        let pressure =
            (self.overlaps.iter()).fold(Vector::ZERO, |sum, &(normal, depth)| sum + normal * depth);
        let pressure = pressure.at_most(disc.max_speed);
        if self.overlaps.is_empty() || motion.dot(pressure) > 0.25 * pressure.length_squared() {
            return motion;
        }
        let escape = self.slide(disc, pressure);
        if escape.dot(pressure) > motion.dot(pressure).max(0.05 * pressure.length_squared()) {
            return escape;
        }
        if disc.mode != DiscMode::Resting || disc.walls.is_empty() {
            return motion;
        }
        // The disc is wedged in a row that ends at a wall. Any move across the row frees it, if it keeps to one side.
        let across = self.overlaps[0].0.left() * self.overlaps[0].1.min(disc.max_speed);
        let [left, right] = [across, -across].map(|side| nearest_allowed(&self.limits, side));
        let score = |motion: Vector| {
            motion.length()
                * if motion.dot(disc.velocity.into()) > 0.0 {
                    8.0
                } else {
                    1.0
                }
        };
        if score(left) >= score(right) {
            left
        } else {
            right
        }
    }

    /// The allowed move that is nearest to `wanted`, with some of the lost speed restored.
    fn slide(&self, disc: &Disc, wanted: Vector) -> Vector {
        let motion = nearest_allowed(&self.limits, wanted);
        if motion == wanted || disc.mode == DiscMode::Driven && self.overlaps.is_empty() {
            return motion;
        }
        let speed = wanted.length();
        let gain = (speed / motion.length()).min(MAX_SLIDE_GAIN);
        nearest_allowed(&self.limits, wanted * gain).at_most(speed)
    }
}

fn may_push((disc, index): (&Disc, u32), (other, other_index): (&Disc, u32)) -> bool {
    // Whatever this disc follows may itself be following the other disc. The three would then never stop moving.
    let covers = |goal: [f32; 2]| {
        (Vector::from(goal) - other.centre()).length_squared() < square(disc.radius + other.radius)
    };
    let is_deferred_to = disc.is_following
        && other.mode == DiscMode::Resting
        && other.goal.is_some()
        && other.goal != disc.goal
        && disc.goal.is_some_and(covers);
    let has_goal = (is_deferred_to
        || other.rests_at_goal_of(disc) && other.goal == Some(other.position))
        && other.leader != Some(index);
    // Among discs that share a set of places, no disc is pushed off its place. A latecomer also does not push the discs
    // that are waiting for a place.
    let was_first = other.mode == DiscMode::Resting
        && other
            .places
            .zip(disc.places)
            .is_some_and(|((middle, is_placed), (own, has_place))| {
                middle == own && (is_placed || !has_place && disc.mode != DiscMode::Resting)
            });
    other.yields_to(disc) && disc.leader != Some(other_index) && !has_goal && !was_first
}

/// The wanted move of a pushed disc. Unless it is going the same way as the pusher, it leaves the lane by the nearer
/// side.
fn make_way(wanted: Vector, pressure: Vector, lane: Vector, max_speed: f32) -> Vector {
    let Some(away) = pressure.direction() else {
        return wanted;
    };
    if wanted.dot(lane) > 0.0 && wanted.dot(away) > 0.0 {
        return wanted;
    }
    let side = lane.left() * away.dot(lane.left()).signum();
    let squarely = away.dot(lane).max(0.0);
    wanted * (1.0 - squarely) + side * (squarely * SIDESTEP * max_speed)
}

/// A direction in which to separate two discs that are on the same point. The other disc gets the opposite direction.
fn scatter(index: u32, other: u32) -> Vector {
    let hash =
        (index.min(other).wrapping_mul(0x9e37_79b9) ^ index.max(other)).wrapping_mul(0x85eb_ca6b);
    let part = |shift: u32| f32::from((hash >> shift) as u8) - 127.5;
    let direction = Vector::new(part(24), part(16))
        .direction()
        .unwrap_or_default();
    if index < other { direction } else { -direction }
}
