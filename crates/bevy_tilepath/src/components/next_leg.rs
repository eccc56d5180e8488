//! The route from the next waypoint to the waypoint after it. It is found in advance, so that the character does not
//! stop to search.

use std::sync::Arc;

use tilepath::NavPos;

use super::{Corridor, Shape, Timestamp};
use crate::events::ComputedPath;

#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct NextLeg {
    pub(crate) from: NavPos,
    pub(crate) goal: Vec<NavPos>,
    #[cfg_attr(feature = "serde", serde(with = "tilepath::saved_shared"))]
    pub(crate) shape: Option<Arc<Shape>>,
    /// `None` while the character's search job is still looking for this leg.
    pub(crate) answer: Option<LegAnswer>,
}

#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct LegAnswer {
    /// The event to fire when the leg begins. After a load, its `entity` field is out of date.
    #[cfg_attr(feature = "serde", serde(with = "SavedReport"))]
    pub(crate) report: ComputedPath,
    pub(crate) corridor: Corridor,
    /// The map's last edit before the search.
    pub(crate) searched: Timestamp,
}

#[cfg(feature = "serde")]
#[derive(serde::Serialize, serde::Deserialize)]
#[serde(remote = "ComputedPath")]
struct SavedReport {
    entity: bevy::prelude::Entity,
    outcome: tilepath::RouteOutcome,
    length: usize,
    total_weight: f64,
    floor_changes: u32,
    target_index: Option<usize>,
    steps: u32,
    ticks: u32,
    #[serde(skip)]
    compute_time: std::time::Duration,
}
