//! Remembers the levels of one map, and writes those that have changed into its grid.

use std::collections::BTreeMap;

use bevy::ecs::change_detection::Tick as ChangeTick;
use bevy::math::Affine2;
use bevy::prelude::*;
use tilepath::{Link, NavGrid, NavPos, Revision};

use super::claims::{Claim, Claims};
use super::layout::Layout;
use super::level::Known;
use super::{Level, LevelCells};
use crate::log_once::LogOnce;
use crate::map::NavMap;
use crate::sources::writer::{Area, Chunks, Declared, Palette, clear_sides_for};

#[derive(Component, Default)]
pub(crate) struct LevelSync {
    levels: BTreeMap<u64, Known>,
    claims: Claims,
    palette: Palette,
    declared: Declared,
    chunks: Chunks,
    /// The grid's revision after the last update.
    pub(super) revision: Option<Revision>,
    /// The change tick of the settings that the levels were read with.
    settings: Option<ChangeTick>,
}

/// One tick's input for one map.
pub(super) struct Tick<'a> {
    pub(super) entity: Entity,
    /// Whether a level has come, gone, moved or been read again.
    pub(super) changed: bool,
    pub(super) links: &'a [Link],
    pub(super) is_disabled: &'a dyn Fn(Entity) -> bool,
}

impl LevelSync {
    pub(super) fn areas(&self) -> impl Iterator<Item = Area> + Clone {
        self.levels.values().filter_map(|level| level.area)
    }

    /// Reads the levels that are new or have changed, and returns whether anything differs.
    pub(super) fn note_levels<T>(
        &mut self,
        levels: Vec<Level<T>>,
        settings: ChangeTick,
        pose: impl Fn(Entity) -> Affine2,
        mut read: impl FnMut(&T) -> Result<LevelCells, String>,
        log: &mut LogOnce,
    ) -> bool {
        let mut old = std::mem::take(&mut self.levels);
        let is_outdated = self.settings.replace(settings) != Some(settings);
        let mut changed = is_outdated;
        for level in levels {
            let source = (level.versions, level.anchor);
            let pose = (level.floor, pose(level.entity));
            let mut known = match old.remove(&level.key) {
                Some(known) if (known.id, known.source) == (level.id, source) && !is_outdated => {
                    known
                }
                _ => {
                    changed = true;
                    Known::new(&level, pose, read(&level.data), log)
                }
            };
            // If the map has a scale of zero, the level's pose is not finite, so the level keeps its old pose.
            if pose != known.pose && pose.1.is_finite() {
                (known.pose, changed) = (pose, true);
            }
            changed |= std::mem::replace(&mut known.entity, level.entity) != level.entity;
            self.levels.insert(level.key, known);
        }
        changed || !old.is_empty()
    }

    /// Returns whether a link or a name has changed.
    pub(super) fn update(&mut self, map: &mut NavMap, tick: &Tick, log: &mut LogOnce) -> bool {
        if let Some(first) = self.levels.values().find_map(|level| level.cells.as_ref()) {
            clear_sides_for(map.grid_mut(), first.shape);
        }
        let grid = map.grid();
        // The grid is replaced by a load or a rollback, for example.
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
        if tick.changed || is_replaced || self.claims.are_outdated(tick.is_disabled) {
            self.place(map, tick, is_replaced, log);
        }
        let grid = map.grid_mut();
        self.reserve(grid, log);
        self.write(grid, tick.entity, log);
        self.declared.forget(&self.chunks.take_lost());
        if tick.changed || is_replaced {
            let names = self.names(log);
            self.declared.list(tick.links, &names);
        }
        let changed = self.declared.apply(grid, self.revision, tick.entity, log);
        self.revision = Some(grid.revision());
        changed
    }

    /// Gives each level its area, and each floor its placement.
    fn place(&mut self, map: &mut NavMap, tick: &Tick, is_replaced: bool, log: &mut LogOnce) {
        let layout = Layout::of(self.levels.values(), map, tick.entity);
        let mut claims = Vec::new();
        for level in self.levels.values_mut() {
            let area = layout.area_of(level, log);
            level.is_written &= std::mem::replace(&mut level.area, area) == area;
            claims.extend(area.map(|area| Claim::new(level.id, level.entity, area)));
        }
        // Clear the old areas first, because the edges of the old level may not suit the grid shape of the new level.
        let (grid, chunks) = (map.grid_mut(), &mut self.chunks);
        (self.claims).hand_over(claims, tick.is_disabled, is_replaced, grid, chunks);
        for level in self.levels.values_mut() {
            if level.area.is_some()
                && let Err(error) = layout.add_floor(level, map)
            {
                level.warn(log, format_args!("is left out: {error}"));
                level.area = None;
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
                        format_args!("blocks wherever it has the tile {kind:?}, because the grid refused that tile: {error}"),
                    );
                })
            };
            level.symbols = cells.tiles.iter().map(symbol).collect();
            level.is_written = true;
        }
    }

    /// Writes every cell of the dirty areas.
    fn write(&mut self, grid: &mut NavGrid, map: Entity, log: &mut LogOnce) {
        let dirty = self.chunks.take_dirty();
        for &area in &dirty {
            let levels = self.levels.values();
            let levels: Vec<_> = levels
                .filter_map(|level| Some((level, level.area?, level.cells.as_ref()?)))
                .filter(|(_, own, _)| own.overlap(area).is_some())
                .collect();
            for (index, (level, own, _)) in levels.iter().enumerate() {
                // An overlap of one cell is fine. A level whose size is not a whole number of cells shares its last row
                // or column with its neighbour.
                let covers = |other: Area| {
                    other
                        .overlap(*own)
                        .is_some_and(|both| both.size.min_element() > 1)
                };
                if let Some((above, ..)) = levels[..index].iter().find(|other| covers(other.1)) {
                    let cure = "Move the levels apart, or give one of them a different NavFloor";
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
                    "a cell of the map {map} has more tiles than it can store: {error}. Use fewer overlays in that cell"
                );
                log.warn((map, "too many overlays"), message);
            }
        }
        self.claims.note_written(grid, &dirty);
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
                    let cure = "Only the first is used: give each a different name";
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
