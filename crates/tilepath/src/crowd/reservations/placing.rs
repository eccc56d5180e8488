//! Putting agents on the map where the game says, even if other agents are there.

use super::{Reservation, Reservations};
use crate::NavPos;
use crate::crowd::{CrowdAgent, CrowdStep, Slot, geometry};
use crate::query::MAX_SIZE;

impl Reservations {
    /// Sets an agent's footprint and layers. They may change only while the agent is *lifted*, which means off the map.
    pub fn set_body(&mut self, slot: Slot, settings: &CrowdAgent) {
        let agent = &mut self.tracks[slot];
        (agent.size, agent.layers) = (
            settings.options().size().clamp(1, MAX_SIZE),
            settings.layers(),
        );
        agent.is_wide = settings.is_wide;
    }

    /// Changes the footprint or the layers of an agent that is on the map. It keeps the step that it has begun.
    pub fn change_body(&mut self, slot: Slot, settings: &CrowdAgent) {
        self.revoke(slot, self.begun(slot));
        let agent = &self.tracks[slot];
        let (origin, held) = (agent.origin, agent.held.clone());
        let step = agent
            .steps
            .front()
            .map(|&step| (step, self.motions[slot].progress));
        self.lift(slot);
        self.set_body(slot, settings);
        self.tracks[slot].held = held;
        self.reserve(slot, origin, step);
    }

    /// Whether an agent can hold these cells with no other agent in the way.
    pub fn may_hold(&self, slot: Slot, tiles: &[NavPos]) -> bool {
        let agent = &self.tracks[slot];
        let size = agent.size;
        let cells = || {
            tiles
                .iter()
                .flat_map(|&tile| geometry::footprint(tile, size))
        };
        let standing = [agent.origin, agent.tile(self.begun(slot))];
        let is_free = |cell| {
            let covers = |&tile: &NavPos| geometry::overlap((tile, size), (cell, 1));
            if agent.held.iter().any(covers) {
                return true;
            }
            // Agents that have been granted a cell that this agent stands on, but have not begun to enter it, can wait.
            let can_wait = |found: Reservation| {
                standing.iter().any(covers)
                    && found.steps(&self.tracks[found.slot()]) > self.begun(found.slot())
            };
            self.rivals(slot, cell).all(can_wait) && !self.is_passed_diagonally(slot, cell)
        };
        cells().all(is_free)
    }

    /// Has an agent hold these tiles and no others. It stands on the first.
    pub fn hold(&mut self, slot: Slot, tiles: &[NavPos]) {
        self.lift(slot);
        self.tracks[slot].held = tiles.to_vec();
        self.reserve(slot, tiles[0], None);
        self.clear_way(slot);
    }

    /// The agents that share a layer with this agent, and have reserved a cell within two steps of it. A piled agent
    /// has no neighbours.
    pub fn neighbours(&self, slot: Slot) -> Vec<Slot> {
        if self.tracks[slot].is_piled {
            return Vec::new();
        }
        let (origin, span) = (
            self.tracks[slot].origin,
            -2..self.tracks[slot].size as i32 + 2,
        );
        let offsets = span.clone().flat_map(|r| span.clone().map(move |q| (q, r)));
        let cells = offsets.map(|offset| geometry::shifted(self.shape, origin, offset));
        let mut slots: Vec<_> = cells
            .flat_map(|cell| self.rivals(slot, cell))
            .map(Reservation::slot)
            .collect();
        slots.sort_unstable();
        slots.dedup();
        slots
    }

    /// Takes an agent off the map, with all its reservations.
    pub fn lift(&mut self, slot: Slot) {
        if self.tracks[slot].is_piled {
            return self.unpile(slot);
        }
        let all: Vec<_> = super::all_of(&self.tracks[slot], slot).collect();
        for &(cell, reservation) in &all {
            self.queues.remove(cell, reservation);
        }
        let agent = &mut self.tracks[slot];
        self.granted -= agent.steps.len();
        agent.steps.clear();
        agent.held.clear();
        for (cell, _) in all {
            self.refresh_limits_at(cell, slot);
        }
    }

