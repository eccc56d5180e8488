//! Agents that the game puts somewhere, stops or steers.

use tilepath::{CrowdState, NavGrid};

use crate::game::{Game, Mode, at, each_way, open};

#[test]
fn those_put_on_one_tile_spread_out() {
    for (map, tile) in [(open(9, 9), at(4, 4)), (open(40, 1), at(3, 0))] {
        each_way(&map, |game| {
            game.lenient = true;
            let ids: Vec<_> = (0..30).map(|_| game.add(tile)).collect();
            game.settle(160);
            assert_eq!(game.overlap(), None, "{}", game.report());
            assert!(ids.iter().any(|&id| game.tile(id) == tile));
        });
    }
}

#[test]
fn only_the_top_of_a_pile_meets_others_and_one_with_an_order_leaves_first() {
    each_way(&open(21, 21), |game| {
        game.lenient = true;
        let beside = game.add(at(12, 10));
        let ids: Vec<_> = (0..150).map(|_| game.add(at(10, 10))).collect();
        assert_eq!(game.crowd.neighbours(beside).len(), 16);
        game.send(ids[149], at(0, 0));
        // Those under them still keep the tile when the top is taken away.
        ids[..16].iter().for_each(|&id| game.remove(id));
        game.tick();
        assert!(game.crowd.blocker_at(beside, at(10, 10)).is_some());
        while game.tile(ids[149]) == at(10, 10) {
            game.tick();
            assert!(
                ids[16..]
                    .iter()
                    .filter(|&&id| game.tile(id) == at(10, 10))
                    .count()
                    > 100
            );
        }
        game.settle(400);
        assert_eq!(game.overlap(), None, "{}", game.report());
        assert_eq!(game.tile(ids[149]), at(0, 0));
    });
}

#[test]
fn a_pile_comes_to_rest_in_a_pen_and_from_under_those_that_cannot_move() {
    each_way("...", |game| {
        game.lenient = true;
        (0..40).for_each(|_| _ = game.add(at(1, 0)));
        game.settle(200);
    });
    each_way(&open(5, 5), |game| {
        game.lenient = true;
        for _ in 0..20 {
            let id = game.add(at(2, 2));
            game.set_speed(id, 0.0);
        }
        let last = game.trip(at(2, 2), at(0, 0));
        game.settle(20);
        assert_eq!(game.tile(last), at(0, 0));
    });
}

#[test]
fn more_than_there_is_room_for_still_come_to_rest() {
    each_way("...", |game| {
        game.lenient = true;
        let ids = [(); 5].map(|()| game.add(at(1, 0)));
        game.settle(10);
        assert!((0..3).all(|x| ids.iter().any(|&id| game.tile(id) == at(x, 0))));
    });
}

#[test]
fn those_put_on_one_tile_spread_out_though_they_hold_their_ground_or_are_blocked() {
    each_way("..../..../....", |game| {
        game.lenient = true;
        (0..3).for_each(|_| _ = game.add_with(game.settings().with_holds_ground(true), at(1, 1)));
        game.settle(6);
        assert_eq!(game.overlap(), None);
    });
    each_way("......", |game| {
        game.lenient = true;
        game.add_with(game.settings().with_holds_ground(true), at(3, 0));
        (4..6).for_each(|x| _ = game.trip(at(2, 0), at(x, 0)));
        game.settle(10);
        assert_eq!(game.overlap(), None);
    });
}

#[test]
fn a_file_in_mid_step_is_rebuilt_in_any_order() {
    for order in [
        [0, 1, 2],
        [0, 2, 1],
        [1, 0, 2],
        [1, 2, 0],
        [2, 0, 1],
        [2, 1, 0],
    ] {
        let mut game = Game::new(NavGrid::new(10, 1).unwrap(), Mode::RealTime);
        for x in order {
            let id = game.add(at(x, 0));
            game.crowd.place_between(id, at(x, 0), at(x + 1, 0), 0.5);
            game.send(id, at(x + 7, 0));
        }
        game.tick();
        assert!(game.crowd.changes().iter().all(|change| !change.revoked()));
        game.assert_all_arrive(8);
    }
}

#[test]
fn steps_placed_against_each_other_do_not_deadlock() {
    let ring = [at(1, 1), at(2, 1), at(2, 2), at(1, 2)];
    for steps in [
        vec![(0, 1), (1, 0)],
        vec![(0, 1), (2, 1)],
        vec![(0, 1), (1, 2), (2, 3), (3, 0)],
        vec![(0, 1), (0, 1), (1, 1)],
    ] {
        let mut game = Game::new(NavGrid::new(4, 4).unwrap(), Mode::RealTime);
        game.lenient = true;
        for (from, to) in steps {
            let id = game.add(ring[from]);
            game.crowd.place_between(id, ring[from], ring[to], 0.5);
        }
        game.settle(8);
        assert_eq!(game.overlap(), None);
    }
}

#[test]
fn others_go_round_one_that_has_stopped_in_mid_step() {
    let mut game = Game::new(NavGrid::new(12, 2).unwrap(), Mode::RealTime);
    let (behind, ahead) = (
        game.trip(at(0, 0), at(10, 0)),
        game.trip(at(1, 0), at(11, 0)),
    );
    (0..12).for_each(|_| game.tick());
    game.set_speed(ahead, 0.0);
    assert!(game.crowd.progress(ahead) > 0.0);
    game.settle(14);
    assert_eq!(game.state(behind), CrowdState::Arrived);
    game.set_speed(ahead, 0.25);
    game.assert_all_arrive(14);
}

#[test]
fn a_steered_one_is_stopped_by_others_and_they_keep_off_its_corners() {
    each_way(&open(6, 6), |game| {
        let (player, other) = (game.add(at(2, 2)), game.add(at(3, 2)));
        assert!(!game.crowd.hold(player, &[at(2, 2), at(3, 2)]));
        assert_eq!(
            game.crowd.held_cells(player).collect::<Vec<_>>(),
            [at(2, 2)]
        );
        assert!(game.crowd.hold(player, &[at(2, 2), at(2, 3)]));

        game.send(other, at(2, 1));
        game.assert_all_arrive(4);
        assert_eq!(game.walkers[&other].steps, 2);

        game.crowd.place(player, at(2, 3));
        game.send(other, at(2, 2));
        game.assert_all_arrive(2);
    });
}
