//! Logical time, by which a path is compared with the edits of its map.

use std::sync::atomic::{AtomicU64, Ordering};

use bevy::prelude::*;

/// Only the order of two matters, so what depends on them is the same on every run. The default is before all.
#[derive(Reflect, Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Timestamp(u64);

impl Timestamp {
    pub(crate) fn count(self) -> u64 {
        self.0
    }

    /// Counted across maps, so that a map that replaces another is newer than all that was known of the old one.
    pub(crate) fn next() -> Self {
        static COUNT: AtomicU64 = AtomicU64::new(1);
        Self(COUNT.fetch_add(1, Ordering::Relaxed))
    }
}
