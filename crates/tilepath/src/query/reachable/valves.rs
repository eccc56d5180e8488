//! The small graph of what is one-way or locked between components. Only this depends on a walker's keys.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::{FxHashMap, FxHashSet};

use super::ground::{KeyedGround, Locks, Valve};
use super::strong::StrongComponents;
use crate::accel::{Components, Ground};
use crate::map::LinkKind;
use crate::terrain::{Cell, Traversal};

/// The memory limit for one graph's cached results for sets of keys. Recomputing an evicted set costs one pass over the
/// graph, and does not read the map.
const MAX_BYTES: usize = 8 << 20;

#[derive(Debug, Default)]
pub(super) struct ValveGraph {
    /// By component, its node. Node 0 has no edges, and stands for every component that has no valve.
    node_of: Vec<u32>,
    last_node: u32,
    /// Each has its two nodes and its lock.
    edges: Vec<(u32, u32, u32)>,
    /// The cells of the links that were followed cell by cell. An edit to one leaves the graph out of date.
    pub(super) link_cells: FxHashSet<Cell>,
    by_keys: FxHashMap<Vec<String>, StrongComponents>,
    bytes: usize,
}

impl ValveGraph {
    pub(super) fn new(components: &Components<Valve>, ground: &KeyedGround<'_>) -> Self {
        let (mut graph, view) = (Self::default(), &ground.view);
        let (links, mut followed) = (&view.terrain.links, BTreeSet::new());
        components
            .valves()
            .for_each(|(from, to, valve)| match *valve {
                Valve::OneWay(lock) if from != to => {
                    let edge = (graph.node(from), graph.node(to), lock);
                    graph.edges.push(edge);
                }
                Valve::Cluster(key) => {
                    let stops = links.cluster_with(key).into_iter().flat_map(|at| &at.stops);
                    followed.extend(stops.map(|stop| stop.link));
                }
                _ => {}
            });
        // Each cluster of those links is two more nodes: for leaving by it, and for arriving at it. A ride from one stop to
        // the next is one more. An elevator's rides form a chain, as an edge for each pair of its stops would be too many.
        let (open, mut clusters) = (ground.lock([None.into_iter()]), BTreeMap::new());
        for index in followed {
            let link = &view.grid.data.links[index];
            let lock = ground.lock(link.enabled.then(|| link.key().into_iter()));
            for way in [Traversal::Forward, Traversal::Backward] {
                let mut last_ride = None;
                for (near, hop) in links.legs(index, way) {
                    let [[leaving, _], [_, arriving]] = [near, hop.far].map(|cluster| {
                        *(clusters.entry(cluster))
                            .or_insert_with(|| [graph.new_node(), graph.new_node()])
                    });
                    let ride = graph.new_node();
                    graph
                        .edges
                        .extend([(leaving, ride, lock), (ride, arriving, open)]);
                    let last = last_ride
                        .replace(ride)
                        .filter(|_| link.kind == LinkKind::Elevator);
                    graph.edges.extend(last.map(|last| (last, ride, open)));
                }
            }
        }
        for (cluster, [leaving, arriving]) in clusters {
            for &cell in &links.clusters[cluster].cells {
                graph.link_cells.insert(cell);
                if ground.steps(view.layout, cell).is_some() {
                    let node = graph.node(components.component(view.layout, cell));
                    let lock = ground.lock([ground.keys_at(cell)]);
                    graph
                        .edges
                        .extend([(node, leaving, open), (arriving, node, lock)]);
                }
            }
        }
        graph
    }

    fn new_node(&mut self) -> u32 {
        self.last_node += 1;
        self.last_node
    }

    /// The node of a component, which is made if there is none yet.
    fn node(&mut self, component: u32) -> u32 {
        let index = component as usize;
        self.node_of.resize(self.node_of.len().max(index + 1), 0);
        if self.node_of[index] == 0 {
            self.node_of[index] = self.new_node();
        }
        self.node_of[index]
    }

    /// Whether a walker with some keys can go from one component to another.
    pub(super) fn leads_to(&mut self, ends: [u32; 2], locks: &Locks, keys: &[String]) -> bool {
        let [Some(start @ 1..), Some(end @ 1..)] =
            ends.map(|at| self.node_of.get(at as usize).copied())
        else {
            return false;
        };
        if let Some(known) = self.by_keys.get(keys) {
            return known.leads_to(start, end);
        }
        let mut opens = vec![false; locks.len()];
        for (ways, &lock) in locks {
            opens[lock as usize] = ways
                .iter()
                .any(|way| way.iter().all(|key| keys.contains(key)));
        }
        let open = self.edges.iter().filter(|edge| opens[edge.2 as usize]);
        let edges = open.map(|&(from, to, _)| (from, to)).collect();
        let found = StrongComponents::new(self.last_node as usize + 1, edges);
        let bytes = |keys: &[String], found: &StrongComponents| {
            let names: usize = keys.iter().map(String::len).sum();
            size_of::<(Vec<String>, StrongComponents)>() + size_of_val(keys) + names + found.bytes()
        };
        // Evict an arbitrary set. If sets are used in rotation, evicting the oldest would drop each set just before it
        // is needed.
        while self.bytes > MAX_BYTES
            && let Some((keys, dropped)) = self.by_keys.extract_if(|_, _| true).next()
        {
            self.bytes -= bytes(&keys, &dropped);
        }
        self.bytes += bytes(keys, &found);
        self.by_keys
            .entry(keys.to_vec())
            .or_insert(found)
            .leads_to(start, end)
    }
}
