//! Seeded changes that make a map of even weights harder.

use fastrand::Rng;
use tilepath::{Link, LinkKind, NavGrid, NavPos, Role, Tile};

use super::{Map, Scenario, rectangle, sides};
use crate::Result;

const DOORS: usize = 20;
const DOOR_WEIGHT: u8 = 4;
const SWAMPS: usize = 20;
const SWAMP_SIDE: i32 = 8;
const SWAMP_WEIGHT: u8 = 5;
const STAIRCASES: usize = 4;

/// Weights 1 to 4, in squares of this side.
pub fn weighted(map: &Map, side: i32) -> Map {
    let mut rng = Rng::with_seed(2);
    let mut patches = Map::filled(map.width / side + 1, map.height / side + 1, 1);
    patches.weights.fill_with(|| rng.u8(1..=4));
    let weight = |pos: NavPos| {
        let patch = patches.index(NavPos::new(pos.x / side, pos.y / side));
        map.weights[map.index(pos)] * patches.weights[patch]
    };
    Map {
        weights: map.cells().map(weight).collect(),
        ..*map
    }
}

/// The map with swamps and doors, and the same as a grid, in which the doors are tiles with that role.
pub fn doors_and_swamps(scenario: &Scenario) -> Result<(Map, NavGrid)> {
    let (mut map, mut places) = (scenario.map.clone(), scenario.mainland());
    for &corner in places.iter().rev().take(SWAMPS) {
        for pos in
            rectangle(corner, SWAMP_SIDE, SWAMP_SIDE).filter(|&pos| scenario.map.is_open(pos))
        {
            map.set(pos, SWAMP_WEIGHT);
        }
    }
    let mut grid = map.grid()?;
    grid.define_tile('D', Tile::new("door").with_role(Role::Door))?;
    // Doors go in doorways, as far as the map has any.
    places.sort_by_cached_key(|&pos| !is_doorway(&map, pos));
    for &pos in places.iter().take(DOORS) {
        map.set(pos, DOOR_WEIGHT);
        grid.set_tile(pos, 0, Some('D'))?;
    }
    Ok((map, grid))
}

fn is_doorway(map: &Map, pos: NavPos) -> bool {
    matches!(
        sides(pos).map(|side| map.is_open(side)),
        [true, true, false, false] | [false, false, true, true]
    )
}

/// The map twice, one floor above the other, and the cells at which stairs join them.
pub fn two_floors(scenario: &Scenario) -> Result<(NavGrid, Vec<NavPos>)> {
    let map = &scenario.map;
    let mut grid = map.grid()?;
    let upper = grid.add_floor("Upper", map.width as u32, map.height as u32)?;
    for pos in map.cells() {
        grid.set_tile(pos.on_floor(upper), 0, grid.symbol_at(pos, 0))?;
    }
    grid.define_tile('S', Tile::new("stairs").with_role(Role::Stairs))?;
    // Cells of one colour of a chessboard share no edge, so no two staircases merge.
    let apart = scenario
        .mainland()
        .into_iter()
        .filter(|pos| (pos.x + pos.y) % 2 == 0);
    let stairs: Vec<_> = apart.take(STAIRCASES).collect();
    for &pos in &stairs {
        let stops = [pos, pos.on_floor(upper)];
        for stop in stops {
            grid.set_tile(stop, 0, Some('S'))?;
        }
        grid.add_link(Link::new("", LinkKind::Stairs, stops))?;
    }
    Ok((grid, stairs))
}
