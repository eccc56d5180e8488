//! The joint plans in progress: their agents, the cells locked for them, and the granting of their moves.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use rustc_hash::FxHashMap;

use crate::crowd::cell_lists::CellLists;
use crate::crowd::detour::LONGEST_WAIT;
use crate::crowd::jobs::Task;
use crate::crowd::reservations::{Conflict, Reservations};
use crate::crowd::{Crowd, CrowdAgentId, CrowdStep, Slot, geometry};
use crate::{NavGrid, NavPos};

pub(in crate::crowd) type PlanId = u64;
/// An agent, and the tile that it goes to.
type Move = (Slot, NavPos);

#[derive(Clone, Debug, Default)]
#[cfg_attr(
    feature = "unstable_serde",
    derive(serde::Serialize, serde::Deserialize)
)]
pub(in crate::crowd) struct Plans {
    plans: BTreeMap<PlanId, Plan>,
    /// The agents that move only as a plan says.
    members: FxHashMap<Slot, PlanId>,
    /// The layers on which each cell is closed to agents that are in no plan.
    locks: CellLists<u32>,
    made: PlanId,
    interrupted: Vec<Interruption>,
}

/// A plan that was interrupted, for example because a member halted at a door. If the other members were released, they
/// would undo the plan's moves.
#[derive(Clone, Debug)]
#[cfg_attr(
    feature = "unstable_serde",
    derive(serde::Serialize, serde::Deserialize)
)]
struct Interruption {
    owner: CrowdAgentId,
    members: Vec<CrowdAgentId>,
    /// The update in which the plan was interrupted, and the empty plan that keeps the members still.
    since: u64,
    hold: PlanId,
}

#[derive(Clone, Debug, Default)]
#[cfg_attr(
    feature = "unstable_serde",
    derive(serde::Serialize, serde::Deserialize)
)]
struct Plan {
    members: Vec<Slot>,
    /// The agent that the plan is for. It is set once the plan has its moves.
    owner: Option<Slot>,
    locked: BTreeSet<(NavPos, u32)>,
    /// The moves that are not granted yet, in order. `None` while the search for them is in progress.
    moves: Option<VecDeque<Move>>,
}

impl Plans {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.members.is_empty() && self.interrupted.is_empty()
    }

    pub(super) fn contains(&self, id: PlanId) -> bool {
        self.plans.contains_key(&id)
    }

    #[inline]
    pub fn has_member(&self, slot: Slot) -> bool {
        self.members.contains_key(&slot)
    }

    #[inline]
    pub fn is_locked(&self, cell: NavPos, layers: u32) -> bool {
        self.locks.at(cell).any(|locked| locked & layers != 0)
    }

    /// Opens a plan while its moves are searched for. Its members stand still, and other agents keep off the cells that
    /// the members may move to.
    pub(super) fn open(
        &mut self,
        tracks: &Reservations,
        members: &[Slot],
        moves: impl Iterator<Item = Move>,
    ) -> PlanId {
        self.made += 1;
        self.members
            .extend(members.iter().map(|&slot| (slot, self.made)));
        self.plans.insert(
            self.made,
            Plan {
                members: members.to_vec(),
                ..Plan::default()
            },
        );
        self.lock(self.made, tracks, moves);
        self.made
    }

    /// Locks exactly the cells of these moves for a plan.
    fn lock(&mut self, id: PlanId, tracks: &Reservations, moves: impl Iterator<Item = Move>) {
        let Some(plan) = self.plans.get_mut(&id) else {
            return;
        };
        let cells = |(slot, tile): Move| {
            geometry::footprint(tile, tracks[slot].size)
                .map(move |cell| (cell, tracks[slot].layers))
        };
        for (cell, layers) in std::mem::replace(&mut plan.locked, moves.flat_map(cells).collect()) {
            self.locks.remove(cell, layers);
        }
        for &(cell, layers) in &plan.locked {
            self.locks.push_front(cell, layers);
        }
    }

    /// Ends a plan, and returns its members.
    fn close(&mut self, id: PlanId) -> Vec<Slot> {
        let plan = self.plans.remove(&id).unwrap_or_default();
        plan.locked
            .into_iter()
            .for_each(|(cell, layers)| self.locks.remove(cell, layers));
        plan.members
            .iter()
            .for_each(|slot| _ = self.members.remove(slot));
        plan.members
    }
}

impl Crowd {
    /// Gives a plan its moves, and frees the cells that they do not need.
    pub(super) fn start_plan(&mut self, owner: Slot, id: PlanId, moves: VecDeque<Move>) {
        self.plans
            .lock(id, &self.reservations, moves.iter().copied());
        let progress = self.agents[owner].trip.progress;
        if let Some(plan) = self.plans.plans.get_mut(&id) {
            (plan.moves, plan.owner) = (Some(moves), Some(owner));
            plan.members
                .iter()
                .filter(|&&slot| slot != owner)
                .for_each(|&slot| self.agents[slot].note_disturbance(&progress));
        }
        self.agents[owner].trip.plans += u8::from(self.is_jammed(owner));
        self.unblock(owner);
    }

