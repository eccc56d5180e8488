//! A busy game under the real `bevy_ggrs`, which rolls back on every frame and compares checksums.

use std::collections::BTreeMap;
use std::time::Duration;

use bevy::ecs::schedule::SingleThreadedExecutor;
use bevy::prelude::*;
use bevy::time::{TimePlugin, TimeUpdateStrategy};
use bevy_ggrs::prelude::*;
use bevy_ggrs::{LocalInputs, RollbackFrameCount};
use bevy_tilepath::prelude::*;
use fastrand::Rng;

type Config = GgrsConfig<u8>;

const SIDE: i32 = 32;
const CHARACTERS: u32 = 100;
const TICKS: usize = 2000;

/// The checksum of each tick as it was last played, and how many ticks have been played and orders finished.
#[derive(Resource, Default)]
struct Log {
    checksums: BTreeMap<i32, u64>,
    ticks: usize,
    arrivals: usize,
}

fn any_tile(rng: &mut Rng) -> NavPos {
    NavPos::new(rng.i32(0..SIDE), rng.i32(0..SIDE))
}

fn spawn_character(commands: &mut Commands, map: &NavMap, rng: &mut Rng) {
    let tile = std::iter::repeat_with(|| any_tile(rng))
        .find(|&tile| map.grid().is_walkable(tile))
        .unwrap();
    let pathfinder = if rng.bool() {
        Pathfinder::optimal()
    } else {
        default()
    };
    let mut character = commands.spawn((
        Transform::from_translation(map.tile_to_world(tile).extend(0.0)),
        MovingBehaviour::new(rng.u8(50..120).into(), 2000.0),
        pathfinder.with_flow_field(rng.u8(..4) == 0),
        NavFacing::new(8),
        TargetPos::tile(any_tile(rng)),
    ));
    match rng.u8(..12) {
        0 => character.insert(NavObstacle::default()),
        1..4 => character.insert(TerrainSpeed::by_weight()),
        4..8 => character.insert(Occupant::default()),
        _ => character.insert(Avoidance::new(5.5)),
    };
}

/// The input of a tick follows from its number.
fn give_input(
    frame: Res<RollbackFrameCount>,
    mut map: Single<&mut NavMap>,
    characters: Query<(&NavId, Entity), With<MovingBehaviour>>,
    mut commands: Commands,
) {
    let rng = &mut Rng::with_seed(frame.0 as u64);
    let all: Vec<_> = characters
        .iter()
        .sort::<&NavId>()
        .map(|(_, entity)| entity)
        .collect();
    if all.is_empty() {
        return (0..CHARACTERS).for_each(|_| spawn_character(&mut commands, &map, rng));
    }
    let [who, other] = [(); 2].map(|()| all[rng.usize(..all.len())]);
    let [here, there] = [(); 2].map(|()| TargetPos::tile(any_tile(rng)));
    match rng.u8(..50) {
        0..12 => _ = commands.entity(who).insert(here),
        12 => {
            _ = commands
                .entity(who)
                .insert(TargetPos::through([here, there]).looping())
        }
        13 if who != other => {
            _ = commands
                .entity(who)
                .insert(TargetPos::beside(TargetPos::entity(other)))
        }
        14 => _ = commands.entity(who).remove::<TargetPos>(),
        15 if rng.bool() => commands.queue(GroupOrder::new(rng.choose_multiple(all, 6), here)),
        16 | 17 => {
            commands.entity(who).despawn();
            spawn_character(&mut commands, &map, rng);
        }
        18..21 => map
            .grid_mut()
            .set_blocked(any_tile(rng), rng.bool())
            .unwrap(),
        _ => {}
    }
}

fn log_tick(world: &mut World) {
    let (frame, checksum) = (
        world.resource::<RollbackFrameCount>().0,
        Lockstep::checksum(world),
    );
    let mut log = world.resource_mut::<Log>();
    log.checksums.insert(frame, checksum);
    log.ticks += 1;
}

fn play(check_distance: usize) -> Log {
    let session = SessionBuilder::<Config>::new()
        .with_num_players(1)
        .unwrap()
        .with_check_distance(check_distance);
    let mut app = App::new();
    app.add_plugins((
        TimePlugin,
        GgrsPlugin::<Config>::default(),
        PathfindingPlugin::new(GgrsSchedule),
        PathfindingRollbackPlugin,
    ))
    .insert_resource(TimeUpdateStrategy::ManualDuration(
        Duration::from_secs(1) / 60,
    ))
    .insert_resource(Session::SyncTest(session.start_synctest_session().unwrap()))
    .insert_resource(SearchBudget::new(1000))
    .init_resource::<Log>()
    .add_systems(ReadInputs, |mut commands: Commands| {
        commands.insert_resource(LocalInputs::<Config>([(0, 0)].into()))
    })
    .add_systems(
        GgrsSchedule,
        (
            give_input.before(PathfindingSystems::Maps),
            log_tick.after(PathfindingSystems::Move),
        ),
    )
    .add_observer(|_: On<Arrived>, mut log: ResMut<Log>| log.arrivals += 1)
    .add_observer(|mismatch: On<SyncTestMismatch>| -> () {
        panic!("these ticks differed: {:?}", mismatch.mismatched_frames)
    });
    for (_, schedule) in app.world_mut().resource_mut::<Schedules>().iter_mut() {
        schedule.set_executor(SingleThreadedExecutor::new());
    }
    let rng = &mut Rng::with_seed(7);
    let mut row = || {
        (0..SIDE)
            .filter_map(|_| rng.choice(*b"#3........."))
            .map(char::from)
            .collect::<String>()
    };
    let rows: Vec<_> = (0..SIDE).map(|_| row()).collect();
    app.world_mut().spawn(NavMap::new(
        NavGrid::from_ascii(&rows.join("\n")).unwrap(),
        Vec2::splat(16.0),
    ));
    (0..=TICKS).for_each(|_| app.update());
    app.world_mut().remove_resource().unwrap()
}

#[test]
fn a_sync_test_of_a_hundred_mixed_characters_is_the_same_game_as_one_with_no_rollback() {
    let (straight, rolled_back) = (play(0), play(7));
    assert_eq!((straight.ticks, straight.checksums.len()), (TICKS, TICKS));
    assert!(
        rolled_back.ticks > 7 * TICKS && straight.arrivals > 200,
        "{} arrived",
        straight.arrivals
    );
    let differs = |frame: &&i32| straight.checksums.get(frame) != rolled_back.checksums.get(frame);
    assert_eq!(straight.checksums.keys().find(differs), None);
}
