//! The components that make a character wait on its path until the game allows it to continue.

use bevy::prelude::*;
use tilepath::NavPos;

use super::{MovingBehaviour, TileTrail};

/// Stops a character in front of a door, or in front of certain kinds of tile, until the game allows it to continue.
///
/// The character stops on the centre of the previous cell. [`StoppedBefore`](crate::StoppedBefore) then fires, and the
/// character's state is [`Halted`](crate::PathState::Halted). The character continues when the game calls
/// [`let_on`](Self::let_on). It also continues as soon as an edit makes the cell stop matching this component.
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
/// A character with this component walks from centre to centre, with no smoothing and no early turns. The default value
/// stops before nothing.
#[derive(Component, Reflect, Clone, Debug, Default, PartialEq)]
#[type_path = "bevy_tilepath"]
#[require(MovingBehaviour, TileTrail)]
#[reflect(Component, Default, Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct StopBefore {
    pub(crate) doors: bool,
    pub(crate) kinds: Vec<String>,
    /// The end of the step that the character is waiting to take, and the cell that stops it.
    pub(crate) waiting: Option<(NavPos, NavPos)>,
    /// The end of the step that the game has allowed.
    pub(crate) allowed: Option<NavPos>,
}

impl StopBefore {
    /// Stops before every step that [passes a door](crate::NavGrid::passes_door). The door may be a tile, or part of a
    /// thin wall.
    pub fn doors() -> Self {
        Self {
            doors: true,
            ..default()
        }
    }

    /// Stops before every cell that has a tile of one of these kinds.
    ///
    /// The tiles that count are those of [`NavGrid::kinds_at`](crate::NavGrid::kinds_at): the topmost tile that is not
    /// an overlay, and the overlays above it.
    pub fn kinds(kinds: impl IntoIterator<Item: Into<String>>) -> Self {
        Self::default().with_kinds(kinds)
    }

    /// Adds more kinds of tile to stop before.
    #[must_use]
    pub fn with_kinds(mut self, kinds: impl IntoIterator<Item: Into<String>>) -> Self {
        self.kinds.extend(kinds.into_iter().map(Into::into));
        self
    }

    /// Returns the cell that the character has stopped before, or `None` if it has not stopped.
    pub fn tile(&self) -> Option<NavPos> {
        self.waiting.map(|(_, cell)| cell)
    }

    /// Allows the character to take the one step that it has stopped before. It does nothing if the character has not
    /// stopped.
    pub fn let_on(&mut self) {
        if let Some((to, _)) = self.waiting.take() {
            self.allowed = Some(to);
        }
    }
}

/// How far a character may still walk, for turn-based games. The character pays for each cell as it enters that cell.
///
/// If the character cannot pay for the next step, it stops on the centre of its cell.
/// [`AllowanceSpent`](crate::AllowanceSpent) then fires, and the character's state is
/// [`Halted`](crate::PathState::Halted). The character keeps its order, and continues when the game increases its
/// allowance. With less than 1 left, it does not step aside for other characters.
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
/// A character with this component walks from centre to centre, with no smoothing and no early turns.
#[derive(Component, Reflect, Clone, Copy, Debug, PartialEq)]
#[type_path = "bevy_tilepath"]
#[require(MovingBehaviour, TileTrail)]
#[reflect(Component, Clone, Debug, PartialEq, Serialize, Deserialize)]
#[doc(alias = "turn_based", alias = "movement_points")]
pub struct MoveAllowance {
    pub(crate) left: f64,
    pub(crate) by_weight: bool,
    /// Whether `AllowanceSpent` has already fired.
    pub(crate) is_reported: bool,
}

impl MoveAllowance {
    /// Creates an allowance of this number of steps, whatever each step costs. A link counts as one step.
    pub fn steps(steps: u32) -> Self {
        Self {
            by_weight: false,
            ..Self::weight(steps.into())
        }
    }

    /// Creates an allowance of this total weight. A negative weight or NaN is treated as 0.
    ///
    /// The allowance is enough to reach any cell of a [`NavRange`](crate::NavRange) that has the same weight.
    pub fn weight(weight: f64) -> Self {
        Self {
            left: f64::MAX.min(weight.max(0.0)),
            by_weight: true,
            is_reported: false,
        }
    }

    /// Returns the number of steps, or the weight, that the character has not spent yet.
    pub fn left(&self) -> f64 {
        self.left
    }

    /// Adds steps or weight to what is left. The result is never below 0.
    ///
    /// Use it to let a character save up for a step that costs more than the allowance of one turn.
    pub fn add(&mut self, more: f64) {
        *self = Self {
            by_weight: self.by_weight,
            ..Self::weight(self.left + more)
        };
    }

    pub(crate) fn emptied(self) -> Self {
        Self { left: 0.0, ..self }
    }

    /// The allowance after a step of this weight, or `None` if it cannot pay for the step.
    pub(crate) fn after(self, weight: f64) -> Option<Self> {
        let left = self.left - if self.by_weight { weight } else { 1.0 };
        // The tolerance is needed because weights are accurate only to one part in a million.
        (left > -1e-5).then_some(Self {
            left: left.max(0.0),
            ..self
        })
    }
}
