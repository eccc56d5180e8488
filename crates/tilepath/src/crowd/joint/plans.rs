//! Joint plans under way: their agents, the cells kept for them, and the granting of their moves.

use crate::crowd::agent::{Cause, Slot};
use crate::crowd::cell_lists::CellLists;
use crate::crowd::reservations::Conflict;
use crate::crowd::{Crowd, CrowdStep, geometry};
use crate::{NavGrid, NavPos};

#[derive(Clone, Debug, Default)]
pub(in crate::crowd) struct Plans {
    list: Vec<Plan>,
    /// The layers on which each cell is closed to agents that are in no plan.
    locks: CellLists<u32>,
    made: u64,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Plan {
    id: u64,
    members: Vec<Slot>,
    locked: Vec<(NavPos, u32)>,
    /// The moves yet to be granted, in order. `None` while they are being sought.
    moves: Option<Vec<(Slot, NavPos)>>,
    /// The members that cannot reach their goals, each with the agents to wait for.
    losers: Vec<(Slot, Vec<Slot>)>,
}

impl Plans {
    pub(in crate::crowd) fn is_empty(&self) -> bool {
        self.list.is_empty()
    }

    pub(super) fn contains(&self, id: u64) -> bool {
        self.list.iter().any(|plan| plan.id == id)
    }
}

impl Crowd {
    #[inline]
    pub(in crate::crowd) fn is_locked(&self, slot: Slot, cell: NavPos) -> bool {
        !self.plans.is_empty()
            && self
                .plans
                .locks
                .at(cell)
                .any(|layers| layers & self.agents[slot].precedence.layers != 0)
    }

    pub(super) fn is_locked_under(&self, slot: Slot, tile: NavPos) -> bool {
        geometry::footprint(tile, self.agents[slot].size).any(|cell| self.is_locked(slot, cell))
    }

    /// Keeps some agents still, and others off their tiles, while their moves are sought.
    pub(super) fn open_plan(&mut self, members: &[Slot], tiles: &[NavPos]) -> u64 {
        let size = members
            .iter()
            .map(|&slot| self.agents[slot].size)
            .max()
            .unwrap_or(1);
        let layers = members.iter().fold(0, |layers, &slot| {
            layers | self.agents[slot].precedence.layers
        });
        let mut locked: Vec<_> = tiles
            .iter()
            .flat_map(|&tile| geometry::footprint(tile, size))
            .map(|cell| (cell, layers))
            .collect();
        locked.sort_unstable();
        locked.dedup();
        locked
            .iter()
            .for_each(|&(cell, layers)| self.plans.locks.push_front(cell, layers));
        members
            .iter()
            .for_each(|&slot| self.agents[slot].in_plan = true);
        self.plans.made += 1;
        self.plans.list.push(Plan {
            id: self.plans.made,
            members: members.to_vec(),
            locked,
            ..Plan::default()
        });
        self.plans.made
    }

    /// Gives a plan its moves, and frees the cells that they do not need.
    pub(super) fn start_plan(
        &mut self,
        id: u64,
        moves: Vec<(Slot, NavPos)>,
        losers: Vec<(Slot, Vec<Slot>)>,
    ) {
        let Some(plan) = self.plans.list.iter_mut().find(|plan| plan.id == id) else {
            return;
        };
        let cells =
            |&(slot, tile): &(Slot, NavPos)| geometry::footprint(tile, self.agents[slot].size);
        let needed: rustc_hash::FxHashSet<_> = moves.iter().flat_map(cells).collect();
        for (cell, layers) in plan
            .locked
            .extract_if(.., |(cell, _)| !needed.contains(cell))
        {
            self.plans.locks.remove(cell, layers);
        }
        (plan.moves, plan.losers) = (Some(moves), losers);
    }

    /// Ends the plan that an agent is in, as it no longer holds.
    pub(in crate::crowd) fn leave_plan(&mut self, slot: Slot) {
        if self.agents[slot].in_plan
            && let Some(plan) = self
                .plans
                .list
                .iter()
                .find(|plan| plan.members.contains(&slot))
        {
            self.dissolve_plan(plan.id);
        }
    }

