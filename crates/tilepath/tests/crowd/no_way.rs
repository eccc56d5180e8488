//! Jams with no way through for some: they must come to rest, and hold up nobody else.

use tilepath::{CrowdAgent, CrowdAgentId, CrowdState, NavGrid, NavPos, SearchOptions};

use crate::game::{Game, Mode, at};

fn game_on(map: &str) -> Game {
    let grid = NavGrid::from_ascii(&map.replace('/', "\n")).unwrap();
    let mut game = Game::new(grid, Mode::Turns);
    game.options = SearchOptions::optimal().with_diagonals(false);
    game
}

fn add_big(game: &mut Game, team: Option<u32>, tile: NavPos) -> CrowdAgentId {
    let settings = CrowdAgent::new(game.options.clone().with_size(2));
    game.add_with(settings.with_team(team), tile)
}

fn is_blocked(game: &Game, id: CrowdAgentId) -> bool {
    matches!(game.state(id), CrowdState::Blocked { .. })
}

#[test]
fn one_does_not_give_up_its_goal_for_another_that_has_no_way() {
    for priority in [-1, 0, 1] {
        let mut game = game_on(".###/...#/...#/#..#");
        let small = game.add_with(game.settings().with_priority(priority), at(1, 0));
        let big = add_big(&mut game, None, at(1, 1));
        game.send(small, at(0, 3));
        game.send(big, at(0, 1));
        game.settle(300);
        assert_eq!(game.state(big), CrowdState::Arrived, "{}", game.report());
        assert!(is_blocked(&game, small));
    }
}

#[test]
fn a_blocked_leader_and_its_follower_come_to_rest() {
    for delay in 0..40 {
        let mut game = game_on("#.../..../#.##/#..#");
        add_big(&mut game, Some(2), at(2, 2));
        let leader = game.add_with(game.settings().with_team(Some(2)), at(1, 3));
        let follower = game.add_with(game.settings().with_team(Some(1)), at(1, 2));
        game.send(leader, at(3, 3));
        game.run(delay);
        game.follow(follower, leader);
        game.settle(1000);
        assert!(is_blocked(&game, leader), "{}", game.report());
    }
}

/// Each move that the eastern agent causes makes the western one, which is already blocked, look again.
#[test]
fn the_searches_of_a_blocked_agent_do_not_starve_those_of_another() {
    let mut game = game_on("##.../.....");
    let east = game.add_with(game.settings().with_team(2), at(4, 0));
    add_big(&mut game, None, at(2, 0));
    let west = game.trip(at(1, 0), at(4, 1));
    game.run(20);
    game.send(east, at(0, 0));
    game.settle(400);
    assert!(
        is_blocked(&game, east) && is_blocked(&game, west),
        "{}",
        game.report()
    );
}
