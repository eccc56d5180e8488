//! The units of tactics games.

use bevy::prelude::*;

use super::Occupant;

/// Makes an [`Occupant`] a unit of a turn-based game. Its routes and its [`NavRange`](crate::NavRange) then take the
/// other occupants into account.
///
/// Occupants of the same [team](Occupant::team) are its *allies*. The character walks through allies, but never stops
/// on one. It treats all other occupants as walls. It is never nudged, and it follows its route exactly. While
/// one unit passes through an ally, the other units on its map wait.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_tilepath::prelude::*;
/// fn spawn_knight(mut commands: Commands) {
///     commands.spawn((
///         Occupant::default().with_team(1),
///         TurnBased::default().with_zones_of_control(true),
///         NavRange::steps(4),
///         MoveAllowance::steps(4),
///     ));
/// }
/// ```
#[derive(Component, Reflect, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[type_path = "bevy_tilepath"]
#[require(Occupant)]
#[reflect(Component, Default, Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
#[doc(alias = "tactics", alias = "allies", alias = "enemies")]
pub struct TurnBased {
    /// Whether the character's move ends on any cell that is one step from an occupant of another team. The default is
    /// `false`.
    ///
    /// An occupant with no team has no zone of control.
    pub has_zones_of_control: bool,
}

impl TurnBased {
    /// Sets [`has_zones_of_control`](Self::has_zones_of_control).
    #[must_use]
    pub fn with_zones_of_control(self, has_zones_of_control: bool) -> Self {
        Self {
            has_zones_of_control,
        }
    }
}
