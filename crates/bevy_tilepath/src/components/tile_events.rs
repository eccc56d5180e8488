//! The tiles that a character enters.

use bevy::prelude::*;
use tilepath::NavPos;

use super::MovingBehaviour;

/// Makes [`TileEntered`](crate::TileEntered) fire for a character.
///
/// While the character follows its path, the event fires for every cell, however many cells the character passes in one
/// tick. Along a smoothed line, or when the game moves the character, the event fires only for the cell in which each
/// tick ends.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_tilepath::prelude::*;
/// fn leave_footprints(mut commands: Commands, hero: Entity) {
///     commands.entity(hero).insert(TileEvents).observe(|entered: On<TileEntered>| println!("left {}", entered.from));
/// }
/// ```
#[derive(Component, Reflect, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[type_path = "bevy_tilepath"]
#[require(MovingBehaviour, TileTrail)]
#[reflect(Component, Default, Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct TileEvents;

/// The tiles that a character has entered, for the controls and events that count them.
#[derive(Component, Clone, Debug, Default)]
#[component(clone_behavior = Custom(super::leave_out))]
#[cfg_attr(
    feature = "serde",
    derive(Reflect, serde::Serialize, serde::Deserialize),
    serde(remote = "Self")
)]
#[cfg_attr(
    feature = "serde",
    type_path = "bevy_tilepath::memory",
    reflect(opaque, Component, Clone, Serialize, Deserialize)
)]
pub(crate) struct TileTrail {
    /// The last tile entered. A corner that the character only grazes does not count.
    pub(crate) last: Option<NavPos>,
    /// The steps of this tick, each from one tile to another.
    pub(crate) entries: Vec<(NavPos, NavPos)>,
}
