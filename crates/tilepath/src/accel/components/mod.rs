//! Connected components, so that an unreachable target is known without a search.
//!
//! They are kept in three levels so that edits stay cheap. Cells form regions within a sector, regions form parts
//! within a group of sectors, and steps and links join parts into components. An edit relabels one sector, and goes up
//! a level only if that changed something.
//!
//! A step or a link may have a *valve*, which is a condition for taking it. It is then listed as an edge between two
//! components instead of merging them. [`reachable`](crate::NavGrid::reachable) puts valves on everything that is
//! one-way or locked. A [`CellTable`] has no valves, so its components are weakly connected: a step or link in either
//! direction joins two cells.

mod groups;
mod level;
mod link_edges;
mod sectors;
mod union_find;

use std::hash::Hash;
use std::sync::OnceLock;

use groups::Groups;
use level::{Edge, Node};
use link_edges::LinkEdges;
use prefetch_index::prefetch_index;
use sectors::Sectors;
use union_find::UnionFind;

use super::CellTable;
use crate::terrain::dir::Dir;
use crate::terrain::{Cell, Cluster, Layout, Terrain, Traversal};

/// The units of budget for labelling a sector, and for finding the edges of a sector or a group.
const LABEL_UNITS: u32 = 32;
const EDGE_UNITS: u32 = 8;
/// How many regions are joined for one unit.
const REGIONS_PER_UNIT: u32 = 4;

/// What a walker needs to take a step or a link. The default value is no valve.
pub(crate) trait Valve: Clone + Default + Ord + Hash {}

impl<G: Clone + Default + Ord + Hash> Valve for G {}

/// The directions of the steps out of a cell.
#[derive(Clone, Copy)]
pub(crate) struct Directions {
    pub(crate) all: u8,
    /// The steps that any walker on the cell can take. A free step with a free step back has no valve.
    pub(crate) free: u8,
}

/// What components are derived from.
pub(crate) trait Ground {
    type Valve: Valve;

    /// `None` for a cell that is not walkable.
    fn steps(&self, layout: &Layout, cell: Cell) -> Option<Directions>;

    /// The valve of a step that is not free both ways.
    fn step_valve(&self, _from: Cell, _dir: Dir) -> Self::Valve {
        Self::Valve::default()
    }

    /// The valve of a ride along a link, or back along it.
    fn hop_valve(&self, _link: usize, _way: Traversal, _to: Cell) -> Self::Valve {
        Self::Valve::default()
    }

    /// A valve that is listed instead of all the rides from a cluster. `is_split` says that the cluster spans several
    /// parts and that one of those rides has a valve.
    fn cluster_valve(&self, _cluster: &Cluster, _is_split: bool) -> Self::Valve {
        Self::Valve::default()
    }
}

impl Ground for CellTable {
    type Valve = ();

    #[inline]
    fn steps(&self, layout: &Layout, cell: Cell) -> Option<Directions> {
        let all = self[cell].outgoing() & layout.edge_dirs;
        self[cell]
            .is_walkable()
            .then_some(Directions { all, free: all })
    }
}

#[derive(Clone, Debug)]
pub(super) struct ComponentIds {
    /// The index of each group's first part.
    first: Vec<u32>,
    parts: UnionFind,
}

impl ComponentIds {
    #[inline]
    fn index(&self, (group, part): Node) -> u32 {
        self.first[group as usize] + u32::from(part)
    }

    #[inline]
    fn of(&self, part: Node) -> u32 {
        self.parts.parent(self.index(part))
    }
}

/// The work that is left on each level waits until the level before it is finished.
#[derive(Clone, Debug, Default)]
pub(crate) struct Components<G = ()> {
    sectors: Sectors<G>,
    groups: Groups<G>,
    links: LinkEdges<G>,
    ids: OnceLock<ComponentIds>,
    /// Whether the components have ever been up to date.
    is_built: bool,
}

impl<G: Valve> Components<G> {
    fn is_begun(&self) -> bool {
        !self.sectors.region_of.is_empty()
    }

    pub(super) fn is_built(&self) -> bool {
        self.is_built
    }

    pub(crate) fn is_fresh(&self) -> bool {
        self.is_built
            && self.sectors.level.is_fresh()
            && self.groups.level.is_fresh()
            && self.links.backlog() == 0
    }

    /// Whether the components have been read since their numbers or their valves last changed.
    pub(crate) fn is_numbered(&self) -> bool {
        self.ids.get().is_some()
    }

