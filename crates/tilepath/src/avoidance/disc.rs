//! One round body: its wanted move, and the result of its last step.

use prefetch_index::prefetch_index;

use super::vector::Vector;
use super::walls::DiscWalls;
use crate::{Precedence, Progress};

/// Below this [`Memory::momentum`] a disc is held up.
const SLOW: f32 = 0.2;
/// The times below are in *paces*: the ticks that a disc takes to walk its own diameter. Momentum is progress averaged
/// over this many paces. Ranking by momentum clears a door in half the time.
const MOMENTUM_PACES: f32 = 2.0;
/// A wait of this many paces counts as much as full momentum, so that an endless stream starves no disc.
const PATIENCE: f32 = 120.0;
/// While a disc walks freely, its recorded wait falls this many times as fast as it grew.
const FORGETTING: f32 = 8.0;
/// The standstill after which resting discs accept an overlap. Where there is no room, they would otherwise never stop
/// jittering.
const RESTLESS: f32 = 64.0;

/// A round body that a [`DiscSolver`](super::DiscSolver) moves.
///
/// Time is in ticks, so a speed is a distance per tick. Distances are in any unit that you choose, but the discs and
/// the `axes` that you give to the solver must all use the same unit.
///
/// Keep the same value from tick to tick, because a disc remembers how long it has waited.
///
/// [`DiscSolver`](super::DiscSolver) has an example.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
#[cfg_attr(
    feature = "unstable_serde",
    derive(serde::Serialize, serde::Deserialize)
)]
pub struct Disc {
    /// The centre of the disc. The solver updates it.
    pub position: [f32; 2],
    /// The move that the disc made in the last tick. The solver sets it.
    pub velocity: [f32; 2],
    /// The move that the disc would make in one tick if nothing were in its way. You set it. The default is zero.
    pub wanted: [f32; 2],
    /// The radius of the disc. It must be above zero, or the solver ignores the disc.
    pub radius: f32,
    /// The longest move in one tick, even when the disc is pushed. The default is 0, so the disc cannot move.
    ///
    /// Where there are walls, this must be at most half a tile.
    pub max_speed: f32,
    /// The largest change of velocity that the disc makes by itself in one tick. A contact may change the velocity by
    /// more. The default is infinity.
    pub max_acceleration: f32,
    /// How the disc treats other discs as it moves. The default is [`DiscMode::Resting`].
    pub mode: DiscMode,
    /// The point where the disc should stop, or has stopped. Discs with the same goal gather round it. The default is
    /// `None`.
    #[doc(hidden)]
    pub goal: Option<[f32; 2]>,
    /// The index of the disc that this disc follows, in the slice that the solver gets. This disc stops beside its
    /// leader, and never pushes it. The default is `None`.
    #[doc(hidden)]
    pub leader: Option<u32>,
    /// A walking disc pushes past discs of a lower priority. The default is 0.
    pub priority: i32,
    /// The disc's layers, as a bit mask. Two discs that share no layer pass through each other. The default is 1.
    pub layers: u32,
    /// While the disc rests, only discs of this team may push it. With `None`, the default, any disc may.
    ///
    /// A disc in [`DiscMode::Straight`] may push it whatever the team.
    pub team: Option<u32>,
    /// Whether the disc refuses to be pushed by any other disc. The default is `false`.
    pub holds_ground: bool,
    /// The walls round the disc's cell. The default has no walls.
    pub walls: DiscWalls,
    /// Whether reservations keep the disc apart from other discs that have this flag, so that the solver does not have
    /// to.
    #[doc(hidden)]
    pub is_reserved: bool,
    /// Whether the disc keeps to its line only to take turns, so that other teams do not have to make way for it.
    #[doc(hidden)]
    pub is_guest: bool,
    /// Whether the disc is on its way under an order. Travelling discs that are near each other share their progress.
    #[doc(hidden)]
    pub is_travelling: bool,
    /// Whether the disc's goal is the position of something that it follows. It then never pushes a disc that has
    /// arrived off that position.
    #[doc(hidden)]
    pub is_following: bool,
    /// The centre of the places that the disc shares with other discs, and whether it has one of those places.
    #[doc(hidden)]
    pub places: Option<([f32; 2], bool)>,
    /// The disc's progress. The caller counts the time that the disc loses. A disc that is pushed from its rest takes
    /// the standstill of its pusher.
    #[doc(hidden)]
    pub progress: Progress,
    pub(super) memory: Memory,
}

