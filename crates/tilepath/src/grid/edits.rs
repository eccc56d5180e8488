//! Edits to tiles, cells and floors, and the one path by which each reaches all that is derived.

use super::NavGrid;
use crate::map::limits::MAX_LAYERS;
use crate::map::weight::{self, Weight};
use crate::map::{EMPTY, Floor, GridShape, MapError, NavPos, Override, Role, Tile};
use crate::tables::LazyTables;
use crate::terrain::{BARRED, Cell, Journal, Layout, Surface, Terrain};

/// All that a search can tell of a cell.
#[derive(Clone, Copy, PartialEq)]
struct Look {
    class: usize,
    surface: Surface,
    weight: Weight,
    role: Option<Role>,
    /// Not even a character with rules of its own may enter.
    sealed: bool,
}

impl NavGrid {
    /// Says what a character stands for. Defining one again changes every cell that has it.
    pub fn define_tile(&mut self, symbol: char, tile: Tile) -> Result<(), MapError> {
        let old = self.tile(symbol).cloned();
        self.plan.define_tile(symbol, tile)?;
        if old.is_some_and(|old| self.tile(symbol) != Some(&old)) {
            self.rebuild(self.terrain.layout.clone());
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
        let id = symbol.map_or(Ok(EMPTY), |symbol| self.plan.tile_id(symbol))?;
        MapError::check_limit(
            "layers",
            (layer as u64).saturating_add(1),
            MAX_LAYERS as u64,
        )?;
        if self.symbol_at(pos, layer) == symbol {
            return Ok(());
        }
        let floor = &mut self.plan.floors[usize::from(pos.floor)];
        let (slot, area) = (floor.slot(pos), floor.area());
        floor
            .layers
            .resize_with(floor.layers.len().max(layer + 1), || vec![EMPTY; area]);
        floor.layers[layer][slot] = id;
        self.resolve(pos, cell);
        Ok(())
    }

    /// Blocks a cell or makes it walkable, whatever its tiles say, until [`clear_blocked`](Self::clear_blocked).
    pub fn set_blocked(&mut self, pos: NavPos, blocked: bool) -> Result<(), MapError> {
        self.edit_override(pos, |set| set.blocked = Some(blocked))
    }

    /// Lets a cell's tiles decide again whether it is walkable.
    pub fn clear_blocked(&mut self, pos: NavPos) -> Result<(), MapError> {
        self.edit_override(pos, |set| set.blocked = None)
    }

    /// Gives a cell a weight in place of its tile's, until [`clear_weight`](Self::clear_weight).
    /// A door still adds to it.
    pub fn set_weight(&mut self, pos: NavPos, weight: f64) -> Result<(), MapError> {
        let weight = weight::checked(weight)?;
        self.edit_override(pos, |set| set.weight = Some(weight))
    }

    /// Lets a cell's tile decide its weight again.
    pub fn clear_weight(&mut self, pos: NavPos) -> Result<(), MapError> {
        self.edit_override(pos, |set| set.weight = None)
    }

    /// Locks a cell to all who do not hold `key`, until [`clear_key`](Self::clear_key).
    pub fn set_key(&mut self, pos: NavPos, key: impl Into<String>) -> Result<(), MapError> {
        self.edit_override(pos, |set| set.key = Some(key.into()))
    }

    /// Lets a cell's tiles decide again whether it asks for a key.
    pub fn clear_key(&mut self, pos: NavPos) -> Result<(), MapError> {
        self.edit_override(pos, |set| set.key = None)
    }

    /// What [`set_blocked`](Self::set_blocked) has set for a cell.
    pub fn blocked_override(&self, pos: NavPos) -> Option<bool> {
        self.plan.overrides.get(&pos)?.blocked
    }

    /// What [`set_weight`](Self::set_weight) has set for a cell.
    pub fn weight_override(&self, pos: NavPos) -> Option<f64> {
        self.plan.overrides.get(&pos)?.weight.map(weight::to_f64)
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
        self.plan.check_new_floor(width, height)?;
        let layout = Layout::new(self.shape(), self.sizes().chain([(width, height)]))?;
        let layers = vec![vec![EMPTY; width as usize * height as usize]];
        self.plan.floors.push(Floor {
            name: name.into(),
            width,
            height,
            layers,
        });
        self.rebuild(layout);
        Ok(self.plan.floors.len() as u16 - 1)
    }

    /// Grows or crops a floor at its top and right. New cells are empty.
    ///
    /// It refuses to crop away an override, a name or a link's stop.
    pub fn resize_floor(&mut self, floor: u16, width: u32, height: u32) -> Result<(), MapError> {
        self.plan.floor(floor)?;
        Floor::check_size(width, height)?;
        let cropped =
            |pos: &NavPos| pos.floor == floor && (pos.x as u32 >= width || pos.y as u32 >= height);
        if let Some(pos) = self.pinned().find(cropped) {
            return Err(MapError::OutOfBounds { pos, width, height });
        }
        let mut sizes: Vec<_> = self.sizes().collect();
        sizes[usize::from(floor)] = (width, height);
        let layout = Layout::new(self.shape(), sizes)?;
        let floor = &mut self.plan.floors[usize::from(floor)];
        for layer in &mut floor.layers {
            let mut resized = vec![EMPTY; width as usize * height as usize];
            let kept = width.min(floor.width) as usize;
            for (new, old) in resized
                .chunks_mut(width as usize)
                .zip(layer.chunks(floor.width as usize))
            {
                new[..kept].copy_from_slice(&old[..kept]);
            }
            *layer = resized;
        }
        (floor.width, floor.height) = (width, height);
        self.rebuild(layout);
        Ok(())
    }

    /// Changes which cells are neighbours. Every tile keeps its position.
    pub fn set_shape(&mut self, shape: GridShape) -> Result<(), MapError> {
        if shape != self.shape() {
            let layout = Layout::new(shape, self.sizes())?;
            self.plan.shape = shape;
            self.rebuild(layout);
        }
        Ok(())
    }

    fn sizes(&self) -> impl Iterator<Item = (u32, u32)> {
        self.plan
            .floors
            .iter()
            .map(|floor| (floor.width, floor.height))
    }

    /// The positions that something other than a tile is saved at.
    fn pinned(&self) -> impl Iterator<Item = NavPos> {
        let labels = self
            .plan
            .rooms
            .iter()
            .chain(&self.plan.exits)
            .map(|label| label.at);
        let stops = self
            .plan
            .links
            .iter()
            .flat_map(|link| link.stops.iter().copied());
        self.plan
            .overrides
            .keys()
            .copied()
            .chain(labels)
            .chain(stops)
    }

    fn edit_override(
        &mut self,
        pos: NavPos,
        edit: impl FnOnce(&mut Override),
    ) -> Result<(), MapError> {
        let cell = self.cell(pos)?;
        let set = self.plan.overrides.entry(pos).or_default();
        edit(set);
        if *set == Override::default() {
            self.plan.overrides.remove(&pos);
        }
        self.resolve(pos, cell);
        Ok(())
    }

    fn look(&self, cell: Cell) -> Look {
        let class = self.terrain.class(cell);
        Look {
            class: self.terrain.class_id(cell),
            surface: self.terrain.surface(cell),
            weight: self.terrain.weights[cell],
            role: class.role,
            sealed: self.terrain.is_obstructed(cell)
                || class.surface == BARRED && class.ground.is_none(),
        }
    }

    fn resolve(&mut self, pos: NavPos, cell: Cell) {
        let (old, new) = self.edit_cell(cell, |grid| grid.terrain.resolve(&grid.plan, pos));
        if old.class == new.class {
            return;
        }
        if old.role.or(new.role).is_some() {
            self.directory.take();
        }
        let clusters = |role| matches!(role, Some(Role::Stairs | Role::Elevator));
        if old.role != new.role && (clusters(old.role) || clusters(new.role)) {
            self.relink_near(pos, cell);
        }
    }

    /// Finds the clusters again if a change of role at a cell can have touched one.
    fn relink_near(&mut self, pos: NavPos, cell: Cell) {
        let mut near = self.terrain.layout.edge_neighbours(cell).chain([cell]);
        let touches = near.any(|near| self.terrain.is_linked(near))
            || self.plan.links.iter().any(|link| link.stops.contains(&pos));
        drop(near);
        if touches {
            self.relink(|grid| grid.terrain.relink(&grid.plan));
        }
    }

    pub(super) fn set_obstructed(&mut self, cell: Cell, obstructed: bool) {
        self.edit_cell(cell, |grid| grid.terrain.set_obstructed(cell, obstructed));
    }

    /// Changes one cell of the terrain, and tells all that depends on it.
    fn edit_cell(&mut self, cell: Cell, edit: impl FnOnce(&mut Self)) -> (Look, Look) {
        let old = self.look(cell);
        edit(self);
        let new = self.look(cell);
        if old != new {
            // Under an obstacle, an edit may still open the cell to the obstacle's owner.
            // Sealing a rampart opens a way down for whoever stands there.
            let only_dearer =
                old.class == new.class && old.sealed == new.sealed && old.weight < new.weight;
            let only_sealed = new.sealed
                && !self.terrain.classes()[old.class].is_rampart()
                && (old.class == new.class || !self.terrain.is_obstructed(cell));
            self.journal.record(
                cell,
                !(only_dearer || only_sealed && old.weight <= new.weight),
            );
            self.tables.cell_changed(&self.terrain, cell);
            let reweighed = old.weight != new.weight;
            if let Some(landmarks) = &mut self.landmarks
                && (reweighed || new.surface != BARRED)
            {
                landmarks.cell_changed(&self.terrain, cell, reweighed);
            }
        }
        (old, new)
    }

    /// Changes the terrain's links. Every estimate across links is void after that, so a new era begins.
    pub(super) fn relink(&mut self, edit: impl FnOnce(&mut Self)) {
        for cell in self.terrain.links.cells() {
            self.tables.cell_changed(&self.terrain, cell);
        }
        edit(self);
        for cell in self.terrain.links.cells() {
            self.tables.cell_changed(&self.terrain, cell);
        }
        self.tables.links_changed();
        self.begin_era();
    }

    /// Derives everything again, after a change to the whole map.
    fn rebuild(&mut self, layout: Layout) {
        self.terrain = Terrain::new(&self.plan, layout);
        for cell in self
            .obstacles
            .cells(&self.terrain.layout)
            .collect::<Vec<_>>()
        {
            self.terrain.set_obstructed(cell, true);
        }
        self.tables = LazyTables::default();
        self.begin_era();
    }

    fn begin_era(&mut self) {
        self.journal = Journal::new();
        self.landmarks = None;
        self.directory.take();
    }
}
