//! Walking from tile to tile by held keys.

use bevy::prelude::*;

use super::{MovingBehaviour, Path, PathStatus, Planner};

/// Walks a character from cell to cell in a direction, as for a held key or a stick. Set it to zero to stop.
///
/// The character walks from centre to centre, and does not stop between cells. It first finishes the step that it has
/// begun. Then it takes the legal step that is nearest to the direction, if one is within 53° of it. The direction has
/// the same axes as [`MovingBehaviour::velocity`], and its length is ignored. [`Arrived`](crate::Arrived) fires when
/// the character comes to rest.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_tilepath::prelude::*;
/// fn walk(keys: Res<ButtonInput<KeyCode>>, mut player: Single<&mut NavHeading>) {
///     let axis = |less, more| f32::from(keys.pressed(more)) - f32::from(keys.pressed(less));
///     player.0 = Vec2::new(axis(KeyCode::KeyA, KeyCode::KeyD), axis(KeyCode::KeyS, KeyCode::KeyW));
/// }
/// ```
///
/// - A new direction cancels the character's order, by removing its [`TargetPos`](crate::TargetPos).
/// - An order that is given while a direction is held takes over until the order is finished.
/// - The character takes links only if it also has [`TakeLinks`].
/// - An [`Occupant`](crate::Occupant) with a heading stops in front of other occupants. Only the occupants that are
///   following it step aside.
#[derive(Component, Reflect, Clone, Copy, Debug, Default, PartialEq)]
#[type_path = "bevy_tilepath"]
#[require(MovingBehaviour, Path, PathStatus, Planner, HeldHeading)]
#[reflect(Component, Default, Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[doc(alias = "grid_movement")]
pub struct NavHeading(pub Vec2);

/// Makes a character that walks by a [`NavHeading`] take a link when it steps onto one of the link's ends.
///
/// A *ramp* is a [walked](tilepath::LinkTravel::Walked) link to an adjacent cell. The character takes a ramp like any
/// other step, by heading in its direction.
///
/// If a cell has several links, or its link leads to several floors, the character takes none of them. Only the game
/// can ask the player to choose.
///
/// ```
/// # use bevy_tilepath::prelude::*;
/// let player = (NavHeading::default(), TakeLinks);
/// ```
#[derive(Component, Reflect, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[type_path = "bevy_tilepath"]
#[reflect(Component, Default, Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct TakeLinks;

/// The direction that was held when the character last had no order. It stays after the [`NavHeading`] is removed, so
/// that the character still comes to rest on the next centre.
#[derive(Component, Reflect, Clone, Copy, Debug, Default, PartialEq)]
#[type_path = "bevy_tilepath"]
#[require(Planner)]
#[reflect(Component, Default, Clone, Debug, PartialEq)]
pub(crate) struct HeldHeading(pub(crate) Vec2);
