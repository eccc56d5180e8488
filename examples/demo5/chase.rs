//! The map, the player and the chaser.

use bevy::prelude::*;
use bevy_tilepath::prelude::*;
use tilepath_examples::{TILE, shipped_map};

pub const PLAYER_START: NavPos = NavPos::new(24, 14);
pub const PLAYER_SPEED: f32 = 84.0;
const CHASER_SPEED: f32 = 44.0;
/// The chaser starts at the first lair. After a catch, it restarts at the next lair that is not near the player.
const LAIRS: [NavPos; 4] = [
    NavPos::new(13, 11),
    NavPos::new(34, 7),
    NavPos::new(35, 17),
    NavPos::new(13, 20),
];
const GLOAT_SECONDS: f32 = 1.2;

#[derive(Component)]
pub struct Player;

#[derive(Component, Default)]
pub struct Chaser {
    /// A held chaser stands still but still searches, so that searches can be compared from one cell.
    pub held: bool,
    pub catches: usize,
    /// Runs from a catch until the chaser starts again.
    pub gloat: Option<Timer>,
}

pub fn plugin(app: &mut App) {
    app.add_systems(Startup, setup).add_systems(
        FixedUpdate,
        (catch, hold, set_pace, take_short_cuts)
            .chain()
            .before(PathfindingSystems::Maps),
    );
}

pub fn setup(mut commands: Commands) -> Result {
    let map = NavMap::new(shipped_map("village")?, TILE);
    let at = |tile| Transform::from_translation(map.tile_to_world(tile).extend(0.0));

    // With no target, the plugin moves an entity by its velocity and slides it along walls.
    let legs = MovingBehaviour::new(PLAYER_SPEED, 900.0).with_wall_margin(0.3);
    let player = commands.spawn((Player, at(PLAYER_START), legs)).id();

    // Following an entity searches again each time that the entity enters another cell.
    commands.spawn((
        Chaser::default(),
        at(LAIRS[0]),
        TargetPos::entity(player),
        Pathfinder::default().with_record_visited(true),
        MovingBehaviour::new(CHASER_SPEED, 600.0),
    ));
    commands.spawn(map);
    Ok(())
}

/// A finished search in words.
pub fn describe(search: &ComputedPath) -> String {
    format!(
        "{:?}, length {}, weight {:.2}, {} steps, {} ticks, {:.3} ms",
        search.outcome,
        search.length,
        search.total_weight,
        search.steps,
        search.ticks,
        search.compute_time.as_secs_f64() * 1000.0,
    )
}

/// Weights only choose the route. Whether a marsh slows a character is up to the game.
pub fn pace(grid: &NavGrid, tile: &CurrentTile) -> f32 {
    let weight = tile.get().and_then(|tile| grid.weight(tile));
    weight.unwrap_or(1.0).clamp(0.5, 9.0).sqrt().recip() as f32
}

fn set_pace(
    chaser: Single<(&CurrentTile, &mut MovingBehaviour), With<Chaser>>,
    map: Single<&NavMap>,
) {
    let (tile, mut moving) = chaser.into_inner();
    moving.max_speed = CHASER_SPEED * pace(map.grid(), tile);
}

/// `VelocityOnly` makes the game responsible for movement, and this game does not move the chaser.
/// `PathfindingPaused` would also stop the chaser's searches.
fn hold(mut commands: Commands, chaser: Single<(Entity, &Chaser, Has<VelocityOnly>)>) {
    let (entity, chaser, is_standing) = *chaser;
    let should_stand = chaser.held || chaser.gloat.is_some();
    if should_stand && !is_standing {
        commands.entity(entity).insert(VelocityOnly);
    } else if is_standing && !should_stand {
        commands.entity(entity).remove::<VelocityOnly>();
    }
}

fn catch(
    chaser: Single<(&mut Chaser, &mut Transform), Without<Player>>,
    player: Single<&Transform, With<Player>>,
    map: Single<&NavMap>,
    time: Res<Time>,
) {
    let (mut chaser, mut transform) = chaser.into_inner();
    let gap = |to: Vec2| player.translation.xy().distance(to) / TILE.x;
    let Some(gloat) = &mut chaser.gloat else {
        if gap(transform.translation.xy()) < 0.75 && !chaser.held {
            info!("the chaser caught the player");
            chaser.catches += 1;
            chaser.gloat = Some(Timer::from_seconds(GLOAT_SECONDS, TimerMode::Once));
        }
        return;
    };
    if gloat.tick(time.delta()).is_finished() {
        let lairs = (0..LAIRS.len()).map(|turn| LAIRS[(chaser.catches + turn) % LAIRS.len()]);
        let mut open = lairs
            .filter(|&lair| map.grid().is_walkable(lair))
            .map(|lair| map.tile_to_world(lair));
        if let Some(lair) = open.find(|&lair| gap(lair) > 6.0) {
            transform.translation = lair.extend(0.0);
            chaser.gloat = None;
        }
    }
}

/// The plugin repairs a path that an edit breaks, but keeps a path that is still walkable and is not the cheapest.
/// This demo searches again as soon as an edit opens a gap or changes a cell of the path.
fn take_short_cuts(
    mut path: Single<&mut Path, With<Chaser>>,
    map: Single<&NavMap>,
    mut seen: Local<Option<Revision>>,
) {
    let grid = map.grid();
    let Some(before) = seen.replace(grid.revision()) else {
        return;
    };
    let mut changed = grid.changed_since(before).into_iter().flatten();
    let is_underfoot = |tile| grid.is_walkable(tile) && path.remaining().contains(&tile);
    if grid.opened_since(before) || changed.any(is_underfoot) {
        path.replan();
    }
}
