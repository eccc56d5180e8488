//! Maps up to the limits are read, and those past them are refused.

use tilepath::NavGrid;

use crate::at;

fn file(floors: &str) -> String {
    format!("(version: 1, tiles: {{'.': ()}}, floors: [{floors}])")
}

fn layer(width: usize, height: usize) -> String {
    format!(
        "[{}],",
        format!("\"{}\",", ".".repeat(width)).repeat(height)
    )
}

fn floor(layers: &str) -> String {
    format!("(layers: [{layers}]),")
}

fn refusal(text: &str) -> String {
    NavGrid::from_ron(text).unwrap_err().cause().to_owned()
}

#[test]
fn a_map_of_4096_by_4096_is_read_and_written() {
    let grid = NavGrid::from_ron(&file(&floor(&layer(4096, 4096)))).unwrap();
    assert!(grid.is_walkable(at(4095, 4095, 0)));
    assert_eq!(grid.to_ron().matches(&".".repeat(4096)).count(), 4096);
}

#[test]
fn each_limit_is_the_last_count_that_is_read() {
    let cases: [(&dyn Fn(usize) -> String, _, _); 4] = [
        (&|n| floor(&layer(n, 1)), 16_384, "cells along a side"),
        (&|n| floor(&layer(1, n)), 16_384, "rows"),
        (&|n| floor(&layer(1, 1).repeat(n)), 64, "layers"),
        (&|n| floor(&layer(1, 1)).repeat(n), 4096, "floors"),
    ];
    for (floors, limit, what) in cases {
        NavGrid::from_ron(&file(&floors(limit))).unwrap();
        let cause = refusal(&file(&floors(limit + 1)));
        assert!(cause.starts_with(&format!("too many {what}:")), "{cause}");
        assert!(cause.ends_with(&format!("the limit is {limit}")), "{cause}");
    }
}

#[test]
fn the_tiles_are_limited() {
    let text = |count| {
        let tiles: String = ('\u{20000}'..)
            .take(count)
            .map(|c| format!("'{c}': (),"))
            .collect();
        format!("(version: 1, tiles: {{{tiles}}}, floors: [])")
    };
    assert_eq!(
        NavGrid::from_ron(&text(60_000)).unwrap().tiles().count(),
        60_000
    );
    assert_eq!(refusal(&text(60_001)), "too many tiles: the limit is 60000");
}

#[test]
fn a_small_file_that_would_need_a_vast_map_is_refused() {
    let floors = floor(&layer(16_384, 1)) + &floor(&layer(1, 16_384));
    assert!(refusal(&file(&floors)).starts_with("too many cells:"));
}

#[test]
fn plain_text_has_the_same_limits() {
    NavGrid::from_ascii(&".".repeat(16_384)).unwrap();
    for text in [".".repeat(16_385), ".\n".repeat(16_385)] {
        let error = NavGrid::from_ascii(&text).unwrap_err();
        assert!(
            error.cause().ends_with("16385, and the limit is 16384"),
            "{error}"
        );
    }
}

#[test]
fn endless_nesting_does_not_overflow_the_stack() {
    for start in [
        "",
        "(unknown: ",
        "(version: 1, floors: ",
        "(tiles: {'.': (role: ",
    ] {
        for opening in ["(", "[", "{", "Some(", "(a:", "/*"] {
            let text = start.to_owned() + &opening.repeat(100_000);
            assert!(NavGrid::from_ron(&text).is_err(), "{start}{opening}");
        }
    }
}
