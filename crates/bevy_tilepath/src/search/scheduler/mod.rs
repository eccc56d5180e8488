//! Decides which request gets how many of the searches' steps. It reads no entity, map or clock, and runs no search.
//!
//! A job is *new* until its first slice. If that does not answer it, it is *running* where there is room, and
//! otherwise *waiting*, with no memory of its own. A *retry* waits in a queue apart, and runs on a small share of the
//! budget. A job whose map is not ready is *held* until the end of the tick.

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

/// After this many restarts a search runs on wherever the goal has gone, so that its character sets off.
const MAX_RESTARTS: u32 = 8;
/// Searches with no ceiling run this many at a time: enough for every thread, and for a short one to pass a
/// long one, yet few enough that their memory stays in the cache.
const MAX_UNBOUNDED: u32 = 8;
/// A search that nobody needs is requested only while fewer than this many wait for their first slice.
const MAX_OPTIONAL: usize = 32;
/// The first slices of this many requests take several ticks of the default budget.
const MIN_FLOOD: usize = 256;
/// Retries run this many at a time, each on at most this fraction of the budget.
const MAX_RETRIES: usize = 2;
const RETRY_SHARE: u32 = 8;
/// The bytes that running searches may hold together. The oldest may hold more alone.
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
    /// The steps a tick that the running jobs could use, and the bytes that they held as the tick began.
    demand: u64,
    memory: usize,
}

/// Steps for one job.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Grant {
    pub(super) ticket: Ticket,
    pub(super) steps: u32,
}

/// What planning asks of it.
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

    /// The same for one that is likely to be long and to fail, and must keep no other waiting.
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

    /// Makes a request again that was waiting when a lockstep game was saved.
    pub(crate) fn restore(&mut self, entity: Entity, ceiling: u32, queued: Queued) {
        let job = self.enqueue(entity, ceiling, 0);
        job.requested = job.requested.wrapping_sub(queued.ticks);
        (job.is_retry, job.misses) = (queued.is_retry, queued.misses);
    }

    /// A search for a goal that keeps moving would never end if each move restarted it. So only the first
    /// does, and those that jump far, as a new order does. Otherwise it runs on, and its route serves meanwhile.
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

    /// Whether one more search, which nobody needs, would keep others waiting.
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

    /// Puts a job at the back of the new ones, in place of any other of that character.
    fn enqueue(&mut self, entity: Entity, ceiling: u32, restarts: u32) -> &mut Job {
        self.tickets += 1;
        let number = self.tickets;
        let mut job = Job::new(Ticket { number, entity }, self.tick, ceiling);
        job.restarts = restarts;
        self.new.push_back(job.ticket);
        self.jobs.entry(entity).insert(job).into_mut()
    }
}

/// What the executor asks of it, in the order of a tick.
impl Scheduler {
    pub(super) fn begin_tick(&mut self, budget: u32) {
        self.budget = budget;
        self.chasing.clear();
        // Void tickets are otherwise dropped as they come up, which is never where a queue barely moves.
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

    /// Keeps a job of a round, and its room, for the next tick.
    pub(super) fn hold_running(&mut self, ticket: Ticket) {
        self.held_running.push(ticket);
    }

    /// A job's first slice, when `left` steps of the turn are.
    pub(super) fn grant_first(&mut self, ticket: Ticket, left: u32) -> Option<Grant> {
        self.grant(ticket, MIN_SLICE.min(left))
    }

    /// Lets a job that its first slice did not answer run, or else wait.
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
        // A search that fits in one tick is spared that tick's edits, so the oldest gets half.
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

    /// Takes back a job of a round whose search goes on. It comes after those that got no steps.
    pub(super) fn keep_running(&mut self, ticket: Ticket) {
        self.running.push_back(ticket);
    }

    /// Frees the room of a job of a round that is over.
    pub(super) fn stop_running(&mut self, ticket: Ticket) {
        let demand = find(&self.jobs, ticket).map_or(0, |job| self.demand_of(job));
        self.demand = self.demand.saturating_sub(demand);
    }

    /// Makes a job new again, after work that it was waiting for has had no answer for it. That counts as so many misses.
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

/// What a lockstep game asks of it.
impl Scheduler {
    /// Makes every job new, and returns them in an order that a save keeps: by age and then by id, with retries last.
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

    /// Sends the youngest running jobs back to wait while they hold too much memory together.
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

    /// Twice the budget is admitted, so that the steps of those that finish early are not lost.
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
