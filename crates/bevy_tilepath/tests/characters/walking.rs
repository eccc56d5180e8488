//! How a character moves along a path.

use std::f32::consts::TAU;

use bevy::prelude::*;
use bevy::time::TimeUpdateStrategy;
use bevy_tilepath::prelude::*;

use crate::game::*;

#[test]
fn a_straight_run_speeds_up_once_and_slows_once_at_any_speed_and_rate() {
    for speed in [60.0, 300.0, 3000.0] {
        for (hz, force) in [
            (64.0, 4000.0),
            (10.0, 4000.0),
            (64.0, 50.0),
            (10.0, f32::INFINITY),
        ] {
            let mut game = Game::new("S......G").at_hz(hz);
            let who = game.send(MovingBehaviour::new(speed, force));
            let strides = strides(&game.walk(who));
            game.expect_arrived(who, game.goal);
            assert!(
                strides
                    .iter()
                    .all(|s| s.y == 0.0 && (0.0..=speed / hz + 1e-3).contains(&s.x))
            );
            let mut rest = strides
                .windows(2)
                .skip_while(|pair| pair[1].x >= pair[0].x - 1e-3);
            assert!(
                rest.all(|pair| pair[1].x <= pair[0].x + 1e-3),
                "it stutters: {strides:?}"
            );
            assert_eq!(game.get::<Transform>(who).translation.z, 7.0);
        }
    }
}

#[test]
fn distance_left_over_carries_on_to_the_next_tiles() {
    let mut game = Game::new(&format!("S{}G", ".".repeat(99)));
    let who = game.send((
        Pathfinder::optimal(),
        MovingBehaviour::new(40.0 * HZ, f32::INFINITY),
    ));
    assert_eq!(game.until(|game| game.state(who) == PathState::Arrived), 40);
}

#[test]
fn it_brakes_ahead_of_turns_within_its_force() {
    for (speed, force) in [(100.0, 4000.0), (300.0, 200.0), (900.0, 9000.0)] {
        let mut game = Game::new("S......# / ######.# / ...#...# / G#...###");
        let who = game.send(MovingBehaviour::new(speed, force));
        let mut last = Vec2::ZERO;
        game.until(|game| {
            let change = game
                .velocity(who)
                .distance(std::mem::replace(&mut last, game.velocity(who)));
            assert!(
                change <= force / HZ * 1.01,
                "{change} at {}",
                game.position(who)
            );
            game.state(who) == PathState::Arrived
        });
    }
}

#[test]
fn a_heavy_runner_turns_without_circling() {
    let mut game = Game::on(NavGrid::new(9, 9).unwrap());
    let who = game.spawn((
        standing_on(at(0, 4)),
        MovingBehaviour::new(600.0, 120.0),
        TargetPos::tile(at(8, 4)),
    ));
    game.until(|game| game.tile(who) == at(3, 4));
    game.order(who, at(3, 5));
    let (mut last, mut turned) = (game.velocity(who), 0.0);
    let mut heading = last;
    game.until(|game| {
        let velocity = game.velocity(who);
        assert!(
            velocity.distance(last) <= 120.0 / HZ * 1.01,
            "from {last} to {velocity}"
        );
        if velocity != Vec2::ZERO {
            turned += std::mem::replace(&mut heading, velocity)
                .angle_to(velocity)
                .abs();
        }
        last = velocity;
        game.state(who) == PathState::Arrived
    });
    game.expect_arrived(who, at(3, 5));
    assert!(turned < TAU, "it turned {turned}");
}

#[test]
fn a_flickering_target_does_not_slow_it() {
    let time = |flicker: i32| {
        let mut game = Game::new("S.... / ####. / ..G..");
        let who = game.send(());
        let mut tick = 0;
        game.until(|game| {
            tick += 1;
            *game.get_mut(who) = TargetPos::tile(at(2 - tick % 2 * flicker, 0));
            game.tile(who) == at(3, 0)
        })
    };
    assert!(time(1) <= time(0) + 4, "{} against {}", time(1), time(0));
}

#[test]
fn a_fast_heavy_walker_stays_in_a_corridor() {
    for min_dist in [0.0, 0.02, 7.0, 500.0] {
        let mut game = Game::new("S...# / ###.# / ###G#");
        let who = game.send((
            MovingBehaviour::new(2000.0, 100.0),
            four_way().with_min_dist(min_dist),
        ));
        let trail = game.walk(who);
        game.expect_walkable(&trail);
        game.expect_arrived(who, game.goal);
    }
}

