//! One agent's turn. The agent takes the next step of its route if nothing prevents that, or else chooses another step.

use super::agent::Claim;
use super::jobs::Task;
use super::reservations::Conflict;
use super::{Crowd, CrowdStep, Slot, geometry};
use crate::NavGrid;

/// How many steps ahead are checked after the map has been edited.
const CHECKED_STEPS: usize = 8;
/// The steps of standstill after which an agent requests a joint plan. A lower threshold makes plans for ordinary
/// queues.
const STALLED: f32 = 4.0;
/// The steps of standstill after which an agent stops pushing. Until then pushing may untangle a large pack, which it
/// does several times as fast as plans do.
const JAMMED: f32 = 48.0;
/// How long an agent that returns from a nudge waits for its way to clear, in steps. In a pack, each push moves several
/// agents off their goals. If they pushed back immediately, the pack would take twice as long to come to rest.
const PATIENCE: f32 = 6.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Turn {
    /// The agent has moved, or must wait for others.
    Taken,
    /// The agent waits for a search, or until all other agents have had their share of the budget.
    Deferred,
    NoBudget,
}

impl Crowd {
    /// Grants an agent its best step, if any step is better than waiting.
    pub(super) fn take_turn(&mut self, grid: &NavGrid, slot: Slot) -> Turn {
        self.stop_beside_leader(grid, slot);
        let has_share = self.agents[slot].served <= self.rotation;
        if self.take_plain_step(grid, slot, has_share && self.budget > 0) || !self.wants_step(slot)
        {
            return Turn::Taken;
        }
        if !has_share {
            return Turn::Deferred;
        }
        if self.budget <= 0 {
            return Turn::NoBudget;
        }
        let turn = self.take_contested_step(grid, slot);
        if turn != Turn::NoBudget && self.agents[slot].moved_in != self.round {
            self.agents[slot].served = self.rotation + 1;
        }
        turn
    }

    /// Grants the next step of an agent's route if nothing prevents it.
    fn take_plain_step(&mut self, grid: &NavGrid, slot: Slot, may_work: bool) -> bool {
        let is_checked = self.agents[slot].checked == self.edits;
        if !self.check_route(grid, slot, if is_checked { 1 } else { CHECKED_STEPS }) {
            return false;
        }
        let agent = &self.agents[slot];
        let Some(step) = agent
            .route
            .next()
            .filter(|_| !agent.route.is_detached() && agent.claim != Claim::Wanted)
        else {
            return false;
        };
        let is_plain = self.conflict(slot, step).is_none()
            && !(agent.route.len() == 1 && self.must_yield_goal(slot))
            && !(may_work
                && !self.is_jammed(slot)
                && (self.is_contended_diagonal(slot, step)
                    || self.is_behind_slower(slot, step)
                    || self.waits_for_passage(grid, slot, false)));
        if is_plain {
            self.grant(slot);
        }
        is_plain
    }

    fn take_contested_step(&mut self, grid: &NavGrid, slot: Slot) -> Turn {
        if self.is_close_behind(slot) {
            return Turn::Taken;
        }
        if self.must_yield_goal(slot) && !self.claim_nearby_tile(grid, slot) {
            return Turn::NoBudget;
        }
        self.prepare_choices(grid, slot);
        let Some(next) = self.agents[slot].route.next() else {
            return Turn::Taken;
        };
        if self.agents[slot].route.is_detached() || self.is_obstructed(slot) {
            self.seek_detour(slot);
            return Turn::Deferred;
        }
        let conflict = self.conflict(slot, next);
        if self.is_jammed(slot) {
            self.take_plain_step(grid, slot, false);
            Turn::Taken
        } else if self.waits_for_passage(grid, slot, conflict.is_some())
            || self.waits_to_return(slot)
        {
            Turn::Taken
        } else {
            self.push(grid, slot)
        }
    }

    /// Whether an agent that keeps pace with others, and is still in mid-step, only has to wait for the agent ahead to
    /// move.
    fn is_close_behind(&self, slot: Slot) -> bool {
        let is_moving = |slot: Slot| !self.reservations[slot].steps.is_empty();
        let next = self.agents[slot]
            .route
            .next()
            .filter(|_| self.settings[slot].keeps_pace && is_moving(slot));
        next.is_some_and(|next| self.conflict(slot, next).is_some())
    }

