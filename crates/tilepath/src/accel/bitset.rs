//! A bit for each cell, ordered so that consecutive cells in one direction can be read as one word.

use prefetch_index::prefetch_index;

use crate::terrain::Cell;

#[derive(Clone, Debug, Default)]
pub(super) struct LineBitset {
    bytes: Vec<u8>,
    /// The index offset between consecutive cells of a line, which is also the number of lines.
    stride: u32,
    /// The most cells that a line has.
    length: usize,
    /// For a direction in which indices fall, the last cell. All indices are counted backwards from it.
    mirror: Option<Cell>,
}

impl LineBitset {
    /// The fewest cells that one word contains. It is less than 64 because a word is read from a byte boundary.
    pub(super) const WORD_CELLS: u32 = 57;

    /// A set with every bit set, for `len` cells, ordered along the direction that adds `offset` to an index.
    pub(super) fn new(len: usize, offset: isize) -> Self {
        let stride = offset.unsigned_abs();
        let length = len.div_ceil(stride);
        Self {
            bytes: vec![u8::MAX; stride * length / 8 + 8],
            stride: stride as u32,
            length,
            mirror: (offset < 0).then_some(len - 1),
        }
    }

    #[inline(always)]
    fn bit_index(&self, cell: Cell) -> usize {
        let cell = self.mirror.map_or(cell, |last| last - cell) as u32;
        (cell % self.stride) as usize * self.length + (cell / self.stride) as usize
    }

    #[inline]
    pub(super) fn set(&mut self, cell: Cell, value: bool) {
        let bit_index = self.bit_index(cell);
        let byte = &mut self.bytes[bit_index / 8];
        *byte = *byte & !(1 << (bit_index % 8)) | u8::from(value) << (bit_index % 8);
    }

    /// Copies `count` bits along a line, from a cell of another set to a cell of this one.
    pub(super) fn copy_line(&mut self, other: &Self, [from, to]: [Cell; 2], count: usize) {
        let (from, to) = (other.bit_index(from), self.bit_index(to));
        for done in (0..count).step_by(Self::WORD_CELLS as usize) {
            let mask = u64::MAX >> (64 - (count - done).min(Self::WORD_CELLS as usize));
            let (byte, shift) = ((to + done) / 8, (to + done) % 8);
            let kept = self.word_at(byte * 8) & !(mask << shift);
            let word = kept | (other.word_at(from + done) & mask) << shift;
            self.bytes[byte..byte + 8].copy_from_slice(&word.to_le_bytes());
        }
    }

    /// Prefetches the word that [`ahead`](Self::ahead) reads.
    #[inline(always)]
    pub(super) fn prefetch(&self, cell: Cell) {
        prefetch_index(&self.bytes, self.bit_index(cell) / 8);
    }

    /// Bit `n` is that of the cell `n` steps ahead, up to the end of the line.
    #[inline(always)]
    pub(super) fn ahead(&self, cell: Cell) -> u64 {
        self.word_at(self.bit_index(cell))
    }

    #[inline(always)]
    fn word_at(&self, bit_index: usize) -> u64 {
        let word = self.bytes[bit_index / 8..]
            .first_chunk()
            .expect("the last line is padded");
        u64::from_le_bytes(*word) >> (bit_index % 8)
    }
}
