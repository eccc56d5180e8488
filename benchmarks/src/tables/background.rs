//! Ten thousand orders in real time, with and without [`BackgroundSearch`].

use std::time::{Duration, Instant};

use bevy::prelude::*;
use bevy_tilepath::prelude::*;

use super::Bench;
use super::budget::{edit, large_map};
use crate::Result;
use crate::game::{Game, quantile};
use crate::maps::variants;
use crate::measure::timed;
use crate::report::{Table, Target};

const CROWD: usize = 10_000;
const HZ: f64 = 64.0;
const NOTE: &str = "The map and the orders of `budget`, at 64 ticks a second. Without the background, ticks run back to back \
    and count as 1/64 s each. The main thread's time is the CPU time of its ticks, walking included, until all are served \
    and the map is prepared. Edited blocks or frees a cell on each tick until all are served.";

struct Run {
    served: f64,
    prepared: f64,
    main_thread: f64,
    longest: f64,
}

pub fn run(bench: &Bench) -> Result<Table> {
    let (map, places) = large_map(bench);
    let (count, mut table) = (bench.scaled(CROWD), Table::default());
    table.note(NOTE);
    let sliced = play(map.grid()?, &places, count, false, false)?;
    let weighted = play(
        variants::weighted(&map, 16).grid()?,
        &places,
        count,
        false,
        false,
    )?;
    for (name, run) in [
        ("sliced", &sliced),
        ("sliced, weights in patches", &weighted),
    ] {
        table.column(name);
        table.figure("all served: s", run.served);
        table.figure("map prepared: s", run.prepared);
        table.figure("main thread: s", run.main_thread);
        table.figure("longest tick: ms", run.longest);
    }
    for (name, edited) in [("background", false), ("background, edited", true)] {
        let run = play(map.grid()?, &places, count, true, edited)?;
        table.column(name);
        table.judged("all served: s", run.served, Target::AtMost(3.0));
        table.judged("map prepared: s", run.prepared, Target::AtMost(3.0));
        table.figure("main thread: s", run.main_thread);
        table.figure("longest tick: ms", run.longest);
        table.judged(
            "main thread / sliced",
            run.main_thread / sliced.main_thread,
            Target::AtMost(0.25),
        );
    }
    Ok(table)
}

fn play(
    grid: NavGrid,
    places: &[NavPos],
    count: usize,
    background: bool,
    edited: bool,
) -> Result<Run> {
    let mut game = Game::on(grid).in_line();
    if background {
        game.0.insert_resource(BackgroundSearch::default());
    }
    game.tick();
    for pair in places.chunks_exact(2).take(count) {
        game.send(pair[0], pair[1], Pathfinder::optimal());
    }
    let (began, mut ticks, mut main_thread) = (Instant::now(), Vec::new(), 0.0);
    let (mut served, mut prepared) = (None, None);
    loop {
        if edited && served.is_none() {
            edit(&mut game, &places[2 * count..], ticks.len())?;
        }
        let (wall, cpu) = timed(|| game.tick());
        ticks.push(wall / 1e3);
        main_thread += cpu / 1e6;
        let mut now = ticks.len() as f64 / HZ;
        if background {
            std::thread::sleep(Duration::from_secs_f64(now).saturating_sub(began.elapsed()));
            now = began.elapsed().as_secs_f64();
        }
        served = served.or_else(|| {
            (game.count(|status| status.state() == PathState::Searching) == 0).then_some(now)
        });
        prepared = prepared.or_else(|| game.map().grid().is_prepared().then_some(now));
        if let Some((served, prepared)) = served.zip(prepared) {
            return Ok(Run {
                served,
                prepared,
                main_thread,
                longest: quantile(&mut ticks, 1.0),
            });
        }
    }
}
