//! Putting agents where the game says, and changing their settings.

use super::agent::Slot;
use super::reservations::{self, Reservation};
use super::{Crowd, CrowdAgent, CrowdAgentId, CrowdStep, geometry};
use crate::{NavGrid, NavPos};

/// The largest footprint that a search accepts.
const LARGEST: u32 = 16;

impl Crowd {
    /// Changes an agent's settings. It keeps its route, and those granted steps that it may still take.
    pub fn set_agent(&mut self, id: CrowdAgentId, settings: CrowdAgent) {
        let Some(slot) = self
            .slot(id)
            .filter(|&slot| self.settings[slot] != settings)
        else {
            return;
        };
        self.leave_plan(slot);
        self.wake_waiters(slot);
        self.wake(slot);
        let old = &self.settings[slot];
        let rules_changed = old.options() != settings.options();
        let cells_changed =
            old.options().size() != settings.options().size() || old.layers() != settings.layers();
        let old_profile = self.agents[slot].profile;
        if cells_changed {
            self.revoke(slot, self.begun(slot));
            self.release_claim(slot);
            let agent = &self.agents[slot];
            let (origin, held) = (agent.origin, agent.held.clone());
            let step = agent
                .steps
                .front()
                .map(|&step| (step, self.motions[slot].progress));
            self.lift(slot);
            self.adopt_settings(slot, settings);
            self.agents[slot].held = held;
            self.put(slot, origin, step);
        } else {
            self.adopt_settings(slot, settings);
        }
        self.graph.remove_profile(old_profile);
        if rules_changed {
            self.goals.forget_surroundings();
            self.agents[slot].checked = self.edits.wrapping_sub(1);
            self.agents[slot].choices = None;
            self.jobs.recheck.push(id);
        }
        self.enlist(slot);
    }

    /// Puts an agent on the centre of a tile, with no granted steps. Those put on one tile spread out.
    ///
    /// An agent that was [sent](Self::send) somewhere sets out again. Any other is left idle.
    pub fn place(&mut self, id: CrowdAgentId, tile: NavPos) {
        self.place_between(id, tile, tile, 0.0);
    }

    /// Like [`place`](Self::place), but part of the way through a step on foot between two neighbours.
    ///
    /// To rebuild a saved crowd, place all of its agents, in any order, before the next update.
    pub fn place_between(&mut self, id: CrowdAgentId, from: NavPos, to: NavPos, progress: f32) {
        let Some(slot) = self.slot(id) else { return };
        let target = self.agents[slot].target;
        self.drop_order(slot);
        self.lift(slot);
        // A staggered diagonal spans two rows.
        let near = from != to
            && from.floor == to.floor
            && from.x.abs_diff(to.x) <= 1
            && from.y.abs_diff(to.y) <= 2;
        if near && progress > 0.0 && progress < 1.0 {
            self.put(slot, from, Some((CrowdStep::new(to, false), progress)));
        } else {
            self.put(slot, if progress >= 1.0 { to } else { from }, None);
        }
        self.agents[slot].goal = self.agents[slot].head;
        self.note_change(slot);
        if let Some(target) = target {
            self.send(id, target);
        }
    }

