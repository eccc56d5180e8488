//! Where a search keeps its node records: a hash table while it is small, a flat array once it is large.

use std::sync::{Mutex, MutexGuard, PoisonError};

use prefetch_index::prefetch_index;

use super::{Cost, MAX_EDGE, Node};

const CLOSED: u64 = 0x10;
const TAG: u64 = 0x0f;
const COST_SHIFT: u32 = 5;

/// Stands for a parent that the expander can derive from the tag, which saves a write. Node 0 is
/// never searched.
pub(crate) const IMPLIED_PARENT: Node = 0;

/// A node's cost from the start, its closed flag, and a four-bit tag for the expander's own use.
#[derive(Clone, Copy, Debug)]
pub(crate) struct NodeRecord(u64);

impl NodeRecord {
    #[inline]
    pub(crate) fn new(cost: Cost, tag: u8) -> Self {
        Self(cost << COST_SHIFT | u64::from(tag))
    }

    #[inline]
    pub(crate) fn cost(self) -> Cost {
        self.0 >> COST_SHIFT
    }

    #[inline]
    pub(crate) fn tag(self) -> u8 {
        (self.0 & TAG) as u8
    }

    pub(super) fn with_tag(self, tag: u8) -> Self {
        Self(self.0 & !TAG | u64::from(tag))
    }

    #[inline]
    pub(super) fn is_closed(self) -> bool {
        self.0 & CLOSED != 0
    }

    #[inline]
    fn closed(self) -> Self {
        Self(self.0 | CLOSED)
    }

    #[inline]
    fn costs_more_than(self, cost: Cost) -> bool {
        self.0 > (cost << COST_SHIFT | CLOSED | TAG)
    }
}

pub(crate) trait NodeStore {
    fn get(&self, node: Node) -> Option<NodeRecord>;
    /// The last parent given to a stored node. Meaningless if that was [`IMPLIED_PARENT`].
    fn parent(&self, node: Node) -> Node;
    /// Overwrites the record of a stored node.
    fn set(&mut self, node: Node, record: NodeRecord, parent: Node);
    /// Stores the record if it lowers the node's cost, and returns whether it did.
    fn improve(&mut self, node: Node, record: NodeRecord, parent: Node, reopens: bool) -> bool;
    /// Whether `cost` plus each of `edges` may improve three consecutive nodes. False positives are
    /// allowed.
    fn may_improve(&self, first: Node, cost: Cost, edges: [Cost; 3]) -> [bool; 3];
    /// Closes a stored node, and returns its record unless it was closed already.
    fn close(&mut self, node: Node) -> Option<NodeRecord>;
    /// Whether the search should pause to switch to a larger store.
    fn is_full(&self) -> bool;
    /// Prefetches a node's record. An index out of range is harmless.
    fn prefetch(&self, _node: usize) {}
}

#[derive(Clone, Copy, Debug)]
struct Slot {
    record: NodeRecord,
    node: Node,
    parent: Node,
}

impl Slot {
    /// Costs more than any record, so that relaxing an edge needs no test for a new node.
    const EMPTY: Self = Self {
        record: NodeRecord(u64::MAX << COST_SHIFT),
        node: 0,
        parent: IMPLIED_PARENT,
    };
}

/// A hash table with linear probing. It is hand-written because searches measure slower with `FxHashMap`.
#[derive(Clone, Debug)]
pub(super) struct HashStore {
    slots: Vec<Slot>,
    len: usize,
    limit: usize,
}

impl HashStore {
    /// The table starts with this many slots, and grows fourfold whenever it is half full.
    const INITIAL_SLOTS: usize = 64;

    /// The bytes of a table that has grown to hold this many nodes.
    pub(super) fn memory_for(nodes: usize) -> usize {
        let slots = (2 * nodes).max(Self::INITIAL_SLOTS).next_power_of_two();
        (slots << (slots.ilog2() % 2)) * size_of::<Slot>()
    }

    /// The largest node count, up to `nodes`, at which the table rehashes.
    pub(super) fn growth_before(nodes: usize) -> usize {
        let slots = 1 << ((2 * nodes).max(Self::INITIAL_SLOTS).ilog2() & !1);
        slots / 2
    }

    pub(super) fn new() -> Self {
        Self {
            slots: vec![Slot::EMPTY; Self::INITIAL_SLOTS],
            len: 0,
            limit: usize::MAX,
        }
    }

