//! Taking turns at doors and corridors that are one agent wide.
//!
//! With rank alone, the flow through a passage would reverse with nearly every agent, and drive the agents inside back
//! out. So an agent waits clear of the entrance while another agent is coming through.

use super::detour::{HORIZON, LONGEST_WAIT};
use super::{Crowd, Slot};
use crate::NavGrid;

/// Within `QUEUE_STEPS` steps of a passage, an agent queues and does not push. That more than halves the time in a
/// tunnel of 10. Within `MOUTH_STEPS` steps, the agent stops even if its next cell is free, to keep the entrance clear.
/// That takes a quarter off the time.
const QUEUE_STEPS: usize = 6;
const MOUTH_STEPS: usize = 2;

impl Crowd {
    /// Whether an agent waits its turn for a passage ahead. `is_crowded` says that its next tile is taken.
    pub(super) fn waits_for_passage(
        &mut self,
        grid: &NavGrid,
        slot: Slot,
        is_crowded: bool,
    ) -> bool {
        let (agent, head) = (&self.agents[slot], self.head(slot));
        let is_narrow = |tile| self.graph.is_narrow(grid, agent.profile, tile);
        let reach = if is_crowded { QUEUE_STEPS } else { MOUTH_STEPS };
        // An endless stream must not starve the agent. If the agent pushed in any sooner, it would drive a whole line
        // of agents back through a long tunnel.
        let may_wait = !agent.precedence.holds_ground && !self.is_starving(slot);
        // An agent does not wait inside one passage for the next, as it would block the first.
        let Some(first) = agent
            .route
            .tiles()
            .take(reach)
            .position(is_narrow)
            .filter(|_| may_wait && !is_narrow(head))
        else {
            return false;
        };
        let length = agent
            .route
            .tiles()
            .skip(first)
            .take(HORIZON / 8)
            .take_while(|&tile| is_narrow(tile))
            .count();
        let before = [head].into_iter().chain(agent.route.tiles());
        let oncoming = before
            .zip(agent.route.tiles())
            .skip(first)
            .take(length + usize::from(first > 0))
            .find_map(|(before, tile)| {
                self.reservations.occupants(slot, tile).find(|&other| {
                    let found = &self.agents[other];
                    found.route.next().is_some_and(|next| next.to() == before)
                        && !found.is_resting()
                        && found.trip.progress.standstill() < LONGEST_WAIT
                        && (found.is_travelling() || !agent.is_travelling())
                        && found.precedence.priority >= agent.precedence.priority
                        && found.leader != Some(self.id(slot))
                })
            });
        self.budget -= 1 + length as i64 / 2;
        if let Some(other) = oncoming
            .filter(|&other| self.is_under_way(other) && self.reservations[slot].steps.is_empty())
        {
            let theirs = self.agents[other].trip.progress;
            self.agents[slot].trip.progress.share(&theirs);
        }
        oncoming.is_some()
    }
}
