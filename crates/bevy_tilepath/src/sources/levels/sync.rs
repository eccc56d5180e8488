//! Remembers the levels of one map, and writes those that have changed into its grid.

use std::collections::BTreeMap;

use bevy::ecs::entity::Entities;
use bevy::math::Affine2;
use bevy::prelude::*;
use tilepath::{Link, NavGrid, NavPos, Revision};

use super::layout::Layout;
use super::level::Known;
use super::{Level, LevelCells};
use crate::log_once::LogOnce;
use crate::map::NavMap;
use crate::sources::writer::{Area, CellBudget, Chunks, Declared, Palette, clear_sides_for};

#[derive(Component, Default)]
pub(crate) struct LevelSync {
    levels: BTreeMap<u64, Known>,
    palette: Palette,
    declared: Declared,
    chunks: Chunks,
    /// The state that the grid was left in.
    pub(super) revision: Option<Revision>,
    /// Whether the settings have changed since the levels were read.
    pub(super) is_outdated: bool,
}

/// What one tick brings to one map.
pub(super) struct Tick<'a> {
    pub(super) entity: Entity,
    /// Whether a level has come, gone, moved or been read again.
    pub(super) changed: bool,
    /// The areas of the levels that have gone.
    pub(super) left: &'a [(Area, Entity)],
    pub(super) links: &'a [Link],
    pub(super) entities: &'a Entities,
}

impl LevelSync {
    pub(super) fn areas(&self) -> impl Iterator<Item = Area> + Clone {
        self.levels.values().filter_map(|level| level.area)
    }

    /// Reads the levels that are new or have changed, and returns whether anything differs.
    pub(super) fn note_levels<T>(
        &mut self,
        levels: Vec<Level<T>>,
        pose: impl Fn(Entity) -> Affine2,
        mut read: impl FnMut(&T) -> Result<LevelCells, String>,
        left: &mut Vec<(Area, Entity)>,
        log: &mut LogOnce,
    ) -> bool {
        let mut old = std::mem::take(&mut self.levels);
        let is_outdated = std::mem::take(&mut self.is_outdated);
        let mut changed = is_outdated;
        for level in levels {
            let source = (level.versions, level.anchor);
            let pose = (level.floor, pose(level.entity));
            let mut known = match old.remove(&level.key) {
                Some(known) if known.source == source && !is_outdated => known,
                before => {
                    changed = true;
                    let area = before.and_then(|before| before.area);
                    Known::new(&level, pose, area, read(&level.data), log)
                }
            };
            // Under a map that is scaled to nothing a level has no place, and keeps the one that it had.
            if pose != known.pose && pose.1.is_finite() {
                (known.pose, changed) = (pose, true);
            }
            known.entity = level.entity;
            self.levels.insert(level.key, known);
        }
        left.extend(
            old.values()
                .filter_map(|gone| Some((gone.area?, gone.entity))),
        );
        changed || !old.is_empty()
    }

    /// Returns whether a link or a name has changed.
    pub(super) fn update(&mut self, map: &mut NavMap, tick: &Tick, log: &mut LogOnce) -> bool {
        if let Some(first) = self.levels.values().find_map(|level| level.cells.as_ref()) {
            clear_sides_for(map.grid_mut(), first.shape);
        }
        let grid = map.grid();
        // As after a load or a rollback.
        let is_replaced = self
            .revision
            .is_none_or(|then| grid.changed_since(then).is_none());
        if is_replaced {
            (self.palette, self.declared) = (Palette::of(grid), Declared::default());
            self.chunks.mark_all_dirty(grid);
            for level in self.levels.values_mut() {
                level.is_written = false;
            }
        }
        for &(area, entity) in tick.left {
            self.chunks.vacate(area, Some(entity));
        }
        if tick.changed || is_replaced {
            self.place(map, tick.entity, log);
        }
        let grid = map.grid_mut();
        let is_loaded = |entity| self.levels.values().any(|level| level.entity == entity);
        let may_return = |entity| tick.entities.contains_spawned(entity) && !is_loaded(entity);
        let used = self.levels.values().filter_map(|level| level.area);
        self.chunks
            .release(grid, used, may_return, CellBudget::UNLIMITED);
        self.reserve(grid, log);
        self.write(grid, log);
        self.declared.forget(&self.chunks.take_lost());
        if tick.changed || is_replaced {
            let names = self.names(log);
            self.declared.list(tick.links, &names);
        }
        let changed = self.declared.apply(grid, self.revision, "a level", log);
        self.revision = Some(grid.revision());
        changed
    }

