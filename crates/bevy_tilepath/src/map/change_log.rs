//! Records when each part of a map last changed, so that checking a path takes one look-up per cell, however many edits
//! there were.

use std::collections::VecDeque;
use std::sync::Arc;

use tilepath::{NavGrid, NavPos, Revision};

use super::transform::MapPose;
use crate::components::Timestamp;

/// Cells are grouped in square blocks, whose side is 2 to this power.
const BLOCK_BITS: i32 = 3;
/// The table of blocks wraps round after this many blocks along a side, or after fewer on a small map. A collision only
/// causes an unnecessary check.
const MAX_BLOCKS: u32 = 128;
/// The number of recently blocked cells that are remembered individually.
const RECENT_CELLS: usize = 4096;

#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct ChangeLog {
    /// The grid revision that has been logged.
    seen: Option<Revision>,
    /// The last change of any kind.
    pub(crate) latest: Timestamp,
    /// The last edit.
    pub(crate) edited: Timestamp,
    /// The last edit that may have opened a route.
    pub(crate) opened: Timestamp,
    /// The last change to the grid as a whole.
    pub(crate) replaced: Timestamp,
    /// The last change to the positions of cells in the world.
    pub(crate) moved: Timestamp,
    /// The last edit in or beside each block. Clones share this and `blocked` until one is edited.
    #[cfg_attr(feature = "serde", serde(with = "tilepath::saved_shared"))]
    blocks: Option<Arc<Vec<Timestamp>>>,
    /// The number of blocks along a side: a power of two, or 0 until a cell is first edited.
    side: i32,
    /// The last cells to be blocked by an edit, and when.
    #[cfg_attr(feature = "serde", serde(with = "tilepath::saved_shared"))]
    blocked: Option<Arc<VecDeque<(NavPos, Timestamp)>>>,
    /// The floors whose chunks are loaded and unloaded. A cell that is off such a floor may just not be loaded yet.
    streamed_floors: Vec<u16>,
    /// The state at the last tick: the latest change, what had changed since the tick before, the map's pose and floor
    /// heights, and whether the map was usable.
    pub(crate) logged: Timestamp,
    change: MapChange,
    place: Option<(MapPose, Vec<f32>)>,
    was_usable: Option<bool>,
}

/// How a map has changed since the last tick.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) enum MapChange {
    None,
    /// Some cells or names have changed after this time.
    Edited(Timestamp),
    /// Anything may have changed.
    #[default]
    All,
}

impl ChangeLog {
    pub(super) fn note_move(&mut self) {
        self.latest = Timestamp::next();
        self.moved = self.latest;
    }

    /// Records a change that does not alter the grid's revision, such as a change of names.
    pub(super) fn note_other(&mut self) {
        self.latest = Timestamp::next();
    }

    /// Finishes this tick's log. Returns `false` if the map has become usable or unusable since the last tick.
    pub(super) fn close(&mut self, pose: MapPose, heights: &[f32], is_usable: bool) -> bool {
        if self
            .place
            .as_ref()
            .is_none_or(|place| place.0 != pose || place.1 != heights)
        {
            self.place = Some((pose, heights.to_vec()));
            self.note_move();
        }
        self.change = match std::mem::replace(&mut self.logged, self.latest) {
            before if before == self.latest => MapChange::None,
            before if self.moved <= before => MapChange::Edited(before),
            _ => MapChange::All,
        };
        self.was_usable.replace(is_usable) == Some(is_usable)
    }

    /// How the map has changed since the last tick. If the game has edited the grid after this tick's log was finished,
    /// anything may have changed.
    pub(crate) fn change(&self, grid: &NavGrid) -> MapChange {
        if self.is_current(grid) {
            self.change
        } else {
            MapChange::All
        }
    }

    #[cfg(feature = "serde")]
    pub(crate) fn seen(&self) -> Option<Revision> {
        self.seen
    }

