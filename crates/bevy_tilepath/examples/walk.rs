//! One character walks round a wall, with no window. It fails if the character does not arrive.

use bevy::prelude::*;
use bevy::time::TimeUpdateStrategy;
use bevy_tilepath::prelude::*;

fn main() -> Result {
    let mut app = App::new();
    app.add_plugins((MinimalPlugins, PathfindingPlugin::default()))
        // One tick for each update, with no waiting between them.
        .insert_resource(TimeUpdateStrategy::FixedTimesteps(1));
    let grid = NavGrid::from_ascii(
        ".....
         .###.
         .....",
    )?;
    app.world_mut().spawn(NavMap::new(grid, Vec2::splat(16.0)));
    let walker = app
        .world_mut()
        .spawn((Transform::default(), TargetPos::new(Vec2::new(64.0, 32.0))))
        .id();
    for tick in 0..1000 {
        app.update();
        if app.world().get::<PathStatus>(walker).map(PathStatus::state) == Some(PathState::Arrived)
        {
            println!("It arrived after {tick} ticks.");
            return Ok(());
        }
    }
    Err("it never arrived".into())
}
