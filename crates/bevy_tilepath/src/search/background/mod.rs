//! Runs searches and map preparation on other threads, between ticks.
//!
//! Each map is lent to those threads until its next edit. A search continues across edits, as it does between slices.

mod queues;
mod workers;

use std::collections::VecDeque;
use std::sync::Arc;

use bevy::prelude::*;

use super::Lockstep;
use super::budget::OVERHEAD;
use super::executor::{Executor, take_search};
use super::job::Ticket;
use super::prepare::MapsToPrepare;
use super::scheduler::Scheduler;
use crate::log_once::LogOnce;
use crate::map::{MapLookup, NavMap};
use queues::{Finished, Task};
use workers::Workers;

/// More threads than this would take cores from the game's own systems.
const DEFAULT_MAX_THREADS: usize = 4;
/// The threads share one queue, so more than this would only wait for each other.
const MAX_THREADS: usize = 64;

/// Insert this resource to run searches and map preparation on background threads. Remove it to stop the threads.
///
/// It applies to characters whose [`steps_per_tick`](crate::Pathfinder::steps_per_tick) is `u32::MAX`, as with
/// [`Pathfinder::optimal`](crate::Pathfinder::optimal), unless they record visited cells.
///
/// You can edit maps as usual. An edit waits only for the slices of work that have already begun, which take a fraction
/// of a millisecond. If no thread can be started, as in a browser, the plugin logs one warning and works as it does
/// without this resource.
///
/// Routes cost the same as without this resource, but the plugin is **not deterministic** with it. The tick on which a
/// route is ready varies from run to run, and so does the choice between equally cheap routes. Do not use it in a game
/// with lockstep, rollback or replays.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_tilepath::prelude::*;
/// App::new()
///     .add_plugins(PathfindingPlugin::default())
///     .insert_resource(BackgroundSearch::default());
/// ```
#[doc(
    alias = "async",
    alias = "thread",
    alias = "multithreaded",
    alias = "parallel"
)]
#[derive(Resource, Clone, Debug, Default, PartialEq, Eq)]
pub struct BackgroundSearch {
    threads: Option<usize>,
}

impl BackgroundSearch {
    /// Sets the number of threads to start. Values above 64 are treated as 64. The default is one thread per core, up
    /// to four.
    #[must_use]
    pub fn with_threads(mut self, threads: usize) -> Self {
        self.threads = Some(threads.min(MAX_THREADS));
        self
    }

    fn threads(&self) -> usize {
        let cores = || std::thread::available_parallelism().map_or(1, usize::from);
        self.threads
            .unwrap_or_else(|| cores().min(DEFAULT_MAX_THREADS))
    }
}

#[derive(Resource, Default)]
pub(super) struct Background {
    settings: Option<BackgroundSearch>,
    workers: Option<Workers>,
    /// The tasks that have not been given to the workers yet, each with its map.
    outbox: Vec<(Entity, Task)>,
    /// The results that wait for enough budget to be delivered.
    inbox: VecDeque<Finished>,
}

impl Background {
    /// Whether the workers are preparing a map. They skip the work that needs exclusive access to the map.
    pub(super) fn is_preparing(&self, map: Entity) -> bool {
        (self.workers.as_ref()).is_some_and(|workers| !workers.lock().has_prepared(map))
    }

    pub(super) fn collect_answers(&mut self) {
        if let Some(workers) = &self.workers {
            self.inbox.append(&mut workers.lock().finished);
        }
    }

    pub(super) fn has_answers(&self) -> bool {
        !self.inbox.is_empty()
    }
}

pub(super) fn start_or_stop(
    settings: Option<Res<BackgroundSearch>>,
    mut background: ResMut<Background>,
    mut scheduler: ResMut<Scheduler>,
    (lockstep, mut log): (Option<Res<Lockstep>>, ResMut<LogOnce>),
) {
    if settings.is_some() && lockstep.is_some() {
        let message = "`BackgroundSearch` starts no threads, because their timing would break `Lockstep`: \
                       remove one of the two resources";
        log.log(log::Level::Error, message, message);
    }
    let settings = settings.filter(|_| lockstep.is_none());
    if background.settings.as_ref() == settings.as_deref() {
        return;
    }
    if let Some(workers) = background.workers.take() {
        workers
            .stop()
            .for_each(|ticket| scheduler.requeue(ticket, 0));
    }
    background.settings = settings.as_deref().cloned();
    background.workers = settings.and_then(|settings| Workers::start(settings.threads()));
}

/// Gives the workers their new tasks, and lends them again every map whose loan an edit has ended.
pub(super) fn lend_maps(
    maps: Query<(Entity, &NavMap)>,
    to_prepare: Res<MapsToPrepare>,
    mut background: ResMut<Background>,
) {
    let Background {
        workers: Some(workers),
        outbox,
        ..
    } = &mut *background
    else {
        return;
    };
    workers.pass_on_panic();
    let mut queues = workers.lock();
    for (entity, map) in &maps {
        map.grid.lend();
        queues.set_map(entity, map.grid.loan(), to_prepare.contains(&entity));
    }
    queues.retain_maps(|entity| maps.contains(entity));
    outbox
        .drain(..)
        .for_each(|(map, task)| queues.push(map, task));
    drop(queues);
    workers.wake();
}

impl Executor<'_, '_> {
    /// Gives a job's search to the workers, and says whether they take it.
    pub(super) fn send_to_background(&mut self, ticket: Ticket, maps: &MapLookup) -> bool {
        if self.background.workers.is_none() {
            return false;
        }
        let job = self
            .scheduler
            .job(ticket)
            .filter(|job| job.ceiling == u32::MAX);
        let requester = self.requesters.get(ticket.entity, maps);
        let Some((job, requester)) = job.zip(requester.filter(|it| !it.pathfinder.record_visited))
        else {
            return false;
        };
        let search = take_search(job, &requester, &mut self.to_prepare);
        let interest = Arc::downgrade(job.interest.insert(Arc::new(())));
        job.has_started = true;
        self.background
            .outbox
            .push((requester.map.entity, Task::new(ticket, search, interest)));
        self.usage.charge(OVERHEAD);
        true
    }

    pub(super) fn deliver_answers(&mut self, maps: &MapLookup) {
        while self.usage.left() > 0
            && let Some(Finished {
                ticket,
                time,
                answer,
            }) = self.background.inbox.pop_front()
        {
            let Some(job) = self.scheduler.job(ticket) else {
                continue;
            };
            self.usage.charge(OVERHEAD);
            job.time += time;
            let grid = self
                .requesters
                .get(ticket.entity, maps)
                .map(|requester| requester.map.map.grid());
            match answer.zip(grid) {
                Some(((answer, found_at), grid)) if grid.changed_since(found_at).is_some() => {
                    job.is_stale = found_at != grid.revision();
                    self.finish(ticket, Some(answer), maps);
                }
                // The map was replaced or removed, so search again.
                _ => self.scheduler.requeue(ticket, 0),
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_number_of_threads_is_capped() {
        let started = |asked| BackgroundSearch::default().with_threads(asked).threads();
        assert_eq!([0, 3, 64, 65, 70_000].map(started), [0, 3, 64, 64, 64]);
    }
}
