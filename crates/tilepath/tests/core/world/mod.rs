//! A map kept twice, by the library and by the reference, with every edit made to both.

mod chunks;
mod edges;
mod generate;
mod links;

pub use generate::SHAPES;

use fastrand::Rng;
use tilepath::{GridShape, NavGrid, NavPos};

use crate::harness::{one_in, pick};
use crate::reference::{CellData, Model, PALETTE, Rules};

const WEIGHTS: &[f64] = &[
    0.01, 0.3, 0.99, 1.0, 1.01, 1.41, 2.0, 2.01, 3.0, 40.0, 10_000.0,
];

pub struct World {
    pub grid: NavGrid,
    pub model: Model,
    /// Whether half of its random edits are of links, as in a game about digging.
    pub is_dug: bool,
}

impl World {
    /// Floors of these sizes, all of plain ground.
    pub fn open(shape: GridShape, sizes: &[(i32, i32)]) -> Self {
        let mut grid = NavGrid::default();
        grid.set_shape(shape).unwrap();
        for tile in PALETTE {
            grid.define_tile(tile.symbol, tile.to_tile(shape)).unwrap();
        }
        for &(width, height) in sizes {
            grid.add_floor("", width as u32, height as u32).unwrap();
        }
        let mut model = Model {
            shape,
            origins: vec![(0, 0); sizes.len()],
            sizes: sizes.to_vec(),
            ..Model::default()
        };
        model.cell_data = model
            .cells()
            .map(|_| CellData {
                layers: [Some('.'), None, None],
                ..CellData::default()
            })
            .collect();
        for pos in model.cells() {
            grid.set_tile(pos, 0, Some('.')).unwrap();
        }
        Self {
            grid,
            model,
            is_dug: false,
        }
    }

    fn cell_mut(&mut self, pos: NavPos) -> &mut CellData {
        let index = self.model.index(pos).unwrap();
        &mut self.model.cell_data[index]
    }

    pub fn set_tile(&mut self, pos: NavPos, layer: usize, symbol: Option<char>) {
        self.cell_mut(pos).layers[layer] = symbol;
        self.grid.set_tile(pos, layer, symbol).unwrap();
    }

    /// Puts a tile on all of a rectangle that is on the map.
    pub fn paint(
        &mut self,
        corner: NavPos,
        (width, height): (i32, i32),
        layer: usize,
        symbol: char,
    ) {
        for i in 0..width * height {
            let pos =
                NavPos::new(corner.x + i % width, corner.y + i / width).on_floor(corner.floor);
            if self.model.index(pos).is_some() {
                self.set_tile(pos, layer, Some(symbol));
            }
        }
    }

    pub fn set_blocked(&mut self, pos: NavPos, blocked: Option<bool>) {
        self.cell_mut(pos).blocked = blocked;
        match blocked {
            Some(blocked) => self.grid.set_blocked(pos, blocked).unwrap(),
            None => self.grid.clear_blocked(pos).unwrap(),
        }
    }

    pub fn set_weight(&mut self, pos: NavPos, weight: Option<f64>) {
        self.cell_mut(pos).weight = weight;
        match weight {
            Some(weight) => self.grid.set_weight(pos, weight).unwrap(),
            None => self.grid.clear_weight(pos).unwrap(),
        }
    }

    pub fn set_key(&mut self, pos: NavPos, key: Option<&'static str>) {
        self.cell_mut(pos).key = key;
        match key {
            Some(key) => self.grid.set_key(pos, key).unwrap(),
            None => self.grid.clear_key(pos).unwrap(),
        }
    }

    pub fn any_cell(&self, rng: &mut Rng) -> NavPos {
        let floor = rng.usize(..self.model.sizes.len());
        self.cell_on(rng, floor)
    }

    fn cell_on(&self, rng: &mut Rng, floor: usize) -> NavPos {
        let (width, height) = self.model.sizes[floor];
        let (left, bottom) = self.model.origins[floor];
        NavPos::new(left + rng.i32(0..width), bottom + rng.i32(0..height)).on_floor(floor as u16)
    }

    /// Mostly a cell that the walker can stand on.
    pub fn likely_cell(&self, rng: &mut Rng, rules: &Rules) -> NavPos {
        let found = (0..3)
            .map(|_| self.any_cell(rng))
            .find(|&pos| self.model.footprint(pos, rules).is_some());
        found.unwrap_or_else(|| self.any_cell(rng))
    }

    /// Mostly one target, sometimes a few, and now and then many.
    pub fn targets(&self, rng: &mut Rng, rules: &Rules) -> Vec<NavPos> {
        let many = if rules.within == 0 { 40 } else { 16 };
        let count = pick(rng, &[1, 1, 1, 1, 1, 1, 2, 3, many]);
        (0..count).map(|_| self.likely_cell(rng, rules)).collect()
    }

