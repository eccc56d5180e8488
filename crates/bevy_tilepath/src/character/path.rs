//! The route that a character is following, and how far it has got.

use bevy::prelude::*;
use tilepath::{NavPos, Route, RouteOutcome};

use crate::map::{NavMap, Stamp};

/// The route that a character is following.
///
/// It holds all that the walk depends on, so a saved or rolled-back copy carries on where it was.
#[derive(Component, Reflect, Clone, Debug, Default)]
#[reflect(Component, Default, Clone, Debug)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(default)
)]
pub struct Path {
    /// With no route, these only lead to the centre that the character comes to rest on.
    pub(crate) tiles: Vec<NavPos>,
    /// How each tile is reached. Those past its end are reached by a step.
    pub(crate) vias: Vec<Via>,
    /// The index of the tile being walked to.
    pub(crate) next: usize,
    pub(crate) phase: Phase,
    /// The seconds spent at the link.
    pub(crate) waited: f32,
    /// The tiles of the latest order.
    pub(crate) goal: Vec<NavPos>,
    /// Whether a search is owed: these tiles are not the answer to that order.
    pub(crate) stale: bool,
    pub(crate) outcome: Option<RouteOutcome>,
    /// The last change to the map that it is known to have survived.
    #[reflect(ignore, clone)]
    #[cfg_attr(feature = "serde", serde(skip))]
    pub(crate) verified: Stamp,
    /// The map's last edit when its last search began.
    #[reflect(ignore, clone)]
    #[cfg_attr(feature = "serde", serde(skip))]
    pub(crate) tried: Stamp,
    #[reflect(ignore, clone)]
    #[cfg_attr(feature = "serde", serde(skip))]
    pub(crate) visited: Vec<NavPos>,
}

#[derive(Reflect, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) enum Phase {
    #[default]
    Unplanned,
    Following,
    Ended,
    Cleared,
}

#[derive(Reflect, Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) enum Via {
    Step,
    Link,
    /// Smoothing passes it by.
    Skipped,
}

impl Path {
    /// Every tile of the route, those already walked included. With no route there are none.
    pub fn tiles(&self) -> &[NavPos] {
        if self.has_route() { &self.tiles } else { &[] }
    }

    /// The tile being walked to, if any.
    pub fn current(&self) -> Option<NavPos> {
        self.remaining().first().copied()
    }

    /// The tiles from [`current`](Self::current) on.
    pub fn remaining(&self) -> &[NavPos] {
        self.tiles().get(self.next..).unwrap_or_default()
    }

    /// The tiles still to be walked between in straight lines, each with whether a link leads to it.
    /// Without smoothing, they are all that remain.
    pub fn waypoints(&self) -> impl Iterator<Item = (NavPos, bool)> {
        (self.next..self.tiles().len())
            .filter(|&index| self.via(index) != Via::Skipped)
            .map(|index| (self.tiles[index], self.via(index) == Via::Link))
    }

    /// The cells that the running or the last search has examined, if
    /// [`Pathfinder::record_visited`](crate::Pathfinder::record_visited) is set.
    pub fn visited(&self) -> &[NavPos] {
        &self.visited
    }

    /// Forgets the route and any search for one. The character keeps its velocity.
    ///
    /// It searches again when its target enters another tile, [`TargetPos`](crate::TargetPos) is inserted, or
    /// [`replan`](Self::replan) is called.
    pub fn clear(&mut self) {
        *self = Self {
            phase: Phase::Cleared,
            goal: std::mem::take(&mut self.goal),
            ..Self::default()
        };
    }

    /// Asks for a new search to the same target, as when an edit may have opened a short cut.
    /// The character keeps to this path meanwhile.
    pub fn replan(&mut self) {
        // With no order yet, the first one brings its own search.
        if !self.goal.is_empty() {
            self.owe_search();
        }
    }

    pub(crate) fn owe_search(&mut self) {
        self.stale = true;
        if self.phase == Phase::Cleared {
            self.phase = Phase::Unplanned;
        }
    }

    /// A route to be followed from its first tile.
    pub(crate) fn along(route: Route) -> Self {
        let mut path = Self {
            phase: Phase::Following,
            outcome: Some(route.outcome()),
            ..Self::default()
        };
        if route.waypoints().len() < route.tiles().len() {
            let mut waypoints = route.waypoints().iter().peekable();
            let via = |tile| {
                waypoints
                    .next_if_eq(&tile)
                    .map_or(Via::Skipped, |_| Via::Step)
            };
            path.vias = route.tiles().iter().map(via).collect();
        }
        for &index in route.link_steps() {
            path.vias.resize(path.vias.len().max(index + 1), Via::Step);
            path.vias[index] = Via::Link;
        }
        path.tiles = route.into_tiles();
        path
    }

    #[inline]
    pub(crate) fn has_route(&self) -> bool {
        matches!(
            self.outcome,
            Some(RouteOutcome::Found | RouteOutcome::Partial)
        )
    }

    /// Whether the last search found less than was asked for.
    pub(crate) fn fell_short(&self) -> bool {
        self.outcome.is_some_and(|end| end != RouteOutcome::Found)
    }

    /// Whether the last search found no route at all.
    pub(crate) fn has_failed(&self) -> bool {
        self.outcome.is_some() && !self.has_route()
    }

    /// Whether it is owed a search: for its order, or as an edit may have opened what the last one missed.
    pub(crate) fn needs_search(&self, map: &NavMap) -> bool {
        self.stale || self.fell_short() && self.tried < map.changes.opened
    }

    #[inline]
    pub(crate) fn via(&self, index: usize) -> Via {
        self.vias.get(index).copied().unwrap_or(Via::Step)
    }

    /// Whether the way to a tile is a smoothed line, and not one step.
    #[inline]
    pub(crate) fn is_line(&self, index: usize) -> bool {
        index > 0 && self.via(index - 1) == Via::Skipped
    }

    /// The first index from this one on that is not skipped. It may be past the end.
    #[inline]
    pub(crate) fn waypoint_from(&self, mut index: usize) -> usize {
        while self.via(index) == Via::Skipped {
            index += 1;
        }
        index
    }

    pub(crate) fn truncate(&mut self, len: usize) {
        self.tiles.truncate(len);
        self.vias.truncate(len);
    }

    /// Leaves only the way to the centre of one tile, or with `None` nothing.
    pub(crate) fn rest_on(&mut self, tile: Option<NavPos>) {
        self.truncate(0);
        self.tiles.extend(tile);
        (self.next, self.waited) = (0, 0.0);
        self.phase = tile.map_or(Phase::Ended, |_| Phase::Following);
    }
}
