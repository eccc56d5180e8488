//! Remembers what one map's tilemaps held, and writes what has changed into its grid.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Display;

use bevy::ecs::entity::EntityHashMap;
use bevy::ecs::query::QueryData;
use bevy::prelude::*;
use bevy_ecs_tilemap::prelude::{TilePos, TileTextureIndex, TilemapId};
use log::Level;
use tilepath::{MapError, NavGrid, NavPos, Revision};

use super::cells::LayerCells;
use super::components::{self, NavLayer, NavTile, NavTilemap};
use super::declared::Declared;
use super::edits::TileEdits;
use super::floors::{self, LayersByEntity};
use super::layers::LayerInfo;
use super::palette::Palette;
use crate::log_once::LogOnce;
use crate::map::NavMap;

pub(super) type Tiles<'w, 's> = Query<'w, 's, TileParts>;

/// `TileStorage` is not among these: games forget to update it, and the renderer does not read it either.
#[derive(QueryData)]
pub(super) struct TileParts {
    entity: Entity,
    tilemap: &'static TilemapId,
    pos: &'static TilePos,
    texture: Option<&'static TileTextureIndex>,
    meaning: Option<&'static NavTile>,
}

#[derive(Component, Default)]
pub(super) struct TilemapSync {
    layers: EntityHashMap<LayerCells>,
    /// Each floor's layers, from the bottom up.
    stacks: BTreeMap<u16, Vec<Entity>>,
    /// The layer and the cell of each tile, which a despawned or moved one can no longer tell.
    tile_cells: EntityHashMap<(Entity, UVec2)>,
    palette: Palette,
    declared: Declared,
    /// The state that the grid was left in.
    revision: Option<Revision>,
    /// The last tick whose edits it has read.
    tick: u32,
}

/// What has yet to be written into the grid.
#[derive(Default)]
struct Dirty {
    floors: BTreeSet<u16>,
    cells: Vec<(u16, UVec2)>,
}

impl TilemapSync {
    pub(super) fn has_layers(&self) -> bool {
        !self.layers.is_empty()
    }

    /// Brings the map's floors and tiles up to date.
    pub(super) fn update(
        &mut self,
        map: &mut NavMap,
        layers: &[LayerInfo],
        edits: &TileEdits,
        tiles: &Tiles,
        log: &mut LogOnce,
    ) {
        if std::mem::replace(&mut self.tick, edits.tick) != edits.tick.wrapping_sub(1) {
            // The map was disabled, and the edits of those ticks are gone.
            self.layers.clear();
            self.tile_cells.clear();
            self.declared.is_current = false;
        }
        let mut dirty = Dirty::default();
        let replaced = self.check_grid(map.grid());
        let layers = floors::fit(map, layers, log);
        let grid = map.grid_mut();
        if replaced {
            dirty.floors.extend(0..grid.floors().len() as u16);
        }
        self.drop_layers(&layers);
        self.read_edits(grid, &layers, &edits.tiles, tiles, &mut dirty, log);
        self.add_layers(grid, &layers, tiles, &mut dirty, log);
        self.update_stacks(&layers, &mut dirty);
        self.write(grid, &dirty, log);
    }

    /// Adds the links and names that the tiles now allow, and returns whether the map has changed.
    pub(super) fn declare(
        &mut self,
        map: &mut NavMap,
        settings: &Ref<NavTilemap>,
        log: &mut LogOnce,
    ) -> bool {
        self.declared.is_current &= !settings.is_changed();
        let due = !self.declared.is_current || self.revision != Some(map.grid().revision());
        let changed =
            due && self.has_layers() && self.declared.apply(map.grid_mut(), settings, log);
        self.revision = Some(map.grid().revision());
        changed
    }

    /// Whether the grid may be another than was written to, as after a load or a rollback.
    fn check_grid(&mut self, grid: &NavGrid) -> bool {
        if self
            .revision
            .is_some_and(|then| grid.changed_since(then).is_some())
        {
            return false;
        }
        if self.revision.is_none() || !self.palette.matches(grid) {
            *self = Self {
                palette: Palette::of(grid),
                tick: self.tick,
                ..Self::default()
            };
        }
        true
    }

    /// Forgets the layers that are gone, and those that must be read afresh.
    fn drop_layers(&mut self, layers: &LayersByEntity) {
        let count = self.layers.len();
        self.layers.retain(|entity, layer| {
            layers.get(entity).is_some_and(|info| {
                (info.floor, info.size) == (layer.floor, layer.size) && !info.legend.is_changed()
            })
        });
        if self.layers.len() < count {
            self.tile_cells
                .retain(|_, (layer, _)| self.layers.contains_key(layer));
            self.tile_cells.shrink_to_fit();
        }
    }

    fn read_edits(
        &mut self,
        grid: &mut NavGrid,
        layers: &LayersByEntity,
        edited: &[Entity],
        tiles: &Tiles,
        dirty: &mut Dirty,
        log: &mut LogOnce,
    ) {
        for &entity in edited {
            if let Some((tilemap, cell)) = self.tile_cells.remove(&entity) {
                let layer = self.layers.get_mut(&tilemap);
                let layer = layer.expect("a layer's tiles are dropped with it");
                layer.take(cell, entity);
                dirty.cells.push((layer.floor, cell));
            }
            if let Ok(tile) = tiles.get(entity)
                && let Some(info) = layers.get(&tile.tilemap.0)
                && self.add_tile(grid, &info.legend, &tile, log)
            {
                dirty.cells.push((info.floor, tile.pos.into()));
            }
        }
    }

