//! Who rests where: claims on tiles, and trades between those who rest round one goal.

use super::agent::{Claim, Order, Slot};
use super::cell_lists::CellLists;
use super::geometry;
use super::surroundings::Surroundings;
use super::{Crowd, CrowdStep};
use crate::{NavGrid, NavPos};

#[derive(Clone, Debug, Default)]
pub(super) struct Goals {
    claims: CellLists<Slot>,
    /// The most lately used last.
    pub(super) surroundings: Vec<Surroundings>,
}

impl Goals {
    pub(super) fn forget_surroundings(&mut self) {
        self.surroundings.clear();
    }
}

impl Crowd {
    /// Has an agent whose route is done claim its goal, or want another tile if that is taken.
    pub(super) fn claim_goal(&mut self, slot: Slot) {
        let agent = &self.agents[slot];
        if agent.route.is_empty()
            && agent.claim == Claim::None
            && agent.held.is_empty()
            && !agent.in_plan
        {
            if self.is_goal_taken(slot) && !agent.is_immobile() {
                self.agents[slot].claim = Claim::Wanted;
            } else {
                self.claim(slot, agent.head);
            }
        }
    }

    /// Claims a tile. Those who had claimed any of its cells need others.
    pub(super) fn claim(&mut self, slot: Slot, tile: NavPos) {
        self.release_claim(slot);
        for other in self.claimants(slot, tile).collect::<Vec<_>>() {
            self.revoke_claim(other);
        }
        self.record_claim(slot, tile);
    }

    fn revoke_claim(&mut self, slot: Slot) {
        if !self.agents[slot].is_immobile() {
            self.release_claim(slot);
            (self.agents[slot].claim, self.agents[slot].block) = (Claim::Wanted, None);
            self.note_change(slot);
            self.enlist(slot);
        }
    }

    fn record_claim(&mut self, slot: Slot, tile: NavPos) {
        self.agents[slot].claim = Claim::Held(tile);
        for cell in geometry::footprint(tile, self.agents[slot].size) {
            self.goals.claims.push_front(cell, slot);
        }
    }

    pub(super) fn release_claim(&mut self, slot: Slot) {
        self.agents[slot].meets_shape = false;
        if let Claim::Held(tile) = std::mem::take(&mut self.agents[slot].claim) {
            for cell in geometry::footprint(tile, self.agents[slot].size) {
                self.goals.claims.remove(cell, slot);
            }
        }
    }

    /// The others who have claimed a cell that an agent would cover on a tile.
    pub(super) fn claimants(&self, slot: Slot, tile: NavPos) -> impl Iterator<Item = Slot> {
        let agent = &self.agents[slot];
        geometry::footprint(tile, agent.size)
            .flat_map(|cell| self.goals.claims.at(cell))
            .filter(move |&other| {
                other != slot && self.agents[other].precedence.layers & agent.precedence.layers != 0
            })
    }

    /// One that stands fast on a tile has more right to it than one that was sent there, and that more than any other.
    fn is_goal_taken(&self, slot: Slot) -> bool {
        let right = |slot: Slot, tile: NavPos| match &self.agents[slot] {
            agent if agent.is_immobile() => 3,
            agent if agent.precedence.holds_ground && agent.origin == tile => 2,
            agent => u8::from(agent.order == Order::Active && agent.goal == tile),
        };
        let agent = &self.agents[slot];
        let own = right(slot, agent.goal);
        let outranks = |other: Slot| matches!(self.agents[other].claim, Claim::Held(tile) if right(other, tile) >= own);
        let stays = |other: Slot| {
            self.agents[other].is_immobile()
                || (agent.head != agent.goal && self.is_fixed(slot, other))
        };
        agent
            .leader
            .is_some_and(|leader| self.slot(leader).is_some())
            || self.claimants(slot, agent.goal).any(outranks)
            || self.occupants_under(slot, agent.goal).any(stays)
    }

    /// Whether an agent has come to its goal, or to those who rest round it, and cannot have it.
    pub(super) fn must_yield_goal(&self, slot: Slot) -> bool {
        let agent = &self.agents[slot];
        let (Claim::None, Some(next)) = (agent.claim, agent.next()) else {
            return agent.claim == Claim::Wanted;
        };
        let is_there = |other: Slot| {
            let found = &self.agents[other];
            (found.goal == agent.goal && found.claim != Claim::None)
                || geometry::overlap((found.head, found.size), (agent.goal, agent.size))
        };
        let near = agent.route.len() == 1 || self.occupants_under(slot, next.to()).any(is_there);
        near && !agent.detached && self.is_goal_taken(slot)
    }

