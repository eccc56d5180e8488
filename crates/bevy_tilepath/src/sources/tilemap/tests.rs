//! A test that needs private access: no table grows as chunks are spawned and despawned.

use std::collections::VecDeque;

use bevy::ecs::schedule::SingleThreadedExecutor;
use bevy::prelude::*;
use bevy_ecs_tilemap::prelude::*;

use super::edits::TileEdits;
use super::places::TilePlaces;
use super::sync::TilemapSync;
use crate::{NavLayer, NavMap, NavTilemap, PathfindingPlugin};

fn spawn_chunk(world: &mut World, column: i32) -> Entity {
    let sizes = (
        TilemapSize::new(2, 2),
        TilemapGridSize::new(16.0, 16.0),
        TilemapTileSize::new(16.0, 16.0),
    );
    let place = Transform::from_xyz(column as f32 * 32.0, 0.0, 0.0);
    let layer = (sizes, place, TilemapType::Square, NavLayer::default());
    let chunk = world.spawn(layer).id();
    for index in 0..4 {
        let pos = TilePos::new(index % 2, index / 2);
        world.spawn((pos, TilemapId(chunk), ChildOf(chunk)));
    }
    chunk
}

#[test]
fn no_table_grows_over_ten_thousand_chunks() {
    let mut app = App::new();
    app.add_plugins((MinimalPlugins, PathfindingPlugin::default()))
        .edit_schedule(FixedUpdate, |tick| {
            tick.set_executor(SingleThreadedExecutor::new());
        });
    let world = app.world_mut();
    let map = world.spawn(NavTilemap::default()).id();
    let mut loaded: VecDeque<_> = (0..7).map(|back| spawn_chunk(world, 6 - back)).collect();
    let mut travel = |columns: std::ops::Range<i32>| {
        for column in columns {
            world.despawn(loaded.pop_front().unwrap());
            loaded.push_back(spawn_chunk(world, -column));
            world.run_schedule(FixedUpdate);
        }
        let grid = world.get::<NavMap>(map).unwrap().grid();
        let mut sizes = world.get::<TilemapSync>(map).unwrap().table_sizes();
        sizes.extend([grid.tiles().count(), grid.floors()[0].width() as usize]);
        let edits = world.resource::<TileEdits>().table_size();
        (sizes, edits + world.resource::<TilePlaces>().table_size())
    };
    let (early, late) = (travel(1..1000), travel(1000..10_000));
    assert_eq!(early.0.last(), Some(&14));
    assert_eq!(early.0, late.0);
    // Those two tables are as long as the highest entity index of a tile, and Bevy reuses indices in batches.
    assert!(late.1 <= 2 * early.1, "{early:?} {late:?}");
}