#[test]
fn a_large_waypoint_distance_cuts_the_corner() {
    let nearest = |min_dist| {
        let mut game = Game::new("S.. / ##. / ##G");
        let who = game.send(four_way().with_min_dist(min_dist));
        let gaps = game
            .walk(who)
            .into_iter()
            .map(|point| point.distance(centre(at(2, 2))));
        gaps.fold(f32::MAX, f32::min)
    };
    assert!(nearest(0.02) < 1.0 && nearest(6.0) > 3.0);
}

#[test]
fn it_arrives_once_and_stays_where_it_is_put() {
    let mut game = Game::new("S..G.");
    let who = game.send(());
    game.walk(who);
    game.run(500);
    game.expect_arrived(who, game.goal);
    assert_eq!(game.get::<Path>(who).current(), None);
    game.put(who, Vec2::new(3.0, 2.0));
    game.run(50);
    assert_eq!(game.position(who), Vec2::new(3.0, 2.0));
    assert_eq!(game.get::<CurrentTile>(who).get(), Some(at(0, 0)));
    assert_eq!(
        (game.heard::<Arrived>().len(), game.outcomes()),
        (1, vec![RouteOutcome::Found])
    );
}

#[test]
fn a_character_with_no_target_does_nothing() {
    let mut game = Game::new("...");
    let who = game.spawn((standing_on(at(1, 0)), MovingBehaviour::default()));
    game.run(20);
    assert_eq!(
        (game.position(who), game.outcomes()),
        (centre(at(1, 0)), vec![])
    );
}

#[test]
fn a_target_that_becomes_a_wall_stops_it_on_a_centre() {
    for force in [4000.0, 150.0] {
        let mut game = Game::new("S....G#");
        let who = game.send(MovingBehaviour::new(100.0, force));
        game.until(|game| game.position(who).x > 35.0);
        game.order(who, at(6, 0));
        assert!(
            strides(&game.walk(who))
                .iter()
                .all(|stride| stride.x >= 0.0)
        );
        game.run(50);
        assert_eq!(
            game.outcomes(),
            [RouteOutcome::Found, RouteOutcome::TargetBlocked]
        );
        assert_eq!(
            game.state(who),
            PathState::NoRoute(RouteOutcome::TargetBlocked)
        );
        assert_eq!(game.position(who), centre(game.tile(who)));
        assert!(game.get::<Path>(who).tiles().is_empty() && game.heard::<Arrived>().is_empty());
    }
}

#[test]
fn it_steps_out_of_a_wall_painted_on_it() {
    let mut game = Game::new("S..G");
    game.block(game.start, true);
    let who = game.send(());
    game.walk(who);
    game.expect_arrived(who, game.goal);
    assert!(
        game.grid()
            .find_route(game.start, game.goal, &four_way().options)
            .found()
    );
}

#[test]
fn it_walks_the_route_that_a_query_gives() {
    for pathfinder in [Pathfinder::default(), four_way(), Pathfinder::optimal()] {
        let mut game = Game::new("S..#... / .3..... / ..#.2#G");
        let route = game
            .grid()
            .find_route(game.start, game.goal, &pathfinder.options);
        let who = game.send(pathfinder);
        game.walk(who);
        assert_eq!(game.get::<Path>(who).tiles(), route.tiles());
        let [path] = game.heard::<ComputedPath>() else {
            panic!()
        };
        assert_eq!(
            (path.length, path.total_weight, path.steps),
            (route.tiles().len(), route.total_weight(), route.steps())
        );
    }
}

#[test]
fn the_walk_is_the_same_however_ticks_fall_into_frames() {
    let positions = |frames: &[u32]| {
        let mut game = Game::new("S...# / ###.. / G....");
        let who = game.send(());
        let two_ticks = |_| {
            for &ticks in frames {
                game.app
                    .insert_resource(TimeUpdateStrategy::FixedTimesteps(ticks));
                game.run(1);
            }
            game.position(who)
        };
        (0..60).map(two_ticks).collect::<Vec<_>>()
    };
    assert_eq!(positions(&[1, 1]), positions(&[0, 2, 0]));
}

#[test]
fn it_walks_in_a_schedule_of_uneven_ticks() {
    let mut game = Game::new("S...# / ###.. / G....");
    let map = game.get::<NavMap>(game.map).clone();
    game.app = new_app(PathfindingPlugin::new(Update));
    game.map = game.spawn(map);
    let who = game.send(());
    let mut millis = [5, 40, 0, 16]
        .into_iter()
        .cycle()
        .map(std::time::Duration::from_millis);
    game.until(|game| {
        game.app
            .insert_resource(TimeUpdateStrategy::ManualDuration(millis.next().unwrap()));
        game.expect_walkable(&[game.position(who)]);
        game.state(who) == PathState::Arrived
    });
    game.expect_arrived(who, game.goal);
    assert_eq!(game.outcomes().len(), 1);
}
