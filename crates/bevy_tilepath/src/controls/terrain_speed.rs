//! Sets each character's speed factor from the cell that the character is in.

use bevy::ecs::world::DeferredWorld;
use bevy::prelude::*;
use tilepath::{NavGrid, NavPos};

use crate::compat::OnRemove;
use crate::components::{Body, Carry, CurrentTile, OnMap, Pathfinder, TerrainSpeed};
use crate::map::{MapChange, MapLookup, NavMap};

type Walker = (
    Ref<'static, TerrainSpeed>,
    Ref<'static, CurrentTile>,
    Ref<'static, Pathfinder>,
    &'static mut Body,
    Option<&'static OnMap>,
);

pub(crate) fn set_speed_factors(
    mut walkers: Query<Walker>,
    maps: Query<(Entity, &NavMap)>,
    carry: Res<Carry>,
) {
    if walkers.is_empty() {
        return;
    }
    let mut maps = MapLookup::new(maps);
    maps.compare(&carry);
    for (speed, tile, pathfinder, mut body, on_map) in &mut walkers {
        let Some(found) = maps.find(on_map) else {
            continue;
        };
        if found.change != MapChange::None
            || speed.is_changed()
            || tile.is_changed()
            || pathfinder.is_changed()
        {
            let factor = tile
                .get()
                .and_then(|tile| factor(&speed, found.map.grid(), tile, &pathfinder));
            set(&mut body, factor.unwrap_or(1.0));
        }
    }
}

fn factor(
    speed: &TerrainSpeed,
    grid: &NavGrid,
    tile: NavPos,
    pathfinder: &Pathfinder,
) -> Option<f32> {
    let of_kind = |kind| {
        speed
            .kinds
            .iter()
            .find(|(own, _)| own == kind)
            .map(|&(_, factor)| factor)
    };
    let weight = || {
        grid.weight_for(tile, &pathfinder.options)
            .filter(|_| speed.by_weight)
    };
    grid.kinds_at(tile)
        .find_map(of_kind)
        .or_else(|| Some(1.0 / weight()? as f32))
}

fn set(body: &mut Body, factor: f32) {
    if std::mem::replace(&mut body.speed_factor, factor) != factor {
        body.invalidate();
    }
}

pub(super) fn reset_speed_factor(removed: OnRemove<TerrainSpeed>, mut world: DeferredWorld) {
    if let Some(mut body) = world.get_mut::<Body>(removed.entity) {
        set(&mut body, 1.0);
    }
}
