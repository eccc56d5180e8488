//! Tiled and LDtk files, through the real loaders. Only the pictures and the renderer are stood in for.

mod changes;
mod ldtk;
mod ldtk_file;
mod samples;
mod saving;
mod tiled;
mod tiled_objects;
mod tiled_pictures;
mod tiled_places;
mod tmx;

use std::fs;
use std::path::Path;

use bevy::asset::io::Reader;
use bevy::asset::{AssetLoader, LoadContext};
use bevy::prelude::*;
use bevy_ecs_ldtk::LdtkPlugin;
use bevy_ecs_tiled::prelude::TiledPlugin;
use bevy_ecs_tilemap::TilemapPlugin;
use bevy_tilepath::prelude::*;
use tempfile::TempDir;

use crate::harness::Game;

/// The loaders add `TilemapPlugin`, which needs a renderer, unless there is a plugin of its name.
struct NoRenderer;

impl Plugin for NoRenderer {
    fn build(&self, app: &mut App) {
        app.init_asset::<Image>()
            .init_asset::<TextureAtlasLayout>()
            .init_resource::<ClearColor>()
            .register_asset_loader(BlankPictures);
    }

    fn name(&self) -> &str {
        std::any::type_name::<TilemapPlugin>()
    }
}

#[derive(TypePath)]
struct BlankPictures;

impl AssetLoader for BlankPictures {
    type Asset = Image;
    type Settings = ();
    type Error = BevyError;

    async fn load(&self, _: &mut dyn Reader, (): &(), _: &mut LoadContext<'_>) -> Result<Image> {
        Ok(Image::default())
    }

    fn extensions(&self) -> &[&str] {
        &["png"]
    }
}

impl Game {
    fn with_loaders(folder: &Path) -> Self {
        let assets = AssetPlugin {
            file_path: folder.to_string_lossy().into_owned(),
            watch_for_changes_override: Some(false),
            ..default()
        };
        let loaders = (TiledPlugin::default(), LdtkPlugin);
        Self::with((PathfindingPlugin::default(), assets, NoRenderer, loaders))
    }

    fn assets(&self) -> &AssetServer {
        self.world().resource()
    }

    fn all<C: Component>(&self) -> Vec<Entity> {
        let query = self.world().try_query_filtered::<Entity, With<C>>();
        query.map_or(Vec::new(), |mut query| query.iter(self.world()).collect())
    }

    /// Takes ticks, as a game would, until the asset server's threads have brought something about.
    #[track_caller]
    fn tick_until(&mut self, is_done: impl Fn(&Self) -> bool) {
        for _ in 0..20_000 {
            self.update();
            if is_done(self) {
                return;
            }
            std::thread::sleep(std::time::Duration::from_millis(2));
        }
        panic!("it never came about");
    }

    fn destination(&self, map: Entity, name: &str) -> NavPos {
        self.grid(map).destination(name).unwrap().pos()
    }
}

/// A folder of level files, with the picture that they name.
struct Project(TempDir);

impl Project {
    fn with(name: &str, text: &str) -> Self {
        let project = Self(TempDir::new().unwrap());
        project.save("tiles.png", "");
        project.save(name, text);
        project
    }

    fn save(&self, name: &str, text: &str) {
        fs::write(self.0.path().join(name), text).unwrap();
    }

    fn game(&self) -> Game {
        Game::with_loaders(self.0.path())
    }
}

fn marsh() -> Tile {
    Tile::new("marsh").with_weight(4.0)
}
