//! `optimal()` on mostly even ground, where it jumps, and on tables that edits have updated.

use fastrand::Rng;
use tilepath::{GridShape, NavPos, RouteOutcome, Search, SearchOptions};

use crate::harness::{Tally, for_seeds, in_slices, one_in, pick};
use crate::reference::{Graph, Rules};
use crate::world::{SHAPES, World};

fn query_and_edit(rng: &mut Rng, tally: &mut Tally, mut world: World, rounds: u32) {
    let mut last = Vec::new();
    for _ in 0..rounds {
        let mut rules = World::plain_rules(rng);
        let from = world.likely_cell(rng, &rules);
        if one_in(rng, 8) {
            world.carry_obstacle(&mut rules, from);
        }
        for _ in 0..rng.u32(..8) {
            let pos = world.cell_near(rng, &last);
            world.edit(rng, pos);
        }
        world.maybe_prepare(rng);
        let graph = Graph::new(&world.model, &rules);
        let targets = world.targets(rng, &rules);
        let search = Search::to_any(
            from,
            targets.clone(),
            &rules.options().with_smoothing(one_in(rng, 4)),
        );
        let route = search.clone().finish(&world.grid);
        graph.assert_answers(&route, &graph.answer(&[from], &targets), 1.0);
        assert_eq!(in_slices(rng, &world.grid, search), route);
        last = route.tiles().to_vec();

        // One search of the reference serves for many targets.
        let exact = rules
            .options()
            .with_stop_within(0)
            .with_prefer_elevator(false);
        let costs = graph.costs(&[from], true);
        for _ in 0..25 {
            let &(to, cost) = rng.choice(&costs).unwrap();
            if graph.stands(to) {
                let route = world.grid.find_route(from, to, &exact);
                assert!(route.found(), "{from} to {to}");
                graph.assert_legal(&route);
                crate::reference::assert_close(route.total_weight(), cost);
                let jumped = (route.steps() as usize) < route.tiles().len() - 1;
                tally.note("jumped four ways", jumped && rules.four_way);
                tally.note("jumped eight ways", jumped && !rules.four_way);
                tally.note("jumped on hexagons", jumped && world.grid.shape().is_hex());
                tally.note("jumped to a link", jumped && !route.link_steps().is_empty());
                tally.note("jumped when prepared", jumped && world.grid.is_prepared());
            }
        }
    }
}

#[test]
fn jumps_find_the_cheapest_route_on_a_map_that_keeps_changing() {
    for_seeds(240, |rng, tally| {
        let world = World::mostly_uniform(rng, 50);
        query_and_edit(rng, tally, world, 8);
    });
}

#[test]
fn jumps_find_the_cheapest_route_on_a_wide_map() {
    for_seeds(50, |rng, tally| {
        let world = World::mostly_uniform(rng, 300);
        query_and_edit(rng, tally, world, 4);
    });
}

#[test]
fn jumps_are_exact_where_uneven_cells_crowd_together() {
    // So small a map counts as even whatever is on it.
    for_seeds(1000, |rng, tally| {
        let mut world = World::open(World::likely_shape(rng), &[(rng.i32(4..8), rng.i32(4..6))]);
        for _ in 0..rng.u32(1..14) {
            let pos = world.any_cell(rng);
            match rng.u32(..4) {
                0 => world.edit(rng, pos),
                _ => world.set_weight(pos, rng.choice([0.5, 0.7, 1.4, 1.42, 2.0, 2.5, 3.0])),
            }
        }
        let mut rules = World::plain_rules(rng);
        rules.within = 0;
        let graph = Graph::new(&world.model, &rules);
        for _ in 0..6 {
            let from = world.any_cell(rng);
            for (to, cost) in graph.costs(&[from], true).into_iter().skip(1) {
                let route = world.grid.find_route(from, to, &rules.options());
                crate::reference::assert_close(route.total_weight(), cost);
                graph.assert_legal(&route);
                tally.note("jumped", (route.steps() as usize) < route.tiles().len() - 1);
            }
        }
    });
}

