//! Paths, steering, physics, obstacles and occupants on any plane.

use super::*;

const YARD: &str = "S..#... / .#.#.#. / .#...#G";

#[test]
fn the_walk_is_that_of_a_flat_map_tick_for_tick() {
    let smooth = SearchOptions::optimal().with_smoothing(true);
    for options in [SearchOptions::optimal(), smooth] {
        let walk = |mut scene: Scene| {
            let (start, goal) = (scene.start, scene.goal);
            let who = scene.character(start, TargetPos::tile(goal));
            scene.get_mut::<Pathfinder>(who).options = options.clone();
            let trail = scene.trail(who);
            scene.expect_on(who, goal);
            assert_eq!(scene.outcomes(), [RouteOutcome::Found]);
            trail
        };
        let flat = walk(Scene::new(Game::new(YARD), default(), Parent::None));
        on_each_plane(
            || Game::new(YARD),
            |scene| {
                let trail = walk(scene);
                assert!(trail.len().abs_diff(flat.len()) <= 1);
                for (point, wanted) in trail.iter().zip(&flat) {
                    assert!(point.distance(*wanted) < 0.1, "{point} is not {wanted}");
                    assert!((point.z - HEIGHT).abs() < 0.01);
                }
            },
        );
    }
}

#[test]
fn speed_is_in_world_units_on_a_stretched_map() {
    let pose = leaning().with_scale(vec3(0.25, 3.0, 1.0));
    let mut scene = Scene::new(Game::new("####G / ####. / S...."), pose, Parent::None);
    let order = (TargetPos::tile(scene.goal), MovingBehaviour::new(32.0, 1e6));
    let who = scene.character(at(0, 0), order);
    let trail = scene.trail(who);
    let length = 4.0 * TILE * 0.25 + 2.0 * TILE * 3.0;
    assert!((trail.len() as f32 - length / 32.0 * HZ).abs() <= 2.0);
    for pair in trail.windows(2) {
        assert!((pose * pair[0]).distance(pose * pair[1]) < 1.001 * 32.0 / HZ);
    }
}

#[test]
fn on_the_ground_y_is_the_games_own() {
    let mut scene = Scene::new(Game::new(YARD), ground(), Parent::None);
    let (start, goal) = (scene.start, scene.goal);
    let [steady, hopping] = [(); 2].map(|()| scene.character(start, TargetPos::tile(goal)));
    let mut y = 0.0;
    scene.until(|game| {
        let other = game.get::<Transform>(steady).translation;
        let mut own = game.get_mut::<Transform>(hopping);
        assert_eq!(own.translation.xz(), other.xz());
        assert!(y == 0.0 || own.translation.y == y);
        y += 0.37;
        own.translation.y = y;
        game.state(steady) == PathState::Arrived
    });
    scene.expect_on(steady, goal);
}

#[test]
fn rounding_never_carries_it_off_a_leaning_plane() {
    let pose = leaning().with_translation(Vec3::splat(9000.0));
    let mut scene = Scene::new(Game::on(NavGrid::new(400, 1).unwrap()), pose, Parent::None);
    let who = scene.character(at(0, 0), ());
    scene.get_mut::<MovingBehaviour>(who).velocity = scene
        .nav_map()
        .velocity_to_2d(pose.rotation * Vec3::X * 100.0);
    scene.run(2000);
    let end = scene.on_map(who);
    assert!((end.z - HEIGHT).abs() < 0.01, "{end}");
    assert!((end.x - 2000.0 * 100.0 / HZ).abs() < 1.0, "{end}");
}

