//! The Moving AI MAPF benchmark: with all stepping together, and in the plugin at mixed speeds.

use bevy_tilepath::prelude::*;
use fastrand::Rng;

use super::lockstep::{self, FOUR_WAY_STEPS};
use super::{Bench, OPTIMAL};
use crate::Result;
use crate::game::{Game, pace};
use crate::maps::crowds::{Instance, ROWS, Row, SCENARIOS};
use crate::motion::{Score, Watched};
use crate::report::{Table, Target};

const TOGETHER: &str = "Four-way, by `Crowd::step`. A cost is the step of an agent's last move, and the bound is the sum \
    of shortest distances. Each figure is the mean of a row's scenarios. No row should be above 1.25 times LaCAM's.";
const WALKING: &str = "Occupants with `Pathfinder::optimal()`, eight-way, at 10 to 30 ticks a step, under the default \
    budget. The figure is the sum of the ticks of their `Arrived` events over that of their routes walked alone.";

pub fn together(bench: &Bench) -> Result<Table> {
    each_row(bench, &ROWS, TOGETHER, |table, row, instances| {
        let (mut ratio, mut micros) = (0.0, 0.0);
        for instance in instances {
            let run = lockstep::run(instance, FOUR_WAY_STEPS, table)?;
            ratio += run.sum_of_costs as f64 / lockstep::lower_bound(instance)? as f64;
            micros += run.micros / run.sum_of_costs as f64;
        }
        let count = instances.len() as f64;
        table.count("scenarios", instances.len());
        table.figure("sum of costs / bound", ratio / count);
        table.figure("the same for LaCAM", row.lacam);
        let judged = ratio / count / row.lacam;
        table.judged("Tilepath / LaCAM", judged, Target::AtMost(0.85));
        table.figure("µs for an agent's step", micros / count);
        Ok(())
    })
}

pub fn walking(bench: &Bench) -> Result<Table> {
    each_row(bench, &ROWS, WALKING, walk)
}

/// The rows with the least room for each agent, for a check that is short enough to run on every change.
pub fn dense(bench: &Bench) -> Result<Table> {
    each_row(bench, [&ROWS[1], &ROWS[5]], WALKING, walk)
}

fn each_row<'a>(
    bench: &Bench,
    rows: impl IntoIterator<Item = &'a Row>,
    note: &str,
    mut fill: impl FnMut(&mut Table, &Row, &[Instance]) -> Result<()>,
) -> Result<Table> {
    let mut table = Table::default();
    let Some(folder) = bench.library.crowds(&mut table) else {
        return Ok(table);
    };
    table.note(note);
    for row in rows {
        let read = |scenario| Instance::of_row(folder, row, scenario);
        let instances: Result<Vec<_>> = (1..=bench.scaled(SCENARIOS)).map(read).collect();
        table.column(&format!("{}, {}", row.map, row.agents));
        fill(&mut table, row, &instances?)?;
    }
    Ok(table)
}

fn walk(table: &mut Table, row: &Row, instances: &[Instance]) -> Result<()> {
    let (mut ratio, mut scores) = (0.0, Vec::new());
    for (seed, instance) in (0..).zip(instances) {
        let (grid, mut rng) = (instance.map.grid()?, Rng::with_seed(seed));
        let (mut game, mut alone) = (Game::on(grid.clone()).in_line(), 0.0);
        for trip in &instance.trips {
            let ticks = rng.u8(10..=30);
            alone += f64::from(ticks) * grid.find_route(trip.from, trip.to, OPTIMAL).total_weight();
            game.send(
                trip.from,
                trip.to,
                (
                    Occupant::default(),
                    Pathfinder::optimal(),
                    pace(ticks),
                    Watched::default(),
                ),
            );
        }
        let score = Score::play(&mut game, &format!("scenario {}", seed + 1), table);
        ratio += score.under_way as f64 / alone / instances.len() as f64;
        scores.push(score);
    }
    let score: Score = scores.into_iter().sum();
    table.count("scenarios", instances.len());
    table.figure("first arrivals / alone", ratio);
    table.figure("the same for the prototype", row.prototype);
    table.judged(
        "Tilepath / prototype",
        ratio / row.prototype,
        Target::AtMost(1.15),
    );
    table.figure("% of steps that are undone", score.undone_percent());
    table.figure("changes of facing a second", score.turns_a_second());
    Ok(())
}
