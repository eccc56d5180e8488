//! A small colony game, with no pathfinding code. Every walk is one order or one component.
//!
//! | Module | Shows |
//! |---|---|
//! | [`colonists`] | `beside`, stopping before doors, speed by terrain |
//! | [`building`] | `reachable`, to test whether a wall would block a route before it is built |
//! | [`sites`] | `MovementRange` and `cells`, to build without walling anyone in |
//! | [`sheep`] | `wander`, and fleeing with `within` |
//! | [`raiders`] | breakable walls, short cuts |
//! | [`guard`] | waypoints, and getting in range and in sight |
//! | [`saving`] | Bevy's world serialization |

mod building;
mod colonists;
mod guard;
mod panels;
mod raiders;
mod saving;
mod sheep;
mod sites;

use std::time::Duration;

use bevy::prelude::*;
use bevy_tilepath::prelude::*;
use tilepath_examples::*;

const STORE: NavPos = NavPos::new(18, 10);
const QUARRY: NavPos = NavPos::new(33, 9);
/// The cell in front of the quarry. No wall may be built on it.
const YARD: NavPos = NavPos::new(32, 9);

/// What an entity is. Every entity with a `Kind` is saved, and the `Kind` selects its picture.
#[derive(Component, Reflect, Clone, Copy, Debug, PartialEq)]
#[reflect(Component)]
enum Kind {
    Map,
    Store,
    Quarry,
    Blueprint,
    Colonist,
    Guard,
    Sheep,
    Raider,
}

/// The state of the game. It is a component of the map's entity, so that it is saved with the entities.
#[derive(Component, Reflect)]
#[reflect(Component)]
struct Colony {
    barrels: u32,
    seconds_to_raid: f32,
    seed: u64,
}

impl Colony {
    fn next_seed(&mut self) -> u64 {
        self.seed += 1;
        self.seed
    }
}

/// The seconds until a character has finished what it is doing.
#[derive(Component, Reflect, Default)]
#[reflect(Component)]
struct Busy(f32);

pub(crate) fn main() -> AppExit {
    window_app("colony")
        .add_plugins((PathfindingPlugin::default(), PathGizmosPlugin))
        // On a slow machine, slow the game down instead of running more and more ticks in each frame.
        .insert_resource(Time::<Virtual>::from_max_delta(Duration::from_millis(100)))
        .add_plugins((building::plugin, panels::plugin))
        .init_resource::<guard::ShiftButton>()
        .add_observer(dress)
        .add_observer(colonists::open_door)
        .add_observer(raiders::start_breaking)
        .add_observer(guard::log_waypoint)
        .add_systems(Startup, setup)
        .add_systems(Update, (guard::take_clicks, sheep::turn_sprites))
        .add_systems(
            FixedPreUpdate,
            (
                pass_time,
                colonists::work,
                sheep::graze_or_flee,
                raiders::send_raids,
                raiders::raid,
                guard::defend,
                sites::warn_if_walled_in,
            )
                .chain(),
        )
        .run()
}

fn setup(
    mut commands: Commands,
    mut view: ResMut<View>,
    mut gizmos: ResMut<GizmoConfigStore>,
) -> Result {
    let colony = Colony {
        barrels: 12,
        seconds_to_raid: raiders::PEACE,
        seed: 0,
    };
    commands.spawn((Kind::Map, colony, NavMap::new(shipped_map("colony")?, TILE)));
    commands.spawn((Kind::Store, NavObstacle::default(), place(STORE)));
    let middle = place(QUARRY).translation + (TILE / 2.0).extend(0.0);
    commands.spawn((
        Kind::Quarry,
        NavObstacle::new(2, 2),
        Transform::from_translation(middle),
    ));
    building::plan_first_house(&mut commands);
    for index in 0..8 {
        commands.spawn((
            colonists::colonist(),
            place(NavPos::new(23 + index % 2, 7 + index / 2)),
        ));
    }
    for index in 0..7 {
        commands.spawn((
            sheep::sheep(index),
            place(NavPos::new(4 + index, 11 + index % 3)),
        ));
    }
    commands.spawn(guard::guard());
    view.narrow_zoom = Some(1.25);
    gizmos.config_mut::<PathGizmos>().1.paths = false;
    Ok(())
}

fn place(tile: NavPos) -> Transform {
    Transform::from_translation((Vec2::new(tile.x as f32, tile.y as f32) * TILE).extend(9.0))
}

/// The components that every character has.
fn walker(kind: Kind, speed: f32, options: SearchOptions) -> impl Bundle {
    (
        kind,
        Pathfinder::optimal().with_options(options),
        MovingBehaviour::new(speed, 40.0 * speed),
        TerrainSpeed::by_weight().with_kind("door", 1.0),
        NavFacing::new(if kind == Kind::Sheep { 2 } else { 4 }),
    )
}

fn pass_time(mut characters: Query<&mut Busy>, time: Res<Time>) {
    for mut busy in &mut characters {
        busy.0 = (busy.0 - time.delta_secs()).max(0.0);
    }
}

/// Pictures are not saved, so this observer adds them to both new and loaded entities.
fn dress(
    added: On<Add, Kind>,
    kinds: Query<&Kind>,
    art: Res<Art>,
    mut commands: Commands,
) -> Result {
    let mut entity = commands.entity(added.entity);
    match kinds.get(added.entity)? {
        Kind::Map => entity.insert(MapPicture::default()),
        Kind::Store => entity.insert(art.prop(Prop::Barrel)),
        Kind::Quarry => entity.insert(Sprite {
            custom_size: Some(2.0 * TILE),
            ..art.prop(Prop::Rock)
        }),
        Kind::Blueprint => &mut entity,
        Kind::Colonist => entity.insert(art.figure(Costume::Villager)),
        Kind::Guard => entity.insert(art.figure(Costume::Knight)),
        Kind::Sheep => entity.insert(art.prop(Prop::Sheep)),
        Kind::Raider => entity.insert(art.figure(Costume::Chaser)),
    };
    Ok(())
}
