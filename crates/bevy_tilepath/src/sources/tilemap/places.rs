//! Remembers where each tile entity was last read, because a despawned or moved tile does not have that information any
//! more.

use bevy::prelude::*;

/// A layer, and a cell of it.
pub(super) type Place = (Entity, UVec2);

/// The places of the tiles of all maps, indexed by entity index. An entry may outlast its layer, so that unloading a
/// layer does not have to visit its tiles.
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
