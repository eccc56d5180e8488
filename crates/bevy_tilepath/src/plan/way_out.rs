//! Lets a character walk out of a wall that was built on it. The blocked cells on its way out are allowed for it until
//! it has left them.

use bevy::ecs::entity::EntityIndexSet;
use bevy::ecs::query::QueryData;
use bevy::prelude::*;
use tilepath::NavPos;

use super::review::{OrderItem, ReviewParams};
use crate::components::{
    CurrentTile, Drive, Exemptions, Ids, Intent, MoveRecord, OnMap, Path, PathStatus, Pathfinder,
    PathfindingPaused, Planner, Timestamp,
};
use crate::map::{MapLookup, NavMap};
use crate::search::BudgetUsage;

/// The number of cells that are searched for the nearest open cell, in the first and the second attempt. A way out is
/// at most 16 steps long.
const NEAR_TILES: [u32; 2] = [32, 1200];

/// The characters that are inside a wall that was built on them. The intent stage lists each of them again while that
/// is so.
#[derive(Resource, Default, Deref, DerefMut)]
pub(crate) struct Buried(EntityIndexSet);

#[derive(QueryData)]
#[query_data(mutable)]
pub(crate) struct BuriedCharacter {
    exemptions: &'static mut Exemptions,
    pathfinder: &'static mut Pathfinder,
    order: Option<(&'static mut Path, &'static mut Planner)>,
    intent: &'static Intent,
    record: &'static mut MoveRecord,
    tile: &'static CurrentTile,
    on_map: Option<&'static OnMap>,
    paused: Has<PathfindingPaused>,
}

impl ReviewParams<'_, '_> {
    /// Gives a character that is about to search a way out, if it needs one.
    pub(super) fn begin_way_out(&mut self, order: &mut OrderItem, map: &NavMap) {
        let view = map.floor_view(order.floor.0, order.options());
        let tile = view.transform.tile(self.position(order.entity, map));
        if let Some(cells) = way_out(map, tile, &order.exemptions, &order.pathfinder) {
            allow(
                cells,
                &mut order.exemptions,
                &mut order.pathfinder,
                &mut order.planner,
            );
            self.buried.insert(order.entity);
        }
    }
}

/// Removes the way out of each character that has left its wall. Sends each buried character that has nowhere else to
/// go to the nearest open cell.
pub(crate) fn walk_out(
    mut characters: Query<BuriedCharacter>,
    maps: Query<(Entity, &NavMap)>,
    mut buried: ResMut<Buried>,
    mut usage: ResMut<BudgetUsage>,
    mut commands: Commands,
    ids: Ids,
) {
    if buried.is_empty() {
        return;
    }
    let (maps, allowed, mut steps) = (MapLookup::new(maps), usage.for_crowds(), 0);
    buried.sort_by_cached_key(|&entity| ids.of(entity));
    buried.retain(|&entity| {
        let Ok(mut character) = characters.get_mut(entity) else {
            // Keep a disabled character in the list. If it does not need its way out later, it must lose that before
            // its first move.
            return commands.get_entity(entity).is_ok();
        };
        if character.order.is_none() {
            let order = (Path::default(), PathStatus::default(), Planner::default());
            commands.entity(entity).try_insert_if_new(order);
            return true;
        }
        let place = maps.find(character.on_map).zip(character.tile.get());
        let has_way_out = character.exemptions.has_way_out();
        character.record.is_buried = place.map_or(has_way_out, |(found, tile)| {
            character.walk_out(found.map, tile, &mut steps, allowed)
        });
        character.record.is_buried
    });
    usage.charge_motion(steps);
}

impl BuriedCharacterItem<'_, '_> {
    /// Returns whether the character is still on its way out. It waits for a later tick once `steps` has reached `allowed`.
    fn walk_out(&mut self, map: &NavMap, tile: NavPos, steps: &mut u32, allowed: u32) -> bool {
        let Some((path, planner)) = &mut self.order else {
            return false;
        };
        let (exemptions, pathfinder) = (&mut self.exemptions, &mut self.pathfinder);
        let usual = exemptions.without_way_out(pathfinder);
        let is_out = |tile| map.grid().can_enter(tile, &usual);
        let is_on_way_out =
            !is_out(tile) && map.grid().can_enter(tile, exemptions.options(pathfinder));
        if exemptions.has_way_out() && !is_on_way_out {
            allow(Vec::new(), exemptions, pathfinder, planner);
            // The route may lead through those cells again, so it must be validated again.
            path.corridor.set_validated(Timestamp::default());
        }
        if self.intent.drive == Drive::Rest
            && !self.paused
            && !is_out(tile)
            && !path.state().is_searching()
            && !path.has_tiles_left()
        {
            if *steps >= allowed {
                return true;
            }
            if let Some(cells) = way_out(map, tile, exemptions, pathfinder) {
                allow(cells, exemptions, pathfinder, planner);
            }
            let view = map.floor_view(tile.floor, exemptions.options(pathfinder));
            let search = |most| {
                *steps += most;
                view.way_to_nearest(tile, most, is_out)
            };
            if let Some(way) = NEAR_TILES.into_iter().find_map(search) {
                path.corridor.rest_on(way);
            }
        }
        exemptions.has_way_out()
    }
}

/// The blocked cells that a character with no legal step must cross. It is `None` if the character already has a way
/// out.
fn way_out(
    map: &NavMap,
    tile: NavPos,
    exemptions: &Exemptions,
    pathfinder: &Pathfinder,
) -> Option<Vec<NavPos>> {
    let view = map.floor_view(tile.floor, exemptions.options(pathfinder));
    if view.grid.can_enter(tile, view.options) || exemptions.has_way_out() {
        return None;
    }
    let built = map.changes.blocked_along_with(view.footprint(tile));
    Some(view.grid.way_out(tile, &built, view.options)).filter(|cells| !cells.is_empty())
}

/// Sets a character's way out. Motion uses the new rules, but they do not count as a change of options that needs a
/// search.
fn allow(
    cells: Vec<NavPos>,
    exemptions: &mut Exemptions,
    pathfinder: &mut Mut<Pathfinder>,
    planner: &mut Planner,
) {
    let was_known = planner.options.as_deref() == Some(exemptions.options(pathfinder));
    exemptions.set_way_out(cells, pathfinder);
    if was_known {
        planner.options = Some(exemptions.options(pathfinder).clone().into());
    }
    pathfinder.set_changed();
}
