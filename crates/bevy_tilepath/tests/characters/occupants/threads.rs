//! A crowd moves the same on any number of threads.

use std::hash::{DefaultHasher, Hash, Hasher};

use super::*;
use crate::threads::expect_same_on_any_threads;

#[test]
fn any_number_of_threads_gives_the_same_moves() {
    let test = "occupants::threads::any_number_of_threads_gives_the_same_moves";
    expect_same_on_any_threads(test, || {
        let mut game = Game::on(two_rooms(24, 1));
        game.app.insert_resource(SearchBudget::new(200_000));
        log::set_max_level(log::LevelFilter::Trace);
        // They start near enough to the door to jam it.
        let nearer = |tile: NavPos| at(tile.x + if tile.x < 24 { 14 } else { -14 }, tile.y);
        let trips = crossings(24, 1, 96).into_iter().zip(0..);
        let mut pathfinders = pathfinders();
        // Only long searches are spread over threads.
        pathfinders[0].options = (pathfinders[0].options.clone()).with_heuristic(Heuristic::None);
        let crowd: Vec<_> = trips
            .map(|((from, to), index)| game.trip(nearer(from), to, &pathfinders[index % 3]))
            .collect();
        let (mut hasher, mut waits) = (DefaultHasher::new(), 0);
        for _ in 0..70 {
            game.run_apart(&crowd, 1);
            for &who in &crowd {
                let position = game.position(who).to_array().map(f32::to_bits);
                (position, game.state(who), game.get::<Path>(who).remaining()).hash(&mut hasher);
                waits += usize::from(game.state(who) == PathState::Waiting);
            }
        }
        assert!(waits > 1000, "only {waits} waits");
        format!("{} with {waits} waits", hasher.finish())
    });
}
