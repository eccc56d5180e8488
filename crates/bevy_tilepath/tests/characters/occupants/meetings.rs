//! Characters meeting characters, each case with every kind of pathfinder.

use RouteOutcome::{Found, Partial};

use super::*;

#[test]
fn two_that_target_each_others_tiles_swap() {
    for pathfinder in pathfinders() {
        for (one, other) in [
            (at(1, 2), at(8, 2)),
            (at(4, 2), at(5, 2)),
            (at(3, 1), at(4, 2)),
        ] {
            let mut game = Game::on(NavGrid::new(10, 5).unwrap());
            game.expect_trips(&[(one, other), (other, one)], &pathfinder);
        }
    }
}

#[test]
fn one_side_waits_at_a_corridor_and_all_cross() {
    for pathfinder in pathfinders() {
        let mut game = Game::new("...#####... / ........... / ...#####...");
        game.expect_trips(&[(at(0, 1), at(10, 1)), (at(10, 1), at(0, 1))], &pathfinder);
        Game::on(two_rooms(11, 5)).expect_trips(&crossings(11, 5, 50), &pathfinder);
    }
}

#[test]
fn an_idle_one_in_a_door_steps_aside_and_returns_with_no_second_arrival() {
    for pathfinder in pathfinders() {
        for has_target in [false, true] {
            let mut game = Game::new("...#... / ....... / ...#...");
            let idle = game.occupant(at(3, 1), pathfinder.clone());
            if has_target {
                game.order(idle, at(3, 1));
            }
            game.run(3);
            let state = game.state(idle);
            let who = game.trip(at(0, 1), at(6, 1), &pathfinder);
            game.apart_until(&[idle, who], |game| {
                assert_eq!(game.state(idle), state);
                game.state(who) == PathState::Arrived
            });
            game.settle(&[idle, who]);
            game.expect_arrived(who, at(6, 1));
            assert_eq!(game.position(idle), centre(at(3, 1)));
            assert_eq!(game.arrivals(idle).len(), usize::from(has_target));
        }
    }
}

#[test]
fn one_that_holds_a_door_blocks_another_until_it_leaves() {
    let leaves: [fn(&mut Game, Entity); 4] = [
        |game, guard| game.order(guard, at(6, 0)),
        |game, guard| game.get_mut::<Occupant>(guard).holds_ground = false,
        |game, guard| _ = game.entity(guard).remove::<Occupant>(),
        |game, guard| {
            _ = game
                .entity(guard)
                .insert(bevy::ecs::entity_disabling::Disabled)
        },
    ];
    for pathfinder in pathfinders() {
        for leave in leaves {
            let mut game = Game::new("...#... / ....... / ...#...");
            let guard = game.occupant(at(3, 1), Occupant::default().with_holds_ground(true));
            let who = game.trip(at(0, 1), at(6, 1), &pathfinder);
            game.settle(&[guard, who]);
            game.run(300);
            assert_eq!(
                (game.state(who), game.velocity(who)),
                (PathState::Blocked, Vec2::ZERO)
            );
            let blocks = game
                .heard::<PathBlocked>()
                .iter()
                .map(|event| (event.entity, event.blocker));
            assert_eq!(blocks.collect::<Vec<_>>(), [(who, guard)]);
            assert_eq!(game.position(guard), centre(at(3, 1)));
            // It is no edit of the map.
            assert!(
                game.grid()
                    .find_route(at(0, 1), at(6, 1), &pathfinder.options)
                    .found()
            );
            leave(&mut game, guard);
            game.until(|game| game.state(who) == PathState::Arrived);
            game.expect_arrived(who, at(6, 1));
            assert_eq!(game.arrivals(who), [Found]);
        }
    }
}

#[test]
fn up_to_three_each_way_pass_at_one_niche() {
    for pathfinder in pathfinders() {
        for each_way in 1..=3 {
            let mut game = Game::new("######.###### / .............");
            let ways = |x| [(at(x, 0), at(10 + x, 0)), (at(12 - x, 0), at(2 - x, 0))];
            game.expect_trips(
                &(0..each_way).flat_map(ways).collect::<Vec<_>>(),
                &pathfinder,
            );
        }
    }
}

#[test]
fn ten_in_a_dead_end_reverse_their_order() {
    for pathfinder in pathfinders() {
        let wall = ".....##########";
        let mut game = Game::new(&[wall, wall, "...............", wall, wall].join("/"));
        let trips: Vec<_> = (0..10).map(|x| (at(5 + x, 2), at(14 - x, 2))).collect();
        game.expect_trips(&trips, &pathfinder);
    }
}

