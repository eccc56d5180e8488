//! Edits to the index of links. Each takes time proportional to the number of stops and clusters that it affects.

use super::{Cluster, ClusterKey, LinkInfo, Links, Slot, Stop};
use crate::map::weight::{self, STRAIGHT};
use crate::map::{Link, LinkKind};
use crate::terrain::{Cell, Terrain};

impl LinkInfo {
    fn hop_count(&self) -> usize {
        match self.kind {
            LinkKind::Elevator => self.stops.len().pow(2),
            _ => 2 * self.stops.len(),
        }
    }
}

impl Links {
    /// Adds a link after the last.
    pub(in crate::terrain) fn push(&mut self, link: &Link, terrain: &Terrain) {
        let repeats_floor = link.kind == LinkKind::Elevator && {
            let mut floors: Vec<_> = link.stops.iter().map(|stop| stop.floor).collect();
            floors.sort_unstable();
            floors.windows(2).any(|pair| pair[0] == pair[1])
        };
        let unplaced = |&pos| (terrain.layout.cell_unchecked(pos), 0);
        let info = LinkInfo {
            stops: link.stops.iter().map(unplaced).collect(),
            kind: link.kind,
            one_way: link.one_way,
            enabled: link.enabled,
            repeats_floor,
            cost: u64::from(weight::hundredths(link.cost)) * STRAIGHT,
        };
        self.costs.insert(info.cost);
        self.hop_count += info.hop_count();
        self.staircases += usize::from(info.kind == LinkKind::Stairs);
        self.gains += 1;
        self.infos.push(info);
        for stop in self.stops_of(self.infos.len() - 1) {
            self.attach(stop, terrain);
        }
    }

    /// Removes a link. The last link takes its index.
    pub(in crate::terrain) fn swap_remove(&mut self, link: usize) {
        // Remove the stops in reverse, so that each comes off the end of a shared cluster's list and shifts no others.
        for stop in self.stops_of(link).rev() {
            let cluster = self.unlist(stop);
            if self.clusters[cluster].stops.is_empty() {
                self.remove_cluster(cluster);
            }
        }
        let last = self.infos.len() - 1;
        if link != last {
            self.stops_of(last)
                .rev()
                .for_each(|stop| _ = self.unlist(stop));
        }
        let info = self.infos.swap_remove(link);
        if link != last {
            self.stops_of(link).for_each(|stop| self.list(stop));
        }
        self.costs.remove(info.cost);
        self.hop_count -= info.hop_count();
        self.staircases -= usize::from(info.kind == LinkKind::Stairs);
    }

    pub(crate) fn set_enabled(&mut self, link: usize, enabled: bool) {
        self.infos[link].enabled = enabled;
    }

    /// Finds the clusters at and beside a cell again, after a change to its role or its edges. Returns the cells at
    /// both ends of the hops that have changed, and whether any hop is new.
    pub(in crate::terrain) fn regroup(
        &mut self,
        cell: Cell,
        terrain: &Terrain,
    ) -> (Vec<Cell>, bool) {
        let near = terrain.layout.edge_neighbours(cell).chain([cell]);
        let slots = near.map(|near| (near, Slot::Role));
        let mut old = Vec::new();
        for (near, slot) in slots.chain([(cell, Slot::Detached)]) {
            if let Some(cluster) = self.cluster_in(near, slot) {
                old.push(self.remove_cluster(cluster));
            }
        }
        for &stop in old.iter().flat_map(|cluster| &cluster.stops) {
            self.attach(stop, terrain);
        }
        let (mut cells, mut clusters, mut gains) = (Vec::new(), Vec::new(), false);
        for old in &old {
            let now = |stop: &Stop| self.infos[stop.link].stops[stop.place].1;
            let mut new: Vec<_> = old.stops.iter().map(now).collect();
            new.sort_unstable();
            new.dedup();
            new.retain(|&new| self.clusters[new].cells != old.cells);
            if new.is_empty() {
                continue;
            }
            let mut new_cells = new.iter().flat_map(|&new| &self.clusters[new].cells);
            gains |= new_cells.any(|cell| old.cells.binary_search(cell).is_err());
            cells.extend(&old.cells);
            for &stop in &old.stops {
                let joined = &self.infos[stop.link].stops[self.reach(stop, None)];
                clusters.extend(joined.iter().map(|&(_, cluster)| cluster));
            }
        }
        cells.extend(self.cells_in(clusters));
        cells.sort_unstable();
        cells.dedup();
        self.gains += u64::from(gains);
        (cells, gains)
    }

