//! One module for each subcommand: its arguments and its work.

pub mod check;
pub mod crowd;
pub mod route;
pub mod scen;

use std::fmt::Display;
use std::path::Path;

use tilepath::{Floor, NavGrid, NavPos};

use crate::console::Console;
use crate::files::{self, FileError, MapArgs, Query};

/// The exit status, from best to worst.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Status {
    Success = 0,
    /// No route, a partial one, a mismatch or an agent off its goal.
    Failure = 1,
    BadInput = 2,
}

impl Status {
    fn of(success: bool) -> Self {
        if success {
            Self::Success
        } else {
            Self::Failure
        }
    }

    /// Reports input that cannot be used.
    pub fn refuse(error: impl Display, console: &Console) -> Self {
        console.error(error);
        Self::BadInput
    }
}

/// A map, and the rows of a scenario as positions on its first floor.
fn read_scenario(
    reader: &MapArgs,
    map: &Path,
    scenario: &Path,
    console: &Console,
) -> Result<(NavGrid, Vec<Query>), FileError> {
    let grid = reader.read(map, console)?;
    let Some(floor) = grid.floors().first() else {
        return Err(FileError::new(map, "the map has no floors"));
    };
    let mut queries = files::scenario(scenario, (floor.width(), floor.height()))?;
    for pos in queries
        .iter_mut()
        .flat_map(|query| [&mut query.from, &mut query.to])
    {
        (pos.x, pos.y) = (pos.x + floor.columns().start, pos.y + floor.rows().start);
    }
    Ok((grid, queries))
}

/// A position as JSON has it.
fn coordinates(pos: NavPos) -> (i32, i32, u16) {
    (pos.x, pos.y, pos.floor)
}

/// `1 floor`, `2 floors`.
fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// `10×3`, or `10×3 from -4,0` for a floor that does not start at 0,0.
fn extent(floor: &Floor) -> String {
    let size = format!("{}×{}", floor.width(), floor.height());
    match (floor.columns().start, floor.rows().start) {
        (0, 0) => size,
        (x, y) => format!("{size} from {x},{y}"),
    }
}
