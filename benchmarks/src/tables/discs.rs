//! Characters with `Avoidance`: what a tick costs, and how soon they clear a door.

use std::sync::{Arc, Barrier};

use bevy::prelude::*;
use bevy::tasks::{ComputeTaskPool, TaskPool, block_on};
use bevy_tilepath::prelude::*;
use fastrand::Rng;

use super::Bench;
use crate::Result;
use crate::game::{Game, TILE, pace, quantile};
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
    Ours is the whole of `FixedUpdate`, with paths and walls. `dodgy_2d` has a uniform grid and no walls, and \
    walks straight. The median of eight interleaved medians of 30 ticks, in the time of one thread. The share with the \
    pool's threads is of wall time. The very fast disc goes eight tiles in a tick.";

pub fn ticks(bench: &Bench) -> Result<Table> {
    let mut table = Table::default();
    table.note(NOTE);
    // An app would leave most of a small machine's threads to other pools. After another table it already has.
    let threads = ComputeTaskPool::get_or_init(TaskPool::default).thread_num();
    table.note(format!("The pool has {threads} threads."));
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
        let mut shares = Vec::new();
        for _ in 0..ROUNDS {
            for (game, medians) in games.iter_mut().zip(&mut medians) {
                medians.push(alone(|| median(&mut || timed(|| game.tick()).1)));
            }
            for (peer, medians) in peers.iter_mut().zip(&mut medians[2..]) {
                medians.push(median(&mut || timed(|| peer.tick(1.0 / 64.0)).1));
            }
        }
        let mut game = crowd(side, &trips, true)?;
        for _ in 0..ROUNDS / 2 {
            let one = alone(|| median(&mut || game.tick()));
            shares.push(median(&mut || game.tick()) / one);
        }
        let arrived = games[0].count(|status| status.state() == PathState::Arrived);
        if arrived > 0 {
            table.fault(format_args!("{arrived} arrived too soon"));
        }
        let mut each = |index: usize| quantile(&mut medians[index], 0.5) * 1e3 / count as f64;
        let moving = each(0);
        table.figure("moving: ns each", moving);
        table.figure("at rest: ns each", each(1));
        table.judged(
            "with the pool's threads / one",
            quantile(&mut shares, 0.5),
            Target::AtMost(0.6),
        );
        for (index, (name, _)) in RANGES.iter().enumerate().take(peers.len()) {
            table.figure(&format!("`dodgy_2d` {name}: ns each"), each(2 + index));
            table.judged(
                &format!("ours / `dodgy_2d` {name}"),
                moving / each(2 + index),
                Target::AtMost(0.5),
            );
        }
        if count == 10_000 {
            heap(&mut table, "on one tile", Avoidance::new(RADIUS))?;
        }
    }
    table.column("20000");
    chase(&mut table)?;
    table.column("2000");
    table.judged(
        "with one very fast disc / without",
        fast_disc()?,
        Target::AtMost(1.2),
    );
    Ok(table)
}

/// Does some work while the threads of Bevy's pool are kept busy, so that this one runs all of its tasks.
fn alone<T>(work: impl FnOnce() -> T) -> T {
    let pool = ComputeTaskPool::get();
    let barrier = Arc::new(Barrier::new(pool.thread_num() + 1));
    let wait = |_| {
        let barrier = barrier.clone();
        pool.spawn(async move { (0..2).for_each(|_| _ = barrier.wait()) })
    };
    let tasks: Vec<_> = (0..pool.thread_num()).map(wait).collect();
    barrier.wait();
    let result = work();
    barrier.wait();
    tasks.into_iter().for_each(block_on);
    result
}

