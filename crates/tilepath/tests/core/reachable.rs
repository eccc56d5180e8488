//! `reachable` against the reference, cold and warm, through edits of every sort.

use std::collections::BTreeSet;

use tilepath::{
    CornerCutting, GridShape, Link, LinkKind, NavGrid, NavPos, RouteOutcome, SearchOptions,
};

use crate::harness::{for_seeds, one_in, pick};
use crate::reference::{Graph, Rules};
use crate::world::World;

#[test]
fn it_says_whether_there_is_a_route() {
    for_seeds(250, |rng, tally| {
        let mut world = World::any(rng);
        let profiles: Vec<_> = (0..pick(rng, &[1, 2, 10]))
            .map(|_| world.rules(rng))
            .collect();
        for round in 0..12 {
            let mut rules = Rules {
                nearest: false,
                ..profiles[round % profiles.len()].clone()
            };
            let from = world.likely_cell(rng, &rules);
            if one_in(rng, 8) {
                world.carry_obstacle(&mut rules, from);
            }
            if one_in(rng, 3) {
                let first = world.cell_near(rng, &[from]);
                rules.blocked_cells = (0..pick(rng, &[1, 1, 3]))
                    .map(|y| NavPos {
                        y: first.y + y,
                        ..first
                    })
                    .collect();
            }
            let (graph, options) = (Graph::new(&world.model, &rules), rules.options());
            let is_plain = rules.within == 0;
            let reached: Vec<_> = graph
                .costs(&[from], true)
                .into_iter()
                .map(|found| found.0)
                .collect();
            for _ in 0..if is_plain { 40 } else { 3 } {
                let to = world.any_cell(rng);
                let found = match is_plain {
                    true => graph.may_end(to) && reached.contains(&to),
                    false => graph.answer(&[from], &[to]).outcome == RouteOutcome::Found,
                };
                assert_eq!(
                    world.grid.reachable(from, to, &options),
                    found,
                    "{from} to {to} in round {round}, {rules:?}"
                );
                tally.note("cut off", !found && graph.stands(to));
                tally.note(
                    "one way",
                    found
                        && graph.stands(from)
                        && is_plain
                        && !world.grid.reachable(to, from, &options),
                );
                tally.note("a footprint", found && rules.extra_size > 0);
                tally.note("from a blocked cell", found && !graph.stands(from));
            }
            for _ in 0..pick(rng, &[0, 1, 1, 5]) {
                let pos = world.any_cell(rng);
                match one_in(rng, 12) {
                    true => world.edit_chunk(rng, pos),
                    false => world.edit(rng, pos),
                }
            }
        }
    });
}

#[test]
fn one_table_serves_every_set_of_keys_while_locks_and_links_change() {
    for_seeds(150, |rng, tally| {
        let mut world = World::any(rng);
        let any_key = |rng: &mut _| pick(rng, &[Some("red"), Some("blue"), Some("green"), None]);
        let lock_one = |rng: &mut _, world: &mut World| {
            let stops: Vec<_> = (world.model.links.iter())
                .flat_map(|link| link.stops.clone())
                .collect();
            let pos = world.cell_near(rng, &stops);
            world.set_key(pos, any_key(rng));
        };
        for _ in 0..world.model.cell_data.len() / pick(rng, &[2, 10, 100]) {
            lock_one(rng, &mut world);
        }
        let profile = Rules {
            corners: pick(rng, &[CornerCutting::Never, CornerCutting::Always]),
            extra_size: i32::from(world.model.shape == GridShape::Square && one_in(rng, 2)),
            ..Rules::default()
        };
        for round in 0..10 {
            let from = world.likely_cell(rng, &profile);
            let answers = [(); 3].map(|()| {
                let keys = (0..3).filter_map(|_| any_key(rng)).collect();
                let rules = Rules {
                    keys,
                    ..profile.clone()
                };
                let (graph, options) = (Graph::new(&world.model, &rules), rules.options());
                let reached: BTreeSet<_> = (graph.costs(&[from], true).into_iter())
                    .map(|found| found.0)
                    .collect();
                for to in world.model.cells() {
                    assert_eq!(
                        world.grid.reachable(from, to, &options),
                        graph.may_end(to) && reached.contains(&to),
                        "{from} to {to} in round {round}, {rules:?}"
                    );
                }
                reached.len()
            });
            tally.note("keys matter", answers[0] != answers[1]);
            let pos = world.any_cell(rng);
            match rng.u32(..4) {
                0 => lock_one(rng, &mut world),
                1 => world.edit_link(rng, pos),
                2 => world.edit_edge(rng, pos),
                _ => world.edit(rng, pos),
            }
        }
    });
}

