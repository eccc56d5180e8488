//! The open list of a search by blocks.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::line::lesser;
use super::tiling::SIDE;

/// The number of low bits of a heap entry that store its block. That is enough for the largest map.
const BLOCK_BITS: u32 = 22;
/// Higher keys are clamped to this key, which is millions of plain steps. Clamping only spoils the order.
const MAX_KEY: f64 = ((1_u64 << (63 - BLOCK_BITS)) - 1) as f64;
const NOT_QUEUED: u64 = u64::MAX;

/// A map for a few of many indices. Look-ups are fast, and the unused indices take little memory.
#[derive(Clone, Debug)]
pub(crate) struct SparseVec<T> {
    /// For each index, its position in `values` plus one, or zero if it has no value.
    places: Vec<u32>,
    values: Vec<T>,
}

impl<T> SparseVec<T> {
    pub(crate) fn new(len: usize) -> Self {
        Self {
            places: vec![0; len],
            values: Vec::with_capacity(32),
        }
    }

    #[inline(always)]
    pub(crate) fn get(&self, index: usize) -> Option<&T> {
        (self.values).get((self.places[index] as usize).wrapping_sub(1))
    }

    #[inline(always)]
    pub(crate) fn get_or_insert_with(&mut self, index: usize, new: impl FnOnce() -> T) -> &mut T {
        let place = &mut self.places[index];
        if *place == 0 {
            self.values.push(new());
            *place = self.values.len() as u32;
        }
        &mut self.values[*place as usize - 1]
    }

    pub(crate) fn clear(&mut self) {
        if !self.values.is_empty() {
            self.places.fill(0);
            self.values.clear();
        }
    }

    pub(crate) fn memory(&self) -> usize {
        size_of_val(&self.places[..]) + size_of_val(&self.values[..])
    }
}

#[derive(Clone, Copy, Debug)]
struct Due {
    /// The block's latest entry in the heap.
    entry: u64,
    nodes: u64,
}

impl Due {
    const IDLE: Self = Self {
        entry: NOT_QUEUED,
        nodes: 0,
    };
}

/// Blocks by their keys, each with the nodes whose costs have fallen since its last visit.
#[derive(Clone, Debug)]
pub(crate) struct BlockQueue {
    /// A key, and then the block. A block whose key falls is pushed again.
    heap: BinaryHeap<Reverse<u64>>,
    due: SparseVec<Due>,
}

impl BlockQueue {
    pub(crate) fn new(blocks: usize) -> Self {
        Self {
            heap: BinaryHeap::with_capacity(64),
            due: SparseVec::new(blocks),
        }
    }

    /// Adds `nodes` to a block's nodes, and lowers its key to `key`, which must not be negative.
    #[inline(always)]
    pub(crate) fn push(&mut self, block: usize, key: f64, nodes: u64) {
        let due = self.due.get_or_insert_with(block, || Due::IDLE);
        let entry = (lesser(key, MAX_KEY) as i64 as u64) << BLOCK_BITS | block as u64;
        due.nodes |= nodes;
        if entry < due.entry {
            due.entry = entry;
            self.heap.push(Reverse(entry));
        }
    }

    /// Pushes the block beyond a side, for some nodes of the line that the two blocks share.
    #[inline(always)]
    pub(crate) fn push_beyond(&mut self, beyond: usize, side: usize, key: f64, nodes: u64) {
        self.push(beyond, key, nodes << (SIDE * (side ^ 1)));
    }

    /// The block with the lowest key, with that key and its nodes.
    #[inline(always)]
    pub(crate) fn peek(&mut self) -> Option<(usize, f64, u64)> {
        loop {
            let Reverse(entry) = *self.heap.peek()?;
            let (block, key) = (
                (entry % (1 << BLOCK_BITS)) as usize,
                (entry >> BLOCK_BITS) as i64 as f64,
            );
            match self.due.get(block) {
                Some(due) if due.entry == entry => return Some((block, key, due.nodes)),
                _ => self.heap.pop(),
            };
        }
    }

    #[inline(always)]
    pub(crate) fn pop(&mut self) -> Option<(usize, f64, u64)> {
        let top = self.peek()?;
        self.heap.pop();
        self.take(top.0);
        Some(top)
    }

    /// Takes a block off the queue, and returns its nodes.
    #[inline(always)]
    pub(crate) fn take(&mut self, block: usize) -> u64 {
        std::mem::replace(self.due.get_or_insert_with(block, || Due::IDLE), Due::IDLE).nodes
    }

    /// Whether a block has ever been queued.
    pub(crate) fn has_met(&self, block: usize) -> bool {
        self.due.get(block).is_some()
    }

    pub(crate) fn memory(&self) -> usize {
        self.due.memory() + self.heap.len() * size_of::<u64>()
    }
}
