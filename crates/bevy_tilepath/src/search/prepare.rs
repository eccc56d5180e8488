//! Spends spare steps on making later searches faster.

use bevy::ecs::entity::EntityIndexSet;
use bevy::prelude::*;

use super::executor::Executor;
use crate::map::NavMap;

/// The maps that have been searched by a method that preparation speeds up.
#[derive(Resource, Default, Deref, DerefMut)]
pub(super) struct MapsToPrepare(EntityIndexSet);

impl Executor<'_, '_> {
    pub(super) fn prepare(&mut self, maps: &mut Query<(Entity, &mut NavMap)>) {
        self.to_prepare.retain(|&entity| {
            let Ok((_, mut map)) = maps.get_mut(entity) else {
                return false;
            };
            let steps = self.usage.left();
            if steps > 0 && !self.background.is_preparing(entity) && !map.grid().is_prepared() {
                // A grid that is shared with a snapshot is prepared in place, because `grid_mut` would copy it on every
                // tick.
                self.usage.spend(match map.grid.has_clones() {
                    true => map.grid().prepare_shared(steps),
                    false => map.bypass_change_detection().grid_mut().prepare(steps),
                });
            }
            true
        });
    }
}
