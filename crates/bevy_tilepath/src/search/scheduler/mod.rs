//! Decides which request gets how many search steps. It reads no entity, map or clock, and runs no search.
//!
//! A job is *new* until its first slice. If that slice does not finish it, the job is *running* if there is room, and
//! otherwise *waiting*. A waiting job uses no search memory. A *retry* waits in a separate queue, and runs on a small
//! share of the budget. A job whose map is not ready is *held* until the end of the tick.

#[cfg(test)]
mod tests;

use std::cmp::Reverse;
use std::collections::VecDeque;

use bevy::ecs::entity::{EntityHashMap, EntityHashSet};
use bevy::prelude::*;
use tilepath::NavPos;

use super::budget::{MIN_SLICE, OVERHEAD};
use super::job::{Job, Ticket};
use crate::components::{Ids, Queued};

/// After this many restarts, a search continues even if its goal moves, so that its character starts walking.
const MAX_RESTARTS: u32 = 8;
/// The number of searches without a ceiling that run at a time. It is enough for every thread, and for a short search
/// to overtake a long search, but few enough that their memory stays in the cache.
const MAX_UNBOUNDED: u32 = 8;
/// An optional search, such as for a short cut, is requested only while fewer than this many jobs wait for their first
/// slice.
const MAX_OPTIONAL: usize = 32;
/// The first slices of this many requests take several ticks of the default budget.
const MIN_FLOOD: usize = 256;
/// At most `MAX_RETRIES` retries run at a time, each on at most 1 / `RETRY_SHARE` of the budget.
const MAX_RETRIES: usize = 2;
const RETRY_SHARE: u32 = 8;
/// The bytes that all running searches may use together. The oldest search alone may use more.
const MAX_MEMORY: usize = 128 << 20;

#[derive(Resource, Default)]
pub(crate) struct Scheduler {
    jobs: EntityHashMap<Job>,
    new: VecDeque<Ticket>,
    waiting: VecDeque<Ticket>,
    running: VecDeque<Ticket>,
    waiting_retries: VecDeque<Ticket>,
    held_new: Vec<Ticket>,
    held_running: Vec<Ticket>,
    /// The characters whose searches ended in the last tick, after their goals had restarted them.
    chasing: EntityHashSet,
    tickets: u64,
    tick: u32,
    budget: u32,
    /// The steps per tick that the running jobs could use, and the bytes that they used at the start of the tick.
    demand: u64,
    memory: usize,
}

/// Steps for one job.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Grant {
    pub(super) ticket: Ticket,
    pub(super) steps: u32,
}

/// The methods that planning calls.
impl Scheduler {
    /// Requests a search of at most `ceiling` steps a tick, unless one is under way.
    pub(crate) fn request(&mut self, entity: Entity, ceiling: u32) {
        match self.jobs.get_mut(&entity) {
            Some(job) if !job.is_retry => job.ceiling = ceiling,
            _ => {
                let restarts = self.chasing.remove(&entity).into();
                self.enqueue(entity, ceiling, restarts);
            }
        }
    }

    /// Like `request`, for a search that is likely to be long and to fail, and that must not delay other searches.
    pub(crate) fn request_retry(&mut self, entity: Entity, ceiling: u32) {
        if !self.has_job(entity) {
            let ceiling = ceiling.min((self.budget / RETRY_SHARE).max(MIN_SLICE));
            self.enqueue(entity, ceiling, 0).is_retry = true;
        }
    }

    pub(crate) fn cancel(&mut self, entity: Entity) {
        self.jobs.remove(&entity);
    }

    pub(crate) fn retain(&mut self, mut keeps: impl FnMut(Entity) -> bool) {
        self.jobs.retain(|&entity, _| keeps(entity));
    }

    /// Restores a request that was waiting when a lockstep game was saved.
    pub(crate) fn restore(&mut self, entity: Entity, ceiling: u32, queued: Queued) {
        let job = self.enqueue(entity, ceiling, 0);
        job.requested = job.requested.wrapping_sub(queued.ticks);
        (job.is_retry, job.misses) = (queued.is_retry, queued.misses);
    }

