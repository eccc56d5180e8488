//! A world with no edge. Each chunk is a tilemap that is spawned as the hero comes near and despawned behind them.
//!
//! The chunks join by their transforms: pathfinding needs only one `NavTilemap`, and a `NavLayer` on each chunk.
//! WASD or a click walks, and a companion follows.

use std::collections::HashMap;

use bevy::prelude::*;
use bevy_ecs_tilemap::prelude::*;
use bevy_egui::{EguiContexts, EguiPrimaryContextPass};
use bevy_tilepath::prelude::*;
use tilepath_examples::{Art, Costume, Cursor, TILE, View, ui, window_app};

/// The side of a chunk, in tiles.
const CHUNK: i32 = 16;
/// How many chunks are loaded on each side of the hero's chunk.
const REACH: i32 = 2;
const SPEED: f32 = 140.0;

const GRASS: [u32; 4] = [4, 5, 7, 8];
const WATER: u32 = 26;
const MARSH: u32 = 37;

#[derive(Component)]
struct Hero;

/// The tilemap of each chunk that is loaded.
#[derive(Resource, Default)]
struct Chunks(HashMap<IVec2, Entity>);

fn main() -> AppExit {
    window_app("An endless world")
        .add_plugins((PathfindingPlugin::default(), PathGizmosPlugin))
        .init_resource::<Chunks>()
        .add_systems(Startup, setup)
        .add_systems(Update, (stream_chunks, walk_to_click))
        .add_systems(FixedUpdate, steer.before(PathfindingSystems::Maps))
        .add_systems(EguiPrimaryContextPass, show_position)
        .run()
}

fn setup(mut commands: Commands, art: Res<Art>, mut view: ResMut<View>) {
    // With a fixed origin, a cell's position is its chunk's position times `CHUNK`, plus its `TilePos`.
    commands.spawn((
        NavTilemap::default(),
        NavChunks::default().with_fixed_origin(),
    ));
    let walker = (Pathfinder::optimal(), MovingBehaviour::new(SPEED, 2000.0));
    let hero = commands
        .spawn((Hero, art.figure(Costume::Hero), walker.clone()))
        .observe(|arrived: On<Arrived>| info!("hero arrived at {}", arrived.tile))
        .id();
    commands
        .spawn((
            art.figure(Costume::Villager),
            walker,
            TargetPos::entity(hero),
        ))
        .insert(Transform::from_xyz(3.0 * TILE.x, 0.0, 0.0))
        .observe(|arrived: On<Arrived>| info!("companion arrived at {}", arrived.tile));
    (view.follow, view.zoom) = (Some(hero), Some(2.0));
}

fn stream_chunks(
    mut commands: Commands,
    mut chunks: ResMut<Chunks>,
    hero: Single<&Transform, With<Hero>>,
    art: Res<Art>,
) {
    let cell = (hero.translation.xy() / TILE).round().as_ivec2();
    let middle = cell.div_euclid(IVec2::splat(CHUNK));
    let is_far = |chunk: &IVec2, _: &mut Entity| chunk.chebyshev_distance(middle) > REACH as u32;
    for (chunk, tilemap) in chunks.0.extract_if(is_far) {
        commands.entity(tilemap).despawn();
        debug!("unloaded chunk {chunk}");
    }
    for offset in (-REACH..=REACH).flat_map(|y| (-REACH..=REACH).map(move |x| ivec2(x, y))) {
        let chunk = middle + offset;
        (chunks.0.entry(chunk)).or_insert_with(|| spawn_chunk(&mut commands, chunk, &art));
    }
}

fn spawn_chunk(commands: &mut Commands, chunk: IVec2, art: &Art) -> Entity {
    let size = TilemapSize::new(CHUNK as u32, CHUNK as u32);
    let (tilemap, mut storage) = (commands.spawn_empty().id(), TileStorage::empty(size));
    for position in (0..size.y).flat_map(|y| (0..size.x).map(move |x| TilePos::new(x, y))) {
        let tile = TileBundle {
            position,
            tilemap_id: TilemapId(tilemap),
            texture_index: TileTextureIndex(terrain(
                chunk * CHUNK + UVec2::from(position).as_ivec2(),
            )),
            ..default()
        };
        storage.set(&position, commands.spawn((tile, ChildOf(tilemap))).id());
    }
    commands.entity(tilemap).insert((
        TilemapBundle {
            size,
            storage,
            grid_size: TILE.into(),
            tile_size: TILE.into(),
            texture: TilemapTexture::Single(art.tiles.clone()),
            transform: Transform::from_translation(((chunk * CHUNK).as_vec2() * TILE).extend(0.0)),
            ..default()
        },
        NavLayer::default()
            .with_blocked([WATER])
            .with_tile([MARSH], Tile::new("marsh").with_weight(4.0)),
    ));
    tilemap
}

/// Lakes with marshy shores, crossed by causeways so that no character is trapped on an island.
fn terrain(cell: IVec2) -> u32 {
    const LAKE: i32 = 6;
    let random =
        |at: IVec2| fastrand::Rng::with_seed(u64::from(at.x as u32) << 32 | u64::from(at.y as u32));
    let corner = cell.div_euclid(IVec2::splat(LAKE));
    let within = (cell - corner * LAKE).as_vec2() / LAKE as f32;
    let height = |x, y| random(corner + ivec2(x, y)).f32();
    let row = |y| height(0, y).lerp(height(1, y), within.x);
    match row(0).lerp(row(1), within.y) {
        _ if cell.x % 24 == 0 || cell.y % 24 == 0 => GRASS[0],
        ..0.3 => WATER,
        ..0.37 => MARSH,
        _ => GRASS[random(cell).usize(..GRASS.len())],
    }
}

fn walk_to_click(mut commands: Commands, hero: Single<Entity, With<Hero>>, cursor: Res<Cursor>) {
    if let Some(click) = cursor.click(MouseButton::Left) {
        commands.entity(*hero).insert(TargetPos::tile(click.tile));
    }
}

fn steer(
    mut commands: Commands,
    hero: Single<(Entity, &mut MovingBehaviour, Has<TargetPos>), With<Hero>>,
    keys: Res<ButtonInput<KeyCode>>,
) {
    let (hero, mut moving, has_order) = hero.into_inner();
    let axis = |less, more| f32::from(keys.pressed(more)) - f32::from(keys.pressed(less));
    let heading = vec2(
        axis(KeyCode::KeyA, KeyCode::KeyD),
        axis(KeyCode::KeyS, KeyCode::KeyW),
    );
    if !has_order {
        moving.velocity = heading.normalize_or_zero() * SPEED;
    } else if heading != Vec2::ZERO {
        commands.entity(hero).remove::<TargetPos>();
    }
}

fn show_position(
    mut egui: EguiContexts,
    hero: Single<&CurrentTile, With<Hero>>,
    map: Single<&NavMap>,
) -> Result {
    let floor = &map.grid().floors()[0];
    ui::top_bar(egui.ctx_mut()?, "An endless world", |ui| {
        ui.label("WASD or a click walks");
        if let Some(NavPos { x, y, .. }) = hero.get() {
            ui.label(format!("At ({x}, {y})"));
        }
        ui.label(format!(
            "Loaded: x {:?}, y {:?}",
            floor.columns(),
            floor.rows()
        ));
    });
    Ok(())
}
