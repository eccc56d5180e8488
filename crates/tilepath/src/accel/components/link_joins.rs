//! The pairs of parts that links join.
//!
//! Many links join the same two parts, so each pair is counted. An edit then looks only at the clusters that it has
//! touched, and the components stay as they are unless a pair has come or gone.

use std::collections::VecDeque;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::terrain::{Cell, Cluster, ClusterKey, Links};

/// A group, and one of its parts.
pub(super) type Part = (u32, u16);

/// How many cells and stops of a cluster are read for one unit of budget.
const ITEMS_PER_UNIT: usize = 4;

#[derive(Clone, Debug, Default)]
pub(super) struct LinkJoins {
    counts: FxHashMap<[Part; 2], u32>,
    /// What each cluster has added to the counts, if anything.
    counted: FxHashMap<ClusterKey, Vec<[Part; 2]>>,
    /// By group, the clusters that have been counted with its parts as they are. Some may be gone.
    by_group: FxHashMap<u32, FxHashSet<ClusterKey>>,
    /// The clusters to count again. They are taken in turn, so that one with many links waits for all their far ends.
    waiting: VecDeque<ClusterKey>,
    /// For each of those, whether its own parts may have changed, which the clusters that it is linked to depend on.
    has_changed: FxHashMap<ClusterKey, bool>,
}

impl LinkJoins {
    pub(super) fn uncounted(links: &Links) -> Self {
        let mut joins = Self::default();
        for cluster in &links.clusters {
            joins.mark(cluster.key, false);
        }
        joins
    }

    pub(super) fn pairs(&self) -> impl Iterator<Item = [Part; 2]> {
        self.counts.keys().copied()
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

    /// Notes that a cell's links have changed, or whether it is walkable.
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

    /// Notes that a group's parts have been numbered anew.
    pub(super) fn mark_group(&mut self, group: usize) {
        for key in self.by_group.remove(&(group as u32)).into_iter().flatten() {
            self.mark(key, true);
        }
    }

    /// Counts the next cluster that waits, given the part of each walkable cell. Returns the units of work that it did,
    /// and whether a pair has come or gone.
    pub(super) fn count_next(
        &mut self,
        links: &Links,
        part: impl Fn(Cell) -> Option<Part>,
    ) -> Option<(u32, bool)> {
        let key = self.waiting.pop_front()?;
        let has_changed = self.has_changed.remove(&key) == Some(true);
        let cluster = links.cluster_with(key);
        let new = cluster.map(|cluster| self.find_pairs(links, cluster, has_changed, part));
        let (new, mut differs) = (new.unwrap_or_default(), false);
        for &pair in &new {
            let count = self.counts.entry(pair).or_default();
            differs |= *count == 0;
            *count += 1;
        }
        for pair in self.counted.remove(&key).into_iter().flatten() {
            let count = self.counts.get_mut(&pair).expect("the pair was counted");
            *count -= 1;
            if *count == 0 {
                self.counts.remove(&pair);
                differs = true;
            }
        }
        if !new.is_empty() {
            self.counted.insert(key, new);
        }
        let items = cluster.map_or(0, |cluster| cluster.cells.len() + cluster.stops.len());
        Some((1 + (items / ITEMS_PER_UNIT) as u32, differs))
    }

    /// The pairs that join a cluster's parts to each other, and to the first part of each cluster that it is linked to.
    fn find_pairs(
        &mut self,
        links: &Links,
        cluster: &Cluster,
        has_changed: bool,
        part: impl Fn(Cell) -> Option<Part>,
    ) -> Vec<[Part; 2]> {
        let mut parts: Vec<_> = cluster.cells.iter().filter_map(|&at| part(at)).collect();
        parts.dedup();
        for &(group, _) in &parts {
            self.by_group.entry(group).or_default().insert(cluster.key);
        }
        let own = parts.len();
        if own > 0 || has_changed {
            let first_part = |far: &Cluster| far.cells.iter().find_map(|&cell| part(cell));
            for (far, far_part) in links.next_usable(cluster, first_part) {
                parts.push(far_part);
                if has_changed {
                    self.mark(far.key, false);
                }
            }
        }
        // Without a link that leads somewhere, not even the cluster's own parts are joined.
        if own == 0 || parts.len() == own {
            return Vec::new();
        }
        let others = parts.iter().filter(|&&other| other != parts[0]);
        others
            .map(|&other| [parts[0].min(other), parts[0].max(other)])
            .collect()
    }
}
