//! Thin walls, ledges and doors. The random maps of every other test have them too.

use std::collections::{BTreeMap, BTreeSet};

use tilepath::{
    GridShape, MapError, NavEdge, NavGrid, NavPos, RouteOutcome, SearchOptions, Tile, TileSide,
};

use crate::harness::{for_seeds, one_in, pick};
use crate::reference::{EdgeDef, Graph, assert_close, neighbours, side_towards, sides_of};
use crate::world::{SHAPES, World};

fn at(x: i32, y: i32) -> NavPos {
    NavPos::new(x, y)
}

fn four_way() -> SearchOptions {
    SearchOptions::optimal().with_diagonals(false)
}

#[test]
fn a_ledge_is_walked_down_and_gone_round_on_the_way_up() {
    let level = || NavGrid::from_ascii(".....\n.###.\n.....").unwrap();
    let (top, ledge, foot) = (at(0, 2), at(0, 1), at(0, 0));
    let (mut by_code, mut by_tile) = (level(), level());
    by_code.set_edge(ledge, foot, NavEdge::one_way()).unwrap();
    let tile = Tile::new("ledge").with_side(TileSide::South, NavEdge::one_way());
    by_tile.define_tile('v', tile).unwrap();
    by_tile.set_tile(ledge, 0, Some('v')).unwrap();
    for grid in [by_code, by_tile] {
        let down = grid.find_route(top, foot, &four_way());
        assert_eq!(
            (down.tiles(), down.link_steps()),
            (&[top, ledge, foot][..], &[][..])
        );
        assert_eq!(grid.find_route(foot, top, &four_way()).total_weight(), 10.0);
    }
}

#[test]
fn four_thousand_ledges_do_not_slow_a_route_elsewhere() {
    let mut plain = NavGrid::new(256, 256).unwrap();
    for y in 190..240 {
        plain.set_blocked(at(128, y), true).unwrap();
    }
    let mut cliffs = plain.clone();
    for ledge in 0..4000 {
        let top = at(ledge % 200, 1 + ledge / 200 * 4);
        let foot = at(top.x, top.y - 1);
        cliffs.set_edge(top, foot, NavEdge::one_way()).unwrap();
    }
    for options in [
        SearchOptions::optimal(),
        four_way(),
        SearchOptions::default(),
    ] {
        let route = |grid: &NavGrid| grid.find_route(at(120, 230), at(140, 228), &options);
        assert!(route(&plain).found());
        assert_eq!(route(&cliffs), route(&plain));
    }
}

#[test]
fn thin_walls_are_jumped_along() {
    let mut grid = NavGrid::new(200, 3).unwrap();
    for x in 0..199 {
        grid.set_edge(at(x, 0), at(x, 1), NavEdge::wall()).unwrap();
    }
    let route = grid.find_route(at(0, 0), at(0, 1), &SearchOptions::optimal());
    assert_eq!(route.total_weight(), 399.0);
    assert!(route.steps() < 10, "{}", route.steps());
}

#[test]
fn a_long_ledge_is_jumped_across() {
    let mut grid = NavGrid::new(60, 60).unwrap();
    for x in 0..59 {
        grid.set_edge(at(x, 30), at(x, 29), NavEdge::one_way())
            .unwrap();
    }
    for options in [SearchOptions::optimal(), four_way()] {
        for (from, to) in [(at(3, 50), at(40, 2)), (at(3, 2), at(20, 50))] {
            let route = grid.find_route(from, to, &options);
            assert!(route.found() && route.steps() < 20, "{}", route.steps());
        }
    }
}

