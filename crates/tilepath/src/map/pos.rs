use std::fmt;

/// The position of a cell on a map. `x` increases to the right and `y` increases upwards.
///
/// (0, 0) is the bottom left cell, unless a [chunk](crate::NavGrid::insert_chunk) or a map file has moved the floor's
/// bounds. Coordinates may then be negative.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct NavPos {
    /// The column, from the left.
    pub x: i32,
    /// The row, from the bottom.
    pub y: i32,
    /// The floor's index in [`NavGrid::floors`](crate::NavGrid::floors).
    pub floor: u16,
}

impl NavPos {
    /// The cell (`x`, `y`) of floor 0.
    pub const fn new(x: i32, y: i32) -> Self {
        Self { x, y, floor: 0 }
    }

    /// The same column and row on another floor.
    #[must_use]
    pub const fn on_floor(self, floor: u16) -> Self {
        Self { floor, ..self }
    }
}

impl fmt::Display for NavPos {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "({}, {}, {})", self.x, self.y, self.floor)
    }
}
