//! The searches that may span updates.

use std::collections::VecDeque;

use rustc_hash::FxHashSet;

use super::detour::Detour;
use super::joint::JointSearch;
use super::{Crowd, CrowdAgentId, Slot};
use crate::{NavGrid, Search};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(
    feature = "unstable_serde",
    derive(serde::Serialize, serde::Deserialize)
)]
pub(super) enum Task {
    /// Find a route to the agent's target.
    Route,
    /// Find a way round agents that cannot be moved, or onto a detached route.
    Detour,
    /// Find joint moves out of a jam.
    Joint,
    /// Find a way with less traffic.
    Replan,
    /// Find a free cell that meets the shape of an agent that has had to rest outside its shape.
    StepUp,
}

const TASKS: [Task; 5] = [
    Task::Route,
    Task::Detour,
    Task::Joint,
    Task::Replan,
    Task::StepUp,
];

/// An agent, and the version of its order.
type Owner = (CrowdAgentId, u32);

#[derive(Clone, Debug)]
#[cfg_attr(
    feature = "unstable_serde",
    derive(serde::Serialize, serde::Deserialize)
)]
#[expect(
    clippy::large_enum_variant,
    reason = "a crowd has few jobs in progress"
)]
enum Work {
    /// A crowd cannot be serialized during a route search. The plugin never starts one, as it finds routes itself.
    #[cfg_attr(feature = "unstable_serde", serde(skip))]
    Route(Search),
    Detour(Detour),
    Joint(JointSearch),
}

/// The jobs of one task. They run one at a time, in order, which bounds their memory.
#[derive(Clone, Debug, Default)]
#[cfg_attr(
    feature = "unstable_serde",
    derive(serde::Serialize, serde::Deserialize)
)]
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
#[cfg_attr(
    feature = "unstable_serde",
    derive(serde::Serialize, serde::Deserialize)
)]
pub(super) struct Jobs {
    lanes: [Lane; TASKS.len()],
    queued: FxHashSet<(Owner, Task)>,
    /// The jobs that must wait until some agents have moved. They are queued again in the next update.
    postponed: Vec<(Owner, Task)>,
}

impl Jobs {
    pub fn is_empty(&self) -> bool {
        self.queued.is_empty() && self.postponed.is_empty() && self.lanes.iter().all(Lane::is_empty)
    }

    pub fn resume_postponed(&mut self) {
        for (owner, task) in std::mem::take(&mut self.postponed) {
            self.queue(owner, task);
        }
    }

    fn queue(&mut self, owner: Owner, task: Task) {
        if self.queued.insert((owner, task)) {
            self.lanes[task as usize].queue.push_back(owner);
        }
    }

    /// The job that is in progress, or else the next job in the queue, which has no `Work` yet.
    fn next(&mut self, task: Task) -> Option<(Owner, Option<Box<Work>>)> {
        let lane = &mut self.lanes[task as usize];
        if let Some((owner, work)) = lane.running.take() {
            return Some((owner, Some(work)));
        }
        let owner = lane.queue.pop_front()?;
        // From here on a new cause needs a new job, as this job may already have read the old state.
        self.queued.remove(&(owner, task));
        Some((owner, None))
    }
}

impl Crowd {
    pub(super) fn queue_job(&mut self, slot: Slot, task: Task) {
        self.jobs
            .queue((self.id(slot), self.agents[slot].version), task);
    }

    pub(super) fn postpone_job(&mut self, slot: Slot, task: Task) {
        self.jobs
            .postponed
            .push(((self.id(slot), self.agents[slot].version), task));
    }

    /// Shares the budget among the lanes that have work.
    pub(super) fn run_jobs(&mut self, grid: &NavGrid) {
        // The lanes take turns to go first, so that even the smallest budget starves no lane.
        let mut tasks = TASKS;
        tasks.rotate_left(if self.lockstep {
            0
        } else {
            self.clock as usize % TASKS.len()
        });
        for (turn, task) in tasks.into_iter().enumerate() {
            let has_work = |&&later: &&Task| !self.jobs.lanes[later as usize].is_empty();
            let others = tasks[turn + 1..].iter().filter(has_work).count() as i64;
            let kept = self.budget.max(0) / (others + 1) * others;
            self.budget -= kept;
            self.run_lane(grid, task);
            self.budget += kept;
        }
    }

    fn run_lane(&mut self, grid: &NavGrid, task: Task) {
        while self.budget > 0
            && let Some((owner, work)) = self.jobs.next(task)
        {
            let Some(slot) = self
                .slot(owner.0)
                .filter(|&slot| self.agents[slot].version == owner.1)
            else {
                if let Some(Work::Joint(search)) = work.as_deref() {
                    self.dissolve_plan(search.plan());
                }
                continue;
            };
            let Some(mut work) = work.or_else(|| self.begin_job(grid, slot, task).map(Box::new))
            else {
                continue;
            };
            let is_done = match &mut *work {
                Work::Route(search) => self.advance_route_search(grid, slot, search),
                Work::Detour(detour) => self.advance_detour(grid, slot, detour),
                Work::Joint(search) => self.advance_joint_search(grid, slot, search),
            };
            if !is_done {
                self.jobs.lanes[task as usize].running = Some((owner, work));
            }
        }
    }

    fn begin_job(&mut self, grid: &NavGrid, slot: Slot, task: Task) -> Option<Work> {
        self.budget -= 1;
        let agent = &self.agents[slot];
        match task {
            Task::Route => Some(Work::Route(Search::new(
                self.head(slot),
                agent.target?,
                self.graph.options(agent.profile),
            ))),
            Task::Detour => self.begin_detour(grid, slot).map(Work::Detour),
            Task::Replan => self.begin_replan(grid, slot).map(Work::Detour),
            Task::Joint => self.begin_joint_search(grid, slot).map(Work::Joint),
            Task::StepUp => {
                self.step_up(grid, slot);
                None
            }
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
        if route.tiles().is_empty() || !self.reservations[slot].held.is_empty() {
            self.fail_order(slot);
        } else {
            self.adopt_route(slot, None, route.tiles(), route.link_steps());
            let agent = &mut self.agents[slot];
            (agent.target, agent.falls_short) = (target, !route.found());
            self.note_change(slot).rerouted = true;
            // `step` has no budget, so every route can be counted for the searches that avoid traffic.
            if self.lockstep {
                self.count_route(slot);
            }
        }
        true
    }
}
