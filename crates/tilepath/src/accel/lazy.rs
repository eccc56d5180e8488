//! Tables behind a lock, which catch up with edits when they are next read.

use std::sync::{PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard, TryLockError};

use super::{StepRules, Tables, Upkeep};

/// A batch of edits is paid for once, by the first query after it.
#[derive(Debug)]
pub(crate) struct LazyTables(RwLock<Tables>);

impl LazyTables {
    pub(crate) fn new(tables: Tables) -> Self {
        Self(RwLock::new(tables))
    }

    /// The tables, brought up to date with every edit.
    pub(crate) fn read(&self, rules: &impl StepRules) -> RwLockReadGuard<'_, Tables> {
        // Another reader may get here first and then hold its read lock for a whole search. Blocking on the write lock
        // would wait for that search, so retry until some thread has done the work.
        loop {
            let tables = self.peek();
            if tables.is_fresh() {
                return tables;
            }
            drop(tables);
            match self.0.try_write() {
                Ok(mut tables) => _ = tables.catch_up(rules, u32::MAX),
                Err(TryLockError::Poisoned(left)) => {
                    _ = left.into_inner().catch_up(rules, u32::MAX)
                }
                Err(TryLockError::WouldBlock) => std::hint::spin_loop(),
            }
        }
    }

    /// The tables as they are. They may not include the latest edits.
    pub(crate) fn peek(&self) -> RwLockReadGuard<'_, Tables> {
        self.0.read().unwrap_or_else(PoisonError::into_inner)
    }

    /// Does about `budget` units of work, and returns the units used. Searches can run in parallel with most of
    /// preparation.
    pub(crate) fn keep_up(&self, rules: &impl StepRules, upkeep: Upkeep, budget: u32) -> u32 {
        let tables = self.peek();
        let used = match upkeep {
            Upkeep::Landmarks => tables.flood_new_lane(rules.terrain(), budget),
            _ => 0,
        };
        if used >= budget || !tables.needs(upkeep) {
            return used;
        }
        drop(tables);
        used + self.write().keep_up(rules, upkeep, budget - used)
    }

    /// Takes the write lock, which waits for the search slices that other threads have begun.
    pub(crate) fn write(&self) -> RwLockWriteGuard<'_, Tables> {
        self.0.write().unwrap_or_else(PoisonError::into_inner)
    }

    pub(crate) fn get_mut(&mut self) -> &mut Tables {
        self.0.get_mut().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Clone for LazyTables {
    fn clone(&self) -> Self {
        Self::new(self.peek().clone())
    }
}
