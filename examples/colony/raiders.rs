//! Raiders come from the west to steal a barrel each. They break a wall when that is cheaper than walking round it.

use bevy::ecs::query::QueryData;
use bevy::prelude::*;
use bevy_tilepath::prelude::*;

use super::building::{Blueprint, LAYER};
use super::{Busy, Colony, Kind, STORE, place, walker};

/// The seconds between raids.
pub const PEACE: f32 = 75.0;
const BREAKING_SECONDS: f32 = 1.5;

#[derive(Component, Reflect)]
#[reflect(Component)]
#[require(Busy)]
pub struct Raider {
    pub health: u32,
    pub has_barrel: bool,
}

pub fn send_raids(mut commands: Commands, mut colony: Single<&mut Colony>, time: Res<Time>) {
    colony.seconds_to_raid -= time.delta_secs();
    if colony.seconds_to_raid > 0.0 {
        return;
    }
    colony.seconds_to_raid = PEACE;
    info!("raiders come");
    let options = SearchOptions::optimal()
        .with_breakable_kind("wall", 12.0)
        .with_breakable_kind("door", 6.0);
    for y in 8..13 {
        commands.spawn((
            walker(Kind::Raider, 48.0, options.clone()),
            Raider {
                health: 3,
                has_barrel: false,
            },
            Occupant::default().with_priority(1),
            StopBefore::kinds(["wall", "door"]),
            TakeShortcuts,
            place(NavPos::new(0, y)),
            TargetPos::beside(STORE),
        ));
    }
}

pub fn start_breaking(stop: On<StoppedBefore>, mut raiders: Query<&mut Busy, With<Raider>>) {
    if let Ok(mut busy) = raiders.get_mut(stop.entity) {
        busy.0 = BREAKING_SECONDS;
    }
}

#[derive(QueryData)]
#[query_data(mutable)]
pub struct Intruder {
    entity: Entity,
    raider: &'static mut Raider,
    busy: &'static Busy,
    stop: &'static StopBefore,
    status: &'static PathStatus,
}

pub fn raid(
    mut commands: Commands,
    mut intruders: Query<Intruder>,
    world: Single<(&mut NavMap, &mut Colony)>,
) -> Result {
    let (mut map, mut colony) = world.into_inner();
    for mut intruder in &mut intruders {
        // When the wall is gone, `StopBefore` has no reason to stop the raider, so the raider continues.
        if let Some(tile) = intruder.stop.tile().filter(|_| intruder.busy.0 == 0.0)
            && let Some(symbol) = map.grid().symbol_at(tile, LAYER)
        {
            map.grid_mut().set_tile(tile, LAYER, None)?;
            commands.spawn(Blueprint { tile, symbol });
            info!("a raider broke {symbol} at {tile}");
        }
        if intruder.status.state() != PathState::Arrived {
            continue;
        }
        if std::mem::replace(&mut intruder.raider.has_barrel, true) {
            colony.barrels = colony.barrels.saturating_sub(1);
            commands.entity(intruder.entity).despawn();
            info!("a raider is gone, with a barrel");
        } else {
            commands
                .entity(intruder.entity)
                .insert(TargetPos::rect(NavPos::new(0, 0), 1, 20));
            info!("a raider takes a barrel");
        }
    }
    Ok(())
}
