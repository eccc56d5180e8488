//! How a character moves.

use bevy::prelude::*;

use super::{Body, CurrentTile, NavFloor, Pathfinder};

/// A character's speed, force and velocity, in world units and seconds.
///
/// On a path, the plugin steers it. Otherwise the game may, by [`seek`](Self::seek), [`arrive`](Self::arrive)
/// or setting [`velocity`](Self::velocity), with or without a [`TargetPos`](crate::TargetPos). Either way it
/// obeys the map's rules, and slides along what they block.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_tilepath::prelude::*;
/// # #[derive(Component)] struct Player;
/// fn run_east(mut player: Single<&mut MovingBehaviour, With<Player>>) {
///     player.velocity = Vec2::X * player.max_speed;
/// }
/// ```
#[derive(Component, Reflect, Clone, Debug, PartialEq)]
#[type_path = "bevy_tilepath::character::moving"]
#[require(Transform, Pathfinder, NavFloor, CurrentTile, Body)]
#[reflect(Component, Default, Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct MovingBehaviour {
    /// The speed that it never exceeds, unless a [`TerrainSpeed`](crate::TerrainSpeed) multiplies it or it is [shoved](Self::shove).
    pub max_speed: f32,
    /// Its acceleration and braking. It takes more only to keep to its path, or out of a blocked cell, where
    /// braking ahead could not suffice.
    pub max_force: f32,
    /// How it is moving, along its map. On ground in 3D that is along x and z, and for any map
    /// [`NavMap::velocity_to_3d`](crate::NavMap::velocity_to_3d) gives the vector of the world.
    pub velocity: Vec2,
    /// How far it keeps from walls when the game steers it, in tiles, up to 0.5.
    pub wall_margin: f32,
    pub(crate) steering: Option<Steering>,
    /// The velocity that is left of a shove.
    pub(crate) shove: Vec2,
}

/// What the game has asked for, in place of the path.
#[derive(Reflect, Clone, Copy, Debug, PartialEq)]
pub(crate) enum Steering {
    Seek(Vec2),
    Arrive(Vec2),
    Seek3d(Vec3),
    Arrive3d(Vec3),
}

impl Steering {
    /// Whether it is to stop on its point.
    pub(crate) fn stops(self) -> bool {
        matches!(self, Self::Arrive(_) | Self::Arrive3d(_))
    }

    pub(crate) fn is_finite(self) -> bool {
        match self {
            Self::Seek(point) | Self::Arrive(point) => point.is_finite(),
            Self::Seek3d(point) | Self::Arrive3d(point) => point.is_finite(),
        }
    }
}

impl Default for MovingBehaviour {
    /// A brisk walk on tiles of 16 to 32 units.
    fn default() -> Self {
        Self::new(100.0, 4000.0)
    }
}

impl MovingBehaviour {
    /// At rest. A character takes a right angle at up to `max_force` × tick ÷ √2, so a force of some
    /// forty times the speed walks briskly round corners, and a lower one looks heavy.
    pub const fn new(max_speed: f32, max_force: f32) -> Self {
        Self {
            max_speed,
            max_force,
            velocity: Vec2::ZERO,
            wall_margin: 0.0,
            steering: None,
            shove: Vec2::ZERO,
        }
    }

    /// Sets [`wall_margin`](Self::wall_margin).
    #[must_use]
    pub fn with_wall_margin(self, wall_margin: f32) -> Self {
        Self {
            wall_margin,
            ..self
        }
    }

    /// Heads straight for a point of the world at full speed, and coasts on once it is there.
    ///
    /// One call is enough. It overrides any path until it is done, or until a new order or the end of a pause.
    pub fn seek(&mut self, point: Vec2) {
        self.steering = Some(Steering::Seek(point));
    }

    /// As [`seek`](Self::seek), but brakes and stops exactly on the point.
    pub fn arrive(&mut self, point: Vec2) {
        self.steering = Some(Steering::Arrive(point));
    }

    /// As [`seek`](Self::seek), for the point of its map that lies over or under this one.
    pub fn seek_3d(&mut self, point: Vec3) {
        self.steering = Some(Steering::Seek3d(point));
    }

    /// As [`arrive`](Self::arrive), for the point of its map that lies over or under this one.
    pub fn arrive_3d(&mut self, point: Vec3) {
        self.steering = Some(Steering::Arrive3d(point));
    }

    /// Throws the character at a velocity, which may exceed `max_speed`. Shoves add up.
    ///
    /// It brakes by `max_force`, so it slides for speed² ÷ (2 × `max_force`) unless a wall or a body stops it. Then it
    /// carries on with its order or its steering. One that had arrived walks back, and arrives again.
    #[doc(alias = "knockback", alias = "impulse", alias = "dash")]
    pub fn shove(&mut self, velocity: Vec2) {
        self.shove += velocity;
    }

    /// Whether a [`shove`](Self::shove) is still throwing the character.
    pub fn is_shoved(&self) -> bool {
        self.shove != Vec2::ZERO
    }

    /// Whether a [`seek`](Self::seek) or an [`arrive`](Self::arrive) is still under way.
    pub fn is_steering(&self) -> bool {
        self.steering.is_some()
    }

    /// Ends any [`seek`](Self::seek), [`arrive`](Self::arrive) or [`shove`](Self::shove), and stops at once. A path goes on from rest.
    pub fn stop(&mut self) {
        (self.velocity, self.steering, self.shove) = (Vec2::ZERO, None, Vec2::ZERO);
    }
}

/// For physics: the plugin only sets [`MovingBehaviour::velocity`], and the game moves the body by it.
///
/// Shoved off its path, the character finds its way back. A link still sets its `Transform`.
#[derive(Component, Reflect, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[type_path = "bevy_tilepath::character::moving"]
#[reflect(Component, Default, Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct VelocityOnly;
