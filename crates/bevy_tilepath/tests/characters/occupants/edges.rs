//! Occupants among thin walls and ledges.

use super::*;

#[test]
fn crowds_cross_by_the_one_door_in_a_thin_wall() {
    for pathfinder in pathfinders() {
        let mut game = Game::on(two_rooms(5, 0));
        game.fence(4, [0, 1, 3, 4], NavEdge::wall());
        game.expect_trips(&crossings(5, 0, 5), &pathfinder);
    }
}

#[test]
fn turnstiles_part_two_crowds() {
    for pathfinder in pathfinders() {
        let mut game = Game::on(two_rooms(5, 0));
        game.fence(4, [0, 2, 4], NavEdge::wall());
        game.fence(4, [1], NavEdge::one_way());
        game.fence(4, [3], NavEdge::one_way().reversed());
        game.expect_trips(&crossings(5, 0, 5), &pathfinder);
    }
}

#[test]
fn those_sent_to_one_tile_rest_on_its_side_of_a_wall() {
    let mut game = Game::on(NavGrid::new(8, 8).unwrap());
    game.fence(3, 1..8, NavEdge::wall());
    let crowd = [0, 1, 2, 3, 4, 5].map(|y| game.trip(at(0, y), at(4, 6), &Pathfinder::optimal()));
    game.settle(&crowd);
    for who in crowd {
        assert!(game.tile(who).x >= 4, "{}", game.tile(who));
    }
}

#[test]
fn those_put_on_one_tile_spread_out_within_their_pen() {
    let mut game = Game::on(NavGrid::new(3, 4).unwrap());
    game.fence(0, 0..4, NavEdge::wall());
    game.fence(1, 0..4, NavEdge::wall());
    let crowd = [(); 4].map(|()| game.occupant(at(1, 1), ()));
    game.run(100);
    let mut tiles = crowd.map(|who| game.tile(who));
    tiles.sort();
    assert_eq!(tiles, [0, 1, 2, 3].map(|y| at(1, y)));
}

/// A corridor with a niche at its far end, and below it a strip that ledges lead down to.
fn cliff_path() -> Game {
    let mut game = Game::new("#####.# / ....... / .......");
    for x in 0..7 {
        game.set_edge(at(x, 1), at(x, 0), NavEdge::one_way());
    }
    game
}

#[test]
fn two_pass_by_a_niche_and_not_by_a_ledge_with_no_way_back() {
    for pathfinder in pathfinders() {
        let trips = [(at(0, 1), at(6, 1)), (at(6, 1), at(0, 1))];
        cliff_path().expect_trips(&trips, &pathfinder);
    }
}

#[test]
fn an_idle_one_is_not_nudged_down_a_ledge_with_no_way_back() {
    for pathfinder in pathfinders() {
        let mut game = cliff_path();
        let crowd = [
            game.occupant(at(3, 1), ()),
            game.trip(at(0, 1), at(6, 1), &pathfinder),
        ];
        game.settle(&crowd);
        assert_eq!(crowd.map(|who| game.tile(who)), [at(3, 1), at(6, 1)]);
    }
}

#[test]
fn one_that_is_steered_against_a_wall_stays_on_its_side_when_it_is_let_go() {
    let mut game = Game::new(".... / ....");
    game.fence(1, [0], NavEdge::wall());
    let who = game.occupant(at(0, 0), ());
    game.get_mut::<MovingBehaviour>(who).seek(centre(at(3, 0)));
    game.run(30);
    game.get_mut::<MovingBehaviour>(who).stop();
    game.order(who, at(3, 0));
    let mut last = at(1, 0);
    game.until(|game| {
        game.expect_legal_move(who, std::mem::replace(&mut last, game.tile(who)));
        game.state(who) == PathState::Arrived
    });
}