/// How a [`Disc`] treats other discs as it makes its wanted move.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
#[cfg_attr(
    feature = "unstable_serde",
    derive(serde::Serialize, serde::Deserialize)
)]
pub enum DiscMode {
    /// The disc has nowhere to go. It makes way for other discs, and does not push a disc just because that disc is in
    /// its way.
    #[default]
    Resting,
    /// The disc steers round other discs. Where there is no room for that, it takes turns with them.
    Walking,
    /// The disc does not steer, which suits a disc that a player controls. It slides along other discs, and pushes
    /// resting discs aside.
    Driven,
    /// The disc never leaves the line of its wanted move. Every disc that can make way for it does so, and the others
    /// slow it down.
    Straight,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(
    feature = "unstable_serde",
    derive(serde::Serialize, serde::Deserialize)
)]
pub(super) struct Memory {
    /// What the disc adds to its wanted move to pass other discs, smoothed over ticks.
    pub(super) swerve: Vector,
    /// The swerve that the last look-ahead computed, and the ticks since then.
    pub(super) wanted_swerve: Vector,
    pub(super) skipped: u32,
    /// The disc's recent progress as a fraction of its wanted move, minus one half. Being pushed back is negative
    /// progress.
    momentum: f32,
    /// The disc's total recent waiting, and the length of its current stall, both in paces.
    waited: f32,
    pub(super) stalled: f32,
    /// The paces for which the disc still accelerates gently, after it touched another disc.
    pub(super) jostled: f32,
    /// The paces for which the disc does not swerve.
    pub(super) cornered: f32,
    pub(super) obstacle: Option<u32>,
    /// Whether the disc is known to be still, and clear of all other discs and of walls.
    pub(super) is_asleep: bool,
    pub(super) was_pushed: bool,
    pub(super) has_gathered: bool,
}

impl Disc {
    /// Creates a resting disc. Its `max_speed` is 0, so set that before the disc can move or be pushed.
    pub fn new(position: [f32; 2], radius: f32) -> Self {
        Self {
            position,
            velocity: [0.0; 2],
            wanted: [0.0; 2],
            radius,
            max_speed: 0.0,
            max_acceleration: f32::INFINITY,
            mode: DiscMode::Resting,
            goal: None,
            leader: None,
            priority: 0,
            layers: 1,
            team: None,
            holds_ground: false,
            walls: DiscWalls::default(),
            is_reserved: false,
            is_guest: false,
            is_travelling: false,
            is_following: false,
            places: None,
            progress: Progress::default(),
            memory: Memory::default(),
        }
    }

    /// Whether the disc is at rest, and clear of other discs and of walls. The solver skips a sleeping disc until
    /// another disc pushes it.
    pub fn is_asleep(&self) -> bool {
        self.memory.is_asleep && self.mode == DiscMode::Resting && self.wanted == [0.0; 2]
    }

    /// Makes the solver check the disc again. Call this after you move a resting disc, or change its radius, layers or
    /// walls.
    pub fn wake(&mut self) {
        self.memory.is_asleep = false;
    }

    /// Whether another disc pushed this disc in the last step.
    #[doc(hidden)]
    pub fn was_pushed(&self) -> bool {
        self.memory.was_pushed
    }

    /// Whether, in the last step, the disc was as near to its goal or its leader as other discs allow. If so, you
    /// should make it rest.
    #[doc(hidden)]
    pub fn has_gathered(&self) -> bool {
        self.memory.has_gathered
    }

    /// How long the disc has made almost no progress. The unit is the time that the disc takes to walk its own
    /// diameter.
    #[doc(hidden)]
    pub fn stalled(&self) -> f32 {
        self.memory.stalled
    }

    /// The index of the disc that most obstructed this disc in the last step, or `None` if it touched no disc in its
    /// way.
    #[doc(hidden)]
    pub fn obstacle(&self) -> Option<u32> {
        self.memory.obstacle
    }

    /// Whether this disc can make way for `other`, given their modes and settings. Their positions and priorities are
    /// not considered.
    #[doc(hidden)]
    pub fn yields_to(&self, other: &Self) -> bool {
        let is_resting = match (self.mode, other.mode) {
            (DiscMode::Driven | DiscMode::Straight, _) => return false,
            (DiscMode::Walking, DiscMode::Driven) if self.leader.is_none() => return false,
            // Every team makes way for a disc that cannot leave its line.
            (mode, theirs) => {
                mode == DiscMode::Resting && (theirs != DiscMode::Straight || other.is_guest)
            }
        };
        self.max_speed > 0.0 && self.precedence().yields_to(other.precedence(), is_resting)
    }

