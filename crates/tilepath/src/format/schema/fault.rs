//! A mistake in a file that parsed, and the way to the value that holds it.

use std::fmt;

/// One step from a value to a part of it.
#[derive(Clone, Copy)]
pub(in crate::format) enum Step {
    Field(&'static str),
    /// An item of a list, or an entry of a map.
    Item(usize),
    /// A character of a row.
    Cell(usize),
}

pub(in crate::format) struct Fault {
    pub(in crate::format) path: Vec<Step>,
    pub(in crate::format) cause: String,
}

impl Fault {
    pub(super) fn new(cause: impl fmt::Display) -> Self {
        Self {
            path: Vec::new(),
            cause: cause.to_string(),
        }
    }

    /// The same fault, seen from the value that `steps` lead from.
    pub(super) fn under<const N: usize>(mut self, steps: [Step; N]) -> Self {
        self.path.splice(..0, steps);
        self
    }
}

/// For formats that have no lines, the path is the place: `floors[0].layers[1][2]: ...`.
impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("map")?;
        for step in &self.path {
            match step {
                Step::Field(name) => write!(f, ".{name}")?,
                Step::Item(index) | Step::Cell(index) => write!(f, "[{index}]")?,
            }
        }
        write!(f, ": {}", self.cause)
    }
}
