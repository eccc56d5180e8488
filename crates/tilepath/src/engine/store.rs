//! Where a search keeps its nodes: a hash table while it is small, a flat array once it is large.

use std::sync::{Mutex, MutexGuard, PoisonError};

use super::{Cost, Node};

const CLOSED: u64 = 0x10;
const TAG: u64 = 0x0f;
const COST_SHIFT: u32 = 5;

/// How a node was reached.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Record {
    /// The cost, whether the node has been examined, and four bits for the graph's own use.
    word: u64,
    parent: Node,
}

impl Record {
    #[inline]
    pub(crate) fn new(cost: Cost, parent: Node, tag: u8) -> Self {
        Self {
            word: cost << COST_SHIFT | u64::from(tag),
            parent,
        }
    }

    #[inline]
    pub(crate) fn cost(self) -> Cost {
        self.word >> COST_SHIFT
    }

    #[inline]
    pub(crate) fn parent(self) -> Node {
        self.parent
    }

    #[inline]
    pub(crate) fn tag(self) -> u8 {
        (self.word & TAG) as u8
    }

    pub(super) fn with_tag(self, tag: u8) -> Self {
        Self {
            word: self.word & !TAG | u64::from(tag),
            ..self
        }
    }

    #[inline]
    pub(super) fn is_closed(self) -> bool {
        self.word & CLOSED != 0
    }
}

/// A record and a mark that says whose it is. Plain integers let the allocator hand out untouched pages.
type Slot = [u64; 2];
pub(super) const SLOT_BYTES: usize = size_of::<Slot>();

#[inline]
fn pack(record: Record, mark: u32) -> Slot {
    [
        record.word,
        u64::from(record.parent) << 32 | u64::from(mark),
    ]
}

#[inline]
fn unpack(slot: Slot) -> Record {
    Record {
        word: slot[0],
        parent: (slot[1] >> 32) as Node,
    }
}

#[inline]
fn mark(slot: Slot) -> u32 {
    slot[1] as u32
}

pub(crate) trait Store {
    /// The slot for a node, and the mark that it bears if the node is in it.
    fn locate(&self, node: Node) -> (usize, u32);
    fn slots(&self) -> &[Slot];
    fn slots_mut(&mut self) -> &mut [Slot];
    /// Counts a node that has just been put in an empty slot.
    fn added(&mut self);
    /// Whether the search should stop and look for a larger store.
    fn wants_pause(&self) -> bool;

    #[inline]
    fn get(&self, node: Node) -> Option<Record> {
        let (index, own) = self.locate(node);
        let slot = self.slots()[index];
        (mark(slot) == own).then(|| unpack(slot))
    }

    /// Replaces the record of a node that is in the store.
    fn set(&mut self, node: Node, record: Record) {
        let (index, own) = self.locate(node);
        self.slots_mut()[index] = pack(record, own);
    }

    /// Keeps the record if it is the cheapest way to the node yet, and says whether it did.
    #[inline(always)]
    fn improve(&mut self, node: Node, record: Record, reopens: bool) -> bool {
        let (index, own) = self.locate(node);
        let slot = &mut self.slots_mut()[index];
        let known = mark(*slot) == own;
        let old = unpack(*slot);
        if known & ((old.cost() <= record.cost()) | (old.is_closed() & !reopens)) {
            return false;
        }
        *slot = pack(record, own);
        if !known {
            self.added();
        }
        true
    }

    /// Marks a node that is in the store as examined, and returns its record unless it already was.
    #[inline]
    fn close(&mut self, node: Node) -> Option<Record> {
        let (index, _) = self.locate(node);
        let slot = &mut self.slots_mut()[index];
        let record = unpack(*slot);
        slot[0] |= CLOSED;
        (!record.is_closed()).then_some(record)
    }
}

/// An open-addressed table whose marks are the nodes. Node 0 is never searched, so 0 marks an empty slot.
#[derive(Clone, Debug)]
pub(super) struct Sparse {
    slots: Vec<Slot>,
    shift: u32,
    len: usize,
    pause_at: usize,
}

impl Sparse {
    pub(super) fn new() -> Self {
        Self::with_bits(7)
    }

    fn with_bits(bits: u32) -> Self {
        Self {
            slots: vec![[0; 2]; 1 << bits],
            shift: 32 - bits,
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
        self.slots.iter().copied().filter(|&slot| mark(slot) != 0)
    }

    #[cold]
    fn enlarge(&mut self) {
        let mut larger = Self::with_bits(32 - self.shift + 2);
        for slot in self.filled() {
            let (index, _) = larger.locate(mark(slot));
            larger.slots[index] = slot;
        }
        (self.slots, self.shift) = (larger.slots, larger.shift);
    }
}

impl Store for Sparse {
    #[inline]
    fn locate(&self, node: Node) -> (usize, u32) {
        let mut index = (node.wrapping_mul(0x9e37_79b1) >> self.shift) as usize;
        loop {
            let found = mark(self.slots[index]);
            if found == node || found == 0 {
                return (index, node);
            }
            index = (index + 1) & (self.slots.len() - 1);
        }
    }

    #[inline]
    fn slots(&self) -> &[Slot] {
        &self.slots
    }

    #[inline]
    fn slots_mut(&mut self) -> &mut [Slot] {
        &mut self.slots
    }

    #[inline]
    fn added(&mut self) {
        self.len += 1;
        if self.len * 2 > self.slots.len() {
            self.enlarge();
        }
    }

    #[inline]
    fn wants_pause(&self) -> bool {
        self.len >= self.pause_at
    }
}

/// A slot for every node, marked with the search that wrote it, so that it is reused without clearing.
#[derive(Clone, Debug)]
pub(super) struct Dense {
    slots: Vec<Slot>,
    generation: u32,
    len: usize,
}

impl Dense {
    pub(super) fn new(node_count: usize) -> Self {
        Self {
            slots: vec![[0; 2]; node_count],
            generation: 1,
            len: 0,
        }
    }

    pub(super) fn len(&self) -> usize {
        self.len
    }

    pub(super) fn filled_from(mut self, sparse: &Sparse) -> Self {
        for slot in sparse.filled() {
            self.set(mark(slot), unpack(slot));
        }
        self.len = sparse.len;
        self
    }
}

impl Store for Dense {
    #[inline]
    fn locate(&self, node: Node) -> (usize, u32) {
        (node as usize, self.generation)
    }

    #[inline]
    fn slots(&self) -> &[Slot] {
        &self.slots
    }

    #[inline]
    fn slots_mut(&mut self) -> &mut [Slot] {
        &mut self.slots
    }

    #[inline]
    fn added(&mut self) {
        self.len += 1;
    }

    #[inline]
    fn wants_pause(&self) -> bool {
        false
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
            .rposition(|store| store.slots.len() == node_count)?;
        Some(idle.remove(fitting))
    }

    pub(super) fn put(&self, mut store: Dense) {
        let Some(generation) = store.generation.checked_add(1) else {
            return;
        };
        store.generation = generation;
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
