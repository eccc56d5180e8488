//! The A* loop, and the trait by which it asks for a node's successors.

use super::open_list::{BucketQueue, HeapQueue, OpenList};
use super::store::{ArrayStore, HashStore, NodeRecord, NodeStore, StorePool};
use super::{Cost, Node};

/// How many successors may wait for their heuristic while other nodes are expanded.
const BATCH: usize = 24;

/// The graph that A* searches: its goal test, its successors and its heuristic.
pub(crate) trait Expander {
    /// Whether a search reaches few nodes, far apart, as JPS does. The search then uses the hash table for longer, and
    /// computes its heuristic in smaller batches.
    const IS_SPARSE: bool = false;

    /// Returns whether a node is a goal. If it is not, relaxes the edges to its successors.
    fn expand(
        &mut self,
        node: Node,
        record: NodeRecord,
        frontier: &mut Frontier<'_, impl NodeStore>,
    ) -> bool;

    /// Sets `h` for each successor.
    fn estimate(&self, successors: &mut [Successor]);
}

/// A node whose cost has just been lowered, and which is not yet on the open list.
///
/// The heuristic is computed for many successors in one batch, so that their cache misses overlap.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Successor {
    pub(crate) node: Node,
    /// The cost from the start.
    g: Cost,
    /// The estimated cost to the goal.
    pub(crate) h: Cost,
}

/// The part of a search's state that an [`Expander`] adds to.
pub(crate) struct Frontier<'a, S> {
    store: &'a mut S,
    successors: &'a mut Vec<Successor>,
    reopens: bool,
}

impl<S: NodeStore> Frontier<'_, S> {
    /// Stores the record if it lowers the node's cost, and returns whether it did.
    #[inline(always)]
    pub(crate) fn relax(&mut self, node: Node, record: NodeRecord, parent: Node) -> bool {
        let is_better = self.store.improve(node, record, parent, self.reopens);
        if is_better {
            let g = record.cost();
            self.successors.push(Successor { node, g, h: 0 });
        }
        is_better
    }

    /// Queues a reached node to go on the open list again, at its current cost.
    fn reopen(&mut self, node: Node) {
        if let Some(record) = self.store.get(node) {
            let (g, parent) = (record.cost(), self.parent(node));
            self.store
                .set(node, NodeRecord::new(g, record.tag()), parent);
            self.successors.push(Successor { node, g, h: 0 });
        }
    }

    /// A branchless test of whether `cost` plus each of `edges` may improve three consecutive nodes.
    #[inline(always)]
    pub(crate) fn may_improve(&self, first: Node, cost: Cost, edges: [Cost; 3]) -> [bool; 3] {
        self.store.may_improve(first, cost, edges)
    }

    /// Prefetches a node's record. An index out of range is harmless.
    #[inline(always)]
    pub(crate) fn prefetch(&self, node: usize) {
        self.store.prefetch(node);
    }

    /// The parent of a reached node. Meaningless if the expander left it implied by the tag.
    pub(crate) fn parent(&self, node: Node) -> Node {
        self.store.parent(node)
    }

    pub(crate) fn cost(&self, node: Node) -> Option<Cost> {
        self.store.get(node).map(NodeRecord::cost)
    }
}

#[derive(Clone, Debug)]
enum AnyStore {
    Hash(HashStore),
    Array(ArrayStore),
}

#[derive(Clone, Debug)]
pub(crate) enum AnyOpenList {
    Heap(HeapQueue),
    Buckets(BucketQueue),
}

/// Runs `$body` with a [`Frontier`] over the concrete store, so that it is monomorphised for each.
macro_rules! with_frontier {
    ($search:ident, $frontier:ident => $body:expr) => {{
        let (successors, reopens) = (&mut $search.successors, $search.reopens);
        match &mut $search.nodes {
            AnyStore::Hash(store) => {
                let $frontier = &mut Frontier {
                    store,
                    successors,
                    reopens,
                };
                $body
            }
            AnyStore::Array(store) => {
                let $frontier = &mut Frontier {
                    store,
                    successors,
                    reopens,
                };
                $body
            }
        }
    }};
}

#[derive(Clone, Copy, Debug, Default)]
struct Outcome {
    /// The cheapest goal so far.
    best: Option<(Cost, Node)>,
    finished: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct AStar {
    nodes: AnyStore,
    successors: Vec<Successor>,
    open: AnyOpenList,
    /// One more than the highest node.
    node_count: usize,
    /// Whether a closed node is reopened when a cheaper route to it is found.
    pub(crate) reopens: bool,
    outcome: Outcome,
}

impl AStar {
    pub(crate) fn new(node_count: usize, open: AnyOpenList, reopens: bool) -> Self {
        Self {
            nodes: AnyStore::Hash(HashStore::new()),
            successors: Vec::with_capacity(32),
            open,
            node_count,
            reopens,
            outcome: Outcome::default(),
        }
    }

