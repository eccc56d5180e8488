//! What motion remembers of a disc between ticks.

use bevy::prelude::*;
use tilepath::{Disc, NavPos, Search};

use super::AgentRef;

#[derive(Component, Debug)]
pub(crate) struct DiscBody {
    pub(crate) disc: Disc,
    /// Its floor among those of this tick, and its place there.
    pub(crate) slot: (u32, u32),
    /// The tile that its walls and its aim were worked out for.
    pub(crate) tile: NavPos,
    pub(crate) purpose: Purpose,
    /// Its top speed, in half tiles a second.
    pub(crate) speed: f32,
    /// A copy from its intent, which would miss the cache if every tick read it there.
    pub(crate) leader: Option<Entity>,
    /// The point that it heads for, and how much farther it has to go before it must stop.
    pub(crate) aim: Vec2,
    pub(crate) beyond: f32,
    pub(crate) headway: Headway,
    pub(crate) hold_up: Option<Box<HoldUp>>,
    /// Whether it has come to rest on its goal, and so returns there after a push, once this many seconds have passed.
    pub(crate) return_in: Option<f32>,
    /// In the unit of [`Disc::stalled`]: for how long others have been in the way of this return.
    pub(crate) hindered: f32,
    /// How often it may still push others to get back in range of its target, or beside it.
    pub(crate) forced_returns: u8,
    /// The end of a way round some discs or a corner, up to which it cuts no corner.
    pub(crate) detour_end: Option<NavPos>,
    /// The agent that holds the tiles round it in the crowd of occupants, with the position and floor that it is for.
    pub(crate) holder: Option<(AgentRef, [f32; 2], u16)>,
}

/// What a disc's aim is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Purpose {
    /// The place that it returns to after making way.
    Rest,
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

/// How long a disc has come no nearer to the end of its path. Unlike a stall, this counts pacing to and fro.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Headway {
    /// That end, and the fewest tiles that it has had left.
    pub(crate) best: Option<(NavPos, f32)>,
    /// In the unit of [`Disc::stalled`]: the time since then, and when it last looked for a way round.
    pub(crate) since: f32,
    pub(crate) looked: f32,
    /// The resting disc that it is pushing, where that stood, and the time at which it began.
    pub(crate) pushing: Option<(Entity, Vec2, f32)>,
}

impl Headway {
    pub(crate) fn note(&mut self, end: NavPos, left: f32) {
        if (self.best).is_none_or(|(own, best)| own != end || left < best - 0.5) {
            *self = Self {
                best: Some((end, left)),
                ..default()
            };
        }
    }
}

/// The state of a disc that others keep from its route.
#[derive(Debug, Default)]
pub(crate) struct HoldUp {
    /// For how many ticks it has waited for its turn to look for a way round.
    pub(crate) queued: u32,
    pub(crate) detour: Option<Detour>,
    pub(crate) blocked: Option<Blocked>,
}

/// A search for a way round the discs that will not move.
#[derive(Debug)]
pub(crate) struct Detour {
    pub(crate) search: Search,
    /// The tile of the corridor that the search leads to.
    pub(crate) end: NavPos,
    /// The first disc that is in the way, and its position.
    pub(crate) blocker: (Entity, Vec2),
}

/// Why a disc has stopped trying.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Blocked {
    pub(crate) by: Entity,
    /// Whether the blocker has been seen to be a disc, and not an occupant.
    pub(crate) is_by_disc: bool,
    /// Where the blocker stood, and the end of the route that it blocked.
    pub(crate) position: Vec2,
    pub(crate) end: Option<NavPos>,
    /// The floor's obstructions at the last search for a way round, and the seconds until the next may begin.
    pub(crate) obstructions: u64,
    pub(crate) retry_in: f32,
}

impl DiscBody {
    #[inline]
    pub(crate) fn blocked(&self) -> Option<&Blocked> {
        self.hold_up.as_ref()?.blocked.as_ref()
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
            leader: None,
            aim: Vec2::ZERO,
            beyond: 0.0,
            headway: default(),
            hold_up: None,
            return_in: None,
            hindered: 0.0,
            forced_returns: 0,
            detour_end: None,
            holder: None,
        }
    }
}
