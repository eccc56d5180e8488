//! A* over numbered nodes, a few steps at a time. It knows nothing of tiles.

mod queue;
mod store;

pub(crate) use queue::{Buckets, Heap, Queue};
pub(crate) use store::{IMPLIED, Pool, Record, Store};

use store::{Dense, Sparse};

pub(crate) type Node = u32;
pub(crate) type Cost = u64;

/// Every edge of a graph costs less.
const MAX_EDGE: Cost = 1 << 32;

/// How many arrivals may wait for their estimates while other nodes are examined.
const BATCH: usize = 24;

/// What is searched.
pub(crate) trait Graph {
    /// Whether a search reaches few nodes, far apart, and each step counts for much.
    const IS_SCATTERED: bool = false;

    /// Says whether a node is a goal and, if it is not, offers its successors.
    fn examine(
        &mut self,
        node: Node,
        record: Record,
        frontier: &mut Frontier<'_, impl Store>,
    ) -> bool;

    /// Bounds the rest of the way from each of some nodes.
    fn estimate(&self, arrivals: &mut [Arrival]);
}

/// A node that has been reached more cheaply than before, and is not yet queued.
///
/// Estimates are made for many of these at once, so that the processor can overlap their cache misses.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Arrival {
    pub(crate) node: Node,
    cost: Cost,
    /// No way from the node to a goal costs less.
    pub(crate) rest: Cost,
}

/// The nodes reached so far, as a [`Graph`] adds to them.
pub(crate) struct Frontier<'a, S> {
    store: &'a mut S,
    arrivals: &'a mut Vec<Arrival>,
    reopens: bool,
}

impl<S: Store> Frontier<'_, S> {
    /// Takes a way to a node, unless the node has been reached as cheaply, and says whether it did.
    #[inline(always)]
    pub(crate) fn offer(&mut self, node: Node, record: Record, parent: Node) -> bool {
        let is_better = self.store.improve(node, record, parent, self.reopens);
        if is_better {
            let cost = record.cost();
            self.arrivals.push(Arrival {
                node,
                cost,
                rest: 0,
            });
        }
        is_better
    }

    /// For three nodes in a row, whether a way at `cost` and then each of `edges` may be taken.
    /// It takes no branch.
    #[inline(always)]
    pub(crate) fn may_improve(&self, first: Node, cost: Cost, edges: [Cost; 3]) -> [bool; 3] {
        self.store.may_improve(first, cost, edges)
    }

    /// Says that a node may soon be offered. Any number will do.
    #[inline(always)]
    pub(crate) fn prefetch(&self, node: usize) {
        self.store.prefetch(node);
    }

    pub(crate) fn cost(&self, node: Node) -> Option<Cost> {
        self.store.get(node).map(Record::cost)
    }
}

#[derive(Clone, Debug)]
enum Nodes {
    Sparse(Sparse),
    Dense(Dense),
}

#[derive(Clone, Debug)]
pub(crate) enum Open {
    Heap(Heap),
    Buckets(Buckets),
}

/// Runs `$body` with the store as its own type, so that it is compiled for each.
macro_rules! with_frontier {
    ($search:ident, $frontier:ident => $body:expr) => {{
        let (arrivals, reopens) = (&mut $search.arrivals, $search.reopens);
        match &mut $search.nodes {
            Nodes::Sparse(store) => {
                let $frontier = &mut Frontier {
                    store,
                    arrivals,
                    reopens,
                };
                $body
            }
            Nodes::Dense(store) => {
                let $frontier = &mut Frontier {
                    store,
                    arrivals,
                    reopens,
                };
                $body
            }
        }
    }};
}

#[derive(Clone, Copy, Debug, Default)]
struct Progress {
    /// The cheapest goal so far.
    best: Option<(Cost, Node)>,
    finished: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct AStar {
    nodes: Nodes,
    arrivals: Vec<Arrival>,
    open: Open,
    /// Every node is below this.
    node_count: usize,
    /// Whether an examined node is examined again when a cheaper way to it turns up.
    pub(crate) reopens: bool,
    progress: Progress,
}

impl AStar {
    pub(crate) fn new(node_count: usize, open: Open, reopens: bool) -> Self {
        Self {
            nodes: Nodes::Sparse(Sparse::new()),
            arrivals: Vec::with_capacity(32),
            open,
            node_count,
            reopens,
            progress: Progress::default(),
        }
    }

    /// Adds a node to start from. It is its own parent, and needs no estimate.
    pub(crate) fn seed(&mut self, node: Node, tag: u8) {
        with_frontier!(self, frontier => frontier.offer(node, Record::new(0, tag), node));
        match &mut self.open {
            Open::Heap(queue) => enqueue(&mut self.arrivals, queue),
            Open::Buckets(queue) => enqueue(&mut self.arrivals, queue),
        }
    }

    /// Examines at most `steps` nodes, and returns how many it did.
    pub(crate) fn advance<G: Graph>(&mut self, graph: &mut G, steps: u32, pool: &Pool) -> u32 {
        let mut taken = 0;
        loop {
            let left = steps - taken;
            self.grow(pool, left, G::IS_SCATTERED);
            let progress = &mut self.progress;
            taken += with_frontier!(self, frontier => match &mut self.open {
                Open::Heap(queue) => run(graph, frontier, queue, progress, left),
                Open::Buckets(queue) => run(graph, frontier, queue, progress, left),
            });
            if taken == steps || self.progress.finished {
                return taken;
            }
        }
    }

