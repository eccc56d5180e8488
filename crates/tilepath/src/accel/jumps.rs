//! The jump tables of JPS+, for square grids, updated cell by cell after edits.
//!
//! A straight *jump* ends at a wall, or at a jump point: a cell with a forced neighbour (Harabor and
//! Grastien) or a *boundary* cell. A boundary cell belongs to a link, or has a neighbour with
//! another weight or other access rules. Cost is uniform between boundaries, so a swamp or a door
//! slows only the searches that meet it.
//!
//! Forced neighbours are told from a cell's own outgoing steps, which assumes that steps between
//! walkable cells are symmetric away from boundaries.
//!
//! A *scan* moves across rows, and starts two jumps at each cell. Most of those end at a wall, so a
//! bit for each cell and direction lets a scan skip them without reading their records.

use super::bitset::LineBitset;
use super::{CellInfo, CellTable};
use crate::terrain::dir::{self, Dir};
use crate::terrain::{Cell, Layout};

/// Set in a jump distance that ends at a jump point, and not at a wall.
const JUMP_POINT: u8 = 0x80;
/// Stands for this distance or more. The cap bounds how many cells one edit changes.
const MAX_DISTANCE: u8 = 0x7f;

/// The directions that a scan can take: all but east and west.
const SCAN_DIRS: u8 = !(1 << dir::EAST | 1 << dir::WEST);

impl CellInfo {
    /// The jump distance in a straight direction and whether it ends at a jump point, or `None` if
    /// it is too long to store.
    #[inline(always)]
    pub(crate) fn jump(self, dir: Dir) -> Option<(i32, bool)> {
        let jump = self.jumps[dir & 3];
        (jump != MAX_DISTANCE).then_some(((jump & MAX_DISTANCE).into(), jump & JUMP_POINT != 0))
    }

    /// Whether a scan may end here, or find a jump point by a jump from here.
    #[inline]
    fn stops_scan(self, scan: Dir) -> bool {
        let [left, right] = dir::jump_dirs(scan).map(|jump| self.jumps[jump]);
        self.is_boundary() | !dir::has(self.outgoing(), scan) | (left.max(right) >= MAX_DISTANCE)
    }

    /// Whether a jump in a straight direction must stop here: at a boundary, or for a forced neighbour.
    #[inline]
    fn is_jump_point(self, dir: Dir) -> bool {
        let is_forced =
            |(side, back)| dir::has(self.outgoing(), side) && !dir::has(self.outgoing(), back);
        self.is_boundary() || dir::sides(dir::rotate(dir, 2)).into_iter().any(is_forced)
    }
}

impl CellTable {
    /// How many cells one call of [`scan_stops`](Self::scan_stops) covers, the first included.
    pub(crate) const MAX_SCAN_CELLS: u32 = LineBitset::WORD_CELLS;

    pub(super) fn build_jumps(&mut self, layout: &Layout) {
        let len = layout.len();
        let offsets = layout.offsets_at(0);
        for cell in 0..len {
            self.update_jump(cell, dir::WEST, offsets);
            self.update_jump(cell, dir::SOUTH, offsets);
        }
        for cell in (0..len).rev() {
            self.update_jump(cell, dir::EAST, offsets);
            self.update_jump(cell, dir::NORTH, offsets);
        }
        for scan in dir::each(SCAN_DIRS) {
            self.scan_stops[scan] = LineBitset::new(len, offsets[scan]);
        }
        for cell in 0..len {
            if self[cell].is_walkable() {
                self.update_scan_stops(cell, SCAN_DIRS);
            }
        }
    }

    /// Updates the jumps from and into cells whose records have changed.
    pub(super) fn update_jumps(&mut self, layout: &Layout, changed: &[Cell]) {
        let offsets = layout.offsets_at(0);
        for &cell in changed {
            for dir in 0..4 {
                self.update_jump(cell, dir, offsets);
                self.update_jumps_into(cell, dir, offsets);
            }
            self.update_scan_stops(cell, SCAN_DIRS);
        }
    }

    /// Updates the jumps that lead to a cell, going backwards until one is unchanged.
    fn update_jumps_into(&mut self, mut cell: Cell, dir: Dir, offsets: &[isize; 8]) {
        let branching = dir::each(SCAN_DIRS).filter(|&scan| dir::jump_dirs(scan).contains(&dir));
        let scan_dirs = branching.fold(0, |set, scan| set | 1 << scan);
        loop {
            cell = cell.wrapping_add_signed(-offsets[dir]);
            let old = self.cells[cell].jumps[dir];
            if !self.update_jump(cell, dir, offsets) {
                return;
            }
            if (old >= MAX_DISTANCE) != (self.cells[cell].jumps[dir] >= MAX_DISTANCE) {
                self.update_scan_stops(cell, scan_dirs);
            }
        }
    }

    #[inline]
    fn update_scan_stops(&mut self, cell: Cell, scan_dirs: u8) {
        let info = self.cells[cell];
        for scan in dir::each(scan_dirs) {
            self.scan_stops[scan].set(cell, info.stops_scan(scan));
        }
    }

    /// Bit `n` is set if the cell `n` steps along [stops a scan](CellInfo::stops_scan).
    #[inline(always)]
    pub(crate) fn scan_stops(&self, cell: Cell, scan: Dir) -> u64 {
        self.scan_stops[scan & 7].ahead(cell)
    }

    /// Prefetches the [`scan_stops`](Self::scan_stops) of a cell.
    #[inline(always)]
    pub(crate) fn prefetch_scan_stops(&self, cell: Cell, scan: Dir) {
        self.scan_stops[scan & 7].prefetch(cell);
    }

    /// Derives a cell's jump distance from that of the next cell, and returns whether it changed.
    #[inline]
    fn update_jump(&mut self, cell: Cell, dir: Dir, offsets: &[isize; 8]) -> bool {
        let jump = if dir::has(self.cells[cell].outgoing(), dir) {
            let ahead = self.cells[cell.wrapping_add_signed(offsets[dir])];
            match ahead.jumps[dir] {
                _ if ahead.is_jump_point(dir) => JUMP_POINT | 1,
                jump if jump & MAX_DISTANCE >= MAX_DISTANCE - 1 => MAX_DISTANCE,
                jump => jump + 1,
            }
        } else {
            0
        };
        std::mem::replace(&mut self.cells[cell].jumps[dir], jump) != jump
    }

    /// The jump distance from a cell in a straight direction, and whether it ends at a jump point.
    #[inline]
    pub(crate) fn jump(&self, mut cell: Cell, dir: Dir, offset: isize) -> (i32, bool) {
        const STRIDE: u8 = MAX_DISTANCE - 1;
        let mut length = 0;
        loop {
            if let Some((rest, is_jump_point)) = self.cells[cell].jump(dir) {
                return (length + rest, is_jump_point);
            }
            length += i32::from(STRIDE);
            cell = cell.wrapping_add_signed(offset * isize::from(STRIDE));
        }
    }
}
