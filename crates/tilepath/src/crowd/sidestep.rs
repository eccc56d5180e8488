//! The two commonest meetings on open ground, which need no search: a busy diagonal, and a walker just ahead.

use super::agent::Slot;
use super::reservations::Conflict;
use super::turn::LONG_WAIT;
use super::{Crowd, CrowdStep, geometry};
use crate::{NavGrid, NavPos};

/// An agent that has lately lost this many steps is in a crowd, where a search chooses better.
const LONG_DELAY: f32 = 3.0;
/// The same holds within this many steps of its goal.
const NEAR_GOAL: usize = 4;
/// How many times as fast as another an agent must be to gain by overtaking it.
const OVERTAKING: f32 = 1.3;

impl Crowd {
    /// Takes an agent's turn if it is one of those, and says whether it has.
    pub(super) fn sidestep_or_trail(&mut self, grid: &NavGrid, slot: Slot) -> bool {
        let agent = &self.agents[slot];
        // In lockstep there is no budget to save.
        let is_in_the_open = !self.lockstep
            && agent.size == 1
            && agent.route.len() > NEAR_GOAL
            && agent.is_travelling()
            && agent.delays.since_replan < LONG_DELAY
            && agent.delays.stall < 1.0;
        let Some(step) = agent.next().filter(|_| is_in_the_open) else {
            return false;
        };
        self.budget -= 4;
        match geometry::corners(self.shape, agent.head, step) {
            Some(corners) => self.sidestep(grid, slot, step, corners),
            None => self.is_worth_trailing(slot, step),
        }
    }

    fn is_worth_trailing(&self, slot: Slot, step: CrowdStep) -> bool {
        let Some(Conflict::Agent(other)) = self.conflict(slot, step) else {
            return false;
        };
        !self.agents[other].steps.is_empty()
            && self.is_walking_away(slot, other)
            && self.agents[slot].speed < OVERTAKING * self.agents[other].speed
    }

    /// Grants a straight step to a free corner of a diagonal, in place of that.
    fn sidestep(
        &mut self,
        grid: &NavGrid,
        slot: Slot,
        diagonal: CrowdStep,
        corners: [NavPos; 2],
    ) -> bool {
        let agent = &self.agents[slot];
        let (profile, head, after) = (
            agent.profile,
            agent.head,
            agent.route[agent.route.len() - 2],
        );
        let is_open = |&side: &CrowdStep| {
            self.conflict(slot, side).is_none() && self.expected_wait(slot, side) <= LONG_WAIT
        };
        let badness = |side: &CrowdStep| {
            let onward = geometry::distance(self.shape, true, side.to(), after.to());
            (self.rivals(slot, side.to()).count(), onward)
        };
        let sides = corners.map(|corner| CrowdStep::new(corner, false));
        let Some(side) = sides.into_iter().filter(is_open).min_by_key(badness) else {
            return false;
        };
        let cost = |from, step| self.graph.cost(grid, profile, from, step);
        let (Some(direct), Some(first), Some(second)) = (
            cost(head, diagonal),
            cost(head, side),
            cost(side.to(), diagonal),
        ) else {
            return false;
        };
        let skips_tile =
            !after.is_link() && cost(side.to(), after).is_some_and(|cost| cost <= direct);
        // On even ground the two steps cost √2 times the diagonal.
        if first + second > direct * 3 / 2
            || self.toll(slot, diagonal.to()) != Some(0.0)
            || self.must_queue(grid, slot, false)
        {
            return false;
        }
        let agent = &mut self.agents[slot];
        if skips_tile {
            agent.route.pop();
        } else {
            agent.delays.nearest += 1;
        }
        agent.route.push(side);
        self.note_change(slot).rerouted = true;
        self.grant(slot);
        self.note_passage(grid, slot, true);
        true
    }
}
