//! The connected regions of each small square of the sheet, and the steps between them.

use super::distinct;
use crate::tables::Sites;
use crate::terrain::{Cell, Layout, Terrain, dir};

/// A chunk has 256 cells, so a byte can number its regions.
const SIDE: usize = 16;

/// A step from a region of one chunk to a region of a later one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Border {
    pub(super) chunk: u32,
    pub(super) ours: u8,
    pub(super) theirs: u8,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Chunk {
    pub(super) regions: u32,
    pub(super) borders: Vec<Border>,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Chunks {
    /// Row by row.
    pub(super) list: Vec<Chunk>,
    pub(super) across: usize,
    /// Which region of its chunk each walkable cell is in.
    pub(super) labels: Vec<u8>,
}

impl Chunks {
    pub(super) fn new(layout: &Layout, sites: &Sites) -> Self {
        let across = layout.stride.div_ceil(SIDE);
        let mut chunks = Self {
            list: vec![Chunk::default(); across * layout.rows().div_ceil(SIDE)],
            across,
            labels: vec![0; layout.len()],
        };
        for chunk in 0..chunks.list.len() {
            chunks.label(layout, sites, chunk);
        }
        for chunk in 0..chunks.list.len() {
            chunks.trace_borders(layout, sites, chunk);
        }
        chunks
    }

    /// Takes in some edits, and returns the chunks whose regions or borders they changed.
    pub(super) fn mend(&mut self, terrain: &Terrain, sites: &Sites, edited: &[Cell]) -> Vec<usize> {
        let layout = &terrain.layout;
        let mut changed = distinct(edited.iter().map(|&cell| self.chunk_of(layout, cell)));
        let earlier = [0, 1, self.across - 1, self.across, self.across + 1];
        let bordering = |&chunk: &usize| {
            earlier
                .into_iter()
                .filter_map(move |back| chunk.checked_sub(back))
        };
        let mut stale = distinct(changed.iter().flat_map(bordering));
        changed.retain(|&chunk| self.label(layout, sites, chunk));
        stale.retain(|&chunk| self.trace_borders(layout, sites, chunk));
        changed.append(&mut stale);
        changed
    }

    fn chunk_of(&self, layout: &Layout, cell: Cell) -> usize {
        let (x, row) = layout.column_and_row(cell);
        row / SIDE * self.across + x / SIDE
    }

    /// The chunk's first cell, its width and its height.
    fn extent(&self, layout: &Layout, chunk: usize) -> (Cell, usize, usize) {
        let (x, row) = (chunk % self.across * SIDE, chunk / self.across * SIDE);
        (
            row * layout.stride + x,
            SIDE.min(layout.stride - x),
            SIDE.min(layout.rows() - row),
        )
    }

    /// Numbers a chunk's regions, and says whether the components may no longer fit them.
    fn label(&mut self, layout: &Layout, sites: &Sites, chunk: usize) -> bool {
        let (corner, width, height) = self.extent(layout, chunk);
        let mut seen = [[false; SIDE]; SIDE];
        let mut stack = Vec::with_capacity(SIDE * SIDE);
        let (mut count, mut renumbered) = (0, false);
        for (y, x) in (0..height).flat_map(|y| (0..width).map(move |x| (y, x))) {
            if seen[y][x] || !sites[corner + y * layout.stride + x].is_walkable() {
                continue;
            }
            seen[y][x] = true;
            stack.push((x, y));
            while let Some((x, y)) = stack.pop() {
                let cell = corner + y * layout.stride + x;
                renumbered |= self.labels[cell] != count as u8 && sites[cell].is_linked();
                self.labels[cell] = count as u8;
                for dir in dir::each(sites[cell].moves() & layout.edges) {
                    let (x, y) = step(layout, x, y, dir);
                    if x < width && y < height && !std::mem::replace(&mut seen[y][x], true) {
                        stack.push((x, y));
                    }
                }
            }
            count += 1;
        }
        std::mem::replace(&mut self.list[chunk].regions, count) != count || renumbered
    }

    /// Lists the steps from a chunk to later ones, and says whether they changed.
    fn trace_borders(&mut self, layout: &Layout, sites: &Sites, chunk: usize) -> bool {
        let (corner, width, height) = self.extent(layout, chunk);
        let sides = (0..height).flat_map(|y| [(0, y), (width - 1, y)]);
        let mut borders: Vec<Border> = Vec::new();
        for (x, y) in sides.chain((0..width).map(|x| (x, height - 1))) {
            let cell = corner + y * layout.stride + x;
            for dir in dir::each(sites[cell].moves() & layout.edges) {
                let (x, y) = step(layout, x, y, dir);
                let later = y == height || (x == width && y < height);
                if !later {
                    continue;
                }
                let next = layout.neighbour(cell, dir);
                let chunk = self.chunk_of(layout, next) as u32;
                let border = Border {
                    chunk,
                    ours: self.labels[cell],
                    theirs: self.labels[next],
                };
                if borders.last() != Some(&border) {
                    borders.push(border);
                }
            }
        }
        borders.sort_unstable();
        borders.dedup();
        let changed = self.list[chunk].borders != borders;
        if changed {
            self.list[chunk].borders = borders;
        }
        changed
    }

    /// The chunk that a walkable cell is in, and its region there.
    pub(super) fn region(&self, layout: &Layout, cell: Cell) -> (usize, u8) {
        (self.chunk_of(layout, cell), self.labels[cell])
    }
}

/// The neighbour of a cell of a chunk. A coordinate below zero wraps, and so reads as outside.
#[inline]
fn step(layout: &Layout, x: usize, y: usize, dir: dir::Dir) -> (usize, usize) {
    // Chunks start on even rows and columns, so a cell's place in one has the right parity.
    let (q, r) = layout.shape.to_axial(x as i32, y as i32);
    let (dq, dr) = dir::DELTAS[dir];
    let (x, y) = layout.shape.from_axial(q + dq, r + dr);
    (x as usize, y as usize)
}
