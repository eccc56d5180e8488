//! Edits to tiles, cells and floors, and how each reaches the terrain, the journal and the accelerators.

use super::NavGrid;
use super::destinations::Directory;
use crate::accel::Change;
use crate::map::limits::MAX_LAYERS;
use crate::map::weight::{self, Weight};
use crate::map::{EMPTY, Floor, GridShape, MapError, NavPos, Override, Rect, Role, Tile};
use crate::terrain::{BLOCKED, Cell, Journal, Layout, Surface, Terrain};

/// The state of a cell that searches depend on, for comparing before and after an edit.
#[derive(Clone, Copy, PartialEq)]
struct CellState {
    class: usize,
    surface: Surface,
    weight: Weight,
    role: Option<Role>,
    /// Blocked for every walker, even one with allowed kinds.
    impassable: bool,
}

impl NavGrid {
    /// Defines the tile that a symbol stands for. Defining one again changes every cell that has it.
    pub fn define_tile(&mut self, symbol: char, tile: Tile) -> Result<(), MapError> {
        let old = self.tile(symbol).cloned();
        self.data.define_tile(symbol, tile)?;
        if old.is_some_and(|old| self.tile(symbol) != Some(&old)) {
            self.rebuild(Layout::clone(&self.terrain.layout));
        }
        Ok(())
    }

    /// Puts a tile on one layer of a cell, or with `None` takes it away. Layers are added as needed.
    pub fn set_tile(
        &mut self,
        pos: NavPos,
        layer: usize,
        symbol: Option<char>,
    ) -> Result<(), MapError> {
        let cell = self.cell(pos)?;
        let id = symbol.map_or(Ok(EMPTY), |symbol| self.data.tile_id(symbol))?;
        MapError::check_limit(
            "layers",
            (layer as u64).saturating_add(1),
            MAX_LAYERS as u64,
        )?;
        if self.symbol_at(pos, layer) == symbol {
            return Ok(());
        }
        let floor = &mut self.data.floors[usize::from(pos.floor)];
        let index = floor.index_of(pos);
        floor.ensure_layers(layer + 1);
        floor.layers[layer][index] = id;
        self.reclassify(pos, cell);
        Ok(())
    }

    /// Blocks a cell or makes it walkable, whatever its tiles say, until [`clear_blocked`](Self::clear_blocked).
    pub fn set_blocked(&mut self, pos: NavPos, blocked: bool) -> Result<(), MapError> {
        self.edit_override(pos, |custom| custom.blocked = Some(blocked))
    }

    /// Lets a cell's tiles decide again whether it is walkable.
    pub fn clear_blocked(&mut self, pos: NavPos) -> Result<(), MapError> {
        self.edit_override(pos, |custom| custom.blocked = None)
    }

    /// Gives a cell a weight in place of its tile's, until [`clear_weight`](Self::clear_weight).
    /// A door still adds to it.
    pub fn set_weight(&mut self, pos: NavPos, weight: f64) -> Result<(), MapError> {
        let weight = weight::checked(weight)?;
        self.edit_override(pos, |custom| custom.weight = Some(weight))
    }

    /// Lets a cell's tile decide its weight again.
    pub fn clear_weight(&mut self, pos: NavPos) -> Result<(), MapError> {
        self.edit_override(pos, |custom| custom.weight = None)
    }

    /// Locks a cell to all who do not hold `key`, until [`clear_key`](Self::clear_key).
    pub fn set_key(&mut self, pos: NavPos, key: impl Into<String>) -> Result<(), MapError> {
        self.edit_override(pos, |custom| custom.key = Some(key.into()))
    }

    /// Lets a cell's tiles decide again whether it asks for a key.
    pub fn clear_key(&mut self, pos: NavPos) -> Result<(), MapError> {
        self.edit_override(pos, |custom| custom.key = None)
    }

    /// What [`set_blocked`](Self::set_blocked) has set for a cell.
    pub fn blocked_override(&self, pos: NavPos) -> Option<bool> {
        self.data.overrides.get(&pos)?.blocked
    }

    /// What [`set_weight`](Self::set_weight) has set for a cell.
    pub fn weight_override(&self, pos: NavPos) -> Option<f64> {
        self.data.overrides.get(&pos)?.weight.map(weight::to_f64)
    }

    /// The key that a cell asks for, by its tiles or by [`set_key`](Self::set_key).
    pub fn key(&self, pos: NavPos) -> Option<&str> {
        self.terrain
            .class(self.terrain.layout.cell(pos)?)
            .key
            .as_deref()
    }

    /// Adds a floor with no tiles on it, and returns its number.
    pub fn add_floor(
        &mut self,
        name: impl Into<String>,
        width: u32,
        height: u32,
    ) -> Result<u16, MapError> {
        self.data.check_new_floor(width, height)?;
        let bounds = Rect::sized(width, height);
        let layout =
            self.grown_layout(self.shape(), self.bounds().chain([bounds]), bounds.area())?;
        self.data
            .floors
            .push(Floor::filled(name.into(), bounds, EMPTY));
        self.rebuild(layout);
        Ok(self.data.floors.len() as u16 - 1)
    }

