//! The test's own account of a game, written from the manual. It asks the product nothing, so that a fault in the
//! product cannot hide itself.

pub mod character;
pub mod geometry;
pub mod goals;
pub mod terrain;

use std::collections::BTreeMap;

use self::character::Character;
use self::terrain::Terrain;
use super::script::Name;

#[derive(Clone)]
pub struct Model {
    pub terrain: Terrain,
    pub characters: BTreeMap<Name, Character>,
    /// Every name that has been given out, those of despawned characters included.
    pub names: Vec<Name>,
    pub is_map_disabled: bool,
}

impl Model {
    /// Whether the plugin may move a character.
    pub fn is_active(&self, character: &Character) -> bool {
        !character.is_disabled && !self.is_map_disabled
    }
}
