//! The requests, and the lines that they wait in.
//!
//! A request is *fresh* until its first slice. If that does not answer it, it is *running* where there is room,
//! and otherwise *waiting*, with no memory of its own.

use std::collections::VecDeque;

use bevy::ecs::entity::EntityHashMap;
use bevy::prelude::*;
use tilepath::NavPos;

use super::job::{Job, Ticket};

/// After this many restarts a search runs on wherever the goal has gone, so that its character sets off.
const MAX_RETARGETS: u32 = 8;

#[derive(Resource, Default)]
pub(crate) struct Queue {
    jobs: EntityHashMap<Job>,
    tickets: u64,
    pub(super) tick: u32,
    pub(super) fresh: VecDeque<Ticket>,
    pub(super) waiting: VecDeque<Ticket>,
    pub(super) running: VecDeque<Ticket>,
}

impl Queue {
    pub(crate) fn has(&self, entity: Entity) -> bool {
        self.jobs.contains_key(&entity)
    }

    /// Requests a search, unless one is under way.
    pub(crate) fn ask(&mut self, entity: Entity) {
        if !self.has(entity) {
            self.enter(entity);
        }
    }

    pub(crate) fn cancel(&mut self, entity: Entity) {
        self.jobs.remove(&entity);
    }

    /// Starts a character's search again, if it has begun.
    pub(crate) fn restart(&mut self, entity: Entity) {
        if self.jobs.get(&entity).is_some_and(|job| !job.is_fresh) {
            self.enter(entity);
        }
    }

    /// A search for a goal that keeps moving would never end if each move restarted it. So only the first
    /// does, and those that leap far, as a new order does; otherwise it runs on, and its route serves meanwhile.
    pub(crate) fn retarget(&mut self, entity: Entity, old: &[NavPos], new: &[NavPos]) {
        let Some(job) = self.jobs.get_mut(&entity).filter(|job| !job.is_fresh) else {
            return;
        };
        let retargets = job.retargets;
        if retargets == 0 || retargets < MAX_RETARGETS && job.is_leap(old, new) {
            self.enter(entity).retargets = retargets + 1;
        }
    }

    /// Puts a new job at the back of the fresh line, in place of any other of that character.
    fn enter(&mut self, entity: Entity) -> &mut Job {
        self.tickets += 1;
        let ticket = Ticket {
            number: self.tickets,
            entity,
        };
        self.fresh.push_back(ticket);
        self.jobs
            .entry(entity)
            .insert(Job::new(ticket, self.tick))
            .into_mut()
    }

    /// Follows a finished job with another, which shares its steps in this tick.
    pub(super) fn follow_up(&mut self, finished: &Job) {
        let job = self.enter(finished.ticket.entity);
        (job.retargets, job.served) = (finished.retargets.min(1), finished.served);
    }

    pub(super) fn len(&self) -> usize {
        self.jobs.len()
    }

    pub(super) fn holds(&self, ticket: Ticket) -> bool {
        self.jobs
            .get(&ticket.entity)
            .is_some_and(|job| job.ticket == ticket)
    }

    pub(super) fn job(&mut self, ticket: Ticket) -> Option<&mut Job> {
        self.jobs
            .get_mut(&ticket.entity)
            .filter(|job| job.ticket == ticket)
    }

    /// Drops a job's work and its memory, to start again when its turn comes.
    pub(super) fn shelve(&mut self, ticket: Ticket) {
        if let Some(job) = self.job(ticket) {
            (job.brief, job.search) = (None, None);
        }
    }

    pub(super) fn take(&mut self, ticket: Ticket) -> Option<Job> {
        self.job(ticket)?;
        self.jobs.remove(&ticket.entity)
    }

    /// Drops void tickets once they outnumber the jobs, as they may where a line barely moves.
    pub(super) fn tidy(&mut self) {
        let jobs = &self.jobs;
        for line in [&mut self.fresh, &mut self.waiting, &mut self.running] {
            if line.len() > 2 * jobs.len() {
                line.retain(|&ticket| {
                    jobs.get(&ticket.entity)
                        .is_some_and(|job| job.ticket == ticket)
                });
            }
        }
    }
}
