//! The accelerators for one set of step rules, and how they are updated after edits.

mod choice;
mod preparation;

use choice::Choice;
pub(crate) use choice::Wish;

use super::components::Components;
use super::{Blocks, CellTable, Change, Landmarks, StepRules, Summary};
use crate::map::Rect;
use crate::terrain::{BLOCKED, Cell, Terrain};

/// Updating the tables round one edited cell takes as long as building this many cells of new ones.
const CELL_EDIT_LOAD: usize = 64;
/// Like `CELL_EDIT_LOAD`, for each cell of an edited rectangle.
const AREA_EDIT_LOAD: usize = 2;
/// How many records are recomputed between two checks of the budget.
const BATCH: usize = 512;
/// How many classes a summary reads for one unit of budget.
const CLASSES_PER_UNIT: usize = 16;
/// The units of work that the first query after some edits spends on repairing blocks. That is enough for a few single
/// cells, and preparation does the rest.
const BLOCK_REPAIR: u32 = 4096;

/// How much work on the tables is requested.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Upkeep {
    /// Apply the edits that the next search would apply, or that keep the landmarks out of use. A profile that is not
    /// built has no such work.
    Edits,
    /// Build everything except the landmarks and the blocks.
    Build,
    Landmarks,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Tables {
    pub(crate) cell_table: CellTable,
    components: Components,
    /// `None` until their preparation has begun.
    pub(crate) landmarks: Option<Landmarks>,
    /// For eight directions, and for four.
    blocks: [Option<Blocks>; 2],
    choice: Choice,
    pub(crate) summary: Summary,
    /// The size of the walkers that a profile's tables are for. `None` in the map's own tables.
    profile_size: Option<u32>,
    /// The cells whose records may be out of date. A cell may be listed more than once.
    dirty: Vec<u32>,
    /// The cost of updating the `dirty` cells, as the number of cells of new tables that take as long to build.
    load: usize,
    is_fresh: bool,
}

impl Tables {
    /// Empty tables for a profile whose walkers have this size.
    pub(crate) fn for_profile(size: u32) -> Self {
        Self {
            profile_size: Some(size),
            ..Self::default()
        }
    }

    /// Whether the tables were derived under the walker's own rules, and not under those of an unrestricted walker.
    #[inline]
    pub(crate) fn are_own(&self) -> bool {
        self.profile_size.is_some()
    }

    /// Whether the tables include every edit. Until they do, a search may read only the summary's common weight.
    pub(crate) fn is_fresh(&self) -> bool {
        self.is_fresh
    }

    /// Whether the cost of updating the tables is proportional to the edits, and not to the size of the map.
    pub(crate) fn is_built(&self) -> bool {
        self.cell_table.is_built() && self.components.is_built()
    }

    /// Roughly the units of work that [`catch_up`](Self::catch_up) has left. It is zero only if the tables are fresh.
    pub(crate) fn backlog(&self, terrain: &Terrain) -> usize {
        if self.is_fresh {
            return 0;
        }
        let len = terrain.layout.len();
        1 + self.cell_table.backlog(len) + self.load + self.components.backlog(len)
    }

