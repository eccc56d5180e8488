//! Characters that the game steers, or walks by held keys.

use super::*;

test_each!(a_heading_removed_in_mid_step_ends_on_the_next_centre);
fn a_heading_removed_in_mid_step_ends_on_the_next_centre(body: Body) {
    for (ticks, next) in [(5, at(1, 0)), (24, at(2, 0))] {
        let mut game = game("......");
        let who = game.body(body, at(0, 0), NavHeading(Vec2::X));
        game.run(ticks);
        game.entity(who).remove::<NavHeading>();
        game.run(100);
        game.expect_rests_on(who, next);
        let status = game.get::<PathStatus>(who);
        let is_over = matches!(status.state(), PathState::Arrived | PathState::Idle);
        assert!(is_over && !status.is_searching(), "{status:?}");
    }
}

test_each!(an_order_takes_over_from_a_held_key_until_it_is_done);
fn an_order_takes_over_from_a_held_key_until_it_is_done(body: Body) {
    // The order comes in mid-step, or once the wall has stopped the character.
    for ticks in [5, 40] {
        let mut game = game("..#..");
        let portal = Link::new("Portal", LinkKind::Portal, [at(1, 0), at(3, 0)]);
        game.grid_mut().add_link(portal).unwrap();
        let who = game.body(body, at(0, 0), NavHeading(Vec2::X));
        game.run(ticks);
        game.forget::<Arrived>();
        game.order(who, at(3, 0));
        game.run(200);
        let links = game.heard::<LinkTaken>().iter();
        let links: Vec<_> = links.map(|link| (link.from, link.to)).collect();
        assert_eq!(links, [(at(1, 0), at(3, 0))]);
        // The key is still held, so the character walks on from the end of its order.
        let ends = [at(3, 0), at(4, 0)].map(|tile| (RouteOutcome::Found, tile));
        assert_eq!(game.ends(who), ends);
        game.expect_rests_on(who, at(4, 0));
    }
}

test_each!(another_key_ends_an_order_that_took_over);
fn another_key_ends_an_order_that_took_over(body: Body) {
    let mut game = game("........");
    let who = game.body(body, at(2, 0), NavHeading(Vec2::Y));
    game.run(5);
    game.order(who, at(7, 0));
    game.run(34);
    assert_eq!(game.tile(who), at(4, 0));
    game.entity(who).insert(NavHeading(Vec2::NEG_X));
    game.run(200);
    assert!(!game.entity(who).contains::<TargetPos>());
    game.expect_rests_on(who, at(0, 0));
}

test_each!(the_wall_margin_is_kept_from_a_corner);
fn the_wall_margin_is_kept_from_a_corner(body: Body) {
    const MARGIN: f32 = 0.34;
    let steerings: [fn(&mut MovingBehaviour); 2] = [
        |moving| moving.velocity = Vec2::Y * 64.0,
        |moving| moving.seek(Vec2::new(2.45, 2.0) * TILE),
    ];
    for steer in steerings {
        let mut game = game("...../##.##/.....");
        let who = game.body(body, at(2, 0), ());
        if body == Body::Disc {
            // A larger radius would keep the margin by itself.
            game.get_mut::<Avoidance>(who).radius = 2.0;
        }
        game.put(who, Vec2::new(2.45, 0.0) * TILE);
        game.get_mut::<MovingBehaviour>(who).wall_margin = MARGIN;
        for _ in 0..60 {
            steer(&mut game.get_mut::<MovingBehaviour>(who));
            game.run(1);
            let point = game.position(who) / TILE;
            for wall in [Vec2::new(1.0, 1.0), Vec2::new(3.0, 1.0)] {
                let gap = ((point - wall).abs() - 0.5).max(Vec2::ZERO).length();
                assert!(gap > MARGIN - 0.005, "{point} is {gap} from a wall");
            }
        }
        assert!(game.position(who).y > 0.1 * TILE, "it has not set off");
    }
}

test_each!(one_that_was_steered_makes_way_once_it_rests if solid);
fn one_that_was_steered_makes_way_once_it_rests(body: Body) {
    let mut game = game("##.##/.....");
    let steered = game.body(body, at(3, 0), ());
    game.get_mut::<MovingBehaviour>(steered)
        .arrive(centre(at(2, 0)));
    game.run(60);
    game.expect_rests_on(steered, at(2, 0));

    // A disc is pushed along the corridor and not into the niche, so it needs the last tile for itself.
    let goal = at(if body == Body::Disc { 3 } else { 4 }, 0);
    let who = game.body(body, at(0, 0), TargetPos::tile(goal));
    game.run(LONG);
    game.expect_arrived(who, goal);
    assert_eq!(game.heard::<PathBlocked>(), []);
}
