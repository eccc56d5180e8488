//! Which cells are connected, so that a cut-off target is known without a search.
//!
//! The sheet is cut into chunks, each split into its connected regions. An edit relabels one chunk, and
//! as a rule that is all. If it changes the regions or their borders, one block of chunks is joined
//! again, and then the blocks are joined into components. That reads only the seams between blocks.

mod blocks;
mod chunks;
mod forest;

use std::sync::OnceLock;

use blocks::{Block, Blocks};
use chunks::Chunks;
use forest::Forest;
use prefetch_index::prefetch_index;

use super::Sites;
use crate::map::Link;
use crate::terrain::{Cell, Terrain};

#[derive(Clone, Debug)]
pub(super) struct Components {
    /// The number of each block's first part.
    first: Vec<u32>,
    parts: Forest,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Regions {
    chunks: Chunks,
    blocks: Blocks,
    components: OnceLock<Components>,
}

impl Regions {
    pub(super) fn new(terrain: &Terrain, sites: &Sites) -> Self {
        let chunks = Chunks::new(&terrain.layout, sites);
        Self {
            blocks: Blocks::new(&chunks),
            chunks,
            components: OnceLock::new(),
        }
    }

    pub(super) fn mend(&mut self, terrain: &Terrain, sites: &Sites, edited: &[Cell]) {
        let changed = self.chunks.mend(terrain, sites, edited);
        if !changed.is_empty() || edited.iter().any(|&cell| terrain.is_linked(cell)) {
            self.blocks.mend(&self.chunks, changed);
            self.forget_components();
        }
    }

    pub(super) fn prefetch(&self, cell: Cell) {
        prefetch_index(&self.chunks.labels, cell);
    }

    pub(super) fn forget_components(&mut self) {
        self.components.take();
    }

    pub(super) fn components(
        &self,
        terrain: &Terrain,
        links: &[Link],
        sites: &Sites,
    ) -> &Components {
        self.components.get_or_init(|| {
            let mut components = self.join_blocks();
            self.join_links(&mut components, terrain, links, sites);
            components.parts.flatten();
            components
        })
    }

    fn join_blocks(&self) -> Components {
        let mut total = 0;
        let number = |block: &Block| {
            total += block.parts;
            total - block.parts
        };
        let first: Vec<_> = self.blocks.list.iter().map(number).collect();
        let mut parts = Forest::new(total);
        for (block, &ours) in self.blocks.list.iter().zip(&first) {
            for seam in &block.seams {
                let theirs = first[seam.block as usize];
                parts.join(ours + u32::from(seam.ours), theirs + u32::from(seam.theirs));
            }
        }
        Components { first, parts }
    }

    fn join_links(
        &self,
        components: &mut Components,
        terrain: &Terrain,
        links: &[Link],
        sites: &Sites,
    ) {
        let walkable_parts = |cells: &[Cell]| {
            let walkable = cells.iter().filter(|&&cell| sites[cell].is_walkable());
            let mut parts: Vec<_> = walkable
                .map(|&cell| self.part(components, terrain, cell))
                .collect();
            parts.dedup();
            parts
        };
        let clusters = terrain.links.clusters.iter();
        let parts: Vec<_> = clusters
            .map(|cluster| walkable_parts(&cluster.cells))
            .collect();
        for (cluster, near) in parts
            .iter()
            .enumerate()
            .filter(|(_, near)| !near.is_empty())
        {
            for hop in terrain.links.hops(cluster, true) {
                let far = &parts[hop.far];
                if links[hop.link].enabled && !far.is_empty() {
                    near.iter()
                        .chain(far)
                        .for_each(|&part| components.parts.join(near[0], part));
                }
            }
        }
    }

    fn part(&self, components: &Components, terrain: &Terrain, cell: Cell) -> u32 {
        let (chunk, region) = self.chunks.region(&terrain.layout, cell);
        let (block, part) = self.blocks.part(chunk, region);
        components.first[block as usize] + u32::from(part)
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
        components
            .parts
            .parent(self.part(components, terrain, cell))
    }
}

fn distinct<T: Ord>(items: impl Iterator<Item = T>) -> Vec<T> {
    let mut items: Vec<_> = items.collect();
    items.sort_unstable();
    items.dedup();
    items
}
