//! One profile's components, and how they follow the map's edits.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::components::Components;
use super::sector::{Sector, SectorId, neighbour};
use crate::map::{LinkKind, Rect};
use crate::query::SearchOptions;
use crate::query::access::AccessTable;
use crate::query::view::MapView;
use crate::terrain::dir::{self, Dir};
use crate::terrain::{CornerCutting, Revision, Traversal};
use crate::{NavGrid, NavPos};

/// To look round more places than this takes about as long as to label their sectors.
const MAX_IGNORED: usize = 36;

#[derive(Debug)]
pub(super) struct Table {
    /// The profile, and the blocked cells that the sectors are labelled for.
    options: SearchOptions,
    access_table: AccessTable,
    /// The map's revision and its terrain's numbering when its edits were last listed.
    seen: Option<(Revision, u64)>,
    /// Those with nowhere to stand are left out.
    sectors: FxHashMap<SectorId, Box<Sector>>,
    to_label: BTreeSet<SectorId>,
    /// The sectors whose crossings may have changed.
    to_join: BTreeSet<SectorId>,
    /// `None` once the graph of regions has changed.
    components: Option<Components>,
}

impl Table {
    pub(super) fn new(options: &SearchOptions, corners: CornerCutting) -> Self {
        Self {
            options: SearchOptions {
                // Any other diagonal has a legal way round it.
                diagonals: corners == CornerCutting::Always,
                extra_costs: Vec::new(),
                zones_of_control: Vec::new(),
                pass_through_cells: Vec::new(),
                own_obstacle: None,
                kind_weights: Vec::new(),
                blocked_cells: Vec::new(),
                allowed_cells: Vec::new(),
                ..options.clone()
            },
            access_table: AccessTable::default(),
            seen: None,
            sectors: FxHashMap::default(),
            to_label: BTreeSet::new(),
            to_join: BTreeSet::new(),
            components: None,
        }
    }

    pub(super) fn serves(&self, view: &MapView<'_>) -> bool {
        let (own, other) = (&self.options, view.options);
        own.diagonals == (view.corners == CornerCutting::Always)
            && (own.size, own.accessible_only, own.no_outside)
                == (other.size, other.accessible_only, other.no_outside)
            && own.keys == other.keys
            && own.forbidden_kinds == other.forbidden_kinds
            && own.allowed_kinds == other.allowed_kinds
            && own.breakable_kinds == other.breakable_kinds
            && own.only_kinds == other.only_kinds
    }

    pub(super) fn blocked_cells(&self) -> &[NavPos] {
        &self.options.blocked_cells
    }

    /// The sectors that it must label before it can answer.
    pub(super) fn backlog(&self) -> usize {
        self.to_label.len()
    }

    /// Takes in the map's edits and another list of blocked cells. It labels at most `most` sectors, and says how many.
    #[inline]
    pub(super) fn update(&mut self, grid: &NavGrid, blocked: &[NavPos], most: usize) -> usize {
        if self.is_current(grid) && self.blocked_cells() == blocked {
            return 0;
        }
        self.list_edits(grid, blocked);
        self.access_table.update(grid, &self.options);
        let (options, access_table) = (self.options.clone(), self.access_table.clone());
        let (view, count) = (
            MapView::new(grid, &options).with_access(&access_table),
            most.min(self.backlog()),
        );
        for _ in 0..count {
            self.to_label
                .pop_first()
                .into_iter()
                .for_each(|id| self.label(&view, id));
        }
        if self.backlog() == 0 {
            std::mem::take(&mut self.to_join)
                .into_iter()
                .for_each(|id| self.join(&view, id));
            self.components = self
                .components
                .take()
                .or_else(|| Some(self.find_components(&view)));
        }
        count
    }

    #[inline]
    fn is_current(&self, grid: &NavGrid) -> bool {
        self.seen == Some((grid.revision(), grid.terrain.numbering)) && self.backlog() == 0
    }

    fn list_edits(&mut self, grid: &NavGrid, blocked: &[NavPos]) {
        let seen = self.seen.replace((grid.revision(), grid.terrain.numbering));
        if seen.is_some_and(|(_, numbering)| numbering != grid.terrain.numbering) {
            self.components = None;
        }
        match seen.and_then(|(revision, _)| grid.journal.since(revision)) {
            Some(edits) => edits.for_each(|edit| self.mark(edit.corner.floor, edit.rect())),
            None => {
                *self = Self {
                    seen: self.seen,
                    ..Self::new(
                        &self.options,
                        if self.options.diagonals {
                            CornerCutting::Always
                        } else {
                            CornerCutting::Never
                        },
                    )
                };
                let floors = grid.data.floors.iter().zip(0..);
                floors.for_each(|(floor, number)| {
                    self.to_label
                        .extend(SectorId::covering(number, floor.bounds))
                });
            }
        }
        if self.blocked_cells() != blocked {
            let old = std::mem::replace(&mut self.options.blocked_cells, blocked.to_vec());
            for &pos in old.iter().chain(blocked).filter(|&&pos| grid.contains(pos)) {
                self.mark(pos.floor, Rect::of_cell(pos));
            }
        }
    }

    /// Lists the sectors with a step that a change to some cells can have changed.
    fn mark(&mut self, floor: u16, rect: Rect) {
        // A diagonal between staggered cells spans two rows.
        let (size, more) = (self.options.size, u32::from(self.options.diagonals));
        self.to_label.extend(SectorId::covering(
            floor,
            rect.grown((size, size + more), (1, 1 + more)),
        ));
    }

