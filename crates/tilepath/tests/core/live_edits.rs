//! Searches on maps that are edited between their slices.

use fastrand::Rng;
use tilepath::{GridShape, Link, LinkKind, NavGrid, NavPos, Route, Search, SearchOptions};

use crate::harness::{ANY_WEIGHT, amid_edits, for_seeds, methods, one_in, pick};
use crate::reference::{Graph, Rules};
use crate::world::World;

struct Query {
    rules: Rules,
    from: NavPos,
    targets: Vec<NavPos>,
    search: Search,
    slack: f64,
    /// The answer before any edit.
    first: Route,
}

impl Query {
    fn new(rng: &mut Rng, world: &mut World) -> Self {
        let mut rules = world.rules(rng);
        let (from, targets) = (world.likely_cell(rng, &rules), world.targets(rng, &rules));
        if one_in(rng, 8) {
            world.carry_obstacle(&mut rules, from);
        }
        world.maybe_prepare(rng);
        let (options, slack) = methods(&world.grid, &rules)[pick(rng, &[0, 0, 0, 1, 2, 3])].clone();
        let search = Search::to_any(
            from,
            targets.clone(),
            &options.with_smoothing(one_in(rng, 4)),
        );
        let first = search.clone().finish(&world.grid);
        Self {
            rules,
            from,
            targets,
            search,
            slack,
            first,
        }
    }

    fn edit_near(&self, rng: &mut Rng, world: &mut World) {
        let cells = [self.first.tiles(), &self.targets, &[self.from]].concat();
        for _ in 0..pick(rng, &[1, 1, 3, 10]) {
            let pos = world.cell_near(rng, &cells);
            world.edit(rng, pos);
        }
        if one_in(rng, 4) {
            world.maybe_prepare(rng);
        }
    }
}

#[test]
fn after_two_bursts_of_edits_the_answer_is_that_of_the_final_map() {
    for_seeds(700, |rng, tally| {
        let mut world = World::any(rng);
        world.maybe_add_rough_floor(rng);
        for _ in 0..8 {
            let mut query = Query::new(rng, &mut world);
            for _ in 0..2 {
                if query
                    .search
                    .advance(&world.grid, rng.u32(..=query.first.steps() * 2 / 3))
                    .is_none()
                {
                    query.edit_near(rng, &mut world);
                }
            }
            let route = query.search.finish(&world.grid);
            let graph = Graph::new(&world.model, &query.rules);
            graph.assert_answers(
                &route,
                &graph.answer(&[query.from], &query.targets),
                amid_edits(query.slack),
            );
            let both = route.found() && query.first.found();
            tally.note(
                "cheaper",
                both && route.total_weight() < query.first.total_weight(),
            );
            tally.note(
                "costlier",
                both && route.total_weight() > query.first.total_weight(),
            );
            tally.note("opened", route.found() && !query.first.found());
            tally.note("closed", !route.found() && query.first.found());
        }
    });
}

#[test]
fn after_any_number_of_edits_the_route_is_legal_at_delivery() {
    for_seeds(400, |rng, tally| {
        let mut world = World::any(rng);
        world.maybe_add_rough_floor(rng);
        for _ in 0..4 {
            let mut query = Query::new(rng, &mut world);
            let mut bursts = 0;
            while bursts < 40
                && query
                    .search
                    .advance(&world.grid, 1 + query.first.steps() / 5)
                    .is_none()
            {
                query.edit_near(rng, &mut world);
                bursts += 1;
            }
            let route = query.search.finish(&world.grid);
            let graph = Graph::new(&world.model, &query.rules);
            if let Some(&end) = route.tiles().last() {
                graph.assert_legal(&route);
                assert!(route.tiles()[0] == query.from && graph.stands(end));
            }
            if !query.rules.nearest && !query.rules.prefer_elevator {
                graph.assert_answers(
                    &route,
                    &graph.answer(&[query.from], &query.targets),
                    ANY_WEIGHT,
                );
            }
            tally.note(
                "delivered amid edits",
                route.found() && (6..40).contains(&bursts),
            );
        }
    });
}

