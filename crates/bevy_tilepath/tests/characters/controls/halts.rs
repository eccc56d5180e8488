//! Characters that wait for the game: before doors and walls, and between turns.

use super::*;

impl Game {
    #[track_caller]
    fn expect_halt(&mut self, who: Entity, tile: NavPos) {
        self.run(1);
        self.until(|game| game.state(who) == PathState::Halted);
        self.run(20);
        assert_eq!(
            (self.state(who), self.position(who), self.velocity(who)),
            (PathState::Halted, centre(tile), Vec2::ZERO)
        );
    }

    fn stops(&self) -> Vec<NavPos> {
        self.heard::<StoppedBefore>()
            .iter()
            .map(|stop| stop.tile)
            .collect()
    }
}

#[test]
fn it_stops_before_each_door_until_it_is_let_on() {
    for_each_sort(|sort| {
        for (speed, force) in [(100.0, 4000.0), (100.0, 200.0), (3000.0, 1e7)] {
            let mut game = Game::with_kinds("....DD.....");
            game.grid_mut()
                .set_edge(at(8, 0), at(9, 0), NavEdge::open().with_cost(1.0))
                .unwrap();
            let who = game.character(
                sort,
                at(0, 0),
                (
                    TargetPos::tile(at(10, 0)),
                    StopBefore::doors(),
                    MovingBehaviour::new(speed, force),
                ),
            );
            game.change_options(who, |options| options.with_smoothing(true));
            for x in [3, 4, 8] {
                game.expect_halt(who, at(x, 0));
                assert_eq!(game.get::<StopBefore>(who).tile(), Some(at(x + 1, 0)));
                game.get_mut::<StopBefore>(who).let_on();
            }
            game.walk(who);
            game.expect_arrived(who, at(10, 0));
            assert_eq!(game.stops(), [at(4, 0), at(5, 0), at(9, 0)]);

            game.order(who, at(0, 0));
            game.expect_halt(who, at(9, 0));
            game.entity(who).remove::<StopBefore>();
            game.walk(who);
            game.expect_arrived(who, at(0, 0));
        }
    });
}

#[test]
fn a_raider_stops_at_a_diagonal_wall_and_pays_for_it() {
    for_each_sort(|sort| {
        let mut game = Game::with_kinds("W.. / .W. / ..W");
        let who = game.character(
            sort,
            at(0, 0),
            (TargetPos::tile(at(2, 2)), StopBefore::kinds(["wall"])),
        );
        game.change_options(who, |options| options.with_breakable_kind("wall", 30.0));
        game.until(|game| game.state(who) == PathState::Halted);
        assert!((32.0..=33.0).contains(&game.heard::<ComputedPath>()[0].total_weight));
        let wall = game.stops()[0];
        assert!(!game.grid().is_walkable(wall) && game.grid().is_walkable(game.tile(who)));
        game.grid_mut().set_tile(wall, 0, Some('.')).unwrap();
        let trail = game.walk(who);
        game.expect_walkable(&trail);
        assert_eq!((game.tile(who), game.stops().len()), (at(2, 2), 1));
    });
}

#[test]
fn a_big_raider_breaks_every_cell_before_it() {
    for_each_sort(|sort| {
        let mut game = Game::with_kinds("...W... / ...W...");
        let who = game.character(
            sort,
            at(0, 0),
            (TargetPos::tile(at(5, 0)), StopBefore::kinds(["wall"])),
        );
        game.change_options(who, |options| {
            options.with_breakable_kind("wall", 30.0).with_size(2)
        });
        game.put(who, Vec2::splat(TILE / 2.0));
        for count in 1..=2 {
            game.until(|game| game.stops().len() == count);
            assert_eq!(game.get::<CurrentTile>(who).get(), Some(at(1, 0)));
            let wall = game.stops()[count - 1];
            game.grid_mut().set_tile(wall, 0, Some('.')).unwrap();
        }
        game.until(|game| game.state(who) == PathState::Arrived);
        assert_eq!(game.stops(), [at(3, 0), at(3, 1)]);
    });
}

