//! A character's settings as motion last saw them.

use std::sync::Arc;

use bevy::prelude::*;
use tilepath::SearchOptions;

use super::{Avoidance, Occupant, Steering, StopBefore};

/// A copy of the settings, which motion compares with the components to find real changes. Bevy's change detection is
/// not enough: a load marks every component as changed, and so does writing the same value again. Recomputing a
/// character in those cases would make it move slightly differently.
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
    /// The value of `Path::changes` that motion last saw.
    pub(crate) path_changes: u32,
}
