//! A fortress of many floors, dug out of rock, with stairs between them.

use fastrand::Rng;
use tilepath::{Collision, Link, LinkKind, NavGrid, NavPos, Role, Tile};

use super::{rectangle, sides};
use crate::Result;

const SIDE: i32 = 128;
const FLOORS: u16 = 60;
const ROOMS_A_FLOOR: usize = 30;

#[derive(Clone)]
pub struct Fortress {
    pub grid: NavGrid,
    /// The cells that have been dug.
    open: Vec<NavPos>,
    rng: Rng,
}

impl Fortress {
    /// Rooms and corridors on every floor, with this many flights of stairs spread evenly between the floors.
    pub fn new(stairs: usize) -> Result<Self> {
        let mut grid = NavGrid::default();
        grid.define_tile('#', Tile::new("rock").with_collision(Collision::Block))?;
        grid.define_tile('.', Tile::new("floor"))?;
        grid.define_tile('S', Tile::new("stairs").with_role(Role::Stairs))?;
        for _ in 0..FLOORS {
            grid.add_floor("", SIDE as u32, SIDE as u32)?;
        }
        let mut fortress = Self {
            grid,
            open: Vec::new(),
            rng: Rng::with_seed(25),
        };
        (0..FLOORS).try_for_each(|floor| fortress.dig_floor(floor))?;
        for flight in 0..stairs {
            let stairs = fortress.dig_stairs((flight % usize::from(FLOORS - 1)) as u16)?;
            fortress.grid.add_link(stairs)?;
        }
        Ok(fortress)
    }

    /// Digs rooms, each with a corridor to the one before.
    fn dig_floor(&mut self, floor: u16) -> Result<()> {
        for pos in rectangle(NavPos::new(0, 0), SIDE, SIDE) {
            self.grid.set_tile(pos.on_floor(floor), 0, Some('#'))?;
        }
        let mut last = (SIDE / 2, SIDE / 2);
        for _ in 0..ROOMS_A_FLOOR {
            let [x, y] = [(); 2].map(|()| self.rng.i32(1..SIDE - 13));
            let [width, height] = [(); 2].map(|()| self.rng.i32(4..13));
            let room = rectangle(NavPos::new(x, y), width, height);
            let across = rectangle(NavPos::new(x.min(last.0), y), (x - last.0).abs() + 1, 1);
            let along = rectangle(
                NavPos::new(last.0, y.min(last.1)),
                1,
                (y - last.1).abs() + 1,
            );
            for pos in room.chain(across).chain(along) {
                self.dig(pos.on_floor(floor), '.')?;
            }
            last = (x, y);
        }
        Ok(())
    }

    fn dig(&mut self, pos: NavPos, symbol: char) -> Result<()> {
        if !self.grid.is_walkable(pos) {
            self.open.push(pos);
        }
        Ok(self.grid.set_tile(pos, 0, Some(symbol))?)
    }

    pub fn any_open(&mut self) -> NavPos {
        self.open[self.rng.usize(..self.open.len())]
    }

    pub fn any_floor_with_one_above(&mut self) -> u16 {
        self.rng.u16(..FLOORS - 1)
    }

    /// Digs one cell of rock beside open ground.
    pub fn dig_wall(&mut self) -> Result<()> {
        loop {
            let near = self.any_open();
            let mut walls = sides(near).into_iter().map(|pos| pos.on_floor(near.floor));
            if let Some(wall) = walls.find(|&pos| self.grid.symbol_at(pos, 0) == Some('#')) {
                return self.dig(wall, '.');
            }
        }
    }

    /// Puts stairs tiles where a floor and the next are both open, and returns the link for them.
    pub fn dig_stairs(&mut self, floor: u16) -> Result<Link> {
        loop {
            let foot = NavPos::new(self.rng.i32(0..SIDE), self.rng.i32(0..SIDE));
            let stops = [foot.on_floor(floor), foot.on_floor(floor + 1)];
            if stops.iter().all(|&stop| self.grid.is_walkable(stop)) {
                stops.iter().try_for_each(|&stop| self.dig(stop, 'S'))?;
                return Ok(Link::new("", LinkKind::Stairs, stops));
            }
        }
    }
}
