//! What other agents add to the cost of a step.

use super::agent::Slot;
use super::reservations::Conflict;
use super::{Crowd, CrowdStep, geometry};
use crate::NavGrid;

// The costs are in steps.
/// Pushing an agent that is leaving anyway.
const HURRYING: f32 = 0.05;
/// Pushing any other.
const PUSHING: f32 = 0.2;
/// Staying in the way of the agent that this one makes way for.
const HINDERING: f32 = 0.6;
/// Each further resting agent that a push must move.
const PACKING: f32 = 0.5;
/// The steps for which an agent expects to be stuck behind a slower one.
const FOLLOWED_STEPS: f32 = 2.0;
/// The steps without progress after which an agent is in a jam, where no tile is quicker than another.
const JAMMED: f32 = 2.0;
/// The steps for which one that returns from a nudge lets others by.
const GIVING_WAY: f32 = 8.0;
/// The most agents of a file that are looked along.
const LONGEST_FILE: usize = 8;
/// The most agents of a pack that are searched for a free tile.
const LARGEST_PACK: usize = 24;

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
        let mut friction = self.expected_wait(slot, step);
        if let Some(Conflict::Agent(other)) = conflict {
            friction += if self.is_walking_away(slot, other) {
                HURRYING
            } else {
                PUSHING
            };
        }
        if let Some(passer) = passer.map(|passer| &self.agents[passer]) {
            let hinders = |tile| geometry::overlap((tile, passer.size), (step.to(), agent.size));
            if passer.ahead().take(2 + passer.size as usize).any(hinders) {
                friction += HINDERING;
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
        if self.lockstep || self.agents[slot].delays.stall > JAMMED {
            return 0.0;
        }
        let agent = &self.agents[slot];
        let own = (agent.steps.len() + 1) as f32 - self.motions[slot].progress;
        let waits = self.rivals(slot, step.to()).map(|found| {
            let other = &self.agents[found.slot()];
            let theirs = (found.steps(other) + 1) as f32 - self.motions[found.slot()].progress;
            let ratio = agent.speed / other.speed.max(f32::MIN_POSITIVE);
            let wait = theirs * ratio - own;
            // Behind a slower one that goes the same way, the wait comes again with every step.
            let leads = wait > 0.0
                && !other.is_resting()
                && agent
                    .ahead()
                    .take(4)
                    .any(|tile| Some(tile) == other.ahead().next());
            wait + if leads {
                (ratio - 1.0).max(0.0) * FOLLOWED_STEPS
            } else {
                0.0
            }
        });
        waits.fold(0.0, f32::max).min(64.0)
    }

    /// Whether a step is a diagonal among other agents. It takes longer than a straight one and keeps more
    /// tiles from them, which in a crowd costs all more than it saves.
    pub(super) fn is_contended_diagonal(&self, slot: Slot, step: CrowdStep) -> bool {
        let head = self.agents[slot].head;
        let Some(corners) = geometry::corners(self.shape, head, step) else {
            return false;
        };
        let is_busy = |cell| {
            self.rivals(slot, cell)
                .any(|found| !self.agents[found.slot()].is_resting())
        };
        let beside = |offset| geometry::shifted(self.shape, step.to(), offset);
        self.occupants(slot, step.to()).next().is_some()
            || corners.into_iter().chain([step.to()]).any(is_busy)
            || (self.agents[slot].contested > 0
                && geometry::DIRECTIONS.map(beside).into_iter().any(is_busy))
    }

    /// Whether another agent is at the back of a file whose front is on the move, so that it need not be pushed.
    pub(super) fn will_make_way(&self, slot: Slot, other: Slot) -> bool {
        let mut last = other;
        for _ in 0..LONGEST_FILE {
            let agent = &self.agents[last];
            let Some(next) = agent.next().filter(|_| !agent.is_resting()) else {
                return false;
            };
            match self.occupants_under(last, next.to()).next() {
                Some(ahead) if ahead == slot => return false,
                Some(ahead) if agent.steps.is_empty() && !self.may_trade(last, ahead) => {
                    last = ahead
                }
                _ => return true,
            }
        }
        false
    }

    /// What a step costs for the resting agents that it would move, beyond the first. It turns a push towards
    /// the nearest free tile.
    pub(super) fn packing(&mut self, grid: &NavGrid, slot: Slot, step: CrowdStep) -> f32 {
        let first = self.occupants_under(slot, step.to()).next();
        let Some(first) = first.filter(|&other| self.agents[other].is_resting()) else {
            return 0.0;
        };
        // A breadth-first search over agents, each with the cost of pushing as far as it.
        let mut pack = vec![(first, 0.0)];
        let mut searched = 0;
        while let Some(&(member, cost)) = pack.get(searched).filter(|_| searched < LARGEST_PACK) {
            searched += 1;
            self.budget -= 1;
            let (profile, head) = (self.agents[member].profile, self.agents[member].head);
            for exit in self.graph.exits(grid, profile, head) {
                let Some(other) = self.occupants_under(member, exit.to()).next() else {
                    return cost;
                };
                if other != slot && pack.iter().all(|&(seen, _)| seen != other) {
                    pack.push((other, cost + PACKING));
                }
            }
        }
        4.0 * PACKING
    }

    /// Whether another agent has a next step, and not one towards this agent.
    pub(super) fn is_walking_away(&self, slot: Slot, other: Slot) -> bool {
        let (agent, other) = (&self.agents[slot], &self.agents[other]);
        let towards = |tile| geometry::overlap((tile, other.size), (agent.head, agent.size));
        !other.is_resting() && other.ahead().next().is_some_and(|tile| !towards(tile))
    }

    /// Whether another agent's route runs on along this one's.
    pub(super) fn goes_same_way(&self, slot: Slot, other: Slot) -> bool {
        let (agent, found) = (&self.agents[slot], &self.agents[other]);
        let shared = |tile| agent.ahead().skip(1).take(5).any(|own| own == tile);
        self.is_walking_away(slot, other)
            && found.ahead().take(4).filter(|&tile| shared(tile)).count() >= 2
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
        if agent.delays.stall > GIVING_WAY + agent.delays.patience || self.is_stacked(slot) {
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
