//! Shares out the cells round a goal that many agents have.

use super::agent::Claim;
use super::flood::Flood;
use super::geometry::{self, Cost};
use super::graph::Profile;
use super::jobs::Task;
use super::{Crowd, Slot};
use crate::terrain::Traversal;
use crate::{NavGoal, NavGrid, NavPos};

/// The number of goals whose surroundings are cached.
const REMEMBERED: usize = 32;
/// How many cells round a goal are searched for a cell that meets the goal's shape.
const SHAPE_TILES: usize = 256;
/// How many cells round a left-over agent are searched for a place, and how many more after the first place is found.
const PLACE_TILES: usize = 1024;
const PAST_FIRST: usize = 384;
/// An agent that has stepped up this many times, and is still left over, stops searching until `step_ups` is reset.
const MOST_STEP_UPS: u8 = 4;

/// The tiles round a goal in order of distance, found as they are needed.
#[derive(Clone, Debug, Default)]
#[cfg_attr(
    feature = "unstable_serde",
    derive(serde::Serialize, serde::Deserialize)
)]
pub(super) struct Surroundings {
    goal: NavPos,
    profile: Profile,
    flood: Flood,
    tiles: Vec<(NavPos, Cost)>,
    /// For each tile, the neighbour of the goal by which it was reached, as an index into `sides`.
    side_of: rustc_hash::FxHashMap<NavPos, usize>,
    /// A label for each neighbour of the goal. Neighbours that are connected other than through the goal share a label.
    sides: Vec<usize>,
}

impl Surroundings {
    fn side(&self, tile: NavPos) -> Option<usize> {
        self.side_of.get(&tile).map(|&side| self.sides[side])
    }
}

impl Crowd {
    /// Gives an agent the free cell that is nearest to its goal, on the agent's side of the goal. Returns false if the
    /// budget runs out first.
    pub(super) fn claim_nearby_tile(&mut self, grid: &NavGrid, slot: Slot) -> bool {
        if self.keeps_to_route(slot) {
            self.rest_at(slot, self.head(slot));
            return true;
        }
        let mut around = self.take_surroundings(slot);
        let found = self.best_free_tile(grid, slot, &mut around);
        self.goals.surroundings.push(around);
        if let Some((tile, meets_shape)) = found {
            self.rest_at(slot, tile);
            self.agents[slot].meets_shape = meets_shape;
        }
        found.is_some()
    }

    /// Takes the surroundings of an agent's goal out of the cache, and leaves room to put them back.
    fn take_surroundings(&mut self, slot: Slot) -> Surroundings {
        let (goal, profile) = (self.agents[slot].goal, self.agents[slot].profile);
        let known = &mut self.goals.surroundings;
        if let Some(index) = known
            .iter()
            .position(|around| (around.goal, around.profile) == (goal, profile))
        {
            return known.remove(index);
        }
        if known.len() == REMEMBERED {
            known.remove(0);
        }
        let mut around = Surroundings {
            goal,
            profile,
            ..Surroundings::default()
        };
        around.flood.reach(goal, None, 0, 0);
        around
    }

    /// Queues a search for a better cell, for an agent that may be resting outside its shape or has lost its goal. A
    /// fleeing agent does not search, as it has gone as far as it may.
    pub(super) fn seek_place(&mut self, slot: Slot) {
        let agent = &self.agents[slot];
        let has_places = |shapes: &[NavGoal]| shapes.iter().any(|shape| !shape.flees());
        if agent.arrived
            && !agent.meets_shape
            && agent.step_ups < MOST_STEP_UPS
            && agent
                .shapes
                .as_deref()
                .map_or(agent.had_goal && agent.is_displaced(), has_places)
        {
            self.queue_job(slot, Task::StepUp);
        }
    }

