//! Grows and shrinks floors as tilemaps and levels come and go, and writes their cells.

use bevy::prelude::*;
use tilepath::{MapError, NavGrid, NavPos};

use super::{Area, Palette, blocked};

#[derive(Default)]
pub(crate) struct Chunks {
    /// The areas whose tilemap or level is gone, but that are still on the grid.
    vacated: Vec<Vacated>,
    /// The areas that have been reserved and are still empty.
    blank: Vec<Area>,
    /// The areas whose cells must be written again.
    dirty: Vec<Area>,
    /// The areas that the grid has lost, with their links and names.
    lost: Vec<Area>,
}

struct Vacated {
    area: Area,
    /// The entity that may return to the area. This lets a disabled chunk keep its overrides.
    owner: Option<Entity>,
    is_emptied: bool,
}

/// The number of cells that a tick may still load or unload. It may be overdrawn by one area, so that an area of any
/// size gets its turn.
pub(crate) struct CellBudget(pub(crate) u32);

impl CellBudget {
    pub(crate) const UNLIMITED: Self = Self(u32::MAX);

    pub(crate) fn spend(&mut self, area: Area) -> bool {
        let left = self
            .0
            .saturating_sub(area.size.x.saturating_mul(area.size.y));
        std::mem::replace(&mut self.0, left) > 0
    }
}

impl Chunks {
    #[cfg(test)]
    pub(crate) fn len(&self) -> usize {
        self.vacated.len() + self.blank.len() + self.dirty.len() + self.lost.len()
    }

    pub(crate) fn mark_dirty(&mut self, area: Area) {
        if !self.dirty.contains(&area) {
            self.dirty.push(area);
        }
    }

    pub(crate) fn mark_all_dirty(&mut self, grid: &NavGrid) {
        let floors = 0..grid.floors().len() as u16;
        self.dirty
            .extend(floors.filter_map(|floor| Area::of_floor(grid, floor)));
    }

    /// The areas that must now be [written](Self::write).
    pub(crate) fn take_dirty(&mut self) -> Vec<Area> {
        std::mem::take(&mut self.dirty)
    }

    /// Takes dirty areas of about this many cells in total. A larger area is taken a few rows at a time.
    pub(crate) fn take_some_dirty(&mut self, cells: u32) -> Vec<Area> {
        let (mut budget, mut taken) = (CellBudget(cells), Vec::new());
        while budget.0 > 0
            && let Some(mut area) = self.dirty.pop()
        {
            let rows = (cells / area.size.x.max(1)).max(1);
            if rows < area.size.y {
                self.blank.retain(|&blank| blank != area);
                let cut = area.corner.y + rows as i32;
                self.dirty.push(Area::between(
                    area.floor,
                    area.corner.with_y(cut),
                    area.end(),
                ));
                area = Area::between(area.floor, area.corner, area.end().with_y(cut));
            }
            budget.spend(area);
            taken.push(area);
        }
        taken
    }

    pub(crate) fn has_dirty(&self) -> bool {
        !self.dirty.is_empty()
    }

    /// The areas that the grid has lost since the last call, or has never had.
    pub(crate) fn take_lost(&mut self) -> Vec<Area> {
        std::mem::take(&mut self.lost)
    }

    pub(crate) fn vacate(&mut self, area: Area, owner: Option<Entity>) {
        self.vacated.push(Vacated {
            area,
            owner,
            is_emptied: false,
        });
    }

    /// Removes from the grid the vacated areas that no entity will return to.
    pub(crate) fn release(
        &mut self,
        grid: &mut NavGrid,
        used: impl Iterator<Item = Area> + Clone,
        may_return: impl Fn(Entity) -> bool,
        mut budget: CellBudget,
    ) {
        let mut floors = Vec::new();
        for mut vacated in std::mem::take(&mut self.vacated) {
            let area = vacated.area;
            if used.clone().any(|other| other.overlap(area).is_some()) {
                self.mark_dirty(area);
                floors.push(area.floor);
            } else if vacated.owner.is_some_and(&may_return) {
                if !std::mem::replace(&mut vacated.is_emptied, true) {
                    self.mark_dirty(area);
                }
                self.vacated.push(vacated);
            } else if budget.spend(area) {
                remove(grid, area);
                self.lost.push(area);
                floors.push(area.floor);
            } else {
                self.vacated.push(vacated);
            }
        }
        let kept = used.chain(self.vacated.iter().map(|vacated| vacated.area));
        self.lost.extend(trim_floors(grid, floors, kept));
    }

