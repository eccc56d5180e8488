//! Remembers the contents of one map's tilemaps, and writes the changes to the map's grid.

use bevy::ecs::entity::{Entities, EntityHashMap};
use bevy::prelude::*;
use log::Level;
use tilepath::{MapError, NavGrid, Revision};

use super::components::{NavChunks, NavTilemap};
use super::floors;
use super::layers::{LayerInfo, LayerPose, leave_out};
use super::places::{Place, TilePlaces};
use super::stacks::{self, Stack};
use super::tiles::{Edits, Legends, MapTiles, Tiles};
use crate::log_once::LogOnce;
use crate::map::NavMap;
use crate::sources::writer::{self, CellBudget, Chunks, Declared};

/// A new map of more cells than this, on all its layers, is read over several ticks.
const MAX_AT_ONCE: u64 = 1 << 16;
/// Each tick of such a read processes this many tiles, or writes this many cells.
const SLICE: u32 = 1 << 14;

#[derive(Component, Default)]
pub(super) struct TilemapSync {
    tiles: MapTiles,
    stacks: Vec<Stack>,
    /// Which of the stacks each layer is in.
    stack_of: EntityHashMap<usize>,
    /// What the stacks were made from.
    poses: Vec<LayerPose>,
    /// Whether some stacks are still waiting to be loaded.
    has_backlog: bool,
    pub(super) joined_floors: Vec<u16>,
    chunks: Chunks,
    declared: Declared,
    /// The grid's revision after the last update.
    revision: Option<Revision>,
    /// The last tick whose edits have been read.
    tick: u32,
    /// The map, while it is being read for the first time.
    pub(super) unfinished: Option<Box<NavMap>>,
}

/// What one map is made from in this tick.
pub(super) struct Input<'a, 'w, 's> {
    pub(super) entity: Entity,
    pub(super) settings: &'a NavTilemap,
    pub(super) chunks: &'a NavChunks,
    pub(super) has_new_settings: bool,
    pub(super) layers: &'a [LayerInfo<'a>],
    /// The count of the ticks whose edits have been listed.
    pub(super) tick: u32,
    /// The tiles to read again, each with its previous place.
    pub(super) edited: &'a [(Entity, Option<Place>)],
    pub(super) tiles: &'a Tiles<'w, 's>,
    pub(super) entities: &'a Entities,
    pub(super) is_first_read: bool,
}

impl Input<'_, '_, '_> {
    /// Does a slice of the work on a new map's tables, if this tick has time for that. Returns whether the map is ready
    /// to be inserted.
    pub(super) fn finish_tables(&self, grid: &NavGrid, has_time: bool) -> bool {
        self.slice().is_none_or(|steps| {
            grid.catch_up(if has_time { steps } else { 0 });
            grid.backlog() == 0
        })
    }

    /// The tiles or cells that this tick may work on. `None` means all.
    fn slice(&self) -> Option<u32> {
        let cells = || {
            self.layers
                .iter()
                .map(|info| info.size.as_u64vec2().element_product())
                .sum::<u64>()
        };
        let is_sliced =
            self.is_first_read && self.chunks.cells_per_tick < u32::MAX && cells() > MAX_AT_ONCE;
        is_sliced.then_some(SLICE.max(self.chunks.cells_per_tick))
    }
}

impl TilemapSync {
    pub(super) fn has_layers(&self) -> bool {
        !self.stacks.is_empty()
    }

    /// Whether every tile has been read and written.
    pub(super) fn is_whole(&self) -> bool {
        self.tiles.is_whole() && !self.chunks.has_dirty()
    }

    pub(super) fn has_sides(&self) -> bool {
        self.tiles.has_sides
    }

    /// The number of entries in each table.
    #[cfg(test)]
    pub(super) fn table_sizes(&self) -> Vec<usize> {
        vec![
            self.stacks.len(),
            self.stack_of.len(),
            self.poses.len(),
            self.chunks.len(),
            self.tiles.table_size(),
        ]
    }

