//! What planning remembers of a character between reviews of its order. None of it needs saving.

use bevy::prelude::*;
use tilepath::{NavPos, SearchOptions};

use super::backoff::Backoff;

#[derive(Component, Debug, Default)]
pub(crate) struct Planner {
    /// Whether a `TargetPos` has been inserted since its order was last read, and whether a `Path` has.
    pub(crate) target_inserted: bool,
    pub(crate) path_inserted: bool,
    pub(crate) hold: Option<Hold>,
    /// The last map that it was on.
    pub(crate) map: Option<Entity>,
    pub(crate) ticks_without_map: u32,
    /// Whether one of its targets is a destination, which any edit may move.
    pub(crate) has_destination: bool,
    /// Whether one of its targets is an obstacle, which can only be approached.
    pub(crate) approaches: bool,
    /// Its `Pathfinder`'s options, `record_visited` and whether it allowed any steps, when its order was last read.
    pub(crate) options: Option<Box<SearchOptions>>,
    pub(crate) record_visited: bool,
    pub(crate) has_steps: bool,
    pub(crate) backoff: Backoff,
    pub(crate) give_way: Option<GiveWay>,
}

/// How a carrier of an obstacle keeps out of the way of the carrier that it follows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum GiveWay {
    /// It finishes its path, and takes no new one.
    Wait,
    /// It stands on its leader's target, and leaves that for this tile.
    StepTo(NavPos),
}

/// Why a character's order cannot be worked on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Hold {
    Paused,
    NoMap,
    NoTarget,
}