    /// Sends an agent that rests outside its shape to a free cell inside it. If no cell is free, the agent waits for
    /// the agents that hold those cells.
    pub(super) fn step_up(&mut self, grid: &NavGrid, slot: Slot) {
        let agent = &self.agents[slot];
        let (Claim::Held(own), true) = (agent.claim, agent.arrived) else {
            return;
        };
        let Some(shapes) = agent.shapes.clone() else {
            return self.return_to_goal(grid, slot);
        };
        let (profile, options) = (agent.profile, self.graph.options(agent.profile).clone());
        let meets = |tile| {
            shapes
                .iter()
                .any(|shape| grid.meets_goal(tile, shape, &options))
        };
        if meets(own) {
            return;
        }
        let (mut flood, mut others, mut places, mut left) =
            (Flood::default(), Vec::new(), Vec::new(), PLACE_TILES);
        flood.reach(own, None, 0, 0);
        while left > 0
            && let Some((tile, cost)) = flood.pop()
        {
            (left, self.budget) = (left - 1, self.budget - 1);
            if meets(tile) {
                let known = others.len();
                others.extend(self.claimants(slot, tile));
                if others.len() == known {
                    left = if places.is_empty() { PAST_FIRST } else { left };
                    places.push(tile);
                }
            }
            for edge in self.graph.on_foot(grid, profile, tile, Traversal::Forward) {
                let next = edge.step.to();
                if self.toll(slot, next).is_some() {
                    flood.reach(next, None, cost + edge.cost, 0);
                } else {
                    others.extend(self.reservations.occupants_under(slot, next));
                }
            }
        }
        // Agents that held their ground on the nearest places would wall off the rest. So the agent takes the most
        // central of the free places.
        let apart = |&tile: &NavPos| -> Cost {
            let sample = places.iter().step_by(places.len().div_ceil(16));
            sample
                .map(|&other| geometry::distance(self.shape(), true, tile, other))
                .sum()
        };
        let Some(tile) = places.iter().copied().min_by_key(apart) else {
            return self.wait_for(slot, &others);
        };
        self.agents[slot].arrived = false;
        self.agents[slot].step_ups = self.agents[slot].step_ups.saturating_add(1);
        self.rest_at(slot, tile);
        self.agents[slot].meets_shape = true;
    }

    /// Sends an agent back to the goal that it has lost, or makes it wait for the agents that hold that goal.
    fn return_to_goal(&mut self, grid: &NavGrid, slot: Slot) {
        let (goal, profile) = (self.agents[slot].goal, self.agents[slot].profile);
        let halted = (self.reservations.occupants_under(slot, goal))
            .filter(|&other| self.reservations[other].is_immobile());
        let holders: Vec<_> = self.claimants(slot, goal).chain(halted).collect();
        self.wait_for(slot, &holders);
        let agent = &mut self.agents[slot];
        if holders.is_empty()
            && agent.had_goal
            && agent.is_displaced()
            && grid.can_enter(goal, self.graph.options(profile))
        {
            agent.step_ups = agent.step_ups.saturating_add(1);
            self.rest_at(slot, goal);
        }
    }

    /// The best free cell for an agent, and whether the cell meets one of the agent's shapes.
    fn best_free_tile(
        &mut self,
        grid: &NavGrid,
        slot: Slot,
        around: &mut Surroundings,
    ) -> Option<(NavPos, bool)> {
        let (head, shapes) = (
            self.head(slot),
            self.agents[slot].shapes.clone().unwrap_or_default(),
        );
        if shapes.is_empty() {
            return Some((
                self.nearest_free_tile(grid, slot, around, usize::MAX, |_| true)?
                    .unwrap_or(head),
                false,
            ));
        }
        let options = self.graph.options(self.agents[slot].profile).clone();
        let meets = |tile| {
            shapes
                .iter()
                .any(|shape| grid.meets_goal(tile, shape, &options))
        };
        if let Some(tile) = self.nearest_free_tile(grid, slot, around, SHAPE_TILES, meets)? {
            return Some((tile, true));
        }
        // An agent that waits for a place beside an object must not wait on top of the object.
        let is_clear = |tile| {
            !shapes
                .iter()
                .any(|shape| grid.stands_on_thing(tile, shape, &options))
        };
        Some((
            self.nearest_free_tile(grid, slot, around, usize::MAX, is_clear)?
                .unwrap_or(head),
            false,
        ))
    }

