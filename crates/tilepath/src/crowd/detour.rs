//! Long detours, which avoid oncoming traffic or agents that cannot be moved.

use rustc_hash::FxHashSet;

use super::agent::{Cause, Claim};
use super::flood::{Flood, TILE_WORK};
use super::geometry::{self, Cost, STRAIGHT};
use super::jobs::Task;
use super::{Crowd, CrowdStep, Slot};
use crate::terrain::Traversal;
use crate::{NavGrid, NavPos};

/// How many steps of a route are checked for traffic and for an obstruction. A detour aims a quarter of this distance
/// past the obstruction, so that it does not double back to the cell just behind it.
pub(super) const HORIZON: usize = 256;
/// The longest time, in steps, that an agent waits for a stopped agent before it takes a long detour.
pub(super) const LONGEST_WAIT: f32 = 16.0;
/// The most tiles that a search for less traffic examines.
const REPLAN_TILES: u32 = 8192;

/// A search from an agent's head to some tile further along its route.
#[derive(Clone, Debug)]
#[cfg_attr(
    feature = "unstable_serde",
    derive(serde::Serialize, serde::Deserialize)
)]
pub(super) struct Detour {
    start: NavPos,
    aim: NavPos,
    /// The cells of the route at which the detour may end.
    ends: FxHashSet<NavPos>,
    unit: Cost,
    forward: Flood,
    purpose: Purpose,
}

#[derive(Clone, Debug)]
#[cfg_attr(
    feature = "unstable_serde",
    derive(serde::Serialize, serde::Deserialize)
)]
enum Purpose {
    Pass {
        /// A flood back from `ends`, which proves sooner that a small room is shut. It is dropped if it finds the
        /// start.
        backward: Option<Flood>,
        /// The agents that the search ran into.
        blockers: Vec<Slot>,
        /// The update in which the search began, and the number of edits at that time.
        began: (u64, u32),
    },
    Traffic {
        /// The cost of the current route, less the margin by which a new route must beat it.
        to_beat: Cost,
        tiles_left: u32,
    },
}

impl Crowd {
    /// Whether an agent has reached an immovable agent, or the queue in front of it, and has no short way round.
    pub(super) fn is_obstructed(&mut self, slot: Slot) -> bool {
        let agent = &self.agents[slot];
        let Some(next) = agent.route.next() else {
            return false;
        };
        if self.toll(slot, next.to()).is_none() {
            self.is_jammed(slot)
                || !agent
                    .choices
                    .as_ref()
                    .is_some_and(|choices| choices.has_way())
        } else {
            let queues = |other: Slot| self.agents[other].is_blocked_by(Cause::Obstruction);
            self.reservations
                .occupants_under(slot, next.to())
                .any(queues)
                && self.first_obstruction(slot).is_some()
        }
    }

    /// The agents on a cell that a detour must go round. If no joint plan could help the agent, this includes every
    /// resting or stalled agent.
    fn blockers_on(&self, slot: Slot, tile: NavPos) -> impl Iterator<Item = Slot> {
        let avoids_all = self.agents[slot].is_blocked_by(Cause::Jam);
        (self.reservations.occupants_under(slot, tile))
            .filter(move |&other| self.is_fixed(slot, other) || avoids_all && self.is_stuck(other))
    }

    pub(super) fn is_stuck(&self, slot: Slot) -> bool {
        self.agents[slot].is_resting() || self.is_stalled(slot)
    }

    fn is_open(&self, slot: Slot, tile: NavPos) -> bool {
        self.blockers_on(slot, tile).next().is_none()
    }

    /// How many steps along an agent's route the first blocker stands.
    fn first_obstruction(&mut self, slot: Slot) -> Option<usize> {
        let route = &self.agents[slot].route;
        let found = route
            .tiles()
            .take(HORIZON)
            .position(|tile| !self.is_open(slot, tile));
        self.budget -= found.unwrap_or(route.len().min(HORIZON)) as i64 / 8;
        found
    }

