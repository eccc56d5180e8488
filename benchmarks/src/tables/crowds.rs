//! The Moving AI MAPF benchmark: with all stepping together, and in the plugin at mixed speeds.

use bevy::prelude::*;
use bevy_tilepath::prelude::*;
use fastrand::Rng;

use super::lockstep::{self, FOUR_WAY_STEPS};
use super::{Bench, OPTIMAL};
use crate::Result;
use crate::game::{Game, pace};
use crate::maps::crowds::{Instance, ROWS, Row, SCENARIOS};
use crate::report::{Table, Target};

/// The most ticks that a scenario is given in the plugin.
const TICKS: usize = 100_000;

const TOGETHER: &str = "Four-way, by `Crowd::step`. A cost is the step of an agent's last move, and the bound is the sum \
    of shortest distances. Each figure is the mean of a row's scenarios. No row should be above 1.25 times LaCAM's.";
const WALKING: &str = "Occupants with `Pathfinder::optimal()`, eight-way, at 10 to 30 ticks a step, under the default \
    budget. The figure is the sum of the ticks of their `Arrived` events over that of their routes walked alone.";

pub fn together(bench: &Bench) -> Result<Table> {
    each_row(bench, TOGETHER, |table, row, instances| {
        let (mut ratio, mut micros, mut solved) = (0.0, 0.0, 0);
        for instance in instances {
            let run = lockstep::run(instance, FOUR_WAY_STEPS, table)?;
            ratio += run.sum_of_costs as f64 / lockstep::lower_bound(instance)? as f64;
            micros += run.micros / run.sum_of_costs as f64;
            solved += usize::from(run.arrived == row.agents);
        }
        let count = instances.len() as f64;
        table.count("scenarios", instances.len());
        table.count("solved", solved);
        table.figure("sum of costs / bound", ratio / count);
        table.figure("the same for LaCAM", row.lacam);
        let judged = ratio / count / row.lacam;
        table.judged("Tilepath / LaCAM", judged, Target::AtMost(1.0));
        table.figure("µs for an agent's step", micros / count);
        Ok(())
    })
}

pub fn walking(bench: &Bench) -> Result<Table> {
    each_row(bench, WALKING, |table, row, instances| {
        let (mut ratio, mut finished) = (0.0, 0);
        for (seed, instance) in (0..).zip(instances) {
            let (delay, arrived) = walk(instance, seed)?;
            ratio += delay / instances.len() as f64;
            finished += usize::from(arrived == row.agents);
        }
        table.count("scenarios", instances.len());
        table.count("in which all arrive", finished);
        table.figure("first arrivals / alone", ratio);
        table.figure("the same for the prototype", row.prototype);
        let judged = ratio / row.prototype;
        table.judged("Tilepath / prototype", judged, Target::AtMost(1.15));
        Ok(())
    })
}

fn each_row(
    bench: &Bench,
    note: &str,
    mut fill: impl FnMut(&mut Table, &Row, &[Instance]) -> Result<()>,
) -> Result<Table> {
    let mut table = Table::default();
    let Some(folder) = bench.library.crowds(&mut table) else {
        return Ok(table);
    };
    table.note(note);
    for row in &ROWS {
        let read = |scenario| Instance::of_row(folder, row, scenario);
        let instances: Result<Vec<_>> = (1..=bench.scaled(SCENARIOS)).map(read).collect();
        table.column(&format!("{}, {}", row.map, row.agents));
        fill(&mut table, row, &instances?)?;
    }
    Ok(table)
}

/// The time that all took over that of their walks alone, and how many arrived.
fn walk(instance: &Instance, seed: u64) -> Result<(f64, usize)> {
    let (grid, mut rng) = (instance.map.grid()?, Rng::with_seed(seed));
    let mut game = Game::on(grid.clone()).in_line();
    let mut alone = 0.0;
    for trip in &instance.trips {
        let ticks = rng.u8(10..=30);
        alone += f64::from(ticks) * grid.find_route(trip.from, trip.to, OPTIMAL).total_weight();
        let occupant = (Occupant::default(), Pathfinder::optimal(), pace(ticks));
        game.send(trip.from, trip.to, occupant);
    }
    let (mut under_way, mut taken) = (instance.trips.len(), 0);
    for _ in 0..TICKS {
        if under_way == 0 {
            break;
        }
        game.tick();
        taken += under_way;
        under_way -= game.arrivals().len();
    }
    Ok((taken as f64 / alone, instance.trips.len() - under_way))
}
