//! A *corridor* is a route together with a character's position on it. Every change to either goes through a method of
//! [`Corridor`].

use std::ops::Range;

use bevy::prelude::*;
use tilepath::{NavPos, Route};

use super::Timestamp;

/// The tiles of a route, with a cursor at the tile that the character is walking to.
#[derive(Reflect, Clone, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Corridor {
    tiles: Vec<NavPos>,
    /// How each tile is reached. The tiles past the end of this list are reached by a step.
    vias: Vec<Via>,
    /// When the cursor is past the last tile, the character stands.
    cursor: usize,
    /// The index and the cell of the order's next waypoint, if the corridor continues to the waypoint after that.
    leg_end: Option<(usize, NavPos)>,
    /// The seconds spent waiting at the link that the cursor is at.
    link_wait: f32,
    /// The map's latest edit at the time when the cells ahead were last checked and found legal.
    validated: Timestamp,
}

/// How a tile of a corridor is reached.
#[derive(Reflect, Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Via {
    Step,
    Link,
    /// A smoothed line bypasses the tile.
    Skipped,
}

/// A tile, and whether a link leads to it.
pub(crate) type Step = (NavPos, bool);

impl From<Route> for Corridor {
    fn from(route: Route) -> Self {
        let mut vias = Vec::new();
        if route.waypoints().len() < route.tiles().len() {
            let mut turns = route.waypoints().iter().peekable();
            let via = |tile| turns.next_if_eq(&tile).map_or(Via::Skipped, |_| Via::Step);
            vias = route.tiles().iter().map(via).collect();
        }
        for &index in route.link_steps() {
            vias.resize(vias.len().max(index + 1), Via::Step);
            vias[index] = Via::Link;
        }
        Self::from_parts(route.into_tiles(), vias, 0, 0.0)
    }
}

impl FromIterator<Step> for Corridor {
    fn from_iter<I: IntoIterator<Item = Step>>(steps: I) -> Self {
        let mut corridor = Self::default();
        steps.into_iter().for_each(|step| corridor.push(step));
        corridor
    }
}

/// Reading.
impl Corridor {
    pub(crate) fn from_parts(
        tiles: Vec<NavPos>,
        vias: Vec<Via>,
        cursor: usize,
        link_wait: f32,
    ) -> Self {
        Self {
            cursor: cursor.min(tiles.len()),
            tiles,
            vias,
            link_wait,
            ..default()
        }
    }

    pub(crate) fn into_parts(self) -> (Vec<NavPos>, Vec<Via>, usize, f32) {
        (self.tiles, self.vias, self.cursor, self.link_wait)
    }

    pub(crate) fn leg_end(&self) -> Option<(usize, NavPos)> {
        self.leg_end
    }

    pub(crate) fn with_leg_end(self, leg_end: Option<(usize, NavPos)>) -> Self {
        Self { leg_end, ..self }
    }

    /// Every tile, including those already walked.
    #[inline]
    pub(crate) fn tiles(&self) -> &[NavPos] {
        &self.tiles
    }

    #[inline]
    pub(crate) fn cursor(&self) -> usize {
        self.cursor
    }

    #[inline]
    pub(crate) fn has_tiles_left(&self) -> bool {
        self.cursor < self.tiles.len()
    }

    /// The tile at the cursor.
    #[inline]
    pub(crate) fn current(&self) -> Option<NavPos> {
        self.tiles.get(self.cursor).copied()
    }

    /// The tile before the cursor.
    #[inline]
    pub(crate) fn previous(&self) -> Option<NavPos> {
        self.tiles.get(self.cursor.wrapping_sub(1)).copied()
    }

    /// The tiles from the cursor on.
    pub(crate) fn remaining(&self) -> &[NavPos] {
        self.tiles.get(self.cursor..).unwrap_or_default()
    }

    pub(crate) fn steps_from(&self, start: usize) -> impl Iterator<Item = Step> {
        (start..self.tiles.len()).map(|index| (self.tiles[index], self.via(index) == Via::Link))
    }

    /// The indices of the tiles that links lead to.
    pub(crate) fn links(&self) -> impl DoubleEndedIterator<Item = usize> {
        (0..self.vias.len()).filter(|&index| self.vias[index] == Via::Link)
    }

    /// The two ends of the step that leads to the cursor, if the cursor is reached by a single step on foot.
    pub(crate) fn current_step(&self) -> Option<(NavPos, NavPos)> {
        let is_step = self.via(self.cursor) == Via::Step && !self.is_line(self.cursor);
        self.previous().zip(self.current()).filter(|_| is_step)
    }

    /// The two ends of the link that leads to the cursor, if the cursor is reached by a link.
    pub(crate) fn current_link(&self) -> Option<(NavPos, NavPos)> {
        self.previous()
            .zip(self.current())
            .filter(|_| self.is_at_link())
    }

    #[inline]
    pub(crate) fn via(&self, index: usize) -> Via {
        self.vias.get(index).copied().unwrap_or(Via::Step)
    }

