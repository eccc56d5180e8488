//! Connected components, so that an unreachable target is known without a search.
//!
//! They are weakly connected: a step or link in either direction joins two cells. They are kept in
//! three levels so that edits stay cheap. Cells form regions within a sector, regions form parts
//! within a group of sectors, and parts form components. An edit relabels one sector, and goes up a
//! level only if that changed something.

mod groups;
mod sectors;
mod union_find;

use std::sync::OnceLock;

use groups::{Group, Groups};
use prefetch_index::prefetch_index;
use sectors::Sectors;
use union_find::UnionFind;

use super::CellTable;
use crate::map::Link;
use crate::terrain::{Cell, Terrain, Traversal};

#[derive(Clone, Debug)]
pub(super) struct ComponentIds {
    /// The index of each group's first part.
    first: Vec<u32>,
    parts: UnionFind,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Components {
    sectors: Sectors,
    groups: Groups,
    ids: OnceLock<ComponentIds>,
}

impl Components {
    pub(super) fn new(terrain: &Terrain, cell_table: &CellTable) -> Self {
        let sectors = Sectors::new(terrain, cell_table);
        Self {
            groups: Groups::new(&sectors),
            sectors,
            ids: OnceLock::new(),
        }
    }

    pub(super) fn update(&mut self, terrain: &Terrain, cell_table: &CellTable, edited: &[Cell]) {
        let changed = self.sectors.update(terrain, cell_table, edited);
        if !changed.is_empty() || edited.iter().any(|&cell| terrain.is_linked(cell)) {
            self.groups.update(&self.sectors, changed);
            self.invalidate();
        }
    }

    pub(super) fn prefetch(&self, cell: Cell) {
        prefetch_index(&self.sectors.region_of, cell);
    }

    pub(super) fn invalidate(&mut self) {
        self.ids.take();
    }

    pub(super) fn ids(
        &self,
        terrain: &Terrain,
        links: &[Link],
        cell_table: &CellTable,
    ) -> &ComponentIds {
        self.ids.get_or_init(|| {
            let mut ids = self.join_groups();
            self.join_links(&mut ids, terrain, links, cell_table);
            ids.parts.flatten();
            ids
        })
    }

    fn join_groups(&self) -> ComponentIds {
        let mut total = 0;
        let number = |group: &Group| {
            total += group.parts;
            total - group.parts
        };
        let first: Vec<_> = self.groups.list.iter().map(number).collect();
        let mut parts = UnionFind::new(total);
        for (group, &from) in self.groups.list.iter().zip(&first) {
            for crossing in &group.crossings {
                let to = first[crossing.group as usize];
                parts.union(from + u32::from(crossing.from), to + u32::from(crossing.to));
            }
        }
        ComponentIds { first, parts }
    }

    fn join_links(
        &self,
        ids: &mut ComponentIds,
        terrain: &Terrain,
        links: &[Link],
        cell_table: &CellTable,
    ) {
        let walkable_parts = |cells: &[Cell]| {
            let walkable = cells.iter().filter(|&&cell| cell_table[cell].is_walkable());
            let mut parts: Vec<_> = walkable
                .map(|&cell| self.part(ids, terrain, cell))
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
            for hop in terrain.links.hops(cluster, Traversal::Forward) {
                let far = &parts[hop.far];
                if links[hop.link].enabled && !far.is_empty() {
                    near.iter()
                        .chain(far)
                        .for_each(|&part| ids.parts.union(near[0], part));
                }
            }
        }
    }

    fn part(&self, ids: &ComponentIds, terrain: &Terrain, cell: Cell) -> u32 {
        let (sector, region) = self.sectors.region(&terrain.layout, cell);
        let (group, part) = self.groups.part(sector, region);
        ids.first[group as usize] + u32::from(part)
    }

    /// The component of a walkable cell.
    pub(super) fn component(
        &self,
        terrain: &Terrain,
        links: &[Link],
        cell_table: &CellTable,
        cell: Cell,
    ) -> u32 {
        let ids = self.ids(terrain, links, cell_table);
        ids.parts.parent(self.part(ids, terrain, cell))
    }
}

fn distinct<T: Ord>(items: impl Iterator<Item = T>) -> Vec<T> {
    let mut items: Vec<_> = items.collect();
    items.sort_unstable();
    items.dedup();
    items
}
