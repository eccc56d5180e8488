//! Wayfinding in a college of three floors: pick two places, and a visitor walks from one to the other.
//!
//! `trip.rs` asks the map for a route, and `visitor.rs` sends a character along it.

mod panels;
mod signs;
mod trip;
mod visitor;

use bevy::prelude::*;
use bevy_tilepath::prelude::*;
use tilepath_examples::*;

pub(crate) fn main() -> AppExit {
    window_app("building")
        .add_plugins((PathfindingPlugin::default(), PathGizmosPlugin))
        .add_plugins(EditorPlugin {
            file: "building-edited.nav.ron",
            tile: '#',
        })
        .add_plugins((trip::plugin, visitor::plugin, panels::plugin, signs::plugin))
        .add_systems(Startup, setup)
        .run()
}

fn setup(mut commands: Commands, mut view: ResMut<View>) -> Result {
    commands.spawn((
        NavMap::new(shipped_map("building")?, TILE),
        MapPicture::default(),
    ));
    view.narrow_zoom = Some(1.25);
    Ok(())
}

/// A floor's name, or its number if it has none.
fn floor_name(grid: &NavGrid, floor: u16) -> String {
    match grid.floors().get(usize::from(floor)).map(Floor::name) {
        None | Some("") => format!("Floor {floor}"),
        Some(name) => name.to_owned(),
    }
}
