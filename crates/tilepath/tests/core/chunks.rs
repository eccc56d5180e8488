//! What inserting and removing a chunk does to a map.

use std::ops::Range;

use tilepath::{
    Collision, FlowField, GridShape, Heuristic, Link, LinkKind, MovementRange, NavGrid, NavPos,
    Role, RouteOutcome, Search, SearchOptions, Tile,
};

const OPTIMAL: SearchOptions = SearchOptions::optimal();

fn at(x: i32, y: i32) -> NavPos {
    NavPos::new(x, y)
}

fn open(side: u32) -> NavGrid {
    NavGrid::new(side, side).unwrap()
}

fn bounds(grid: &NavGrid) -> (Range<i32>, Range<i32>) {
    (grid.floors()[0].columns(), grid.floors()[0].rows())
}

/// A chunk with a named room, an override and a portal.
fn furnished() -> NavGrid {
    let mut chunk = open(4);
    let room = Tile::new("room").with_role(Role::Room);
    chunk.define_tile('r', room).unwrap();
    chunk.set_tile(at(1, 1), 1, Some('r')).unwrap();
    chunk.add_name("Hut", at(1, 1)).unwrap();
    chunk.set_weight(at(2, 2), 7.0).unwrap();
    let portal = Link::new("Well", LinkKind::Portal, [at(0, 0), at(3, 3)]);
    chunk.add_link(portal).unwrap();
    chunk
}

#[test]
fn a_chunk_to_the_west_shifts_nothing_and_makes_its_targets_reachable() {
    let (mut grid, target) = (open(8), at(-6, -3));
    let mut search = Search::new(at(0, 0), at(7, 5), &SearchOptions::default());
    assert!(search.advance(&grid, 2).is_none());
    let outcome = grid.find_route(at(7, 5), target, &OPTIMAL).outcome();
    assert_eq!(outcome, RouteOutcome::OutOfBounds);

    let revision = grid.revision();
    grid.insert_chunk(at(-8, -4), &open(8)).unwrap();
    assert!(grid.opened_since(revision));
    assert_eq!(grid.changed_since(revision).unwrap().count(), 64);
    assert_eq!(search.finish(&grid).tiles().last(), Some(&at(7, 5)));
    let route = grid.find_route(at(7, 5), target, &OPTIMAL);
    assert_eq!(route.tiles().last(), Some(&target));
    assert!(route.link_steps().is_empty());

    grid.set_blocked(target, true).unwrap();
    grid.set_tile(at(3, -4), 0, Some('.')).unwrap();
    assert!(!grid.is_walkable(target) && grid.is_walkable(at(3, -4)));
    assert_eq!(
        grid.set_weight(at(-9, 0), 2.0).unwrap_err().to_string(),
        "(-9, 0, 0) is off the map: floor 0 is 16×12 and starts at (-8, -4)"
    );
}

#[test]
fn a_floor_shrinks_to_what_is_left_and_an_emptied_one_moves_to_the_next_chunk() {
    let mut grid = open(4);
    let mut blank = NavGrid::default();
    blank.add_floor("", 4, 4).unwrap();
    grid.insert_chunk(at(4, 4), &blank).unwrap();
    grid.insert_chunk(at(-4, 0), &open(4)).unwrap();
    grid.remove_chunk(at(0, 0), 4, 4).unwrap();
    assert_eq!(bounds(&grid), (-4..8, 0..8));
    grid.remove_chunk(at(-4, 0), 4, 4).unwrap();
    assert_eq!(bounds(&grid), (4..8, 4..8));
    grid.resize_floor(0, 6, 2).unwrap();
    assert_eq!(bounds(&grid), (4..10, 4..6));

    grid.remove_chunk(at(i32::MIN, i32::MIN), u32::MAX, u32::MAX)
        .unwrap();
    assert_eq!(bounds(&grid), (4..5, 4..5));
    grid.insert_chunk(at(-1_000_000, 5_000_000), &open(4))
        .unwrap();
    assert_eq!(bounds(&grid), (-1_000_000..-999_996, 5_000_000..5_000_004));
}

#[test]
fn a_chunk_brings_its_names_links_and_overrides_and_takes_them_away() {
    let mut grid = NavGrid::default();
    grid.insert_chunk(at(0, 0), &furnished()).unwrap();
    assert_eq!(grid, furnished());
    grid.insert_chunk(at(-4, 0), &furnished()).unwrap();
    let names: Vec<_> = grid.links().iter().map(Link::name).collect();
    assert_eq!(names, ["Well", "Well at (-4, 0, 0)"]);
    assert_eq!(grid.links()[1].stops(), [at(-4, 0), at(-1, 3)]);
    let hut = grid.destination("Hut at (-4, 0, 0)").unwrap();
    assert_eq!((hut.pos(), grid.weight(at(-2, 2))), (at(-3, 1), Some(7.0)));

    let across = Link::new("Across", LinkKind::Portal, [at(-2, 0), at(2, 0)]);
    grid.add_link(across).unwrap();
    grid.remove_chunk(at(-4, 0), 4, 4).unwrap();
    assert_eq!(grid, furnished());
    assert_eq!(grid.destinations().len(), 1);
}

