//! Memory follows the cells that exist, however a map grows.
//!
//! On Linux the tests run under a cap on address space, because in a browser reserved memory is real.
#![cfg(feature = "ron")]

use tilepath::{GridShape, MapError, NavGrid, NavPos, SearchOptions};

/// Runs the current test again, in a process that has 500 MB of address space.
#[cfg(target_os = "linux")]
fn capped(test: impl FnOnce()) {
    const IS_CAPPED: &str = "TILEPATH_IS_CAPPED";
    if std::env::var_os(IS_CAPPED).is_some() {
        return test();
    }
    let output = std::process::Command::new("sh")
        .args(["-c", r#"ulimit -v 500000 && exec "$@""#, "sh"])
        .arg(std::env::current_exe().unwrap())
        .args(["--exact", std::thread::current().name().unwrap()])
        .env(IS_CAPPED, "1")
        // glibc would reserve 64 MB for the test's thread alone.
        .env("MALLOC_ARENA_MAX", "1")
        .output()
        .unwrap();
    let [out, err] = [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes));
    assert!(out.contains("ok. 1 passed"), "{out}{err}");
}

#[cfg(not(target_os = "linux"))]
fn capped(test: impl FnOnce()) {
    test();
}

fn at(x: i32, y: i32) -> NavPos {
    NavPos::new(x, y)
}

fn open(width: u32, height: u32) -> NavGrid {
    NavGrid::new(width, height).unwrap()
}

/// A file with floors of these sizes.
fn file(sizes: impl IntoIterator<Item = (usize, usize)>) -> String {
    let floor = |(width, height)| {
        let rows = format!("\"{}\",", ".".repeat(width)).repeat(height);
        format!("(layers: [[{rows}]]),")
    };
    let floors: String = sizes.into_iter().map(floor).collect();
    format!("(version: 1, tiles: {{'.': ()}}, floors: [{floors}])")
}

#[track_caller]
fn assert_refused<T>(grid: &mut NavGrid, edit: impl FnOnce(&mut NavGrid) -> Result<T, MapError>) {
    let state = |grid: &NavGrid| (grid.revision(), format!("{grid:?}"), grid.tiles().count());
    let before = state(grid);
    let error = edit(grid).map(drop).unwrap_err().to_string();
    assert!(
        error.starts_with("too many empty cells between distant chunks or beside narrow floors: ")
            && error.ends_with("the limit is 10000000"),
        "{error}"
    );
    assert_eq!(state(grid), before);
}

#[track_caller]
fn assert_joined(grid: &NavGrid, from: NavPos, to: NavPos) {
    assert!(grid.find_route(from, to, &SearchOptions::optimal()).found());
}

#[test]
fn a_chunk_that_leaves_a_vast_gap_is_refused() {
    capped(|| {
        let (mut grid, chunk) = (open(16, 16), open(16, 16));
        for corner in [at(4000, 4000), at(-4000, 4000), at(16_000, -700)] {
            assert_refused(&mut grid, |grid| grid.insert_chunk(corner, &chunk));
        }
        assert_eq!(grid, chunk);
    });
}

#[test]
fn gaps_on_one_floor_earn_no_room_for_another() {
    capped(|| {
        let (mut grid, chunk) = (open(16, 16), open(16, 16));
        grid.insert_chunk(at(16_000, 100), &chunk).unwrap();
        grid.insert_chunk(at(0, 0).on_floor(1), &chunk).unwrap();
        let far = at(0, 4000).on_floor(1);
        assert_refused(&mut grid, |grid| grid.insert_chunk(far, &chunk));
        assert_refused(&mut grid, |grid| grid.add_floor("", 16, 4000));
        assert_refused(&mut grid, |grid| grid.resize_floor(1, 16, 4000));
    });
}

#[test]
fn ragged_floors_are_refused_however_they_come() {
    capped(|| {
        let error = NavGrid::from_ron(&file([(12_000, 1), (1, 9000)])).unwrap_err();
        assert!(error.cause().starts_with("too many empty cells"), "{error}");

        let mut grid = open(12_000, 1);
        assert_refused(&mut grid, |grid| grid.add_floor("", 1, 9000));
        let (upstairs, column) = (at(0, 0).on_floor(1), open(1, 9000));
        assert_refused(&mut grid, |grid| grid.insert_chunk(upstairs, &column));
        grid.add_floor("", 1, 1).unwrap();
        assert_refused(&mut grid, |grid| grid.resize_floor(1, 1, 9000));
    });
}

#[test]
fn two_players_walk_3000_cells_apart_and_are_stopped_before_4000() {
    capped(|| {
        let (mut grid, chunk) = (open(16, 16), open(16, 16));
        let mut last = None;
        for corner in (500..=3000).step_by(500).map(|far| at(far, far)) {
            grid.insert_chunk(corner, &chunk).unwrap();
            if let Some(left) = last.replace(corner) {
                grid.remove_chunk(left, 16, 16).unwrap();
            }
        }
        assert_joined(&grid, at(3000, 3000), at(3015, 3015));
        assert_refused(&mut grid, |grid| grid.insert_chunk(at(3500, 3500), &chunk));

        // The limit is on the area, so a pair in one row may lie much further apart.
        grid.remove_chunk(at(3000, 3000), 16, 16).unwrap();
        grid.insert_chunk(at(16_000, 0), &chunk).unwrap();
    });
}

#[test]
fn a_map_that_has_been_hollowed_out_can_be_edited_but_does_not_grow() {
    capped(|| {
        let (mut grid, chunk) = (open(3300, 3300), open(16, 16));
        grid.remove_chunk(at(16, 0), 3284, 3284).unwrap();
        grid.remove_chunk(at(0, 16), 3284, 3284).unwrap();
        assert_refused(&mut grid, |grid| grid.insert_chunk(at(3300, 0), &chunk));
        grid.insert_chunk(at(16, 0), &chunk).unwrap();
        grid.set_shape(GridShape::HexRows).unwrap();
        assert_joined(&grid, at(0, 0), at(31, 15));
        grid.remove_chunk(at(3284, 3284), 16, 16).unwrap();
        assert_eq!(grid.floors()[0].columns(), 0..32);
    });
}

#[test]
fn a_floor_does_not_shrink_to_a_shape_whose_save_would_be_refused() {
    // This one has no cap, because it holds two maps that are at the limit.
    let mut grid = open(6400, 110);
    grid.add_floor("", 1, 6400).unwrap();
    grid.remove_chunk(at(0, 1), 6400, 109).unwrap();
    let saved = grid.to_ron();
    assert_eq!(NavGrid::from_ron(&saved).unwrap(), grid);
}

#[test]
fn cells_count_whether_they_came_with_a_floor_a_chunk_or_a_tile() {
    capped(|| {
        let far = at(3300, 3300);
        let mut by_floor = NavGrid::default();
        by_floor.add_floor("", 1, 1).unwrap();
        by_floor.resize_floor(0, 500, 500).unwrap();
        let mut by_chunk = NavGrid::default();
        by_chunk.insert_chunk(at(0, 0), &by_floor).unwrap();
        let mut by_tile = open(1, 1);
        by_tile.insert_chunk(at(499, 499), &open(1, 1)).unwrap();
        assert_refused(&mut by_tile, |grid| grid.insert_chunk(far, &open(1, 1)));
        for cell in 0..500 * 500 {
            let pos = at(cell % 500, cell / 500);
            by_tile.set_tile(pos, 0, Some('.')).unwrap();
        }
        for mut grid in [by_floor, by_chunk, by_tile] {
            grid.insert_chunk(far, &open(1, 1)).unwrap();
        }
    });
}

#[test]
fn an_overworld_with_many_interiors_and_a_fortress_open_and_grow() {
    capped(|| {
        let interiors = std::iter::repeat_n((12, 12), 1000);
        let overworld = file([(1024, 1024)].into_iter().chain(interiors));
        for text in [overworld, file([(128, 128); 60])] {
            let mut grid = NavGrid::from_ron(&text).unwrap();
            let last = grid.add_floor("", 12, 12).unwrap() - 1;
            assert_joined(&grid, at(0, 0), at(127, 127));
            assert_joined(&grid, at(0, 0).on_floor(last), at(11, 11).on_floor(last));
        }
    });
}

#[test]
fn a_saved_map_with_chunks_4000_cells_apart_still_opens() {
    capped(|| {
        let row = |cells: String| format!("\"{cells}\",").repeat(16);
        let (chunk, gap) = (".".repeat(16), " ".repeat(4000));
        let rows = row(format!("{gap}{chunk}"))
            + &row(" ".repeat(4016)).repeat(249)
            + &row(format!("{chunk}{gap}"));
        let text = format!("(version: 1, tiles: {{'.': ()}}, floors: [(layers: [[{rows}]])])");
        let mut grid = NavGrid::from_ron(&text).unwrap();
        grid.insert_chunk(at(16, 0), &open(16, 16)).unwrap();
        assert_joined(&grid, at(0, 0), at(31, 15));
    });
}
