//! `tilepath route`.

use std::path::PathBuf;

use serde::Serialize;
use tilepath::{
    CornerCutting, DestinationKind, Heuristic, NavGrid, NavPos, Route, RouteOutcome, Search,
    SearchOptions,
};

use super::{Status, coordinates, counted, extent};
use crate::console::Console;
use crate::drawing;
use crate::files::{FileError, MapArgs};

const CELL: &str = "X,Y[,FLOOR]";
const PLACE: &str = "X,Y[,FLOOR]|NAME";

#[derive(clap::Args)]
pub struct Args {
    /// A *.nav.ron, *.txt or *.map file
    map: PathBuf,
    /// The start: a cell, counted from 0,0 at the bottom left, or the name of a destination
    #[arg(long, value_name = PLACE, allow_hyphen_values = true)]
    from: String,
    /// The target: a cell, or the name of a destination
    #[arg(long, value_name = PLACE, allow_hyphen_values = true)]
    to: String,
    /// Prints one JSON object in place of the drawing
    #[arg(long)]
    json: bool,
    /// Takes no diagonal steps
    #[arg(long)]
    four_way: bool,
    /// Multiplies the weight of a diagonal step by this, from 1 to 2 [default: √2]
    #[arg(long, value_name = "COST")]
    diagonal_cost: Option<f64>,
    /// Sets when a diagonal step may pass the corner of a wall
    #[arg(long, ignore_case = true, default_value = "never")]
    corner_cutting: CornerRule,
    /// Chooses a route with the fewest turns among the cheapest routes
    #[arg(long)]
    fewest_turns: bool,
    /// Adds a cost to each step into a cell; may be repeated
    #[arg(long, value_name = "X,Y[,FLOOR]=COST", allow_hyphen_values = true, value_parser = cell_and_cost)]
    extra_cost: Vec<(NavPos, f64)>,
    /// Lets the route end on this cell but not pass through it; may be repeated
    #[arg(long, value_name = CELL, allow_hyphen_values = true, value_parser = cell)]
    zone_of_control: Vec<NavPos>,
    /// Lets the route cross this cell but not end on it; may be repeated
    #[arg(long, value_name = CELL, allow_hyphen_values = true, value_parser = cell)]
    pass_through: Vec<NavPos>,
    /// Searches by plain A* with this heuristic [default: the fastest exact search]
    #[arg(long, ignore_case = true)]
    heuristic: Option<HeuristicName>,
    /// Gives up after this many search steps [default: never]
    #[arg(long, value_name = "N")]
    max_steps: Option<u32>,
    /// Goes as near as possible to a target that cannot be reached
    #[arg(long)]
    nearest: bool,
    /// Gives the walker a footprint of N×N cells, whose position is its bottom left cell
    #[arg(long, value_name = "N", default_value_t = 1)]
    size: u32,
    /// Never enters a cell that is not accessible
    #[arg(long)]
    accessible_only: bool,
    /// Never enters an outside cell
    #[arg(long)]
    no_outside: bool,
    /// Takes stairs only if there is no route without stairs
    #[arg(long)]
    prefer_elevator: bool,
    /// Changes floor at most N times
    #[arg(long, value_name = "N")]
    max_floor_changes: Option<u32>,
    /// Goes from any door of one room to any door of another; takes two room names
    #[arg(long)]
    door_to_door: bool,
    #[command(flatten)]
    reader: MapArgs,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum HeuristicName {
    None,
    Manhattan,
    Diagonal,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum CornerRule {
    Never,
    PastOneWall,
    Always,
}

impl Args {
    fn options(&self) -> SearchOptions {
        let options = SearchOptions::optimal()
            .with_diagonals(!self.four_way)
            .with_diagonal_cost(self.diagonal_cost.unwrap_or(std::f64::consts::SQRT_2))
            .with_corner_cutting(match self.corner_cutting {
                CornerRule::Never => CornerCutting::Never,
                CornerRule::PastOneWall => CornerCutting::PastOneWall,
                CornerRule::Always => CornerCutting::Always,
            })
            .with_fewest_turns(self.fewest_turns)
            .with_extra_costs(self.extra_cost.iter().copied())
            .with_zones_of_control(self.zone_of_control.iter().copied())
            .with_pass_through_cells(self.pass_through.iter().copied())
            .with_max_steps(self.max_steps)
            .with_nearest(self.nearest)
            .with_size(self.size)
            .with_accessible_only(self.accessible_only)
            .with_no_outside(self.no_outside)
            .with_prefer_elevator(self.prefer_elevator)
            .with_max_floor_changes(self.max_floor_changes);
        match self.heuristic {
            None => options,
            Some(HeuristicName::None) => options.with_heuristic(Heuristic::None),
            Some(HeuristicName::Manhattan) => options.with_heuristic(Heuristic::Manhattan),
            Some(HeuristicName::Diagonal) => options.with_heuristic(Heuristic::Diagonal),
        }
    }
}

pub fn run(args: &Args, console: &mut Console) -> Result<Status, FileError> {
    let grid = args.reader.read(&args.map, console)?;
    let refuse = |cause| FileError::new(&args.map, cause);
    let options = args.options();
    let misfit = |error: tilepath::MapError| refuse(error.to_string());
    grid.check_options(&options).map_err(misfit)?;

    let mut listed = args
        .extra_cost
        .iter()
        .map(|(cell, _)| cell)
        .chain(&args.zone_of_control)
        .chain(&args.pass_through);
    if let Some(&cell) = listed.find(|&&cell| !grid.contains(cell)) {
        return Err(refuse(off_the_map(&grid, cell)));
    }
    let resolve = if args.door_to_door { room } else { place };
    let end = |flag, text| resolve(&grid, text).map_err(|cause| refuse(format!("{flag}: {cause}")));
    let (from, to) = (end("--from", &args.from)?, end("--to", &args.to)?);
    let search = if args.door_to_door {
        Search::door_to_door(&grid, &args.from, &args.to, &options).map_err(misfit)?
    } else {
        Search::new(from, to, &options)
    };
    let route = search.finish(&grid);

    if args.json {
        console.say(json(&route));
    }
    if route.outcome() == RouteOutcome::OutOfBounds {
        let (flag, pos) = if grid.contains(from) {
            ("--to", to)
        } else {
            ("--from", from)
        };
        return Err(refuse(format!("{flag}: {}", off_the_map(&grid, pos))));
    }
    if !args.json {
        // A route from door to door chooses its own ends.
        let ends = match route.tiles() {
            &[first, .., last] if route.found() => [first, last],
            &[only] if route.found() => [only; 2],
            tiles => [tiles.first().copied().unwrap_or(from), to],
        };
        drawing::draw(&grid, &route, ends, console);
        console.say(summary(&route));
    }
    Ok(Status::of(route.found()))
}

/// A destination's name takes precedence over a position with the same text, because a position can be written in other
/// ways.
fn place(grid: &NavGrid, text: &str) -> Result<NavPos, String> {
    let numeric = |c: char| c.is_ascii_digit() || "+-.,() ".contains(c);
    match grid.destination(text) {
        Ok(destination) => Ok(destination.pos()),
        Err(_) if text.contains(',') && text.chars().all(numeric) => cell(text),
        Err(error) if grid.destinations().is_empty() => Err(format!(
            "{error}; this map has none, so write X,Y or X,Y,FLOOR"
        )),
        Err(error) => Err(error.to_string()),
    }
}

fn cell(text: &str) -> Result<NavPos, String> {
    position(text)
        .ok_or_else(|| format!("{text:?} is not a cell: write X,Y or X,Y,FLOOR in whole numbers"))
}

fn cell_and_cost(text: &str) -> Result<(NavPos, f64), String> {
    let (place, cost) = text
        .split_once('=')
        .ok_or("write a cell, `=` and a cost, such as 3,4=2.5")?;
    Ok((
        cell(place)?,
        cost.trim()
            .parse()
            .map_err(|_| format!("{cost:?} is not a number"))?,
    ))
}

/// Takes `(3, 4, 0)` too, which is how positions are printed.
fn position(text: &str) -> Option<NavPos> {
    let inner = text
        .strip_prefix('(')
        .and_then(|rest| rest.strip_suffix(')'));
    let parts: Vec<_> = inner.unwrap_or(text).split(',').map(str::trim).collect();
    let (x, y, floor) = match parts[..] {
        [x, y] => (x, y, "0"),
        [x, y, floor] => (x, y, floor),
        _ => return None,
    };
    Some(NavPos::new(x.parse().ok()?, y.parse().ok()?).on_floor(floor.parse().ok()?))
}

fn room(grid: &NavGrid, name: &str) -> Result<NavPos, String> {
    match grid.destination(name) {
        Ok(found) if found.kind() == DestinationKind::Room => Ok(found.pos()),
        Err(error) if position(name).is_none() => Err(error.to_string()),
        _ => Err(format!(
            "{name:?} is not a room, and --door-to-door takes two room names"
        )),
    }
}

fn off_the_map(grid: &NavGrid, pos: NavPos) -> String {
    let bounds = match grid.floors().get(usize::from(pos.floor)) {
        Some(floor) => format!("floor {} is {}", pos.floor, extent(floor)),
        None => format!(
            "it has {}, counted from 0",
            counted(grid.floors().len(), "floor")
        ),
    };
    format!("{pos} is off the map: {bounds}")
}

fn summary(route: &Route) -> String {
    let (outcome, steps) = (route.outcome(), counted(route.steps() as usize, "step"));
    let (Some(first), Some(last)) = (route.tiles().first(), route.tiles().last()) else {
        return format!("No route: {outcome} ({steps} searched)");
    };
    format!(
        "{} from {first} to {last}: total weight {:.2}, {}, {} ({steps} searched)",
        if route.found() {
            "Found a route"
        } else {
            "Partial route"
        },
        route.total_weight(),
        counted(route.tiles().len(), "tile"),
        counted(route.floor_changes() as usize, "floor change"),
    )
}

#[derive(Serialize)]
struct Report {
    found: bool,
    outcome: String,
    path: Vec<(i32, i32, u16)>,
    total_weight: f64,
    floor_changes: u32,
    steps: u32,
}

fn json(route: &Route) -> String {
    let report = Report {
        found: route.found(),
        outcome: heck::AsSnakeCase(format!("{:?}", route.outcome())).to_string(),
        path: route.tiles().iter().copied().map(coordinates).collect(),
        total_weight: route.total_weight(),
        floor_changes: route.floor_changes(),
        steps: route.steps(),
    };
    serde_json::to_string(&report).expect("a report is plain numbers and text")
}
