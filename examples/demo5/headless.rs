//! The same chase with no window, printed as text. The plugin needs no renderer.

use bevy::prelude::*;
use bevy::time::TimeUpdateStrategy;
use bevy_tilepath::prelude::*;

use super::chase::{self, Chaser, Player};

/// Where the player runs, as there is no keyboard.
const HIDEOUT: NavPos = NavPos::new(26, 8);
const TICKS_A_SECOND: u32 = 64;
const MAX_SECONDS: u32 = 20;

pub fn run() -> AppExit {
    let mut app = App::new();
    app.add_plugins((MinimalPlugins, PathfindingPlugin::default(), chase::plugin))
        // One tick for each update, with no waiting between them.
        .insert_resource(TimeUpdateStrategy::FixedTimesteps(1))
        .add_systems(Startup, flee.after(chase::setup))
        .add_systems(Update, (print_searches, print_scenes).chain());
    app.finish();
    for _ in 0..MAX_SECONDS * TICKS_A_SECOND {
        app.update();
        if let Some(exit) = app.should_exit() {
            return exit;
        }
    }
    println!("The player got away.");
    AppExit::Success
}

fn flee(mut commands: Commands, player: Single<Entity, With<Player>>) {
    commands.entity(*player).insert(TargetPos::tile(HIDEOUT));
}

fn print_searches(
    mut searches: MessageReader<ComputedPath>,
    chaser: Single<Entity, With<Chaser>>,
    time: Res<Time>,
) {
    for search in searches.read().filter(|search| search.entity == *chaser) {
        println!(
            "{:4.1} s  search: {}",
            time.elapsed_secs(),
            chase::describe(search)
        );
    }
}

fn print_scenes(
    map: Single<&NavMap>,
    player: Single<&CurrentTile, With<Player>>,
    chaser: Single<(&Chaser, &CurrentTile, &Path)>,
    time: Res<Time>,
    mut next_scene: Local<f32>,
    mut exit: MessageWriter<AppExit>,
) {
    let ((chaser, chaser_tile, path), now) = (*chaser, time.elapsed_secs());
    if chaser.catches > 0 {
        println!("{now:4.1} s  The chaser caught the player.");
        exit.write(AppExit::Success);
    } else if now >= *next_scene && !path.tiles().is_empty() {
        *next_scene = now + 3.0;
        println!("{now:4.1} s  P is the player, C the chaser and * its path");
        let symbol = |pos| match pos {
            _ if player.get() == Some(pos) => 'P',
            _ if chaser_tile.get() == Some(pos) => 'C',
            _ if path.remaining().contains(&pos) => '*',
            _ => ground(map.grid(), pos),
        };
        for y in (3..18).rev() {
            let row: String = (8..36)
                .flat_map(|x| [' ', symbol(NavPos::new(x, y))])
                .collect();
            println!("       {row}");
        }
    }
}

fn ground(grid: &NavGrid, pos: NavPos) -> char {
    let bottom = grid.symbol_at(pos, 0).and_then(|symbol| grid.tile(symbol));
    match grid.weight(pos) {
        Some(weight) if weight > 1.0 => ',',
        Some(_) => '.',
        None if bottom.is_some_and(|tile| tile.name() == "water") => '~',
        None => '#',
    }
}