#[test]
fn a_new_order_at_any_tick_halts_it_on_a_centre() {
    for_each_sort(|sort| {
        for ticks in 0..25 {
            let mut game = Game::with_kinds("....... / DDDDDDD / .......");
            let who = game.character(
                sort,
                at(0, 0),
                (TargetPos::tile(at(6, 0)), StopBefore::doors()),
            );
            game.run(ticks);
            game.order(who, at(2, 2));
            game.until(|game| game.state(who) == PathState::Halted);
            game.run(5);
            assert_eq!(
                (game.position(who), game.tile(who).y, game.stops().len()),
                (centre(game.tile(who)), 0, 1),
                "tick {ticks}"
            );
            game.order(who, at(6, 0));
            game.walk(who);
            game.expect_arrived(who, at(6, 0));
        }
    });
}

#[test]
fn each_turn_takes_it_so_many_steps_or_so_much_weight() {
    for_each_sort(|sort| {
        for speed in [100.0, 4000.0] {
            for (turn, ends) in [
                (MoveAllowance::steps(3), vec![3, 6]),
                (MoveAllowance::weight(5.0), vec![2, 3, 5]),
            ] {
                let mut game = Game::with_kinds("...~~....");
                let who = game.character(
                    sort,
                    at(0, 0),
                    (
                        TargetPos::tile(at(8, 0)),
                        MoveAllowance::steps(0),
                        MovingBehaviour::new(speed, 40.0 * speed),
                    ),
                );
                for &x in [0].iter().chain(&ends) {
                    game.expect_halt(who, at(x, 0));
                    assert_eq!(
                        game.heard::<AllowanceSpent>().last().unwrap().tile,
                        at(x, 0)
                    );
                    *game.get_mut(who) = turn;
                }
                game.walk(who);
                game.expect_arrived(who, at(8, 0));
                assert_eq!(game.heard::<AllowanceSpent>().len(), ends.len() + 1);
                assert_eq!(
                    game.get::<MoveAllowance>(who).left(),
                    if ends.len() == 2 { 1.0 } else { 2.0 }
                );
            }
        }
    });
}

#[test]
fn an_allowance_can_be_saved_up_and_pays_for_links() {
    for_each_sort(|sort| {
        let mut game = Game::new("..#..");
        game.grid_mut()
            .add_link(Link::new("", LinkKind::Portal, [at(1, 0), at(3, 0)]).with_cost(5.0))
            .unwrap();
        let who = game.character(
            sort,
            at(0, 0),
            (TargetPos::tile(at(4, 0)), MoveAllowance::weight(2.0)),
        );
        for x in [1, 1, 3] {
            game.run(100);
            game.expect_halt(who, at(x, 0));
            game.get_mut::<MoveAllowance>(who).add(2.0);
        }
        game.walk(who);
        assert_eq!(
            (game.tile(who), game.get::<MoveAllowance>(who).left()),
            (at(4, 0), 1.0)
        );
    });
}

#[test]
fn other_occupants_go_round_one_that_is_halted() {
    let mut game = Game::on(NavGrid::new(9, 2).unwrap());
    let sort = Sort {
        is_occupant: true,
        is_optimal: true,
    };
    let first = game.character(
        sort,
        at(1, 0),
        (TargetPos::tile(at(7, 0)), MoveAllowance::steps(3)),
    );
    let second = game.character(sort, at(0, 0), TargetPos::tile(at(8, 0)));
    game.settle(&[first, second]);
    game.expect_halt(first, at(4, 0));
    game.expect_arrived(second, at(8, 0));
}

#[cfg(feature = "serde")]
#[test]
fn a_loaded_one_is_still_halted_and_says_so_no_second_time() {
    for_each_sort(|sort| {
        let mut game = Game::with_kinds("...D....");
        let who = game.character(
            sort,
            at(0, 0),
            (
                TargetPos::tile(at(7, 0)),
                StopBefore::doors(),
                MoveAllowance::steps(4),
            ),
        );
        game.expect_halt(who, at(2, 0));
        let entities = [game.map, who];
        let (mut game, [map, who]) = crate::saving::reload(&mut game, entities);
        game.expect_halt(who, at(2, 0));
        game.get_mut::<StopBefore>(who).let_on();
        game.expect_halt(who, at(4, 0));
        assert_eq!(
            (game.stops().len(), game.heard::<AllowanceSpent>().len()),
            (0, 1)
        );
        let (mut game, [_, who]) = crate::saving::reload(&mut game, [map, who]);
        game.expect_halt(who, at(4, 0));
        assert_eq!(game.heard::<AllowanceSpent>().len(), 0);
    });
}
