//! Walks a map made in Tiled and loaded by `bevy_ecs_tiled`. Click to walk.
//!
//! In `assets/river.tmx` a tile's class is its kind, and its properties `collision` and `weight` do the
//! rest. One layer draws on two tilesets.
//!
//! `cargo run --features integrations --example tiled`

use bevy::prelude::*;
use bevy_ecs_tiled::prelude::{tiled::PropertyValue, *};
use bevy_tilepath::prelude::*;
use tilepath_examples::{ErrandPlugin, window_app};

fn main() -> AppExit {
    let mut app = window_app("Tiled");
    app.add_plugins((
        TiledPlugin::default(),
        PathfindingPlugin::default(),
        PathGizmosPlugin,
    ))
    .add_plugins(ErrandPlugin::new(
        "Tiled",
        NavPos::new(2, 5),
        NavPos::new(20, 4),
    ))
    .add_systems(Startup, load_map)
    .add_observer(read_properties)
    // The loader makes a tilemap for each layer and tileset. All count, in the order that they are drawn.
    .register_required_components::<TiledTilemap, NavLayer>();
    app.run()
}

fn load_map(mut commands: Commands, assets: Res<AssetServer>) {
    let map = TiledMap(assets.load("river.tmx"));
    commands.spawn((map, TilemapAnchor::Center, NavTilemap::default()));
}

/// Runs for each tile that has properties. The others are plain floor.
fn read_properties(
    created: On<TiledEvent<TileCreated>>,
    maps: Res<Assets<TiledMapAsset>>,
    mut commands: Commands,
) {
    let Some(tile) = created.get_tile(&maps) else {
        return;
    };
    let collision = match tile.properties.get("collision") {
        Some(PropertyValue::StringValue(word)) if word == "overlay" => Collision::Overlay,
        Some(_) => Collision::Block,
        None => Collision::Passable,
    };
    let mut meaning = Tile::new(&tile.user_type).with_collision(collision);
    if let Some(&PropertyValue::FloatValue(weight)) = tile.properties.get("weight") {
        meaning = meaning.with_weight(weight.into());
    }
    commands.entity(created.origin).insert(NavTile(meaning));
}
