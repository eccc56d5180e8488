//! Characters with `Avoidance`: what a tick costs, and how soon they clear a door.

use bevy::prelude::*;
use bevy_tilepath::prelude::*;
use fastrand::Rng;

use super::Bench;
use crate::Result;
use crate::game::{Game, TILE, quantile};
use crate::maps::crowds::Instance;
use crate::maps::rectangle;
use crate::measure::timed;
use crate::motion::{Score, Watched};
use crate::peers::Dodgy;
use crate::report::{Table, Target};

const RADIUS: f32 = 0.35 * TILE;
const SPEED: f32 = 100.0;
const TICKS: usize = 30;
const ROUNDS: usize = 8;
/// Every walk is at least this many tiles, and so outlasts the rounds.
const TRIP: i32 = 40;
/// `dodgy_2d` looks as far as we do, or half a second ahead as its own simulator would.
const RANGES: [(&str, f32); 2] = [
    ("at our range", 6.0 * RADIUS),
    ("half a second ahead", SPEED / 2.0 + 2.0 * RADIUS),
];
const NOTE: &str = "One disc of radius 0.35 to five tiles of open ground, each crossing 40 to 60 tiles in a random direction. \
    Ours is the whole of `FixedUpdate` on one thread, with paths and walls. `dodgy_2d` has a uniform grid and no walls, and \
    walks straight. The median of eight interleaved medians of 30 ticks.";

pub fn ticks(bench: &Bench) -> Result<Table> {
    let mut table = Table::default();
    table.note(NOTE);
    for count in [10_000, 100_000] {
        table.column(&count.to_string());
        let side = (5.0 * count as f32).sqrt() as i32;
        let trips = trips(side, count);
        let mut games = [crowd(side, &trips, true)?, crowd(side, &trips, false)?];
        let point = |tile: NavPos| [tile.x as f32 * TILE, tile.y as f32 * TILE];
        let peer = |(_, range)| {
            Dodgy::new(
                trips.iter().map(|trip| trip.map(point)),
                side as f32 * TILE,
                RADIUS,
                SPEED,
                range,
            )
        };
        let mut peers: Vec<_> = RANGES
            .into_iter()
            .filter(|_| bench.peers)
            .map(peer)
            .collect();
        let median = |tick: &mut dyn FnMut() -> f64| {
            quantile(&mut (0..TICKS).map(|_| tick()).collect::<Vec<_>>(), 0.5)
        };
        let mut medians = [(); 4].map(|()| Vec::new());
        for _ in 0..ROUNDS {
            for (game, medians) in games.iter_mut().zip(&mut medians) {
                medians.push(median(&mut || game.tick()));
            }
            for (peer, medians) in peers.iter_mut().zip(&mut medians[2..]) {
                medians.push(median(&mut || timed(|| peer.tick(1.0 / 64.0)).1));
            }
        }
        let arrived = games[0].count(|status| status.state() == PathState::Arrived);
        if arrived > 0 {
            table.fault(format_args!("{arrived} arrived too soon"));
        }
        let mut each = |index: usize| quantile(&mut medians[index], 0.5) * 1e3 / count as f64;
        let moving = each(0);
        table.figure("moving: ns each", moving);
        table.figure("at rest: ns each", each(1));
        for (index, (name, _)) in RANGES.iter().enumerate().take(peers.len()) {
            table.figure(&format!("`dodgy_2d` {name}: ns each"), each(2 + index));
            table.judged(
                &format!("ours / `dodgy_2d` {name}"),
                moving / each(2 + index),
                Target::AtMost(0.5),
            );
        }
    }
    Ok(table)
}

fn trips(side: i32, count: usize) -> Vec<[NavPos; 2]> {
    let (mut rng, mut starts) = (
        Rng::with_seed(3),
        rectangle(NavPos::new(0, 0), side, side).collect::<Vec<_>>(),
    );
    rng.shuffle(&mut starts);
    let trip = |from: NavPos| loop {
        let offset = Vec2::from_angle(rng.f32() * std::f32::consts::TAU)
            * rng.i32(TRIP..=TRIP * 3 / 2) as f32;
        let to = NavPos::new(from.x + offset.x as i32, from.y + offset.y as i32);
        if (0..side).contains(&to.x) && (0..side).contains(&to.y) {
            break [from, to];
        }
    };
    starts.into_iter().take(count).map(trip).collect()
}

/// Discs that all have their paths, on a map that has been prepared.
fn crowd(side: i32, trips: &[[NavPos; 2]], walks: bool) -> Result<Game> {
    let mut game = Game::on(super::prepared(NavGrid::new(side as u32, side as u32)?)).in_line();
    game.0.insert_resource(SearchBudget::new(u32::MAX));
    for trip in trips {
        game.send(
            trip[0],
            trip[usize::from(walks)],
            (Pathfinder::optimal(), Avoidance::new(RADIUS)),
        );
    }
    game.tick();
    game.0.insert_resource(SearchBudget::default());
    Ok(game)
}

pub fn doors(_: &Bench) -> Result<Table> {
    let mut table = Table::default();
    table.note("The rooms of `door`, eight-way, at ten ticks a tile. The mean of five seeds.");
    for (name, passage) in [("door", 1), ("tunnel of 10", 10), ("tunnel of 30", 30)] {
        table.column(name);
        let mut scores = [(); 3].map(|()| Vec::new());
        for seed in 1..=5 {
            let instance = Instance::crossing(15, passage, 50, seed);
            for (scores, (name, discs)) in
                scores
                    .iter_mut()
                    .zip([("discs", 2), ("occupants", 0), ("both", 1)])
            {
                scores.push(Score::play(
                    &mut crossing(&instance, discs)?,
                    &format!("{name}, seed {seed}"),
                    &mut table,
                ));
            }
        }
        let [discs, occupants, both] = scores.map(|scores| scores.into_iter().sum::<Score>());
        let ticks = |score: Score| score.last_arrival as f64 / 5.0;
        table.figure("discs: ticks until all have arrived", ticks(discs));
        table.figure("occupants: the same", ticks(occupants));
        table.figure("half of each: the same", ticks(both));
        table.judged(
            "discs / occupants",
            ticks(discs) / ticks(occupants),
            Target::AtMost(2.0),
        );
        table.judged(
            "discs: changes of facing a second",
            discs.turns_a_second(),
            Target::AtMost(2.0),
        );
        table.figure(
            "occupants: changes of facing a second",
            occupants.turns_a_second(),
        );
        table.figure("discs: % of steps that are undone", discs.undone_percent());
        table.figure(
            "occupants: % of steps that are undone",
            occupants.undone_percent(),
        );
    }
    Ok(table)
}

/// Of every two characters, this many are discs. The rest are occupants.
fn crossing(instance: &Instance, discs: usize) -> Result<Game> {
    let mut game = Game::on(instance.map.grid()?).in_line();
    for (index, trip) in instance.trips.iter().enumerate() {
        let mut character = game.send(
            trip.from,
            trip.to,
            (Pathfinder::optimal(), Watched::default()),
        );
        if index % 2 < discs {
            character.insert(Avoidance::new(RADIUS));
        } else {
            character.insert(Occupant::default());
        }
    }
    Ok(game)
}
