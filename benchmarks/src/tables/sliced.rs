//! What it costs to spread a search over frames.

use tilepath::{NavGrid, Search};

use super::check::Optima;
use super::{Bench, OPTIMAL, prepared};
use crate::Result;
use crate::maps::{Query, variants};
use crate::measure::{Lap, race};
use crate::report::{Table, Target};

const SLICE: u32 = 1000;
const NOTE: &str = "Weighted is 1 to 4 cell by cell, where a search takes the most slices. It runs a fifth of the queries.";

pub fn run(bench: &Bench) -> Result<Table> {
    bench.each_map(NOTE, |table, scenario, queries| {
        let (even, weighted) = (&scenario.map, &variants::weighted(&scenario.map, 1));
        let grid = even.grid()?;
        let laps = both_ways(bench, &grid, queries);
        let optima = Optima::of_scenario(bench, even, queries, &laps[0]);
        show(table, "even", &optima, &laps);
        show(
            table,
            "prepared",
            &optima,
            &both_ways(bench, &prepared(grid), queries),
        );

        let queries = &scenario.sample(queries.len().div_ceil(5));
        let laps = both_ways(bench, &weighted.grid()?, queries);
        show(
            table,
            "weighted",
            &Optima::searched_or_own(bench, weighted, queries, &laps[0]),
            &laps,
        );
        Ok(())
    })
}

/// The blocking lap, then the sliced one.
fn both_ways(bench: &Bench, grid: &NavGrid, queries: &[Query]) -> Vec<Lap> {
    let sliced = |query: &Query| {
        let mut search = Search::new(query.from, query.to, OPTIMAL);
        while search.advance(grid, SLICE).is_none() {}
        search.finish(grid).into()
    };
    race(
        bench.rounds,
        &mut [&mut || Lap::find(grid, queries, OPTIMAL), &mut || {
            Lap::run(queries, sliced)
        }],
    )
}

fn show(table: &mut Table, who: &str, optima: &Optima<'_>, laps: &[Lap]) {
    optima.check(table, &format!("{who}, blocking"), &laps[0].weights());
    optima.show(table, who, &laps[1]);
    table.judged(
        &format!("{who}: time / blocking"),
        laps[1].micros / laps[0].micros,
        Target::AtMost(1.3),
    );
}
