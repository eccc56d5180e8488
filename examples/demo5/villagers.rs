//! Villagers who walk in loops. The guard's loop is on the rampart, which no character can step onto or off.

use bevy::prelude::*;
use bevy_tilepath::prelude::*;
use tilepath_examples::{Art, Costume};

const ROUNDS: [(Costume, &[(i32, i32)]); 3] = [
    (
        Costume::Knight,
        &[
            (31, 22),
            (41, 22),
            (41, 29),
            (21, 29),
            (21, 22),
            (25, 22),
            (21, 29),
            (41, 29),
        ],
    ),
    (Costume::Villager, &[(31, 8), (36, 6), (31, 16), (27, 14)]),
    (Costume::Visitor, &[(27, 20), (32, 24), (23, 16), (42, 14)]),
];
const REST_SECONDS: f32 = 2.5;

#[derive(Component)]
struct Round {
    stops: Vec<NavPos>,
    rest: Timer,
}

pub fn plugin(app: &mut App) {
    app.add_systems(Startup, spawn.after(super::chase::setup))
        .add_systems(Update, go_on);
}

fn spawn(mut commands: Commands, map: Single<&NavMap>, art: Res<Art>) {
    for (costume, stops) in ROUNDS {
        let stops: Vec<_> = stops.iter().map(|&(x, y)| NavPos::new(x, y)).collect();
        commands.spawn((
            art.figure(costume),
            Transform::from_translation(map.tile_to_world(stops[0]).extend(0.0)),
            TargetPos::tile(stops[0]),
            MovingBehaviour::new(26.0, 300.0),
            Round {
                stops,
                rest: Timer::from_seconds(REST_SECONDS, TimerMode::Repeating),
            },
        ));
    }
}

fn go_on(mut people: Query<(&mut Round, &mut TargetPos, &PathStatus)>, time: Res<Time>) {
    for (mut round, mut target, status) in &mut people {
        let is_resting = matches!(status.state(), PathState::Arrived | PathState::NoRoute(_));
        if is_resting && round.rest.tick(time.delta()).just_finished() {
            round.stops.rotate_left(1);
            *target = TargetPos::tile(round.stops[0]);
        }
    }
}
