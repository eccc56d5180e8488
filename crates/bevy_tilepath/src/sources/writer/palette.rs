//! Assigns each distinct tile a symbol, which is the `char` that a grid identifies the tile by.

use std::hash::BuildHasher;

use bevy::platform::collections::HashMap;
use bevy::platform::hash::FixedHasher;
use tilepath::{Collision, MapError, NavGrid, Tile};

#[derive(Default)]
pub(crate) struct Palette {
    /// Keyed by [`fingerprint`], because a tile contains a float and cannot be a key itself.
    known: HashMap<u64, Vec<(Tile, char)>>,
    /// Every symbol up to this one is taken or unusable.
    last: char,
}

impl Palette {
    /// A palette that reuses the tiles of a grid, such as one from a saved game.
    pub(crate) fn of(grid: &NavGrid) -> Self {
        let mut palette = Self::default();
        for (symbol, tile) in grid.tiles() {
            palette.remember(tile.clone(), symbol);
        }
        palette
    }

    /// Whether every symbol has the same meaning on this grid as in this palette.
    pub(crate) fn matches(&self, grid: &NavGrid) -> bool {
        let mut entries = self.known.values().flatten();
        entries.all(|(tile, symbol)| grid.tile(*symbol) == Some(tile))
    }

    /// Returns a tile's symbol, and defines the tile on the grid if it is new. A tile that the grid rejects is replaced
    /// by a blocking tile.
    pub(crate) fn symbol_or_blocked(
        &mut self,
        grid: &mut NavGrid,
        tile: &Tile,
        report: impl FnOnce(MapError),
    ) -> Option<char> {
        let symbol = self.symbol(grid, tile).map_err(report);
        symbol.or_else(|()| self.symbol(grid, &blocked())).ok()
    }

    fn symbol(&mut self, grid: &mut NavGrid, tile: &Tile) -> Result<char, MapError> {
        // Round to the two decimals that a grid keeps. Weights from noise then make a few hundred tiles, instead of one
        // tile per cell.
        let weight = (tile.weight() * 100.0).round() / 100.0;
        if tile.weight() > 0.0099 && weight != tile.weight() {
            return self.exact_symbol(grid, &tile.clone().with_weight(weight));
        }
        self.exact_symbol(grid, tile)
    }

    fn exact_symbol(&mut self, grid: &mut NavGrid, tile: &Tile) -> Result<char, MapError> {
        if let Some(symbol) = self.find(tile) {
            return Ok(symbol);
        }
        let symbol = (self.last..=char::MAX)
            .find(|&symbol| {
                !symbol.is_whitespace() && !symbol.is_control() && grid.tile(symbol).is_none()
            })
            .expect("a grid has fewer tiles than there are characters");
        grid.define_tile(symbol, tile.clone())?;
        self.last = symbol;
        self.remember(tile.clone(), symbol);
        Ok(symbol)
    }

    fn find(&self, tile: &Tile) -> Option<char> {
        let mut alike = self.known.get(&fingerprint(tile))?.iter();
        alike.find_map(|(other, symbol)| (other == tile).then_some(*symbol))
    }

    fn remember(&mut self, tile: Tile, symbol: char) {
        let alike = self.known.entry(fingerprint(&tile)).or_default();
        alike.push((tile, symbol));
    }
}

pub(crate) fn blocked() -> Tile {
    Tile::new("blocked").with_collision(Collision::Block)
}

fn fingerprint(tile: &Tile) -> u64 {
    FixedHasher.hash_one((
        tile.name(),
        tile.weight().to_bits(),
        tile.key(),
        tile.texture(),
    ))
}
