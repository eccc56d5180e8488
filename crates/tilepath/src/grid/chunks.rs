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
/// Nor are the classes, while the map has this many cells for each.
const CELLS_PER_CLASS: usize = 512;

impl NavGrid {
    /// Pastes another map with its bottom left cell at `corner`, and grows the floor in any direction
    /// to hold it. No position shifts, and searches in progress carry on.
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
    /// What lay in the rectangle is removed first, as by [`remove_chunk`](Self::remove_chunk). All that
    /// the chunk would be saved with is copied, so not its obstacles.
    ///
    /// - A tile whose symbol means something else on this map gets another symbol.
    /// - A name that is taken gets the corner added, as in "Lobby at (32, 0, 0)".
    /// - The chunk's floors go to `corner.floor` and those after it, which are added if need be.
    /// - The chunk must have the map's shape, or the default one. A map with no floors takes the chunk's.
    /// - The gaps between chunks take memory too. A chunk is refused if it would grow the map to more than ten million
    ///   empty cells, and more than 64 for each cell that exists.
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

    /// Empties a rectangle of one floor, and shrinks the floor to what is left on it.
    ///
    /// The rectangle loses its tiles, overrides, edges and names, and every link with a stop in it is removed.
    /// Obstacles stay, and block again when their cells come back. Cells off the map are ignored.
    /// A floor with nothing left keeps one empty cell, until the next chunk takes its place.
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
        // Whoever stands there may now step down from a rampart, or across what was an edge.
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

    /// Lays out the floors for an edit that gives them these bounds and adds some cells, or refuses the edit.
    pub(super) fn grown_layout(
        &self,
        shape: GridShape,
        bounds: impl IntoIterator<Item = Rect>,
        added: usize,
    ) -> Result<Layout, MapError> {
        Layout::checked(shape, bounds, |layout| {
            // A file, or the removal of chunks, can leave a map past the limit. Only its growth is refused then.
            if layout.len() as u64 <= MAX_EMPTY_CELLS
                || layout.len() <= Layout::new(shape, self.bounds())?.len()
            {
                return Ok(());
            }
            let existing: usize = self.floors().iter().map(Floor::existing_cells).sum();
            layout.check_empty_cells(existing + added, MAX_EMPTY_CELLS)
        })
    }

    /// Changes to a layout with other bounds. The cells that it lacks must be empty.
    fn set_layout(&mut self, layout: Layout) {
        if layout.has_same_cells(&self.terrain.layout) {
            // The new allocation tells the queries in progress that there has been a chunk.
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

    /// Builds the index of links again without a new epoch, and journals the stops that changed.
    /// `kept_links` says which of the links in the old index remain.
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

    /// Forgets the classes that edits have left unused, as keys that were set and cleared do. It reads every cell, so a
    /// larger map waits for more of them.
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

    /// Forgets unused tiles and classes each time that their number has doubled.
    fn compact(&mut self) {
        let count = |grid: &Self| grid.data.tiles.len() + grid.terrain.classes().len();
        if count(self) >= self.next_compaction {
            let tile_ids = self.data.drop_unused_tiles();
            self.terrain.drop_unused_classes(&self.data, &tile_ids);
            self.next_compaction = MIN_COMPACTION.max(2 * count(self));
        }
    }
}
