//! An index of stairs, elevators and portals: which cells each stop covers, and where it leads.
//!
//! The order in which the index lists cells and hops breaks ties between routes. That order must depend only on the
//! map, and not on its edit history, because a save does not include the history. Only the clusters' numbers depend on
//! the history.

mod edits;
mod rides;
mod spread;

use std::collections::BTreeMap;
use std::ops::Range;

use rustc_hash::FxHashMap;

pub(crate) use rides::{Boarding, Rides};
use spread::Spread;

use super::{Axial, Cell, Traversal};
use crate::map::LinkKind;

/// The cells of a stop: a connected group of stairs or elevator cells, or one end of a portal.
#[derive(Clone, Debug)]
pub(crate) struct Cluster {
    /// In rising order. Empty for a stop whose cell has lost its role.
    pub(crate) cells: Vec<Cell>,
    pub(crate) floor: usize,
    /// The corners of the cells' bounding box.
    pub(crate) bounds: [Axial; 2],
    /// In rising order, and never empty.
    pub(crate) stops: Vec<Stop>,
    pub(crate) key: ClusterKey,
}

/// Identifies a cluster for as long as it has the same cells, whatever else is edited.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct ClusterKey {
    /// The first of its cells or, if it has none, the cell of its stops.
    cell: u32,
    slot: Slot,
}

impl ClusterKey {
    /// The two keys that a cluster can have if `cell` is its first cell.
    pub(crate) fn starting_at(cell: Cell) -> [Self; 2] {
        let cell = cell as u32;
        [Slot::Role, Slot::Portal].map(|slot| Self { cell, slot })
    }
}

/// A cell may have one cluster of each of these sorts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Slot {
    /// Stairs or elevator cells.
    Role,
    Portal,
    /// The stops at a cell that no longer has the role that they need.
    Detached,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Stop {
    /// The link's index in the map's list.
    pub(crate) link: usize,
    /// The stop's index in the link's list.
    place: usize,
}

#[derive(Clone, Debug)]
struct LinkInfo {
    /// The cell and the cluster of each stop.
    stops: Vec<(Cell, usize)>,
    kind: LinkKind,
    one_way: bool,
    enabled: bool,
    /// Whether it is an elevator with several stops on one floor.
    repeats_floor: bool,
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

#[derive(Clone, Debug, Default)]
pub(crate) struct Links {
    pub(crate) clusters: Vec<Cluster>,
    /// In the order of the map's list.
    infos: Vec<LinkInfo>,
    /// By [`Slot`].
    clusters_by_cell: FxHashMap<Cell, [Option<u32>; 3]>,
    /// For each floor, the `q` and the `r` coordinates of its clusters' corners.
    corners: BTreeMap<usize, [Spread<i32>; 2]>,
    costs: Spread<u64>,
    staircases: usize,
    /// How many hops there are between clusters, at most.
    pub(crate) hop_count: usize,
    /// Changes with every edit that may have added a hop.
    pub(crate) gains: u64,
}

impl Links {
    pub(crate) fn is_empty(&self) -> bool {
        self.infos.is_empty()
    }

    pub(crate) fn has_stairs(&self) -> bool {
        self.staircases > 0
    }

    /// The cost of the cheapest link.
    pub(crate) fn min_cost(&self) -> Option<u64> {
        Some(self.costs.ends()?[0])
    }

    /// The corners of a box round all the clusters of a floor.
    pub(crate) fn floor_bounds(&self, floor: usize) -> Option<[Axial; 2]> {
        let [q, r] = self.corners.get(&floor)?;
        let (q, r) = (q.ends()?, r.ends()?);
        Some([0, 1].map(|end| Axial {
            q: q[end],
            r: r[end],
        }))
    }

    /// Every cell that belongs to a stop.
    pub(crate) fn cells(&self) -> impl Iterator<Item = Cell> {
        self.clusters
            .iter()
            .flat_map(|cluster| cluster.cells.iter().copied())
    }

