//! Which map an entity is on.

use bevy::prelude::*;

use super::{NavMap, Stamp};

/// Names the [`NavMap`] of a character or an obstacle. It is needed only where there are several.
#[derive(Component, Reflect, Clone, Copy, Debug, PartialEq, Eq)]
#[reflect(Component, Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct OnMap(#[entities] pub Entity);

/// Every map, gathered once for a system: looking one up in a query would cost more than moving a character.
pub(crate) struct Atlas<'a>(Vec<Sheet<'a>>);

#[derive(Clone, Copy)]
pub(crate) struct Sheet<'a> {
    pub(crate) entity: Entity,
    pub(crate) map: &'a NavMap,
    /// It is `None` unless the atlas was made by [`Atlas::since`].
    pub(crate) drift: Drift,
    is_usable: bool,
}

/// How a map has changed since a system last looked.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Drift {
    None,
    /// Some cells have, after this moment.
    Edited(Stamp),
    /// Anything may have.
    Wholly,
}

/// The maps as a system last saw them: each with whether it was usable, and its last change.
#[derive(Default)]
pub(crate) struct LastSeen(Vec<(Entity, bool, Stamp)>);

impl<'a> Atlas<'a> {
    pub(crate) fn new(maps: impl IntoIterator<Item = (Entity, &'a NavMap)>) -> Self {
        let sheet = |(entity, map): (Entity, &'a NavMap)| Sheet {
            entity,
            map,
            drift: Drift::None,
            is_usable: !map.grid().floors().is_empty() && map.frame(0).is_sound(),
        };
        let mut sheets: Vec<_> = maps.into_iter().map(sheet).collect();
        sheets.sort_unstable_by_key(|sheet| sheet.entity);
        Self(sheets)
    }

    /// Notes each map's drift, and says whether the same maps are there to be found as before.
    pub(crate) fn since(&mut self, last: &mut LastSeen) -> bool {
        let now = self
            .0
            .iter()
            .map(|sheet| (sheet.entity, sheet.is_usable, sheet.map.changes.latest));
        let before = std::mem::replace(&mut last.0, now.collect());
        let same_maps = before
            .iter()
            .map(|map| (map.0, map.1))
            .eq(last.0.iter().map(|map| (map.0, map.1)));
        for (index, sheet) in self.0.iter_mut().enumerate() {
            let changes = &sheet.map.changes;
            // The game may have edited it since this tick noted its changes.
            let seen = before
                .get(index)
                .filter(|_| same_maps && changes.is_current(sheet.map.grid()));
            sheet.drift = match seen {
                Some(&(.., seen)) if changes.latest == seen => Drift::None,
                Some(&(.., seen)) if changes.moved <= seen && seen < changes.latest => {
                    Drift::Edited(seen)
                }
                _ => Drift::Wholly,
            };
        }
        same_maps
    }

    pub(crate) fn has_drift(&self) -> bool {
        self.0.iter().any(|sheet| sheet.drift != Drift::None)
    }

    /// The map named, or else the only one, if it can be walked on.
    #[inline]
    pub(crate) fn find(&self, named: Option<&OnMap>) -> Option<&Sheet<'a>> {
        self.any(named).filter(|sheet| sheet.is_usable)
    }

    #[inline]
    fn any(&self, named: Option<&OnMap>) -> Option<&Sheet<'a>> {
        match (named, &self.0[..]) {
            (None, [only]) => Some(only),
            (None, _) => None,
            (Some(named), sheets) => {
                let index = sheets.binary_search_by_key(&named.0, |sheet| sheet.entity);
                sheets.get(index.ok()?)
            }
        }
    }

    /// Why [`find`](Self::find) gives nothing, and whether that is likely to pass by itself.
    pub(crate) fn explain(&self, named: Option<&OnMap>) -> (&'static str, bool) {
        match (self.any(named), named) {
            (Some(sheet), _) if sheet.map.grid().floors().is_empty() => {
                ("its `NavMap` has no floors: give it a grid", true)
            }
            (Some(_), _) => (
                "the tiles of its `NavMap` have no area: give it a tile size and a scale that are not zero or NaN",
                false,
            ),
            (None, Some(_)) => (
                "its `OnMap` names an entity with no `NavMap`: name one that has",
                true,
            ),
            (None, None) if self.0.is_empty() => ("there is no `NavMap`: spawn one", true),
            (None, None) => ("there are several `NavMap`s: name one with `OnMap`", false),
        }
    }
}
