//! Which tile entity is on each cell of one tilemap.

use bevy::platform::collections::HashMap;
use bevy::prelude::*;

#[derive(Clone, Copy)]
struct Occupant {
    tile: Entity,
    symbol: char,
}

pub(super) struct Layer {
    pub(super) floor: u16,
    pub(super) size: UVec2,
    /// How the log names the layer.
    pub(super) label: String,
    /// Whether a bad tile has been logged. A mistake in a loop would make a line for each cell.
    pub(super) has_complained: bool,
    /// Empty until there is a tile: level editors make many tilemaps that have none.
    cells: Vec<Option<Occupant>>,
    /// Tiles that another was put over, oldest first. They count again when it goes.
    buried: HashMap<UVec2, Vec<Occupant>>,
}

impl Layer {
    pub(super) fn new(floor: u16, size: UVec2, label: String) -> Self {
        Self {
            floor,
            size,
            label,
            has_complained: false,
            cells: Vec::new(),
            buried: HashMap::default(),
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
        if let Some(old) = self.cells[slot].replace(Occupant { tile, symbol }) {
            self.buried.entry(cell).or_default().push(old);
        }
    }

    /// Takes a tile off the cell that it was put on.
    pub(super) fn take(&mut self, cell: UVec2, tile: Entity) {
        let slot = self.slot(cell);
        let mut pile = self.buried.remove(&cell).unwrap_or_default();
        if self.cells[slot].is_some_and(|top| top.tile == tile) {
            self.cells[slot] = pile.pop();
        } else {
            pile.retain(|buried| buried.tile != tile);
        }
        if !pile.is_empty() {
            self.buried.insert(cell, pile);
        }
    }

    fn slot(&self, cell: UVec2) -> usize {
        cell.y as usize * self.size.x as usize + cell.x as usize
    }
}
