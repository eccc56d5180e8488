//! Taking turns at doors and corridors that are one agent wide.
//!
//! Priority alone reverses the flow through a passage with nearly every agent, and drives those in it back out.
//! So those in a passage have the right of way, and others wait clear of its mouth until it is empty. One that
//! has waited long asks for its turn, which stops more from entering at the far end.

use rustc_hash::FxHashMap;

use super::agent::Slot;
use super::{Crowd, CrowdAgentId};
use crate::{NavGrid, NavPos};

/// The steps after a passage for which an agent keeps the right of way, to get through those who wait.
const CLEARING_STEPS: u8 = 2;
/// How far from a passage an agent queues for it, and does not push.
const QUEUE_STEPS: usize = 6;
/// How far from a passage it stops although its next tile is free, so as to leave the mouth clear.
const MOUTH_STEPS: usize = 2;
/// The steps without progress after which an agent in a passage is no longer waited for.
const STUCK: f32 = 4.0;
/// The most of a passage that is looked along.
const LONGEST: usize = 32;
/// The steps of waiting after which an agent asks for its turn.
const TURN_AFTER: f32 = 24.0;
/// The steps for which that request stands unless it is renewed.
const REQUEST_LIFETIME: f32 = 3.0;
/// The steps without progress after which an agent stops taking turns, and goes by its age alone.
pub(super) const URGENT_AFTER: f32 = 128.0;

/// For the tile at one end of a passage, the agent that waits at the other, with the update in which it asked.
#[derive(Clone, Debug, Default)]
pub(super) struct TurnRequests(FxHashMap<NavPos, (CrowdAgentId, u64)>);

impl Crowd {
    fn is_narrow(&self, grid: &NavGrid, slot: Slot, tile: NavPos) -> bool {
        self.graph.is_narrow(grid, self.agents[slot].profile, tile)
    }

    /// Updates an agent's right of way for the step that it has just been granted.
    pub(super) fn note_passage(&mut self, grid: &NavGrid, slot: Slot, onward: bool) {
        let agent = &self.agents[slot];
        let narrow = onward && agent.is_travelling() && self.is_narrow(grid, slot, agent.head);
        let agent = &mut self.agents[slot];
        agent.right_of_way = match (narrow, onward) {
            (true, _) => CLEARING_STEPS,
            (false, true) => agent.right_of_way.saturating_sub(1),
            (false, false) => 0,
        };
        if onward && !narrow && agent.delays.stall == 0.0 {
            agent.urgency = agent.urgency.saturating_sub(1);
        }
    }

    /// Whether an agent must wait its turn for a passage ahead. `crowded` says that its next tile is taken.
    pub(super) fn must_queue(&mut self, grid: &NavGrid, slot: Slot, crowded: bool) -> bool {
        let agent = &self.agents[slot];
        if agent.urgency > 0 || agent.detached || agent.precedence.holds_ground {
            return false;
        }
        let reach = if crowded { QUEUE_STEPS } else { MOUTH_STEPS };
        let Some(first) = agent
            .ahead()
            .take(reach)
            .position(|tile| self.is_narrow(grid, slot, tile))
        else {
            return false;
        };
        // To stop in one passage for the next would only block it.
        if self.is_narrow(grid, slot, agent.head) || (first > 0 && agent.right_of_way > 1) {
            return false;
        }
        let length = agent
            .ahead()
            .skip(first)
            .take(LONGEST)
            .take_while(|&tile| self.is_narrow(grid, slot, tile))
            .count();
        let tile = |steps: usize| {
            steps.checked_sub(1).map_or(agent.head, |steps| {
                agent.route[agent.route.len() - 1 - steps].to()
            })
        };
        // One on the far mouth is nearer than this agent, unless this one is on the near mouth.
        let last = (first + length + usize::from(first > 0)).min(agent.route.len());
        let has_way = |other: Slot| {
            self.agents[other].priority >= agent.priority
                && self.agents[other].leader != Some(self.id(slot))
        };
        let oncoming = (first + 1..=last).any(|steps| {
            self.occupants(slot, tile(steps)).any(|other| {
                let found = &self.agents[other];
                found.ahead().next() == Some(tile(steps - 1))
                    && !found.is_resting()
                    && found.is_travelling()
                    && has_way(other)
                    && found.delays.stall < STUCK
                    && (steps <= first + length || !found.is_queueing(self.clock))
            })
        });
        let standing = |&&(id, asked): &&(CrowdAgentId, u64)| {
            self.slot(id).is_some_and(|other| {
                other != slot
                    && self.steps_since(other, asked) < REQUEST_LIFETIME
                    && self.agents[other].precedence.layers & agent.precedence.layers != 0
            })
        };
        let asker = self
            .turn_requests
            .0
            .get(&tile(first))
            .filter(standing)
            .map(|&(id, _)| id.index());
        let yields = asker.is_some_and(|other| {
            has_way(other)
                && (self.agents[other].delays.stall > agent.delays.stall
                    || agent.delays.stall < TURN_AFTER)
        });
        let far_mouth = tile((first + length + 1).min(agent.route.len()));
        self.budget -= 1 + length as i64 / 2;
        if oncoming && !yields && agent.delays.stall >= TURN_AFTER {
            if self.turn_requests.0.len() > 2 * self.agents.len() {
                self.turn_requests.0.clear();
            }
            self.turn_requests
                .0
                .insert(far_mouth, (self.id(slot), self.clock));
        }
        if oncoming || yields {
            self.agents[slot].queued_at = self.clock;
        }
        oncoming || yields
    }
}
