//! Discs: characters that are round bodies and are not tied to the grid.

use bevy::prelude::*;
use tilepath::Precedence;

use super::{DiscBody, MovingBehaviour};

/// Makes a character a *disc*: a round body that keeps clear of other discs and of walls, and walks at any angle.
///
/// Discs steer round each other, take turns at doors, and nudge idle discs aside. If several discs are sent to the same
/// tile, one of them gets the tile and the others gather round it. A disc needs no [`TargetPos`](crate::TargetPos): it
/// also avoids other discs while the game steers it.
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
/// While other characters delay a disc, its state is [`Waiting`](crate::PathState::Waiting). If they leave it no way
/// through, its state is [`Blocked`](crate::PathState::Blocked).
///
/// A character that also has [`Occupant`](crate::Occupant) moves as an occupant. This component then only sets how far
/// discs keep from that character.
#[derive(Component, Reflect, Clone, Copy, Debug, PartialEq)]
#[type_path = "bevy_tilepath"]
#[require(MovingBehaviour, DiscBody)]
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
    /// The radius of the disc, in world units.
    ///
    /// If it is more than half a tile, also give the character a [footprint](crate::SearchOptions::with_size) as wide
    /// as the disc. If it is not finite or not above 0, the disc avoids nobody and a warning is logged.
    pub radius: f32,
    /// A disc pushes past discs that have a lower priority. The default is 0.
    pub priority: i32,
    /// The disc's collision layers, as a bit mask. Two characters that share no layer pass through each other. The
    /// default is `0b1`.
    pub layers: u32,
    /// While the disc is at rest, only characters of this team may nudge it. With `None`, the default, any character
    /// may.
    pub team: Option<u32>,
    /// Whether the disc refuses to step aside for other characters. The default is `false`.
    ///
    /// A disc always holds its ground while it is paused, or while the game sets its velocity.
    pub holds_ground: bool,
}

impl Avoidance {
    /// Creates a disc with this radius, in world units.
    pub const fn new(radius: f32) -> Self {
        Self {
            radius,
            priority: 0,
            layers: 1,
            team: None,
            holds_ground: false,
        }
    }

    pub(crate) fn valid_radius(&self) -> Option<f32> {
        Some(self.radius).filter(|radius| radius.is_finite() && *radius > 0.0)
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
