//! Walking from tile to tile by held keys.

use bevy::prelude::*;

use super::{MovingBehaviour, Path, PathStatus, Planner};

/// Walks a character from centre to centre in this direction for as long as it is not zero, with no stop between tiles.
///
/// It finishes the step that it has begun, then takes whichever legal step is nearest to the direction, which is along the
/// map as [`MovingBehaviour::velocity`] is. [`Arrived`](crate::Arrived) fires when it comes to rest.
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
/// A new direction ends any order, by removing its [`TargetPos`](crate::TargetPos). An order that is given while a
/// direction is held takes over until it is done. A heading takes links only with [`TakeLinks`]. An [`Occupant`](crate::Occupant) that
/// has one stops before others. Only those that follow it make way.
#[derive(Component, Reflect, Clone, Copy, Debug, Default, PartialEq)]
#[type_path = "bevy_tilepath"]
#[require(MovingBehaviour, Path, PathStatus, Planner, HeldHeading)]
#[reflect(Component, Default, Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[doc(alias = "grid_movement")]
pub struct NavHeading(pub Vec2);

/// Has a character that walks by a [`NavHeading`] take a link when it steps onto one of its ends.
///
/// A ramp, which is a [walked](tilepath::LinkTravel::Walked) link to the next cell, is taken like any step: by heading that
/// way. A cell that leads to several floors or has several links starts none, as only the game can ask which.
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

/// The direction that was held when the character last had no order. It outlasts a [`NavHeading`] that is removed, so
/// that the character still comes to rest on the next centre.
#[derive(Component, Reflect, Clone, Copy, Debug, Default, PartialEq)]
#[type_path = "bevy_tilepath"]
#[require(Planner)]
#[reflect(Component, Default, Clone, Debug, PartialEq)]
pub(crate) struct HeldHeading(pub(crate) Vec2);
