//! Decides which agent rests on which cell: claims on cells, and trades between agents that rest round one goal.

use super::agent::{Claim, Order};
use super::cell_lists::CellLists;
use super::detour::LONGEST_WAIT;
use super::geometry;
use super::surroundings::Surroundings;
use super::{Crowd, CrowdStep, Slot};
use crate::{NavGrid, NavPos, Progress};

#[derive(Clone, Debug, Default)]
#[cfg_attr(
    feature = "unstable_serde",
    derive(serde::Serialize, serde::Deserialize)
)]
pub(super) struct Goals {
    claims: CellLists<Slot>,
    /// A cache, with the most recently used entry last.
    pub(super) surroundings: Vec<Surroundings>,
}

impl Goals {
    pub(super) fn forget_surroundings(&mut self) {
        self.surroundings.clear();
    }
}

impl Crowd {
    /// Makes an agent at the end of its route claim its goal. If the goal is taken, the agent needs another cell.
    pub(super) fn claim_goal(&mut self, slot: Slot) {
        let agent = &self.agents[slot];
        if agent.route.is_empty()
            && agent.claim == Claim::None
            && self.reservations[slot].held.is_empty()
            && !self.reservations[slot].is_piled
            && !self.plans.has_member(slot)
        {
            // An agent that has only stopped on another agent's goal must not take that cell permanently.
            let is_home =
                |other: Slot| self.agents[other].arrived && !self.agents[other].is_flexible();
            // Holding its ground keeps it there only if the other agent would step aside.
            let stands_fast = |other: Slot| {
                self.reservations[slot].is_immobile()
                    || agent.precedence.holds_ground && !self.agents[other].precedence.holds_ground
            };
            if agent.order != Order::Active
                && (self.claimants(slot, self.head(slot)))
                    .any(|other| is_home(other) && stands_fast(other))
            {
                return;
            }
            if self.is_goal_taken(slot) && !self.reservations[slot].is_immobile() {
                self.agents[slot].claim = Claim::Wanted;
            } else {
                self.claim(slot, self.head(slot));
            }
        }
    }

    /// Claims a cell for an agent. Agents whose claims overlap its footprint lose them, and need other cells.
    pub(super) fn claim(&mut self, slot: Slot, tile: NavPos) {
        self.release_claim(slot);
        for other in self.claimants(slot, tile).collect::<Vec<_>>() {
            self.revoke_claim(other);
        }
        self.record_claim(slot, tile);
    }

    fn revoke_claim(&mut self, slot: Slot) {
        if !self.reservations[slot].is_immobile() {
            self.release_claim(slot);
            (self.agents[slot].claim, self.agents[slot].block) = (Claim::Wanted, None);
            self.note_change(slot);
            self.enlist(slot);
        }
    }

    fn record_claim(&mut self, slot: Slot, tile: NavPos) {
        self.agents[slot].claim = Claim::Held(tile);
        for cell in geometry::footprint(tile, self.reservations[slot].size) {
            self.goals.claims.push_front(cell, slot);
        }
    }

    pub(super) fn release_claim(&mut self, slot: Slot) {
        self.agents[slot].meets_shape = false;
        if let Claim::Held(tile) = std::mem::take(&mut self.agents[slot].claim) {
            for cell in geometry::footprint(tile, self.reservations[slot].size) {
                self.goals.claims.remove(cell, slot);
            }
        }
    }

    /// The other agents that have claimed a cell that this agent would cover if it stood on `tile`.
    pub(super) fn claimants(&self, slot: Slot, tile: NavPos) -> impl Iterator<Item = Slot> {
        let agent = &self.agents[slot];
        geometry::footprint(tile, self.reservations[slot].size)
            .flat_map(|cell| self.goals.claims.at(cell))
            .filter(move |&other| {
                other != slot && self.agents[other].precedence.layers & agent.precedence.layers != 0
            })
    }

    /// Whether an agent must leave its goal to another agent. An agent that will not move off the cell has the best
    /// right to it. An agent that was sent there comes next, and then any other.
    fn is_goal_taken(&self, slot: Slot) -> bool {
        let right = |slot: Slot, tile: NavPos| match (&self.agents[slot], &self.reservations[slot])
        {
            (_, track) if track.is_immobile() => 3,
            (agent, track) if agent.precedence.holds_ground && track.origin == tile => 2,
            (agent, _) => u8::from(agent.order == Order::Active && agent.goal == tile),
        };
        let agent = &self.agents[slot];
        if self.awaits_goal(slot) {
            return false;
        }
        let own = right(slot, agent.goal);
        // Whatever this agent follows may itself be following the other agent. The three would then never stop moving.
        let defers_to = |other: Slot| {
            self.settings[slot].follows
                && agent.shapes.is_none()
                && self.agents[other].order == Order::Active
        };
        let outranks = |other: Slot| matches!(self.agents[other].claim, Claim::Held(tile) if right(other, tile) >= own || defers_to(other));
        let stays = |other: Slot| {
            self.reservations[other].is_immobile()
                || (self.head(slot) != agent.goal && self.is_fixed(slot, other))
        };
        agent
            .leader
            .is_some_and(|leader| self.slot(leader).is_some())
            || self.claimants(slot, agent.goal).any(outranks)
            || self
                .reservations
                .occupants_under(slot, agent.goal)
                .any(stays)
    }

    /// Whether an agent's goal is occupied by an agent that has only paused there, and is still worth waiting for.
    pub(super) fn awaits_goal(&self, slot: Slot) -> bool {
        let agent = &self.agents[slot];
        let has_halted =
            |other: Slot| self.reservations[other].speed == 0.0 && self.agents[other].trip.left > 0;
        agent.is_travelling()
            && !agent.route.is_empty()
            && agent.leader.is_none()
            && agent.trip.progress.delay() < LONGEST_WAIT
            && self
                .reservations
                .occupants_under(slot, agent.goal)
                .any(has_halted)
    }

