//! Queries on random maps whose chunks come and go while they run.

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;
use tilepath::{FlowField, MovementRange, NavPos, Route, RouteOutcome, Search, SearchOptions};

use crate::harness::{amid_edits, for_seeds, methods, one_in, pick};
use crate::reference::{Graph, Rules, assert_close};
use crate::world::World;

/// Edits a few chunks, and now and then a cell, near some cells. Returns whether the bounds changed.
fn stream(rng: &mut Rng, world: &mut World, near: &[NavPos]) -> bool {
    let bounds = |world: &World| (world.model.origins.clone(), world.model.sizes.clone());
    let before = bounds(world);
    for _ in 0..pick(rng, &[1, 1, 2, 4]) {
        let pos = world.cell_near(rng, near);
        if one_in(rng, 4) {
            world.edit(rng, pos);
        } else {
            world.edit_chunk(rng, pos);
        }
    }
    before != bounds(world)
}

/// Targets, some of which may lie where a chunk has yet to come.
fn targets(rng: &mut Rng, world: &World, rules: &Rules) -> Vec<NavPos> {
    let mut targets = world.targets(rng, rules);
    if one_in(rng, 3) {
        let pos = world.any_cell(rng);
        let (left, _) = world.model.origins[usize::from(pos.floor)];
        targets.push(NavPos { x: left - 1, ..pos });
    }
    targets
}

#[test]
fn a_search_amid_chunks_gives_the_answer_of_the_final_map() {
    for_seeds(500, |rng, tally| {
        let mut world = World::any(rng);
        for _ in 0..6 {
            let rules = world.rules(rng);
            let (from, targets) = (world.likely_cell(rng, &rules), targets(rng, &world, &rules));
            world.maybe_prepare(rng);
            let method = pick(rng, &[0, 0, 0, 1, 2, 3]);
            let (options, slack) = methods(&world.grid, &rules)[method].clone();
            let options = options.with_smoothing(one_in(rng, 4));
            let mut search = Search::to_any(from, targets.clone(), &options);
            let first = search.clone().finish(&world.grid);
            let mut resized = false;
            for _ in 0..2 {
                let steps = rng.u32(..=first.steps() * 2 / 3);
                if search.advance(&world.grid, steps).is_none() {
                    resized |= stream(rng, &mut world, first.tiles());
                }
            }
            let (graph, route) = (Graph::new(&world.model, &rules), search.finish(&world.grid));
            graph.assert_answers(&route, &graph.answer(&[from], &targets), amid_edits(slack));
            let is_negative = |pos: &NavPos| pos.x < 0 && pos.y < 0;
            tally.note("negative", route.tiles().iter().any(is_negative));
            tally.note("found on other bounds", resized && route.found());
            tally.note("opened", route.found() && !first.found());
            tally.note("by a link", resized && !route.link_steps().is_empty());
            let is_gone = route.outcome() == RouteOutcome::OutOfBounds;
            tally.note("unloaded", first.found() && is_gone);
        }
    });
}

#[test]
fn tables_patched_for_chunks_search_as_new_ones_do() {
    for_seeds(100, |rng, tally| {
        let mut world = World::mostly_uniform(rng, 150);
        let options = SearchOptions::optimal().with_diagonals(!one_in(rng, 3));
        for _ in 0..8 {
            let resized = stream(rng, &mut world, &[]);
            let new = world.rebuilt();
            for _ in 0..20 {
                let (from, to) = (world.any_cell(rng), world.any_cell(rng));
                let route = world.grid.find_route(from, to, &options);
                assert_eq!(route, new.find_route(from, to, &options));
                tally.note("long", resized && route.tiles().len() > 40);
            }
        }
    });
}

