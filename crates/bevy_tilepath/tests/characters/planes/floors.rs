//! Floors at different heights.

use super::*;

pub const STOREY: f32 = 48.0;
pub const UPSTAIRS: NavPos = NavPos::new(0, 0).on_floor(1);

/// The house, under a loft of one tile that no stairs lead to.
pub fn tower() -> Game {
    let mut grid = crate::floors::house();
    grid.add_floor("Loft", 4, 1).unwrap();
    grid.set_tile(at(1, 0).on_floor(2), 0, Some('.')).unwrap();
    let mut game = Game::on(grid);
    (game.entity(game.map)).insert(FloorHeights::new([0.0, STOREY, 2.0 * STOREY]));
    game
}

#[test]
fn a_link_keeps_its_height_above_the_floor() {
    on_each_plane(tower, |mut scene| {
        let upstairs = scene.pose * vec3(0.0, 0.0, STOREY + 2.0);
        let who = scene.character(at(0, 0), (TargetPos::new_3d(upstairs), Occupant::default()));
        let trail = scene.trail(who);
        expect_near(scene.on_map(who), vec3(0.0, 0.0, STOREY + HEIGHT));
        assert_eq!(scene.get::<CurrentTile>(who).get(), Some(UPSTAIRS));
        let is_on_a_floor = |point: &Vec3| (point.z % STOREY - HEIGHT).abs() < 0.01;
        assert!(trail.iter().all(is_on_a_floor));

        // It has no `NavFloor`, so its height decides.
        let below = scene.over(at(1, 0));
        let prey = scene.place(below, ());
        scene
            .entity(who)
            .remove::<Occupant>()
            .insert(TargetPos::entity(prey));
        scene.trail(who);
        scene.expect_on(who, at(1, 0));
        assert_eq!(scene.heard::<FloorChanged>().len(), 2);
    });
}

#[test]
fn a_link_lifts_a_body_that_the_game_moves_and_one_on_a_flat_map() {
    for pose in [ground(), Transform::IDENTITY] {
        let mut scene = Scene::new(tower(), pose, Parent::None);
        let who = scene.character(at(3, 0), (TargetPos::tile(UPSTAIRS), VelocityOnly));
        scene.until(|game| !game.heard::<LinkTaken>().is_empty());
        expect_near(scene.on_map(who), vec3(48.0, 0.0, STOREY + HEIGHT));
    }
}

#[test]
fn a_point_and_a_ray_find_the_nearest_floor_that_has_a_tile() {
    for pose in poses() {
        let scene = Scene::new(tower(), pose, Parent::None);
        let map = scene.nav_map();
        expect_near(map.tile_to_world_3d(UPSTAIRS), pose * (Vec3::Z * STOREY));
        assert_eq!(
            map.world_to_tile(map.tile_to_world(UPSTAIRS), 1),
            Some(UPSTAIRS)
        );
        let floor_at = |x, z| {
            map.world_to_tile_3d(pose * vec3(x, 0.0, z), None)
                .unwrap()
                .floor
        };
        let points = [
            (0.0, -9.0),
            (0.0, 23.0),
            (0.0, 25.0),
            (0.0, 96.0),
            (16.0, 96.0),
        ];
        assert_eq!(points.map(|(x, z)| floor_at(x, z)), [0, 0, 1, 1, 2]);

        let cast = |from: Vec3, to: Vec3, floor: Option<u16>| {
            let direction = Dir3::new(pose * to - pose * from).unwrap();
            map.cast_ray(Ray3d::new(pose * from, direction), floor)
        };
        let (sky, target) = (vec3(40.0, 3.0, 4.0 * STOREY), vec3(32.0, 3.0, 0.0));
        let (tile, point) = cast(sky, target, None).unwrap();
        assert_eq!(tile, at(2, 0).on_floor(1));
        expect_near(point, pose * vec3(34.0, 3.0, STOREY));
        assert_eq!(cast(sky, target, Some(0)).unwrap().0, at(2, 0));
        assert_eq!(cast(sky, sky + Vec3::Z, None), None);
        assert_eq!(cast(sky, sky + Vec3::X, None), None);
    }
}

#[test]
fn with_no_heights_a_point_is_on_the_characters_own_floor() {
    let mut scene = Scene::new(tower(), ground(), Parent::None);
    let map = scene.map;
    scene.entity(map).remove::<FloorHeights>();
    let target = TargetPos::new_3d(scene.over(at(2, 0)));
    let who = scene.character(at(0, 0), (target, NavFloor(1)));
    scene.trail(who);
    scene.expect_on(who, at(2, 0).on_floor(1));
}

#[test]
fn a_height_that_is_not_a_number_is_refused_by_name() {
    let mut scene = Scene::new(tower(), ground(), Parent::None);
    let map = scene.map;
    scene.entity(map).insert(FloorHeights::new([0.0, f32::NAN]));
    let who = scene.character(at(0, 0), TargetPos::tile(UPSTAIRS));
    scene.run(3);
    assert_eq!(scene.state(who), PathState::NoMap);
    crate::logs::expect(&["FloorHeights"]);
    scene.entity(map).insert(FloorHeights::new([0.0, 1.0]));
    expect_near(scene.trail(who).pop().unwrap(), Vec3::Z * (HEIGHT + 1.0));
}