    /// Removes areas from the grid immediately, with everything that the game has set there, even where they overlap a
    /// `kept` area.
    #[cfg(any(feature = "ldtk", feature = "tiled"))]
    pub(crate) fn discard(
        &mut self,
        grid: &mut NavGrid,
        areas: &[Area],
        kept: impl Iterator<Item = Area> + Clone,
    ) {
        areas.iter().for_each(|&area| remove(grid, area));
        self.lost.extend(areas);
        let floors = areas.iter().map(|area| area.floor).collect();
        self.lost.extend(trim_floors(grid, floors, kept));
    }

    /// Grows a floor to contain an area, and marks that area as dirty. If the floor cannot span that far, everything
    /// except the `used` areas is removed from it first.
    pub(crate) fn reserve(
        &mut self,
        grid: &mut NavGrid,
        palette: &mut Palette,
        area: Area,
        used: &[Area],
    ) -> Result<(), MapError> {
        let is_blank = is_blank(grid, area);
        if grow(grid, palette, area).is_err() {
            self.vacated
                .retain(|vacated| vacated.area.floor != area.floor);
            let others = used.iter().copied().filter(|&other| other != area);
            self.lost.extend(trim(grid, area.floor, others));
            grow(grid, palette, area)?;
        }
        if is_blank {
            self.blank.push(area);
            // A grid from before a rollback lacks the links and names that were added there since.
            self.lost.push(area);
        }
        self.mark_dirty(area);
        Ok(())
    }

    /// Gives each cell of an area the tiles that `stack` lists for it, from the bottom up.
    pub(crate) fn write<I: Iterator<Item = char>>(
        &mut self,
        grid: &mut NavGrid,
        area: Area,
        stack: impl Fn(NavPos) -> I,
    ) -> Result<(), MapError> {
        // Pasting is one edit instead of thousands. It is only safe on a blank area, because it drops what the game has
        // set there.
        if self.blank.extract_if(.., |blank| *blank == area).count() > 0
            && paste(grid, area, &stack).is_ok()
        {
            return Ok(());
        }
        // One cell that is refused must not leave the rest unwritten.
        let mut result = Ok(());
        for pos in area.cells().map(|cell| area.pos(cell)) {
            result = result.and(write_cell(grid, pos, stack(pos)));
        }
        result
    }
}

/// A grid would also reject more floors, but only after all the lower floors had been created.
pub(crate) const MAX_FLOORS: u16 = 4096;

/// Adds empty floors until there are this many.
pub(crate) fn add_floors(grid: &mut NavGrid, count: u16) -> Result<(), MapError> {
    while grid.floors().len() < usize::from(count) {
        grid.add_floor("", 1, 1)?;
    }
    Ok(())
}

/// Packs a cell's tiles into the grid's lowest layers, so that empty layers cost the grid nothing.
pub(crate) fn write_cell(
    grid: &mut NavGrid,
    pos: NavPos,
    symbols: impl Iterator<Item = char>,
) -> Result<(), MapError> {
    if !grid.contains(pos) {
        // A floor shrinks to its tiles when a chunk is removed, which may cut the empty edge off another.
        let symbols: Vec<_> = symbols.collect();
        if symbols.is_empty() {
            return Ok(());
        }
        return paste(grid, Area::of_cell(pos), |_| symbols.iter().copied());
    }
    let mut level = 0;
    for symbol in symbols {
        grid.set_tile(pos, level, Some(symbol))?;
        level += 1;
    }
    (level..grid.floors()[usize::from(pos.floor)].layers())
        .try_for_each(|level| grid.set_tile(pos, level, None))
}

