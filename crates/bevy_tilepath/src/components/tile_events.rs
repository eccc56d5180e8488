//! The tiles that a character enters.

use bevy::prelude::*;
use tilepath::NavPos;

use super::MovingBehaviour;

/// Makes a character fire [`TileEntered`](crate::TileEntered).
///
/// On its path it fires for every tile, however many it passes in a tick. Along a smoothed line, or when the game moves
/// it, it fires for the tile that each tick ends in.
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
