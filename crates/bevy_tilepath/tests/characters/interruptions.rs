//! Orders, pauses and pushes that come at awkward moments.

use bevy::prelude::*;
use bevy_tilepath::prelude::*;

use crate::game::*;

fn smooth() -> Pathfinder {
    Pathfinder::optimal().with_options(SearchOptions::optimal().with_smoothing(true))
}

#[test]
fn after_a_pause_at_any_tick_it_does_not_turn_back() {
    for force in [300.0, 4000.0] {
        for ticks in 1..50 {
            let mut game = Game::new("S...........G");
            let who = game.send(MovingBehaviour::new(100.0, force));
            game.run(ticks);
            game.entity(who).insert(PathfindingPaused);
            game.run(30);
            game.entity(who).remove::<PathfindingPaused>();
            let strides = strides(&game.walk(who));
            assert!(strides.iter().all(|s| s.x >= 0.0), "{force} {ticks}");
            assert_eq!(game.outcomes(), [RouteOutcome::Found]);
        }
    }
}

#[test]
fn pushed_far_off_a_smoothed_line_it_plans_again() {
    let mut game = Game::new("............ / ............ / ............ / S.#........G");
    let who = game.send(smooth());
    game.run(2);
    game.put(who, centre(at(10, 3)));
    let trail = game.walk(who);
    assert!(trail.iter().all(|point| point.x >= 10.0 * TILE));
    game.expect_arrived(who, game.goal);
}

#[test]
fn a_wall_on_either_side_breaks_a_line_along_the_edge_of_two_hexagons() {
    for wall in [at(1, 0), at(0, 1)] {
        let mut grid = NavGrid::new(4, 4).unwrap();
        grid.set_shape(GridShape::HexOddRows).unwrap();
        let mut game = Game::on(grid);
        let who = game.send((smooth(), TargetPos::tile(at(1, 1))));
        game.run(1);
        game.block(wall, true);
        let trail = game.walk(who);
        game.expect_walkable(&trail);
        // The line runs along the wall's edge, and the way round passes the centre of the other hexagon.
        let beside = game
            .get::<NavMap>(game.map)
            .tile_to_world(at(wall.y, wall.x));
        assert!(
            trail
                .iter()
                .any(|point| point.distance(beside) < TILE / 4.0)
        );
        assert_eq!(game.get::<CurrentTile>(who).get(), Some(at(1, 1)));
    }
}

#[test]
fn one_that_skids_to_a_halt_is_told_once_that_it_has_no_route() {
    let mut game = Game::on(NavGrid::new(31, 9).unwrap());
    game.block(at(30, 0), true);
    game.goal = at(29, 8);
    let who = game.send((smooth(), MovingBehaviour::new(100.0, 100.0)));
    game.run(80);
    game.order(who, at(30, 0));
    game.run(600);
    let outcomes = [RouteOutcome::Found, RouteOutcome::TargetBlocked];
    assert_eq!(game.outcomes(), outcomes);
    assert_eq!(game.position(who), centre(game.tile(who)));
}

#[test]
fn a_new_order_ends_the_last_ones_status_before_the_next_tick() {
    for case in ["S.G", "S#G"] {
        let mut game = Game::new(case);
        let who = game.send(());
        game.walk(who);
        game.order(who, at(0, 0));
        assert_eq!(game.state(who), PathState::Searching);
    }
}

#[test]
fn a_path_cleared_in_the_middle_of_a_tick_stays_cleared() {
    let mut game = Game::new("S..G");
    let clear = |mut path: Single<&mut Path>| path.clear();
    game.app.add_systems(
        FixedUpdate,
        clear
            .run_if(run_once)
            .after(PathfindingSystems::Plan)
            .before(PathfindingSystems::Search),
    );
    let who = game.send(());
    game.run(5);
    assert_eq!(
        (game.state(who), game.outcomes()),
        (PathState::Idle, vec![])
    );
}

#[test]
fn a_long_chase_is_called_off_at_once() {
    let mut game = Game::on(maze(61));
    let prey = game.spawn(standing_on(at(0, 60)));
    let who = game.send(TargetPos::entity(prey));
    for x in 0..20 {
        game.put(prey, centre(at(x, 60)));
        game.run(2);
    }
    game.order(who, at(2, 0));
    assert_eq!(game.until(|game| !game.outcomes().is_empty()), 1);
}

#[test]
fn a_copy_of_a_character_walks_on_by_itself() {
    for ticks in [0, 1, 20] {
        let mut game = Game::new("S..................G");
        let who = game.send(());
        game.run(ticks);
        let copy = game.entity(who).clone_and_spawn();
        game.order(who, at(1, 0));
        game.walk(copy);
        game.expect_arrived(copy, game.goal);
        game.expect_arrived(who, at(1, 0));
    }
}

