//! Whatever a game passes in gets a status and one log line, and the character recovers once it is mended.

use RouteOutcome::*;
use bevy::prelude::*;
use bevy_tilepath::prelude::*;

use crate::game::*;
use crate::logs;

#[track_caller]
fn check(nonsense: impl Bundle, state: PathState, logged: &str) {
    let mut game = Game::new("S..G");
    let who = game.send(nonsense);
    game.run(30);
    assert_eq!(game.state(who), state);
    logs::expect(&[logged]);
    game.entity(who).insert((
        standing_on(at(0, 0)),
        MovingBehaviour::default(),
        four_way(),
    ));
    *game.get_mut(who) = TargetPos::tile(game.goal);
    game.until(|game| game.state(who) == PathState::Arrived);
    game.expect_arrived(who, game.goal);
}

#[test]
fn targets_that_are_nowhere() {
    let off = PathState::NoRoute(OutOfBounds);
    for x in [f32::NAN, f32::INFINITY, 1e30, 64.0, -9.0] {
        check(
            TargetPos::new(Vec2::new(x, 0.0)),
            off,
            "give the character a `TargetPos` on the map",
        );
    }
    check(
        TargetPos::tile(at(i32::MAX, i32::MIN).on_floor(9)),
        off,
        "off the map",
    );
    check(TargetPos::any_of([]), PathState::NoTarget, "empty");
}

#[test]
fn characters_that_are_nowhere() {
    let off = PathState::NoRoute(OutOfBounds);
    for x in [f32::NAN, f32::NEG_INFINITY, 1e30, -9.0] {
        check(Transform::from_xyz(x, 0.0, 0.0), off, "put its `Transform`");
    }
    check(NavFloor(3), off, "`NavFloor`");
}

#[test]
fn speeds_and_forces_that_move_nothing() {
    for bad in [0.0, -1.0, f32::NAN] {
        check(
            MovingBehaviour::new(bad, 100.0),
            PathState::CannotMove,
            "max_speed",
        );
        check(
            MovingBehaviour::new(100.0, bad),
            PathState::CannotMove,
            "max_force",
        );
    }
}

#[test]
fn settings_that_search_nothing() {
    let invalid = PathState::NoRoute(InvalidOptions);
    let with = |options| Pathfinder::default().with_options(options);
    check(
        Pathfinder::default().with_steps_per_tick(0),
        invalid,
        "steps_per_tick",
    );
    check(
        with(SearchOptions::default().with_size(0)),
        invalid,
        "size 0",
    );
    check(
        with(SearchOptions::default().with_kind_weight("floor", f64::NAN)),
        invalid,
        "NaN",
    );
}

#[test]
fn a_misspelt_kind_is_logged_and_passed_over() {
    let mut game = Game::new("S..G");
    let who = game.send(
        Pathfinder::default().with_options(SearchOptions::default().with_forbidden_kinds(["flor"])),
    );
    game.walk(who);
    game.expect_arrived(who, game.goal);
    logs::expect(&["floor"]);
}

#[test]
fn a_velocity_that_is_no_number_is_dropped() {
    let mut game = Game::new("S..G");
    let who = game.send(());
    game.run(5);
    game.get_mut::<MovingBehaviour>(who).velocity = Vec2::NAN;
    game.walk(who);
    game.expect_arrived(who, game.goal);
    logs::expect(&["not finite"]);
}

#[test]
fn endless_speed_arrives_in_a_tick() {
    let mut game = Game::new("S.. / ##. / G..");
    let who = game.send((
        Pathfinder::optimal(),
        MovingBehaviour::new(f32::INFINITY, f32::INFINITY),
    ));
    game.run(1);
    game.expect_arrived(who, game.goal);
}

#[test]
fn maps_and_parents_with_no_size() {
    let mut game = Game::new("S..G");
    let parent = game.spawn(Transform::from_scale(Vec3::ZERO));
    let who = game.send(ChildOf(parent));
    game.run(5);
    assert_eq!(game.state(who), PathState::CannotMove);
    game.get_mut::<Transform>(game.map).scale = Vec3::NAN;
    game.run(5);
    assert_eq!(game.state(who), PathState::NoMap);
    logs::expect(&["parent", "no area"]);
}

#[test]
fn a_budget_of_nothing() {
    let mut game = Game::new("S..G");
    game.app.insert_resource(SearchBudget::new(0));
    let who = game.send(());
    game.run(5);
    assert_eq!(game.state(who), PathState::Searching);
    logs::expect(&["SearchBudget"]);
    game.app.insert_resource(SearchBudget::new(u32::MAX));
    game.walk(who);
    game.expect_arrived(who, game.goal);
}

#[test]
fn a_map_or_a_parent_of_any_scale_puts_no_nan_in_a_transform() {
    for size in [1e-30, 1e-15, 1e10, 1e20, 1e38] {
        for scale in [
            Vec3::splat(size),
            vec3(size, 1.0, 1.0),
            vec3(size, 1.0 / size, 1.0),
        ] {
            for ticks in [0, 5] {
                let mut game = Game::new("..G / S..");
                let parent = game.spawn(Transform::default());
                let walkers = [game.send(()), game.send(ChildOf(parent))];
                for scaled in [game.map, parent] {
                    game.run(ticks);
                    game.get_mut::<Transform>(scaled).scale = scale;
                    game.run(10);
                    for who in walkers {
                        let is_finite =
                            game.position(who).is_finite() && game.velocity(who).is_finite();
                        assert!(is_finite, "{scale}");
                    }
                    game.get_mut::<Transform>(scaled).scale = Vec3::ONE;
                }
            }
        }
    }
}
