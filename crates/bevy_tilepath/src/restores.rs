//! The entities that a load or a rollback has written since the last tick.

use std::any::TypeId;

use bevy::ecs::change_detection::Tick;
use bevy::ecs::entity::EntityIndexMap;
use bevy::prelude::*;

#[derive(Resource, Default)]
pub(crate) struct Restores {
    pub(crate) entities: EntityIndexMap<Restored>,
    /// Whether saved state is being written now.
    pub(crate) is_writing: bool,
    /// The paths that motion had already seen when they were saved, each with the change tick of its load.
    pub(crate) seen_paths: Vec<(Entity, Tick)>,
}

#[derive(Default)]
pub(crate) struct Restored {
    /// Whether the plugin's private components are among those that were written.
    pub(crate) has_memory: bool,
    /// Whether the entity has some of the plugin's state that the save lacked.
    pub(crate) is_partial: bool,
    /// The components that a load has written.
    pub(crate) parts: Vec<TypeId>,
}

/// A run condition for observers. An insertion or removal by a load or a rollback is not a command from the game, and
/// must have no effect.
pub(crate) fn is_by_game(restores: Res<Restores>) -> bool {
    !restores.is_writing
}
