//! Crowds, in two levels.
//!
//! - The [`town`] has thousands of characters under one search budget, with or without flow fields.
//! - The [`depot`] has haulers who share doors and corridors, as each is an `Occupant`.
//!
//! Run it with `--release` for its real speed: the dev profile leaves Bevy and the plugin unoptimised.

mod depot;
mod drawing;
mod panels;
mod town;

use std::time::Duration;

use bevy::diagnostic::FrameTimeDiagnosticsPlugin;
use bevy::prelude::*;
use bevy_tilepath::prelude::*;
use tilepath_examples::*;

const IS_DEV: bool = cfg!(debug_assertions);

#[derive(States, Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
enum Level {
    #[default]
    Town,
    Depot,
}

/// Whether characters keep out of each other's way. If not, they walk through each other.
#[derive(Resource, Clone, Copy, Default, PartialEq)]
struct Occupants(bool);

/// How many characters are doing what.
#[derive(Resource, Clone, Copy, Debug, Default, PartialEq)]
struct Census {
    walking: usize,
    searching: usize,
    cut_off: usize,
    waiting: usize,
    blocked: usize,
    arrived: usize,
}

/// Which of four places a character is bound for. Each has its colour.
#[derive(Component)]
struct Bound(usize);

fn main() -> AppExit {
    window_app("crowd")
        .add_plugins((
            PathfindingPlugin::default(),
            PathfindingDiagnosticsPlugin::default(),
            PathGizmosPlugin,
            FrameTimeDiagnosticsPlugin::default(),
        ))
        .insert_resource(Time::<Fixed>::from_hz(if IS_DEV { 20.0 } else { 64.0 }))
        // A machine that cannot keep up slows the walk down, instead of running ever more ticks in a frame.
        .insert_resource(Time::<Virtual>::from_max_delta(Duration::from_millis(100)))
        .init_state::<Level>()
        .init_resource::<Occupants>()
        .init_resource::<Census>()
        .add_plugins((town::plugin, depot::plugin, drawing::plugin, panels::plugin))
        .add_systems(Update, take_census)
        .add_systems(FixedPreUpdate, share_the_map)
        .run()
}

/// Only one component is needed. It can be added or removed while a character walks.
fn share_the_map(
    mut commands: Commands,
    ghosts: Query<Entity, (With<Bound>, Without<Occupant>)>,
    solid: Query<Entity, (With<Bound>, With<Occupant>)>,
    occupants: Res<Occupants>,
) {
    if occupants.0 {
        for entity in &ghosts {
            commands.entity(entity).insert(Occupant::default());
        }
    } else {
        for entity in &solid {
            commands.entity(entity).remove::<Occupant>();
        }
    }
}

fn take_census(crowd: Query<&PathStatus, With<Bound>>, mut census: ResMut<Census>) {
    let mut now = Census::default();
    for status in &crowd {
        match status.state() {
            PathState::NoRoute(_) => now.cut_off += 1,
            PathState::Searching => now.searching += 1,
            PathState::Waiting => now.waiting += 1,
            PathState::Blocked => now.blocked += 1,
            PathState::Arrived => now.arrived += 1,
            _ => now.walking += 1,
        }
    }
    if census.set_if_neq(now) {
        debug!("{now:?}");
    }
}