    #[inline]
    pub(crate) fn is_at_link(&self) -> bool {
        self.via(self.cursor) == Via::Link
    }

    /// Whether the way to a tile is a smoothed line, and not one step.
    #[inline]
    pub(crate) fn is_line(&self, index: usize) -> bool {
        index > 0 && self.via(index - 1) == Via::Skipped
    }

    pub(crate) fn is_smoothed(&self) -> bool {
        self.vias.contains(&Via::Skipped)
    }

    /// The index at which the step or the line to a tile begins.
    pub(crate) fn start_of(&self, index: usize) -> usize {
        (0..index)
            .rfind(|&index| self.via(index) != Via::Skipped)
            .unwrap_or(0)
    }

    /// The next index that is not skipped. It may be past the end.
    #[inline]
    pub(crate) fn after(&self, mut index: usize) -> usize {
        index += 1;
        while self.via(index) == Via::Skipped {
            index += 1;
        }
        index
    }

    /// Like `after`, but `None` unless that index is before `end` and is reached on foot.
    #[inline]
    pub(crate) fn after_on_foot(&self, index: usize, end: usize) -> Option<usize> {
        let after = self.after(index);
        (after < end.min(self.tiles.len()) && self.via(after) != Via::Link).then_some(after)
    }

    /// The first index of a tile, from the start of the current step or line to the end of the leg.
    pub(crate) fn find(&self, tile: NavPos) -> Option<usize> {
        (self.start_of(self.cursor)..self.leg().len()).find(|&index| self.tiles[index] == tile)
    }

    #[inline]
    pub(crate) fn validated(&self) -> Timestamp {
        self.validated
    }
}

/// Moving the cursor.
impl Corridor {
    /// Moves the cursor on to a later index, or past the end.
    #[inline]
    pub(crate) fn advance_to(&mut self, index: usize) {
        self.cursor = index.min(self.tiles.len());
    }

    /// Puts the cursor on any index. The character then walks straight to that cell, even if a link or a smoothed line
    /// led there before.
    pub(crate) fn head_for(&mut self, index: usize) {
        if index < self.cursor {
            // Validation covers only the steps after the cursor.
            self.validated = Timestamp::default();
        }
        self.cursor = index;
        if self.via(index) == Via::Skipped {
            self.unsmooth(index..self.after(index));
        }
        self.unsmooth(self.start_of(index)..index + 1);
        if let Some(via) = self.vias.get_mut(index) {
            *via = Via::Step;
        }
    }

    /// Makes a character that is in the cell at `index` walk the rest of the smoothed line that passes that cell.
    pub(crate) fn follow_line(&mut self, index: usize) {
        self.vias[index] = Via::Step;
        self.cursor = self.after(index);
    }

    /// Leads the character to the centre of the tile that it is in, and from there on to the cursor.
    pub(crate) fn return_to(&mut self, here: NavPos) {
        if self.previous() == Some(here) && !self.is_line(self.cursor) {
            self.head_for(self.cursor - 1);
        } else if self.current() != Some(here) {
            self.splice(&[here], self.cursor);
        }
    }

    /// Adds to the time spent waiting at the link, and returns whether the pause is over.
    pub(crate) fn wait_at_link(&mut self, seconds: f32, pause: f32) -> bool {
        self.link_wait += seconds;
        self.link_wait >= pause || pause.is_nan()
    }

    /// Starts the pause at the link again.
    pub(crate) fn restart_wait(&mut self) {
        self.link_wait = 0.0;
    }

    /// Keeps the waiting time of the old corridor, if the character was waiting at the link that comes next in this
    /// corridor.
    pub(crate) fn keep_waiting(&mut self, old: &Self) {
        let far_end = self.tiles.get(self.cursor + 1).copied();
        if old.is_at_link() && old.current() == far_end {
            (self.cursor, self.link_wait) = (self.cursor + 1, old.link_wait);
        }
    }

    /// Records that the link at the cursor has put the character on `landing`. If that is not the link's far end, the
    /// character still has to walk to the far end.
    pub(crate) fn take_link(&mut self, landing: NavPos) {
        (self.link_wait, self.vias[self.cursor]) = (0.0, Via::Step);
        self.cursor += usize::from(self.current() == Some(landing));
    }
}

/// Changing the tiles.
impl Corridor {
    #[inline]
    pub(crate) fn push(&mut self, (tile, by_link): Step) {
        if by_link {
            self.vias.resize(self.tiles.len(), Via::Step);
            self.vias.push(Via::Link);
        }
        self.tiles.push(tile);
    }

    pub(crate) fn truncate(&mut self, len: usize) {
        self.tiles.truncate(len);
        self.vias.truncate(len);
        self.cursor = self.cursor.min(len);
    }

    /// Replaces the corridor with a walk over these cells, which ends on a centre. With no cells, the character stands
    /// still.
    pub(crate) fn rest_on(&mut self, tiles: impl IntoIterator<Item = NavPos>) {
        self.truncate(0);
        self.tiles.extend(tiles);
        (self.link_wait, self.leg_end) = (0.0, None);
    }

