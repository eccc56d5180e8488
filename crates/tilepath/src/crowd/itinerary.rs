//! The steps that an agent plans to take after its granted steps.

use super::packed_steps::PackedSteps;
use super::{CrowdStep, geometry};
use crate::{GridShape, NavPos};

/// How far along a route to look for the place to join it.
const JOIN_STEPS: usize = 64;

/// A route from an agent's head. A position on the route is given as the number of steps that are left from there.
#[derive(Clone, Debug, Default)]
#[cfg_attr(
    feature = "unstable_serde",
    derive(serde::Serialize, serde::Deserialize)
)]
pub(super) struct Itinerary {
    steps: PackedSteps,
    /// Whether the first step may lead to a tile that is not beside the head.
    is_detached: bool,
}

impl Itinerary {
    /// Builds the itinerary that joins a route from `head`. `links` are the indices of the cells that links lead to.
    pub fn new(shape: GridShape, head: NavPos, tiles: &[NavPos], links: &[usize]) -> Self {
        let mut steps: Vec<_> = tiles
            .iter()
            .rev()
            .map(|&tile| CrowdStep::new(tile, false))
            .collect();
        for &index in links.iter().filter(|&&index| index < tiles.len()) {
            steps[tiles.len() - 1 - index] = CrowdStep::new(tiles[index], true);
        }
        let mut own = Self::default();
        own.steps.extend(steps.into_iter());
        // A route may visit a cell twice on purpose, so a route that begins at the head is kept whole.
        if tiles.first() == Some(&head) {
            own.steps.pop();
        } else if !own.skip_to(head) {
            let nearest = (own.tiles().take(JOIN_STEPS).enumerate())
                .filter(|(_, tile)| tile.floor == head.floor)
                .min_by_key(|&(_, tile)| geometry::distance(shape, true, head, tile));
            own.steps
                .keep_last(tiles.len() - nearest.map_or(0, |(index, _)| index));
            own.is_detached = true;
        }
        own
    }

    /// A route that consists only of its destination. The steps that lead there are found when they are needed.
    pub fn towards(head: NavPos, tile: NavPos) -> Self {
        let is_detached = tile != head;
        let mut steps = PackedSteps::default();
        if is_detached {
            steps.push(CrowdStep::new(tile, false));
        }
        Self { steps, is_detached }
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.steps.len()
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.steps.first().is_none()
    }

    pub fn is_detached(&self) -> bool {
        self.is_detached
    }

    #[inline]
    pub fn next(&self) -> Option<CrowdStep> {
        self.steps.first()
    }

    #[inline]
    pub fn steps(&self) -> impl Iterator<Item = CrowdStep> {
        self.steps.iter()
    }

    #[inline]
    pub fn tiles(&self) -> impl Iterator<Item = NavPos> {
        self.steps().map(CrowdStep::to)
    }

    /// The tile from which this many steps are left.
    pub fn tile(&self, left: usize) -> Option<NavPos> {
        match left {
            0 => self.steps.end(),
            _ => self.tiles().nth(self.len().checked_sub(left + 1)?),
        }
    }

    /// The fewest steps that are left from a tile of the route.
    pub fn left_from(&self, tile: NavPos) -> Option<usize> {
        self.left_within(tile, usize::MAX)
    }

    /// Like `left_from`, but looks only at the first `steps` steps.
    fn left_within(&self, tile: NavPos, steps: usize) -> Option<usize> {
        let tiles = self.tiles().take(steps).zip((0..self.len()).rev());
        tiles
            .filter(|&(own, _)| own == tile)
            .last()
            .map(|(_, left)| left)
    }

    pub fn pop(&mut self) -> Option<CrowdStep> {
        self.steps.pop()
    }

    /// Drops the steps up to a cell, and returns whether the cell is on the route.
    pub fn skip_to(&mut self, tile: NavPos) -> bool {
        let found = self.left_within(tile, JOIN_STEPS);
        if let Some(left) = found {
            self.steps.keep_last(left);
            self.is_detached = false;
        }
        found.is_some()
    }

    /// Replaces all but the last `kept` steps with `way`, which is in reverse order. Returns whether the route changed.
    pub fn splice(&mut self, kept: usize, way: impl Iterator<Item = CrowdStep> + Clone) -> bool {
        let old: Vec<_> = self.steps().take(self.len() - kept).collect();
        let is_new =
            std::mem::take(&mut self.is_detached) || !way.clone().eq(old.into_iter().rev());
        self.steps.keep_last(kept);
        self.steps.extend(way);
        is_new
    }

    /// Joins the route again from `head`, after the agent has left the cell from which the route starts. `end` is the
    /// route's last cell.
    pub fn rejoin(&mut self, head: NavPos, end: NavPos) {
        if self.is_empty() {
            *self = Self::towards(head, end);
        } else if !self.skip_to(head) {
            self.is_detached = true;
        }
    }

    /// Makes a step from `head` the next step. If it leads off the route, the step back is added after it. Returns
    /// whether the route changed.
    pub fn insert(&mut self, head: NavPos, step: CrowdStep, has_way_back: bool) -> bool {
        if self.next() == Some(step) {
            return std::mem::take(&mut self.is_detached);
        }
        if !self.skip_to(step.to()) && !self.is_detached {
            self.is_detached = !has_way_back;
            if has_way_back || self.is_empty() {
                self.steps.push(CrowdStep::new(head, step.is_link()));
            }
        }
        self.steps.push(step);
        true
    }

    /// Puts revoked steps back at the front of the route. They lead from `head`, and are in reverse order.
    pub fn put_back(&mut self, head: NavPos, steps: &[CrowdStep]) {
        let was_detached = self.is_detached;
        self.steps.extend(steps.iter().copied());
        self.skip_to(head);
        self.is_detached = was_detached && !self.is_empty();
    }
}
