//! Tilepath's speed on even ground, beside the `pathfinding` crate's A*.

use tilepath::{Heuristic, NavGrid, SearchOptions};

use super::check::Optima;
use super::{Bench, OPTIMAL, prepared};
use crate::Result;
use crate::maps::{Map, Query};
use crate::measure::{Lap, race, timed};
use crate::peers::AStar;
use crate::report::{Table, Target};

const NOTE: &str = "\"Loaded\" is a grid read afresh for each round, so its queries pay for whatever they build or \
    allocate. Loading and preparing are timed apart. A speed-up is `pathfinding`'s time over Tilepath's.";

/// A way to search, and the speed-ups that it should reach.
struct Contest {
    options: SearchOptions,
    loaded: f64,
    prepared: Option<f64>,
}

pub fn even(bench: &Bench) -> Result<Table> {
    Contest {
        prepared: Some(400.0),
        ..Contest::new(OPTIMAL.clone(), 100.0)
    }
    .run(bench)
}

pub fn four_way(bench: &Bench) -> Result<Table> {
    Contest::new(SearchOptions::optimal().with_diagonals(false), 20.0).run(bench)
}

pub fn plain(bench: &Bench) -> Result<Table> {
    let options = SearchOptions::default().with_heuristic(Heuristic::Diagonal);
    Contest::new(options.with_max_steps(None), 2.0).run(bench)
}

impl Contest {
    fn new(options: SearchOptions, loaded: f64) -> Self {
        Self {
            options,
            loaded,
            prepared: None,
        }
    }

    fn run(&self, bench: &Bench) -> Result<Table> {
        bench.each_map(NOTE, |table, scenario, queries| {
            self.fill(bench, table, &scenario.map, queries)
        })
    }

    fn fill(&self, bench: &Bench, table: &mut Table, map: &Map, queries: &[Query]) -> Result<()> {
        let text = map.ascii();
        let (grid, mut loading) = timed(|| NavGrid::from_ascii(&text));
        let grid = grid?;
        let ready = self.prepared.map(|_| timed(|| prepared(grid)));
        let peer = bench
            .peers
            .then(|| AStar::new(map, self.options.diagonals()));

        let mut run_loaded = || {
            let (grid, micros) = timed(|| NavGrid::from_ascii(&text).expect("it was read before"));
            loading = loading.min(micros);
            Lap::find(&grid, queries, &self.options)
        };
        let mut run_ready = ready
            .as_ref()
            .map(|(grid, _)| || Lap::find(grid, queries, &self.options));
        let mut run_peer = peer.as_ref().map(|peer| || peer.lap(queries));
        let mut runners: Vec<&mut dyn FnMut() -> Lap> = vec![&mut run_loaded];
        runners.extend(run_ready.as_mut().map(|run| run as &mut dyn FnMut() -> Lap));
        runners.extend(run_peer.as_mut().map(|run| run as &mut dyn FnMut() -> Lap));
        // A lap of single steps takes seconds on both sides, and so evens out the machine's noise by itself.
        let jumps = self.options.heuristic().is_none();
        let mut laps = race(
            if jumps {
                bench.rounds
            } else {
                bench.long_rounds
            },
            &mut runners,
        );

        let peer = laps.pop_if(|_| bench.peers);
        self.show(table, queries, &laps, peer.as_ref());
        table.figure("loading: ms", loading / 1e3);
        if let Some((_, micros)) = ready {
            table.figure("preparing: ms", micros / 1e3);
        }
        Ok(())
    }

    fn show(&self, table: &mut Table, queries: &[Query], ours: &[Lap], peer: Option<&Lap>) {
        let as_published = self.options.diagonals();
        let optima = match peer {
            Some(peer) => Some(Optima::known(queries, peer.weights())),
            None => Optima::published(queries).filter(|_| as_published),
        };
        let optima = optima.unwrap_or_else(|| Optima::own(queries, &ours[0]));
        if let Some(peer) = peer {
            table.figure("`pathfinding` A*: µs a query", peer.micros);
            table.figure("`pathfinding` A*: steps a query", peer.mean_steps());
        }
        let targets = [("loaded", Some(self.loaded)), ("prepared", self.prepared)];
        for (lap, (who, target)) in ours.iter().zip(targets) {
            optima.show(table, who, lap);
            if let Some((peer, target)) = peer.zip(target) {
                table.judged(
                    &format!("{who}: speed-up"),
                    peer.micros / lap.micros,
                    Target::AtLeast(target),
                );
            }
        }
    }
}