    /// Replaces the cells before the index `at` with `way`, which leads to that index on foot. The cursor moves to the
    /// start of `way`.
    pub(crate) fn splice(&mut self, way: &[NavPos], at: usize) {
        self.head_for(at);
        self.tiles.splice(..at, way.iter().copied());
        if let Some((index, _)) = self.leg_end.as_mut().filter(|(index, _)| *index >= at) {
            *index = *index - at + way.len();
        }
        if at < self.vias.len() {
            self.vias.splice(..at, way.iter().map(|_| Via::Step));
        } else {
            self.vias.clear();
        }
        self.cursor = 0;
    }

    /// Like `splice`, for a route that ends on the cell at `at`. The route may include links.
    pub(crate) fn splice_route(&mut self, route: &Route, at: usize) {
        self.splice(route.tiles().split_last().map_or(&[], |(_, way)| way), at);
        for &index in route.link_steps() {
            self.vias.resize(self.vias.len().max(index + 1), Via::Step);
            self.vias[index] = Via::Link;
        }
    }

    /// Replaces the remaining cells with steps that start from `origin`. The cells that led to `origin` are kept.
    pub(crate) fn replace_ahead(&mut self, origin: NavPos, steps: impl IntoIterator<Item = Step>) {
        let link = self.current().filter(|_| self.is_at_link());
        if self.previous() == Some(origin) {
            self.truncate(self.cursor);
        } else if self.remaining() != [origin] {
            self.truncate(0);
            self.tiles.push(origin);
        }
        self.unsmooth(0..self.tiles.len());
        self.cursor = self.tiles.len();
        let capacity = self.tiles.capacity();
        steps.into_iter().for_each(|step| self.push(step));
        // A detour round another character adds a few cells, which must not double the allocation of a long route.
        self.tiles
            .shrink_to(capacity.max(self.tiles.len() + self.tiles.len() / 16));
        if link != self.current() {
            self.link_wait = 0.0;
        }
    }

    /// Forgets the tiles before the one that the character is leaving.
    pub(crate) fn forget_walked(&mut self) {
        self.forget_before(self.start_of(self.cursor));
    }

    fn forget_before(&mut self, index: usize) {
        self.tiles.drain(..index);
        self.vias.drain(..index.min(self.vias.len()));
        (self.cursor, self.leg_end) = (self.cursor.saturating_sub(index), None);
    }

    /// Removes the smoothing in a range of indices, so that the character walks every step there.
    pub(crate) fn unsmooth(&mut self, range: Range<usize>) {
        let vias = self.vias.iter_mut().take(range.end).skip(range.start);
        vias.filter(|via| **via == Via::Skipped)
            .for_each(|via| *via = Via::Step);
    }

    pub(crate) fn set_validated(&mut self, edit: Timestamp) {
        self.validated = edit;
    }
}

/// The legs of an order that has waypoints. A *leg* is the route from one waypoint to the next.
impl Corridor {
    /// The cells that lead to the current waypoint or target, including those already walked.
    pub(crate) fn leg(&self) -> &[NavPos] {
        let leg = self.leg_end.and_then(|(index, _)| self.tiles.get(..=index));
        leg.unwrap_or(&self.tiles)
    }

    /// The number of cells from the cursor to the current waypoint or target.
    pub(crate) fn steps_in_leg(&self) -> usize {
        self.leg().len().saturating_sub(self.cursor)
    }

    pub(crate) fn has_next_leg(&self) -> bool {
        self.leg_end.is_some()
    }

    pub(crate) fn is_leg_end(&self, index: usize) -> bool {
        self.leg_end.is_some_and(|(end, _)| end == index)
    }

    /// Whether a change to the corridor has removed the waypoint between its two legs.
    pub(crate) fn has_lost_leg_end(&self) -> bool {
        self.leg_end
            .is_some_and(|(index, tile)| self.tiles.get(index) != Some(&tile))
    }

    /// The waypoint between two legs, once the cursor is past it.
    pub(crate) fn passed_leg_end(&self) -> Option<NavPos> {
        let (index, tile) = self.leg_end?;
        (self.cursor > index && !self.has_lost_leg_end()).then_some(tile)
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
        self.validated = self.validated.min(leg.validated);
    }

    /// Removes the next leg, and returns whether the rest of the corridor still leads to the waypoint.
    pub(crate) fn drop_next_leg(&mut self) -> bool {
        let leads_there = !self.has_lost_leg_end() && self.passed_leg_end().is_none();
        if leads_there {
            self.truncate(self.leg().len());
        }
        self.leg_end = None;
        leads_there
    }

    /// Forgets the tiles before the waypoint that has been passed.
    pub(crate) fn begin_next_leg(&mut self) {
        if let Some((index, _)) = self.leg_end {
            self.forget_before(index);
        }
    }
}
