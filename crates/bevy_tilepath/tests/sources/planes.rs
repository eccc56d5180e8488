//! Tilemaps that are rotated out of the x and y plane.

use std::f32::consts::FRAC_PI_2;

use bevy::prelude::*;
use bevy_tilepath::prelude::*;

use crate::harness::{Game, at};
use crate::logs;

fn rotations() -> [Quat; 3] {
    [
        Quat::from_rotation_x(-FRAC_PI_2),
        Quat::from_rotation_x(FRAC_PI_2),
        Quat::from_scaled_axis(vec3(0.9, -1.7, 0.4)),
    ]
}

#[test]
fn a_floor_is_as_high_as_its_tilemap_unless_it_is_given_a_height() {
    for rotation in rotations() {
        let mut game = Game::new();
        let pose = Transform::from_xyz(5.0, 6.0, 7.0).with_rotation(rotation);
        let (top, goal) = (at(1, 0).on_floor(1), at(0, 0).on_floor(1));
        let stairs = Link::new("Stairs", LinkKind::Stairs, [at(2, 0), top]);
        let map = game.spawn((NavTilemap::default().with_link(stairs), pose));
        game.layer("..S", ChildOf(map));
        let upper = Transform::from_xyz(100.0, 20.0, 40.0);
        game.layer(".S", (ChildOf(map), NavFloor(1), upper));
        let start = Transform::from_translation(pose * Vec3::Z);
        let walker = game.spawn((start, TargetPos::new_3d(pose * upper.translation)));
        assert_eq!(game.walk(walker)[2..], [at(2, 0), top, goal]);
        let end = game.get::<Transform>(walker).translation;
        assert!(end.distance(pose * vec3(100.0, 20.0, 41.0)) < 1e-3, "{end}");

        game.entity(map).insert(FloorHeights::new([0.0, 9.0]));
        let centre = game.get::<NavMap>(map).tile_to_world_3d(goal);
        assert!(centre.distance(pose * vec3(100.0, 20.0, 9.0)) < 1e-3);
    }
}

#[test]
fn layers_stack_along_the_maps_own_z_and_then_as_they_were_marked() {
    for rotation in rotations() {
        let mut game = Game::new();
        let map = game.spawn((NavTilemap::default(), Transform::from_rotation(rotation)));
        let place = |y, z| (ChildOf(map), Transform::from_xyz(0.0, y, z));
        game.layer("4   ", place(0.0, 0.1));
        game.layer("....", place(0.0, 0.0));
        game.layer("##  ", place(3.0, 0.0));
        game.layer("  4 ", place(-3.0, 0.0));
        game.update();
        assert_eq!(game.picture(map, 0), "4#4.");
    }
}

#[test]
fn a_tilemap_that_is_rotated_without_its_map_is_reported() {
    let mut game = Game::new();
    let (map, _) = game.level("...");
    let wall = Transform::from_rotation(rotations()[0]);
    game.layer("###", (wall, Name::new("Upright")));
    let slope = Transform::from_rotation(Quat::from_rotation_x(0.5));
    game.layer("...", (slope, NavFloor(1), Name::new("Slope")));
    game.ticks(3);
    assert_eq!([0, 1].map(|floor| game.picture(map, floor)), ["...", "..."]);
    logs::assert_once("Upright", "left out: it is at 90° to its map");
    logs::assert_once("Slope", "29° to its map");
}