#[test]
fn jumps_are_exact_where_edges_crowd_together() {
    for_seeds(1500, |rng, tally| {
        let mut world = World::open(GridShape::Square, &[(rng.i32(3..9), rng.i32(3..7))]);
        let plain = pick(
            rng,
            &[
                &[EdgeDef::WALL][..],
                &[EdgeDef::ONE_WAY],
                &[EdgeDef::WALL, EdgeDef::ONE_WAY],
            ],
        );
        let others = pick(rng, &[1, 4, 1000]);
        for _ in 0..rng.u32(1..16) {
            let pos = world.any_cell(rng);
            let next = rng.choice(neighbours(GridShape::Square, false, pos).collect::<Vec<_>>());
            match rng.u32(..8) {
                0 => world.set_weight(pos, rng.choice([0.5, 1.4, 2.0, 3.0])),
                _ if !one_in(rng, others) => {
                    world.set_edge(pos, next.unwrap(), Some(pick(rng, plain)))
                }
                1 => world.edit(rng, pos),
                _ => world.edit_edge(rng, pos),
            }
        }
        world.maybe_prepare(rng);
        let mut rules = World::plain_rules(rng);
        rules.within = 0;
        let graph = Graph::new(&world.model, &rules);
        for _ in 0..6 {
            let from = world.any_cell(rng);
            for (to, cost) in graph.costs(&[from], true).into_iter().skip(1) {
                let route = world.grid.find_route(from, to, &rules.options());
                assert_close(route.total_weight(), cost);
                graph.assert_legal(&route);
                tally.note("jumped", (route.steps() as usize) < route.tiles().len() - 1);
            }
        }
    });
}

#[test]
fn a_diagonal_needs_both_ways_round_and_pays_for_the_costlier() {
    let options = SearchOptions::optimal();
    let mut grid = NavGrid::new(2, 2).unwrap();
    grid.set_edge(at(1, 0), at(1, 1), NavEdge::one_way().with_cost(2.0))
        .unwrap();
    assert_close(
        grid.step_weight(at(0, 0), at(1, 1), &options).unwrap(),
        2.0 + 2.0_f64.sqrt(),
    );
    assert_eq!(grid.step_weight(at(1, 1), at(0, 0), &options), None);
    grid.set_edge(at(1, 1), at(1, 0), NavEdge::wall()).unwrap();
    for (from, to) in [(at(0, 0), at(1, 1)), (at(0, 1), at(1, 0))] {
        assert_eq!(grid.step_weight(from, to, &options), None);
        assert!(!grid.line_of_sight(from, to, &options));
    }
}

#[test]
fn a_room_that_thin_walls_seal_is_known_to_be_cut_off_until_it_has_a_door() {
    for &shape in SHAPES {
        let mut grid = NavGrid::new(5, 5).unwrap();
        grid.set_shape(shape).unwrap();
        let (cell, outside) = (at(2, 2), at(0, 0));
        for &side in sides_of(shape) {
            let next = side.neighbor(shape, cell).unwrap();
            assert_eq!(side_towards(shape, cell, next), side);
            grid.set_edge(cell, next, NavEdge::wall()).unwrap();
        }
        let route = grid.find_route(outside, cell, &SearchOptions::optimal());
        assert_eq!(
            (route.outcome(), route.steps()),
            (RouteOutcome::Unreachable, 0)
        );

        let porch = sides_of(shape)[0].neighbor(shape, cell).unwrap();
        grid.set_edge(porch, cell, NavEdge::open().with_key("brass"))
            .unwrap();
        let warden = SearchOptions::optimal().with_keys(["brass"]);
        assert!(grid.find_route(outside, cell, &warden).found());
        assert!(
            !grid
                .find_route(outside, cell, &SearchOptions::optimal())
                .found()
        );
    }
}

#[test]
fn the_last_edge_set_counts_over_earlier_ones_and_over_tiles() {
    let (west, east) = (at(0, 0), at(1, 0));
    let mut grid = NavGrid::new(2, 1).unwrap();
    let fenced = Tile::new("fenced").with_side(TileSide::East, NavEdge::wall());
    grid.define_tile('.', fenced).unwrap();
    let ways = |grid: &NavGrid| {
        [(west, east), (east, west)].map(|(a, b)| grid.step_weight(a, b, &four_way()).is_some())
    };
    assert_eq!(ways(&grid), [false, false]);
    grid.set_edge(west, east, NavEdge::one_way()).unwrap();
    assert_eq!(ways(&grid), [true, false]);
    grid.set_edge(east, west, NavEdge::one_way()).unwrap();
    assert_eq!(ways(&grid), [false, true]);
    assert_eq!(grid.edge(west, east), Some(&NavEdge::one_way().reversed()));
    assert!(grid.edges().eq([(east, west, &NavEdge::one_way())]));
    grid.clear_edge(west, east).unwrap();
    assert_eq!((ways(&grid), grid.edges().count()), ([false, false], 0));
}

