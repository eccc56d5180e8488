//! Characters that share the map without overlapping.

use bevy::prelude::*;
use tilepath::Precedence;

use super::{CrowdMember, MovingBehaviour, Path, PathStatus, Planner, SteeredLast};

/// Makes a character an *occupant*: it reserves the cells that it stands on or is entering, so that no two occupants
/// overlap.
///
/// Occupants queue, swap places, and nudge idle occupants aside. A nudged occupant returns to its place afterwards. If
/// several occupants are sent to the same tile, one of them gets the tile and the others stop round it.
///
/// An occupant does not edit the map, so routes, ranges and flow fields ignore it. The exceptions are the routes and
/// ranges of a [`TurnBased`](crate::TurnBased) character.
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
/// While other characters delay an occupant, its state is [`Waiting`](crate::PathState::Waiting). If they leave it no
/// way through, its state is [`Blocked`](crate::PathState::Blocked). An occupant walks from centre to centre, with no
/// smoothing and no early turns.
#[derive(Component, Reflect, Clone, Copy, Debug, PartialEq, Eq)]
#[type_path = "bevy_tilepath"]
#[require(MovingBehaviour, Path, PathStatus, Planner, CrowdMember, SteeredLast)]
#[reflect(Component, Default, Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
#[doc(alias = "agent", alias = "crowd", alias = "collision")]
pub struct Occupant {
    /// An occupant goes before occupants that have a lower priority. The default is 0.
    ///
    /// At equal priority, the occupant that has been travelling longest goes first.
    pub priority: i32,
    /// The occupant's collision layers, as a bit mask. Two characters that share no layer pass through each other. The
    /// default is `0b1`.
    pub layers: u32,
    /// While the occupant is at rest, only characters of this team may nudge it. With `None`, the default, any
    /// character may.
    pub team: Option<u32>,
    /// Whether the occupant refuses to step aside for other characters. The default is `false`.
    ///
    /// An occupant always holds its ground while it is paused, halted or steered by the game.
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
    /// The radius, in tiles, that discs use for an occupant whose footprint has this side.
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
