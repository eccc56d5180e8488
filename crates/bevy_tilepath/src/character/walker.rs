//! What the plugin remembers of a character's order. None of it needs saving.

use bevy::prelude::*;
use tilepath::SearchOptions;

use crate::map::Stamp;

#[derive(Component, Debug, Default)]
pub(crate) struct Walker {
    /// Whether a `TargetPos` has been inserted since the last review.
    pub(crate) ordered: bool,
    pub(crate) paused: bool,
    /// Whether it needs a review on every tick, as when it follows an entity.
    pub(crate) restless: bool,
    /// Whether it is bound for a destination, which any edit may move.
    pub(crate) by_name: bool,
    /// Whether its target is an obstacle, which can only be approached.
    pub(crate) approaches: bool,
    pub(crate) records: bool,
    /// The last tick that it was seen on. A gap means that it was disabled.
    pub(crate) tick: u32,
    pub(crate) ticks_without_map: u32,
    pub(crate) map: Option<Entity>,
    /// The map's last change at the last review.
    pub(crate) reviewed: Stamp,
    /// Its options at the last review.
    pub(crate) options: Option<Box<SearchOptions>>,
}
