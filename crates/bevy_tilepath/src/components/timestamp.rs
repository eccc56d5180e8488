//! Logical time, by which a path is compared with the edits of its map.

use std::sync::atomic::{AtomicU64, Ordering};

use bevy::prelude::*;

/// One counter for all maps, so that a replacement map is newer than every timestamp of the old map.
static COUNT: AtomicU64 = AtomicU64::new(1);

/// Only the relative order of timestamps matters, so results that depend on them are the same on every run. The default
/// is earlier than every other timestamp.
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

/// A loaded timestamp may come from another process, so this advances the counter to make all new timestamps later.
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
