//! The character who walks the trip. If the map is edited on the way, the plugin finds another route.

use bevy::prelude::*;
use bevy_tilepath::prelude::*;
use tilepath_examples::{Art, Costume, Editor, View};

use super::floor_name;
use super::trip::Trip;

#[derive(Component)]
pub struct Visitor;

pub fn plugin(app: &mut App) {
    app.add_systems(Update, set_off.run_if(resource_changed::<Trip>));
}

fn set_off(
    mut commands: Commands,
    last_visitor: Option<Single<Entity, With<Visitor>>>,
    map: Single<&NavMap>,
    trip: Res<Trip>,
    art: Res<Art>,
    mut view: ResMut<View>,
) {
    if let Some(visitor) = last_visitor {
        commands.entity(*visitor).despawn();
    }
    let Ok(start) = map.grid().destination(&trip.from).map(Destination::pos) else {
        return;
    };
    let visitor = commands
        .spawn((
            Visitor,
            art.figure(Costume::Visitor),
            Transform::from_translation(map.tile_to_world(start).extend(0.0)),
            NavFloor(start.floor),
            TargetPos::destination(&trip.to),
            Pathfinder::optimal()
                .with_options(trip.rules.options())
                .with_link_pause(1.0),
            MovingBehaviour::new(80.0, 900.0),
        ))
        .observe(follow_to_floor)
        .observe(|arrived: On<Arrived>, trip: Res<Trip>| {
            info!("arrived at {}, {}", trip.to, arrived.tile)
        })
        .id();
    view.floor = start.floor;
    view.follow = Some(visitor);
}

fn follow_to_floor(
    change: On<FloorChanged>,
    map: Single<&NavMap>,
    editor: Res<Editor>,
    mut view: ResMut<View>,
) {
    let grid = map.grid();
    let by = super::signs::link_name(grid, change.from, change.to);
    info!("took {by} to {}", floor_name(grid, change.to.floor));
    // The floor must not change under the brush.
    if !editor.is_open() {
        view.floor = change.to.floor;
    }
}