#[test]
fn an_obstacle_outlasts_the_chunk_under_it() {
    let (mut grid, mut chunk) = (open(4), open(40));
    chunk.add_obstacle([at(0, 0)]);
    let cart = grid.add_obstacle([at(-5, 1)]);
    for _ in 0..2 {
        grid.insert_chunk(at(-40, 0), &chunk).unwrap();
        assert!(!grid.is_walkable(at(-5, 1)) && grid.is_walkable(at(-40, 0)));
        grid.remove_chunk(at(-40, 0), 40, 40).unwrap();
    }
    grid.remove_obstacle(cart).unwrap();
    grid.insert_chunk(at(-40, 0), &chunk).unwrap();
    assert!(grid.is_walkable(at(-5, 1)));
}

#[test]
fn a_symbol_that_means_something_else_keeps_its_meaning_and_is_added_once() {
    let (mut grid, mut lake) = (open(2), open(2));
    let water = Tile::new("water").with_collision(Collision::Block);
    lake.define_tile('.', water.clone()).unwrap();
    for x in [2, 4, 6] {
        grid.insert_chunk(at(x, 0), &lake).unwrap();
    }
    assert!(grid.is_walkable(at(1, 0)) && !grid.is_walkable(at(2, 0)));
    let symbol = grid.symbol_at(at(7, 1), 0).unwrap();
    assert_eq!((grid.tile(symbol), grid.tiles().count()), (Some(&water), 2));
}

#[test]
fn tiles_that_left_with_their_chunks_are_forgotten() {
    let mut grid = open(2);
    let mut field = FlowField::new([at(1, 1)], &OPTIMAL.with_keys(["1999", "1998"]));
    for number in 0..2000 {
        let mut chunk = open(2);
        let gate = Tile::new("gate").with_key(number.to_string());
        chunk.define_tile('.', gate).unwrap();
        grid.insert_chunk(at(2 + number % 2 * 2, 0), &chunk)
            .unwrap();
        field.advance(&grid, u32::MAX);
        assert_eq!(
            grid.key(at(2 + number % 2 * 2, 0)),
            Some(&*number.to_string())
        );
        assert!(grid.tiles().count() < 600);
    }
    let route = field.route_from(&grid, at(5, 1)).unwrap();
    assert_eq!(route.total_weight(), 4.0);
}

#[test]
fn a_chunk_that_does_not_suit_is_refused_and_changes_nothing() {
    let (mut grid, mut hexes) = (furnished(), open(2));
    hexes.set_shape(GridShape::HexRows).unwrap();
    let revision = grid.revision();
    for (corner, chunk, cause) in [
        (at(0, 0), &NavGrid::default(), "the chunk has no floors"),
        (
            at(0, 0),
            &hexes,
            "the chunk is HexRows, but the map is Square",
        ),
        (at(0, 0).on_floor(2), &open(2), "there is no floor 2"),
        (
            at(-20_000, 0),
            &open(2),
            "too many cells along a side: 20004",
        ),
        (at(16_000, 16_000), &open(2), "too many cells: "),
        (
            at(i32::MAX, i32::MIN),
            &open(2),
            "too many cells from (0, 0)",
        ),
    ] {
        let error = grid.insert_chunk(corner, chunk).unwrap_err().to_string();
        assert!(error.starts_with(cause), "{error}");
    }
    assert!(grid.remove_chunk(at(0, 0).on_floor(1), 1, 1).is_err());
    grid.remove_chunk(at(i32::MAX, 0), 9, 9).unwrap();
    grid.remove_chunk(at(0, 0), 0, 9).unwrap();
    assert_eq!((grid.revision(), grid), (revision, furnished()));
}

#[test]
fn queries_lose_no_work_to_chunks_that_come_and_go_elsewhere() {
    let mut home = open(32);
    for y in 0..32 {
        for x in (2..30).step_by(2) {
            let is_gap = y == if x % 4 == 0 { 1 } else { 30 };
            home.set_blocked(at(x, y), !is_gap).unwrap();
        }
        home.set_blocked(at(31, y), true).unwrap();
    }
    let (from, to) = (at(0, 0), at(30, 0));
    let mut grid = home.clone();
    let mut chunks = (0..).map(|turn| (at(300 + turn % 7 * 100, -turn % 5 * 40), turn % 2 == 0));
    let mut stream = |grid: &mut NavGrid| {
        let (corner, inserts) = chunks.next().unwrap();
        if inserts {
            grid.insert_chunk(corner, &open(16)).unwrap();
        } else {
            grid.remove_chunk(at(300, -500), 2000, 2000).unwrap();
        }
    };
    for options in [OPTIMAL, OPTIMAL.with_heuristic(Heuristic::Diagonal)] {
        let mut search = Search::new(from, to, &options);
        while search.advance(&grid, 10).is_none() {
            stream(&mut grid);
        }
        let (route, alone) = (search.finish(&grid), home.find_route(from, to, &options));
        assert_eq!(route.total_weight(), alone.total_weight());
        assert!(route.steps() <= alone.steps() + 5 && alone.steps() > 20);
    }
    let mut range = MovementRange::new(from, 200.0, &OPTIMAL);
    while !range.advance(&grid, 10) {
        stream(&mut grid);
    }
    assert_eq!(range.steps() as usize, range.cells().count());

    let mut field = FlowField::new([to], &OPTIMAL);
    field.advance(&grid, u32::MAX);
    let whole = field.steps();
    grid.insert_chunk(at(-900, -90), &open(1)).unwrap();
    assert!(field.advance(&grid, whole / 10));
    assert!(field.route_from(&grid, from).unwrap().found());
}
