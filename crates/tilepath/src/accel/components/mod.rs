//! Connected components, so that an unreachable target is known without a search.
//!
//! They are weakly connected: a step or link in either direction joins two cells. They are kept in
//! three levels so that edits stay cheap. Cells form regions within a sector, regions form parts
//! within a group of sectors, and steps and links join parts into components. An edit relabels one
//! sector, and goes up a level only if that changed something.

mod groups;
mod link_joins;
mod sectors;
mod union_find;
mod work_set;

use std::sync::OnceLock;

use groups::{Group, Groups};
use link_joins::{LinkJoins, Part};
use prefetch_index::prefetch_index;
use sectors::Sectors;
use union_find::UnionFind;
use work_set::WorkSet;

use super::CellTable;
use crate::terrain::{Cell, Layout, Terrain};

/// The units of budget that labelling a sector is worth, and those for finding the crossings of a sector or a group.
const LABEL_UNITS: u32 = 32;
const CROSSING_UNITS: u32 = 8;
/// How many regions are joined for one unit.
const REGIONS_PER_UNIT: u32 = 4;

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
    link_joins: LinkJoins,
    ids: OnceLock<ComponentIds>,
    /// The work that is left. Each set waits for those before it, and the links wait for all.
    sectors_to_label: WorkSet,
    sectors_to_cross: WorkSet,
    groups_to_join: WorkSet,
    groups_to_cross: WorkSet,
    /// Whether they have been up to date at some time.
    is_built: bool,
}

impl Components {
    fn unlabelled(terrain: &Terrain) -> Self {
        let sectors = Sectors::new(&terrain.layout);
        let groups = Groups::new(&sectors);
        Self {
            sectors_to_label: WorkSet::full(sectors.list.len()),
            sectors_to_cross: WorkSet::full(sectors.list.len()),
            groups_to_join: WorkSet::full(groups.list.len()),
            groups_to_cross: WorkSet::full(groups.list.len()),
            sectors,
            groups,
            link_joins: LinkJoins::uncounted(&terrain.links),
            ..Self::default()
        }
    }

    pub(super) fn is_built(&self) -> bool {
        self.is_built
    }

    pub(super) fn is_fresh(&self) -> bool {
        let sets = [
            &self.sectors_to_label,
            &self.sectors_to_cross,
            &self.groups_to_join,
            &self.groups_to_cross,
        ];
        self.is_built && sets.into_iter().all(WorkSet::is_empty) && self.link_joins.backlog() == 0
    }

    /// Roughly the units of work that are left, on a map of this many cells.
    pub(super) fn backlog(&self, len: usize) -> usize {
        let unlabelled = if self.sectors.list.is_empty() {
            len / sectors::CELLS
        } else {
            self.sectors_to_label.len()
        };
        unlabelled * (LABEL_UNITS + CROSSING_UNITS) as usize + self.link_joins.backlog()
    }

    /// Notes that steps may join a cell to others than before.
    pub(super) fn mark(&mut self, terrain: &Terrain, cell: Cell) {
        self.sectors_to_label
            .insert(self.sectors.sector_of(&terrain.layout, cell));
        if terrain.is_linked(cell) {
            self.mark_links(terrain, cell);
        }
    }

    /// Notes that links may join a cell to others than before.
    pub(super) fn mark_links(&mut self, terrain: &Terrain, cell: Cell) {
        if !self.sectors.list.is_empty() {
            self.link_joins.mark_cell(&terrain.links, cell);
        }
    }

    /// Does about `budget` units of work on an up-to-date cell table, and returns how many it did.
    pub(super) fn advance(
        &mut self,
        terrain: &Terrain,
        cell_table: &CellTable,
        budget: u32,
    ) -> u32 {
        if self.sectors.list.is_empty() {
            *self = Self::unlabelled(terrain);
        }
        let mut used = 0;
        while used < budget {
            let Some(units) = self.work_once(terrain, cell_table) else {
                self.is_built = true;
                break;
            };
            used += units;
        }
        used
    }

    fn work_once(&mut self, terrain: &Terrain, cell_table: &CellTable) -> Option<u32> {
        let layout = &*terrain.layout;
        let Self {
            sectors, groups, ..
        } = self;
        if let Some(sector) = self.sectors_to_label.pop() {
            if sectors.label(layout, cell_table, sector) {
                self.groups_to_join.insert(groups.group_of(sector));
            }
            sectors
                .with_earlier(sector)
                .for_each(|near| self.sectors_to_cross.insert(near));
            Some(LABEL_UNITS)
        } else if let Some(sector) = self.sectors_to_cross.pop() {
            if sectors.find_crossings(layout, cell_table, sector) {
                self.groups_to_join.insert(groups.group_of(sector));
            }
            Some(CROSSING_UNITS)
        } else if let Some(group) = self.groups_to_join.pop() {
            self.ids.take();
            self.link_joins.mark_group(group);
            groups
                .with_bordering(group)
                .for_each(|near| self.groups_to_cross.insert(near));
            Some(1 + groups.join_regions(sectors, group) / REGIONS_PER_UNIT)
        } else if let Some(group) = self.groups_to_cross.pop() {
            groups.find_crossings(sectors, group);
            Some(CROSSING_UNITS)
        } else {
            let walkable_part = |cell: Cell| {
                let is_walkable = cell_table[cell].is_walkable();
                is_walkable.then(|| part(sectors, groups, layout, cell))
            };
            let (units, has_changed) = self.link_joins.count_next(&terrain.links, walkable_part)?;
            if has_changed {
                self.ids.take();
            }
            Some(units)
        }
    }

    pub(super) fn prefetch(&self, cell: Cell) {
        prefetch_index(&self.sectors.region_of, cell);
    }

    pub(super) fn ids(&self) -> &ComponentIds {
        self.ids.get_or_init(|| {
            let mut ids = self.join_groups();
            for [a, b] in self.link_joins.pairs() {
                ids.parts.union(ids.index(a), ids.index(b));
            }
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

    /// The component of a walkable cell.
    pub(super) fn component(&self, layout: &Layout, cell: Cell) -> u32 {
        let ids = self.ids();
        let part = part(&self.sectors, &self.groups, layout, cell);
        ids.parts.parent(ids.index(part))
    }
}

impl ComponentIds {
    fn index(&self, (group, part): Part) -> u32 {
        self.first[group as usize] + u32::from(part)
    }
}

/// The part of a walkable cell.
fn part(sectors: &Sectors, groups: &Groups, layout: &Layout, cell: Cell) -> Part {
    let (sector, region) = sectors.region(layout, cell);
    groups.part(sector, region)
}
