//! Reads tile entities, and remembers the grid symbol of each tile on each layer of one map.

use std::collections::VecDeque;
use std::fmt::Display;

use bevy::ecs::entity::{EntityHashMap, EntityIndexMap};
use bevy::ecs::query::QueryData;
use bevy::prelude::*;
use bevy_ecs_tilemap::prelude::{TileFlip, TilePos, TileTextureIndex, TilemapId};
use log::Level;
use tilepath::{NavGrid, Tile};

use super::cells::LayerCells;
use super::components::NavTile;
use super::layers::LayerInfo;
use super::places::{Place, TilePlaces};
use crate::log_once::LogOnce;
use crate::sources::writer::{Palette, has_sides};

/// The layers in use, by floor and from the bottom up.
pub(super) type Legends<'a> = EntityIndexMap<&'a LayerInfo<'a>>;

pub(super) type Tiles<'w, 's> = Query<'w, 's, TileParts>;

/// The components that are read from a tile. `TileStorage` is not used, because games forget to update it, and the
/// renderer does not read it either.
#[derive(QueryData)]
pub(super) struct TileParts {
    entity: Entity,
    tilemap: &'static TilemapId,
    pos: &'static TilePos,
    texture: Option<&'static TileTextureIndex>,
    flip: Option<&'static TileFlip>,
    meaning: Option<&'static NavTile>,
}

#[derive(Default)]
pub(super) struct MapTiles {
    layers: EntityHashMap<LayerCells>,
    pub(super) palette: Palette,
    /// Whether a tile that declares a side has been read.
    pub(super) has_sides: bool,
    /// The tiles of new layers that have not been read yet.
    unread: VecDeque<Entity>,
}

/// What to read in one tick.
#[derive(Clone, Copy)]
pub(super) struct Edits<'a> {
    /// The tiles to read again, each with its previous place.
    pub(super) edited: &'a [(Entity, Option<Place>)],
    /// The limit on tiles of new layers. `None` means no limit.
    pub(super) slice: Option<u32>,
}

/// What has yet to be written into the grid.
#[derive(Default)]
pub(super) struct Read {
    /// The layers that were read whole.
    pub(super) layers: Vec<Entity>,
    pub(super) cells: Vec<(Entity, UVec2)>,
}

impl MapTiles {
    pub(super) fn of(grid: &NavGrid) -> Self {
        Self {
            palette: Palette::of(grid),
            ..default()
        }
    }

    /// Whether the palette's symbols have the same meaning on this grid.
    pub(super) fn matches(&self, grid: &NavGrid) -> bool {
        self.palette.matches(grid)
    }

    #[cfg(test)]
    pub(super) fn table_size(&self) -> usize {
        self.layers.len()
    }

    pub(super) fn clear(&mut self) {
        self.layers.clear();
        self.unread.clear();
    }

    pub(super) fn is_whole(&self) -> bool {
        self.unread.is_empty()
    }

    pub(super) fn layers(&self, entities: &[Entity]) -> impl Iterator<Item = &LayerCells> {
        entities.iter().map(|entity| &self.layers[entity])
    }