    /// Handles a change of goal. A search for a moving goal would never end if every move restarted it. So only the
    /// first move restarts it, and so does a long jump such as a new order. Otherwise the search continues, and its
    /// route is used as a temporary route.
    pub(crate) fn retarget(&mut self, entity: Entity, old: &[NavPos], new: &[NavPos]) {
        if let Some(job) = self
            .jobs
            .get(&entity)
            .filter(|job| job.has_started && !job.is_retry)
            && (job.restarts == 0 || job.restarts < MAX_RESTARTS && job.goal_has_jumped(old, new))
        {
            self.enqueue(entity, job.ceiling, job.restarts + 1);
        }
    }

    pub(crate) fn has_job(&self, entity: Entity) -> bool {
        self.jobs.contains_key(&entity)
    }

    /// Whether one more optional search would delay other searches.
    pub(crate) fn is_busy(&self) -> bool {
        self.has_queue() || self.new.len().min(self.jobs.len()) >= MAX_OPTIONAL
    }

    /// Whether so many requests wait for their first slices that those will take a share of many ticks.
    pub(super) fn is_flooded(&self) -> bool {
        self.new.len().min(self.jobs.len()) >= MIN_FLOOD
    }

    pub(crate) fn has_started(&self, entity: Entity) -> bool {
        self.jobs.get(&entity).is_some_and(|job| job.has_started)
    }

    /// Adds a job at the back of the queue of new jobs. It replaces any other job of the same character.
    fn enqueue(&mut self, entity: Entity, ceiling: u32, restarts: u32) -> &mut Job {
        self.tickets += 1;
        let number = self.tickets;
        let mut job = Job::new(Ticket { number, entity }, self.tick, ceiling);
        job.restarts = restarts;
        self.new.push_back(job.ticket);
        self.jobs.entry(entity).insert(job).into_mut()
    }
}

/// The methods that the executor calls, in the order of a tick.
impl Scheduler {
    pub(super) fn begin_tick(&mut self, budget: u32) {
        self.budget = budget;
        self.chasing.clear();
        // Invalid tickets are normally dropped at the front of a queue, so they would pile up in a queue that barely
        // moves.
        let jobs = &self.jobs;
        let is_valid = |ticket: &Ticket| find(jobs, *ticket).is_some();
        for queue in [&mut self.new, &mut self.waiting, &mut self.waiting_retries] {
            if queue.len() > 2 * jobs.len() {
                queue.retain(is_valid);
            }
        }
        self.running.retain(is_valid);
        self.memory = self.running_jobs().map(|job| job.memory).sum();
        self.evict_youngest();
        self.demand = self.running_jobs().map(|job| self.demand_of(job)).sum();
    }

    /// The next job that has had no slice yet.
    pub(super) fn next_new(&mut self) -> Option<Ticket> {
        let jobs = &self.jobs;
        std::iter::from_fn(|| self.new.pop_front()).find(|&ticket| find(jobs, ticket).is_some())
    }

    /// How many jobs wait for their first slice, at most.
    pub(super) fn new_count(&self) -> usize {
        self.new.len()
    }

    /// Keeps a new job for the next tick.
    pub(super) fn hold_new(&mut self, ticket: Ticket) {
        self.held_new.push(ticket);
    }

    /// Holds a running job until the next tick. The job keeps its place among the running jobs.
    pub(super) fn hold_running(&mut self, ticket: Ticket) {
        self.held_running.push(ticket);
    }

    /// Grants a job's first slice. `left` is the number of steps left in the turn.
    pub(super) fn grant_first(&mut self, ticket: Ticket, left: u32) -> Option<Grant> {
        self.grant(ticket, MIN_SLICE.min(left))
    }

    /// Admits a job that its first slice did not finish. The job runs if there is room, and otherwise waits.
    pub(super) fn admit(&mut self, ticket: Ticket) {
        let Some(is_retry) = find(&self.jobs, ticket).map(|job| job.is_retry) else {
            return;
        };
        let may_run = if is_retry {
            self.waiting_retries.is_empty() && self.has_room_for_retry()
        } else {
            self.waiting.is_empty() && self.has_room()
        };
        if may_run {
            self.start_running(ticket);
        } else if let Some(job) = self.job(ticket) {
            job.drop_search();
            let queue = if is_retry {
                &mut self.waiting_retries
            } else {
                &mut self.waiting
            };
            queue.push_back(ticket);
        }
    }

