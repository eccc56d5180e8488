//! Entities that block the cells under them.

use std::collections::{BTreeMap, VecDeque};

use bevy::ecs::query::QueryData;
use bevy::platform::collections::HashSet;
use bevy::prelude::*;
use tilepath::{NavPos, ObstacleId};

use super::{NavMap, OnMap, Places, Stamp};
use crate::problems::Problems;
use crate::{NavFloor, Pathfinder};

/// Bounds the cost of one move.
const MAX_SIDE: u32 = 256;
/// Bounds the memory of [`Issued`].
const MAX_ISSUED: usize = 1 << 16;

/// Blocks the cells under an entity as it spawns, moves and despawns, on its [`NavFloor`].
///
/// Obstacles may overlap, never block the character that carries them, and are never saved into the map.
/// The default covers one cell, or the footprint of its character.
#[derive(Component, Reflect, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[require(Transform, NavFloor)]
#[reflect(Component, Default, Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct NavObstacle {
    size: Option<UVec2>,
}

impl NavObstacle {
    /// Covers this many cells along the grid's axes, up to 256 each way, centred on the entity.
    /// The entity's rotation and scale do not change it.
    pub const fn new(width: u32, height: u32) -> Self {
        Self {
            size: Some(UVec2::new(width, height)),
        }
    }
}

/// The obstacles that entities have put on one grid. It is ordered, since the order of edits must not vary.
#[derive(Clone, Debug, Default)]
pub(super) struct PlacedObstacles {
    by_entity: BTreeMap<Entity, Placed>,
    /// The last replacement of the grid that has been rid of the obstacles that it came with.
    swept: Stamp,
}

/// The latest obstacles that were made for entities. A copy of a grid holds them, but must not bring them back.
#[derive(Default)]
pub(super) struct Issued(VecDeque<ObstacleId>);

impl Issued {
    fn note(&mut self, id: ObstacleId) -> ObstacleId {
        if self.0.len() == MAX_ISSUED {
            self.0.pop_front();
        }
        self.0.push_back(id);
        id
    }
}

#[derive(Clone, Copy, Debug)]
struct Placed {
    id: ObstacleId,
    corner: NavPos,
    size: UVec2,
    /// The last replacement of the grid that it has outlived.
    grid: Stamp,
    is_child: bool,
}

#[derive(QueryData)]
#[query_data(mutable)]
pub(super) struct Carrier {
    entity: Entity,
    obstacle: Ref<'static, NavObstacle>,
    transform: Ref<'static, Transform>,
    floor: Ref<'static, NavFloor>,
    on_map: Option<Ref<'static, OnMap>>,
    pathfinder: Option<&'static mut Pathfinder>,
    is_child: Has<ChildOf>,
}

impl CarrierItem<'_, '_> {
    fn may_have_changed(&self, placed: Option<&Placed>) -> bool {
        self.is_child
            || placed.is_none_or(|placed| placed.is_child)
            || self.obstacle.is_changed()
            || self.transform.is_changed()
            || self.floor.is_changed()
            || self.on_map.as_ref().is_some_and(Ref::is_changed)
            || self.pathfinder.as_ref().is_some_and(Mut::is_changed)
    }

    fn size(&self, problems: &mut Problems) -> UVec2 {
        let footprint = self.pathfinder.as_ref().map_or(1, |p| p.options.size());
        let size = self.obstacle.size.unwrap_or(UVec2::splat(footprint));
        if size.max_element() > MAX_SIDE {
            let entity = self.entity;
            let message = format_args!(
                "the `NavObstacle` of {entity} is cut down from {size} to {MAX_SIDE} cells a side: use several"
            );
            problems.warn("obstacle size", message);
        }
        size.min(UVec2::splat(MAX_SIDE))
    }

    /// Lets the carrier walk through its own obstacle.
    fn own(&mut self, id: ObstacleId) {
        if let Some(pathfinder) = &mut self.pathfinder
            && pathfinder.options.own_obstacle() != Some(id)
        {
            pathfinder.options = std::mem::take(&mut pathfinder.options).with_own_obstacle(id);
        }
    }
}

/// Options that name an obstacle are like nobody else's, and keep their character from flow fields.
pub(super) fn disown(removed: On<Remove, NavObstacle>, mut pathfinders: Query<&mut Pathfinder>) {
    if let Ok(mut pathfinder) = pathfinders.get_mut(removed.entity) {
        pathfinder.options = std::mem::take(&mut pathfinder.options).with_own_obstacle(None);
    }
}

