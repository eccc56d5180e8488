//! Maps at any rotation in 3D. What is expected is worked out from the map's `Transform` alone.

mod floors;
mod points;
#[cfg(feature = "serde")]
mod saving;
mod walking;

use std::f32::consts::{FRAC_PI_2, FRAC_PI_4, PI};

use bevy::math::Affine3A;
use bevy::prelude::*;
use bevy_tilepath::prelude::*;

use crate::game::*;

/// How far characters stand from the plane, in the map's units.
const HEIGHT: f32 = 5.0;

fn ground() -> Transform {
    Transform::from_rotation(Quat::from_rotation_x(-FRAC_PI_2))
}

fn leaning() -> Transform {
    Transform::from_xyz(70.0, -20.0, 300.0)
        .with_rotation(Quat::from_scaled_axis(vec3(0.9, -1.7, 0.4)))
}

fn poses() -> Vec<Transform> {
    let turned = |rotation| Transform::from_xyz(-90.0, 40.0, 25.0).with_rotation(rotation);
    vec![
        ground(),
        turned(Quat::from_rotation_x(FRAC_PI_2)),
        turned(Quat::from_rotation_y(0.7) * ground().rotation).with_scale(Vec3::splat(1.0 / TILE)),
        turned(Quat::from_rotation_y(FRAC_PI_2)),
        turned(Quat::from_rotation_x(-FRAC_PI_4)),
        turned(Quat::from_rotation_x(PI)),
        turned(Quat::from_rotation_y(0.01)).with_scale(Vec3::splat(3.0)),
        leaning(),
    ]
}

/// What characters are the children of.
#[derive(Clone, Copy, Debug)]
enum Parent {
    None,
    Map,
    /// An entity that is rotated and scaled with no regard to the map.
    Other,
}

#[derive(Deref, DerefMut)]
struct Scene {
    #[deref]
    game: Game,
    pose: Transform,
    parent: Option<Entity>,
}

/// Runs a check on every pose, with every kind of parent.
fn on_each_plane(game: impl Fn() -> Game, check: impl Fn(Scene)) {
    for pose in poses() {
        for parent in [Parent::None, Parent::Map, Parent::Other] {
            println!("{parent:?} on {pose:?}");
            check(Scene::new(game(), pose, parent));
        }
    }
}

impl Scene {
    fn new(mut game: Game, pose: Transform, parent: Parent) -> Self {
        game.entity(game.map).insert(pose);
        let other = Transform::from_xyz(9.0, -4.0, 30.0)
            .with_rotation(Quat::from_scaled_axis(vec3(-0.3, 0.8, 1.1)))
            .with_scale(vec3(2.0, -0.5, 1.0));
        let parent = match parent {
            Parent::None => None,
            Parent::Map => Some(game.map),
            Parent::Other => Some(game.spawn(other)),
        };
        game.run(1);
        Self { game, pose, parent }
    }

    fn parent_to_world(&self) -> Affine3A {
        (self.parent).map_or(default(), |parent| {
            self.get::<Transform>(parent).compute_affine()
        })
    }

    /// The point of the world at which a character stands on a tile of the lowest floor.
    fn over(&self, tile: NavPos) -> Vec3 {
        self.pose * centre(tile).extend(HEIGHT)
    }

    fn place(&mut self, world: Vec3, with: impl Bundle) -> Entity {
        let local = self.parent_to_world().inverse().transform_point3(world);
        let (who, parent) = (self.spawn(Transform::from_translation(local)), self.parent);
        if let Some(parent) = parent {
            self.entity(who).insert(ChildOf(parent));
        }
        self.entity(who).insert(with).id()
    }

    /// A character that takes 100 of the map's units a second.
    fn character(&mut self, tile: NavPos, with: impl Bundle) -> Entity {
        let scale = self.pose.scale.x;
        let moving = MovingBehaviour::new(100.0 * scale, 4000.0 * scale);
        let who = self.place(
            self.over(tile),
            (moving, Pathfinder::optimal().with_min_dist(0.02 * scale)),
        );
        self.entity(who).insert(with).id()
    }

    fn in_world(&self, who: Entity) -> Vec3 {
        (self.parent_to_world()).transform_point3(self.get::<Transform>(who).translation)
    }

    fn on_map(&self, who: Entity) -> Vec3 {
        (self.pose.compute_affine().inverse()).transform_point3(self.in_world(who))
    }

    fn nav_map(&self) -> &NavMap {
        self.get(self.map)
    }

    /// Where it is on the map after each tick, until it has arrived.
    #[track_caller]
    fn trail(&mut self, who: Entity) -> Vec<Vec3> {
        let mut trail = Vec::new();
        for _ in 0..2000 {
            self.run(1);
            trail.push(self.on_map(who));
            if self.state(who) == PathState::Arrived {
                return trail;
            }
        }
        panic!("it is {:?} at {}", self.state(who), self.on_map(who));
    }

    #[track_caller]
    fn expect_on(&self, who: Entity, tile: NavPos) {
        expect_near(self.on_map(who), centre(tile).extend(HEIGHT));
        assert_eq!(self.get::<CurrentTile>(who).get(), Some(tile));
    }
}

#[track_caller]
fn expect_near(point: Vec3, wanted: Vec3) {
    assert!(point.distance(wanted) < 0.01, "{point} is not {wanted}");
}
