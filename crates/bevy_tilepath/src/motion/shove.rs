//! A shove throws a character, whatever else it was doing. The character's `max_force` then brakes it.

use bevy::prelude::*;

use super::character::{CharacterItem, MotionContext};
use crate::components::Drive;

impl CharacterItem<'_, '_> {
    /// The drive for a tick of `seconds`. A character that has no force to brake with is not thrown at all.
    pub(super) fn throw(&self, seconds: f32) -> Drive {
        let braking = Some(self.moving.max_force * seconds).filter(|&braking| braking > 0.0);
        Drive::Thrown(braking.map_or(Vec2::ZERO, |braking| {
            self.moving.shove.move_towards(Vec2::ZERO, braking)
        }))
    }

    /// Stores what remains of a shove after this tick's collisions with walls and bodies.
    pub(super) fn wear_off_shove(&mut self, velocity: Vec2, context: &mut MotionContext) {
        let Drive::Thrown(wanted) = self.intent.drive else {
            return;
        };
        let is_over = wanted == Vec2::ZERO || velocity == Vec2::ZERO;
        self.moving.shove = if is_over {
            Vec2::ZERO
        } else {
            velocity.clamp_length_max(wanted.length())
        };
        let has_arrived = self.has_arrived();
        if let Some(path) = self.path.as_mut().filter(|_| is_over && has_arrived) {
            path.request_search();
            context.stale.push(self.entity);
        }
    }
}