    pub(super) fn len(&self) -> usize {
        self.len
    }

    pub(super) fn set_limit(&mut self, len: usize) {
        self.limit = len;
    }

    pub(super) fn nodes(&self) -> impl Iterator<Item = Node> {
        self.filled().map(|slot| slot.node)
    }

    fn filled(&self) -> impl Iterator<Item = Slot> {
        self.slots.iter().copied().filter(|slot| slot.node != 0)
    }

    /// The node's slot, or the empty one that it would take.
    #[inline(always)]
    fn find_slot(&self, node: Node) -> usize {
        let mask = self.slots.len() - 1;
        let mut index = (u64::from(node).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32) as usize & mask;
        loop {
            // A hit and an empty slot share one branch, because which comes first is unpredictable.
            let found = self.slots[index].node;
            if std::hint::select_unpredictable(found == 0, node, found) == node {
                return index;
            }
            index = (index + 1) & mask;
        }
    }

    /// Grows the table to at least this many slots, a power of two.
    #[cold]
    pub(super) fn grow_to(&mut self, slots: usize) {
        if slots <= self.slots.len() {
            return;
        }
        let mut old = std::mem::replace(&mut self.slots, vec![Slot::EMPTY; slots]);
        // Compacting first, without branches, avoids a misprediction for each slot.
        let mut filled = 0;
        for index in 0..old.len() {
            old[filled] = old[index];
            filled += usize::from(old[index].node != 0);
        }
        for &slot in &old[..filled] {
            let index = self.find_slot(slot.node);
            self.slots[index] = slot;
        }
    }
}

impl NodeStore for HashStore {
    #[inline]
    fn get(&self, node: Node) -> Option<NodeRecord> {
        let slot = self.slots[self.find_slot(node)];
        (slot.node != 0).then_some(slot.record)
    }

    #[inline]
    fn parent(&self, node: Node) -> Node {
        self.slots[self.find_slot(node)].parent
    }

    fn set(&mut self, node: Node, record: NodeRecord, parent: Node) {
        let index = self.find_slot(node);
        self.slots[index] = Slot {
            record,
            node,
            parent,
        };
    }

    #[inline(always)]
    fn improve(&mut self, node: Node, record: NodeRecord, parent: Node, reopens: bool) -> bool {
        let index = self.find_slot(node);
        let slot = &mut self.slots[index];
        if !slot.record.costs_more_than(record.cost()) || !reopens && slot.record.is_closed() {
            return false;
        }
        self.len += usize::from(slot.node == 0);
        *slot = Slot {
            record,
            node,
            parent,
        };
        if self.len * 2 > self.slots.len() {
            self.grow_to(self.slots.len() * 4);
        }
        true
    }

    #[inline(always)]
    fn may_improve(&self, _first: Node, _cost: Cost, _edges: [Cost; 3]) -> [bool; 3] {
        [true; 3]
    }

    #[inline(always)]
    fn close(&mut self, node: Node) -> Option<NodeRecord> {
        let index = self.find_slot(node);
        let known = &mut self.slots[index].record;
        let record = std::mem::replace(known, known.closed());
        (!record.is_closed()).then_some(record)
    }

    #[inline]
    fn is_full(&self) -> bool {
        self.len >= self.limit
    }
}

/// A flat array with a word for every node, reused between searches without clearing.
///
/// A word holds `base - record`. Raising `base` by more than any record makes every old entry read
/// as costlier than any new one, so one comparison tests both a node's generation and its cost.
#[derive(Clone, Debug)]
pub(super) struct ArrayStore {
    /// Both vectors start as zeros, which the allocator provides as untouched pages.
    words: Vec<u64>,
    parents: Vec<Node>,
    base: u64,
    /// Every record is below this.
    record_limit: u64,
    len: usize,
}

impl ArrayStore {
    pub(super) const NODE_BYTES: usize = size_of::<u64>() + size_of::<Node>();

    pub(super) fn new(node_count: usize) -> Self {
        // No route visits a node twice, which bounds its cost.
        let record_limit =
            (node_count as u64).saturating_mul(MAX_EDGE << COST_SHIFT) & !(CLOSED | TAG);
        Self {
            words: vec![0; node_count],
            parents: vec![0; node_count],
            base: record_limit,
            record_limit,
            len: 0,
        }
    }

    pub(super) fn len(&self) -> usize {
        self.len
    }

