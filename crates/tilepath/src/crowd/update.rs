//! One update: notice edits, spend the budget, and grant steps.

use super::agent::Order;
use super::turn::Turn;
use super::{Crowd, CrowdChange, Slot};
use crate::NavGrid;

impl Crowd {
    /// Grants the steps that agents have requested, as far as it can, and returns the work that it did.
    ///
    /// Call it once a tick. Work is counted like the steps of a [`Search`](crate::Search), and is never more
    /// than `budget`: a piece of it that overruns is charged to the next update. A step along a route onto a
    /// free tile takes none.
    pub fn update(&mut self, grid: &NavGrid, budget: u32) -> u32 {
        self.budget = self.budget.min(0) + i64::from(budget);
        self.lockstep = false;
        self.plan(grid);
        self.publish();
        budget - self.budget.max(0) as u32
    }

    /// Moves all agents together, each by one step or none, and does all the work that this takes.
    ///
    /// No two end on one cell, exchange cells or cross diagonals. Speeds other than 0 make no difference.
    pub fn step(&mut self, grid: &NavGrid) {
        (self.budget, self.lockstep) = (i64::MAX, true);
        self.plan(grid);
        for slot in 0..self.agents.len() {
            if self.reservations[slot].speed > 0.0 && !self.reservations[slot].steps.is_empty() {
                self.reservations.finish_steps(slot);
                self.check_arrival(slot);
                self.enlist(slot);
                self.note_change(slot);
            }
        }
        self.publish();
    }

    /// The agents whose granted steps, route or state had changed by the end of the last update or step,
    /// since the one before. Each is listed once.
    pub fn changes(&self) -> &[CrowdChange] {
        &self.changes
    }

    /// Whether no agent will move again until an order is given, or an agent or the map is changed.
    pub fn is_settled(&self) -> bool {
        self.placed.is_empty()
            && self.stacked.is_empty()
            && self.jobs.is_empty()
            && self.plans.is_empty()
            && !(0..self.agents.len()).any(|slot| self.is_unfinished(slot))
            && self.due_to_surface().is_empty()
    }

    /// Whether an agent can move, and has a step to take or to ask for.
    pub(super) fn is_unfinished(&self, slot: Slot) -> bool {
        let track = &self.reservations[slot];
        !track.is_immobile() && (!track.steps.is_empty() || !self.agents[slot].is_resting())
    }

    fn plan(&mut self, grid: &NavGrid) {
        self.clock += 1;
        self.notice_edits(grid);
        self.settle_placed(grid);
        self.check_turned(grid);
        for id in std::mem::take(&mut self.rules_changed) {
            if let Some(slot) = self.slot(id) {
                self.revoke_if_closed(grid, slot);
            }
        }
        self.resume_plans();
        self.jobs.resume_postponed();
        // Searches and next steps each get half of the budget, and what the other leaves.
        let kept = self.budget.max(0) / 2;
        self.budget -= kept;
        self.run_jobs(grid);
        self.budget += kept;
        if self.lockstep {
            (0..self.agents.len()).for_each(|slot| self.enlist(slot));
        }
        self.grant_requests(grid);
        self.run_jobs(grid);
    }

    /// Whether an agent is to be granted a step now, if it can be.
    #[inline]
    pub(super) fn wants_step(&self, slot: Slot) -> bool {
        let (agent, track) = (&self.agents[slot], &self.reservations[slot]);
        let unasked = || {
            self.lockstep
                || (!agent.is_travelling() && !agent.precedence.holds_ground)
                || (agent.is_displaced() && self.reservations.is_stacked(slot))
        };
        !agent.is_resting()
            && !track.is_immobile()
            && agent.order != Order::Searching
            && (!self.lockstep && track.steps.len() < self.reservations.requested(slot)
                || track.steps.is_empty() && unasked())
            && !self.plans.has_member(slot)
    }

    /// Adds an agent to the requests, if it wants a step.
    #[inline]
    pub(super) fn enlist(&mut self, slot: Slot) {
        if !self.agents[slot].requesting && self.wants_step(slot) {
            self.agents[slot].requesting = true;
            self.requests.push(slot);
        }
    }

    /// Grants steps in rounds. In each an agent gets at most one, and those who want more go again.
    fn grant_requests(&mut self, grid: &NavGrid) {
        let mut queue: Vec<_> = self
            .requests
            .iter()
            .map(|&slot| self.agents[slot].rank(slot))
            .collect();
        queue.sort_unstable();
        self.round += 1;
        self.advance_plans(grid);
        self.spread_blocked(grid);
        let mut starved = false;
        while !queue.is_empty() {
            queue.retain(|&(.., slot)| {
                let slot = slot as Slot;
                if !self.wants_step(slot) {
                    return false;
                }
                let turn = if self.agents[slot].decided_in == self.round {
                    Turn::Taken
                } else {
                    self.take_turn(grid, slot)
                };
                starved |= turn == Turn::NoBudget;
                let moved = self.agents[slot].moved_in == self.round;
                if !moved && self.wants_step(slot) {
                    self.note_wait(slot, turn);
                }
                moved && self.wants_step(slot)
            });
            self.round += 1;
        }
        if !starved {
            self.rotation += 1;
        }
        let mut requests = std::mem::take(&mut self.requests);
        requests.retain(|&slot| {
            self.agents[slot].requesting = self.wants_step(slot);
            self.agents[slot].requesting
        });
        self.requests = requests;
    }

    fn note_wait(&mut self, slot: Slot, turn: Turn) {
        if self.reservations[slot].steps.is_empty() {
            if !std::mem::replace(&mut self.agents[slot].waiting, true) {
                self.note_change(slot);
            }
            if turn == Turn::Taken {
                self.lose_time(slot, self.pace(slot));
            }
        }
    }

    fn publish(&mut self) {
        std::mem::swap(&mut self.pending_changes, &mut self.changes);
        self.pending_changes.clear();
        self.changes.retain(|change| {
            self.agents[change.agent.index()].change = 0;
            self.reservations.slot(change.agent).is_some()
        });
    }
}
