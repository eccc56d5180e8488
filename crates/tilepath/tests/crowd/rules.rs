//! Priorities, layers, teams, footprints, links and the budget.

use tilepath::{CrowdAgent, CrowdState, Link, LinkKind, NavGrid, SearchOptions};

use crate::game::{Game, Mode, at, each_way, open};

const CORRIDOR: &str = "...#####.../.........../...#####...";

#[test]
fn the_higher_priority_goes_first() {
    for winner in 0..2 {
        each_way(CORRIDOR, |game| {
            let ids = [(0, 10), (10, 0)].map(|(from, to)| game.trip(at(from, 1), at(to, 1)));
            game.change(ids[winner], |settings| settings.with_priority(1));
            game.assert_all_arrive(25);
            assert_eq!(game.walkers[&ids[winner]].steps, 10);
        });
    }
}

#[test]
fn agents_that_share_no_layer_pass_through_each_other() {
    each_way(".....", |game| {
        game.trip(at(0, 0), at(4, 0));
        let bird = game.add_with(game.settings().with_layers(2), at(4, 0));
        game.send(bird, at(0, 0));
        game.assert_all_arrive(5);
    });
}

#[test]
fn only_its_own_team_nudges_an_agent() {
    each_way(CORRIDOR, |game| {
        let guard = game.add_with(game.settings().with_team(1), at(5, 1));
        let walker = game.trip(at(0, 1), at(10, 1));
        game.settle(8);
        assert_eq!(game.state(walker), CrowdState::Blocked { by: guard });
        game.change(walker, |settings| settings.with_team(1));
        game.assert_all_arrive(15);
        assert_eq!(game.tile(guard), at(5, 1));
    });
}

#[test]
fn one_that_has_arrived_makes_way_and_does_not_arrive_again() {
    each_way(CORRIDOR, |game| {
        let first = game.trip(at(4, 1), at(5, 1));
        game.settle(3);
        game.trip(at(0, 1), at(10, 1));
        game.assert_all_arrive(20);
        assert!(game.walkers[&first].steps > 1);
        assert_eq!(game.walkers[&first].arrivals, 1);
    });
}

#[test]
fn an_idle_one_gives_up_its_tile_to_one_that_is_sent_there() {
    each_way(&open(7, 3), |game| {
        let (idle, walker) = (game.add(at(5, 1)), game.trip(at(0, 1), at(5, 1)));
        game.assert_all_arrive(8);
        assert!(game.body(idle).distance(game.body(walker)) < 1.5);
    });
}

#[test]
fn a_long_way_round_is_taken_only_after_a_wait() {
    let wall = vec![".#."; 24].join("/");
    for leaves in [true, false] {
        each_way(&format!(".../{wall}/..."), |game| {
            let guard = game.add_with(game.settings().with_holds_ground(true), at(1, 0));
            let walker = game.trip(at(0, 0), at(2, 0));
            game.run(5);
            assert_eq!(
                (game.state(walker), game.walkers[&walker].steps),
                (CrowdState::Waiting, 0)
            );
            if leaves {
                game.remove(guard);
            }
            game.assert_all_arrive(if leaves { 4 } else { 70 });
        });
    }
}

#[test]
fn all_who_queue_behind_a_blocked_one_come_to_rest() {
    each_way(&open(12, 1), |game| {
        let guard = game.add_with(game.settings().with_holds_ground(true), at(7, 0));
        let ids = [0, 1, 2, 3].map(|x| game.trip(at(x, 0), at(x + 8, 0)));
        game.settle(12);
        assert_eq!(
            ids.map(|id| game.state(id)),
            [CrowdState::Blocked { by: guard }; 4]
        );
        game.remove(guard);
        game.assert_all_arrive(12);
    });
}

#[test]
fn a_big_agent_makes_its_way_through_small_ones_and_past_another() {
    each_way(
        "......####....../................/................/......####......",
        |game| {
            let big = CrowdAgent::new(game.options.clone().with_size(2));
            let idle = [at(7, 1), at(7, 2), at(8, 2)].map(|tile| (game.add(tile), tile));
            for (from, to) in [(0, 14), (14, 0)] {
                let id = game.add_with(big.clone(), at(from, 1));
                game.send(id, at(to, 1));
            }
            game.assert_all_arrive(120);
            assert!(
                idle.into_iter().all(|(id, home)| game.tile(id) == home),
                "{}",
                game.report()
            );
        },
    );
}

#[test]
fn files_pass_each_other_through_a_portal() {
    each_way("....#..../....#..../....#....", |game| {
        game.grid
            .add_link(Link::new("", LinkKind::Portal, [at(3, 1), at(5, 1)]))
            .unwrap();
        for y in 0..3 {
            game.trip(at(0, y), at(8, y));
            game.trip(at(8, y), at(0, y));
        }
        game.assert_all_arrive(40);
    });
}

#[test]
fn a_fast_one_overtakes_a_slow_one() {
    for diagonals in [false, true] {
        let mut game = Game::new(NavGrid::new(40, 3).unwrap(), Mode::RealTime);
        game.options = SearchOptions::optimal().with_diagonals(diagonals);
        let (slow, fast) = (
            game.trip(at(3, 1), at(38, 1)),
            game.trip(at(0, 1), at(39, 1)),
        );
        game.set_speed(slow, 0.05);
        game.run(48);
        assert_eq!(game.state(fast), CrowdState::Arrived);
    }
}

#[test]
fn free_steps_need_no_budget_and_the_least_budget_clears_a_jam() {
    let mut game = Game::new(
        NavGrid::from_ascii("####.####\n.........").unwrap(),
        Mode::RealTime,
    );
    game.budget = 0;
    game.trip(at(4, 1), at(0, 0));
    game.assert_all_arrive(6);

    game.budget = 1;
    game.send(game.ids()[0], at(8, 0));
    game.trip(at(8, 0), at(0, 0));
    game.trip(at(7, 0), at(1, 0));
    game.assert_all_arrive(2000);
}

#[test]
fn a_route_is_joined_from_a_few_tiles_away() {
    let mut game = Game::new(NavGrid::new(20, 8).unwrap(), Mode::RealTime);
    let id = game.trip(at(0, 0), at(0, 7));
    let route = game.route(id, at(19, 0));
    game.run(3);
    game.tick();
    game.crowd.set_route(id, route.tiles(), route.link_steps());
    game.settle(23);
    assert_eq!(
        (game.tile(id), game.state(id)),
        (at(19, 0), CrowdState::Arrived)
    );
}