    /// Sets the priority, the layers, the team and whether the disc holds its ground.
    #[doc(hidden)]
    pub fn set_precedence(&mut self, precedence: Precedence) {
        (self.priority, self.layers) = (precedence.priority, precedence.layers);
        (self.team, self.holds_ground) = (precedence.team, precedence.holds_ground);
    }

    /// The priority, the layers, the team and whether the disc holds its ground.
    #[doc(hidden)]
    pub fn precedence(&self) -> Precedence {
        Precedence {
            priority: self.priority,
            layers: self.layers,
            team: self.team,
            holds_ground: self.holds_ground,
        }
    }

    /// Whether the disc has tried for too long to get clear of other discs. It then moves only for a walking disc.
    pub(super) fn has_settled(&self) -> bool {
        self.mode == DiscMode::Resting && self.progress.standstill() >= RESTLESS
    }

    /// Prefetches the disc. The compiler chooses the order of the fields, so this may miss a cache line.
    #[inline]
    pub(super) fn prefetch(&self) {
        prefetch_index(std::slice::from_ref(&self.position), 0);
        prefetch_index(std::slice::from_ref(&self.goal), 0);
        prefetch_index(std::slice::from_ref(&self.memory), 0);
        prefetch_index(std::slice::from_ref(&self.mode), 0);
    }

    pub(super) fn centre(&self) -> Vector {
        self.position.into()
    }

    pub(super) fn rests_at_goal_of(&self, other: &Self) -> bool {
        self.mode == DiscMode::Resting && self.goal.is_some() && self.goal == other.goal
    }

    /// The fraction of its diameter that the disc can walk in a tick.
    pub(super) fn pace(&self) -> f32 {
        (self.max_speed / (2.0 * self.radius)).min(1.0)
    }

    pub(super) fn is_valid(&self) -> bool {
        let sum = self.centre() + self.velocity.into() + self.wanted.into();
        self.radius.is_normal()
            && self.radius > 0.0
            && self.max_speed >= 0.0
            && sum.length_squared().is_finite()
    }

    /// The disc with the higher rank moves first, and pushes discs of a lower rank.
    ///
    /// Momentum makes the winner of a contest keep winning. So a stream of discs keeps a door until the stream ends, or
    /// until the other discs have waited for `PATIENCE`.
    pub(super) fn rank(&self) -> u64 {
        let memory = &self.memory;
        let (class, priority, score) = match self.mode {
            DiscMode::Straight | DiscMode::Driven => (2, 0, 0.0),
            DiscMode::Walking => {
                // A follower must not get in its leader's way.
                let base = if self.leader.is_some() { 2.0 } else { 4.0 };
                (
                    1,
                    self.priority,
                    base + memory.momentum + memory.waited / PATIENCE,
                )
            }
            DiscMode::Resting => (0, 0, 0.0),
        };
        let priority = priority.cast_unsigned() ^ 1 << 31;
        // The bits of a non-negative float sort in the same order as its value.
        class << 62 | u64::from(priority) << 30 | u64::from(f32::to_bits(score.max(0.0)) >> 1)
    }

    /// Makes a move, and records the progress that it made.
    #[inline]
    pub(super) fn advance(&mut self, motion: Vector) {
        self.position = (self.centre() + motion).into();
        self.velocity = motion.into();
        let (wanted, pace, memory) = (Vector::from(self.wanted), self.pace(), &mut self.memory);
        let is_touched = memory.was_pushed || memory.obstacle.is_some();
        memory.jostled = if is_touched {
            1.0
        } else {
            (memory.jostled - pace).max(0.0)
        };
        memory.cornered = (memory.cornered - pace).max(0.0);
        let progress = motion.dot(wanted) / wanted.length_squared();
        if !progress.is_finite() {
            (memory.momentum, memory.waited, memory.stalled) = (0.0, 0.0, 0.0);
            return;
        }
        let progress = progress.clamp(-1.0, 1.0) - 0.5;
        memory.momentum += (progress - memory.momentum) * pace / MOMENTUM_PACES;
        let momentum = memory.momentum + 0.5;
        memory.stalled = if momentum < SLOW {
            memory.stalled + pace
        } else {
            0.0
        };
        if momentum.abs() < SLOW {
            memory.waited += pace;
        } else if momentum > 1.0 - SLOW {
            memory.waited = (memory.waited - FORGETTING * pace).max(0.0);
        }
    }
}
