//! What a tick of walking occupants costs, beside one of plain walkers.

use bevy::prelude::*;
use bevy_tilepath::prelude::*;
use fastrand::Rng;

use super::Bench;
use super::budget::large_map;
use crate::Result;
use crate::game::{Game, pace, quantile};
use crate::maps::Map;
use crate::measure::{timed, weighed};
use crate::report::{Table, Target};

/// Ticks in a row for one app. All of them end before all but the shortest walks do.
const TICKS: usize = 60;
const ROUNDS: usize = 8;
const NOTE: &str = "The time of the whole of `FixedUpdate` on one thread: the median of eight interleaved medians of 60 \
    ticks. Characters cross a 1024×1024 map between random tiles at 10 to 30 ticks a step, under the default budget.";

pub fn run(bench: &Bench) -> Result<Table> {
    let (map, places) = large_map(bench);
    let mut table = Table::default();
    table.note(NOTE);
    for count in [1000, 10_000] {
        table.column(&count.to_string());
        let places = &places[..2 * count];
        let (plain, plain_bytes) = weighed(|| walkers(&map, places, ()));
        let (occupants, bytes) = weighed(|| walkers(&map, places, Occupant::default()));
        let mut games = [plain?, occupants?];
        let (mut medians, mut longest) = ([vec![], vec![]], [0.0_f64; 2]);
        for _ in 0..ROUNDS {
            for (index, game) in games.iter_mut().enumerate() {
                let mut ticks: Vec<_> = (0..TICKS).map(|_| timed(|| game.tick()).1).collect();
                medians[index].push(quantile(&mut ticks, 0.5));
                longest[index] = longest[index].max(quantile(&mut ticks, 1.0));
            }
        }
        let [plain, occupants] = medians.map(|mut all| quantile(&mut all, 0.5));
        let walking = games[1].count(|status| status.state() == PathState::Walking);
        table.count("occupants walking at the end", walking);
        table.figure("plain walkers: µs", plain);
        table.figure("occupants: µs", occupants);
        table.figure("occupants: longest tick, µs", longest[1]);
        if count == 10_000 {
            table.judged("occupants / plain", occupants / plain, Target::AtMost(6.0));
        }
        let extra = (bytes - plain_bytes) / count as f64;
        table.judged("bytes that an occupant adds", extra, Target::AtMost(3000.0));
    }
    super::discs::heap(&mut table, "on one tile", Occupant::default())?;
    Ok(table)
}

/// Characters that are all under way, on a map that has been prepared.
fn walkers(map: &Map, places: &[NavPos], with: impl Bundle + Clone) -> Result<Game> {
    let (mut game, mut rng) = (
        Game::on(super::prepared(map.grid()?)).in_line(),
        Rng::with_seed(3),
    );
    game.0.insert_resource(SearchBudget::new(u32::MAX));
    for pair in places.chunks_exact(2) {
        let walker = (Pathfinder::optimal(), pace(rng.u8(10..=30)), with.clone());
        game.send(pair[0], pair[1], walker);
    }
    game.tick();
    while game.count(PathStatus::is_searching) > 0 {
        game.tick();
    }
    game.0.insert_resource(SearchBudget::default());
    for _ in 0..TICKS {
        game.tick();
    }
    Ok(game)
}
