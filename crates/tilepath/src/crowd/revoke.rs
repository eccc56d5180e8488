//! Taking back granted steps, when the map or the game has made them impossible.

use std::collections::BTreeMap;

use super::agent::Slot;
use super::reservations::{self, Reservation};
use super::{Crowd, CrowdStep, geometry};
use crate::{NavGrid, NavPos};

impl Crowd {
    /// The granted steps that an agent has begun: none or one.
    pub(super) fn begun(&self, slot: Slot) -> usize {
        usize::from(self.motions[slot].progress > 0.0)
    }

    /// Takes back all but `keep` of an agent's steps, and every step of another that counted on them.
    /// An agent that loses a step that it has begun turns round.
    pub(super) fn revoke(&mut self, slot: Slot, keep: usize) {
        let kept = self.dependents(slot, keep);
        let mut cells = Vec::new();
        for (&slot, &keep) in &kept {
            cells.extend(reservations::all_of(&self.agents[slot], slot).map(|(cell, _)| cell));
            self.truncate_steps(slot, keep);
        }
        for &slot in kept.keys() {
            if self.agents[slot].forced && self.is_entering_occupied(slot) {
                // Both ends of its step are taken, so it overlaps for now and then spreads out.
                self.agents[slot].unordered = true;
            }
            self.leave_plan(slot);
            self.claim_goal(slot);
            self.check_arrival(slot);
            self.enlist(slot);
        }
        for cell in cells {
            self.refresh_limits_at(cell, Slot::MAX);
        }
    }

    /// Whether an agent's first step leads onto another that has no step to leave by.
    pub(super) fn is_entering_occupied(&self, slot: Slot) -> bool {
        let agent = &self.agents[slot];
        let stays =
            |other: Slot| self.agents[other].speed > 0.0 || self.agents[other].steps.is_empty();
        agent.steps.len() == 1
            && geometry::entered(agent.origin, agent.steps[0], agent.size)
                .any(|cell| self.occupants(slot, cell).any(stays))
    }

    /// For each agent that loses steps, the number that it keeps.
    fn dependents(&self, slot: Slot, keep: usize) -> BTreeMap<Slot, usize> {
        let (mut kept, mut open) = (BTreeMap::new(), vec![(slot, keep)]);
        while let Some((slot, keep)) = open.pop() {
            let agent = &self.agents[slot];
            if keep >= *kept.get(&slot).unwrap_or(&agent.steps.len()) {
                continue;
            }
            kept.insert(slot, keep);
            let own = Reservation::new(slot, agent, keep);
            for cell in geometry::footprint(agent.tile(keep), agent.size) {
                for later in self.reservations.at(cell).skip_while(|&found| found != own) {
                    let other = &self.agents[later.slot()];
                    if later.slot() != slot
                        && later.layers & own.layers != 0
                        && !later.is_origin_of(other)
                    {
                        let before = later.steps(other) - 1;
                        if !geometry::overlap((other.tile(before), other.size), (cell, 1)) {
                            open.push((later.slot(), before));
                        }
                    }
                }
            }
        }
        kept
    }

    /// Puts an agent's steps after the first `keep` back on its route.
    fn truncate_steps(&mut self, slot: Slot, keep: usize) {
        let turns = keep < self.begun(slot);
        let agent = &mut self.agents[slot];
        let first = agent.steps[0];
        while agent.steps.len() > keep {
            for (cell, reservation) in reservations::of_tile(agent, slot, agent.steps.len()) {
                self.reservations.remove(cell, reservation);
            }
            agent.route.extend(agent.steps.pop_back());
            self.granted -= 1;
        }
        agent.head = agent.tile(keep);
        agent.choices = None;
        let detached = agent.detached;
        agent.skip_to_head();
        agent.detached = detached && !agent.route.is_empty();
        if keep == 0 {
            (agent.forced, agent.unordered) = (false, false);
        }
        if turns {
            let back = CrowdStep::new(agent.origin, first.is_link());
            let progress = 1.0 - self.motions[slot].progress;
            self.lift(slot);
            self.reserve(slot, first.to(), Some((back, progress)));
        }
        let change = self.note_change(slot);
        (change.revoked, change.rerouted) = (true, true);
    }

    /// Revokes the steps that edits of these cells, or with `None` of any, have closed.
    pub(super) fn revoke_closed_steps(&mut self, grid: &NavGrid, cells: Option<&[NavPos]>) {
        let mut slots: Vec<Slot> = match cells {
            // An edit bears on the steps into its cell and past its corners, which end beside it.
            Some(cells) if cells.len() * 9 < self.granted => {
                let around = |&cell: &NavPos| {
                    let beside = geometry::DIRECTIONS
                        .map(|offset| geometry::shifted(self.shape, cell, offset));
                    beside.into_iter().chain([cell])
                };
                let found = cells
                    .iter()
                    .flat_map(around)
                    .flat_map(|cell| self.reservations.at(cell));
                found.map(Reservation::slot).collect()
            }
            _ => (0..self.agents.len())
                .filter(|&slot| !self.agents[slot].steps.is_empty())
                .collect(),
        };
        slots.sort_unstable();
        slots.dedup();
        for slot in slots {
            self.revoke_if_closed(grid, slot);
        }
    }

    /// Sends on again the agents that have been turned round towards a tile that has closed behind them.
    pub(super) fn check_turned(&mut self, grid: &NavGrid) {
        for index in 0..self.pending_changes.len() {
            let change = self.pending_changes[index];
            let turned = self
                .slot(change.agent)
                .filter(|&slot| change.revoked && self.begun(slot) > 0);
            if let Some(slot) = turned.filter(|&slot| !self.may_finish(grid, slot, 0)) {
                // To revoke the steps of others as well could turn this agent round once more.
                self.truncate_steps(slot, 0);
                self.agents[slot].unordered = true;
                self.refresh_limit(slot);
            }
        }
    }

    pub(super) fn revoke_if_closed(&mut self, grid: &NavGrid, slot: Slot) {
        let closed =
            (0..self.agents[slot].steps.len()).find(|&index| !self.may_finish(grid, slot, index));
        if let Some(index) = closed {
            self.revoke(slot, index);
            self.check_route(grid, slot, usize::MAX);
        }
    }

    fn may_finish(&self, grid: &NavGrid, slot: Slot, index: usize) -> bool {
        let (agent, progress) = (&self.agents[slot], self.motions[slot].progress);
        let (from, step) = (agent.tile(index), agent.steps[index]);
        if self.graph.cost(grid, agent.profile, from, step).is_some() {
            return true;
        }
        if index >= self.begun(slot) {
            return false;
        }
        // It is between two tiles, and must end on one of them.
        let is_open = |tile| grid.can_enter(tile, self.graph.options(agent.profile));
        if is_open(from) == is_open(step.to()) {
            progress >= 0.5
        } else {
            is_open(step.to())
        }
    }
}
