//! The maps and queries that the tables run on, in a form that favours none of the crates.

pub mod crowds;
mod edges;
mod fortress;
mod generated;
mod movingai;
mod trace;
pub mod variants;

pub use edges::Edges;
pub use fortress::Fortress;
pub use trace::{Command, Trace};

use std::fs;
use std::path::{Path, PathBuf};

use pathfinding::prelude::bfs_reach;
use tilepath::{NavGrid, NavPos};

use crate::Result;
use crate::report::Table;

/// A folder that holds all of these is timed on them alone.
const SPEED_MAPS: [&str; 6] = [
    "brc202d",
    "AR0011SR",
    "32room_000",
    "maze512-8-0",
    "random512-10-0",
    "TheFrozenSea",
];

/// The weight of a cell that cannot be entered.
pub const BLOCKED: u8 = 0;

/// One floor of weighted cells. Row `y` is the `y`th of its file, so Tilepath sees the map upside down.
#[derive(Clone)]
pub struct Map {
    pub width: i32,
    pub height: i32,
    /// Row by row: [`BLOCKED`], or a weight. A grid can be made of 1 to 9.
    pub weights: Vec<u8>,
}

impl Map {
    pub fn filled(width: i32, height: i32, weight: u8) -> Self {
        Self {
            width,
            height,
            weights: vec![weight; width as usize * height as usize],
        }
    }

    pub fn contains(&self, pos: NavPos) -> bool {
        (0..self.width).contains(&pos.x) && (0..self.height).contains(&pos.y)
    }

    pub fn index(&self, pos: NavPos) -> usize {
        (pos.y * self.width + pos.x) as usize
    }

    pub fn is_open(&self, pos: NavPos) -> bool {
        self.contains(pos) && self.weights[self.index(pos)] != BLOCKED
    }

    /// Does nothing off the map.
    pub fn set(&mut self, pos: NavPos, weight: u8) {
        if self.contains(pos) {
            let index = self.index(pos);
            self.weights[index] = weight;
        }
    }

    pub fn cells(&self) -> impl Iterator<Item = NavPos> + use<> {
        rectangle(NavPos::new(0, 0), self.width, self.height)
    }

    /// Whether one step leads from a cell to another: of eight neighbours, and cutting no corner.
    pub fn allows(&self, from: NavPos, to: NavPos) -> bool {
        let passed = [to, NavPos::new(from.x, to.y), NavPos::new(to.x, from.y)];
        (from.x - to.x).abs().max((from.y - to.y).abs()) == 1
            && passed.iter().all(|&pos| self.is_open(pos))
    }

    /// Every cell that can be walked to from one.
    pub fn reach(&self, from: NavPos) -> Vec<NavPos> {
        bfs_reach(from, |&pos| {
            sides(pos).into_iter().filter(|&side| self.is_open(side))
        })
        .collect()
    }

    /// The text that [`NavGrid::from_ascii`] reads.
    pub fn ascii(&self) -> String {
        let symbol = |&weight: &u8| char::from(b"#.23456789"[usize::from(weight)]);
        let rows = self.weights.chunks(self.width as usize).rev();
        rows.flat_map(|row| row.iter().map(symbol).chain(['\n']))
            .collect()
    }

    pub fn grid(&self) -> Result<NavGrid> {
        Ok(NavGrid::from_ascii(&self.ascii())?)
    }
}

pub fn rectangle(corner: NavPos, width: i32, height: i32) -> impl Iterator<Item = NavPos> {
    (0..height).flat_map(move |y| (0..width).map(move |x| NavPos::new(corner.x + x, corner.y + y)))
}

/// The cells that share an edge with one: left, right, and then the two in its column.
pub fn sides(pos: NavPos) -> [NavPos; 4] {
    [(-1, 0), (1, 0), (0, -1), (0, 1)].map(|(x, y)| NavPos::new(pos.x + x, pos.y + y))
}

#[derive(Clone, Copy)]
pub struct Query {
    pub from: NavPos,
    pub to: NavPos,
    /// The published length on the map as it was read, if there is one.
    pub length: Option<f64>,
}

impl Query {
    pub fn new(from: NavPos, to: NavPos) -> Self {
        Self {
            from,
            to,
            length: None,
        }
    }

    pub fn is_open_on(&self, map: &Map) -> bool {
        map.is_open(self.from) && map.is_open(self.to)
    }
}

