//! An index of stairs, elevators and portals: which cells each stop covers, and where it leads.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::{Axial, Cell, Terrain, Traversal};
use crate::map::weight::{self, STRAIGHT};
use crate::map::{Link, LinkKind};

/// The cells of a stop: a connected group of stairs or elevator cells, or one end of a portal.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Cluster {
    /// Empty for a stop whose cell has lost its role.
    pub(crate) cells: Vec<Cell>,
    pub(crate) floor: usize,
    /// The corners of the cells' bounding box.
    pub(crate) bounds: [Axial; 2],
    stops: Vec<usize>,
}

#[derive(Clone, Debug, PartialEq)]
struct Stop {
    link: usize,
    cluster: usize,
}

#[derive(Clone, Debug, PartialEq)]
struct LinkInfo {
    stops: Range<usize>,
    kind: LinkKind,
    one_way: bool,
    cost: u64,
}

/// One use of a link, seen from the cluster at one end.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Hop {
    /// The link's index in the map's list.
    pub(crate) link: usize,
    /// The cluster at the other end.
    pub(crate) far: usize,
    pub(crate) cost: u64,
    pub(crate) changes_floor: bool,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Links {
    pub(crate) clusters: Vec<Cluster>,
    stops: Vec<Stop>,
    infos: Vec<LinkInfo>,
    /// A cell may be in a cluster of stairs or elevator cells, and be a portal's end as well.
    clusters_by_cell: FxHashMap<Cell, [Option<u32>; 2]>,
}

impl Links {
    /// Adds a link, and returns the cells of the clusters that are new.
    pub(super) fn push(&mut self, link: &Link, terrain: &Terrain) -> Vec<Cell> {
        let (first_stop, first_cluster) = (self.stops.len(), self.clusters.len());
        for &pos in &link.stops {
            let cluster = self.cluster_for(terrain.layout.cell_unchecked(pos), link.kind, terrain);
            self.clusters[cluster].stops.push(self.stops.len());
            self.stops.push(Stop {
                link: self.infos.len(),
                cluster,
            });
        }
        self.infos.push(LinkInfo {
            stops: first_stop..self.stops.len(),
            kind: link.kind,
            one_way: link.one_way,
            cost: u64::from(weight::hundredths(link.cost)) * STRAIGHT,
        });
        let new = self.clusters[first_cluster..].iter();
        new.flat_map(|cluster| cluster.cells.iter().copied())
            .collect()
    }

    fn cluster_for(&mut self, seed: Cell, kind: LinkKind, terrain: &Terrain) -> usize {
        let slot = usize::from(kind == LinkKind::Portal);
        let has_role = kind
            .role()
            .is_none_or(|role| terrain.class(seed).role == Some(role));
        if has_role
            && let Some(known) = self
                .clusters_by_cell
                .get(&seed)
                .and_then(|slots| slots[slot])
        {
            return known as usize;
        }
        let cells = match kind.role() {
            _ if !has_role => Vec::new(),
            Some(role) => terrain.flood_role(seed, role),
            None => vec![seed],
        };
        let mut bounds = [terrain.layout.axial(seed); 2];
        for &cell in &cells {
            self.clusters_by_cell.entry(cell).or_default()[slot] = Some(self.clusters.len() as u32);
            let Axial { q, r } = terrain.layout.axial(cell);
            bounds[0] = Axial {
                q: bounds[0].q.min(q),
                r: bounds[0].r.min(r),
            };
            bounds[1] = Axial {
                q: bounds[1].q.max(q),
                r: bounds[1].r.max(r),
            };
        }
        let floor = terrain.layout.floor(seed);
        self.clusters.push(Cluster {
            cells,
            floor,
            bounds,
            stops: Vec::new(),
        });
        self.clusters.len() - 1
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.infos.is_empty()
    }

    /// Every cell that belongs to a stop.
    pub(crate) fn cells(&self) -> impl Iterator<Item = Cell> {
        self.clusters
            .iter()
            .flat_map(|cluster| cluster.cells.iter().copied())
    }

    /// The cells of each of one link's stops.
    pub(crate) fn stop_cells(&self, link: usize) -> impl Iterator<Item = &[Cell]> {
        let stops = self.stops[self.infos[link].stops.clone()].iter();
        stops.map(|stop| &self.clusters[stop.cluster].cells[..])
    }

    /// The cells of all of one link's stops.
    pub(crate) fn cells_of(&self, link: usize) -> impl Iterator<Item = Cell> {
        self.stop_cells(link).flatten().copied()
    }

    fn clusters_at(&self, cell: Cell) -> impl Iterator<Item = usize> {
        let slots = self
            .clusters_by_cell
            .get(&cell)
            .copied()
            .unwrap_or_default();
        slots.into_iter().flatten().map(|cluster| cluster as usize)
    }

    /// The hops that leave a cluster or, going backward, those that arrive at it.
    pub(crate) fn hops(&self, cluster: usize, traversal: Traversal) -> impl Iterator<Item = Hop> {
        let near = &self.clusters[cluster];
        near.stops.iter().flat_map(move |&stop| {
            let link = self.stops[stop].link;
            let info = &self.infos[link];
            let reach = if info.kind == LinkKind::Elevator {
                info.stops.len()
            } else {
                1
            };
            let (back, forward) = match traversal {
                _ if !info.one_way => (reach, reach),
                Traversal::Forward => (0, reach),
                Traversal::Backward => (reach, 0),
            };
            let others = stop.saturating_sub(back).max(info.stops.start)
                ..(stop + forward + 1).min(info.stops.end);
            others
                .filter(move |&other| other != stop)
                .map(move |other| {
                    let far = self.stops[other].cluster;
                    let changes_floor = self.clusters[far].floor != near.floor;
                    Hop {
                        link,
                        far,
                        cost: info.cost,
                        changes_floor,
                    }
                })
        })
    }

    /// Each cell at the other end of each hop that leaves, or arrives at, a cell.
    pub(crate) fn ends(
        &self,
        cell: Cell,
        traversal: Traversal,
    ) -> impl Iterator<Item = (Cell, Hop)> {
        let hops = self
            .clusters_at(cell)
            .flat_map(move |cluster| self.hops(cluster, traversal));
        hops.flat_map(|hop| {
            self.clusters[hop.far]
                .cells
                .iter()
                .map(move |&far| (far, hop))
        })
    }

    /// The cells that a hop in either direction joins to a cell.
    pub(crate) fn adjacent(&self, cell: Cell) -> impl Iterator<Item = (Cell, Hop)> {
        self.ends(cell, Traversal::Forward)
            .chain(self.ends(cell, Traversal::Backward))
    }
}
