//! Edits of the map under agents that are on their way.

use tilepath::{CrowdState, Link, LinkKind, NavGrid};

use crate::game::{Game, Mode, at, each_way, open};

#[test]
fn a_wall_on_a_begun_step_turns_a_whole_file_round() {
    let mut game = Game::new(NavGrid::new(12, 1).unwrap(), Mode::RealTime);
    let file = [0, 1, 2].map(|x| game.trip(at(x, 0), at(x + 9, 0)));
    (0..12).for_each(|_| game.tick());
    assert!(file.iter().all(|&id| game.crowd.progress(id) > 0.0));
    let before = file.map(|id| game.tile(id));
    game.grid.set_blocked(at(before[2].x + 1, 0), true).unwrap();

    game.crowd.update(&game.grid, 0);
    assert_eq!(
        game.crowd
            .changes()
            .iter()
            .filter(|change| change.revoked())
            .count(),
        3
    );
    assert_eq!(game.state(file[2]), CrowdState::NoRoute);
    game.settle(4);
    assert_eq!(file.map(|id| game.tile(id)), before);
}

#[test]
fn an_agent_goes_round_a_new_wall() {
    each_way(&open(12, 3), |game| {
        game.trip(at(0, 1), at(11, 1));
        game.run(2);
        game.grid.set_blocked(at(6, 1), true).unwrap();
        game.assert_all_arrive(13);
    });
}

#[test]
fn one_that_was_sent_where_no_route_leads_sets_out_when_one_opens() {
    let mut game = Game::new(NavGrid::from_ascii("..#..").unwrap(), Mode::Turns);
    let id = game.trip(at(0, 0), at(4, 0));
    game.settle(1);
    assert_eq!(game.state(id), CrowdState::NoRoute);
    game.grid.set_blocked(at(2, 0), false).unwrap();
    game.assert_all_arrive(5);
}

#[test]
fn a_blocked_one_takes_a_new_door() {
    each_way("...#.../......./...#...", |game| {
        game.add_with(game.settings().with_holds_ground(true), at(3, 1));
        game.trip(at(0, 1), at(6, 1));
        game.settle(5);
        game.grid.set_blocked(at(3, 0), false).unwrap();
        game.assert_all_arrive(9);
    });
}

#[test]
fn a_nudged_one_whose_tile_is_built_over_rests_where_it_is() {
    each_way("...#.../......./...#...", |game| {
        let (idle, walker) = (game.add(at(3, 1)), game.trip(at(0, 1), at(6, 1)));
        while game.tile(walker).x < 4 {
            game.tick();
        }
        game.grid.set_blocked(at(3, 1), true).unwrap();
        game.assert_all_arrive(8);
        assert!(game.tile(idle).x > 3 && game.state(idle) == CrowdState::Idle);
    });
}

#[test]
fn an_agent_takes_a_new_portal_and_gives_up_on_one_that_is_removed() {
    let mut game = Game::new(NavGrid::from_ascii("....#..").unwrap(), Mode::Turns);
    let portal = Link::new("Gate", LinkKind::Portal, [at(3, 0), at(5, 0)]);
    let id = game.trip(at(0, 0), at(6, 0));
    game.settle(1);
    game.grid.add_link(portal.clone()).unwrap();
    game.run(2);
    assert!(game.tile(id).x > 0);
    game.grid.remove_link("Gate").unwrap();
    game.settle(5);
    assert!(game.state(id) == CrowdState::NoRoute && game.tile(id).x < 4);
    game.grid.add_link(portal).unwrap();
    game.assert_all_arrive(6);
}