    pub(super) fn read(
        &mut self,
        grid: &mut NavGrid,
        layers: &Legends,
        Edits { edited, slice }: Edits,
        tiles: &Tiles,
        places: &mut TilePlaces,
        log: &mut LogOnce,
    ) -> Read {
        // Forget the layers that are gone, and the layers that must be read again.
        self.layers.retain(|entity, layer| {
            (layers.get(entity))
                .is_some_and(|info| info.size == layer.size && !info.legend.is_changed())
        });
        let mut read = Read::default();
        for &(entity, place) in edited {
            if let Some((tilemap, cell)) = place
                && let Some(layer) = self.layers.get_mut(&tilemap)
                && layer.take(cell, entity)
            {
                read.cells.push((tilemap, cell));
            }
            if let Ok(tile) = tiles.get(entity)
                && self.layers.contains_key(&tile.tilemap.0)
                && self.add_tile(grid, layers[&tile.tilemap.0], &tile, places, log)
            {
                read.cells.push((tile.tilemap.0, tile.pos.into()));
            }
        }
        let new = self.add_layers(layers);
        if !new.is_empty() {
            // The tiles of a tilemap mostly follow one another, which saves nearly every look-up.
            let mut last = (Entity::PLACEHOLDER, None);
            tiles.iter().for_each(|tile| {
                if last.0 != tile.tilemap.0 {
                    last = (tile.tilemap.0, new.get(&tile.tilemap.0));
                }
                match last.1 {
                    Some(_) if slice.is_some() => self.unread.push_back(tile.entity),
                    Some(info) => _ = self.add_tile(grid, info, &tile, places, log),
                    None => {}
                }
            });
            read.layers.extend(new.keys());
        }
        // Listing the tiles of new layers is enough work for one tick, so start reading them in the next tick.
        if !self.is_whole() && (new.is_empty() || slice.is_none()) {
            for _ in 0..slice
                .map_or(usize::MAX, |slice| slice as usize)
                .min(self.unread.len())
            {
                // A tile that was edited in the meantime is put on its cell twice. A later edit removes both entries.
                if let Some(tile) = self
                    .unread
                    .pop_front()
                    .and_then(|tile| tiles.get(tile).ok())
                    && let Some(info) = layers.get(&tile.tilemap.0)
                {
                    self.add_tile(grid, info, &tile, places, log);
                }
            }
            if self.is_whole() {
                self.unread = VecDeque::new();
            }
        }
        read
    }

    /// Makes room for the layers that are new, and returns them.
    fn add_layers<'a>(&mut self, layers: &Legends<'a>) -> Legends<'a> {
        let mut new = Legends::default();
        if layers.len() > self.layers.len() {
            new.extend(
                layers
                    .iter()
                    .filter(|(entity, _)| !self.layers.contains_key(*entity)),
            );
        }
        for (&entity, info) in &new {
            self.layers
                .insert(entity, LayerCells::new(info.size, info.label()));
        }
        new
    }

    /// Puts a tile on its layer, and returns whether it has a place there.
    fn add_tile(
        &mut self,
        grid: &mut NavGrid,
        info: &LayerInfo,
        tile: &TilePartsItem,
        places: &mut TilePlaces,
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
                &layer.label,
                cell,
                format_args!(
                    "is ignored: it is off the {x}×{y} tilemap. Correct its TilePos or the TilemapSize"
                ),
            );
            return false;
        }
        let mut symbol_of = |meaning: &Tile| {
            self.has_sides |= has_sides(meaning);
            self.palette.symbol_or_blocked(grid, meaning, |error| {
                let kind = meaning.name();
                log_bad_tile(
                    log,
                    &layer.label,
                    cell,
                    format_args!("blocks, because the grid refused the tile {kind:?}: {error}"),
                );
            })
        };
        let texture = tile.texture.map(|index| index.0);
        let symbol = match tile.meaning {
            Some(NavTile(meaning)) => symbol_of(meaning),
            None => {
                let flip = tile.flip.copied().unwrap_or_default();
                let known = layer.symbols.entry((texture, flip));
                *known.or_insert_with(|| symbol_of(&info.legend.tile(texture, flip, info.kind)))
            }
        };
        let Some(symbol) = symbol else {
            return false;
        };
        layer.put(cell, tile.entity, symbol);
        places.set(tile.entity, (tile.tilemap.0, cell));
        true
    }
}

/// Only a layer's first bad tile is logged, as a mistake in a loop would make a line for each cell.
fn log_bad_tile(log: &mut LogOnce, layer: &str, UVec2 { x, y }: UVec2, what: impl Display) {
    let message = format_args!("the tile at ({x}, {y}) of the NavLayer {layer} {what}");
    log.log(Level::Error, ("bad tile", layer), message);
}
