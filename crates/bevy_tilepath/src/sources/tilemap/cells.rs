//! Which tile entity is on each cell of one tilemap.

use bevy::platform::collections::HashMap;
use bevy::prelude::*;
use bevy_ecs_tilemap::prelude::TileFlip;

#[derive(Clone, Copy)]
struct PlacedTile {
    tile: Entity,
    symbol: char,
}

pub(super) struct LayerCells {
    pub(super) size: UVec2,
    /// How the log names the layer.
    pub(super) label: String,
    /// A cache of the grid symbol for each combination of texture index and flip.
    pub(super) symbols: HashMap<(Option<u32>, TileFlip), Option<char>>,
    /// This stays empty until there is a tile, because level editors create many empty tilemaps.
    cells: Vec<Option<PlacedTile>>,
    /// The tiles that another tile was put on top of, oldest first. They apply again when that tile is removed.
    covered: HashMap<UVec2, Vec<PlacedTile>>,
}

impl LayerCells {
    pub(super) fn new(size: UVec2, label: String) -> Self {
        Self {
            size,
            label,
            symbols: HashMap::default(),
            cells: Vec::new(),
            covered: HashMap::default(),
        }
    }

    pub(super) fn contains(&self, cell: UVec2) -> bool {
        cell.cmplt(self.size).all()
    }

    pub(super) fn symbol(&self, cell: UVec2) -> Option<char> {
        let slot = self.contains(cell).then(|| self.slot(cell))?;
        Some(self.cells.get(slot)?.as_ref()?.symbol)
    }

    /// Puts a tile on a cell that the layer contains.
    pub(super) fn put(&mut self, cell: UVec2, tile: Entity, symbol: char) {
        self.cells
            .resize(self.size.x as usize * self.size.y as usize, None);
        let slot = self.slot(cell);
        if let Some(old) = self.cells[slot].replace(PlacedTile { tile, symbol }) {
            self.covered.entry(cell).or_default().push(old);
        }
    }

    /// Takes a tile off a cell, and says whether it was there.
    pub(super) fn take(&mut self, cell: UVec2, tile: Entity) -> bool {
        if self.symbol(cell).is_none() {
            return false;
        }
        let slot = self.slot(cell);
        let mut stack = self.covered.remove(&cell).unwrap_or_default();
        stack.extend(self.cells[slot]);
        let found = stack.extract_if(.., |placed| placed.tile == tile).count();
        self.cells[slot] = stack.pop();
        if !stack.is_empty() {
            self.covered.insert(cell, stack);
        }
        found > 0
    }

    fn slot(&self, cell: UVec2) -> usize {
        cell.y as usize * self.size.x as usize + cell.x as usize
    }
}
