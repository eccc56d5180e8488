//! Goals with a shape, sight, wandering, and the way out from under a building.

use std::collections::BTreeMap;

use fastrand::Rng;
use tilepath::{
    GridShape, NavEdge, NavGoal, NavGrid, NavPos, Route, RouteOutcome, Search, SearchOptions,
};

use crate::harness::{ANY_WEIGHT, for_seeds, in_slices, methods, one_in, pick};
use crate::reference::{GoalDef, Graph, Rules, Stand, assert_close};
use crate::world::World;

fn at(x: i32, y: i32) -> NavPos {
    NavPos::new(x, y)
}

fn grid(rows: &str) -> NavGrid {
    NavGrid::from_ascii(&rows.replace('/', "\n")).unwrap()
}

fn any_goal(rng: &mut Rng, world: &World) -> GoalDef {
    let rect = |rng: &mut Rng| {
        // One of its cells is on the map, and the others may hang over any side.
        let (cell, shape) = (world.any_cell(rng), world.model.shape);
        let (width, height) = (pick(rng, &[1, 1, 2, 7]), pick(rng, &[1, 1, 2, 3, 7]));
        let (q, r) = shape.to_axial(cell.x, cell.y);
        let (x, y) = shape.from_axial(q - rng.i32(0..width), r - rng.i32(0..height));
        (NavPos { x, y, ..cell }, width as u32, height as u32)
    };
    let within = Stand::Within {
        least: pick(rng, &[0.0, 0.0, 1.0, 2.5, 6.0]),
        most: pick(rng, &[1.0, 3.0, 5.0, 7.3, f32::INFINITY]),
        in_sight: rng.bool(),
    };
    GoalDef {
        rects: (0..pick(rng, &[1, 1, 1, 3])).map(|_| rect(rng)).collect(),
        stand: pick(
            rng,
            &[
                Stand::On,
                Stand::Beside,
                Stand::Beside,
                within,
                within,
                within,
            ],
        ),
    }
}

fn exact_rules(rng: &mut Rng, world: &World) -> Rules {
    Rules {
        nearest: false,
        prefer_elevator: false,
        ..world.rules(rng)
    }
}

/// The weight of the cheapest route that meets one of some goals.
fn cheapest(graph: &Graph, from: NavPos, goals: &[GoalDef]) -> Option<f64> {
    let mut costs = graph.costs(&[from], true).into_iter();
    costs
        .find(|&(pos, _)| goals.iter().any(|goal| graph.meets(pos, goal)))
        .map(|(_, cost)| cost)
}

fn assert_meets(graph: &Graph, route: &Route, goals: &[GoalDef], best: Option<f64>, slack: f64) {
    let Some(best) = best else {
        return assert_eq!(route.outcome(), RouteOutcome::Unreachable, "{goals:?}");
    };
    assert!(route.found(), "{route:?} for {goals:?}");
    graph.assert_legal(route);
    assert!(graph.meets(
        *route.tiles().last().unwrap(),
        &goals[route.target_index().unwrap()]
    ));
    let weight = route.total_weight();
    assert!(
        weight >= best * (1.0 - 1e-6) && weight <= (best + 1e-9) * slack * (1.0 + 1e-6),
        "{route:?}, not {best}, for {goals:?}"
    );
}

#[test]
fn a_rectangle_is_out_of_bounds_only_if_none_of_its_cells_is_on_the_map() {
    use GridShape::*;
    let in_rows = [HexRows, HexOddRows, HexEvenRows];
    let in_columns = [HexColumns, HexOddColumns, HexEvenColumns];
    let near = |in_sight| Stand::Within {
        least: 0.0,
        most: 2.0,
        in_sight,
    };
    let (mut grid, options) = (NavGrid::new(8, 8).unwrap(), SearchOptions::optimal());
    for shape in [&[Square, Staggered][..], &in_rows, &in_columns].concat() {
        grid.set_shape(shape).unwrap();
        for corner in (-7..9).flat_map(|x| (-7..9).map(move |y| at(x, y))) {
            for (width, height) in [(3, 3), (1, 6), (6, 1)] {
                for stand in [Stand::On, Stand::Beside, near(false), near(true)] {
                    let rects = vec![(corner, width, height)];
                    let goal = GoalDef { rects, stand };
                    let is_on_map = goal.cells(shape).iter().any(|&cell| grid.contains(cell));
                    let search = Search::to_goals(at(0, 0), [goal.to_goal()], &options);
                    let expected = match is_on_map {
                        true => RouteOutcome::Found,
                        false => RouteOutcome::OutOfBounds,
                    };
                    assert_eq!(
                        search.finish(&grid).outcome(),
                        expected,
                        "{shape:?} {goal:?}"
                    );
                }
            }
        }
    }
}

