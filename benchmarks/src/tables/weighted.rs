//! Speed on uneven ground, at rest and amid edits, beside both peers.

use fastrand::Rng;
use tilepath::{NavGrid, NavPos, Tile};

use super::check::Optima;
use super::{Bench, OPTIMAL, prepared};
use crate::Result;
use crate::maps::{Map, Query, Scenario, variants};
use crate::measure::{Lap, race, timed};
use crate::peers::{AStar, Northstar};
use crate::report::{Table, Target};

const QUERIES_AN_EDIT: usize = 10;
/// What the plugin spends on preparing in a tick, under the default budget.
const SPARE_STEPS: u32 = 5000;
const NOTE: &str = "A speed-up is `pathfinding`'s time over Tilepath's. \"Edited\" opens a wall before every tenth query \
    and prepares for 5000 steps after each; its time includes both. `bevy_northstar`'s includes its rebuild. That crate \
    has whole weights only, so it gets fractions in tenths.";

struct Ground {
    /// The side of the squares of one weight.
    patch: i32,
    /// The four weights, each times `per_unit`.
    weights: [u8; 4],
    per_unit: u8,
    /// The speed-ups to reach when prepared, and when edited.
    targets: [f64; 2],
}

pub fn patches(bench: &Bench) -> Result<Table> {
    Ground::whole(16, [100.0, 80.0]).run(bench)
}

pub fn cells(bench: &Bench) -> Result<Table> {
    Ground::whole(1, [70.0, 60.0]).run(bench)
}

pub fn fractions(bench: &Bench) -> Result<Table> {
    let ground = Ground {
        weights: [10, 15, 23, 40],
        per_unit: 10,
        ..Ground::whole(1, [60.0, 50.0])
    };
    ground.run(bench)
}

impl Ground {
    fn whole(patch: i32, targets: [f64; 2]) -> Self {
        Self {
            patch,
            weights: [1, 2, 3, 4],
            per_unit: 1,
            targets,
        }
    }

    fn run(&self, bench: &Bench) -> Result<Table> {
        bench.each_map(NOTE, |table, scenario, queries| {
            self.fill(bench, table, scenario, queries)
        })
    }

    /// The ground as a grid, and as a map in the whole numbers that the peers need.
    fn lay(&self, scenario: &Scenario) -> Result<(NavGrid, Map)> {
        let mut map = variants::weighted(&scenario.map, self.patch);
        let mut grid = map.grid()?;
        for (symbol, weight) in ['2', '3', '4'].into_iter().zip(&self.weights[1..]) {
            let weight = f64::from(*weight) / f64::from(self.per_unit);
            grid.define_tile(symbol, Tile::new("rough").with_weight(weight))?;
        }
        grid.catch_up(u32::MAX);
        for weight in map.weights.iter_mut().filter(|weight| **weight > 0) {
            *weight = self.weights[usize::from(*weight) - 1];
        }
        Ok((grid, map))
    }

    fn fill(
        &self,
        bench: &Bench,
        table: &mut Table,
        scenario: &Scenario,
        queries: &[Query],
    ) -> Result<()> {
        let (bare, map) = self.lay(scenario)?;
        let copy = bare.clone();
        let (ready, preparing) = timed(|| prepared(copy));
        let (walls, mut rng) = (scenario.walls(), Rng::with_seed(9));
        let openings = rng.choose_multiple(walls, queries.len().div_ceil(QUERIES_AN_EDIT));
        let loaded = Lap::find(&bare, queries, OPTIMAL);
        let laps = race(
            bench.rounds,
            &mut [&mut || Lap::find(&ready, queries, OPTIMAL), &mut || {
                amid_edits(ready.clone(), queries, &openings, SPARE_STEPS)
            }],
        );
        let unprepared = amid_edits(bare, queries, &openings, 0);
        Optima::own(queries, &unprepared).check(table, "edited", &laps[1].weights());
        table.figure("preparing: ms", preparing / 1e3);

        let peer = (bench.peers).then(|| AStar::new(&map, true).lap(queries));
        let in_units = |weight: Option<f64>| Some(weight? / f64::from(self.per_unit));
        let optima = match &peer {
            Some(peer) => {
                Optima::known(queries, peer.weights().into_iter().map(in_units).collect())
            }
            None => Optima::own(queries, &loaded),
        };
        optima.show(table, "loaded", &loaded);
        optima.show(table, "prepared", &laps[0]);
        table.figure("edited: µs a query", laps[1].micros);
        let Some(peer) = peer else {
            return Ok(());
        };
        table.figure("`pathfinding` A*: µs a query", peer.micros);
        table.figure("loaded: speed-up", peer.micros / loaded.micros);
        for ((who, lap), target) in ["prepared", "edited"].iter().zip(&laps).zip(self.targets) {
            let label = format!("{who}: speed-up");
            table.judged(&label, peer.micros / lap.micros, Target::AtLeast(target));
        }

        let (mut rival, (who, mode)) = (Northstar::new(&map)?, Northstar::MODES[0]);
        let at_rest = rival.lap(queries, mode).micros;
        let weights = queries
            .iter()
            .map(|query| in_units(rival.weight(&map, query, mode)));
        optima.show_length(table, who, &weights.collect::<Vec<_>>());
        let ((), rebuilding) =
            timed(|| (openings.iter()).for_each(|&pos| rival.set_blocked(pos, false)));
        let edited = at_rest + rebuilding / queries.len() as f64;
        table.figure(&format!("{who}: µs a query"), at_rest);
        table.figure(&format!("{who}: time / loaded"), at_rest / loaded.micros);
        for (state, ratio) in [
            ("prepared", at_rest / laps[0].micros),
            ("edited", edited / laps[1].micros),
        ] {
            table.judged(
                &format!("{who}: time / {state}"),
                ratio,
                Target::AtLeast(2.0),
            );
        }
        Ok(())
    }
}

fn amid_edits(mut grid: NavGrid, queries: &[Query], openings: &[NavPos], spare_steps: u32) -> Lap {
    let mut count = 0;
    Lap::run(queries, |query| {
        if count % QUERIES_AN_EDIT == 0
            && let Some(&wall) = openings.get(count / QUERIES_AN_EDIT)
        {
            grid.set_blocked(wall, false).expect("it is on the map");
        }
        count += 1;
        let route = grid.find_route(query.from, query.to, OPTIMAL);
        grid.prepare(spare_steps);
        route.into()
    })
}
