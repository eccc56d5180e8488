//! A short ordered list for each of some cells.

use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;

use crate::NavPos;

const END: u32 = u32::MAX;

/// Linked lists in one pool, so that memory is proportional to the number of items and a step allocates nothing.
#[derive(Clone, Debug)]
#[cfg_attr(
    feature = "unstable_serde",
    derive(serde::Serialize, serde::Deserialize)
)]
pub(super) struct CellLists<T> {
    first: FxHashMap<NavPos, u32>,
    /// Each item, with the index of the next.
    pool: Vec<(T, u32)>,
    unused: Vec<u32>,
}

impl<T> Default for CellLists<T> {
    fn default() -> Self {
        Self {
            first: FxHashMap::default(),
            pool: Vec::new(),
            unused: Vec::new(),
        }
    }
}

impl<T: Copy + PartialEq> CellLists<T> {
    #[inline]
    pub(super) fn at(&self, cell: NavPos) -> impl Iterator<Item = T> {
        let mut next = self.first.get(&cell).copied().unwrap_or(END);
        std::iter::from_fn(move || {
            let item;
            (item, next) = *self.pool.get(next as usize)?;
            Some(item)
        })
    }

    pub(super) fn push_front(&mut self, cell: NavPos, item: T) {
        let index = self.store(item);
        self.pool[index as usize].1 = self.first.insert(cell, index).unwrap_or(END);
    }

    pub(super) fn push_back(&mut self, cell: NavPos, item: T) {
        let index = self.store(item);
        let mut last = *self.first.entry(cell).or_insert(index);
        if last != index {
            while self.pool[last as usize].1 != END {
                last = self.pool[last as usize].1;
            }
            self.pool[last as usize].1 = index;
        }
    }

    /// Removes the first item of a cell's list that equals `item`.
    pub(super) fn remove(&mut self, cell: NavPos, item: T) {
        let Entry::Occupied(mut first) = self.first.entry(cell) else {
            return;
        };
        let (mut before, mut index) = (END, *first.get());
        while let Some(&(found, next)) = self.pool.get(index as usize) {
            if found == item {
                match (before, next) {
                    (END, END) => _ = first.remove(),
                    (END, _) => _ = first.insert(next),
                    _ => self.pool[before as usize].1 = next,
                }
                return self.unused.push(index);
            }
            (before, index) = (index, next);
        }
    }

    fn store(&mut self, item: T) -> u32 {
        if let Some(index) = self.unused.pop() {
            self.pool[index as usize] = (item, END);
            return index;
        }
        self.pool.push((item, END));
        self.pool.len() as u32 - 1
    }
}