/// Counts the obstacles rather than listening for removals, which a frame without a tick would lose.
pub(super) fn place_obstacles(
    mut maps: Query<(Entity, &mut NavMap)>,
    mut carriers: Query<Carrier>,
    places: Places,
    mut issued: Local<Issued>,
    mut problems: ResMut<Problems>,
) {
    let several = maps.count() > 1;
    for (map_entity, mut map) in &mut maps {
        let is_here = |named: Option<&OnMap>| named.map_or(!several, |named| named.0 == map_entity);
        let (map_changed, before) = (map.is_changed(), map.grid().revision());
        let inner = map.bypass_change_detection();
        inner.note_edits();
        inner.sweep_obstacles(&issued);
        let mut count = 0;
        for mut carrier in &mut carriers {
            let (entity, named) = (carrier.entity, carrier.on_map.as_deref());
            if several && named.is_none() {
                let message = format_args!(
                    "the `NavObstacle` of {entity} blocks nothing, as there are several `NavMap`s: name one with `OnMap`"
                );
                problems.warn("obstacle map", message);
            }
            if !is_here(named) {
                continue;
            }
            count += 1;
            if map_changed || carrier.may_have_changed(inner.obstacles.by_entity.get(&entity)) {
                let centre = places.position(entity).unwrap_or(Vec2::NAN);
                let size = carrier.size(&mut problems);
                let id = inner.place_obstacle(&carrier, centre, size, &mut issued);
                carrier.own(id);
            }
        }
        if count < inner.obstacles.by_entity.len() {
            let stays = |entity| {
                carriers
                    .get(entity)
                    .is_ok_and(|c| is_here(c.on_map.as_deref()))
            };
            inner.retain_obstacles(stays);
        }
        if map.grid().revision() != before {
            map.set_changed();
        }
    }
}

impl NavMap {
    fn place_obstacle(
        &mut self,
        carrier: &CarrierItem,
        centre: Vec2,
        size: UVec2,
        issued: &mut Issued,
    ) -> ObstacleId {
        let (entity, is_child) = (carrier.entity, carrier.is_child);
        let frame = self.frame(carrier.floor.0);
        let (corner, grid) = (
            frame.for_footprint(size).tile(centre),
            self.changes.replaced,
        );
        let old = self.obstacles.by_entity.get(&entity).copied();
        if let Some(old) = old.filter(|old| {
            (old.corner, old.size, old.grid, old.is_child) == (corner, size, grid, is_child)
        }) {
            return old.id;
        }
        let cells = || {
            let offset = |at: u32| ((at % size.x) as i32, (at / size.x) as i32);
            (0..size.element_product()).map(move |at| frame.offset(corner, offset(at)))
        };
        // A grid that has been replaced does not know the old id.
        let id = match old {
            Some(old) if self.grid_mut().move_obstacle(old.id, cells()).is_ok() => old.id,
            _ => issued.note(self.grid_mut().add_obstacle(cells())),
        };
        let placed = Placed {
            id,
            corner,
            size,
            grid,
            is_child,
        };
        self.obstacles.by_entity.insert(entity, placed);
        id
    }

    /// Removes from a new grid the obstacles that were made for entities, and that no entity has on this map.
    fn sweep_obstacles(&mut self, issued: &Issued) {
        let replaced = self.changes.replaced;
        if std::mem::replace(&mut self.obstacles.swept, replaced) == replaced {
            return;
        }
        let mut strays: HashSet<_> = self.grid().obstacles().collect();
        for placed in self.obstacles.by_entity.values() {
            strays.remove(&placed.id);
        }
        for &id in issued.0.iter().filter(|id| strays.contains(*id)) {
            self.grid_mut()
                .remove_obstacle(id)
                .expect("the grid has just listed it");
        }
    }

    fn retain_obstacles(&mut self, stays: impl Fn(Entity) -> bool) {
        let gone = self
            .obstacles
            .by_entity
            .extract_if(.., |&entity, _| !stays(entity));
        for (_, placed) in gone.collect::<Vec<_>>() {
            // The only error is that a replaced grid never had it, which is as good.
            self.grid_mut().remove_obstacle(placed.id).ok();
        }
    }
}
