//! The guard patrols between his posts, and shoots raiders when he has a line of sight.

use bevy::ecs::query::QueryData;
use bevy::prelude::*;
use bevy_tilepath::prelude::*;
use tilepath_examples::*;

use super::raiders::Raider;
use super::{Busy, Kind, place, walker};

const POSTS: [(i32, i32); 4] = [(24, 15), (12, 15), (12, 6), (24, 6)];
/// The range of an arrow, in tiles.
const RANGE: f32 = 5.0;
pub const RELOAD_SECONDS: f32 = 0.9;

#[derive(Component, Reflect)]
#[reflect(Component)]
#[require(Busy)]
pub struct Guard {
    pub posts: Vec<NavPos>,
    /// The number of raiders when he got his current order.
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

/// Whether the button on the screen that stands for the Shift key is on.
#[derive(Resource, Default)]
pub struct ShiftButton(pub bool);

/// A right click starts a new patrol. With Shift, it adds a post to the current patrol.
pub fn take_clicks(
    cursor: Res<Cursor>,
    keys: Res<ButtonInput<KeyCode>>,
    shift: Res<ShiftButton>,
    guard: Single<(&mut Guard, &mut TargetPos)>,
) {
    let Some(Spot { tile, .. }) = cursor.click(MouseButton::Right) else {
        return;
    };
    let (mut guard, mut target) = guard.into_inner();
    let adds = shift.0 || keys.any_pressed([KeyCode::ShiftLeft, KeyCode::ShiftRight]);
    if !adds {
        guard.posts.clear();
    }
    guard.posts.push(tile);
    info!("post {} of the guard is {tile}", guard.posts.len() - 1);
    match guard.foes {
        0 if adds && target.waypoint_index().is_some() => target.push(tile),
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
    status: &'static PathStatus,
}

pub fn defend(
    mut commands: Commands,
    mut defender: Single<Defender>,
    mut raiders: Query<(Entity, &mut Raider, &CurrentTile)>,
    map: Single<&NavMap>,
) {
    let foes_changed =
        std::mem::replace(&mut defender.guard.foes, raiders.count()) != raiders.count();
    // A builder may have ordered him off a building site. He then goes back to his patrol.
    let is_off_duty = raiders.is_empty()
        && defender.target.waypoint_index().is_none()
        && defender.status.state() == PathState::Arrived;
    if foes_changed || is_off_duty {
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
        raider.health = raider.health.saturating_sub(1);
        debug!("the guard shoots from {here} at {there}");
        if raider.health == 0 {
            commands.entity(entity).try_despawn();
            info!("a raider is gone, shot");
        }
    }
}
