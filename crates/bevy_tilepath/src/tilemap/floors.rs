//! Gives a map the shape, the floors and the placements of its tilemaps.

use bevy::ecs::entity::EntityIndexMap;
use bevy::prelude::*;
use tilepath::{MapError, NavGrid};

use super::survey::{self, Faults, Sheet};
use crate::NavMap;

/// A map's layers by their entities, in the order of the survey.
pub(super) type Sheets<'a> = EntityIndexMap<&'a Sheet<'a>>;

/// Returns the layers that the grid has room for.
pub(super) fn fit<'a>(
    map: &mut NavMap,
    sheets: &'a [Sheet<'a>],
    faults: &mut Faults,
) -> Sheets<'a> {
    let mut kept = Sheets::default();
    for stack in sheets.chunk_by(|a, b| a.floor == b.floor) {
        let base = survey::ground(stack);
        if let Err(error) = make_room(map.grid_mut(), base) {
            for sheet in stack {
                faults.leave_out(sheet.label(), &error);
            }
            continue;
        }
        map.set_placement(base.floor, base.placement);
        kept.extend(stack.iter().map(|sheet| (sheet.entity, sheet)));
    }
    kept
}

fn make_room(grid: &mut NavGrid, base: &Sheet) -> Result<(), MapError> {
    grid.set_shape(base.shape)?;
    let UVec2 { x, y } = base.size;
    while grid.floors().len() < usize::from(base.floor) {
        grid.add_floor("", 1, 1)?;
    }
    let Some(floor) = grid.floors().get(usize::from(base.floor)) else {
        return grid.add_floor("", x, y).map(drop);
    };
    let old = UVec2::new(floor.width(), floor.height());
    if old == base.size {
        return Ok(());
    }
    match grid.resize_floor(base.floor, x, y) {
        // Cropping would lose an override, a name or a stop, so the floor keeps those cells, empty.
        Err(MapError::OutOfBounds { .. }) if old.cmpge(base.size).all() => Ok(()),
        Err(MapError::OutOfBounds { .. }) => {
            grid.resize_floor(base.floor, x.max(old.x), y.max(old.y))
        }
        result => result,
    }
}
