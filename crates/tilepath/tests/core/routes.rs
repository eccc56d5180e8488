//! Searches on maps that hold still while they run.

use tilepath::{NavGrid, NavPos, RouteOutcome, Search, SearchOptions};

use crate::harness::{for_seeds, in_slices, methods, one_in, pick};
use crate::reference::{EdgeDef, Graph, Rules, assert_close, neighbours};
use crate::world::World;

#[test]
fn every_method_gives_the_reference_answer_whole_or_in_slices() {
    for_seeds(500, |rng, tally| {
        let mut world = World::building(rng);
        world.maybe_add_rough_floor(rng);
        for _ in 0..8 {
            world.maybe_prepare(rng);
            for _ in 0..pick(rng, &[0, 0, 1, 6]) {
                let pos = world.any_cell(rng);
                world.edit(rng, pos);
            }
            let mut rules = world.rules(rng);
            let (from, targets) = (world.likely_cell(rng, &rules), world.targets(rng, &rules));
            if one_in(rng, 8) {
                world.carry_obstacle(&mut rules, from);
            }
            let graph = Graph::new(&world.model, &rules);
            let answer = graph.answer(&[from], &targets);
            for (options, slack) in methods(&world.grid, &rules) {
                let search = Search::to_any(
                    from,
                    targets.clone(),
                    &options.with_smoothing(one_in(rng, 3)),
                );
                let route = search.clone().finish(&world.grid);
                graph.assert_answers(&route, &answer, slack);
                assert_eq!(in_slices(rng, &world.grid, search), route);

                let moved = route.tiles().len() > 3;
                tally.note("partial", route.outcome() == RouteOutcome::Partial && moved);
                tally.note(
                    "blocked target",
                    route.outcome() == RouteOutcome::TargetBlocked,
                );
                tally.note("unreachable", route.outcome() == RouteOutcome::Unreachable);
                tally.note("blocked start", moved && !graph.stands(from));
                tally.note(
                    "rampart",
                    moved
                        && graph
                            .footprint(from)
                            .is_some_and(|ground| ground.rampart.is_some()),
                );
                tally.note(
                    "at the floor limit",
                    route.floor_changes() > 0
                        && Some(route.floor_changes()) == rules.max_floor_changes,
                );
                tally.note("by elevator", route.floor_changes() > 0 && !answer.stairs);
                tally.note(
                    "by stairs after all",
                    moved && rules.prefer_elevator && answer.stairs,
                );
                tally.note(
                    "many portals",
                    route.link_steps().len() > 1 && world.model.links.len() > 64,
                );
                let by_edge = (route.tiles().windows(2))
                    .any(|step| world.model.edges.contains_key(&(step[0], step[1])));
                tally.note("across an edge", by_edge && !world.grid.shape().is_hex());
                tally.note(
                    "across an edge of a hexagon",
                    by_edge && world.grid.shape().is_hex(),
                );
                tally.note(
                    "a footprint across an edge",
                    by_edge && rules.extra_size > 0,
                );
                tally.note("footprint", moved && rules.extra_size > 0);
                tally.note("own obstacle", moved && rules.own_obstacle.is_some());
                tally.note("prepared", moved && world.grid.is_prepared());
                tally.note("very costly", route.total_weight() > 10_000.0);
                tally.note("smoothed", route.waypoints().len() < route.tiles().len());
            }
        }
    });
}

#[test]
fn questions_about_one_cell_or_step_agree_with_the_reference() {
    for_seeds(150, |rng, tally| {
        let world = World::building(rng);
        let rules = world.rules(rng);
        let (grid, graph, options) = (
            &world.grid,
            Graph::new(&world.model, &rules),
            rules.options(),
        );
        let keyholder = Rules {
            keys: vec!["red", "blue"],
            ..Rules::default()
        };
        let stops: Vec<_> = world
            .model
            .links
            .iter()
            .take(4)
            .flat_map(|link| link.stops.clone())
            .collect();
        let assert_same = |got: Option<f64>, wanted: Option<f64>| {
            assert_eq!(got.is_some(), wanted.is_some());
            assert_close(got.unwrap_or(0.0), wanted.unwrap_or(0.0));
        };
        for pos in world.model.cells() {
            assert_same(
                grid.weight(pos),
                world
                    .model
                    .access(pos, &keyholder)
                    .map(|ground| ground.weight),
            );
            assert_eq!(grid.is_walkable(pos), grid.weight(pos).is_some());
            assert_eq!(grid.role(pos), world.model.role(pos));
            assert_eq!(grid.can_enter(pos, &options), graph.stands(pos));
            let around = || neighbours(grid.shape(), true, pos);
            let mut listed: Vec<_> = grid.neighbors(pos, &options).collect();
            let mut legal: Vec<_> = around()
                .filter(|&to| graph.step(pos, to).is_some())
                .collect();
            listed.sort();
            legal.sort();
            assert_eq!(listed, legal);
            for to in around().chain(stops.iter().copied()) {
                assert_same(grid.step_weight(pos, to, &options), graph.step(pos, to));
                assert_same(
                    grid.link_weight(pos, to, &options),
                    graph.link(pos, to, true),
                );
                tally.note("link", graph.link(pos, to, true).is_some());
            }
            tally.note("hexagon", legal.len() == 6 && grid.shape().is_hex());
        }
    });
}

