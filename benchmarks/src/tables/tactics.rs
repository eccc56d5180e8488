//! Extra costs, the fewest turns and the field of view.

use std::hint::black_box;

use tilepath::{NavGrid, NavPos};

use super::{Bench, OPTIMAL, prepared};
use crate::Result;
use crate::maps::{Query, Scenario};
use crate::measure::{Answer, Lap, race};
use crate::peers::Viewers;
use crate::report::{Table, Target};

const EXTRA_COSTS: usize = 300;
const RADIUS: u32 = 20;

const NOTE: &str = "All grids are prepared. 300 scattered cells have an extra cost of 4, and the other map gives those a \
    weight of 5. The fewest turns are found four-way, for every tenth query. The views have a radius of 20, from the starts \
    of the queries, and each peer lists the cells that it sees. Only `symmetric-shadowcasting` is symmetric too.";

pub fn run(bench: &Bench) -> Result<Table> {
    bench.each_map(NOTE, |table, scenario, queries| {
        let plain = prepared(scenario.map.grid()?);
        extra_costs(bench, table, scenario, &plain, queries)?;
        let (few, four_way): (Vec<_>, _) = (
            queries.iter().copied().step_by(10).collect(),
            OPTIMAL.clone().with_diagonals(false),
        );
        let straight = four_way.clone().with_fewest_turns(true);
        let laps = race(
            bench.rounds,
            &mut [&mut || Lap::find(&plain, &few, &four_way), &mut || {
                Lap::find(&plain, &few, &straight)
            }],
        );
        if laps[0].weights() != laps[1].weights() {
            return Err("a route with the fewest turns is not a cheapest one".into());
        }
        table.figure("fewest turns: µs a query", laps[1].micros);
        table.figure(
            "fewest turns: time / plain",
            laps[1].micros / laps[0].micros,
        );
        views(bench, table, scenario, &plain, queries);
        Ok(())
    })
}

fn extra_costs(
    bench: &Bench,
    table: &mut Table,
    scenario: &Scenario,
    plain: &NavGrid,
    queries: &[Query],
) -> Result<()> {
    let (mut weighted, mut rng) = (scenario.map.clone(), fastrand::Rng::with_seed(1));
    let cells = rng.choose_multiple(scenario.mainland(), EXTRA_COSTS);
    cells.iter().for_each(|&cell| weighted.set(cell, 5));
    let weighted = prepared(weighted.grid()?);
    let options = OPTIMAL
        .clone()
        .with_extra_costs(cells.iter().map(|&cell| (cell, 4.0)));
    let laps = race(
        bench.rounds,
        &mut [&mut || Lap::find(&weighted, queries, OPTIMAL), &mut || {
            Lap::find(plain, queries, &options)
        }],
    );
    table.figure("extra costs: µs a query", laps[1].micros);
    table.judged(
        "extra costs: time / that with weights",
        laps[1].micros / laps[0].micros,
        Target::AtMost(3.0),
    );
    Ok(())
}

fn views(bench: &Bench, table: &mut Table, scenario: &Scenario, grid: &NavGrid, queries: &[Query]) {
    let time = |view: &mut dyn FnMut(NavPos) -> Vec<NavPos>| {
        let mut lap = || {
            Lap::run(queries, |query| Answer {
                weight: None,
                steps: black_box(view(query.from)).len() as u32,
            })
        };
        race(bench.rounds, &mut [&mut lap])[0].micros
    };
    let own = time(&mut |from| grid.field_of_view(from, RADIUS));
    table.figure("field of view: µs", own);
    if bench.peers {
        let mut peers = Viewers::new(&scenario.map, RADIUS);
        let times =
            Viewers::ALL.map(|(name, view)| (name, time(&mut |from| view(&mut peers, from))));
        times
            .iter()
            .for_each(|(name, micros)| table.figure(&format!("{name}: µs"), *micros));
        let best = times
            .iter()
            .map(|&(_, micros)| micros)
            .fold(f64::INFINITY, f64::min);
        table.judged(
            "field of view: the best peer's time / ours",
            best / own,
            Target::AtLeast(2.0),
        );
    }
}
