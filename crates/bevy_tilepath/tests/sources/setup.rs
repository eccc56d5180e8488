//! The plugin among Bevy's own, in any order.

use bevy::ecs::schedule::{LogLevel, ScheduleBuildSettings};
use bevy::prelude::*;
use bevy_tilepath::prelude::*;

use crate::files::Folder;
use crate::harness::{Game, at};

#[test]
fn files_load_whichever_of_the_two_plugins_comes_first() {
    let folder = Folder::with("a.nav.ron", ".#");
    let before = Game::with((PathfindingPlugin::default(), folder.plugin()));
    let after = Game::with((folder.plugin(), PathfindingPlugin::default()));
    for mut game in [before, after] {
        let map = game.load("a.nav.ron");
        assert_eq!(game.picture(map, 0), ".#");
    }
}

#[test]
fn all_else_works_with_no_asset_server_and_no_gizmos() {
    let mut game = Game::with((PathGizmosPlugin, PathfindingPlugin::default()));
    let mut store = game.world_mut().resource_mut::<GizmoConfigStore>();
    store.config_mut::<PathGizmos>().1.blocked = true;
    let (map, _) = game.level("...");
    let walker = game.send(map, at(0, 0), at(2, 0));
    assert_eq!(game.walk(walker).len(), 3);
}

#[test]
fn both_sources_follow_the_plugin_into_another_schedule() {
    let folder = Folder::with("a.nav.ron", ".#");
    let mut game = Game::with((PathfindingPlugin::new(PostUpdate), folder.plugin()));
    let file = game.load("a.nav.ron");
    let (map, layer) = game.level("..");
    game.repaint(layer, 0, 0, crate::level::ROCK);
    game.frames_without_a_tick(1);
    assert_eq!([file, map].map(|map| game.picture(map, 0)), [".#", "#."]);
}

#[test]
fn the_tick_has_no_ambiguities_with_every_feature() {
    let folder = Folder::with("a.nav.ron", ".");
    let mut app = App::new();
    app.add_plugins((MinimalPlugins, folder.plugin()))
        .add_plugins((PathfindingPlugin::default(), PathGizmosPlugin))
        .add_plugins(PathfindingDiagnosticsPlugin::default())
        .finish();
    app.world_mut()
        .schedule_scope(FixedUpdate, |world, schedule| {
            schedule.set_build_settings(ScheduleBuildSettings {
                ambiguity_detection: LogLevel::Error,
                ..default()
            });
            if let Err(error) = schedule.initialize(world) {
                panic!("{}", error.to_string(schedule.graph(), world));
            }
        });
}
