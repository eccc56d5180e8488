//! `StopBefore` and `MoveAllowance` hold when a character swerves or is pushed, and each halt fires one event.

use RouteOutcome::Found;

use super::*;

test_each!(a_swerve_round_a_sentry_halts_before_a_trap if solid);
fn a_swerve_round_a_sentry_halts_before_a_trap(body: Body) {
    let traps = [at(3, 0), at(3, 2)];
    let mut game = game("...t.../......./...t...");
    let sentry = game.body(body, at(3, 1), ());
    match body {
        Body::Disc => game.get_mut::<Avoidance>(sentry).holds_ground = true,
        _ => game.get_mut::<Occupant>(sentry).holds_ground = true,
    }
    let order = (TargetPos::tile(at(6, 1)), StopBefore::kinds(["trap"]));
    let who = game.body(body, at(0, 1), order);
    game.watch(LONG, |game| assert!(!traps.contains(&game.tile(who))));
    assert_eq!(game.state(who), PathState::Halted);
    let stops = game.halts(who);
    assert!(stops.len() == 1 && traps.contains(&stops[0]), "{stops:?}");

    game.get_mut::<StopBefore>(who).let_on();
    game.run(LONG);
    game.expect_arrived(who, at(6, 1));
    assert_eq!(game.halts(who), stops);
}

test_each!(a_push_carries_nobody_through_a_door if solid);
fn a_push_carries_nobody_through_a_door(body: Body) {
    for pushes in SOLID {
        println!("{pushes:?} pushes");
        let mut game = game("...+....");
        let idle = game.body(body, at(2, 0), StopBefore::doors());
        game.body(pushes, at(0, 0), TargetPos::tile(at(7, 0)));
        game.watch(LONG, |game| assert!(game.tile(idle).x < 3));
    }
}

test_each!(a_push_costs_no_allowance if solid);
fn a_push_costs_no_allowance(body: Body) {
    let mut game = game("...+....");
    let idle = game.body(body, at(2, 0), MoveAllowance::steps(4));
    let pusher = game.body(body, at(0, 0), TargetPos::tile(at(4, 0)));
    game.walk(pusher);
    game.expect_arrived(pusher, at(4, 0));
    assert_eq!(game.tile(idle), at(5, 0));
    assert_eq!(game.get::<MoveAllowance>(idle).left(), 4.0);
    assert_eq!(game.heard::<AllowanceSpent>(), []);
}

test_each!(a_return_after_a_push_costs_no_allowance if solid);
fn a_return_after_a_push_costs_no_allowance(body: Body) {
    let post = at(3, 0);
    let mut game = game("###.###/.......");
    let who = game.body(body, post, (TargetPos::tile(post), MoveAllowance::steps(4)));
    game.run(5);
    let pusher = game.body(body, at(0, 0), TargetPos::tile(at(6, 0)));
    game.until(|game| game.position(who).distance(centre(post)) > 0.9 * TILE);
    game.entity(pusher).despawn();
    game.run(200);
    game.expect_arrived(who, post);
    assert_eq!(game.get::<MoveAllowance>(who).left(), 4.0);
    assert_eq!(game.heard::<AllowanceSpent>(), []);
}

/// Orders that must halt on the first tile of a row, or on the third, with that tile. Some have a waypoint there.
fn orders_that_halt() -> [(TargetPos, NavPos); 5] {
    let end = at(5, 0);
    [
        (TargetPos::tile(end), at(0, 0)),
        (TargetPos::tile(end), at(2, 0)),
        (TargetPos::through([at(0, 0), end]), at(0, 0)),
        (TargetPos::through([at(2, 0), end]), at(2, 0)),
        (TargetPos::through([at(3, 0), at(2, 0)]), at(2, 0)),
    ]
}

