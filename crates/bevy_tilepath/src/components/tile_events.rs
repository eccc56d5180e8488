//! The tiles that a character enters.

use bevy::prelude::*;
use tilepath::NavPos;

use super::MovingBehaviour;

/// Makes a character fire [`TileEntered`](crate::TileEntered).
///
/// On its path it fires for every tile, however many it passes in a tick. Along a smoothed line, or when the game moves
/// it, it fires for the tile that each tick ends in.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_tilepath::prelude::*;
/// fn leave_footprints(mut commands: Commands, hero: Entity) {
///     commands.entity(hero).insert(TileEvents).observe(|entered: On<TileEntered>| println!("left {}", entered.from));
/// }
/// ```
#[derive(Component, Reflect, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[type_path = "bevy_tilepath"]
#[require(MovingBehaviour, TileTrail)]
#[reflect(Component, Default, Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct TileEvents;

/// What motion records for those who need each tile. It starts again from the character's tile, so it is not saved.
#[derive(Component, Debug, Default)]
pub(crate) struct TileTrail {
    pub(crate) last: Option<NavPos>,
    /// Those of this tick.
    pub(crate) entries: Vec<TileEntry>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct TileEntry {
    pub(crate) from: NavPos,
    pub(crate) to: NavPos,
    pub(crate) is_on_path: bool,
}

impl TileTrail {
    pub(crate) fn enter(&mut self, to: NavPos, is_on_path: bool) {
        if let Some(from) = self.last.replace(to).filter(|&from| from != to) {
            self.entries.push(TileEntry {
                from,
                to,
                is_on_path,
            });
        }
    }
}
