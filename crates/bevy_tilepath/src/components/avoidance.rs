//! Characters that are round bodies off the grid.

use bevy::prelude::*;
use tilepath::Precedence;

use super::{DiscBody, MovingBehaviour};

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