    /// Records an edit. Expensive work is left to [`catch_up`](Self::catch_up) or [`keep_up`](Self::keep_up).
    pub(crate) fn update(&mut self, terrain: &Terrain, change: Change<'_>) {
        let layout = &terrain.layout;
        if let Some(landmarks) = &mut self.landmarks {
            landmarks.forget_rides();
        }
        match change {
            Change::Cell {
                cell,
                weight_changed,
                class_changed,
            } if self.are_own() => {
                let pos = layout.pos(cell);
                let corners = self.mark_area(terrain, pos.floor, Rect::of_cell(pos));
                if let Some(landmarks) = &mut self.landmarks {
                    if weight_changed || class_changed {
                        landmarks.weights_changed();
                    }
                    if !terrain.is_obstructed(cell) {
                        landmarks.defer(layout.cells_in(pos.floor, corners));
                    }
                }
            }
            Change::Cell {
                cell,
                weight_changed,
                ..
            } => {
                self.mark(terrain, CELL_EDIT_LOAD, layout.with_neighbours(cell));
                if let Some(landmarks) = &mut self.landmarks {
                    if weight_changed {
                        landmarks.weights_changed();
                    }
                    // Blocking a cell only removes steps.
                    if terrain.surface(cell) != BLOCKED {
                        landmarks.take_in(terrain, terrain, &[cell as u32]);
                    }
                }
            }
            Change::Area { floor, rect } => {
                let corners = self.mark_area(terrain, floor, rect);
                if let Some(landmarks) = &mut self.landmarks {
                    landmarks.weights_changed();
                    landmarks.defer(layout.cells_in(floor, corners));
                }
            }
            Change::Moved { old } if !self.are_own() && self.cell_table.is_built() => {
                self.cell_table.move_cells(old, layout);
                (self.components, self.landmarks) = (Components::default(), None);
                self.blocks = Default::default();
                self.is_fresh = false;
            }
            // Landmarks count disabled links too, so they need no update.
            Change::LinkToggled { cells } => self.mark_links(terrain, cells),
            Change::Links { cells } => {
                self.mark_links(terrain, cells);
                let are_own = self.are_own();
                if let Some(landmarks) = &mut self.landmarks {
                    // Estimates count no weight for a goal that is a stop of a link, so a new link changes them.
                    if cells.iter().any(|&cell| terrain.is_linked(cell)) {
                        landmarks.weights_changed();
                    }
                    if are_own {
                        landmarks.defer(cells.iter().copied());
                    } else {
                        let walkable = cells.iter().filter(|&&at| terrain.surface(at) != BLOCKED);
                        let walkable: Vec<_> = walkable.map(|&cell| cell as u32).collect();
                        landmarks.take_in(terrain, terrain, &walkable);
                    }
                }
            }
            Change::Moved { .. } | Change::Everything => {
                self.start_again();
                self.landmarks = None;
            }
        }
    }

    /// Recomputes the dirty records before a move, because they are listed by their index in the old layout. A
    /// [`Change::Moved`] must follow, which discards everything that is derived from them.
    pub(crate) fn prepare_to_move(&mut self, terrain: &Terrain) {
        if self.cell_table.is_built() {
            self.cell_table.update(terrain, &self.dirty, |_| {});
            (self.dirty, self.load) = (Vec::new(), 0);
        }
    }

    fn mark_links(&mut self, terrain: &Terrain, cells: &[Cell]) {
        self.mark(terrain, CELL_EDIT_LOAD * cells.len(), cells.iter().copied());
        for &cell in cells {
            self.components.mark_links(terrain, cell);
        }
    }

    /// Marks the records that depend on a rectangle, and returns the corners of the footprints that touch it.
    fn mark_area(&mut self, terrain: &Terrain, floor: u16, rect: Rect) -> Rect {
        let overhang = self.profile_size.map_or(0, |size| size - 1);
        let corners = rect.grown((overhang, overhang), (0, 0));
        let load = CELL_EDIT_LOAD.max(AREA_EDIT_LOAD * corners.area());
        self.mark(
            terrain,
            load,
            terrain.layout.cells_in(floor, corners.with_neighbours()),
        );
        corners
    }

    fn mark(&mut self, terrain: &Terrain, load: usize, cells: impl Iterator<Item = Cell>) {
        self.is_fresh = false;
        if self.cell_table.is_empty() {
            return;
        }
        self.load += load;
        if self.load > terrain.layout.len() + 8 * CELL_EDIT_LOAD {
            self.start_again();
        } else {
            let known = self.dirty.len();
            self.dirty.extend(cells.map(|cell| cell as u32));
            for blocks in self.blocks.iter_mut().flatten() {
                (self.dirty[known..].iter())
                    .for_each(|&cell| blocks.mark(&terrain.layout, cell as Cell));
            }
        }
    }