    /// Adds a start node. It is its own parent, and needs no heuristic.
    pub(crate) fn add_start(&mut self, node: Node, tag: u8) {
        with_frontier!(self, frontier => frontier.relax(node, NodeRecord::new(0, tag), node));
        match &mut self.open {
            AnyOpenList::Heap(open_list) => enqueue(&mut self.successors, open_list),
            AnyOpenList::Buckets(open_list) => enqueue(&mut self.successors, open_list),
        }
    }

    /// Expands at most `budget` nodes, and returns how many it did.
    pub(crate) fn advance<G: Expander>(
        &mut self,
        expander: &mut G,
        budget: u32,
        pool: &StorePool,
    ) -> u32 {
        let mut used = 0;
        loop {
            let left = budget - used;
            self.grow_store(pool, left, G::IS_SPARSE);
            let outcome = &mut self.outcome;
            used += with_frontier!(self, frontier => match &mut self.open {
                AnyOpenList::Heap(open_list) => run(expander, frontier, open_list, outcome, left),
                AnyOpenList::Buckets(open_list) => run(expander, frontier, open_list, outcome, left),
            });
            if used == budget || self.outcome.finished {
                return used;
            }
        }
    }

    /// Switches from the hash table to a flat array once the array is smaller, or if the pool has a spare array. The
    /// choice of store never changes a result.
    fn grow_store(&mut self, pool: &StorePool, budget: u32, is_sparse: bool) {
        let AnyStore::Hash(table) = &mut self.nodes else {
            return;
        };
        let array = if table.len() >= hash_store_limit(self.node_count) {
            Some(
                pool.take(self.node_count)
                    .unwrap_or_else(|| ArrayStore::new(self.node_count)),
            )
        } else if budget < 512 {
            None
        } else if is_sparse {
            // Scattered nodes would each miss the cache in a flat array. Growing now saves a rehash.
            table.grow_to(1024);
            None
        } else {
            pool.take(self.node_count)
        };
        match array {
            Some(array) => self.nodes = AnyStore::Array(array.filled_from(table)),
            None => table.set_limit(hash_store_limit(self.node_count)),
        }
    }

    /// Gives a reached node a new tag and parent and, if it is closed, expands it again. This is how a search handles a
    /// change to the node's edges.
    pub(crate) fn expand_again(
        &mut self,
        expander: &mut impl Expander,
        node: Node,
        tag: u8,
        parent: Node,
    ) {
        with_frontier!(self, frontier => {
            let Some(record) = frontier.store.get(node) else { return };
            let record = record.with_tag(tag);
            frontier.store.set(node, record, parent);
            if record.is_closed() && expander.expand(node, record, frontier) {
                // A goal counts only once the open list has reached its key. After new estimates that may not be so, so
                // the goal is reopened.
                frontier.reopen(node);
            }
        });
    }

    /// Takes every open node off the list, to be put back with a new estimate. Returns how many there were.
    ///
    /// This is how a search handles an edit that has made its estimates too high. The closed nodes need no update, as
    /// they are reopened when a cheaper route reaches them.
    pub(crate) fn estimate_again(&mut self) -> usize {
        let mut nodes = Vec::new();
        match &mut self.open {
            AnyOpenList::Heap(open_list) => nodes.extend(std::iter::from_fn(|| open_list.pop())),
            AnyOpenList::Buckets(open_list) => {
                nodes.extend(std::iter::from_fn(|| open_list.pop()));
                open_list.rewind();
            }
        }
        let best = self.outcome.best.take();
        with_frontier!(self, frontier => {
            // In reverse, so that the nodes in one bucket keep their order.
            for &(_, node) in nodes.iter().rev() {
                if frontier.store.get(node).is_some_and(|record| !record.is_closed()) {
                    frontier.reopen(node);
                }
            }
            // The best goal so far is reopened, because the open list must reach its key again.
            best.into_iter().for_each(|(_, node)| frontier.reopen(node));
        });
        nodes.len()
    }

