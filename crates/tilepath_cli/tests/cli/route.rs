//! `tilepath route`.

use serde_json::{Value, json};

use crate::{Folder, HOUSE, Run};

fn folder() -> Folder {
    Folder::new()
        .with("open.txt", "...\n...\n...")
        .with("gap.txt", "..#..\n.....\n..#..\n.....\n.....")
        .with("split.txt", "..#.")
}

/// The exit status and the one object that is printed.
fn report(args: &str) -> (i32, Value) {
    let run = folder().run(&format!("route {args} --json"));
    (run.status, serde_json::from_str(&run.out).unwrap())
}

fn weight(args: &str) -> f64 {
    let (status, report) = report(args);
    assert_eq!(status, 0, "{report}");
    report["total_weight"].as_f64().unwrap()
}

#[test]
fn json_has_exactly_the_documented_fields() {
    let (status, mut report) = report("house.nav.ron --from 3,2 --to 5,0,1");
    assert!(report["steps"].take().as_u64().unwrap() > 0);
    let expected = json!({
        "found": true,
        "outcome": "found",
        "path": [[3, 2, 0], [4, 2, 0], [4, 0, 1], [5, 0, 1]],
        "total_weight": 12.0,
        "floor_changes": 1,
        "steps": null,
    });
    assert_eq!((status, report), (0, expected));
}

#[test]
fn each_failure_has_its_outcome_and_status() {
    for (args, status, outcome, path) in [
        ("split.txt --from 0,0 --to 3,0", 1, "unreachable", json!([])),
        (
            "split.txt --from 0,0 --to 2,0",
            1,
            "target_blocked",
            json!([]),
        ),
        (
            "split.txt --from 0,0 --to 2,0 --nearest",
            1,
            "partial",
            json!([[0, 0, 0], [1, 0, 0]]),
        ),
        (
            "gap.txt --from 0,0 --to 4,4 --heuristic none --max-steps 2",
            1,
            "gave_up",
            json!([]),
        ),
        (
            "house.nav.ron --from Kitchen --to Bedroom --max-floor-changes 0",
            1,
            "unreachable",
            json!([]),
        ),
        (
            "house.nav.ron --from Kitchen --to 0,0 --no-outside",
            1,
            "target_blocked",
            json!([]),
        ),
        (
            "split.txt --from 0,0 --to 4,0",
            2,
            "out_of_bounds",
            json!([]),
        ),
    ] {
        let (found, report) = report(args);
        assert_eq!(
            (found, &report["outcome"]),
            (status, &json!(outcome)),
            "{args}"
        );
        assert_eq!(
            (&report["found"], &report["path"]),
            (&json!(false), &path),
            "{args}"
        );
    }
}

#[test]
fn options_change_the_route() {
    assert!((weight("open.txt --from 0,0 --to 2,2") - 8f64.sqrt()).abs() < 1e-5);
    assert_eq!(weight("open.txt --from 0,0 --to 2,2 --four-way"), 4.0);
    assert_eq!(weight("gap.txt --from 0,3 --to 3,3 --four-way"), 3.0);
    assert_eq!(
        weight("gap.txt --from 0,3 --to 3,3 --four-way --size 2"),
        9.0
    );
    let upstairs = "house.nav.ron --from Kitchen --to Bedroom";
    assert_eq!(weight(upstairs), 24.0);
    assert_eq!(weight(&format!("{upstairs} --prefer-elevator")), 34.0);
    assert_eq!(weight(&format!("{upstairs} --door-to-door")), 17.0);
    // The stairs stand in the only corridor.
    assert_eq!(report(&format!("{upstairs} --accessible-only")).0, 1);
}

#[test]
fn a_better_heuristic_takes_fewer_steps() {
    let steps = |name| {
        report(&format!("yard.map --from 0,5 --to 9,5 --heuristic {name}")).1["steps"].as_u64()
    };
    assert!(steps("manhattan") < steps("diagonal") && steps("Diagonal") < steps("none"));
}

#[test]
fn a_heuristic_brings_no_cap_with_it() {
    let folder = Folder::new().with("field.txt", format!("{}\n", ".".repeat(100)).repeat(100));
    assert_eq!(
        folder
            .run("route field.txt --from 0,0 --to 99,99 --heuristic none")
            .status,
        0
    );
}

#[test]
fn every_kind_of_map_counts_from_the_bottom_left() {
    assert_eq!(weight("yard.map --from 0,0 --to 6,0"), 6.0);
    assert_eq!(weight("gap.txt --from 0,0 --to 4,0"), 4.0);
    assert_eq!(weight("house.nav.ron --from 0,0 --to 3,0"), 3.0);
}

