//! How a character moves.

use bevy::prelude::*;

use super::{Body, CurrentTile, NavFloor, Pathfinder};

/// A character's speed, acceleration and velocity, in world units and seconds.
///
/// While the character follows a path, the plugin steers it. The game can also steer it, with or without a
/// [`TargetPos`](crate::TargetPos): call [`seek`](Self::seek) or [`arrive`](Self::arrive), or set
/// [`velocity`](Self::velocity). In both cases the character obeys the map's rules, and slides along whatever blocks
/// it.
///
/// If the velocity, a shove or a point to steer to is not finite, the character stops and a warning is logged.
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
    /// The top speed, in world units per second. The default is 100.
    ///
    /// A [`TerrainSpeed`](crate::TerrainSpeed) multiplies it, and a [shove](Self::shove) may exceed it. If it is not
    /// above 0, the character [cannot move](crate::PathState::CannotMove).
    pub max_speed: f32,
    /// The limit on acceleration and braking, in world units per second squared. The default is 4000.
    ///
    /// The character exceeds this limit only where braking in advance is not enough to keep it on its path, or out of a
    /// blocked cell. If the limit is not above 0, the character [cannot move](crate::PathState::CannotMove).
    pub max_force: f32,
    /// The current velocity along the plane of the map, in world units per second.
    ///
    /// On level ground in 3D, its two components are the world's x and z. For any map,
    /// [`NavMap::velocity_to_3d`](crate::NavMap::velocity_to_3d) converts it to a vector in world space.
    pub velocity: Vec2,
    /// The distance that the character keeps from walls while the game steers it, in tiles. The default is 0, and
    /// values above 0.5 are treated as 0.5.
    pub wall_margin: f32,
    pub(crate) steering: Option<Steering>,
    /// The remaining velocity of a shove.
    pub(crate) shove: Vec2,
}

/// Steering that the game has requested. It overrides the path.
#[derive(Reflect, Clone, Copy, Debug, PartialEq)]
pub(crate) enum Steering {
    Seek(Vec2),
    Arrive(Vec2),
    Seek3d(Vec3),
    Arrive3d(Vec3),
}

impl Steering {
    /// Whether the character should stop on the point.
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
    /// A `max_speed` of 100 and a `max_force` of 4000, which is a brisk walk on tiles of 16 to 32 world units.
    fn default() -> Self {
        Self::new(100.0, 4000.0)
    }
}

impl MovingBehaviour {
    /// Creates the component with this [`max_speed`](Self::max_speed) and [`max_force`](Self::max_force), and no
    /// velocity.
    ///
    /// A character turns a right angle at a speed of at most `max_force` × the length of a tick in seconds ÷ √2. With a
    /// `max_force` of about forty times `max_speed`, it walks briskly round corners. A lower force makes it look heavy.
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

    /// Steers straight towards a point in world space at full speed. After it reaches the point, the character keeps
    /// its velocity.
    ///
    /// Call this once, not on every frame. It overrides the character's path until the character reaches the point,
    /// gets a new order, or comes out of a pause.
    pub fn seek(&mut self, point: Vec2) {
        self.steering = Some(Steering::Seek(point));
    }

    /// Like [`seek`](Self::seek), but the character brakes and stops exactly on the point.
    pub fn arrive(&mut self, point: Vec2) {
        self.steering = Some(Steering::Arrive(point));
    }

    /// Like [`seek`](Self::seek), for a 3D point. The point is projected onto the plane of the character's map.
    pub fn seek_3d(&mut self, point: Vec3) {
        self.steering = Some(Steering::Seek3d(point));
    }

    /// Like [`arrive`](Self::arrive), for a 3D point. The point is projected onto the plane of the character's map.
    pub fn arrive_3d(&mut self, point: Vec3) {
        self.steering = Some(Steering::Arrive3d(point));
    }

    /// Knocks the character away at a velocity in world units per second, which may exceed `max_speed`. Shoves add up.
    ///
    /// The character brakes by `max_force`, so it slides for speed² ÷ (2 × `max_force`) world units, unless a wall or
    /// another body stops it. Then it continues with its order or its steering. A character that had already arrived
    /// walks back, and [`Arrived`](crate::Arrived) fires again.
    #[doc(alias = "knockback", alias = "impulse", alias = "dash")]
    pub fn shove(&mut self, velocity: Vec2) {
        self.shove += velocity;
    }

    /// Returns whether the character is still sliding from a [`shove`](Self::shove).
    pub fn is_shoved(&self) -> bool {
        self.shove != Vec2::ZERO
    }

    /// Returns whether a [`seek`](Self::seek) or an [`arrive`](Self::arrive) is still in progress.
    pub fn is_steering(&self) -> bool {
        self.steering.is_some()
    }

    /// Sets the velocity to zero immediately, and cancels any [`seek`](Self::seek), [`arrive`](Self::arrive) or
    /// [`shove`](Self::shove).
    ///
    /// A character that has a path keeps it, and accelerates along it again.
    pub fn stop(&mut self) {
        (self.velocity, self.steering, self.shove) = (Vec2::ZERO, None, Vec2::ZERO);
    }
}

/// Makes the plugin set only [`MovingBehaviour::velocity`], so that the game or a physics engine can move the
/// character.
///
/// If the character is pushed off its path, it finds its way back. The plugin still sets the character's `Transform`
/// when the character takes a link.
#[derive(Component, Reflect, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[type_path = "bevy_tilepath::character::moving"]
#[reflect(Component, Default, Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct VelocityOnly;