    /// Moves the nodes to a store the size of the map once that is the smaller, or one is idle anyway.
    /// Which store holds them changes no result.
    fn grow(&mut self, pool: &Pool, steps_ahead: u32, scattered: bool) {
        let Nodes::Sparse(sparse) = &mut self.nodes else {
            return;
        };
        let dense = if sparse.len() >= sparse_limit(self.node_count) {
            Some(
                pool.take(self.node_count)
                    .unwrap_or_else(|| Dense::new(self.node_count)),
            )
        } else if steps_ahead < 512 {
            None
        } else if scattered {
            // Its nodes would each miss the cache in a flat array. Growing at once spares a move.
            sparse.enlarge(1024);
            None
        } else {
            pool.take(self.node_count)
        };
        match dense {
            Some(dense) => self.nodes = Nodes::Dense(dense.filled_from(sparse)),
            None => sparse.pause_at(sparse_limit(self.node_count)),
        }
    }

    /// Offers a node's successors again, after its edges have changed. It gets a new tag and parent first.
    pub(crate) fn revisit(&mut self, graph: &mut impl Graph, node: Node, tag: u8, parent: Node) {
        with_frontier!(self, frontier => {
            let Some(record) = frontier.store.get(node) else { return };
            let record = record.with_tag(tag);
            frontier.store.set(node, record, parent);
            if record.is_closed() && graph.examine(node, record, frontier) {
                self.progress.offer_goal(record.cost(), node);
            }
        });
    }

    pub(crate) fn is_finished(&self) -> bool {
        self.progress.finished
    }

    /// The cheapest goal, with its cost.
    pub(crate) fn best(&self) -> Option<(Cost, Node)> {
        self.progress.best
    }

    #[inline]
    pub(crate) fn record(&self, node: Node) -> Option<Record> {
        match &self.nodes {
            Nodes::Sparse(store) => store.get(node),
            Nodes::Dense(store) => store.get(node),
        }
    }

    /// The parent of a reached node, unless that was [`IMPLIED`].
    #[inline]
    pub(crate) fn parent(&self, node: Node) -> Node {
        match &self.nodes {
            Nodes::Sparse(store) => store.parent(node),
            Nodes::Dense(store) => store.parent(node),
        }
    }

    /// Roughly the bytes held. It depends only on the steps taken, and not on which stores were idle.
    pub(crate) fn memory(&self) -> usize {
        let reached = match &self.nodes {
            Nodes::Sparse(store) => store.len(),
            Nodes::Dense(store) => store.len(),
        };
        let queued = match &self.open {
            Open::Heap(queue) => queue.memory(),
            Open::Buckets(queue) => queue.memory(),
        };
        if reached < sparse_limit(self.node_count) {
            Sparse::memory_for(reached) + queued
        } else {
            self.node_count * Dense::NODE_BYTES + queued
        }
    }

    /// Leaves a store the size of the map for the next search.
    pub(crate) fn recycle(self, pool: &Pool) {
        if let Nodes::Dense(store) = self.nodes {
            pool.put(store);
        }
    }
}

impl Progress {
    fn offer_goal(&mut self, cost: Cost, node: Node) {
        if self.best.is_none_or(|(best, _)| cost < best) {
            self.best = Some((cost, node));
        }
    }
}

/// How many nodes a hash table holds before a flat array takes over.
fn sparse_limit(node_count: usize) -> usize {
    let limit = (node_count / 32).max(128);
    // A table must not grow fourfold just before it is dropped, as it would on maps of 512² or 1024² cells.
    let last_growth = Sparse::growth_before(limit);
    if limit < 2 * last_growth {
        last_growth / 8 * 7
    } else {
        limit
    }
}

#[inline(always)]
fn enqueue(arrivals: &mut Vec<Arrival>, queue: &mut impl Queue) {
    for &Arrival { node, cost, rest } in &*arrivals {
        queue.push(cost + rest, rest, node);
    }
    arrivals.clear();
}

/// The A* loop.
#[inline(never)]
fn run<G: Graph, Q: Queue>(
    graph: &mut G,
    frontier: &mut Frontier<'_, impl Store>,
    queue: &mut Q,
    progress: &mut Progress,
    steps: u32,
) -> u32 {
    let batch = if G::IS_SCATTERED { BATCH / 6 } else { BATCH };
    let mut taken = 0;
    while taken < steps && !frontier.store.wants_pause() {
        if frontier.arrivals.len() >= batch || !queue.has_peers() || progress.best.is_some() {
            graph.estimate(frontier.arrivals);
            enqueue(frontier.arrivals, queue);
        }
        let next = match progress.best {
            None => queue.pop().map(|(_, node)| node),
            Some((best, _)) => queue.pop_cheaper(best),
        };
        let Some(node) = next else {
            progress.finished = true;
            break;
        };
        // A node is queued again for each better way to it; only the first to come out counts.
        let Some(record) = frontier.store.close(node) else {
            continue;
        };
        taken += 1;
        if graph.examine(node, record, frontier) {
            progress.offer_goal(record.cost(), node);
            if Q::IS_SORTED {
                progress.finished = true;
                break;
            }
        }
    }
    taken
}
