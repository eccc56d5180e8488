//! Small files under a cap on address space, because in a browser reserved memory is real.

use std::process::Command;

use crate::{Folder, Run};

/// Runs the command with 500 MB of address space.
fn capped(folder: &Folder, args: &str) -> Run {
    Run::of(
        Command::new("sh")
            .args(["-c", r#"ulimit -v 500000 && exec "$@""#, "sh"])
            .arg(env!("CARGO_BIN_EXE_tilepath"))
            .args(args.split_whitespace())
            .current_dir(folder.path()),
    )
}

/// A map of a floor that is one row over a floor that is one column.
fn ragged_floors(width: usize, height: usize) -> Folder {
    let (row, column) = (".".repeat(width), "\".\",".repeat(height));
    let floors = format!("(layers: [[\"{row}\"]]), (layers: [[{column}]])");
    let file = format!("(version: 1, tiles: {{'.': ()}}, floors: [{floors}])");
    Folder::new().with("a.nav.ron", file)
}

#[test]
fn ragged_floors_past_the_limit_are_refused() {
    capped(&ragged_floors(12_000, 9000), "check a.nav.ron")
        .assert_refused("too many empty cells between distant chunks or beside narrow floors");
}

#[test]
fn ragged_floors_just_within_the_limit_are_searched() {
    let folder = ragged_floors(6300, 6300);
    for args in ["check a.nav.ron", "route a.nav.ron --from 0,0 --to 6299,0"] {
        let run = capped(&folder, args);
        assert_eq!((run.status, &*run.err), (0, ""), "{args}");
    }
}

#[test]
fn one_long_row_over_many_short_ones_is_refused() {
    let text = ".".repeat(12_000) + &"\n.".repeat(9000);
    capped(
        &Folder::new().with("a.txt", text),
        "check a.txt --walkable .",
    )
    .assert_refused("line 1, column 1: too many empty cells beside the rows that are shorter");
}
