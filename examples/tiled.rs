//! Walks a map made in Tiled and loaded by `bevy_ecs_tiled`. Click to walk.
//!
//! In `assets/river.tmx` a tile's class is its kind, and its properties `collision` and `weight` apply automatically.
//! Only the bridge has to be named, because a plain tile leaves the water under it blocked.
//!
//! `cargo run --features integrations --example tiled`
//!
//! To see the blocked cells of your own file, name the file and what blocks in it: `-- town.tmx layer=Walls terrain=Water`.
//! `background=floor` makes cells with no tile walkable.

use bevy::prelude::*;
use bevy_ecs_tiled::prelude::*;
use bevy_tilepath::prelude::*;
use tilepath_examples::{ErrandPlugin, LevelFile, window_app};

fn main() -> AppExit {
    let file = LevelFile::from_arguments(&["layer", "class", "property", "terrain", "background"]);
    let mut app = window_app("Tiled");
    app.add_plugins((
        TiledPlugin::default(),
        PathfindingPlugin::default(),
        PathGizmosPlugin,
    ));
    if let Some(file) = file {
        app.add_plugins(file).add_systems(Startup, load_file);
    } else {
        let errand = ErrandPlugin::new("Tiled", NavPos::new(2, 5), NavPos::new(20, 4));
        app.add_plugins(errand).add_systems(Startup, load_river);
    }
    app.run()
}

fn load_river(mut commands: Commands, assets: Res<AssetServer>) {
    commands.spawn((
        TiledMap(assets.load("river.tmx")),
        TilemapAnchor::Center,
        NavTiledMap::default().with_tile(TiledSelector::class("bridge"), Tile::new("bridge")),
    ));
}

fn load_file(mut commands: Commands, assets: Res<AssetServer>, file: Res<LevelFile>) {
    let mut settings = NavTiledMap::default();
    for (kind, name) in &file.selectors {
        settings = match kind.as_str() {
            "layer" => settings.with_blocked(TiledSelector::layer(name)),
            "class" => settings.with_blocked(TiledSelector::class(name)),
            "property" => settings.with_blocked(TiledSelector::property(name)),
            "terrain" => settings.with_blocked(TiledSelector::terrain(name)),
            _ => settings.with_background(Tile::new(name)),
        };
    }
    commands.spawn((
        TiledMap(assets.load(file.path.clone())),
        // Under this anchor the loader lines up pictures of different sizes as the editor does.
        TilemapAnchor::BottomLeft,
        // The usual 100 would put the eleventh layer from the top beyond the camera's reach.
        TiledMapLayerZOffset(0.1),
        settings,
    ));
}
