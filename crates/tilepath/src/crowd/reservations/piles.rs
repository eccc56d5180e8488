//! *Piles*: agents that wait under other agents, after many were put on the same cell.
//!
//! Only a few agents can leave a cell at a time, and every operation on a cell takes time in proportion to its queue.
//! So the agents lower in a pile reserve nothing and cannot move. The agents on top keep others off the cell.

use super::{Reservation, Reservations};
use crate::NavPos;
use crate::crowd::{Slot, geometry};

/// The number of agents on top of a pile: one for each direction off the cell, and a second to follow each of them.
const TOP: usize = 2 * geometry::DIRECTIONS.len();

/// An agent's cell, whether it has no order, and its slot. Agents with orders come to the top first.
pub(super) type Piled = (NavPos, bool, Slot);

impl Reservations {
    /// Puts a lifted agent under the other agents on its cell, if enough of them cover it. Returns whether it did.
    pub(super) fn pile(&mut self, slot: Slot) -> bool {
        let agent = &self.tracks[slot];
        let covers = |&other: &Slot| {
            let other = &self.tracks[other];
            other.size >= agent.size && other.layers & agent.layers == agent.layers
        };
        let is_piled = agent.steps.is_empty()
            && agent.held.is_empty()
            && agent.layers != 0
            && self
                .standing(agent.origin)
                .filter(covers)
                .nth(TOP - 1)
                .is_some();
        if is_piled {
            self.piles.insert((agent.origin, true, slot));
        }
        self.tracks[slot].is_piled = is_piled;
        is_piled
    }

    /// Takes an agent out of its pile, if it is in one. It is then lifted.
    pub(super) fn unpile(&mut self, slot: Slot) {
        let agent = &mut self.tracks[slot];
        if std::mem::take(&mut agent.is_piled) {
            for is_idle in [false, true] {
                self.piles.remove(&(agent.origin, is_idle, slot));
            }
        }
    }

    /// Makes a piled agent come to the top before the agents that have no order.
    pub fn hurry(&mut self, slot: Slot) {
        let agent = &self.tracks[slot];
        if agent.is_piled && self.piles.remove(&(agent.origin, true, slot)) {
            self.piles.insert((agent.origin, false, slot));
        }
    }

    /// The agents for which there is room on top of their piles. Only agents that are leaving take up room, so every
    /// agent eventually comes to the top.
    pub fn due_to_surface(&self, is_leaving: impl Fn(Slot) -> bool) -> Vec<Slot> {
        let (mut due, mut next) = (Vec::new(), self.piles.first());
        while let Some(&(tile, ..)) = next {
            let (least, most) = ((tile, false, 0), (tile, true, Slot::MAX));
            let leaving = self.standing(tile).filter(|&slot| is_leaving(slot));
            let room = TOP - leaving.take(TOP).count();
            due.extend(
                self.piles
                    .range(least..most)
                    .take(room)
                    .map(|piled| piled.2),
            );
            next = self.piles.range(most..).next();
        }
        due
    }

    /// Brings an agent to the top of its pile.
    pub fn surface(&mut self, slot: Slot) {
        self.unpile(slot);
        self.join_queues(slot);
    }

    /// The agents that stand on a tile or are leaving it.
    fn standing(&self, tile: NavPos) -> impl Iterator<Item = Slot> {
        let is_there = move |found: &Reservation| {
            let agent = &self.tracks[found.slot()];
            found.is_origin_of(agent) && agent.origin == tile
        };
        self.queues.at(tile).filter(is_there).map(Reservation::slot)
    }
}