/// A map of even weights, with its queries from the shortest to the longest.
pub struct Scenario {
    pub name: String,
    pub map: Map,
    /// At least one, each between walkable cells.
    pub queries: Vec<Query>,
    /// The rows of the file that start or end on a blocked cell.
    pub skipped: usize,
}

impl Scenario {
    /// The middle query of each of `count` equal parts of the list.
    pub fn sample(&self, count: usize) -> Vec<Query> {
        let (all, count) = (self.queries.len(), count.min(self.queries.len()));
        (0..count)
            .map(|part| self.queries[(2 * part + 1) * all / (2 * count)])
            .collect()
    }

    /// The cells that are joined to the longest query, in an order that is random but always the same.
    pub fn mainland(&self) -> Vec<NavPos> {
        let mut cells = self.map.reach(self.queries[self.queries.len() - 1].from);
        fastrand::Rng::with_seed(1).shuffle(&mut cells);
        cells
    }

    /// The blocked cells beside those, some more than once.
    pub fn walls(&self) -> Vec<NavPos> {
        let is_wall = |&pos: &NavPos| self.map.contains(pos) && !self.map.is_open(pos);
        self.mainland()
            .into_iter()
            .flat_map(sides)
            .filter(is_wall)
            .collect()
    }
}

/// All that a run may use.
#[derive(Default)]
pub struct Library {
    pub scenarios: Vec<Scenario>,
    pub traces: Vec<Trace>,
    /// How many of the scenarios, from the first, are timed.
    timed: usize,
    /// The folder of the MAPF benchmark, if there is one.
    crowds: Option<PathBuf>,
}

impl Library {
    /// Reads a folder or makes maps. Unless `names` is empty, it keeps only those.
    pub fn open(folder: Option<&Path>, names: &[String]) -> Result<Self> {
        let wanted = |name: &str| names.is_empty() || names.iter().any(|wanted| wanted == name);
        let mut library = Self::default();
        let mut known = Vec::new();
        match folder {
            Some(folder) => {
                library.crowds = Some(folder.join("crowds")).filter(|crowds| crowds.is_dir());
                for (name, path) in scenario_files(folder)? {
                    if wanted(&name) {
                        library.read(&name, &path)?;
                    }
                    known.push(name);
                }
            }
            None => {
                for (name, draw) in generated::ALL {
                    if wanted(name) {
                        library.scenarios.push(generated::scenario(name, draw));
                    }
                    known.push(name.to_owned());
                }
            }
        }
        if let Some(name) = names.iter().find(|name| !known.contains(name)) {
            return Err(format!(
                "there is no map `{name}`; the maps are {}",
                known.join(", ")
            )
            .into());
        }
        library.choose_timed(names.is_empty());
        Ok(library)
    }

    /// The scenarios that the timed tables use.
    pub fn timed(&self) -> &[Scenario] {
        &self.scenarios[..self.timed]
    }

    /// The folder of the MAPF benchmark. If there is none, the table says so.
    pub fn crowds(&self, table: &mut Table) -> Option<&Path> {
        if self.crowds.is_none() {
            table
                .note("This table needs a folder of maps that has the MAPF benchmark in `crowds`.");
        }
        self.crowds.as_deref()
    }

    fn read(&mut self, name: &str, path: &Path) -> Result<()> {
        if path.with_extension("patch").exists() {
            self.traces.push(Trace::read(name, path)?);
        } else {
            self.scenarios.push(movingai::scenario(name, path)?);
        }
        Ok(())
    }

    fn choose_timed(&mut self, prefer_speed_maps: bool) {
        let rank = |scenario: &Scenario| SPEED_MAPS.iter().position(|name| *name == scenario.name);
        self.scenarios
            .sort_by_key(|scenario| rank(scenario).unwrap_or(usize::MAX));
        let has_all = self.scenarios.iter().filter_map(rank).count() == SPEED_MAPS.len();
        self.timed = if prefer_speed_maps && has_all {
            SPEED_MAPS.len()
        } else {
            self.scenarios.len()
        };
    }
}

/// Each `*.scen` file of a folder, with the name of its map.
fn scenario_files(folder: &Path) -> Result<Vec<(String, PathBuf)>> {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder).map_err(|error| format!("{}: {error}", folder.display()))? {
        let entry = entry?;
        if let Some(stem) = entry.file_name().to_string_lossy().strip_suffix(".scen") {
            files.push((stem.trim_end_matches(".map").to_owned(), entry.path()));
        }
    }
    if files.is_empty() {
        return Err(format!("{} holds no `*.scen` file", folder.display()).into());
    }
    files.sort();
    Ok(files)
}
