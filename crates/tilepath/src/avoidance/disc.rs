//! One round body: what it wants, and how it has fared.

use prefetch_index::prefetch_index;

use super::vector::Vector;
use super::walls::DiscWalls;
use crate::{Precedence, Progress};

/// Below this [`Memory::momentum`] a disc is held up.
const SLOW: f32 = 0.2;
/// The times below are in *paces*: the ticks that a disc takes to walk its own diameter.
/// Momentum follows progress over this many. Ranking by it clears a door in half the time.
const MOMENTUM_PACES: f32 = 2.0;
/// A wait of this many counts for as much as full momentum, so that an endless stream starves nobody.
const PATIENCE: f32 = 120.0;
/// Walking freely forgets waiting this many times as fast as it was gathered.
const FORGETTING: f32 = 8.0;
/// The standstill after which discs at rest put up with overlapping. Where there is no room they would tremble for ever.
const RESTLESS: f32 = 64.0;

/// A round body, for a [`DiscSolver`](super::DiscSolver). Time is in ticks, so a speed is the distance of one tick.
///
/// Keep it from tick to tick, as it remembers how long it has waited.
///
/// [`DiscSolver`](super::DiscSolver) has an example.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
#[cfg_attr(
    feature = "unstable_serde",
    derive(serde::Serialize, serde::Deserialize)
)]
pub struct Disc {
    /// Its centre. The solver moves it.
    pub position: [f32; 2],
    /// Its last move. The solver sets it.
    pub velocity: [f32; 2],
    /// The move that it would make if it were alone.
    pub wanted: [f32; 2],
    /// Above zero.
    pub radius: f32,
    /// Its longest move, even when it is pushed. Where there are walls, it must be at most half a tile.
    pub max_speed: f32,
    /// The most that it changes its velocity by choice. Contact may change it by more.
    pub max_acceleration: f32,
    /// How it goes about its wanted move.
    pub mode: DiscMode,
    /// Where it is to stop, or has stopped. Those with the same goal gather round it.
    pub goal: Option<[f32; 2]>,
    /// The index of a disc that it follows. It stops beside that one, and never pushes it.
    pub leader: Option<u32>,
    /// It pushes past those of a lower priority.
    pub priority: i32,
    /// Its layers, one to a bit. Two that share none pass through each other.
    pub layers: u32,
    /// While it rests, only those of this team may push it. With `None`, anyone may.
    pub team: Option<u32>,
    /// Whether nobody may push it.
    pub holds_ground: bool,
    /// Those round its tile.
    pub walls: DiscWalls,
    /// Whether reservations keep it apart from the others that have this set, so that the solver need not.
    #[doc(hidden)]
    pub is_reserved: bool,
    /// Whether it keeps to its line only to take turns, so that other teams need not make way for it.
    #[doc(hidden)]
    pub is_guest: bool,
    /// Whether it is on its way under an order. Those that are, and are near each other, share their progress.
    #[doc(hidden)]
    pub is_travelling: bool,
    /// Whether its goal is wherever something else is, so that it puts nobody who has arrived off that.
    #[doc(hidden)]
    pub is_following: bool,
    /// The middle of the places that it shares with others, and whether it has one of them.
    #[doc(hidden)]
    pub places: Option<([f32; 2], bool)>,
    /// The caller counts the time that it loses. One that is pushed from its rest takes on that of its pusher.
    #[doc(hidden)]
    pub progress: Progress,
    pub(super) memory: Memory,
}

/// How a [`Disc`] goes about its wanted move.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
#[cfg_attr(
    feature = "unstable_serde",
    derive(serde::Serialize, serde::Deserialize)
)]
pub enum DiscMode {
    /// It has nowhere that it must be. It makes way, and pushes nobody who is only in its way.
    #[default]
    Resting,
    /// It steers round others, and takes turns with them where there is no room for that.
    Walking,
    /// It does not steer, as when a player drives it. It slides along others, and nudges those that rest.
    Driven,
    /// It keeps to its line, and all give way that can. Those that cannot slow it down.
    Straight,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(
    feature = "unstable_serde",
    derive(serde::Serialize, serde::Deserialize)
)]
pub(super) struct Memory {
    /// What it adds to its wanted move to pass others, smoothed over ticks.
    pub(super) swerve: Vector,
    /// What it last saw that it should add, and the ticks since then.
    pub(super) wanted_swerve: Vector,
    pub(super) skipped: u32,
    /// Its recent progress as a share of what it wanted, less one half. It is negative when it is pushed back.
    momentum: f32,
    /// In paces: all its recent waiting, and its present stall.
    waited: f32,
    pub(super) stalled: f32,
    /// The paces for which it still goes gently, having touched another.
    pub(super) jostled: f32,
    /// The paces for which it does not swerve.
    pub(super) cornered: f32,
    pub(super) obstacle: Option<u32>,
    /// Whether it is known to be still, and clear of all others and of walls.
    pub(super) is_asleep: bool,
    pub(super) was_pushed: bool,
    pub(super) has_gathered: bool,
}

impl Disc {
    /// At rest, and with no speed yet.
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

    /// Whether it rests, clear of others and of walls. The solver then passes it over until another pushes it.
    pub fn is_asleep(&self) -> bool {
        self.memory.is_asleep && self.mode == DiscMode::Resting && self.wanted == [0.0; 2]
    }

    /// Has it checked again. Call this after moving a resting disc, or changing its radius, layers or walls.
    pub fn wake(&mut self) {
        self.memory.is_asleep = false;
    }

    /// Whether another pushed it in the last step.
    pub fn was_pushed(&self) -> bool {
        self.memory.was_pushed
    }

    /// Whether the last step found it as near to its goal or its leader as others let it be. It should now rest.
    pub fn has_gathered(&self) -> bool {
        self.memory.has_gathered
    }

    /// For how long it has made next to no progress, in the times that it takes to walk its own diameter.
    pub fn stalled(&self) -> f32 {
        self.memory.stalled
    }

    /// The index of the disc that was most in its way in the last step, if it touched any.
    pub fn obstacle(&self) -> Option<u32> {
        self.memory.obstacle
    }

    /// Whether it would ever make way for another disc.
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

    /// Whether it has tried for too long to get clear of others, and now moves only for one that walks.
    pub(super) fn has_settled(&self) -> bool {
        self.mode == DiscMode::Resting && self.progress.standstill() >= RESTLESS
    }

    /// Asks the cache for it. Its fields lie in an order of the compiler's, so this may miss a line.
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

    /// The share of its diameter that it can walk in a tick.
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

    /// The higher moves first, and pushes the lower.
    ///
    /// Momentum makes whoever has won a contest keep winning it, so a stream keeps a door until it ends or those who
    /// wait lose patience.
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
        // The bits of a float that is not negative sort as it does.
        class << 62 | u64::from(priority) << 30 | u64::from(f32::to_bits(score.max(0.0)) >> 1)
    }

    /// Makes a move, and remembers how far that has got it.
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