    /// Reads all layers that are new, in one pass over the tiles.
    fn add_layers(
        &mut self,
        grid: &mut NavGrid,
        layers: &LayersByEntity,
        tiles: &Tiles,
        dirty: &mut Dirty,
        log: &mut LogOnce,
    ) {
        if layers.len() == self.layers.len() {
            return;
        }
        let mut new = layers.clone();
        new.retain(|entity, _| !self.layers.contains_key(entity));
        for (&entity, info) in &new {
            let layer = LayerCells::new(info.floor, info.size, info.label());
            self.layers.insert(entity, layer);
            dirty.floors.insert(info.floor);
        }
        for tile in tiles {
            if let Some(info) = new.get(&tile.tilemap.0) {
                self.add_tile(grid, &info.legend, &tile, log);
            }
        }
    }

    /// Puts a tile on its layer, and returns whether it has a place there.
    fn add_tile(
        &mut self,
        grid: &mut NavGrid,
        legend: &NavLayer,
        tile: &TilePartsItem,
        log: &mut LogOnce,
    ) -> bool {
        let Some(layer) = self.layers.get_mut(&tile.tilemap.0) else {
            return false;
        };
        let cell = UVec2::from(tile.pos);
        if !layer.contains(cell) {
            let UVec2 { x, y } = layer.size;
            log_bad_tile(
                log,
                layer,
                cell,
                format_args!("is ignored: it is off the {x}×{y} tilemap"),
            );
            return false;
        }
        let meaning = match tile.meaning {
            Some(NavTile(meaning)) => meaning,
            None => legend.tile(tile.texture.map(|index| index.0)),
        };
        let symbol = self.palette.symbol(grid, meaning).or_else(|error| {
            let kind = meaning.name();
            log_bad_tile(
                log,
                layer,
                cell,
                format_args!("blocks, as {kind:?} is refused: {error}"),
            );
            self.palette.symbol(grid, &components::blocked())
        });
        let Ok(symbol) = symbol else {
            return false;
        };
        layer.put(cell, tile.entity, symbol);
        self.tile_cells.insert(tile.entity, (tile.tilemap.0, cell));
        true
    }

    fn update_stacks(&mut self, layers: &LayersByEntity, dirty: &mut Dirty) {
        let mut stacks = BTreeMap::<_, Vec<_>>::new();
        for info in layers.values() {
            stacks.entry(info.floor).or_default().push(info.entity);
        }
        let floors = stacks.keys().chain(self.stacks.keys());
        let differs = |floor: &&u16| stacks.get(floor) != self.stacks.get(floor);
        dirty.floors.extend(floors.filter(differs));
        self.stacks = stacks;
    }

    fn write(&self, grid: &mut NavGrid, dirty: &Dirty, log: &mut LogOnce) {
        let stack = |floor: u16| {
            let tilemaps = self.stacks.get(&floor).into_iter().flatten();
            tilemaps.map(|tilemap| &self.layers[tilemap])
        };
        let mut result = Ok(());
        for &floor in &dirty.floors {
            let Some(found) = grid.floors().get(usize::from(floor)) else {
                continue;
            };
            let (width, height) = (found.width(), found.height());
            let layers: Vec<_> = stack(floor).collect();
            for cell in (0..height).flat_map(|y| (0..width).map(move |x| UVec2::new(x, y))) {
                result = result.and(write_cell(grid, floor, cell, layers.iter().copied()));
            }
        }
        for &(floor, cell) in &dirty.cells {
            result = result.and(write_cell(grid, floor, cell, stack(floor)));
        }
        if let Err(error) = result {
            let message =
                format_args!("a NavTilemap cannot hold all the tiles of one of its cells: {error}");
            log.log(Level::Error, "too many layers", message);
        }
    }
}

/// Packs a cell's tiles into the grid's lowest layers, so that empty tilemaps cost the grid nothing.
fn write_cell<'a>(
    grid: &mut NavGrid,
    floor: u16,
    cell: UVec2,
    layers: impl Iterator<Item = &'a LayerCells>,
) -> Result<(), MapError> {
    let pos = NavPos::new(cell.x as i32, cell.y as i32).on_floor(floor);
    let mut level = 0;
    for symbol in layers.filter_map(|layer| layer.symbol(cell)) {
        grid.set_tile(pos, level, Some(symbol))?;
        level += 1;
    }
    (level..grid.floors()[usize::from(floor)].layers())
        .try_for_each(|level| grid.set_tile(pos, level, None))
}

/// Only a layer's first bad tile is logged, as a mistake in a loop would make a line for each cell.
fn log_bad_tile(log: &mut LogOnce, layer: &LayerCells, cell: UVec2, what: impl Display) {
    let (UVec2 { x, y }, layer) = (cell, &layer.label);
    let message = format_args!("the tile at ({x}, {y}) of the NavLayer {layer} {what}");
    log.log(Level::Error, ("bad tile", layer), message);
}
