//! The smallest program: one map, and one character who walks round a wall.

use bevy::prelude::*;
use bevy_tilepath::prelude::*;

fn main() {
    tilepath_examples::explain_missing_display(); // A game does not need this line.
    App::new()
        .add_plugins((DefaultPlugins, PathfindingPlugin::default()))
        .add_plugins(PathGizmosPlugin)
        .add_systems(Startup, (setup, show))
        .run();
}

fn setup(mut commands: Commands) -> Result {
    let grid = NavGrid::from_ascii(
        ".....
         .###.
         .....",
    )?;
    commands.spawn(NavMap::new(grid, Vec2::splat(16.0)));
    commands
        .spawn((
            Sprite::from_color(Color::WHITE, Vec2::splat(8.0)),
            TargetPos::new(Vec2::new(64.0, 32.0)),
            // This is slower than the default, so that the walk is easy to watch.
            MovingBehaviour::new(24.0, 1000.0),
        ))
        .observe(|path: On<ComputedPath>| info!("{:?}", path.outcome))
        .observe(|arrived: On<Arrived>| info!("arrived at {}", arrived.tile));
    Ok(())
}

/// Zooms in on the map, and outlines its wall.
fn show(mut commands: Commands, mut gizmos: ResMut<GizmoConfigStore>) {
    let close = Transform::from_xyz(32.0, 16.0, 0.0).with_scale(vec3(0.1, 0.1, 1.0));
    commands.spawn((Camera2d, close));
    gizmos.config_mut::<PathGizmos>().1.blocked = true;
}
