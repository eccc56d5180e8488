//! A map that changes: the cost of an edit, and of a target that edits have cut off.

use tilepath::{NavGrid, NavPos};

use super::check::Optima;
use super::{Bench, OPTIMAL, prepared, settled};
use crate::Result;
use crate::maps::{Map, Query, Scenario, rectangle, sides};
use crate::measure::{Lap, race, timed};
use crate::peers::Northstar;
use crate::report::{Table, Target};

/// The cells that are edited. Each is later put back, which is an edit too.
const CELLS: usize = 50;

/// A cell, and whether it becomes blocked.
type Edit = (NavPos, bool);

#[derive(Clone, Copy, PartialEq)]
enum Upkeep {
    Unprepared,
    Prepared,
    /// Prepared again after each edit, which no query needs.
    Repaired,
}

const UPKEEPS: [(&str, Upkeep); 3] = [
    ("unprepared", Upkeep::Unprepared),
    ("prepared", Upkeep::Prepared),
    ("prepared again each time", Upkeep::Repaired),
];

pub fn one_edit(bench: &Bench) -> Result<Table> {
    let note = "Half of the edits block a cell and half open one. Tilepath's time is `set_blocked` and a whole query of \
        one step, which pays for the upkeep. `bevy_northstar`'s is `set_nav` and `build`.";
    bench.each_map(note, |table, scenario, queries| {
        let script = Script::new(scenario, bench.scaled(CELLS))?;
        let mut peer = bench
            .peers
            .then(|| Northstar::new(&scenario.map))
            .transpose()?;
        let grid = scenario.map.grid()?;
        let grids = [grid.clone(), prepared(grid)];
        let grid_for = |upkeep| grids[usize::from(upkeep != Upkeep::Unprepared)].clone();
        let edits = script.there_and_back();
        let (mut ours, mut theirs) = ([f64::INFINITY; UPKEEPS.len()], f64::INFINITY);
        for _ in 0..bench.rounds {
            for (best, (_, upkeep)) in ours.iter_mut().zip(UPKEEPS) {
                *best = best.min(script.play(&mut grid_for(upkeep), &edits, upkeep)?);
            }
            if let Some(peer) = &mut peer {
                let ((), micros) = timed(|| {
                    edits
                        .iter()
                        .for_each(|&(pos, blocked)| peer.set_blocked(pos, blocked))
                });
                theirs = theirs.min(micros / edits.len() as f64);
            }
        }
        show_edits(table, ours, bench.peers.then_some(theirs));
        script.check(bench, table, queries, grid_for)
    })
}

fn show_edits(table: &mut Table, ours: [f64; UPKEEPS.len()], theirs: Option<f64>) {
    if let Some(theirs) = theirs {
        table.figure("`bevy_northstar`: µs an edit", theirs);
    }
    for (micros, (who, upkeep)) in ours.into_iter().zip(UPKEEPS) {
        table.figure(&format!("{who}: µs an edit"), micros);
        let label = format!("{who}: speed-up");
        match theirs {
            Some(theirs) if upkeep == Upkeep::Repaired => table.figure(&label, theirs / micros),
            Some(theirs) => table.judged(&label, theirs / micros, Target::AtLeast(100.0)),
            None => {}
        }
    }
}

/// Edits of distinct cells.
struct Script {
    edits: Vec<Edit>,
    /// The map after them.
    edited: Map,
    /// The query that follows each, between two cells that none touches.
    probe: Query,
}

impl Script {
    fn new(scenario: &Scenario, count: usize) -> Result<Self> {
        let (map, places) = (&scenario.map, scenario.mainland());
        let next = sides(places[0]).into_iter().find(|&side| map.is_open(side));
        let probe = Query::new(
            places[0],
            next.ok_or("the longest query starts on an island of one cell")?,
        );
        let walls = places
            .iter()
            .flat_map(|&pos| sides(pos))
            .filter(|&pos| map.contains(pos) && !map.is_open(pos));
        let floors = places
            .iter()
            .copied()
            .filter(|&pos| pos != probe.from && pos != probe.to);
        let (mut edits, mut edited) = (Vec::new(), map.clone());
        for pos in walls.take(count / 2).chain(floors.take(count / 2)) {
            let blocked = map.is_open(pos);
            if !edits.contains(&(pos, blocked)) {
                edits.push((pos, blocked));
                edited.set(pos, u8::from(!blocked));
            }
        }
        Ok(Self {
            edits,
            edited,
            probe,
        })
    }