    pub(super) fn nodes(&self) -> impl Iterator<Item = Node> {
        (0..self.words.len() as Node).filter(|&node| self.get(node).is_some())
    }

    pub(super) fn filled_from(mut self, table: &HashStore) -> Self {
        for slot in table.filled() {
            self.set(slot.node, slot.record, slot.parent);
        }
        self.len = table.len;
        self
    }

    /// Empties the store in constant time. Returns `None` if `base` would overflow.
    fn cleared(mut self) -> Option<Self> {
        self.base = self.base.checked_add(self.record_limit)?;
        Some(self)
    }

    #[inline(always)]
    fn read(&self, node: Node) -> NodeRecord {
        NodeRecord(self.base - self.words[node as usize])
    }
}

impl NodeStore for ArrayStore {
    #[inline]
    fn get(&self, node: Node) -> Option<NodeRecord> {
        Some(self.read(node)).filter(|record| record.0 < self.record_limit)
    }

    #[inline]
    fn parent(&self, node: Node) -> Node {
        self.parents[node as usize]
    }

    #[inline(always)]
    fn set(&mut self, node: Node, record: NodeRecord, parent: Node) {
        self.words[node as usize] = self.base - record.0;
        if parent != IMPLIED_PARENT {
            self.parents[node as usize] = parent;
        }
    }

    #[inline(always)]
    fn improve(&mut self, node: Node, record: NodeRecord, parent: Node, reopens: bool) -> bool {
        let old = self.read(node);
        let is_new = old.0 >= self.record_limit;
        if !old.costs_more_than(record.cost()) || !reopens && old.is_closed() & !is_new {
            return false;
        }
        self.len += usize::from(is_new);
        self.set(node, record, parent);
        true
    }

    #[inline(always)]
    fn may_improve(&self, first: Node, cost: Cost, edges: [Cost; 3]) -> [bool; 3] {
        let words = &self.words[first as usize..first as usize + 3];
        let threshold = self.base - (cost << COST_SHIFT | CLOSED | TAG);
        std::array::from_fn(|at| words[at] < threshold - (edges[at] << COST_SHIFT))
    }

    #[inline(always)]
    fn close(&mut self, node: Node) -> Option<NodeRecord> {
        let record = Some(self.read(node)).filter(|record| !record.is_closed())?;
        self.set(node, record.closed(), IMPLIED_PARENT);
        Some(record)
    }

    #[inline]
    fn is_full(&self) -> bool {
        false
    }

    #[inline(always)]
    fn prefetch(&self, node: usize) {
        prefetch_index(&self.words, node);
    }
}

/// Flat arrays that finished searches have left for reuse.
#[derive(Debug, Default)]
pub(crate) struct StorePool(Mutex<Vec<ArrayStore>>);

impl StorePool {
    /// The most arrays that the pool keeps. It is usually enough for the threads that search in parallel.
    const MAX_IDLE: usize = 4;

    fn idle(&self) -> MutexGuard<'_, Vec<ArrayStore>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn take(&self, node_count: usize) -> Option<ArrayStore> {
        let mut idle = self.idle();
        let fitting = idle
            .iter()
            .rposition(|store| store.words.len() == node_count)?;
        Some(idle.remove(fitting))
    }

    pub(super) fn put(&self, store: ArrayStore) {
        let Some(store) = store.cleared() else {
            return;
        };
        let mut idle = self.idle();
        if idle.len() == Self::MAX_IDLE {
            idle.remove(0);
        }
        idle.push(store);
    }
}

impl Clone for StorePool {
    fn clone(&self) -> Self {
        Self::default()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_array_store_is_cleared_until_its_base_would_overflow() {
        const NODES: usize = 1 << 22;
        let costliest = NodeRecord::new((NODES as u64 - 1) * (MAX_EDGE - 1), 7);
        let (mut store, mut searches) = (Some(ArrayStore::new(NODES)), 0);
        while let Some(mut array) = store {
            assert!(array.get(1).is_none() && array.get(2).is_none());
            assert!(array.improve(1, costliest, IMPLIED_PARENT, false));
            assert!(array.improve(2, NodeRecord::new(0, 0), IMPLIED_PARENT, false));
            assert_eq!(array.close(1).map(NodeRecord::cost), Some(costliest.cost()));
            (store, searches) = (array.cleared(), searches + 1);
        }
        assert_eq!(searches, 31);
    }
}
