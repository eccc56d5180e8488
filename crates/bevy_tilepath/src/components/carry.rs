//! State that one tick passes to the next, and that does not belong to any one character.

use bevy::prelude::*;

use super::Timestamp;

/// State shared by all characters. Games save entities but not resources, so each map keeps a copy in its [`MapState`].
#[derive(Resource, Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Carry {
    /// Counts ticks.
    pub(crate) tick: u64,
    /// The length of the last tick, in seconds.
    pub(crate) seconds: f32,
    /// The search steps that a lockstep game has taken beyond its budget, and that later ticks must pay off.
    pub(crate) search_debt: u64,
    /// Whether some path may still need to be checked against an edit.
    pub(crate) needs_validation: bool,
    /// The number of maps, and whether the previous tick had the same set of usable maps.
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
    /// The map's last change that a tick has logged. If the `NavMap` has a different value, the game has replaced the
    /// `NavMap`.
    pub(crate) logged: Timestamp,
    pub(crate) carry: Carry,
}
