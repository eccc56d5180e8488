//! `tilepath crowd`.

use std::collections::HashSet;

use serde_json::{Value, json};

use crate::{Folder, Run};

/// Runs the command on a map, with its rows split by `/`, and trips of `[x, y, x, y]` from the top left.
fn run(rows: &str, trips: &[[u32; 4]], flags: &str) -> Run {
    let rows: Vec<_> = rows.split('/').collect();
    let (width, height) = (rows[0].len(), rows.len());
    let map = format!(
        "type octile\nheight {height}\nwidth {width}\nmap\n{}",
        rows.join("\n")
    );
    let row = |[a, b, c, d]: &[u32; 4]| format!("0 a.map {width} {height} {a} {b} {c} {d} 0.0\n");
    let scenario = format!("version 1\n{}", trips.iter().map(row).collect::<String>());
    Folder::new()
        .with("a.map", map)
        .with("a.scen", scenario)
        .run(&format!("crowd a.map a.scen {flags}"))
}

fn report(run: &Run) -> Value {
    serde_json::from_str(&run.out).unwrap()
}

#[test]
fn paths_count_from_the_bottom_left_and_all_last_the_makespan() {
    let trips = [[0, 0, 2, 0], [0, 1, 0, 1], [1, 1, 2, 1], [2, 1, 1, 1]];
    let run = run(".../...", &trips, "--agents 3 --json");
    assert_eq!((run.status, &*run.err), (0, ""));
    let expected = json!({
        "solved": true,
        "sum_of_costs": 3,
        "lower_bound": 3,
        "makespan": 2,
        "paths": [
            [[0, 1, 0], [1, 1, 0], [2, 1, 0]],
            [[0, 0, 0], [0, 0, 0], [0, 0, 0]],
            [[1, 0, 0], [2, 0, 0], [2, 0, 0]],
        ],
    });
    assert_eq!(report(&run), expected);
}

#[test]
fn agents_pass_at_a_niche_by_legal_moves_and_the_costs_are_those_of_the_paths() {
    let trips = [[0, 1, 6, 1], [1, 1, 5, 1], [6, 1, 0, 1], [5, 1, 1, 1]];
    let run = run("@@@.@@@/.......", &trips, "--agents 4 --json");
    assert_eq!((run.status, &*run.err), (0, ""));
    let report = report(&run);
    let paths: Vec<Vec<[i32; 3]>> = serde_json::from_value(report["paths"].clone()).unwrap();
    assert_eq!(report["makespan"], paths[0].len() - 1);
    for step in 1..paths[0].len() {
        let moves = || paths.iter().map(|path| (path[step - 1], path[step]));
        assert_eq!(moves().map(|(_, to)| to).collect::<HashSet<_>>().len(), 4);
        for (from, to) in moves().filter(|(from, to)| from != to) {
            assert_eq!((from[0] - to[0]).abs() + (from[1] - to[1]).abs(), 1);
            assert!(to[1] == 0 || to[0] == 3, "{to:?} is a wall");
            assert!(!moves().any(|other| other == (to, from)), "two swap");
        }
    }
    let cost = |(path, trip): (&Vec<[i32; 3]>, [u32; 4])| {
        let away = path.iter().rposition(|&at| at != [trip[2] as i32, 0, 0]);
        away.unwrap() + 1
    };
    let costs: usize = paths.iter().zip(trips).map(cost).sum();
    assert_eq!(report["sum_of_costs"], costs);
    assert_eq!(report["lower_bound"], 20);
}

#[test]
fn the_summary_is_one_line() {
    let run = run("...", &[[0, 0, 2, 0]], "--agents 1");
    assert_eq!(
        run.out,
        "Solved: 1 of 1 agent on their goals after 2 steps; sum of costs 2, lower bound 2\n"
    );
}

#[test]
fn each_agent_that_is_not_on_its_goal_gets_a_line_with_the_cause() {
    for (map, second, flags, cause) in [
        ("....", [3, 0, 0, 0], "", "no way through"),
        ("....", [3, 0, 2, 0], "", "another agent has"),
        ("...@.", [4, 0, 0, 0], "", "line 3: the map has no route"),
        ("..../....", [0, 1, 3, 1], "--max-steps 2", "--max-steps"),
    ] {
        let flags = format!("--agents 2 --json {flags}");
        let run = run(map, &[[0, 0, 2, 0], second], &flags);
        assert!(run.status == 1 && run.err.contains(cause), "{run:?}");
        assert_eq!(report(&run)["solved"], false);
        assert_eq!(report(&run)["lower_bound"].is_null(), map.contains('@'));
    }
}

#[test]
fn rows_that_cannot_be_agents_are_refused() {
    for (second, agents, message) in [
        (
            [1, 0, 0, 0],
            3,
            "--agents is 3, but the scenario has 2 rows",
        ),
        ([1, 0, 0, 0], 0, "--agents"),
        ([0, 0, 2, 0], 2, "line 3: line 2 has the same start"),
        ([3, 0, 2, 0], 2, "line 3: the start is a blocked cell"),
        ([2, 0, 3, 0], 2, "line 3: the goal is a blocked cell"),
    ] {
        run(
            "...@",
            &[[0, 0, 1, 0], second],
            &format!("--agents {agents}"),
        )
        .assert_refused(message);
    }
}
