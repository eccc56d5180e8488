//! Gives a map the shape, the floors and the placements of its tilemaps.

use bevy::ecs::entity::EntityIndexMap;
use bevy::prelude::*;
use tilepath::{MapError, NavGrid};

use super::layers::{LayerInfo, leave_out, reference_layer};
use crate::log_once::LogOnce;
use crate::map::NavMap;

/// A map's layers by their entities, by floor and from the bottom up.
pub(super) type LayersByEntity<'a> = EntityIndexMap<&'a LayerInfo<'a>>;

/// Returns the layers that the grid has room for.
pub(super) fn fit<'a>(
    map: &mut NavMap,
    layers: &'a [LayerInfo<'a>],
    log: &mut LogOnce,
) -> LayersByEntity<'a> {
    let mut kept = LayersByEntity::default();
    for stack in layers.chunk_by(|a, b| a.floor == b.floor) {
        let base = reference_layer(stack);
        if let Err(error) = make_room(map.grid_mut(), base) {
            for info in stack {
                leave_out(log, info.label(), &error);
            }
            continue;
        }
        map.set_placement(base.floor, base.placement);
        kept.extend(stack.iter().map(|info| (info.entity, info)));
    }
    kept
}

fn make_room(grid: &mut NavGrid, base: &LayerInfo) -> Result<(), MapError> {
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
