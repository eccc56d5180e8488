//! Pays for the tiles that characters have entered in this tick, and reports them.

use bevy::ecs::query::QueryData;
use bevy::prelude::*;
use tilepath::{NavGrid, NavPos, SearchOptions};

use crate::components::{
    CrowdMember, MoveAllowance, OnMap, Path, Pathfinder, StopBefore, TileEvents, TileTrail,
};
use crate::events::{AnyEvent, EventBuffer, TileEntered};
use crate::map::{MapLookup, NavMap};

#[derive(QueryData)]
#[query_data(mutable)]
pub(super) struct Walker {
    entity: Entity,
    trail: &'static mut TileTrail,
    allowance: Option<&'static mut MoveAllowance>,
    stop: Option<&'static mut StopBefore>,
    path: Option<&'static Path>,
    pathfinder: &'static Pathfinder,
    on_map: Option<&'static OnMap>,
    is_occupant: Has<CrowdMember>,
    fires_events: Has<TileEvents>,
}

pub(super) fn read_trails(
    mut walkers: Query<Walker>,
    maps: Query<(Entity, &NavMap)>,
    mut events: ResMut<EventBuffer>,
) {
    if walkers.is_empty() {
        return;
    }
    let (maps, mut entered) = (MapLookup::new(maps), Vec::new());
    for mut walker in &mut walkers {
        let pays = walker
            .path
            .is_some_and(|path| pays(path, walker.is_occupant));
        for entry in walker.trail.entries.drain(..) {
            let (entity, from, tile) = (walker.entity, entry.from, entry.to);
            if let Some(allowance) = walker
                .allowance
                .as_mut()
                .filter(|_| pays && entry.is_on_path)
                && let Some(found) = maps.find(walker.on_map)
                && let Some(weight) =
                    weight(found.map.grid(), from, tile, &walker.pathfinder.options)
            {
                **allowance = allowance.after(weight).unwrap_or(allowance.emptied());
            }
            if let Some(stop) = walker.stop.as_mut().filter(|stop| stop.allowed.is_some()) {
                stop.allowed = None;
            }
            entered.extend(
                walker
                    .fires_events
                    .then_some(AnyEvent::TileEntered(TileEntered { entity, from, tile })),
            );
        }
    }
    // A tile is entered before anything happens in it.
    events.prepend(entered);
}

/// An occupant at rest makes way for others, and returns, for nothing.
pub(super) fn pays(path: &Path, is_occupant: bool) -> bool {
    !is_occupant || path.is_on_its_way()
}

/// Of a step or a link, if it is legal.
pub(super) fn weight(
    grid: &NavGrid,
    from: NavPos,
    to: NavPos,
    options: &SearchOptions,
) -> Option<f64> {
    grid.step_weight(from, to, options)
        .or_else(|| grid.link_weight(from, to, options))
}
