//! A crowd bound for one tile, served by a flow field.

use tilepath::{FlowField, Heuristic, NavGrid, NavPos, SearchOptions};

use super::Bench;
use super::check::Optima;
use crate::Result;
use crate::maps::Query;
use crate::measure::{Answer, Lap, race, timed};
use crate::peers::AStar;
use crate::report::{Table, Target};

const WALKERS: usize = 1000;
const NOTE: &str = "The crowd's time is a new `FlowField` and the full tile list of each of a thousand random starts. \
    The whole search is Tilepath's with `Heuristic::None`, from the crowd's target to the farthest cell. \
    `pathfinding` finds that cell, so it runs once, untimed, even with --no-peers.";

pub fn run(bench: &Bench) -> Result<Table> {
    let dijkstra = SearchOptions::optimal().with_heuristic(Heuristic::None);
    bench.each_map(NOTE, |table, scenario, _| {
        let (map, grid, places) = (&scenario.map, scenario.map.grid()?, scenario.mainland());
        let target = places[0];
        let flood = AStar::new(map, true).flood(target);
        let weight = |pos: NavPos| flood[map.index(pos)];
        let farthest =
            places.iter().fold(
                target,
                |far, &pos| if weight(pos) > weight(far) { pos } else { far },
            );
        let whole = [Query::new(target, farthest)];
        let crowd: Vec<_> = places
            .iter()
            .rev()
            .cycle()
            .take(WALKERS)
            .map(|&from| Query::new(from, target))
            .collect();

        let mut growing = f64::INFINITY;
        let laps = race(
            bench.rounds,
            &mut [&mut || Lap::find(&grid, &whole, &dijkstra), &mut || {
                let (lap, micros) = serve(&grid, &crowd);
                growing = growing.min(micros);
                lap
            }],
        );
        let optima = Optima::known(
            &crowd,
            crowd.iter().map(|query| weight(query.from)).collect(),
        );
        optima.check(table, "crowd", &laps[1].weights());
        Optima::known(&whole, vec![weight(farthest)]).check(
            table,
            "whole search",
            &laps[0].weights(),
        );

        let total = laps[1].micros * WALKERS as f64;
        table.figure("whole search: ms", laps[0].micros / 1e3);
        table.figure("whole search: steps", laps[0].mean_steps());
        table.figure("field alone: ms", growing / 1e3);
        table.figure("crowd: ms", total / 1e3);
        optima.show_length(table, "crowd", &laps[1].weights());
        table.judged(
            "crowd: time / whole search",
            total / laps[0].micros,
            Target::AtMost(3.0),
        );
        Ok(())
    })
}

/// A lap in which each walker bears its share of the field, and the microseconds of the field alone.
fn serve(grid: &NavGrid, crowd: &[Query]) -> (Lap, f64) {
    let (field, growing) = timed(|| {
        let mut field = FlowField::new([crowd[0].to], super::OPTIMAL);
        field.advance(grid, u32::MAX);
        field
    });
    let unserved = Answer {
        weight: None,
        steps: 0,
    };
    let mut lap = Lap::run(crowd, |query| {
        field
            .route_from(grid, query.from)
            .map_or(unserved, Answer::from)
    });
    lap.micros += growing / crowd.len() as f64;
    (lap, growing)
}
