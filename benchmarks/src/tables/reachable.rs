//! What it costs to ask whether there is a route, beside the search for one.

use tilepath::{NavGrid, NavPos, SearchOptions};

use super::{Bench, OPTIMAL, prepared};
use crate::Result;
use crate::maps::{Query, variants};
use crate::measure::{Answer, Lap, each_at_best, race, timed};
use crate::report::{Table, Target};

const TARGET: Target = Target::AtMost(0.05);
/// How many different keys the doors ask for, when sets of keys take turns.
const KEYS: usize = 10;

pub fn run(bench: &Bench) -> Result<Table> {
    let note = "The map has twenty locked doors and twenty swamps, and is prepared. Each answer is compared with a search under \
        the same options. \"What if\" blocks the middle cell of the route, and is compared with a search that has no such cell. \
        Where sets of keys take turns, the doors ask for ten different keys, and a plain call always has the same set.";
    bench.each_map(note, |table, scenario, queries| {
        let (map, mut grid) = variants::doors_and_swamps(scenario)?;
        for door in map
            .cells()
            .filter(|&cell| grid.role(cell).is_some())
            .collect::<Vec<_>>()
        {
            grid.set_key(door, "brass")?;
        }
        let with_key = OPTIMAL.clone().with_keys(["brass"]);
        let profiles = [
            ("no key", OPTIMAL.clone()),
            ("a key", with_key.clone()),
            (
                "a forbidden kind",
                with_key.clone().with_forbidden_kinds(["door"]),
            ),
            ("2×2", with_key.clone().with_size(2)),
        ];
        for (_, options) in &profiles {
            grid.reachable(queries[0].from, queries[0].to, options);
        }
        let grid = prepared(grid);
        for (name, options) in &profiles {
            let laps = race(
                bench.long_rounds.max(2),
                &mut [&mut || Lap::find(&grid, queries, options), &mut || {
                    Lap::run(queries, |query| {
                        answer(grid.reachable(query.from, query.to, options))
                    })
                }],
            );
            if !laps[0]
                .answers
                .iter()
                .zip(&laps[1].answers)
                .all(|(a, b)| a.weight.is_some() == b.weight.is_some())
            {
                table.fault(format_args!(
                    "`reachable` and a search disagree, with {name}"
                ));
            }
            table.figure(&format!("{name}: µs"), laps[1].micros);
            table.judged(
                &format!("{name}: time / search"),
                laps[1].micros / laps[0].micros,
                TARGET,
            );
        }
        what_if(bench, table, &grid, queries, &with_key);
        let doors = map.cells().filter(|&cell| grid.key(cell).is_some());
        keys_in_rotation(bench, table, grid.clone(), doors, queries)?;
        after_an_edit(table, grid, queries, &with_key)
    })
}

fn answer(is_reachable: bool) -> Answer {
    Answer {
        weight: is_reachable.then_some(0.0),
        steps: 0,
    }
}

fn middle(grid: &NavGrid, query: &Query, options: &SearchOptions) -> Option<NavPos> {
    let route = grid.find_route(query.from, query.to, options);
    route.tiles().get(route.tiles().len() / 2).copied()
}

fn what_if(
    bench: &Bench,
    table: &mut Table,
    grid: &NavGrid,
    queries: &[Query],
    options: &SearchOptions,
) {
    let blocking = |query| {
        options
            .clone()
            .with_blocked_cells(middle(grid, query, options))
    };
    let cases: Vec<_> = queries.iter().map(blocking).collect();
    let laps = race(
        bench.rounds,
        &mut [&mut || Lap::find(grid, queries, options), &mut || {
            let mut cases = cases.iter();
            Lap::run(queries, |query| {
                answer(
                    cases
                        .next()
                        .is_some_and(|case| grid.reachable(query.from, query.to, case)),
                )
            })
        }],
    );
    table.figure("what if: µs", laps[1].micros);
    table.judged(
        "what if: time / search",
        laps[1].micros / laps[0].micros,
        TARGET,
    );
}

fn keys_in_rotation(
    bench: &Bench,
    table: &mut Table,
    mut grid: NavGrid,
    doors: impl Iterator<Item = NavPos>,
    queries: &[Query],
) -> Result<()> {
    for (index, door) in doors.enumerate() {
        grid.set_key(door, (index % KEYS).to_string())?;
    }
    let walker = |lacking: usize| {
        let keys = (0..KEYS).filter(|key| lacking >> key & 1 == 0);
        OPTIMAL.clone().with_keys(keys.map(|key| key.to_string()))
    };
    let walkers: Vec<_> = (1..=900).map(walker).collect();
    grid.reachable(queries[0].from, queries[0].to, &walkers[0]);
    let grid = prepared(grid);
    let micros = each_at_best(bench.rounds.max(2), || {
        let mean = |sets: usize| {
            let calls = walkers[..sets].iter().cycle().zip(queries.iter().cycle());
            let found = (calls.take(walkers.len()))
                .filter(|(options, query)| grid.reachable(query.from, query.to, options));
            timed(|| found.count()).1 / walkers.len() as f64
        };
        [1, 9, 90, 900].map(mean).to_vec()
    });
    for (sets, time) in [9, 90, 900].into_iter().zip(&micros[1..]) {
        table.judged(
            &format!("{sets} sets of keys in rotation: time / plain call"),
            time / micros[0],
            Target::AtMost(3.0),
        );
    }
    Ok(())
}

fn after_an_edit(
    table: &mut Table,
    mut grid: NavGrid,
    queries: &[Query],
    options: &SearchOptions,
) -> Result<()> {
    let cells: Vec<_> = queries
        .iter()
        .filter_map(|query| middle(&grid, query, options))
        .collect();
    let mut micros = 0.0;
    for (&cell, query) in cells.iter().zip(queries) {
        grid.set_blocked(cell, true)?;
        micros += timed(|| grid.reachable(query.from, query.to, options)).1;
    }
    table.figure(
        "the first answer after an edit: µs",
        micros / cells.len() as f64,
    );
    Ok(())
}
