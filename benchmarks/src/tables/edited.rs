//! Whether a prepared map stays fast while it is edited.

use fastrand::Rng;

use super::check::Optima;
use super::{Bench, OPTIMAL, prepared};
use crate::Result;
use crate::measure::Lap;
use crate::report::{Table, Target};

const EDITS: usize = 200;
const QUERIES_AN_EDIT: usize = 10;
/// What the plugin spends on preparing in a tick, under the default budget.
const SPARE_STEPS: u32 = 5000;
const NOTE: &str = "Every ten ticks a cell is edited: by turns a wall beside open ground is opened, and an open cell is \
    blocked. Each tick answers one query, and then prepares for 5000 steps. Speed is that of the queries, with the upkeep \
    that they pay for, over that of the same queries on the map as it was prepared. The last answers are checked on a fresh grid.";

pub fn run(bench: &Bench) -> Result<Table> {
    bench.each_map(NOTE, |table, scenario, queries| {
        let (mut map, places, mut rng) =
            (scenario.map.clone(), scenario.mainland(), Rng::with_seed(9));
        let walls = scenario.walls();
        let still = prepared(map.grid()?);
        let (mut grid, mut next) = (still.clone(), queries.chunks(1).cycle());
        let (mut micros, mut asked) = (0.0, Vec::new());
        for edit in 0..bench.scaled(EDITS) {
            let blocks = edit % 2 == 1 || walls.is_empty();
            let pos = *rng
                .choice(if blocks { &places } else { &walls })
                .ok_or("the map has no open cell")?;
            grid.set_blocked(pos, blocks)?;
            map.set(pos, (!blocks).into());
            for query in next.by_ref().take(QUERIES_AN_EDIT) {
                micros += Lap::find(&grid, query, OPTIMAL).micros;
                asked.push(query);
                grid.prepare(SPARE_STEPS);
            }
        }
        let at_rest: f64 = asked
            .iter()
            .map(|query| Lap::find(&still, query, OPTIMAL).micros)
            .sum();
        let fresh = Lap::find(&map.grid()?, queries, OPTIMAL);
        Optima::own(queries, &fresh).check(
            table,
            "edited",
            &Lap::find(&grid, queries, OPTIMAL).weights(),
        );
        table.figure("µs a query", micros / asked.len() as f64);
        table.judged("speed / prepared", at_rest / micros, Target::AtLeast(0.5));
        Ok(())
    })
}
