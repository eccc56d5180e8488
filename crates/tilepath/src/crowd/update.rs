//! One update: notice edits, spend the budget, and grant steps.

use super::agent::Order;
use super::turn::Turn;
use super::{Crowd, CrowdChange, Slot};
use crate::NavGrid;

impl Crowd {
    /// Grants as many of the requested steps as possible, and returns the work done, in search steps.
    ///
    /// Call this once a tick. Work is counted like the steps of a [`Search`](crate::Search), and the result is never
    /// more than `budget`. If a piece of work overruns the budget, the excess is charged to the next update. A step
    /// along a route onto a free cell costs no budget.
    pub fn update(&mut self, grid: &NavGrid, budget: u32) -> u32 {
        self.budget = self.budget.min(0) + i64::from(budget);
        self.lockstep = false;
        self.plan(grid);
        self.publish();
        budget - self.budget.max(0) as u32
    }

    /// Moves all agents together, each by at most one step. This call has no budget, and does all the work that it
    /// needs.
    ///
    /// No two agents end on the same cell, exchange cells or cross on diagonals. An agent with a speed of 0 does not
    /// move. All other speeds have the same effect.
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

    /// The agents whose granted steps, route or state have changed. Each agent is listed once.
    ///
    /// The list covers the time from the end of the previous [`update`](Self::update) or [`step`](Self::step) to the
    /// end of the latest one.
    pub fn changes(&self) -> &[CrowdChange] {
        &self.changes
    }

    /// Whether the crowd has come to rest. No agent will move again until you give an order, or change an agent or the
    /// map.
    pub fn is_settled(&self) -> bool {
        self.placed.is_empty()
            && self.stacked.is_empty()
            && self.jobs.is_empty()
            && self.plans.is_empty()
            && !(0..self.agents.len()).any(|slot| self.is_unfinished(slot))
            && self.due_to_surface().is_empty()
    }

    /// Whether an agent can move, and has a step to take or to request.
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
        // Searches and next steps each get half of the budget, plus whatever the other half leaves unused.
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

    /// Whether an agent should be granted a step, if that is possible.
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

    /// Grants steps in rounds. An agent gets at most one step in a round, and takes part in the next round if it wants
    /// more.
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