    /// Gives each floor its placement, and each level its area.
    fn place(&mut self, map: &mut NavMap, entity: Entity, log: &mut LogOnce) {
        let layout = Layout::of(self.levels.values(), map, entity);
        for level in self.levels.values_mut() {
            let area = layout.place(level, map, log);
            if area != level.area {
                level.is_written = false;
                if let Some(old) = std::mem::replace(&mut level.area, area) {
                    self.chunks.vacate(old, None);
                }
            }
        }
    }

    /// Gives the grid room for the levels that are not yet in it, and their tiles.
    fn reserve(&mut self, grid: &mut NavGrid, log: &mut LogOnce) {
        let used: Vec<_> = self.areas().collect();
        for level in self.levels.values_mut() {
            let (Some(area), Some(cells), false) = (level.area, &level.cells, level.is_written)
            else {
                continue;
            };
            if let Err(error) = self.chunks.reserve(grid, &mut self.palette, area, &used) {
                level.warn(log, format_args!("is left out: {error}"));
                level.area = None;
                continue;
            }
            let symbol = |tile| {
                self.palette.symbol_or_blocked(grid, tile, |error| {
                    let kind = tile.name();
                    level.warn(
                        log,
                        format_args!("blocks where it has {kind:?}, which is refused: {error}"),
                    );
                })
            };
            level.symbols = cells.tiles.iter().map(symbol).collect();
            level.is_written = true;
        }
    }

    /// Writes all that lies in the dirty areas.
    fn write(&mut self, grid: &mut NavGrid, log: &mut LogOnce) {
        for area in self.chunks.take_dirty() {
            let levels = self.levels.values();
            let levels: Vec<_> = levels
                .filter_map(|level| Some((level, level.area?, level.cells.as_ref()?)))
                .filter(|(_, own, _)| own.overlap(area).is_some())
                .collect();
            for (index, (level, own, _)) in levels.iter().enumerate() {
                // A level whose size is no whole number of cells shares its last with its neighbour.
                let covers = |other: Area| {
                    other
                        .overlap(*own)
                        .is_some_and(|both| both.size.min_element() > 1)
                };
                if let Some((above, ..)) = levels[..index].iter().find(|other| covers(other.1)) {
                    let cure = "Move them apart, or give one a NavFloor";
                    level.warn(
                        log,
                        format_args!("is left out where {:?} overlaps it. {cure}", above.name),
                    );
                }
            }
            let symbols = |pos| {
                let found = levels
                    .iter()
                    .find_map(|&(level, own, cells)| Some((level, cells.stack(own.cell(pos)?))));
                found.into_iter().flat_map(|(level, stack)| {
                    stack.filter_map(|tile| level.symbols[tile as usize])
                })
            };
            if let Err(error) = self.chunks.write(grid, area, symbols) {
                let message = format_args!(
                    "a map cannot hold all the tiles of one of a level's cells: {error}"
                );
                log.warn("too many overlays", message);
            }
        }
    }

    fn names(&self, log: &mut LogOnce) -> Vec<(String, NavPos)> {
        let mut names = BTreeMap::new();
        for level in self.levels.values() {
            let (Some(area), Some(cells)) = (level.area, &level.cells) else {
                continue;
            };
            for (name, cell) in &cells.names {
                let pos = area.pos(*cell);
                if *names.entry(name.clone()).or_insert(pos) != pos {
                    let cure = "Only the first counts: give each a name of its own";
                    level.warn(
                        log,
                        format_args!("repeats the destination {name:?}. {cure}"),
                    );
                }
            }
        }
        names.into_iter().collect()
    }
}
