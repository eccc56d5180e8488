//! Squares of chunks, whose regions are joined ahead of time into *parts*.

use super::chunks::Chunks;
use super::distinct;
use super::forest::Forest;

/// The chunks along a side of a block. Sixteen bits can number all their regions.
const SIDE: usize = 8;

/// A step from a part of one block to a part of another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Seam {
    pub(super) block: u32,
    pub(super) ours: u16,
    pub(super) theirs: u16,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Block {
    pub(super) parts: u32,
    pub(super) seams: Vec<Seam>,
    /// The part of each region, chunk after chunk.
    part_of: Vec<u16>,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Blocks {
    /// Row by row.
    pub(super) list: Vec<Block>,
    across: usize,
    /// For each chunk, its block and the number there of its first region.
    homes: Vec<(u32, u32)>,
}

impl Blocks {
    pub(super) fn new(chunks: &Chunks) -> Self {
        let (count, across) = (chunks.list.len(), chunks.across.div_ceil(SIDE));
        let block = |chunk| chunk / chunks.across / SIDE * across + chunk % chunks.across / SIDE;
        let mut blocks = Self {
            list: vec![Block::default(); across * (count / chunks.across).div_ceil(SIDE)],
            across,
            homes: (0..count).map(|chunk| (block(chunk) as u32, 0)).collect(),
        };
        blocks.mend(chunks, 0..count);
        blocks
    }

    /// Takes in the chunks that have changed.
    pub(super) fn mend(&mut self, chunks: &Chunks, changed: impl IntoIterator<Item = usize>) {
        let dirty = distinct(
            changed
                .into_iter()
                .map(|chunk| self.homes[chunk].0 as usize),
        );
        for &block in &dirty {
            self.join_regions(chunks, block);
        }
        // No border leads down, so no seam leads here from the row above.
        let row = self.across;
        let around = |&block: &usize| {
            let earlier = [0, 1, row - 1, row, row + 1].map(|back| block.checked_sub(back));
            earlier.into_iter().flatten().chain([block + 1])
        };
        for block in distinct(dirty.iter().flat_map(around)) {
            if block < self.list.len() {
                self.list[block].seams = self.seams(chunks, block);
            }
        }
    }

    /// The block of a chunk's region, and the part that the region is in.
    pub(super) fn part(&self, chunk: usize, region: u8) -> (u32, u16) {
        let (block, first) = self.homes[chunk];
        (
            block,
            self.list[block as usize].part_of[first as usize + usize::from(region)],
        )
    }

    fn members(&self, chunks: &Chunks, block: usize) -> impl Iterator<Item = usize> + use<> {
        let (x, y) = (block % self.across * SIDE, block / self.across * SIDE);
        let (across, up) = (chunks.across, chunks.list.len() / chunks.across);
        (y..up.min(y + SIDE))
            .flat_map(move |y| (x..across.min(x + SIDE)).map(move |x| y * across + x))
    }

    fn join_regions(&mut self, chunks: &Chunks, block: usize) {
        let mut regions = 0;
        for chunk in self.members(chunks, block) {
            self.homes[chunk].1 = regions;
            regions += chunks.list[chunk].regions;
        }
        let mut forest = Forest::new(regions);
        for chunk in self.members(chunks, block) {
            for border in &chunks.list[chunk].borders {
                let (ours, (home, theirs)) =
                    (self.homes[chunk].1, self.homes[border.chunk as usize]);
                if home as usize == block {
                    forest.join(
                        ours + u32::from(border.ours),
                        theirs + u32::from(border.theirs),
                    );
                }
            }
        }
        let Block { parts, part_of, .. } = &mut self.list[block];
        *parts = 0;
        part_of.clear();
        for region in 0..regions {
            // A parent comes before its children, so only a root has no part yet.
            let inherited = part_of.get(forest.parent(region) as usize).copied();
            part_of.push(inherited.unwrap_or(*parts as u16));
            *parts += u32::from(inherited.is_none());
        }
    }

    fn seams(&self, chunks: &Chunks, block: usize) -> Vec<Seam> {
        let leaving = self.members(chunks, block).flat_map(|chunk| {
            let borders = chunks.list[chunk].borders.iter();
            let outward =
                borders.filter(|border| self.homes[border.chunk as usize].0 as usize != block);
            outward.map(move |border| {
                let (block, theirs) = self.part(border.chunk as usize, border.theirs);
                Seam {
                    block,
                    ours: self.part(chunk, border.ours).1,
                    theirs,
                }
            })
        });
        distinct(leaving)
    }
}
