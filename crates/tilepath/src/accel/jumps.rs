//! The jump tables of JPS+, for square grids, updated cell by cell after edits.
//!
//! A straight *jump* ends at a wall, or at a jump point: a cell with a forced neighbour (Harabor and Grastien) or a
//! *boundary* cell. A boundary cell belongs to a link, has a step across an edge with a cost or a key, or has a
//! neighbour with another weight or other access rules. Cost is uniform between boundaries, so a swamp or a door slows
//! only the searches that meet it.
//!
//! Forced neighbours are derived from a cell's own outgoing steps and, near a one-way edge, from the steps of the
//! previous cell. So thin walls and ledges are not boundaries.
//!
//! A *scan* moves across rows, and starts two jumps at each cell. Most of those jumps end at a wall, so a bit for each
//! cell and direction lets a scan skip such cells without reading their records.

use std::ops::Range;

use super::bitset::LineBitset;
use super::{CellInfo, CellTable};
use crate::map::Rect;
use crate::terrain::dir::{self, Dir};
use crate::terrain::{Cell, Layout};

/// Set in a jump distance that ends at a jump point, and not at a wall.
const JUMP_POINT: u8 = 0x80;
/// Stands for this distance or more. The cap bounds how many cells one edit changes.
const MAX_DISTANCE: u8 = 0x7f;

/// The directions that a scan can take: all but east and west.
const SCAN_DIRS: u8 = !(1 << dir::EAST | 1 << dir::WEST);

/// The distance to store for a cell, given the stored distance `ahead` of the next cell.
#[inline(always)]
pub(super) fn jump_before(ahead: u8, ahead_is_jump_point: bool) -> u8 {
    match ahead {
        _ if ahead_is_jump_point => JUMP_POINT | 1,
        jump if jump & MAX_DISTANCE >= MAX_DISTANCE - 1 => MAX_DISTANCE,
        jump => jump + 1,
    }
}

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

    /// The outgoing steps that pruning should use, after a straight step from `previous`.
    ///
    /// Each backward diagonal is replaced by the previous cell's diagonal across the same corner, which is the step
    /// that makes a sideways step unnecessary. The two can differ, because a one-way edge may close only one of them.
    #[inline(never)]
    pub(crate) fn outgoing_after(self, previous: Self, dir: Dir) -> u8 {
        let behind = dir::sides(dir::rotate(dir, 2)).into_iter().rev();
        let pairs = dir::sides(dir).into_iter().zip(behind);
        pairs.fold(self.outgoing(), |set, ((_, corner), (_, back))| {
            set & !(1 << back) | u8::from(dir::has(previous.outgoing(), corner)) << back
        })
    }

    /// Whether a straight jump from `previous` must stop here: at a boundary, or for a forced neighbour.
    #[inline(always)]
    fn is_jump_point(self, previous: Self, dir: Dir) -> bool {
        let has_forced = |outgoing| {
            let is_forced = |(side, back)| dir::has(outgoing, side) && !dir::has(outgoing, back);
            dir::sides(dir::rotate(dir, 2)).into_iter().any(is_forced)
        };
        if self.is_regular() {
            has_forced(self.outgoing())
        } else {
            self.is_boundary() || has_forced(self.outgoing_after(previous, dir))
        }
    }
}

impl CellTable {
    /// How many cells one call of [`scan_stops`](Self::scan_stops) covers, the first included.
    pub(crate) const MAX_SCAN_CELLS: u32 = LineBitset::WORD_CELLS;

    /// Does a part of the two sweeps that give a new table its jumps: up through all cells, and then down again.
    pub(super) fn sweep_jumps(&mut self, layout: &Layout, part: Range<usize>) {
        let (len, offsets) = (layout.len(), layout.offsets_at(0));
        if part.start == 0 {
            for scan in dir::each(SCAN_DIRS) {
                self.scan_stops[scan] = LineBitset::new(len, offsets[scan]);
            }
        }
        for cell in part.start..part.end.min(len) {
            self.update_jump(cell, dir::WEST, offsets);
            self.update_jump(cell, dir::SOUTH, offsets);
        }
        for cell in (part.start.max(len)..part.end).map(|swept| 2 * len - 1 - swept) {
            self.update_jump(cell, dir::EAST, offsets);
            self.update_jump(cell, dir::NORTH, offsets);
            if self[cell].is_walkable() {
                self.update_scan_stops(cell, SCAN_DIRS);
            }
        }
    }