#[test]
fn the_edges_that_count_are_listed() {
    for_seeds(60, |rng, tally| {
        let World { grid, model, .. } = World::any(rng);
        let mut listed = BTreeMap::<_, Vec<_>>::new();
        for (from, to, edge) in grid.edges().chain(grid.tile_edges()) {
            listed.entry((from, to)).or_default().push(edge.clone());
            listed
                .entry((to, from))
                .or_default()
                .push(edge.clone().reversed());
        }
        for pair in model
            .pairs_with_edges()
            .into_iter()
            .collect::<BTreeSet<_>>()
        {
            let (found, wanted) = (
                listed.remove(&pair).unwrap_or_default(),
                model.edges_between(pair.0, pair.1),
            );
            assert_eq!(found.len(), wanted.len());
            assert!(wanted.iter().all(|edge| found.contains(&edge.to_edge())));
            tally.note("declared by both tiles", wanted.len() == 2);
        }
        assert!(listed.is_empty(), "{listed:?}");
    });
}

#[test]
fn a_footprint_needs_a_door_of_its_width_and_pays_for_it_once() {
    let mut grid = NavGrid::new(6, 2).unwrap();
    let (big, door) = (four_way().with_size(2), NavEdge::open().with_cost(5.0));
    grid.set_edge(at(2, 0), at(3, 0), door.clone()).unwrap();
    grid.set_edge(at(2, 1), at(3, 1), NavEdge::wall()).unwrap();
    assert!(!grid.find_route(at(0, 0), at(4, 0), &big).found());
    assert!(!grid.can_enter(at(2, 0), &big));
    // A wall that is put through it does not trap it.
    assert!(grid.find_route(at(2, 0), at(4, 0), &big).found());
    grid.set_edge(at(2, 1), at(3, 1), door).unwrap();
    assert_eq!(
        grid.find_route(at(0, 0), at(4, 0), &big).total_weight(),
        9.0
    );
}

#[test]
fn an_edge_that_makes_no_sense_is_refused_and_changes_nothing() {
    let mut grid = NavGrid::new(3, 3).unwrap();
    grid.add_floor("", 3, 3).unwrap();
    let (before, revision) = (grid.clone(), grid.revision());
    let (wall, open) = (NavEdge::wall, NavEdge::open);
    for (to, edge, cause) in [
        (at(1, 1), wall(), "share no side"),
        (at(0, 0), wall(), "share no side"),
        (at(1, 0).on_floor(1), wall(), "share no side"),
        (at(-1, 0), wall(), "(-1, 0, 0)"),
        (at(i32::MIN, i32::MAX), wall(), "off the map"),
        (at(1, 0), open().with_cost(-1.0), "costs -1"),
        (at(1, 0), open().with_cost(f64::NAN), "costs NaN"),
        (at(1, 0), open().with_cost(1000.5), "between 0 and 1000"),
        (at(1, 0), wall().with_key("brass"), "use an open edge"),
    ] {
        let error = grid.set_edge(at(0, 0), to, edge).unwrap_err();
        assert!(error.to_string().contains(cause), "{error}");
    }
    let slanted = Tile::new("slanted").with_side(TileSide::NorthEast, wall());
    let error = grid.define_tile('.', slanted).unwrap_err();
    assert!(error.to_string().contains("NorthEast side"), "{error}");
    assert_eq!((&grid, grid.revision()), (&before, revision));
}

#[test]
fn a_shape_or_a_size_that_would_lose_an_edge_is_refused() {
    let mut grid = NavGrid::new(3, 3).unwrap();
    grid.set_shape(GridShape::HexRows).unwrap();
    grid.set_edge(at(2, 0), at(1, 1), NavEdge::wall()).unwrap();
    let before = grid.clone();
    assert!(matches!(
        grid.set_shape(GridShape::Square),
        Err(MapError::BadEdge { .. })
    ));
    assert!(matches!(
        grid.resize_floor(0, 2, 3),
        Err(MapError::OutOfBounds { .. })
    ));
    assert_eq!(grid, before);
}
