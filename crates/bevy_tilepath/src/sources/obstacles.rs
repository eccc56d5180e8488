//! Keeps the cells under each [`NavObstacle`] blocked.

use bevy::ecs::query::QueryData;
use bevy::ecs::world::DeferredWorld;
use bevy::prelude::*;
use tilepath::{ObstacleId, Revision};

use crate::compat::OnRemove;
use crate::components::{Exemptions, Ids, NavFloor, NavObstacle, OnMap, Pathfinder, footprint};
use crate::log_once::LogOnce;
use crate::map::{IssuedObstacles, NavMap, Placement, WorldTransforms};
use crate::restores::is_by_game;
use crate::schedule::{MapSystems, TickSchedule};

pub(super) fn plugin(app: &mut App) {
    let schedule = TickSchedule::of(app);
    app.add_systems(schedule, place_obstacles.in_set(MapSystems::Obstacles))
        .add_observer(clear_own_obstacle.run_if(is_by_game));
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
    exemptions: &'static mut Exemptions,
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
        let side = self
            .pathfinder
            .as_ref()
            .map_or(1, |own| footprint(&own.options));
        let size = self.obstacle.size(side);
        if let Some(asked) = self.obstacle.size.filter(|&asked| asked != size) {
            let (entity, most) = (self.entity, NavObstacle::MAX_SIDE);
            let message = format_args!(
                "the `NavObstacle` of {entity} is {asked} cells, so it was reduced to at most {most} cells a side: \
                 use several smaller obstacles"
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
}

/// Lets a character walk through its own obstacle. Marking the `Pathfinder` as changed makes planning and motion reread
/// the rules.
fn exempt(
    exemptions: &mut Exemptions,
    pathfinder: &mut Mut<Pathfinder>,
    obstacle: Option<ObstacleId>,
) {
    if exemptions.obstacle() != obstacle {
        exemptions.set_obstacle(obstacle, pathfinder);
        pathfinder.set_changed();
    }
}

/// Removes the exemption of a removed obstacle. Options that name an obstacle are unique, so they would keep the
/// character from sharing flow fields.
fn clear_own_obstacle(removed: OnRemove<NavObstacle>, mut world: DeferredWorld) {
    let mut carrier = world.entity_mut(removed.entity);
    if let Ok((mut exemptions, mut pathfinder)) =
        carrier.get_components_mut::<(&mut Exemptions, &mut Pathfinder)>()
    {
        exempt(&mut exemptions, &mut pathfinder, None);
    }
}

/// One map, while its obstacles are placed.
struct Visit<'a> {
    entity: Entity,
    map: Mut<'a, NavMap>,
    revision: Revision,
    carriers: usize,
}

/// Detects removed obstacles by counting. Listening for removals would miss those in a frame without a tick.
fn place_obstacles(
    mut maps: Query<(Entity, &mut NavMap)>,
    mut carriers: Query<Carrier>,
    (transforms, ids): (WorldTransforms, Ids),
    mut issued: Local<IssuedObstacles>,
    mut log: ResMut<LogOnce>,
) {
    let mut visits = Vec::new();
    for (entity, mut map) in &mut maps {
        let revision = map.grid().revision();
        map.bypass_change_detection().note_edits();
        map.bypass_change_detection()
            .remove_copied_obstacles(&issued);
        visits.push(Visit {
            entity,
            map,
            revision,
            carriers: 0,
        });
    }
    visits.sort_unstable_by_key(|visit| visit.entity);
    let entities: Vec<_> = visits.iter().map(|visit| visit.entity).collect();
    let index_of = |named: Option<&OnMap>| match named {
        Some(named) => entities.binary_search(&named.0).ok(),
        None => (entities.len() == 1).then_some(0),
    };
    let mut moved = Vec::new();
    for carrier in &mut carriers {
        let (entity, named) = (carrier.entity, carrier.on_map.as_deref());
        if entities.len() > 1 && named.is_none() {
            let message = format_args!(
                "the `NavObstacle` of {entity} blocks nothing, because there are several `NavMap`s: \
                 add `OnMap` to choose one"
            );
            log.warn("obstacle map", message);
        }
        let Some(index) = index_of(named) else {
            continue;
        };
        let visit = &mut visits[index];
        visit.carriers += 1;
        if visit.map.is_changed() || carrier.may_have_changed(visit.map.obstacle_of(entity)) {
            let centre = transforms.position(entity, &visit.map).unwrap_or(Vec2::NAN);
            moved.push((
                ids.of(entity),
                entity,
                index,
                carrier.placement(&visit.map, centre, &mut log),
            ));
        }
    }
    moved.sort_by_key(|&(id, ..)| id);
    for (_, entity, index, placement) in moved {
        let id = visits[index].map.bypass_change_detection().place_obstacle(
            entity,
            placement,
            &mut issued,
        );
        if let Ok(CarrierItem {
            pathfinder: Some(mut pathfinder),
            mut exemptions,
            ..
        }) = carriers.get_mut(entity)
        {
            exempt(&mut exemptions, &mut pathfinder, Some(id));
        }
    }
    for (index, mut visit) in visits.into_iter().enumerate() {
        if visit.carriers < visit.map.obstacle_count() {
            let stays = |entity| {
                carriers
                    .get(entity)
                    .is_ok_and(|c| index_of(c.on_map.as_deref()) == Some(index))
            };
            visit.map.bypass_change_detection().retain_obstacles(stays);
        }
        if visit.map.grid().revision() != visit.revision {
            visit.map.set_changed();
        }
    }
}
