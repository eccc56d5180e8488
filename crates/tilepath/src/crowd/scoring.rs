//! What other agents add to the cost of a step.

use super::agent::Slot;
use super::reservations::Conflict;
use super::{Crowd, CrowdStep, geometry};

impl Crowd {
    /// The steps that others are likely to cost an agent, or it them, if it takes this step.
    /// `passer` is the agent that it is making way for.
    pub(super) fn friction(
        &self,
        slot: Slot,
        step: CrowdStep,
        conflict: Option<Conflict>,
        passer: Option<Slot>,
    ) -> f32 {
        let agent = &self.agents[slot];
        let mut friction = self.expected_wait(slot, step) * 1.0;
        if let Some(Conflict::Agent(other)) = conflict {
            friction += if self.is_walking_away(slot, other) {
                0.05
            } else {
                0.2
            };
        }
        if let Some(passer) = passer.map(|passer| &self.agents[passer]) {
            let hinders = |tile| geometry::overlap((tile, passer.size), (step.to(), agent.size));
            if passer.ahead().take(2 + passer.size as usize).any(hinders) {
                friction += 0.6;
            }
        }
        // Equal choices must not fall the same way every time, or two agents could mirror each other for ever.
        let tile = step.to();
        let seed = [self.clock, slot as u64, tile.x as u64, tile.y as u64];
        let noise = seed.iter().fold(0_u64, |hash, part| {
            (hash.rotate_left(23) ^ part).wrapping_mul(0x9e37_79b9_7f4a_7c15)
        });
        if agent.next() != Some(step) {
            friction += 0.01 + (noise >> 56) as f32 / 256.0 * 0.03;
        }
        friction
    }

    /// For how many of its own steps an agent would be held up by those who are to leave a tile before it.
    pub(super) fn expected_wait(&self, slot: Slot, step: CrowdStep) -> f32 {
        if self.lockstep {
            return 0.0;
        }
        let agent = &self.agents[slot];
        let own = (agent.steps.len() + 1) as f32 - self.motions[slot].progress;
        let waits = self.rivals(slot, step.to()).map(|found| {
            let other = &self.agents[found.slot()];
            let theirs = (found.steps(other) + 1) as f32 - self.motions[found.slot()].progress;
            theirs * agent.speed / other.speed.max(f32::MIN_POSITIVE) - own
        });
        waits.fold(0.0, f32::max).min(64.0)
    }

    /// Whether another agent has a next step, and not one towards this agent.
    pub(super) fn is_walking_away(&self, slot: Slot, other: Slot) -> bool {
        let (agent, other) = (&self.agents[slot], &self.agents[other]);
        let towards = |tile| geometry::overlap((tile, other.size), (agent.head, agent.size));
        !other.is_resting() && other.ahead().next().is_some_and(|tile| !towards(tile))
    }

    /// Whether another agent, which cannot be pushed, is on the move and will soon leave its head by itself.
    pub(super) fn is_passing(&self, slot: Slot, other: Slot) -> bool {
        !self.lockstep
            && !self.agents[other].steps.is_empty()
            && !self.may_push(slot, slot, other)
            && self.is_walking_away(slot, other)
    }

    /// Whether an agent that returns from a nudge would step in front of one that would only nudge it again.
    pub(super) fn is_in_anothers_way(&self, slot: Slot, step: CrowdStep) -> bool {
        let agent = &self.agents[slot];
        if 1.0 == 0.0 || agent.delays.stall > 8.0 + agent.delays.patience || self.is_stacked(slot) {
            return false;
        }
        let is_coming = |other: Slot| {
            let other = &self.agents[other];
            let hinders = |tile| geometry::overlap((tile, other.size), (step.to(), agent.size));
            other.is_travelling()
                && !other.is_resting()
                && other.ahead().take(2).any(hinders)
                && !other.ahead().take(3).any(|tile| tile == agent.head)
        };
        let around =
            geometry::DIRECTIONS.map(|offset| geometry::shifted(self.shape, step.to(), offset));
        around
            .into_iter()
            .any(|cell| self.occupants(slot, cell).any(is_coming))
    }
}
