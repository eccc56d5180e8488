//! Who rests where: claims on tiles, and the sharing out of those round a goal that many have.

use super::agent::{Claim, Order, Slot};
use super::cell_lists::CellLists;
use super::flood::Flood;
use super::geometry::{self, Cost};
use super::graph::Profile;
use super::{Crowd, CrowdStep};
use crate::terrain::Traversal;
use crate::{NavGrid, NavPos};

/// The goals whose surroundings are remembered.
const REMEMBERED: usize = 32;

#[derive(Clone, Debug, Default)]
pub(super) struct Goals {
    claims: CellLists<Slot>,
    /// The most lately used last.
    surroundings: Vec<Surroundings>,
}

/// The tiles round a goal in order of distance, found as they are needed.
#[derive(Clone, Debug, Default)]
struct Surroundings {
    goal: NavPos,
    profile: Profile,
    flood: Flood,
    tiles: Vec<(NavPos, Cost)>,
    /// For each tile, the neighbour of the goal by which it was reached, as an index into `sides`.
    side_of: rustc_hash::FxHashMap<NavPos, usize>,
    /// A label for each neighbour. Those that are joined other than through the goal have the same.
    sides: Vec<usize>,
}

impl Goals {
    pub(super) fn forget_surroundings(&mut self) {
        self.surroundings.clear();
    }
}

impl Surroundings {
    fn side(&self, tile: NavPos) -> Option<usize> {
        self.side_of.get(&tile).map(|&side| self.sides[side])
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
            .filter(move |&other| other != slot && self.agents[other].layers & agent.layers != 0)
    }

    /// One that stands fast on a tile has more right to it than one that was sent there, and that more than any other.
    fn is_goal_taken(&self, slot: Slot) -> bool {
        let right = |slot: Slot, tile: NavPos| match &self.agents[slot] {
            agent if agent.is_immobile() => 3,
            agent if agent.holds_ground && agent.origin == tile => 2,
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

    /// Gives an agent the free tile nearest to its goal, on its own side. Returns false if the budget runs out first.
    pub(super) fn claim_nearby_tile(&mut self, grid: &NavGrid, slot: Slot) -> bool {
        let (goal, profile) = (self.agents[slot].goal, self.agents[slot].profile);
        let known = &mut self.goals.surroundings;
        let index = known
            .iter()
            .position(|around| (around.goal, around.profile) == (goal, profile));
        let mut around = index.map(|index| known.remove(index)).unwrap_or_else(|| {
            let mut around = Surroundings {
                goal,
                profile,
                ..Surroundings::default()
            };
            around.flood.reach(goal, None, 0, 0);
            around
        });
        let found = self.nearest_free_tile(grid, slot, &mut around);
        if self.goals.surroundings.len() == REMEMBERED {
            self.goals.surroundings.remove(0);
        }
        self.goals.surroundings.push(around);
        if let Some(tile) = found {
            self.rest_at(slot, tile);
        }
        found.is_some()
    }

    /// Has an agent settle for a tile, even if it must share that for want of any other.
    fn rest_at(&mut self, slot: Slot, tile: NavPos) {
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

    fn nearest_free_tile(
        &mut self,
        grid: &NavGrid,
        slot: Slot,
        around: &mut Surroundings,
    ) -> Option<NavPos> {
        let unit = self.unit_cost(grid, slot);
        let (head, size, goal) = (self.agents[slot].head, self.agents[slot].size, around.goal);
        let leader = self.agents[slot]
            .leader
            .and_then(|leader| self.slot(leader));
        let leader = leader.map(|leader| (goal, self.agents[leader].size));
        // The distance of the first free tile, and the nearest to the agent of those about as good.
        let mut best: Option<(Cost, Cost, NavPos)> = None;
        let mut side = None;
        for index in 0.. {
            // Sides are seen to join only some way out, so the flood keeps well ahead.
            let is_ahead = |tiles: &[(NavPos, Cost)]| {
                tiles
                    .get(index)
                    .is_some_and(|at| tiles[tiles.len() - 1].1 > at.1 + 4 * unit)
            };
            while !is_ahead(&around.tiles) && self.widen(grid, around) {
                if self.budget <= 0 {
                    return None;
                }
            }
            let Some(&(tile, cost)) = around.tiles.get(index) else {
                break;
            };
            if best.is_some_and(|(first, ..)| cost > first + unit / 2) {
                break;
            }
            self.budget -= i64::from(index % 8 == 0);
            if tile == goal || self.claimants(slot, tile).next().is_some() {
                continue;
            }
            let agent = &self.agents[slot];
            side = side.or_else(|| {
                [head]
                    .into_iter()
                    .chain(agent.ahead().take(256))
                    .find(|tile| around.side_of.contains_key(tile))
            });
            let free = side.is_none_or(|own| around.side(own) == around.side(tile))
                && leader.is_none_or(|leader| !geometry::overlap(leader, (tile, size)))
                && self.toll(slot, tile).is_some();
            let way = geometry::distance(self.shape, true, head, tile);
            if free && best.is_none_or(|(_, least, _)| way < least) {
                best = Some((best.map_or(cost, |(first, ..)| first), way, tile));
            }
        }
        Some(best.map_or(head, |(.., tile)| tile))
    }

    /// Adds the next tile to a goal's surroundings, if there is one.
    fn widen(&mut self, grid: &NavGrid, around: &mut Surroundings) -> bool {
        let Some((tile, cost)) = around.flood.pop() else {
            return false;
        };
        self.budget -= 1;
        around.tiles.push((tile, cost));
        let own = around.side_of.get(&tile).copied();
        for edge in self
            .graph
            .on_foot(grid, around.profile, tile, Traversal::Forward)
        {
            let next = edge.step.to();
            if next == around.goal {
                continue;
            }
            let side = own.unwrap_or_else(|| {
                around.sides.push(around.sides.len());
                around.sides.len() - 1
            });
            let met = *around.side_of.entry(next).or_insert(side);
            let (old, new) = (around.sides[met], around.sides[side]);
            around
                .sides
                .iter_mut()
                .filter(|label| **label == old)
                .for_each(|label| *label = new);
            around.flood.reach(next, None, cost + edge.cost, 0);
        }
        true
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
        (a.goal, a.profile, a.layers) == (b.goal, b.profile, b.layers)
            && is_nearby(a.claim)
            && is_nearby(b.claim)
            && !b.holds_ground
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
        for (slot, route) in [(slot, theirs), (other, mine)] {
            self.release_claim(slot);
            let agent = &mut self.agents[slot];
            (agent.route, agent.choices, agent.block) = (route, None, None);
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