    /// The nearest free cell that passes `suits`, if there is one among the first `most` cells. Returns `None` if the
    /// budget runs out first.
    fn nearest_free_tile(
        &mut self,
        grid: &NavGrid,
        slot: Slot,
        around: &mut Surroundings,
        most: usize,
        suits: impl Fn(NavPos) -> bool,
    ) -> Option<Option<NavPos>> {
        let unit = self.unit_cost(grid, slot);
        let (head, size, goal) = (self.head(slot), self.reservations[slot].size, around.goal);
        let leader = self.agents[slot]
            .leader
            .and_then(|leader| self.slot(leader));
        let leader = leader.map(|leader| (goal, self.reservations[leader].size));
        // The distance of the first free cell from the goal. Then, of the cells that are about as near to the goal, the
        // cell that is nearest to the agent, with that distance.
        let mut best: Option<(Cost, Cost, NavPos)> = None;
        let mut side = None;
        for index in 0..most {
            // Two sides may join only at some distance from the goal, so the flood keeps well ahead of `index`.
            let is_ahead = |tiles: &[(NavPos, Cost)]| {
                tiles
                    .get(index)
                    .is_some_and(|at| tiles[tiles.len() - 1].1 > at.1 + 4 * unit)
            };
            while !is_ahead(&around.tiles) && self.widen(grid, around) {
                if self.budget <= 0 {
                    return None;
                }
            }
            let Some(&(tile, cost)) = around.tiles.get(index) else {
                break;
            };
            if best.is_some_and(|(first, ..)| cost > first + unit / 2) {
                break;
            }
            self.budget -= i64::from(index % 8 == 0);
            if tile == goal || self.claimants(slot, tile).next().is_some() {
                continue;
            }
            let agent = &self.agents[slot];
            side = side.or_else(|| {
                [head]
                    .into_iter()
                    .chain(agent.route.tiles().take(256))
                    .find(|tile| around.side_of.contains_key(tile))
            });
            let free = side.is_none_or(|own| around.side(own) == around.side(tile))
                && leader.is_none_or(|leader| !geometry::overlap(leader, (tile, size)))
                && self.toll(slot, tile).is_some()
                && suits(tile);
            let way = geometry::distance(self.shape(), true, head, tile);
            if free && best.is_none_or(|(_, least, _)| way < least) {
                best = Some((best.map_or(cost, |(first, ..)| first), way, tile));
            }
        }
        Some(best.map(|(.., tile)| tile))
    }

    /// Adds the next tile to a goal's surroundings, if there is one.
    fn widen(&mut self, grid: &NavGrid, around: &mut Surroundings) -> bool {
        let Some((tile, cost)) = around.flood.pop() else {
            return false;
        };
        self.budget -= 1;
        around.tiles.push((tile, cost));
        let own = around.side_of.get(&tile).copied();
        for edge in self
            .graph
            .on_foot(grid, around.profile, tile, Traversal::Forward)
        {
            let next = edge.step.to();
            if next == around.goal {
                continue;
            }
            let side = own.unwrap_or_else(|| {
                around.sides.push(around.sides.len());
                around.sides.len() - 1
            });
            let met = *around.side_of.entry(next).or_insert(side);
            let (old, new) = (around.sides[met], around.sides[side]);
            around
                .sides
                .iter_mut()
                .filter(|label| **label == old)
                .for_each(|label| *label = new);
            around.flood.reach(next, None, cost + edge.cost, 0);
        }
        true
    }
}
