//! What the dwarves can dig, and what each does to the map.

use bevy::prelude::*;
use bevy_tilepath::prelude::*;

use super::{FLOORS, MIDDLE};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Work {
    #[default]
    Tunnel,
    Stairs,
    Ramp,
    /// A way down that dwarves jump through.
    Chute,
}

/// The work that is still to do, oldest first.
#[derive(Resource, Default)]
pub struct Plans {
    pub sites: Vec<(NavPos, Work)>,
    pub deepest: u16,
}

pub fn define_tiles(grid: &mut NavGrid) -> Result<(), MapError> {
    grid.define_tile('.', Tile::new("grass").with_texture(4))?;
    grid.define_tile('_', Tile::new("floor").with_texture(86))?;
    grid.define_tile(
        '>',
        Tile::new("stairs down")
            .with_role(Role::Stairs)
            .with_texture(102),
    )?;
    grid.define_tile(
        '<',
        Tile::new("stairs up")
            .with_role(Role::Stairs)
            .with_texture(101),
    )?;
    grid.define_tile('/', Tile::new("ramp").with_texture(104))?;
    grid.define_tile('O', Tile::new("chute").with_texture(103))
}

impl Work {
    /// The cell on the floor below that this work leads to.
    fn lower_end(self, site: NavPos) -> NavPos {
        NavPos::new(site.x + i32::from(self != Self::Stairs), site.y).on_floor(site.floor + 1)
    }

    /// Whether it can be dug now. A chute into solid rock would trap a dwarf that jumped.
    pub fn is_ready(self, grid: &NavGrid, site: NavPos) -> bool {
        self != Self::Chute || grid.is_walkable(self.lower_end(site))
    }

    /// Whether the work would stay on the map, and break no existing link.
    pub fn fits(self, grid: &NavGrid, site: NavPos) -> bool {
        let is_plain =
            |cell| grid.contains(cell) && matches!(grid.symbol_at(cell, 0), None | Some('.' | '_'));
        match self {
            Self::Tunnel => grid.contains(site) && !grid.is_walkable(site),
            _ => is_plain(site) && is_plain(self.lower_end(site)),
        }
    }

    pub fn dig(self, grid: &mut NavGrid, site: NavPos) -> Result<(), MapError> {
        let ends = [site, self.lower_end(site)];
        let (symbols, link) = match self {
            Self::Tunnel => return grid.set_tile(site, 0, Some('_')),
            Self::Stairs => (
                ['>', '<'],
                Link::new("", LinkKind::Stairs, ends)
                    .with_cost(3.0)
                    .with_pause(0.3),
            ),
            Self::Ramp => (
                ['/', '/'],
                Link::new("", LinkKind::Portal, ends).with_travel(LinkTravel::Walked),
            ),
            Self::Chute => {
                let chute = Link::new("", LinkKind::Portal, ends).with_one_way(true);
                (['O', '_'], chute.with_travel(LinkTravel::ByGame))
            }
        };
        for (end, symbol) in ends.into_iter().zip(symbols) {
            grid.set_tile(end, 0, Some(symbol))?;
        }
        grid.add_link(link)
    }
}

/// The bottom left cell of a floor's hall, which is 11×5.
pub fn hall(depth: u16) -> NavPos {
    NavPos::new(MIDDLE - 5, MIDDLE - 2).on_floor(depth)
}

impl Plans {
    /// Plans a hall, and the three ways down from it. They alternate sides, to avoid the links from the floor above.
    pub fn plan_floor(&mut self, depth: u16) {
        let corner = hall(depth);
        let cell = |x, y| NavPos::new(corner.x + x, corner.y + y).on_floor(depth);
        let rock = (0..11).flat_map(|x| (0..5).map(move |y| (x, y)));
        self.sites
            .extend(rock.map(|(x, y)| (cell(x, y), Work::Tunnel)));
        let row = 1 + 2 * i32::from(depth % 2);
        if depth + 1 < FLOORS {
            let ways = [(1, Work::Stairs), (8, Work::Ramp), (4, Work::Chute)];
            self.sites
                .extend(ways.map(|(x, work)| (cell(x, row), work)));
        }
        self.deepest = depth;
    }
}