    /// The same search with other node numbers, and with its heuristic recomputed. `renumber` returns a reached node's
    /// new number, tag and parent, or `None` to forget the node.
    pub(crate) fn renumbered(
        &self,
        node_count: usize,
        open: AnyOpenList,
        renumber: impl Fn(Node) -> Option<(Node, u8, Node)>,
    ) -> Self {
        let mut nodes: Vec<_> = match &self.nodes {
            AnyStore::Hash(store) => store.nodes().collect(),
            AnyStore::Array(store) => store.nodes().collect(),
        };
        // The order breaks ties, and must not depend on which store the pool happened to have.
        nodes.sort_unstable();
        let mut new = Self::new(node_count, open, self.reopens);
        if nodes.len() >= hash_store_limit(node_count) {
            new.nodes = AnyStore::Array(ArrayStore::new(node_count));
        }
        let reached = nodes
            .into_iter()
            .filter_map(|old| self.record(old).zip(renumber(old)));
        // The best goal so far is reopened, because the new open list must reach its key again.
        let best = self.best().and_then(|(_, node)| Some(renumber(node)?.0));
        with_frontier!(new, frontier => for (record, (node, tag, parent)) in reached {
            if record.is_closed() && Some(node) != best {
                frontier.store.improve(node, record.with_tag(tag), parent, true);
            } else {
                frontier.relax(node, NodeRecord::new(record.cost(), tag), parent);
            }
        });
        new
    }

    pub(crate) fn has_buckets(&self) -> bool {
        matches!(self.open, AnyOpenList::Buckets(_))
    }

    pub(crate) fn is_finished(&self) -> bool {
        self.outcome.finished
    }

    /// The cheapest goal, with its cost.
    pub(crate) fn best(&self) -> Option<(Cost, Node)> {
        self.outcome.best
    }

    #[inline]
    pub(crate) fn record(&self, node: Node) -> Option<NodeRecord> {
        match &self.nodes {
            AnyStore::Hash(store) => store.get(node),
            AnyStore::Array(store) => store.get(node),
        }
    }

    /// The parent of a reached node. Meaningless if the expander left it implied by the tag.
    #[inline]
    pub(crate) fn parent(&self, node: Node) -> Node {
        match &self.nodes {
            AnyStore::Hash(store) => store.parent(node),
            AnyStore::Array(store) => store.parent(node),
        }
    }

    /// Roughly the bytes held. It depends only on the nodes expanded and not on the state of the
    /// pool, so that scheduling by memory stays deterministic.
    pub(crate) fn memory(&self) -> usize {
        let reached = match &self.nodes {
            AnyStore::Hash(store) => store.len(),
            AnyStore::Array(store) => store.len(),
        };
        let queued = match &self.open {
            AnyOpenList::Heap(open_list) => open_list.memory(),
            AnyOpenList::Buckets(open_list) => open_list.memory(),
        };
        if reached < hash_store_limit(self.node_count) {
            HashStore::memory_for(reached) + queued
        } else {
            self.node_count * ArrayStore::NODE_BYTES + queued
        }
    }

    /// Returns the flat array, if there is one, to the pool.
    pub(crate) fn recycle(self, pool: &StorePool) {
        if let AnyStore::Array(store) = self.nodes {
            pool.put(store);
        }
    }
}

impl Outcome {
    fn record_goal(&mut self, cost: Cost, node: Node) {
        if self.best.is_none_or(|(best, _)| cost < best) {
            self.best = Some((cost, node));
        }
    }
}

/// How many nodes a hash table holds before a flat array takes over.
fn hash_store_limit(node_count: usize) -> usize {
    let limit = (node_count / 32).max(128);
    // Avoid a fourfold rehash just before the switch, as would happen on maps of 512² or 1024² cells.
    let last_growth = HashStore::growth_before(limit);
    if limit < 2 * last_growth {
        last_growth / 8 * 7
    } else {
        limit
    }
}

#[inline(always)]
fn enqueue(successors: &mut Vec<Successor>, open_list: &mut impl OpenList) {
    for &Successor { node, g, h } in &*successors {
        open_list.push(g + h, h, node);
    }
    successors.clear();
}

/// The A* loop.
#[inline(never)]
fn run<G: Expander, Q: OpenList>(
    expander: &mut G,
    frontier: &mut Frontier<'_, impl NodeStore>,
    open_list: &mut Q,
    outcome: &mut Outcome,
    budget: u32,
) -> u32 {
    let batch = if G::IS_SPARSE { BATCH / 6 } else { BATCH };
    let mut used = 0;
    while used < budget && !frontier.store.is_full() {
        if frontier.successors.len() >= batch
            || !open_list.can_defer_pushes()
            || outcome.best.is_some()
        {
            expander.estimate(frontier.successors);
            enqueue(frontier.successors, open_list);
        }
        let next = match outcome.best {
            None => open_list.pop().map(|(_, node)| node),
            Some((best, _)) => open_list.pop_cheaper(best),
        };
        let Some(node) = next else {
            outcome.finished = true;
            break;
        };
        // There is no decrease-key: an improved node is pushed again, and its stale entries are skipped.
        let Some(record) = frontier.store.close(node) else {
            continue;
        };
        used += 1;
        if expander.expand(node, record, frontier) {
            outcome.record_goal(record.cost(), node);
            if Q::IS_SORTED {
                outcome.finished = true;
                break;
            }
        }
    }
    used
}
