//! An agent with no way through rests as blocked, until something happens that may have opened a way.

use super::agent::{Block, Cause, Order};
use super::jobs::Task;
use super::{Crowd, Slot};
use crate::NavGrid;

impl Crowd {
    /// Makes an agent rest until one of `others` moves or is changed. The first of `others` is reported as the blocker.
    pub(super) fn block(&mut self, slot: Slot, cause: Cause, others: &[Slot]) {
        let (id, by) = (
            self.id(slot),
            self.id(others.first().copied().unwrap_or(slot)),
        );
        self.wait_for(slot, others);
        self.traffic.uncount(self.shape(), slot);
        if self.reservations.is_stacked(slot) && !self.stacked.contains(&id) {
            self.stacked.push(id);
        }
        let agent = &mut self.agents[slot];
        (agent.choices, agent.waiting) = (None, false);
        // A new blocker is reported only when the blocker that was reported before is out of the way.
        let by = agent
            .block
            .map(|old| old.by)
            .filter(|old| others.contains(&old.index()))
            .unwrap_or(by);
        if agent
            .block
            .replace(Block { by, cause })
            .is_none_or(|old| old.by != by)
        {
            self.note_change(slot);
        }
    }

    /// Registers an agent to be woken when one of `others` moves or is changed.
    pub(super) fn wait_for(&mut self, slot: Slot, others: &[Slot]) {
        let id = self.id(slot);
        for &other in others {
            if !self.agents[other].waiters.contains(&id) {
                self.agents[other].waiters.push(id);
            }
        }
    }

    /// Moves blocked agents off the cells that they share. They do not follow their routes, so nothing else would
    /// separate them.
    pub(super) fn spread_blocked(&mut self, grid: &NavGrid) {
        for id in std::mem::take(&mut self.stacked) {
            let is_due = |&slot: &Slot| {
                self.agents[slot].block.is_some()
                    && !self.reservations[slot].is_immobile()
                    && self.reservations.is_stacked(slot)
            };
            let Some(slot) = self.slot(id).filter(is_due) else {
                continue;
            };
            if self.budget > 0
                && self.reservations[slot].steps.is_empty()
                && !self.plans.has_member(slot)
                && self.agents[slot].decided_in != self.round
            {
                self.push(grid, slot);
                let pace = self.pace(slot);
                self.agents[slot].trip.progress.lose(pace);
            }
            if !self.is_jammed(slot) {
                self.stacked.push(id);
            }
        }
    }

    pub(super) fn unblock(&mut self, slot: Slot) {
        if self.agents[slot].block.take().is_some() {
            self.note_change(slot);
            self.enlist(slot);
        }
    }

    /// Makes a blocked agent search for a way again. It stays blocked unless it finds a way. A left-over agent searches
    /// for a place instead.
    pub(super) fn wake(&mut self, slot: Slot) {
        match self.agents[slot].block.map(|block| block.cause) {
            Some(Cause::Obstruction) => self.queue_job(slot, Task::Detour),
            Some(Cause::Jam) => self.queue_job(slot, Task::Joint),
            None => self.seek_place(slot),
        }
    }

    #[inline]
    pub(super) fn wake_waiters(&mut self, slot: Slot) {
        for id in std::mem::take(&mut self.agents[slot].waiters) {
            if let Some(waiter) = self.slot(id) {
                self.wake(waiter);
            }
        }
    }

    /// Wakes every agent after an edit that opened something, as any of them may have a way through.
    pub(super) fn wake_for_opening(&mut self) {
        for slot in 0..self.agents.len() {
            let agent = &mut self.agents[slot];
            (agent.trip.plans, agent.step_ups) = (0, 0);
            if agent.order == Order::Failed && agent.target.is_some() {
                self.queue_job(slot, Task::Route);
            }
            self.wake(slot);
        }
    }
}
