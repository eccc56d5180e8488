//! Spends spare steps on making later searches faster.

use bevy::ecs::entity::EntityIndexSet;
use bevy::prelude::*;

use super::executor::Executor;
use crate::map::NavMap;

/// The maps that have been searched by a method that preparation speeds up.
#[derive(Resource, Default, Deref, DerefMut)]
pub(super) struct MapsToPrepare(EntityIndexSet);

impl Executor<'_, '_> {
    pub(super) fn prepare(&mut self, maps: &Query<(Entity, &NavMap)>) {
        self.to_prepare.retain(|&entity| {
            let Ok((_, map)) = maps.get(entity) else {
                return false;
            };
            let steps = self.usage.left();
            if steps > 0 && !self.background.is_preparing(entity) && !map.grid().is_prepared() {
                self.usage.spend(map.grid().prepare_shared(steps));
            }
            true
        });
    }
}
