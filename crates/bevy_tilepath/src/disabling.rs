//! Handles entities that are disabled and enabled, by Bevy's `Disabled` or by a game's own disabling component.
//!
//! A system's change tick advances while an entity is hidden from it, so the system would miss changes made during that
//! time.

use bevy::ecs::component::Mutable;
use bevy::ecs::entity_disabling::DefaultQueryFilters;
use bevy::ecs::world::DeferredWorld;
use bevy::prelude::*;

use crate::compat::OnRemove;
use crate::schedule::{MapSystems, PathfindingSystems, TickSchedule};

/// The functions that create the observers for each disabling component.
#[derive(Resource, Default)]
struct DisablingObservers(Vec<fn() -> Observer>);

pub(crate) fn plugin(app: &mut App) {
    let schedule = TickSchedule::of(app);
    let spawn = spawn_observers
        .run_if(resource_changed::<DefaultQueryFilters>)
        .in_set(PathfindingSystems::Maps)
        .before(MapSystems::Loads);
    app.init_resource::<DisablingObservers>()
        .add_systems(schedule, spawn);
}

/// Registers an observer of `Add` or `Remove` for every disabling component.
pub(crate) fn observe(app: &mut App, observer: fn() -> Observer) {
    let mut observers = app.world_mut().resource_mut::<DisablingObservers>();
    observers.0.push(observer);
}

/// An observer that marks a component as changed when its entity is enabled.
pub(crate) fn mark_changed<C: Component<Mutability = Mutable>>() -> Observer {
    Observer::new(|enabled: OnRemove, mut world: DeferredWorld| {
        if let Some(mut component) = world.get_mut::<C>(enabled.entity) {
            component.set_changed();
        }
    })
}

/// This runs in the tick, because a game may register its disabling components after the plugin is built.
fn spawn_observers(
    mut commands: Commands,
    filters: Res<DefaultQueryFilters>,
    observers: Res<DisablingObservers>,
    mut watched: Local<usize>,
) {
    for component in filters.disabling_ids().skip(*watched) {
        for observer in &observers.0 {
            commands.spawn(observer().with_component(component));
        }
        *watched += 1;
    }
}
