//! What the plugin remembers of a character's order. None of it needs saving.

use bevy::prelude::*;
use tilepath::SearchOptions;

use super::setbacks::Setbacks;

#[derive(Component, Debug, Default)]
#[require(Alert)]
pub(crate) struct Walker {
    /// Whether a `TargetPos` has been inserted since the last review.
    pub(crate) ordered: bool,
    /// Whether its `Pathfinder` has changed since its order was last read.
    pub(crate) retuned: bool,
    /// Whether its target is an obstacle, which can only be approached.
    pub(crate) approaches: bool,
    pub(crate) records: bool,
    pub(crate) ticks_without_map: u32,
    pub(crate) map: Option<Entity>,
    pub(crate) setbacks: Setbacks,
    /// Its options at the last review.
    pub(crate) options: Option<Box<SearchOptions>>,
}

/// What calls for a review. Every tick reads it for every character, so it is small and kept apart.
#[derive(Component, Debug, Default)]
pub(crate) struct Alert {
    /// The last tick that it was seen on. A gap means that it was disabled.
    pub(crate) tick: u32,
    /// Whether it was paused at the last review, and whether it had an `OnMap`.
    pub(crate) paused: bool,
    pub(crate) named_map: bool,
    /// Whether it needs a review on the next tick, as it always does when it follows an entity.
    pub(crate) restless: bool,
    /// Whether it is bound for a destination, which any edit may move.
    pub(crate) by_name: bool,
}

impl Alert {
    /// Notes that it is seen on this tick, and says whether it was not on the last.
    #[inline]
    pub(crate) fn was_hidden(&mut self, tick: u32) -> bool {
        std::mem::replace(&mut self.tick, tick) != tick.wrapping_sub(1)
    }
}
