//! The [jump tables](super::jumps) of a hex grid.
//!
//! Three of the six directions are jumps, and the three between them are scans. Only a jump can have a forced
//! neighbour: one that lies ahead and to the side, where the cell behind it is closed.

use std::ops::Range;

use super::jumps::jump_before;
use super::{CellInfo, CellTable};
use crate::terrain::dir::{self, Dir};
use crate::terrain::{Cell, Layout};

impl CellInfo {
    /// The forced neighbours after a jump.
    #[inline(always)]
    pub(crate) fn hex_forced(self, jump: Dir) -> u8 {
        let forced = |[side, behind]: [Dir; 2]| {
            let is_forced = dir::has(self.outgoing(), side) & !dir::has(self.outgoing(), behind);
            u8::from(is_forced) << side
        };
        let [left, right] = dir::hex_sides(jump);
        let (behind_left, behind_right) = (dir::hex_sides(left)[0], dir::hex_sides(right)[1]);
        forced([left, behind_left]) | forced([right, behind_right])
    }
}

impl CellTable {
    /// [`sweep_jumps`](Self::sweep_jumps), on a hex grid.
    pub(super) fn sweep_hex_jumps(&mut self, layout: &Layout, part: Range<usize>) {
        let len = layout.len();
        for cell in part.start..part.end.min(len) {
            self.update_hex_jump(layout, cell, dir::SOUTH);
        }
        for cell in (part.start.max(len)..part.end).map(|swept| 2 * len - 1 - swept) {
            if !self[cell].is_walkable() {
                continue;
            }
            self.update_hex_jump(layout, cell, dir::EAST);
            // In offset columns every second step stays in its row, and leads to a cell that the sweep has not passed
            // yet.
            let next = layout.neighbour(cell, dir::NORTH_WEST);
            if next < cell {
                self.update_hex_jump(layout, next, dir::NORTH_WEST);
            }
            self.update_hex_jump(layout, cell, dir::NORTH_WEST);
        }
    }

    /// [`update_jumps`](Self::update_jumps), on a hex grid.
    pub(super) fn update_hex_jumps(&mut self, layout: &Layout, changed: &[Cell]) -> usize {
        let mut count = 0;
        let mut update = |mut cell, jump| {
            self.update_hex_jump(layout, cell, jump);
            loop {
                count += 2;
                cell = layout.neighbour(cell, dir::rotate(jump, 2));
                if !self.update_hex_jump(layout, cell, jump) {
                    return;
                }
            }
        };
        for (&rising, &falling) in changed.iter().zip(changed.iter().rev()) {
            update(rising, dir::SOUTH);
            update(falling, dir::EAST);
            update(falling, dir::NORTH_WEST);
        }
        count
    }

    /// Derives a cell's jump distance from that of the next cell, and returns whether it changed.
    #[inline(always)]
    fn update_hex_jump(&mut self, layout: &Layout, cell: Cell, jump: Dir) -> bool {
        let distance = if dir::has(self[cell].outgoing(), jump) {
            let ahead = self[layout.neighbour(cell, jump)];
            let is_jump_point = ahead.is_boundary() | (ahead.hex_forced(jump) != 0);
            jump_before(ahead.jumps[jump & 3], is_jump_point)
        } else {
            0
        };
        std::mem::replace(&mut self.cells[cell].jumps[jump & 3], distance) != distance
    }
}
