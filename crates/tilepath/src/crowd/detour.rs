//! Long ways round: past agents that cannot be moved, and clear of oncoming traffic.

use rustc_hash::FxHashSet;

use super::agent::{Cause, Claim, Slot};
use super::flood::{Flood, TILE_WORK};
use super::geometry::{self, Cost, STRAIGHT};
use super::jobs::Task;
use super::{Crowd, CrowdStep};
use crate::terrain::Traversal;
use crate::{NavGrid, NavPos};

/// How far past an obstruction a detour aims, so that it does not double back to just behind it.
const OVERSHOOT: usize = 64;
/// The most steps for which an agent waits before it takes a long way round.
const LONGEST_WAIT: f32 = 16.0;
/// How much of a route is weighed against the traffic.
pub(super) const HORIZON: usize = 256;
/// The most tiles that a search for less traffic examines.
const REPLAN_TILES: u32 = 8192;

/// A search from an agent's head to some tile further along its route.
#[derive(Clone, Debug)]
pub(super) struct Detour {
    start: NavPos,
    aim: NavPos,
    /// The tiles of the route at which it may end.
    ends: FxHashSet<NavPos>,
    unit: Cost,
    forward: Flood,
    purpose: Purpose,
}

#[derive(Clone, Debug)]
enum Purpose {
    Pass {
        /// A flood back from the ends, which proves sooner that a small room is shut. Dropped if it finds the start.
        backward: Option<Flood>,
        /// The agents that the search ran into, each with the update of its last step.
        blockers: Vec<Slot>,
        began: (u64, u32),
    },
    Traffic {
        /// What the route costs as it is.
        to_beat: Cost,
        tiles_left: u32,
    },
}

impl Crowd {
    /// Whether an agent has come up to one that cannot be moved, or to the queue for it, with no short way round.
    pub(super) fn is_obstructed(&mut self, slot: Slot) -> bool {
        let agent = &self.agents[slot];
        let Some(next) = agent.next() else {
            return false;
        };
        let queues = |other: Slot| {
            self.agents[other]
                .block
                .is_some_and(|block| block.cause == Cause::Obstruction)
        };
        if self.toll(slot, next.to()).is_none() {
            !agent
                .choices
                .as_deref()
                .is_some_and(|choices| choices.connected)
        } else {
            self.occupants_under(slot, next.to()).any(queues)
                && self.first_obstruction(slot).is_some()
        }
    }

    /// How many steps along an agent's route the first agent that it cannot move stands.
    fn first_obstruction(&mut self, slot: Slot) -> Option<usize> {
        let found = self.agents[slot]
            .ahead()
            .take(HORIZON)
            .position(|tile| self.toll(slot, tile).is_none());
        self.budget -= found.unwrap_or(self.agents[slot].route.len().min(HORIZON)) as i64 / 8;
        found
    }

    pub(super) fn seek_detour(&mut self, slot: Slot) {
        let (pace, agent) = (self.pace(slot).min(1.0), &mut self.agents[slot]);
        agent.delays.obstructed += pace;
        if agent.delays.obstructed >= agent.delays.detour_at || agent.detached {
            self.queue_job(slot, Task::Detour);
        }
    }

    pub(super) fn begin_detour(&mut self, grid: &NavGrid, slot: Slot) -> Option<Detour> {
        let first = self.first_obstruction(slot);
        let agent = &self.agents[slot];
        if agent.in_plan || agent.route.is_empty() || (first.is_none() && !agent.detached) {
            self.unblock(slot);
            return None;
        }
        let is_open = |&tile: &NavPos| self.toll(slot, tile).is_some();
        let past: Vec<_> = agent
            .ahead()
            .skip(first.unwrap_or(0))
            .take(HORIZON)
            .filter(is_open)
            .collect();
        self.budget -= past.len() as i64 / 8;
        let in_the_way = first.and_then(|first| agent.ahead().nth(first));
        let blockers: Vec<_> = in_the_way
            .into_iter()
            .flat_map(|tile| self.fixed_under(slot, tile))
            .collect();
        if past.is_empty() {
            // They stand on its very goal.
            if agent.claim == Claim::None || (agent.is_displaced() && !agent.arrived) {
                self.release_claim(slot);
                self.agents[slot].claim = Claim::Wanted;
                self.unblock(slot);
            } else {
                self.block(slot, Cause::Obstruction, &blockers);
            }
            return None;
        }
        let ends = &past[OVERSHOOT.min(past.len() - 1)..];
        let mut backward = Flood::default();
        ends.iter().for_each(|&end| backward.reach(end, None, 0, 0));
        let purpose = Purpose::Pass {
            backward: Some(backward),
            blockers,
            began: (self.clock, self.edits),
        };
        Some(self.new_detour(grid, slot, ends, purpose))
    }

    pub(super) fn begin_replan(&mut self, grid: &NavGrid, slot: Slot) -> Option<Detour> {
        let agent = &self.agents[slot];
        if agent.in_plan || agent.detached || agent.is_resting() {
            return None;
        }
        let on_foot = agent
            .route
            .iter()
            .rev()
            .take(HORIZON)
            .take_while(|step| !step.is_link());
        let steps: Vec<_> = on_foot.copied().collect();
        let (mut from, profile, end) = (agent.head, agent.profile, steps.last()?.to());
        self.uncount_route(slot);
        let (unit, mut plain, mut total) = (self.unit_cost(grid, slot), 0, 0);
        for &step in &steps {
            let cost = self.graph.cost(grid, profile, from, step)?;
            let delay = self.toll(slot, from)?
                + self.congestion(grid, profile, from).delay(self.shape, step);
            (from, plain, total) = (
                step.to(),
                plain + cost,
                total + cost + (delay * unit as f32) as Cost,
            );
        }
        self.budget -= steps.len() as i64 / 2;
        self.count_route(slot);
        // A route is changed only for a clear gain, so that it does not flit between two.
        let to_beat = total.saturating_sub(unit);
        let straight = geometry::distance(self.shape, true, self.agents[slot].head, end);
        if total == plain || to_beat <= plain.min(straight * unit / STRAIGHT) {
            return None;
        }
        self.uncount_route(slot);
        let purpose = Purpose::Traffic {
            to_beat,
            tiles_left: REPLAN_TILES,
        };
        Some(self.new_detour(grid, slot, &[end], purpose))
    }