    /// Shares `left` steps among the running jobs, with the overhead of each slice. It is empty once the turn is over.
    pub(super) fn grant_round(&mut self, mut left: u32) -> Vec<Grant> {
        while self.has_room()
            && let Some(ticket) = self.waiting.pop_front()
        {
            self.start_running(ticket);
        }
        while !self.waiting_retries.is_empty()
            && self.has_room_for_retry()
            && let Some(ticket) = self.waiting_retries.pop_front()
        {
            self.start_running(ticket);
        }
        let (mut able, mut at_ceiling) = (Vec::new(), Vec::new());
        for ticket in self.running.drain(..) {
            match find(&self.jobs, ticket).map(|job| job.allowance(self.tick)) {
                Some(0) => at_ceiling.push(ticket),
                Some(_) => able.push(ticket),
                None => {}
            }
        }
        let mut grants = Vec::new();
        // A search that fits in one tick cannot be disturbed by edits, so the oldest job gets half of the steps.
        let oldest = (0..able.len()).min_by_key(|&index| (self.is_retry(able[index]), able[index]));
        if let Some(oldest) = oldest.filter(|_| left > 2 * MIN_SLICE)
            && let Some(grant) = self.grant(able.remove(oldest), left / 2)
        {
            left = left.saturating_sub(self.cost_of(grant));
            grants.push(grant);
        }
        let share = (left / able.len().max(1) as u32).saturating_sub(OVERHEAD);
        for ticket in able {
            if left == 0 {
                self.running.push_back(ticket);
            } else if let Some(grant) = self.grant(ticket, share.max(MIN_SLICE).min(left)) {
                left = left.saturating_sub(self.cost_of(grant));
                grants.push(grant);
            }
        }
        self.running.extend(at_ceiling);
        grants
    }

    /// Takes back a job whose search continues after a round. It goes behind the jobs that got no steps.
    pub(super) fn keep_running(&mut self, ticket: Ticket) {
        self.running.push_back(ticket);
    }

    /// Frees the room of a job that has finished in this round.
    pub(super) fn stop_running(&mut self, ticket: Ticket) {
        let demand = find(&self.jobs, ticket).map_or(0, |job| self.demand_of(job));
        self.demand = self.demand.saturating_sub(demand);
    }

    /// Makes a job new again, after the shared work that it was waiting for had no result for it. Adds `misses` to its
    /// count.
    pub(super) fn requeue(&mut self, ticket: Ticket, misses: u32) {
        if let Some(job) = self.job(ticket) {
            job.drop_search();
            (job.has_started, job.misses) = (false, job.misses + misses);
            self.new.push_back(ticket);
        }
    }

    pub(super) fn finish(&mut self, ticket: Ticket) -> Option<Job> {
        if self.job(ticket)?.restarts > 0 {
            self.chasing.insert(ticket.entity);
        }
        self.jobs.remove(&ticket.entity)
    }

    pub(super) fn end_tick(&mut self) {
        self.new.extend(self.held_new.drain(..));
        self.running.extend(self.held_running.drain(..));
        self.tick = self.tick.wrapping_add(1);
    }

    pub(super) fn tick(&self) -> u32 {
        self.tick
    }

    pub(super) fn job(&mut self, ticket: Ticket) -> Option<&mut Job> {
        (self.jobs.get_mut(&ticket.entity)).filter(|job| job.ticket == ticket)
    }

    pub(super) fn len(&self) -> usize {
        self.jobs.len()
    }

    /// Whether any job has had its first slice and wants more.
    pub(super) fn has_long_jobs(&self) -> bool {
        !(self.running.is_empty() && self.waiting.is_empty() && self.waiting_retries.is_empty())
    }

