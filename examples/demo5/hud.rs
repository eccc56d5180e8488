//! The controls of the search, its path and its figures.

use bevy::color::palettes::basic::RED;
use bevy::prelude::*;
use bevy_egui::egui::{self, Align2, RichText};
use bevy_egui::{EguiContexts, EguiPrimaryContextPass};
use bevy_tilepath::prelude::*;
use tilepath_examples::{Editor, Figure, TILE, View, ui};

use super::chase::{Chaser, describe};

const HEURISTICS: [(Heuristic, &str); 3] = [
    (
        Heuristic::None,
        "Dijkstra: always a cheapest route, and the most cells visited",
    ),
    (
        Heuristic::Manhattan,
        "The fewest cells visited. With diagonals the route may be a little dearer",
    ),
    (Heuristic::Diagonal, "Always a cheapest route"),
];

#[derive(Resource, Default)]
struct LastSearch(Option<ComputedPath>);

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
    chasers: Query<&Path, With<Chaser>>,
    mut last: ResMut<LastSearch>,
) {
    if let Ok(path) = chasers.get(search.entity) {
        let tiles = path
            .tiles()
            .iter()
            .map(|tile| format!(" {},{}", tile.x, tile.y));
        info!("search: {}", describe(&search));
        debug!("path:{}", tiles.collect::<String>());
        last.0 = Some(*search.event());
    }
}

fn controls(
    mut egui: EguiContexts,
    chaser: Single<(&mut Chaser, &mut Pathfinder)>,
    mut editor: ResMut<Editor>,
    mut gizmos: ResMut<GizmoConfigStore>,
    mut view: ResMut<View>,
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
            .on_hover_text("Compare searches from one spot");
        ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), |ui| {
            editor.switch(ui)
        });
    });
    view.covered = Vec2::new(
        if editor.is_open() {
            ui::SIDE_WIDTH
        } else {
            0.0
        },
        ui::BAR_HEIGHT,
    );

    // Changing a character's options is all that it takes to search again.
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
) -> Result {
    let Some(search) = &last.0 else { return Ok(()) };
    ui::card(egui.ctx_mut()?, Align2::RIGHT_TOP, |ui| {
        ui.set_width(160.0);
        ui::heading(ui, "Compute Time (ms)");
        ui.horizontal(|ui| {
            let time = search.compute_time.as_secs_f64() * 1000.0;
            ui.label(RichText::new(format!("{time:.3}")).size(26.0));
            if status.is_searching() {
                ui.spinner();
            }
        });
        ui::figures(
            ui,
            [
                ("Outcome", format!("{:?}", search.outcome)),
                ("Steps", search.steps.to_string()),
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
            let hint = format!(
                "WASD, arrows or a click to run   ·   Wheel to zoom   ·   Times caught: {}",
                chaser.catches
            );
            ui.add(egui::Label::new(hint).extend());
        });
    }
    Ok(())
}
