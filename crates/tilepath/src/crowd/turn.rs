//! One agent's turn: the next step of its route if nothing speaks against that, or else a choice among others.

use super::Crowd;
use super::agent::{Claim, Slot};
use crate::NavGrid;

/// The steps ahead that are checked against a map that has been edited.
const CHECKED_STEPS: usize = 8;
/// The steps of waiting for a tile to be left that make an agent look for another.
pub(super) const LONG_WAIT: f32 = 0.8;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Turn {
    /// The agent has moved, or must wait for others.
    Taken,
    /// It waits for a search.
    Deferred,
    /// It has had its share of the budget, and waits until all others have.
    Served,
    NoBudget,
}

impl Crowd {
    /// Grants an agent its best step, if there is one that is better than to wait.
    pub(super) fn take_turn(&mut self, grid: &NavGrid, slot: Slot) -> Turn {
        self.stop_beside_leader(grid, slot);
        let agent = &self.agents[slot];
        let has_share = agent.served <= self.rotation || agent.served_at == self.clock;
        if self.take_plain_step(grid, slot, has_share && self.budget > 0) || !self.wants_step(slot)
        {
            return Turn::Taken;
        }
        if !has_share {
            return Turn::Served;
        }
        if self.budget <= 0 {
            return Turn::NoBudget;
        }
        let turn = self.take_contested_step(grid, slot);
        if turn != Turn::NoBudget {
            (self.agents[slot].served, self.agents[slot].served_at) =
                (self.rotation + 1, self.clock);
        }
        turn
    }

    /// Grants the next step of an agent's route if nothing speaks against it.
    fn take_plain_step(&mut self, grid: &NavGrid, slot: Slot, may_work: bool) -> bool {
        let agent = &self.agents[slot];
        let steps = if agent.checked == self.edits {
            1
        } else {
            CHECKED_STEPS
        };
        if !self.check_route(grid, slot, steps) {
            return false;
        }
        let agent = &self.agents[slot];
        let Some(step) = agent
            .next()
            .filter(|_| !agent.detached && agent.claim != Claim::Wanted)
        else {
            return false;
        };
        if self.conflict(slot, step).is_some()
            || (agent.route.len() == 1 && self.must_yield_goal(slot))
        {
            return false;
        }
        if may_work
            && (self.expected_wait(slot, step) > LONG_WAIT
                || self.is_contended_diagonal(slot, step)
                || (!agent.is_travelling() && self.is_in_anothers_way(slot, step))
                || (agent.contested > 0 && self.swap_partner(grid, slot).is_some())
                || self.must_queue(grid, slot, false))
        {
            return false;
        }
        let agent = &mut self.agents[slot];
        agent.contested = agent.contested.saturating_sub(1);
        self.grant(slot);
        self.note_passage(grid, slot, true);
        true
    }

    fn take_contested_step(&mut self, grid: &NavGrid, slot: Slot) -> Turn {
        if self.must_yield_goal(slot) && !self.claim_nearby_tile(grid, slot) {
            return Turn::NoBudget;
        }
        self.trade_with_next(slot);
        if self.agents[slot].route.is_empty() {
            return Turn::Taken;
        }
        if self.agents[slot].detached {
            if !self.has_choices(slot) {
                self.rank_choices(grid, slot);
            }
            self.join_route(grid, slot);
            if self.agents[slot].detached {
                self.seek_detour(slot);
                return Turn::Deferred;
            }
            if self.take_plain_step(grid, slot, true)
                || !self.wants_step(slot)
                || self.agents[slot].detached
            {
                return Turn::Taken;
            }
            self.trade_with_next(slot);
        }
        if !self.has_choices(slot) {
            if self.sidestep_or_trail(grid, slot) {
                return Turn::Taken;
            }
            self.rank_choices(grid, slot);
        }
        if self.is_obstructed(slot) {
            self.seek_detour(slot);
            return Turn::Deferred;
        }
        let crowded = self.agents[slot]
            .next()
            .is_some_and(|step| self.conflict(slot, step).is_some());
        if self.must_queue(grid, slot, crowded) {
            return Turn::Taken;
        }
        self.push(grid, slot)
    }
}
