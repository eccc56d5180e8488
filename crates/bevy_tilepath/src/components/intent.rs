//! What a character wants to do in this tick. It is decided in the same way for every body, before any solver runs.

use bevy::prelude::*;
use tilepath::{NavPos, Precedence};

use crate::kinematics::Limits;

/// The result of the intent stage. It stays valid until one of its inputs changes.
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
pub(crate) struct Intent {
    pub(crate) drive: Drive,
    /// The character's speed and acceleration for one tick. It is `None` if the character cannot move at all.
    pub(crate) limits: Option<Limits>,
    /// The first step within braking distance that a control forbids for now.
    pub(crate) gate: Option<Gate>,
    /// Whether the cells that the character enters count against its allowance.
    pub(crate) pays: bool,
    pub(crate) is_paused: bool,
    /// Whether the character is passing through an ally. It is on no collision layer during that time.
    pub(crate) is_passing: bool,
    /// Decides which characters this character steps aside for. A paused or halted character holds its ground.
    pub(crate) precedence: Precedence,
    /// The entity that the character is following.
    #[entities]
    pub(crate) leader: Option<Entity>,
}

impl Intent {
    /// Whether the character would step aside for others, as far as the game is concerned.
    pub(crate) fn would_make_way(&self) -> bool {
        matches!(self.drive, Drive::Rest | Drive::Path)
            && !self.precedence.holds_ground
            && self.limits.is_some()
    }
}

/// What moves a character.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) enum Drive {
    /// The character has nowhere to go. It brakes, and then steps aside for others.
    #[default]
    Rest,
    /// The character follows its corridor.
    Path,
    /// The game has told the character to seek a point of its map's plane, or to stop on that point.
    Steer { point: Vec2, stops: bool },
    /// The character keeps the velocity that the game has given it.
    Coast,
    /// A shove moves the character at this velocity, in world units per second.
    Thrown(Vec2),
    /// The character's map is disabled, or is not loaded at its position. The character stands still, and nothing may
    /// move it.
    Stand,
}

impl Drive {
    pub(crate) fn is_from_game(self) -> bool {
        matches!(self, Self::Steer { .. } | Self::Coast | Self::Thrown(_))
    }

    pub(crate) fn is_thrown(self) -> bool {
        matches!(self, Self::Thrown(_))
    }
}

/// A step of a corridor that the character may not take until the game allows it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Gate {
    /// The index of `to` in the corridor.
    pub(crate) index: usize,
    pub(crate) from: NavPos,
    pub(crate) to: NavPos,
    pub(crate) cause: GateCause,
}

#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) enum GateCause {
    /// The step enters this cell, which matches the character's `StopBefore`.
    Cell(NavPos),
    /// The allowance cannot pay for the step.
    Allowance,
}