#[test]
fn a_steered_one_slides_along_walls_and_stops_on_its_point() {
    on_each_plane(
        || Game::new("... / S#. / .#."),
        |mut scene| {
            let (pose, who) = (scene.pose, scene.character(at(0, 0), ()));
            let push = pose
                .compute_affine()
                .transform_vector3(vec3(60.0, 20.0, 50.0));
            for _ in 0..50 {
                scene.get_mut::<MovingBehaviour>(who).velocity =
                    scene.nav_map().velocity_to_2d(push);
                scene.run(1);
            }
            let slid = scene.on_map(who);
            assert!(
                slid.distance(vec3(8.0, 50.0 * 20.0 / HZ, HEIGHT)) < 0.1,
                "{slid}"
            );

            (scene.get_mut::<MovingBehaviour>(who)).arrive_3d(pose * vec3(3.0, 35.0, -80.0));
            scene.until(|game| !game.get::<MovingBehaviour>(who).is_steering());
            expect_near(scene.on_map(who), vec3(3.0, 35.0, HEIGHT));

            let corner = scene.nav_map().tile_to_world(at(2, 2));
            scene.get_mut::<MovingBehaviour>(who).arrive(corner);
            scene.until(|game| !game.get::<MovingBehaviour>(who).is_steering());
            scene.expect_on(who, at(2, 2));

            (scene.get_mut::<MovingBehaviour>(who)).seek_3d(pose * vec3(32.0, 8.0, 0.0));
            scene.until(|game| !game.get::<MovingBehaviour>(who).is_steering());
            let velocity = scene.nav_map().velocity_to_3d(scene.velocity(who));
            expect_near(velocity, pose.rotation * Vec3::NEG_Y * 100.0 * pose.scale.x);
        },
    );
}

#[test]
fn a_body_that_the_game_moves_by_its_velocity_arrives() {
    for pose in poses() {
        let mut scene = Scene::new(Game::new(YARD), pose, Parent::None);
        let (start, goal) = (scene.start, scene.goal);
        let who = scene.character(start, (TargetPos::tile(goal), VelocityOnly));
        scene.until(|game| {
            let velocity = (game.get::<NavMap>(game.map)).velocity_to_3d(game.velocity(who));
            game.get_mut::<Transform>(who).translation += velocity / HZ;
            game.state(who) == PathState::Arrived
        });
        assert!(scene.on_map(who).distance(centre(goal).extend(HEIGHT)) < 0.05);
        assert_eq!(scene.outcomes(), [RouteOutcome::Found]);
    }
}

#[test]
fn obstacles_ranges_and_followed_entities_count_where_they_are_over() {
    on_each_plane(
        || Game::new("..... / ....."),
        |mut scene| {
            let (crate_at, prey_at) = (scene.over(at(2, 0)), scene.pose * vec3(66.0, 3.0, 90.0));
            scene.place(crate_at, NavObstacle::default());
            let prey = scene.place(prey_at, ());
            let who = scene.character(at(0, 0), (TargetPos::entity(prey), NavRange::new(1.0)));
            let trail = scene.trail(who);
            assert!(!scene.grid().is_walkable(at(2, 0)));
            assert!(trail.iter().any(|point| point.y > 15.0));
            scene.expect_on(who, at(4, 0));
            let mut cells: Vec<_> = (scene.get::<NavRange>(who).get().unwrap().cells())
                .map(|(tile, _)| (tile.x, tile.y))
                .collect();
            cells.sort_unstable();
            assert_eq!(cells, [(3, 0), (4, 0), (4, 1)]);
        },
    );
}

#[test]
fn occupants_take_turns_at_a_door_and_stop_a_steered_one() {
    on_each_plane(
        || Game::new("...#... / ....... / ...#..."),
        |mut scene| {
            let trips = [0, 2]
                .map(|y| [(at(0, y), at(6, y)), (at(6, y), at(0, y))])
                .concat();
            let send =
                |&(from, to): &_| scene.character(from, (Occupant::default(), TargetPos::tile(to)));
            let crowd: Vec<_> = trips.iter().map(send).collect();
            let tick = |scene: &mut Scene| {
                scene.run(1);
                let places: Vec<_> = crowd.iter().map(|&who| scene.on_map(who)).collect();
                for (index, place) in places.iter().enumerate() {
                    assert!(
                        places[..index]
                            .iter()
                            .all(|other| other.distance(*place) >= 0.7 * TILE)
                    );
                }
                crowd
                    .iter()
                    .all(|&who| scene.state(who) == PathState::Arrived)
            };
            assert!((0..600).any(|_| tick(&mut scene)));
            for (&who, &(_, to)) in crowd.iter().zip(&trips) {
                scene.expect_on(who, to);
            }
            let taken = scene.over(at(6, 2));
            scene.get_mut::<MovingBehaviour>(crowd[0]).arrive_3d(taken);
            (0..40).for_each(|_| _ = tick(&mut scene));
            let stopped = scene.on_map(crowd[0]).y;
            assert!(stopped > 0.8 * TILE && stopped < 1.3 * TILE, "{stopped}");
        },
    );
}