    fn there_and_back(&self) -> Vec<Edit> {
        let back = self.edits.iter().map(|&(pos, blocked)| (pos, !blocked));
        self.edits.iter().copied().chain(back).collect()
    }

    /// The mean microseconds of an edit.
    fn play(&self, grid: &mut NavGrid, edits: &[Edit], upkeep: Upkeep) -> Result<f64> {
        let (result, micros) = timed(|| -> Result<()> {
            for &(pos, blocked) in edits {
                grid.set_blocked(pos, blocked)?;
                if upkeep == Upkeep::Repaired {
                    grid.prepare(u32::MAX);
                }
                std::hint::black_box(grid.find_route(self.probe.from, self.probe.to, OPTIMAL));
            }
            Ok(())
        });
        result.map(|()| micros / edits.len() as f64)
    }

    /// Checks some routes on the edited map, after each kind of upkeep.
    fn check(
        &self,
        bench: &Bench,
        table: &mut Table,
        queries: &[Query],
        grid_for: impl Fn(Upkeep) -> NavGrid,
    ) -> Result<()> {
        let queries: Vec<_> = queries
            .iter()
            .copied()
            .step_by(4)
            .filter(|query| query.is_open_on(&self.edited))
            .collect();
        let fresh = Lap::find(&self.edited.grid()?, &queries, OPTIMAL);
        let optima = Optima::searched_or_own(bench, &self.edited, &queries, &fresh);
        for (who, upkeep) in UPKEEPS {
            let mut grid = grid_for(upkeep);
            self.play(&mut grid, &self.edits, upkeep)?;
            let lap = Lap::find(&grid, &queries, OPTIMAL);
            optima.check(table, who, &lap.weights());
            table.figure(
                &format!("{who}: steps a query afterwards"),
                lap.mean_steps(),
            );
        }
        Ok(())
    }
}

pub fn cut_off(bench: &Bench) -> Result<Table> {
    let note = "Edits draw a wall down the middle of the map, and each query has an end on either side. \
        The successful queries run on the whole map, prepared, where they are quickest.";
    bench.each_map(note, |table, scenario, queries| {
        let (wall, across) = divide(scenario, queries.len())?;
        let whole = prepared(scenario.map.grid()?);
        let mut divided = whole.clone();
        for pos in rectangle(NavPos::new(wall, 0), 1, scenario.map.height) {
            divided.set_blocked(pos, true)?;
        }
        let divided = settled(divided, &across[0]);
        let laps = race(
            bench.rounds,
            &mut [&mut || Lap::find(&whole, queries, OPTIMAL), &mut || {
                Lap::find(&divided, &across, OPTIMAL)
            }],
        );
        Optima::of_scenario(bench, &scenario.map, queries, &laps[0]).show(
            table,
            "successful",
            &laps[0],
        );
        Optima::known(&across, vec![None; across.len()]).show(table, "cut off", &laps[1]);
        table.judged(
            "cut off: time / successful",
            laps[1].micros / laps[0].micros,
            Target::AtMost(1.0),
        );
        Ok(())
    })
}

/// The column that halves a map, and queries across it.
fn divide(scenario: &Scenario, count: usize) -> Result<(i32, Vec<Query>)> {
    let places = scenario.mainland();
    let mut columns: Vec<_> = places.iter().map(|pos| pos.x).collect();
    let wall = *columns.select_nth_unstable(places.len() / 2).1;
    let (left, right) = (
        places.iter().filter(|pos| pos.x < wall),
        places.iter().filter(|pos| pos.x > wall),
    );
    let across: Vec<_> = left
        .zip(right)
        .take(count)
        .map(|(&from, &to)| Query::new(from, to))
        .collect();
    if across.is_empty() {
        return Err(format!("{} is too narrow to divide", scenario.name).into());
    }
    Ok((wall, across))
}