#[test]
fn a_map_and_an_order_from_one_startup_need_only_minimal_plugins() {
    #[derive(Component)]
    struct Hero;
    let spawn = |mut commands: Commands| {
        let map = NavMap::new(NavGrid::new(4, 1).unwrap(), Vec2::splat(TILE));
        let deck = children![(map, Transform::from_xyz(100.0, 0.0, 0.0))];
        commands.spawn((Transform::from_xyz(0.0, 50.0, 0.0), deck));
    };
    let order = |mut commands: Commands, map: Single<&NavMap>| {
        let goal = map.world_to_tile(Vec2::new(148.0, 50.0), 0).unwrap();
        let start = Transform::from_translation(map.tile_to_world(at(0, 0)).extend(0.0));
        commands.spawn((Hero, start, TargetPos::tile(goal)));
    };
    let mut app = App::new();
    app.add_plugins((MinimalPlugins, PathfindingPlugin::default()))
        .insert_resource(bevy::time::TimeUpdateStrategy::FixedTimesteps(1))
        .add_systems(Startup, (spawn, order).chain());
    (0..60).for_each(|_| app.update());
    let mut hero = app.world_mut().query_filtered::<&Transform, With<Hero>>();
    let place = hero.single(app.world()).unwrap().translation;
    assert_eq!(place.xy(), Vec2::new(148.0, 50.0));
}

#[test]
fn a_target_that_draws_away_at_any_tick_does_not_slow_a_straight_run() {
    let cuts = Pathfinder::default().with_min_dist(6.0);
    let shares = Pathfinder::optimal().with_flow_field(true);
    let slow = Pathfinder::default().with_steps_per_tick(1);
    for (kind, pathfinder) in [slow, smooth(), cuts, shares].into_iter().enumerate() {
        for (force, slope) in [(400.0, 0), (4000.0, 0), (400.0, 1), (4000.0, 1)] {
            let mut game = Game::on(NavGrid::new(40, 40).unwrap());
            let body = (pathfinder.clone(), MovingBehaviour::new(100.0, force));
            let who = game.send((body, TargetPos::tile(at(15, 15 * slope))));
            game.until(|game| game.velocity(who).length() > 99.9);
            for tick in 0..120 {
                if tick % 7 == 0 {
                    game.order(who, at(16 + tick / 7, (16 + tick / 7) * slope));
                }
                game.run(1);
                let speed = game.velocity(who).length();
                assert!(speed > 99.9, "{kind} {force} {slope}: {speed} at {tick}");
            }
        }
    }
}

#[test]
fn a_pause_an_order_an_edit_and_a_push_may_all_come_at_any_tick_of_a_walk_upstairs() {
    let end = at(1, 0).on_floor(1);
    for ticks in 1..100 {
        let mut game = Game::on(crate::floors::house());
        let who = game.send(TargetPos::tile(at(0, 0).on_floor(1)));
        game.run(ticks);
        game.forget::<Arrived>();
        game.forget::<ComputedPath>();
        game.entity(who).insert(PathfindingPaused);
        game.order(who, end);
        game.block(at(0, 0).on_floor(1), true);
        game.put(who, game.position(who) + Vec2::new(-3.0, 2.0));
        game.run(ticks % 3);
        game.entity(who).remove::<PathfindingPaused>();
        game.walk(who);
        game.expect_arrived(who, end);
        let events = (
            game.heard::<FloorChanged>().len(),
            game.heard::<Arrived>().len(),
        );
        assert_eq!((events, game.outcomes().len()), ((1, 1), 1), "{ticks}");
    }
}

#[test]
fn a_four_way_character_keeps_to_the_lines_between_centres_whenever_an_order_or_a_pause_comes() {
    for (force, steps, pause) in [
        (4000.0, 10, 0),
        (300.0, 1000, 0),
        (300.0, 2, 0),
        (300.0, 1000, 9),
    ] {
        for goal in [at(2, 6), at(0, 0), at(3, 1), at(7, 5), at(0, 3)] {
            for ticks in (15..40).step_by(3) {
                let mut game = Game::on(NavGrid::new(8, 7).unwrap());
                game.start = at(0, 3);
                let body = (
                    four_way().with_steps_per_tick(steps),
                    MovingBehaviour::new(100.0, force),
                );
                let who = game.send((body, TargetPos::tile(at(7, 3))));
                game.run(ticks);
                game.order(who, goal);
                game.run(pause);
                game.entity(who).insert(PathfindingPaused);
                game.run(pause);
                game.entity(who).remove::<PathfindingPaused>();
                for point in game.walk(who) {
                    let off_line = (point - (point / TILE).round() * TILE).abs().min_element();
                    assert!(
                        off_line < 0.05,
                        "{force} {steps} {pause} {goal} {ticks}: {point}"
                    );
                }
                game.expect_arrived(who, goal);
            }
        }
    }
}
