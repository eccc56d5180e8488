//! The two open lists: a binary heap, and a bucket queue for large searches.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::{Cost, Node};

pub(crate) trait OpenList {
    /// Whether keys come out in exact order, so that the first goal is the cheapest.
    const IS_SORTED: bool;

    /// Adds a node under the key `g + h`. `h` may be used to break ties.
    fn push(&mut self, key: Cost, h: Cost, node: Node);
    /// Removes a node with the lowest key, or nearly the lowest if the list is not sorted.
    fn pop(&mut self) -> Option<(Cost, Node)>;
    /// Whether the next pop is valid no matter what is pushed before it, so that pushes may be batched.
    fn can_defer_pushes(&self) -> bool;
    /// Removes a node whose key is below `than`, which is at most a key that was already popped.
    fn pop_cheaper(&mut self, than: Cost) -> Option<Node>;
    fn memory(&self) -> usize;
}

/// A binary heap. Ties go to the node with the lowest `h`.
#[derive(Clone, Debug, Default)]
pub(crate) struct HeapQueue {
    heap: BinaryHeap<Reverse<u128>>,
    /// The lowest entry pushed since the last pop. It is often popped next, and then skips the heap.
    lowest: Option<u128>,
}

impl OpenList for HeapQueue {
    const IS_SORTED: bool = true;

    #[inline]
    fn push(&mut self, key: Cost, h: Cost, node: Node) {
        let tie = (h >> 8).min(u32::MAX.into());
        let entry = u128::from(key) << 64 | u128::from(tie << 32 | u64::from(node));
        match self.lowest {
            None => self.lowest = Some(entry),
            Some(lowest) => {
                self.lowest = Some(lowest.min(entry));
                self.heap.push(Reverse(lowest.max(entry)));
            }
        }
    }

    #[inline]
    fn pop(&mut self) -> Option<(Cost, Node)> {
        let entry = match self.lowest.take() {
            None => self.heap.pop()?.0,
            Some(lowest) => match self.heap.peek_mut() {
                Some(mut top) if top.0 < lowest => std::mem::replace(&mut top.0, lowest),
                _ => lowest,
            },
        };
        Some(((entry >> 64) as Cost, entry as Node))
    }

    fn can_defer_pushes(&self) -> bool {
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

const RING_LEN: usize = 1024;
/// Entry 0 is a dummy, so 0 ends a list.
const END: u32 = 0;

#[derive(Clone, Copy, Debug, Default)]
struct Entry {
    key: Cost,
    node: Node,
    next: u32,
}

/// A ring of buckets of nearly equal keys, each a stack. Keys beyond the ring overflow into a heap.
///
/// Order within a bucket is not exact. A* stays optimal by reopening improved nodes, and by draining
/// the goal's bucket of all cheaper keys.
#[derive(Clone, Debug)]
pub(crate) struct BucketQueue {
    heads: Box<[u32; RING_LEN]>,
    /// A bit for each bucket that may be non-empty.
    occupied: [u64; RING_LEN / 64],
    entries: Vec<Entry>,
    free: u32,
    /// The bucket being emptied, counted from key 0.
    current: u64,
    shift: u32,
    overflow: BinaryHeap<Reverse<(Cost, Node)>>,
}

impl BucketQueue {
    /// Buckets that are each at most `width` wide.
    pub(crate) fn new(width: Cost) -> Self {
        let mut entries = Vec::with_capacity(64);
        entries.push(Entry::default());
        Self {
            heads: Box::new([END; RING_LEN]),
            occupied: [0; RING_LEN / 64],
            entries,
            free: END,
            current: 0,
            shift: width.max(1).ilog2(),
            overflow: BinaryHeap::new(),
        }
    }

    /// Resets an empty queue, so that it accepts keys lower than those already popped.
    pub(crate) fn rewind(&mut self) {
        self.current = 0;
    }

    #[inline(always)]
    fn push_to_bucket(&mut self, bucket: u64, key: Cost, node: Node) {
        let slot = bucket as usize % RING_LEN;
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
    fn push_to_overflow(&mut self, key: Cost, node: Node) {
        self.overflow.push(Reverse((key, node)));
    }

    #[inline(always)]
    fn pop_current(&mut self) -> Option<(Cost, Node)> {
        let head = &mut self.heads[self.current as usize % RING_LEN];
        if *head == END {
            return None;
        }
        let entry = &mut self.entries[*head as usize];
        let next = std::mem::replace(&mut entry.next, self.free);
        self.free = std::mem::replace(head, next);
        Some((entry.key, entry.node))
    }

    /// Moves from an empty bucket to the next non-empty one.
    #[inline]
    fn next_bucket(&mut self) -> Option<()> {
        let slot = self.current as usize % RING_LEN;
        self.occupied[slot / 64] &= !(1 << (slot % 64));
        self.current = match self.next_occupied(slot) {
            Some(ahead) => self.current + ahead as u64,
            None => self.overflow.peek()?.0.0 >> self.shift,
        };
        while let Some(&Reverse((key, node))) = self.overflow.peek()
            && key >> self.shift < self.current + RING_LEN as u64
        {
            self.overflow.pop();
            self.push_to_bucket(key >> self.shift, key, node);
        }
        Some(())
    }

    /// How many buckets after `slot` the next occupied one is.
    #[inline]
    fn next_occupied(&self, slot: usize) -> Option<usize> {
        let (word, bit) = (slot / 64, slot % 64);
        let later = self.occupied[word] >> bit;
        if later != 0 {
            return Some(later.trailing_zeros() as usize);
        }
        (1..=self.occupied.len()).find_map(|ahead| {
            let bits = self.occupied[(word + ahead) % self.occupied.len()];
            (bits != 0).then(|| ahead * 64 + bits.trailing_zeros() as usize - bit)
        })
    }
}

impl OpenList for BucketQueue {
    const IS_SORTED: bool = false;

    #[inline(always)]
    fn push(&mut self, key: Cost, _h: Cost, node: Node) {
        let bucket = (key >> self.shift).max(self.current);
        if bucket - self.current < RING_LEN as u64 {
            self.push_to_bucket(bucket, key, node);
        } else {
            self.push_to_overflow(key, node);
        }
    }

    #[inline(always)]
    fn pop(&mut self) -> Option<(Cost, Node)> {
        loop {
            if let Some(entry) = self.pop_current() {
                return Some(entry);
            }
            self.next_bucket()?;
        }
    }

    #[inline]
    fn can_defer_pushes(&self) -> bool {
        self.heads[self.current as usize % RING_LEN] != END
    }

    fn pop_cheaper(&mut self, than: Cost) -> Option<Node> {
        loop {
            match self.pop_current()? {
                (key, node) if key < than => return Some(node),
                // The node stays on the list, as an edit may still lower its estimate.
                (key, node) => self.push_to_bucket(self.current + 1, key, node),
            }
        }
    }

    fn memory(&self) -> usize {
        size_of::<[u32; RING_LEN]>()
            + (self.entries.capacity() + self.overflow.capacity()) * size_of::<Entry>()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nodes_that_are_passed_over_for_a_cheaper_one_stay_on_the_list() {
        let mut queue = BucketQueue::new(16);
        for (key, node) in [(3, 0), (9, 1), (7, 2)] {
            queue.push(key, 0, node);
        }
        assert_eq!(queue.pop_cheaper(5), Some(0));
        assert_eq!(queue.pop_cheaper(5), None);
        let left: Vec<_> = std::iter::from_fn(|| queue.pop()).collect();
        assert_eq!(left, [(9, 1), (7, 2)]);
    }
}
