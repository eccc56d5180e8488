//! The public calls by which a game walks its agents along their granted steps.

use super::{Crowd, CrowdAgentId};

impl Crowd {
    /// Tells the crowd how many steps an agent takes in each update when nothing delays it. The default is 0.1.
    ///
    /// The crowd uses the speed to estimate how long a wait will be. A negative speed or NaN counts as 0, and the
    /// maximum is 1024.
    ///
    /// Set the speed to 0 if the agent stops in mid-step, or before it has finished its granted steps. The agent then
    /// loses the steps that it has not begun, and other agents go round it.
    pub fn set_speed(&mut self, id: CrowdAgentId, steps_per_update: f32) {
        let Some(slot) = self.slot(id) else { return };
        if self.reservations.set_speed(slot, steps_per_update) {
            self.leave_plan(slot);
            self.wake_waiters(slot);
            self.placed.push(id);
        }
    }

    /// Requests that an agent have `steps` granted steps, counted from its [`position`](Self::position). The maximum is
    /// 1024.
    ///
    /// The request lasts until you replace it, and falls by one with each finished step. An agent may also be granted
    /// steps that it has not requested, to make way for another agent or to return afterwards.
    #[inline]
    pub fn request_steps(&mut self, id: CrowdAgentId, steps: u32) {
        if let Some(slot) = self.slot(id)
            && self.reservations.request(slot, steps)
        {
            self.enlist(slot);
        }
    }

    /// The fraction of its first granted step that an agent has walked: at least 0, and less than 1.
    ///
    /// Returns 0 if the agent has been removed.
    #[inline]
    pub fn progress(&self, id: CrowdAgentId) -> f32 {
        self.slot(id)
            .map_or(0.0, |slot| self.reservations.progress(slot))
    }

    /// How far an agent may currently go, in steps from its [`position`](Self::position).
    ///
    /// The limit is never less than the agent's progress, and is never part of the way through a link. The point on the
    /// map that it marks moves back only when steps are [revoked](super::CrowdChange::revoked) or an agent is placed.
    /// Returns 0 if the agent has been removed.
    #[inline]
    pub fn limit(&self, id: CrowdAgentId) -> f32 {
        self.slot(id)
            .map_or(0.0, |slot| self.reservations.limit(slot))
    }

    /// Reports how far an agent has gone, in steps from its [`position`](Self::position). Returns the number of steps
    /// that the agent has finished by this move.
    ///
    /// `progress` is clamped between the agent's current progress and its limit. Afterwards, the agent's position,
    /// progress and limit count from the end of the last finished step.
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
