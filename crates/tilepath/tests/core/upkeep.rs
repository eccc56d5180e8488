//! Movement profiles, upkeep in slices, and maps with many targets, links or classes.

use fastrand::Rng;
use tilepath::{
    GridShape, Link, LinkKind, MovementRange, NavGrid, NavPos, Role, Route, Search, SearchOptions,
    Tile,
};

use crate::harness::{amid_edits, for_seeds, in_slices, methods, one_in, pick};
use crate::reference::{Graph, Rules};
use crate::world::World;

const OPTIMAL: &SearchOptions = &SearchOptions::optimal();

/// Checks one sliced optimal search against the reference.
fn check(rng: &mut Rng, world: &World, rules: &Rules, targets: &[NavPos]) -> Route {
    let from = world.likely_cell(rng, rules);
    let (options, slack) = &methods(&world.grid, rules)[0];
    let route = in_slices(
        rng,
        &world.grid,
        Search::to_any(from, targets.to_vec(), options),
    );
    let graph = Graph::new(&world.model, rules);
    graph.assert_answers(&route, &graph.answer(&[from], targets), amid_edits(*slack));
    route
}

fn edit_anywhere(rng: &mut Rng, world: &mut World) {
    for _ in 0..pick(rng, &[1, 1, 4, 30]) {
        let pos = world.any_cell(rng);
        world.edit(rng, pos);
    }
}

#[test]
fn profiles_stay_exact_through_edits_at_any_stage_of_their_preparation() {
    for_seeds(300, |rng, tally| {
        let mut world = World::any(rng);
        world.grid.prepare(u32::MAX);
        let all_rules = [world.rules(rng), world.rules(rng)];
        for _ in 0..8 {
            for rules in &all_rules {
                let targets = world.targets(rng, rules);
                let was_prepared = world.grid.is_prepared();
                let route = check(rng, &world, rules, &targets);
                tally.note(
                    "asked for a profile",
                    was_prepared && !world.grid.is_prepared(),
                );
                tally.note("found when prepared", was_prepared && route.found());
            }
            world.maybe_prepare(rng);
            if rng.bool() {
                edit_anywhere(rng, &mut world);
            }
        }
    });
}

#[test]
fn searches_and_edits_may_come_between_any_two_slices_of_catching_up() {
    for_seeds(300, |rng, tally| {
        let mut world = World::any(rng);
        let rules = world.rules(rng);
        world.maybe_prepare(rng);
        for _ in 0..12 {
            if one_in(rng, 3) {
                edit_anywhere(rng, &mut world);
            }
            world.grid.catch_up(pick(rng, &[1, 30, 300, 3000]));
            tally.note("behind", world.grid.backlog() > 0);
            tally.note("caught up", world.grid.backlog() == 0);
            let targets = world.targets(rng, &rules);
            check(rng, &world, &rules, &targets);
            world.grid.prepare_shared(pick(rng, &[0, 100, 10_000]));
        }
    });
}

#[test]
fn a_search_for_dozens_of_targets_finds_the_cheapest() {
    for_seeds(200, |rng, tally| {
        let mut world = if rng.bool() {
            World::any(rng)
        } else {
            World::mostly_uniform(rng, 90)
        };
        let rules = world.rules(rng);
        for _ in 0..4 {
            let (near, is_clustered) = (world.any_cell(rng), rng.bool());
            let mut target = |_| {
                if is_clustered {
                    world.cell_near(rng, &[near])
                } else {
                    world.any_cell(rng)
                }
            };
            let targets: Vec<_> = (0..70).map(&mut target).collect();
            tally.note(
                "walked",
                check(rng, &world, &rules, &targets).tiles().len() > 8,
            );
            world.maybe_prepare(rng);
        }
    });
}

#[test]
fn rooms_that_follow_edits_are_those_of_a_fresh_map() {
    for_seeds(200, |rng, tally| {
        let mut world = World::building(rng);
        world.is_dug = rng.bool();
        for _ in 0..10 {
            let before = world.grid.destinations().to_vec();
            edit_anywhere(rng, &mut world);
            assert_eq!(world.grid.destinations(), world.rebuilt().destinations());
            tally.note("changed", world.grid.destinations() != before);
        }
    });
}

