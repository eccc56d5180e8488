//! Click, and the hero walks to that tile and then stops on the exact point.
//!
//! A path ends on a tile's centre. For the last few pixels the game pauses pathfinding and steers by `arrive`.
//! A click on a roof or on water leads to the nearest cell that can be reached.

use bevy::prelude::*;
use bevy_egui::{EguiContexts, EguiPrimaryContextPass};
use bevy_tilepath::prelude::*;
use tilepath_examples::*;

const START: NavPos = NavPos::new(24, 14);

#[derive(Component)]
struct Hero;

/// The flag that marks the clicked point.
#[derive(Component)]
struct Flag;

fn main() -> AppExit {
    window_app("click to move")
        .add_plugins((PathfindingPlugin::default(), PathGizmosPlugin))
        .add_systems(Startup, setup)
        .add_systems(Update, (take_flag, send_to_click).chain())
        .add_systems(EguiPrimaryContextPass, show_help)
        .run()
}

fn setup(mut commands: Commands, art: Res<Art>, mut view: ResMut<View>) -> Result {
    let map = NavMap::new(shipped_map("village")?, TILE);
    let hero = commands
        .spawn((
            Hero,
            art.figure(Costume::Hero),
            Transform::from_translation(map.tile_to_world(START).extend(0.0)),
            MovingBehaviour::new(80.0, 2000.0),
            Pathfinder::optimal().with_options(SearchOptions::optimal().with_nearest(true)),
        ))
        .observe(step_to_flag)
        .id();
    // The foot of the pole is on the point.
    let foot = bevy::sprite::Anchor(vec2(-0.22, -0.42));
    commands.spawn((Flag, art.prop(Prop::Flag), foot, Visibility::Hidden));
    commands.spawn((map, MapPicture::default()));
    (view.follow, view.zoom) = (Some(hero), Some(3.0));
    Ok(())
}

fn send_to_click(
    mut commands: Commands,
    hero: Single<Entity, With<Hero>>,
    flag: Single<Entity, With<Flag>>,
    cursor: Res<Cursor>,
) {
    let Some(click) = cursor.click(MouseButton::Left) else {
        return;
    };
    info!("clicked {:.2}", click.world);
    commands
        .entity(*hero)
        .remove::<PathfindingPaused>()
        .insert(TargetPos::new(click.world));
    let place = Transform::from_translation(click.world.extend(5.0));
    commands.entity(*flag).insert((place, Visibility::Visible));
}

fn step_to_flag(
    arrived: On<Arrived>,
    mut commands: Commands,
    mut moving: Single<&mut MovingBehaviour, With<Hero>>,
    flag: Single<&Transform, With<Flag>>,
) {
    info!("arrived at {}: {:?}", arrived.tile, arrived.outcome);
    if arrived.outcome == RouteOutcome::Found {
        commands.entity(arrived.entity).insert(PathfindingPaused);
        moving.arrive(flag.translation.xy());
    }
}

fn take_flag(
    hero: Single<(&Transform, &MovingBehaviour), (With<Hero>, With<PathfindingPaused>)>,
    mut flag: Single<&mut Visibility, With<Flag>>,
) {
    let (transform, moving) = *hero;
    if !moving.is_steering() && flag.set_if_neq(Visibility::Hidden) {
        info!("stopped on {:.2}", transform.translation.xy());
    }
}

fn show_help(mut egui: EguiContexts) -> Result {
    ui::top_bar(egui.ctx_mut()?, "Click to move", |ui| {
        ui.label("Click anywhere, even on a roof or in the river");
    });
    Ok(())
}
