//! The rules of turn-based games. Every other property test meets them too, through `World::rules`.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, BinaryHeap};

use tilepath::{
    CornerCutting, FlowField, MovementRange, NavEdge, NavGoal, NavGrid, NavPos, Route,
    RouteOutcome, SearchOptions,
};

use crate::harness::{for_seeds, one_in, pick};
use crate::reference::{Graph, Rules, assert_close};
use crate::world::World;

fn heading(grid: &NavGrid, from: NavPos, to: NavPos) -> (i32, i32) {
    let [a, b] = [from, to].map(|pos| grid.shape().to_axial(pos.x, pos.y));
    (b.0 - a.0, b.1 - a.1)
}

fn turns(grid: &NavGrid, route: &Route) -> usize {
    let step = |index: usize| {
        (!route.link_steps().contains(&index))
            .then(|| heading(grid, route.tiles()[index - 1], route.tiles()[index]))
    };
    (2..route.tiles().len())
        .filter(|&index| {
            step(index - 1)
                .zip(step(index))
                .is_some_and(|(a, b)| a != b)
        })
        .count()
}

/// Dijkstra's search over cells and headings, by cost and then by turns.
fn fewest_turns(grid: &NavGrid, graph: &Graph, from: NavPos, to: NavPos) -> Option<usize> {
    let (mut open, mut closed) = (
        BinaryHeap::from([Reverse((0, 0, from, None))]),
        BTreeSet::new(),
    );
    while let Some(Reverse((cost, turns, pos, facing))) = open.pop() {
        if pos == to {
            return Some(turns);
        }
        if closed.insert((pos, facing))
            && (pos == from || !graph.rules.is_on_any(pos, &graph.rules.zones))
        {
            for (next, step, is_link) in graph.moves(pos, true) {
                let ahead = (!is_link).then(|| heading(grid, pos, next));
                let turn = facing.zip(ahead).is_some_and(|(a, b)| a != b);
                open.push(Reverse((
                    cost + (step * 200.0).round() as u64,
                    turns + usize::from(turn),
                    next,
                    ahead,
                )));
            }
        }
    }
    None
}

#[test]
fn of_the_cheapest_routes_one_with_the_fewest_turns_is_taken() {
    for_seeds(300, |rng, tally| {
        let world = World::any(rng);
        let rules = Rules {
            // Halves of hundredths add up exactly, so that the reference sees every tie.
            diagonal_cost: Some(pick(rng, &[1.0, 1.5, 2.0])),
            fewest_turns: true,
            prefer_elevator: false,
            max_floor_changes: None,
            within: 0,
            nearest: false,
            ..world.rules(rng)
        };
        let (grid, graph, options) = (
            &world.grid,
            Graph::new(&world.model, &rules),
            rules.options(),
        );
        let (from, to) = (
            world.likely_cell(rng, &rules),
            world.likely_cell(rng, &rules),
        );
        let answer = graph.answer(&[from], &[to]);
        let (mut range, mut field) = (
            MovementRange::new(from, answer.weight + 1.0, &options),
            FlowField::new([to], &options),
        );
        range.advance(grid, u32::MAX);
        field.advance(grid, u32::MAX);
        let plain = grid.find_route(from, to, &options.clone().with_fewest_turns(false));
        if plain.found() {
            let wanted = fewest_turns(grid, &graph, from, to).unwrap();
            let by_default = options.clone().with_heuristic(Default::default());
            let searched =
                [&options, &by_default].map(|options| Some(grid.find_route(from, to, options)));
            for route in searched
                .into_iter()
                .chain([range.route_to(grid, to), field.route_from(grid, from)])
                .map(Option::unwrap)
            {
                graph.assert_legal(&route);
                crate::reference::assert_close(route.total_weight(), answer.weight);
                assert_eq!(turns(grid, &route), wanted, "{route:?}");
            }
            tally.note("straighter", wanted < turns(grid, &plain));
        }
    });
}