    pub(in crate::crowd) fn dissolve_plan(&mut self, id: u64) {
        let Some(index) = self.plans.list.iter().position(|plan| plan.id == id) else {
            return;
        };
        let plan = self.plans.list.remove(index);
        plan.locked
            .iter()
            .for_each(|&(cell, layers)| self.plans.locks.remove(cell, layers));
        let finished = plan.moves.is_some_and(|moves| moves.is_empty());
        plan.members
            .iter()
            .for_each(|&slot| self.agents[slot].in_plan = false);
        for &slot in &plan.members {
            self.claim_goal(slot);
            self.check_arrival(slot);
            self.enlist(slot);
            // A blocked agent may have been in the middle of looking again.
            if !finished || std::mem::take(&mut self.agents[slot].woken_in_plan) {
                self.wake(slot);
            }
        }
        for (slot, others) in plan.losers.into_iter().filter(|_| finished) {
            self.concede(slot, &others);
            // A search of their own that fell due during the plan was dropped.
            others.iter().for_each(|&other| self.check_for_jam(other));
        }
    }

    /// Lets an agent that cannot get through rest: where it is, if any tile will do, or else as blocked.
    pub(super) fn concede(&mut self, slot: Slot, others: &[Slot]) {
        if self.agents[slot].is_flexible() {
            self.settle_here(slot);
        } else if !self.agents[slot].route.is_empty() {
            self.block(slot, Cause::Jam, others);
        }
    }

    /// Grants every planned move that need not wait for an earlier one.
    pub(in crate::crowd) fn advance_plans(&mut self, grid: &NavGrid) {
        for index in (0..self.plans.list.len()).rev() {
            let id = self.plans.list[index].id;
            let Some(mut moves) = self.plans.list[index].moves.take() else {
                continue;
            };
            let members = self.plans.list[index].members.clone();
            let holds = self.grant_moves(grid, &members, &mut moves);
            let over = !holds || moves.is_empty();
            self.plans.list[index].moves = Some(moves);
            if over {
                self.dissolve_plan(id);
            }
        }
    }

    /// Returns false if an edit, or an agent from outside, has spoilt the plan.
    fn grant_moves(
        &mut self,
        grid: &NavGrid,
        members: &[Slot],
        moves: &mut Vec<(Slot, NavPos)>,
    ) -> bool {
        let (mut waiting, mut needed) = (Vec::new(), Vec::new());
        let mut index = 0;
        while let Some(&(slot, tile)) = moves
            .get(index)
            .filter(|_| waiting.len() < members.len() && index < 64)
        {
            let agent = &self.agents[slot];
            let footprint = (tile, agent.size);
            let most = if self.lockstep {
                1
            } else {
                self.motions[slot].wanted.max(2) as usize
            };
            let in_turn = !waiting.contains(&slot)
                && !needed
                    .iter()
                    .any(|&other| geometry::overlap(other, footprint));
            if in_turn && agent.steps.len() < most {
                let legal = |&step: &CrowdStep| {
                    self.graph
                        .cost(grid, agent.profile, agent.head, step)
                        .is_some()
                };
                let Some(step) = [false, true]
                    .map(|link| CrowdStep::new(tile, link))
                    .into_iter()
                    .find(legal)
                else {
                    return false;
                };
                match self.conflict(slot, step) {
                    None => {
                        moves.remove(index);
                        self.insert_step(grid, slot, step);
                        self.grant(slot);
                        continue;
                    }
                    Some(Conflict::Agent(other)) if index == 0 || !members.contains(&other) => {
                        return false;
                    }
                    Some(_)
                        if index == 0
                            && agent.steps.is_empty()
                            && self.is_beside_immobile(slot, tile) =>
                    {
                        return false;
                    }
                    Some(_) => {}
                }
            }
            if !waiting.contains(&slot) {
                waiting.push(slot);
            }
            needed.push(footprint);
            index += 1;
        }
        true
    }

    /// Whether one that has stopped for good may be what keeps a big agent off a tile.
    fn is_beside_immobile(&self, slot: Slot, tile: NavPos) -> bool {
        let corner = geometry::shifted(self.shape, tile, (-1, -1));
        geometry::footprint(corner, self.agents[slot].size + 2).any(|cell| {
            self.occupants(slot, cell)
                .any(|other| self.agents[other].is_immobile())
        })
    }
}
