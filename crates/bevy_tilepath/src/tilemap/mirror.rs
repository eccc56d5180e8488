//! Remembers what one map's tilemaps held, and writes what has changed into its grid.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Display;

use bevy::ecs::entity::EntityHashMap;
use bevy::ecs::query::QueryData;
use bevy::prelude::*;
use bevy_ecs_tilemap::prelude::{TilePos, TileTextureIndex, TilemapId};
use tilepath::{MapError, NavGrid, NavPos, Revision};

use super::components::{self, NavLayer, NavTile, NavTilemap};
use super::declared::Declared;
use super::floors::{self, Sheets};
use super::layer::Layer;
use super::palette::Palette;
use super::survey::{Faults, Sheet};
use crate::NavMap;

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
pub(super) struct Mirror {
    layers: EntityHashMap<Layer>,
    /// Each floor's layers, from the bottom up.
    stacks: BTreeMap<u16, Vec<Entity>>,
    /// The layer and the cell of each tile, which a despawned or moved one can no longer tell.
    seats: EntityHashMap<(Entity, UVec2)>,
    palette: Palette,
    declared: Declared,
    /// The state that the grid was left in.
    revision: Option<Revision>,
}

/// What has yet to be written into the grid.
#[derive(Default)]
struct Stale {
    floors: BTreeSet<u16>,
    cells: Vec<(u16, UVec2)>,
}

impl Mirror {
    pub(super) fn has_layers(&self) -> bool {
        !self.layers.is_empty()
    }

    /// Brings the map's floors and tiles up to date.
    pub(super) fn sync(
        &mut self,
        map: &mut NavMap,
        sheets: &[Sheet],
        edited: &[Entity],
        tiles: &Tiles,
        faults: &mut Faults,
    ) {
        let mut stale = Stale::default();
        let replaced = self.check_grid(map.grid());
        let sheets = floors::fit(map, sheets, faults);
        let grid = map.grid_mut();
        if replaced {
            stale.floors.extend(0..grid.floors().len() as u16);
        }
        self.drop_layers(&sheets);
        self.read_edits(grid, &sheets, edited, tiles, &mut stale);
        self.add_layers(grid, &sheets, tiles, &mut stale);
        self.restack(&sheets, &mut stale);
        self.write(grid, &stale);
    }

    /// Adds the links and names that the tiles now allow, and returns whether the map has changed.
    pub(super) fn declare(&mut self, map: &mut NavMap, settings: &Ref<NavTilemap>) -> bool {
        self.declared.is_current &= !settings.is_changed();
        let due = !self.declared.is_current || self.revision != Some(map.grid().revision());
        let changed = due && self.has_layers() && self.declared.apply(map.grid_mut(), settings);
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
        if self.revision.is_none() || !self.palette.suits(grid) {
            *self = Self {
                palette: Palette::of(grid),
                ..Self::default()
            };
        }
        true
    }

    /// Forgets the layers that are gone, and those that must be read afresh.
    fn drop_layers(&mut self, sheets: &Sheets) {
        let count = self.layers.len();
        self.layers.retain(|entity, layer| {
            sheets.get(entity).is_some_and(|sheet| {
                (sheet.floor, sheet.size) == (layer.floor, layer.size) && !sheet.table.is_changed()
            })
        });
        if self.layers.len() < count {
            self.seats
                .retain(|_, (layer, _)| self.layers.contains_key(layer));
            self.seats.shrink_to_fit();
        }
    }

    fn read_edits(
        &mut self,
        grid: &mut NavGrid,
        sheets: &Sheets,
        edited: &[Entity],
        tiles: &Tiles,
        stale: &mut Stale,
    ) {
        for &entity in edited {
            if let Some((tilemap, cell)) = self.seats.remove(&entity) {
                let layer = self.layers.get_mut(&tilemap);
                let layer = layer.expect("a layer's seats are dropped with it");
                layer.take(cell, entity);
                stale.cells.push((layer.floor, cell));
            }
            if let Ok(tile) = tiles.get(entity)
                && let Some(sheet) = sheets.get(&tile.tilemap.0)
                && self.seat(grid, &sheet.table, &tile)
            {
                stale.cells.push((sheet.floor, tile.pos.into()));
            }
        }
    }