    /// Roughly the units of work that are left, on a map of this many cells.
    pub(super) fn backlog(&self, len: usize) -> usize {
        let unlabelled = match self.is_begun() {
            true => self.sectors.level.to_label.len(),
            false => len / sectors::CELLS,
        };
        unlabelled * (LABEL_UNITS + EDGE_UNITS) as usize + self.links.backlog()
    }

    /// Notes that the steps that connect a cell may have changed.
    pub(crate) fn mark(&mut self, terrain: &Terrain, cell: Cell) {
        if self.is_begun() {
            self.sectors.mark(&terrain.layout, cell);
        }
        if terrain.is_linked(cell) {
            self.mark_links(terrain, cell);
        }
    }

    /// Notes that the links that connect a cell may have changed.
    pub(crate) fn mark_links(&mut self, terrain: &Terrain, cell: Cell) {
        if self.is_begun() {
            self.links.mark_cell(&terrain.links, cell);
        }
    }

    /// Does about `budget` units of work, and returns the units used. `ground` must be up to date.
    pub(crate) fn advance(
        &mut self,
        terrain: &Terrain,
        ground: &impl Ground<Valve = G>,
        budget: u32,
    ) -> u32 {
        if !self.is_begun() {
            self.sectors = Sectors::new(&terrain.layout);
            self.groups = Groups::new(&self.sectors);
            self.links = LinkEdges::uncounted(&terrain.links);
        }
        let mut used = 0;
        while used < budget {
            let Some(units) = self.work_once(terrain, ground) else {
                self.is_built = true;
                break;
            };
            used += units;
        }
        used
    }

    fn work_once(&mut self, terrain: &Terrain, ground: &impl Ground<Valve = G>) -> Option<u32> {
        let (layout, sectors, groups) = (&*terrain.layout, &mut self.sectors, &mut self.groups);
        if let Some(sector) = sectors.level.to_label.pop_first() {
            if sectors.label(terrain, ground, sector) {
                groups.mark(sector);
            }
            let is_empty = sectors.level.blocks[sector].nodes == 0;
            Some(if is_empty { EDGE_UNITS } else { LABEL_UNITS })
        } else if let Some(sector) = sectors.level.to_connect.pop_first() {
            if sectors.connect(layout, ground, sector) {
                groups.mark(sector);
            }
            Some(EDGE_UNITS)
        } else if let Some(group) = groups.level.to_label.pop_first() {
            self.ids.take();
            self.links.mark_group(group);
            Some(1 + groups.label(sectors, group) / REGIONS_PER_UNIT)
        } else if let Some(group) = groups.level.to_connect.pop_first() {
            groups.connect(group);
            Some(EDGE_UNITS)
        } else {
            let part = |cell| {
                let is_walkable = ground.steps(layout, cell).is_some();
                is_walkable.then(|| groups.part(sectors.region(layout, cell)))
            };
            let (units, has_changed) = self.links.count_next(&terrain.links, ground, part)?;
            if has_changed {
                self.ids.take();
            }
            Some(units)
        }
    }

    pub(super) fn prefetch(&self, cell: Cell) {
        prefetch_index(&self.sectors.region_of, cell);
    }

    /// The edges between parts.
    fn edges(&self) -> impl Iterator<Item = &Edge<G>> {
        let groups = self.groups.level.blocks.iter();
        groups
            .flat_map(|group| &group.edges)
            .chain(self.links.edges())
    }

    #[inline]
    pub(super) fn ids(&self) -> &ComponentIds {
        self.ids.get_or_init(|| {
            let (mut first, mut total) = (Vec::new(), 0);
            for group in &self.groups.level.blocks {
                first.push(total);
                total += group.nodes;
            }
            let parts = UnionFind::new(total);
            let mut ids = ComponentIds { first, parts };
            let joins = self.edges().filter(|edge| edge.joins());
            joins.for_each(|edge| ids.parts.union(ids.index(edge.from), ids.index(edge.to)));
            ids.parts.flatten();
            ids
        })
    }

    /// The component of a walkable cell.
    #[inline]
    pub(crate) fn component(&self, layout: &Layout, cell: Cell) -> u32 {
        self.ids()
            .of(self.groups.part(self.sectors.region(layout, cell)))
    }

    /// Every valve, with the components that it leads from and to. They come in no particular order.
    pub(crate) fn valves(&self) -> impl Iterator<Item = (u32, u32, &G)> {
        let (ids, valves) = (self.ids(), self.edges().filter(|edge| !edge.joins()));
        valves.map(|edge| (ids.of(edge.from), ids.of(edge.to), &edge.valve))
    }
}