#[test]
fn a_query_never_changes_a_later_answer() {
    for_seeds(150, |rng, tally| {
        let mut world = World::any(rng);
        world.maybe_prepare(rng);
        let untouched = world.grid.clone();
        for _ in 0..10 {
            let rules = world.rules(rng);
            let (options, _) = &methods(&world.grid, &rules)[rng.usize(..4)];
            let (from, to) = (
                world.likely_cell(rng, &rules),
                world.likely_cell(rng, &rules),
            );
            let route = world.grid.find_route(from, to, options);
            assert_eq!(route, untouched.clone().find_route(from, to, options));
            tally.note("long search", route.steps() > 200);
        }
    });
}

#[test]
fn threads_that_share_an_edited_map_get_the_answers_of_one() {
    for_seeds(40, |rng, tally| {
        let mut world = World::any(rng);
        let rules = world.rules(rng);
        let at = world.any_cell(rng);
        world.edit(rng, at);
        let mut end = || world.likely_cell(rng, &rules);
        let trips: Vec<_> = (0..8).map(|_| (end(), end())).collect();
        let answers = |grid: &NavGrid| -> Vec<_> {
            let route = |&(from, to)| grid.find_route(from, to, &rules.options());
            trips.iter().map(route).collect()
        };
        let alone = answers(&world.grid.clone());
        std::thread::scope(|scope| {
            for _ in 0..3 {
                scope.spawn(|| assert_eq!(answers(&world.grid), alone));
            }
        });
        tally.note("found", alone.iter().any(|route| route.found()));
    });
}

#[test]
fn a_cap_on_steps_gives_up_or_changes_nothing() {
    for_seeds(400, |rng, tally| {
        let world = World::any(rng);
        let rules = world.rules(rng);
        let (from, to) = (
            world.likely_cell(rng, &rules),
            world.likely_cell(rng, &rules),
        );
        for (options, _) in methods(&world.grid, &rules) {
            let whole = world.grid.find_route(from, to, &options);
            let cap = rng.u32(..=whole.steps() * 2);
            let search = Search::new(from, to, &options.with_max_steps(cap));
            let capped = search.clone().finish(&world.grid);
            assert_eq!(in_slices(rng, &world.grid, search), capped);
            // With exactly enough steps, a search may not yet know that it needs no more.
            if cap < whole.steps() || (cap == whole.steps() && capped != whole) {
                assert_eq!(
                    (capped.outcome(), capped.steps(), capped.tiles()),
                    (RouteOutcome::GaveUp, cap, &[][..])
                );
            } else {
                assert_eq!(capped, whole);
            }
            tally.note("gave up", cap < whole.steps());
        }
    });
}

#[test]
fn a_cut_off_target_takes_no_steps_also_after_edits() {
    for_seeds(200, |rng, tally| {
        let mut world = World::any(rng);
        let rules = Rules {
            keys: vec!["red", "blue"],
            ..Rules::default()
        };
        for _ in 0..12 {
            let at = world.any_cell(rng);
            match rng.u32(..4) {
                0 => world.paint(NavPos { x: 0, ..at }, (40, 1), 1, '#'),
                1 => world.paint(NavPos { y: 0, ..at }, (1, 40), 1, '#'),
                _ => world.edit(rng, at),
            }
            let mut two_way = world.model.clone();
            for (a, b) in world.model.pairs_with_edges() {
                let is_wall = world.model.is_wall(a, b, &rules);
                let edge = if is_wall {
                    EdgeDef::WALL
                } else {
                    EdgeDef::OPEN
                };
                two_way.edges.insert((a, b), edge);
            }
            two_way
                .links
                .iter_mut()
                .for_each(|link| link.one_way = false);
            let (graph, from) = (Graph::new(&two_way, &rules), world.likely_cell(rng, &rules));
            // A blocked start is left only by the steps that it really has.
            let real = Graph::new(&world.model, &rules);
            let mut starts: Vec<_> = neighbours(two_way.shape, false, from).collect();
            starts.retain(|&to| real.step(from, to).is_some());
            starts.extend(real.stands(from).then_some(from));
            let joined = graph.costs(&starts, true);
            for _ in 0..10 {
                let to = world.likely_cell(rng, &rules);
                if !graph.stands(to) {
                    continue;
                }
                let cut_off = joined.iter().all(|&(pos, _)| pos != to);
                let mut search = Search::new(
                    from,
                    to,
                    &SearchOptions::default().with_keys(["red", "blue"]),
                );
                let outcome = search.advance(&world.grid, 0).map(|route| route.outcome());
                assert_eq!(
                    outcome,
                    cut_off.then_some(RouteOutcome::Unreachable),
                    "{from} to {to}"
                );
                tally.note("cut off on one floor", cut_off && from.floor == to.floor);
                tally.note("joined across floors", !cut_off && from.floor != to.floor);
            }
        }
    });
}