    /// Counts one update of waiting at an obstruction. Searches for a detour once for each step of time that passes.
    pub(super) fn seek_detour(&mut self, slot: Slot) {
        if self.count_wait(slot)
            || !self.agents[slot].waiting
            || self.agents[slot].route.is_detached()
        {
            self.queue_job(slot, Task::Detour);
        }
    }

    pub(super) fn begin_detour(&mut self, grid: &NavGrid, slot: Slot) -> Option<Detour> {
        if self.plans.has_member(slot) {
            self.postpone_job(slot, Task::Detour);
            return None;
        }
        let first = self.first_obstruction(slot);
        let agent = &self.agents[slot];
        if agent.route.is_empty() || (first.is_none() && !agent.route.is_detached()) {
            self.unblock(slot);
            return None;
        }
        let ahead = || agent.route.tiles().skip(first.unwrap_or(0));
        let past: Vec<_> = ahead()
            .take(HORIZON)
            .filter(|&tile| self.is_open(slot, tile))
            .collect();
        let blockers: Vec<_> = ahead()
            .take(1)
            .flat_map(|tile| self.blockers_on(slot, tile))
            .collect();
        self.budget -= past.len() as i64 / 8;
        // For an agent in a jam, a detour round one part of the jam would only lead to another part.
        if past.is_empty()
            || agent.is_blocked_by(Cause::Jam) && !self.is_open(slot, self.destination(slot))
        {
            // The blockers stand on the goal itself.
            if agent.is_blocked_by(Cause::Jam) || agent.block.is_none() && self.awaits_goal(slot) {
                return None;
            }
            if agent.claim == Claim::None || (agent.is_displaced() && !agent.arrived) {
                self.release_claim(slot);
                self.agents[slot].claim = Claim::Wanted;
                self.unblock(slot);
            } else {
                self.block(slot, Cause::Obstruction, &blockers);
            }
            return None;
        }
        if self.keeps_to_route(slot) {
            self.block(
                slot,
                agent.block.map_or(Cause::Obstruction, |block| block.cause),
                &blockers,
            );
            return None;
        }
        let ends = &past[(HORIZON / 4).min(past.len() - 1)..];
        let mut backward = Flood::default();
        ends.iter().for_each(|&end| backward.reach(end, None, 0, 0));
        let purpose = Purpose::Pass {
            backward: Some(backward),
            blockers,
            began: (self.clock, self.edits),
        };
        Some(self.new_detour(grid, slot, ends, purpose))
    }

    /// Adds an agent's current route to the traffic counts.
    pub(super) fn count_route(&mut self, slot: Slot) {
        let route = &self.agents[slot].route;
        self.traffic.count(
            self.shape(),
            slot,
            self.head(slot),
            route.steps().take(HORIZON),
        );
        self.budget -= route.len().min(HORIZON) as i64 / 4;
    }

    /// The delay, in steps, that the traffic is likely to add to each step from a cell.
    #[inline]
    fn congestion(
        &self,
        grid: &NavGrid,
        slot: Slot,
        tile: NavPos,
    ) -> impl Fn(CrowdStep) -> f32 + use<> {
        let flows = self.traffic.at(tile);
        let (shape, is_narrow) = (
            self.shape(),
            flows.is_some() && self.graph.is_narrow(grid, self.agents[slot].profile, tile),
        );
        move |step| {
            flows
                .and_then(|flows| {
                    Some(flows.delay(geometry::direction(shape, tile, step)?, is_narrow))
                })
                .unwrap_or(0.0)
        }
    }

