//! Links that come and go while a map is in use, and elevators of very many stops.

use tilepath::{
    FlowField, GridShape, Heuristic, Link, LinkKind, MovementRange, NavGrid, NavPos, RouteOutcome,
    Search, SearchOptions,
};

use crate::harness::{for_seeds, methods, one_in, pick};
use crate::reference::{Graph, Rules};
use crate::world::World;

const OPTIMAL: &SearchOptions = &SearchOptions::optimal();

fn at(x: i32, y: i32, floor: u16) -> NavPos {
    NavPos::new(x, y).on_floor(floor)
}

fn portal(name: &str, from: NavPos, to: NavPos) -> Link {
    Link::new(name, LinkKind::Portal, [from, to])
}

/// Two open floors of 200 by 200, with portals between them that leave the first rows free.
fn with_portals(count: i32) -> NavGrid {
    let mut grid = World::open(GridShape::Square, &[(200, 200); 2]).grid;
    for number in 0..count {
        let end = at(number % 200, 199 - number / 200, 0);
        let link = portal(&number.to_string(), end, end.on_floor(1));
        grid.add_link(link).unwrap();
    }
    grid
}

#[test]
fn links_that_come_and_go_far_away_cost_a_search_no_step() {
    let mut world = World::open(GridShape::Square, &[(200, 200), (20, 20)]);
    for x in [10, 20, 30] {
        world.paint(at(x, x % 20 / 10, 0), (1, 14), 0, '#');
    }
    let plain = |heuristic| OPTIMAL.clone().with_heuristic(heuristic);
    let all_options = [
        OPTIMAL.clone(),
        SearchOptions::default(),
        plain(Heuristic::Diagonal),
        plain(Heuristic::None),
    ];
    for options in all_options {
        let mut grid = world.grid.clone();
        let mut search = Search::new(at(0, 7, 0), at(40, 7, 0), &options);
        let undisturbed = search.clone().finish(&grid);
        let mut ticks = 0;
        while search
            .advance(&grid, undisturbed.steps().div_ceil(5))
            .is_none()
        {
            ticks += 1;
            assert!(ticks < 5, "{options:?}");
            let far = [at(190, 190 - ticks, 0), at(ticks, 0, 1)];
            grid.add_link(portal(&ticks.to_string(), far[0], far[1]))
                .unwrap();
            if ticks % 2 == 0 {
                grid.remove_link(&(ticks - 1).to_string()).unwrap();
            }
        }
        assert!(ticks >= 3);
        let route = search.finish(&grid);
        assert_eq!(route.total_weight(), undisturbed.total_weight());
        assert!(route.steps() <= undisturbed.steps(), "{options:?}");
    }
}

#[test]
fn a_search_takes_a_new_short_cut_through_a_floor_that_it_had_ruled_out() {
    let mut grid = World::open(GridShape::Square, &[(100, 1), (3, 1)]).grid;
    grid.add_link(portal("", at(1, 0, 0), at(0, 0, 1)).with_one_way(true))
        .unwrap();
    let options = OPTIMAL.clone().with_heuristic(Heuristic::Diagonal);
    let mut search = Search::new(at(0, 0, 0), at(99, 0, 0), &options);
    assert!(search.advance(&grid, 50).is_none());
    grid.add_link(portal("", at(2, 0, 1), at(98, 0, 0)))
        .unwrap();
    let route = search.finish(&grid);
    assert_eq!((route.total_weight(), route.links()), (6.0, &[0, 1][..]));
    // To start again would take two more.
    assert_eq!(route.steps(), 50 + 5);
}

