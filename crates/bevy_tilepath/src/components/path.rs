//! The route that a character is following, and how far it has got.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};
use tilepath::{NavPos, Route};

use super::saved_path::SavedPath;
use super::{OrderEvent, OrderState, Timestamp};

/// The route that a character is following.
///
/// It holds all that the walk depends on, so a saved or rolled-back copy carries on where it was.
#[derive(Component, Reflect, Clone, Debug, Default, Serialize, Deserialize)]
#[type_path = "bevy_tilepath::character::path"]
#[reflect(Component, Default, Clone, Debug, Serialize, Deserialize)]
#[serde(from = "SavedPath", into = "SavedPath")]
pub struct Path {
    /// With no route, these only lead to the centre that the character comes to rest on.
    pub(crate) tiles: Vec<NavPos>,
    /// How each tile is reached. Those past its end are reached by a step.
    pub(crate) vias: Vec<Via>,
    /// The index of the tile being walked to. Past the end, the character stands.
    pub(crate) next: usize,
    /// The index and the tile of the waypoint that it is bound for, if the tiles go on to the next one.
    pub(crate) leg_end: Option<(usize, NavPos)>,
    state: OrderState,
    /// The seconds spent waiting at the link.
    pub(crate) link_wait: f32,
    /// The tiles of the latest order.
    pub(crate) goal: Vec<NavPos>,
    /// The map's last edit when the tiles were last found legal.
    pub(crate) validated: Timestamp,
    /// The map's last edit when the last search began.
    pub(crate) searched: Timestamp,
    pub(crate) visited: Vec<NavPos>,
}

/// Saved worlds spell out these names.
#[derive(Reflect, Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Via {
    Step,
    Link,
    /// Smoothing passes it by.
    Skipped,
}

impl Path {
    /// Every tile of the route, those already walked included. With no route there are none.
    ///
    /// On the way [through](crate::TargetPos::through) waypoints, it may go on to the one after the next.
    pub fn tiles(&self) -> &[NavPos] {
        if self.state.has_route() {
            &self.tiles
        } else {
            &[]
        }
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
            goal: std::mem::take(&mut self.goal),
            ..Self::in_state(self.state.after(OrderEvent::Clear))
        };
    }

    /// Asks for a new search to the same target, as when an edit may have opened a short cut.
    /// The character keeps to this path meanwhile.
    pub fn replan(&mut self) {
        // With no order yet, the first one brings its own search.
        if !self.goal.is_empty() {
            self.handle(OrderEvent::Replan);
        }
    }

    pub(super) fn in_state(state: OrderState) -> Self {
        Self { state, ..default() }
    }

    #[inline]
    pub(crate) fn state(&self) -> OrderState {
        self.state
    }

    pub(crate) fn handle(&mut self, event: OrderEvent) {
        self.state = self.state.after(event);
    }

    /// The tiles of a route, to be walked from the first.
    pub(crate) fn along(route: Route) -> Self {
        let mut path = Self::default();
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

    /// Takes over another's tiles and its place on them, and keeps its own order.
    pub(crate) fn take_tiles(&mut self, other: Self) {
        (self.tiles, self.vias) = (other.tiles, other.vias);
        (self.next, self.link_wait, self.leg_end) = (other.next, other.link_wait, None);
    }

    #[inline]
    pub(crate) fn has_tiles_left(&self) -> bool {
        self.next < self.tiles.len()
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

    /// Whether it has tiles left of a route whose end it has not reached before.
    #[inline]
    pub(crate) fn is_on_its_way(&self) -> bool {
        self.has_tiles_left()
            && self.state.has_route()
            && !matches!(self.state, OrderState::Arrived(_))
    }

    #[inline]
    pub(crate) fn push(&mut self, tile: NavPos, by_link: bool) {
        if by_link {
            self.vias.resize(self.tiles.len(), Via::Step);
            self.vias.push(Via::Link);
        }
        self.tiles.push(tile);
    }

    pub(crate) fn truncate(&mut self, len: usize) {
        self.tiles.truncate(len);
        self.vias.truncate(len);
    }

    /// Replaces the tiles before the index `at` by others, which lead to it on foot.
    pub(crate) fn replace_start(&mut self, start: &[NavPos], at: usize) {
        self.tiles.splice(..at, start.iter().copied());
        if let Some((index, _)) = self.leg_end.as_mut().filter(|(index, _)| *index >= at) {
            *index = *index - at + start.len();
        }
        if self.via(at) == Via::Link {
            self.vias[at] = Via::Step;
        }
        if at < self.vias.len() {
            self.vias.splice(..at, start.iter().map(|_| Via::Step));
        } else {
            self.vias.clear();
        }
    }

    /// Leaves only the way to the centre of one tile, or with `None` nothing.
    pub(crate) fn rest_on(&mut self, tile: Option<NavPos>) {
        self.truncate(0);
        self.tiles.extend(tile);
        (self.next, self.link_wait, self.leg_end) = (0, 0.0, None);
    }

    /// The tiles that lead to the present target, those already walked included.
    pub(crate) fn leg(&self) -> &[NavPos] {
        let tiles = self.tiles();
        self.leg_end
            .and_then(|(index, _)| tiles.get(..=index))
            .unwrap_or(tiles)
    }

    /// Adds the route to the next waypoint, which starts on the last tile.
    pub(crate) fn append_leg(&mut self, leg: &Self) {
        let last = self.tiles.len() - 1;
        self.leg_end = Some((last, self.tiles[last]));
        self.tiles.extend(&leg.tiles[1..]);
        if leg.vias.len() > 1 {
            self.vias.resize(last + 1, Via::Step);
            self.vias.extend(&leg.vias[1..]);
        }
    }

    /// Takes that off again. If it is no longer known where that begins, the path is lost.
    pub(crate) fn drop_next_leg(&mut self) {
        match self.leg_end.take() {
            Some((index, tile)) if self.tiles.get(index) == Some(&tile) && self.next <= index => {
                self.truncate(index + 1)
            }
            Some(_) => self.handle(OrderEvent::PathLost),
            None => {}
        }
    }

    /// Forgets the tiles before the waypoint that it has passed.
    pub(crate) fn begin_next_leg(&mut self) {
        if let Some((index, _)) = self.leg_end.take() {
            self.tiles.drain(..index);
            self.vias.drain(..index.min(self.vias.len()));
            self.next -= index;
        }
    }

    /// Has it walk every step of the smoothed lines.
    pub(crate) fn unsmooth(&mut self) {
        for via in self.vias.iter_mut().filter(|via| **via == Via::Skipped) {
            *via = Via::Step;
        }
    }
}
