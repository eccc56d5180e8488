//! What motion remembers of a disc between ticks.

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
    /// Its floor among those of this tick, and its place there.
    pub(crate) slot: (u32, u32),
    /// The tile that its walls and its aim were worked out for.
    pub(crate) tile: NavPos,
    pub(crate) purpose: Purpose,
    /// Its top speed, in half tiles a second.
    pub(crate) speed: f32,
    /// The parts that its tick is cut into. Its limits and its velocity are for one of them.
    pub(crate) parts: u8,
    /// A copy from its intent, which would miss the cache if every tick read it there.
    pub(crate) leader: Option<Entity>,
    /// The point that it heads for, and how much farther it has to go before it must stop.
    pub(crate) aim: Vec2,
    pub(crate) beyond: f32,
    /// Whether that point is a target that moves, and no point of its corridor.
    pub(crate) is_direct: bool,
    pub(crate) effort: Effort,
    pub(crate) hold_up: Option<Box<HoldUp>>,
    pub(crate) stake: Option<Box<Stake>>,
    /// Whether it has come to rest where its order is met, and so returns there after a push.
    pub(crate) has_home: bool,
    /// The seconds for which it still waits before it returns.
    pub(crate) return_in: f32,
    /// The end of a way round some discs or a corner, up to which it cuts no corner.
    pub(crate) detour_end: Option<NavPos>,
    pub(crate) place: Place,
    /// Whether its way to that place leads round others.
    pub(crate) goes_round: bool,
    /// How many places it has failed to get to since its target last moved.
    pub(crate) lost_places: u8,
}

/// A disc's share of the room beside a thing, or in range of it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) enum Place {
    /// It needs none, or is still far off.
    Unsought,
    Wanted,
    Own(Vec2),
    /// All were taken at its last search, when the floor had these obstructions. It has the seconds until the next may begin.
    Lacking(u64, f32),
}

impl Place {
    #[inline]
    pub(crate) fn is_sought(self) -> bool {
        matches!(self, Self::Wanted | Self::Lacking(..))
    }
}

/// What a disc's aim is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) enum Purpose {
    /// It has no aim, and only makes way.
    Rest,
    /// The centre from which it will take turns.
    Centre,
    /// A point of its corridor that it will pass.
    Pass,
    /// The last centre of its corridor.
    End,
    /// The centre before a link or a gate.
    Stop,
    /// The near end of the link that it waits at.
    AtLink,
    /// Whatever the game steers it to.
    Free,
}

impl Purpose {
    pub(crate) fn is_walking(self) -> bool {
        matches!(self, Self::Pass | Self::End | Self::Stop)
    }
}

/// What a disc has tried since its potential last fell. It is kept while the disc takes turns.
#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Effort {
    /// The end of the corridor that its [`Progress`](tilepath::Progress) is towards.
    pub(crate) end: Option<NavPos>,
    /// The tile of its target when it began to take turns. The crowd may change where its corridor ends.
    pub(crate) target: Option<NavPos>,
    /// Its delay when it last looked for a way round.
    pub(crate) looked: f32,
    /// Its delay when it last asked to take turns.
    pub(crate) asked: Option<f32>,
    /// The last centre that it could not get to. It is wedged on that side, and tries another.
    pub(crate) missed: Option<NavPos>,
    /// Whether it has asked because it was near occupants that wait. Other discs then queue with it as with those.
    pub(crate) is_queuing: bool,
    /// How often it has set out again after being blocked.
    pub(crate) tries: u8,
    /// The agent for which it has entered the crowd of occupants, with that one's potential then.
    pub(crate) hindered: Option<(CrowdAgentId, u32)>,
}

/// The agents that stand for a disc in the crowd of its map's occupants, while it is still moved as a disc.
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
    /// The tile whose centre the disc is walking to, with the steps of time since it set out. Below 0 it still waits.
    Centre(NavPos, f32),
    /// The cells under the disc when it was at this point of this floor. Occupants go round those.
    Cells([f32; 2], u16),
}

/// The state of a disc that others keep from its route.
#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct HoldUp {
    /// For how many ticks it has waited for its turn to look for a way round.
    pub(crate) queued: u32,
    pub(crate) blocked: Option<Blocked>,
}

/// The bodies that a way round must keep clear of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Obstacles {
    /// Those that the disc cannot push. The flag says that the one in its way would not take turns with it either.
    Unpushable(bool),
    /// Those that rest or queue as well.
    Standing,
}

/// Why a disc has stopped trying.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Blocked {
    pub(crate) by: Entity,
    /// Whether the blocker never makes way, so that pushing has not been tried in vain.
    pub(crate) is_by_fixed: bool,
    /// The floor's obstructions at the last search for a way round, and the seconds until the next may begin.
    pub(crate) obstructions: u64,
    pub(crate) retry_in: f32,
}

impl DiscBody {
    /// Whether the disc may ask to take turns, which it may once in a step's time.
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

    /// Forgets all but the disc's effort, as it starts or stops being moved as a disc. Returns its stake.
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
