//! What motion remembers of any character between ticks.

use bevy::prelude::*;
use tilepath::SearchOptions;

use super::{Exemptions, Intent, LinkCrossing, MoveRecord, MovingBehaviour, NavId, Seen};
use crate::kinematics::{Limits, Segment};
use crate::space::ParentSpace;

/// The largest footprint that a search accepts.
const MAX_FOOTPRINT: u32 = 16;

/// The side of a character's footprint. A search refuses one that is too large, and motion must not stall on it.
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
    /// What the ground multiplies its `max_speed` by.
    pub(crate) speed_factor: f32,
    /// The speed that it keeps to: that of its group's slowest member, or of the entity that it follows.
    pub(crate) pace: Option<f32>,
    /// Its translation after the last tick. If that differs now, the game has moved it.
    pub(crate) last_local: Vec3,
    /// The same for its velocity and its floor.
    pub(crate) last_velocity: Vec2,
    pub(crate) last_floor: u16,
    /// Copies of its footprint's side and its turn distance. Reading them in its `Pathfinder` at each step
    /// would miss the cache.
    pub(crate) size: u32,
    pub(crate) turn_distance: f32,
    /// How its translation lies on its map's plane. With `None`, its x and y are the plane's.
    pub(crate) space: Option<Box<ParentSpace>>,
    /// Whether that is a parent's space.
    pub(crate) has_parent: bool,
    /// The last map that it was on.
    #[entities]
    pub(crate) map: Option<Entity>,
    /// Whether the game has put it on a blocked tile. It walks out only of what is built on it.
    pub(crate) is_placed_in_wall: bool,
}

/// The velocity that the plugin last gave a character. Any other is the game's, and the character coasts at that.
/// It is saved, so that a loaded character can tell the two apart.
#[derive(Component, Reflect, Clone, Copy, Debug, Default, PartialEq)]
#[type_path = "bevy_tilepath"]
#[type_name = "DiscVelocity"]
#[reflect(Component, Default, Clone, Debug, PartialEq)]
pub(crate) struct GivenVelocity(pub(crate) Vec2);

/// How a character moved in the last tick, and so how much of that tick's work still holds.
#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) enum Mode {
    /// It has had no tick yet with its present kind of body.
    #[default]
    New,
    /// It has nothing to do until something changes.
    Resting,
    /// It is walking a segment that is known to be legal.
    Walking(Segment),
    /// It is a disc, whose aim and walls are known.
    Avoiding,
    /// It is on its corridor, but its intent and its segment must be worked out again.
    OnPath,
    /// It is shedding speed that does not lead along its corridor.
    Skidding,
    /// It has moved without regard to its corridor.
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
        // A speed that is not a number must stay one.
        let pace = self.pace.filter(|&pace| pace < moving.max_speed);
        pace.unwrap_or(moving.max_speed) * self.speed_factor
    }

    /// For a tick of this length, if it has a speed, a force and a parent of some size.
    #[inline]
    pub(crate) fn limits(&self, moving: &MovingBehaviour, seconds: f32) -> Option<Limits> {
        Limits::new(self.max_speed(moving), moving.max_force, seconds)
            .filter(|_| self.has_invertible_parent())
    }

    /// Makes the next tick work it out afresh, as something that it depends on has changed.
    pub(crate) fn invalidate(&mut self) {
        self.mode = match self.mode {
            Mode::Resting => Mode::Free,
            Mode::Walking(_) | Mode::Avoiding => Mode::OnPath,
            mode => mode,
        };
    }

    /// Notes that something other than motion has moved it.
    pub(crate) fn note_push(&mut self) {
        if !matches!(self.mode, Mode::New) {
            self.mode = Mode::Free;
        }
    }
}
