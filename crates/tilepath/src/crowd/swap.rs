//! The swap rule for corridors (after Okumura, "Improving LaCAM for scalable eventually optimal multi-agent
//! pathfinding", 2023).
//!
//! Pushing cannot get one agent past another where there is no room to step aside. The one that would push
//! backs away instead, and draws the other after it, to a junction where they can change places.

use super::agent::{Claim, Slot};
use super::{Crowd, CrowdStep};
use crate::{NavGrid, NavPos};

/// The longest corridor that is examined.
const LONGEST: usize = 512;

/// What lies beyond a tile, for one who enters it from a given side.
enum Beyond {
    DeadEnd,
    Corridor(NavPos),
    Junction,
}

impl Crowd {
    /// The agent that this one must let pass before it takes the next step of its route.
    pub(super) fn swap_partner(&mut self, grid: &NavGrid, slot: Slot) -> Option<Slot> {
        let agent = &self.agents[slot];
        let (head, next) = (
            agent.head,
            agent
                .next()
                .filter(|_| agent.size == 1 && !agent.detached)?
                .to(),
        );
        if matches!(self.beyond(grid, slot, head, next), Beyond::Junction)
            && self.agents[slot].route.len() > 1
        {
            return None;
        }
        let in_front = self.occupants(slot, next).next();
        let partner = match in_front {
            Some(other)
                if self.may_push(slot, slot, other) && self.must_swap(grid, slot, 0, other, 0) =>
            {
                Some(other)
            }
            // One that is about to follow it into the corridor may need to be there first.
            _ => self
                .graph
                .exits(grid, self.agents[slot].profile, head)
                .find_map(|step| {
                    let other = self.occupants(slot, step.to()).next()?;
                    let behind = &self.agents[other];
                    let follows = !behind.is_resting() && behind.ahead().take(2).eq([head, next]);
                    (follows && self.must_swap(grid, other, 1, slot, 1)).then_some(other)
                }),
        }?;
        (self.agents[partner].size == 1 && self.has_junction_behind(grid, slot, next))
            .then_some(partner)
    }

    /// Whether `front`, one tile ahead of `back`, would be pushed along a corridor and then have to come back.
    /// Each is taken to have done some steps of its route already.
    fn must_swap(
        &mut self,
        grid: &NavGrid,
        back: Slot,
        back_done: usize,
        front: Slot,
        front_done: usize,
    ) -> bool {
        if self.may_trade(back, front) {
            return false;
        }
        let tile = |crowd: &Self, slot: Slot, steps: usize| match steps {
            0 => Some(crowd.agents[slot].head),
            _ => crowd.agents[slot].ahead().nth(steps - 1),
        };
        let (Some(mut behind), Some(mut ahead)) =
            (tile(self, back, back_done), tile(self, back, back_done + 1))
        else {
            return false;
        };
        let mut willing = true;
        for pushed in 1..LONGEST {
            if tile(self, back, back_done + pushed) != Some(ahead) {
                return !willing && tile(self, back, back_done + pushed).is_none();
            }
            match self.beyond(grid, back, behind, ahead) {
                Beyond::Junction => return false,
                Beyond::DeadEnd => return true,
                Beyond::Corridor(next) => (behind, ahead) = (ahead, next),
            }
            willing &= tile(self, front, front_done + pushed) == Some(ahead);
        }
        false
    }

    fn has_junction_behind(&mut self, grid: &NavGrid, slot: Slot, next: NavPos) -> bool {
        let (mut from, mut tile) = (next, self.agents[slot].head);
        for _ in 0..LONGEST {
            match self.beyond(grid, slot, from, tile) {
                Beyond::Junction => return true,
                Beyond::Corridor(further) if further != next => (from, tile) = (tile, further),
                _ => break,
            }
        }
        false
    }

    fn beyond(&mut self, grid: &NavGrid, slot: Slot, from: NavPos, tile: NavPos) -> Beyond {
        self.budget -= 1;
        let mut found = Beyond::DeadEnd;
        for step in self.graph.exits(grid, self.agents[slot].profile, tile) {
            if step.to() != from && self.offers_room(grid, slot, step) {
                let Beyond::DeadEnd = found else {
                    return Beyond::Junction;
                };
                found = Beyond::Corridor(step.to());
            }
        }
        found
    }

    /// A tile offers no room if its agent cannot be moved, or rests in a niche.
    fn offers_room(&mut self, grid: &NavGrid, slot: Slot, step: CrowdStep) -> bool {
        let Some(other) = self.occupants(slot, step.to()).next() else {
            return true;
        };
        let (profile, rests) = (
            self.agents[other].profile,
            self.agents[other].claim == Claim::Held(step.to()),
        );
        !self.is_fixed(slot, other)
            && (!rests || self.graph.exits(grid, profile, step.to()).nth(1).is_some())
    }
}
