//! Whether a character with rules of its own searches as fast as a plain one.

use tilepath::{CornerCutting, GridShape, Heuristic, NavGrid, NavPos, Search, SearchOptions, Tile};

use super::check::Optima;
use super::{Bench, OPTIMAL, prepared};
use crate::Result;
use crate::maps::{Query, Scenario, rectangle};
use crate::measure::{Lap, race};
use crate::report::{Table, Target};

const TARGETS: usize = 64;
/// Plain A* checks every this many of the answers.
const CHECKED: usize = 10;
const NOTE: &str = "Time over that of a plain search, with both grids prepared after a first run of the queries. The \
    forbidden kind is nowhere on the map. The road is one cell, which weighs 0.1 to this character alone. The 2×2 \
    character has the queries whose ends it fits on, though some are cut off for it. Clustered targets fill an 8×8 \
    square at the query's target, and scattered ones lie anywhere. Plain A* checks every tenth answer.";

type Targets = Box<dyn Fn(&Query) -> Vec<NavPos>>;

struct Case {
    name: &'static str,
    grid: NavGrid,
    options: SearchOptions,
    targets: Targets,
    most: f64,
}

pub fn run(bench: &Bench) -> Result<Table> {
    bench.each_map(NOTE, |table, scenario, queries| {
        let plain = prepared(scenario.map.grid()?);
        for case in cases(scenario)? {
            let fits = |query: &&Query| {
                [query.from, query.to]
                    .iter()
                    .all(|&end| case.grid.can_enter(end, &case.options))
            };
            let queries: Vec<_> = queries.iter().filter(fits).copied().collect();
            if queries.is_empty() {
                return Err(format!("no query on {} suits: {}", scenario.name, case.name).into());
            }
            case.run(bench, table, &plain, &queries);
        }
        Ok(())
    })
}

fn cases(scenario: &Scenario) -> Result<Vec<Case>> {
    let (grid, places) = (scenario.map.grid()?, scenario.mainland());
    let case = |name, options| Case {
        name,
        grid: grid.clone(),
        options,
        targets: Box::new(|query| vec![query.to]),
        most: 3.0,
    };
    let mut road = case("own weight", OPTIMAL.clone().with_kind_weight("road", 0.1));
    road.grid.define_tile('R', Tile::new("road"))?;
    road.grid.set_tile(places[0], 0, Some('R'))?;
    let mut hex = Case {
        most: 5.0,
        ..case("hex", OPTIMAL.clone())
    };
    hex.grid.set_shape(GridShape::HexOddRows)?;
    Ok(vec![
        case("2×2", OPTIMAL.clone().with_size(2)),
        case(
            "forbidden kind",
            OPTIMAL.clone().with_forbidden_kinds(["lava"]),
        ),
        road,
        case("diagonal cost 1", OPTIMAL.clone().with_diagonal_cost(1.0)),
        case("diagonal cost 1.5", OPTIMAL.clone().with_diagonal_cost(1.5)),
        case("diagonal cost 2", OPTIMAL.clone().with_diagonal_cost(2.0)),
        case(
            "past one wall",
            OPTIMAL
                .clone()
                .with_corner_cutting(CornerCutting::PastOneWall),
        ),
        case(
            "every corner",
            OPTIMAL.clone().with_corner_cutting(CornerCutting::Always),
        ),
        Case {
            targets: Box::new(|query| rectangle(query.to, 8, 8).collect()),
            ..case("64 targets, clustered", OPTIMAL.clone())
        },
        Case {
            targets: Box::new(move |query| {
                let first = query.to.x as usize * TARGETS;
                (first..first + TARGETS)
                    .map(|index| places[index % places.len()])
                    .collect()
            }),
            ..case("64 targets, scattered", OPTIMAL.clone())
        },
        hex,
    ])
}

impl Case {
    fn run(mut self, bench: &Bench, table: &mut Table, plain: &NavGrid, queries: &[Query]) {
        self.lap(&queries[..1], &self.options);
        self.grid = prepared(self.grid);
        let laps = race(
            bench.rounds,
            &mut [&mut || Lap::find(plain, queries, OPTIMAL), &mut || {
                self.lap(queries, &self.options)
            }],
        );
        let checked: Vec<_> = queries.iter().copied().step_by(CHECKED).collect();
        let by_a_star = self.lap(
            &checked,
            &self.options.clone().with_heuristic(Heuristic::None),
        );
        let weights: Vec<_> = laps[1].weights().into_iter().step_by(CHECKED).collect();
        Optima::own(&checked, &by_a_star).check(table, self.name, &weights);
        table.figure(
            &format!("{}: steps a query", self.name),
            laps[1].mean_steps(),
        );
        let label = format!("{}: time / plain", self.name);
        table.judged(
            &label,
            laps[1].micros / laps[0].micros,
            Target::AtMost(self.most),
        );
    }

    fn lap(&self, queries: &[Query], options: &SearchOptions) -> Lap {
        Lap::run(queries, |query| {
            Search::to_any(query.from, (self.targets)(query), options)
                .finish(&self.grid)
                .into()
        })
    }
}
