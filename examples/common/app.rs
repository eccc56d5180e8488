//! Opens the window, and finds the assets.

use std::panic;

use bevy::asset::{AssetMetaCheck, UnapprovedPathMode};
use bevy::ecs::schedule::SingleThreadedExecutor;
use bevy::log::{DEFAULT_FILTER, LogPlugin};
use bevy::prelude::*;
use bevy_ecs_tilemap::TilemapPlugin;
use bevy_egui::EguiPlugin;
use bevy_tilepath::prelude::*;

use crate::{Art, asset_folder, cursor, figure, picture, platform, trace, ui, unsaved, view};

/// What Bevy's panic says when there is no display.
const WINIT_FAILURE: &str = "Failed to build event loop";
const NO_DISPLAY: &str = "no display can be opened";
/// Keeps Bevy's notices from coming before an example's own first line.
const QUIET: &str = "bevy_app=warn,bevy_render=warn,bevy_winit=warn";

/// Reads `assets/<name>.nav.ron`.
pub fn shipped_map(name: &str) -> Result<NavGrid> {
    let file = format!("{name}.nav.ron");
    Ok(crate::editor::read_map(
        &file,
        platform::shipped_file(&file),
    )?)
}

/// An app with a window, a camera, egui and all of this crate but the editor. Add `PathfindingPlugin` to it.
///
/// Where no window can be opened it says why and ends the process.
pub fn window_app(title: &str) -> App {
    try_window_app(title).unwrap_or_else(|why| give_up(&why))
}

/// For an app that adds `DefaultPlugins` itself: with no display, says so in one line in place of Bevy's panic.
pub fn explain_missing_display() {
    let usual = panic::take_hook();
    panic::set_hook(Box::new(move |panic| match panic.payload_as_str() {
        Some(message) if message.contains(WINIT_FAILURE) => give_up(NO_DISPLAY),
        _ => usual(panic),
    }));
}

fn give_up(why: &str) -> ! {
    eprintln!("This example needs a window, but {why}.");
    std::process::exit(1)
}

/// Like [`window_app`], but returns why no window can be opened.
pub fn try_window_app(title: &str) -> Result<App, String> {
    let mut app = try_default_plugins(title)?;
    app.add_plugins((TilemapPlugin, EguiPlugin::default(), FewerThreadsPlugin))
        .insert_resource(ClearColor(Color::srgb_u8(24, 22, 34)))
        .init_resource::<Art>()
        .add_systems(Update, widen_lines)
        .add_plugins((
            view::plugin,
            cursor::plugin,
            figure::plugin,
            picture::plugin,
            ui::plugin,
            unsaved::plugin,
            trace::plugin,
        ));
    Ok(app)
}

/// Unoptimised, handing these small systems to other threads takes far longer than running them.
struct FewerThreadsPlugin;

impl Plugin for FewerThreadsPlugin {
    fn build(&self, _: &mut App) {}

    fn cleanup(&self, app: &mut App) {
        if cfg!(debug_assertions) {
            for (_, schedule) in app.world_mut().resource_mut::<Schedules>().iter_mut() {
                schedule.set_executor(SingleThreadedExecutor::new());
            }
        }
    }
}

/// Bevy's lines are too fine to stand out against pixel art. Their width is in the screen's physical pixels.
fn widen_lines(mut gizmos: ResMut<GizmoConfigStore>, window: Single<&Window, Changed<Window>>) {
    for (_, config, _) in gizmos.iter_mut() {
        config.line.width = (2.0 * window.scale_factor()).max(3.0);
    }
}

/// Bevy panics without a display or a graphics driver, and trying is the only sure way to find out.
fn try_default_plugins(title: &str) -> Result<App, String> {
    let hook = panic::take_hook();
    panic::set_hook(Box::new(|_| {}));
    let app = panic::catch_unwind(|| with_default_plugins(title));
    panic::set_hook(hook);
    app.map_err(|panic| {
        let message = panic.downcast_ref::<String>().map(String::as_str);
        match message.or(panic.downcast_ref::<&str>().copied()) {
            Some(message) if !message.contains(WINIT_FAILURE) => {
                format!("Bevy cannot start ({})", message.replace('\n', " "))
            }
            _ => NO_DISPLAY.to_owned(),
        }
    })
}

fn with_default_plugins(title: &str) -> App {
    let window = Window {
        title: format!("Tilepath: {title}"),
        resolution: (1280, 720).into(),
        canvas: Some("#demo".into()),
        fit_canvas_to_parent: true,
        ..default()
    };
    let mut app = App::new();
    app.add_plugins(
        DefaultPlugins
            .set(ImagePlugin::default_nearest())
            .set(AssetPlugin {
                file_path: asset_folder().to_string_lossy().into_owned(),
                // A level file on the command line may be anywhere.
                unapproved_path_mode: UnapprovedPathMode::Allow,
                // A browser would log each missing `*.meta` as an error.
                meta_check: AssetMetaCheck::Never,
                ..default()
            })
            .set(LogPlugin {
                filter: format!("{DEFAULT_FILTER},{QUIET}"),
                ..default()
            })
            .set(WindowPlugin {
                primary_window: Some(window),
                // `unsaved.rs` handles the request, so that it can warn first.
                close_when_requested: false,
                ..default()
            }),
    );
    app
}
