//! Walking by the keyboard, or to a click. The plugin keeps the player to the map's rules.

use bevy::prelude::*;
use bevy_egui::EguiContexts;
use bevy_tilepath::prelude::*;

use tilepath_examples::{Cursor, Editor};

use super::chase::{Chaser, PLAYER_SPEED, Player, pace};

const KEYS: [([KeyCode; 2], Vec2); 4] = [
    ([KeyCode::KeyW, KeyCode::ArrowUp], Vec2::Y),
    ([KeyCode::KeyA, KeyCode::ArrowLeft], Vec2::NEG_X),
    ([KeyCode::KeyS, KeyCode::ArrowDown], Vec2::NEG_Y),
    ([KeyCode::KeyD, KeyCode::ArrowRight], Vec2::X),
];
/// These make a shortcut of a key: Ctrl+S saves, and must not walk.
const MODIFIERS: [KeyCode; 4] = [
    KeyCode::ControlLeft,
    KeyCode::ControlRight,
    KeyCode::SuperLeft,
    KeyCode::SuperRight,
];

pub fn plugin(app: &mut App) {
    app.add_systems(FixedUpdate, walk.before(PathfindingSystems::Move))
        .add_systems(FixedUpdate, log_tile.after(PathfindingSystems::Move))
        .add_systems(Update, (keep_on_open_ground, walk_to_click))
        .add_observer(end_walk);
}

fn walk_to_click(
    mut commands: Commands,
    player: Single<Entity, With<Player>>,
    cursor: Res<Cursor>,
    editor: Res<Editor>,
) {
    if let Some(click) = cursor
        .click(MouseButton::Left)
        .filter(|_| !editor.is_open())
    {
        let pathfinder =
            Pathfinder::optimal().with_options(SearchOptions::optimal().with_nearest(true));
        commands
            .entity(*player)
            .insert((TargetPos::tile(click.tile), pathfinder));
    }
}

fn end_walk(arrived: On<Arrived>, players: Query<(), With<Player>>, mut commands: Commands) {
    if players.contains(arrived.entity) {
        info!("player arrived at {}", arrived.tile);
        commands.entity(arrived.entity).remove::<TargetPos>();
    }
}

fn walk(
    mut commands: Commands,
    player: Single<(Entity, &mut MovingBehaviour, &CurrentTile, Has<TargetPos>), With<Player>>,
    map: Single<&NavMap>,
    keys: Res<ButtonInput<KeyCode>>,
    mut egui: EguiContexts,
    time: Res<Time>,
) {
    let (entity, mut moving, tile, has_order) = player.into_inner();
    let is_typing =
        keys.any_pressed(MODIFIERS) || egui.ctx_mut().is_ok_and(|egui| egui.text_edit_focused());
    let held = KEYS
        .iter()
        .filter(|(pair, _)| !is_typing && keys.any_pressed(*pair));
    let heading = held.map(|(_, way)| way).sum::<Vec2>().normalize_or_zero();
    if has_order {
        if heading != Vec2::ZERO {
            commands.entity(entity).remove::<TargetPos>();
        }
        return;
    }
    let wanted = heading * PLAYER_SPEED * pace(map.grid(), tile);
    moving.velocity = moving
        .velocity
        .move_towards(wanted, moving.max_force * time.delta_secs());
}

fn log_tile(tile: Single<&CurrentTile, (With<Player>, Changed<CurrentTile>)>) {
    if let Some(tile) = tile.get() {
        info!("player entered {tile}");
    }
}

/// A loaded map may have a lake where the player stands, or be too small to contain the player or the chaser.
fn keep_on_open_ground(
    mut characters: Query<(&mut Transform, Has<Chaser>), Or<(With<Player>, With<Chaser>)>>,
    map: Single<&NavMap, Changed<NavMap>>,
) {
    let grid = map.grid();
    let Some(floor) = grid.floors().first() else {
        return;
    };
    for (mut transform, is_chaser) in &mut characters {
        let at = transform.translation.xy();
        // The chaser has an order, so the plugin walks it out of a wall.
        let tile = map.world_to_tile(at, 0).filter(|&tile| grid.contains(tile));
        if tile.is_some_and(|tile| is_chaser || grid.is_walkable(tile)) {
            continue;
        }
        let cells = floor
            .rows()
            .flat_map(|y| floor.columns().map(move |x| NavPos::new(x, y)));
        let open = cells
            .filter(|&tile| grid.is_walkable(tile))
            .map(|tile| map.tile_to_world(tile));
        if let Some(nearest) = open.min_by(|a, b| a.distance(at).total_cmp(&b.distance(at))) {
            transform.translation = nearest.extend(0.0);
        }
    }
}
