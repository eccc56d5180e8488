//! The slowest single edit, on maps that are made to be hard for the upkeep.

use fastrand::Rng;
use tilepath::{NavGrid, NavPos};

use super::{Bench, OPTIMAL, prepared};
use crate::Result;
use crate::maps::{BLOCKED, Map};
use crate::measure::{each_at_best, timed};
use crate::report::Table;

const SIDE: i32 = 1024;
const CELLS: usize = 500;
const NOTE: &str = "Prepared maps of 1024×1024, whatever the folder. Random cells are blocked or opened and at once \
    put back, and each edit is followed by a query of one step, which pays for the upkeep. The slowest is each edit's \
    best round, and then the worst of those.";

/// Says whether a cell is open.
type Pattern = fn(NavPos, &mut Rng) -> bool;

const MAPS: [(&str, Pattern); 5] = [
    ("empty", |_, _| true),
    ("10% rubble", |_, rng| rng.u32(..10) > 0),
    ("40% rubble", |_, rng| rng.u32(..10) > 3),
    ("stripes", |pos, _| pos.x % 2 == 0),
    ("chessboard", |pos, _| (pos.x + pos.y) % 2 == 0),
];

/// The query after each edit, which no edit touches.
const PROBE: [NavPos; 2] = [NavPos::new(0, 0), NavPos::new(0, 1)];

pub fn run(bench: &Bench) -> Result<Table> {
    let mut table = Table::default();
    table.note(NOTE);
    for (name, is_open) in MAPS {
        table.column(name);
        let (mut map, mut rng) = (Map::filled(SIDE, SIDE, 1), Rng::with_seed(3));
        for pos in map
            .cells()
            .filter(|&pos| !is_open(pos, &mut rng) && !PROBE.contains(&pos))
        {
            map.set(pos, BLOCKED);
        }
        let cell = |_| NavPos::new(rng.i32(1..SIDE), rng.i32(0..SIDE));
        let cells: Vec<_> = (0..bench.scaled(CELLS)).map(cell).collect();
        let grid = prepared(map.grid()?);
        let micros = each_at_best(bench.rounds, || {
            flip_twice(&mut table, grid.clone(), &cells)
        });
        table.figure("mean: µs", micros.iter().sum::<f64>() / micros.len() as f64);
        table.figure("slowest: µs", micros.into_iter().fold(0.0, f64::max));
    }
    Ok(table)
}

/// The microseconds of each edit.
fn flip_twice(table: &mut Table, mut grid: NavGrid, cells: &[NavPos]) -> Vec<f64> {
    let flip = |&pos: &NavPos| {
        let (route, micros) = timed(|| {
            grid.set_blocked(pos, grid.is_walkable(pos))
                .expect("the cell is on the map");
            grid.find_route(PROBE[0], PROBE[1], OPTIMAL)
        });
        if route.tiles() != PROBE {
            table.fault(format!("the query after the edit of {pos} went astray"));
        }
        micros
    };
    cells.iter().flat_map(|cell| [cell; 2]).map(flip).collect()
}
