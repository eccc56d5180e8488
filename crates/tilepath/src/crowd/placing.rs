//! Putting agents where the game says, and changing their settings.

use super::{Crowd, CrowdAgent, CrowdAgentId, CrowdStep, Slot};
use crate::{NavGrid, NavPos, Progress};

impl Crowd {
    /// Changes an agent's settings. The agent keeps its route, and the granted steps that it may still take.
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
        if cells_changed {
            self.release_claim(slot);
            self.reservations.change_body(slot, &settings);
            self.placed.push(id);
        }
        let old_profile = self.agents[slot].profile;
        self.adopt_settings(slot, settings);
        self.graph.remove_profile(old_profile);
        if rules_changed {
            self.goals.forget_surroundings();
            self.agents[slot].checked = self.edits.wrapping_sub(1);
            self.agents[slot].choices = None;
            self.rules_changed.push(id);
        }
        self.take_back_steps();
        self.claim_goal(slot);
        self.enlist(slot);
    }

    /// Teleports an agent to the centre of the cell `tile`, and drops its granted steps. Agents that are put on the
    /// same cell spread out.
    ///
    /// An agent that was [sent](Self::send) somewhere searches for a new route to its target. Any other agent becomes
    /// idle.
    pub fn place(&mut self, id: CrowdAgentId, tile: NavPos) {
        self.place_between(id, tile, tile, 0.0);
    }

    /// Like [`place`](Self::place), but puts the agent part of the way through a step on foot between two neighbouring
    /// cells.
    ///
    /// `progress` runs from 0 at `from` to 1 at `to`. A value of 1 or more puts the agent on `to`. A smaller value puts
    /// it on `from` if the value is not above 0, or if the two cells are far apart.
    ///
    /// To rebuild a saved crowd, place all of its agents, in any order, before the next update.
    #[doc(hidden)]
    pub fn place_between(&mut self, id: CrowdAgentId, from: NavPos, to: NavPos, progress: f32) {
        let Some(slot) = self.slot(id) else { return };
        let target = self.agents[slot].target;
        self.drop_order(slot);
        self.reservations.lift(slot);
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
        self.agents[slot].goal = self.head(slot);
        self.note_change(slot);
        if let Some(target) = target {
            self.send(id, target);
        }
    }

    /// Reserves exactly the cells in `tiles` for an agent that the game steers freely between cell centres.
    ///
    /// Returns `false`, and changes nothing, if `tiles` is empty or another agent is in the way.
    ///
    /// The agent loses its route and its granted steps, and its position becomes the first of the cells. Other agents
    /// keep off these cells, and off the diagonals past their corners, until the agent is [placed](Self::place) again.
    #[doc(hidden)]
    pub fn hold(&mut self, id: CrowdAgentId, tiles: &[NavPos]) -> bool {
        let (Some(slot), Some(&first)) = (self.slot(id), tiles.first()) else {
            return false;
        };
        if self.reservations[slot].held == tiles {
            return true;
        }
        let may_hold = self.reservations.may_hold(slot, tiles);
        if may_hold {
            self.drop_order(slot);
            self.reservations.hold(slot, tiles);
            (self.agents[slot].goal, self.agents[slot].moved_at) = (first, self.clock);
            self.take_back_steps();
        }
        may_hold
    }

    /// The agents that share a layer with this one, and have reserved a cell within two steps of it.
    #[doc(hidden)]
    pub fn neighbours(&self, id: CrowdAgentId) -> Vec<CrowdAgentId> {
        let slots = self.slot(id).map(|slot| self.reservations.neighbours(slot));
        slots
            .into_iter()
            .flatten()
            .map(|slot| self.id(slot))
            .collect()
    }

    pub(super) fn adopt_settings(&mut self, slot: Slot, settings: CrowdAgent) {
        let agent = &mut self.agents[slot];
        (agent.profile, agent.precedence) = (
            self.graph.add_profile(settings.options()),
            settings.precedence,
        );
        self.reservations.set_body(slot, &settings);
        self.settings[slot] = settings;
    }

    /// Puts a lifted agent on the map. Conflicts are resolved in the next update, as other agents may still be placed.
    pub(super) fn put(&mut self, slot: Slot, origin: NavPos, step: Option<(CrowdStep, f32)>) {
        self.reservations.reserve(slot, origin, step);
        let agent = &mut self.agents[slot];
        agent.moved_at = self.clock;
        agent.trip.progress.disturb(&Progress::default());
        self.placed.push(self.id(slot));
    }

    /// The piled agents for which there is room at the top of their piles.
    pub(super) fn due_to_surface(&self) -> Vec<Slot> {
        self.reservations
            .due_to_surface(|slot| self.is_unfinished(slot))
    }

    /// Resolves the conflicts of the agents that have been placed, resized or stopped.
    pub(super) fn settle_placed(&mut self, grid: &NavGrid) {
        for slot in self.due_to_surface() {
            self.reservations.surface(slot);
            self.note_change(slot);
            self.placed.push(self.id(slot));
        }
        let placed = std::mem::take(&mut self.placed);
        let slots = placed.into_iter().filter_map(|id| self.slot(id));
        let slots: Vec<_> = slots
            .filter(|&slot| !self.reservations[slot].is_piled)
            .collect();
        for &slot in &slots {
            self.reservations.make_room_for(slot);
            self.take_back_steps();
            self.revoke_if_closed(grid, slot);
        }
        for &slot in &slots {
            self.reservations.settle(slot);
            self.take_back_steps();
            self.review(slot);
        }
    }

    /// Puts the steps that have been revoked back on their agents' routes.
    pub(super) fn take_back_steps(&mut self) {
        let revoked = self.reservations.take_revoked();
        for own in &revoked {
            let agent = &mut self.agents[own.slot];
            agent.route.put_back(own.head, &own.steps);
            (agent.choices, agent.moved_at) = (None, self.clock);
            let change = self.note_change(own.slot);
            (change.revoked, change.rerouted) = (true, true);
        }
        for own in revoked {
            // The agent has not reached its goal after all, and an agent that was placed there may have a better right
            // to it.
            if self.agents[own.slot].is_travelling() && !self.agents[own.slot].is_displaced() {
                self.release_claim(own.slot);
            }
            self.leave_plan(own.slot);
            self.review(own.slot);
        }
    }
}
