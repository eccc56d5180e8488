//! A party follows its hero through a village, while villagers queue at the well. WASD or the arrows walk, and Space
//! pushes back the characters near the hero.
//!
//! Each of these is one order or one call: `behind`, `queueing`, `with_rest`, `with_home` and `shove`.

use bevy::prelude::*;
use bevy_egui::{EguiContexts, EguiPrimaryContextPass};
use bevy_tilepath::prelude::*;
use tilepath_examples::*;

const HERO_START: NavPos = NavPos::new(24, 14);
/// The cell in front of the well, from which one villager at a time draws water.
const WELL: NavPos = NavPos::new(28, 13);
const GREEN: NavPos = NavPos::new(33, 13);
const SPEED: f32 = 64.0;
/// The reach of the hero's shout, in tiles.
const SHOUT: f32 = 3.0;

#[derive(Component)]
struct Hero;

fn main() -> AppExit {
    window_app("party")
        .add_plugins(PathfindingPlugin::default())
        .add_systems(Startup, setup)
        .add_systems(Update, (take_keys, log_rests))
        .add_systems(EguiPrimaryContextPass, show_help)
        .run()
}

fn setup(mut commands: Commands, art: Res<Art>, mut view: ResMut<View>) -> Result {
    let map = NavMap::new(shipped_map("village")?, TILE);
    let at = |tile| Transform::from_translation(map.tile_to_world(tile).extend(9.0));
    let four_way = SearchOptions::optimal().with_diagonals(false);
    let body = |name: &'static str, tile, speed: f32| {
        let legs = (
            Pathfinder::optimal().with_options(four_way.clone()),
            MovingBehaviour::new(speed, 2000.0),
        );
        (Name::new(name), at(tile), legs, Occupant::default())
    };

    let hero = (
        Hero,
        body("the hero", HERO_START, SPEED),
        NavHeading::default(),
        TileEvents,
    );
    let hero = commands
        .spawn((hero, art.figure(Costume::Hero)))
        .observe(|entered: On<TileEntered>| debug!("the hero enters {}", entered.tile))
        .id();
    let party = [
        ("the knight", Costume::Knight),
        ("the scholar", Costume::Visitor),
        ("the thief", Costume::Chaser),
    ];
    for ((name, costume), number) in party.into_iter().zip(1..) {
        // They are a little quicker than the hero, so that they can catch up.
        let start = NavPos::new(HERO_START.x - number as i32, HERO_START.y);
        commands.spawn((
            body(name, start, 1.25 * SPEED),
            art.figure(costume),
            TargetPos::behind(hero, number),
        ));
    }

    for seed in 0..6 {
        let stroll = TargetPos::wander(5.0, seed).with_home(GREEN);
        let errand = TargetPos::through([TargetPos::tile(WELL).queueing(), stroll]);
        commands
            .spawn((
                body("a villager", GREEN, 40.0),
                art.figure(Costume::Villager),
                errand.looping().with_rest(1.5),
            ))
            .observe(move |reached: On<WaypointReached>| {
                if reached.index == 0 {
                    info!("villager {seed} draws water at {}", reached.tile);
                }
            });
    }

    commands.spawn((map, MapPicture::default()));
    (view.follow, view.zoom) = (Some(hero), Some(3.0));
    Ok(())
}

fn take_keys(
    keys: Res<ButtonInput<KeyCode>>,
    hero: Single<(&mut NavHeading, &Transform), With<Hero>>,
    mut others: Query<(&mut MovingBehaviour, &Transform), Without<Hero>>,
) {
    use KeyCode::*;
    let (mut heading, hero) = hero.into_inner();
    let axis = |less, more| f32::from(keys.any_pressed(more)) - f32::from(keys.any_pressed(less));
    heading.0 = Vec2::new(
        axis([KeyA, ArrowLeft], [KeyD, ArrowRight]),
        axis([KeyS, ArrowDown], [KeyW, ArrowUp]),
    );
    if keys.just_pressed(Space) {
        for (mut moving, transform) in &mut others {
            let offset = (transform.translation - hero.translation).xy();
            if offset.length() <= SHOUT * TILE.x {
                moving.shove(offset.normalize_or_zero() * 400.0);
            }
        }
        info!("the hero shouts");
    }
}

fn log_rests(characters: Query<(&Name, &PathStatus, &CurrentTile), Changed<PathStatus>>) {
    for (name, status, tile) in &characters {
        if let (PathState::Arrived | PathState::Waiting, Some(tile)) = (status.state(), tile.get())
        {
            debug!("{name} is {:?} at {tile}", status.state());
        }
    }
}

fn show_help(mut egui: EguiContexts) -> Result {
    ui::top_bar(egui.ctx_mut()?, "Party", |ui| {
        ui.label("WASD or the arrows walk. Turn back on your party, or press Space to shout");
    });
    Ok(())
}
