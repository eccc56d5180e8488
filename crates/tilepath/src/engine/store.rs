//! Where a search keeps its nodes: a hash table while it is small, a flat array once it is large.

use std::sync::{Mutex, MutexGuard, PoisonError};

use prefetch_index::prefetch_index;

use super::{Cost, MAX_EDGE, Node};

const CLOSED: u64 = 0x10;
const TAG: u64 = 0x0f;
const COST_SHIFT: u32 = 5;

/// In place of a parent that the graph can tell from the tag. Node 0 is never searched.
pub(crate) const IMPLIED: Node = 0;

/// How a node was reached: the cost, whether it has been examined, and four bits for the graph's own use.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Record(u64);

impl Record {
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

pub(crate) trait Store {
    fn get(&self, node: Node) -> Option<Record>;
    /// The parent that a node in the store was last given, if that was not [`IMPLIED`].
    fn parent(&self, node: Node) -> Node;
    /// Replaces what is known of a node that is in the store.
    fn set(&mut self, node: Node, record: Record, parent: Node);
    /// Keeps the record if it is the cheapest way to the node yet, and says whether it did.
    fn improve(&mut self, node: Node, record: Record, parent: Node, reopens: bool) -> bool;
    /// For three nodes in a row, whether `cost` and each edge may improve them. A false yes only wastes time.
    fn may_improve(&self, first: Node, cost: Cost, edges: [Cost; 3]) -> [bool; 3];
    /// Marks a node that is in the store as examined, and returns its record unless it already was.
    fn close(&mut self, node: Node) -> Option<Record>;
    /// Whether the search should stop and look for a larger store.
    fn wants_pause(&self) -> bool;
    /// Starts to fetch what is known of a node. Any number will do.
    fn prefetch(&self, _node: usize) {}
}

#[derive(Clone, Copy, Debug)]
struct Slot {
    record: Record,
    node: Node,
    parent: Node,
}

impl Slot {
    /// Dearer than any record, so that an offer need not ask whether the node is new.
    const EMPTY: Self = Self {
        record: Record(u64::MAX << COST_SHIFT),
        node: 0,
        parent: IMPLIED,
    };
}

/// An open-addressed table.
#[derive(Clone, Debug)]
pub(super) struct Sparse {
    slots: Vec<Slot>,
    len: usize,
    pause_at: usize,
}

impl Sparse {
    /// The table starts with this many slots, and grows fourfold whenever it is half full.
    const FIRST: usize = 64;

    /// The bytes of a table that has grown to hold this many nodes.
    pub(super) fn memory_for(nodes: usize) -> usize {
        let slots = (2 * nodes).max(Self::FIRST).next_power_of_two();
        (slots << (slots.ilog2() % 2)) * size_of::<Slot>()
    }

    /// The most nodes, up to this many, at which a table is half full.
    pub(super) fn growth_before(nodes: usize) -> usize {
        let slots = 1 << ((2 * nodes).max(Self::FIRST).ilog2() & !1);
        slots / 2
    }

    pub(super) fn new() -> Self {
        Self {
            slots: vec![Slot::EMPTY; Self::FIRST],
            len: 0,
            pause_at: usize::MAX,
        }
    }

    pub(super) fn len(&self) -> usize {
        self.len
    }

    pub(super) fn pause_at(&mut self, len: usize) {
        self.pause_at = len;
    }

    fn filled(&self) -> impl Iterator<Item = Slot> {
        self.slots.iter().copied().filter(|slot| slot.node != 0)
    }

    /// The node's slot, or the empty one that it would take.
    #[inline(always)]
    fn locate(&self, node: Node) -> usize {
        let mask = self.slots.len() - 1;
        let mut index = (u64::from(node).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32) as usize & mask;
        loop {
            // One test for both ends of the search, since which it will be cannot be predicted.
            let found = self.slots[index].node;
            if std::hint::select_unpredictable(found == 0, node, found) == node {
                return index;
            }
            index = (index + 1) & mask;
        }
    }

    /// Grows the table to at least this many slots, a power of two.
    #[cold]
    pub(super) fn enlarge(&mut self, slots: usize) {
        if slots <= self.slots.len() {
            return;
        }
        let mut old = std::mem::replace(&mut self.slots, vec![Slot::EMPTY; slots]);
        // Gathering the nodes first spares a mispredicted branch for each.
        let mut filled = 0;
        for index in 0..old.len() {
            old[filled] = old[index];
            filled += usize::from(old[index].node != 0);
        }
        for &slot in &old[..filled] {
            let index = self.locate(slot.node);
            self.slots[index] = slot;
        }
    }
}

impl Store for Sparse {
    #[inline]
    fn get(&self, node: Node) -> Option<Record> {
        let slot = self.slots[self.locate(node)];
        (slot.node != 0).then_some(slot.record)
    }

    #[inline]
    fn parent(&self, node: Node) -> Node {
        self.slots[self.locate(node)].parent
    }

    fn set(&mut self, node: Node, record: Record, parent: Node) {
        let index = self.locate(node);
        self.slots[index] = Slot {
            record,
            node,
            parent,
        };
    }

    #[inline(always)]
    fn improve(&mut self, node: Node, record: Record, parent: Node, reopens: bool) -> bool {
        let index = self.locate(node);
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
            self.enlarge(self.slots.len() * 4);
        }
        true
    }

