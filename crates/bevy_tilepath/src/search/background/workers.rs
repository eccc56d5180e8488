//! The background threads.
//!
//! They do not come from Bevy's task pools, because those pools may have no threads, and a long task there would keep
//! assets from loading.

use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::thread::{Builder, JoinHandle};

use bevy::platform::time::Instant;
use tilepath::{NavGrid, Revision};

use super::queues::{Finished, Queues, Task, Turn};
use crate::search::job::{Answer, Ticket, effort};

/// The search steps in one slice. An edit may have to wait for a slice to end.
const SLICE: u32 = 2048;

#[derive(Default)]
struct Shared {
    queues: Mutex<Queues>,
    has_work: Condvar,
}

pub(super) struct Workers {
    shared: Arc<Shared>,
    threads: Vec<JoinHandle<()>>,
}

impl Workers {
    /// `None` if no thread starts.
    pub(super) fn start(count: usize) -> Option<Self> {
        let shared = Arc::<Shared>::default();
        let spawn = |index| {
            let shared = shared.clone();
            let thread = Builder::new()
                .name(format!("Tilepath search {index}"))
                .spawn(move || shared.work(count == 1));
            thread
                .inspect_err(|error| {
                    log::warn!("`BackgroundSearch` could start only {index} of {count} threads: {error}. Searches still run. \
                     To avoid this warning, lower `with_threads` or remove the resource")
                })
                .ok()
        };
        let threads: Vec<_> = (0..count).map_while(spawn).collect();
        (!threads.is_empty()).then_some(Self { shared, threads })
    }

    pub(super) fn lock(&self) -> MutexGuard<'_, Queues> {
        self.shared.lock()
    }

    pub(super) fn wake(&self) {
        self.shared.has_work.notify_all();
    }

    /// Resumes the panic of any thread that has ended early. Otherwise the character that it was searching for would
    /// wait endlessly.
    pub(super) fn pass_on_panic(&mut self) {
        for thread in self.threads.extract_if(.., |thread| thread.is_finished()) {
            thread
                .join()
                .unwrap_or_else(|panic| std::panic::resume_unwind(panic));
        }
    }

    /// Ends the threads, and returns the jobs that they had.
    pub(super) fn stop(self) -> impl Iterator<Item = Ticket> {
        let shared = self.shared.clone();
        drop(self);
        let mut queues = shared.lock();
        queues.retain_maps(|_| false);
        std::mem::take(&mut queues.finished)
            .into_iter()
            .map(|finished| finished.ticket)
    }
}

impl Drop for Workers {
    fn drop(&mut self) {
        self.lock().is_closed = true;
        self.wake();
        for thread in self.threads.drain(..) {
            // Any panic has already been printed, and nothing is waiting for the thread's result.
            thread.join().ok();
        }
    }
}

impl Shared {
    fn lock(&self) -> MutexGuard<'_, Queues> {
        self.queues.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Preparation comes first, because it speeds up the searches of the other threads. A single thread alternates
    /// between preparation and searches.
    fn work(&self, is_alone: bool) {
        let (mut queues, mut prefers_preparing) = (self.lock(), true);
        while !queues.is_closed {
            prefers_preparing = !(is_alone && prefers_preparing);
            let Some(turn) = queues.begin_turn(prefers_preparing) else {
                queues = self
                    .has_work
                    .wait(queues)
                    .unwrap_or_else(PoisonError::into_inner);
                continue;
            };
            drop(queues);
            queues = self.take(turn);
        }
    }

    fn take(&self, Turn { map, loan, task }: Turn) -> MutexGuard<'_, Queues> {
        let Some(mut task) = task else {
            let is_done = loan.read(|grid| !catch_up(grid) && grid.prepare_searches(SLICE) == 0);
            let mut queues = self.lock();
            queues.end_preparing(map, is_done == Some(true));
            return queues;
        };
        let answer = loan.read(|grid| advance(&mut task, grid)).flatten();
        let mut queues = self.lock();
        if answer.is_some() {
            queues.finished.push_back(Finished {
                ticket: task.ticket,
                time: task.time,
                answer,
            });
        } else {
            queues.put_back(map, task);
        }
        queues
    }
}

/// Does a slice of the work that edits have left, and says whether there was any.
fn catch_up(grid: &NavGrid) -> bool {
    let is_behind = grid.backlog() > 0;
    if is_behind {
        grid.catch_up(SLICE);
    }
    is_behind
}

fn advance(task: &mut Task, grid: &NavGrid) -> Option<(Answer, Revision)> {
    if catch_up(grid) {
        return None;
    }
    let began = Instant::now();
    let steps = SLICE.div_ceil(effort(&task.search));
    let route = task.search.advance(grid, steps).cloned();
    task.time += began.elapsed();
    Some((route?.into(), grid.revision()))
}
