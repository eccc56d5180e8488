//! Where each tile entity was last read, which a despawned or moved one can no longer tell.

use bevy::prelude::*;

/// A layer, and a cell of it.
pub(super) type Place = (Entity, UVec2);

/// By the entity's index, for all maps. A place may outlast its layer, so that unloading one visits no tile.
#[derive(Resource, Default)]
pub(super) struct TilePlaces(Vec<Option<Place>>);

impl TilePlaces {
    pub(super) fn set(&mut self, tile: Entity, place: Place) {
        let index = tile.index_u32() as usize;
        if index >= self.0.len() {
            self.0.resize(index + 1, None);
        }
        self.0[index] = Some(place);
    }

    pub(super) fn take(&mut self, tile: Entity) -> Option<Place> {
        self.0.get_mut(tile.index_u32() as usize)?.take()
    }

    #[cfg(test)]
    pub(super) fn table_size(&self) -> usize {
        self.0.len()
    }
}
