//! Links that come and go in a fortress: the cost of one edit, and the speed of searches while it is dug.

use tilepath::{Link, NavGrid, NavPos};

use super::{Bench, OPTIMAL, prepared};
use crate::Result;
use crate::maps::Fortress;
use crate::measure::timed;
use crate::report::{Table, Target};

const EDITS: usize = 200;
const SECONDS: usize = 30;
const TICKS_A_SECOND: usize = 60;
const TICKS_A_WALL: usize = 10;
/// What the plugin spends on preparing in a tick, under the default budget.
const SPARE_STEPS: u32 = 5000;

pub fn one_edit(bench: &Bench) -> Result<Table> {
    let mut table = Table::default();
    table.note(
        "The map is a fortress of 128×128×60. Open cells are blocked and opened again, and flights of stairs are added and \
        removed again. Each time includes the upkeep that the next query needs, and a query of one step.",
    );
    for count in [100, 30_000] {
        let mut fortress = Fortress::new(count)?;
        let (mut cells, mut links) = (Vec::new(), Vec::new());
        for edit in 0..bench.scaled(EDITS) {
            let floor = fortress.any_floor_with_one_above();
            let stairs = fortress.dig_stairs(floor)?;
            let (name, stops) = (format!("New {edit}"), stairs.stops().to_vec());
            links.push(Link::new(name, stairs.kind(), stops));
            cells.push(fortress.any_open());
        }
        let spot = fortress.any_open();
        let grids = [fortress.grid.clone(), prepared(fortress.grid)];
        for (state, grid) in ["unprepared", "prepared"].into_iter().zip(grids) {
            table.column(&format!("{count} links, {state}"));
            let mut best = [f64::INFINITY; 3];
            for _ in 0..bench.rounds {
                let times = time_edits(grid.clone(), &cells, &links, spot)?;
                best = std::array::from_fn(|sort| best[sort].min(times[sort]));
            }
            let [cell, added, removed] = best;
            table.figure("µs a cell's edit", cell);
            table.judged("`add_link` / that", added / cell, Target::AtMost(5.0));
            table.judged("`remove_link` / that", removed / cell, Target::AtMost(5.0));
        }
    }
    Ok(table)
}

/// The mean microseconds of a cell's edit, of adding a link and of removing one.
fn time_edits(
    mut grid: NavGrid,
    cells: &[NavPos],
    links: &[Link],
    spot: NavPos,
) -> Result<[f64; 3]> {
    let next = grid.neighbors(spot, OPTIMAL).next().unwrap_or(spot);
    grid.find_route(spot, next, OPTIMAL);
    let mut total = [0.0; 3];
    let mut time = |sort: usize, edit: &dyn Fn(&mut NavGrid) -> Result<()>| {
        let (result, micros) =
            timed(|| edit(&mut grid).map(|()| grid.find_route(spot, next, OPTIMAL)));
        total[sort] += micros / links.len() as f64;
        result.map(drop)
    };
    for (&cell, link) in cells.iter().zip(links) {
        time(0, &|grid| Ok(grid.set_blocked(cell, true)?))?;
        time(0, &|grid| Ok(grid.clear_blocked(cell)?))?;
        time(1, &|grid| Ok(grid.add_link(link.clone())?))?;
        time(2, &|grid| Ok(grid.remove_link(link.name()).map(drop)?))?;
    }
    Ok([total[0] / 2.0, total[1], total[2]])
}

pub fn digging(bench: &Bench) -> Result<Table> {
    let mut table = Table::default();
    table.note(
        "The map is a prepared fortress of 128×128×60. Every ten ticks a wall is dug, and every sixty a new flight of \
        stairs. Each tick answers one query between any two open cells, and then prepares for 5000 steps. Speed is that of \
        the queries, with the upkeep that they pay for, over that of the same queries on the map as it was prepared. The \
        weights are checked on a copy that is dug alike, and never prepared.",
    );
    for count in [120, 300, 1200] {
        table.column(&format!("{count} links"));
        let mut plain = Fortress::new(count)?;
        let (mut dug, still) = (plain.clone(), prepared(plain.grid.clone()));
        dug.grid = still.clone();
        let (mut micros, ticks) = ([0.0; 3], bench.scaled(SECONDS) * TICKS_A_SECOND);
        for tick in 0..ticks {
            let [from, to] = dig(&mut dug, tick)?;
            dig(&mut plain, tick)?;
            let grids = [&dug.grid, &plain.grid, &still];
            let laps =
                grids.map(|grid| timed(|| grid.find_route(from, to, OPTIMAL).total_weight()));
            if laps[0].0 != laps[1].0 {
                table.fault(format_args!("a wrong weight from {from} to {to}"));
            }
            micros = std::array::from_fn(|grid| micros[grid] + laps[grid].1);
            dug.grid.prepare(SPARE_STEPS);
        }
        let [kept, unprepared, at_rest] = micros;
        table.figure("µs a query", kept / ticks as f64);
        table.judged("speed / prepared", at_rest / kept, Target::AtLeast(0.5));
        table.figure("the same, never prepared", at_rest / unprepared);
    }
    Ok(table)
}

/// Makes the edits of a tick, and returns its query.
fn dig(fortress: &mut Fortress, tick: usize) -> Result<[NavPos; 2]> {
    if tick.is_multiple_of(TICKS_A_WALL) {
        fortress.dig_wall()?;
    }
    if tick.is_multiple_of(TICKS_A_SECOND) {
        let floor = fortress.any_floor_with_one_above();
        let stairs = fortress.dig_stairs(floor)?;
        fortress.grid.add_link(stairs)?;
    }
    Ok([fortress.any_open(), fortress.any_open()])
}
