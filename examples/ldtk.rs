//! Walks a level made in LDtk and loaded by `bevy_ecs_ldtk`. Click to walk.
//!
//! In `assets/river.ldtk` the IntGrid layer "Collision" says what blocks and what is slow. It has no tiles
//! where its value is 0, so the layer "Ground" lies under it to be walked on.
//!
//! `cargo run --features integrations --example ldtk`

use bevy::prelude::*;
use bevy_ecs_ldtk::prelude::*;
use bevy_tilepath::prelude::*;
use tilepath_examples::{ErrandPlugin, window_app};

fn main() -> AppExit {
    window_app("LDtk")
        .add_plugins((LdtkPlugin, PathfindingPlugin::default(), PathGizmosPlugin))
        .add_plugins(ErrandPlugin::new(
            "LDtk",
            NavPos::new(2, 5),
            NavPos::new(20, 4),
        ))
        .insert_resource(LevelSelection::index(0))
        .insert_resource(LdtkSettings {
            int_grid_rendering: IntGridRendering::Invisible,
            ..default()
        })
        .add_systems(Startup, load_level)
        .add_observer(mark_layer)
        .add_observer(read_cell)
        .run()
}

fn load_level(mut commands: Commands, assets: Res<AssetServer>) {
    let world = LdtkWorldBundle {
        ldtk_handle: assets.load("river.ldtk").into(),
        transform: Transform::from_xyz(-168.0, -88.0, 0.0),
        ..default()
    };
    commands.spawn((world, NavTilemap::default()));
}

fn mark_layer(
    added: On<Add, LayerMetadata>,
    layers: Query<&LayerMetadata>,
    mut commands: Commands,
) -> Result {
    if let "Ground" | "Collision" = layers.get(added.entity)?.identifier.as_str() {
        commands.entity(added.entity).insert(NavLayer::default());
    }
    Ok(())
}

fn read_cell(
    inserted: On<Insert, IntGridCell>,
    cells: Query<&IntGridCell>,
    mut commands: Commands,
) -> Result {
    let meaning = match cells.get(inserted.entity)?.value {
        2 => NavTile(Tile::new("marsh").with_weight(4.0)),
        _ => NavTile::blocked(),
    };
    commands.entity(inserted.entity).insert(meaning);
    Ok(())
}