#[test]
fn routes_among_hundreds_of_portals_and_elevator_stops_weigh_what_a_flood_finds() {
    for_seeds(6, |rng, tally| {
        let mut grid = NavGrid::default();
        grid.define_tile('.', Tile::new("floor")).unwrap();
        grid.define_tile('E', Tile::new("lift").with_role(Role::Elevator))
            .unwrap();
        for _ in 0..40 {
            let floor = grid.add_floor("", 12, 12).unwrap();
            for cell in 0..144 {
                let symbol = if cell == 0 { 'E' } else { '.' };
                grid.set_tile(
                    NavPos::new(cell % 12, cell / 12).on_floor(floor),
                    0,
                    Some(symbol),
                )
                .unwrap();
            }
        }
        let stops = (0..40).map(|floor| NavPos::new(0, 0).on_floor(floor));
        grid.add_link(Link::new("", LinkKind::Elevator, stops).with_one_way(rng.bool()))
            .unwrap();
        let any =
            |rng: &mut Rng| NavPos::new(rng.i32(1..12), rng.i32(0..12)).on_floor(rng.u16(..40));
        for _ in 0..rng.u32(..300) {
            let ends = [any(rng), any(rng)];
            if ends[0] != ends[1] {
                let portal = Link::new("", LinkKind::Portal, ends).with_cost(rng.u8(..30).into());
                grid.add_link(portal.with_one_way(rng.bool())).unwrap();
            }
        }
        for prepare in [0, u32::MAX] {
            grid.prepare(prepare);
            let from = any(rng);
            let mut flood = MovementRange::new(from, f64::INFINITY, OPTIMAL);
            assert!(flood.advance(&grid, u32::MAX));
            for to in (0..30).map(|_| any(rng)) {
                let route = grid.find_route(from, to, OPTIMAL);
                tally.note("by several links", route.link_steps().len() > 1);
                assert_eq!(
                    route.found().then(|| route.total_weight()),
                    flood.weight_to(to)
                );
            }
        }
    });
}

#[test]
fn a_lock_holds_after_thousands_of_other_keys_have_come_and_gone() {
    let mut grid = NavGrid::new(3, 2).unwrap();
    let [from, door, to] = [0, 1, 2].map(|x| NavPos::new(x, 0));
    grid.set_key(door, "brass").unwrap();
    let mut search = Search::new(from, to, &OPTIMAL.clone().with_keys(["brass"]));
    search.advance(&grid, 1);
    for key in 0..5000 {
        grid.set_key(NavPos::new(1, 1), key.to_string()).unwrap();
    }
    assert_eq!(search.finish(&grid).tiles(), [from, door, to]);
    assert!(!grid.find_route(from, to, OPTIMAL).found());
    assert!(
        grid.find_route(from, to, &OPTIMAL.clone().with_keys(["4999"]))
            .found()
    );
}

#[test]
fn a_large_walker_does_more_work_for_a_step() {
    let grid = NavGrid::new(100, 100).unwrap();
    let effort = |size| {
        let mut search = Search::new(
            NavPos::new(0, 0),
            NavPos::new(70, 30),
            &SearchOptions::default().with_size(size),
        );
        assert!(search.advance(&grid, u32::MAX).unwrap().found());
        search.work() / search.steps()
    };
    assert_eq!(effort(1), 1);
    assert!(effort(16) >= 8);
}

#[test]
fn a_very_wide_floor_over_a_very_long_one_is_searched_without_tables() {
    let mut world = World::open(GridShape::Square, &[(4000, 1), (1, 2000)]);
    let (end, top) = (NavPos::new(3999, 0), NavPos::new(0, 1999).on_floor(1));
    let portal = Link::new("", LinkKind::Portal, [end, NavPos::new(0, 0).on_floor(1)]);
    let grid = &mut world.grid;
    grid.add_link(portal).unwrap();
    assert_eq!(
        (grid.backlog(), grid.prepare(u32::MAX), grid.is_prepared()),
        (0, 0, true)
    );
    assert_eq!(
        grid.find_route(NavPos::new(0, 0), top, OPTIMAL)
            .tiles()
            .len(),
        6000
    );
    grid.set_blocked(NavPos::new(7, 0), true).unwrap();
    assert!(grid.reachable(end, top, OPTIMAL) && !grid.reachable(NavPos::new(0, 0), top, OPTIMAL));
}