    /// Grows or crops a floor at its top and right. New cells are empty.
    ///
    /// It refuses to crop away an override, an edge, a name or a link's stop.
    pub fn resize_floor(&mut self, floor: u16, width: u32, height: u32) -> Result<(), MapError> {
        let corner = self.data.floor(floor)?.bounds.corner(floor);
        let bounds = Rect::new(corner, width, height);
        Floor::check_bounds(bounds)?;
        let cropped = |&pos: &NavPos| pos.floor == floor && !bounds.contains(pos);
        if let Some(pos) = self.data.referenced_positions().find(cropped) {
            return Err(MapError::out_of_bounds(pos, bounds));
        }
        let mut all_bounds: Vec<_> = self.bounds().collect();
        let old = std::mem::replace(&mut all_bounds[usize::from(floor)], bounds);
        let added = bounds.without(old).map(Rect::area).sum();
        let layout = self.grown_layout(self.shape(), all_bounds, added)?;
        self.data.floors[usize::from(floor)].resize(bounds);
        self.rebuild(layout);
        Ok(())
    }

    /// Changes which cells are neighbours. Every tile keeps its position.
    ///
    /// It refuses a shape that lacks a side which a tile declares, or on which an edge's cells share none.
    pub fn set_shape(&mut self, shape: GridShape) -> Result<(), MapError> {
        if shape != self.shape() {
            self.data.check_edges(shape, |pos| pos)?;
            let layout = Layout::new(shape, self.bounds())?;
            self.data.shape = shape;
            self.rebuild(layout);
        }
        Ok(())
    }

    pub(super) fn bounds(&self) -> impl Iterator<Item = Rect> {
        self.data.floors.iter().map(|floor| floor.bounds)
    }

    fn edit_override(
        &mut self,
        pos: NavPos,
        edit: impl FnOnce(&mut Override),
    ) -> Result<(), MapError> {
        let cell = self.cell(pos)?;
        let custom = self.data.overrides.entry(pos).or_default();
        edit(custom);
        if *custom == Override::default() {
            self.data.overrides.remove(&pos);
        }
        self.reclassify(pos, cell);
        Ok(())
    }

    fn cell_state(&self, cell: Cell) -> CellState {
        let class = self.terrain.class(cell);
        CellState {
            class: self.terrain.class_id(cell),
            surface: self.terrain.surface(cell),
            weight: self.terrain.weights[cell],
            role: class.role,
            impassable: self.terrain.is_obstructed(cell)
                || class.surface == BLOCKED && class.deciding_tile.is_none(),
        }
    }

    fn reclassify(&mut self, pos: NavPos, cell: Cell) {
        let (old, new) = self.edit_cell(cell, |grid| grid.terrain.classify(&grid.data, pos));
        if old.class == new.class {
            return;
        }
        // Whether a cell is blocked decides a room's anchor, and whether an edge to it is a door.
        let is_by_room = || {
            let mut near = self.terrain.layout.edge_neighbours(cell);
            self.terrain.has_edges()
                && near.any(|near| self.terrain.class(near).role == Some(Role::Room))
        };
        let is_blocked = |state: CellState| self.terrain.classes()[state.class].surface == BLOCKED;
        if old.role != new.role
            || is_blocked(old) != is_blocked(new) && (new.role == Some(Role::Room) || is_by_room())
        {
            self.directory.note_cell(pos);
        }
        let clusters = |role| matches!(role, Some(Role::Stairs | Role::Elevator));
        if old.role != new.role && (clusters(old.role) || clusters(new.role)) {
            self.regroup_stops(cell);
        }
        if !self.has_same_edges(old, new) {
            self.follow_edges(cell);
        }
        self.compact_classes();
    }

    fn has_same_edges(&self, old: CellState, new: CellState) -> bool {
        let classes = self.terrain.classes();
        !self.terrain.has_edges() || classes[old.class].sides == classes[new.class].sides
    }

    pub(super) fn set_obstructed(&mut self, cell: Cell, obstructed: bool) {
        self.edit_cell(cell, |grid| grid.terrain.set_obstructed(cell, obstructed));
    }

    /// Changes one cell of the terrain, and updates all that depends on it. Returns its old and new state.
    fn edit_cell(&mut self, cell: Cell, edit: impl FnOnce(&mut Self)) -> (CellState, CellState) {
        let old = self.cell_state(cell);
        edit(self);
        let new = self.cell_state(cell);
        if old != new {
            // Under an obstacle, an edit may still open the cell to the obstacle's owner. Blocking a
            // rampart lets whoever stands there step down to the ground.
            let only_costlier = old.class == new.class
                && old.impassable == new.impassable
                && old.weight < new.weight;
            let only_blocked = new.impassable
                && !self.terrain.classes()[old.class].is_rampart()
                && (old.class == new.class || !self.terrain.is_obstructed(cell))
                && self.has_same_edges(old, new);
            self.journal.record(
                self.terrain.layout.pos(cell),
                !(only_costlier || only_blocked && old.weight <= new.weight),
            );
            self.update_tables(Change::Cell {
                cell,
                weight_changed: old.weight != new.weight,
                class_changed: old.class != new.class,
            });
        }
        (old, new)
    }

    /// Derives everything again, after a change to the whole map.
    fn rebuild(&mut self, layout: Layout) {
        self.terrain = Terrain::new(&self.data, layout);
        self.mark_obstacles();
        self.update_tables(Change::Everything);
        self.journal = Journal::new();
        self.directory = Directory::default();
    }
}
