//! A crowd that all get their orders on one tick, on a large map.

use bevy::diagnostic::{DiagnosticPath, DiagnosticsStore};
use bevy::prelude::*;
use bevy_tilepath::prelude::*;
use fastrand::Rng;

use super::Bench;
use crate::Result;
use crate::game::{Game, quantile};
use crate::maps::{BLOCKED, Map, variants};
use crate::measure::allocated;
use crate::report::Table;

type Measures = PathfindingDiagnosticsPlugin;

const SIDE: i32 = 1024;
const CROWD: usize = 10_000;
const MAX_MEGABYTES: f64 = 512.0;
const NOTE: &str = "Random starts and targets on the first 1024×1024 map of the folder, or else on one with a tenth of its \
    cells blocked, from straight after loading until all are served, under the default budget. Times are wall time, with \
    the task pool. Memory is the heap of the whole app, map included, at its highest between ticks. Edited blocks or \
    frees a random cell on each tick. Weighted is 1 to 4 in 16×16 patches.";

struct Trial<'a> {
    name: &'static str,
    map: &'a Map,
    count: usize,
    pathfinder: Pathfinder,
    edited: bool,
}

pub fn run(bench: &Bench) -> Result<Table> {
    let (map, places) = large_map(bench);
    let weighted = variants::weighted(&map, 16);
    let trial = |name, pathfinder| Trial {
        name,
        map: &map,
        count: bench.scaled(CROWD),
        pathfinder,
        edited: false,
    };
    let trials = [
        trial("optimal", Pathfinder::optimal()),
        Trial {
            edited: true,
            ..trial("edited", Pathfinder::optimal())
        },
        Trial {
            map: &weighted,
            count: bench.scaled(CROWD / 10),
            ..trial("weighted", Pathfinder::optimal())
        },
        trial("flow field", Pathfinder::optimal().with_flow_field(true)),
        Trial {
            count: bench.scaled(CROWD / 10),
            ..trial("default", Pathfinder::default())
        },
    ];
    let mut table = Table::default();
    table.note(NOTE);
    for trial in trials {
        table.column(trial.name);
        trial.run(&places, &mut table)?;
    }
    Ok(table)
}

/// A map, with the cells of its main part in random order.
pub fn large_map(bench: &Bench) -> (Map, Vec<NavPos>) {
    let mut scenarios = bench.library.scenarios.iter();
    if let Some(large) = scenarios.find(|found| (found.map.width, found.map.height) == (SIDE, SIDE))
    {
        return (large.map.clone(), large.mainland());
    }
    let (mut map, mut rng) = (Map::filled(SIDE, SIDE, 1), Rng::with_seed(5));
    for _ in 0..SIDE * SIDE / 10 {
        map.set(NavPos::new(rng.i32(2..SIDE), rng.i32(0..SIDE)), BLOCKED);
    }
    let mut places = map.reach(NavPos::new(0, 0));
    rng.shuffle(&mut places);
    (map, places)
}

impl Trial<'_> {
    fn run(&self, places: &[NavPos], table: &mut Table) -> Result<()> {
        let before = allocated();
        let mut game = Game::on(self.map.grid()?);
        game.tick();
        for pair in places.chunks_exact(2).take(self.count) {
            let to = if self.pathfinder.flow_field {
                places[0]
            } else {
                pair[1]
            };
            game.send(pair[0], to, self.pathfinder.clone());
        }
        let (mut searching, mut whole) = (Vec::new(), Vec::new());
        let (mut steps, mut memory, mut unserved) = (0.0_f64, 0, self.count);
        while unserved > 0 {
            if self.edited {
                edit(&mut game, &places[2 * self.count..], whole.len())?;
            }
            whole.push(game.tick() / 1e3);
            searching.push(read(&game, &Measures::TIME));
            steps = steps.max(read(&game, &Measures::STEPS));
            memory = memory.max(allocated().saturating_sub(before));
            unserved = game.count(|status| status.state() == PathState::Searching);
        }
        let megabytes = memory as f64 / 1e6;
        if steps > SearchBudget::default().steps_per_tick.into() || megabytes > MAX_MEGABYTES {
            table.fault(format_args!(
                "{}: {steps} steps in a tick, and {megabytes} MB",
                self.name
            ));
        }
        table.count("characters", self.count);
        table.count("ticks until all are served", whole.len());
        table.count("most steps in a tick", steps as usize);
        table.figure("tick of the orders: ms", whole[0]);
        table.figure("searching, median: ms", quantile(&mut searching, 0.5));
        table.figure(
            "searching, 99th percentile: ms",
            quantile(&mut searching, 0.99),
        );
        table.figure("whole tick, longest: ms", quantile(&mut whole, 1.0));
        table.figure("memory: MB", megabytes);
        Ok(())
    }
}

/// Blocks a new cell on two ticks of three, and frees an earlier one on the third.
pub fn edit(game: &mut Game, places: &[NavPos], tick: usize) -> Result<()> {
    let world = game.0.world_mut();
    let mut map = world.query::<&mut NavMap>().single_mut(world)?;
    let (index, blocked) = if tick % 3 == 2 {
        (tick / 6 * 3, false)
    } else {
        (tick, true)
    };
    Ok(map
        .grid_mut()
        .set_blocked(places[index % places.len()], blocked)?)
}

fn read(game: &Game, path: &DiagnosticPath) -> f64 {
    let store = game.0.world().resource::<DiagnosticsStore>();
    store
        .get_measurement(path)
        .map_or(f64::NAN, |measured| measured.value)
}
