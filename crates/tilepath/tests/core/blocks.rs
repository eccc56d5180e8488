//! Prepared maps of uneven weights, which are searched by blocks. They are too large for the reference, so the same map
//! unprepared gives the right weights. The other tests meet blocks on small maps, through `World::maybe_add_rough_floor`.

use fastrand::Rng;
use tilepath::{GridShape, NavGrid, NavPos, Route, Search, SearchOptions, Tile};

use crate::harness::{for_seeds, in_slices, one_in, pick};
use crate::reference::{Graph, Rules};
use crate::world::World;

/// Whole, halves, tenths, hundredths, and two that are too heavy for a table.
const PALETTES: &[&[f64]] = &[
    &[1.0, 2.0, 3.0, 4.0],
    &[0.5, 1.0, 1.5],
    &[1.0, 1.5, 2.3, 4.0],
    &[0.01, 0.99, 1.01, 7.77],
    &[1.0, 9.0, 150.0],
    &[1.0, 1.0, 1.0, 2.0, 2.0, 3.0, 10_000.0],
];

fn rough_world(rng: &mut Rng) -> World {
    let sizes = pick(rng, &[&[(150, 140)][..], &[(110, 100), (140, 90), (31, 7)]]);
    let mut world = World::open(GridShape::Square, sizes);
    let (palette, patch) = (pick(rng, PALETTES), pick(rng, &[1, 3, 8]));
    let seed = rng.u64(..);
    for pos in world.model.cells().collect::<Vec<_>>() {
        let mut of_patch = Rng::with_seed(seed ^ (pos.x / patch * 1000 + pos.y / patch) as u64);
        world.set_weight(pos, Some(pick(&mut of_patch, palette)));
    }
    // Long walls put the two ends of one line of a block far apart.
    for _ in 0..rng.u32(..12) {
        let (at, wall) = (
            world.any_cell(rng),
            pick(rng, &[(1, 110), (110, 1), (5, 5)]),
        );
        world.paint(at, wall, 2, '#');
    }
    for _ in 0..pick(rng, &[0, 30, 1000]) {
        let pos = world.any_cell(rng);
        world.edit(rng, pos);
    }
    for _ in 0..4 * sizes.len() {
        let pos = world.any_cell(rng);
        world.add_portal(rng, pos);
    }
    world.is_dug = one_in(rng, 3);
    world
}

fn assert_same(world: &World, rules: &Rules, route: &Route, plain: &Route) {
    assert_eq!(route.outcome(), plain.outcome());
    assert_eq!(route.total_weight(), plain.total_weight());
    if !route.tiles().is_empty() {
        Graph::new(&world.model, rules).assert_legal(route);
    }
}

fn exact_rules(rng: &mut Rng, world: &World) -> Rules {
    Rules {
        nearest: false,
        fewest_turns: false,
        ..world.rules(rng)
    }
}

#[test]
fn every_walker_gets_the_cheapest_route_however_it_is_sliced_and_prepared() {
    for_seeds(12, |rng, tally| {
        let mut world = rough_world(rng);
        for _ in 0..5 {
            for _ in 0..pick(rng, &[0, 1, 40]) {
                let pos = world.any_cell(rng);
                world.edit(rng, pos);
            }
            let (rules, bare) = (exact_rules(rng, &world), world.rebuilt());
            for _ in 0..4 {
                world
                    .grid
                    .prepare(pick(rng, &[0, 3000, u32::MAX, u32::MAX]));
                let (from, targets) = (world.likely_cell(rng, &rules), world.targets(rng, &rules));
                let search = Search::to_any(from, targets, &rules.options());
                let [route, plain] = [&world.grid, &bare].map(|grid| search.clone().finish(grid));
                assert_same(&world, &rules, &route, &plain);
                assert_eq!(in_slices(rng, &world.grid, search), route);
                let saved = route.found() && route.steps() * 3 < plain.steps();
                tally.note("saved steps", saved);
                tally.note("by a link", saved && !route.link_steps().is_empty());
                tally.note("four ways", saved && rules.four_way);
                tally.note("a footprint", saved && rules.extra_size > 0);
                tally.note("amid repairs", saved && !world.grid.is_prepared());
            }
        }
    });
}