    /// Whether an agent that is returning from a nudge should wait before it pushes.
    fn waits_to_return(&self, slot: Slot) -> bool {
        let agent = &self.agents[slot];
        agent.arrived && !agent.is_displaced() && agent.trip.progress.delay() < PATIENCE
    }

    /// What prevents a step from an agent's head from being granted. Only the members of a joint plan may use its
    /// cells.
    #[inline]
    pub(super) fn conflict(&self, slot: Slot, step: CrowdStep) -> Option<Conflict> {
        let track = &self.reservations[slot];
        let is_locked = |cell| self.plans.is_locked(cell, track.layers);
        if !self.plans.is_empty()
            && !self.plans.has_member(slot)
            && geometry::entered(track.head, step, track.size).any(is_locked)
        {
            return Some(Conflict::Crossing);
        }
        self.reservations.conflict(slot, step)
    }

    /// Grants an agent the next step of its route.
    pub(super) fn grant(&mut self, slot: Slot) {
        let agent = &mut self.agents[slot];
        let Some(step) = agent.route.pop() else {
            return;
        };
        (agent.moved_at, agent.waiting, agent.choices) = (self.clock, false, None);
        (agent.decided_in, agent.moved_in) = (self.round, self.round);
        let left = agent.route.len() as u32;
        if left < agent.trip.progress.mark() {
            agent.trip.plans = 0;
            self.traffic.advance(self.reservations.shape(), slot);
        }
        let has_advanced = agent.trip.progress.advance(left);
        if has_advanced || agent.precedence.holds_ground || agent.precedence.team.is_some() {
            self.wake_waiters(slot);
        }
        self.reservations.grant(slot, step);
        self.note_change(slot);
        self.claim_goal(slot);
        self.enlist(slot);
    }

    /// Counts time that an agent has lost. Returns whether its delay has reached the next whole step.
    fn count_loss(&mut self, slot: Slot, steps: f32) -> bool {
        let (head, size) = (self.head(slot), self.reservations[slot].size);
        let next = self.agents[slot].route.next().map_or(head, CrowdStep::to);
        let mut progress = self.agents[slot].trip.progress;
        let sides = geometry::DIRECTIONS[..4]
            .iter()
            .map(|&side| geometry::shifted(self.shape(), head, side));
        for cell in sides
            .chain([next])
            .flat_map(|tile| geometry::footprint(tile, size))
        {
            for other in self
                .reservations
                .users(slot, cell)
                .filter(|&other| self.is_under_way(other))
            {
                progress.share(&self.agents[other].trip.progress);
            }
        }
        let before = progress.delay() as u32;
        progress.lose(steps);
        self.agents[slot].trip.progress = progress;
        if !self.is_stalled(slot) {
            self.agents[slot].trip.plans = 0;
        }
        progress.delay() as u32 != before
    }

    /// Counts one update of waiting. Returns whether the agent's delay has reached the next whole step.
    pub(super) fn count_wait(&mut self, slot: Slot) -> bool {
        self.count_loss(slot, self.pace(slot))
    }

    /// Counts time that an agent has lost to agents that can move, and queues any fallback that has become due.
    pub(super) fn lose_time(&mut self, slot: Slot, steps: f32) {
        if self.count_loss(slot, steps) {
            if self.traffic.note_delay(slot, 1.0) {
                self.queue_job(slot, Task::Replan);
            }
            if self.is_stalled(slot) || self.is_starving(slot) {
                self.queue_job(slot, Task::Joint);
            }
        }
    }

    /// Whether an agent's delay and standstill are being counted. If not, they say nothing about its jam.
    pub(super) fn is_under_way(&self, slot: Slot) -> bool {
        let track = &self.reservations[slot];
        (self.agents[slot].requesting || !track.steps.is_empty()) && !track.is_immobile()
    }

    /// Whether an agent needs a joint plan.
    pub(super) fn is_stalled(&self, slot: Slot) -> bool {
        self.agents[slot].trip.progress.standstill() >= STALLED
    }

    /// Whether an agent may be stuck beside a stream of other agents, whose progress keeps resetting its standstill.
    pub(super) fn is_starving(&self, slot: Slot) -> bool {
        self.agents[slot].trip.progress.delay() >= 4.0 * JAMMED
    }

    /// A jammed agent takes only the steps of its route that are free, and those of a joint plan.
    pub(super) fn is_jammed(&self, slot: Slot) -> bool {
        self.agents[slot].trip.progress.standstill() >= JAMMED
    }
}
