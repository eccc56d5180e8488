//! A busy lockstep game with no window. CI compares its checksum in a browser with that on a desktop.

use std::time::Duration;

use bevy::prelude::*;
use bevy_tilepath::prelude::*;
use fastrand::Rng;

const SIDE: i32 = 40;
const CHARACTERS: u32 = 80;
const TICKS: u32 = 900;

/// Plays the game on squares and on hexagons, and returns a checksum of every tick.
pub fn scripted_checksum() -> Result<u64> {
    Ok(play(GridShape::Square)?.rotate_left(1) ^ play(GridShape::HexOddRows)?)
}

fn any_tile(rng: &mut Rng) -> NavPos {
    NavPos::new(rng.i32(0..SIDE), rng.i32(0..SIDE))
}

fn play(shape: GridShape) -> Result<u64> {
    // A random `usize` would differ between a browser and a desktop.
    let rng = &mut Rng::with_seed(5);
    let mut grid = NavGrid::new(SIDE as u32, SIDE as u32)?;
    grid.set_shape(shape)?;
    for _ in 0..SIDE * 3 {
        grid.set_blocked(any_tile(rng), true)?;
        grid.set_weight(any_tile(rng), 2.3)?;
    }
    let mut time = Time::<()>::default();
    time.advance_by(Duration::from_secs(1) / 60);
    let mut app = App::new();
    app.add_plugins(PathfindingPlugin::default())
        .insert_resource(time)
        .insert_resource(Lockstep::default());
    let (world, map) = (app.world_mut(), NavMap::new(grid, Vec2::splat(16.0)));
    let characters: Vec<_> = (0..CHARACTERS)
        .map(|_| spawn_character(world, &map, rng))
        .collect();
    let map = world.spawn(map).id();

    let mut checksum = 0_u64;
    for _ in 0..TICKS {
        let [first, other] = [(); 2].map(|()| rng.u32(..CHARACTERS) as usize);
        let (who, tile) = (characters[first], any_tile(rng));
        match rng.u32(..12) {
            0..3 => _ = world.entity_mut(who).insert(TargetPos::tile(tile)),
            3 if first > other => {
                _ = world.entity_mut(who).insert(TargetPos::within(
                    TargetPos::entity(characters[other]),
                    2.0..=4.0,
                ))
            }
            4 => {
                _ = world
                    .entity_mut(who)
                    .insert(TargetPos::wander(6.0, rng.u64(..)))
            }
            5 if first < 10 => GroupOrder::new(characters[first..first + 8].iter().copied(), tile)
                .with_formation(Formation::Line)
                .apply(world),
            6 => world
                .get_mut::<NavMap>(map)
                .ok_or("the map is gone")?
                .grid_mut()
                .set_blocked(tile, rng.bool())?,
            _ => {}
        }
        world.run_schedule(FixedUpdate);
        let facings: usize = world
            .query::<&NavFacing>()
            .iter(world)
            .map(NavFacing::index)
            .sum();
        checksum = checksum.rotate_left(7) ^ Lockstep::checksum(world) ^ facings as u64;
    }
    Ok(checksum)
}

fn spawn_character(world: &mut World, map: &NavMap, rng: &mut Rng) -> Entity {
    let options = if rng.bool() {
        SearchOptions::optimal()
    } else {
        default()
    };
    let mut character = world.spawn((
        Transform::from_translation(map.tile_to_world(any_tile(rng)).extend(0.0)),
        MovingBehaviour::new(rng.u32(50..120) as f32, 1500.0),
        Pathfinder::default()
            .with_options(options.with_smoothing(rng.bool()))
            .with_flow_field(rng.u32(..4) == 0),
        (
            NavFacing::new(6),
            TerrainSpeed::by_weight(),
            TargetPos::tile(any_tile(rng)),
        ),
    ));
    match rng.u32(..5) {
        0 | 1 => character.insert(Occupant::default()).id(),
        2 | 3 => character.insert(Avoidance::new(5.5)).id(),
        _ => character.id(),
    }
}
