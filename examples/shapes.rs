//! One level as each type of `bevy_ecs_tilemap` map: square, both isometric layouts and all six hex systems.
//!
//! Pick a type at the top. Click to walk, and right-click to add or remove a rock. The plugin reads the type, the
//! spacing and each edit from the tilemap.
//!
//! `cargo run --example shapes`

use bevy::asset::RenderAssetUsages;
use bevy::prelude::*;
use bevy::render::render_resource::{Extent3d, TextureDimension, TextureFormat};
use bevy_ecs_tilemap::prelude::*;
use bevy_egui::{EguiContexts, EguiPrimaryContextPass};
use bevy_tilepath::prelude::*;
use tilepath_examples::{Art, Costume, Cursor, View, click_to_walk, ui, window_app};

const TYPES: [(&str, TilemapType); 9] = [
    ("Square", TilemapType::Square),
    ("Diamond", TilemapType::Isometric(IsoCoordSystem::Diamond)),
    (
        "Staggered",
        TilemapType::Isometric(IsoCoordSystem::Staggered),
    ),
    ("Hex rows", TilemapType::Hexagon(HexCoordSystem::Row)),
    ("Odd rows", TilemapType::Hexagon(HexCoordSystem::RowOdd)),
    ("Even rows", TilemapType::Hexagon(HexCoordSystem::RowEven)),
    ("Hex columns", TilemapType::Hexagon(HexCoordSystem::Column)),
    (
        "Odd columns",
        TilemapType::Hexagon(HexCoordSystem::ColumnOdd),
    ),
    (
        "Even columns",
        TilemapType::Hexagon(HexCoordSystem::ColumnEven),
    ),
];

/// Each digit is a texture index, and the top row comes first.
const LEVEL: [&str; 9] = [
    "0000000000000",
    "0000000000000",
    "0002000000000",
    "0002001100200",
    "0002011110200",
    "0002001100200",
    "0002000000200",
    "0000000000000",
    "0000000000000",
];
const SIZE: TilemapSize = TilemapSize::new(13, 9);
const START: TilePos = TilePos::new(0, 4);
const GOAL: NavPos = NavPos::new(12, 4);

const GRASS: u32 = 0;
const MARSH: u32 = 1;
const ROCK: u32 = 2;
const COLOURS: [[u8; 3]; 3] = [[104, 176, 82], [62, 118, 112], [92, 88, 112]];

/// Which of [`TYPES`] is shown.
#[derive(Resource, Default)]
struct Chosen(usize);

fn main() -> AppExit {
    window_app("Shapes")
        .add_plugins((
            PathfindingPlugin::default(),
            PathGizmosPlugin,
            click_to_walk,
        ))
        .init_resource::<Chosen>()
        .add_systems(Startup, setup)
        .add_systems(
            Update,
            (toggle_rock, build_level.run_if(resource_changed::<Chosen>)),
        )
        .add_systems(EguiPrimaryContextPass, show_bar)
        .run()
}

fn setup(mut commands: Commands, mut view: ResMut<View>) {
    commands.spawn(NavTilemap::default());
    view.zoom = Some(2.0);
}

fn build_level(
    mut commands: Commands,
    old: Query<Entity, Or<(With<NavLayer>, With<TargetPos>)>>,
    mut images: ResMut<Assets<Image>>,
    chosen: Res<Chosen>,
    art: Res<Art>,
) {
    for entity in &old {
        commands.entity(entity).despawn();
    }
    let (name, map_type) = TYPES[chosen.0];
    info!("showing {name}");

    let tilemap = commands.spawn_empty().id();
    let storage = spawn_tiles(&mut commands, tilemap);
    let (size, anchor) = (tile_size(map_type), TilemapAnchor::Center);
    let (grid_size, tile_size) = (size.as_vec2().into(), size.as_vec2().into());
    commands.entity(tilemap).insert((
        TilemapBundle {
            size: SIZE,
            map_type,
            grid_size,
            tile_size,
            anchor,
            storage,
            texture: TilemapTexture::Single(images.add(tileset(map_type))),
            ..default()
        },
        NavLayer::default()
            .with_blocked([ROCK])
            .with_tile([MARSH], Tile::new("marsh").with_weight(4.0)),
    ));

    let start = START.center_in_world(&SIZE, &grid_size, &tile_size, &map_type, &anchor);
    commands.spawn((
        art.figure(Costume::Hero),
        Transform::from_translation(start.extend(0.0)),
        TargetPos::tile(GOAL),
        Pathfinder::optimal().with_record_visited(true),
        MovingBehaviour::new(150.0, 6000.0),
    ));
}

