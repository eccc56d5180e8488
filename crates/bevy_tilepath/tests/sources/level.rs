//! Spawns tilemaps from text, and asks the tilemap crate where their cells are.

use bevy::prelude::*;
use bevy_ecs_tilemap::prelude::*;
use bevy_tilepath::prelude::*;

use crate::harness::Game;

pub const GRASS: TileTextureIndex = TileTextureIndex(b'.' as u32);
pub const ROCK: TileTextureIndex = TileTextureIndex(b'#' as u32);
pub const MARSH: TileTextureIndex = TileTextureIndex(b'4' as u32);

/// A tile's texture index is the code of its character.
pub fn legend() -> NavLayer {
    let (stairs, room) = (Tile::new("stairs"), Tile::new("room"));
    NavLayer::default()
        .with_blocked([ROCK.0])
        .with_tile([MARSH.0], Tile::new("marsh").with_weight(4.0))
        .with_tile(
            ['^'.into()],
            Tile::new("leaves").with_collision(Collision::Overlay),
        )
        .with_tile(
            ['W'.into(), 'w'.into()],
            Tile::new("rampart").with_collision(Collision::Wall),
        )
        .with_tile(['S'.into()], stairs.with_role(Role::Stairs))
        .with_tile(['r'.into()], room.with_role(Role::Room))
}

impl Game {
    /// A map and its one layer, after a tick.
    pub fn level(&mut self, rows: &str) -> (Entity, Entity) {
        let map = self.spawn(NavTilemap::default());
        let layer = self.layer(rows, OnMap(map));
        self.update();
        (map, layer)
    }

    /// Rows are top first with `/` between them, and a space is no tile. `extra` replaces any default.
    pub fn layer(&mut self, rows: &str, extra: impl Bundle) -> Entity {
        let rows: Vec<_> = rows.rsplit('/').collect();
        let size = TilemapSize::new(rows[0].len() as u32, rows.len() as u32);
        let layer = self.spawn((
            (size, TileStorage::empty(size), TilemapType::Square),
            (
                TilemapGridSize::new(16.0, 16.0),
                TilemapTileSize::new(16.0, 16.0),
            ),
            (Transform::default(), legend()),
        ));
        self.entity(layer).insert(extra);
        for (y, row) in (0..).zip(rows) {
            for (x, code) in (0..).zip(row.bytes()).filter(|&(_, code)| code != b' ') {
                let tile = self.paint(layer, x, y, TileTextureIndex(code.into()));
                let mut storage = self.world_mut().get_mut::<TileStorage>(layer).unwrap();
                storage.set(&TilePos::new(x, y), tile);
            }
        }
        layer
    }

    /// Spawns a tile and, as games often do, leaves it out of the storage.
    pub fn paint(&mut self, layer: Entity, x: u32, y: u32, texture: TileTextureIndex) -> Entity {
        self.spawn(TileBundle {
            position: TilePos::new(x, y),
            tilemap_id: TilemapId(layer),
            texture_index: texture,
            ..default()
        })
    }

    pub fn tile(&mut self, layer: Entity, x: u32, y: u32) -> EntityWorldMut<'_> {
        let tile = self.get::<TileStorage>(layer).get(&TilePos::new(x, y));
        self.entity(tile.unwrap())
    }

    /// Changes a tile through `&mut`, which no observer sees.
    pub fn repaint(&mut self, layer: Entity, x: u32, y: u32, texture: TileTextureIndex) {
        *self.tile(layer, x, y).get_mut().unwrap() = texture;
    }

    /// Where the tilemap draws its cells.
    pub fn drawing(&self, layer: Entity) -> Drawing {
        Drawing {
            size: *self.get(layer),
            grid: *self.get(layer),
            tile: *self.get(layer),
            kind: *self.get(layer),
            anchor: self.world().get(layer).copied().unwrap_or_default(),
            transform: self.global(layer),
        }
    }

    pub fn global(&self, entity: Entity) -> GlobalTransform {
        let parent = self.world().get::<ChildOf>(entity);
        let above = parent.map(|child_of| self.global(child_of.parent()));
        above.unwrap_or_default() * *self.get::<Transform>(entity)
    }
}

pub struct Drawing {
    size: TilemapSize,
    grid: TilemapGridSize,
    tile: TilemapTileSize,
    kind: TilemapType,
    anchor: TilemapAnchor,
    transform: GlobalTransform,
}

impl Drawing {
    pub fn cells(&self) -> impl Iterator<Item = NavPos> + use<> {
        let (width, height) = (self.size.x as i32, self.size.y as i32);
        (0..height).flat_map(move |y| (0..width).map(move |x| NavPos::new(x, y)))
    }

    pub fn centre(&self, cell: NavPos) -> Vec2 {
        let pos = TilePos::new(cell.x as u32, cell.y as u32);
        let local =
            pos.center_in_world(&self.size, &self.grid, &self.tile, &self.kind, &self.anchor);
        self.transform.transform_point(local.extend(0.0)).xy()
    }

    pub fn cell(&self, point: Vec2) -> Option<NavPos> {
        let local = self
            .transform
            .affine()
            .inverse()
            .transform_point3(point.extend(0.0))
            .xy();
        let pos = TilePos::from_world_pos(
            &local,
            &self.size,
            &self.grid,
            &self.tile,
            &self.kind,
            &self.anchor,
        )?;
        Some(NavPos::new(pos.x as i32, pos.y as i32))
    }
}
