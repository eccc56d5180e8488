//! One module for each subcommand: its arguments and its work.

pub mod check;
pub mod route;
pub mod scen;

use std::fmt::Display;

use tilepath::Floor;

use crate::console::Console;

/// The exit status, from best to worst.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Status {
    Success = 0,
    /// No route, a partial one or a mismatch.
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
