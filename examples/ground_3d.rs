//! A map on the ground of a 3D world, with a gallery above it. Click, and the hero walks there.
//!
//! The game only rotates the map's entity. The hero and the strollers are occupants, so they take turns at
//! the lifts.

use std::f32::consts::FRAC_PI_2;

use bevy::prelude::*;
use bevy_egui::{EguiContexts, EguiPrimaryContextPass};
use bevy_tilepath::prelude::*;
use tilepath_examples::*;

const YARD: &str = "
    ..............
    ..............
    ..............
    ....#....#....
    ..............
    ###.######.###
    ......#.......
    ..##..#...#...
    ..##......#...
    ......#.......";
/// The gallery is as wide as the yard, and is above these rows of the yard.
const GALLERY_ROWS: std::ops::Range<i32> = 8..10;
const LIFTS: [NavPos; 2] = [NavPos::new(0, 8), NavPos::new(13, 8)];
const STOREY: f32 = 3.0;
/// A character's size. Its `Transform` is at its middle.
const BODY: Vec3 = vec3(0.55, 0.9, 0.55);

#[derive(Component)]
struct Hero;

#[derive(Resource)]
struct Dice(fastrand::Rng);

fn main() -> AppExit {
    window_app("ground in 3D")
        .add_plugins((PathfindingPlugin::default(), PathGizmosPlugin))
        .insert_resource(Dice(fastrand::Rng::with_seed(3)))
        // A map knows its transform once it has been spawned.
        .add_systems(Startup, (spawn_map, (draw_map, spawn_characters)).chain())
        .add_systems(Startup, aim_camera)
        .add_systems(Update, (send_to_click, stroll))
        .add_systems(EguiPrimaryContextPass, show_help)
        .run()
}

fn spawn_map(mut commands: Commands) -> Result {
    let mut grid = NavGrid::from_ascii(YARD.trim())?;
    let (width, depth) = (grid.floors()[0].width(), grid.floors()[0].height());
    let gallery = grid.add_floor("Gallery", width, depth)?;
    for (x, y) in GALLERY_ROWS.flat_map(|y| (0..width as i32).map(move |x| (x, y))) {
        grid.set_tile(NavPos::new(x, y).on_floor(gallery), 0, Some('.'))?;
    }
    grid.define_tile('L', Tile::new("lift").with_role(Role::Elevator))?;
    for (name, foot) in ["West lift", "East lift"].into_iter().zip(LIFTS) {
        let stops = [foot, foot.on_floor(gallery)];
        for stop in stops {
            grid.set_tile(stop, 0, Some('L'))?;
        }
        grid.add_link(Link::new(name, LinkKind::Elevator, stops))?;
    }
    commands.spawn((
        NavMap::new(grid, Vec2::ONE),
        // The map's rows run along the world's -z, and the map's z axis points up.
        Transform::from_rotation(Quat::from_rotation_x(-FRAC_PI_2)),
        FloorHeights::new([0.0, STOREY]),
    ));
    Ok(())
}

fn spawn_characters(
    mut commands: Commands,
    mut blocks: Blocks,
    map: Single<&NavMap>,
    mut gizmos: ResMut<GizmoConfigStore>,
) {
    let mut character = |x, speed, colour| {
        let feet = map.tile_to_world_3d(NavPos::new(x, 0));
        (
            blocks.block(feet + Vec3::Y * BODY.y / 2.0, BODY, colour),
            MovingBehaviour::new(speed, 40.0 * speed),
            Pathfinder::optimal(),
            Occupant::default(),
        )
    };
    for x in 8..13 {
        commands.spawn(character(x, 1.5, Color::srgb_u8(110, 190, 255)));
    }
    let hero = commands
        .spawn((Hero, character(1, 4.0, Color::srgb_u8(255, 205, 80))))
        .observe(
            |arrived: On<Arrived>, hero: Single<&Transform, With<Hero>>| {
                info!("arrived at {}, {:.2}", arrived.tile, hero.translation);
            },
        )
        .id();
    gizmos.config_mut::<PathGizmos>().1.character = Some(hero);
}

