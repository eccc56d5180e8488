//! Lists the characters whose orders need a review.

use bevy::ecs::entity::EntityIndexSet;
use bevy::prelude::*;
use tilepath::RouteOutcome;

use crate::columns::{Changes, for_changed};
use crate::components::{
    Avoidance, Carry, Exemptions, Occupant, OnMap, OrderState, Path, Pathfinder, Planner,
    TargetPos, Timestamp,
};
use crate::map::{MapChange, MapLookup, NavMap};

/// The characters for the next review. Some may be despawned, or have no order. A load lists every character, so a
/// review must change nothing for a character that did not need it.
#[derive(Resource, Default, Deref, DerefMut)]
pub(crate) struct DirtyList(EntityIndexSet);

pub(super) fn find_dirty(
    (targets, pathfinders): (Changes<TargetPos>, Changes<Pathfinder>),
    (on_maps, paths): (Changes<OnMap>, Changes<Path>),
    characters: Query<(Entity, &Planner, Option<&OnMap>)>,
    mut exemptions: Query<(&mut Exemptions, Has<Avoidance>, Has<Occupant>)>,
    maps: Query<(Entity, &NavMap)>,
    carry: Res<Carry>,
    mut dirty: ResMut<DirtyList>,
) {
    for_changed(&targets, |entity, _| _ = dirty.insert(entity));
    for_changed(&pathfinders, |entity, pathfinder| {
        if let Ok((mut exemptions, avoids, is_occupant)) = exemptions.get_mut(entity) {
            exemptions.refresh(pathfinder, avoids && !is_occupant);
        }
        dirty.insert(entity);
    });
    for_changed(&on_maps, |entity, _| _ = dirty.insert(entity));
    for_changed(&paths, |entity, path| {
        // A path also changes each time that its character takes the next tile.
        let is_walking = path.state() == OrderState::Following(RouteOutcome::Found)
            && path.has_tiles_left()
            && path.corridor.validated() != Timestamp::default();
        if !is_walking {
            dirty.insert(entity);
        }
    });
    let mut maps = MapLookup::new(maps);
    let same_maps = maps.compare(&carry);
    if same_maps && !maps.any_changed() {
        return;
    }
    for (entity, planner, on_map) in &characters {
        let is_affected = match maps.find(on_map).map(|found| found.change) {
            Some(MapChange::All) => true,
            Some(MapChange::Edited(_)) => planner.follows_edits,
            Some(MapChange::None) => false,
            None => !same_maps,
        };
        if is_affected {
            dirty.insert(entity);
        }
    }
}
