//! Walks a level made in LDtk and loaded by `bevy_ecs_ldtk`. Click to walk.
//!
//! In `assets/river.ldtk` the IntGrid layer "Collision" says what blocks and what is slow.
//!
//! `cargo run --features integrations --example ldtk`
//!
//! To see the blocked cells of your own file, name the file and what blocks in it: `-- world.ldtk layer=Collisions`.

use bevy::prelude::*;
use bevy_ecs_ldtk::ldtk::WorldLayout;
use bevy_ecs_ldtk::prelude::*;
use bevy_tilepath::prelude::*;
use tilepath_examples::{ErrandPlugin, LevelFile, window_app};

fn main() -> AppExit {
    let file = LevelFile::from_arguments(&["layer", "value", "tag", "entity"]);
    let mut app = window_app("LDtk");
    app.add_plugins((LdtkPlugin, PathfindingPlugin::default(), PathGizmosPlugin));
    if let Some(file) = file {
        app.add_plugins(file)
            .add_systems(Startup, load_file)
            .add_systems(
                Update,
                select_levels.run_if(resource_changed::<Assets<LdtkProject>>),
            );
    } else {
        let errand = ErrandPlugin::new("LDtk", NavPos::new(2, 5), NavPos::new(20, 4));
        app.add_plugins(errand).add_systems(Startup, load_river);
    }
    app.run()
}

fn load_river(
    mut commands: Commands,
    assets: Res<AssetServer>,
    mut settings: ResMut<LdtkSettings>,
) {
    settings.int_grid_rendering = IntGridRendering::Invisible;
    commands.insert_resource(LevelSelection::index(0));
    commands.spawn((
        LdtkWorldBundle {
            ldtk_handle: assets.load("river.ldtk").into(),
            transform: Transform::from_xyz(-168.0, -88.0, 0.0),
            ..default()
        },
        NavLdtkWorld::default()
            .with_blocked(LdtkSelector::layer("Collision"))
            .with_tile(
                LdtkSelector::named_value("marsh"),
                Tile::new("marsh").with_weight(4.0),
            ),
    ));
}

fn load_file(mut commands: Commands, assets: Res<AssetServer>, file: Res<LevelFile>) {
    let mut settings = NavLdtkWorld::default();
    for (kind, name) in &file.selectors {
        settings = settings.with_blocked(match kind.as_str() {
            "layer" => LdtkSelector::layer(name),
            "value" => LdtkSelector::named_value(name),
            "tag" => LdtkSelector::tag(name),
            _ => LdtkSelector::entity(name),
        });
    }
    let world = LdtkWorldBundle {
        ldtk_handle: assets.load(file.path.clone()).into(),
        // Each layer is drawn 1 above the last, and all must stay under the hero.
        transform: Transform::from_xyz(0.0, 0.0, -100.0),
        ..default()
    };
    commands.spawn((world, settings));
}

/// Takes all levels of depth 0, or only the first level if the project gives them no positions.
fn select_levels(
    world: Single<(&LdtkProjectHandle, &mut LevelSet)>,
    projects: Res<Assets<LdtkProject>>,
    mut settings: ResMut<LdtkSettings>,
) {
    let (handle, mut selected) = world.into_inner();
    let Some(project) = projects.get(handle) else {
        return;
    };
    let layout = project.json_data().world_layout;
    let has_positions = matches!(layout, Some(WorldLayout::Free | WorldLayout::GridVania));
    if has_positions {
        settings.level_spawn_behavior = LevelSpawnBehavior::UseWorldTranslation {
            load_level_neighbors: false,
        };
    }
    let levels = project
        .iter_raw_levels()
        .filter(|level| level.world_depth == 0);
    let levels = levels.take(if has_positions { usize::MAX } else { 1 });
    *selected = LevelSet::from_iids(levels.map(|level| level.iid.clone()));
}
