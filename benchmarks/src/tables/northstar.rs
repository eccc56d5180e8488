//! Time and route length beside `bevy_northstar`, which gives up the cheapest route for speed.

use super::check::Optima;
use super::{Bench, OPTIMAL, prepared};
use crate::Result;
use crate::measure::{Lap, race, timed};
use crate::peers::Northstar;
use crate::report::Table;

const NOTE: &str = "Even weights. `bevy_northstar` charges a diagonal as a straight step, which explains part of its \
    extra length. The table needs the peers, so --no-peers leaves it empty.";

pub fn run(bench: &Bench) -> Result<Table> {
    bench.each_map(NOTE, |table, scenario, queries| {
        if !bench.peers {
            return Ok(());
        }
        let (peer, building) = timed(|| Northstar::new(&scenario.map));
        let (peer, grid) = (peer?, scenario.map.grid()?);
        let ready = prepared(grid.clone());
        let laps = race(
            bench.rounds,
            &mut [
                &mut || Lap::find(&grid, queries, OPTIMAL),
                &mut || Lap::find(&ready, queries, OPTIMAL),
                &mut || peer.lap(queries, Northstar::MODES[0].1),
                &mut || peer.lap(queries, Northstar::MODES[1].1),
            ],
        );
        let optima = Optima::of_scenario(bench, &scenario.map, queries, &laps[0]);
        optima.show(table, "unprepared", &laps[0]);
        optima.show(table, "prepared", &laps[1]);
        for ((who, mode), lap) in Northstar::MODES.into_iter().zip(&laps[2..]) {
            let lengths: Vec<_> = queries
                .iter()
                .map(|query| peer.weight(&scenario.map, query, mode))
                .collect();
            table.figure(&format!("{who}: µs a query"), lap.micros);
            optima.show_length(table, who, &lengths);
            table.count(
                &format!("{who}: no route"),
                lengths.iter().filter(|length| length.is_none()).count(),
            );
            table.figure(
                &format!("{who}: time / unprepared"),
                lap.micros / laps[0].micros,
            );
            table.figure(
                &format!("{who}: time / prepared"),
                lap.micros / laps[1].micros,
            );
        }
        table.figure("`bevy_northstar` building: ms", building / 1e3);
        Ok(())
    })
}
