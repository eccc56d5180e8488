//! Caches resolved goals. An order that refers to entities is resolved again on every tick, so characters with the same
//! list of several targets share one result.

use std::collections::VecDeque;
use std::sync::Arc;

use super::targets::{Goal, Viewpoint};
use crate::components::Target;

/// How many different orders are remembered.
const MAX_ORDERS: usize = 8;

/// The cache. It must be emptied whenever a target may have moved.
#[derive(Default)]
pub(super) struct SharedGoals(VecDeque<(Viewpoint, Vec<Target>, Arc<Goal>)>);

impl SharedGoals {
    /// Sets `goal` to the resolved form of `targets`. On a cache miss, `resolve` fills it.
    pub(super) fn read(
        &mut self,
        (viewpoint, targets): (Viewpoint, &[Target]),
        goal: &mut Arc<Goal>,
        resolve: impl FnOnce(&mut Goal),
    ) {
        let is_long =
            targets.len() > 1 || matches!(targets, [Target::Thing(parts, _)] if parts.len() > 1);
        let mut known = self.0.iter();
        if is_long
            && let Some((.., shared)) =
                known.find(|known| known.0 == viewpoint && known.1 == targets)
        {
            return goal.clone_from(shared);
        }
        if Arc::strong_count(goal) > 1 {
            *goal = Arc::default();
        }
        resolve(Arc::make_mut(goal));
        if is_long && goal.has_entity {
            self.0.truncate(MAX_ORDERS - 1);
            self.0
                .push_front((viewpoint, targets.to_vec(), goal.clone()));
        }
    }
}

#[cfg(test)]
mod tests {
    use bevy::prelude::*;

    use super::*;

    #[test]
    fn each_long_order_is_read_once_from_each_viewpoint() {
        let (mut shared, mut goal, mut readings) = (SharedGoals::default(), default(), 0);
        for (floor, count) in [(0, 2), (0, 3), (1, 2)].repeat(10) {
            let targets = vec![Target::Entity(Entity::PLACEHOLDER, None); count];
            let viewpoint = Viewpoint { floor, ..default() };
            let tiles = vec![tilepath::NavPos::new(0, 0).on_floor(floor); count];
            shared.read((viewpoint, &targets), &mut goal, |goal| {
                readings += 1;
                (goal.tiles, goal.has_entity) = (tiles.clone(), true);
            });
            assert_eq!(goal.tiles, tiles);
        }
        assert_eq!(readings, 3);
    }
}
