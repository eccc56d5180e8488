//! When each part of a map last changed, so that a path can be checked at one look-up for each tile,
//! however many edits there were.

use std::sync::atomic::{AtomicU64, Ordering};

use tilepath::{NavGrid, NavPos, Revision};

/// A block is this many bits of a coordinate.
const BLOCK: i32 = 3;
/// Blocks repeat after this many. A clash costs only a needless check.
const BLOCKS: i32 = 128;

/// A moment. Only the order of two matters, so it is the same on every run. The default is before all.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Stamp(u64);

impl Stamp {
    /// Counted across maps, so that one that replaces another is newer than all that was known of the old.
    fn next() -> Self {
        static STAMPS: AtomicU64 = AtomicU64::new(1);
        Self(STAMPS.fetch_add(1, Ordering::Relaxed))
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Changes {
    seen: Option<Revision>,
    /// The last change of any kind.
    pub(crate) latest: Stamp,
    /// The last edit.
    pub(crate) edited: Stamp,
    /// The last edit that may have opened a route.
    pub(crate) opened: Stamp,
    /// The last change to the grid as a whole.
    pub(crate) replaced: Stamp,
    /// The last change to where tiles lie in the world.
    pub(crate) moved: Stamp,
    blocks: Vec<Stamp>,
}

impl Changes {
    pub(super) fn note_move(&mut self) {
        self.latest = Stamp::next();
        self.moved = self.latest;
    }

    /// For a change that no revision shows, such as one of names.
    pub(super) fn note_other(&mut self) {
        self.latest = Stamp::next();
    }

    /// Whether every edit of the grid has been noted.
    pub(crate) fn is_current(&self, grid: &NavGrid) -> bool {
        self.seen == Some(grid.revision())
    }

    pub(super) fn catch_up(&mut self, grid: &NavGrid) {
        if self.is_current(grid) {
            return;
        }
        let (seen, now) = (self.seen.replace(grid.revision()), Stamp::next());
        (self.latest, self.edited) = (now, now);
        if seen.is_none_or(|seen| grid.opened_since(seen)) {
            self.opened = now;
        }
        let Some(cells) = seen.and_then(|seen| grid.changed_since(seen)) else {
            (self.replaced, self.moved) = (now, now);
            return;
        };
        self.blocks
            .resize((BLOCKS * BLOCKS) as usize, Stamp::default());
        for cell in cells {
            // A step depends on the cells beside its end as well.
            for (dx, dy) in [(-2, -2), (2, -2), (-2, 2), (2, 2)] {
                self.blocks[block(cell.x + dx, cell.y + dy, cell.floor)] = now;
            }
        }
    }

    /// Whether a step of a one-cell character to this tile may have changed.
    #[inline]
    pub(crate) fn touched(&self, tile: NavPos, since: Stamp) -> bool {
        let stamp = self.blocks.get(block(tile.x, tile.y, tile.floor));
        self.replaced > since || stamp.is_some_and(|&stamp| stamp > since)
    }
}

#[inline]
fn block(x: i32, y: i32, floor: u16) -> usize {
    let wrap = |value: i32| ((value >> BLOCK) + i32::from(floor) * 37) & (BLOCKS - 1);
    (wrap(y) * BLOCKS + wrap(x)) as usize
}
