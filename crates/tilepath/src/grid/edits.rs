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
    /// Defines the tile for a symbol. Redefining a symbol changes every cell that uses it.
    ///
    /// Changing an existing definition rebuilds the whole map, so searches in progress restart and
    /// [preparation](Self::prepare) is lost.
    ///
    /// Returns an error if the symbol is white space or a control character, if the tile's weight or one of its edges
    /// is invalid, or if the map would have more than 60,000 tiles.
    pub fn define_tile(&mut self, symbol: char, tile: Tile) -> Result<(), MapError> {
        let old = self.tile(symbol).cloned();
        self.data.define_tile(symbol, tile)?;
        if old.is_some_and(|old| self.tile(symbol) != Some(&old)) {
            self.rebuild(Layout::clone(&self.terrain.layout));
        }
        Ok(())
    }

    /// Puts a tile on one layer of a cell, or removes the tile if `symbol` is `None`. Layer 0 is the bottom. Layers are
    /// added as needed, up to 64.
    ///
    /// Returns an error if the cell is off the map, the symbol is not defined, or the layer is above that limit.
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

    /// Overrides whether a cell is walkable: `true` blocks it, and `false` makes it walkable whatever its tiles are.
    ///
    /// The override is saved with the map, and stays when the cell's tiles change. To undo it, call
    /// [`clear_blocked`](Self::clear_blocked); passing `false` does not undo it. For something temporary such as a
    /// crate, use [`add_obstacle`](Self::add_obstacle).
    ///
    /// Returns an error if the cell is off the map.
    pub fn set_blocked(&mut self, pos: NavPos, blocked: bool) -> Result<(), MapError> {
        self.edit_override(pos, |custom| custom.blocked = Some(blocked))
    }

    /// Undoes [`set_blocked`](Self::set_blocked), so that the cell's tiles decide whether it is walkable.
    pub fn clear_blocked(&mut self, pos: NavPos) -> Result<(), MapError> {
        self.edit_override(pos, |custom| custom.blocked = None)
    }

    /// Overrides a cell's weight, until [`clear_weight`](Self::clear_weight) is called. A door still adds 3 to the
    /// weight.
    ///
    /// The weight is rounded to two decimals. Returns an error if it is not from 0.01 to 10,000, or if the cell is off
    /// the map.
    pub fn set_weight(&mut self, pos: NavPos, weight: f64) -> Result<(), MapError> {
        let weight = weight::checked(weight)?;
        self.edit_override(pos, |custom| custom.weight = Some(weight))
    }

    /// Undoes [`set_weight`](Self::set_weight), so that the cell's tile decides its weight.
    pub fn clear_weight(&mut self, pos: NavPos) -> Result<(), MapError> {
        self.edit_override(pos, |custom| custom.weight = None)
    }

    /// Locks a cell, so that only walkers that hold `key` can enter it. This overrides any key of the cell's tiles,
    /// until [`clear_key`](Self::clear_key) is called.
    ///
    /// Returns an error if the cell is off the map.
    pub fn set_key(&mut self, pos: NavPos, key: impl Into<String>) -> Result<(), MapError> {
        self.edit_override(pos, |custom| custom.key = Some(key.into()))
    }

    /// Undoes [`set_key`](Self::set_key), so that the cell's tiles decide whether it needs a key.
    pub fn clear_key(&mut self, pos: NavPos) -> Result<(), MapError> {
        self.edit_override(pos, |custom| custom.key = None)
    }

    /// The value that [`set_blocked`](Self::set_blocked) has set for a cell, if any.
    pub fn blocked_override(&self, pos: NavPos) -> Option<bool> {
        self.data.overrides.get(&pos)?.blocked
    }

    /// The weight that [`set_weight`](Self::set_weight) has set for a cell, if any.
    pub fn weight_override(&self, pos: NavPos) -> Option<f64> {
        self.data.overrides.get(&pos)?.weight.map(weight::to_f64)
    }

    /// The key that a walker needs to enter a cell, if any. It comes from [`set_key`](Self::set_key) or else from the
    /// cell's tiles.
    pub fn key(&self, pos: NavPos) -> Option<&str> {
        self.terrain
            .class(self.terrain.layout.cell(pos)?)
            .key
            .as_deref()
    }

    /// Adds a floor of `width` × `height` cells, and returns its number. The floor has no tiles, so none of it is
    /// walkable yet.
    ///
    /// This rebuilds the whole map, so searches in progress restart. Returns an error if a side is 0, or if the map
    /// would exceed a size limit.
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

    /// Grows or crops a floor at its top and right, to `width` × `height` cells. New cells are empty. This rebuilds the
    /// whole map, so searches in progress restart.
    ///
    /// Returns an error if it would crop away an override, an edge, a name or a link's stop. It also fails if the floor
    /// does not exist, if a side is 0, or if the map would exceed a size limit.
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

    /// Sets the shape of the grid, which decides which cells are neighbours. Every tile keeps its position. Changing
    /// the shape rebuilds the whole map, so searches in progress restart.
    ///
    /// Returns an error if a tile has an edge on a side that the new shape does not have. It also fails if the two
    /// cells of an edge would not share a side.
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
        // Blocking a cell can move a room's anchor, and decides whether an edge to the cell counts as a room's door.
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
            // These are the edits that cannot open a route. Two exceptions: under an obstacle, an edit may still open
            // the cell to the obstacle's owner, and blocking a rampart lets a walker that stands there step down to the
            // ground.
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
