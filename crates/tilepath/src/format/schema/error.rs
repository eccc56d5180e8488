//! An error in a file that parsed, with the path to the value that is wrong.

use std::fmt;

/// One segment of the path from a value to a part of it.
#[derive(Clone, Copy)]
pub(in crate::format) enum PathSegment {
    Field(&'static str),
    /// An item of a list, or an entry of a map.
    Item(usize),
    /// A character of a row.
    Cell(usize),
}

pub(in crate::format) struct SchemaError {
    pub(in crate::format) path: Vec<PathSegment>,
    pub(in crate::format) cause: String,
}

impl SchemaError {
    pub(super) fn new(cause: impl fmt::Display) -> Self {
        Self {
            path: Vec::new(),
            cause: cause.to_string(),
        }
    }

    /// The same error, with `segments` put before its path.
    pub(super) fn under<const N: usize>(mut self, segments: [PathSegment; N]) -> Self {
        self.path.splice(..0, segments);
        self
    }
}

/// In formats that have no lines, the path locates the error: `floors[0].layers[1][2]: ...`.
impl fmt::Display for SchemaError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("map")?;
        for segment in &self.path {
            match segment {
                PathSegment::Field(name) => write!(f, ".{name}")?,
                PathSegment::Item(index) | PathSegment::Cell(index) => write!(f, "[{index}]")?,
            }
        }
        write!(f, ": {}", self.cause)
    }
}
