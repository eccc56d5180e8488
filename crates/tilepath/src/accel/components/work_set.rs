//! A set of indices that wait for some work.

#[derive(Clone, Debug, Default)]
pub(super) struct WorkSet {
    waiting: Vec<u32>,
    is_waiting: Vec<bool>,
}

impl WorkSet {
    /// Every index below `count`, which come out in rising order.
    pub(super) fn full(count: usize) -> Self {
        Self {
            waiting: (0..count as u32).rev().collect(),
            is_waiting: vec![true; count],
        }
    }

    /// An index out of range is ignored.
    pub(super) fn insert(&mut self, index: usize) {
        if self
            .is_waiting
            .get_mut(index)
            .is_some_and(|is_waiting| !std::mem::replace(is_waiting, true))
        {
            self.waiting.push(index as u32);
        }
    }

    pub(super) fn pop(&mut self) -> Option<usize> {
        let index = self.waiting.pop()? as usize;
        self.is_waiting[index] = false;
        Some(index)
    }

    pub(super) fn len(&self) -> usize {
        self.waiting.len()
    }

    pub(super) fn is_empty(&self) -> bool {
        self.waiting.is_empty()
    }
}
