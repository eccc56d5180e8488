//! Many single cells of a goal on a square grid, indexed by row and column, so that a jump finds the first in its way
//! without testing them all.

use crate::terrain::Axial;
use crate::terrain::dir::{DELTAS, Dir};

/// The rows or the columns.
#[derive(Clone, Debug)]
struct Lines {
    /// Each cell as its line and its place along it, sorted.
    cells: Vec<(i32, i32)>,
    /// A bit for each line that has a cell. The first word is all zeros, as padding.
    occupied: Vec<u64>,
    first: i32,
}

impl Lines {
    fn new(mut cells: Vec<(i32, i32)>) -> Self {
        cells.sort_unstable();
        let (first, last) = (cells[0].0 - 64, cells[cells.len() - 1].0);
        let mut occupied = vec![0; (last - first) as usize / 64 + 2];
        for bit in cells.iter().map(|cell| (cell.0 - first) as usize) {
            occupied[bit / 64] |= 1 << (bit % 64);
        }
        Self {
            cells,
            occupied,
            first,
        }
    }

    /// Bit `n` is set if line `from + n * step` has a cell, where `step` is 1 or -1.
    #[inline]
    fn ahead(&self, from: i32, step: i32) -> u64 {
        let bit = (if step > 0 { from } else { from - 63 }) - self.first;
        let words = usize::try_from(bit)
            .ok()
            .and_then(|bit| self.occupied.get(bit / 64..bit / 64 + 2));
        let word = words.map_or(0, |words| {
            ((u128::from(words[1]) << 64 | u128::from(words[0])) >> (bit % 64)) as u64
        });
        if step > 0 { word } else { word.reverse_bits() }
    }

    /// The steps along a line to the next cell on it.
    fn next(&self, line: i32, from: i32, step: i32) -> Option<i32> {
        if self.ahead(line, 1) & 1 == 0 {
            return None;
        }
        let index = if step > 0 {
            self.cells.partition_point(|&cell| cell <= (line, from))
        } else {
            self.cells
                .partition_point(|&cell| cell < (line, from))
                .checked_sub(1)?
        };
        let &(found, along) = self.cells.get(index)?;
        (found == line).then_some((along - from) * step)
    }
}

#[derive(Clone, Debug)]
pub(super) struct LineIndex {
    rows: Lines,
    columns: Lines,
}

impl LineIndex {
    /// `cells` must not be empty.
    pub(super) fn new(cells: impl Iterator<Item = Axial> + Clone) -> Self {
        Self {
            rows: Lines::new(cells.clone().map(|at| (at.r, at.q)).collect()),
            columns: Lines::new(cells.map(|at| (at.q, at.r)).collect()),
        }
    }

    /// The steps in a straight direction to the next cell. It may be on another floor, which no jump is long enough for.
    pub(super) fn first_ahead(&self, from: Axial, dir: Dir) -> Option<i32> {
        match DELTAS[dir & 3] {
            (dq, 0) => self.rows.next(from.r, from.q, dq),
            (_, dr) => self.columns.next(from.q, from.r, dr),
        }
    }

    /// Bit `n` is set if `n` steps of a scan lead to a row or a column that has a cell.
    #[inline(never)]
    pub(super) fn scan_crossings(&self, from: Axial, scan: Dir) -> u64 {
        let (dq, dr) = DELTAS[scan & 7];
        let rows = self.rows.ahead(from.r, dr);
        if dq == 0 {
            rows
        } else {
            rows | self.columns.ahead(from.q, dq)
        }
    }
}
