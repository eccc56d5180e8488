//! The state that motion keeps for a disc between ticks.

use bevy::ecs::entity::MapEntities;
use bevy::prelude::*;
use tilepath::{CrowdAgentId, Disc, NavPos};

#[derive(Component, Clone, Debug)]
#[component(clone_behavior = Custom(super::leave_out), map_entities)]
#[cfg_attr(
    feature = "serde",
    derive(Reflect, serde::Serialize, serde::Deserialize),
    serde(remote = "Self")
)]
#[cfg_attr(
    feature = "serde",
    type_path = "bevy_tilepath::memory",
    reflect(opaque, Component, Clone, Serialize, Deserialize)
)]
pub(crate) struct DiscBody {
    pub(crate) disc: Disc,
    /// The index of the disc's floor in this tick's list of floors, and the disc's index on that floor.
    pub(crate) slot: (u32, u32),
    /// The cell for which the disc's walls and aim were computed.
    pub(crate) tile: NavPos,
    pub(crate) purpose: Purpose,
    /// The disc's top speed, in half tiles per second.
    pub(crate) speed: f32,
    /// The number of substeps in the disc's tick. Its limits and its velocity are per substep.
    pub(crate) parts: u8,
    /// A copy of the leader in the disc's intent. Reading the intent on every tick would cause a cache miss.
    pub(crate) leader: Option<Entity>,
    /// The point that the disc heads for, and the distance beyond that point before the disc must stop.
    pub(crate) aim: Vec2,
    pub(crate) beyond: f32,
    /// Whether `aim` is a moving target, rather than a point of the corridor.
    pub(crate) is_direct: bool,
    pub(crate) effort: Effort,
    pub(crate) hold_up: Option<Box<HoldUp>>,
    pub(crate) stake: Option<Box<Stake>>,
    /// Whether the disc has come to rest where its order is met. It then returns there after a push.
    pub(crate) has_home: bool,
    /// The seconds left before the disc returns.
    pub(crate) return_in: f32,
    /// The end of a detour round some discs or a corner. The disc cuts no corners until it gets there.
    pub(crate) detour_end: Option<NavPos>,
    pub(crate) place: Place,
    /// Whether the disc's way to `place` leads round other bodies.
    pub(crate) goes_round: bool,
    /// The number of places that the disc has failed to reach since its target last moved.
    pub(crate) lost_places: u8,
}

/// The spot that a disc has claimed beside a thing, or in range of it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) enum Place {
    /// The disc needs no spot, or is still far away.
    Unsought,
    Wanted,
    Own(Vec2),
    /// Every spot was taken at the last search. The fields are the floor's obstructions at that time, and the seconds
    /// until the next search may begin.
    Lacking(u64, f32),
}

impl Place {
    #[inline]
    pub(crate) fn is_sought(self) -> bool {
        matches!(self, Self::Wanted | Self::Lacking(..))
    }
}

/// What a disc's aim point stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) enum Purpose {
    /// The disc has no aim, and only steps aside for others.
    Rest,
    /// The centre from which the disc will start to take turns.
    Centre,
    /// A point of the corridor that the disc will pass through.
    Pass,
    /// The last centre of the corridor.
    End,
    /// The centre before a link or a gate.
    Stop,
    /// The near end of the link that the disc is waiting at.
    AtLink,
    /// Whatever the game steers the disc to.
    Free,
}

impl Purpose {
    pub(crate) fn is_walking(self) -> bool {
        matches!(self, Self::Pass | Self::End | Self::Stop)
    }
}

/// What a disc has tried since it last made progress, which is when its potential last fell. This is kept while the
/// disc takes turns.
#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Effort {
    /// The corridor end that the disc's [`Progress`](tilepath::Progress) is measured towards.
    pub(crate) end: Option<NavPos>,
    /// The cell of the disc's target when the disc began to take turns. It is stored because the crowd may change where
    /// the corridor ends.
    pub(crate) target: Option<NavPos>,
    /// The disc's delay when it last looked for a detour.
    pub(crate) looked: f32,
    /// The disc's delay when it last asked to take turns.
    pub(crate) asked: Option<f32>,
    /// The last centre that the disc could not reach. The disc is wedged on that side, so it tries another centre.
    pub(crate) missed: Option<NavPos>,
    /// Whether the disc asked to take turns because it was near waiting occupants. Other discs then queue with this
    /// disc as they do with those occupants.
    pub(crate) is_queuing: bool,
    /// The number of times that the disc has set out again after being blocked.
    pub(crate) tries: u8,
    /// The agent on whose account the disc has joined the crowd of occupants, and that agent's potential at the time.
    pub(crate) hindered: Option<(CrowdAgentId, u32)>,
}