    /// Brings the map up to date, and returns whether a link or a name has changed.
    pub(super) fn update(
        &mut self,
        map: &mut NavMap,
        input: &Input,
        places: &mut TilePlaces,
        log: &mut LogOnce,
    ) -> bool {
        let &Input {
            entity,
            settings,
            tick,
            ..
        } = input;
        // The map was disabled, so it missed the edits of some ticks.
        let was_away = std::mem::replace(&mut self.tick, tick) != tick.wrapping_sub(1);
        if was_away {
            self.tiles.clear();
        }
        if let Some(lowest) = input.layers.first() {
            writer::clear_sides_for(map.grid_mut(), lowest.shape);
        }
        let is_replaced = self.check_grid(map.grid());
        let is_stale = was_away || is_replaced || input.has_new_settings;
        if is_stale {
            self.declared.list(&settings.links, &settings.names);
            for &floor in &input.chunks.joined_floors {
                self.join(floor);
            }
        }
        if is_replaced {
            self.chunks.mark_all_dirty(map.grid());
        }
        let poses = input.layers.iter().map(LayerInfo::pose);
        if is_stale || self.has_backlog || !poses.clone().eq(self.poses.iter().copied()) {
            self.poses = poses.collect();
            self.restack(map, input, is_replaced, log);
        } else {
            self.release(map.grid_mut(), input, input.chunks.budget());
        }

        let grid = map.grid_mut();
        let kept = input
            .layers
            .iter()
            .filter(|info| self.stack_of.contains_key(&info.entity));
        let legends: Legends = kept.map(|info| (info.entity, info)).collect();
        let slice = input.slice();
        let edits = Edits {
            edited: input.edited,
            slice,
        };
        let read = self
            .tiles
            .read(grid, &legends, edits, input.tiles, places, log);
        for layer in &read.layers {
            self.chunks
                .mark_dirty(self.stacks[self.stack_of[layer]].area);
        }
        if let Err(error) = self.write(grid, &read.cells, slice) {
            let message = format_args!(
                "a cell of the map {entity} has more tiles than it can store: {error}. Use fewer layers there"
            );
            log.log(Level::Error, (entity, "too many layers"), message);
        }
        self.declared.forget(&self.chunks.take_lost());
        let changed = self.has_layers()
            && self.is_whole()
            && self.declared.apply(grid, self.revision, entity, log);
        self.revision = Some(grid.revision());
        changed
    }

    fn join(&mut self, floor: u16) {
        if !self.joined_floors.contains(&floor) {
            self.joined_floors.push(floor);
        }
    }

    /// Returns whether the grid may have been replaced since the last write, as after a load or a rollback.
    fn check_grid(&mut self, grid: &NavGrid) -> bool {
        if (self.revision).is_some_and(|then| grid.changed_since(then).is_some()) {
            return false;
        }
        if self.revision.is_none() || !self.tiles.matches(grid) {
            (self.tiles, self.declared) = (MapTiles::of(grid), Declared::default());
        }
        true
    }

