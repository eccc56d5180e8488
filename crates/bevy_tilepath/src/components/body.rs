//! What motion remembers of a character between ticks. All of it can be worked out again, so none is saved.

use bevy::prelude::*;

use super::MovingBehaviour;
use crate::kinematics::{Limits, Segment};
use crate::space::ParentSpace;

#[derive(Component, Debug)]
pub(crate) struct Body {
    pub(crate) mode: Mode,
    /// The most that it may walk along its path in this tick, in world units. It brakes so as to stop there.
    ///
    /// While this is finite it keeps exactly to its path: it cuts no corner and never skids. At 0 it takes no link.
    pub(crate) path_limit: f32,
    /// Whether it stands at a limit that only the game can lift.
    pub(crate) is_halted: bool,
    /// What the ground multiplies its `max_speed` by.
    pub(crate) speed_factor: f32,
    /// The speed of its group's slowest member, if it keeps to that.
    pub(crate) pace: f32,
    /// Its translation after the last tick. If that differs now, the game has moved it.
    pub(crate) last_local: Vec3,
    /// The velocity that its path last gave it, unless the game has since set another.
    pub(crate) path_velocity: Option<Vec2>,
    /// Copies of its footprint's side and its turn distance. Reading them in its `Pathfinder` at each step
    /// would miss the cache.
    pub(crate) size: u32,
    pub(crate) turn_distance: f32,
    /// How its translation lies on its map's plane. With `None`, its x and y are the plane's.
    pub(crate) space: Option<Box<ParentSpace>>,
    /// Whether that is a parent's space.
    pub(crate) has_parent: bool,
    /// Whether it has a path or a point to go to, but no speed, no force or a parent of no size.
    pub(crate) cannot_move: bool,
}

/// How a character moved in the last tick.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) enum Mode {
    /// It has had no tick yet.
    #[default]
    New,
    /// It has nothing to do until something changes.
    Resting,
    /// It is walking a segment that is known to be legal.
    Walking(Segment),
    /// It is on its path, but its segment must be checked and worked out again.
    OnPath,
    /// It is a disc, whose purpose and walls are known.
    Avoiding,
    /// It is shedding speed that does not lead along its path.
    Skidding,
    /// It has moved without regard to its path.
    Free,
}

impl Default for Body {
    fn default() -> Self {
        Self {
            mode: Mode::New,
            path_limit: f32::INFINITY,
            is_halted: false,
            speed_factor: 1.0,
            pace: f32::INFINITY,
            last_local: Vec3::ZERO,
            path_velocity: None,
            size: 1,
            turn_distance: 0.0,
            space: None,
            has_parent: false,
            cannot_move: false,
        }
    }
}

impl Body {
    #[inline]
    pub(crate) fn max_speed(&self, moving: &MovingBehaviour) -> f32 {
        // A speed that is not a number must stay one.
        let speed = if self.pace < moving.max_speed {
            self.pace
        } else {
            moving.max_speed
        };
        speed * self.speed_factor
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
