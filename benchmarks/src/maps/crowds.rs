//! Maps with a start and a goal for each of many characters.

use std::path::Path;

use fastrand::Rng;
use tilepath::NavPos;

use super::{BLOCKED, Map, Query, movingai, rectangle};
use crate::Result;

/// A map of the Moving AI MAPF benchmark at one density, with what others score on it.
pub struct Row {
    pub map: &'static str,
    pub agents: usize,
    /// The sum of costs over the sum of shortest distances, for LaCAM's first solution (`Kei18/lacam0`).
    pub lacam: f64,
    /// The same for first arrivals, eight-way at mixed speeds, for a prototype of plain PIBT with swaps.
    pub prototype: f64,
}

const fn row(map: &'static str, agents: usize, lacam: f64, prototype: f64) -> Row {
    Row {
        map,
        agents,
        lacam,
        prototype,
    }
}

pub const ROWS: [Row; 10] = [
    row("random-32-32-20", 100, 1.38, 1.32),
    row("random-32-32-20", 400, 3.04, 3.57),
    row("room-64-64-8", 300, 1.95, 2.51),
    row("room-64-64-8", 1000, 5.61, 9.09),
    row("den312d", 300, 1.66, 1.91),
    row("den312d", 1000, 4.99, 7.15),
    row("maze-32-32-2", 100, 1.60, 1.62),
    row("maze-32-32-2", 300, 3.73, 4.58),
    row("warehouse-10-20-10-2-1", 300, 1.61, 1.40),
    row("warehouse-10-20-10-2-1", 1000, 2.89, 3.05),
];

/// The scenarios of each row.
pub const SCENARIOS: usize = 5;

/// K. Okumura's small puzzles.
pub const PUZZLES: [&str; 6] = [
    "tree",
    "corners",
    "tunnel",
    "string",
    "loop-chain",
    "connector",
];

#[derive(Clone)]
pub struct Instance {
    pub map: Map,
    pub trips: Vec<Query>,
}

impl Instance {
    /// The first agents of a row's scenario. Scenarios count from 1.
    pub fn of_row(folder: &Path, row: &Row, scenario: usize) -> Result<Self> {
        let name = format!("{}-random-{scenario}", row.map);
        let mut instance = Self::read(folder, row.map, &name)?;
        if instance.trips.len() < row.agents {
            return Err(format!("{name}.scen has fewer than {} rows", row.agents).into());
        }
        instance.trips.truncate(row.agents);
        Ok(instance)
    }

    pub fn read(folder: &Path, map: &str, scenario: &str) -> Result<Self> {
        let map = movingai::parse(&folder.join(format!("{map}.map")), |words| words.map())?;
        let trips = movingai::parse(&folder.join(format!("{scenario}.scen")), movingai::rows)?;
        Ok(Self { map, trips })
    }

    /// Two square rooms and a one-tile passage. So many cross each way, between tiles chosen at random.
    pub fn crossing(side: i32, passage: i32, each_way: usize, seed: u64) -> Self {
        let mut rng = Rng::with_seed(seed);
        let mut map = Map::filled(2 * side + passage, side, 1);
        for tile in rectangle(NavPos::new(side, 0), passage, side).filter(|tile| tile.y != side / 2)
        {
            map.set(tile, BLOCKED);
        }
        let mut pick = |left| {
            let mut tiles: Vec<_> = rectangle(NavPos::new(left, 0), side, side).collect();
            rng.shuffle(&mut tiles);
            tiles.into_iter().take(each_way)
        };
        let (west, east) = (0, side + passage);
        let trips = pick(west).zip(pick(east)).chain(pick(east).zip(pick(west)));
        let trips = trips.map(|(from, to)| Query::new(from, to)).collect();
        Self { map, trips }
    }

    /// Two hundred from the western 20 columns of an open 64×40, all sent to (45, 20).
    pub fn gathering(seed: u64) -> Self {
        let mut starts: Vec<_> = rectangle(NavPos::new(0, 0), 20, 40).collect();
        Rng::with_seed(seed).shuffle(&mut starts);
        let trips = starts[..200]
            .iter()
            .map(|&from| Query::new(from, NavPos::new(45, 20)));
        Self {
            map: Map::filled(64, 40, 1),
            trips: trips.collect(),
        }
    }
}

/// Square rooms in a grid, each joined to the next by a one-tile passage. One of length 1 is a door.
pub fn joined_rooms(columns: i32, rows: i32, side: i32, passage: i32) -> Map {
    let pitch = side + passage;
    let mut map = Map::filled(columns * pitch - passage, rows * pitch - passage, BLOCKED);
    for tile in map.cells() {
        let (x, y) = (tile.x % pitch, tile.y % pitch);
        if (x < side && y < side) || x == side / 2 || y == side / 2 {
            map.set(tile, 1);
        }
    }
    map
}

/// Square rooms in blocks of four, with one-tile corridors round the blocks. Each room has one door onto those.
pub fn colony(columns: i32, rows: i32, side: i32) -> Map {
    let pitch = 2 * side + 4;
    let mut map = Map::filled(columns * pitch + 1, rows * pitch + 1, BLOCKED);
    let is_room = |at: i32| (2..pitch - 1).contains(&at) && at != pitch / 2;
    for tile in map.cells() {
        let (x, y) = (tile.x % pitch, tile.y % pitch);
        let is_door =
            [1, pitch - 1].contains(&y) && [2 + side / 2, pitch - 2 - side / 2].contains(&x);
        if x == 0 || y == 0 || (is_room(x) && is_room(y)) || is_door {
            map.set(tile, 1);
        }
    }
    map
}

/// Where haulers start and are sent: every tile with no wall beside it.
pub fn stations(map: &Map) -> Vec<NavPos> {
    let is_clear = |tile: &NavPos| {
        rectangle(NavPos::new(tile.x - 1, tile.y - 1), 3, 3).all(|near| map.is_open(near))
    };
    map.cells().filter(is_clear).collect()
}