    /// A follower that is one step from its leader need go no further, though a longer way there may cost less.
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
                .cost(grid, agent.profile, agent.head, step)
                .is_some()
        {
            self.agents[slot].claim = Claim::Wanted;
        }
    }

    /// Has an agent settle for a tile, even if it must share that for want of any other.
    pub(super) fn rest_at(&mut self, slot: Slot, tile: NavPos) {
        self.release_claim(slot);
        self.record_claim(slot, tile);
        self.agents[slot].delays.nearest = usize::from(!self.agents[slot].arrived);
        self.head_for(slot, tile);
    }

    /// Has an agent for which any tile will do give up its destination, and rest where it is.
    pub(super) fn settle_here(&mut self, slot: Slot) {
        let agent = &mut self.agents[slot];
        if agent.order != Order::Active {
            agent.goal = agent.head;
        }
        agent.delays.attempts = 0;
        let tile = agent.head;
        // Two with one destination would push each other off it in turn.
        for other in self.claimants(slot, tile).collect::<Vec<_>>() {
            if self.agents[other].is_flexible() && !self.agents[other].route.is_empty() {
                self.revoke_claim(other);
            }
        }
        self.rest_at(slot, tile);
    }

    /// Whether `holder` stands on the goal that it has won from another agent.
    #[inline]
    pub(super) fn has_goal_of(&self, holder: Slot, slot: Slot) -> bool {
        let (holder, agent) = (&self.agents[holder], &self.agents[slot]);
        holder.head == agent.goal
            && holder.goal == agent.goal
            && holder.claim == Claim::Held(holder.head)
            && (holder.order == Order::Active || agent.is_displaced())
    }

    /// Whether two agents rest round one goal, and could each as well have the other's tile.
    #[inline]
    pub(super) fn may_trade(&self, slot: Slot, other: Slot) -> bool {
        let (a, b) = (&self.agents[slot], &self.agents[other]);
        let is_nearby = |claim| matches!(claim, Claim::Held(tile) if tile != a.goal);
        (a.goal, a.profile, a.precedence.layers) == (b.goal, b.profile, b.precedence.layers)
            && a.shapes == b.shapes
            && is_nearby(a.claim)
            && is_nearby(b.claim)
            && !b.precedence.holds_ground
            && !b.in_plan
            && !self.is_fixed(slot, other)
    }

    /// Exchanges tiles and routes with the agent in front, if that is at rest or coming the other way.
    pub(super) fn trade_with_next(&mut self, slot: Slot) {
        let agent = &self.agents[slot];
        let Some(next) = agent
            .next()
            .filter(|_| agent.is_displaced() && !agent.detached)
        else {
            return;
        };
        let trades = |&other: &Slot| {
            let found = &self.agents[other];
            let opposed = found
                .next()
                .is_none_or(|step| step.to() == agent.head && !found.detached);
            let deciding = found.round == self.round && found.moved_in != self.round;
            found.head == next.to() && opposed && !deciding && self.may_trade(slot, other)
        };
        let Some(other) = self.occupants(slot, next.to()).find(trades) else {
            return;
        };
        let (mut mine, mut theirs) = (
            std::mem::take(&mut self.agents[slot].route),
            std::mem::take(&mut self.agents[other].route),
        );
        mine.pop();
        if theirs.pop().is_none() {
            theirs.push(CrowdStep::new(next.to(), next.is_link()));
        }
        let meets = [other, slot].map(|slot| self.agents[slot].meets_shape);
        for (slot, route, meets_shape) in [(slot, theirs, meets[0]), (other, mine, meets[1])] {
            self.release_claim(slot);
            let agent = &mut self.agents[slot];
            (agent.route, agent.choices, agent.block) = (route, None, None);
            agent.meets_shape = meets_shape;
            if !agent.arrived {
                agent.delays.nearest = agent.route.len();
            }
            self.record_claim(slot, self.agents[slot].destination());
            self.note_change(slot).rerouted = true;
            self.check_arrival(slot);
            self.enlist(slot);
        }
    }
}
