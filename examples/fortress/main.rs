//! Dwarves dig a fortress of 128×128×60, with no pathfinding code of its own. Each link is added as it is dug.
//!
//! | Module | Shows |
//! |---|---|
//! | [`works`] | stairs, ramps and chutes, as the three ways to take a link |
//! | [`dwarves`] | jobs on any floor, and a jump that the game animates |
//! | [`panels`] | the picture of one floor, and the controls |

mod dwarves;
mod panels;
mod works;

use std::time::Duration;

use bevy::prelude::*;
use bevy_tilepath::prelude::*;
use tilepath_examples::*;

const SIDE: u32 = 128;
/// Floor 0 is the surface, and a floor's number is its depth.
const FLOORS: u16 = 60;
const MIDDLE: i32 = SIDE as i32 / 2;

fn main() -> AppExit {
    window_app("fortress")
        .add_plugins((PathfindingPlugin::default(), panels::plugin))
        // A machine that cannot keep up slows the game down, instead of running ever more ticks in a frame.
        .insert_resource(Time::<Virtual>::from_max_delta(Duration::from_millis(100)))
        .init_resource::<works::Plans>()
        .add_systems(Startup, setup)
        .add_systems(FixedPreUpdate, (dwarves::work, dwarves::jump))
        .add_observer(dwarves::start_jump)
        .add_observer(dwarves::log_link)
        .run()
}

fn setup(
    mut commands: Commands,
    mut plans: ResMut<works::Plans>,
    mut view: ResMut<View>,
    art: Res<Art>,
) -> Result {
    let mut grid = NavGrid::new(SIDE, SIDE)?;
    works::define_tiles(&mut grid)?;
    // A new floor has no tiles, which here is solid rock.
    for depth in 1..FLOORS {
        grid.add_floor(format!("Depth {depth}"), SIDE, SIDE)?;
    }
    plans.plan_floor(0);
    let map = NavMap::new(grid, TILE);
    for index in 0..12 {
        let start = map.tile_to_world(NavPos::new(MIDDLE - 6 + index, MIDDLE + 5));
        let body = (dwarves::dwarf(index as u32), art.figure(Costume::Villager));
        view.follow = Some(
            commands
                .spawn((body, Transform::from_translation(start.extend(0.0))))
                .id(),
        );
    }
    commands.spawn(map);
    Ok(())
}
