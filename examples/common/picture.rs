//! Draws a `NavMap` with `bevy_ecs_tilemap`, and keeps the picture in step with edits.

use std::collections::HashMap;

use bevy::camera::visibility::VisibilitySystems;
use bevy::prelude::*;
use bevy_ecs_tilemap::prelude::*;
use bevy_tilepath::prelude::*;

use crate::art::TILE_SHEET;
use crate::{Art, TILE, View};

/// Layers from this one up are drawn above the characters.
const OVERHEAD: usize = 2;
/// The z that each floor takes up. The floor on view starts at 0.
const FLOOR_DEPTH: f32 = 20.0;

const GRASS: u32 = 4;
const MARSH: u32 = 37;
const ROCK: u32 = 62;
const STONE: u32 = 77;

/// Draws the entity's `NavMap`, which must be square with tiles of [`TILE`] and its default origin.
///
/// Tiles are drawn by their `texture`, or failing that as grass, marsh or stone. A cell that
/// `set_blocked` has closed shows a rock. Floors below the one on view show through, dimmed.
#[derive(Component, Default)]
#[require(Transform, Visibility)]
pub struct MapPicture {
    /// The width, height and layers of each floor, when the tilemaps were made.
    outline: Vec<(u32, u32, usize)>,
    sheets: Vec<Sheet>,
}

/// One tilemap.
struct Sheet {
    entity: Entity,
    floor: u16,
    /// `None` for the rocks.
    layer: Option<usize>,
    /// For each cell, row by row, its tile's entity and texture.
    cells: Vec<Option<(Entity, u32)>>,
}

/// Where a tilemap or a shade belongs in the stack.
#[derive(Component)]
struct Depth {
    floor: u16,
    z: f32,
}

pub(crate) fn plugin(app: &mut App) {
    app.add_systems(
        PostUpdate,
        (make_sheets, paint_sheets, stack_floors)
            .chain()
            .before(TransformSystems::Propagate)
            .before(VisibilitySystems::VisibilityPropagate),
    );
}

/// The index in `tiles.png` that draws a tile.
pub(crate) fn texture_of(tile: &Tile) -> u32 {
    match (tile.texture(), tile.collision()) {
        (Some(index), _) if index < TILE_SHEET.element_product() => index,
        (_, Collision::Block | Collision::Fence | Collision::Wall) => STONE,
        _ if tile.weight() > 1.0 => MARSH,
        _ => GRASS,
    }
}

fn make_sheets(
    mut commands: Commands,
    mut maps: Query<(Entity, &NavMap, &mut MapPicture), Changed<NavMap>>,
    art: Res<Art>,
) {
    for (entity, map, mut picture) in &mut maps {
        let floors = map.grid().floors().iter();
        let outline: Vec<_> = floors
            .map(|it| (it.width(), it.height(), it.layers()))
            .collect();
        if outline == picture.outline {
            continue;
        }
        picture.sheets.clear();
        commands.entity(entity).despawn_related::<Children>();
        for (floor, &(width, height, layers)) in (0..).zip(&outline) {
            if floor > 0 {
                commands.spawn((shade(floor), ChildOf(entity)));
            }
            for layer in (0..layers).map(Some).chain([None]) {
                let depth = Depth {
                    floor,
                    z: z_of(layer),
                };
                let tilemap = tilemap(TilemapSize::new(width, height), &art);
                picture.sheets.push(Sheet {
                    entity: commands.spawn((tilemap, depth, ChildOf(entity))).id(),
                    floor,
                    layer,
                    cells: vec![None; (width * height) as usize],
                });
            }
        }
        picture.outline = outline;
    }
}

fn z_of(layer: Option<usize>) -> f32 {
    match layer {
        None => OVERHEAD as f32,
        Some(layer) if layer < OVERHEAD => layer as f32,
        Some(layer) => 15.0 + layer as f32 * 0.01,
    }
}

fn tilemap(size: TilemapSize, art: &Art) -> TilemapBundle {
    TilemapBundle {
        size,
        storage: TileStorage::empty(size),
        grid_size: TILE.into(),
        tile_size: TILE.into(),
        texture: TilemapTexture::Single(art.tiles.clone()),
        ..default()
    }
}

/// Dims everything under a floor.
fn shade(floor: u16) -> impl Bundle {
    let dusk = Color::srgba_u8(24, 22, 34, 225);
    (
        Sprite::from_color(dusk, Vec2::splat(20_000.0)),
        Depth { floor, z: -1.0 },
    )
}

/// Compares every cell, because `NavGrid::changed_since` does not list edits that only change a tile's texture.
///
/// The editor can change the map between `make_sheets` and this system. The new sheets then come a frame after the
/// change, so a change to `MapPicture` must also repaint.
fn paint_sheets(
    mut commands: Commands,
    mut maps: Query<(&NavMap, &mut MapPicture), Or<(Changed<NavMap>, Changed<MapPicture>)>>,
    mut storages: Query<&mut TileStorage>,
) -> Result {
    for (map, mut picture) in &mut maps {
        let grid = map.grid();
        let textures: HashMap<_, _> = grid
            .tiles()
            .map(|(key, tile)| (key, texture_of(tile)))
            .collect();
        for sheet in &mut picture.sheets {
            let mut storage = storages.get_mut(sheet.entity)?;
            let width = storage.size.x;
            for (index, cell) in (0..).zip(&mut sheet.cells) {
                let position = TilePos::new(index % width, index / width);
                let pos = NavPos::new(position.x as i32, position.y as i32).on_floor(sheet.floor);
                let wanted = match sheet.layer {
                    Some(layer) => grid.symbol_at(pos, layer).map(|symbol| textures[&symbol]),
                    None => (grid.blocked_override(pos) == Some(true)).then_some(ROCK),
                };
                match (*cell, wanted) {
                    (Some((tile, old)), Some(new)) if old != new => {
                        commands.entity(tile).insert(TileTextureIndex(new));
                        *cell = Some((tile, new));
                    }
                    (Some((tile, _)), None) => {
                        commands.entity(tile).despawn();
                        storage.remove(&position);
                        *cell = None;
                    }
                    (None, Some(new)) => {
                        let tile = commands.spawn(tile(sheet.entity, position, new)).id();
                        storage.set(&position, tile);
                        *cell = Some((tile, new));
                    }
                    _ => {}
                }
            }
        }
    }
    Ok(())
}

fn tile(tilemap: Entity, position: TilePos, texture: u32) -> impl Bundle {
    let tile = TileBundle {
        position,
        tilemap_id: TilemapId(tilemap),
        texture_index: TileTextureIndex(texture),
        ..default()
    };
    (tile, ChildOf(tilemap))
}

fn stack_floors(
    mut parts: Query<(&Depth, &mut Transform, &mut Visibility, Has<Sprite>)>,
    view: Res<View>,
) {
    for (depth, mut transform, mut visibility, is_shade) in &mut parts {
        let shown = depth.floor == view.floor || depth.floor < view.floor && !is_shade;
        visibility.set_if_neq(if shown {
            Visibility::Inherited
        } else {
            Visibility::Hidden
        });
        let z = depth.z + FLOOR_DEPTH * (f32::from(depth.floor) - f32::from(view.floor));
        transform.set_if_neq(Transform::from_xyz(0.0, 0.0, z));
    }
}
