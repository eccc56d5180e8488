//! Which map an entity is on.

use bevy::ecs::archetype::Archetypes;
use bevy::ecs::component::ComponentIdFor;
use bevy::ecs::entity::Entities;
use bevy::ecs::system::SystemParam;
use bevy::prelude::*;

use super::{MapChange, NavMap};
use crate::components::{Carry, OnMap};
use crate::space::Plane;

/// Every map, collected once per system. Looking up a map in a query would cost more than moving a character.
pub(crate) struct MapLookup<'a>(Vec<MapRef<'a>>);

#[derive(Clone, Copy)]
pub(crate) struct MapRef<'a> {
    pub(crate) entity: Entity,
    pub(crate) map: &'a NavMap,
    /// This is `MapChange::None` until [`MapLookup::compare`] has been called.
    pub(crate) change: MapChange,
    is_usable: bool,
}

/// Distinguishes a disabled map from a despawned map. A query cannot do that, because no query sees a map that the game
/// has disabled with its own disabling component.
#[derive(SystemParam)]
pub(crate) struct ExistingMaps<'w, 's> {
    entities: &'w Entities,
    archetypes: &'w Archetypes,
    nav_map: ComponentIdFor<'s, NavMap>,
}

impl ExistingMaps<'_, '_> {
    /// Lists every map entity. Threads can share this list, but cannot share the archetypes.
    pub(crate) fn list(&self) -> Vec<Entity> {
        let archetypes = self.archetypes.component_index().get(&self.nav_map.get());
        let archetypes = archetypes.into_iter().flat_map(|all| all.keys());
        (archetypes.flat_map(|&id| self.archetypes[id].entities()))
            .map(|map| map.id())
            .collect()
    }

    pub(crate) fn contains(&self, entity: Entity) -> bool {
        let location = self.entities.get_spawned(entity);
        location.is_ok_and(|at| self.archetypes[at.archetype_id].contains(self.nav_map.get()))
    }
}

impl<'a> MapLookup<'a> {
    pub(crate) fn new(maps: impl IntoIterator<Item = (Entity, &'a NavMap)>) -> Self {
        let map_ref = |(entity, map): (Entity, &'a NavMap)| MapRef {
            entity,
            map,
            change: MapChange::None,
            is_usable: map.is_usable(),
        };
        let mut maps: Vec<_> = maps.into_iter().map(map_ref).collect();
        maps.sort_unstable_by_key(|found| found.entity);
        Self(maps)
    }

    /// Notes how each map has changed since the last tick, and says whether the same maps are there to be found.
    pub(crate) fn compare(&mut self, carry: &Carry) -> bool {
        let has_same_maps = carry.has_same_maps && carry.maps as usize == self.0.len();
        for found in &mut self.0 {
            found.change = match has_same_maps {
                true => found.map.changes.change(found.map.grid()),
                false => MapChange::All,
            };
        }
        has_same_maps
    }

    pub(crate) fn any_changed(&self) -> bool {
        self.0.iter().any(|found| found.change != MapChange::None)
    }

    /// The map that `named` refers to, or else the only map. It is `None` if that map is not usable.
    #[inline]
    pub(crate) fn find(&self, named: Option<&OnMap>) -> Option<&MapRef<'a>> {
        self.find_any(named).filter(|found| found.is_usable)
    }

    /// The plane of the map that `find` would choose, even if that map is not usable yet.
    pub(crate) fn plane(&self, named: Option<&OnMap>) -> Option<&'a Plane> {
        self.find_any(named).map(|found| found.map.plane())
    }

    #[inline]
    fn find_any(&self, named: Option<&OnMap>) -> Option<&MapRef<'a>> {
        match (named, &self.0[..]) {
            (None, [only]) => Some(only),
            (None, _) => None,
            (Some(named), maps) => {
                let index = maps.binary_search_by_key(&named.0, |found| found.entity);
                maps.get(index.ok()?)
            }
        }
    }

    /// The reason why [`find`](Self::find) returns `None`, and whether the problem is likely to be temporary.
    pub(crate) fn explain(&self, named: Option<&OnMap>) -> (&'static str, bool) {
        match (self.find_any(named), named) {
            (Some(found), _) if found.map.grid().floors().is_empty() => (
                "its `NavMap` has no floors: give the map a grid with at least one floor",
                true,
            ),
            (Some(found), _) if !found.map.heights.are_finite() => (
                "the `FloorHeights` of its map are not all finite: replace each NaN or infinite height",
                false,
            ),
            (Some(_), _) => (
                "the tiles of its `NavMap` have no area, or are too large: give the map a tile size and a scale \
                 that are not zero, NaN or above 1e12",
                false,
            ),
            (None, Some(_)) => (
                "its `OnMap` names an entity that is disabled or has no `NavMap`: name an enabled map entity",
                true,
            ),
            (None, None) if self.0.is_empty() => ("there is no `NavMap`: spawn one", true),
            (None, None) => (
                "there are several `NavMap`s: add `OnMap` to the character to choose one",
                false,
            ),
        }
    }
}