    /// Reads all layers that are new, in one pass over the tiles.
    fn add_layers(
        &mut self,
        grid: &mut NavGrid,
        sheets: &Sheets,
        tiles: &Tiles,
        stale: &mut Stale,
    ) {
        if sheets.len() == self.layers.len() {
            return;
        }
        let mut new = sheets.clone();
        new.retain(|entity, _| !self.layers.contains_key(entity));
        for (&entity, sheet) in &new {
            let layer = Layer::new(sheet.floor, sheet.size, sheet.label());
            self.layers.insert(entity, layer);
            stale.floors.insert(sheet.floor);
        }
        for tile in tiles {
            if let Some(sheet) = new.get(&tile.tilemap.0) {
                self.seat(grid, &sheet.table, &tile);
            }
        }
    }

    /// Puts a tile on its layer, and returns whether it has a place there.
    fn seat(&mut self, grid: &mut NavGrid, table: &NavLayer, tile: &TilePartsItem) -> bool {
        let Some(layer) = self.layers.get_mut(&tile.tilemap.0) else {
            return false;
        };
        let cell = UVec2::from(tile.pos);
        if !layer.contains(cell) {
            let UVec2 { x, y } = layer.size;
            complain(
                layer,
                cell,
                format_args!("is ignored: it is off the {x}×{y} tilemap"),
            );
            return false;
        }
        let meaning = match tile.meaning {
            Some(NavTile(meaning)) => meaning,
            None => table.tile(tile.texture.map(|index| index.0)),
        };
        let symbol = self.palette.symbol(grid, meaning).or_else(|error| {
            let kind = meaning.name();
            complain(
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
        self.seats.insert(tile.entity, (tile.tilemap.0, cell));
        true
    }

    fn restack(&mut self, sheets: &Sheets, stale: &mut Stale) {
        let mut stacks = BTreeMap::<_, Vec<_>>::new();
        for sheet in sheets.values() {
            stacks.entry(sheet.floor).or_default().push(sheet.entity);
        }
        let floors = stacks.keys().chain(self.stacks.keys());
        let differs = |floor: &&u16| stacks.get(floor) != self.stacks.get(floor);
        stale.floors.extend(floors.filter(differs));
        self.stacks = stacks;
    }

    fn write(&self, grid: &mut NavGrid, stale: &Stale) {
        let stack = |floor: u16| {
            let tilemaps = self.stacks.get(&floor).into_iter().flatten();
            tilemaps.map(|tilemap| &self.layers[tilemap])
        };
        let mut result = Ok(());
        for &floor in &stale.floors {
            let Some(found) = grid.floors().get(usize::from(floor)) else {
                continue;
            };
            let (width, height) = (found.width(), found.height());
            let layers: Vec<_> = stack(floor).collect();
            for cell in (0..height).flat_map(|y| (0..width).map(move |x| UVec2::new(x, y))) {
                result = result.and(write_cell(grid, floor, cell, layers.iter().copied()));
            }
        }
        for &(floor, cell) in &stale.cells {
            result = result.and(write_cell(grid, floor, cell, stack(floor)));
        }
        if let Err(error) = result {
            log::error!("A NavTilemap cannot hold all the tiles of one of its cells: {error}.");
        }
    }
}

/// Packs a cell's tiles into the grid's lowest layers, so that empty tilemaps cost the grid nothing.
fn write_cell<'a>(
    grid: &mut NavGrid,
    floor: u16,
    cell: UVec2,
    layers: impl Iterator<Item = &'a Layer>,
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

fn complain(layer: &mut Layer, cell: UVec2, what: impl Display) {
    if !std::mem::replace(&mut layer.has_complained, true) {
        let (UVec2 { x, y }, layer) = (cell, &layer.label);
        log::error!("The tile at ({x}, {y}) of the NavLayer {layer} {what}.");
    }
}
