//! A* over numbered nodes, a few steps at a time. It knows nothing of tiles.

mod queue;
mod store;

pub(crate) use queue::{Buckets, Heap, Queue};
pub(crate) use store::{Pool, Record, Store};

use store::{Dense, Sparse};

pub(crate) type Node = u32;
pub(crate) type Cost = u64;

/// What is searched.
pub(crate) trait Graph {
    /// Says whether a node is a goal and, if it is not, offers its successors.
    fn examine<S: Store, Q: Queue>(
        &mut self,
        node: Node,
        record: Record,
        frontier: &mut Frontier<'_, S, Q>,
    ) -> bool;
}

/// The nodes reached so far, as a [`Graph`] adds to them.
pub(crate) struct Frontier<'a, S, Q> {
    store: &'a mut S,
    queue: &'a mut Q,
    reopens: bool,
}

impl<S: Store, Q: Queue> Frontier<'_, S, Q> {
    /// Queues a node unless it has been reached as cheaply. `estimate` bounds the rest of the way.
    #[inline(always)]
    pub(crate) fn offer(&mut self, node: Node, record: Record, estimate: impl FnOnce() -> Cost) {
        if self.store.improve(node, record, self.reopens) {
            let rest = estimate();
            self.queue.push(record.cost() + rest, rest, node);
        }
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

/// Runs `$body` with the store and the queue as their own types, so that the loop is compiled for each.
macro_rules! with_frontier {
    ($search:ident, $frontier:ident => $body:expr) => {
        match (&mut $search.nodes, &mut $search.open) {
            (Nodes::Sparse(store), Open::Heap(queue)) => with_frontier!($search, store, queue, $frontier => $body),
            (Nodes::Dense(store), Open::Heap(queue)) => with_frontier!($search, store, queue, $frontier => $body),
            (Nodes::Sparse(store), Open::Buckets(queue)) => with_frontier!($search, store, queue, $frontier => $body),
            (Nodes::Dense(store), Open::Buckets(queue)) => with_frontier!($search, store, queue, $frontier => $body),
        }
    };
    ($search:ident, $store:ident, $queue:ident, $frontier:ident => $body:expr) => {{
        let $frontier = &mut Frontier { store: $store, queue: $queue, reopens: $search.reopens };
        $body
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
    open: Open,
    /// Every node is below this.
    node_count: usize,
    /// Whether an examined node is examined again when a cheaper way to it turns up.
    pub(crate) reopens: bool,
    progress: Progress,
}

impl AStar {
    pub(crate) fn new(node_count: usize, open: Open, reopens: bool) -> Self {
        let nodes = Nodes::Sparse(Sparse::new());
        Self {
            nodes,
            open,
            node_count,
            reopens,
            progress: Progress::default(),
        }
    }

    /// Adds a node to start from. It is its own parent.
    pub(crate) fn seed(&mut self, node: Node, tag: u8, estimate: Cost) {
        with_frontier!(self, frontier => frontier.offer(node, Record::new(0, node, tag), || estimate));
    }

    /// Examines at most `steps` nodes, and returns how many it did.
    pub(crate) fn advance(&mut self, graph: &mut impl Graph, steps: u32, pool: &Pool) -> u32 {
        let mut taken = 0;
        loop {
            self.grow(pool, steps - taken);
            let progress = &mut self.progress;
            taken +=
                with_frontier!(self, frontier => run(graph, frontier, progress, steps - taken));
            if taken == steps || self.progress.finished {
                return taken;
            }
        }
    }

    /// Moves the nodes to a store the size of the map once that is the smaller, or one is idle anyway.
    /// Which store holds them changes no result.
    fn grow(&mut self, pool: &Pool, steps_ahead: u32) {
        let Nodes::Sparse(sparse) = &mut self.nodes else {
            return;
        };
        let dense = if sparse.len() >= sparse_limit(self.node_count) {
            Some(
                pool.take(self.node_count)
                    .unwrap_or_else(|| Dense::new(self.node_count)),
            )
        } else if steps_ahead >= 512 {
            pool.take(self.node_count)
        } else {
            None
        };
        match dense {
            Some(dense) => self.nodes = Nodes::Dense(dense.filled_from(sparse)),
            None => sparse.pause_at(sparse_limit(self.node_count)),
        }
    }

    /// Offers a node's successors again, after its edges have changed. `retag` gives its new tag.
    pub(crate) fn revisit(&mut self, graph: &mut impl Graph, node: Node, retag: impl Fn(u8) -> u8) {
        with_frontier!(self, frontier => {
            let Some(record) = frontier.store.get(node) else { return };
            let record = record.with_tag(retag(record.tag()));
            frontier.store.set(node, record);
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

    pub(crate) fn record(&self, node: Node) -> Option<Record> {
        match &self.nodes {
            Nodes::Sparse(store) => store.get(node),
            Nodes::Dense(store) => store.get(node),
        }
    }

    /// The nodes from a reached node back to a start.
    pub(crate) fn ancestry(&self, node: Node) -> impl Iterator<Item = (Node, Record)> {
        let with_record = |node| Some((node, self.record(node)?));
        std::iter::successors(with_record(node), move |&(node, record)| {
            with_record(record.parent()).filter(|_| record.parent() != node)
        })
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
        let slots = if reached < sparse_limit(self.node_count) {
            reached * 4
        } else {
            self.node_count
        };
        slots * store::SLOT_BYTES + queued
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
    (node_count / 32).max(128)
}

/// The A* loop.
fn run<S: Store, Q: Queue>(
    graph: &mut impl Graph,
    frontier: &mut Frontier<'_, S, Q>,
    progress: &mut Progress,
    steps: u32,
) -> u32 {
    let mut taken = 0;
    while taken < steps && !frontier.store.wants_pause() {
        let next = match progress.best {
            None => frontier.queue.pop().map(|(_, node)| node),
            Some((best, _)) => frontier.queue.pop_cheaper(best),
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
