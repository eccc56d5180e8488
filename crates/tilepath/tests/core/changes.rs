//! What a map tells of its edits, and edits to a whole floor.

use std::collections::{BTreeMap, BTreeSet};

use tilepath::{GridShape, NavPos, Search, SearchOptions};

use crate::harness::{for_seeds, methods};
use crate::reference::Graph;
use crate::world::World;

#[test]
fn a_map_tells_of_every_changed_cell_and_of_every_opening() {
    for_seeds(200, |rng, tally| {
        let mut world = World::building(rng);
        world.is_dug = rng.bool();
        for _ in 0..12 {
            let mut rules = world.rules(rng);
            let from = world.likely_cell(rng, &rules);
            if rng.bool() {
                world.carry_obstacle(&mut rules, from);
            }
            let (old, revision) = (world.model.clone(), world.grid.revision());
            let pos = world.cell_near(rng, &[from]);
            world.edit(rng, pos);

            if let Some(listed) = world.grid.changed_since(revision) {
                let listed: BTreeSet<_> = listed.collect();
                for pos in old.cells() {
                    let changed = old.access(pos, &rules) != world.model.access(pos, &rules);
                    assert!(!changed || listed.contains(&pos), "{pos} is not listed");
                    tally.note("changed", changed);
                }
                for (a, b) in [old.pairs_with_edges(), world.model.pairs_with_edges()].concat() {
                    let changed = old.crossing(a, b, &rules) != world.model.crossing(a, b, &rules);
                    assert!(
                        !changed || listed.contains(&a) || listed.contains(&b),
                        "{a} is not listed"
                    );
                    tally.note("changed edge", changed);
                }
            }
            if !world.grid.opened_since(revision) {
                let costs = |model| Graph::new(model, &rules).costs(&[from], true);
                let before: BTreeMap<_, _> = costs(&old).into_iter().collect();
                for (pos, cost) in costs(&world.model) {
                    let known = before.get(&pos).is_some_and(|&was| was <= cost + 1e-6);
                    assert!(known, "the way from {from} to {pos} has opened");
                }
                tally.note("only closed", world.grid.revision() != revision);
            }
        }
    });
}

#[test]
fn blocking_a_rampart_opens_a_way_down_for_whoever_stands_there() {
    let mut world = World::open(GridShape::Square, &[(2, 1)]);
    let (top, foot) = (NavPos::new(0, 0), NavPos::new(1, 0));
    world.set_tile(top, 0, Some('A'));
    let options = SearchOptions::default();
    assert!(!world.grid.find_route(top, foot, &options).found());
    let revision = world.grid.revision();
    world.set_blocked(top, Some(true));
    assert!(world.grid.find_route(top, foot, &options).found());
    assert!(world.grid.opened_since(revision));
}

#[test]
fn a_floor_is_resized_under_a_search_unless_that_would_lose_something() {
    for_seeds(300, |rng, tally| {
        let mut world = World::building(rng);
        let rules = world.rules(rng);
        let (from, targets) = (world.likely_cell(rng, &rules), world.targets(rng, &rules));
        let (options, slack) = methods(&world.grid, &rules)[rng.usize(..4)].clone();
        let mut search = Search::to_any(from, targets.clone(), &options);
        if search.advance(&world.grid, 2).is_some() {
            return;
        }
        let (width, height) = (rng.i32(1..30), rng.i32(1..30));
        let model = &world.model;
        let overridden = model
            .cells()
            .zip(&model.cell_data)
            .filter_map(|(pos, cell)| {
                (cell.blocked.is_some() || cell.weight.is_some() || cell.key.is_some())
                    .then_some(pos)
            });
        let stops = model.links.iter().flat_map(|link| link.stops.clone());
        let loses = overridden
            .chain(stops)
            .chain(model.edges.keys().map(|&(pos, _)| pos))
            .any(|pos| pos.floor == from.floor && (pos.x >= width || pos.y >= height));
        assert_eq!(world.resize(from.floor, (width, height)), !loses);

        let (graph, route) = (Graph::new(&world.model, &rules), search.finish(&world.grid));
        graph.assert_answers(&route, &graph.answer(&[from], &targets), slack);
        tally.note("refused", loses);
        tally.note("found after it", !loses && route.found());
    });
}
