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
    /// By floor, the corners of a box round all its clusters.
    pub(crate) floor_bounds: FxHashMap<usize, [Axial; 2]>,
    /// The cost of the cheapest link.
    pub(crate) min_cost: Option<u64>,
    /// How many hops there are between clusters, at most.
    pub(crate) hop_count: usize,
    pub(crate) has_stairs: bool,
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
        let (stops, cost) = (
            link.stops.len(),
            u64::from(weight::hundredths(link.cost)) * STRAIGHT,
        );
        self.min_cost = Some(self.min_cost.map_or(cost, |least| least.min(cost)));
        self.hop_count += stops
            * if link.kind == LinkKind::Elevator {
                stops
            } else {
                2
            };
        self.has_stairs |= link.kind == LinkKind::Stairs;
        self.infos.push(LinkInfo {
            stops: first_stop..self.stops.len(),
            kind: link.kind,
            one_way: link.one_way,
            cost,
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
            bounds = terrain.layout.axial(cell).added_to(bounds);
        }
        let floor = terrain.layout.floor(seed);
        let all = self.floor_bounds.entry(floor).or_insert(bounds);
        *all = bounds[1].added_to(bounds[0].added_to(*all));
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

    /// The cluster of each of one link's stops.
    pub(crate) fn clusters_of(&self, link: usize) -> impl Iterator<Item = usize> {
        self.stops[self.infos[link].stops.clone()]
            .iter()
            .map(|stop| stop.cluster)
    }

    /// The cells of each of one link's stops.
    pub(crate) fn stop_cells(&self, link: usize) -> impl Iterator<Item = &[Cell]> {
        self.clusters_of(link)
            .map(|cluster| &self.clusters[cluster].cells[..])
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

    /// A link's hops from each stop to the next, each with the cluster that it leaves. `Backward` gives those the
    /// other way along it, which a one-way link lacks.
    pub(crate) fn legs(&self, link: usize, way: Traversal) -> impl Iterator<Item = (usize, Hop)> {
        let info = &self.infos[link];
        let mut clusters: Vec<_> = self.clusters_of(link).collect();
        match way {
            Traversal::Forward => {}
            Traversal::Backward if info.one_way => clusters.clear(),
            Traversal::Backward => clusters.reverse(),
        }
        (1..clusters.len()).map(move |stop| {
            let (near, far) = (clusters[stop - 1], clusters[stop]);
            let hop = Hop {
                link,
                far,
                cost: info.cost,
                changes_floor: self.clusters[far].floor != self.clusters[near].floor,
            };
            (near, hop)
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

    /// The forward [`ends`](Self::ends) from a cell that was reached by a link from `boarded_at`, less those that this
    /// link could have led to at once. Without that, a search would follow each pair of an elevator's stops.
    pub(crate) fn onward_ends(
        &self,
        cell: Cell,
        boarded_at: Option<Cell>,
    ) -> impl Iterator<Item = (Cell, Hop)> {
        let ride =
            boarded_at.and_then(|start| self.only_elevator(start).zip(self.only_elevator(cell)));
        let ride = ride.filter(|(start, end)| start.link == end.link);
        // Riding back may still be the cheapest way to another cell of the first stop.
        let back = ride
            .filter(|(start, _)| !self.infos[start.link].one_way)
            .map(|(start, end)| Hop {
                link: start.link,
                far: start.cluster,
                cost: self.infos[start.link].cost,
                changes_floor: self.clusters[start.cluster].floor
                    != self.clusters[end.cluster].floor,
            });
        let back = back.into_iter().flat_map(|hop| {
            self.clusters[hop.far]
                .cells
                .iter()
                .map(move |&far| (far, hop))
        });
        back.chain(
            ride.is_none()
                .then(|| self.ends(cell, Traversal::Forward))
                .into_iter()
                .flatten(),
        )
    }

    /// The stop at a cell, if it has only one and that is an elevator's.
    fn only_elevator(&self, cell: Cell) -> Option<&Stop> {
        let &[Some(cluster), None] = self.clusters_by_cell.get(&cell)? else {
            return None;
        };
        let [stop] = self.clusters[cluster as usize].stops[..] else {
            return None;
        };
        Some(&self.stops[stop]).filter(|stop| self.infos[stop.link].kind == LinkKind::Elevator)
    }

    /// The cells that a hop in either direction joins to a cell.
    pub(crate) fn adjacent(&self, cell: Cell) -> impl Iterator<Item = (Cell, Hop)> {
        self.ends(cell, Traversal::Forward)
            .chain(self.ends(cell, Traversal::Backward))
    }
}