    /// Whether jobs wait for room.
    pub(super) fn has_queue(&self) -> bool {
        !self.waiting.is_empty()
    }
}

/// The methods that a lockstep game calls.
impl Scheduler {
    /// Makes every job new, and returns the jobs in an order that is the same after a load: by age and then by id, with
    /// retries last.
    pub(super) fn line_up(&mut self, ids: &Ids) -> Vec<Ticket> {
        let place = |job: &mut Job| {
            job.drop_search();
            (job.has_started, job.restarts) = (false, 0);
            let age = Reverse(self.tick.wrapping_sub(job.requested));
            ((job.is_retry, age, ids.of(job.ticket.entity)), job.ticket)
        };
        let mut places: Vec<_> = self.jobs.values_mut().map(place).collect();
        places.sort_unstable();
        (self.waiting, self.running, self.waiting_retries) = default();
        self.new = places.into_iter().map(|(_, ticket)| ticket).collect();
        self.new.iter().copied().collect()
    }

    pub(super) fn queued(&self) -> Vec<(Entity, Queued)> {
        let queued = |job: &Job| Queued {
            ticks: self.tick.wrapping_sub(job.requested),
            is_retry: job.is_retry,
            misses: job.misses,
        };
        self.jobs
            .iter()
            .map(|(&entity, job)| (entity, queued(job)))
            .collect()
    }
}

impl Scheduler {
    fn grant(&mut self, ticket: Ticket, steps: u32) -> Option<Grant> {
        let tick = self.tick;
        let steps = self.job(ticket)?.grant(steps, tick);
        Some(Grant { ticket, steps })
    }

    /// What a grant takes of the budget, if all of it is used.
    fn cost_of(&self, grant: Grant) -> u32 {
        let effort = find(&self.jobs, grant.ticket).map_or(1, |job| job.effort);
        grant.steps.saturating_mul(effort).saturating_add(OVERHEAD)
    }

    fn is_retry(&self, ticket: Ticket) -> bool {
        find(&self.jobs, ticket).is_some_and(|job| job.is_retry)
    }

    fn has_room_for_retry(&self) -> bool {
        let admitted = self.running.iter().chain(&self.held_running);
        admitted.filter(|&&ticket| self.is_retry(ticket)).count() < MAX_RETRIES
    }

    fn running_jobs(&self) -> impl Iterator<Item = &Job> {
        (self.running.iter()).filter_map(|&ticket| find(&self.jobs, ticket))
    }

    /// Sends the youngest running jobs back to the waiting queue while the running jobs use too much memory.
    fn evict_youngest(&mut self) {
        if self.memory <= MAX_MEMORY {
            return;
        }
        let mut by_age: Vec<_> = self.running.iter().copied().collect();
        by_age.sort_unstable();
        while self.memory > MAX_MEMORY
            && let [_, .., youngest] = by_age[..]
            && let Some(job) = self.jobs.get_mut(&youngest.entity)
        {
            by_age.pop();
            self.memory -= job.memory;
            job.drop_search();
            self.waiting.push_front(youngest);
        }
        self.running.retain(|ticket| Some(ticket) <= by_age.last());
    }

    /// Jobs are admitted up to a demand of twice the budget, so that steps are not wasted when some jobs finish early.
    fn has_room(&self) -> bool {
        self.running.is_empty() && self.held_running.is_empty()
            || self.demand < 2 * u64::from(self.budget) && self.memory < MAX_MEMORY / 2
    }

    fn demand_of(&self, job: &Job) -> u64 {
        let most = self.budget.div_ceil(MAX_UNBOUNDED / 2);
        job.ceiling
            .saturating_mul(job.effort)
            .saturating_add(OVERHEAD)
            .min(most)
            .into()
    }

    fn start_running(&mut self, ticket: Ticket) {
        if let Some(job) = find(&self.jobs, ticket) {
            self.demand += self.demand_of(job);
            self.running.push_back(ticket);
        }
    }
}

fn find(jobs: &EntityHashMap<Job>, ticket: Ticket) -> Option<&Job> {
    jobs.get(&ticket.entity).filter(|job| job.ticket == ticket)
}
