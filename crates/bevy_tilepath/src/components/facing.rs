//! Which way a character's sprite looks.

use std::f32::consts::TAU;

use bevy::prelude::*;

use super::MovingBehaviour;
use crate::kinematics::{angle_between, unit_vector};

/// It keeps a direction until it heads this much of a sector past that direction's own.
const HYSTERESIS: f32 = 0.15;

/// The one of a few directions that a character last moved in. It is kept at rest, and changes only when that does.
///
/// A heading half way between two directions keeps the one that it had, so a sprite does not flicker.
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
    /// This many directions, evenly spaced from +x towards +y. It starts with the first. 0 counts as 1.
    pub const fn new(directions: u8) -> Self {
        Self {
            directions,
            first: Vec2::X,
            index: 0,
        }
    }

    /// Counts from another direction than +x: (1, 1) for four on an isometric map, and +y for hexagons in columns.
    #[must_use]
    pub fn with_first(self, direction: Vec2) -> Self {
        Self {
            first: direction.normalize_or(Vec2::X),
            ..self
        }
    }

    /// Which of the directions it is.
    pub fn index(&self) -> usize {
        self.index.into()
    }

    /// That direction as a unit vector, along the map as [`MovingBehaviour::velocity`] is.
    pub fn direction(&self) -> Vec2 {
        unit_vector(f32::from(self.index) * self.sector()).rotate(self.first)
    }

    /// Turns it to the direction nearest to this one, as towards someone that it talks to. Zero changes nothing.
    pub fn look(&mut self, direction: Vec2) {
        if let Some(direction) = direction.try_normalize() {
            let sectors = (angle_between(self.first, direction) / self.sector()).round() as i32;
            self.index = sectors.rem_euclid(self.directions.max(1).into()) as u8;
        }
    }

    /// The facing of one that moves this way.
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
