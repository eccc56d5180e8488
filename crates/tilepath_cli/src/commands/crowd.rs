//! `tilepath crowd`.

use std::collections::HashMap;
use std::num::NonZeroUsize;
use std::path::PathBuf;

use serde::Serialize;
use tilepath::{Crowd, CrowdAgent, CrowdAgentId, CrowdState, NavGrid, NavPos, SearchOptions};

use super::{Status, coordinates, counted, read_scenario};
use crate::console::Console;
use crate::files::{FileError, MapArgs, Query};

#[derive(clap::Args)]
pub struct Args {
    /// A *.map, *.nav.ron or *.txt file
    map: PathBuf,
    /// A Moving AI *.scen file of version 1. Its lengths are ignored
    scen: PathBuf,
    /// Takes the first N rows as the agents
    #[arg(long, value_name = "N")]
    agents: NonZeroUsize,
    /// Prints one JSON object, with every agent's path
    #[arg(long)]
    json: bool,
    /// Stops after this many steps, if the agents have not come to rest
    #[arg(long, value_name = "N", default_value_t = 50_000)]
    max_steps: usize,
    #[command(flatten)]
    reader: MapArgs,
}

#[derive(Serialize)]
struct Report {
    solved: bool,
    sum_of_costs: usize,
    /// `None` if the map has no route for some agent.
    lower_bound: Option<usize>,
    makespan: usize,
    paths: Vec<Vec<(i32, i32, u16)>>,
}

pub fn run(args: &Args, console: &mut Console) -> Result<Status, FileError> {
    let (grid, rows) = read_scenario(&args.reader, &args.map, &args.scen, console)?;
    let trips = agents(&grid, &rows, args.agents.get());
    let trips = trips.map_err(|cause| FileError::new(&args.scen, cause))?;

    let options = SearchOptions::optimal().with_diagonals(false);
    let mut crowd = Crowd::new();
    let add = |trip: &Query| {
        let id = crowd.add(CrowdAgent::new(options.clone()), trip.from);
        crowd.send(id, trip.to);
        id
    };
    let ids: Vec<_> = trips.iter().map(add).collect();
    let paths = walk(&grid, &mut crowd, &ids, args.max_steps);

    let mut arrived = 0;
    for ((trip, path), &id) in trips.iter().zip(&paths).zip(&ids) {
        if path.last() == Some(&trip.to) {
            arrived += 1;
        } else {
            let (file, cause) = (args.scen.display(), cause(crowd.state(id), trips));
            console.warn(format_args!("{file}: line {}: {cause}", trip.line));
        }
    }
    let steps_alone = |trip: &Query| {
        let route = grid.find_route(trip.from, trip.to, &options);
        route.found().then(|| route.tiles().len() - 1)
    };
    let costs = || paths.iter().map(|path| path.len() - 1);
    let makespan = costs().max().unwrap_or(0);
    let padded = |path: &Vec<NavPos>| {
        let at = |step: usize| coordinates(path[step.min(path.len() - 1)]);
        (0..=makespan).map(at).collect()
    };
    let report = Report {
        solved: arrived == trips.len(),
        sum_of_costs: costs().sum(),
        lower_bound: trips.iter().map(steps_alone).sum(),
        makespan,
        paths: paths.iter().map(padded).collect(),
    };
    if args.json {
        console.say(serde_json::to_string(&report).expect("a report is plain numbers"));
    } else {
        console.say(summary(&report, arrived));
    }
    Ok(Status::of(report.solved))
}

/// The first rows, if they can all be agents.
fn agents<'a>(grid: &NavGrid, rows: &'a [Query], count: usize) -> Result<&'a [Query], String> {
    let too_few = || {
        let rows = counted(rows.len(), "row");
        format!("--agents is {count}, but the scenario has {rows}")
    };
    let trips = rows.get(..count).ok_or_else(too_few)?;
    let mut starts = HashMap::new();
    for &Query { line, from, to, .. } in trips {
        for (end, tile) in [("start", from), ("goal", to)] {
            if !grid.is_walkable(tile) {
                return Err(format!("line {line}: the {end} is a blocked cell"));
            }
        }
        if let Some(first) = starts.insert(from, line) {
            return Err(format!("line {line}: line {first} has the same start"));
        }
    }
    Ok(trips)
}

/// Each agent's position at every step, up to its last move.
fn walk(
    grid: &NavGrid,
    crowd: &mut Crowd,
    ids: &[CrowdAgentId],
    max_steps: usize,
) -> Vec<Vec<NavPos>> {
    let start = |&id| Vec::from_iter(crowd.position(id));
    let mut paths: Vec<_> = ids.iter().map(start).collect();
    for step in 1..=max_steps {
        if crowd.is_settled() {
            break;
        }
        crowd.step(grid);
        for (path, &id) in paths.iter_mut().zip(ids) {
            let last = path[path.len() - 1];
            if let Some(now) = crowd.position(id).filter(|&now| now != last) {
                path.resize(step, last);
                path.push(now);
            }
        }
    }
    paths
}

/// Why an agent is not on its goal.
fn cause(state: Option<CrowdState>, trips: &[Query]) -> String {
    match state {
        Some(CrowdState::Blocked { by }) => {
            let line = trips[by.index()].line;
            format!("this agent has no way through: the agent on line {line} blocks it")
        }
        Some(CrowdState::NoRoute) => "the map has no route to this agent's goal".to_owned(),
        Some(CrowdState::ArrivedNearby) => "another agent has this agent's goal".to_owned(),
        _ => "this agent had not arrived when --max-steps was reached".to_owned(),
    }
}

fn summary(report: &Report, arrived: usize) -> String {
    let verdict = if report.solved {
        "Solved"
    } else {
        "Not solved"
    };
    let bound = report
        .lower_bound
        .map_or_else(String::new, |bound| format!(", lower bound {bound}"));
    format!(
        "{verdict}: {arrived} of {} on their goals after {}; sum of costs {}{bound}",
        counted(report.paths.len(), "agent"),
        counted(report.makespan, "step"),
        report.sum_of_costs,
    )
}
