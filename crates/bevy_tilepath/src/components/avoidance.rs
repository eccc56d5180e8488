//! Characters that are round bodies off the grid.

use bevy::prelude::*;
use tilepath::{Disc, NavPos};

use super::MovingBehaviour;

/// Makes a character a disc that keeps clear of other discs and of walls, and walks at any angle.
///
/// Discs steer round each other, take turns at doors, and nudge idle ones aside. Of those sent to one tile, one gets it
/// and the others gather round it. It needs no [`TargetPos`](crate::TargetPos): one that the game steers avoids too.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_tilepath::prelude::*;
/// fn spawn_army(mut commands: Commands) {
///     let soldier = (Avoidance::new(6.0), TargetPos::destination("Gate"));
///     let tank = Avoidance::new(7.5).with_priority(1);
///     let sentry = Avoidance::new(6.0).with_holds_ground(true);
///     let bird = Avoidance::new(4.0).with_layers(0b10);
///     commands.spawn(soldier);
/// }
/// ```
///
/// One that others hold up is [`Waiting`](crate::PathState::Waiting), or [`Blocked`](crate::PathState::Blocked)
/// if they leave it no way through. On an [`Occupant`](crate::Occupant) it only says how far discs keep from that.
#[derive(Component, Reflect, Clone, Copy, Debug, PartialEq)]
#[type_path = "bevy_tilepath"]
#[require(MovingBehaviour, DiscBody, DiscVelocity)]
#[reflect(Component, Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
#[doc(
    alias = "agent",
    alias = "disc",
    alias = "ORCA",
    alias = "RVO",
    alias = "steering"
)]
pub struct Avoidance {
    /// In world units. For more than half a tile, also give it a [footprint](crate::SearchOptions::with_size) that wide.
    pub radius: f32,
    /// It pushes past those of a lower priority.
    pub priority: i32,
    /// Its layers, one to a bit. Two that share no layer pass through each other. The default is the first.
    pub layers: u32,
    /// While it rests, only those of this team may nudge it. With `None`, anyone may.
    pub team: Option<u32>,
    /// Whether it never makes way. One that is paused, or whose velocity the game sets, holds its ground anyway.
    pub holds_ground: bool,
}

impl Avoidance {
    /// A disc of this radius, in world units.
    pub const fn new(radius: f32) -> Self {
        Self {
            radius,
            priority: 0,
            layers: 1,
            team: None,
            holds_ground: false,
        }
    }

    /// Sets [`priority`](Self::priority).
    #[must_use]
    pub fn with_priority(self, priority: i32) -> Self {
        Self { priority, ..self }
    }

    /// Sets [`layers`](Self::layers).
    #[must_use]
    pub fn with_layers(self, layers: u32) -> Self {
        Self { layers, ..self }
    }

    /// Sets [`team`](Self::team).
    #[must_use]
    pub fn with_team(self, team: impl Into<Option<u32>>) -> Self {
        Self {
            team: team.into(),
            ..self
        }
    }

    /// Sets [`holds_ground`](Self::holds_ground).
    #[must_use]
    pub fn with_holds_ground(self, holds_ground: bool) -> Self {
        Self {
            holds_ground,
            ..self
        }
    }
}

/// The velocity that its path or a push last gave a disc. Any other is the game's, and the disc coasts at that.
/// It is saved, so that a loaded disc can tell the two apart.
#[derive(Component, Reflect, Clone, Copy, Debug, Default, PartialEq)]
#[type_path = "bevy_tilepath"]
#[reflect(Component, Default, Clone, Debug, PartialEq)]
pub(crate) struct DiscVelocity(pub(crate) Vec2);

/// What motion remembers of a disc between ticks. None of it is saved.
#[derive(Component, Debug)]
pub(crate) struct DiscBody {
    pub(crate) disc: Disc,
    /// Its floor among those of this tick, and its place there.
    pub(crate) slot: (u32, u32),
    /// The tile that its walls and its purpose were worked out for.
    pub(crate) tile: NavPos,
    pub(crate) purpose: Purpose,
    /// The point that it heads for, and how much farther it has to go before it must stop.
    pub(crate) aim: Vec2,
    pub(crate) beyond: f32,
    /// Its full speed, in units a second.
    pub(crate) speed: f32,
    pub(crate) leader: Option<Entity>,
    pub(crate) was_paused: bool,
    pub(crate) is_waiting: bool,
    pub(crate) headway: Headway,
    pub(crate) blocked: Option<Box<Blocked>>,
    /// Whether it has come to rest on its goal, and so returns there after a push, once this many seconds have passed.
    pub(crate) return_in: Option<f32>,
    /// In the unit of [`Disc::stalled`]: for how long others have been in the way of this return.
    pub(crate) hindered: f32,
    /// How often it may still push others to get back in range of its target, or beside it.
    pub(crate) forced_returns: u8,
    /// The end of a way round some discs or a corner, up to which it cuts no corner.
    pub(crate) detour_end: Option<NavPos>,
}

/// Why a disc moves.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Purpose {
    /// Only to make way, and to return.
    Rest,
    /// It is on its path, and aims at a point that it will pass.
    Pass,
    /// The same, at the last centre.
    End,
    /// The same, at the centre before a link.
    ToLink,
    AtLink,
    Seek,
    Arrive,
    /// The game has set its velocity.
    Coast,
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
        if self
            .best
            .is_none_or(|(own, best)| own != end || left < best - 0.5)
        {
            *self = Self {
                best: Some((end, left)),
                ..default()
            };
        }
    }
}

/// Why a disc has stopped trying.
#[derive(Clone, Debug)]
pub(crate) struct Blocked {
    pub(crate) by: Entity,
    /// Whether that has been seen to be a disc, and not an occupant.
    pub(crate) is_by_disc: bool,
    /// Where that stood, and the end of the route that it was blocked on.
    pub(crate) position: Vec2,
    pub(crate) end: Option<NavPos>,
    /// The floor's obstructions when it last looked for a way round, and the seconds until it may look again.
    pub(crate) obstructions: u64,
    pub(crate) retry_in: f32,
}

impl Default for DiscBody {
    fn default() -> Self {
        Self {
            disc: Disc::new([0.0; 2], 0.0),
            slot: (0, 0),
            tile: NavPos::new(0, 0),
            purpose: Purpose::Rest,
            aim: Vec2::ZERO,
            beyond: 0.0,
            speed: 0.0,
            leader: None,
            was_paused: false,
            is_waiting: false,
            headway: default(),
            blocked: None,
            return_in: None,
            hindered: 0.0,
            forced_returns: 0,
            detour_end: None,
        }
    }
}

impl Purpose {
    pub(crate) fn is_on_path(self) -> bool {
        matches!(self, Self::Pass | Self::End | Self::ToLink | Self::AtLink)
    }
}
