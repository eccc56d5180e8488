//! The guard walks his round, and shoots raiders from wherever he has a clear line.

use bevy::ecs::query::QueryData;
use bevy::prelude::*;
use bevy_tilepath::prelude::*;
use tilepath_examples::*;

use super::raiders::Raider;
use super::{Busy, Kind, place, walker};

const POSTS: [(i32, i32); 4] = [(24, 15), (12, 15), (12, 6), (24, 6)];
const RANGE: f32 = 5.0;
pub const RELOAD_SECONDS: f32 = 0.9;

#[derive(Component, Reflect)]
#[reflect(Component)]
#[require(Busy)]
pub struct Guard {
    pub posts: Vec<NavPos>,
    /// How many raiders his order is for.
    foes: usize,
    /// Where his last arrow hit.
    pub shot: Vec2,
}

impl Guard {
    fn round(&self) -> TargetPos {
        TargetPos::through(self.posts.iter().copied()).looping()
    }
}

pub fn guard() -> impl Bundle {
    let guard = Guard {
        posts: POSTS.map(|(x, y)| NavPos::new(x, y)).to_vec(),
        foes: 0,
        shot: Vec2::ZERO,
    };
    let body = walker(
        Kind::Guard,
        55.0,
        SearchOptions::optimal().with_nearest(true),
    );
    (
        body,
        place(guard.posts[3]),
        guard.round(),
        guard,
        Occupant::default().with_priority(2),
    )
}

/// A right click starts a new round, and with Shift adds a post to it.
pub fn take_clicks(
    cursor: Res<Cursor>,
    keys: Res<ButtonInput<KeyCode>>,
    guard: Single<(&mut Guard, &mut TargetPos)>,
) {
    let Some(Spot { tile, .. }) = cursor.click(MouseButton::Right) else {
        return;
    };
    let (mut guard, mut target) = guard.into_inner();
    let adds = keys.any_pressed([KeyCode::ShiftLeft, KeyCode::ShiftRight]);
    if !adds {
        guard.posts.clear();
    }
    guard.posts.push(tile);
    match guard.foes {
        0 if adds => target.push(tile),
        0 => *target = guard.round(),
        _ => {}
    }
}

pub fn log_waypoint(reached: On<WaypointReached>) {
    debug!("the guard is at post {}, {}", reached.index, reached.tile);
}

#[derive(QueryData)]
#[query_data(mutable)]
pub struct Defender {
    guard: &'static mut Guard,
    busy: &'static mut Busy,
    target: &'static mut TargetPos,
    facing: &'static mut NavFacing,
    tile: &'static CurrentTile,
}

pub fn defend(
    mut commands: Commands,
    mut defender: Single<Defender>,
    mut raiders: Query<(Entity, &mut Raider, &CurrentTile)>,
    map: Single<&NavMap>,
) {
    if std::mem::replace(&mut defender.guard.foes, raiders.count()) != raiders.count() {
        let any = TargetPos::any_of(raiders.iter().map(|(raider, ..)| TargetPos::entity(raider)));
        *defender.target = match raiders.is_empty() {
            true => defender.guard.round(),
            false => TargetPos::within(any, 2.0..=RANGE).in_sight(),
        };
    }
    let Some(here) = defender.tile.get().filter(|_| defender.busy.0 == 0.0) else {
        return;
    };
    let offset = |there| map.tile_to_world(there) - map.tile_to_world(here);
    let has_shot = |there: &NavPos| {
        offset(*there).length() <= RANGE * TILE.x && map.grid().can_see(here, *there)
    };
    let mut foes = raiders.iter_mut();
    if let Some((entity, mut raider, there)) =
        foes.find_map(|(entity, raider, tile)| Some((entity, raider, tile.get().filter(has_shot)?)))
    {
        defender.facing.look(offset(there));
        (defender.guard.shot, defender.busy.0) = (map.tile_to_world(there), RELOAD_SECONDS);
        raider.health -= 1;
        debug!("the guard shoots from {here} at {there}");
        if raider.health == 0 {
            commands.entity(entity).try_despawn();
            info!("a raider is gone, shot");
        }
    }
}
