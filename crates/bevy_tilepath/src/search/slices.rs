//! Runs slices of searches, on the task pool where that pays.

use std::time::Duration;

use bevy::platform::time::Instant;
use bevy::tasks::{ComputeTaskPool, TaskPool};
use tilepath::{NavGrid, Search};

use super::scheduler::Grant;

/// Fewer steps than this take less time than waking another thread.
const MIN_PARALLEL_STEPS: u64 = 4096;

/// A search with the steps granted to it, which any thread may take.
pub(super) struct Slice<'a> {
    pub(super) grant: Grant,
    pub(super) search: Box<Search>,
    pub(super) grid: &'a NavGrid,
    pub(super) taken: u32,
    /// The cost of the steps taken beyond their number, in plain search steps.
    pub(super) extra_work: u32,
    pub(super) time: Duration,
    pub(super) finished: bool,
}

impl<'a> Slice<'a> {
    pub(super) fn new(grant: Grant, search: Box<Search>, grid: &'a NavGrid) -> Self {
        Self {
            grant,
            search,
            grid,
            taken: 0,
            extra_work: 0,
            time: Duration::ZERO,
            finished: false,
        }
    }

    pub(super) fn run(&mut self) {
        let (began, before, work) = (Instant::now(), self.search.steps(), self.search.work());
        self.finished = self.search.advance(self.grid, self.grant.steps).is_some();
        (self.taken, self.time) = (self.search.steps() - before, began.elapsed());
        self.extra_work = (self.search.work() - work).saturating_sub(self.taken);
    }
}

pub(super) fn run_all(slices: &mut [Slice]) {
    let granted: u64 = slices
        .iter()
        .map(|slice| u64::from(slice.grant.steps))
        .sum();
    if slices.len() < 2 || granted < MIN_PARALLEL_STEPS {
        return slices.iter_mut().for_each(Slice::run);
    }
    let pool = ComputeTaskPool::get_or_init(TaskPool::default);
    let (count, threads) = (slices.len(), pool.thread_num().max(1));
    log::trace!("running {count} searches on {threads} threads");
    pool.scope(|scope| {
        for batch in slices.chunks_mut(count.div_ceil(2 * threads)) {
            scope.spawn(async move { batch.iter_mut().for_each(Slice::run) });
        }
    });
}