#[test]
fn updated_tables_search_as_fresh_ones_do() {
    for_seeds(80, |rng, tally| {
        let mut world = World::open(
            World::likely_shape(rng),
            &[(rng.i32(130..400), rng.i32(3..6))],
        );
        let (from, to) = (
            NavPos::new(0, 1),
            NavPos::new(world.model.sizes[0].0 - 1, 1),
        );
        let mut edited = Vec::new();
        for _ in 0..12 {
            let pos = rng
                .choice(edited.clone())
                .filter(|_| rng.bool())
                .unwrap_or_else(|| world.any_cell(rng));
            world.set_blocked(pos, Some(world.grid.is_walkable(pos)));
            edited.push(pos);
            let fresh = world.rebuilt();
            for (from, to) in [
                (from, to),
                (to, from),
                (world.any_cell(rng), world.any_cell(rng)),
            ] {
                let options = SearchOptions::optimal().with_diagonals(rng.bool());
                let route = world.grid.find_route(from, to, &options);
                assert_eq!(route, fresh.find_route(from, to, &options));
                tally.note(
                    "a run of more than 127 cells",
                    route.tiles().len() > 128 * route.steps() as usize / 2 && route.found(),
                );
            }
        }
    });
}

#[test]
fn jumps_cross_open_hexagons_in_every_direction() {
    for &shape in SHAPES.iter().filter(|shape| shape.is_hex()) {
        let (world, rules) = (World::open(shape, &[(160, 160)]), Rules::default());
        let (graph, mut steps, mut tiles) = (Graph::new(&world.model, &rules), 0, 0);
        for from in [NavPos::new(0, 0), NavPos::new(159, 0), NavPos::new(80, 159)] {
            for (to, cost) in graph.costs(&[from], true).into_iter().step_by(199) {
                let route = world.grid.find_route(from, to, &SearchOptions::optimal());
                graph.assert_legal(&route);
                crate::reference::assert_close(route.total_weight(), cost);
                steps += route.steps() as usize;
                tiles += route.tiles().len();
            }
        }
        assert!(
            3 * steps < tiles,
            "{shape:?}: {steps} steps for {tiles} tiles"
        );
    }
}

#[test]
fn a_cut_off_target_is_known_across_a_large_map() {
    for_seeds(16, |rng, tally| {
        // Connections are tracked in squares of 128 cells. The open ground lies round a corner of four.
        let mut world = World::open(pick(rng, SHAPES), &[(140, 136)]);
        let near_corner = |rng: &mut Rng| NavPos::new(rng.i32(118..138), rng.i32(114..134));
        world.paint(NavPos::new(0, 0), (140, 136), 0, '#');
        world.paint(NavPos::new(118, 114), (20, 20), 0, '.');
        let rules = Rules::default();
        for round in 0..40 {
            for _ in 0..if round == 0 { 500 } else { 3 } {
                world.set_blocked(near_corner(rng), Some(rng.u32(..100) < 55));
            }
            let (graph, from) = (Graph::new(&world.model, &rules), near_corner(rng));
            let joined = graph.costs(&[from], true);
            for to in (0..30)
                .map(|_| near_corner(rng))
                .filter(|&to| graph.stands(to))
            {
                let cut_off = joined.iter().all(|&(pos, _)| pos != to);
                let mut search = Search::new(from, to, &rules.options());
                let outcome = search.advance(&world.grid, 0).map(|route| route.outcome());
                assert_eq!(
                    outcome,
                    cut_off.then_some(RouteOutcome::Unreachable),
                    "{from} to {to}"
                );
                let across = (from.x < 128) != (to.x < 128) && (from.y < 124) != (to.y < 124);
                tally.note("joined across the corner", across && !cut_off);
                tally.note("cut off across the corner", across && cut_off);
            }
        }
    });
}

#[test]
fn the_largest_walkers_take_the_cheapest_route() {
    for_seeds(30, |rng, tally| {
        let mut world = World::open(GridShape::Square, &[(rng.i32(20..36), rng.i32(20..36))]);
        for _ in 0..8 {
            let pos = world.any_cell(rng);
            match rng.u32(..4) {
                0 => world.set_blocked(pos, Some(true)),
                _ => world.set_weight(pos, Some(f64::from(rng.u32(2..9)))),
            }
        }
        let rules = Rules {
            extra_size: pick(rng, &[3, 6, 15]),
            four_way: rng.bool(),
            ..Rules::default()
        };
        let (graph, from) = (
            Graph::new(&world.model, &rules),
            NavPos::new(rng.i32(0..4), rng.i32(0..4)),
        );
        for &(to, cost) in rng.choose_multiple(&graph.costs(&[from], true)[1..], 4) {
            let route = world.grid.find_route(from, to, &rules.options());
            crate::reference::assert_close(route.total_weight(), cost);
            graph.assert_legal(&route);
            tally.note("sixteen cells wide", rules.extra_size == 15);
        }
    });
}
