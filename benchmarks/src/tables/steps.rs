//! What a step costs under each method, which is what a budget of steps a tick is set by.

use tilepath::{FlowField, Heuristic, MovementRange, NavGrid, Search, SearchOptions};

use super::{Bench, OPTIMAL, prepared};
use crate::Result;
use crate::maps::{Query, Scenario, variants};
use crate::measure::{each_at_best, timed};
use crate::report::Table;

const SLICE: u32 = 1000;
/// The queries that each kind of search runs, of which single steps need only a few.
const JUMPING: usize = 100;
const STEPPING: usize = 6;
const NOTE: &str = "All work is done in slices of 1000 steps, with setting up and the tile list included. The slowest \
    slice is each slice's best round, and then the worst of those; the grid's scratch is in place by then.";

/// The microseconds of each slice, and the steps of all.
#[derive(Default)]
struct Slices {
    micros: Vec<f64>,
    steps: f64,
}

impl Slices {
    /// Times `advance` until it says that it has finished.
    fn until(&mut self, mut advance: impl FnMut() -> bool) {
        loop {
            let (finished, micros) = timed(&mut advance);
            self.micros.push(micros);
            if finished {
                return;
            }
        }
    }

    fn search(&mut self, grid: &NavGrid, queries: &[Query], options: &SearchOptions) {
        for query in queries {
            let mut search = Search::new(query.from, query.to, options);
            self.until(|| search.advance(grid, SLICE).is_some());
            self.steps += f64::from(search.steps());
        }
    }
}

pub fn run(bench: &Bench) -> Result<Table> {
    bench.each_map(NOTE, |table, scenario, _| {
        searches(bench, table, scenario)?;
        whole_maps(bench, table, scenario)
    })
}

fn searches(bench: &Bench, table: &mut Table, scenario: &Scenario) -> Result<()> {
    let (even, weighted) = (
        scenario.map.grid()?,
        variants::weighted(&scenario.map, 1).grid()?,
    );
    let (even_ready, weighted_ready) = (prepared(even.clone()), prepared(weighted.clone()));
    let plain = SearchOptions::default().with_max_steps(None);
    let cases = [
        ("`optimal()`, even", &even, OPTIMAL, JUMPING),
        ("`optimal()`, even, prepared", &even_ready, OPTIMAL, JUMPING),
        ("`optimal()`, weighted", &weighted, OPTIMAL, STEPPING),
        (
            "`optimal()`, weighted, prepared",
            &weighted_ready,
            OPTIMAL,
            STEPPING,
        ),
        (
            "`optimal()`, 2×2 character",
            &even,
            &OPTIMAL.clone().with_size(2),
            STEPPING,
        ),
        ("plain, `Manhattan`", &even, &plain, STEPPING),
        (
            "plain, `Diagonal`",
            &even,
            &plain.clone().with_heuristic(Heuristic::Diagonal),
            STEPPING,
        ),
    ];
    for (who, grid, options, count) in cases {
        let mut queries = scenario.sample(bench.scaled(count));
        if options.size() > 1 {
            // A big character fits few of the scenario's ends.
            let mut fitting = scenario
                .mainland()
                .into_iter()
                .filter(|&pos| grid.can_enter(pos, options));
            let pair = || Some(Query::new(fitting.next()?, fitting.next()?));
            queries = std::iter::from_fn(pair).take(queries.len()).collect();
        }
        show(bench, table, who, |slices| {
            slices.search(grid, &queries, options)
        });
    }
    Ok(())
}

fn whole_maps(bench: &Bench, table: &mut Table, scenario: &Scenario) -> Result<()> {
    let (grid, centre) = (scenario.map.grid()?, scenario.mainland()[0]);
    show(bench, table, "preparing", |slices| {
        let (mut grid, mut steps) = (grid.clone(), 0);
        slices.until(|| {
            steps += grid.prepare(SLICE);
            grid.is_prepared()
        });
        slices.steps = steps.into();
    });
    show(bench, table, "flow field", |slices| {
        let mut field = FlowField::new([centre], OPTIMAL);
        slices.until(|| field.advance(&grid, SLICE));
        slices.steps = field.steps().into();
    });
    show(bench, table, "movement range of 50", |slices| {
        let mut range = MovementRange::new(centre, 50.0, OPTIMAL);
        slices.until(|| range.advance(&grid, SLICE));
        slices.steps = range.steps().into();
    });
    Ok(())
}

fn show(bench: &Bench, table: &mut Table, who: &str, mut work: impl FnMut(&mut Slices)) {
    let mut steps = 0.0;
    let micros = each_at_best(bench.rounds, || {
        let mut slices = Slices::default();
        work(&mut slices);
        steps = slices.steps;
        slices.micros
    });
    if steps > 0.0 {
        table.figure(
            &format!("{who}: ns a step"),
            micros.iter().sum::<f64>() * 1e3 / steps,
        );
        table.figure(
            &format!("{who}: slowest slice, µs"),
            micros.into_iter().fold(0.0, f64::max),
        );
    }
}
