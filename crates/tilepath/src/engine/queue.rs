//! The two open lists: a binary heap, and a ring of buckets for large searches.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::{Cost, Node};

pub(crate) trait Queue {
    /// Whether keys come out in exact order, so that the first goal is the cheapest.
    const IS_SORTED: bool;

    /// Adds a node. `rest` is the part of its key that is only estimated.
    fn push(&mut self, key: Cost, rest: Cost, node: Node);
    /// Takes out a node with the lowest key, or nearly so.
    fn pop(&mut self) -> Option<(Cost, Node)>;
    /// Whether some node may come out next, no matter what else is pushed first.
    fn has_peers(&self) -> bool;
    /// Takes out a node whose key is below that of one that has come out already.
    fn pop_cheaper(&mut self, than: Cost) -> Option<Node>;
    fn memory(&self) -> usize;
}

/// A binary heap. Among equal keys, the node with the least way left comes first.
#[derive(Clone, Debug, Default)]
pub(crate) struct Heap {
    heap: BinaryHeap<Reverse<u128>>,
    /// The lowest entry since the last pop. It is often the next out, and then never enters the heap.
    held: Option<u128>,
}

impl Queue for Heap {
    const IS_SORTED: bool = true;

    #[inline]
    fn push(&mut self, key: Cost, rest: Cost, node: Node) {
        let tie = (rest >> 8).min(u32::MAX.into());
        let entry = u128::from(key) << 64 | u128::from(tie << 32 | u64::from(node));
        match self.held {
            None => self.held = Some(entry),
            Some(held) => {
                self.held = Some(held.min(entry));
                self.heap.push(Reverse(held.max(entry)));
            }
        }
    }

    #[inline]
    fn pop(&mut self) -> Option<(Cost, Node)> {
        let entry = match self.held.take() {
            None => self.heap.pop()?.0,
            Some(held) => match self.heap.peek_mut() {
                Some(mut top) if top.0 < held => std::mem::replace(&mut top.0, held),
                _ => held,
            },
        };
        Some(((entry >> 64) as Cost, entry as Node))
    }

    fn has_peers(&self) -> bool {
        false
    }

    fn pop_cheaper(&mut self, than: Cost) -> Option<Node> {
        self.pop()
            .filter(|&(key, _)| key < than)
            .map(|(_, node)| node)
    }

    fn memory(&self) -> usize {
        self.heap.capacity() * size_of::<u128>()
    }
}

const RING: usize = 1024;
/// Entry 0 is a dummy, so 0 ends a list.
const END: u32 = 0;

#[derive(Clone, Copy, Debug, Default)]
struct Entry {
    key: Cost,
    node: Node,
    next: u32,
}

/// Buckets of nearly equal keys, each last in, first out. Keys beyond the ring wait in a heap.
///
/// Order within a bucket is not exact. A search stays exact by examining a node again when it improves,
/// and by emptying the goal's bucket of all cheaper keys.
#[derive(Clone, Debug)]
pub(crate) struct Buckets {
    heads: Box<[u32; RING]>,
    /// A bit for each bucket that may hold something.
    occupied: [u64; RING / 64],
    entries: Vec<Entry>,
    free: u32,
    /// The bucket being emptied, counted from key 0.
    current: u64,
    shift: u32,
    beyond: BinaryHeap<Reverse<(Cost, Node)>>,
}

impl Buckets {
    /// Buckets that are each at most `width` wide.
    pub(crate) fn new(width: Cost) -> Self {
        let mut entries = Vec::with_capacity(64);
        entries.push(Entry::default());
        Self {
            heads: Box::new([END; RING]),
            occupied: [0; RING / 64],
            entries,
            free: END,
            current: 0,
            shift: width.max(1).ilog2(),
            beyond: BinaryHeap::new(),
        }
    }

    /// Readies an empty queue for keys lower than those it has given out.
    pub(crate) fn rewind(&mut self) {
        self.current = 0;
    }

    #[inline(always)]
    fn link(&mut self, bucket: u64, key: Cost, node: Node) {
        let slot = bucket as usize % RING;
        let entry = Entry {
            key,
            node,
            next: self.heads[slot],
        };
        self.occupied[slot / 64] |= 1 << (slot % 64);
        if self.free == END {
            self.heads[slot] = self.entries.len() as u32;
            self.entries.push(entry);
        } else {
            self.heads[slot] = self.free;
            self.free = std::mem::replace(&mut self.entries[self.free as usize], entry).next;
        }
    }

    #[cold]
    fn defer(&mut self, key: Cost, node: Node) {
        self.beyond.push(Reverse((key, node)));
    }

    #[inline(always)]
    fn pop_current(&mut self) -> Option<(Cost, Node)> {
        let head = &mut self.heads[self.current as usize % RING];
        if *head == END {
            return None;
        }
        let entry = &mut self.entries[*head as usize];
        let next = std::mem::replace(&mut entry.next, self.free);
        self.free = std::mem::replace(head, next);
        Some((entry.key, entry.node))
    }

    /// Moves on from an empty bucket to the next that holds something.
    #[inline]
    fn turn(&mut self) -> Option<()> {
        let slot = self.current as usize % RING;
        self.occupied[slot / 64] &= !(1 << (slot % 64));
        self.current = match self.next_occupied(slot) {
            Some(ahead) => self.current + ahead as u64,
            None => self.beyond.peek()?.0.0 >> self.shift,
        };
        while let Some(&Reverse((key, node))) = self.beyond.peek()
            && key >> self.shift < self.current + RING as u64
        {
            self.beyond.pop();
            self.link(key >> self.shift, key, node);
        }
        Some(())
    }

    /// How many buckets after `slot` the next occupied one is.
    #[inline]
    fn next_occupied(&self, slot: usize) -> Option<usize> {
        let (word, bit) = (slot / 64, slot % 64);
        let rest = self.occupied[word] >> bit;
        if rest != 0 {
            return Some(rest.trailing_zeros() as usize);
        }
        (1..=self.occupied.len()).find_map(|ahead| {
            let bits = self.occupied[(word + ahead) % self.occupied.len()];
            (bits != 0).then(|| ahead * 64 + bits.trailing_zeros() as usize - bit)
        })
    }
}

impl Queue for Buckets {
    const IS_SORTED: bool = false;

    #[inline(always)]
    fn push(&mut self, key: Cost, _rest: Cost, node: Node) {
        let bucket = (key >> self.shift).max(self.current);
        if bucket - self.current < RING as u64 {
            self.link(bucket, key, node);
        } else {
            self.defer(key, node);
        }
    }

    #[inline(always)]
    fn pop(&mut self) -> Option<(Cost, Node)> {
        loop {
            if let Some(entry) = self.pop_current() {
                return Some(entry);
            }
            self.turn()?;
        }
    }

    #[inline]
    fn has_peers(&self) -> bool {
        self.heads[self.current as usize % RING] != END
    }

    fn pop_cheaper(&mut self, than: Cost) -> Option<Node> {
        let cheaper = std::iter::from_fn(|| self.pop_current()).find(|&(key, _)| key < than);
        cheaper.map(|(_, node)| node)
    }

    fn memory(&self) -> usize {
        size_of::<[u32; RING]>()
            + (self.entries.capacity() + self.beyond.capacity()) * size_of::<Entry>()
    }
}