fn send_to_click(
    mut commands: Commands,
    hero: Single<Entity, With<Hero>>,
    map: Single<&NavMap>,
    camera: Single<(&Camera, &GlobalTransform)>,
    window: Single<&Window>,
    buttons: Res<ButtonInput<MouseButton>>,
) {
    let (camera, place) = *camera;
    if buttons.just_pressed(MouseButton::Left)
        && let Some(cursor) = window.cursor_position().filter(|at| at.y > ui::BAR_HEIGHT)
        && let Ok(ray) = camera.viewport_to_world(place, cursor)
        && let Some((tile, _)) = map.cast_ray(ray, None)
    {
        info!("clicked {tile}");
        commands.entity(*hero).insert(TargetPos::tile(tile));
    }
}

/// Sends each stroller that stands still to another tile.
fn stroll(
    mut commands: Commands,
    strollers: Query<(Entity, &PathStatus), Without<Hero>>,
    map: Single<&NavMap>,
    mut dice: ResMut<Dice>,
) {
    for (entity, status) in &strollers {
        if matches!(status.state(), PathState::Idle | PathState::Arrived) {
            let open = cells(map.grid()).filter(|&cell| map.grid().is_walkable(cell));
            if let Some(tile) = dice.0.choice(open.collect::<Vec<_>>()) {
                commands.entity(entity).insert(TargetPos::tile(tile));
            }
        }
    }
}

fn cells(grid: &NavGrid) -> impl Iterator<Item = NavPos> {
    (0..).zip(grid.floors()).flat_map(|(number, floor)| {
        let row = move |y| (floor.columns()).map(move |x| NavPos::new(x, y).on_floor(number));
        floor.rows().flat_map(row)
    })
}

fn draw_map(mut commands: Commands, mut blocks: Blocks, map: Single<&NavMap>) {
    let grid = map.grid();
    for cell in cells(grid).filter(|&cell| grid.symbol_at(cell, 0).is_some()) {
        let (top, colour) = match (grid.is_walkable(cell), grid.role(cell), cell.floor) {
            (false, ..) => (0.35, Color::srgb_u8(150, 140, 160)),
            (_, Some(_), _) => (0.0, Color::srgb_u8(225, 110, 95)),
            (_, _, 0) => (0.0, Color::srgb_u8(88, 130, 92)),
            _ => (0.0, Color::srgb_u8(165, 125, 85)),
        };
        let size = vec3(0.96, top + 0.2, 0.96);
        let middle = map.tile_to_world_3d(cell) + Vec3::Y * (top - size.y / 2.0);
        commands.spawn(blocks.block(middle, size, colour));
    }
    for foot in LIFTS {
        for side in [-0.45, 0.45] {
            let middle = map.tile_to_world_3d(foot) + vec3(side, STOREY / 2.0, -0.45);
            commands.spawn(blocks.block(middle, vec3(0.08, STOREY, 0.08), Color::WHITE));
        }
    }
}

/// A game would spawn a `Camera3d`. The examples are built without Bevy's 3D renderer, so this system gives the 2D camera a
/// perspective.
fn aim_camera(mut commands: Commands, camera: Single<Entity, With<Camera>>) {
    commands.entity(*camera).insert((
        Projection::Perspective(default()),
        Transform::from_xyz(9.0, 10.5, 9.0).looking_at(vec3(6.5, 0.8, -4.2), Vec3::Y),
        Msaa::Sample4,
    ));
}

fn show_help(mut egui: EguiContexts) -> Result {
    ui::top_bar(egui.ctx_mut()?, "Ground in 3D", |ui| {
        ui.label("Click on the yard or on the gallery");
    });
    Ok(())
}
