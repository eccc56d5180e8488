//! Walking by held keys.

use super::*;

impl Game {
    fn press(&mut self, who: Entity, direction: Vec2) {
        self.get_mut::<NavHeading>(who).0 = direction;
    }
}

#[test]
fn a_held_key_makes_no_stop_and_its_release_ends_on_the_next_centre() {
    for_each_sort(|sort| {
        for held in [1, 5, 37, 55] {
            let mut game = Game::on(NavGrid::new(12, 1).unwrap());
            let who = game.character(sort, at(0, 0), NavHeading::default());
            game.run(2);
            game.press(who, Vec2::X);
            for tick in 0..held {
                game.run(1);
                assert!(
                    tick < 2 || game.velocity(who) == Vec2::X * 100.0,
                    "tick {tick}"
                );
            }
            let next = (game.position(who).x / TILE).ceil() as i32;
            game.press(who, Vec2::ZERO);
            game.walk(who);
            game.expect_arrived(who, at(next, 0));
            assert_eq!(game.arrivals(who).len(), 1);
        }
    });
}

#[test]
fn it_slides_along_a_wall_and_turns_to_one_that_stops_it() {
    for_each_sort(|sort| {
        let mut game = Game::new("#### / ...# / .#.#");
        let who = game.character(
            sort,
            at(0, 0),
            (NavHeading(Vec2::ONE), TileEvents, NavFacing::new(4)),
        );
        game.walk(who);
        assert_eq!(game.entered(), [at(0, 1), at(1, 1), at(2, 1)]);
        game.press(who, Vec2::Y);
        game.run(30);
        game.expect_arrived(who, at(2, 1));
        assert_eq!(
            (game.get::<NavFacing>(who).index(), game.arrivals(who).len()),
            (1, 1)
        );
    });
}

#[test]
fn keys_and_clicks_take_over_from_each_other_at_any_tick() {
    for_each_sort(|sort| {
        for ticks in 1..24 {
            let mut game = Game::on(NavGrid::new(8, 5).unwrap());
            let who = game.character(
                sort,
                at(0, 0),
                (NavHeading::default(), TargetPos::tile(at(7, 0))),
            );
            game.run(ticks);
            game.press(who, Vec2::Y);
            let mut last = game.position(who);
            game.until(|game| {
                let now = game.position(who);
                assert!(
                    now.cmpge(std::mem::replace(&mut last, now)).all(),
                    "tick {ticks}"
                );
                game.tile(who).y == 3
            });
            assert!(game.position(who).x % TILE == 0.0 && game.tile(who).x <= 3);
            game.press(who, Vec2::ZERO);
            game.order(who, at(7, 0));
            game.walk(who);
            game.expect_arrived(who, at(7, 0));
        }
    });
}

#[test]
fn it_stops_before_another_occupant_a_new_wall_and_a_door() {
    let sort = Sort {
        is_occupant: true,
        is_optimal: true,
    };
    let mut game = Game::with_kinds("........D.");
    let (who, other) = (
        game.character(sort, at(0, 0), (NavHeading(Vec2::X), StopBefore::doors())),
        game.character(sort, at(3, 0), ()),
    );
    game.run_apart(&[who, other], 60);
    assert_eq!(
        [who, other].map(|who| game.position(who)),
        [at(2, 0), at(3, 0)].map(centre)
    );

    game.entity(other).despawn();
    game.until(|game| game.position(who).x > 4.1 * TILE);
    game.block(at(5, 0), true);
    game.run(40);
    assert_eq!(
        (game.position(who), game.velocity(who)),
        (centre(at(4, 0)), Vec2::ZERO)
    );

    game.block(at(5, 0), false);
    game.until(|game| game.state(who) == PathState::Halted);
    assert_eq!(game.position(who), centre(at(7, 0)));
    game.press(who, Vec2::NEG_X);
    game.run(100);
    game.expect_arrived(who, at(0, 0));
}

#[test]
fn a_step_that_is_paused_is_finished_afterwards() {
    for_each_sort(|sort| {
        let mut game = Game::on(NavGrid::new(5, 1).unwrap());
        let who = game.character(
            sort,
            at(0, 0),
            (NavHeading(Vec2::X), MovingBehaviour::new(50.0, 1e5)),
        );
        game.until(|game| game.position(who).x > centre(at(0, 0)).x + 2.0);
        game.entity(who)
            .insert((PathfindingPaused, NavHeading::default()));
        game.run(60);
        assert_eq!(game.state(who), PathState::Paused);
        game.entity(who).remove::<PathfindingPaused>();
        game.run(60);
        assert_eq!(
            (game.state(who), game.position(who)),
            (PathState::Arrived, centre(at(1, 0)))
        );
    });
}
