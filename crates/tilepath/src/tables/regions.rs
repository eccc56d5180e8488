//! Which cells are connected, so that a cut-off target is known without a search.
//!
//! The sheet is cut into chunks, each split into its connected regions. An edit relabels one chunk.
//! Only if that changes the regions or their borders are the regions joined into components again.

use std::sync::OnceLock;

use super::Sites;
use crate::map::Link;
use crate::terrain::{Cell, Layout, Terrain, dir};

/// A chunk has 256 cells, so a byte can number its regions.
const SIDE: usize = 16;

/// A step from a region of one chunk to a region of a later one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Border {
    chunk: u32,
    ours: u8,
    theirs: u8,
}

#[derive(Clone, Debug, Default)]
struct Chunk {
    regions: u32,
    borders: Vec<Border>,
}

#[derive(Clone, Debug)]
pub(super) struct Components {
    /// The number of each chunk's first region.
    first: Vec<u32>,
    /// A forest over all regions, in which a parent has the lower number.
    parents: Vec<u32>,
}

impl Components {
    fn root(&mut self, mut region: u32) -> u32 {
        loop {
            let parent = self.parents[region as usize];
            if parent == region {
                return region;
            }
            self.parents[region as usize] = self.parents[parent as usize];
            region = parent;
        }
    }

    fn join(&mut self, a: u32, b: u32) {
        let (a, b) = (self.root(a), self.root(b));
        self.parents[a.max(b) as usize] = a.min(b);
    }

    /// Points every region straight at its root.
    fn flatten(&mut self) {
        for region in 0..self.parents.len() {
            self.parents[region] = self.parents[self.parents[region] as usize];
        }
    }
}

#[derive(Clone, Debug, Default)]
pub(super) struct Regions {
    chunks: Vec<Chunk>,
    /// Which region of its chunk each walkable cell is in.
    labels: Vec<u8>,
    across: usize,
    components: OnceLock<Components>,
}

impl Regions {
    pub(super) fn new(terrain: &Terrain, sites: &Sites) -> Self {
        let layout = &terrain.layout;
        let across = layout.stride.div_ceil(SIDE);
        let chunks = vec![Chunk::default(); across * layout.rows().div_ceil(SIDE)];
        let mut regions = Self {
            chunks,
            labels: vec![0; layout.len()],
            across,
            components: OnceLock::new(),
        };
        for chunk in 0..regions.chunks.len() {
            regions.label(layout, sites, chunk);
        }
        for chunk in 0..regions.chunks.len() {
            regions.trace_borders(layout, sites, chunk);
        }
        regions
    }

    pub(super) fn mend(&mut self, terrain: &Terrain, sites: &Sites, edited: &[Cell]) {
        let layout = &terrain.layout;
        let mut dirty: Vec<_> = edited
            .iter()
            .map(|&cell| self.chunk_of(layout, cell))
            .collect();
        dirty.sort_unstable();
        dirty.dedup();
        let mut changed = edited.iter().any(|&cell| terrain.is_linked(cell));
        let mut stale = Vec::new();
        for chunk in dirty {
            changed |= self.label(layout, sites, chunk);
            let earlier = [0, 1, self.across - 1, self.across, self.across + 1];
            stale.extend(
                earlier
                    .into_iter()
                    .filter_map(|back| chunk.checked_sub(back)),
            );
        }
        stale.sort_unstable();
        stale.dedup();
        for chunk in stale {
            changed |= self.trace_borders(layout, sites, chunk);
        }
        if changed {
            self.forget_components();
        }
    }

    pub(super) fn forget_components(&mut self) {
        self.components.take();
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
        std::mem::replace(&mut self.chunks[chunk].regions, count) != count || renumbered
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
        let changed = self.chunks[chunk].borders != borders;
        if changed {
            self.chunks[chunk].borders = borders;
        }
        changed
    }

    pub(super) fn components(
        &self,
        terrain: &Terrain,
        links: &[Link],
        sites: &Sites,
    ) -> &Components {
        self.components.get_or_init(|| {
            let mut components = self.join_regions();
            self.join_links(&mut components, terrain, links, sites);
            components.flatten();
            components
        })
    }

    fn join_regions(&self) -> Components {
        let mut total = 0;
        let number = |chunk: &Chunk| {
            total += chunk.regions;
            total - chunk.regions
        };
        let first = self.chunks.iter().map(number).collect();
        let mut components = Components {
            first,
            parents: (0..total).collect(),
        };
        for (index, chunk) in self.chunks.iter().enumerate() {
            for border in &chunk.borders {
                let ours = components.first[index] + u32::from(border.ours);
                let theirs = components.first[border.chunk as usize] + u32::from(border.theirs);
                components.join(ours, theirs);
            }
        }
        components
    }

    fn join_links(
        &self,
        components: &mut Components,
        terrain: &Terrain,
        links: &[Link],
        sites: &Sites,
    ) {
        let walkable_regions = |cells: &[Cell]| {
            let walkable = cells.iter().filter(|&&cell| sites[cell].is_walkable());
            let mut regions: Vec<_> = walkable
                .map(|&cell| self.region(components, terrain, cell))
                .collect();
            regions.dedup();
            regions
        };
        let clusters = terrain.links.clusters.iter();
        let regions: Vec<_> = clusters
            .map(|cluster| walkable_regions(&cluster.cells))
            .collect();
        for (cluster, near) in regions
            .iter()
            .enumerate()
            .filter(|(_, near)| !near.is_empty())
        {
            for hop in terrain.links.hops(cluster, true) {
                let far = &regions[hop.far];
                if links[hop.link].enabled && !far.is_empty() {
                    near.iter()
                        .chain(far)
                        .for_each(|&region| components.join(near[0], region));
                }
            }
        }
    }

    fn region(&self, components: &Components, terrain: &Terrain, cell: Cell) -> u32 {
        components.first[self.chunk_of(&terrain.layout, cell)] + u32::from(self.labels[cell])
    }

    /// The component of a walkable cell.
    pub(super) fn component(
        &self,
        terrain: &Terrain,
        links: &[Link],
        sites: &Sites,
        cell: Cell,
    ) -> u32 {
        let components = self.components(terrain, links, sites);
        components.parents[self.region(components, terrain, cell) as usize]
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