#[test]
fn every_method_finds_the_cheapest_place_that_meets_a_goal() {
    for_seeds(400, |rng, tally| {
        let mut world = World::any(rng);
        world.maybe_add_rough_floor(rng);
        world.maybe_prepare(rng);
        let mut rules = exact_rules(rng, &world);
        let from = world.likely_cell(rng, &rules);
        if one_in(rng, 6) {
            world.carry_obstacle(&mut rules, from);
        }
        let graph = Graph::new(&world.model, &rules);
        let goals: Vec<_> = (0..pick(rng, &[1, 1, 2]))
            .map(|_| any_goal(rng, &world))
            .collect();
        let best = cheapest(&graph, from, &goals);
        for (options, slack) in methods(&world.grid, &rules) {
            let search = Search::to_goals(from, goals.iter().map(GoalDef::to_goal), &options);
            let route = search.clone().finish(&world.grid);
            assert_meets(&graph, &route, &goals, best, slack);
            assert_eq!(in_slices(rng, &world.grid, search).tiles(), route.tiles());
        }
        let reaches = |goal: &GoalDef| {
            world
                .grid
                .reachable_goal(from, &goal.to_goal(), &rules.options())
        };
        for _ in 0..2 {
            assert_eq!(goals.iter().any(reaches), best.is_some());
        }
        for _ in 0..20 {
            let pos = world.cell_near(rng, &[goals[0].rects[0].0]);
            assert_eq!(
                world
                    .grid
                    .meets_goal(pos, &goals[0].to_goal(), &rules.options()),
                graph.meets(pos, &goals[0]),
                "{pos} for {goals:?}"
            );
        }
        let (walks, stand) = (best.is_some_and(|best| best > 2.0), goals[0].stand);
        tally.note("beside", walks && stand == Stand::Beside);
        tally.note(
            "in sight",
            walks && matches!(stand, Stand::Within { in_sight: true, .. }),
        );
        tally.note("a footprint", walks && rules.extra_size > 0);
        tally.note("hexagons", walks && world.grid.shape().is_hex());
        tally.note("nowhere", best.is_none());
    });
}

#[test]
fn a_search_amid_edits_ends_where_its_goal_is_met() {
    for_seeds(300, |rng, tally| {
        let mut world = World::any(rng);
        let rules = exact_rules(rng, &world);
        let (from, goals) = (world.likely_cell(rng, &rules), [any_goal(rng, &world)]);
        let mut search = Search::to_goals(from, [goals[0].to_goal()], &rules.options());
        let (most, mut edits) = (pick(rng, &[1, 20]), 0);
        while search.advance(&world.grid, rng.u32(..8)).is_none() {
            if edits < most && one_in(rng, 3) {
                let pos = world.cell_near(rng, &[goals[0].rects[0].0]);
                world.edit(rng, pos);
                edits += 1;
            }
        }
        let (graph, route) = (Graph::new(&world.model, &rules), search.finish(&world.grid));
        if edits <= 1 || route.found() {
            let slack = if edits > 1 { ANY_WEIGHT.powi(2) } else { 1.0 };
            assert_meets(
                &graph,
                &route,
                &goals,
                cheapest(&graph, from, &goals),
                slack,
            );
        }
        tally.note("one edit", edits == 1 && route.found());
        tally.note("many", edits > 3 && route.found());
    });
}