    fn stops_of(&self, link: usize) -> impl DoubleEndedIterator<Item = Stop> + use<> {
        (0..self.infos[link].stops.len()).map(move |place| Stop { link, place })
    }

    /// Puts a stop in the cluster of its cell, which is made if there is none yet.
    fn attach(&mut self, stop: Stop, terrain: &Terrain) {
        let info = &self.infos[stop.link];
        let (cell, role) = (info.stops[stop.place].0, info.kind.role());
        let slot = match role {
            None => Slot::Portal,
            Some(_) if terrain.class(cell).role == role => Slot::Role,
            Some(_) => Slot::Detached,
        };
        let cluster = self.cluster_in(cell, slot).unwrap_or_else(|| {
            let mut cells = match (slot, role) {
                (Slot::Detached, _) => Vec::new(),
                (_, Some(role)) => terrain.flood_role(cell, role),
                (_, None) => vec![cell],
            };
            cells.sort_unstable();
            let first = cells.first().copied().unwrap_or(cell);
            self.add_cluster(cells, first, slot, terrain)
        });
        self.infos[stop.link].stops[stop.place].1 = cluster;
        self.list(stop);
    }

    /// Adds a stop to the list of its cluster.
    fn list(&mut self, stop: Stop) {
        let stops = &mut self.clusters[self.infos[stop.link].stops[stop.place].1].stops;
        stops.insert(stops.partition_point(|&other| other < stop), stop);
    }

    /// Takes a stop off the list of its cluster, and returns that cluster.
    fn unlist(&mut self, stop: Stop) -> usize {
        let cluster = self.infos[stop.link].stops[stop.place].1;
        let stops = &mut self.clusters[cluster].stops;
        stops.remove(stops.partition_point(|&other| other < stop));
        cluster
    }

    fn add_cluster(
        &mut self,
        cells: Vec<Cell>,
        first: Cell,
        slot: Slot,
        terrain: &Terrain,
    ) -> usize {
        let (layout, index) = (&terrain.layout, self.clusters.len());
        let grown = |bounds, &cell| layout.axial(cell).added_to(bounds);
        let cluster = Cluster {
            floor: layout.floor(first),
            bounds: cells.iter().fold([layout.axial(first); 2], grown),
            cells,
            stops: Vec::with_capacity(1),
            key: ClusterKey {
                cell: first as u32,
                slot,
            },
        };
        let [q, r] = self.corners.entry(cluster.floor).or_default();
        for corner in cluster.bounds {
            q.insert(corner.q);
            r.insert(corner.r);
        }
        self.clusters.push(cluster);
        self.number_cluster(index);
        index
    }

    /// Removes a cluster. The last cluster takes its index. The caller must attach the removed cluster's stops again.
    fn remove_cluster(&mut self, index: usize) -> Cluster {
        let cluster = self.clusters.swap_remove(index);
        for cell in cluster.listed_cells() {
            let slots = self.clusters_by_cell.entry(cell).or_default();
            slots[cluster.key.slot as usize] = None;
            if *slots == [None; 3] {
                self.clusters_by_cell.remove(&cell);
            }
        }
        let [q, r] = self.corners.entry(cluster.floor).or_default();
        for corner in cluster.bounds {
            q.remove(corner.q);
            r.remove(corner.r);
        }
        if index < self.clusters.len() {
            self.number_cluster(index);
        }
        cluster
    }

    /// Writes a cluster's index into its cells and its stops.
    fn number_cluster(&mut self, index: usize) {
        let cluster = &self.clusters[index];
        for cell in cluster.listed_cells() {
            let slots = self.clusters_by_cell.entry(cell).or_default();
            slots[cluster.key.slot as usize] = Some(index as u32);
        }
        for stop in &cluster.stops {
            self.infos[stop.link].stops[stop.place].1 = index;
        }
    }
}
