//! Maps of version 2: edges, and floors that do not start at 0,0.

use crate::{Folder, Run};

const FLAT: &str = r#"(
    version: 2,
    tiles: {
        'r': (role: Room),
        'v': (role: Room, sides: [(side: South, kind: OneWay)]),
    },
    floors: [(origin: (-2, -1), layers: [["vrr", "rrr"]])],
    edges: [
        (from: (-1, 0, 0), to: (-1, -1, 0), kind: Wall),
        (from: (0, 0, 0), to: (0, -1, 0), kind: Open, key: "brass"),
    ],
    rooms: [(name: "Loft", at: (0, 0, 0)), (name: "Cellar", at: (0, -1, 0))],
)"#;

fn run(map: &str, args: &str) -> Run {
    let scenario = "version 1\n0 flat 3 2 2 0 2 1 5";
    Folder::new()
        .with("flat.nav.ron", map)
        .with("flat.scen", scenario)
        .run(args)
}

#[test]
fn edges_are_drawn_between_the_cells() {
    let run = run(FLAT, "route flat.nav.ron --from 0,0 --to 0,-1");
    let drawing = "Floor 0, x -2 to 0, y -1 to 0\n* * S\nv - +\n* * G\n\nFound";
    assert!(run.out.starts_with(drawing), "{run:?}");
}

#[test]
fn a_position_off_a_moved_floor_is_refused_with_its_bounds() {
    run(FLAT, "route flat.nav.ron --from 0,0 --to 1,0").assert_refused("floor 0 is 3×2 from -2,-1");
}

#[test]
fn a_scenario_counts_from_the_corner_of_the_floor() {
    let run = run(FLAT, "scen flat.nav.ron flat.scen");
    assert!(run.out.starts_with("1 row: 1 matched"), "{run:?}");
}

#[test]
fn a_locked_edge_is_no_mistake_and_a_ledge_with_no_way_back_is() {
    let locked = run(FLAT, "check flat.nav.ron");
    assert_eq!((locked.status, &*locked.err), (0, ""));
    let trap = run(
        &FLAT.replace("Open, key: \"brass\"", "Wall"),
        "check flat.nav.ron",
    );
    assert_eq!(trap.status, 1);
    assert!(trap.err.contains("has no way back to \"Loft\""), "{trap:?}");
}
