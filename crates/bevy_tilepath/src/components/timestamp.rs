//! Logical time, by which a path is compared with the edits of its map.

use std::sync::atomic::{AtomicU64, Ordering};

use bevy::prelude::*;

/// Counted across maps, so that a map that replaces another is newer than all that was known of the old one.
static COUNT: AtomicU64 = AtomicU64::new(1);

/// Only the order of two matters, so what depends on them is the same on every run. The default is before all.
#[derive(
    Reflect,
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    serde::Serialize,
    serde::Deserialize,
)]
#[serde(from = "u64", into = "u64")]
pub(crate) struct Timestamp(u64);

impl Timestamp {
    pub(crate) fn next() -> Self {
        Self(COUNT.fetch_add(1, Ordering::Relaxed))
    }
}

/// Another process may have made a loaded one, and all that are made from now on must be later.
impl From<u64> for Timestamp {
    fn from(count: u64) -> Self {
        COUNT.fetch_max(count.saturating_add(1), Ordering::Relaxed);
        Self(count)
    }
}

impl From<Timestamp> for u64 {
    fn from(time: Timestamp) -> Self {
        time.0
    }
}
