//! The route that a character is following, and how far it has got.

use bevy::prelude::*;
use tilepath::NavPos;

use super::{Corridor, OrderEvent, OrderState, Timestamp, Via};

/// The route that a character is following, and the character's progress along it.
///
/// A character that is loaded from a save continues from the same point of the route.
#[derive(Component, Reflect, Clone, Debug, Default)]
#[type_path = "bevy_tilepath::character::path"]
#[reflect(Component, Default, Clone, Debug, Serialize, Deserialize)]
pub struct Path {
    /// If there is no route, the corridor only leads to the centre that the character comes to rest on.
    pub(crate) corridor: Corridor,
    state: OrderState,
    /// The target cells of the latest order.
    pub(crate) goal: Vec<NavPos>,
    /// The map's last edit when the last search began.
    pub(crate) searched: Timestamp,
    pub(crate) visited: Vec<NavPos>,
    /// Counts the changes to the path between a move and the next tick. After a load, this count is the only way to
    /// know whether motion has seen them.
    pub(crate) changes: u32,
}

impl Path {
    /// Returns every cell of the route, including the cells already walked. The slice is empty if there is no route.
    ///
    /// For an order that leads [through](crate::TargetPos::through) waypoints, the cells may continue past the next
    /// waypoint to the waypoint after it.
    pub fn tiles(&self) -> &[NavPos] {
        if self.state.has_route() {
            self.corridor.tiles()
        } else {
            &[]
        }
    }

    /// Returns the cell that the character is walking to, or `None` if no cell is left.
    pub fn current(&self) -> Option<NavPos> {
        self.remaining().first().copied()
    }

    /// Returns the cells that are left to walk, starting with [`current`](Self::current).
    pub fn remaining(&self) -> &[NavPos] {
        self.tiles()
            .get(self.corridor.cursor()..)
            .unwrap_or_default()
    }

    /// Returns the remaining corners of the path. The character walks in a straight line from each to the next.
    ///
    /// Each cell comes with a flag that is `true` if a link leads to that cell. Without smoothing, every remaining cell
    /// is included.
    pub fn waypoints(&self) -> impl Iterator<Item = (NavPos, bool)> {
        let corridor = &self.corridor;
        (corridor.cursor()..self.tiles().len())
            .filter(|&index| corridor.via(index) != Via::Skipped)
            .map(|index| (corridor.tiles()[index], corridor.via(index) == Via::Link))
    }

    /// Returns the cells that the current search, or else the last search, has examined.
    ///
    /// They are recorded only if [`Pathfinder::record_visited`](crate::Pathfinder::record_visited) is set.
    pub fn visited(&self) -> &[NavPos] {
        &self.visited
    }

    /// Discards the route, and cancels any search for a route. The character keeps its velocity.
    ///
    /// The character searches again when its target enters another cell, when a [`TargetPos`](crate::TargetPos) is
    /// inserted, or when [`replan`](Self::replan) is called.
    pub fn clear(&mut self) {
        *self = Self {
            goal: std::mem::take(&mut self.goal),
            changes: self.changes,
            ..Self::in_state(self.state.after(OrderEvent::Clear))
        };
        self.note_change();
    }

    /// Requests a new search to the same target, for example after an edit that may have opened a short cut.
    ///
    /// The character follows its current path until the search finishes.
    pub fn replan(&mut self) {
        self.request_search();
        self.note_change();
    }

    /// Forgets the order as well as the route.
    pub(crate) fn reset(&mut self) {
        *self = Self {
            changes: self.changes,
            ..default()
        };
        self.note_change();
    }

    pub(crate) fn note_change(&mut self) {
        self.changes = self.changes.wrapping_add(1);
    }

    pub(crate) fn request_search(&mut self) {
        // If there is no order yet, the first order will start a search anyway.
        if !self.goal.is_empty() {
            self.handle(OrderEvent::Replan);
        }
    }

    pub(crate) fn in_state(state: OrderState) -> Self {
        Self { state, ..default() }
    }

    #[inline]
    pub(crate) fn state(&self) -> OrderState {
        self.state
    }

    pub(crate) fn handle(&mut self, event: OrderEvent) {
        self.state = self.state.after(event);
    }

    #[inline]
    pub(crate) fn has_tiles_left(&self) -> bool {
        self.corridor.has_tiles_left()
    }

    /// Whether the character has cells left to walk, on a route whose end it has not reached before.
    #[inline]
    pub(crate) fn is_on_its_way(&self) -> bool {
        self.has_tiles_left()
            && self.state.has_route()
            && !matches!(self.state, OrderState::Arrived(_))
    }

    /// The last cell of the route to the current target or waypoint.
    pub(crate) fn end(&self) -> Option<NavPos> {
        let end = self.corridor.leg().last().copied();
        end.filter(|_| self.state.has_route())
    }

    /// Discards a route that cannot be walked. If `rest` is given, the character waits for its next route on the centre
    /// of that cell.
    pub(crate) fn lose(&mut self, rest: Option<NavPos>) {
        self.corridor.rest_on(rest);
        self.handle(OrderEvent::PathLost);
    }

    /// Removes the next leg. If the rest of the corridor does not lead to the current waypoint, the path is lost.
    pub(crate) fn drop_next_leg(&mut self) {
        if !self.corridor.drop_next_leg() {
            self.handle(OrderEvent::PathLost);
        }
    }
}