/// The ticks after ten thousand are spawned on one tile, beside the first of as many on tiles of their own.
pub(super) fn heap(table: &mut Table, name: &str, body: impl Bundle + Clone) -> Result<()> {
    let play = |spacing: i32, has_orders: bool, ticks: usize| -> Result<Vec<f64>> {
        let mut game = Game::on(super::prepared(NavGrid::new(256, 256)?)).in_line();
        game.tick();
        for tile in rectangle(NavPos::new(-50, -50), 100, 100) {
            let at = |spacing: i32| NavPos::new(128 + spacing * tile.x, 128 + spacing * tile.y);
            let mut character =
                game.send(at(spacing), at(2), (Pathfinder::optimal(), body.clone()));
            if !has_orders {
                character.remove::<TargetPos>();
            }
        }
        Ok(alone(|| {
            (0..ticks).map(|_| timed(|| game.tick()).1 / 1e3).collect()
        }))
    };
    for (has_orders, kind) in [(false, "idle"), (true, "with orders")] {
        let mut ticks = play(0, has_orders, 200)?;
        let first = ticks.remove(0) / play(2, has_orders, 1)?[0];
        table.judged(
            &format!("{name}, {kind}: first tick / on many tiles"),
            first,
            Target::AtMost(3.0),
        );
        table.figure(
            &format!("{name}, {kind}: median tick, ms"),
            quantile(&mut ticks, 0.5),
        );
        table.judged(
            &format!("{name}, {kind}: longest later tick, ms"),
            quantile(&mut ticks, 1.0),
            Target::AtMost(3.0),
        );
    }
    Ok(())
}

/// A horde that shares a flow field closes in on a player who walks through it.
fn chase(table: &mut Table) -> Result<()> {
    let mut game = Game::on(super::prepared(NavGrid::new(320, 320)?)).in_line();
    let disc = (Avoidance::new(RADIUS), Pathfinder::optimal());
    let player = game
        .send(
            NavPos::new(140, 160),
            NavPos::new(300, 160),
            (disc.clone(), pace(8)),
        )
        .id();
    for [from, _] in trips(316, 20_000) {
        game.send(from, from, (disc.clone(), pace(16))).insert((
            TargetPos::entity(player),
            Pathfinder::optimal().with_flow_field(true),
        ));
    }
    let mut ticks = [Vec::new(), Vec::new()];
    for round in 0..32 {
        let mut play = || {
            (0..TICKS)
                .map(|_| timed(|| game.tick()))
                .collect::<Vec<_>>()
        };
        match round % 2 {
            0 => ticks[0].extend(alone(play).into_iter().map(|(_, own)| own / 1e3)),
            _ => ticks[1].extend(play().into_iter().map(|(wall, _)| wall / 1e3)),
        }
    }
    table.figure("chasing one player: ms", quantile(&mut ticks[0], 0.5));
    table.figure("the same, ninth decile", quantile(&mut ticks[0], 0.9));
    table.figure(
        "the same with the pool's threads: ms",
        quantile(&mut ticks[1], 0.5),
    );
    Ok(())
}

/// By what factor a disc that dashes to and fro through the crowd slows the tick.
fn fast_disc() -> Result<f64> {
    let trips = trips(100, 2000);
    let mut games = [crowd(100, &trips, true)?, crowd(100, &trips, true)?];
    let ends = [NavPos::new(0, 50), NavPos::new(99, 50)];
    let speed = 8.0 * TILE * 64.0;
    let body = (
        Avoidance::new(RADIUS),
        MovingBehaviour::new(speed, 400.0 * speed),
    );
    let fast = games[1].send(ends[0], ends[1], body).id();
    let mut ticks = [Vec::new(), Vec::new()];
    for tick in 0..ROUNDS * TICKS {
        if tick % 12 == 0 {
            let target = TargetPos::tile(ends[1 - tick / 12 % 2]);
            games[1].0.world_mut().entity_mut(fast).insert(target);
        }
        for (game, ticks) in games.iter_mut().zip(&mut ticks) {
            ticks.push(alone(|| timed(|| game.tick()).1));
        }
    }
    Ok(quantile(&mut ticks[1], 0.5) / quantile(&mut ticks[0], 0.5))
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