    pub(super) fn begin_replan(&mut self, grid: &NavGrid, slot: Slot) -> Option<Detour> {
        let agent = &self.agents[slot];
        if self.plans.has_member(slot)
            || agent.route.is_detached()
            || agent.is_resting()
            || !agent.is_travelling()
            || self.keeps_to_route(slot)
        {
            return None;
        }
        let steps: Vec<_> = agent
            .route
            .steps()
            .take(HORIZON)
            .take_while(|step| !step.is_link())
            .collect();
        let (mut from, profile, end) = (self.head(slot), agent.profile, steps.last()?.to());
        self.traffic.uncount(self.shape(), slot);
        let (unit, mut plain, mut total) = (self.unit_cost(grid, slot), 0, 0);
        for &step in &steps {
            let cost = self.graph.cost(grid, profile, from, step)?;
            let delay = self.toll(slot, from)? + self.congestion(grid, slot, from)(step);
            (from, plain, total) = (
                step.to(),
                plain + cost,
                total + cost + (delay * unit as f32) as Cost,
            );
        }
        self.budget -= steps.len() as i64 / 2;
        // A route is changed only for a clear gain, so that the agent does not oscillate between two routes.
        let to_beat = total.saturating_sub(unit);
        let straight = geometry::distance(self.shape(), true, self.head(slot), end);
        if total == plain || to_beat <= plain.min(straight * unit / STRAIGHT) {
            self.count_route(slot);
            return None;
        }
        Some(self.new_detour(
            grid,
            slot,
            &[end],
            Purpose::Traffic {
                to_beat,
                tiles_left: REPLAN_TILES,
            },
        ))
    }

    fn new_detour(&self, grid: &NavGrid, slot: Slot, ends: &[NavPos], purpose: Purpose) -> Detour {
        let (start, mut forward) = (self.head(slot), Flood::default());
        forward.reach(start, None, 0, 0);
        Detour {
            start,
            aim: ends[0],
            ends: ends.iter().copied().collect(),
            unit: self.unit_cost(grid, slot),
            forward,
            purpose,
        }
    }

    /// Returns whether the search is over.
    pub(super) fn advance_detour(
        &mut self,
        grid: &NavGrid,
        slot: Slot,
        detour: &mut Detour,
    ) -> bool {
        let (shape, profile) = (self.shape(), self.agents[slot].profile);
        let (aim, unit, diagonals) = (
            detour.aim,
            detour.unit,
            self.graph.options(profile).diagonals(),
        );
        let estimate = |tile| geometry::distance(shape, diagonals, tile, aim) * unit / STRAIGHT;
        let (links, is_on_own_way) = (
            self.graph.may_use_any_link(profile),
            self.agents[slot].is_travelling(),
        );
        while self.budget > 0 {
            self.budget -= TILE_WORK;
            let popped = detour.forward.pop();
            let hopeless = match &mut detour.purpose {
                Purpose::Traffic {
                    to_beat,
                    tiles_left,
                } => {
                    *tiles_left -= 1;
                    *tiles_left == 0
                        || popped.is_some_and(|(tile, cost)| cost + estimate(tile) >= *to_beat)
                }
                Purpose::Pass {
                    backward, blockers, ..
                } => !self.flood_back(grid, slot, detour.start, backward, blockers),
            };
            let Some((tile, cost)) = popped.filter(|_| !hopeless) else {
                self.give_up_detour(slot, detour);
                return true;
            };
            if detour.ends.contains(&tile) {
                self.take_detour(slot, detour, tile);
                return true;
            }
            let toll = self
                .toll(slot, tile)
                .filter(|&toll| toll == 0.0 && !self.is_stalled(slot) || self.is_open(slot, tile));
            let Some(toll) = toll.or((tile == detour.start).then_some(0.0)) else {
                if let Purpose::Pass { blockers, .. } = &mut detour.purpose {
                    blockers.extend(self.blockers_on(slot, tile));
                }
                continue;
            };
            let by_traffic = matches!(detour.purpose, Purpose::Traffic { .. });
            let congestion = by_traffic.then(|| self.congestion(grid, slot, tile));
            for edge in self.graph.edges(grid, profile, tile, Traversal::Forward) {
                let (next, link) = (edge.step.to(), edge.step.is_link());
                let may_take = match link {
                    true => {
                        !by_traffic
                            && (links
                                || self.agents[slot].route.steps().any(|own| own == edge.step))
                    }
                    false => is_on_own_way || !self.graph.is_off_limits(grid, profile, next),
                };
                if may_take
                    && (!self.graph.is_in_zone(profile, next) || next == self.destination(slot))
                {
                    let delay = toll + congestion.as_ref().map_or(0.0, |delay| delay(edge.step));
                    let cost = cost + edge.cost + (delay * unit as f32) as Cost;
                    detour.forward.reach(
                        next,
                        Some(CrowdStep::new(tile, link)),
                        cost,
                        estimate(next),
                    );
                }
            }
        }
        false
    }

