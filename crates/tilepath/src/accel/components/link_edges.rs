//! The edges that links make between parts.
//!
//! Many links join the same two parts, so each edge has a reference count. An edit then looks only at the clusters that
//! it has touched, and the components stay as they are unless an edge was added or removed.

use std::collections::VecDeque;

use rustc_hash::{FxHashMap, FxHashSet};

use super::level::{Edge, Node};
use super::{Ground, Valve};
use crate::terrain::{Cell, Cluster, ClusterKey, Links};

/// How many cells and stops of a cluster are read for one unit of budget.
const ITEMS_PER_UNIT: usize = 4;

#[derive(Clone, Debug, Default)]
pub(super) struct LinkEdges<G> {
    counts: FxHashMap<Edge<G>, u32>,
    /// What each cluster has added to the counts, if anything.
    counted: FxHashMap<ClusterKey, Vec<Edge<G>>>,
    /// For each group, the clusters that were counted with the group's current parts. Some of them may have been
    /// removed.
    by_group: FxHashMap<u32, FxHashSet<ClusterKey>>,
    /// The clusters to count again. This is a FIFO queue, so that a cluster with many links waits for all their far
    /// ends.
    waiting: VecDeque<ClusterKey>,
    /// For each waiting cluster, whether its own parts may have changed. The clusters that it is linked to depend on
    /// those parts.
    has_changed: FxHashMap<ClusterKey, bool>,
}

impl<G: Valve> LinkEdges<G> {
    pub(super) fn uncounted(links: &Links) -> Self {
        let mut edges = Self::default();
        for cluster in &links.clusters {
            edges.mark(cluster.key, false);
        }
        edges
    }

    pub(super) fn edges(&self) -> impl Iterator<Item = &Edge<G>> {
        self.counts.keys()
    }

    /// How many clusters wait to be counted.
    pub(super) fn backlog(&self) -> usize {
        self.waiting.len()
    }

    fn mark(&mut self, key: ClusterKey, has_changed: bool) {
        *self.has_changed.entry(key).or_insert_with(|| {
            self.waiting.push_back(key);
            false
        }) |= has_changed;
    }

    /// Notes that a cell's links, or its walkability, have changed.
    pub(super) fn mark_cell(&mut self, links: &Links, cell: Cell) {
        for key in ClusterKey::starting_at(cell) {
            if self.counted.contains_key(&key) {
                self.mark(key, true);
            }
        }
        for cluster in links.clusters_at(cell) {
            self.mark(cluster.key, true);
        }
    }

    /// Notes that a group's parts have been renumbered.
    pub(super) fn mark_group(&mut self, group: usize) {
        for key in self.by_group.remove(&(group as u32)).into_iter().flatten() {
            self.mark(key, true);
        }
    }

    /// Counts the next waiting cluster, given the part of each walkable cell. Returns the units of work used, and
    /// whether an edge was added or removed.
    pub(super) fn count_next(
        &mut self,
        links: &Links,
        ground: &impl Ground<Valve = G>,
        part: impl Fn(Cell) -> Option<Node>,
    ) -> Option<(u32, bool)> {
        let key = self.waiting.pop_front()?;
        let has_changed = self.has_changed.remove(&key) == Some(true);
        let cluster = links.cluster_with(key);
        let new = cluster.map(|cluster| self.find_edges(links, ground, cluster, has_changed, part));
        let (new, mut differs) = (new.unwrap_or_default(), false);
        for edge in &new {
            let count = self.counts.entry(edge.clone()).or_default();
            differs |= *count == 0;
            *count += 1;
        }
        for edge in self.counted.remove(&key).into_iter().flatten() {
            let count = self.counts.get_mut(&edge).expect("the edge was counted");
            *count -= 1;
            if *count == 0 {
                self.counts.remove(&edge);
                differs = true;
            }
        }
        if !new.is_empty() {
            self.counted.insert(key, new);
        }
        let items = cluster.map_or(0, |cluster| cluster.cells.len() + cluster.stops.len());
        Some((1 + (items / ITEMS_PER_UNIT) as u32, differs))
    }

    /// The edges between a cluster's parts, and those to the first part of each cluster that it is linked to.
    fn find_edges(
        &mut self,
        links: &Links,
        ground: &impl Ground<Valve = G>,
        cluster: &Cluster,
        has_changed: bool,
        part: impl Fn(Cell) -> Option<Node>,
    ) -> Vec<Edge<G>> {
        let mut parts: Vec<_> = cluster.cells.iter().filter_map(|&at| part(at)).collect();
        parts.dedup();
        for &(group, _) in &parts {
            self.by_group.entry(group).or_default().insert(cluster.key);
        }
        let mut edges = Vec::new();
        if !parts.is_empty() || has_changed {
            let first = |far: &Cluster| far.cells.iter().find_map(|&at| Some((at, part(at)?)));
            for (link, way, far, (cell, to)) in links.next_usable(cluster, first) {
                let valve = ground.hop_valve(link, way, cell);
                edges.extend(parts.first().map(|&from| Edge { from, to, valve }));
                if has_changed {
                    self.mark(far.key, false);
                }
            }
        }
        // Without a link that leads somewhere, not even the cluster's own parts are joined.
        let Some(&Edge { from, .. }) = edges.first() else {
            return edges;
        };
        let valve =
            ground.cluster_valve(cluster, parts.len() > 1 && !edges.iter().all(Edge::joins));
        if valve != G::default() {
            return vec![Edge {
                from,
                to: from,
                valve,
            }];
        }
        let join = |&to| Edge {
            from,
            to,
            valve: G::default(),
        };
        edges.extend(parts[1..].iter().map(join));
        edges.retain(|edge| edge.to != from);
        edges.shrink_to_fit();
        // With the ends sorted, the clusters at both ends count the same edge.
        for edge in edges.iter_mut().filter(|edge| edge.joins()) {
            (edge.from, edge.to) = (from.min(edge.to), from.max(edge.to));
        }
        edges
    }
}
