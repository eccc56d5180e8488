//! What makes a character wait on its path until the game lets it on.

use bevy::prelude::*;
use tilepath::NavPos;

use super::{MovingBehaviour, TileTrail};

/// Stops a character on the centre before a door, or before a tile of some kinds, until the game lets it on.
///
/// [`StoppedBefore`](crate::StoppedBefore) then fires, and its state is [`Halted`](crate::PathState::Halted). It goes on
/// after [`let_on`](Self::let_on), or as soon as the tile is no longer one to stop before.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_tilepath::prelude::*;
/// fn spawn_raider(mut commands: Commands) {
///     let options = SearchOptions::optimal().with_breakable_kind("wall", 30.0);
///     commands
///         .spawn((Pathfinder::optimal().with_options(options), StopBefore::kinds(["wall"])))
///         .observe(|stop: On<StoppedBefore>, mut map: Single<&mut NavMap>| -> Result {
///             Ok(map.grid_mut().set_tile(stop.tile, 0, Some('.'))?)
///         });
/// }
/// ```
///
/// It walks from centre to centre, with no smoothing and no early turns.
#[derive(Component, Reflect, Clone, Debug, Default, PartialEq)]
#[type_path = "bevy_tilepath"]
#[require(MovingBehaviour, TileTrail)]
#[reflect(Component, Default, Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct StopBefore {
    pub(crate) doors: bool,
    pub(crate) kinds: Vec<String>,
    /// Where the step that it waits to take leads, and the cell that stops it.
    pub(crate) waiting: Option<(NavPos, NavPos)>,
    /// Where the step that it has been let on to leads.
    pub(crate) allowed: Option<NavPos>,
}

impl StopBefore {
    /// Every step that [passes a door](crate::NavGrid::passes_door), in a tile or in a thin wall.
    pub fn doors() -> Self {
        Self {
            doors: true,
            ..default()
        }
    }

    /// Every cell whose deciding tile, or an overlay above it, is of one of these kinds.
    pub fn kinds(kinds: impl IntoIterator<Item: Into<String>>) -> Self {
        Self::default().with_kinds(kinds)
    }

    /// These kinds too.
    #[must_use]
    pub fn with_kinds(mut self, kinds: impl IntoIterator<Item: Into<String>>) -> Self {
        self.kinds.extend(kinds.into_iter().map(Into::into));
        self
    }

    /// The cell that it has stopped before, if it has.
    pub fn tile(&self) -> Option<NavPos> {
        self.waiting.map(|(_, cell)| cell)
    }

    /// Lets it take the one step that it has stopped before.
    pub fn let_on(&mut self) {
        if let Some((to, _)) = self.waiting.take() {
            self.allowed = Some(to);
        }
    }
}

/// How far a character may still walk, for turn-based games. It pays for each tile as it enters it.
///
/// Where it cannot pay for the next it stops on a centre, [`AllowanceSpent`](crate::AllowanceSpent) fires, and its state is
/// [`Halted`](crate::PathState::Halted). It keeps its order, and goes on when it is given more. With less than 1 left, it
/// makes way for nobody.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_tilepath::prelude::*;
/// fn begin_turn(mut units: Query<&mut MoveAllowance>) {
///     for mut allowance in &mut units {
///         *allowance = MoveAllowance::weight(6.0);
///     }
/// }
/// ```
///
/// It walks from centre to centre, with no smoothing and no early turns.
#[derive(Component, Reflect, Clone, Copy, Debug, PartialEq)]
#[type_path = "bevy_tilepath"]
#[require(MovingBehaviour, TileTrail)]
#[reflect(Component, Clone, Debug, PartialEq, Serialize, Deserialize)]
#[doc(alias = "turn_based", alias = "movement_points")]
pub struct MoveAllowance {
    pub(crate) left: f64,
    pub(crate) by_weight: bool,
    /// Whether the game has been told that it is spent.
    pub(crate) is_reported: bool,
}

impl MoveAllowance {
    /// So many steps, whatever they cost. A link is one.
    pub fn steps(steps: u32) -> Self {
        Self {
            by_weight: false,
            ..Self::weight(steps.into())
        }
    }

    /// So much weight, which takes it to any cell of a [`NavRange`](crate::NavRange) of the same.
    pub fn weight(weight: f64) -> Self {
        Self {
            left: f64::MAX.min(weight.max(0.0)),
            by_weight: true,
            is_reported: false,
        }
    }

    /// The steps or the weight that it has not spent.
    pub fn left(&self) -> f64 {
        self.left
    }

    /// Adds to what is left, so that it can save up for a step that costs more than one turn gives.
    pub fn add(&mut self, more: f64) {
        *self = Self {
            by_weight: self.by_weight,
            ..Self::weight(self.left + more)
        };
    }

    pub(crate) fn emptied(self) -> Self {
        Self { left: 0.0, ..self }
    }

    /// What is left after a step of this weight, if it can pay for that.
    pub(crate) fn after(self, weight: f64) -> Option<Self> {
        let left = self.left - if self.by_weight { weight } else { 1.0 };
        // Weights are right to one part in a million.
        (left > -1e-5).then_some(Self {
            left: left.max(0.0),
            ..self
        })
    }
}