    /// Expands one cell of the backward flood. Returns false if the flood is exhausted without finding the start.
    fn flood_back(
        &mut self,
        grid: &NavGrid,
        slot: Slot,
        start: NavPos,
        backward: &mut Option<Flood>,
        blockers: &mut Vec<Slot>,
    ) -> bool {
        let Some(flood) = backward else { return true };
        let Some((tile, steps)) = flood.pop() else {
            return false;
        };
        self.budget -= TILE_WORK;
        if tile == start {
            *backward = None;
        } else if !self.is_open(slot, tile) {
            blockers.extend(self.blockers_on(slot, tile));
        } else {
            for edge in self
                .graph
                .edges(grid, self.agents[slot].profile, tile, Traversal::Backward)
            {
                flood.reach(edge.step.to(), None, steps + 1, 0);
            }
        }
        true
    }

    fn give_up_detour(&mut self, slot: Slot, detour: &mut Detour) {
        let Purpose::Pass {
            blockers, began, ..
        } = &mut detour.purpose
        else {
            return self.count_route(slot);
        };
        let named = blockers.first().copied();
        blockers.sort_unstable_by_key(|&other| (Some(other) != named, other));
        blockers.dedup();
        let agent = &self.agents[slot];
        let has_changed = |&other: &Slot| {
            !self.reservations.is_in_use(other)
                || self.clock > began.0
                    && (self.agents[other].moved_at >= began.0
                        || !self.is_fixed(slot, other) && !self.is_stuck(other))
        };
        let is_stale = began.1 != self.edits || blockers.iter().any(has_changed);
        blockers.retain(|&other| self.reservations.is_in_use(other));
        if self.plans.has_member(slot)
            || agent.route.left_from(detour.aim).is_none()
            || is_stale && blockers.is_empty()
        {
            return self.postpone_job(slot, Task::Detour);
        }
        let is_cut_off = blockers.is_empty() && (agent.is_flexible() || agent.had_goal);
        if is_cut_off || agent.is_displaced() && !agent.arrived {
            self.wait_for(slot, blockers);
            self.settle_here(slot);
        } else if blockers.is_empty() {
            self.give_up_route(slot);
        } else {
            self.block(
                slot,
                agent.block.map_or(Cause::Obstruction, |block| block.cause),
                blockers,
            );
            if is_stale {
                self.wake(slot);
            }
        }
    }

    fn take_detour(&mut self, slot: Slot, detour: &Detour, end: NavPos) {
        let (head, agent) = (self.head(slot), &mut self.agents[slot]);
        let Some(rest) = agent
            .route
            .left_from(end)
            .filter(|_| !self.plans.has_member(slot))
        else {
            // The agent's route has changed during the search.
            return self.wake(slot);
        };
        // Each parent says whether the step from it is by a link.
        let mut tile = end;
        let onward = |parent: CrowdStep| {
            CrowdStep::new(std::mem::replace(&mut tile, parent.to()), parent.is_link())
        };
        let way: Vec<_> = detour.forward.trace(end).map(onward).collect();
        // It is unknown how long the route will stay blocked, so the wait is in proportion to the steps that it would
        // save.
        let wait =
            (way.len().saturating_sub(agent.route.len() - rest) as f32 / 2.0).min(LONGEST_WAIT);
        let by_traffic = matches!(detour.purpose, Purpose::Traffic { .. });
        if !by_traffic
            && agent.trip.progress.delay() < wait
            && !agent.route.is_detached()
            && agent.block.is_none()
        {
            return;
        }
        agent.route.splice(rest, way.into_iter());
        if head != detour.start {
            agent.route.rejoin(head, end);
        }
        agent.note_reroute();
        agent.checked = self.edits.wrapping_sub(1);
        if by_traffic {
            self.count_route(slot);
        }
        self.note_change(slot).rerouted = true;
        self.unblock(slot);
        self.review(slot);
    }
}
