//! Characters that share the map without overlapping.

use bevy::ecs::change_detection::Tick;
use bevy::prelude::*;
use tilepath::CrowdAgentId;

use super::{MovingBehaviour, Path, PathStatus, Planner};

/// Makes a character hold the tiles under it and those that it is entering, so that no two overlap.
///
/// Occupants queue, swap places, and nudge idle ones aside, which then return. Of those sent to one tile, one
/// gets it and the others rest round it. It is no edit of the map: routes, ranges and flow fields do not see it.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_tilepath::prelude::*;
/// fn spawn_crowd(mut commands: Commands) {
///     let hauler = (Occupant::default(), TargetPos::destination("Store"));
///     let king = (Occupant::default().with_priority(1), TargetPos::destination("Hall"));
///     let sentry = Occupant::default().with_holds_ground(true);
///     let bird = Occupant::default().with_layers(0b10);
///     commands.spawn(hauler);
/// }
/// ```
///
/// One that others hold up is [`Waiting`](crate::PathState::Waiting), or [`Blocked`](crate::PathState::Blocked)
/// if they leave it no way through. It walks from centre to centre, with no smoothing or corner cutting.
#[derive(Component, Reflect, Clone, Copy, Debug, PartialEq, Eq)]
#[type_path = "bevy_tilepath"]
#[require(MovingBehaviour, Path, PathStatus, Planner, CrowdMember, SteeredLast)]
#[reflect(Component, Default, Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
#[doc(alias = "agent", alias = "crowd", alias = "collision")]
pub struct Occupant {
    /// It goes before those of a lower priority. Among equals, whoever has been under way longest goes first.
    pub priority: i32,
    /// Its layers, one to a bit. Two that share no layer pass through each other. The default is the first.
    pub layers: u32,
    /// While it rests, only those of this team may nudge it. With `None`, anyone may.
    pub team: Option<u32>,
    /// Whether it never makes way. One that is paused, or steered by the game, holds its ground anyway.
    pub holds_ground: bool,
}

impl Default for Occupant {
    fn default() -> Self {
        Self {
            priority: 0,
            layers: 1,
            team: None,
            holds_ground: false,
        }
    }
}

impl Occupant {
    /// The radius that discs see for one with a footprint of this side, in tiles.
    pub(crate) fn radius(size: u32) -> f32 {
        size as f32 / 2.0 - 0.15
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

/// Whether the game has steered an occupant since it last walked a route. It is saved, so that a loaded one stays
/// where it was left, and does not walk to the centre of its tile.
#[derive(Component, Reflect, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[type_path = "bevy_tilepath"]
#[reflect(Component, Default, Clone, Debug, PartialEq)]
pub(crate) struct SteeredLast(pub(crate) bool);

/// An occupant's place in its map's crowd. It is rebuilt from its position and its `Path`, so none is saved.
#[derive(Component, Debug, Default)]
#[require(GrantedSteps)]
pub(crate) struct CrowdMember {
    /// `None` while it is on no map.
    pub(crate) agent: Option<AgentRef>,
    pub(crate) control: Control,
    pub(crate) delay: Option<Delay>,
    /// Whether the crowd knows it as paused.
    pub(crate) paused: bool,
    /// Whether its [`GrantedSteps`] have tiles left.
    pub(crate) is_moving: bool,
    /// Whether the crowd has been given a route for it.
    pub(crate) has_route: bool,
    /// How many steps it has been granted.
    pub(crate) granted: u32,
    /// How much of the first it has done. It is negative while it walks to the centre that they start from.
    pub(crate) progress: f32,
    /// In world units: the length of the first, which is 0 for a link, and of the map's shortest step.
    pub(crate) step_length: f32,
    pub(crate) shortest_step: f32,
    /// The steps a tick that the crowd knows it to take.
    pub(crate) speed: f32,
    /// When its `Path` last changed, as far as the crowd has seen.
    pub(crate) path_changed: Tick,
}

/// The tile that an occupant is leaving, then those that the crowd has granted it. It walks these, and not its `Path`.
#[derive(Component, Debug, Default, Deref, DerefMut)]
pub(crate) struct GrantedSteps(pub(crate) Path);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct AgentRef {
    pub(crate) map: Entity,
    pub(crate) id: CrowdAgentId,
}

/// Who says where an occupant goes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Control {
    /// It walks the steps that the crowd grants.
    #[default]
    Crowd,
    /// The game has steered it, and it holds the tiles round it until it next has a route to walk.
    Game,
    /// It still holds those tiles, and is walking to the centre of one.
    Returning,
}

/// How others hold an occupant up.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Delay {
    Waiting,
    /// By this agent.
    Blocked(CrowdAgentId),
}
