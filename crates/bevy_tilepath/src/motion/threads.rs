//! Spreads the work on a large crowd over Bevy's task pool. No result depends on which thread does what.

use std::sync::{Mutex, MutexGuard, PoisonError};

use bevy::ecs::batching::BatchingStrategy;
use bevy::ecs::query::{IterQueryData, QueryFilter};
use bevy::prelude::*;
use bevy::tasks::{ComputeTaskPool, TaskPool};

use super::character::{MotionContext, Warn};
use crate::components::{Ids, StaleStatuses};
use crate::map::MapLookup;
use crate::plan::Buried;
use crate::search::BudgetUsage;

/// The fewest characters that a thread takes. A smaller batch is not worth waking a thread for.
const BATCH: usize = 1024;

/// Calls a function on this thread and on those of the pool, for [`DiscWorkers`](tilepath::DiscWorkers).
pub(super) fn on_each(work: &(dyn Fn() + Sync)) {
    let pool = ComputeTaskPool::get_or_init(TaskPool::default);
    pool.scope(|scope| {
        for _ in 0..pool.thread_num() {
            scope.spawn(async move { work() });
        }
        work();
    });
}

/// Visits the items of a query in an unspecified order.
#[inline(always)]
pub(super) fn for_each<D: IterQueryData, F: QueryFilter>(
    query: &mut Query<D, F>,
    visit: impl Fn(D::Item<'_, '_>) + Send + Sync + Clone,
) {
    if query.count() < 2 * BATCH {
        return query.iter_mut().for_each(visit);
    }
    ComputeTaskPool::get_or_init(TaskPool::default);
    // With several batches for each thread, a thread that starts late does not delay the others.
    let batches = BatchingStrategy::new()
        .min_batch_size(BATCH)
        .batches_per_thread(4);
    query
        .par_iter_mut()
        .batching_strategy(batches)
        .for_each(visit);
}

/// Locks a mutex and ignores poisoning, because the pool already propagates a panic from another thread.
pub(super) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A context that threads can share. The lists that they add to are sorted before they are used.
pub(super) struct SharedContext<'a, 'c> {
    maps: &'c MapLookup<'c>,
    map_exists: &'c (dyn Fn(Entity) -> bool + Sync),
    pub(super) seconds: f32,
    ids: &'c Ids<'c, 'c>,
    warn: &'c Warn<'c>,
    real: Mutex<&'a mut MotionContext<'c>>,
}

impl<'a, 'c> SharedContext<'a, 'c> {
    pub(super) fn new(real: &'a mut MotionContext<'c>) -> Self {
        Self {
            maps: real.maps,
            map_exists: real.map_exists,
            seconds: real.seconds,
            ids: real.ids,
            warn: real.warn,
            real: Mutex::new(real),
        }
    }

    /// Does one character's work in a separate context, which has no budget to share out and no record of carriers.
    #[inline]
    pub(super) fn with<T>(&self, work: impl FnOnce(&mut MotionContext) -> T) -> T {
        let (mut stale, mut buried, mut usage): (StaleStatuses, Buried, BudgetUsage) = default();
        let result = work(&mut MotionContext {
            maps: self.maps,
            map_exists: self.map_exists,
            seconds: self.seconds,
            ids: self.ids,
            entered: default(),
            stale: &mut stale,
            buried: &mut buried,
            warn: self.warn,
            usage: &mut usage,
        });
        if !stale.is_empty() || !buried.is_empty() || usage.by_motion() > 0 {
            let mut real = lock(&self.real);
            real.stale.append(&mut stale);
            real.buried.extend(buried.iter().copied());
            real.usage.charge_motion(usage.by_motion());
        }
        result
    }
}