#[test]
fn sight_is_the_same_both_ways_and_as_the_reference_has_it() {
    for_seeds(150, |rng, tally| {
        let (world, rules) = (World::any(rng), Rules::default());
        let graph = Graph::new(&world.model, &rules);
        for _ in 0..40 {
            let from = world.any_cell(rng);
            let to = at(from.x + rng.i32(-5..6), from.y + rng.i32(-5..6)).on_floor(from.floor);
            let sees = graph.sees(from, to);
            assert_eq!(
                [world.grid.can_see(from, to), world.grid.can_see(to, from)],
                [sees; 2],
                "{from} to {to}"
            );
            tally.note(
                "seen but not walked",
                sees && graph.stands(from) && graph.line(from, to).is_none(),
            );
            tally.note(
                "walked but not seen",
                !sees && graph.line(from, to).is_some(),
            );
        }
    });
}

#[test]
fn a_fence_is_seen_over_and_a_shut_door_is_not() {
    for (edge, sees) in [
        (NavEdge::wall(), false),
        (NavEdge::wall().with_opaque(false), true),
        (NavEdge::one_way(), true),
        (NavEdge::open().with_opaque(true), false),
    ] {
        let mut grid = grid("....");
        grid.set_edge(at(1, 0), at(2, 0), edge).unwrap();
        assert_eq!(grid.can_see(at(0, 0), at(3, 0)), sees);
    }
}

#[test]
fn one_that_cannot_flee_far_enough_goes_as_far_as_it_can() {
    let (grid, options) = (
        grid("....../.####./......"),
        SearchOptions::optimal().with_nearest(true),
    );
    let flee = NavGoal::tile(at(0, 0)).within(20.0..);
    let route = Search::to_goals(at(1, 0), [flee], &options).finish(&grid);
    assert_eq!(
        (route.outcome(), route.tiles().last()),
        (RouteOutcome::Partial, Some(&at(5, 2)))
    );
}

#[test]
fn the_nearest_place_to_a_thing_is_never_on_it() {
    let (mut grid, options) = (grid("...."), SearchOptions::optimal().with_nearest(true));
    grid.set_edge(at(1, 0), at(2, 0), NavEdge::wall()).unwrap();
    let route = Search::to_goals(at(0, 0), [NavGoal::rect(at(2, 0), 2, 1).beside()], &options)
        .finish(&grid);
    assert_eq!(
        (route.outcome(), route.tiles().last()),
        (RouteOutcome::Partial, Some(&at(1, 0)))
    );
    let route = Search::to_goals(at(2, 0), [NavGoal::rect(at(2, 0), 2, 1).beside()], &options)
        .finish(&grid);
    assert_eq!(route.outcome(), RouteOutcome::Unreachable);
}

#[test]
fn absurd_goals_have_an_outcome() {
    let (grid, far) = (grid("..../...."), at(i32::MAX, i32::MIN));
    let tile = || NavGoal::tile(at(3, 1));
    for (goal, outcome) in [
        (NavGoal::cells([]).beside(), RouteOutcome::Unreachable),
        (
            NavGoal::rect(at(1, 1), 0, 5).beside(),
            RouteOutcome::Unreachable,
        ),
        (
            NavGoal::rect(at(-9, 1), u32::MAX, u32::MAX).beside(),
            RouteOutcome::Found,
        ),
        (
            NavGoal::rect(far, u32::MAX, 2)
                .within(..=f32::MAX)
                .in_sight(),
            RouteOutcome::OutOfBounds,
        ),
        (NavGoal::tile(far).within(3.0..), RouteOutcome::Found),
        (
            NavGoal::tile(at(0, 0).on_floor(9)).beside(),
            RouteOutcome::OutOfBounds,
        ),
        (tile().within(f32::NAN..), RouteOutcome::Unreachable),
        (tile().within(-5.0..-1.0), RouteOutcome::Unreachable),
        (tile().within(..=f32::MAX).in_sight(), RouteOutcome::Found),
    ] {
        let route =
            Search::to_goals(at(0, 0), [goal.clone()], &SearchOptions::optimal()).finish(&grid);
        assert_eq!(route.outcome(), outcome, "{goal:?}");
    }
}