    /// Reserves the cells of a lifted agent. The agent goes first in the queues of the cells that it is already on.
    pub fn reserve(&mut self, slot: Slot, origin: NavPos, step: Option<(CrowdStep, f32)>) {
        let agent = &mut self.tracks[slot];
        agent.origin = origin;
        agent.steps.extend(step.map(|(step, _)| step));
        agent.head = agent.tile(agent.steps.len());
        (agent.forced, agent.unordered) = (step.is_some(), false);
        self.granted += agent.steps.len();
        self.motions[slot].progress =
            step.map_or(0.0, |(_, progress)| progress.min(1.0_f32.next_down()));
        if self.pile(slot) {
            self.refresh_limit(slot);
        } else {
            self.join_queues(slot);
        }
    }

    pub(super) fn join_queues(&mut self, slot: Slot) {
        let agent = &self.tracks[slot];
        let all: Vec<_> = super::all_of(agent, slot).collect();
        let entering = Reservation::new(slot, agent, 1);
        for &(cell, reservation) in &all {
            if reservation == entering {
                self.queues.push_back(cell, reservation);
            } else {
                self.queues.push_front(cell, reservation);
            }
        }
        for (cell, _) in all {
            self.refresh_limits_at(cell, Slot::MAX);
        }
    }

    /// Takes back the steps that cannot be walked now that an agent has been placed, resized or stopped.
    pub fn make_room_for(&mut self, slot: Slot) {
        if self.tracks[slot].forced || self.tracks[slot].is_immobile() {
            self.revoke(slot, self.begun(slot));
        }
        self.clear_way(slot);
    }

    /// Lets an agent that was placed in mid-step reach a cell centre. Call this after `make_room_for` has run for all
    /// placed agents.
    pub fn settle(&mut self, slot: Slot) {
        let agent = &self.tracks[slot];
        if agent.forced && !agent.unordered && self.is_entering_occupied(slot) {
            // If both ends of the step are taken, the agent goes to the nearer end.
            if self.motions[slot].progress >= 0.5
                && self.occupants_under(slot, agent.origin).next().is_some()
            {
                self.tracks[slot].unordered = true;
            } else {
                self.revoke(slot, 0);
            }
        }
        self.tracks[slot].unordered |= self.waits_for_itself(slot);
        // The map's shape was not known when the agent was placed.
        self.refresh_limit(slot);
    }

    /// Revokes the steps of others into the cells where an agent has been put.
    fn clear_way(&mut self, slot: Slot) {
        let agent = &self.tracks[slot];
        let stays = |own: Reservation| own.is_lasting(agent);
        let cells: Vec<_> = super::all_of(agent, slot)
            .filter(|&(_, own)| agent.forced || stays(own))
            .map(|(cell, own)| (cell, stays(own)))
            .collect();
        let mut losers = Vec::new();
        for (cell, stays) in cells {
            for found in self.rivals(slot, cell) {
                let other = &self.tracks[found.slot()];
                let Some(before) = found.steps(other).checked_sub(1) else {
                    continue;
                };
                // Another agent that has begun to enter a cell that this agent is leaving just follows this agent.
                let follows = before < self.begun(found.slot()) && !stays;
                if !follows && !geometry::overlap((other.tile(before), other.size), (cell, 1)) {
                    losers.push((found.slot(), before));
                }
            }
        }
        // To revoke an agent's first step twice would turn it round twice.
        losers.sort_unstable();
        losers.dedup_by_key(|&mut (other, _)| other);
        let origins: Vec<_> = losers
            .iter()
            .map(|&(other, _)| self.tracks[other].origin)
            .collect();
        for ((other, keep), origin) in losers.into_iter().zip(origins) {
            if self.tracks[other].origin == origin {
                self.revoke(other, keep);
            }
        }
    }

    /// Whether an agent's first step is in a cycle of steps that wait for each other. Only placing an agent can cause
    /// that.
    fn waits_for_itself(&self, slot: Slot) -> bool {
        let (mut open, mut seen) = (vec![slot], rustc_hash::FxHashSet::default());
        while let Some(next) = open.pop() {
            if !self.tracks[next].steps.is_empty() && !self.tracks[next].unordered {
                let ahead = self.earlier_reservations(next, 0).map(Reservation::slot);
                open.extend(ahead.filter(|&other| seen.insert(other)));
            }
        }
        seen.contains(&slot)
    }
}
