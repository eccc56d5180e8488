//! Carries out what the scheduler grants: starts searches, runs their slices, and hands on their routes.

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use tilepath::Search;

use super::background::Background;
use super::backlogs::Backlogs;
use super::budget::{BudgetUsage, OVERHEAD};
use super::delivery::Requesters;
use super::flow_fields::FlowFields;
use super::groups::Groups;
use super::job::{Answer, Job, Ticket, effort};
use super::prepare::MapsToPrepare;
use super::requester::Requester;
use super::scheduler::{Grant, Scheduler};
use super::slices::{self, Slice};
use crate::map::MapLookup;

/// With fewer new requests than this, each request gets its first slice on this thread before it goes to the
/// background. A short search then finishes in the tick of its request.
const MAX_TRIED_FIRST: usize = 16;
/// A request gets its own search after a group's route or a flow field has failed it this many times.
pub(super) const MAX_MISSES: u32 = 2;

#[derive(SystemParam)]
pub(super) struct Executor<'w, 's> {
    pub(super) scheduler: ResMut<'w, Scheduler>,
    pub(super) usage: ResMut<'w, BudgetUsage>,
    pub(super) fields: ResMut<'w, FlowFields>,
    pub(super) requesters: Requesters<'w, 's>,
    pub(super) groups: ResMut<'w, Groups>,
    pub(super) to_prepare: ResMut<'w, MapsToPrepare>,
    pub(super) backlogs: Res<'w, Backlogs>,
    pub(super) background: ResMut<'w, Background>,
}

impl Executor<'_, '_> {
    pub(super) fn run_first_slices(&mut self, maps: &MapLookup) {
        while self.usage.left() > 0
            && let Some(ticket) = self.scheduler.next_new()
        {
            if self.is_held_back(ticket, maps) {
                self.scheduler.hold_new(ticket);
                self.usage.charge(1);
                continue;
            }
            if self.join_shared(ticket, maps) {
                continue;
            }
            if self.scheduler.new_count() >= MAX_TRIED_FIRST
                && self.send_to_background(ticket, maps)
            {
                continue;
            }
            let grant = self.scheduler.grant_first(ticket, self.usage.left());
            let Some(mut slice) = grant.and_then(|grant| self.begin_slice(grant, maps)) else {
                continue;
            };
            slice.run();
            if self.end_slice(slice, maps) {
                if !self.send_to_background(ticket, maps) {
                    self.scheduler.admit(ticket);
                }
                self.requesters.mark_status(ticket.entity);
            }
        }
    }

    /// Puts a request in the queue of its group or its flow field. Returns `false` if it has neither.
    pub(super) fn join_shared(&mut self, ticket: Ticket, maps: &MapLookup) -> bool {
        let job = (self.scheduler.job(ticket)).filter(|job| job.misses < MAX_MISSES);
        let Some((job, requester)) = job.zip(self.requesters.get(ticket.entity, maps)) else {
            return false;
        };
        let group = self.groups.queue_for(&requester, job.misses);
        let Some(queue) = group.or_else(|| self.fields.queue_for(&requester)) else {
            return false;
        };
        queue.push_back(ticket);
        (job.has_started, job.request) = (true, Some(requester.request()));
        self.usage.charge(OVERHEAD / 4);
        true
    }

    pub(super) fn run_searches(&mut self, maps: &MapLookup) {
        while self.run_round(maps) {}
    }

    /// Gives the running searches a slice each, and says whether any got one.
    fn run_round(&mut self, maps: &MapLookup) -> bool {
        let grants = self.scheduler.grant_round(self.usage.left());
        let mut slices = Vec::new();
        for &grant in &grants {
            if self.is_held_back(grant.ticket, maps) {
                self.scheduler.hold_running(grant.ticket);
            } else {
                slices.extend(self.begin_slice(grant, maps));
            }
        }
        slices::run_all(&mut slices);
        for slice in slices {
            let ticket = slice.grant.ticket;
            if slice.finished {
                self.scheduler.stop_running(ticket);
            }
            if self.end_slice(slice, maps) {
                self.scheduler.keep_running(ticket);
            }
        }
        !grants.is_empty()
    }

    fn is_held_back(&self, ticket: Ticket, maps: &MapLookup) -> bool {
        let map = || {
            self.requesters
                .get(ticket.entity, maps)
                .map(|requester| requester.map.entity)
        };
        self.backlogs.holds_back_any() && map().is_some_and(|map| self.backlogs.holds_back(map))
    }

    /// Takes the search out of a job, or starts a new search. `None` means that the job is over.
    pub(super) fn begin_slice<'a>(
        &mut self,
        grant: Grant,
        maps: &MapLookup<'a>,
    ) -> Option<Slice<'a>> {
        let job = self.scheduler.job(grant.ticket)?;
        let Some(requester) = self.requesters.get(grant.ticket.entity, maps) else {
            self.scheduler.cancel(grant.ticket.entity);
            return None;
        };
        let search = take_search(job, &requester, &mut self.to_prepare);
        if job.ceiling == 0 {
            self.finish(grant.ticket, None, maps);
            return None;
        }
        Some(Slice::new(grant, search, requester.map.map.grid()))
    }

    /// Charges a slice, delivers its route if it has one, and says whether the search goes on.
    pub(super) fn end_slice(&mut self, slice: Slice, maps: &MapLookup) -> bool {
        self.usage.spend(slice.taken);
        self.usage.charge(slice.extra_work.saturating_add(OVERHEAD));
        let ticket = slice.grant.ticket;
        let Some(job) = self.scheduler.job(ticket) else {
            return false;
        };
        job.time += slice.time;
        (self.requesters).copy_visited(ticket.entity, &slice.search, slice.taken);
        if slice.finished {
            self.finish(ticket, Some(slice.search.finish(slice.grid).into()), maps);
        } else {
            job.effort = effort(&slice.search);
            (job.memory, job.search) = (slice.search.memory(), Some(slice.search));
        }
        !slice.finished
    }

    /// Ends a job with its route, or with `None` if the character's `steps_per_tick` is 0.
    pub(super) fn finish(&mut self, ticket: Ticket, route: Option<Answer>, maps: &MapLookup) {
        if let Some(job) = self.scheduler.finish(ticket) {
            let ticks = self
                .scheduler
                .tick()
                .wrapping_sub(job.requested)
                .saturating_add(1);
            (self.requesters).deliver(job, route, ticks, &mut self.usage, maps);
        }
    }
}

/// The search that a job has begun, or else a new one.
pub(super) fn take_search(
    job: &mut Job,
    requester: &Requester,
    to_prepare: &mut MapsToPrepare,
) -> Box<Search> {
    job.search.take().unwrap_or_else(|| {
        if requester.pathfinder.options.heuristic().is_none() {
            to_prepare.insert(requester.map.entity);
        }
        job.request = Some(requester.request());
        Box::new(requester.search())
    })
}
