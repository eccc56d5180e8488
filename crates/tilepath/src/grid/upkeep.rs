//! Incremental work on a map's acceleration tables: catching up with edits, and preparation.

use std::sync::RwLockReadGuard;
use std::sync::atomic::{AtomicBool, Ordering};

use super::NavGrid;
use crate::accel::{Change, LazyTables, StepRules, Tables, Upkeep};

#[derive(Debug, Default)]
pub(super) struct Flag(AtomicBool);

/// The flag is cleared in a clone, because nobody has called `catch_up` on the clone.
impl Clone for Flag {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl NavGrid {
    /// Does optional precomputation that makes [`optimal`](crate::SearchOptions::optimal) searches several times
    /// faster.
    ///
    /// It does at most `steps` search steps of work, and returns how many it did. Pass `u32::MAX` to finish in one
    /// call.
    ///
    /// On a map of uniform weight, preparation takes about twenty steps for each walkable cell, and 64 bytes for each
    /// cell. Searches start to get faster after a tenth of those steps. A large square map with varying weights gets
    /// tables for blocks of cells instead. Those take about four steps and 60 to 100 bytes for each cell.
    ///
    /// An edit may invalidate part of the preparation. Until that part is done again, searches are slower but still
    /// correct.
    ///
    /// This also prepares the *profiles* that searches have used. A profile is a set of movement rules that gets
    /// separate tables: a size from 2 to 4, non-default rules for diagonals, or rules for kinds of tile that make a
    /// difference on this map. A map keeps up to eight profiles, and only as many as fit in 256 MB at their typical 80
    /// bytes a cell.
    ///
    /// It also finishes the tables that [`reachable`](Self::reachable) has started.
    pub fn prepare(&mut self, steps: u32) -> u32 {
        self.prepare_shared(steps)
    }

    /// Like [`prepare`](Self::prepare), but it takes `&self`, so other threads can search the map at the same time.
    ///
    /// Most of the work runs in parallel with those searches. Some of it makes them wait, so keep `steps` to a few
    /// thousand.
    pub fn prepare_shared(&self, steps: u32) -> u32 {
        let taken = self.prepare_reachability(steps);
        taken + self.prepare_searches(steps - taken)
    }

    /// The part of preparation that never makes [`reachable`](Self::reachable) wait for its tables. The plugin's
    /// background threads do only this part, because they work without a pause and a game calls `reachable` in a frame.
    #[doc(hidden)]
    pub fn prepare_searches(&self, steps: u32) -> u32 {
        let mut left = steps;
        // Build first: for each step of work, a profile's jump tables speed searches up far more than landmarks do.
        for upkeep in [Upkeep::Build, Upkeep::Landmarks] {
            left = left.saturating_sub(self.keep_up(upkeep, left));
        }
        steps - left
    }

    /// Whether [`prepare`](Self::prepare) has nothing left to do.
    pub fn is_prepared(&self) -> bool {
        let is_own_prepared = self.terrain.layout.is_sparse || self.tables.peek().is_prepared();
        is_own_prepared && self.profiles.are_prepared() && self.reachability.is_prepared()
    }

    /// Updates the map's search tables after edits. It does about `steps` search steps of work, and returns how many it
    /// did.
    ///
    /// Calling this is optional. Otherwise the next search does all of the work before its first step. After a change
    /// to the whole of a large map, that takes longer than a frame. To spread the work out, call this once a frame
    /// until [`backlog`](Self::backlog) is 0.
    ///
    /// Between those calls, a search or flow field that is advanced a limited number of steps at a time runs without
    /// the tables. Its result is still exact, but it is slow, and it has to search to learn that its target is
    /// unreachable. So delay the searches that can wait.
    ///
    /// ```
    /// use tilepath::{NavGrid, Tile};
    ///
    /// let mut grid = NavGrid::new(256, 256)?;
    /// grid.define_tile('.', Tile::new("mud").with_weight(3.0))?;
    /// // Once a frame:
    /// while grid.backlog() > 0 {
    ///     grid.catch_up(10_000);
    /// }
    /// # Ok::<(), tilepath::MapError>(())
    /// ```
    pub fn catch_up(&self, steps: u32) -> u32 {
        let used = self.keep_up(Upkeep::Edits, steps);
        self.is_catching_up
            .0
            .store(self.backlog() > 0, Ordering::Relaxed);
        used
    }

    /// Roughly how many search steps of work [`catch_up`](Self::catch_up) has left. It is 0 only if no work is left.
    pub fn backlog(&self) -> u32 {
        if self.terrain.layout.is_sparse {
            return 0;
        }
        let own = self.tables.peek().backlog(&self.terrain);
        (own + self.profiles.backlog(&self.terrain))
            .try_into()
            .unwrap_or(u32::MAX)
    }

    fn keep_up(&self, upkeep: Upkeep, steps: u32) -> u32 {
        if steps == 0 || self.terrain.layout.is_sparse {
            return 0;
        }
        let used = self.tables.keep_up(&self.terrain, upkeep, steps);
        used.saturating_add(
            self.profiles
                .keep_up(self, steps.saturating_sub(used), upkeep),
        )
    }

    /// The map's own tables, brought up to date with every edit.
    #[cfg(test)]
    pub(crate) fn tables(&self) -> RwLockReadGuard<'_, Tables> {
        self.tables.read(&self.terrain)
    }

    /// Locks some tables for a slice of this many steps, and updates them first. They are left stale while `catch_up`
    /// is spreading its work over frames, and on a sparse map, which does not use them.
    pub(crate) fn read_for_slice<'a>(
        &self,
        tables: &'a LazyTables,
        rules: &impl StepRules,
        steps: u32,
    ) -> RwLockReadGuard<'a, Tables> {
        if self.terrain.layout.is_sparse
            || steps < u32::MAX && self.is_catching_up.0.load(Ordering::Relaxed)
        {
            tables.peek()
        } else {
            tables.read(rules)
        }
    }

    /// The map's own tables, for a slice of this many steps.
    pub(crate) fn tables_for_slice(&self, steps: u32) -> RwLockReadGuard<'_, Tables> {
        self.read_for_slice(&self.tables, &self.terrain, steps)
    }

    /// Passes an edit on to the tables. Every edit must call this.
    pub(super) fn update_tables(&mut self, change: Change<'_>) {
        self.tables.get_mut().update(&self.terrain, change);
        self.profiles.update(&self.terrain, change);
    }
}
