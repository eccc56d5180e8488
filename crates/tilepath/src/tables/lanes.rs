//! A bit for each cell, laid out so that the cells ahead in one direction come in a single word.

use prefetch_index::prefetch_index;

use crate::terrain::Cell;

#[derive(Clone, Debug, Default)]
pub(super) struct Lanes {
    bytes: Vec<u8>,
    /// How far apart in the sheet the cells of a lane are. That is also the number of lanes.
    pitch: u32,
    /// The most cells that a lane has.
    length: usize,
    /// For a direction that leads down the sheet, the last cell, from which all are counted.
    mirror: Option<Cell>,
}

impl Lanes {
    /// How many cells a word is sure to hold.
    pub(super) const REACH: u32 = 57;

    /// Set bits for a sheet of `len` cells, and the direction that adds `offset` to a cell.
    pub(super) fn new(len: usize, offset: isize) -> Self {
        let pitch = offset.unsigned_abs();
        let length = len.div_ceil(pitch);
        Self {
            bytes: vec![u8::MAX; pitch * length / 8 + 8],
            pitch: pitch as u32,
            length,
            mirror: (offset < 0).then_some(len - 1),
        }
    }

    #[inline(always)]
    fn place(&self, cell: Cell) -> usize {
        let cell = self.mirror.map_or(cell, |last| last - cell) as u32;
        (cell % self.pitch) as usize * self.length + (cell / self.pitch) as usize
    }

    #[inline]
    pub(super) fn set(&mut self, cell: Cell, value: bool) {
        let place = self.place(cell);
        let byte = &mut self.bytes[place / 8];
        *byte = *byte & !(1 << (place % 8)) | u8::from(value) << (place % 8);
    }

    /// Starts to fetch the word that [`ahead`](Self::ahead) will read.
    #[inline(always)]
    pub(super) fn prefetch(&self, cell: Cell) {
        prefetch_index(&self.bytes, self.place(cell) / 8);
    }

    /// Bit `n` is that of the cell `n` steps ahead, as far as the edge of the sheet.
    #[inline(always)]
    pub(super) fn ahead(&self, cell: Cell) -> u64 {
        let place = self.place(cell);
        let word = self.bytes[place / 8..]
            .first_chunk()
            .expect("the last lane is padded");
        u64::from_le_bytes(*word) >> (place % 8)
    }
}