#[test]
fn a_search_takes_in_edits_between_its_slices() {
    for_seeds(12, |rng, tally| {
        let mut world = rough_world(rng);
        for _ in 0..12 {
            let rules = exact_rules(rng, &world);
            let [from, to] = [(); 2].map(|()| world.likely_cell(rng, &rules));
            let mut search = Search::new(from, to, &rules.options());
            world.grid.prepare(u32::MAX);
            let first = search.clone().finish(&world.grid);
            for _ in 0..2 {
                if search
                    .advance(&world.grid, rng.u32(..=first.steps() * 2 / 3))
                    .is_none()
                {
                    for _ in 0..pick(rng, &[1, 3, 20]) {
                        let pos = world.cell_near(rng, first.tiles());
                        match rng.u32(..24) {
                            0 => world.remove_chunk(pos, (9, 9)),
                            1 => {
                                world.insert_chunk(pos, &World::open(GridShape::Square, &[(20, 9)]))
                            }
                            _ => world.edit(rng, pos),
                        }
                    }
                    world.grid.prepare(pick(rng, &[0, 500, u32::MAX]));
                }
            }
            let route = search.finish(&world.grid);
            let plain = world.rebuilt().find_route(from, to, &rules.options());
            assert_same(&world, &rules, &route, &plain);
            let change = (route.total_weight() - first.total_weight()) * f64::from(route.found());
            tally.note("cheaper", change < 0.0);
            tally.note("costlier", change > 0.0 && first.found());
        }
    });
}

/// Weights 1 to 4, cell by cell, and prepared.
fn rough_grid(side: usize) -> NavGrid {
    let mut rng = Rng::with_seed(1);
    let mut row = || {
        (0..side)
            .map(|_| pick(&mut rng, &['.', '2', '3', '4']))
            .collect::<String>()
    };
    let text: Vec<_> = (0..side).map(|_| row()).collect();
    let mut grid = NavGrid::from_ascii(&text.join("\n")).unwrap();
    assert!(grid.prepare(u32::MAX) < 5 * (side * side) as u32);
    grid
}

#[test]
fn edits_beside_the_route_on_every_slice_neither_starve_nor_restart_a_search() {
    let (mut grid, options) = (rough_grid(160), SearchOptions::optimal());
    let (from, to) = (NavPos::new(3, 20), NavPos::new(150, 140));
    let still = grid.find_route(from, to, &options);
    let beside = still
        .tiles()
        .iter()
        .map(|tile| NavPos::new(tile.x + 3, tile.y - 3));
    let is_clear = |pos: &NavPos| {
        (still.tiles().iter()).all(|tile| (tile.x - pos.x).abs().max((tile.y - pos.y).abs()) > 1)
    };
    let beside: Vec<_> = beside.filter(is_clear).collect();
    let (mut search, mut rng) = (Search::new(from, to, &options), Rng::with_seed(2));
    while search.advance(&grid, 5).is_none() {
        grid.set_blocked(pick(&mut rng, &beside), rng.bool())
            .unwrap();
        assert!(search.steps() < 2 * still.steps());
    }
    assert_eq!(search.finish(&grid).total_weight(), still.total_weight());
}

#[test]
fn the_query_after_an_edit_keeps_its_speed_with_no_more_preparation() {
    let (mut grid, options) = (rough_grid(160), SearchOptions::optimal());
    let (from, to) = (NavPos::new(3, 20), NavPos::new(150, 140));
    let (before, mut rng) = (grid.find_route(from, to, &options), Rng::with_seed(3));
    for _ in 0..200 {
        let pos = NavPos::new(rng.i32(5..145), rng.i32(0..160));
        grid.set_blocked(pos, rng.bool()).unwrap();
        assert!(grid.find_route(from, to, &options).steps() < 2 * before.steps());
    }
}

#[test]
fn a_search_that_blocks_cannot_serve_gets_landmarks_of_its_own() {
    let mut grid = rough_grid(160);
    let options = SearchOptions::optimal().with_fewest_turns(true);
    let (from, to) = (NavPos::new(3, 20), NavPos::new(150, 140));
    let first = grid.find_route(from, to, &options);
    assert!(!grid.is_prepared());
    grid.prepare(u32::MAX);
    let second = grid.find_route(from, to, &options);
    assert_eq!(second.total_weight(), first.total_weight());
    assert!(second.steps() * 3 < first.steps());
}

#[test]
fn more_edits_than_preparation_keeps_up_with_do_not_keep_blocks_from_use() {
    let (mut grid, options) = (rough_grid(300), SearchOptions::optimal());
    let (from, to) = (NavPos::new(3, 200), NavPos::new(290, 280));
    grid.define_tile('2', Tile::new("grass").with_weight(2.5))
        .unwrap();
    let (unprepared, mut rng) = (grid.find_route(from, to, &options), Rng::with_seed(4));
    for _ in 0..300 {
        for _ in 0..20 {
            let pos = NavPos::new(rng.i32(0..300), rng.i32(0..60));
            grid.set_blocked(pos, rng.bool()).unwrap();
        }
        grid.prepare(2000);
    }
    assert!(grid.find_route(from, to, &options).steps() * 5 < unprepared.steps());
}

#[test]
fn a_very_large_walker_takes_single_steps() {
    let (grid, options) = (rough_grid(160), SearchOptions::optimal().with_size(16));
    let mut search =
        Search::new(NavPos::new(3, 20), NavPos::new(130, 140), &options).with_visited(true);
    search.advance(&grid, 3);
    assert_eq!(search.visited().len(), 3);
}
