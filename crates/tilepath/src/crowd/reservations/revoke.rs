//! Taking back granted steps, when the map or the game has made them impossible.

use std::collections::BTreeMap;

use super::{Reservation, Reservations};
use crate::NavPos;
use crate::crowd::{CrowdStep, Slot, geometry};

/// Steps that have been taken back, which belong on the agent's route again.
#[derive(Clone, Debug)]
#[cfg_attr(
    feature = "unstable_serde",
    derive(serde::Serialize, serde::Deserialize)
)]
pub(in crate::crowd) struct Revoked {
    pub slot: Slot,
    /// The cell that the steps lead from.
    pub head: NavPos,
    /// The steps, in reverse order.
    pub steps: Vec<CrowdStep>,
}

impl Reservations {
    /// The granted steps that an agent has begun: none or one.
    pub fn begun(&self, slot: Slot) -> usize {
        usize::from(self.motions[slot].progress > 0.0)
    }

    /// Takes back all but `keep` of an agent's steps, and every step of another agent that depended on them. An agent
    /// that loses a step that it has begun turns round.
    pub fn revoke(&mut self, slot: Slot, keep: usize) {
        let kept = self.dependents(slot, keep);
        let mut cells = Vec::new();
        for (&slot, &keep) in &kept {
            cells.extend(super::all_of(&self.tracks[slot], slot).map(|(cell, _)| cell));
            self.truncate_steps(slot, keep);
        }
        for &slot in kept.keys() {
            if self.tracks[slot].forced && self.is_entering_occupied(slot) {
                // Both ends of the step are taken, so the agent overlaps another for a while, and they then spread out.
                self.tracks[slot].unordered = true;
            }
        }
        for cell in cells {
            self.refresh_limits_at(cell, Slot::MAX);
        }
    }

    /// Turns an agent round again, and revokes no steps of other agents. Revoking those could turn it round once more.
    pub fn turn_round_alone(&mut self, slot: Slot) {
        self.truncate_steps(slot, 0);
        self.tracks[slot].unordered = true;
        self.refresh_limit(slot);
    }

    /// The steps that have been taken back since the last call.
    pub fn take_revoked(&mut self) -> Vec<Revoked> {
        std::mem::take(&mut self.revoked)
    }

    /// Whether an agent's first step leads onto another agent that has no step by which to leave.
    pub(super) fn is_entering_occupied(&self, slot: Slot) -> bool {
        let agent = &self.tracks[slot];
        let stays =
            |other: Slot| self.tracks[other].speed > 0.0 || self.tracks[other].steps.is_empty();
        agent.steps.len() == 1
            && geometry::entered(agent.origin, agent.steps[0], agent.size)
                .any(|cell| self.occupants(slot, cell).any(stays))
    }

    /// For each agent that loses steps, the number that it keeps.
    fn dependents(&self, slot: Slot, keep: usize) -> BTreeMap<Slot, usize> {
        let (mut kept, mut open) = (BTreeMap::new(), vec![(slot, keep)]);
        while let Some((slot, keep)) = open.pop() {
            let agent = &self.tracks[slot];
            if keep >= *kept.get(&slot).unwrap_or(&agent.steps.len()) {
                continue;
            }
            kept.insert(slot, keep);
            let own = Reservation::new(slot, agent, keep);
            for cell in geometry::footprint(agent.tile(keep), agent.size) {
                for later in self.queues.at(cell).skip_while(|&found| found != own) {
                    let other = &self.tracks[later.slot()];
                    if later.slot() != slot
                        && later.layers & own.layers != 0
                        && !later.is_origin_of(other)
                    {
                        let before = later.steps(other) - 1;
                        if !geometry::overlap((other.tile(before), other.size), (cell, 1)) {
                            open.push((later.slot(), before));
                        }
                    }
                }
            }
        }
        kept
    }

    /// Takes back an agent's steps after the first `keep`.
    fn truncate_steps(&mut self, slot: Slot, keep: usize) {
        let turns = keep < self.begun(slot);
        let agent = &mut self.tracks[slot];
        let (first, mut steps) = (agent.steps[0], Vec::new());
        while agent.steps.len() > keep {
            for (cell, reservation) in super::of_tile(agent, slot, agent.steps.len()) {
                self.queues.remove(cell, reservation);
            }
            steps.extend(agent.steps.pop_back());
            self.granted -= 1;
        }
        agent.head = agent.tile(keep);
        self.revoked.push(Revoked {
            slot,
            head: agent.head,
            steps,
        });
        if keep == 0 {
            (agent.forced, agent.unordered) = (false, false);
        }
        if turns {
            let back = CrowdStep::new(agent.origin, first.is_link());
            let progress = 1.0 - self.motions[slot].progress;
            self.lift(slot);
            self.reserve(slot, first.to(), Some((back, progress)));
        }
    }

    /// The agents whose granted steps may have been closed by an edit of `cells`. `None` means that any cell may have
    /// changed.
    pub fn affected_by(&self, cells: Option<&[NavPos]>) -> Vec<Slot> {
        let mut slots: Vec<Slot> = match cells {
            // An edit affects the steps into its cell, and the steps past its corners, which end beside the cell.
            Some(cells) if cells.len() * 9 < self.granted => {
                let around = |&cell: &NavPos| {
                    let beside = geometry::DIRECTIONS
                        .map(|offset| geometry::shifted(self.shape, cell, offset));
                    beside.into_iter().chain([cell])
                };
                let found = cells
                    .iter()
                    .flat_map(around)
                    .flat_map(|cell| self.queues.at(cell));
                found.map(Reservation::slot).collect()
            }
            _ => (0..self.tracks.len())
                .filter(|&slot| !self.tracks[slot].steps.is_empty())
                .collect(),
        };
        slots.sort_unstable();
        slots.dedup();
        slots
    }
}
