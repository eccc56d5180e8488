//! The work on a map's tables that edits and preparation call for, a few steps at a time.

use std::sync::RwLockReadGuard;
use std::sync::atomic::{AtomicBool, Ordering};

use super::NavGrid;
use crate::accel::{Change, LazyTables, StepRules, Tables, Upkeep};

#[derive(Debug, Default)]
pub(super) struct Flag(AtomicBool);

/// Nobody is catching a copy up.
impl Clone for Flag {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl NavGrid {
    /// Does at most `steps` steps of optional work that makes [`optimal`](crate::SearchOptions::optimal)
    /// searches several times faster, and returns how many it did. Pass `u32::MAX` to do it all.
    ///
    /// On even ground it takes about twenty steps for each walkable cell and 64 bytes for each cell, and starts to pay
    /// after a tenth of those steps. A large square map whose weights vary gets tables for blocks of cells instead, in
    /// about four steps a cell and 60 to 100 bytes. An edit may leave some to do again; until then searches are only
    /// slower, never wrong.
    ///
    /// It also covers the *profiles* that searches have used: each size from 2 to 4, and each set of rules for kinds of
    /// tile that makes a difference on this map, gets tables of its own. A map keeps up to eight of those, and no more
    /// than fit 256 MB at their usual 80 bytes a cell. And it finishes the tables that [`reachable`](Self::reachable) has begun.
    pub fn prepare(&mut self, steps: u32) -> u32 {
        let taken = self.prepare_reachability(steps);
        taken + self.prepare_shared(steps - taken)
    }

    /// [`prepare`](Self::prepare), on a map that other threads are searching.
    ///
    /// Most of the work runs beside them, but some has to take turns with their slices, so keep `steps` to a few
    /// thousand. It leaves the tables of [`reachable`](Self::reachable) alone.
    pub fn prepare_shared(&self, steps: u32) -> u32 {
        // A profile's jump tables gain far more for a step than anyone's landmarks do.
        let used = self.keep_up(Upkeep::Build, steps).min(steps);
        used + self
            .keep_up(Upkeep::Landmarks, steps - used)
            .min(steps - used)
    }

    /// Whether [`prepare`](Self::prepare) has nothing left to do.
    pub fn is_prepared(&self) -> bool {
        let is_own_prepared = self.terrain.layout.is_sparse || self.tables.peek().is_prepared();
        is_own_prepared && self.profiles.are_prepared() && self.reachability.is_prepared()
    }

    /// Does about `steps` steps of the work that edits have left for the next search, and returns how many it did.
    ///
    /// Nobody has to call it. But a search does all of that work before its first step, which after a change to the
    /// whole of a large map takes longer than a frame. To spread it out, call this once a frame until there is no
    /// [`backlog`](Self::backlog). Between those calls a sliced search or flow field goes without the map's tables: it is
    /// still exact, but slow, and finds out only by searching that its target is cut off. So hold back those that can wait.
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

    /// Roughly how many steps [`catch_up`](Self::catch_up) has left to do. It is 0 only if there are none.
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

    /// Some tables, for a slice of this many steps. They are left behind a map that is being caught up in slices, and a
    /// sparse one goes without.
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

    /// Every edit reaches the tables through this.
    pub(super) fn update_tables(&mut self, change: Change<'_>) {
        self.tables.get_mut().update(&self.terrain, change);
        self.profiles.update(&self.terrain, change);
    }
}
