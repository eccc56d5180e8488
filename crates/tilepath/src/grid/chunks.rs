//! Chunks: rectangles that are pasted into a map and taken out of it while it is in use.

use std::sync::Arc;

use super::NavGrid;
use crate::accel::Change;
use crate::engine::StorePool;
use crate::map::limits::MAX_EMPTY_CELLS;
use crate::map::{Cleared, Floor, GridShape, MapError, NavPos, Placement, Rect, TileId};
use crate::terrain::{Cell, Layout};

/// With fewer tiles and classes than this, the unused ones are not worth looking for.
pub(super) const MIN_COMPACTION: usize = 512;
/// Unused classes are not looked for either while the map has more than this many cells for each class.
const CELLS_PER_CLASS: usize = 512;

impl NavGrid {
    /// Pastes another map into this one, with its bottom left cell at `corner`. The floor grows in any direction to
    /// contain the chunk. Existing cells keep their positions, and searches in progress continue.
    ///
    /// ```
    /// use tilepath::{NavGrid, NavPos, SearchOptions};
    ///
    /// let mut grid = NavGrid::new(8, 8)?;
    /// grid.insert_chunk(NavPos::new(-8, 0), &NavGrid::new(8, 8)?)?;
    /// let route = grid.find_route(NavPos::new(2, 3), NavPos::new(-6, 3), &SearchOptions::optimal());
    /// assert_eq!(route.total_weight(), 8.0);
    ///
    /// grid.remove_chunk(NavPos::new(0, 0), 8, 8)?;
    /// assert_eq!(grid.floors()[0].columns(), -8..0);
    /// # Ok::<(), tilepath::MapError>(())
    /// ```
    ///
    /// The contents of the chunk's rectangle are removed first, as by [`remove_chunk`](Self::remove_chunk). Everything
    /// that would be saved with the chunk is then copied. Obstacles are not saved, so they are not copied.
    ///
    /// - If a tile's symbol means something else on this map, the tile gets another symbol.
    /// - If a name is already taken, the corner is appended to it, as in "Lobby at (32, 0, 0)".
    /// - The chunk's floors go to `corner.floor` and the floors after it. Missing floors are added.
    /// - The chunk must have the map's shape or the default shape. A map that has no floors and the default shape takes
    ///   the chunk's shape.
    /// - The gaps between chunks use memory too. A chunk is refused if it would grow the map to more than ten million
    ///   empty cells and also more than 64 empty cells for each existing cell.
    #[doc(alias = "streaming", alias = "infinite")]
    pub fn insert_chunk(&mut self, corner: NavPos, chunk: &NavGrid) -> Result<(), MapError> {
        let is_blank = self.floors().is_empty() && self.shape() == GridShape::default();
        let shape = if is_blank { chunk } else { &*self }.shape();
        let placement = Placement::new(&self.data, shape, corner, &chunk.data)?;
        let added = placement.areas.iter().map(|(_, area)| area.area()).sum();
        let tight = self.grown_layout(shape, placement.bounds.iter().copied(), added)?;
        self.set_shape(shape)?;
        let layout = self.terrain.layout.refitted(tight);
        placement.grow_floors(&mut self.data);
        self.set_layout(layout);
        let cleared = self.data.clear_areas(&placement.areas);
        placement.paste(&mut self.data);
        self.update_areas(&placement.areas, &cleared, true);
        self.compact();
        Ok(())
    }

    /// Empties a rectangle of one floor, and shrinks the floor to fit what is left. `corner` is the rectangle's bottom
    /// left cell.
    ///
    /// The rectangle loses its tiles, overrides, edges and names. Every link with a stop in the rectangle is removed.
    /// Obstacles stay, and block their cells again when those cells are loaded again.
    ///
    /// Cells that are off the map are ignored, but a floor that does not exist is an error. A floor with nothing left
    /// keeps one empty cell, until the next chunk replaces it.
    pub fn remove_chunk(
        &mut self,
        corner: NavPos,
        width: u32,
        height: u32,
    ) -> Result<(), MapError> {
        let floor = corner.floor;
        let bounds = self.data.floor(floor)?.bounds;
        let Some(rect) = bounds.intersection(Rect::new(corner, width, height)) else {
            return Ok(());
        };
        let mut all_bounds: Vec<_> = self.bounds().collect();
        // Clearing can make a step legal: a walker in the rectangle can then step down from a rampart, or across a
        // removed edge.
        let terrain = &self.terrain;
        let confines = |cell| terrain.class(cell).is_rampart() || terrain.declares_edge(cell);
        let opens = terrain.layout.cells_in(floor, rect).any(confines);
        let cleared = self.data.clear_areas(&[(floor, rect)]);
        self.update_areas(&[(floor, rect)], &cleared, opens);

        let used = self.data.used_bounds(floor);
        let used = used.unwrap_or(Rect::of_cell(rect.corner(floor)));
        all_bounds[usize::from(floor)] = used;
        // If the smaller floor would take the map past a limit, a save would not open. The floor then keeps its size.
        if let Ok(tight) = Layout::new(self.shape(), all_bounds) {
            self.data.floors[usize::from(floor)].set_bounds(used);
            self.set_layout(self.terrain.layout.refitted(tight));
        }
        Ok(())
    }

