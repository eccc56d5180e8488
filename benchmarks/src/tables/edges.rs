//! What thin walls and ledges cost a search.

use tilepath::{NavEdge, NavGrid, NavPos, SearchOptions};

use super::check::Optima;
use super::{Bench, OPTIMAL, prepared, settled};
use crate::Result;
use crate::maps::{Edges, Map, Query};
use crate::measure::{Lap, race};
use crate::peers::AStar;
use crate::report::{Table, Target};

/// The side of the field that holds the ledges which no route meets.
const FIELD: i32 = 128;
const KEY: &str = "brass";

pub fn rooms(bench: &Bench) -> Result<Table> {
    let note = "Rooms are 16×16, with a locked door in each stretch of wall, to which the walker has \
        the key. Each grid is compared with one that has no edges and is prepared as it is.";
    bench.each_map(note, |table, scenario, queries| {
        let edges = Edges::rooms(scenario, &NavEdge::open().with_key(KEY));
        compare(
            bench,
            table,
            &scenario.map,
            queries,
            &edges,
            Some(Target::AtMost(2.0)),
        )
    })
}

pub fn ledges(bench: &Bench) -> Result<Table> {
    let note = "The ledges lie in rows of eight. \"Elsewhere\" puts them in a field beside the map, and \
        the other rows all over the map, which also makes the routes longer.";
    bench.each_map(note, |table, scenario, queries| {
        let (map, field) = (&scenario.map, Map::filled(FIELD, FIELD, 1));
        let is_start = |pos: &NavPos| pos.x % 10 == 0 && pos.y % 2 == 1;
        let starts: Vec<_> = field.cells().filter(is_start).collect();
        let steps_beside = |chunk: NavGrid| -> Result<f64> {
            let mut grid = map.grid()?;
            grid.insert_chunk(NavPos::new(-FIELD - 1, 0), &chunk)?;
            Ok(Lap::find(&grid, queries, OPTIMAL).mean_steps())
        };
        let ratio = steps_beside(Edges::ledges(&field, &starts).grid(&field)?)?
            / steps_beside(field.grid()?)?;
        table.judged("elsewhere: steps / no edges", ratio, Target::AtMost(1.0));
        let edges = Edges::ledges(map, &scenario.mainland());
        compare(bench, table, map, queries, &edges, None)
    })
}

fn compare(
    bench: &Bench,
    table: &mut Table,
    map: &Map,
    queries: &[Query],
    edges: &Edges,
    target: Option<Target>,
) -> Result<()> {
    let mut optima = bench.peers.then(|| {
        let peer = AStar::new(map, true).without_steps(map, &edges.closed());
        Optima::known(queries, peer.lap(queries).weights())
    });
    let options = &SearchOptions::optimal().with_keys([KEY]);
    let mut grids = [map.grid()?, settled(edges.grid(map)?, &queries[0])];
    for (state, prepare) in [("unprepared", false), ("prepared", true)] {
        if prepare {
            grids = grids.map(prepared);
        }
        let [mut plain, mut edged] = grids
            .each_ref()
            .map(|grid| move || Lap::find(grid, queries, options));
        let laps = race(bench.rounds, &mut [&mut plain, &mut edged]);
        let optima = optima.get_or_insert_with(|| Optima::own(queries, &laps[1]));
        optima.show(table, state, &laps[1]);
        let (label, ratio) = (
            format!("{state}: time / no edges"),
            laps[1].micros / laps[0].micros,
        );
        match target {
            Some(target) => table.judged(&label, ratio, target),
            None => table.figure(&label, ratio),
        }
    }
    Ok(())
}