    /// Updates the jumps from and into cells whose records have changed, and returns how many it looked at.
    pub(super) fn update_jumps(&mut self, layout: &Layout, changed: &[Cell]) -> usize {
        let (offsets, mut count) = (layout.offsets_at(0), 0);
        let mut update = |cell, dirs: [Dir; 2]| {
            for dir in dirs {
                self.update_jump(cell, dir, offsets);
                count += 1 + self.update_jumps_into(cell, dir, offsets);
            }
        };
        // The cells of a rectangle come in rising order. Starting where the jumps end sets each jump only once.
        for &cell in changed {
            update(cell, [dir::WEST, dir::SOUTH]);
        }
        for &cell in changed.iter().rev() {
            update(cell, [dir::EAST, dir::NORTH]);
        }
        for &cell in changed {
            self.update_scan_stops(cell, SCAN_DIRS);
        }
        count
    }

    /// Copies the scan stops to another layout, a line at a time.
    pub(super) fn move_scan_stops(&mut self, old: &Layout, new: &Layout) {
        for scan in dir::each(SCAN_DIRS) {
            let mut moved = LineBitset::new(new.len(), new.offsets_at(0)[scan]);
            let (dx, dy) = dir::DELTAS[scan];
            for (floor, rect) in new.shared_areas(old) {
                let steps_left = |at: i32, step: i32, line: Range<i32>| match step {
                    0 => i32::MAX,
                    1 => line.end - at,
                    _ => at - line.start + 1,
                };
                // A line enters the rectangle at a cell whose previous cell is outside it.
                let behind = Rect {
                    x: rect.x + dx,
                    y: rect.y + dy,
                    ..rect
                };
                for pos in rect.without(behind).flat_map(|side| side.positions(floor)) {
                    let count = steps_left(pos.x, dx, rect.columns()).min(steps_left(
                        pos.y,
                        dy,
                        rect.rows(),
                    ));
                    let cells = [old, new].map(|layout| layout.cell_unchecked(pos));
                    moved.copy_line(&self.scan_stops[scan], cells, count as usize);
                }
            }
            self.scan_stops[scan] = moved;
        }
    }

    /// Updates the jumps that lead to a cell, going backwards until one is unchanged. Returns how many it looked at.
    fn update_jumps_into(&mut self, mut cell: Cell, dir: Dir, offsets: &[isize; 8]) -> usize {
        let mut count = 0;
        loop {
            count += 1;
            cell = cell.wrapping_add_signed(-offsets[dir]);
            let old = self.cells[cell].jumps[dir];
            if !self.update_jump(cell, dir, offsets) {
                return count;
            }
            if (old >= MAX_DISTANCE) != (self.cells[cell].jumps[dir] >= MAX_DISTANCE) {
                let branching =
                    dir::each(SCAN_DIRS).filter(|&scan| dir::jump_dirs(scan).contains(&dir));
                self.update_scan_stops(cell, branching.fold(0, |set, scan| set | 1 << scan));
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
    #[inline(always)]
    fn update_jump(&mut self, cell: Cell, dir: Dir, offsets: &[isize; 8]) -> bool {
        let jump = if dir::has(self.cells[cell].outgoing(), dir) {
            let ahead = self.cells[cell.wrapping_add_signed(offsets[dir])];
            let is_jump_point = ahead.is_jump_point(self.cells[cell], dir);
            jump_before(ahead.jumps[dir], is_jump_point)
        } else {
            0
        };
        std::mem::replace(&mut self.cells[cell].jumps[dir], jump) != jump
    }

    /// The jump distance from a cell in a straight direction, and whether it ends at a jump point. `further` returns
    /// the cell that is a given number of steps further on.
    #[inline]
    pub(crate) fn jump(
        &self,
        mut cell: Cell,
        dir: Dir,
        further: impl Fn(Cell, i32) -> Cell,
    ) -> (i32, bool) {
        const STRIDE: u8 = MAX_DISTANCE - 1;
        let mut length = 0;
        loop {
            if let Some((rest, is_jump_point)) = self.cells[cell].jump(dir) {
                return (length + rest, is_jump_point);
            }
            length += i32::from(STRIDE);
            cell = further(cell, STRIDE.into());
        }
    }
}