#[test]
fn jumps_stay_exact_under_every_rule_whether_or_not_the_map_is_prepared() {
    for_seeds(150, |rng, tally| {
        let mut world = World::mostly_uniform(rng, 70);
        let mut rules = World::plain_rules(rng);
        world.add_tactics(rng, &mut rules);
        rules.fewest_turns = false;
        for round in 0..4 {
            let graph = Graph::new(&world.model, &rules);
            for _ in 0..3 {
                let (from, to) = (world.any_cell(rng), world.any_cell(rng));
                let route = world.grid.find_route(from, to, &rules.options());
                graph.assert_answers(&route, &graph.answer(&[from], &[to]), 1.0);
                let has_marks = !rules.extra_costs.is_empty() || !rules.zones.is_empty();
                tally.note(
                    "jumped among marks",
                    has_marks && (route.steps() as usize) < route.tiles().len(),
                );
                tally.note(
                    "prepared for corners",
                    round > 0 && route.found() && rules.corners == CornerCutting::Always,
                );
            }
            if round > 0 {
                let pos = world.any_cell(rng);
                world.edit(rng, pos);
            }
            if round == 0 || one_in(rng, 2) {
                world.grid.prepare(u32::MAX);
            }
        }
    });
}

#[test]
fn a_range_of_steps_holds_the_cells_within_that_many() {
    for_seeds(300, |rng, tally| {
        let world = World::any(rng);
        let rules = Rules {
            prefer_elevator: false,
            ..world.rules(rng)
        };
        let (graph, from, most) = (
            Graph::new(&world.model, &rules),
            world.likely_cell(rng, &rules),
            pick(rng, &[0, 1, 3, 8, u32::MAX]),
        );
        let mut range = MovementRange::within_steps(from, most, &rules.options());
        while !range.advance(&world.grid, 50) {}
        let mut wanted = BTreeMap::from_iter(graph.measures(&[from], true, |_| 1.0));
        wanted
            .retain(|&pos, &mut steps| steps <= most.into() && (pos == from || graph.may_end(pos)));
        assert_eq!(BTreeMap::from_iter(range.cells()), wanted);
        for (pos, steps) in wanted.into_iter().step_by(7) {
            let route = range.route_to(&world.grid, pos).unwrap();
            graph.assert_legal(&route);
            assert_eq!(route.tiles().len() - 1, steps as usize);
            tally.note("by a link", !route.link_steps().is_empty());
        }
    });
}

#[test]
fn where_a_diagonal_costs_one_a_range_is_a_square_and_routes_look_straight() {
    let (grid, middle) = (NavGrid::new(21, 21).unwrap(), NavPos::new(10, 10));
    for options in
        [SearchOptions::default(), SearchOptions::optimal()].map(|own| own.with_diagonal_cost(1.0))
    {
        let (mut range, mut field) = (
            MovementRange::new(middle, 3.0, &options),
            FlowField::new([middle], &options),
        );
        range.advance(&grid, u32::MAX);
        field.advance(&grid, u32::MAX);
        assert_eq!(range.cells().count(), 49);
        for (end, weight) in range.cells() {
            let routes = [
                grid.find_route(middle, end, &options),
                range.route_to(&grid, end).unwrap(),
                field.route_from(&grid, end).unwrap(),
            ];
            for route in routes {
                let is_diagonal =
                    |step: &&[NavPos]| step[0].x != step[1].x && step[0].y != step[1].y;
                let diagonals = route.tiles().windows(2).filter(is_diagonal).count() as i32;
                assert_eq!(
                    (route.total_weight(), diagonals),
                    (weight, (end.x - 10).abs().min((end.y - 10).abs()))
                );
            }
        }
    }
}

