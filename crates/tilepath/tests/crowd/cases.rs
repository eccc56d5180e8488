//! The meetings that every game has.

use tilepath::{CrowdState, Link, LinkKind, SearchOptions};

use crate::game::{Game, Mode, at, each_way, open};

const DOOR: &str = "...#.../......./...#...";

#[test]
fn two_swap_tiles() {
    each_way(&open(10, 5), |game| {
        game.trip(at(2, 2), at(7, 2));
        game.trip(at(7, 2), at(2, 2));
        game.trip(at(0, 0), at(1, 0));
        game.trip(at(1, 0), at(0, 0));
        game.assert_all_arrive(9);
    });
}

#[test]
fn one_waits_for_another_to_cross_a_corridor() {
    each_way("...#####.../.........../...#####...", |game| {
        game.trip(at(0, 1), at(10, 1));
        game.trip(at(10, 1), at(0, 1));
        game.assert_all_arrive(22);
    });
}

#[test]
fn fifty_from_each_end_cross_a_corridor() {
    let row = |y| {
        format!(
            "{0}{1}{0}",
            ".".repeat(10),
            if y == 5 { "....." } else { "#####" }
        )
    };
    each_way(&(0..11).map(row).collect::<Vec<_>>().join("/"), |game| {
        for (x, y) in (0..50).map(|index| (index % 5, index / 5)) {
            game.trip(at(x, y), at(24 - x, y));
            game.trip(at(24 - x, y), at(x, y));
        }
        game.assert_all_arrive(600);
    });
}

#[test]
fn a_full_block_is_filled_again_in_another_order() {
    each_way(&open(38, 19), |game| {
        let block = |left| (0..225).map(move |index| at(left + index % 15, 2 + index / 15));
        let mut goals: Vec<_> = block(20).collect();
        fastrand::Rng::with_seed(1).shuffle(&mut goals);
        for (from, to) in block(0).zip(goals) {
            game.trip(from, to);
        }
        game.assert_all_arrive(1000);
    });
}

#[test]
fn an_idle_one_in_a_door_steps_aside_and_returns() {
    each_way(DOOR, |game| {
        let idle = game.add(at(3, 1));
        game.trip(at(0, 1), at(6, 1));
        game.assert_all_arrive(10);
        assert_eq!(
            (game.tile(idle), game.state(idle)),
            (at(3, 1), CrowdState::Idle)
        );
        assert_eq!(game.walkers[&idle].steps, 4);
    });
}

#[test]
fn one_that_holds_a_door_blocks_another_until_it_leaves() {
    each_way(DOOR, |game| {
        let guard = game.add_with(game.settings().with_holds_ground(true), at(3, 1));
        let walker = game.trip(at(0, 1), at(6, 1));
        game.settle(5);
        assert_eq!(
            (game.tile(walker), game.state(walker)),
            (at(2, 1), CrowdState::Blocked { by: guard })
        );
        assert!(
            game.grid
                .find_route(at(0, 1), at(6, 1), &SearchOptions::optimal())
                .found()
        );
        game.send(guard, at(4, 0));
        game.assert_all_arrive(10);
    });
}

#[test]
fn up_to_three_each_way_pass_at_one_niche() {
    for count in 1..=3 {
        each_way("#######.#######/...............", |game| {
            for x in 0..count {
                game.trip(at(x, 0), at(14 - x, 0));
                game.trip(at(14 - x, 0), at(x, 0));
            }
            game.assert_all_arrive(90 * count as u32);
        });
    }
}

#[test]
fn ten_in_a_dead_end_reverse_their_order() {
    each_way(
        ".....##########/.....##########/.............../.....##########/.....##########",
        |game| {
            for x in 5..15 {
                game.trip(at(x, 2), at(19 - x, 2));
            }
            game.assert_all_arrive(250);
        },
    );
}

#[test]
fn three_walk_a_corridor_nose_to_tail() {
    each_way(&open(30, 1), |game| {
        let file = [0, 1, 2].map(|x| game.trip(at(x, 0), at(x + 27, 0)));
        game.run(3);
        for _ in 0..20 * game.ticks_a_step() {
            let before = file.map(|id| game.body(id));
            game.tick();
            for (id, before) in file.into_iter().zip(before) {
                assert_eq!(game.body(id).x - before.x, 1.0 / game.ticks_a_step() as f32);
            }
            assert!(game.body(file[2]).x - game.body(file[0]).x <= 2.5);
        }
        game.assert_all_arrive(6);
    });
}

#[test]
fn a_file_that_crosses_several_tiles_a_tick_flows_too() {
    let mut game = Game::new(tilepath::NavGrid::new(100, 1).unwrap(), Mode::RealTime);
    for x in 0..3 {
        let id = game.trip(at(x, 0), at(x + 97, 0));
        game.set_speed(id, 4.0);
    }
    game.assert_all_arrive(8);
}

