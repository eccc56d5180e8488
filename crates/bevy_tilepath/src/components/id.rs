//! The order in which the plugin processes characters.

use std::sync::atomic::{AtomicU64, Ordering};

use bevy::prelude::*;

/// Only the relative order of automatic ids matters, so all the worlds of a process can share one counter.
static COUNT: AtomicU64 = AtomicU64::new(0);

/// An id that breaks ties between characters, obstacles or maps.
///
/// The entity with the lower id is processed first, and its events fire first. Each of these entities gets an id
/// automatically, in the order of spawning, and saves include the id.
///
/// If the machines of a multiplayer game may spawn entities in different orders, give each entity your own id when you
/// spawn it. No two entities should have the same id.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_tilepath::prelude::*;
/// fn spawn_unit(commands: &mut Commands, network_id: u64) {
///     commands.spawn((Occupant::default(), NavId::new(network_id)));
/// }
/// ```
#[derive(Component, Reflect, Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[type_path = "bevy_tilepath"]
#[component(clone_behavior = Custom(super::leave_out))]
#[reflect(Component, Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct NavId {
    pub(crate) is_automatic: bool,
    pub(crate) number: u64,
}

impl NavId {
    /// Creates an id that the game has chosen. It sorts before every automatic id.
    pub const fn new(number: u64) -> Self {
        Self {
            is_automatic: false,
            number,
        }
    }

    /// Makes all later automatic ids higher than this id, which was loaded from a save.
    pub(crate) fn reserve(self) {
        if self.is_automatic {
            COUNT.fetch_max(self.number.saturating_add(1), Ordering::Relaxed);
        }
    }
}

impl Default for NavId {
    /// Returns the next automatic id.
    fn default() -> Self {
        Self {
            is_automatic: true,
            number: COUNT.fetch_add(1, Ordering::Relaxed),
        }
    }
}

/// Provides the key for sorting entities wherever their order could affect the result. Bevy's query order and entity
/// ids cannot be used, because they depend on components and entities that may exist on only one machine.
#[derive(bevy::ecs::system::SystemParam)]
pub(crate) struct Ids<'w, 's>(Query<'w, 's, &'static NavId>);

impl Ids<'_, '_> {
    #[inline]
    pub(crate) fn of(&self, entity: Entity) -> Option<NavId> {
        self.0.get(entity).ok().copied()
    }

    pub(crate) fn sort(&self, entities: &mut [Entity]) {
        entities.sort_by_cached_key(|&entity| self.of(entity));
    }
}
