//! The state that motion keeps for every character between ticks.

use bevy::prelude::*;
use tilepath::SearchOptions;

use super::{Exemptions, Intent, LinkCrossing, MoveRecord, MovingBehaviour, NavId, Seen};
use crate::kinematics::{Limits, Segment};
use crate::space::ParentSpace;

/// The largest footprint that a search accepts.
const MAX_FOOTPRINT: u32 = 16;

/// The side of a character's footprint, in cells. It is clamped, because a search rejects a footprint that is too large
/// but motion must still run.
#[inline]
pub(crate) fn footprint(options: &SearchOptions) -> u32 {
    options.size().clamp(1, MAX_FOOTPRINT)
}

#[derive(Component, Clone, Debug)]
#[require(
    NavId,
    Intent,
    MoveRecord,
    GivenVelocity,
    Exemptions,
    Seen,
    LinkCrossing
)]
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
pub(crate) struct Body {
    pub(crate) mode: Mode,
    /// The factor by which the terrain multiplies the character's `max_speed`.
    pub(crate) speed_factor: f32,
    /// A speed limit that matches the slowest member of the character's group, or the entity that it follows.
    pub(crate) pace: Option<f32>,
    /// The character's translation after the last tick. If the `Transform` differs, the game has moved the character.
    pub(crate) last_local: Vec3,
    /// The character's velocity and floor after the last tick, to detect changes by the game.
    pub(crate) last_velocity: Vec2,
    pub(crate) last_floor: u16,
    /// Copies of the footprint's side and the turn distance. Reading them from the `Pathfinder` on every step would
    /// cause a cache miss.
    pub(crate) size: u32,
    pub(crate) turn_distance: f32,
    /// The conversion between the character's translation and its map's plane. With `None`, both have the same x and y.
    pub(crate) space: Option<Box<ParentSpace>>,
    /// Whether `space` is the space of a parent entity.
    pub(crate) has_parent: bool,
    /// The last map that the character was on.
    #[entities]
    pub(crate) map: Option<Entity>,
    /// Whether the game has put the character on a blocked cell. Such a character does not walk out by itself, unlike a
    /// character that a wall was built on.
    pub(crate) is_placed_in_wall: bool,
}

/// The velocity that the plugin last gave a character. A different velocity was set by the game, and the character
/// coasts at it. This component is saved, so that the two cases can be distinguished after a load.
#[derive(Component, Reflect, Clone, Copy, Debug, Default, PartialEq)]
#[type_path = "bevy_tilepath"]
#[type_name = "DiscVelocity"]
#[reflect(Component, Default, Clone, Debug, PartialEq)]
pub(crate) struct GivenVelocity(pub(crate) Vec2);

/// How a character moved in the last tick. This determines how much of that tick's work is still valid.
#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) enum Mode {
    /// The character has not had a tick yet with its current kind of body.
    #[default]
    New,
    /// The character has nothing to do until something changes.
    Resting,
    /// The character is walking a segment that is known to be legal.
    Walking(Segment),
    /// The character is a disc, and its aim and nearby walls are up to date.
    Avoiding,
    /// The character is on its corridor, but its intent and its segment must be recomputed.
    OnPath,
    /// The character is braking away the part of its velocity that does not lead along its corridor.
    Skidding,
    /// The character has moved without regard to its corridor.
    Free,
}

impl Default for Body {
    fn default() -> Self {
        Self {
            mode: Mode::New,
            speed_factor: 1.0,
            pace: None,
            last_local: Vec3::ZERO,
            last_velocity: Vec2::ZERO,
            last_floor: 0,
            size: 1,
            turn_distance: 0.0,
            space: None,
            has_parent: false,
            map: None,
            is_placed_in_wall: false,
        }
    }
}

impl Body {
    #[inline]
    pub(crate) fn max_speed(&self, moving: &MovingBehaviour) -> f32 {
        // `f32::min` would hide a `max_speed` of NaN, which must be detected later.
        let pace = self.pace.filter(|&pace| pace < moving.max_speed);
        pace.unwrap_or(moving.max_speed) * self.speed_factor
    }

    /// The limits for a tick of this length. It is `None` if the speed, the force or the parent's scale is zero or
    /// invalid.
    #[inline]
    pub(crate) fn limits(&self, moving: &MovingBehaviour, seconds: f32) -> Option<Limits> {
        Limits::new(self.max_speed(moving), moving.max_force, seconds)
            .filter(|_| self.has_invertible_parent())
    }

    /// Makes the next tick recompute the character's movement, because one of its inputs has changed.
    pub(crate) fn invalidate(&mut self) {
        self.mode = match self.mode {
            Mode::Resting => Mode::Free,
            Mode::Walking(_) | Mode::Avoiding => Mode::OnPath,
            mode => mode,
        };
    }

    /// Records that something other than motion has moved the character.
    pub(crate) fn note_push(&mut self) {
        if !matches!(self.mode, Mode::New) {
            self.mode = Mode::Free;
        }
    }
}
