//! One agent's turn: the next step of its route if nothing speaks against that, or else a choice among others.

use super::agent::Claim;
use super::jobs::Task;
use super::reservations::Conflict;
use super::{Crowd, CrowdStep, Slot, geometry};
use crate::NavGrid;

/// The steps ahead that are checked against a map that has been edited.
const CHECKED_STEPS: usize = 8;
/// The steps of standstill after which an agent asks for a joint plan. Sooner, plans are made for mere queues.
const STALLED: f32 = 4.0;
/// The steps of standstill after which an agent pushes no more. Until then pushing may sort out a large pack, which
/// it does several times as fast as plans do.
const JAMMED: f32 = 48.0;
/// The steps for which one that returns from a nudge waits for its way to clear. In a pack each push puts several off their
/// goals, and if those pushed back at once the pack would take twice as long to rest.
const PATIENCE: f32 = 6.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Turn {
    /// The agent has moved, or must wait for others.
    Taken,
    /// It waits for a search, or until all others have had their share of the budget.
    Deferred,
    NoBudget,
}

impl Crowd {
    /// Grants an agent its best step, if there is one that is better than to wait.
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

    /// Grants the next step of an agent's route if nothing speaks against it.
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

    /// Whether an agent that keeps pace with others, and is still in mid-step, need only wait for one ahead to move on.
    fn is_close_behind(&self, slot: Slot) -> bool {
        let is_moving = |slot: Slot| !self.reservations[slot].steps.is_empty();
        let next = self.agents[slot]
            .route
            .next()
            .filter(|_| self.settings[slot].keeps_pace && is_moving(slot));
        next.is_some_and(|next| self.conflict(slot, next).is_some())
    }

    /// Whether an agent that is returning from a nudge had better not push yet.
    fn waits_to_return(&self, slot: Slot) -> bool {
        let agent = &self.agents[slot];
        agent.arrived && !agent.is_displaced() && agent.trip.progress.delay() < PATIENCE
    }

    /// What keeps a step from an agent's head from being granted now. The tiles of a joint plan are its members' alone.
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

    /// Counts time that an agent has lost, and says whether that completes a step's time.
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

    /// Counts an update of waiting, and says whether that completes a step's time.
    pub(super) fn count_wait(&mut self, slot: Slot) -> bool {
        self.count_loss(slot, self.pace(slot))
    }

    /// Counts time that an agent has lost to those that can move, and asks for the remedy that has fallen due.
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

    /// Whether an agent's clocks are running. Any other has no news of its jam.
    pub(super) fn is_under_way(&self, slot: Slot) -> bool {
        let track = &self.reservations[slot];
        (self.agents[slot].requesting || !track.steps.is_empty()) && !track.is_immobile()
    }

    /// Whether an agent needs a joint plan.
    pub(super) fn is_stalled(&self, slot: Slot) -> bool {
        self.agents[slot].trip.progress.standstill() >= STALLED
    }

    /// Whether an agent may be stuck beside a stream of others, whose progress keeps it from stalling.
    pub(super) fn is_starving(&self, slot: Slot) -> bool {
        self.agents[slot].trip.progress.delay() >= 4.0 * JAMMED
    }

    /// A jammed agent takes only the steps of its route that are free, and those of a joint plan.
    pub(super) fn is_jammed(&self, slot: Slot) -> bool {
        self.agents[slot].trip.progress.standstill() >= JAMMED
    }
}