    /// A cell at or beside one of these, or now and then anywhere.
    pub fn cell_near(&self, rng: &mut Rng, cells: &[NavPos]) -> NavPos {
        if cells.is_empty() || one_in(rng, 4) {
            return self.any_cell(rng);
        }
        let (at, reach) = (pick(rng, cells), rng.i32(0..3));
        let near = NavPos::new(
            at.x + rng.i32(-reach..=reach),
            at.y + rng.i32(-reach..=reach),
        )
        .on_floor(at.floor);
        let on_map = [near, at].into_iter().find(|&pos| self.grid.contains(pos));
        on_map.unwrap_or_else(|| self.any_cell(rng))
    }

    /// One edit of any sort, to this cell if it is of a cell.
    pub fn edit(&mut self, rng: &mut Rng, pos: NavPos) {
        match rng.u32(..if self.is_dug { 40 } else { 20 }) {
            0..4 => self.set_blocked(pos, pick(rng, &[Some(true), Some(true), Some(false), None])),
            4..6 => self.set_weight(pos, Some(pick(rng, WEIGHTS)).filter(|_| !one_in(rng, 4))),
            6 => self.set_key(pos, pick(rng, &[Some("red"), Some("blue"), None])),
            7..9 => self.set_tile(pos, rng.usize(..3), Some(pick(rng, PALETTE).symbol)),
            9 => self.set_tile(pos, rng.usize(..3), None),
            10..13 => {
                self.set_blocked(pos, None);
                self.set_tile(pos, 1, Some('.'));
            }
            13 if one_in(rng, 8) => self.grid = self.rebuilt(),
            13 | 20.. => self.edit_link(rng, pos),
            14..16 => self.edit_obstacle(rng, pos),
            _ => self.edit_edge(rng, pos),
        }
    }

    /// A copy with every table built anew and no preparation, got by changing a tile and changing it back.
    pub fn rebuilt(&self) -> NavGrid {
        let (mut grid, floor) = (self.grid.clone(), PALETTE[0].to_tile(self.model.shape));
        for tile in [floor.clone().with_weight(2.0), floor] {
            grid.define_tile(PALETTE[0].symbol, tile).unwrap();
        }
        grid
    }

    /// Grows or crops a floor, and says whether the library let it.
    pub fn resize(&mut self, floor: u16, (width, height): (i32, i32)) -> bool {
        if self
            .grid
            .resize_floor(floor, width as u32, height as u32)
            .is_err()
        {
            return false;
        }
        let old = self.model.clone();
        self.model.sizes[usize::from(floor)] = (width, height);
        self.keep_cells_of(&old);
        true
    }

    /// Fills the reference's new bounds from what it held before.
    fn keep_cells_of(&mut self, old: &Model) {
        let kept = |pos| {
            old.index(pos)
                .map_or(CellData::default(), |at| old.cell_data[at])
        };
        self.model.cell_data = self.model.cells().map(kept).collect();
    }

    fn edit_obstacle(&mut self, rng: &mut Rng, pos: NavPos) {
        let cells: Vec<_> = (0..pick(rng, &[1, 1, 2, 4]))
            .map(|i| NavPos::new(pos.x + i % 2, pos.y + i / 2).on_floor(pos.floor))
            .collect();
        let obstacles = &mut self.model.obstacles;
        match rng.choice(0..obstacles.len()).filter(|_| !one_in(rng, 3)) {
            None => obstacles.push((self.grid.add_obstacle(cells.clone()), cells)),
            Some(index) if one_in(rng, 3) => self
                .grid
                .remove_obstacle(obstacles.remove(index).0)
                .unwrap(),
            Some(index) => {
                self.grid
                    .move_obstacle(obstacles[index].0, cells.clone())
                    .unwrap();
                obstacles[index].1 = cells;
            }
        }
    }

    /// Puts an obstacle under a walker, as its own.
    pub fn carry_obstacle(&mut self, rules: &mut Rules, at: NavPos) {
        let id = self.grid.add_obstacle([at]);
        self.model.obstacles.push((id, vec![at]));
        rules.own_obstacle = Some(id);
    }

    /// Now and then adds a floor of uneven weights that the reference does not know, and that no route leads to. It is just
    /// large enough to have the whole map searched by blocks.
    pub fn maybe_add_rough_floor(&mut self, rng: &mut Rng) {
        const SIDE: usize = 130;
        if self.model.shape != GridShape::Square || !one_in(rng, 4) {
            return;
        }
        let floor = self.grid.add_floor("", SIDE as u32, SIDE as u32).unwrap();
        for index in 0..(SIDE * SIDE) as i32 {
            let pos = NavPos::new(index % SIDE as i32, index / SIDE as i32).on_floor(floor);
            let symbol = if pos.x % 4 == 0 { '~' } else { '.' };
            self.grid.set_tile(pos, 0, Some(symbol)).unwrap();
        }
    }

    /// Prepares the map wholly, in part or no further.
    pub fn maybe_prepare(&mut self, rng: &mut Rng) {
        let part = rng.u32(..self.model.cell_data.len() as u32 * 8);
        let steps = pick(rng, &[0, part, u32::MAX, u32::MAX]);
        assert!(self.grid.prepare(steps) <= steps);
        assert!(steps < u32::MAX || self.grid.is_prepared());
    }
}
