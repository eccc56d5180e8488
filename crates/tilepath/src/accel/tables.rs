//! The tables that every search reads, and their lazy update after edits.

use std::sync::{PoisonError, RwLock, RwLockReadGuard};

use super::CellTable;
use super::components::Components;
use crate::map::weight::Weight;
use crate::map::{Link, MapData, Rect};
use crate::terrain::{BLOCKED, Cell, Layout, Terrain};

/// Past one edited cell in this many, building everything again is quicker than updating it.
const REBUILD_RATIO: usize = 64;

#[derive(Clone, Debug, Default)]
pub(crate) struct Tables {
    pub(crate) cell_table: CellTable,
    components: Components,
    /// No walkable cell weighs less.
    pub(crate) min_weight: Weight,
    pub(crate) common_weight: Weight,
    /// Some walkable cell asks for a key.
    pub(crate) has_locks: bool,
    dirty: Dirty,
}

#[derive(Clone, Debug, Default, PartialEq)]
enum Dirty {
    #[default]
    Everything,
    Parts(DirtyParts),
}

/// The edits that the tables have yet to take in.
#[derive(Clone, Debug, Default, PartialEq)]
struct DirtyParts {
    cells: Vec<Cell>,
    /// The cells of edited rectangles, with all their neighbours.
    areas: Vec<Cell>,
}

impl Tables {
    fn is_fresh(&self) -> bool {
        matches!(&self.dirty, Dirty::Parts(parts) if parts.cells.is_empty() && parts.areas.is_empty())
    }

    fn refresh(&mut self, terrain: &Terrain) {
        if self.is_fresh() {
            return;
        }
        match std::mem::take(&mut self.dirty) {
            Dirty::Everything => {
                self.cell_table = CellTable::new(terrain);
                self.components = Components::new(terrain, &self.cell_table);
            }
            Dirty::Parts(DirtyParts { mut cells, areas }) => {
                let near = cells
                    .iter()
                    .flat_map(|&cell| terrain.layout.with_neighbours(cell));
                self.cell_table
                    .update(terrain, near.chain(areas.iter().copied()));
                cells.extend(areas);
                self.components.update(terrain, &self.cell_table, &cells);
            }
        }
        let classes = terrain.classes().iter();
        let walkable = || {
            classes
                .clone()
                .filter(|class| class.cell_count > 0 && class.surface != BLOCKED)
        };
        let weights = walkable().filter_map(|class| match class.weight {
            Some(weight) => Some(weight + class.door_weight()),
            None => terrain.min_override(),
        });
        self.min_weight = weights.min().unwrap_or(Weight::MAX);
        self.common_weight = terrain.common_weight();
        self.has_locks = walkable().any(|class| class.key.is_some());
        self.dirty = Dirty::Parts(DirtyParts::default());
    }

    /// Prefetches a cell's record and region.
    pub(crate) fn prefetch(&self, cell: Cell) {
        self.cell_table.prefetch(cell);
        self.components.prefetch(cell);
    }

    /// A number that two walkable cells share if any steps and links join them, in either direction.
    pub(crate) fn component(&self, terrain: &Terrain, links: &[Link], cell: Cell) -> Option<u32> {
        let walkable = terrain.surface(cell) != BLOCKED;
        walkable.then(|| {
            self.components
                .component(terrain, links, &self.cell_table, cell)
        })
    }
}

/// Tables that catch up with edits when they are next read, so that a batch of edits is paid for once.
#[derive(Debug, Default)]
pub(super) struct LazyTables(RwLock<Tables>);

impl LazyTables {
    pub(super) fn read(&self, terrain: &Terrain) -> RwLockReadGuard<'_, Tables> {
        let read = || self.0.read().unwrap_or_else(PoisonError::into_inner);
        let tables = read();
        if tables.is_fresh() {
            return tables;
        }
        drop(tables);
        // Another reader may get here first and then hold its lock for a whole search. Waiting for
        // the write lock would wait for that search, so look again until some thread has done the work.
        loop {
            match self.0.try_write() {
                Ok(mut tables) => tables.refresh(terrain),
                Err(std::sync::TryLockError::Poisoned(left)) => left.into_inner().refresh(terrain),
                Err(std::sync::TryLockError::WouldBlock) => std::hint::spin_loop(),
            }
            let tables = read();
            if tables.is_fresh() {
                return tables;
            }
        }
    }

    fn get_mut(&mut self) -> &mut Tables {
        self.0.get_mut().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn mark_dirty(&mut self, terrain: &Terrain, cell: Cell) {
        let dirty = &mut self.get_mut().dirty;
        match dirty {
            Dirty::Parts(DirtyParts { cells, .. })
                if cells.len() <= terrain.layout.len() / REBUILD_RATIO + 8 =>
            {
                cells.push(cell);
            }
            _ => *dirty = Dirty::Everything,
        }
    }

    pub(super) fn mark_area_dirty(&mut self, terrain: &Terrain, floor: u16, rect: Rect) {
        let (layout, dirty) = (&terrain.layout, &mut self.get_mut().dirty);
        match dirty {
            Dirty::Parts(DirtyParts { areas, .. })
                if areas.len() + rect.area() <= layout.len() / 2 =>
            {
                areas.extend(layout.cells_in(floor, rect.with_neighbours()));
            }
            _ => *dirty = Dirty::Everything,
        }
    }

    /// Follows the terrain's cells to their new layout.
    pub(super) fn move_cells(&mut self, terrain: &Terrain, old: &Layout) {
        let tables = self.get_mut();
        tables.cell_table.move_cells(old, &terrain.layout);
        tables.components = Components::new(terrain, &tables.cell_table);
    }

    pub(super) fn invalidate_components(&mut self) {
        self.get_mut().components.invalidate();
    }

    /// Does now all that the first query would otherwise pay for.
    pub(super) fn build_now(&self, data: &MapData, terrain: &Terrain) {
        let tables = self.read(terrain);
        tables
            .components
            .ids(terrain, &data.links, &tables.cell_table);
    }
}

impl Clone for LazyTables {
    fn clone(&self) -> Self {
        let tables = self.0.read().unwrap_or_else(PoisonError::into_inner);
        Self(RwLock::new(tables.clone()))
    }
}
