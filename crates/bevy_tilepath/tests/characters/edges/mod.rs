//! Thin walls, ledges and doors under characters that walk, are steered, or share the map.

#[cfg(feature = "serde")]
mod saving;
mod steering;
mod walking;

use bevy::prelude::*;
use bevy_tilepath::prelude::*;

use crate::game::*;

impl Game {
    pub fn set_edge(&mut self, from: NavPos, to: NavPos, edge: NavEdge) {
        self.grid_mut().set_edge(from, to, edge).unwrap();
    }

    /// Puts an edge on the east side of some cells of a column, forward being east.
    pub fn fence(&mut self, x: i32, rows: impl IntoIterator<Item = i32>, edge: NavEdge) {
        for y in rows {
            self.set_edge(at(x, y), at(x + 1, y), edge.clone());
        }
    }

    /// The tiles that a character is in from now until it is at rest.
    #[track_caller]
    fn walk_tiles(&mut self, who: Entity) -> Vec<NavPos> {
        let trail = self.walk(who);
        let map = self.get::<NavMap>(self.map);
        let tile = |&point| map.world_to_tile(point, 0).unwrap();
        let mut tiles: Vec<_> = trail.iter().map(tile).collect();
        tiles.dedup();
        tiles
    }

    /// Checks that a character which was in `from` a tick ago has come by legal steps. One that passes
    /// a corner may have taken two.
    #[track_caller]
    pub fn expect_legal_move(&self, who: Entity, from: NavPos) {
        let (map, to) = (self.get::<NavMap>(self.map), self.tile(who));
        let options = self.get::<Pathfinder>(who).options.clone();
        let options = &options.with_diagonals(false);
        let can_step = |from, to| map.grid().step_weight(from, to, options).is_some();
        let reach = 0.71 * TILE + self.get::<MovingBehaviour>(who).max_speed / HZ;
        let is_near = |via| map.tile_to_world(via).distance(self.position(who)) <= reach;
        let mut vias = map.grid().neighbors(from, options);
        assert!(
            from == to || can_step(from, to) || vias.any(|via| is_near(via) && can_step(via, to)),
            "{who} went from {from} to {to}, and is at {}",
            self.position(who)
        );
    }
}