    /// Ends the plan that an agent is in, because the plan is no longer valid.
    #[inline]
    pub(in crate::crowd) fn leave_plan(&mut self, slot: Slot) {
        let Some(&id) = self.plans.members.get(&slot) else {
            return;
        };
        if let Some(Plan {
            owner: Some(owner),
            members,
            ..
        }) = self.plans.plans.get(&id)
        {
            let (owner, members) = (
                self.id(*owner),
                members.iter().map(|&slot| self.id(slot)).collect(),
            );
            self.plans.interrupted.push(Interruption {
                owner,
                members,
                since: self.clock,
                hold: id,
            });
        }
        self.dissolve_plan(id);
    }

    /// Keeps the members of each interrupted plan still while any member is stopped. The owner then plans again.
    pub(in crate::crowd) fn resume_plans(&mut self) {
        for mut own in std::mem::take(&mut self.plans.interrupted) {
            self.dissolve_plan(own.hold);
            let Some(owner) = self.slot(own.owner) else {
                continue;
            };
            let mut members: Vec<_> = own.members.iter().filter_map(|&id| self.slot(id)).collect();
            let has_stopped = members
                .iter()
                .any(|&slot| self.reservations[slot].speed == 0.0);
            members.retain(|&slot| {
                !self.plans.has_member(slot) && !self.reservations[slot].is_immobile()
            });
            if !has_stopped {
                self.agents[owner].trip.is_interrupted = true;
                self.queue_job(owner, Task::Joint);
            } else if members
                .first()
                .is_some_and(|&slot| self.steps_since(slot, own.since) < LONGEST_WAIT)
            {
                own.hold = self
                    .plans
                    .open(&self.reservations, &members, std::iter::empty());
                self.plans.interrupted.push(own);
            }
        }
    }

    pub(in crate::crowd) fn dissolve_plan(&mut self, id: PlanId) {
        for slot in self.plans.close(id) {
            self.review(slot);
        }
    }

    /// Grants every planned move that need not wait for an earlier one.
    pub(in crate::crowd) fn advance_plans(&mut self, grid: &NavGrid) {
        let started = self
            .plans
            .plans
            .iter_mut()
            .filter_map(|(&id, plan)| Some((id, plan.moves.take()?)));
        for (id, mut moves) in started.collect::<Vec<_>>() {
            let Some(count) = self.plans.plans.get(&id).map(|plan| plan.members.len()) else {
                continue;
            };
            if self.grant_moves(grid, count, &mut moves) && !moves.is_empty() {
                self.plans
                    .plans
                    .entry(id)
                    .and_modify(|plan| plan.moves = Some(moves));
            } else {
                self.dissolve_plan(id);
            }
        }
    }

    /// Returns false if an edit, or an agent from outside, has spoilt the plan.
    fn grant_moves(&mut self, grid: &NavGrid, members: usize, moves: &mut VecDeque<Move>) -> bool {
        // The moves that must wait. A later move of the same agent, or to the same cells, must not overtake them.
        let mut waiting: Vec<Move> = Vec::new();
        while let Some(&(slot, tile)) = moves
            .get(waiting.len())
            .filter(|_| waiting.len() < 4 * members)
        {
            let (track, is_first) = (&self.reservations[slot], waiting.is_empty());
            let comes_first = |&(other, to): &Move| {
                other == slot
                    || geometry::overlap((to, self.reservations[other].size), (tile, track.size))
            };
            let most = if self.lockstep {
                1
            } else {
                self.reservations.requested(slot).max(2)
            };
            if track.steps.len() < most && !waiting.iter().any(comes_first) {
                let is_legal = |&step: &CrowdStep| {
                    self.graph
                        .cost(grid, self.agents[slot].profile, track.head, step)
                        .is_some()
                };
                let Some(step) = [false, true]
                    .map(|link| CrowdStep::new(tile, link))
                    .into_iter()
                    .find(is_legal)
                else {
                    return false;
                };
                match self.conflict(slot, step) {
                    None => {
                        moves.remove(waiting.len());
                        self.insert_step(grid, slot, step);
                        self.agents[slot].trip.progress.lose(1.0);
                        self.grant(slot);
                        continue;
                    }
                    Some(Conflict::Agent(other)) if is_first || !self.plans.has_member(other) => {
                        return false;
                    }
                    // An agent that has stopped permanently in mid-step may be what keeps a big agent off the cell.
                    Some(_)
                        if is_first
                            && track.steps.is_empty()
                            && self
                                .reservations
                                .neighbours(slot)
                                .into_iter()
                                .any(|other| self.reservations[other].is_immobile()) =>
                    {
                        return false;
                    }
                    Some(_) => {}
                }
            }
            waiting.push((slot, tile));
        }
        true
    }
}