#[test]
fn each_rule_for_corners_allows_its_own_diagonals_and_none_crosses_a_thin_wall() {
    let (from, to) = (NavPos::new(0, 0), NavPos::new(1, 1));
    let allowed = |grid: &NavGrid| {
        [
            CornerCutting::Never,
            CornerCutting::PastOneWall,
            CornerCutting::Always,
        ]
        .map(|rule| {
            grid.step_weight(
                from,
                to,
                &SearchOptions::optimal().with_corner_cutting(rule),
            )
            .is_some()
        })
    };
    assert_eq!(
        allowed(&NavGrid::from_ascii("#.\n..").unwrap()),
        [false, true, true]
    );
    assert_eq!(
        allowed(&NavGrid::from_ascii("#.\n.#").unwrap()),
        [false, false, true]
    );
    let mut fenced = NavGrid::new(2, 2).unwrap();
    for y in 0..2 {
        fenced
            .set_edge(NavPos::new(0, y), NavPos::new(1, y), NavEdge::wall())
            .unwrap();
    }
    assert_eq!(allowed(&fenced), [false; 3]);
}

#[test]
fn a_wall_behind_two_others_can_be_stood_beside_only_by_one_that_cuts_every_corner() {
    let (grid, goal) = (
        NavGrid::from_ascii("##\n.#").unwrap(),
        NavGoal::tile(NavPos::new(1, 1)).beside(),
    );
    let reaches = |rule| {
        grid.reachable_goal(
            NavPos::new(0, 0),
            &goal,
            &SearchOptions::optimal().with_corner_cutting(rule),
        )
    };
    assert!(
        !reaches(CornerCutting::Never)
            && !reaches(CornerCutting::PastOneWall)
            && reaches(CornerCutting::Always)
    );
}

#[test]
fn any_diagonal_cost_is_paid_exactly_and_one_out_of_range_is_refused() {
    let (grid, from, to) = (
        NavGrid::new(9, 9).unwrap(),
        NavPos::new(0, 0),
        NavPos::new(8, 5),
    );
    for cost in [1.01, 1.3, 1.4, 1.73, 1.99] {
        let route = grid.find_route(from, to, &SearchOptions::optimal().with_diagonal_cost(cost));
        crate::reference::assert_close(route.total_weight(), 3.0 + 5.0 * cost);
    }
    let diagonals = [0.9, 2.1, f64::NAN].map(|cost| {
        (
            "diagonal cost",
            SearchOptions::optimal().with_diagonal_cost(cost),
        )
    });
    let extras = [-1.0, f64::INFINITY, f64::NAN].map(|cost| {
        (
            "extra cost",
            SearchOptions::optimal().with_extra_costs([(to, 5.0), (to, cost)]),
        )
    });
    for (name, options) in diagonals.into_iter().chain(extras) {
        assert_eq!(
            grid.find_route(from, to, &options).outcome(),
            RouteOutcome::InvalidOptions
        );
        assert!(
            grid.check_options(&options)
                .unwrap_err()
                .to_string()
                .contains(name)
        );
    }
}

#[test]
fn jumps_stop_wherever_a_corner_can_be_cut() {
    for_seeds(200, |rng, tally| {
        let mut world = World::mostly_uniform(rng, 44);
        let mut rules = world.rules(rng);
        rules.corners = pick(rng, &[CornerCutting::PastOneWall, CornerCutting::Always]);
        (rules.within, rules.prefer_elevator, rules.fewest_turns) = (0, false, false);
        rules.pass_through.clear();
        for _ in 0..4 {
            let (graph, options) = (Graph::new(&world.model, &rules), rules.options());
            let from = world.likely_cell(rng, &rules);
            let costs = graph.costs(&[from], true);
            for &(to, cost) in rng.choose_multiple(&costs[1..], 20) {
                let route = world.grid.find_route(from, to, &options);
                assert_close(route.total_weight(), cost);
                graph.assert_legal(&route);
                let is_square = !world.grid.shape().is_hex();
                tally.note(
                    "jumped",
                    is_square
                        && options.diagonals()
                        && 2 * (route.steps() as usize) < route.tiles().len(),
                );
            }
            let pos = world.any_cell(rng);
            world.edit(rng, pos);
            world.grid.prepare(u32::MAX);
        }
    });
}
