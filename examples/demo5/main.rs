//! A chase through a village, with a map editor. Walk with WASD, the arrows or a click.
//!
//! Start with `chase.rs`: it has everything that a game needs to make one character hunt another.

mod chase;
mod headless;
mod hud;
mod player;
mod timing;
mod villagers;

use bevy::prelude::*;
use bevy_tilepath::prelude::*;
use tilepath_examples::*;

use chase::{Chaser, Player};

pub(crate) fn main() -> AppExit {
    let mut app = match try_window_app("demo5") {
        Ok(app) => app,
        Err(why) => {
            println!("Running the chase as text, as {why}.");
            return headless::run();
        }
    };
    app.add_plugins((PathfindingPlugin::default(), PathGizmosPlugin))
        .add_plugins(EditorPlugin {
            file: "village-edited.nav.ron",
            tile: '#',
        })
        .add_plugins((
            chase::plugin,
            player::plugin,
            villagers::plugin,
            hud::plugin,
        ))
        .add_systems(Startup, dress.after(chase::setup))
        .run()
}

/// Adds the sprites and the camera. The chase also runs without them.
fn dress(
    mut commands: Commands,
    map: Single<Entity, With<NavMap>>,
    player: Single<Entity, With<Player>>,
    chaser: Single<Entity, With<Chaser>>,
    art: Res<Art>,
    mut view: ResMut<View>,
) {
    commands.entity(*map).insert(MapPicture::default());
    commands.entity(*player).insert(art.figure(Costume::Hero));
    commands.entity(*chaser).insert(art.figure(Costume::Chaser));
    view.follow = Some(*player);
    (view.zoom, view.narrow_zoom) = (Some(2.5), Some(1.5));
}
