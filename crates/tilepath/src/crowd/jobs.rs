//! The searches that may span updates, and the blocking and waking of agents.

use std::collections::VecDeque;

use super::agent::{Block, Cause, Order, Slot};
use super::detour::Detour;
use super::joint::JointSearch;
use super::{Crowd, CrowdAgentId};
use crate::{NavGrid, NavPos, Search};

/// An opening further than this from a jam, along either axis, cannot change what a joint search finds.
const JAM_RADIUS: u32 = 256;
/// The steps for which a blocked agent tries to get off a tile that it shares.
const UNSTACKING: f32 = 64.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Task {
    /// Find a route to the agent's target.
    Route,
    /// Find a way round agents that cannot be moved, or onto a detached route.
    Detour,
    /// Find joint moves out of a jam.
    Joint,
    /// Find a way with less traffic.
    Replan,
}

impl Task {
    const ALL: [Self; 4] = [Self::Route, Self::Detour, Self::Joint, Self::Replan];

    fn bit(self) -> u8 {
        1 << self as u8
    }
}

/// An agent, under one of its orders.
type Owner = (CrowdAgentId, u32);

#[derive(Clone, Debug)]
enum Work {
    Route(Search),
    Detour(Detour),
    Joint(JointSearch),
}

/// The jobs of one task. They run one at a time, in order, which bounds their memory.
#[derive(Clone, Debug, Default)]
struct Lane {
    running: Option<(Owner, Box<Work>)>,
    queue: VecDeque<Owner>,
}

impl Lane {
    fn is_empty(&self) -> bool {
        self.running.is_none() && self.queue.is_empty()
    }
}

#[derive(Clone, Debug, Default)]
pub(super) struct Jobs {
    lanes: [Lane; 4],
    /// Agents whose options have changed, so that their granted steps may no longer be legal.
    pub(super) recheck: Vec<CrowdAgentId>,
    /// Agents that were blocked while they shared a tile, each with the update in which that was.
    stacked: Vec<(CrowdAgentId, u64)>,
}

impl Jobs {
    pub(super) fn is_empty(&self) -> bool {
        self.lanes.iter().all(Lane::is_empty) && self.stacked.is_empty()
    }
}

impl Crowd {
    pub(super) fn queue_job(&mut self, slot: Slot, task: Task) {
        if self.agents[slot].queued & task.bit() == 0 {
            self.agents[slot].queued |= task.bit();
            let owner = (self.id(slot), self.agents[slot].version);
            self.jobs.lanes[task as usize].queue.push_back(owner);
        }
    }

    /// Shares the budget among the lanes that have work.
    pub(super) fn run_jobs(&mut self, grid: &NavGrid) {
        for turn in 0..Task::ALL.len() {
            // The lanes take turns to go first, so that the least budget starves none.
            let first = if self.lockstep {
                0
            } else {
                self.clock as usize
            };
            let task = |turn: usize| Task::ALL[(first % 4 + turn) % 4];
            let others = (turn + 1..4)
                .filter(|&later| !self.jobs.lanes[task(later) as usize].is_empty())
                .count() as i64;
            let kept = self.budget.max(0) / (others + 1) * others;
            self.budget -= kept;
            self.run_lane(grid, task(turn));
            self.budget += kept;
        }
    }

    fn run_lane(&mut self, grid: &NavGrid, task: Task) {
        while self.budget > 0 {
            let lane = &mut self.jobs.lanes[task as usize];
            let (owner, work) = match lane.running.take() {
                Some((owner, work)) => (owner, Some(work)),
                None => match lane.queue.pop_front() {
                    Some(owner) => (owner, None),
                    None => return,
                },
            };
            let Some(slot) = self
                .slot(owner.0)
                .filter(|&slot| self.agents[slot].version == owner.1)
            else {
                if let Some(Work::Joint(search)) = work.as_deref() {
                    self.dissolve_plan(search.plan);
                }
                continue;
            };
            let Some(mut work) = work.or_else(|| self.begin_job(grid, slot, task).map(Box::new))
            else {
                continue;
            };
            let done = match &mut *work {
                Work::Route(search) => self.advance_route_search(grid, slot, search),
                Work::Detour(detour) => self.advance_detour(grid, slot, detour),
                Work::Joint(search) => self.advance_joint_search(slot, search),
            };
            if !done {
                self.jobs.lanes[task as usize].running = Some((owner, work));
            }
        }
    }