#[test]
fn of_two_sent_to_the_middle_one_rests_beside() {
    each_way("...", |game| {
        let ids = [0, 2].map(|x| game.trip(at(x, 0), at(1, 0)));
        game.settle(2);
        assert_eq!(
            ids.map(|id| game.state(id)),
            [CrowdState::Arrived, CrowdState::ArrivedNearby]
        );
        assert_eq!(ids.map(|id| game.tile(id)), [at(1, 0), at(2, 0)]);
    });
}

#[test]
fn many_sent_to_one_tile_rest_round_it() {
    for (count, radius, steps) in [(9, 2, 55), (200, 11, 180)] {
        each_way(&open(44, 26), |game| {
            let ids: Vec<_> = (0..count)
                .map(|index| game.trip(at(index % 10, index / 10), at(30, 13)))
                .collect();
            game.settle(steps);
            assert_eq!(
                ids.iter()
                    .filter(|&&id| game.state(id) == CrowdState::Arrived)
                    .count(),
                1
            );
            for &id in &ids {
                let tile = game.tile(id);
                assert!(
                    (tile.x - 30).pow(2) + (tile.y - 13).pow(2) <= radius * radius,
                    "{}",
                    game.report()
                );
                assert_eq!(game.walkers[&id].arrivals, 1);
            }
            game.run(5);
            assert!(game.crowd.changes().is_empty());
        });
    }
}

#[test]
fn a_leader_passes_its_own_follower() {
    for map in [
        open(14, 9),
        format!(
            "{0}/{1}/{0}",
            ["...########..."; 4].join("/"),
            ".".repeat(14)
        ),
    ] {
        each_way(&map, |game| {
            let (leader, follower) = (game.add(at(4, 4)), game.add(at(7, 4)));
            game.follow(follower, leader);
            game.settle(5);
            assert_eq!(
                (game.tile(follower), game.state(follower)),
                (at(5, 4), CrowdState::ArrivedNearby)
            );
            game.send(leader, at(12, 4));
            game.assert_all_arrive(16);
            assert!(game.body(leader).distance(game.body(follower)) < 1.5);
        });
    }
}

#[test]
fn a_follower_beside_its_leader_takes_no_cheaper_way_round() {
    each_way(&open(9, 1), |game| {
        game.grid.set_weight(at(0, 0), 20.0).unwrap();
        let portal = Link::new("", LinkKind::Portal, [at(8, 0), at(0, 0)]);
        game.grid.add_link(portal).unwrap();
        let (leader, follower) = (game.add(at(0, 0)), game.add(at(1, 0)));
        game.follow(follower, leader);
        game.settle(2);
        assert_eq!(game.state(follower), CrowdState::ArrivedNearby);
        assert_eq!(game.walkers[&follower].steps, 0);
    });
}

#[test]
fn a_follower_rests_at_a_portal_whose_far_end_its_leader_stands_on() {
    each_way("...#...", |game| {
        let portal = Link::new("", LinkKind::Portal, [at(2, 0), at(5, 0)]);
        game.grid.add_link(portal).unwrap();
        let (leader, follower) = (game.add(at(5, 0)), game.add(at(0, 0)));
        game.follow(follower, leader);
        game.settle(20);
        assert_eq!(game.state(follower), CrowdState::ArrivedNearby);
        assert_eq!(
            (game.tile(follower), game.walkers[&leader].steps),
            (at(2, 0), 0)
        );
    });
}

#[test]
fn seven_on_a_ring_with_one_spur_change_their_order() {
    each_way("...#/.#../...#", |game| {
        let ring = [
            at(0, 0),
            at(1, 0),
            at(2, 0),
            at(2, 2),
            at(1, 2),
            at(0, 2),
            at(0, 1),
        ];
        for (from, to) in [3, 1, 6, 0, 4, 2, 5].into_iter().enumerate() {
            game.trip(ring[from], ring[to]);
        }
        game.assert_all_arrive(400);
    });
}

#[test]
fn two_that_cannot_pass_say_so_and_go_on_when_a_niche_opens() {
    each_way("########/........", |game| {
        let [a, b] = [(0, 7), (7, 0)].map(|(from, to)| game.trip(at(from, 0), at(to, 0)));
        game.settle(30);
        assert!(
            game.state(a) == CrowdState::Blocked { by: b }
                || game.state(b) == CrowdState::Blocked { by: a }
        );
        game.grid.set_blocked(at(3, 1), false).unwrap();
        game.assert_all_arrive(30);
    });
}
