//! How far each agent is along its granted steps, and how far it may go.

use super::agent::Slot;
use super::reservations::Reservation;
use super::{Crowd, CrowdAgentId, geometry};

/// The steps for each update of an agent whose speed has not been given.
pub(super) const USUAL_SPEED: f32 = 0.1;
/// The most steps that an agent may have granted.
const MOST_STEPS: u32 = 1024;
/// Keeps rounding from letting an agent finish a step before the one that it trails.
const ALMOST_ONE: f32 = 0.999;
const NOBODY: u32 = u32::MAX;

/// All that the calls of every tick read, kept apart so that they touch little memory.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Motion {
    /// Odd while the slot is in use.
    pub(super) generation: u32,
    /// How much of its first granted step the agent has done.
    pub(super) progress: f32,
    /// The granted steps that wait for nobody.
    clear: u32,
    /// The agent that is leaving the tile of the step after those, if this one may keep pace with it.
    trails: u32,
    /// The steps that it has asked to have granted.
    pub(super) wanted: u32,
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

    pub(super) fn is_in_use(&self) -> bool {
        self.generation % 2 == 1
    }
}

impl Crowd {
    /// Says how many steps an agent takes for each update when nothing holds it up. It is 0.1 until set.
    ///
    /// The crowd tells by it how long a wait will be. An agent that stops in mid-step, or before its granted
    /// steps are done, must be given 0: it then loses the steps that it has not begun, and others go round it.
    pub fn set_speed(&mut self, id: CrowdAgentId, steps_per_update: f32) {
        let Some(slot) = self.slot(id) else { return };
        let speed = if steps_per_update > 0.0 {
            steps_per_update.min(MOST_STEPS as f32)
        } else {
            0.0
        };
        let before = std::mem::replace(&mut self.agents[slot].speed, speed);
        if (before == 0.0) != (speed == 0.0) {
            self.leave_plan(slot);
            self.wake_waiters(slot);
            self.placed.push(id);
        }
    }

    /// Asks that an agent have this many steps granted, counted from its [`position`](Self::position).
    ///
    /// The request stands until it is replaced, and falls by one with each step finished. An agent may be
    /// granted steps that it has not asked for, to make way or to return afterwards.
    #[inline]
    pub fn request_steps(&mut self, id: CrowdAgentId, steps: u32) {
        if let Some(slot) = self.slot(id) {
            let before = std::mem::replace(&mut self.motions[slot].wanted, steps.min(MOST_STEPS));
            if steps > before {
                self.enlist(slot);
            }
        }
    }

    /// How much of its first granted step an agent has done: at least 0, and less than 1.
    #[inline]
    pub fn progress(&self, id: CrowdAgentId) -> f32 {
        self.slot(id)
            .map_or(0.0, |slot| self.motions[slot].progress)
    }

    /// How far an agent may go now, in steps from its [`position`](Self::position).
    ///
    /// It is never less than the agent's progress, and never part of the way through a link. The point that it
    /// stands for moves back only when steps are [revoked](super::CrowdChange::revoked) or an agent is placed.
    #[inline]
    pub fn limit(&self, id: CrowdAgentId) -> f32 {
        self.slot(id).map_or(0.0, |slot| self.limit_of(slot))
    }

    /// Says how far an agent has gone, in steps from its [`position`](Self::position), and returns how many
    /// steps that finishes. Its position, progress and limit then count from the end of the last of them.
    ///
    /// The value is kept between the agent's progress and its limit.
    #[inline]
    pub fn set_progress(&mut self, id: CrowdAgentId, progress: f32) -> u32 {
        let Some(slot) = self.slot(id) else { return 0 };
        let progress = progress
            .max(self.motions[slot].progress)
            .min(self.limit_of(slot));
        let finished = progress as u32;
        self.motions[slot].progress = progress - finished as f32;
        for _ in 0..finished {
            self.finish_step(slot);
        }
        finished
    }

    #[inline]
    fn limit_of(&self, slot: Slot) -> f32 {
        let motion = &self.motions[slot];
        let ahead = self.motions.get(motion.trails as usize);
        let part = ahead.map_or(0.0, |ahead| ahead.progress.min(ALMOST_ONE));
        (motion.clear as f32 + part).max(motion.progress)
    }

    pub(super) fn has_asked_for_step(&self, slot: Slot) -> bool {
        self.agents[slot].steps.len() < self.motions[slot].wanted as usize
    }

    /// Moves an agent to the end of its first granted step, and lets on those who waited for that.
    pub(super) fn finish_step(&mut self, slot: Slot) {
        let agent = &mut self.agents[slot];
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
            self.reservations.remove(cell, left);
            self.refresh_limits_at(cell, slot);
        }
        for cell in geometry::swept(from, step, size).into_iter().flatten() {
            self.reservations.remove(cell, crossed);
            self.refresh_limits_at(cell, slot);
        }
        if self.agents[slot].steps.is_empty() {
            self.motions[slot].trails = NOBODY;
            self.check_arrival(slot);
            self.enlist(slot);
        } else {
            for cell in geometry::footprint(step.to(), size) {
                self.refresh_limits_at(cell, slot);
            }
        }
    }

    /// Works out anew the limits of all but one of the agents that have reserved a cell.
    pub(super) fn refresh_limits_at(&mut self, cell: crate::NavPos, except: Slot) {
        for other in self.reservations.at(cell).map(|found| found.slot()) {
            if other != except {
                let limit = self.find_limit(other, 0);
                (self.motions[other].clear, self.motions[other].trails) = limit;
            }
        }
    }

    pub(super) fn refresh_limit(&mut self, slot: Slot) {
        (self.motions[slot].clear, self.motions[slot].trails) = self.find_limit(slot, 0);
    }

    /// Takes a newly granted step into an agent's limit.
    pub(super) fn extend_limit(&mut self, slot: Slot) {
        let last = self.agents[slot].steps.len() - 1;
        if self.motions[slot].clear as usize == last {
            (self.motions[slot].clear, self.motions[slot].trails) = self.find_limit(slot, last);
        }
    }

    /// The first step from `first` on that waits for another agent, with that agent if it may be trailed.
    fn find_limit(&self, slot: Slot, first: usize) -> (u32, u32) {
        let agent = &self.agents[slot];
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

    /// Whether an agent stays clear of one that is leaving a tile, if it enters no faster than that one leaves.
    fn may_trail(&self, slot: Slot, index: usize, ahead: Reservation) -> bool {
        let (agent, other) = (&self.agents[slot], &self.agents[ahead.slot()]);
        let (from, step) = (agent.tile(index), agent.steps[index]);
        let Some(&leaving) = other.steps.front().filter(|_| ahead.is_origin_of(other)) else {
            return false;
        };
        let inward = geometry::offset(self.shape, from, step.to());
        let outward = geometry::offset(self.shape, other.origin, leaving.to());
        if step.is_link() || leaving.is_link() {
            false
        } else if agent.size == 1 && other.size == 1 {
            // Round a right angle the centres come within √½ of a tile.
            !geometry::is_sharp_turn(self.shape, inward, outward)
        } else {
            inward == outward && (inward.0 == 0 || inward.1 == 0)
        }
    }
}
