//! Haulers carry goods between four stores, through doors and corridors that are one tile wide.
//!
//! Nothing here makes them queue or step aside. Each hauler only has an `Occupant` and a `TargetPos`. A click sends them all to one
//! tile. A right click posts a guard who does not move, or removes the guard.

use std::ops::Range;

use bevy::prelude::*;
use bevy_tilepath::prelude::*;
use tilepath_examples::*;

use crate::drawing::{HOUSE, blank_picture, set_wall, spawn_map};
use crate::{Bound, Level, Occupants};

const PLAN: &str = "
    ##########################################
    #........#####..............#####........#
    #........#####..............#####........#
    #........#####..............#####........#
    #........................................#
    #........#####..............#####........#
    #........#####...##....##...#####........#
    #........#####...##....##...#####........#
    ####.#########..............##############
    ####.#########..............##############
    ####.#########..............##############
    ####.#########..............##############
    ####.#########..............##############
    #............#..............#............#
    #............#...##....##...#............#
    #............#...##....##...#............#
    #............#..............#............#
    #........................................#
    #............#..............#............#
    #............#..............#............#
    #............#..............#............#
    ##########################################";
/// The columns and the rows of each store.
const STORES: [(Range<i32>, Range<i32>); 4] = [
    (1..7, 14..21),
    (35..41, 14..21),
    (1..9, 1..8),
    (33..41, 1..8),
];
const HAULERS: usize = 40;

#[derive(Resource)]
pub struct Depot {
    /// The cell that the haulers have been called to. With `None`, they carry goods.
    pub meeting: Option<NavPos>,
    pub trips: u32,
    /// The pairs of haulers whose centres are less than 0.7 of a tile apart.
    pub overlaps: usize,
    rng: fastrand::Rng,
}

#[derive(Component)]
pub struct Guard;

pub fn plugin(app: &mut App) {
    app.add_systems(OnEnter(Level::Depot), setup).add_systems(
        Update,
        (call_meeting, post_guard, give_orders, count_overlaps)
            .chain()
            .run_if(in_state(Level::Depot)),
    );
}

fn setup(
    mut commands: Commands,
    mut images: ResMut<Assets<Image>>,
    mut view: ResMut<View>,
) -> Result {
    let mut grid = NavGrid::from_ascii(PLAN.trim())?;
    let size = UVec2::new(grid.floors()[0].width(), grid.floors()[0].height());
    let mut picture = blank_picture(size);
    for index in 0..size.element_product() {
        let cell = NavPos::new((index % size.x) as i32, (index / size.x) as i32);
        if !grid.is_walkable(cell) {
            set_wall(&mut grid, &mut picture, cell, Some(HOUSE))?;
        }
    }
    spawn_map(
        &mut commands,
        Level::Depot,
        grid,
        images.add(picture),
        &mut view,
    );

    let mut rng = fastrand::Rng::with_seed(5);
    for index in 0..HAULERS {
        let (store, place) = (index % STORES.len(), (index / STORES.len()) as i32);
        let (columns, rows) = &STORES[store];
        let tile = IVec2::new(columns.start + place % 5, rows.start + place / 5 * 2);
        let speed = TILE.x * (3.0 + 1.5 * rng.f32());
        commands.spawn((
            Bound(store),
            Transform::from_translation((tile.as_vec2() * TILE).extend(0.0)),
            MovingBehaviour::new(speed, 40.0 * speed),
            Pathfinder::optimal(),
            Occupant::default(),
            DespawnOnExit(Level::Depot),
        ));
    }
    commands.insert_resource(Occupants(true));
    commands.insert_resource(Depot {
        meeting: None,
        trips: 0,
        overlaps: 0,
        rng,
    });
    Ok(())
}

fn call_meeting(mut depot: ResMut<Depot>, map: Single<&NavMap>, cursor: Res<Cursor>) {
    let click = cursor.click(MouseButton::Left);
    if let Some(spot) = click.filter(|spot| map.grid().is_walkable(spot.tile)) {
        depot.meeting = Some(spot.tile);
    }
}

fn post_guard(
    mut commands: Commands,
    guards: Query<(Entity, &CurrentTile), With<Guard>>,
    map: Single<&NavMap>,
    cursor: Res<Cursor>,
) {
    let click = cursor.click(MouseButton::Right);
    let Some(Spot { tile, .. }) = click.filter(|spot| map.grid().is_walkable(spot.tile)) else {
        return;
    };
    if let Some((guard, _)) = guards.iter().find(|(_, own)| own.get() == Some(tile)) {
        commands.entity(guard).despawn();
    } else {
        commands.spawn((
            Guard,
            Transform::from_translation(map.tile_to_world(tile).extend(0.0)),
            Occupant::default().with_holds_ground(true),
            DespawnOnExit(Level::Depot),
        ));
    }
}

/// Sends every hauler to a new meeting point. With no meeting, sends each hauler that has arrived to another store.
fn give_orders(
    mut commands: Commands,
    mut haulers: Query<(Entity, &mut Bound, &PathStatus)>,
    mut depot: ResMut<Depot>,
    mut last_meeting: Local<Option<NavPos>>,
) {
    let is_news = std::mem::replace(&mut *last_meeting, depot.meeting) != depot.meeting;
    for (entity, mut bound, status) in &mut haulers {
        let has_arrived = status.state() == PathState::Arrived;
        let tile = match depot.meeting {
            Some(tile) if is_news => tile,
            None if is_news || has_arrived || status.state() == PathState::Idle => {
                if has_arrived && !is_news {
                    depot.trips += 1;
                    debug!("trip {}", depot.trips);
                }
                bound.0 = (bound.0 + depot.rng.usize(1..STORES.len())) % STORES.len();
                let (columns, rows) = STORES[bound.0].clone();
                NavPos::new(depot.rng.i32(columns), depot.rng.i32(rows))
            }
            _ => continue,
        };
        commands.entity(entity).insert(TargetPos::tile(tile));
    }
}

fn count_overlaps(haulers: Query<&Transform, With<Bound>>, mut depot: ResMut<Depot>) {
    let places: Vec<_> = haulers.iter().map(|at| at.translation.xy()).collect();
    let overlaps_of = |(index, place): (usize, &Vec2)| {
        let is_near = |other: &&Vec2| place.distance(**other) < 0.7 * TILE.x;
        places[..index].iter().filter(is_near).count()
    };
    let overlaps = places.iter().enumerate().map(overlaps_of).sum();
    if std::mem::replace(&mut depot.overlaps, overlaps) != overlaps {
        debug!("{overlaps} pairs overlap");
    }
}
