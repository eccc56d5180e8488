//! How far each agent is along its granted steps, and how far it may go.

use super::{Reservation, Reservations};
use crate::crowd::{Slot, geometry};

/// The most steps that an agent may have granted.
const MOST_STEPS: u32 = 1024;
/// Stops a rounding error from letting an agent finish its step before the agent that it trails.
const ALMOST_ONE: f32 = 0.999;
const NOBODY: u32 = u32::MAX;

/// The fields that the per-tick calls read. They are stored separately, so that those calls touch little memory.
#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(
    feature = "unstable_serde",
    derive(serde::Serialize, serde::Deserialize)
)]
pub(super) struct Motion {
    /// Odd while the slot is in use.
    pub(super) generation: u32,
    /// How much of its first granted step the agent has done.
    pub(super) progress: f32,
    /// The number of granted steps that wait for no other agent.
    clear: u32,
    /// The agent that is leaving the cell of the first step after the `clear` steps, if this agent may keep pace with
    /// it.
    trails: u32,
    /// The number of granted steps that the agent has requested.
    wanted: u32,
}

impl Motion {
    /// Takes the slot into use, or out of it.
    pub(super) fn renew(&mut self) {
        *self = Self {
            generation: self.generation.wrapping_add(1),
            trails: NOBODY,
            ..Self::default()
        };
    }
}

impl Reservations {
    /// Sets an agent's speed in steps per update. Returns whether that has stopped the agent or started it again.
    pub fn set_speed(&mut self, slot: Slot, speed: f32) -> bool {
        let speed = if speed > 0.0 {
            speed.min(MOST_STEPS as f32)
        } else {
            0.0
        };
        (std::mem::replace(&mut self.tracks[slot].speed, speed) == 0.0) != (speed == 0.0)
    }

    /// Notes how many steps an agent wants to have granted, and says whether that is more than before.
    #[inline]
    pub fn request(&mut self, slot: Slot, steps: u32) -> bool {
        steps > std::mem::replace(&mut self.motions[slot].wanted, steps.min(MOST_STEPS))
    }

    pub fn requested(&self, slot: Slot) -> usize {
        self.motions[slot].wanted as usize
    }

    #[inline]
    pub fn progress(&self, slot: Slot) -> f32 {
        self.motions[slot].progress
    }

    /// Moves an agent on, as far as its limit allows, and returns how many steps that finishes.
    #[inline]
    pub fn set_progress(&mut self, slot: Slot, progress: f32) -> u32 {
        let progress = progress
            .max(self.motions[slot].progress)
            .min(self.limit(slot));
        let finished = progress as u32;
        self.motions[slot].progress = progress - finished as f32;
        for _ in 0..finished {
            self.finish_step(slot);
        }
        finished
    }

    /// Moves an agent to its head immediately, without waiting for other agents.
    pub fn finish_steps(&mut self, slot: Slot) {
        self.motions[slot].progress = 0.0;
        while !self.tracks[slot].steps.is_empty() {
            self.finish_step(slot);
        }
    }

    #[inline]
    pub fn limit(&self, slot: Slot) -> f32 {
        let motion = &self.motions[slot];
        let ahead = self.motions.get(motion.trails as usize);
        let part = ahead.map_or(0.0, |ahead| ahead.progress.min(ALMOST_ONE));
        (motion.clear as f32 + part).max(motion.progress)
    }

    /// Moves an agent to the end of its first granted step, and allows the agents that waited for that to continue.
    fn finish_step(&mut self, slot: Slot) {
        let agent = &mut self.tracks[slot];
        let Some(step) = agent.steps.pop_front() else {
            return;
        };
        let (from, number, size) = (agent.origin, agent.origin_number, agent.size);
        let left = Reservation::new(slot, agent, 0);
        (agent.origin, agent.origin_number) = (step.to(), number.wrapping_add(1));
        (agent.forced, agent.unordered) = (false, false);
        let crossed = Reservation::new(slot, agent, 0).swept();
        let motion = &mut self.motions[slot];
        motion.clear = motion.clear.saturating_sub(1);
        motion.wanted = motion.wanted.saturating_sub(1);
        self.granted -= 1;

        for cell in geometry::footprint(from, size) {
            self.queues.remove(cell, left);
            self.refresh_limits_at(cell, slot);
        }
        for cell in geometry::swept(from, step, size).into_iter().flatten() {
            self.queues.remove(cell, crossed);
            self.refresh_limits_at(cell, slot);
        }
        if self.tracks[slot].steps.is_empty() {
            self.motions[slot].trails = NOBODY;
        } else {
            for cell in geometry::footprint(step.to(), size) {
                self.refresh_limits_at(cell, slot);
            }
        }
    }

    /// Recomputes the limits of the agents that have reserved a cell, other than `except`.
    pub(super) fn refresh_limits_at(&mut self, cell: crate::NavPos, except: Slot) {
        for other in self.queues.at(cell).map(|found| found.slot()) {
            if other != except {
                let limit = self.find_limit(other, 0);
                (self.motions[other].clear, self.motions[other].trails) = limit;
            }
        }
    }

    pub(super) fn refresh_limit(&mut self, slot: Slot) {
        (self.motions[slot].clear, self.motions[slot].trails) = self.find_limit(slot, 0);
    }

    /// Extends an agent's limit to include a newly granted step.
    pub(super) fn extend_limit(&mut self, slot: Slot) {
        let last = self.tracks[slot].steps.len() - 1;
        if self.motions[slot].clear as usize == last {
            (self.motions[slot].clear, self.motions[slot].trails) = self.find_limit(slot, last);
        }
    }

    /// The first step from `first` on that waits for another agent, with that agent if it may be trailed.
    fn find_limit(&self, slot: Slot, first: usize) -> (u32, u32) {
        let agent = &self.tracks[slot];
        for index in first.max(agent.unordered.into())..agent.steps.len() {
            let mut earlier = self.earlier_reservations(slot, index);
            if let Some(ahead) = earlier.next() {
                let alone = earlier.all(|other| other == ahead);
                let trails = alone && self.may_trail(slot, index, ahead);
                return (
                    index as u32,
                    if trails { ahead.slot() as u32 } else { NOBODY },
                );
            }
        }
        (agent.steps.len() as u32, NOBODY)
    }

    /// Whether an agent stays clear of the agent that is leaving a cell, if it enters no faster than that agent leaves.
    fn may_trail(&self, slot: Slot, index: usize, ahead: Reservation) -> bool {
        let (agent, other) = (&self.tracks[slot], &self.tracks[ahead.slot()]);
        let (from, step) = (agent.tile(index), agent.steps[index]);
        let Some(&leaving) = other.steps.front().filter(|_| ahead.is_origin_of(other)) else {
            return false;
        };
        let inward = geometry::offset(self.shape, from, step.to());
        let outward = geometry::offset(self.shape, other.origin, leaving.to());
        if step.is_link() || leaving.is_link() {
            false
        } else if [agent, other]
            .iter()
            .all(|own| own.size == 1 && !own.is_wide)
        {
            // Round a right angle the centres come within √½ of a tile.
            !geometry::is_sharp_turn(self.shape, inward, outward)
        } else {
            inward == outward && (inward.0 == 0 || inward.1 == 0)
        }
    }
}
