//! A character that `avian2d` moves. Press Space to shove it off its path, and watch it recover.
//!
//! It patrols between two corners. Click to send it elsewhere.
//!
//! `cargo run --features integrations --example physics`

use avian2d::prelude::*;
use bevy::prelude::*;
use bevy_egui::{EguiContexts, EguiPrimaryContextPass};
use bevy_tilepath::prelude::*;
use tilepath_examples::{Art, Costume, MapPicture, Prop, TILE, click_to_walk, ui, window_app};

const LEVEL: &str = "
    #######################
    #.....................#
    #.....................#
    #..............#......#
    #..............#......#
    #......#.......#......#
    #......#.......#......#
    #......#.......#......#
    #......#..............#
    #......#..............#
    #.....................#
    #######################";
const CORNERS: [NavPos; 2] = [NavPos::new(2, 2), NavPos::new(20, 9)];
const CRATES: [NavPos; 3] = [NavPos::new(11, 5), NavPos::new(11, 7), NavPos::new(18, 3)];

/// The speed of a shove, in world units a second.
const SHOVE: f32 = 380.0;
/// How fast the feet can change the body's velocity, in world units a second squared.
const GRIP: f32 = 1200.0;

fn main() -> AppExit {
    window_app("Physics")
        .add_plugins((
            PathfindingPlugin::default(),
            PathGizmosPlugin,
            click_to_walk,
        ))
        .add_plugins(PhysicsPlugins::default().with_length_unit(TILE.x))
        .insert_resource(Gravity::ZERO)
        .add_systems(Startup, setup)
        .add_systems(FixedUpdate, push_bodies.after(PathfindingSystems::Move))
        .add_systems(Update, shove)
        .add_systems(EguiPrimaryContextPass, show_bar)
        .run()
}

/// This is the only integration code. It adjusts the velocity gradually, because setting it would cancel a shove.
fn push_bodies(
    mut bodies: Query<(&MovingBehaviour, &mut LinearVelocity), With<VelocityOnly>>,
    time: Res<Time>,
) {
    for (moving, mut velocity) in &mut bodies {
        velocity.0 = velocity.move_towards(moving.velocity, GRIP * time.delta_secs());
    }
}

fn setup(mut commands: Commands, art: Res<Art>) -> Result {
    let map = NavMap::new(NavGrid::from_ascii(LEVEL)?, TILE);
    let at = |cell| Transform::from_translation(map.tile_to_world(cell).extend(5.0));

    let floor = &map.grid().floors()[0];
    let row = |y| (0..floor.width() as i32).map(move |x| NavPos::new(x, y));
    for cell in (0..floor.height() as i32).flat_map(row) {
        if !map.grid().is_walkable(cell) {
            commands.spawn((
                RigidBody::Static,
                Collider::rectangle(TILE.x, TILE.y),
                at(cell),
            ));
        }
    }
    // Crates are obstacles, so routes avoid them wherever a shove leaves them. Otherwise the hero would
    // push a crate along its route, and could wedge it against a wall.
    for cell in CRATES {
        let body = (
            RigidBody::Dynamic,
            Collider::circle(7.0),
            ColliderDensity(0.2),
        );
        commands.spawn((
            art.prop(Prop::Crate),
            at(cell),
            body,
            NavObstacle::default(),
            LinearDamping(6.0),
            LockedAxes::ROTATION_LOCKED,
        ));
    }
    commands
        .spawn((
            art.figure(Costume::Hero),
            at(CORNERS[0]),
            (
                RigidBody::Dynamic,
                Collider::circle(5.0),
                LockedAxes::ROTATION_LOCKED,
                Friction::ZERO,
            ),
            (
                VelocityOnly,
                MovingBehaviour::new(70.0, GRIP),
                Pathfinder::optimal(),
            ),
            TargetPos::tile(CORNERS[1]),
        ))
        .observe(turn_back);

    commands.spawn((map, MapPicture::default()));
    Ok(())
}

fn turn_back(arrived: On<Arrived>, mut commands: Commands) {
    if let Some(corner) = CORNERS.iter().position(|&corner| corner == arrived.tile) {
        commands
            .entity(arrived.entity)
            .insert(TargetPos::tile(CORNERS[1 - corner]));
    }
}

/// Shoves the hero towards the top or the bottom wall, whichever is further off.
fn shove(keys: Res<ButtonInput<KeyCode>>, hero: Single<(&CurrentTile, &mut LinearVelocity)>) {
    let (tile, mut velocity) = hero.into_inner();
    if let Some(tile) = tile.get().filter(|_| keys.just_pressed(KeyCode::Space)) {
        velocity.y = if tile.y < 6 { SHOVE } else { -SHOVE };
        info!("shoved at {tile}");
    }
}

fn show_bar(mut egui: EguiContexts, status: Single<&PathStatus>) -> Result {
    ui::top_bar(egui.ctx_mut()?, "Physics", |ui| {
        ui.label("Space shoves the hero. Click to walk");
        ui.separator();
        ui.label(format!("{:?}", status.state()));
    });
    Ok(())
}
