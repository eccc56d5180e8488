//! Converting points, in two coordinates and in three.

use super::*;

#[test]
fn every_form_of_a_point_leads_to_its_tile() {
    let tile = at(3, 1);
    on_each_plane(
        || Game::new("S... / ...."),
        |mut scene| {
            let (map, pose) = (scene.nav_map(), scene.pose);
            let (point, flat) = (map.tile_to_world_3d(tile), map.tile_to_world(tile));
            expect_near(point, pose * centre(tile).extend(0.0));
            assert_eq!(map.world_to_tile(flat, 0), Some(tile));
            assert_eq!(
                map.world_to_tile_3d(pose * vec3(55.0, 9.0, 400.0), None),
                Some(tile)
            );
            assert_eq!(map.world_to_tile_3d(pose * vec3(57.0, 9.0, 0.0), 0), None);
            for target in [TargetPos::new(flat), TargetPos::new_3d(point)] {
                let who = scene.character(at(0, 0), target);
                scene.trail(who);
                scene.expect_on(who, tile);
            }
        },
    );
}

#[test]
fn a_vec2_leaves_out_the_axis_that_the_map_faces() {
    let cases: [(Quat, fn(Vec3) -> Vec2); 6] = [
        (Quat::from_rotation_x(-FRAC_PI_2), Vec3::xz),
        (Quat::from_rotation_x(FRAC_PI_2), Vec3::xz),
        (Quat::from_rotation_x(-1.2), Vec3::xz),
        (Quat::from_rotation_x(-FRAC_PI_4), Vec3::xy),
        (Quat::from_rotation_y(PI), Vec3::xy),
        (Quat::from_rotation_y(FRAC_PI_2), Vec3::zy),
    ];
    for (rotation, pick) in cases {
        let pose = leaning().with_rotation(rotation * Quat::from_rotation_z(0.3));
        let scene = Scene::new(Game::new("... / ..."), pose, Parent::None);
        let wanted = pick(pose * centre(at(2, 1)).extend(0.0));
        assert!(scene.nav_map().tile_to_world(at(2, 1)).distance(wanted) < 1e-3);
    }
    let scene = Scene::new(Game::new("."), ground(), Parent::None);
    assert_eq!(
        scene.nav_map().velocity_to_3d(vec2(3.0, 4.0)),
        vec3(3.0, 0.0, 4.0)
    );
}

#[test]
fn a_point_that_is_not_a_number_is_refused() {
    let mut scene = Scene::new(Game::new("..."), leaning(), Parent::None);
    assert_eq!(scene.nav_map().world_to_tile_3d(Vec3::NAN, None), None);
    let who = scene.character(at(0, 0), TargetPos::new_3d(Vec3::NAN));
    scene.run(3);
    assert_eq!(
        scene.state(who),
        PathState::NoRoute(RouteOutcome::OutOfBounds)
    );
    scene
        .get_mut::<MovingBehaviour>(who)
        .seek_3d(Vec3::INFINITY);
    scene.run(3);
    scene.expect_on(who, at(0, 0));
    crate::logs::expect(&["not a number", "not finite"]);
}
