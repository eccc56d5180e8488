//! Keeps granted steps and routes legal as the map, and the agents' own rules, change.

use super::{Crowd, CrowdStep, Slot};
use crate::NavGrid;

impl Crowd {
    /// Connects a loaded crowd to the map that was saved with it, so that the load does not count as an edit.
    #[doc(hidden)]
    pub fn adopt_map(&mut self, grid: &NavGrid) {
        self.revision = self.revision.map(|saved| grid.adopt(saved));
    }

    pub(super) fn notice_edits(&mut self, grid: &NavGrid) {
        let now = grid.revision();
        if self.shape() != grid.shape() {
            self.reservations.set_shape(grid.shape());
            self.traffic = Default::default();
        }
        let Some(then) = self.revision.replace(now).filter(|&then| then != now) else {
            return;
        };
        let cells: Option<Vec<_>> = grid.changed_since(then).map(Iterator::collect);
        self.edits = self.edits.wrapping_add(1);
        self.goals.forget_surroundings();
        for slot in self.reservations.affected_by(cells.as_deref()) {
            self.revoke_if_closed(grid, slot);
        }
        if grid.opened_since(then) {
            self.wake_for_opening();
        }
        // `step` has no budget, so every route is checked immediately, and no agent walks up to a new wall.
        if self.lockstep {
            for slot in 0..self.agents.len() {
                self.check_route(grid, slot, usize::MAX);
            }
        }
    }

    /// Turns an agent round again if it was turned back towards a cell that has closed behind it.
    pub(super) fn check_turned(&mut self, grid: &NavGrid) {
        for index in 0..self.pending_changes.len() {
            let change = self.pending_changes[index];
            let turned = self
                .slot(change.agent)
                .filter(|&slot| change.revoked && self.reservations.begun(slot) > 0);
            if let Some(slot) = turned.filter(|&slot| !self.may_finish(grid, slot, 0)) {
                self.reservations.turn_round_alone(slot);
                self.take_back_steps();
            }
        }
    }

    pub(super) fn revoke_if_closed(&mut self, grid: &NavGrid, slot: Slot) {
        let closed = (0..self.reservations[slot].steps.len())
            .find(|&index| !self.may_finish(grid, slot, index));
        if let Some(index) = closed {
            self.reservations.revoke(slot, index);
            self.take_back_steps();
            self.check_route(grid, slot, usize::MAX);
        }
    }

    fn may_finish(&self, grid: &NavGrid, slot: Slot, index: usize) -> bool {
        let (track, profile) = (&self.reservations[slot], self.agents[slot].profile);
        let (from, step) = (track.tile(index), track.steps[index]);
        if self.graph.cost(grid, profile, from, step).is_some() {
            return true;
        }
        if index >= self.reservations.begun(slot) {
            return false;
        }
        // The agent is between two cells, and must end on one of them.
        let is_open = |tile| grid.can_enter(tile, self.graph.options(profile));
        // An agent that has been turned back inside a wall stays there, rather than walk into another agent.
        let is_shut_in = track.forced
            && !is_open(step.to())
            && self
                .reservations
                .occupants_under(slot, from)
                .next()
                .is_some();
        if is_shut_in || is_open(from) == is_open(step.to()) {
            self.reservations.progress(slot) >= 0.5
        } else {
            is_open(step.to())
        }
    }

    /// Checks the first steps of an agent's route against the map, and returns whether they are legal.
    pub(super) fn check_route(&mut self, grid: &NavGrid, slot: Slot, steps: usize) -> bool {
        let (agent, skipped) = (
            &self.agents[slot],
            usize::from(self.agents[slot].route.is_detached()),
        );
        let mut from = agent
            .route
            .next()
            .filter(|_| skipped > 0)
            .map_or(self.head(slot), CrowdStep::to);
        let legal = agent.route.steps().skip(skipped).take(steps).all(|step| {
            let from = std::mem::replace(&mut from, step.to());
            self.graph.cost(grid, agent.profile, from, step).is_some()
        });
        // The source of the broken route supplies the next route. That is the game, except for the way back to a
        // claimed cell, which the crowd finds.
        if !legal && agent.is_travelling() && !agent.is_displaced() {
            self.give_up_route(slot);
        } else if !legal {
            self.head_for(slot, self.destination(slot));
        } else if steps >= agent.route.len() {
            self.agents[slot].checked = self.edits;
        }
        legal
    }
}
