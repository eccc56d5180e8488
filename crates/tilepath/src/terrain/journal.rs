//! A log of recently edited cells, so that searches and paths can catch up with edits.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicU32, Ordering};

use crate::map::{NavPos, Rect};

/// How many edits are remembered. A reader that falls further behind must start again.
const CAPACITY: usize = 1 << 16;
/// An edit to a rectangle counts as at most this many edits, so the last thousand chunks are remembered.
const MAX_SHARE: usize = 64;
/// How many forks are remembered.
const MAX_FORKS: usize = 1024;

/// The counter for epoch and branch numbers, which makes them unique across maps.
static NUMBERS: AtomicU32 = AtomicU32::new(0);

/// Identifies one state of one map. Every edit that can affect a route gives the map a new revision.
///
/// Get it from [`NavGrid::revision`](crate::NavGrid::revision).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(
    feature = "unstable_serde",
    derive(serde::Serialize, serde::Deserialize)
)]
pub struct Revision {
    /// Unique to a map. It changes when the whole map is derived again.
    epoch: u32,
    /// Distinguishes the edits of a fork from those of the map that it was copied from.
    branch: u32,
    edits: u64,
    /// How many of the edits may have made a step legal or cheaper.
    openings: u64,
}

/// A change to one cell or to a rectangle. It stores positions, because chunks may renumber the cells.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(
    feature = "unstable_serde",
    derive(serde::Serialize, serde::Deserialize)
)]
pub(crate) struct Edit {
    pub(crate) corner: NavPos,
    width: u16,
    height: u16,
    /// The edit may have made some step legal or cheaper.
    pub(crate) opens: bool,
}

impl Edit {
    /// As if a cell had just been opened.
    pub(crate) fn opening(pos: NavPos) -> Self {
        Self {
            corner: pos,
            width: 1,
            height: 1,
            opens: true,
        }
    }

    pub(crate) fn rect(self) -> Rect {
        Rect::new(self.corner, self.width.into(), self.height.into())
    }

    pub(crate) fn is_one_cell(self) -> bool {
        (self.width, self.height) == (1, 1)
    }

    /// How much of the journal's capacity it takes.
    fn share(self) -> usize {
        self.rect().area().min(MAX_SHARE)
    }
}

#[derive(Debug)]
pub(crate) struct Journal {
    now: Revision,
    recent: VecDeque<Edit>,
    /// The sum of the shares of the edits in `recent`.
    used: usize,
    /// The last revision of each earlier branch that has led to this one.
    forks: VecDeque<Revision>,
    /// Whether the next edit begins a branch.
    is_forked: bool,
    /// The epoch that the map had when it was saved, if it has been loaded.
    saved_epoch: Option<u32>,
}

impl Journal {
    pub(crate) fn new() -> Self {
        Self {
            now: Revision {
                epoch: NUMBERS.fetch_add(1, Ordering::Relaxed),
                branch: 0,
                edits: 0,
                openings: 0,
            },
            recent: VecDeque::new(),
            used: 0,
            forks: VecDeque::new(),
            is_forked: false,
            saved_epoch: None,
        }
    }

    /// A copy that shares this journal's history. Its revisions differ from the original's after its first edit.
    pub(crate) fn fork(&self) -> Self {
        Self {
            recent: self.recent.clone(),
            forks: self.forks.clone(),
            is_forked: true,
            ..*self
        }
    }

    /// Continues from a saved revision and the edits that led to it, in a new epoch.
    pub(crate) fn resume(saved: Revision, recent: Vec<Edit>) -> Self {
        // Another process numbered the saved epochs, so the new epoch's number must be higher than theirs.
        NUMBERS.fetch_max(saved.epoch.saturating_add(1), Ordering::Relaxed);
        let new = Self::new();
        Self {
            now: Revision {
                epoch: new.now.epoch,
                branch: 0,
                ..saved
            },
            used: recent.iter().map(|edit| edit.share()).sum(),
            recent: recent.into(),
            saved_epoch: Some(saved.epoch),
            ..new
        }
    }

    /// Translates a revision that was saved along with the map.
    pub(crate) fn adopt(&self, saved: Revision) -> Revision {
        match self.saved_epoch == Some(saved.epoch) {
            true => Revision {
                epoch: self.now.epoch,
                branch: 0,
                ..saved
            },
            false => saved,
        }
    }

    pub(crate) fn now(&self) -> Revision {
        self.now
    }

    pub(crate) fn record(&mut self, pos: NavPos, opens: bool) {
        self.record_area(pos.floor, Rect::of_cell(pos), opens);
    }

    /// Records an edit to a rectangle that lies within a floor.
    #[inline]
    pub(crate) fn record_area(&mut self, floor: u16, rect: Rect, opens: bool) {
        let edit = Edit {
            corner: rect.corner(floor),
            width: rect.width as u16,
            height: rect.height as u16,
            opens,
        };
        if std::mem::take(&mut self.is_forked) {
            self.forks.truncate(MAX_FORKS - 1);
            self.forks.push_front(self.now);
            self.now.branch = NUMBERS.fetch_add(1, Ordering::Relaxed);
        }
        self.used += edit.share();
        while self.used > CAPACITY
            && let Some(oldest) = self.recent.pop_front()
        {
            self.used -= oldest.share();
        }
        self.recent.push_back(edit);
        self.now.edits += 1;
        self.now.openings += u64::from(opens);
    }

    /// Whether `then` is an earlier or the current state of this map, with no rebuild of the whole map since.
    pub(crate) fn same_epoch(&self, then: Revision) -> bool {
        let leads_to = |later: &Revision| later.branch == then.branch && then.edits <= later.edits;
        then.epoch == self.now.epoch && (leads_to(&self.now) || self.forks.iter().any(leads_to))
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