#[test]
fn a_wanderer_goes_to_a_cell_in_range_by_a_cheapest_route() {
    for_seeds(200, |rng, tally| {
        let world = World::any(rng);
        let rules = exact_rules(rng, &world);
        let (from, most) = (world.likely_cell(rng, &rules), pick(rng, &[0.0, 3.3, 12.1]));
        let graph = Graph::new(&world.model, &rules);
        let mut in_range = graph.costs(&[from], true);
        in_range.retain(|&(pos, cost)| cost <= most + 1e-9 && graph.may_end(pos));
        let search = Search::wander(from, most, rng.u64(..), &rules.options());
        let route = search.clone().finish(&world.grid);
        assert_eq!(in_slices(rng, &world.grid, search), route);
        assert_eq!(route.found(), !in_range.is_empty());
        if let Some(end) = route.tiles().last() {
            assert_close(
                route.total_weight(),
                in_range.iter().find(|found| found.0 == *end).unwrap().1,
            );
            assert!(*end != from || in_range.len() == 1);
        }
        tally.note("a walk", route.tiles().len() > 3);
        tally.note("nowhere to go", route.tiles().len() == 1);
    });
}

#[test]
fn a_wanderer_is_as_likely_to_pick_one_cell_as_another() {
    let (grid, mut counts) = (grid("...#./.#.#./...#."), BTreeMap::new());
    for seed in 0..1400 {
        let route = Search::wander(at(0, 0), 100.0, seed, &SearchOptions::default()).finish(&grid);
        *counts.entry(*route.tiles().last().unwrap()).or_insert(0) += 1;
    }
    assert!(
        counts.len() == 7 && counts.values().all(|count| (160..240).contains(count)),
        "{counts:?}"
    );
}

#[test]
fn a_raider_pays_for_a_diagonal_wall() {
    let (grid, options) = (grid("#../.#./..#"), SearchOptions::optimal());
    let kind = grid.kinds_at(at(1, 1)).next().unwrap();
    let raider = options
        .with_breakable_kind(kind, 30.0)
        .with_allowed_kinds(["water", "water"]);
    assert_eq!(
        grid.find_route(at(0, 1), at(1, 2), &raider).total_weight(),
        31.0
    );
    assert!(raider.breakable_kinds().eq([kind]) && raider.allowed_kinds().eq(["water"]));
}

#[test]
fn the_way_out_from_under_a_tower_leads_through_no_wall() {
    for size in [1, 2] {
        let mut grid = grid(&["..#......."; 9].join("/"));
        let tower = (0..25).map(|n| at(3 + n % 5, 2 + n / 5));
        grid.add_obstacle(tower.clone());
        let options = SearchOptions::optimal().with_size(size);
        let cells = grid.way_out(at(3, 4), &[], &options);
        assert!(
            cells
                .iter()
                .all(|cell| tower.clone().any(|own| own == *cell))
        );
        let options = options.with_allowed_cells(cells);
        assert!(grid.find_route(at(3, 4), at(8, 0), &options).found());
        assert!(grid.reachable(at(3, 4), at(8, 0), &options));
        assert!(!grid.reachable(at(3, 4), at(0, 4), &options));
    }
    let options = SearchOptions::optimal();
    for (rows, pos) in [
        ("###/#.#/###", at(1, 1)),
        (".#.", at(1, 0)),
        ("###", at(1, 0)),
        (".", at(5, 5)),
    ] {
        assert_eq!(grid(rows).way_out(pos, &[pos], &options), []);
    }
    let (rock, middle) = (grid(".###."), at(2, 0));
    assert_eq!(rock.way_out(middle, &[middle], &options), []);
    assert_eq!(
        rock.way_out(middle, &[middle, at(3, 0)], &options),
        [middle, at(3, 0)]
    );

    let mut towers = grid(".....");
    (1..4).for_each(|x| _ = towers.add_obstacle([at(x, 0)]));
    assert_eq!(towers.way_out(middle, &[], &options), []);
    towers.add_obstacle([at(1, 0), middle]);
    assert_eq!(towers.way_out(middle, &[], &options), [at(1, 0), middle]);
}