/// The agents that represent a disc in the crowd of its map's occupants, while the disc still moves as a disc.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Stake {
    pub(crate) map: Entity,
    pub(crate) agents: Vec<(NavPos, CrowdAgentId)>,
    pub(crate) kind: StakeKind,
}

#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) enum StakeKind {
    /// The cell whose centre the disc is walking to, and the time since it set out, in units of the time of one step. A
    /// negative time means that the disc is still waiting.
    Centre(NavPos, f32),
    /// The cells that were under the disc when it was at this point of this floor. Occupants go round those cells.
    Cells([f32; 2], u16),
}

/// The state of a disc that other bodies keep from following its route.
#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct HoldUp {
    /// The number of ticks for which the disc has waited for its turn to search for a detour.
    pub(crate) queued: u32,
    pub(crate) blocked: Option<Blocked>,
}

/// The bodies that a detour must keep clear of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Obstacles {
    /// The bodies that the disc cannot push. The flag is set if the body in its way also refuses to take turns with the
    /// disc.
    Unpushable(bool),
    /// The unpushable bodies, and also the bodies that are resting or queueing.
    Standing,
}

/// Why a disc has stopped trying.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Blocked {
    pub(crate) by: Entity,
    /// Whether the blocker never steps aside. In that case the block is not the result of a failed push.
    pub(crate) is_by_fixed: bool,
    /// The floor's obstructions at the last search for a detour, and the seconds until the next search may begin.
    pub(crate) obstructions: u64,
    pub(crate) retry_in: f32,
}

impl DiscBody {
    /// Returns whether the disc may ask to take turns. It may ask once in the time of one step.
    pub(crate) fn ask_for_turn(&mut self) -> bool {
        let delay = self.disc.progress.delay();
        let is_due = self
            .effort
            .asked
            .is_none_or(|asked| (delay - asked).abs() >= 1.0);
        if is_due {
            self.effort.asked = Some(delay);
        }
        is_due
    }

    #[inline]
    pub(crate) fn blocked(&self) -> Option<&Blocked> {
        self.hold_up.as_ref()?.blocked.as_ref()
    }

    /// The tile from whose centre the disc is about to take turns.
    pub(crate) fn staked_centre(&self) -> Option<NavPos> {
        match self.stake.as_ref()?.kind {
            StakeKind::Centre(tile, _) => Some(tile),
            StakeKind::Cells(..) => None,
        }
    }

    /// Resets everything except the disc's effort, when the character starts or stops moving as a disc. Returns its
    /// stake.
    pub(crate) fn restart(&mut self) -> Option<Box<Stake>> {
        let old = std::mem::take(self);
        (self.effort, self.disc.progress) = (old.effort, old.disc.progress);
        self.lost_places = old.lost_places;
        old.stake
    }
}

impl Default for DiscBody {
    fn default() -> Self {
        Self {
            disc: Disc::new([0.0; 2], 0.0),
            slot: (0, 0),
            tile: NavPos::new(0, 0),
            purpose: Purpose::Rest,
            speed: 0.0,
            parts: 1,
            leader: None,
            aim: Vec2::ZERO,
            beyond: 0.0,
            is_direct: false,
            effort: default(),
            hold_up: None,
            stake: None,
            has_home: false,
            return_in: 0.0,
            detour_end: None,
            place: Place::Unsought,
            goes_round: false,
            lost_places: 0,
        }
    }
}

impl MapEntities for DiscBody {
    fn map_entities<M: EntityMapper>(&mut self, mapper: &mut M) {
        self.leader.map_entities(mapper);
        if let Some(stake) = &mut self.stake {
            stake.map.map_entities(mapper);
        }
        if let Some(blocked) = self.hold_up.as_mut().and_then(|own| own.blocked.as_mut()) {
            blocked.by.map_entities(mapper);
        }
    }
}