    fn new_detour(
        &mut self,
        grid: &NavGrid,
        slot: Slot,
        ends: &[NavPos],
        purpose: Purpose,
    ) -> Detour {
        let (start, mut forward) = (self.agents[slot].head, Flood::default());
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

    fn fixed_under(&self, slot: Slot, tile: NavPos) -> impl Iterator<Item = Slot> {
        self.occupants_under(slot, tile)
            .filter(move |&other| self.is_fixed(slot, other))
    }

    /// Returns whether the search is over.
    pub(super) fn advance_detour(
        &mut self,
        grid: &NavGrid,
        slot: Slot,
        detour: &mut Detour,
    ) -> bool {
        let (shape, profile) = (self.shape, self.agents[slot].profile);
        let diagonals = self.graph.options(profile).diagonals();
        let (aim, unit) = (detour.aim, detour.unit);
        let estimate = |tile| geometry::distance(shape, diagonals, tile, aim) * unit / STRAIGHT;
        let links = self.graph.may_use_any_link(profile);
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
            let Some(toll) = self
                .toll(slot, tile)
                .or((tile == detour.start).then_some(0.0))
            else {
                if let Purpose::Pass { blockers, .. } = &mut detour.purpose {
                    blockers.extend(self.fixed_under(slot, tile));
                }
                continue;
            };
            let by_traffic = matches!(detour.purpose, Purpose::Traffic { .. });
            let congestion = by_traffic.then(|| self.congestion(grid, profile, tile));
            for edge in self.graph.edges(grid, profile, tile, Traversal::Forward) {
                let (next, link) = (edge.step.to(), edge.step.is_link());
                if !link || (!by_traffic && (links || self.agents[slot].route.contains(&edge.step)))
                {
                    let delay =
                        toll + congestion.map_or(0.0, |found| found.delay(shape, edge.step));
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

    /// Widens the flood from the ends by one tile. Returns false if it has run out without finding the start.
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
        } else if self.toll(slot, tile).is_none() {
            blockers.extend(self.fixed_under(slot, tile));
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
        let agent = &self.agents[slot];
        if agent.in_plan || !agent.ahead().any(|tile| tile == detour.aim) {
            return;
        }
        let named = blockers.first().copied();
        blockers.sort_unstable_by_key(|&other| (Some(other) != named, other));
        blockers.dedup();
        let found = blockers.len();
        blockers.retain(|&other| self.motions[other].is_in_use() && self.is_fixed(slot, other));
        let moved = blockers.len() < found
            || blockers.iter().any(|&other| {
                self.agents[other]
                    .placed_at
                    .max(self.agents[other].granted_at)
                    >= began.0
                    && self.clock > began.0
            });
        if blockers.is_empty() && moved {
            self.queue_job(slot, Task::Detour);
        } else if agent.is_flexible()
            && (blockers.is_empty() || (agent.is_displaced() && !agent.arrived))
        {
            self.settle_here(slot);
        } else if blockers.is_empty() {
            self.give_up_route(slot);
        } else {
            self.block(slot, Cause::Obstruction, blockers);
            if moved || began.1 != self.edits {
                self.wake(slot);
            }
        }
    }

    fn take_detour(&mut self, slot: Slot, detour: &Detour, end: NavPos) {
        let agent = &mut self.agents[slot];
        let Some(rest) = agent
            .route
            .iter()
            .position(|step| step.to() == end)
            .filter(|_| !agent.in_plan)
        else {
            // Its route has changed meanwhile.
            return self.wake(slot);
        };
        // Each parent says whether the step from it is by a link.
        let mut tile = end;
        let onward = |parent: CrowdStep| {
            CrowdStep::new(std::mem::replace(&mut tile, parent.to()), parent.is_link())
        };
        let way: Vec<_> = detour.forward.trace(end).map(onward).collect();
        let extra = way.len().saturating_sub(agent.route.len() - rest);
        if let Purpose::Pass { .. } = detour.purpose {
            // How long the way will stay shut is unknown, so the wait is in proportion to what it would save.
            agent.delays.detour_at = (extra as f32 / 2.0).min(LONGEST_WAIT);
            if agent.delays.obstructed < agent.delays.detour_at
                && !agent.detached
                && agent.block.is_none()
            {
                return;
            }
        }
        let before = agent.route.len();
        agent.route.truncate(rest);
        agent.route.extend(way);
        agent.detached = agent.head != detour.start && !agent.skip_to_head();
        if agent.detached && agent.route.is_empty() {
            agent.route.push(CrowdStep::new(end, false));
        }
        agent.choices = None;
        agent.checked = agent
            .checked
            .wrapping_sub(u32::from(agent.checked == self.edits && self.edits > 0));
        if !agent.arrived {
            agent.delays.nearest += agent.route.len().saturating_sub(before);
        }
        if let Purpose::Traffic { .. } = detour.purpose {
            agent.delays.replans += u8::from(extra > 0);
            self.count_route(slot);
        }
        self.note_change(slot).rerouted = true;
        self.unblock(slot);
        self.claim_goal(slot);
        self.check_arrival(slot);
        self.enlist(slot);
    }
}
