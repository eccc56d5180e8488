//! Shows any level file that the command line names, with its blocked cells drawn.

use std::path::PathBuf;

use bevy::asset::{AssetLoadError, UntypedAssetLoadFailedEvent};
use bevy::prelude::*;
use bevy_egui::egui::Align2;
use bevy_egui::{EguiContexts, EguiPrimaryContextPass};
use bevy_tilepath::prelude::*;

use crate::errand::show_title;
use crate::{Art, Costume, View, click_to_walk, ui};

/// The arguments `FILE [KIND=NAME]...`. As a plugin it puts a hero on the map, and fits the map into the window.
#[derive(Resource, Clone)]
pub struct LevelFile {
    /// The file, as an absolute path.
    pub path: PathBuf,
    /// The kind and the name of each further argument.
    pub selectors: Vec<(String, String)>,
}

impl LevelFile {
    /// Returns `None` if there are no arguments. If an argument is invalid, it prints the usage and ends the process.
    pub fn from_arguments(kinds: &[&str]) -> Option<Self> {
        let refuse = |problem: String| -> ! {
            eprintln!(
                "{problem}\nThe arguments are FILE [KIND=NAME]..., where a KIND is one of {kinds:?}."
            );
            std::process::exit(2)
        };
        let mut arguments = std::env::args_os().skip(1);
        let file = PathBuf::from(arguments.next()?);
        let path = (file.canonicalize())
            .unwrap_or_else(|error| refuse(format!("{}: {error}", file.display())));
        let split = |argument: std::ffi::OsString| match argument
            .to_str()
            .and_then(|text| text.split_once('='))
        {
            Some((kind, name)) if kinds.contains(&kind) => (kind.to_owned(), name.to_owned()),
            _ => refuse(format!(
                "{} is not of the form KIND=NAME.",
                argument.display()
            )),
        };
        Some(Self {
            path,
            selectors: arguments.map(split).collect(),
        })
    }
}

impl Plugin for LevelFile {
    fn build(&self, app: &mut App) {
        let name = self.path.file_name().unwrap_or_default().to_string_lossy();
        app.insert_resource(self.clone())
            .add_plugins((click_to_walk, show_title(name.into_owned())))
            .add_systems(Startup, draw_blocked_cells)
            .add_systems(Update, survey)
            .add_systems(EguiPrimaryContextPass, show_load_error);
    }
}

/// Shows why the level, or a picture that it uses, did not load. Bevy only logs the reason.
fn show_load_error(
    mut egui: EguiContexts,
    mut failures: MessageReader<UntypedAssetLoadFailedEvent>,
    mut shown: Local<Option<(String, String)>>,
) -> Result {
    if let Some(failure) = failures.read().last() {
        let name = failure.path.path().file_name().unwrap_or_default();
        let title = format!("Cannot load {}", name.display());
        let reason = match &failure.error {
            AssetLoadError::AssetLoaderError(loader) => loader.error().to_string(),
            other => other.to_string(),
        };
        // A `BevyError` prints a backtrace after its first line.
        let reason = reason.lines().next().unwrap_or_default().to_owned();
        info!("{title}: {reason}");
        *shown = Some((title, reason));
    }
    if let Some((title, reason)) = shown.clone() {
        ui::card(egui.ctx_mut()?, Align2::CENTER_CENTER, |ui| {
            ui::heading(ui, &title);
            ui.colored_label(ui::RED, reason);
            if ui.button("Close").clicked() {
                *shown = None;
            }
        });
    }
    Ok(())
}

fn draw_blocked_cells(mut store: ResMut<GizmoConfigStore>) {
    let (_, gizmos) = store.config_mut::<PathGizmos>();
    (gizmos.blocked, gizmos.floor) = (true, Some(0));
}

fn survey(
    mut commands: Commands,
    map: Single<&NavMap, Changed<NavMap>>,
    heroes: Query<(), With<Pathfinder>>,
    art: Res<Art>,
    mut view: ResMut<View>,
) {
    let (grid, floor) = (map.grid(), &map.grid().floors()[0]);
    let cells = || {
        floor
            .rows()
            .flat_map(|y| floor.columns().map(move |x| NavPos::new(x, y)))
    };
    let bounds = cells().fold(Rect::EMPTY, |bounds, cell| {
        bounds.union_point(map.tile_to_world(cell))
    });
    view.bounds = Some(bounds.inflate(16.0));
    let open = || cells().filter(|&cell| grid.is_walkable(cell));
    info!(
        "{} of {} cells are walkable",
        open().count(),
        cells().count()
    );

    let distance = |&cell: &NavPos| map.tile_to_world(cell).distance(bounds.center()) as u32;
    if let Some(start) = open().min_by_key(distance).filter(|_| heroes.is_empty()) {
        commands.spawn((
            art.figure(Costume::Hero),
            Transform::from_translation(map.tile_to_world(start).extend(0.0)),
            TargetPos::tile(start),
            Pathfinder::optimal(),
        ));
    }
}