    /// The cluster of each of one link's stops.
    fn clusters_of(&self, link: usize) -> impl Iterator<Item = usize> {
        self.infos[link].stops.iter().map(|&(_, cluster)| cluster)
    }

    /// The cells of each of one link's stops.
    pub(crate) fn stop_cells(&self, link: usize) -> impl Iterator<Item = &[Cell]> {
        self.clusters_of(link)
            .map(|cluster| &self.clusters[cluster].cells[..])
    }

    /// One link's stops and all the cells of their clusters, once each.
    pub(crate) fn cells_of(&self, link: usize) -> impl Iterator<Item = Cell> + use<> {
        let mut cells = self.cells_in(self.clusters_of(link).collect());
        cells.sort_unstable();
        cells.dedup();
        cells.into_iter()
    }

    /// The cells that some clusters are listed under. Many stops may share a cluster, which is then read only once.
    fn cells_in(&self, mut clusters: Vec<usize>) -> Vec<Cell> {
        clusters.sort_unstable();
        clusters.dedup();
        let clusters = clusters.into_iter().map(|index| &self.clusters[index]);
        clusters.flat_map(Cluster::listed_cells).collect()
    }

    fn cluster_in(&self, cell: Cell, slot: Slot) -> Option<usize> {
        Some(self.clusters_by_cell.get(&cell)?[slot as usize]? as usize)
    }

    /// The cluster with this key, if it still exists.
    pub(crate) fn cluster_with(&self, key: ClusterKey) -> Option<&Cluster> {
        let cluster = &self.clusters[self.cluster_in(key.cell as Cell, key.slot)?];
        (cluster.key == key).then_some(cluster)
    }

    /// The clusters that hold a cell.
    pub(crate) fn clusters_at(&self, cell: Cell) -> impl Iterator<Item = &Cluster> {
        let slots = self.clusters_by_cell.get(&cell).copied();
        let [role, portal, _] = slots.unwrap_or_default();
        (role.into_iter().chain(portal)).map(|cluster| &self.clusters[cluster as usize])
    }

    /// The stops whose clusters hold a cell.
    pub(crate) fn stops_at(&self, cell: Cell) -> impl Iterator<Item = Stop> {
        self.clusters_at(cell)
            .flat_map(|cluster| cluster.stops.iter().copied())
    }

    fn cluster_of(&self, stop: Stop) -> &Cluster {
        &self.clusters[self.infos[stop.link].stops[stop.place].1]
    }

    pub(crate) fn is_elevator(&self, link: usize) -> bool {
        self.infos[link].kind == LinkKind::Elevator
    }

    pub(crate) fn cost(&self, link: usize) -> u64 {
        self.infos[link].cost
    }

    /// The indices of the stops that are one hop from `stop`, including its own index. With no `traversal`, the hop may
    /// lead in either direction.
    fn reach(&self, stop: Stop, traversal: Option<Traversal>) -> Range<usize> {
        let info = &self.infos[stop.link];
        let most = match info.kind {
            LinkKind::Elevator => info.stops.len(),
            _ => 1,
        };
        let (back, forward) = match traversal.filter(|_| info.one_way) {
            None => (most, most),
            Some(Traversal::Forward) => (0, most),
            Some(Traversal::Backward) => (most, 0),
        };
        stop.place.saturating_sub(back)..(stop.place + forward + 1).min(info.stops.len())
    }

    /// The hop between a stop and the one at another place of its link.
    fn hop(&self, stop: Stop, place: usize) -> Hop {
        let info = &self.infos[stop.link];
        let far = info.stops[place].1;
        Hop {
            link: stop.link,
            far,
            cost: info.cost,
            changes_floor: self.clusters[far].floor != self.cluster_of(stop).floor,
        }
    }

    fn hops_to(&self, stop: Stop, places: Range<usize>) -> impl Iterator<Item = Hop> {
        let others = places.filter(move |&place| place != stop.place);
        others.map(move |place| self.hop(stop, place))
    }