    fn begin_job(&mut self, grid: &NavGrid, slot: Slot, task: Task) -> Option<Work> {
        self.budget -= 1;
        // From here on a new cause needs a new job, as this one may already have looked.
        self.agents[slot].queued &= !task.bit();
        let agent = &self.agents[slot];
        match task {
            Task::Route => {
                let search =
                    Search::new(agent.head, agent.target?, self.graph.options(agent.profile));
                Some(Work::Route(search))
            }
            Task::Detour => self.begin_detour(grid, slot).map(Work::Detour),
            Task::Replan => self.begin_replan(grid, slot).map(Work::Detour),
            Task::Joint => self.begin_joint_search(grid, slot).map(Work::Joint),
        }
    }

    fn advance_route_search(&mut self, grid: &NavGrid, slot: Slot, search: &mut Search) -> bool {
        let before = search.steps();
        let done = search
            .advance(grid, self.budget.clamp(0, u32::MAX.into()) as u32)
            .is_some();
        self.budget -= i64::from(search.steps() - before).max(1);
        let Some(route) = search.advance(grid, 0).filter(|_| done) else {
            return false;
        };
        let target = self.agents[slot].target;
        if route.tiles().is_empty() || !self.agents[slot].held.is_empty() {
            self.fail_order(slot);
        } else {
            self.adopt_route(slot, None, route.tiles(), route.link_steps());
            let agent = &mut self.agents[slot];
            (agent.target, agent.falls_short) = (target, !route.found());
            self.note_change(slot).rerouted = true;
            // With no budget to keep to, every route can be known to those who look for less traffic.
            if self.lockstep {
                self.count_route(slot);
            }
        }
        true
    }

    /// Lets an agent rest until one of `others`, the first of which is named as the blocker, moves on or is changed.
    pub(super) fn block(&mut self, slot: Slot, cause: Cause, others: &[Slot]) {
        let (id, by) = (
            self.id(slot),
            self.id(others.first().copied().unwrap_or(slot)),
        );
        for &other in others {
            if !self.agents[other].waiters.contains(&id) {
                self.agents[other].waiters.push(id);
            }
        }
        self.uncount_route(slot);
        if self.is_stacked(slot) {
            self.jobs.stacked.push((id, self.clock));
        }
        let agent = &mut self.agents[slot];
        (agent.choices, agent.waiting) = (None, false);
        if agent
            .block
            .replace(Block { by, cause })
            .is_none_or(|old| old.by != by)
        {
            self.note_change(slot);
        }
    }

    /// Moves blocked agents off the tiles that they share, as their routes will not.
    pub(super) fn spread_blocked(&mut self, grid: &NavGrid) {
        for (id, since) in std::mem::take(&mut self.jobs.stacked) {
            let Some(slot) = self.slot(id) else { continue };
            let agent = &self.agents[slot];
            if agent.block.is_some()
                && !agent.is_immobile()
                && self.is_stacked(slot)
                && self.steps_since(slot, since) < UNSTACKING
            {
                if self.budget > 0
                    && agent.steps.is_empty()
                    && !agent.in_plan
                    && agent.round != self.round
                {
                    self.push(grid, slot);
                }
                self.jobs.stacked.push((id, since));
            }
        }
    }

    pub(super) fn unblock(&mut self, slot: Slot) {
        if self.agents[slot].block.take().is_some() {
            self.note_change(slot);
            self.enlist(slot);
        }
    }

    /// Has a blocked agent look again for a way. It stays blocked unless it finds one.
    pub(super) fn wake(&mut self, slot: Slot) {
        match self.agents[slot].block.map(|block| block.cause) {
            Some(Cause::Obstruction) => self.queue_job(slot, Task::Detour),
            Some(Cause::Jam) => self.queue_job(slot, Task::Joint),
            None => {}
        }
    }

    pub(super) fn wake_waiters(&mut self, slot: Slot) {
        for id in std::mem::take(&mut self.agents[slot].waiters) {
            if let Some(waiter) = self.slot(id) {
                self.wake(waiter);
            }
        }
    }

    /// Wakes those that an edit of these cells, or with `None` of any, may have given a way.
    pub(super) fn wake_for_opening(&mut self, cells: Option<&[NavPos]>) {
        for slot in 0..self.agents.len() {
            let agent = &self.agents[slot];
            let near = |cell: &NavPos| {
                cell.x
                    .abs_diff(agent.head.x)
                    .max(cell.y.abs_diff(agent.head.y))
                    <= JAM_RADIUS
            };
            match (agent.block, agent.target) {
                (
                    Some(Block {
                        cause: Cause::Jam, ..
                    }),
                    _,
                ) if cells.is_some_and(|cells| !cells.iter().any(near)) => {}
                (Some(_), _) => self.wake(slot),
                (None, Some(_)) if agent.order == Order::Failed => {
                    self.queue_job(slot, Task::Route)
                }
                _ => {}
            }
        }
    }
}