fn paste<I: Iterator<Item = char>>(
    grid: &mut NavGrid,
    area: Area,
    stack: impl Fn(NavPos) -> I,
) -> Result<(), MapError> {
    let mut chunk = NavGrid::default();
    chunk.set_shape(grid.shape())?;
    chunk.add_floor("", area.size.x, area.size.y)?;
    for cell in area.cells() {
        for (level, symbol) in stack(area.pos(cell)).enumerate() {
            if chunk.tile(symbol).is_none()
                && let Some(tile) = grid.tile(symbol)
            {
                chunk.define_tile(symbol, tile.clone())?;
            }
            chunk.set_tile(
                NavPos::new(cell.x as i32, cell.y as i32),
                level,
                Some(symbol),
            )?;
        }
    }
    grid.insert_chunk(area.pos(UVec2::ZERO), &chunk)
}

/// Grows a floor to contain an area, by putting a tile on two opposite corners. A floor with no tiles would move
/// instead of growing.
fn grow(grid: &mut NavGrid, palette: &mut Palette, area: Area) -> Result<(), MapError> {
    let mut added = Vec::new();
    for corner in [area.pos(UVec2::ZERO), area.pos(area.size - 1)] {
        let is_placeholder = Area::of_floor(grid, area.floor) == Some(Area::of_cell(corner))
            && is_blank(grid, Area::of_cell(corner));
        if grid.contains(corner) && !is_placeholder {
            continue;
        }
        let symbol = palette.symbol_or_blocked(grid, &blocked(), drop);
        if let Err(error) = paste(grid, Area::of_cell(corner), |_| symbol.into_iter()) {
            added.into_iter().for_each(|cell| remove(grid, cell));
            return Err(error);
        }
        added.push(Area::of_cell(corner));
    }
    Ok(())
}

/// Whether an area has no tile, and nothing that the game has set.
fn is_blank(grid: &NavGrid, area: Area) -> bool {
    let Some(area) = Area::of_floor(grid, area.floor).and_then(|floor| floor.overlap(area)) else {
        return true;
    };
    let is_set = |pos| {
        grid.symbol_at(pos, 0).is_some()
            || grid.blocked_override(pos).is_some()
            || grid.weight_override(pos).is_some()
            || grid.key(pos).is_some()
    };
    let stops = grid.links().iter().flat_map(|link| link.stops()).copied();
    let named = grid.destinations().iter().map(|place| place.pos());
    let edges = grid.edges().flat_map(|(from, to, _)| [from, to]);
    let mut places = stops.chain(named).chain(edges);
    !area.cells().any(|cell| is_set(area.pos(cell))) && !places.any(|pos| area.cell(pos).is_some())
}

fn trim_floors(
    grid: &mut NavGrid,
    mut floors: Vec<u16>,
    kept: impl Iterator<Item = Area> + Clone,
) -> Vec<Area> {
    floors.sort_unstable();
    floors.dedup();
    (floors.into_iter())
        .flat_map(|floor| trim(grid, floor, kept.clone()))
        .collect()
}

/// Removes everything outside the bounding rectangle of the `kept` areas, such as the rest of a saved map. Returns the
/// removed areas.
fn trim(grid: &mut NavGrid, floor: u16, kept: impl Iterator<Item = Area>) -> Vec<Area> {
    let Some(all) = Area::of_floor(grid, floor) else {
        return Vec::new();
    };
    let kept = kept.filter_map(|area| area.overlap(all));
    let bounds = kept.map(|area| (area.corner, area.end()));
    let (min, max) =
        (bounds.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))).unwrap_or((all.end(), all.end()));
    let sides = all.without(Area::between(floor, min, max));
    sides.inspect(|&side| remove(grid, side)).collect()
}

fn remove(grid: &mut NavGrid, area: Area) {
    // This fails only if the grid was replaced and lacks the floor, which is fine.
    grid.remove_chunk(area.pos(UVec2::ZERO), area.size.x, area.size.y)
        .ok();
}