    fn start_again(&mut self) {
        *self = Self {
            profile_size: self.profile_size,
            landmarks: self.landmarks.take(),
            choice: self.choice.clone(),
            ..Self::default()
        };
    }

    /// Applies edits for about `budget` units of work, and returns the units used.
    ///
    /// Each part waits until the parts that it is derived from are up to date, so edits may come between any two calls.
    pub(super) fn catch_up(&mut self, rules: &impl StepRules, budget: u32) -> u32 {
        if self.is_fresh {
            return 0;
        }
        let terrain = rules.terrain();
        let mut used = self.cell_table.build(rules, budget);
        while used < budget && !self.dirty.is_empty() {
            let batch = self.dirty.drain(self.dirty.len().saturating_sub(BATCH)..);
            let on_change = |cell| self.components.mark(terrain, cell);
            used += self.cell_table.update(rules, batch.as_slice(), on_change);
        }
        self.load = self.load.min(self.dirty.len() * CELL_EDIT_LOAD);
        if used >= budget {
            return used;
        }
        used += self
            .components
            .advance(terrain, &self.cell_table, budget - used);
        if self.components.is_fresh() {
            (self.summary, self.is_fresh) = (rules.summary(), true);
            used += (terrain.classes().len() / CLASSES_PER_UNIT) as u32;
            self.choice.update(terrain, &self.cell_table);
            for blocks in self.blocks.iter_mut().flatten() {
                let left = budget.saturating_sub(used).min(BLOCK_REPAIR);
                used += blocks.repair(terrain, &self.cell_table, left);
            }
        }
        used
    }

    /// Whether the given kind of upkeep has any work to do.
    pub(super) fn needs(&self, upkeep: Upkeep) -> bool {
        let is_behind =
            !self.is_fresh || self.landmarks.as_ref().is_some_and(Landmarks::has_deferred);
        match upkeep {
            Upkeep::Edits => is_behind && (self.is_built() || !self.are_own()),
            Upkeep::Build => is_behind,
            Upkeep::Landmarks => is_behind || !self.is_prepared(),
        }
    }

    /// Does about `budget` units of the part of preparation that changes nothing that a search reads. Returns the units
    /// used.
    pub(super) fn flood_new_lane(&self, terrain: &Terrain, budget: u32) -> u32 {
        let landmarks = self.landmarks.as_ref().filter(|_| self.is_fresh);
        landmarks.map_or(0, |landmarks| {
            landmarks.flood_new_lane(terrain, &self.cell_table, budget)
        })
    }

    /// Does about `budget` units of work, and returns how many it did.
    pub(super) fn keep_up(&mut self, rules: &impl StepRules, upkeep: Upkeep, budget: u32) -> u32 {
        let used = self.catch_up(rules, budget);
        if used >= budget || !self.is_fresh {
            return used;
        }
        let (terrain, left) = (rules.terrain(), budget - used);
        used.saturating_add(match &mut self.landmarks {
            _ if upkeep == Upkeep::Landmarks => self.prepare(terrain, left),
            Some(landmarks) => landmarks.take_in_deferred(terrain, &self.cell_table, left),
            None => 0,
        })
    }

    /// Prefetches everything that a search reads about its start or its target.
    pub(crate) fn prefetch(&self, cell: Cell) {
        self.cell_table.prefetch(cell);
        self.components.prefetch(cell);
        if let Some(landmarks) = &self.landmarks {
            landmarks.prefetch(cell);
        }
    }

    /// Numbers the components, which the first call of [`component`](Self::component) would otherwise do.
    pub(crate) fn number_components(&self) {
        self.components.ids();
    }

    /// A number that two walkable cells share if any steps and links connect them, in either direction.
    pub(crate) fn component(&self, terrain: &Terrain, cell: Cell) -> Option<u32> {
        let component = || self.components.component(&terrain.layout, cell);
        self.cell_table[cell].is_walkable().then(component)
    }
}
