//! A monster wanders until it sees the hero, and chases until the hero gets away. Click to walk.
//!
//! Its target is always the hero. While the monster has `PathfindingPaused`, the game steers it.
//! Otherwise the plugin steers it.

use bevy::prelude::*;
use bevy_egui::{EguiContexts, EguiPrimaryContextPass};
use bevy_tilepath::prelude::*;
use tilepath_examples::*;

const HERO_START: NavPos = NavPos::new(24, 14);
const MONSTER_START: NavPos = NavPos::new(34, 14);
/// The monster notices the hero within this many tiles, if nothing is in between.
const SIGHT: f32 = 5.0;
/// The monster stops chasing when the hero is more than this many tiles away.
const PATIENCE: f32 = 7.0;
/// The monster wanders up to this many tiles each way from its haunt.
const ROAM: i32 = 2;
const STROLL_SPEED: f32 = 18.0;
const CHASE_SPEED: f32 = 34.0;

#[derive(Component)]
struct Hero;

#[derive(Component)]
struct Monster {
    /// Where the monster last stopped chasing.
    haunt: NavPos,
    rest: Timer,
}

fn main() -> AppExit {
    window_app("wander and chase")
        .add_plugins((PathfindingPlugin::default(), PathGizmosPlugin))
        .add_systems(Startup, setup)
        .add_systems(Update, send_hero_to_click)
        .add_systems(
            FixedUpdate,
            (look, wander).chain().before(PathfindingSystems::Maps),
        )
        .add_systems(EguiPrimaryContextPass, show_mood)
        .run()
}

fn setup(mut commands: Commands, art: Res<Art>, mut view: ResMut<View>) -> Result {
    let map = NavMap::new(shipped_map("village")?, TILE);
    let at = |tile| Transform::from_translation(map.tile_to_world(tile).extend(0.0));
    let hero = commands
        .spawn((
            Hero,
            art.figure(Costume::Hero),
            at(HERO_START),
            Pathfinder::optimal().with_options(SearchOptions::optimal().with_nearest(true)),
            MovingBehaviour::new(120.0, 4000.0),
        ))
        .id();
    commands
        .spawn((
            Monster {
                haunt: MONSTER_START,
                rest: Timer::from_seconds(0.6, TimerMode::Repeating),
            },
            art.figure(Costume::Chaser),
            at(MONSTER_START),
            TargetPos::entity(hero),
            Pathfinder::default().with_options(SearchOptions::default().with_stop_within(1)),
            MovingBehaviour::new(STROLL_SPEED, 600.0),
            PathfindingPaused,
        ))
        .observe(|arrived: On<Arrived>| info!("the monster caught up at {}", arrived.tile));
    commands.spawn((map, MapPicture::default()));
    (view.follow, view.zoom) = (Some(hero), Some(3.0));
    Ok(())
}

fn send_hero_to_click(
    mut commands: Commands,
    hero: Single<Entity, With<Hero>>,
    cursor: Res<Cursor>,
) {
    if let Some(click) = cursor.click(MouseButton::Left) {
        commands.entity(*hero).insert(TargetPos::tile(click.tile));
    }
}

fn look(
    mut commands: Commands,
    monster: Single<(
        Entity,
        &mut Monster,
        &mut MovingBehaviour,
        &CurrentTile,
        Has<PathfindingPaused>,
    )>,
    hero: Single<&CurrentTile, With<Hero>>,
    map: Single<&NavMap>,
) {
    let (entity, mut monster, mut moving, tile, is_wandering) = monster.into_inner();
    let Some((here, hero)) = tile.get().zip(hero.get()) else {
        return;
    };
    let gap = map.tile_to_world(here).distance(map.tile_to_world(hero)) / TILE.x;
    if is_wandering && gap <= SIGHT && sees(&map, here, hero) {
        info!("the monster gives chase");
        moving.max_speed = CHASE_SPEED;
        commands.entity(entity).remove::<PathfindingPaused>();
    } else if !is_wandering && gap > PATIENCE {
        info!("the monster gives up");
        (monster.haunt, moving.max_speed) = (here, STROLL_SPEED);
        commands.entity(entity).insert(PathfindingPaused);
    }
}

/// `arrive` goes in a straight line, so the monster picks only spots that it can see.
fn wander(
    monster: Single<(&mut Monster, &mut MovingBehaviour, &CurrentTile), With<PathfindingPaused>>,
    map: Single<&NavMap>,
    time: Res<Time>,
) {
    let (mut monster, mut moving, tile) = monster.into_inner();
    if moving.is_steering() || !monster.rest.tick(time.delta()).just_finished() {
        return;
    }
    let near = |middle: i32| middle + fastrand::i32(-ROAM..=ROAM);
    let spot = NavPos::new(near(monster.haunt.x), near(monster.haunt.y));
    if let Some(here) = tile.get().filter(|&here| sees(&map, here, spot)) {
        debug!("the monster wanders from {here} to {spot}");
        moving.arrive(map.tile_to_world(spot));
    }
}

fn sees(map: &NavMap, from: NavPos, to: NavPos) -> bool {
    map.grid()
        .line_of_sight(from, to, &SearchOptions::default())
}

fn show_mood(
    mut egui: EguiContexts,
    monster: Single<(&Figure, Has<PathfindingPaused>), With<Monster>>,
    view: Res<View>,
) -> Result {
    let (egui, (figure, is_wandering)) = (egui.ctx_mut()?, *monster);
    let (mood, colour) = match is_wandering {
        true => ("Wandering", ui::GREEN),
        false => ("Chasing", ui::RED),
    };
    let overhead = figure.drawn_at() + TILE.with_x(0.0);
    ui::MapPainter::new(egui, &view).label(overhead, mood, colour);
    ui::top_bar(egui, "Wander and chase", |ui| {
        ui.label("Click to walk. Let the monster see you, then run");
    });
    Ok(())
}
