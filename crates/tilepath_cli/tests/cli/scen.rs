//! `tilepath scen`.

use crate::{Folder, Run, YARD_SCEN};

fn run(scenario: &str) -> Run {
    Folder::new()
        .with("new.scen", scenario)
        .run("scen yard.map new.scen")
}

#[test]
fn every_length_matches_prepared_or_not() {
    for flag in ["", "--prepare"] {
        let run = Folder::new().run(&format!("scen yard.map yard.map.scen {flag}"));
        assert_eq!((run.status, &*run.err), (0, ""));
        assert!(
            run.out.contains("yard.map.scen: line 7: skipped"),
            "{run:?}"
        );
        assert!(
            run.out
                .contains("10 rows: 9 matched, 0 mismatched, 1 skipped"),
            "{run:?}"
        );
        assert_eq!(run.out.contains("Prepared in"), !flag.is_empty());
    }
}

#[test]
fn every_takes_a_sample() {
    let run = Folder::new().run("scen yard.map yard.map.scen --every 3");
    assert!(run.out.starts_with("4 rows: 4 matched"), "{run:?}");
    Folder::new()
        .run("scen yard.map yard.map.scen --every 0")
        .assert_refused("--every");
}

#[test]
fn rounding_is_forgiven_and_no_more() {
    let status = |length| run(&format!("version 1\n0 yard.map 10 6 8 4 9 5 {length}")).status;
    assert_eq!(["1.40", "1.41", "1.42", "1.43"].map(status), [1, 0, 0, 1]);
}

#[test]
fn a_mismatch_names_its_line_and_both_lengths() {
    let run = run(&format!(
        "{YARD_SCEN}0 m 10 6 0 0 3 0 4\n0 m 10 6 0 0 9 5 12\n"
    ));
    assert_eq!(run.status, 1);
    for expected in [
        "new.scen: line 12: mismatch: expected 4, but found 3.000 (--from 0,5 --to 3,5)",
        "new.scen: line 13: mismatch: expected 12, but no route leads to the target",
        "12 rows: 9 matched, 2 mismatched, 1 skipped",
    ] {
        assert!(run.out.contains(expected), "{run:?}");
    }
}

#[test]
fn a_length_of_0_matches_a_target_that_is_cut_off_and_no_other() {
    let (cut_off, joined) = ("0 m 10 6 0 0 9 5 0\n", "0 m 10 6 0 0 3 0 0\n");
    for (scenario, status, totals) in [
        (format!("{YARD_SCEN}{cut_off}"), 0, "10 matched, 0 mis"),
        (format!("version 1\n{cut_off}"), 0, "1 matched, 0 mis"),
        (format!("{YARD_SCEN}{joined}"), 1, "9 matched, 1 mis"),
    ] {
        let run = run(&scenario);
        assert!(run.status == status && run.out.contains(totals), "{run:?}");
    }
}

#[test]
fn a_run_that_compares_nothing_does_not_pass() {
    assert_eq!(run("version 1\n0 m 10 6 1 1 0 0 1").status, 1);
}

#[test]
fn lengths_that_are_placeholders_are_called_so() {
    for length in ["0.0", "1"] {
        let run = run(&format!(
            "version 1\n0 m 10 6 0 0 3 0 {length}\n0 m 10 6 0 0 0 2 {length}"
        ));
        assert_eq!((run.status, &*run.out), (1, ""));
        assert!(run.err.contains("which is a placeholder"), "{run:?}");
    }
    let alike = run("version 1\n0 m 10 6 0 0 3 0 3\n0 m 10 6 0 0 0 3 3");
    assert_eq!((alike.status, &*alike.err), (0, ""));
}

#[test]
fn the_map_column_may_hold_any_path() {
    assert_eq!(
        run("Version 1.0\n0 my maps//the yard.map 10 6 0 0 3 0 3").status,
        0
    );
}

#[test]
fn a_mistake_is_named_with_its_place() {
    for (scenario, message) in [
        ("", "line 1, column 1: the file is empty"),
        ("version 1\n", "line 1, column 10: the scenario has no rows"),
        (
            "version 2\nheight 6",
            "line 1, column 9: this scenario is version 2",
        ),
        (
            "0 m 10 6 0 0 3 0 3",
            "line 1, column 1: expected `version 1`",
        ),
        (
            "version 1\n0 m 10 6 0 0 3 0",
            "line 2, column 1: expected the 9 fields",
        ),
        (
            "version 1\n0 m 9 6 0 0 3 0 3",
            "line 2, column 5: this row is for a map of 9×6, but the map is 10×6",
        ),
        (
            "version 1\n0 m 10 6 0 6 3 0 3",
            "line 2, column 12: expected a y from 0 to 5, but found \"6\"",
        ),
        (
            "version 1\n0 m 10 6 0 0 -3 0 3",
            "line 2, column 14: expected an x from 0 to 9",
        ),
        (
            "version 1\n0 m 10 6 0 0 3 0 3,0",
            "line 2, column 18: expected a length",
        ),
        (
            "version 1\n0 m 10 6 0 0 3 0 NaN",
            "line 2, column 18: expected a length",
        ),
    ] {
        run(scenario).assert_refused(&format!("error: new.scen: {message}"));
    }
}