    /// Makes the stacks again, and gives the grid room for them.
    fn restack(&mut self, map: &mut NavMap, input: &Input, is_replaced: bool, log: &mut LogOnce) {
        let old = std::mem::take(&mut self.stacks);
        let has_fixed_origin = input.chunks.has_fixed_origin;
        let plans = stacks::plan(
            map,
            input.layers,
            &old,
            &self.joined_floors,
            has_fixed_origin,
            log,
        );
        for plan in plans {
            if plan.is_joined {
                self.join(plan.floor);
            }
            match floors::fit(map, &plan, input.layers[0].shape) {
                Ok(()) => self.stacks.extend(plan.stacks),
                Err(error) => plan
                    .stacks
                    .iter()
                    .for_each(|stack| refuse(stack, input, &error, log)),
            }
        }
        for gone in &old {
            if self.stacks.iter().any(|new| new.area == gone.area) {
                continue;
            }
            if self.joined_floors.contains(&gone.area.floor) {
                self.chunks.vacate(gone.area, Some(gone.reference));
            } else {
                self.chunks.mark_dirty(gone.area);
            }
        }
        let is_written = |stack: &Stack| !is_replaced && old.contains(stack);
        // If every stack is new, load them all in this tick, so that no search runs on half of the world.
        let is_sliced = self.stacks.iter().any(is_written);
        let budget = || {
            if is_sliced {
                input.chunks.budget()
            } else {
                CellBudget::UNLIMITED
            }
        };
        // Release old areas before the floor grows, because it may not be able to span both ends of a long jump.
        self.release(map.grid_mut(), input, budget());

        let used: Vec<_> = self.stacks.iter().map(|stack| stack.area).collect();
        let mut budget = budget();
        self.has_backlog = false;
        self.stacks.retain(|stack| {
            let area = stack.area;
            if is_written(stack) {
                return true;
            }
            if !self.joined_floors.contains(&area.floor) {
                self.chunks.mark_dirty(area);
                return true;
            }
            // A stack that replaces another stack cannot wait, because that would leave a hole in the meantime.
            if old.iter().all(|old| old.area.overlap(area).is_none()) && !budget.spend(area) {
                self.has_backlog = true;
                return false;
            }
            let reserved =
                self.chunks
                    .reserve(map.grid_mut(), &mut self.tiles.palette, area, &used);
            reserved
                .inspect_err(|error| refuse(stack, input, error, log))
                .is_ok()
        });
        self.stack_of.clear();
        for (index, stack) in self.stacks.iter().enumerate() {
            self.stack_of
                .extend(stack.layers.iter().map(|&layer| (layer, index)));
        }
    }

    fn release(&mut self, grid: &mut NavGrid, input: &Input, budget: CellBudget) {
        let is_listed = |entity| input.layers.iter().any(|info| info.entity == entity);
        let may_return = |entity| input.entities.contains_spawned(entity) && !is_listed(entity);
        let used = self.stacks.iter().map(|stack| stack.area);
        self.chunks.release(grid, used, may_return, budget);
    }

    /// Writes the dirty areas, and single cells of layers.
    fn write(
        &mut self,
        grid: &mut NavGrid,
        cells: &[(Entity, UVec2)],
        slice: Option<u32>,
    ) -> Result<(), MapError> {
        let mut result = Ok(());
        let areas = match slice {
            Some(_) if !self.tiles.is_whole() => Vec::new(),
            Some(cells) => self.chunks.take_some_dirty(cells),
            None => self.chunks.take_dirty(),
        };
        for area in areas {
            let stacks = self
                .stacks
                .iter()
                .filter(|stack| stack.area.overlap(area).is_some());
            let stacks: Vec<_> = stacks
                .map(|stack| {
                    (
                        stack.area,
                        self.tiles.layers(&stack.layers).collect::<Vec<_>>(),
                    )
                })
                .collect();
            let symbols = |pos| {
                let found = stacks
                    .iter()
                    .find_map(|(own, layers)| Some((&layers[..], own.cell(pos)?)));
                let (layers, cell) = found.unwrap_or_default();
                layers.iter().filter_map(move |layer| layer.symbol(cell))
            };
            result = result.and(self.chunks.write(grid, area, symbols));
        }
        for &(layer, cell) in cells {
            let stack = &self.stacks[self.stack_of[&layer]];
            let symbols = self
                .tiles
                .layers(&stack.layers)
                .filter_map(|layer| layer.symbol(cell));
            result = result.and(writer::write_cell(grid, stack.area.pos(cell), symbols));
        }
        result
    }
}

fn refuse(stack: &Stack, input: &Input, error: &MapError, log: &mut LogOnce) {
    for info in input.layers {
        if stack.layers.contains(&info.entity) {
            leave_out(log, info.label(), error);
        }
    }
}
