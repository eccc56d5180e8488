//! The public calls by which a game walks its agents along their granted steps.

use super::{Crowd, CrowdAgentId};

impl Crowd {
    /// Says how many steps an agent takes for each update when nothing holds it up. It is 0.1 until set.
    ///
    /// The crowd tells by it how long a wait will be. An agent that stops in mid-step, or before its granted
    /// steps are done, must be given 0: it then loses the steps that it has not begun, and others go round it.
    pub fn set_speed(&mut self, id: CrowdAgentId, steps_per_update: f32) {
        let Some(slot) = self.slot(id) else { return };
        if self.reservations.set_speed(slot, steps_per_update) {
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
        if let Some(slot) = self.slot(id)
            && self.reservations.request(slot, steps)
        {
            self.enlist(slot);
        }
    }

    /// How much of its first granted step an agent has done: at least 0, and less than 1.
    #[inline]
    pub fn progress(&self, id: CrowdAgentId) -> f32 {
        self.slot(id)
            .map_or(0.0, |slot| self.reservations.progress(slot))
    }

    /// How far an agent may go now, in steps from its [`position`](Self::position).
    ///
    /// It is never less than the agent's progress, and never part of the way through a link. The point that it
    /// stands for moves back only when steps are [revoked](super::CrowdChange::revoked) or an agent is placed.
    #[inline]
    pub fn limit(&self, id: CrowdAgentId) -> f32 {
        self.slot(id)
            .map_or(0.0, |slot| self.reservations.limit(slot))
    }

    /// Says how far an agent has gone, in steps from its [`position`](Self::position), and returns how many
    /// steps that finishes. Its position, progress and limit then count from the end of the last of them.
    ///
    /// The value is kept between the agent's progress and its limit.
    #[inline]
    pub fn set_progress(&mut self, id: CrowdAgentId, progress: f32) -> u32 {
        let Some(slot) = self.slot(id) else { return 0 };
        let finished = self.reservations.set_progress(slot, progress);
        if finished > 0 {
            self.check_arrival(slot);
            self.enlist(slot);
        }
        finished
    }
}
