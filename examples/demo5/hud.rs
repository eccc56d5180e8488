//! The controls of the search, its path and its figures.

use bevy::color::palettes::basic::RED;
use bevy::prelude::*;
use bevy_egui::egui::{self, Align2, RichText};
use bevy_egui::{EguiContexts, EguiPrimaryContextPass};
use bevy_tilepath::prelude::*;
use tilepath_examples::{Editor, Figure, TILE, View, ui};

use super::chase::{Chaser, Player, describe};
use super::timing::Timing;

const HEURISTICS: [(Heuristic, &str); 3] = [
    (
        Heuristic::None,
        "No estimate (Dijkstra). It finds a cheapest route, and usually visits the most cells",
    ),
    (
        Heuristic::Manhattan,
        "Estimates columns plus rows. With diagonals, its route may cost more than the cheapest",
    ),
    (
        Heuristic::Diagonal,
        "Estimates the distance on an empty map. It finds a cheapest route",
    ),
];

/// The chaser's last search, and the time that it took.
#[derive(Resource, Default)]
struct LastSearch(Option<(ComputedPath, Timing)>);

pub fn plugin(app: &mut App) {
    app.init_resource::<LastSearch>()
        .add_observer(note_search)
        .add_systems(Startup, style_gizmos)
        .add_systems(Update, draw_path)
        .add_systems(EguiPrimaryContextPass, (controls, figures, remarks));
}

/// `PathGizmos` would start the path where the last tick left the chaser, and not where it is drawn.
fn style_gizmos(mut gizmos: ResMut<GizmoConfigStore>) {
    let (_, settings) = gizmos.config_mut::<PathGizmos>();
    settings.paths = false;
    settings.visited_color = Color::srgba(1.0, 1.0, 1.0, 0.6);
}

fn draw_path(
    mut gizmos: Gizmos,
    chaser: Single<(&Figure, &Path), With<Chaser>>,
    map: Single<&NavMap>,
) {
    let (figure, path) = *chaser;
    let ahead = path.remaining().iter().map(|&tile| map.tile_to_world(tile));
    gizmos.linestrip_2d(std::iter::once(figure.drawn_at()).chain(ahead), RED);
}

fn note_search(
    search: On<ComputedPath>,
    chasers: Query<(&Path, &CurrentTile, &Pathfinder), With<Chaser>>,
    player: Single<&CurrentTile, With<Player>>,
    map: Single<&NavMap>,
    mut last: ResMut<LastSearch>,
) {
    if let Ok((path, tile, pathfinder)) = chasers.get(search.entity) {
        let tiles = path
            .tiles()
            .iter()
            .map(|tile| format!(" {},{}", tile.x, tile.y));
        info!("search: {}", describe(&search));
        debug!("path:{}", tiles.collect::<String>());
        // A search that found no route leaves no path to take its ends from.
        let from = path.tiles().first().copied().or(tile.get());
        let to = path.tiles().last().copied().or(player.get());
        let timing = Timing::of(&search, map.grid(), from.zip(to), &pathfinder.options);
        last.0 = Some((*search.event(), timing));
    }
}

fn controls(
    mut egui: EguiContexts,
    chaser: Single<(&mut Chaser, &mut Pathfinder)>,
    mut editor: ResMut<Editor>,
    mut gizmos: ResMut<GizmoConfigStore>,
) -> Result {
    let (mut chaser, mut pathfinder) = chaser.into_inner();
    let (_, gizmos) = gizmos.config_mut::<PathGizmos>();
    let mut heuristic = pathfinder.options.heuristic().unwrap_or_default();
    let mut diagonals = pathfinder.options.diagonals();
    ui::top_bar(egui.ctx_mut()?, "Tilepath", |ui| {
        ui::drop_down(ui, "Heuristic", &format!("{heuristic:?}"), 110.0, |ui| {
            for (choice, hint) in HEURISTICS {
                ui.selectable_value(&mut heuristic, choice, format!("{choice:?}"))
                    .on_hover_text(hint);
            }
        });
        ui.checkbox(&mut diagonals, "Diagonals");
        ui.checkbox(&mut gizmos.visited, "Show visited cells");
        ui.checkbox(&mut gizmos.blocked, "Show blocked cells");
        ui.checkbox(&mut chaser.held, "Hold the chaser")
            .on_hover_text(
                "The chaser stands still, so that you can compare searches from one cell",
            );
        editor.switch(ui);
    });

    // Changing a character's options makes the plugin search again.
    let options = pathfinder
        .options
        .clone()
        .with_heuristic(heuristic)
        .with_diagonals(diagonals);
    if options != pathfinder.options {
        info!("options: heuristic {heuristic:?}, diagonals {diagonals}");
        pathfinder.options = options;
    }
    Ok(())
}

fn figures(
    mut egui: EguiContexts,
    last: Res<LastSearch>,
    status: Single<&PathStatus, With<Chaser>>,
    editor: Res<Editor>,
) -> Result {
    let egui = egui.ctx_mut()?;
    let is_narrow = ui::is_narrow(egui);
    // A phone has no room for both the figures and the editor.
    let Some((search, timing)) = last.0.filter(|_| !(is_narrow && editor.is_open())) else {
        return Ok(());
    };
    let time = |ui: &mut egui::Ui| {
        ui::heading(ui, "Compute Time (ms)");
        ui.horizontal(|ui| {
            let size = if is_narrow { 14.0 } else { 26.0 };
            ui.label(RichText::new(format!("{:.3}", timing.milliseconds)).size(size));
            if timing.runs > 1 {
                ui.weak(format!("mean of {}", timing.runs)).on_hover_text(
                    "A browser's clock is too coarse for one search, so the demo repeats it. This is the mean of the fastest of four batches",
                );
            }
            if status.is_searching() {
                ui.spinner();
            }
        });
    };
    ui::card(egui, Align2::RIGHT_TOP, |ui| {
        if is_narrow {
            ui.take_available_width();
            ui.horizontal(time);
        } else {
            ui.set_width(180.0);
            time(ui);
        }
        ui::figures(
            ui,
            [
                ("Outcome", format!("{:?}", search.outcome)),
                ("Search steps", search.steps.to_string()),
                ("Ticks", search.ticks.to_string()),
                ("Length", format!("{} tiles", search.length)),
                ("Weight", format!("{:.2}", search.total_weight)),
            ],
        );
    });
    Ok(())
}

fn remarks(
    mut egui: EguiContexts,
    chaser: Single<(&Chaser, &Figure, &PathStatus)>,
    editor: Res<Editor>,
    view: Res<View>,
) -> Result {
    let (egui, (chaser, figure, status)) = (egui.ctx_mut()?, *chaser);
    let say = |text| {
        ui::MapPainter::new(egui, &view).label(figure.drawn_at() + TILE.with_x(0.0), text, ui::GOLD)
    };
    if chaser.gloat.is_some() {
        say("Got you!");
    } else if matches!(status.state(), PathState::NoRoute(_)) {
        say("No way through!");
    }
    if !editor.is_open() {
        ui::card(egui, Align2::CENTER_BOTTOM, |ui| {
            let hint = ui::mouse_or_touch(
                "WASD, arrows or a click to run   ·   Wheel to zoom",
                "Tap to run   ·   Pinch to zoom",
            );
            ui.label(format!("{hint}   ·   Times caught: {}", chaser.catches));
        });
    }
    Ok(())
}