#[test]
fn a_thousand_sets_of_keys_begin_no_table_after_the_first() {
    let mut grid = NavGrid::new(220, 220).unwrap();
    for (wall, y) in (0..10).flat_map(|wall| (0..220).map(move |y| (wall, y))) {
        grid.set_key(NavPos::new(20 * wall + 10, y), wall.to_string())
            .unwrap();
    }
    let start = NavPos::new(0, 0);
    grid.reachable(start, start, &SearchOptions::optimal());
    assert!(grid.prepare(u32::MAX) > 0);
    for set in 0..1024_u32 {
        let keys = (0..10).filter(|wall| set >> wall & 1 == 1);
        let options = SearchOptions::optimal().with_keys(keys.map(|wall| wall.to_string()));
        let rooms = set.trailing_ones() as i32;
        assert!(grid.reachable(start, NavPos::new(20 * rooms, 7), &options));
        assert!(!grid.reachable(start, NavPos::new(20 * rooms + 20, 7), &options));
    }
    // A table of this map takes several calls, so one that they had begun would be unfinished.
    assert!(grid.is_prepared());
}

#[test]
fn a_door_holds_after_thousands_of_changes_of_its_key() {
    let mut grid = NavGrid::new(3, 1).unwrap();
    let [from, door, to] = [0, 1, 2].map(|x| NavPos::new(x, 0));
    for key in 1..10_000 {
        grid.set_key(door, key.to_string()).unwrap();
        let opens = |key: u32| {
            grid.reachable(
                from,
                to,
                &SearchOptions::optimal().with_keys([key.to_string()]),
            )
        };
        assert!(opens(key) && !opens(key - 1));
    }
}

#[test]
fn a_large_map_is_answered_before_its_table_is_done_and_after() {
    let mut grid = NavGrid::new(300, 300).unwrap();
    for y in 0..300 {
        grid.set_key(NavPos::new(150, y), "brass").unwrap();
    }
    grid.prepare(u32::MAX);
    let (west, east) = (NavPos::new(3, 3), NavPos::new(290, 200));
    let answers = |grid: &NavGrid| {
        [vec![], vec!["brass"]]
            .map(|keys| grid.reachable(west, east, &SearchOptions::default().with_keys(keys)))
    };
    assert_eq!(answers(&grid), [false, true]);
    assert!(!grid.is_prepared());
    let slices = std::iter::from_fn(|| (!grid.is_prepared()).then(|| grid.prepare_shared(50)));
    assert!(slices.take(5000).all(|taken| taken <= 50) && grid.is_prepared());
    assert_eq!(answers(&grid), [false, true]);
    grid.clear_key(NavPos::new(150, 299)).unwrap();
    assert_eq!(answers(&grid), [true, true]);
}

#[test]
fn an_elevator_of_ten_thousand_stops_passes_those_that_are_blocked() {
    let stops: Vec<_> = (0..10_000)
        .map(|stop| NavPos::new(2 * (stop % 100), 2 * (stop / 100)))
        .collect();
    for one_way in [false, true] {
        let mut world = World::open(GridShape::Square, &[(200, 200)]);
        world.paint(NavPos::new(0, 0), (200, 200), 0, '#');
        for &stop in &stops {
            world.paint(stop, (1, 1), 2, 'L');
        }
        let link = Link::new("Lift", LinkKind::Elevator, stops.clone()).with_one_way(one_way);
        let grid = &mut world.grid;
        grid.add_link(link).unwrap();
        grid.set_blocked(stops[5000], true).unwrap();
        // The first answers come from searches, and the later ones from the table.
        for _ in 0..2 {
            let reachable = |from: usize, to: usize| {
                grid.reachable(stops[from], stops[to], &SearchOptions::optimal())
            };
            assert!(reachable(0, 9999) && reachable(4999, 5001) && !reachable(0, 5000));
            assert_eq!(reachable(9999, 0), !one_way);
            grid.prepare(100_000);
        }
    }
}