    fn label(&mut self, view: &MapView<'_>, id: SectorId) {
        let (mut new, old) = (Sector::new(view, id), self.sectors.remove(&id));
        // With as many regions and the same crossings the graph is the same, whichever cells each region has.
        let is_alike = match old {
            Some(old) => {
                (new.crossings, new.first_node) = (old.crossings, old.first_node);
                new.regions == old.regions && !new.has_links && !old.has_links
            }
            None => new.regions == 0,
        };
        self.components.take_if(|_| !is_alike);
        self.to_join.extend(id.with_neighbours());
        if new.regions > 0 {
            self.sectors.insert(id, Box::new(new));
        }
    }

    fn join(&mut self, view: &MapView<'_>, id: SectorId) {
        let region = |pos| self.sectors.get(&SectorId::of(pos))?.region(pos);
        let crossings = (self.sectors.get(&id))
            .map(|sector| sector.find_crossings(view.layout.shape, id, region));
        if let Some((sector, crossings)) = self.sectors.get_mut(&id).zip(crossings)
            && sector.crossings != crossings
        {
            (sector.crossings, self.components) = (crossings, None);
        }
    }

    /// Each stop of a link is two more nodes: for leaving by it, and for arriving at it. A ride from one stop to the
    /// next is one more. An elevator's rides form a chain, as an edge for each pair of its stops would be too many.
    fn find_components(&mut self, view: &MapView<'_>) -> Components {
        let links = &view.terrain.links;
        let (mut nodes, mut edges) = (2 * links.clusters.len() as u32, Vec::new());
        for sector in self.sectors.values_mut() {
            sector.first_node = nodes;
            nodes += sector.regions;
        }
        for sector in self.sectors.values() {
            edges.extend(sector.crossings.iter().map(|crossing| {
                let to = self.sectors[&crossing.sector].first_node + u32::from(crossing.to);
                (sector.first_node + u32::from(crossing.from), to)
            }));
        }
        for (index, cluster) in links.clusters.iter().enumerate() {
            let leaving = 2 * index as u32;
            for node in cluster
                .cells
                .iter()
                .filter_map(|&cell| self.node(view.layout.pos(cell)))
            {
                edges.extend([(node, leaving), (leaving + 1, node)]);
            }
        }
        for (index, link) in view.grid.data.links.iter().enumerate() {
            for way in [Traversal::Forward, Traversal::Backward] {
                let legs = links.legs(index, way);
                let usable = legs.filter(|&(_, hop)| link.enabled && view.permits(hop));
                for (count, (near, hop)) in usable.enumerate() {
                    edges.extend([(2 * near as u32, nodes), (nodes, 2 * hop.far as u32 + 1)]);
                    if link.kind == LinkKind::Elevator && count > 0 {
                        edges.push((nodes - 1, nodes));
                    }
                    nodes += 1;
                }
            }
        }
        Components::new(nodes, edges)
    }

    #[inline]
    fn node(&self, pos: NavPos) -> Option<u32> {
        let sector = self.sectors.get(&SectorId::of(pos))?;
        Some(sector.first_node + u32::from(sector.region(pos)?))
    }

    /// The component of a position, if the walker can stand there. There must be no backlog.
    #[inline]
    pub(super) fn component(&self, pos: NavPos) -> Option<u32> {
        Some(self.components.as_ref()?.of(self.node(pos)?))
    }

    #[inline]
    pub(super) fn leads_to(&self, start: u32, end: u32) -> bool {
        (self.components.as_ref()).is_some_and(|components| components.leads_to(start, end))
    }

    fn has_step(&self, pos: NavPos, dir: Dir) -> bool {
        (self.sectors.get(&SectorId::of(pos))).is_some_and(|sector| sector.has_step(pos, dir))
    }

    /// Whether it answers rightly from a start with no regard to a walker's blocked cells, since any route through
    /// them can go close round them instead.
    pub(super) fn can_ignore(&self, view: &MapView<'_>, from: NavPos) -> bool {
        let (layout, cells, size) = (view.layout, &view.options.blocked_cells, view.options.size);
        if cells.is_empty()
            || self.options.diagonals
            || cells.len() * size.pow(2) as usize > MAX_IGNORED
            || !self.blocked_cells().is_empty()
            || !self.is_current(view.grid)
        {
            return false;
        }
        let places = cells.iter().flat_map(|&pos| corners_over(pos, size));
        let closed: Vec<_> = places.filter(|&pos| self.node(pos).is_some()).collect();
        let is_linked = |&pos: &NavPos| view.terrain.is_linked(layout.cell_unchecked(pos));
        let around = |dirs: u8| {
            let all = closed.iter().flat_map(move |&pos| {
                dir::each(dirs).map(move |dir| neighbour(layout.shape, pos, dir))
            });
            all.filter(|pos| !closed.contains(pos) && self.node(*pos).is_some())
        };
        let mut unreached: Vec<_> = around(dir::ALL).collect();
        let mut open = Vec::from_iter(around(layout.edge_dirs).next());
        while let Some(pos) = open.pop() {
            unreached.retain(|&other| other != pos);
            for dir in dir::each(layout.edge_dirs) {
                let next = neighbour(layout.shape, pos, dir);
                if unreached.contains(&next)
                    && self.has_step(pos, dir)
                    && self.has_step(next, dir::rotate(dir, 2))
                {
                    open.push(next);
                }
            }
        }
        !closed.contains(&from)
            && !closed.iter().any(is_linked)
            && !around(layout.edge_dirs).any(|pos| unreached.contains(&pos))
    }
}

/// The corners of the footprints that cover a cell.
pub(in crate::query) fn corners_over(pos: NavPos, size: u32) -> impl Iterator<Item = NavPos> {
    (0..size * size).map(move |at| NavPos {
        x: pos.x.saturating_sub_unsigned(at % size),
        y: pos.y.saturating_sub_unsigned(at / size),
        ..pos
    })
}
