//! A record for each cell with its legal steps, its weight and its jump distances, as in JPS+.
//!
//! A straight *jump* ends at a wall, or at a jump point: a cell with a forced neighbour (Harabor and
//! Grastien) or a *boundary* cell. A boundary cell belongs to a link, or has a neighbour with
//! another weight or other access rules. Cost is uniform between boundaries, so a swamp or a door
//! slows only the searches that meet it.
//!
//! A *scan* moves across rows, and starts two jumps at each cell. Most of those end at a wall, so a
//! bit for each cell and direction lets a scan skip them without reading their records.

use std::ops::Index;

use prefetch_index::prefetch_index;

use super::bitset::LineBitset;
use crate::map::GridShape;
use crate::map::weight::Weight;
use crate::terrain::dir::{self, Dir};
use crate::terrain::{Cell, Terrain};

/// Set in a jump distance that ends at a jump point, and not at a wall.
const JUMP_POINT: u8 = 0x80;
/// Stands for this distance or more. The cap bounds how many cells one edit changes.
const MAX_DISTANCE: u8 = 0x7f;

/// The directions that a scan can take: all but east and west.
const SCAN_DIRS: u8 = !(1 << dir::EAST | 1 << dir::WEST);

const WALKABLE: u32 = 1 << 8;
const BOUNDARY: u32 = 1 << 9;
const LINKED: u32 = 1 << 10;
/// The steps into the cell mirror those out of it, so one mask serves for both.
const SYMMETRIC: u32 = 1 << 11;
const WEIGHT_SHIFT: u32 = 12;

/// All that an expansion reads of a cell, packed into eight bytes.
#[derive(Clone, Copy, Debug, Default)]
#[repr(align(8))]
pub(crate) struct CellInfo {
    jumps: [u8; 4],
    /// From the lowest bit: the outgoing steps, the flags, the weight.
    bits: u32,
}

impl CellInfo {
    #[inline]
    pub(crate) fn outgoing(self) -> u8 {
        self.bits as u8
    }

    #[inline]
    pub(crate) fn weight(self) -> Weight {
        self.bits >> WEIGHT_SHIFT
    }

    #[inline]
    pub(crate) fn is_boundary(self) -> bool {
        self.bits & BOUNDARY != 0
    }

    #[inline]
    pub(crate) fn is_linked(self) -> bool {
        self.bits & LINKED != 0
    }

    #[inline]
    pub(crate) fn is_walkable(self) -> bool {
        self.bits & WALKABLE != 0
    }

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

#[derive(Clone, Debug, Default)]
pub(crate) struct CellTable {
    cells: Vec<CellInfo>,
    /// For each direction, the cells that [stop a scan](CellInfo::stops_scan).
    scan_stops: [LineBitset; 8],
    walkable: usize,
    boundaries: usize,
}

impl CellTable {
    /// How many cells one call of [`scan_stops`](Self::scan_stops) covers, the first included.
    pub(crate) const MAX_SCAN_CELLS: u32 = LineBitset::WORD_CELLS;

    pub(super) fn new(terrain: &Terrain) -> Self {
        let len = terrain.layout.len();
        let mut table = Self {
            cells: vec![CellInfo::default(); len],
            ..Self::default()
        };
        for cell in 0..len {
            table.update_cell(terrain, cell);
        }
        if terrain.layout.shape == GridShape::Square {
            let offsets = terrain.layout.offsets_at(0);
            for cell in 0..len {
                table.update_jump(cell, dir::WEST, offsets);
                table.update_jump(cell, dir::SOUTH, offsets);
            }
            for cell in (0..len).rev() {
                table.update_jump(cell, dir::EAST, offsets);
                table.update_jump(cell, dir::NORTH, offsets);
            }
            for scan in dir::each(SCAN_DIRS) {
                table.scan_stops[scan] = LineBitset::new(len, offsets[scan]);
            }
            for cell in 0..len {
                if table[cell].is_walkable() {
                    table.update_scan_stops(cell, SCAN_DIRS);
                }
            }
        }
        table
    }

    pub(super) fn update(&mut self, terrain: &Terrain, edited: &[Cell]) {
        let mut changed = Vec::with_capacity(9);
        for cell in edited
            .iter()
            .flat_map(|&cell| terrain.layout.with_neighbours(cell))
        {
            if self.update_cell(terrain, cell) {
                changed.push(cell);
            }
        }
        if terrain.layout.shape != GridShape::Square {
            return;
        }
        let offsets = terrain.layout.offsets_at(0);
        for cell in changed {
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

    /// Updates a cell's steps, flags and weight, and returns whether they changed.
    #[inline]
    fn update_cell(&mut self, terrain: &Terrain, cell: Cell) -> bool {
        let bits = terrain.neighbourhood(cell).map_or(0, |near| {
            let outgoing = near.outgoing();
            let kind = |cell| (terrain.weights[cell], terrain.class(cell).access_id);
            let (here, is_linked) = (kind(cell), terrain.is_linked(cell));
            let offsets = terrain.layout.offsets_at(cell);
            let differs = |dir: Dir| kind(cell.wrapping_add_signed(offsets[dir])) != here;
            let flag = |flag, is_set| if is_set { flag } else { 0 };
            u32::from(outgoing)
                | WALKABLE
                | flag(LINKED, is_linked)
                | flag(BOUNDARY, is_linked || dir::each(outgoing).any(differs))
                | flag(SYMMETRIC, near.incoming() == outgoing)
        });
        let bits = bits | terrain.weights[cell] << WEIGHT_SHIFT;
        let info = &mut self.cells[cell];
        let old = std::mem::replace(info, CellInfo { bits, ..*info });
        self.walkable =
            self.walkable + usize::from(info.is_walkable()) - usize::from(old.is_walkable());
        self.boundaries =
            self.boundaries + usize::from(info.is_boundary()) - usize::from(old.is_boundary());
        old.bits != bits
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

    /// The directions of the walkable neighbours that have a step into a cell.
    #[inline(always)]
    pub(crate) fn incoming(&self, terrain: &Terrain, cell: Cell) -> u8 {
        let info = self.cells[cell];
        if info.bits & SYMMETRIC != 0 {
            info.outgoing()
        } else {
            uncached_incoming(terrain, cell)
        }
    }

    /// The directions of the neighbours that a step in either direction joins to a cell.
    #[inline(always)]
    pub(super) fn adjacent(&self, terrain: &Terrain, cell: Cell) -> u8 {
        self.cells[cell].outgoing() | self.incoming(terrain, cell)
    }

    /// Whether enough of the map has uniform cost for JPS to beat plain A*.
    pub(crate) fn suits_jps(&self) -> bool {
        self.boundaries * 4 <= self.walkable + 256
    }

    /// Prefetches a cell's record. An index out of range is harmless.
    #[inline(always)]
    pub(crate) fn prefetch(&self, cell: Cell) {
        prefetch_index(&self.cells, cell);
    }

    /// The records of three consecutive cells.
    #[inline(always)]
    pub(crate) fn three_from(&self, first: Cell) -> [CellInfo; 3] {
        let table = &self.cells[first..first + 3];
        [table[0], table[1], table[2]]
    }
}

#[cold]
fn uncached_incoming(terrain: &Terrain, cell: Cell) -> u8 {
    terrain
        .neighbourhood(cell)
        .map_or(0, |near| near.incoming())
}

impl Index<Cell> for CellTable {
    type Output = CellInfo;

    #[inline]
    fn index(&self, cell: Cell) -> &CellInfo {
        &self.cells[cell]
    }
}
