//! Smooth motion at eight ticks a second, by `bevy_transform_interpolation`.
//!
//! The hero is eased between ticks, and its pale twin is not. At the stairs both jump: nobody slides across
//! the map to the far end. Click to walk.
//!
//! `cargo run --features integrations --example interpolation`

use bevy::prelude::*;
use bevy_egui::{EguiContexts, EguiPrimaryContextPass};
use bevy_tilepath::prelude::*;
use bevy_transform_interpolation::TranslationEasingState;
use bevy_transform_interpolation::prelude::*;
use tilepath_examples::{Art, Costume, MapPicture, TILE, View, click_to_walk, ui, window_app};

const TOWER: &str = r#"(
    version: 1,
    tiles: {
        '.': (name: "boards", texture: 87),
        ',': (name: "carpet", texture: 89),
        'x': (name: "wall", collision: Block, texture: 77),
        'S': (name: "stairs", role: Stairs, texture: 103),
    },
    floors: [
        (layers: [["xxxxxxxxxxxxxxx",
                   "x.......x....Sx",
                   "x.......x.....x",
                   "x...x...x.....x",
                   "x...x.........x",
                   "x...x.........x",
                   "xxxxxxxxxxxxxxx"]]),
        (layers: [["xxxxxxxxxxxxxxx",
                   "xS,,,,x,,,,,,,x",
                   "x,,,,,x,,,,,,,x",
                   "x,,,,,x,,,x,,,x",
                   "x,,,,,,,,,x,,,x",
                   "x,,,,,,,,,x,,,x",
                   "xxxxxxxxxxxxxxx"]]),
    ],
    links: [(name: "Stairs", kind: Stairs, stops: [(13, 5, 0), (1, 5, 1)])],
)"#;
const ENDS: [NavPos; 2] = [NavPos::new(1, 1), NavPos::new(13, 1).on_floor(1)];

fn main() -> AppExit {
    window_app("Interpolation")
        .add_plugins((
            PathfindingPlugin::default(),
            PathGizmosPlugin,
            click_to_walk,
        ))
        .add_plugins(TransformInterpolationPlugin::default())
        .insert_resource(Time::<Fixed>::from_hz(8.0))
        .add_observer(skip_easing)
        .add_observer(turn_back)
        .add_systems(Startup, setup)
        .add_systems(Update, (show_floor, log_drawing))
        .add_systems(EguiPrimaryContextPass, show_bar)
        .run()
}

/// This is the only integration code. Taking a link is a jump, so this tick's easing must start at the end of the jump.
fn skip_easing(taken: On<LinkTaken>, mut eased: Query<(&Transform, &mut TranslationEasingState)>) {
    if let Ok((transform, mut easing)) = eased.get_mut(taken.entity) {
        easing.start = Some(transform.translation);
    }
}

fn setup(mut commands: Commands, art: Res<Art>) -> Result {
    let map = NavMap::new(NavGrid::from_ron(TOWER)?, TILE);
    let start = map.tile_to_world(ENDS[0]);
    let walker = |z, alpha| {
        // The `Figure` is left out, because it would also ease the sprite.
        let (mut sprite, anchor, _) = art.figure(Costume::Hero);
        sprite.color.set_alpha(alpha);
        let legs = MovingBehaviour::new(64.0, 2000.0);
        (
            sprite,
            anchor,
            legs,
            Transform::from_translation(start.extend(z)),
            TargetPos::tile(ENDS[1]),
        )
    };
    commands.spawn((walker(10.0, 1.0), TranslationInterpolation));
    commands.spawn(walker(9.0, 0.35));
    commands.spawn((map, MapPicture::default()));
    Ok(())
}

fn turn_back(arrived: On<Arrived>, mut commands: Commands) {
    if let Some(end) = ENDS.iter().position(|&end| end == arrived.tile) {
        commands
            .entity(arrived.entity)
            .insert(TargetPos::tile(ENDS[1 - end]));
    }
}

fn show_floor(
    floor: Single<&NavFloor, With<TranslationInterpolation>>,
    mut view: ResMut<View>,
    mut store: ResMut<GizmoConfigStore>,
) {
    view.floor = floor.0;
    store.config_mut::<PathGizmos>().1.floor = Some(floor.0);
}

/// Logs once that easing works. After each floor change, logs how far from the stairs the hero is drawn.
fn log_drawing(
    hero: Single<(Entity, &Transform, &TranslationEasingState)>,
    mut changes: MessageReader<FloorChanged>,
    map: Single<&NavMap>,
    mut has_eased: Local<bool>,
) {
    let (entity, transform, easing) = *hero;
    let drawn = transform.translation;
    let is_between = [easing.start, easing.end]
        .iter()
        .all(|tick| tick.is_some_and(|at| at != drawn));
    if is_between && !std::mem::replace(&mut *has_eased, true) {
        info!("drawn between two ticks");
    }
    for change in changes.read().filter(|change| change.entity == entity) {
        let off = drawn.xy().distance(map.tile_to_world(change.to)) / TILE.x;
        info!(
            "on floor {}, drawn {} tiles from the stairs",
            change.to.floor,
            off.floor()
        );
    }
}

fn show_bar(mut egui: EguiContexts) -> Result {
    ui::top_bar(egui.ctx_mut()?, "Interpolation", |ui| {
        ui.label("Eight ticks a second. The pale twin is not eased. Click to walk");
    });
    Ok(())
}
