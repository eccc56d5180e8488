//! Edits, pushes and obstacles under characters that are on their way.

use RouteOutcome::*;
use bevy::prelude::*;
use bevy_tilepath::prelude::*;

use crate::game::*;

#[test]
fn it_goes_round_a_new_wall() {
    for when in [1.0, 50.0, 55.9] {
        let mut game = Game::new("S.....G / .......");
        let who = game.send(MovingBehaviour::new(100.0, 900.0));
        game.until(|game| game.position(who).x + game.velocity(who).x / HZ > when);
        game.block(at(4, 1), true);
        let trail = game.walk(who);
        game.expect_walkable(&trail);
        game.expect_arrived(who, game.goal);
    }
}

#[test]
fn it_stops_outside_a_target_that_is_blocked_on_the_way() {
    let mut game = Game::new("S.....G");
    let who = game.send(());
    game.run(20);
    game.block(game.goal, true);
    let trail = game.walk(who);
    game.expect_walkable(&trail);
    assert_eq!(game.state(who), PathState::NoRoute(TargetBlocked));
}

#[test]
fn it_waits_for_a_way_to_open_and_says_nothing_meanwhile() {
    let mut game = Game::new("S.....G / ####### / .......");
    let who = game.send(());
    game.run(5);
    game.block(at(3, 2), true);
    for tick in 0..128 {
        game.block(at(tick % 7, 0), tick % 2 == 0);
        game.run(1);
        assert!(game.tile(who).x < 3);
    }
    assert_eq!(game.state(who), PathState::NoRoute(Unreachable));
    game.block(at(3, 2), false);
    game.until(|game| game.state(who) == PathState::Arrived);
    assert_eq!(game.outcomes(), [Found, Unreachable, Found]);
}

#[test]
fn an_edit_beside_the_path_starts_nothing() {
    let mut game = Game::new("S.....G / .......");
    let who = game.send(());
    game.run(5);
    game.block(at(4, 0), true);
    game.walk(who);
    assert_eq!(game.outcomes(), [Found]);
}

#[test]
fn a_wall_beside_a_diagonal_or_under_a_smoothed_line_breaks_it() {
    for (smoothing, wall) in [(false, at(3, 2)), (true, at(3, 3)), (true, at(3, 2))] {
        let mut game = Game::new(".....G / ...... / ...... / ...... / ...... / S.....");
        let who = game.send(
            Pathfinder::optimal().with_options(SearchOptions::optimal().with_smoothing(smoothing)),
        );
        game.run(5);
        game.block(wall, true);
        let trail = game.walk(who);
        game.expect_walkable(&trail);
        game.expect_arrived(who, game.goal);
        assert_eq!(game.outcomes(), [Found, Found]);
    }
}

#[test]
fn an_edit_between_search_and_move_is_obeyed() {
    let mut game = Game::new("S.....G");
    let wall = |mut map: Single<&mut NavMap>, who: Single<&Transform, With<TargetPos>>| {
        if who.translation.x > 22.0 {
            map.grid_mut().set_blocked(at(2, 0), true).unwrap();
        }
    };
    game.app.add_systems(
        FixedUpdate,
        wall.after(PathfindingSystems::Search)
            .before(PathfindingSystems::Move),
    );
    let who = game.send(());
    let trail = game.walk(who);
    game.expect_walkable(&trail);
}

#[test]
fn pushed_off_its_path_it_plans_again() {
    let mut game = Game::new("S.....G / #####.. / .......");
    let who = game.send(());
    game.run(10);
    game.put(who, Vec2::new(3.0, 2.0));
    let trail = game.walk(who);
    game.expect_walkable(&trail);
    game.expect_arrived(who, game.goal);
    assert_eq!(game.outcomes(), [Found, Found]);
}

#[test]
fn pushed_along_its_path_it_goes_on_from_there() {
    let mut game = Game::new("S.......G");
    let who = game.send(());
    game.run(10);
    game.put(who, Vec2::new(83.0, 0.0));
    assert!(
        strides(&game.walk(who))
            .iter()
            .all(|stride| stride.x >= 0.0)
    );
    assert_eq!(game.outcomes(), [Found]);
}

#[test]
fn one_with_no_route_tries_again_from_where_it_is_put() {
    let mut game = Game::new("S#..G");
    let who = game.send(());
    game.walk(who);
    game.put(who, centre(at(2, 0)));
    game.until(|game| game.state(who) == PathState::Arrived);
    assert_eq!(game.outcomes(), [Unreachable, Found]);
}

#[test]
fn a_grid_that_is_replaced_reroutes_it() {
    let mut game = Game::new("S.....G / .......");
    let who = game.send(());
    game.run(10);
    *game.grid_mut() = NavGrid::from_ascii("...#...\n.......").unwrap();
    let trail = game.walk(who);
    game.expect_walkable(&trail);
    game.expect_arrived(who, game.goal);
}

#[test]
fn edits_elsewhere_do_not_keep_a_search_from_finishing() {
    let mut game = Game::on(maze(33));
    let who = game.spawn((standing_on(at(0, 0)), TargetPos::tile(at(0, 16))));
    let mut blocked = false;
    let ticks = game.until(|game| {
        blocked = !blocked;
        game.block(at(5, 32), blocked);
        game.state(who) == PathState::Walking
    });
    assert_eq!(ticks, game.heard::<ComputedPath>()[0].steps.div_ceil(10));
}

#[test]
fn obstacles_block_as_they_spawn_move_and_despawn() {
    let mut game = Game::new("....");
    let saved = game.grid().clone();
    let open = |game: &mut Game| {
        game.run(1);
        [0, 1, 2, 3].map(|x| game.grid().is_walkable(at(x, 0)))
    };
    let cart = game.spawn((NavObstacle::new(2, 1), Transform::from_xyz(8.0, 0.0, 0.0)));
    let barrel = game.spawn((NavObstacle::default(), standing_on(at(1, 0))));
    assert_eq!(open(&mut game), [false, false, true, true]);
    assert_eq!(*game.grid(), saved);
    game.put(cart, Vec2::new(40.0, 0.0));
    assert_eq!(open(&mut game), [true, false, false, false]);
    *game.grid_mut() = saved;
    assert_eq!(open(&mut game), [true, false, false, false]);
    game.entity(barrel).despawn();
    assert_eq!(open(&mut game), [true, true, false, false]);
    game.entity(cart).remove::<NavObstacle>();
    assert_eq!(open(&mut game), [true; 4]);
}

#[test]
fn a_carrier_walks_through_its_own_obstacle_and_others_go_round() {
    let mut game = Game::new("S....G / ......");
    let carrier = game.send(NavObstacle::default());
    game.walk(carrier);
    game.expect_arrived(carrier, game.goal);
    assert_eq!(game.outcomes(), [Found]);
    let follower = game.spawn((standing_on(at(0, 1)), TargetPos::entity(carrier)));
    game.walk(follower);
    game.expect_arrived(follower, at(4, 1));
    assert_eq!(game.heard::<Arrived>()[1].outcome, Partial);
}