    /// Whether an agent has reached its goal, or the agents that rest round it, and cannot have the goal.
    pub(super) fn must_yield_goal(&self, slot: Slot) -> bool {
        let agent = &self.agents[slot];
        let (Claim::None, Some(next)) = (agent.claim, agent.route.next()) else {
            return agent.claim == Claim::Wanted;
        };
        let is_there = |other: Slot| {
            let found = &self.agents[other];
            (found.goal == agent.goal && found.claim != Claim::None)
                || geometry::overlap(
                    (self.head(other), self.reservations[other].size),
                    (agent.goal, self.reservations[slot].size),
                )
        };
        let near = agent.route.len() == 1
            || self
                .reservations
                .occupants_under(slot, next.to())
                .any(is_there);
        near && !agent.route.is_detached() && self.is_goal_taken(slot)
    }

    /// Stops a follower that is one step from its leader, even if its route takes a longer and cheaper way there.
    #[inline]
    pub(super) fn stop_beside_leader(&mut self, grid: &NavGrid, slot: Slot) {
        let agent = &self.agents[slot];
        let step = CrowdStep::new(agent.goal, false);
        if agent
            .leader
            .is_some_and(|leader| self.slot(leader).is_some())
            && agent.claim == Claim::None
            && agent.route.len() > 2
            && self
                .graph
                .cost(grid, agent.profile, self.head(slot), step)
                .is_some()
        {
            self.agents[slot].claim = Claim::Wanted;
        }
    }

    /// Makes an agent rest on a cell, even if it must share the cell because no other is free.
    pub(super) fn rest_at(&mut self, slot: Slot, tile: NavPos) {
        self.release_claim(slot);
        self.record_claim(slot, tile);
        self.head_for(slot, tile);
        let left =
            geometry::distance(self.shape(), false, self.head(slot), tile) / geometry::STRAIGHT;
        // This reset cannot repeat indefinitely: another agent can take the cell only by arriving, and each arrives
        // once.
        if !self.agents[slot].arrived {
            self.agents[slot].trip.progress = Progress::new(left as u32 + 1);
        }
    }

    /// Makes an agent that can rest anywhere give up its destination, and rest where it is.
    pub(super) fn settle_here(&mut self, slot: Slot) {
        let (tile, agent) = (self.head(slot), &mut self.agents[slot]);
        if agent.order != Order::Active {
            agent.goal = tile;
        }
        // Two agents with the same destination would push each other off it in turn.
        for other in self.claimants(slot, tile).collect::<Vec<_>>() {
            if self.agents[other].is_flexible() && !self.agents[other].route.is_empty() {
                self.revoke_claim(other);
            }
        }
        self.rest_at(slot, tile);
    }

    /// Whether `holder` stands on the goal of the agent in `slot`, and has won the claim to it.
    #[inline]
    pub(super) fn has_goal_of(&self, holder: Slot, slot: Slot) -> bool {
        let (head, holder, agent) = (self.head(holder), &self.agents[holder], &self.agents[slot]);
        head == agent.goal
            && holder.goal == agent.goal
            && holder.claim == Claim::Held(head)
            && (holder.order == Order::Active || agent.is_displaced())
    }

    /// Whether two agents rest round the same goal, and could exchange their cells at no loss.
    #[inline]
    pub(super) fn may_trade(&self, slot: Slot, other: Slot) -> bool {
        let (a, b) = (&self.agents[slot], &self.agents[other]);
        let is_nearby = |claim| matches!(claim, Claim::Held(tile) if tile != a.goal);
        (a.goal, a.profile, a.precedence.layers) == (b.goal, b.profile, b.precedence.layers)
            && a.shapes == b.shapes
            && is_nearby(a.claim)
            && is_nearby(b.claim)
            && !b.precedence.holds_ground
            && !self.plans.has_member(other)
            && !self.is_fixed(slot, other)
    }

    /// Exchanges claims and routes with the agent in front, if that agent is at rest or coming the other way.
    pub(super) fn trade_with_next(&mut self, slot: Slot) {
        let agent = &self.agents[slot];
        let Some(next) = agent
            .route
            .next()
            .filter(|_| agent.is_displaced() && !agent.route.is_detached())
        else {
            return;
        };
        let trades = |&other: &Slot| {
            let found = &self.agents[other];
            let opposed = found
                .route
                .next()
                .is_none_or(|step| step.to() == self.head(slot) && !found.route.is_detached());
            let deciding = found.decided_in == self.round && found.moved_in != self.round;
            self.head(other) == next.to() && opposed && !deciding && self.may_trade(slot, other)
        };
        let Some(other) = self.reservations.occupants(slot, next.to()).find(trades) else {
            return;
        };
        let progress = self.agents[slot].trip.progress;
        self.agents[other].note_disturbance(&progress);
        let [mut mine, mut theirs] =
            [slot, other].map(|slot| std::mem::take(&mut self.agents[slot].route));
        mine.pop();
        if theirs.pop().is_none() {
            theirs.splice(0, [next].into_iter());
        }
        let meets = [other, slot].map(|slot| self.agents[slot].meets_shape);
        for (slot, route, meets_shape) in [(slot, theirs, meets[0]), (other, mine, meets[1])] {
            self.release_claim(slot);
            let agent = &mut self.agents[slot];
            (agent.route, agent.block, agent.meets_shape) = (route, None, meets_shape);
            agent.note_reroute();
            self.record_claim(slot, self.destination(slot));
            self.note_change(slot).rerouted = true;
            self.review(slot);
        }
    }
}
