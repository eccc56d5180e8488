//! What one tick hands to the next that belongs to no one character.

use bevy::prelude::*;

use super::Timestamp;

/// Games save entities and not resources, so each map keeps a copy in its [`MapState`].
#[derive(Resource, Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Carry {
    /// Counts ticks.
    pub(crate) tick: u64,
    /// The length of the last tick.
    pub(crate) seconds: f32,
    /// The steps that the searches of a lockstep game have taken, less the budgets of the ticks since.
    pub(crate) search_debt: u64,
    /// Whether some path may have yet to be checked against an edit.
    pub(crate) needs_validation: bool,
    /// How many maps there are, and whether the same could be found in the tick before.
    pub(crate) maps: u32,
    pub(crate) has_same_maps: bool,
}

/// What the plugin remembers on a map's entity.
#[derive(Component, Clone, Copy, Debug, Default)]
#[component(clone_behavior = Custom(super::leave_out))]
#[cfg_attr(
    feature = "serde",
    derive(Reflect, serde::Serialize, serde::Deserialize),
    serde(remote = "Self")
)]
#[cfg_attr(
    feature = "serde",
    type_path = "bevy_tilepath::memory",
    reflect(opaque, Component, Clone, Serialize, Deserialize)
)]
pub(crate) struct MapState {
    /// The map's last change that a tick has logged. A `NavMap` that disagrees has been put in place of that one.
    pub(crate) logged: Timestamp,
    pub(crate) carry: Carry,
}