#[test]
fn a_search_amid_new_links_gives_the_answer_of_the_final_map() {
    for_seeds(500, |rng, tally| {
        let mut world = World::any(rng);
        world.maybe_add_rough_floor(rng);
        for _ in 0..4 {
            world.maybe_prepare(rng);
            let rules = Rules {
                nearest: false,
                prefer_elevator: false,
                ..world.rules(rng)
            };
            let (from, targets) = (world.likely_cell(rng, &rules), world.targets(rng, &rules));
            let options = &methods(&world.grid, &rules)[pick(rng, &[0, 0, 1, 2])].0;
            let mut search = Search::to_any(from, targets.clone(), options);
            let first = search.clone().finish(&world.grid);
            let mut added = 0;
            while added < 12 && search.advance(&world.grid, 1 + first.steps() / 8).is_none() {
                let near = world.cell_near(rng, first.tiles());
                world.add_portal(rng, near);
                world.grid.prepare(pick(rng, &[0, 0, 300, u32::MAX]));
                added += 1;
            }
            let (graph, route) = (Graph::new(&world.model, &rules), search.finish(&world.grid));
            graph.assert_answers(&route, &graph.answer(&[from], &targets), 1.0);
            let is_cheaper = route.found() && route.total_weight() < first.total_weight();
            tally.note("cheaper after several", is_cheaper && added > 3);
            tally.note("opened", route.found() && !first.found());
        }
    });
}

#[test]
fn routes_and_their_work_do_not_depend_on_the_edits_that_led_to_a_map() {
    for_seeds(300, |rng, tally| {
        let mut world = World::building(rng);
        world.is_dug = true;
        for _ in 0..6 {
            for _ in 0..pick(rng, &[1, 3, 30]) {
                let pos = world.any_cell(rng);
                match one_in(rng, 40) {
                    true => world.edit_chunk(rng, pos),
                    false => world.edit(rng, pos),
                }
                world.grid.catch_up(pick(rng, &[0, 1, 40, u32::MAX]));
            }
            let (rules, fresh) = (world.rules(rng), world.rebuilt());
            for (options, _) in methods(&world.grid, &rules) {
                let (from, to) = (
                    world.likely_cell(rng, &rules),
                    world.likely_cell(rng, &rules),
                );
                let answer = |grid: &NavGrid| {
                    let mut search = Search::new(from, to, &options).with_repeatable(true);
                    let route = search.advance(grid, u32::MAX).unwrap().clone();
                    let mut field = FlowField::new([to], &options);
                    field.advance(grid, u32::MAX);
                    (route, search.work(), field.route_from(grid, from))
                };
                let (route, ..) = answer(&world.grid);
                assert_eq!(answer(&world.grid), answer(&fresh));
                tally.note("by several links", route.links().len() > 1);
                let is_cut_off = route.outcome() == RouteOutcome::Unreachable;
                tally.note("cut off at once", is_cut_off && route.steps() == 0);
            }
        }
    });
}

#[test]
fn an_edit_of_a_link_leaves_as_little_work_among_32_000_as_among_100() {
    let work = [100, 32_000].map(|count| {
        let mut grid = with_portals(count);
        grid.catch_up(u32::MAX);
        let before = grid.revision();
        let removed = grid.remove_link("7").unwrap();
        assert_eq!(grid.links()[7].name(), (count - 1).to_string());
        let changed: Vec<_> = grid.changed_since(before).unwrap().collect();
        assert_eq!(changed, removed.stops());
        assert!(!grid.opened_since(before));
        let removal = grid.catch_up(u32::MAX);
        grid.add_link(removed).unwrap();
        assert!(grid.opened_since(before));
        [removal, grid.catch_up(u32::MAX)]
    });
    assert!(
        work.as_flattened()
            .iter()
            .all(|steps| (1..50).contains(steps)),
        "{work:?}"
    );
}

