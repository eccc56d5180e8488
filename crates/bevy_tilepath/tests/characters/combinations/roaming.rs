//! Fleeing and wandering.

use RouteOutcome::{Found, Partial};

use super::*;
use crate::discs::field;

test_each!(a_hare_takes_the_longer_way_that_keeps_clear_of_the_wolf);
fn a_hare_takes_the_longer_way_that_keeps_clear_of_the_wolf(body: Body) {
    let mut game = game(
        "...............###########/\
         ##############.###########/\
         ##########.....###########/\
         ##########.###############/\
         ##########................",
    );
    let wolf = game.spawn(standing_on(at(14, 0)));
    let hare = game.body(body, at(12, 0), TargetPos::within(wolf, 8.0..));
    game.watch(LONG, |game| assert!(game.apart(hare, wolf) > 1.8));
    assert_eq!(game.ends(hare), [(Found, at(7, 4))]);
}

test_each!(a_cornered_hare_does_not_run_through_the_wolf);
fn a_cornered_hare_does_not_run_through_the_wolf(body: Body) {
    let mut game = field(20, 1);
    let wolf = game.spawn(standing_on(at(4, 0)));
    let hare = game.body(body, at(2, 0), TargetPos::within(wolf, 8.0..));
    game.run(LONG);
    assert_eq!(game.ends(hare), [(Partial, at(0, 0))]);
}

test_each!(a_hare_slips_past_the_wolf_where_there_is_room);
fn a_hare_slips_past_the_wolf_where_there_is_room(body: Body) {
    let mut game = field(20, 4);
    let wolf = game.spawn(standing_on(at(4, 0)));
    let hare = game.body(body, at(0, 0), TargetPos::within(wolf, 8.0..));
    game.watch(LONG, |game| {
        assert!(game.apart(hare, wolf) > 1.3, "{}", game.apart(hare, wolf))
    });
    assert_eq!(game.ends(hare)[0].0, Found);
}

test_each!(a_wanderer_keeps_to_its_home_and_rests_between_walks);
fn a_wanderer_keeps_to_its_home_and_rests_between_walks(body: Body) {
    let (mut game, home) = (field(60, 60), at(30, 30));
    let order = TargetPos::wander(4.0, 7)
        .with_home(home)
        .looping()
        .with_rest(0.5);
    let who = game.body(body, at(10, 30), order);
    game.until(|game| game.state(who) == PathState::Resting);
    let mut states = Vec::new();
    game.watch(3000, |game| {
        assert!(game.position(who).distance(centre(home)) <= 4.01 * TILE);
        assert!(game.state(who) != PathState::Resting || game.velocity(who) == Vec2::ZERO);
        states.push(game.state(who));
    });
    let rests: Vec<_> = states
        .chunk_by(PathState::eq)
        .filter(|run| run[0] == PathState::Resting)
        .map(<[_]>::len)
        .collect();
    assert!(
        rests.len() > 20 && rests[1..rests.len() - 1].iter().all(|&ticks| ticks == 32),
        "{rests:?}"
    );
    let mut tiles: Vec<_> = game
        .heard::<WaypointReached>()
        .iter()
        .map(|reached| reached.tile)
        .collect();
    assert!(tiles.len().abs_diff(rests.len()) <= 1);
    tiles.sort_unstable();
    tiles.dedup();
    assert!(tiles.len() > 12 && game.ends(who).is_empty());
}

test_each!(a_wanderer_that_is_cut_off_from_its_home_waits_for_a_way);
fn a_wanderer_that_is_cut_off_from_its_home_waits_for_a_way(body: Body) {
    let mut game = game("...#....");
    let who = game.body(
        body,
        at(0, 0),
        TargetPos::wander(1.0, 7).with_home(at(7, 0)),
    );
    game.run(10);
    assert_eq!(
        game.state(who),
        PathState::NoRoute(RouteOutcome::Unreachable)
    );
    game.grid_mut().set_tile(at(3, 0), 0, Some('.')).unwrap();
    game.run(200);
    assert!(matches!(game.ends(who)[..], [(Found, tile)] if tile.x >= 6));
}