#[test]
fn a_file_walks_nose_to_tail_with_no_stutter() {
    for pathfinder in pathfinders() {
        let mut game = Game::on(NavGrid::new(30, 1).unwrap());
        let file = [0, 1, 2].map(|x| game.trip(at(x, 0), at(27 + x, 0), &pathfinder));
        for who in file {
            game.entity(who).insert(MovingBehaviour::default());
        }
        game.apart_until(&file, |game| game.tile(file[0]).x == 3);
        game.apart_until(&file, |game| {
            for who in file {
                assert!(game.velocity(who).x > 99.9, "{}", game.velocity(who));
                assert_eq!(game.state(who), PathState::Walking);
            }
            assert!(game.position(file[2]).x - game.position(file[0]).x < 2.7 * TILE);
            game.tile(file[2]).x == 28
        });
    }
}

#[test]
fn of_two_sent_to_one_tile_one_gets_it_and_the_other_rests_beside() {
    for pathfinder in pathfinders() {
        let mut game = Game::new("...");
        let mut pair = [0, 2].map(|x| game.trip(at(x, 0), at(1, 0), &pathfinder));
        game.settle(&pair);
        pair.sort_by_key(|&who| game.tile(who) != at(1, 0));
        game.expect_arrived(pair[0], at(1, 0));
        assert_eq!(pair.map(|who| game.arrivals(who)), [[Found], [Partial]]);
    }
}

#[test]
fn a_crowd_sent_to_one_tile_rests_round_it_and_stays_at_rest() {
    for pathfinder in pathfinders() {
        for (count, radius) in [(9, 2.1), (200, 11.5)] {
            let mut game = Game::on(NavGrid::new(44, 24).unwrap());
            let goal = at(30, 12);
            let send = |index| game.trip(at(index / 20, index % 20), goal, &pathfinder);
            let crowd: Vec<_> = (0..count).map(send).collect();
            game.settle(&crowd);
            let places: Vec<_> = crowd.iter().map(|&who| game.position(who)).collect();
            // An edit that opens a cell makes those with partial routes search again.
            game.block(at(0, 23), true);
            game.run(2);
            game.block(at(0, 23), false);
            game.run(60);
            for (&who, place) in crowd.iter().zip(places) {
                assert_eq!(
                    (game.position(who), game.state(who)),
                    (place, PathState::Arrived)
                );
                assert!(place.distance(centre(goal)) <= radius * TILE, "{place}");
                let outcome = if place == centre(goal) {
                    Found
                } else {
                    Partial
                };
                assert_eq!(game.arrivals(who), [outcome]);
            }
            assert!(crowd.iter().any(|&who| game.tile(who) == goal));
        }
    }
}

#[test]
fn a_leader_is_sent_past_its_own_follower() {
    for pathfinder in pathfinders() {
        let mut game = Game::on(NavGrid::new(14, 9).unwrap());
        let leader = game.occupant(at(2, 4), pathfinder.clone());
        let follower = game.occupant(at(6, 4), (TargetPos::entity(leader), pathfinder.clone()));
        for goal in [at(12, 4), at(1, 4), at(7, 0), at(7, 8), at(7, 7)] {
            game.settle(&[leader, follower]);
            game.order(leader, goal);
            game.settle(&[leader, follower]);
            game.expect_arrived(leader, goal);
            assert!(game.least_gap(&[leader, follower]) < 1.5);
            assert_eq!(game.state(follower), PathState::Arrived);
        }
    }
}

#[test]
fn those_put_on_one_tile_spread_out() {
    let mut game = Game::on(NavGrid::new(7, 7).unwrap());
    let crowd: Vec<_> = (0..9).map(|_| game.occupant(at(3, 3), ())).collect();
    game.put(crowd[0], centre(at(3, 3)) + Vec2::new(3.0, 5.0));
    game.run(200);
    assert_eq!(game.least_gap(&crowd), 1.0);
    for who in crowd {
        assert_eq!(game.position(who), centre(game.tile(who)));
    }
}

#[test]
fn when_its_blocker_goes_it_learns_of_the_next() {
    let mut game = Game::new("..........");
    let guard = Occupant::default().with_holds_ground(true);
    let guards = [3, 8].map(|x| game.occupant(at(x, 0), guard));
    let walker = game.trip(at(0, 0), at(9, 0), &Pathfinder::optimal());
    for guard in guards {
        game.settle(&[walker]);
        assert_eq!(game.state(walker), PathState::Blocked);
        game.entity(guard).despawn();
    }
    game.settle(&[walker]);
    game.expect_arrived(walker, at(9, 0));
    let blockers = game.heard::<PathBlocked>().iter().map(|it| it.blocker);
    assert_eq!(blockers.collect::<Vec<_>>(), guards);
}