fn spawn_tiles(commands: &mut Commands, tilemap: Entity) -> TileStorage {
    let mut storage = TileStorage::empty(SIZE);
    for (y, row) in (0..).zip(LEVEL.iter().rev()) {
        for (x, digit) in (0..).zip(row.bytes()) {
            let tile = TileBundle {
                position: TilePos::new(x, y),
                tilemap_id: TilemapId(tilemap),
                texture_index: TileTextureIndex(u32::from(digit - b'0')),
                ..default()
            };
            storage.set(
                &tile.position,
                commands.spawn((tile, ChildOf(tilemap))).id(),
            );
        }
    }
    storage
}

/// An ordinary edit of the tilemap. The hero gets a new route automatically.
fn toggle_rock(
    cursor: Res<Cursor>,
    storage: Single<&TileStorage>,
    mut textures: Query<&mut TileTextureIndex>,
) {
    if let Some(NavPos { x, y, .. }) = cursor.click(MouseButton::Right).map(|click| click.tile)
        && let Some(tile) = storage.checked_get(&TilePos::new(x as u32, y as u32))
        && let Ok(mut texture) = textures.get_mut(tile)
    {
        texture.0 = if texture.0 == ROCK { GRASS } else { ROCK };
        info!("painted ({x}, {y})");
    }
}

fn show_bar(
    mut egui: EguiContexts,
    mut chosen: ResMut<Chosen>,
    mut store: ResMut<GizmoConfigStore>,
) -> Result {
    let (_, gizmos) = store.config_mut::<PathGizmos>();
    ui::top_bar(egui.ctx_mut()?, "Shapes", |ui| {
        for (index, (name, _)) in TYPES.into_iter().enumerate() {
            if ui.selectable_label(index == chosen.0, name).clicked() {
                chosen.0 = index;
            }
        }
        ui.separator();
        ui.checkbox(&mut gizmos.blocked, "Blocked cells");
        ui.checkbox(&mut gizmos.visited, "Visited cells");
    });
    Ok(())
}

fn tile_size(map_type: TilemapType) -> UVec2 {
    use HexCoordSystem::{Row, RowEven, RowOdd};
    match map_type {
        TilemapType::Square => UVec2::new(28, 28),
        TilemapType::Isometric(_) => UVec2::new(36, 18),
        TilemapType::Hexagon(Row | RowOdd | RowEven) => UVec2::new(28, 32),
        TilemapType::Hexagon(_) => UVec2::new(22, 20),
    }
}

/// A strip with one tile of each of the [`COLOURS`], in the shape of the map's cells.
fn tileset(map_type: TilemapType) -> Image {
    let size = tile_size(map_type);
    let (width, height) = (size.x * COLOURS.len() as u32, size.y);
    let pixel = |index: u32| {
        let (x, y) = (index % width, index / width);
        let offset = (UVec2::new(x % size.x, y).as_vec2() + 0.5) / size.as_vec2() * 2.0 - 1.0;
        let Vec2 { x: across, y: up } = offset.abs();
        // From 0 at the centre of the tile to 1 on its edge.
        let reach = match map_type {
            TilemapType::Square => across.max(up),
            TilemapType::Isometric(_) => across + up,
            TilemapType::Hexagon(_) if size.y > size.x => across.max(up + across / 2.0),
            TilemapType::Hexagon(_) => up.max(across + up / 2.0),
        };
        let rim = if reach > 0.92 { 20 } else { 0 };
        let [red, green, blue] = COLOURS[(x / size.x) as usize].map(|channel| channel - rim);
        [red, green, blue, if reach > 1.01 { 0 } else { 255 }]
    };
    Image::new(
        Extent3d {
            width,
            height,
            ..default()
        },
        TextureDimension::D2,
        (0..width * height).flat_map(pixel).collect(),
        TextureFormat::Rgba8UnormSrgb,
        RenderAssetUsages::default(),
    )
}
