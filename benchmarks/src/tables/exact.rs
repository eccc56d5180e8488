//! Every row of every scenario and edit trace against its known length, prepared and not.

use tilepath::{NavGrid, NavPos};

use super::check::{Optima, agree};
use super::{Bench, OPTIMAL, prepared};
use crate::Result;
use crate::maps::{Command, Map, Query, Scenario, Trace};
use crate::report::Table;

const STATES: [(&str, bool); 2] = [("unprepared", false), ("prepared", true)];

pub fn run(bench: &Bench) -> Result<Table> {
    let mut table = Table::default();
    table.note(
        "Each route must also be a chain of legal steps that adds up to its weight. Rows that start or end on a blocked \
        cell are skipped. Generated maps have no published lengths, so `pathfinding` gives them, even with --no-peers.",
    );
    if bench.quick {
        table.note("With --quick only a tenth of the rows are checked.");
    }
    for scenario in &bench.library.scenarios {
        table.column(&scenario.name);
        check_scenario(bench, &mut table, scenario)?;
    }
    for trace in &bench.library.traces {
        table.column(&trace.name);
        check_trace(bench, &mut table, trace)?;
    }
    Ok(table)
}

fn check_scenario(bench: &Bench, table: &mut Table, scenario: &Scenario) -> Result<()> {
    let (map, queries) = (
        &scenario.map,
        scenario.sample(bench.scaled(scenario.queries.len())),
    );
    let grid = map.grid()?;
    let weights = [grid.clone(), prepared(grid)].map(|grid| {
        queries
            .iter()
            .map(|query| walk(table, &grid, map, query))
            .collect()
    });
    let optima = Optima::published(&queries).unwrap_or_else(|| Optima::searched(map, &queries));
    show(table, &optima, &weights, scenario.skipped);
    Ok(())
}

fn check_trace(bench: &Bench, table: &mut Table, trace: &Trace) -> Result<()> {
    let mut map = trace.map.clone();
    let mut grids = [map.grid()?, prepared(map.grid()?)];
    let (mut asked, mut weights, mut skipped) = (Vec::new(), [Vec::new(), Vec::new()], 0);
    for (row, command) in trace.commands.iter().enumerate() {
        match command {
            Command::Paste { patch, corner } => paste(&mut map, &mut grids, patch, *corner)?,
            Command::Ask(query) if !query.is_open_on(&map) => skipped += 1,
            Command::Ask(_) if bench.quick && row % 10 != 0 => {}
            Command::Ask(query) => {
                asked.push(*query);
                for ((grid, weights), (_, prepare)) in
                    grids.iter_mut().zip(&mut weights).zip(STATES)
                {
                    if prepare {
                        grid.prepare(u32::MAX);
                    }
                    weights.push(walk(table, grid, &map, query));
                }
            }
        }
    }
    let optima = Optima::published(&asked).expect("each query of a trace has a length");
    show(table, &optima, &weights, skipped);
    Ok(())
}

fn paste(map: &mut Map, grids: &mut [NavGrid], patch: &Map, corner: NavPos) -> Result<()> {
    for cell in patch.cells() {
        let (pos, open) = (
            NavPos::new(corner.x + cell.x, corner.y + cell.y),
            patch.is_open(cell),
        );
        map.set(pos, u8::from(open));
        for grid in grids.iter_mut() {
            grid.set_blocked(pos, !open)?;
        }
    }
    Ok(())
}

/// The weight of a query's route, whose tiles are checked against the map.
fn walk(table: &mut Table, grid: &NavGrid, map: &Map, query: &Query) -> Option<f64> {
    let route = grid.find_route(query.from, query.to, OPTIMAL);
    let (tiles, weight) = (route.tiles(), route.found().then(|| route.total_weight())?);
    let length = |step: &[NavPos]| {
        let (columns, rows) = (step[0].x - step[1].x, step[0].y - step[1].y);
        map.allows(step[0], step[1])
            .then(|| f64::from(columns).hypot(f64::from(rows)))
    };
    let joins_ends = (tiles.first(), tiles.last()) == (Some(&query.from), Some(&query.to));
    if !joins_ends || !agree(Some(weight), tiles.windows(2).map(length).sum(), 0.0) {
        table.fault(format!(
            "the tiles from {} to {} are no legal route of weight {weight}",
            query.from, query.to
        ));
    }
    Some(weight)
}

fn show(table: &mut Table, optima: &Optima<'_>, weights: &[Vec<Option<f64>>; 2], skipped: usize) {
    table.count("rows checked", optima.weights.len());
    table.count("rows skipped", skipped);
    for (weights, (state, _)) in weights.iter().zip(STATES) {
        let wrong = optima.check(table, state, weights);
        table.count(&format!("{state}: mismatches"), wrong);
    }
}
