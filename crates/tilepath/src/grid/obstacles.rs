//! Obstacles, which block cells temporarily and are not saved with the map.

use std::sync::atomic::{AtomicU64, Ordering};

use rustc_hash::FxHashMap;

use super::NavGrid;
use crate::map::{MapError, NavPos};

/// Ids are unique across all maps, so that an id from a replaced map never matches an obstacle of another map.
static IDS: AtomicU64 = AtomicU64::new(0);

/// Identifies an obstacle on one [`NavGrid`]. [`add_obstacle`](NavGrid::add_obstacle) returns it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct ObstacleId(u64);

#[derive(Clone, Debug, Default)]
pub(crate) struct Obstacles {
    /// Each obstacle's positions, sorted and without repeats. Some may be off the map, which can grow.
    positions: FxHashMap<ObstacleId, Vec<NavPos>>,
    /// For each cell, the number of obstacles on it and the XOR of their ids. With one obstacle, the XOR is that
    /// obstacle's id.
    counts: FxHashMap<NavPos, (u32, u64)>,
}

impl Obstacles {
    pub(super) fn contains(&self, id: ObstacleId) -> bool {
        self.positions.contains_key(&id)
    }

    pub(crate) fn positions(&self, id: ObstacleId) -> &[NavPos] {
        self.positions.get(&id).map_or(&[], Vec::as_slice)
    }

    /// All the positions of all the obstacles that cover `pos`. If several obstacles cover it, this scans every
    /// obstacle.
    pub(crate) fn positions_with(&self, pos: NavPos) -> Vec<NavPos> {
        if let Some(id) = self.only_one_on(pos) {
            return self.positions(id).to_vec();
        }
        let on_it = self
            .positions
            .values()
            .filter(|own| own.binary_search(&pos).is_ok());
        on_it.flatten().copied().collect()
    }

    /// The obstacle on a cell, if there is exactly one.
    pub(crate) fn only_one_on(&self, pos: NavPos) -> Option<ObstacleId> {
        let &(count, id) = self.counts.get(&pos)?;
        (count == 1).then_some(ObstacleId(id))
    }
}

impl NavGrid {
    /// Adds an obstacle, which blocks these cells until it is moved or removed. Cells that are off the map have no
    /// effect until the map grows to include them.
    ///
    /// Obstacles may overlap, and are never saved with the map. They block walkers whatever their keys and their rules
    /// for kinds of tile. To let a walker pass an obstacle that it carries, use
    /// [`with_own_obstacle`](crate::SearchOptions::with_own_obstacle).
    pub fn add_obstacle(&mut self, cells: impl IntoIterator<Item = NavPos>) -> ObstacleId {
        let id = ObstacleId(IDS.fetch_add(1, Ordering::Relaxed));
        self.set_positions(id, Some(sorted(cells)));
        id
    }

    /// Puts back an obstacle that was saved, perhaps by another process.
    pub(super) fn restore_obstacle(&mut self, id: ObstacleId, cells: Vec<NavPos>) {
        IDS.fetch_max(id.0.saturating_add(1), Ordering::Relaxed);
        self.set_positions(id, Some(sorted(cells)));
    }

    /// Replaces the cells that an obstacle blocks. Returns [`MapError::UnknownObstacle`] if the obstacle is not on this
    /// map.
    pub fn move_obstacle(
        &mut self,
        id: ObstacleId,
        cells: impl IntoIterator<Item = NavPos>,
    ) -> Result<(), MapError> {
        self.obstacles
            .positions
            .get(&id)
            .ok_or(MapError::UnknownObstacle)?;
        self.set_positions(id, Some(sorted(cells)));
        Ok(())
    }

    /// Removes an obstacle. Cells that another obstacle also covers stay blocked. Returns [`MapError::UnknownObstacle`]
    /// if the obstacle is not on this map.
    pub fn remove_obstacle(&mut self, id: ObstacleId) -> Result<(), MapError> {
        self.obstacles
            .positions
            .get(&id)
            .ok_or(MapError::UnknownObstacle)?;
        self.set_positions(id, None);
        Ok(())
    }

    /// Lists every obstacle, in an unspecified order.
    pub fn obstacles(&self) -> impl Iterator<Item = ObstacleId> {
        self.obstacles.positions.keys().copied()
    }

    /// Marks the obstructed cells again, after the terrain's cell arrays have been replaced.
    pub(super) fn mark_obstacles(&mut self) {
        for &pos in self.obstacles.counts.keys() {
            if let Some(cell) = self.terrain.layout.window_cell(pos) {
                self.terrain.set_obstructed(cell, true);
            }
        }
    }

    fn set_positions(&mut self, id: ObstacleId, positions: Option<Vec<NavPos>>) {
        let old = self.obstacles.positions.remove(&id).unwrap_or_default();
        let new = positions.as_deref().unwrap_or_default();
        for &pos in new.iter().filter(|pos| old.binary_search(pos).is_err()) {
            self.count_obstacle(id, pos, 1);
        }
        for &pos in old.iter().filter(|pos| new.binary_search(pos).is_err()) {
            self.count_obstacle(id, pos, -1);
        }
        self.obstacles
            .positions
            .extend(positions.map(|positions| (id, positions)));
    }

    fn count_obstacle(&mut self, id: ObstacleId, pos: NavPos, change: i32) {
        let (count, ids) = self.obstacles.counts.entry(pos).or_default();
        *ids ^= id.0;
        let before = std::mem::replace(count, count.strict_add_signed(change));
        let after = *count;
        if after == 0 {
            self.obstacles.counts.remove(&pos);
        }
        match self.terrain.layout.window_cell(pos) {
            // The cell is allocated for a future chunk. Nothing depends on it until that chunk is inserted.
            Some(cell) if !self.contains(pos) => self.terrain.set_obstructed(cell, after > 0),
            Some(cell) if before.min(after) == 0 => self.set_obstructed(cell, after > 0),
            // The cell stays obstructed, but opens or closes to the owner of the other obstacle.
            Some(cell) if before.min(after) == 1 => {
                let opens = after == 1 || self.terrain.class(cell).is_rampart();
                self.journal.record(pos, opens);
            }
            _ => {}
        }
    }
}

fn sorted(cells: impl IntoIterator<Item = NavPos>) -> Vec<NavPos> {
    let mut cells: Vec<_> = cells.into_iter().collect();
    cells.sort_unstable();
    cells.dedup();
    cells
}
