//! Crowds with endless orders.

use fastrand::Rng;

use super::*;

const COLONY: &str = "
    .....#.....#..... /
    .....#.....#..... /
    ................. /
    .....#.....#..... /
    ##.#####.#####.## /
    ##.#####.#####.## /
    .....#.....#..... /
    ................. /
    .....#.....#..... /
    .....#.....#.....";

/// Runs haulers that are each sent on as they arrive, and returns the trips of each.
fn haul(are_occupants: bool, budget: u32) -> Vec<usize> {
    let (mut game, mut rng) = (Game::new(COLONY), Rng::with_seed(1));
    game.app.insert_resource(SearchBudget::new(budget));
    let tiles = (0..170).map(|index| at(index % 17, index / 17));
    let mut open: Vec<_> = tiles
        .filter(|&tile| game.grid().is_walkable(tile))
        .collect();
    rng.shuffle(&mut open);
    let crowd: Vec<_> = (0..12)
        .map(|index| game.trip(open[index], open[index + 12], &Pathfinder::optimal()))
        .collect();
    for &who in crowd.iter().filter(|_| !are_occupants) {
        game.entity(who).remove::<Occupant>();
    }
    for _ in 0..1200 {
        game.run_apart(if are_occupants { &crowd } else { &[] }, 1);
        for &who in &crowd {
            if game.state(who) == PathState::Arrived {
                game.order(who, open[rng.usize(..open.len())]);
            }
        }
    }
    crowd.iter().map(|&who| game.arrivals(who).len()).collect()
}

#[test]
fn haulers_make_most_of_the_trips_of_ghosts_and_none_starves_even_on_a_small_budget() {
    let ghosts: usize = haul(false, 10_000).iter().sum();
    for budget in [10_000, 200] {
        let trips = haul(true, budget);
        assert!(
            trips.iter().sum::<usize>() * 10 >= ghosts * 6,
            "{trips:?} against {ghosts}"
        );
        assert!(
            trips.iter().all(|&own| own * 3 * trips.len() >= ghosts),
            "{trips:?}"
        );
    }
}

#[test]
fn a_pack_chases_a_runner_and_gathers_round_it() {
    let mut game = Game::on(NavGrid::new(24, 12).unwrap());
    let prey = game.occupant(at(8, 6), Pathfinder::optimal());
    let chase = (TargetPos::entity(prey), Pathfinder::optimal());
    let mut crowd: Vec<_> = (0..12)
        .map(|y| game.occupant(at(0, y), chase.clone()))
        .collect();
    crowd.push(prey);
    for goal in [at(20, 2), at(20, 9), at(3, 5)] {
        game.order(prey, goal);
        game.settle(&crowd);
        game.expect_arrived(prey, goal);
        assert!(
            crowd
                .iter()
                .all(|&who| game.position(who).distance(centre(goal)) < 4.3 * TILE)
        );
    }
}