#[test]
fn a_stream_of_edits_off_the_route_never_starves_a_search() {
    for_seeds(200, |rng, tally| {
        // The edits fall in a walled pocket in the middle, which no route can enter.
        let mut world = World::open(World::likely_shape(rng), &[(40, 24)]);
        world.paint(NavPos::new(14, 4), (12, 16), 2, '#');
        (0..80).for_each(|i| world.set_tile(NavPos::new(16 + i % 8, 7 + i / 8), 2, None));
        let (from, to) = (
            NavPos::new(2, rng.i32(0..24)),
            NavPos::new(37, rng.i32(0..24)),
        );
        let rules = Rules {
            four_way: rng.bool(),
            nearest: rng.bool(),
            ..Rules::default()
        };
        world.set_blocked(to, Some(rules.nearest));
        world.maybe_prepare(rng);
        let (options, slack) = methods(&world.grid, &rules)[pick(rng, &[0, 0, 1, 2, 3])].clone();
        let mut search = Search::new(from, to, &options.with_smoothing(rng.bool()));
        while search.advance(&world.grid, 5).is_none() {
            let pos = NavPos::new(rng.i32(16..24), rng.i32(7..17));
            world.set_blocked(pos, Some(rng.bool()));
            world.set_weight(pos, Some(f64::from(rng.u32(1..300)) / 100.0));
            world.grid.prepare(200);
            assert!(search.steps() < 10 * 40 * 24, "the search is starved");
        }
        tally.note("many edits", search.steps() > 500);
        let graph = Graph::new(&world.model, &rules);
        graph.assert_answers(
            &search.finish(&world.grid),
            &graph.answer(&[from], &[to]),
            slack,
        );
    });
}

#[test]
fn a_search_follows_a_map_that_is_replaced() {
    for_seeds(300, |rng, tally| {
        let (mut old, new) = (World::any(rng), World::any(rng));
        let mut query = Query::new(rng, &mut old);
        let running = query
            .search
            .advance(&old.grid, query.first.steps() / 2)
            .is_none();
        if running && query.rules.extra_size == 0 {
            let (graph, route) = (
                Graph::new(&new.model, &query.rules),
                query.search.finish(&new.grid),
            );
            graph.assert_answers(
                &route,
                &graph.answer(&[query.from], &query.targets),
                2.0_f64.sqrt(),
            );
            tally.note("found on the new map", route.found());
            tally.note("off the new map", !new.grid.contains(query.from));
        }
    });
}

#[test]
fn manhattan_on_hexagons_takes_a_short_cut_that_opens_behind_it() {
    let (from, to) = (NavPos::new(0, 0), NavPos::new(11, 0));
    let mut world = World::open(GridShape::HexOddRows, &[(12, 3)]);
    world.paint(NavPos::new(1, 0), (1, 2), 0, '#');
    let mut search = Search::new(from, to, &SearchOptions::default());
    assert!(search.advance(&world.grid, 10).is_none());
    world.set_blocked(NavPos::new(1, 0), Some(false));
    assert_eq!(search.finish(&world.grid).total_weight(), 11.0);
}

#[test]
fn a_route_smoothed_amid_edits_does_not_get_the_cost_of_the_stairs_that_it_avoids() {
    let mut world = World::open(GridShape::Square, &[(9, 1), (9, 2)]);
    let stops = [NavPos::new(8, 0), NavPos::new(8, 0).on_floor(1)];
    for stop in stops {
        world.set_tile(stop, 0, Some('S'));
    }
    let grid = &mut world.grid;
    for (kind, cost) in [(LinkKind::Stairs, 1.0), (LinkKind::Portal, 50.0)] {
        grid.add_link(Link::new("", kind, stops).with_cost(cost))
            .unwrap();
    }
    let options = SearchOptions::default()
        .with_prefer_elevator(true)
        .with_smoothing(true);
    let mut search = Search::new(NavPos::new(0, 0), NavPos::new(0, 0).on_floor(1), &options);
    let aside = NavPos::new(4, 1).on_floor(1);
    while search.advance(grid, 1).is_none() {
        grid.set_blocked(aside, grid.is_walkable(aside)).unwrap();
    }
    assert_eq!(search.finish(grid).total_weight(), 66.0);
}

#[test]
fn a_search_outlasts_more_edits_than_the_map_remembers() {
    let mut grid = NavGrid::from_ascii(".....\n.###.\n.#...\n.###.\n.....").unwrap();
    let mut search = Search::new(
        NavPos::new(0, 2),
        NavPos::new(2, 2),
        &SearchOptions::default(),
    );
    assert!(search.advance(&grid, 4).is_none());
    let before = grid.revision();
    grid.set_blocked(NavPos::new(1, 2), false).unwrap();
    for edit in 0..70_000 {
        grid.set_blocked(NavPos::new(4, 4), edit % 2 == 0).unwrap();
    }
    assert!(grid.changed_since(before).is_none());
    assert_eq!(search.finish(&grid).total_weight(), 2.0);
}