    /// Each cell at the other end of each hop between a stop and some places of its link.
    fn ends_at(&self, stop: Stop, places: Range<usize>) -> impl Iterator<Item = (Cell, Hop)> {
        self.hops_to(stop, places).flat_map(|hop| {
            let cells = self.clusters[hop.far].cells.iter();
            cells.map(move |&far| (far, hop))
        })
    }

    /// The hops that leave a cluster or, going backward, those that arrive at it.
    pub(crate) fn hops(&self, cluster: usize, traversal: Traversal) -> impl Iterator<Item = Hop> {
        let stops = self.clusters[cluster].stops.iter();
        stops.flat_map(move |&stop| self.hops_to(stop, self.reach(stop, Some(traversal))))
    }

    /// Each cell at the other end of each hop that leaves a stop, or arrives at it, or with no `traversal` does either.
    pub(crate) fn ends(
        &self,
        stop: Stop,
        traversal: Option<Traversal>,
    ) -> impl Iterator<Item = (Cell, Hop)> {
        self.ends_at(stop, self.reach(stop, traversal))
    }

    /// A hop for each stop that leads from one cell to another. It takes no longer for an elevator of many stops.
    pub(crate) fn hops_between(&self, from: Cell, to: Cell) -> impl Iterator<Item = Hop> {
        self.clusters_at(to).flat_map(move |far| {
            self.stops_at(from).filter_map(move |stop| {
                let reach = self.reach(stop, Some(Traversal::Forward));
                let [first, end] = [reach.start, reach.end].map(|place| Stop { place, ..stop });
                let later = &far.stops[far.stops.partition_point(|&other| other < first)..];
                let other = later.iter().find(|&&other| other != stop);
                Some(self.hop(stop, other.filter(|&&other| other < end)?.place))
            })
        })
    }

    /// A link's hops from each stop to the next, each with the cluster that it leaves. `Backward` gives the hops in the
    /// opposite direction, of which a one-way link has none.
    pub(crate) fn legs(&self, link: usize, way: Traversal) -> impl Iterator<Item = (usize, Hop)> {
        let info = &self.infos[link];
        let last = info.stops.len() - 1;
        let is_backward = way == Traversal::Backward;
        let count = if is_backward && info.one_way { 0 } else { last };
        (0..count).map(move |leg| {
            let (place, next) = match is_backward {
                true => (last - leg, last - leg - 1),
                false => (leg, leg + 1),
            };
            (info.stops[place].1, self.hop(Stop { link, place }, next))
        })
    }

    /// For each enabled link at a cluster, finds the nearest cluster in each direction for which `find` returns a
    /// value. Yields the link, the direction, that cluster and the value. Stairs lead only to the next stop, but an
    /// elevator skips stops that cannot be used.
    pub(crate) fn next_usable<T>(
        &self,
        cluster: &Cluster,
        find: impl Fn(&Cluster) -> Option<T> + Copy,
    ) -> impl Iterator<Item = (usize, Traversal, &Cluster, T)> {
        let stops = cluster.stops.iter();
        let in_service = stops.filter(|stop| self.infos[stop.link].enabled);
        in_service.flat_map(move |&stop| {
            let usable = |place| {
                let far = self.cluster_of(Stop { place, ..stop });
                let way = match place < stop.place {
                    true => Traversal::Backward,
                    false => Traversal::Forward,
                };
                Some((stop.link, way, far, find(far)?))
            };
            let reach = self.reach(stop, None);
            let before = (reach.start..stop.place).rev().find_map(usable);
            let after = (stop.place + 1..reach.end).find_map(usable);
            before.into_iter().chain(after)
        })
    }
}

impl Cluster {
    /// The cells under which the index lists this cluster. A cluster with no cells is listed under the cell of its
    /// stops.
    fn listed_cells(&self) -> impl Iterator<Item = Cell> {
        let others = self.cells.iter().skip(1).copied();
        std::iter::once(self.key.cell as Cell).chain(others)
    }
}
