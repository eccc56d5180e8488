//! A character's settings as motion last saw them.

use std::sync::Arc;

use bevy::prelude::*;
use tilepath::SearchOptions;

use super::{Avoidance, Occupant, Steering, StopBefore};

/// A load marks every component as changed, and so does a game that writes the same value again. A character that was
/// worked out afresh for that would move a little differently, so motion compares values.
#[derive(Component, Clone, Debug, Default)]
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
pub(crate) struct Seen {
    /// The bits of `max_speed`, `max_force` and `wall_margin`.
    pub(crate) limits: [u32; 3],
    pub(crate) steering: Option<Steering>,
    pub(crate) avoidance: Option<Avoidance>,
    pub(crate) occupant: Option<Occupant>,
    #[cfg_attr(feature = "serde", serde(with = "tilepath::saved_shared"))]
    pub(crate) stop: Option<Arc<StopBefore>>,
    #[cfg_attr(feature = "serde", serde(with = "tilepath::saved_shared"))]
    pub(crate) options: Option<Arc<SearchOptions>>,
    #[entities]
    pub(crate) on_map: Option<Entity>,
    /// The count of its path's changes between moves.
    pub(crate) path_changes: u32,
}
