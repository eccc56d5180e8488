//! Whether a few special cells slow a whole map down.

use tilepath::NavGrid;

use super::check::Optima;
use super::{Bench, OPTIMAL, prepared, settled};
use crate::Result;
use crate::maps::{Query, Scenario, variants};
use crate::measure::{Lap, race};
use crate::peers::AStar;
use crate::report::{Table, Target};

const TARGET: Target = Target::AtMost(3.0);

/// Queries on the changed map, and their least weights if the peer has run.
struct Case<'a> {
    name: &'a str,
    queries: &'a [Query],
    optima: Option<Optima<'a>>,
}

pub fn doors(bench: &Bench) -> Result<Table> {
    let note = "Swamps are 8×8 and weigh 5. Doors stand in doorways where the map has any. \
        Each grid is compared with an even one that is prepared as it is.";
    bench.each_map(note, |table, scenario, queries| {
        let (map, grid) = variants::doors_and_swamps(scenario)?;
        let optima = bench.peers.then(|| Optima::searched(&map, queries));
        compare(
            bench,
            table,
            scenario,
            queries,
            grid,
            &mut [Case {
                name: "doors",
                queries,
                optima,
            }],
        )
    })
}

pub fn floors(bench: &Bench) -> Result<Table> {
    let note = "The upper floor is a copy of the map, and four staircases at random cells lead to it. \"Same floor\" is \
        the even map's queries; \"upstairs\" moves their targets up, which also makes the routes longer. It runs half of the queries.";
    bench.each_map(note, |table, scenario, queries| {
        let queries = &scenario.sample(queries.len().div_ceil(2));
        let (grid, stairs) = variants::two_floors(scenario)?;
        let upstairs: Vec<_> = queries
            .iter()
            .map(|query| Query::new(query.from, query.to.on_floor(1)))
            .collect();
        let peer = bench.peers.then(|| AStar::new(&scenario.map, true));
        let mut cases =
            [("same floor", queries), ("upstairs", &upstairs)].map(|(name, queries)| {
                let search = |peer: &AStar| {
                    queries
                        .iter()
                        .map(|query| peer.across_floors(query, &stairs))
                        .collect()
                };
                let optima = peer
                    .as_ref()
                    .map(|peer| Optima::known(queries, search(peer)));
                Case {
                    name,
                    queries,
                    optima,
                }
            });
        compare(bench, table, scenario, queries, grid, &mut cases)
    })
}

fn compare(
    bench: &Bench,
    table: &mut Table,
    scenario: &Scenario,
    queries: &[Query],
    changed: NavGrid,
    cases: &mut [Case<'_>],
) -> Result<()> {
    let mut grids = [scenario.map.grid()?, settled(changed, &queries[0])];
    for (state, prepare) in [("unprepared", false), ("prepared", true)] {
        if prepare {
            grids = grids.map(prepared);
        }
        for case in cases.iter_mut() {
            let laps = race(
                bench.rounds,
                &mut [&mut || Lap::find(&grids[0], queries, OPTIMAL), &mut || {
                    Lap::find(&grids[1], case.queries, OPTIMAL)
                }],
            );
            let who = format!("{}, {state}", case.name);
            let optima = case
                .optima
                .get_or_insert_with(|| Optima::own(case.queries, &laps[1]));
            optima.show(table, &who, &laps[1]);
            table.judged(
                &format!("{who}: time / even"),
                laps[1].micros / laps[0].micros,
                TARGET,
            );
        }
    }
    Ok(())
}
