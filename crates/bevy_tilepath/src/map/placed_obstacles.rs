//! The obstacles that entities have put on a map's grid.

use std::collections::{BTreeMap, VecDeque};

use bevy::platform::collections::HashSet;
use bevy::prelude::*;
use tilepath::{NavPos, ObstacleId};

use super::NavMap;
use crate::components::Timestamp;

/// Bounds the memory of [`IssuedObstacles`].
const MAX_ISSUED: usize = 1 << 16;

#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct PlacedObstacles {
    by_entity: BTreeMap<Entity, Placed>,
    /// The last replacement of the grid after which copied obstacles were removed.
    cleaned: Timestamp,
}

#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
struct Placed {
    id: ObstacleId,
    placement: Placement,
    /// The grid's latest replacement at the time when this obstacle was placed.
    grid: Timestamp,
}

/// The position and size of an entity's obstacle.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Placement {
    pub(crate) corner: NavPos,
    pub(crate) size: UVec2,
    /// Whether the entity has a parent, which may move it without changing its `Transform`.
    pub(crate) is_child: bool,
}

/// The ids of the latest obstacles that were made for entities. A copy of a grid still contains such obstacles, and
/// they must be removed if the game puts that copy in a map.
#[derive(Default)]
pub(crate) struct IssuedObstacles(VecDeque<ObstacleId>);

impl PlacedObstacles {
    #[cfg(feature = "serde")]
    pub(crate) fn ids(&self) -> impl Iterator<Item = ObstacleId> {
        self.by_entity.values().map(|placed| placed.id)
    }

    pub(super) fn map_entities(&mut self, mapper: &mut impl EntityMapper) {
        let saved = std::mem::take(&mut self.by_entity).into_iter();
        self.by_entity = saved
            .map(|(entity, placed)| (mapper.get_mapped(entity), placed))
            .collect();
    }
}

impl IssuedObstacles {
    fn add(&mut self, id: ObstacleId) -> ObstacleId {
        if self.0.len() == MAX_ISSUED {
            self.0.pop_front();
        }
        self.0.push_back(id);
        id
    }
}

impl NavMap {
    pub(crate) fn obstacle_count(&self) -> usize {
        self.obstacles.by_entity.len()
    }

    pub(crate) fn obstacle_of(&self, entity: Entity) -> Option<Placement> {
        Some(self.obstacles.by_entity.get(&entity)?.placement)
    }

    pub(crate) fn place_obstacle(
        &mut self,
        entity: Entity,
        placement: Placement,
        issued: &mut IssuedObstacles,
    ) -> ObstacleId {
        let grid = self.changes.replaced;
        let old = self.obstacles.by_entity.get(&entity).copied();
        if let Some(old) = old.filter(|old| (old.placement, old.grid) == (placement, grid)) {
            return old.id;
        }
        let Placement { corner, size, .. } = placement;
        let transform = self.grid_transform(corner.floor);
        let cells = || transform.cells(corner, size);
        // A grid that has been replaced does not know the old id.
        let id = match old {
            Some(old) if self.grid_mut().move_obstacle(old.id, cells()).is_ok() => old.id,
            _ => issued.add(self.grid_mut().add_obstacle(cells())),
        };
        let placed = Placed {
            id,
            placement,
            grid,
        };
        self.obstacles.by_entity.insert(entity, placed);
        id
    }

    /// Removes from a new grid the obstacles that were made for entities, and that no entity has on this map.
    pub(crate) fn remove_copied_obstacles(&mut self, issued: &IssuedObstacles) {
        let replaced = self.changes.replaced;
        if std::mem::replace(&mut self.obstacles.cleaned, replaced) == replaced {
            return;
        }
        let mut unowned: HashSet<_> = self.grid().obstacles().collect();
        for placed in self.obstacles.by_entity.values() {
            unowned.remove(&placed.id);
        }
        if unowned.is_empty() {
            return;
        }
        for &id in issued.0.iter().filter(|id| unowned.contains(*id)) {
            self.grid_mut()
                .remove_obstacle(id)
                .expect("the grid has just listed it");
        }
    }

    pub(crate) fn retain_obstacles(&mut self, stays: impl Fn(Entity) -> bool) {
        let gone = (self.obstacles.by_entity).extract_if(.., |&entity, _| !stays(entity));
        for (_, placed) in gone.collect::<Vec<_>>() {
            // This fails only if the grid was replaced and never had the obstacle, which is fine.
            self.grid_mut().remove_obstacle(placed.id).ok();
        }
    }
}
