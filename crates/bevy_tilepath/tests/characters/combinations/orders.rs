//! Orders that meet a change of body, a leader, a link or a nudge.

use RouteOutcome::{Found, Partial};

use super::*;
use crate::discs::field;

test_each!(a_change_of_body_at_a_link_keeps_the_right_floor);
fn a_change_of_body_at_a_link_keeps_the_right_floor(body: Body) {
    let home = at(5, 0).on_floor(1);
    for next in BODIES.into_iter().filter(|&next| next != body) {
        // The character waits at the portal from about tick 32 to tick 64.
        for (ticks, delay) in [
            (31, 0),
            (31, 1),
            (32, 1),
            (33, 6),
            (48, 0),
            (48, 1),
            (60, 6),
            (63, 1),
            (64, 0),
            (64, 1),
        ] {
            println!("sent back on tick {ticks}, and made {next:?} {delay} ticks later");
            let mut game = game("..#...");
            game.add_upper_floor(6, 1, [at(3, 0).on_floor(1), at(0, 0)]);
            let who = game.body(body, home, TargetPos::tile(at(1, 0)));
            game.run(ticks);
            game.order(who, home);
            game.run(delay);
            game.set_body(who, next);
            game.until(|game| {
                assert_ne!(game.tile(who), at(2, 0), "it is in the wall");
                game.state(who) == PathState::Arrived
            });
            game.expect_arrived(who, home);
            assert_eq!(game.ends(who), [(Found, home)]);
        }
    }
}

test_each!(a_follower_obeys_its_next_order);
fn a_follower_obeys_its_next_order(body: Body) {
    for leads in BODIES {
        println!("it follows {leads:?}");
        let mut game = field(12, 3);
        let leader = game.body(leads, at(2, 1), TargetPos::tile(at(5, 1)));
        let who = game.body(body, at(0, 1), TargetPos::entity(leader));
        game.run(200);
        assert_eq!(game.state(who), PathState::Arrived);
        game.forget::<Arrived>();
        game.order(who, at(11, 1));
        game.run(LONG);
        game.expect_arrived(who, at(11, 1));
        assert_eq!(game.ends(who), [(Found, at(11, 1))]);
    }
}

test_each!(a_follower_stops_beside_an_idle_leader if solid);
fn a_follower_stops_beside_an_idle_leader(body: Body) {
    for leads in SOLID {
        println!("it follows {leads:?}");
        let mut game = field(12, 3);
        let leader = game.body(leads, at(5, 1), ());
        let who = game.body(body, at(0, 1), TargetPos::entity(leader));
        game.watch(LONG, |game| game.expect_rests_on(leader, at(5, 1)));
        assert_eq!(game.ends(who), [(Partial, at(4, 1))]);
        assert_eq!(game.state(who), PathState::Arrived);
        assert_eq!((game.tile(who), game.velocity(who)), (at(4, 1), Vec2::ZERO));
    }
}

test_each!(a_leader_on_another_map_has_no_route);
fn a_leader_on_another_map_has_no_route(body: Body) {
    let mut game = game("......");
    let other = game.spawn(NavMap::new(NavGrid::new(6, 1).unwrap(), Vec2::splat(TILE)));
    let leader = game.body(body, at(4, 0), OnMap(other));
    let who = game.body(body, at(0, 0), (OnMap(game.map), TargetPos::entity(leader)));
    game.watch(200, |game| game.expect_rests_on(who, at(0, 0)));
    assert!(matches!(game.state(who), PathState::NoRoute(_)));
    assert_eq!(game.ends(who), []);
}

test_each!(an_order_repeated_during_a_nudge_is_found_only_on_its_tile);
fn an_order_repeated_during_a_nudge_is_found_only_on_its_tile(body: Body) {
    let post = at(3, 0);
    // A quick one has reached the niche by the time that the other has taken its post.
    let times = (10..70).step_by(10);
    for (ticks, speed) in times.flat_map(|ticks| [(ticks, 64.0), (ticks, 200.0)]) {
        println!("at a speed of {speed}, the order is repeated after {ticks} ticks");
        let mut game = game("###.###/.......");
        let moving = MovingBehaviour::new(speed, 40.0 * speed);
        let who = game.body(body, post, (TargetPos::tile(post), moving));
        game.run(5);
        game.body(body, at(0, 0), TargetPos::tile(at(6, 0)));
        game.run(ticks);
        game.forget::<Arrived>();
        game.order(who, post);
        let mut heard = 0;
        game.watch(300, |game| {
            let ends = game.ends(who);
            if ends[heard..].iter().any(|end| end.0 == Found) {
                assert_eq!((game.tile(who), ends[heard].1), (post, post));
            }
            heard = ends.len();
        });
        // Discs push and do not plan, so the one that passes may keep the other from its post.
        if body != Body::Disc {
            game.expect_arrived(who, post);
            assert_eq!(game.ends(who), [(Found, post)]);
        }
    }
}

test_each!(a_portal_puts_nobody_on_top_of_another if solid);
fn a_portal_puts_nobody_on_top_of_another(body: Body) {
    let (landing, goal) = (at(1, 1).on_floor(1), at(4, 1).on_floor(1));
    for stands in SOLID {
        println!("{stands:?} stands on the far end");
        let mut game = game("...");
        game.add_upper_floor(5, 3, [at(2, 0), landing]);
        let other = game.body(stands, landing, ());
        let who = game.body(body, at(0, 0), TargetPos::tile(goal));
        game.watch(LONG, |game| {
            let gap = game.position(who).distance(game.position(other));
            let is_apart = game.tile(who).floor != game.tile(other).floor;
            assert!(is_apart || gap >= 0.84 * 2.0 * RADIUS, "{gap} apart");
        });
        game.expect_arrived(who, goal);
        let links = game.heard::<LinkTaken>().iter();
        assert_eq!(links.filter(|link| link.entity == who).count(), 1);
    }
}

test_each!(a_smoothed_walk_goes_on_from_where_it_is_carried);
fn a_smoothed_walk_goes_on_from_where_it_is_carried(body: Body) {
    let mut game = field(60, 20);
    (0..3).for_each(|y| game.block(at(8, y), true));
    let who = game.body(body, at(0, 0), TargetPos::tile(at(59, 0)));
    game.change_options(who, |options| options.with_smoothing(true));
    game.run(2);
    for stop in [at(0, 7), at(40, 7)].map(centre) {
        let mut point = game.position(who);
        while point != stop {
            point = point.move_towards(stop, 2.0);
            game.put(who, point);
            game.run(1);
        }
    }
    let trail = game.walk(who);
    let west = trail.iter().map(|point| point.x).fold(f32::MAX, f32::min);
    assert!(west > 39.5 * TILE, "it went back to x = {}", west / TILE);
    game.expect_arrived(who, at(59, 0));
    assert_eq!(game.ends(who), [(Found, at(59, 0))]);
}

test_each!(a_huge_size_is_refused_in_mid_walk);
fn a_huge_size_is_refused_in_mid_walk(body: Body) {
    let mut game = field(12, 3);
    let who = game.body(body, at(0, 1), TargetPos::tile(at(11, 1)));
    game.run(20);
    game.change_options(who, |options| options.with_size(70_000));
    game.run(60);
    assert_eq!(
        (game.state(who), game.velocity(who)),
        (PathState::NoRoute(RouteOutcome::InvalidOptions), Vec2::ZERO)
    );
    assert!(game.position(who).distance(centre(at(1, 1))) <= 2.0 * TILE);

    game.change_options(who, |options| options.with_size(1));
    game.run(LONG);
    game.expect_arrived(who, at(11, 1));
}