#[test]
fn a_stair_that_is_dug_keeps_preparation_fields_and_ranges() {
    let mut world = World::open(GridShape::Square, &[(100, 100); 2]);
    world.paint(at(0, 0, 1), (100, 100), 0, '#');
    let (head, foot) = (at(90, 90, 0), at(90, 90, 1));
    let whole = world.grid.prepare(u32::MAX);
    let mut field = FlowField::new([at(0, 0, 0)], OPTIMAL);
    let mut range = MovementRange::new(at(0, 0, 0), 20.0, OPTIMAL);
    assert!(field.advance(&world.grid, u32::MAX) && range.advance(&world.grid, u32::MAX));
    let built = field.steps();
    let mut follow = |grid: &mut NavGrid, from| {
        assert!(grid.prepare(u32::MAX) < whole / 20 && range.is_current(grid));
        assert!(field.advance(grid, u32::MAX) && field.steps() - built < built / 10);
        field.route_from(grid, from).unwrap().found()
    };

    world.set_tile(head, 2, Some('S'));
    world.set_tile(foot, 0, Some('.'));
    world.set_tile(foot, 2, Some('S'));
    let stairs = Link::new("Stairs", LinkKind::Stairs, [head, foot]);
    world.grid.add_link(stairs).unwrap();
    assert!(follow(&mut world.grid, foot));
    world.set_tile(at(91, 90, 0), 2, Some('S'));
    assert!(follow(&mut world.grid, foot));
    world.set_tile(head, 2, None);
    assert!(!follow(&mut world.grid, foot));
    world.set_tile(head, 2, Some('S'));
    assert!(follow(&mut world.grid, foot));
    world.grid.remove_link("Stairs").unwrap();
    assert!(!follow(&mut world.grid, foot));
}

#[test]
fn made_up_names_stay_unique_as_links_come_and_go() {
    let mut grid = NavGrid::new(2, 1).unwrap();
    let mut names = std::collections::VecDeque::new();
    for number in 1..=200 {
        grid.add_link(portal("", at(0, 0, 0), at(1, 0, 0))).unwrap();
        let name = grid.links().last().unwrap().name().to_owned();
        assert!(!names.contains(&name) && (number > 60 || name == format!("Portal {number}")));
        names.push_back(name);
        if names.len() > 40 {
            grid.remove_link(&names.pop_front().unwrap()).unwrap();
        }
    }
}

/// One open floor, with an elevator that stops at every second cell of every second row.
fn with_elevator(side: i32, one_way: bool, cost: f64) -> (NavGrid, Vec<NavPos>) {
    let mut world = World::open(GridShape::Square, &[(2 * side, 2 * side)]);
    let stops: Vec<_> = (0..side * side)
        .map(|stop| at(2 * (stop % side), 2 * (stop / side), 0))
        .collect();
    stops
        .iter()
        .for_each(|&stop| world.set_tile(stop, 2, Some('L')));
    let lift = Link::new("Lift", LinkKind::Elevator, stops.clone());
    world
        .grid
        .add_link(lift.with_one_way(one_way).with_cost(cost))
        .unwrap();
    (world.grid, stops)
}

#[test]
fn the_work_on_an_elevator_grows_in_step_with_its_stops() {
    for (one_way, cost) in [(false, 10.0), (false, 10_000.0), (true, 10_000.0)] {
        let [few, many] = [20, 60].map(|side| {
            let (mut grid, stops) = with_elevator(side, one_way, cost);
            let dijkstra = OPTIMAL.clone().with_heuristic(Heuristic::None);
            let mut search = Search::new(stops[stops.len() - 1], stops[0], &dijkstra);
            assert!(search.advance(&grid, u32::MAX).unwrap().found());
            [search.work(), grid.prepare(u32::MAX)]
        });
        // Nine times the stops have 81 times the pairs.
        assert!(
            (0..2).all(|work| many[work] < 14 * few[work]),
            "{few:?} and {many:?}"
        );
    }
}

#[test]
fn a_field_over_an_elevator_of_forty_thousand_stops_follows_its_edits() {
    let (mut grid, stops) = with_elevator(200, false, 10.0);
    let (first, last) = (stops[0], stops[stops.len() - 1]);
    let mut field = FlowField::new([first], OPTIMAL);
    let mut weight = |grid: &NavGrid| {
        assert!(field.advance(grid, u32::MAX));
        field.route_from(grid, last).unwrap().total_weight()
    };
    assert_eq!(weight(&grid), 10.0);
    grid.set_tile(first, 2, None).unwrap();
    assert_eq!(weight(&grid), 12.0);
    grid.set_link_enabled("Lift", false).unwrap();
    assert!(weight(&grid) > 500.0);
    grid.set_link_enabled("Lift", true).unwrap();
    assert_eq!(weight(&grid), 12.0);
}
