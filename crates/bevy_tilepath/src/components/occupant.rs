//! Characters that share the map without overlapping.

use bevy::prelude::*;
use tilepath::Precedence;

use super::{CrowdMember, MovingBehaviour, Path, PathStatus, Planner, SteeredLast};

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
/// if they leave it no way through. It walks from centre to centre, with no smoothing and no early turns.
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
    /// Whether it never makes way. An occupant that is paused, halted or being steered holds its ground anyway.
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

    pub(crate) fn precedence(&self) -> Precedence {
        Precedence {
            priority: self.priority,
            layers: self.layers,
            team: self.team,
            holds_ground: self.holds_ground,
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