    #[inline(always)]
    fn may_improve(&self, _first: Node, _cost: Cost, _edges: [Cost; 3]) -> [bool; 3] {
        [true; 3]
    }

    #[inline(always)]
    fn close(&mut self, node: Node) -> Option<Record> {
        let index = self.locate(node);
        let known = &mut self.slots[index].record;
        let record = std::mem::replace(known, known.closed());
        (!record.is_closed()).then_some(record)
    }

    #[inline]
    fn wants_pause(&self) -> bool {
        self.len >= self.pause_at
    }
}

/// A word for every node, reused without clearing.
///
/// A word holds how far its record lies below `top`. Raising `top` by more than any record makes all old
/// ones read as dearer than any new one, so one comparison both tests a node's age and its cost.
#[derive(Clone, Debug)]
pub(super) struct Dense {
    /// Both start as zeros, which the allocator hands out as untouched pages.
    words: Vec<u64>,
    parents: Vec<Node>,
    top: u64,
    /// Every record is below this.
    span: u64,
    len: usize,
}

impl Dense {
    pub(super) const NODE_BYTES: usize = size_of::<u64>() + size_of::<Node>();

    pub(super) fn new(node_count: usize) -> Self {
        // No way that a search keeps passes a node twice.
        let span = (node_count as u64).saturating_mul(MAX_EDGE << COST_SHIFT) & !(CLOSED | TAG);
        Self {
            words: vec![0; node_count],
            parents: vec![0; node_count],
            top: span,
            span,
            len: 0,
        }
    }

    pub(super) fn len(&self) -> usize {
        self.len
    }

    pub(super) fn filled_from(mut self, sparse: &Sparse) -> Self {
        for slot in sparse.filled() {
            self.set(slot.node, slot.record, slot.parent);
        }
        self.len = sparse.len;
        self
    }

    /// The store with no node in it, unless `top` can rise no further.
    fn emptied(mut self) -> Option<Self> {
        self.top = self.top.checked_add(self.span)?;
        Some(self)
    }

    #[inline(always)]
    fn read(&self, node: Node) -> Record {
        Record(self.top - self.words[node as usize])
    }
}

impl Store for Dense {
    #[inline]
    fn get(&self, node: Node) -> Option<Record> {
        Some(self.read(node)).filter(|record| record.0 < self.span)
    }

    #[inline]
    fn parent(&self, node: Node) -> Node {
        self.parents[node as usize]
    }

    #[inline(always)]
    fn set(&mut self, node: Node, record: Record, parent: Node) {
        self.words[node as usize] = self.top - record.0;
        if parent != IMPLIED {
            self.parents[node as usize] = parent;
        }
    }

    #[inline(always)]
    fn improve(&mut self, node: Node, record: Record, parent: Node, reopens: bool) -> bool {
        let old = self.read(node);
        let is_new = old.0 >= self.span;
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
        let bar = self.top - (cost << COST_SHIFT | CLOSED | TAG);
        std::array::from_fn(|at| words[at] < bar - (edges[at] << COST_SHIFT))
    }

    #[inline(always)]
    fn close(&mut self, node: Node) -> Option<Record> {
        let record = Some(self.read(node)).filter(|record| !record.is_closed())?;
        self.set(node, record.closed(), IMPLIED);
        Some(record)
    }

    #[inline]
    fn wants_pause(&self) -> bool {
        false
    }

    #[inline(always)]
    fn prefetch(&self, node: usize) {
        prefetch_index(&self.words, node);
    }
}

/// Flat stores that finished searches have left for later ones.
#[derive(Debug, Default)]
pub(crate) struct Pool(Mutex<Vec<Dense>>);

impl Pool {
    /// Enough for the threads that search at once, as a rule.
    const IDLE: usize = 4;

    fn idle(&self) -> MutexGuard<'_, Vec<Dense>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn take(&self, node_count: usize) -> Option<Dense> {
        let mut idle = self.idle();
        let fitting = idle
            .iter()
            .rposition(|store| store.words.len() == node_count)?;
        Some(idle.remove(fitting))
    }

    pub(super) fn put(&self, store: Dense) {
        let Some(store) = store.emptied() else {
            return;
        };
        let mut idle = self.idle();
        if idle.len() == Self::IDLE {
            idle.remove(0);
        }
        idle.push(store);
    }
}

impl Clone for Pool {
    fn clone(&self) -> Self {
        Self::default()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_flat_store_forgets_every_search_until_it_can_count_no_more() {
        const NODES: usize = 1 << 22;
        let dearest = Record::new((NODES as u64 - 1) * (MAX_EDGE - 1), 7);
        let (mut store, mut searches) = (Some(Dense::new(NODES)), 0);
        while let Some(mut dense) = store {
            assert!(dense.get(1).is_none() && dense.get(2).is_none());
            assert!(dense.improve(1, dearest, IMPLIED, false));
            assert!(dense.improve(2, Record::new(0, 0), IMPLIED, false));
            assert_eq!(dense.close(1).map(Record::cost), Some(dearest.cost()));
            (store, searches) = (dense.emptied(), searches + 1);
        }
        assert_eq!(searches, 31);
    }
}
