//! The heap that a grid holds.

use tilepath::NavGrid;

use super::{Bench, OPTIMAL, prepared};
use crate::Result;
use crate::maps::{Map, Query, variants};
use crate::measure::{Lap, weighed};
use crate::report::{Table, Target};

const NOTE: &str = "Bytes a cell, blocked cells included, as counted by the allocator. Scratch is what a grid keeps from \
    its queries for the next to reuse, on one thread; much of it may be pages that were never touched. \
    Weighted is 1 to 4 cell by cell.";

pub fn run(bench: &Bench) -> Result<Table> {
    bench.each_map(NOTE, |table, scenario, queries| {
        fill(table, "even", &scenario.map, queries)?;
        fill(
            table,
            "weighted",
            &variants::weighted(&scenario.map, 1),
            queries,
        )
    })
}

fn fill(table: &mut Table, name: &str, map: &Map, queries: &[Query]) -> Result<()> {
    let (text, cells) = (map.ascii(), map.weights.len() as f64);
    for (state, prepare, limit) in [("unprepared", false, 24.0), ("prepared", true, 96.0)] {
        let load =
            || NavGrid::from_ascii(&text).map(|grid| if prepare { prepared(grid) } else { grid });
        let (grid, loaded) = weighed(load);
        let grid = grid?;
        let ((), grown) = weighed(|| drop(Lap::find(&grid, queries, OPTIMAL)));
        // A clone takes along any table that the queries built, but none of their scratch.
        let own = loaded.max(weighed(|| grid.clone()).1);
        table.judged(
            &format!("{name}, {state}: grid"),
            own / cells,
            Target::AtMost(limit),
        );
        table.figure(
            &format!("{name}, {state}: scratch"),
            (loaded + grown - own).max(0.0) / cells,
        );
    }
    Ok(())
}
