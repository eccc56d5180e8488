//! The cells near a walker's extra costs and zones of control, where the map's tables are not valid for the walker.
//!
//! A search takes single steps by its own rules from these cells, and uses the tables everywhere else.

use super::reachable::corners_over;
use super::view::MapView;
use crate::terrain::dir::{DELTAS, Dir};
use crate::terrain::{Cell, Layout};

/// A bit for each cell, row after row and again column after column, so that a jump reads a word or two.
#[derive(Clone, Debug)]
pub(super) struct Marks {
    by_rows: Vec<u64>,
    by_columns: Vec<u64>,
}

impl Marks {
    /// `None` for a walker that lists no such cells.
    pub(super) fn new(view: &MapView<'_>) -> Option<Self> {
        let (layout, options) = (view.layout, view.options);
        if !options.has_marked_cells() {
            return None;
        }
        let words = layout.len().div_ceil(64);
        let mut marks = Self {
            by_rows: vec![0; words],
            by_columns: vec![0; words],
        };
        let listed = options
            .extra_costs
            .iter()
            .map(|(pos, _)| pos)
            .chain(&options.zones_of_control);
        let corners = listed.flat_map(|&pos| corners_over(pos, options.size));
        // A chunk may yet be loaded anywhere in the window.
        for corner in corners.filter_map(|pos| layout.window_cell(pos)) {
            for cell in layout.with_neighbours(corner) {
                let across = transposed(layout, cell);
                marks.by_rows[cell / 64] |= 1 << (cell % 64);
                marks.by_columns[across / 64] |= 1 << (across % 64);
            }
        }
        Some(marks)
    }

    #[inline]
    pub(super) fn has(&self, cell: Cell) -> bool {
        self.by_rows[cell / 64] >> (cell % 64) & 1 != 0
    }

    /// The steps to the first marked cell on a straight jump of this length, on a square grid.
    #[inline]
    pub(super) fn first_on_jump(
        &self,
        layout: &Layout,
        cell: Cell,
        dir: Dir,
        length: i32,
    ) -> Option<i32> {
        let (words, from, step) = match DELTAS[dir & 3] {
            (dq, 0) => (&self.by_rows, cell, dq),
            (_, dr) => (&self.by_columns, transposed(layout, cell), dr),
        };
        let mut steps = 1;
        while steps <= length {
            let at = from.wrapping_add_signed((steps * step) as isize);
            let (word, bit) = (words[at / 64], (at % 64) as u32);
            let (clear, left) = match step {
                1 => ((word >> bit).trailing_zeros(), 64 - bit),
                _ => ((word << (63 - bit)).leading_zeros(), bit + 1),
            };
            steps += clear.min(left) as i32;
            if clear < left {
                break;
            }
        }
        (steps <= length).then_some(steps)
    }

    pub(super) fn memory(&self) -> usize {
        2 * size_of_val(&self.by_rows[..])
    }
}

#[inline]
fn transposed(layout: &Layout, cell: Cell) -> usize {
    let (column, row) = layout.column_and_row(cell);
    column * layout.rows() + row
}