test_each!(a_door_is_announced_once);
fn a_door_is_announced_once(body: Body) {
    for (order, halt) in orders_that_halt() {
        println!("{order:?}");
        let mut game = game(if halt.x == 0 { ".+...." } else { "...+.." });
        let who = game.body(body, at(0, 0), (order, StopBefore::doors()));
        game.run(200);
        game.expect_rests_on(who, halt);
        assert_eq!(game.state(who), PathState::Halted);
        assert_eq!(game.halts(who), [at(halt.x + 1, 0)]);
    }
}

test_each!(a_spent_allowance_is_announced_once);
fn a_spent_allowance_is_announced_once(body: Body) {
    for (order, halt) in orders_that_halt() {
        println!("{order:?}");
        let mut game = game(".+....");
        let who = game.body(body, at(0, 0), (order, MoveAllowance::steps(halt.x as u32)));
        game.run(200);
        game.expect_rests_on(who, halt);
        assert_eq!(game.state(who), PathState::Halted);
        let spent = game.heard::<AllowanceSpent>().iter();
        assert_eq!(spent.map(|spent| spent.tile).collect::<Vec<_>>(), [halt]);
    }
}

test_each!(an_idle_one_before_a_door_blocks_another_once if solid);
fn an_idle_one_before_a_door_blocks_another_once(body: Body) {
    let mut game = game("...+..");
    let idle = game.body(body, at(2, 0), StopBefore::doors());
    let who = game.body(body, at(0, 0), TargetPos::tile(at(5, 0)));
    game.run(LONG);
    let blocks = game.heard::<PathBlocked>().iter();
    let blocks: Vec<_> = blocks.map(|e| (e.entity, e.blocker)).collect();
    assert_eq!(blocks, [(who, idle)]);
    assert_eq!(game.state(who), PathState::Blocked);
    assert_eq!(game.tile(idle), at(2, 0));
    match body {
        Body::Occupant => assert_eq!(game.halts(idle), [at(3, 0)]),
        // A disc is pushed and not asked to step, so it need not announce the door.
        _ => assert!(game.halts(idle).len() <= 1),
    }
}

test_each!(a_door_between_waypoints_is_no_arrival);
fn a_door_between_waypoints_is_no_arrival(body: Body) {
    let posts = [at(2, 0), at(3, 1), at(2, 1)];
    for start in [at(0, 0), at(1, 0), at(2, 0), at(0, 2)] {
        for wait in [0, 20] {
            println!("it starts on {start}, and waits {wait} ticks at the door");
            let mut game = game("..../...+/....");
            let order = (TargetPos::through(posts), StopBefore::doors());
            let who = game.body(body, start, order);
            game.until(|game| !game.halts(who).is_empty());
            game.run(wait);
            game.get_mut::<StopBefore>(who).let_on();
            game.run(200);
            assert_eq!(game.ends(who), [(Found, at(2, 1))]);
            assert_eq!(game.halts(who), [at(3, 1)]);
            let reached = game.heard::<WaypointReached>().iter();
            assert_eq!(reached.map(|e| e.tile).collect::<Vec<_>>(), posts);
            game.expect_arrived(who, at(2, 1));
        }
    }
}

test_each!(a_door_halts_on_a_tilted_map);
fn a_door_halts_on_a_tilted_map(body: Body) {
    let pose = Transform::from_xyz(100.0, -50.0, 20.0).with_rotation(Quat::from_rotation_x(-1.0));
    let place = |tile| pose.transform_point(centre(tile).extend(0.0));
    for (from, halt, door) in [
        (at(0, 0), at(2, 0), at(3, 0)),
        (at(0, 0), at(0, 2), at(0, 3)),
    ] {
        let mut game = game("+###/.###/.###/...+");
        game.entity(game.map).insert(pose);
        let start = Transform::from_translation(place(from));
        let who = game.body(
            body,
            from,
            (start, TargetPos::tile(door), StopBefore::doors()),
        );
        game.run(200);
        assert_eq!(game.state(who), PathState::Halted);
        assert_eq!(game.halts(who), [door]);
        let position = game.get::<Transform>(who).translation;
        assert!(position.distance(place(halt)) < 0.01, "{position}");
    }
}
