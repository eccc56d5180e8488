//! Your turn: choosing a unit, previewing its move, and giving it orders.

use bevy::prelude::*;
use bevy_tilepath::prelude::*;
use tilepath_examples::*;

use super::{Place, Raider, Unit, can_strike, footprint};

#[derive(Component)]
pub struct Selected;

/// The selected unit's route to the cursor, if that is within its range.
#[derive(Resource, Default, PartialEq)]
pub struct Plan(pub Option<Route>);

/// The cheapest move that puts some part of a unit on a tile. The range stores its routes, so this needs no search.
fn route_to(
    tile: NavPos,
    range: &NavRange,
    options: &SearchOptions,
    map: &NavMap,
) -> Option<Route> {
    let range = range.get()?;
    let (corner, _) = range
        .cells()
        .find(|&(corner, _)| footprint(corner, options).any(|own| own == tile))?;
    range
        .route_to(map.grid(), corner)
        .filter(|route| route.tiles().len() > 1)
}

pub fn plan_route(
    unit: Option<Single<(&Unit, &NavRange, &Pathfinder), (With<Selected>, Without<TargetPos>)>>,
    map: Single<&NavMap>,
    cursor: Res<Cursor>,
    mut plan: ResMut<Plan>,
) {
    let route = (unit.filter(|unit| !unit.0.has_moved).zip(cursor.tile))
        .and_then(|(unit, tile)| route_to(tile, unit.1, &unit.2.options, &map));
    if plan.set_if_neq(Plan(route))
        && let Some(route) = &plan.0
        && let Some(end) = route.tiles().last()
    {
        debug!("the route to {end} costs {}", route.total_weight());
    }
}

pub fn take_click(
    mut commands: Commands,
    mut selected: Option<Single<(Entity, &mut Unit, &NavRange, Place), With<Selected>>>,
    mut others: Query<(Entity, &mut Unit, Place, Has<Raider>), Without<Selected>>,
    moving: Query<(), With<TargetPos>>,
    map: Single<&NavMap>,
    cursor: Res<Cursor>,
    mut previewed: Local<Option<(Entity, NavPos)>>,
) {
    let Some(click) = cursor
        .click(MouseButton::Left)
        .filter(|_| moving.is_empty())
    else {
        return;
    };
    let is_clicked = |(tile, pathfinder): Place| {
        tile.get().is_some_and(|corner| {
            footprint(corner, &pathfinder.options).any(|own| own == click.tile)
        })
    };
    let last_preview = previewed.take();
    let clicked = others.iter_mut().find(|other| is_clicked(other.2));
    match (selected.as_deref_mut(), clicked) {
        (old, Some((ally, _, _, false))) => {
            if let Some(&mut (old, ..)) = old {
                commands.entity(old).remove::<Selected>();
            }
            commands.entity(ally).insert(Selected);
        }
        (Some((_, unit, _, place)), Some((raider, mut victim, theirs, true)))
            if !unit.has_struck && can_strike(&map, *place, theirs) =>
        {
            (unit.has_moved, unit.has_struck) = (true, true);
            victim.take_blow(raider, &mut commands);
        }
        (Some((entity, unit, range, place)), None)
            if !unit.has_moved
                && let Some(route) = route_to(click.tile, range, &place.1.options, &map) =>
        {
            // A finger cannot hover, so the first tap shows the route and the second tap walks it.
            if cursor.is_touch() && last_preview != Some((*entity, click.tile)) {
                *previewed = Some((*entity, click.tile));
                info!("tap {} again to move", click.tile);
            } else {
                commands
                    .entity(*entity)
                    .insert(TargetPos::along(route.tiles()));
            }
        }
        _ => info!("no move to {}", click.tile),
    }
}

pub fn log_range(
    unit: Single<(&Unit, &NavRange), (With<Selected>, Without<TargetPos>)>,
    mut last: Local<String>,
) {
    let Some(range) = unit.1.get() else { return };
    let tiles = range
        .cells()
        .map(|(tile, _)| format!(" {},{}", tile.x, tile.y));
    let line = format!("{} can reach{}", unit.0.name, tiles.collect::<String>());
    if line != *last {
        debug!("{line}");
        *last = line;
    }
}
