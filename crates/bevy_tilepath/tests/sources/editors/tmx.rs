//! Writes small Tiled maps, and loads them.

use bevy::prelude::*;
use bevy_ecs_tiled::prelude::*;
use bevy_tilepath::prelude::*;

use super::Project;
use crate::harness::Game;

/// A map whose cells are 16 pixels square.
pub fn square(width: u32, height: u32, content: &[&str]) -> String {
    map(
        r#"orientation="orthogonal" tilewidth="16" tileheight="16""#,
        width,
        height,
        content,
    )
}

pub fn map(attributes: &str, width: u32, height: u32, content: &[&str]) -> String {
    let mut text = format!(
        r#"<map version="1.10" {attributes} width="{width}" height="{height}">{}</map>"#,
        content.concat()
    );
    // The loader tells layers and objects apart by their ids.
    for id in 1..=text.matches("ID").count() {
        text = text.replacen("ID", &format!(r#"id="{id}""#), 1);
    }
    text
}

/// Ten tiles. In a layer they are the digits, or from the first id 11 on the letters from `a`.
pub fn tileset(name: &str, first_id: u32, (width, height): (u32, u32), content: &str) -> String {
    format!(
        r#"<tileset firstgid="{first_id}" name="{name}" tilewidth="{width}" tileheight="{height}" tilecount="10" columns="10">
           <image source="tiles.png" width="{}" height="{height}"/>{content}</tileset>"#,
        width * 10
    )
}

/// Tile 0 says nothing, 1 blocks, and 4 has that weight.
pub fn usual_tiles() -> String {
    let tiles = tile(1, "collision", "bool", "true") + &tile(4, "weight", "float", "4");
    tileset("usual", 1, (16, 16), &tiles)
}

pub fn tile(id: u32, name: &str, kind: &str, value: &str) -> String {
    format!(r#"<tile id="{id}">{}</tile>"#, property(name, kind, value))
}

pub fn property(name: &str, kind: &str, value: &str) -> String {
    format!(r#"<properties><property name="{name}" type="{kind}" value="{value}"/></properties>"#)
}

/// Rows are top first with `/` between them, and a space is no tile.
pub fn csv(rows: &str) -> String {
    let ids = rows.chars().filter(|&symbol| symbol != '/');
    let ids: Vec<_> = ids
        .map(|symbol| symbol.to_digit(36).map_or(0, |id| id + 1).to_string())
        .collect();
    ids.join(",")
}

pub fn layer(name: &str, attributes: &str, rows: &str) -> String {
    let (width, height) = (
        rows.split('/').next().unwrap().len(),
        rows.split('/').count(),
    );
    format!(
        r#"<layer ID name="{name}" {attributes} width="{width}" height="{height}"><data encoding="csv">{}</data></layer>"#,
        csv(rows)
    )
}

pub fn ground(width: usize, height: usize) -> String {
    layer("Ground", "", &vec!["0".repeat(width); height].join("/"))
}

pub fn group(name: &str, attributes: &str, content: &str) -> String {
    format!(r#"<group ID name="{name}" {attributes}>{content}</group>"#)
}

pub fn objects(name: &str, attributes: &str, content: &str) -> String {
    format!(r#"<objectgroup ID name="{name}" {attributes}>{content}</objectgroup>"#)
}

impl Game {
    /// Returns once the loader has spawned the map's layers, and a tick has passed.
    pub fn load_tiled(&mut self, name: &str, extra: impl Bundle) -> Entity {
        let file = TiledMap(self.assets().load(name.to_owned()));
        let map = self.spawn((file, extra));
        self.tick_until(|game| game.get::<TiledMapStorage>(map).layers().count() > 0);
        map
    }

    /// The middle of each tile's picture in the layers of this name.
    pub fn drawn_tiles(&self, layer: &str) -> Vec<(NavPos, Vec2)> {
        let in_layer = |&tile: &Entity| {
            let tilemap = self.get::<TilemapId>(tile).0;
            self.get::<TiledName>(self.get::<ChildOf>(tilemap).parent())
                .0
                == layer
        };
        let place = |tile| {
            let pos = self.get::<TilePos>(tile);
            let pos = NavPos::new(pos.x as i32, pos.y as i32);
            (pos, self.drawing(self.get::<TilemapId>(tile).0).centre(pos))
        };
        let tiles: Vec<_> = self
            .all::<TiledTile>()
            .into_iter()
            .filter(in_layer)
            .map(place)
            .collect();
        assert!(!tiles.is_empty(), "{layer} has no tiles");
        tiles
    }
}

/// `name` is what the log calls the file.
pub fn load(name: &str, text: &str, extra: impl Bundle) -> (Game, Entity) {
    let project = Project::with(name, text);
    let mut game = project.game();
    let map = game.load_tiled(name, extra);
    (game, map)
}

pub fn picture(text: &str, settings: NavTiledMap) -> String {
    let (game, map) = load("map.tmx", text, settings);
    game.picture(map, 0)
}

pub fn blocking(layer: &str) -> NavTiledMap {
    NavTiledMap::default().with_blocked(TiledSelector::layer(layer))
}
