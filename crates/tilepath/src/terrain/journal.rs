//! A log of recently edited cells, so that searches and paths can catch up with edits.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicU32, Ordering};

use super::Cell;

/// How many edits are remembered. A reader that falls further behind must start again.
const CAPACITY: usize = 1 << 16;

/// One state of one map. Every edit that matters to a route gives the map a new revision.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Revision {
    /// Unique to a map. It changes when the links or the whole map do, which invalidates cell indices.
    epoch: u32,
    /// How many of the edits may have made a step legal or cheaper.
    edits: u64,
    openings: u64,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Edit {
    cell: u32,
    /// The edit may have made some step legal or cheaper.
    pub(crate) opens: bool,
}

impl Edit {
    pub(crate) fn cell(self) -> Cell {
        self.cell as Cell
    }
}

#[derive(Debug)]
pub(crate) struct Journal {
    now: Revision,
    recent: VecDeque<Edit>,
}

impl Journal {
    pub(crate) fn new() -> Self {
        static EPOCHS: AtomicU32 = AtomicU32::new(0);
        let epoch = EPOCHS.fetch_add(1, Ordering::Relaxed);
        Self {
            now: Revision {
                epoch,
                edits: 0,
                openings: 0,
            },
            recent: VecDeque::new(),
        }
    }

    pub(crate) fn now(&self) -> Revision {
        self.now
    }

    pub(crate) fn record(&mut self, cell: Cell, opens: bool) {
        if self.recent.len() == CAPACITY {
            self.recent.pop_front();
        }
        self.recent.push_back(Edit {
            cell: cell as u32,
            opens,
        });
        self.now.edits += 1;
        self.now.openings += u64::from(opens);
    }

    /// Whether the cell indices and link numbers of that revision are still valid.
    pub(crate) fn same_epoch(&self, then: Revision) -> bool {
        then.epoch == self.now.epoch
    }

    /// The edits after `then`, or `None` if they are not all known.
    pub(crate) fn since(&self, then: Revision) -> Option<impl Iterator<Item = Edit> + use<'_>> {
        let count = self
            .now
            .edits
            .checked_sub(then.edits)
            .filter(|_| self.same_epoch(then))?;
        let first = self
            .recent
            .len()
            .checked_sub(usize::try_from(count).ok()?)?;
        Some(self.recent.range(first..).copied())
    }

    pub(crate) fn opened_since(&self, then: Revision) -> bool {
        !self.same_epoch(then) || then.openings != self.now.openings
    }
}

impl Clone for Journal {
    /// A clone is edited separately, so its revisions must never equal the original's.
    fn clone(&self) -> Self {
        Self::new()
    }
}
