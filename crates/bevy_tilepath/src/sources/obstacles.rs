//! Keeps the cells under each [`NavObstacle`] blocked.

use bevy::ecs::query::QueryData;
use bevy::ecs::world::DeferredWorld;
use bevy::prelude::*;
use tilepath::ObstacleId;

use crate::components::{NavFloor, NavObstacle, OnMap, Pathfinder};
use crate::log_once::LogOnce;
use crate::map::{IssuedObstacles, NavMap, Placement, WorldTransforms};
use crate::schedule::{MapSystems, TickSchedule};

pub(super) fn plugin(app: &mut App) {
    let schedule = TickSchedule::of(app);
    app.add_systems(schedule, place_obstacles.in_set(MapSystems::Obstacles))
        .add_observer(clear_own_obstacle);
}

#[derive(QueryData)]
#[query_data(mutable)]
struct Carrier {
    entity: Entity,
    obstacle: Ref<'static, NavObstacle>,
    transform: Ref<'static, Transform>,
    floor: Ref<'static, NavFloor>,
    on_map: Option<Ref<'static, OnMap>>,
    pathfinder: Option<&'static mut Pathfinder>,
    is_child: Has<ChildOf>,
}

impl CarrierItem<'_, '_> {
    fn may_have_changed(&self, placed: Option<Placement>) -> bool {
        self.is_child
            || placed.is_none_or(|placed| placed.is_child)
            || self.obstacle.is_changed()
            || self.transform.is_changed()
            || self.floor.is_changed()
            || self.on_map.as_ref().is_some_and(Ref::is_changed)
            || self.pathfinder.as_ref().is_some_and(Mut::is_changed)
    }

    fn placement(&self, map: &NavMap, centre: Vec2, log: &mut LogOnce) -> Placement {
        let footprint = self.pathfinder.as_ref().map_or(1, |p| p.options.size());
        let size = self.obstacle.size(footprint);
        if let Some(asked) = self.obstacle.size.filter(|&asked| asked != size) {
            let (entity, most) = (self.entity, NavObstacle::MAX_SIDE);
            let message = format_args!(
                "the `NavObstacle` of {entity} is cut down from {asked} to {most} cells a side: use several"
            );
            log.warn("obstacle size", message);
        }
        let transform = map.grid_transform(self.floor.0).for_footprint(size);
        Placement {
            corner: transform.tile(centre),
            size,
            is_child: self.is_child,
        }
    }

    /// Lets the carrier walk through its own obstacle.
    fn set_own_obstacle(&mut self, id: ObstacleId) {
        if let Some(pathfinder) = &mut self.pathfinder
            && pathfinder.options.own_obstacle() != Some(id)
        {
            pathfinder.options = std::mem::take(&mut pathfinder.options).with_own_obstacle(id);
        }
    }
}

/// Options that name an obstacle are like nobody else's, and keep their character from flow fields.
fn clear_own_obstacle(removed: On<Remove, NavObstacle>, mut world: DeferredWorld) {
    if let Some(mut pathfinder) = world.get_mut::<Pathfinder>(removed.entity) {
        pathfinder.options = std::mem::take(&mut pathfinder.options).with_own_obstacle(None);
    }
}

/// Counts the obstacles rather than listening for removals, which a frame without a tick would lose.
fn place_obstacles(
    mut maps: Query<(Entity, &mut NavMap)>,
    mut carriers: Query<Carrier>,
    transforms: WorldTransforms,
    mut issued: Local<IssuedObstacles>,
    mut log: ResMut<LogOnce>,
) {
    let several = maps.count() > 1;
    for (map_entity, mut map) in &mut maps {
        let is_here = |named: Option<&OnMap>| named.map_or(!several, |named| named.0 == map_entity);
        let (map_changed, before) = (map.is_changed(), map.grid().revision());
        let inner = map.bypass_change_detection();
        inner.note_edits();
        inner.remove_copied_obstacles(&issued);
        let mut count = 0;
        for mut carrier in &mut carriers {
            let (entity, named) = (carrier.entity, carrier.on_map.as_deref());
            if several && named.is_none() {
                let message = format_args!(
                    "the `NavObstacle` of {entity} blocks nothing, as there are several `NavMap`s: name one with `OnMap`"
                );
                log.warn("obstacle map", message);
            }
            if !is_here(named) {
                continue;
            }
            count += 1;
            if map_changed || carrier.may_have_changed(inner.obstacle_of(entity)) {
                let centre = transforms.position(entity, inner).unwrap_or(Vec2::NAN);
                let placement = carrier.placement(inner, centre, &mut log);
                carrier.set_own_obstacle(inner.place_obstacle(entity, placement, &mut issued));
            }
        }
        if count < inner.obstacle_count() {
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
