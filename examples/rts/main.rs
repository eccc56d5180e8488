//! Two armies and a gate. Every soldier is a disc with `Avoidance`, and every click is one `GroupOrder`.
//!
//! | Module | Shows |
//! |---|---|
//! | [`commands`] | box selection, formations, a common pace and waypoints |
//! | [`battle`] | chasing, closing to range, and holding ground |

mod battle;
mod commands;
mod panels;

use std::time::Duration;

use bevy::prelude::*;
use bevy_tilepath::prelude::*;
use tilepath_examples::*;

/// Where the player's army and the enemy start.
const CAMPS: [NavPos; 2] = [NavPos::new(6, 9), NavPos::new(32, 9)];

#[derive(Component, Clone, Copy, Debug, PartialEq, Eq)]
enum Army {
    Player,
    Enemy,
}

#[derive(Component, Clone, Copy, Debug, PartialEq, Eq)]
enum Kind {
    Swordsman,
    Archer,
    Ogre,
}

pub(crate) fn main() -> AppExit {
    window_app("rts")
        .add_plugins((PathfindingPlugin::default(), PathGizmosPlugin))
        // On a slow machine, slow the game down instead of running more and more ticks in each frame.
        .insert_resource(Time::<Virtual>::from_max_delta(Duration::from_millis(100)))
        .add_plugins((battle::plugin, commands::plugin, panels::plugin))
        .add_systems(Startup, (setup, muster))
        .run()
}

fn setup(mut commands: Commands, mut gizmos: ResMut<GizmoConfigStore>) -> Result {
    commands.spawn((
        NavMap::new(shipped_map("battlefield")?, TILE),
        MapPicture::default(),
    ));
    gizmos.config_mut::<PathGizmos>().1.paths = false;
    Ok(())
}

/// Replaces both armies: four ranks of swordsmen, two of archers, and an ogre behind. The player's army starts selected.
fn muster(
    mut commands: Commands,
    mut controls: ResMut<commands::Controls>,
    soldiers: Query<Entity, With<Army>>,
    art: Res<Art>,
) {
    controls.marks.clear();
    soldiers
        .iter()
        .for_each(|soldier| commands.entity(soldier).despawn());
    for (army, camp, forward) in [(Army::Player, CAMPS[0], 1.0), (Army::Enemy, CAMPS[1], -1.0)] {
        let ranks = (0..48).map(|index| {
            let kind = if index < 32 {
                Kind::Swordsman
            } else {
                Kind::Archer
            };
            (
                kind,
                Vec2::new((3 - index / 8) as f32, (index % 8 - 3) as f32),
            )
        });
        for (kind, offset) in ranks.chain([(Kind::Ogre, Vec2::new(-4.5, 0.5))]) {
            let place =
                (Vec2::new(camp.x as f32, camp.y as f32) + offset * Vec2::new(forward, 1.0)) * TILE;
            let costume = match (kind, army) {
                (Kind::Ogre, _) => Costume::Ogre,
                (Kind::Swordsman, Army::Player) => Costume::Knight,
                (Kind::Archer, Army::Player) => Costume::Hero,
                (Kind::Swordsman, Army::Enemy) => Costume::Chaser,
                (Kind::Archer, Army::Enemy) => Costume::Visitor,
            };
            commands
                .spawn((
                    soldier(army, kind),
                    art.figure(costume),
                    Transform::from_translation(place.extend(0.0)),
                ))
                .insert_if(commands::Selected, || army == Army::Player);
        }
    }
}

fn soldier(army: Army, kind: Kind) -> impl Bundle {
    let (radius, speed, size) = match kind {
        Kind::Swordsman => (5.5, 56.0, 1),
        Kind::Archer => (4.5, 68.0, 1),
        Kind::Ogre => (13.0, 44.0, 2),
    };
    (
        army,
        kind,
        // A soldier at rest steps aside only for soldiers of the same team.
        Avoidance::new(radius)
            .with_team(army as u32)
            .with_priority(i32::from(kind == Kind::Ogre)),
        MovingBehaviour::new(speed, 10.0 * speed),
        Pathfinder::optimal()
            .with_options(SearchOptions::optimal().with_size(size).with_nearest(true)),
        TerrainSpeed::by_weight(),
        battle::Fighter::new(kind),
    )
}
