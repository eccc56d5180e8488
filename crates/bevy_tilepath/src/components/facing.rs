//! Which way a character's sprite looks.

use std::f32::consts::TAU;

use bevy::prelude::*;

use super::MovingBehaviour;
use crate::kinematics::{angle_between, unit_vector};

/// A character keeps its direction until its heading is this fraction of a sector outside that direction's sector.
const HYSTERESIS: f32 = 0.15;

/// The direction in which a character last moved, rounded to one of a fixed set of directions. Use it to pick a sprite.
///
/// A character at rest keeps its last direction. The component is marked as changed only when the direction changes. A
/// character that moves half way between two directions keeps the direction that it had, so its sprite does not
/// flicker.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_tilepath::prelude::*;
/// # #[derive(Component)] struct SheetRow(usize);
/// fn turn_sprites(mut sprites: Query<(&NavFacing, &mut SheetRow), Changed<NavFacing>>) {
///     for (facing, mut row) in &mut sprites {
///         row.0 = facing.index(); // with `NavFacing::new(4)`: east, north, west, south
///     }
/// }
/// ```
#[derive(Component, Reflect, Clone, Copy, Debug, PartialEq)]
#[type_path = "bevy_tilepath"]
#[require(MovingBehaviour)]
#[reflect(Component, Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct NavFacing {
    pub(crate) directions: u8,
    pub(crate) first: Vec2,
    pub(crate) index: u8,
}

impl NavFacing {
    /// Creates a facing with this number of evenly spaced directions. A count of 0 is treated as 1.
    ///
    /// Direction 0 is +x, and the numbers increase towards +y. The character starts with direction 0.
    pub const fn new(directions: u8) -> Self {
        Self {
            directions,
            first: Vec2::X,
            index: 0,
        }
    }

    /// Sets direction 0, which is +x by default.
    ///
    /// Use (1, 1) for four directions on an isometric map, and +y for hexagons in columns. A vector that is zero or not
    /// finite means +x.
    #[must_use]
    pub fn with_first(self, direction: Vec2) -> Self {
        Self {
            first: direction.normalize_or(Vec2::X),
            ..self
        }
    }

    /// Returns the number of the current direction, counted from 0.
    pub fn index(&self) -> usize {
        self.index.into()
    }

    /// Returns the current direction as a unit vector, in the same axes as [`MovingBehaviour::velocity`].
    pub fn direction(&self) -> Vec2 {
        unit_vector(f32::from(self.index) * self.sector()).rotate(self.first)
    }

    /// Turns the character to the direction that is nearest to this vector, for example to face someone it talks to.
    ///
    /// A vector that is zero or not finite changes nothing.
    pub fn look(&mut self, direction: Vec2) {
        if let Some(direction) = direction.try_normalize() {
            let sectors = (angle_between(self.first, direction) / self.sector()).round() as i32;
            self.index = sectors.rem_euclid(self.directions.max(1).into()) as u8;
        }
    }

    /// The facing of a character after it has moved with this heading.
    pub(crate) fn after(mut self, heading: Vec2) -> Self {
        if angle_between(self.direction(), heading).abs() > (0.5 + HYSTERESIS) * self.sector() {
            self.look(heading);
        }
        self
    }

    fn sector(&self) -> f32 {
        TAU / f32::from(self.directions.max(1))
    }
}
