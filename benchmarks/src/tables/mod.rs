//! The tables, and what they share.

mod background;
mod budget;
mod chases;
mod check;
mod churn;
mod cliff;
mod crowds;
mod discs;
mod edges;
mod edited;
mod edits;
mod endless;
mod exact;
mod flow;
mod groups;
mod haulers;
mod jams;
mod links;
mod lockstep;
mod memory;
mod multiplayer;
mod northstar;
mod occupants;
mod profiles;
mod reachable;
mod scenes;
mod sliced;
mod speed;
mod spikes;
mod stalls;
mod steps;
mod tactics;
mod walking;
mod weighted;

use tilepath::{NavGrid, SearchOptions};

use crate::Result;
use crate::maps::{Library, Query, Scenario};
use crate::report::Table;

/// The queries that are timed on each map.
pub const QUERIES: usize = 200;

const OPTIMAL: &SearchOptions = &SearchOptions::optimal();

pub struct Entry {
    /// What `--only` calls the table.
    pub name: &'static str,
    pub title: &'static str,
    pub run: fn(&Bench) -> Result<Table>,
}

const fn entry(name: &'static str, title: &'static str, run: fn(&Bench) -> Result<Table>) -> Entry {
    Entry { name, title, run }
}

/// Every table, in the order of printing. A new one is a function that returns a [`Table`], and a line here.
pub const ALL: &[Entry] = &[
    entry("even", "Even weights", speed::even),
    entry("northstar", "Beside a hierarchical search", northstar::run),
    entry(
        "patches",
        "Weights 1 to 4 in 16×16 patches",
        weighted::patches,
    ),
    entry("cells", "Weights 1 to 4 cell by cell", weighted::cells),
    entry(
        "fractions",
        "Weights 1, 1.5, 2.3 and 4 cell by cell",
        weighted::fractions,
    ),
    entry("doors", "Twenty doors and twenty swamps", cliff::doors),
    entry("floors", "A second floor and stairs", cliff::floors),
    entry("rooms", "Twenty thin-walled rooms", edges::rooms),
    entry("ledges", "Four thousand ledges", edges::ledges),
    entry(
        "profiles",
        "Other characters and other grids",
        profiles::run,
    ),
    entry(
        "tactics",
        "Extra costs, turns and the field of view",
        tactics::run,
    ),
    entry(
        "edited",
        "Prepared, and edited every ten ticks",
        edited::run,
    ),
    entry("four-way", "Four-way, even weights", speed::four_way),
    entry("plain", "Plain A* with `Diagonal`", speed::plain),
    entry("sliced", "Sliced at 1000 steps", sliced::run),
    entry("edit", "One edit and its upkeep", edits::one_edit),
    entry("links", "One edit of a link", links::one_edit),
    entry(
        "digging",
        "Prepared, with new stairs every second",
        links::digging,
    ),
    entry("spikes", "The slowest edit", spikes::run),
    entry("cut-off", "A cut-off target", edits::cut_off),
    entry("reachable", "Whether there is a route", reachable::run),
    entry("memory", "Memory", memory::run),
    entry("flow", "A thousand routes to one tile", flow::run),
    entry("steps", "The time of a step", steps::run),
    entry("walking", "A tick of walking characters", walking::run),
    entry("budget", "Ten thousand orders on one tick", budget::run),
    entry(
        "background",
        "The same orders on every core",
        background::run,
    ),
    entry("stalls", "The longest tick of unusual games", stalls::run),
    entry("churn", "Memory over a long game", churn::run),
    entry("mapf", "Crowds that step together", crowds::together),
    entry("mapf-walking", "Crowds at mixed speeds", crowds::walking),
    entry("mapf-dense", "The densest of those crowds", crowds::dense),
    entry("scenes", "Tiny random scenes", scenes::run),
    entry("puzzles", "Six puzzles", jams::puzzles),
    entry("door", "A hundred through one door", jams::door),
    entry("gathering", "Two hundred to one tile", jams::gathering),
    entry("haulers", "Fifty haulers", haulers::run),
    entry("occupants", "A tick of walking occupants", occupants::run),
    entry("discs", "A tick of discs", discs::ticks),
    entry(
        "disc-doors",
        "Discs through a door and a tunnel",
        discs::doors,
    ),
    entry("groups", "One order for two hundred", groups::run),
    entry("chases", "Hordes, followers and attackers", chases::run),
    entry("multiplayer", "Lockstep and rollback", multiplayer::run),
    entry("endless", "A journey of ten thousand chunks", endless::run),
    entry("exact", "Every route against its known length", exact::run),
];

/// The tables that `--crowds` prints.
pub const SCOREBOARD: [&str; 8] = [
    "mapf",
    "mapf-walking",
    "scenes",
    "puzzles",
    "door",
    "gathering",
    "haulers",
    "disc-doors",
];

/// The settings of a run, and its maps.
pub struct Bench {
    pub library: Library,
    pub quick: bool,
    /// Whether the other crates run too.
    pub peers: bool,
    pub rounds: u32,
    /// The rounds of a table in which every lap is long.
    pub long_rounds: u32,
}

impl Bench {
    /// How many to do of something that a full run does `count` times.
    pub fn scaled(&self, count: usize) -> usize {
        if self.quick {
            count.div_ceil(10)
        } else {
            count
        }
    }

    /// A table with a column for each timed map, which `fill` gets with its sample of queries.
    fn each_map(
        &self,
        note: &str,
        mut fill: impl FnMut(&mut Table, &Scenario, &[Query]) -> Result<()>,
    ) -> Result<Table> {
        let mut table = Table::default();
        table.note(note);
        for scenario in self.library.timed() {
            table.column(&scenario.name);
            fill(&mut table, scenario, &scenario.sample(self.scaled(QUERIES)))?;
        }
        Ok(table)
    }
}

fn prepared(mut grid: NavGrid) -> NavGrid {
    while !grid.is_prepared() {
        grid.prepare(u32::MAX);
    }
    grid
}

/// Runs a query, so that the upkeep of the edits that built a grid is not charged to the timed ones.
fn settled(grid: NavGrid, query: &Query) -> NavGrid {
    grid.find_route(query.from, query.to, OPTIMAL);
    grid
}