#[test]
fn the_route_is_drawn_on_each_floor_that_it_crosses() {
    let run = folder().run("route house.nav.ron --from Kitchen --to Bedroom");
    let expected = "\
Floor 0 \"Ground\"
S***>....=
###.###+##
....# #...

Floor 1 \"First\"
G***<....=

Found a route from (0, 2, 0) to (0, 0, 1): total weight 24.00, 10 tiles, 1 floor change (";
    assert!(run.out.starts_with(expected), "{}", run.out);
}

#[test]
fn a_failure_is_drawn_and_explained() {
    let out = |flag| {
        folder()
            .run(&format!("route split.txt --from 0,0 --to 3,0 {flag}"))
            .out
    };
    assert!(out("").starts_with("S.#G\n\nNo route: no route leads to the target"));
    assert!(out("--nearest").starts_with("S*#G\n\nPartial route from (0, 0, 0) to (1, 0, 0)"));
}

#[test]
fn a_large_floor_is_cropped_to_the_route() {
    let folder = Folder::new().with("long.txt", "5".repeat(200));
    let run = folder.run("route long.txt --from 100,0 --to 102,0");
    assert!(
        run.out
            .starts_with("Floor 0, x 97 to 105, y 0 to 0\n555S*G555\n"),
        "{}",
        run.out
    );
}

#[test]
fn a_place_may_be_typed_as_it_is_printed() {
    let folder = folder();
    let places = ["--from", "(4, 0, 1)", "--to", "Stairs (First)"];
    let run = Run::of(folder.command("route house.nav.ron --json").args(places));
    assert!(run.out.contains("\"path\":[[4,0,1]]"), "{run:?}");
}

#[test]
fn a_name_that_looks_like_a_cell_is_still_a_name() {
    let folder = Folder::new().with("numbered.nav.ron", HOUSE.replace("Study", "1,2"));
    let run = folder.run("route numbered.nav.ron --from 1,2 --to 8,0 --json");
    assert!(run.out.contains("\"path\":[[9,0,0],[8,0,0]]"), "{run:?}");
}

#[test]
fn a_bad_argument_is_named() {
    let folder = folder().with(
        "hex.nav.ron",
        HOUSE.replace("version: 1,", "version: 1, shape: HexRows,"),
    );
    for (args, message) in [
        (
            "house.nav.ron --from kitchn --to Study",
            "house.nav.ron: --from: there is no destination named \"kitchn\"; did you mean \"Kitchen\"?",
        ),
        (
            "open.txt --from 0,0 --to Study",
            "this map has none, so write X,Y",
        ),
        (
            "open.txt --from 0.5,0 --to 1,1",
            "--from: \"0.5,0\" is not a cell",
        ),
        (
            "open.txt --from 0,0 --to 1,1,0,0",
            "--to: \"1,1,0,0\" is not a cell",
        ),
        (
            "open.txt --from -1,0 --to 1,1",
            "--from: (-1, 0, 0) is off the map: floor 0 is 3×3",
        ),
        (
            "open.txt --from 0,0 --to 1,1,1",
            "--to: (1, 1, 1) is off the map: it has 1 floor",
        ),
        (
            "open.txt --from 0,0 --to 1,1 --size 0",
            "the size 0 is not between 1 and 16",
        ),
        (
            "hex.nav.ron --from 0,0 --to 1,0 --size 2",
            "has no meaning on a HexRows grid",
        ),
        (
            "house.nav.ron --from Kitchen --to 0,0 --door-to-door",
            "--to: \"0,0\" is not a room",
        ),
        ("open.txt --from 0,0", "--to"),
        (
            "open.txt --from 0,0 --to 1,1 --heuristic euclid",
            "none, manhattan, diagonal",
        ),
    ] {
        folder.run(&format!("route {args}")).assert_refused(message);
    }
}

#[test]
fn the_rules_of_turn_based_games_are_flags() {
    let across = |flags| format!("open.txt --from 0,0 --to 2,2 {flags}");
    assert_eq!(weight(&across("--diagonal-cost 1")), 2.0);
    assert_eq!(
        weight(&across("--diagonal-cost 1 --zone-of-control 1,1")),
        3.0
    );
    assert_eq!(
        weight(&across(
            "--diagonal-cost 1 --extra-cost 1,1=0.5 --extra-cost 2,2=4"
        )),
        6.5
    );
    assert_eq!(
        report(&across(
            "--four-way --pass-through 2,2 --nearest --fewest-turns"
        ))
        .1["total_weight"],
        3.0
    );
    let round_corner = |rule| {
        weight(&format!(
            "gap.txt --from 1,4 --to 3,4 --diagonal-cost 1 --corner-cutting {rule}"
        ))
    };
    assert_eq!(["never", "past-one-wall"].map(round_corner), [4.0, 2.0]);
    for flags in [
        "--diagonal-cost 3",
        "--extra-cost 1,1",
        "--extra-cost 1,1=-1",
        "--zone-of-control 9,9",
    ] {
        assert_eq!(
            folder().run(&format!("route {}", across(flags))).status,
            2,
            "{flags}"
        );
    }
}