    /// Holds these tiles, and no others, for an agent that the game steers between their centres.
    /// Returns false, and changes nothing, if there are none or another agent is in the way.
    ///
    /// The agent loses its route and granted steps, and its position is the first of the tiles. Others keep
    /// off them and off the diagonals past their corners, until it is [placed](Self::place) again.
    pub fn hold(&mut self, id: CrowdAgentId, tiles: &[NavPos]) -> bool {
        let (Some(slot), Some(&first)) = (self.slot(id), tiles.first()) else {
            return false;
        };
        let agent = &self.agents[slot];
        if agent.held == tiles {
            return true;
        }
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
            // Those who have only been promised a cell that it stands on can wait.
            let can_wait = |found: Reservation| {
                standing.iter().any(covers)
                    && found.steps(&self.agents[found.slot()]) > self.begun(found.slot())
            };
            self.rivals(slot, cell).all(can_wait) && !self.is_passed_diagonally(slot, cell)
        };
        if !cells().all(is_free) {
            return false;
        }
        self.drop_order(slot);
        self.lift(slot);
        self.agents[slot].held = tiles.to_vec();
        self.reserve(slot, first, None);
        self.agents[slot].goal = first;
        self.clear_way(slot);
        self.note_change(slot);
        true
    }

    /// The agents that share a layer with this one, and have reserved a cell within two steps of it.
    #[doc(hidden)]
    pub fn neighbours(&self, id: CrowdAgentId) -> Vec<CrowdAgentId> {
        let Some(slot) = self.slot(id) else {
            return Vec::new();
        };
        let (origin, span) = (
            self.agents[slot].origin,
            -2..self.agents[slot].size as i32 + 2,
        );
        let offsets = span.clone().flat_map(|r| span.clone().map(move |q| (q, r)));
        let cells = offsets.map(|offset| geometry::shifted(self.shape, origin, offset));
        let mut slots: Vec<_> = cells
            .flat_map(|cell| self.rivals(slot, cell))
            .map(Reservation::slot)
            .collect();
        slots.sort_unstable();
        slots.dedup();
        slots.into_iter().map(|slot| self.id(slot)).collect()
    }

    pub(super) fn adopt_settings(&mut self, slot: Slot, settings: CrowdAgent) {
        let agent = &mut self.agents[slot];
        agent.profile = self.graph.add_profile(settings.options());
        agent.size = settings.options().size().clamp(1, LARGEST);
        (agent.precedence, agent.priority) = (settings.precedence, settings.priority());
        self.settings[slot] = settings;
    }

    /// Takes an agent off the map, with all its reservations.
    pub(super) fn lift(&mut self, slot: Slot) {
        let all: Vec<_> = reservations::all_of(&self.agents[slot], slot).collect();
        for &(cell, reservation) in &all {
            self.reservations.remove(cell, reservation);
        }
        let agent = &mut self.agents[slot];
        self.granted -= agent.steps.len();
        agent.steps.clear();
        agent.held.clear();
        for (cell, _) in all {
            self.refresh_limits_at(cell, slot);
        }
    }

    /// Puts a lifted agent on the map. Conflicts wait for the next update, as the others may yet be placed too.
    pub(super) fn put(&mut self, slot: Slot, origin: NavPos, step: Option<(CrowdStep, f32)>) {
        self.reserve(slot, origin, step);
        self.placed.push(self.id(slot));
    }

    /// Reserves the cells of a lifted agent. It is first in the queue for those that it is on already.
    pub(super) fn reserve(&mut self, slot: Slot, origin: NavPos, step: Option<(CrowdStep, f32)>) {
        let agent = &mut self.agents[slot];
        (agent.origin, agent.placed_at) = (origin, self.clock);
        agent.steps.extend(step.map(|(step, _)| step));
        agent.head = agent.tile(agent.steps.len());
        (agent.forced, agent.unordered, agent.choices) = (step.is_some(), false, None);
        self.granted += agent.steps.len();
        self.motions[slot].progress =
            step.map_or(0.0, |(_, progress)| progress.min(1.0_f32.next_down()));
        let all: Vec<_> = reservations::all_of(agent, slot).collect();
        let entering = Reservation::new(slot, agent, 1);
        for &(cell, reservation) in &all {
            if reservation == entering {
                self.reservations.push_back(cell, reservation);
            } else {
                self.reservations.push_front(cell, reservation);
            }
        }
        for (cell, _) in all {
            self.refresh_limits_at(cell, Slot::MAX);
        }
    }

    /// Resolves the conflicts of the agents that have been placed, resized or stopped.
    pub(super) fn settle_placed(&mut self, grid: &NavGrid) {
        let placed = std::mem::take(&mut self.placed);
        let slots: Vec<_> = placed.into_iter().filter_map(|id| self.slot(id)).collect();
        for &slot in &slots {
            if self.agents[slot].forced || self.agents[slot].is_immobile() {
                self.revoke(slot, self.begun(slot));
            }
            self.clear_way(slot);
            self.revoke_if_closed(grid, slot);
        }
        for &slot in &slots {
            if self.agents[slot].forced
                && !self.agents[slot].unordered
                && self.is_entering_occupied(slot)
            {
                // If both ends of its step are taken, it makes for the nearer.
                let is_nearer = self.motions[slot].progress >= 0.5;
                if is_nearer
                    && self
                        .occupants_under(slot, self.agents[slot].origin)
                        .next()
                        .is_some()
                {
                    self.agents[slot].unordered = true;
                } else {
                    self.revoke(slot, 0);
                }
            }
            if self.waits_for_itself(slot) {
                self.agents[slot].unordered = true;
            }
            // The map's shape was not known when it was placed.
            self.refresh_limit(slot);
            self.claim_goal(slot);
            self.check_arrival(slot);
            self.enlist(slot);
        }
    }

    /// Revokes the steps of others into the cells where an agent has been put.
    fn clear_way(&mut self, slot: Slot) {
        let agent = &self.agents[slot];
        let stays = |own: Reservation| own.is_lasting(agent);
        let cells: Vec<_> = reservations::all_of(agent, slot)
            .filter(|&(_, own)| agent.forced || stays(own))
            .map(|(cell, own)| (cell, stays(own)))
            .collect();
        let mut losers = Vec::new();
        for (cell, stays) in cells {
            for found in self.rivals(slot, cell) {
                let other = &self.agents[found.slot()];
                let Some(before) = found.steps(other).checked_sub(1) else {
                    continue;
                };
                // One that has begun to enter a cell that this agent is leaving just follows it.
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
            .map(|&(other, _)| self.agents[other].origin)
            .collect();
        for ((other, keep), origin) in losers.into_iter().zip(origins) {
            if self.agents[other].origin == origin {
                self.revoke(other, keep);
            }
        }
    }

    /// Whether an agent's first step waits, through others, for itself. Only placing can bring that about.
    fn waits_for_itself(&self, slot: Slot) -> bool {
        let (mut open, mut seen) = (vec![slot], rustc_hash::FxHashSet::default());
        while let Some(next) = open.pop() {
            if !self.agents[next].steps.is_empty() && !self.agents[next].unordered {
                let ahead = self.earlier_reservations(next, 0).map(Reservation::slot);
                open.extend(ahead.filter(|&other| seen.insert(other)));
            }
        }
        seen.contains(&slot)
    }

    /// Whether an agent shares a cell with another, as those put on one tile do.
    pub(super) fn is_stacked(&self, slot: Slot) -> bool {
        self.occupants_under(slot, self.agents[slot].head)
            .next()
            .is_some()
    }
}