    /// Lays out the floors for an edit that gives them these bounds and adds `added` cells. Fails if that exceeds a
    /// limit.
    pub(super) fn grown_layout(
        &self,
        shape: GridShape,
        bounds: impl IntoIterator<Item = Rect>,
        added: usize,
    ) -> Result<Layout, MapError> {
        Layout::checked(shape, bounds, |layout| {
            // Loading a file or removing chunks can leave a map over the limit. Only edits that grow such a map are
            // refused.
            if layout.len() as u64 <= MAX_EMPTY_CELLS
                || layout.len() <= Layout::new(shape, self.bounds())?.len()
            {
                return Ok(());
            }
            let existing: usize = self.floors().iter().map(Floor::existing_cells).sum();
            layout.check_empty_cells(existing + added, MAX_EMPTY_CELLS)
        })
    }

    /// Switches to a layout with different bounds. Cells that the new layout does not have must be empty.
    fn set_layout(&mut self, layout: Layout) {
        if layout.has_same_cells(&self.terrain.layout) {
            // Queries in progress compare this pointer to detect that a chunk was inserted or removed.
            self.terrain.layout = Arc::new(layout);
            return;
        }
        self.tables.get_mut().prepare_to_move(&self.terrain);
        let old = &self.terrain.move_cells(&self.data, layout);
        self.mark_obstacles();
        self.update_tables(Change::Moved { old });
        self.pool = StorePool::default();
    }

    /// Derives the cells of some rectangles again.
    fn update_areas(&mut self, areas: &[(u16, Rect)], cleared: &Cleared, opens: bool) {
        let kept_links = &cleared.kept_links;
        let mut relinks = kept_links.contains(&false) || kept_links.len() < self.data.links.len();
        for &(floor, rect) in areas {
            let terrain = &self.terrain;
            let mut near = terrain.layout.cells_in(floor, rect.with_neighbours());
            relinks |= !terrain.links.is_empty() && near.any(|cell| terrain.is_linked(cell));
            drop(near);
            self.terrain.classify_area(&self.data, floor, rect);
            self.journal.record_area(floor, rect, opens);
            self.directory.note_edit(floor, rect);
            self.update_tables(Change::Area { floor, rect });
        }
        self.update_edges_of(&cleared.lost_edge, opens);
        if relinks {
            self.relink(kept_links);
        }
    }

    /// Rebuilds the index of links without starting a new epoch, and records the changed stops in the journal.
    /// `kept_links` says which links of the old index remain.
    pub(super) fn relink(&mut self, kept_links: &[bool]) {
        let old = self.terrain.rebuild_links(&self.data);
        let new = &self.terrain.links;
        let mut changed: Vec<(Cell, bool)> = Vec::new();
        let mut new_numbers = 0..self.data.links.len();
        for (link, &is_kept) in kept_links.iter().enumerate() {
            match is_kept.then(|| new_numbers.next()).flatten() {
                Some(now) if old.stop_cells(link).eq(new.stop_cells(now)) => {}
                Some(now) => {
                    let cells = old.cells_of(link).chain(new.cells_of(now));
                    changed.extend(cells.map(|cell| (cell, true)));
                }
                None => changed.extend(old.cells_of(link).map(|cell| (cell, false))),
            }
        }
        let added = new_numbers.flat_map(|link| new.cells_of(link));
        changed.extend(added.map(|cell| (cell, true)));
        for &(cell, opens) in &changed {
            self.journal.record(self.terrain.layout.pos(cell), opens);
        }
        let cells: &Vec<_> = &changed.iter().map(|&(cell, _)| cell).collect();
        self.update_tables(Change::Links { cells });
    }

    /// Drops the classes that edits have left unused, for example by setting and clearing keys. This reads every cell,
    /// so a larger map waits until it has more classes.
    pub(super) fn compact_classes(&mut self) {
        let count = self.terrain.classes().len();
        if count
            >= self
                .next_compaction
                .max(self.terrain.layout.len() / CELLS_PER_CLASS)
        {
            let same_tiles: Vec<_> = (0..=self.data.tiles.len() as TileId).collect();
            self.terrain.drop_unused_classes(&self.data, &same_tiles);
            self.next_compaction = self.next_compaction.max(2 * self.terrain.classes().len());
        }
    }

    /// Drops unused tiles and classes each time that the number of tiles and classes has doubled.
    fn compact(&mut self) {
        let count = |grid: &Self| grid.data.tiles.len() + grid.terrain.classes().len();
        if count(self) >= self.next_compaction {
            let tile_ids = self.data.drop_unused_tiles();
            self.terrain.drop_unused_classes(&self.data, &tile_ids);
            self.next_compaction = MIN_COMPACTION.max(2 * count(self));
        }
    }
}