    /// Ties a log that has been loaded to the grid that was saved with it.
    #[cfg(feature = "serde")]
    pub(crate) fn adopt(&mut self, grid: &NavGrid) {
        self.seen = self.seen.map(|saved| grid.adopt(saved));
    }

    pub(crate) fn note_streamed(&mut self, floor: u16) {
        if !self.is_streamed(floor) {
            self.streamed_floors.push(floor);
        }
    }

    pub(crate) fn is_streamed(&self, floor: u16) -> bool {
        self.streamed_floors.contains(&floor)
    }

    /// Whether every edit of the grid has been noted.
    pub(crate) fn is_current(&self, grid: &NavGrid) -> bool {
        self.seen == Some(grid.revision())
    }

    pub(super) fn update(&mut self, grid: &NavGrid) {
        if self.is_current(grid) {
            return;
        }
        let (seen, now) = (self.seen.replace(grid.revision()), Timestamp::next());
        (self.latest, self.edited) = (now, now);
        if seen.is_none_or(|seen| grid.opened_since(seen)) {
            self.opened = now;
        }
        let Some(cells) = seen.and_then(|seen| grid.changed_since(seen)) else {
            (self.replaced, self.moved) = (now, now);
            (self.blocks, self.side) = (None, 0);
            return;
        };
        if self.side == 0 {
            self.side = blocks_along_a_side(grid) as i32;
            self.blocks = Some(vec![Timestamp::default(); self.side.pow(2) as usize].into());
        }
        for cell in cells {
            // Only the removal of a chunk takes a cell off the map.
            if !grid.contains(cell) {
                self.note_streamed(cell.floor);
            } else if !grid.is_walkable(cell) {
                let blocked = Arc::make_mut(self.blocked.get_or_insert_default());
                if blocked.len() == RECENT_CELLS {
                    blocked.pop_front();
                }
                blocked.push_back((cell, now));
            }
            // A step depends on the cells beside its end as well.
            let blocks = Arc::make_mut(self.blocks.get_or_insert_default());
            for (dx, dy) in [(-2, -2), (2, -2), (-2, 2), (2, 2)] {
                blocks[block(self.side, cell.x + dx, cell.y + dy, cell.floor)] = now;
            }
        }
    }

    /// For each of `cells`, finds the tick in which it was last blocked. Returns all the remembered cells that were
    /// blocked in those ticks.
    pub(crate) fn blocked_along_with(&self, cells: impl Iterator<Item = NavPos>) -> Vec<NavPos> {
        let blocked = || self.blocked.iter().flat_map(|blocked| blocked.iter());
        let last = |own| blocked().rfind(|&&(cell, _)| cell == own);
        let times: Vec<_> = cells.filter_map(last).map(|&(_, time)| time).collect();
        let along = blocked().filter(|(_, time)| times.contains(time));
        along.map(|&(cell, _)| cell).collect()
    }

    /// Whether an edit after `since` may have changed a step to this cell, for a character of one cell.
    #[inline]
    pub(crate) fn touched(&self, tile: NavPos, since: Timestamp) -> bool {
        let edited = (self.blocks.as_ref())
            .map(|blocks| blocks[block(self.side, tile.x, tile.y, tile.floor)]);
        self.replaced > since || edited.is_some_and(|edited| edited > since)
    }
}

fn blocks_along_a_side(grid: &NavGrid) -> u32 {
    match grid.floors() {
        // Chunks may enlarge the floor later, which only causes more collisions.
        [only] => (only.width().max(only.height()) >> BLOCK_BITS)
            .next_power_of_two()
            .clamp(16, MAX_BLOCKS),
        _ => MAX_BLOCKS,
    }
}

#[inline]
fn block(side: i32, x: i32, y: i32, floor: u16) -> usize {
    let wrap = |value: i32| ((value >> BLOCK_BITS) + i32::from(floor) * 37) & (side - 1);
    (wrap(y) * side + wrap(x)) as usize
}
