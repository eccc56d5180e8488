//! Gives a map the shape, the floors and the placements of its tilemaps.

use bevy::prelude::*;
use tilepath::{GridShape, MapError, NavGrid};

use super::stacks::FloorPlan;
use crate::map::NavMap;
use crate::sources::writer::{Area, add_floors};

/// Fits a map's floor to a plan. A joined floor only gets its placement here, and grows later, one stack at a time.
pub(super) fn fit(map: &mut NavMap, plan: &FloorPlan, shape: GridShape) -> Result<(), MapError> {
    let grid = map.grid_mut();
    grid.set_shape(shape)?;
    if plan.is_joined {
        add_floors(grid, plan.floor + 1)?;
        map.changes.note_streamed(plan.floor);
    } else {
        resize(grid, plan.stacks[0].area)?;
    }
    map.set_placement(plan.floor, plan.placement);
    Ok(())
}

fn resize(grid: &mut NavGrid, Area { floor, size, .. }: Area) -> Result<(), MapError> {
    let UVec2 { x, y } = size;
    add_floors(grid, floor)?;
    let Some(old) = Area::of_floor(grid, floor).map(|old| old.size) else {
        return grid.add_floor("", x, y).map(drop);
    };
    if old == size {
        return Ok(());
    }
    match grid.resize_floor(floor, x, y) {
        // Cropping would lose an override, a name or a stop, so the floor keeps those cells, empty.
        Err(MapError::OutOfBounds { .. }) if old.cmpge(size).all() => Ok(()),
        Err(MapError::OutOfBounds { .. }) => grid.resize_floor(floor, x.max(old.x), y.max(old.y)),
        result => result,
    }
}