#[test]
fn a_passenger_walks_the_deck_of_a_ship_that_rolls_over() {
    let mut scene = Scene::new(Game::new(YARD), ground(), Parent::Map);
    let (start, goal) = (scene.start, scene.goal);
    let who = scene.character(start, TargetPos::tile(goal));
    scene.run(1);
    let height = scene.get::<Transform>(who).translation.z;
    scene.until(|game| {
        game.get_mut::<Transform>(game.map)
            .rotate_axis(Dir3::new(vec3(1.0, 0.2, 0.6)).unwrap(), 0.03);
        game.expect_open(game.position(who));
        game.state(who) == PathState::Arrived
    });
    expect_near(
        scene.get::<Transform>(who).translation,
        centre(goal).extend(height),
    );
    assert_eq!(scene.get::<Transform>(who).translation.z, height);
    assert_eq!(scene.outcomes(), [RouteOutcome::Found]);
}

impl Game {
    #[track_caller]
    fn expect_open(&self, own: Vec2) {
        let tile = (own / TILE).round().as_ivec2();
        assert!(self.grid().is_walkable(at(tile.x, tile.y)), "{own}");
    }
}

#[test]
fn it_follows_its_map_on_to_another_plane_and_keeps_to_that_without_it() {
    let mut scene = Scene::new(Game::new("S...G"), default(), Parent::None);
    let (map, goal) = (scene.map, scene.goal);
    let who = scene.character(at(0, 0), TargetPos::tile(goal));
    scene.run(10);
    scene.pose = ground();
    scene.entity(map).insert(ground());
    scene.trail(who);
    expect_near(scene.in_world(who), vec3(64.0, 0.0, 0.0));

    scene.entity(map).remove::<NavMap>();
    scene.entity(who).remove::<TargetPos>();
    scene.get_mut::<MovingBehaviour>(who).velocity = vec2(0.0, HZ);
    scene.run(10);
    expect_near(scene.in_world(who), vec3(64.0, 0.0, 10.0));
}

#[test]
fn one_taken_from_its_parent_in_mid_walk_goes_on() {
    for pose in poses() {
        let mut scene = Scene::new(Game::new(YARD), pose, Parent::Map);
        let (start, goal) = (scene.start, scene.goal);
        let who = scene.character(start, TargetPos::tile(goal));
        scene.run(15);
        let place = Transform::from_translation(scene.in_world(who));
        scene.entity(who).remove::<ChildOf>().insert(place);
        scene.parent = None;
        scene.trail(who);
        scene.expect_on(who, goal);
    }
}

#[test]
fn a_z_scale_of_zero_does_no_harm() {
    for pose in [Transform::IDENTITY, ground(), leaning()] {
        let mut game = Game::new(YARD);
        game.entity(game.map)
            .insert(pose.with_scale(vec3(2.0, 2.0, 0.0)));
        let who = game.send((ChildOf(game.map), TargetPos::tile(game.goal)));
        game.until(|game| game.state(who) == PathState::Arrived);
        expect_near(
            game.get::<Transform>(who).translation,
            centre(game.goal).extend(7.0),
        );
    }
}

#[test]
fn a_group_of_discs_passes_another_on_any_plane() {
    on_each_plane(
        || Game::on(NavGrid::new(9, 5).unwrap()),
        |mut scene| {
            let disc = Avoidance::new(5.0 * scene.pose.scale.x);
            let [west, east] = [0, 8].map(|x| [1, 2, 3].map(|y| scene.character(at(x, y), disc)));
            for (group, x) in [(west, 8), (east, 0)] {
                GroupOrder::new(group, at(x, 2)).apply(scene.app.world_mut());
            }
            for _ in 0..200 {
                scene.run(1);
                assert!(scene.on_map(west[1]).distance(scene.on_map(east[1])) > 8.0);
            }
            scene.expect_on(west[0], at(8, 1));
            scene.expect_on(east[2], at(0, 3));
        },
    );
}
