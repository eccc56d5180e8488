//! Tracks whether the maps below a `TiledWorld` belong to its current file. The loader keeps the old file's maps while
//! another file loads. Also, a world has no maps between its despawn in `PreUpdate` and its respawn in `PostUpdate`.

use bevy::prelude::*;
use bevy_ecs_tiled::prelude::{
    TiledEvent, TiledPostUpdateSystems, TiledWorld, TiledWorldAsset, WorldCreated,
};

/// The file that the loader has most recently processed.
#[derive(Component)]
pub(super) struct WorldState {
    file: AssetId<TiledWorldAsset>,
    is_spawned: bool,
}

impl WorldState {
    pub(super) fn is_changing(&self, world: &TiledWorld) -> bool {
        !self.is_spawned || self.file != world.0.id()
    }
}

pub(super) fn plugin(app: &mut App) {
    let finish = finish
        .run_if(any_with_component::<WorldState>)
        .after(TiledPostUpdateSystems::HandleWorldChunking);
    app.add_observer(start).add_systems(PostUpdate, finish);
}

fn start(
    created: On<TiledEvent<WorldCreated>>,
    worlds: Query<&TiledWorld>,
    mut commands: Commands,
) {
    if let Ok(world) = worlds.get(created.origin) {
        commands.entity(created.origin).try_insert(WorldState {
            file: world.0.id(),
            is_spawned: false,
        });
    }
}

fn finish(mut worlds: Query<&mut WorldState>, assets: Res<AssetServer>) {
    for mut world in worlds.iter_mut().filter(|world| !world.is_spawned) {
        // The loader spawns nothing while a second save of the file is being loaded.
        world.is_spawned = assets.is_loaded_with_dependencies(world.file);
    }
}