#[test]
fn a_field_amid_chunks_gives_the_answers_of_the_final_map() {
    for_seeds(300, |rng, tally| {
        let mut world = World::any(rng);
        let rules = Rules {
            nearest: false,
            ..world.rules(rng)
        };
        let targets = targets(rng, &world, &rules);
        let mut field = FlowField::new(targets.clone(), &rules.options());
        for _ in 0..4 {
            let mut resized = false;
            for _ in 0..rng.u32(1..4) {
                field.advance(&world.grid, pick(rng, &[0, 3, 20, 200]));
                resized |= stream(rng, &mut world, &targets);
                field.advance(&world.grid, pick(rng, &[0, 0, 20]));
                let lagging = field.route_from(&world.grid, world.any_cell(rng));
                if let Some(route) = lagging.filter(Route::found) {
                    Graph::new(&world.model, &rules).assert_legal(&route);
                    tally.note("served while lagging", resized);
                }
            }
            assert!(field.advance(&world.grid, u32::MAX));
            let graph = Graph::new(&world.model, &rules);
            for _ in 0..5 {
                let from = world.any_cell(rng);
                let route = field.route_from(&world.grid, from).unwrap();
                graph.assert_answers(&route, &graph.answer(&[from], &targets), 1.0);
                tally.note("found on other bounds", resized && route.found());
            }
        }
    });
}

#[test]
fn a_range_amid_chunks_holds_the_cells_of_the_final_map() {
    for_seeds(400, |rng, tally| {
        let mut world = World::any(rng);
        let rules = Rules {
            prefer_elevator: false,
            ..world.rules(rng)
        };
        let (from, limit) = (world.likely_cell(rng, &rules), pick(rng, &[2.0, 4.0, 9.0]));
        let mut range = MovementRange::new(from, limit, &rules.options());
        for _ in 0..5 {
            range.advance(&world.grid, rng.u32(..30));
            let resized = stream(rng, &mut world, &[]);
            let outlasted = resized && range.is_current(&world.grid);
            while !range.advance(&world.grid, pick(rng, &[7, u32::MAX])) {}

            let graph = Graph::new(&world.model, &rules);
            let mut wanted = graph.costs(&[from], true);
            wanted
                .retain(|&(pos, cost)| cost <= limit + 1e-9 && (pos == from || graph.may_end(pos)));
            assert_eq!(range.cells().count(), wanted.len());
            for &(pos, cost) in &wanted {
                assert_close(range.weight_to(pos).unwrap(), cost);
                let route = range.route_to(&world.grid, pos).unwrap();
                graph.assert_legal(&route);
                assert_eq!((route.tiles()[0], route.tiles().last()), (from, Some(&pos)));
            }
            tally.note("outlasted other bounds", outlasted && wanted.len() > 4);
        }
    });
}

#[test]
fn a_map_lists_the_cells_that_a_chunk_changed_and_tells_of_every_opening() {
    for_seeds(200, |rng, tally| {
        let mut world = World::building(rng);
        for _ in 0..8 {
            let rules = world.rules(rng);
            let from = world.likely_cell(rng, &rules);
            let (old, revision) = (world.model.clone(), world.grid.revision());
            let pos = world.cell_near(rng, &[from]);
            world.edit_chunk(rng, pos);

            let listed: BTreeSet<_> = world.grid.changed_since(revision).unwrap().collect();
            for pos in old.cells().chain(world.model.cells()) {
                let changed = old.access(pos, &rules) != world.model.access(pos, &rules);
                assert!(!changed || listed.contains(&pos), "{pos} is not listed");
            }
            tally.note("links", old.links.len() != world.model.links.len());
            if !world.grid.opened_since(revision) {
                let costs = |model| Graph::new(model, &rules).costs(&[from], true);
                let before: BTreeMap<_, _> = costs(&old).into_iter().collect();
                for (pos, cost) in costs(&world.model) {
                    assert!(before.get(&pos).is_some_and(|&was| was <= cost + 1e-6));
                }
                tally.note("only closed", !listed.is_empty());
            }
        }
    });
}
