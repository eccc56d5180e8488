//! A saved world with edges and a chunk. Every later release must load it whole, and walk it to the same ends.

use super::*;
use crate::saving::load_fixture;

#[test]
fn a_saved_world_with_edges_and_a_chunk_loads_whole_and_walks_to_the_same_ends() {
    let (mut game, named) = load_fixture(include_str!("../../fixtures/saves_2/edges.ron"));
    let options = SearchOptions::optimal().with_keys(["brass"]);
    let weight = |from, to| game.grid().step_weight(from, to, &options);
    assert_eq!(weight(at(3, 0), at(2, 0)), Some(2.5));
    assert_eq!(weight(at(2, 1), at(3, 1)), None);
    assert_eq!(weight(at(2, 2), at(3, 2)), Some(1.0));
    assert_eq!(weight(at(3, 2), at(2, 2)), None);
    assert_eq!(weight(at(4, 0), at(5, 0)), None);
    assert!(game.grid().is_walkable(at(-4, -1)) && !game.grid().is_walkable(at(0, -1)));

    let walkers = [named["down the ledge"], named["through the door"]];
    let mut last = walkers.map(|who| game.tile(who));
    game.until(|game| {
        for (&who, last) in walkers.iter().zip(&mut last) {
            game.expect_legal_move(who, std::mem::replace(last, game.tile(who)));
        }
        walkers
            .iter()
            .all(|&who| game.state(who) == PathState::Arrived)
    });
    game.expect_arrived(walkers[0], at(5, 0));
    game.expect_arrived(walkers[1], at(-4, -1));

    let shut_out = named["shut out"];
    assert_eq!(
        game.state(shut_out),
        PathState::NoRoute(RouteOutcome::Unreachable)
    );
    game.grid_mut().clear_edge(at(2, 1), at(3, 1)).unwrap();
    game.until(|game| game.state(shut_out) == PathState::Arrived);
    game.expect_arrived(shut_out, at(0, 0));
}
