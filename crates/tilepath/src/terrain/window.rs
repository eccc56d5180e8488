//! Where the floors lie in the cell array once chunks have changed their bounds.
//!
//! Each floor has a *window*: the rectangle of positions that have an allocated cell. The window has a margin on the
//! sides where the floor has grown, so most chunks fit without a change. When a chunk does not fit, or much of the
//! window is unused, new windows are chosen and the per-cell arrays are copied.

use super::{Cell, Layout};
use crate::engine::Node;
use crate::map::{NavPos, Rect};

impl Layout {
    /// A layout for the floors of `tight`. It keeps the current windows if they still fit.
    pub(crate) fn refitted(&self, tight: Self) -> Self {
        let window = |(floor, bounds): (usize, Rect)| match self.window(floor) {
            Some(old) if suits(old, bounds) => (bounds, old),
            Some(old) => (bounds, with_room_to_grow(old, bounds)),
            None => (bounds, bounds),
        };
        Self::with_windows(self.shape, tight.bounds().enumerate().map(window)).unwrap_or(tight)
    }

    /// Whether every position has the same cell in both layouts.
    pub(crate) fn has_same_cells(&self, other: &Self) -> bool {
        let floors = self.floors().max(other.floors());
        (0..floors).all(|floor| self.window(floor) == other.window(floor))
    }

    /// Converts a node of another layout to this layout, if both have a cell for its position. Nodes are numbered like
    /// cells, in one or more layers.
    #[inline]
    pub(crate) fn translate_node(&self, other: &Self, node: Node) -> Option<Node> {
        let len = other.len() as Node;
        let pos = other.pos((node % len) as Cell);
        let cell = other.window_cell(pos).and(self.window_cell(pos))?;
        Some(node / len * self.len() as Node + cell as Node)
    }

    /// For each floor, the positions that have a cell in both layouts.
    pub(crate) fn shared_areas(&self, other: &Self) -> impl Iterator<Item = (u16, Rect)> {
        (0..self.floors()).filter_map(|floor| {
            let shared = self.window(floor)?.intersection(other.window(floor)?)?;
            Some((floor as u16, shared))
        })
    }

    /// A per-cell array for this layout, with the values that `values` has in another.
    pub(crate) fn copy_cells<T: Copy>(&self, other: &Self, values: &[T], fill: T) -> Vec<T> {
        let mut copy = vec![fill; self.len()];
        for (floor, shared) in self.shared_areas(other) {
            let width = shared.width as usize;
            for start in shared.row_starts(floor) {
                copy[self.cell_unchecked(start)..][..width]
                    .copy_from_slice(&values[other.cell_unchecked(start)..][..width]);
            }
        }
        copy
    }

    /// The cells of as much of a rectangle as lies in its floor's window, in rising order.
    pub(crate) fn cells_in(&self, floor: u16, rect: Rect) -> impl Iterator<Item = Cell> + use<'_> {
        let window = self.window(floor.into());
        let inside = window.and_then(|window| window.intersection(rect));
        inside.into_iter().flat_map(move |inside| {
            inside.row_starts(floor).flat_map(move |start: NavPos| {
                let first = self.cell_unchecked(start);
                first..first + inside.width as usize
            })
        })
    }
}

/// How much a window may exceed its floor on each side. The margin is a fraction of the floor's size, which keeps the
/// cost of copying proportional to the number of cells inserted.
fn margins(bounds: Rect) -> (u32, u32) {
    (bounds.width / 4 + 2, bounds.height / 4 + 2)
}

/// Whether a window can be kept. It may be 1.5 times the size of a floor with full margins. With a tighter limit,
/// removing the chunks behind a moving player would copy the cells a second time.
fn suits(window: Rect, bounds: Rect) -> bool {
    let largest = bounds.grown(margins(bounds), margins(bounds));
    window.union(bounds) == window && window.area() <= largest.area() * 3 / 2 + 1024
}

/// A window with a margin on each side where the floor has outgrown the old one.
fn with_room_to_grow(old: Rect, bounds: Rect) -> Rect {
    let (across, up) = margins(bounds);
    let margin = |spare: i32, most: u32| u32::try_from(spare).map_or(most, |spare| spare.min(most));
    bounds.grown(
        (
            margin(bounds.x - old.x, across),
            margin(bounds.y - old.y, up),
        ),
        (
            margin(old.right() - bounds.right(), across),
            margin(old.top() - bounds.top(), up),
        ),
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_cells_are_copied_for_the_chunks_that_a_traveller_leaves_behind() {
        let mut window = Rect::sized(224, 224);
        for step in 1..40 {
            let corner = NavPos::new(-32 * step, -32 * step);
            let grown = Rect::new(corner, 256, 256);
            if !suits(window, grown) {
                window = with_room_to_grow(window, grown);
            }
            assert!(suits(window, Rect::new(corner, 224, 224)), "{step}");
        }
    }
}
