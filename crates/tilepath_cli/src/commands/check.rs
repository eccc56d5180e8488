//! `tilepath check`.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use tilepath::{
    Destination, DestinationKind, Link, MovementRange, NavEdge, NavGrid, NavPos, Role,
    SearchOptions,
};

use super::{Status, counted, extent};
use crate::console::Console;
use crate::files::MapArgs;

/// A destination that can reach no more cells than this is compared only with the destinations on those cells.
const SMALL_AREA: u32 = 4096;

#[derive(clap::Args)]
pub struct Args {
    /// *.nav.ron, *.txt or *.map files
    #[arg(required = true, value_name = "MAP")]
    maps: Vec<PathBuf>,
    #[command(flatten)]
    reader: MapArgs,
}

/// Checks every map, even after a bad one, and returns the worst status.
pub fn run(args: &Args, console: &mut Console) -> Status {
    let check = |path: &PathBuf| {
        let (grid, mut warnings) = match args.reader.read_with_warnings(path) {
            Ok(read) => read,
            Err(error) => return Status::refuse(error, console),
        };
        console.say(format_args!("{}: {}", path.display(), summary(&grid)));
        for place in grid.destinations() {
            let kind = format!("{:?}", place.kind()).to_lowercase();
            let pos = place.pos().to_string();
            console.say(format_args!("  {kind:<8}  {pos:<13}  {:?}", place.name()));
        }
        warnings.extend(flaws(&grid));
        for warning in &warnings {
            console.warn(format_args!("{}: {warning}", path.display()));
        }
        Status::of(warnings.is_empty())
    };
    args.maps
        .iter()
        .map(check)
        .fold(Status::Success, Status::max)
}

fn summary(grid: &NavGrid) -> String {
    let mut sizes: Vec<_> = grid.floors().iter().map(extent).collect();
    sizes.dedup();
    format!(
        "{} ({}), {}, {}",
        counted(grid.floors().len(), "floor"),
        sizes.join(", "),
        counted(grid.links().len(), "link"),
        counted(grid.destinations().len(), "destination"),
    )
}

fn flaws(grid: &NavGrid) -> Vec<String> {
    if grid.floors().is_empty() {
        return vec!["the map has no floors".to_owned()];
    }
    let mut warnings = Vec::new();
    let mut sound = Vec::new();
    for place in grid.destinations() {
        match flaw(grid, place) {
            Some(flaw) => warnings.push(format!("{} {flaw}", label(place))),
            None => sound.push(place),
        }
    }
    if sound.len() > 1 {
        warnings.extend(cut_off(grid, &sound));
    }
    warnings
}

fn label(place: &Destination) -> String {
    format!("{:?} at {}", place.name(), place.pos())
}

/// What is wrong with a destination's own cell.
fn flaw(grid: &NavGrid, place: &Destination) -> Option<String> {
    if !grid.is_walkable(place.pos()) {
        return Some("cannot be reached: its cell is blocked".to_owned());
    }
    let role = match place.kind() {
        DestinationKind::Room => Role::Room,
        DestinationKind::Exit => Role::ExitDoor,
        DestinationKind::Stairs => Role::Stairs,
        DestinationKind::Elevator => Role::Elevator,
        _ => return None,
    };
    (grid.role(place.pos()) != Some(role))
        .then(|| format!("is on a cell that has lost the role {role:?}"))
}

/// A warning for each destination outside the largest group that can all reach each other.
fn cut_off(grid: &NavGrid, places: &[&Destination]) -> Vec<String> {
    let options = SearchOptions::optimal().with_keys(keys(grid));
    let leads =
        |from: &Destination, to: &Destination| grid.reachable(from.pos(), to.pos(), &options);
    let both_ways = !grid.links().iter().any(Link::is_one_way)
        && edges(grid).all(|edge| edge.allows_forward() == edge.allows_backward());
    let all_within_reach = |place: &Destination| {
        let mut range = MovementRange::new(place.pos(), f64::INFINITY, &options);
        (range.advance(grid, SMALL_AREA)).then(|| range.cells().map(|(pos, _)| pos).collect())
    };
    let group = largest_group(places, all_within_reach, |a, b| {
        leads(a, b) && (both_ways || leads(b, a))
    });

    let hub = places[group[0]];
    let outside = (0..places.len()).filter(|index| group.binary_search(index).is_err());
    let warning = |index: usize| {
        let place = places[index];
        let problem = if leads(hub, place) {
            "has no way back to"
        } else {
            "cannot be reached from"
        };
        format!("{} {problem} {:?}", label(place), hub.name())
    };
    outside.map(warning).collect()
}

/// The indices, in order, of the largest set of places that are all `joined`. On a tie it is the first.
fn largest_group(
    places: &[&Destination],
    all_within_reach: impl Fn(&Destination) -> Option<Vec<NavPos>>,
    joined: impl Fn(&Destination, &Destination) -> bool,
) -> Vec<usize> {
    let mut by_cell = BTreeMap::<_, Vec<_>>::new();
    for (index, place) in places.iter().enumerate() {
        by_cell.entry(place.pos()).or_default().push(index);
    }
    let (mut largest, mut rest) = (Vec::new(), BTreeSet::from_iter(0..places.len()));
    while rest.len() > largest.len()
        && let Some(first) = rest.pop_first()
    {
        let candidates: BTreeSet<_> = match all_within_reach(places[first]) {
            Some(cells) => {
                let near = cells.iter().filter_map(|cell| by_cell.get(cell)).flatten();
                near.copied().filter(|index| rest.contains(index)).collect()
            }
            None => rest.clone(),
        };
        let mut group = vec![first];
        for index in candidates {
            // Any member would do. The last is likely the nearest, which keeps any search short.
            if joined(places[group[group.len() - 1]], places[index]) {
                rest.remove(&index);
                group.push(index);
            }
        }
        if group.len() > largest.len() {
            largest = group;
        }
    }
    largest
}

fn edges(grid: &NavGrid) -> impl Iterator<Item = &NavEdge> {
    grid.edges()
        .chain(grid.tile_edges())
        .map(|(_, _, edge)| edge)
}

/// Every key that a cell, an edge or a link asks for. A locked room is not a mistake.
fn keys(grid: &NavGrid) -> BTreeSet<&str> {
    let mut keys: BTreeSet<_> = grid.links().iter().filter_map(Link::key).collect();
    keys.extend(edges(grid).filter_map(NavEdge::key));
    for (floor, number) in grid.floors().iter().zip(0..) {
        for y in floor.rows() {
            let row = floor.columns().map(|x| NavPos::new(x, y).on_floor(number));
            keys.extend(row.filter_map(|pos| grid.key(pos)));
        }
    }
    keys
}
