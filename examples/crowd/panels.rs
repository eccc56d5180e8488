//! The controls along the top, and the figures down the side.

use bevy::diagnostic::{DiagnosticPath, DiagnosticsStore, FrameTimeDiagnosticsPlugin};
use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use bevy_egui::{EguiContexts, EguiPrimaryContextPass, egui};
use bevy_tilepath::prelude::*;
use tilepath_examples::*;

use crate::depot::Depot;
use crate::town::{CROWDS, Settings, Wave};
use crate::{Census, IS_DEV, Level, Occupants};

pub fn plugin(app: &mut App) {
    let panels = (
        show_town.run_if(in_state(Level::Town)),
        show_depot.run_if(in_state(Level::Depot)),
    );
    app.add_systems(EguiPrimaryContextPass, panels);
}

/// The parts of the panels that both levels share.
#[derive(SystemParam)]
struct Shared<'w> {
    level: Res<'w, State<Level>>,
    next_level: ResMut<'w, NextState<Level>>,
    occupants: ResMut<'w, Occupants>,
    gizmos: ResMut<'w, GizmoConfigStore>,
    diagnostics: Res<'w, DiagnosticsStore>,
    budget: Res<'w, SearchBudget>,
    census: Res<'w, Census>,
}

impl Shared<'_> {
    fn top_bar(&mut self, egui: &egui::Context, contents: impl FnOnce(&mut egui::Ui)) {
        ui::top_bar(egui, "Crowd", |ui| {
            for level in [Level::Town, Level::Depot] {
                let is_shown = *self.level == level;
                if ui
                    .selectable_label(is_shown, format!("{level:?}"))
                    .clicked()
                    && !is_shown
                {
                    self.next_level.set(level);
                }
            }
            ui.separator();
            ui.checkbox(&mut self.occupants.0, "Occupants");
            let (_, gizmos) = self.gizmos.config_mut::<PathGizmos>();
            ui.checkbox(&mut gizmos.held, "Held tiles");
            ui.checkbox(&mut gizmos.waiting, "Waiters");
            ui.separator();
            contents(ui);
        });
    }

    fn side_bar(&self, egui: &egui::Context, help: &str, contents: impl FnOnce(&mut egui::Ui)) {
        ui::side_bar(egui, "figures", 250.0, |ui| {
            ui.label(help);
            ui.separator();
            show_diagnostics(ui, &self.diagnostics, &self.budget);
            ui.separator();
            show_census(ui, &self.census);
            ui.separator();
            contents(ui);
            if IS_DEV {
                ui.separator();
                ui.weak("This build is not optimised. Run it with --release for its real speed.");
            }
        });
    }
}

fn show_town(
    mut egui: EguiContexts,
    mut shared: Shared,
    mut settings: ResMut<Settings>,
    wave: Res<Wave>,
) -> Result {
    let (egui, mut asked) = (egui.ctx_mut()?, *settings);
    shared.top_bar(egui, |ui| {
        let chosen = asked.characters.to_string();
        ui::drop_down(ui, "Characters", &chosen, 70.0, |ui| {
            for count in CROWDS {
                ui.selectable_value(&mut asked.characters, count, count.to_string());
            }
        });
        ui.checkbox(&mut asked.flow_fields, "Flow fields");
        if ui.button("Move the flags").clicked() {
            settings.set_changed();
        }
    });
    settings.set_if_neq(asked);
    let help = "Drag to paint walls, with the right button to erase. The wheel zooms.";
    shared.side_bar(egui, help, |ui| {
        ui::heading(ui, "The last order to all");
        ui::figures(
            ui,
            [
                ("Unanswered", wave.waiting.len().to_string()),
                ("Ticks taken", wave.ticks.to_string()),
                ("From flow fields", wave.from_fields.to_string()),
            ],
        );
    });
    Ok(())
}

fn show_depot(mut egui: EguiContexts, mut shared: Shared, mut depot: ResMut<Depot>) -> Result {
    let egui = egui.ctx_mut()?;
    shared.top_bar(egui, |ui| {
        let button = egui::Button::new("Back to work");
        if ui.add_enabled(depot.meeting.is_some(), button).clicked() {
            depot.meeting = None;
        }
    });
    let help = "Click to call everybody. Right-click to post a guard, or to dismiss one.";
    shared.side_bar(egui, help, |ui| {
        ui::heading(ui, "Work");
        ui::figures(
            ui,
            [
                ("Trips made", depot.trips.to_string()),
                ("Pairs that overlap", depot.overlaps.to_string()),
            ],
        );
    });
    Ok(())
}

fn show_diagnostics(ui: &mut egui::Ui, store: &DiagnosticsStore, budget: &SearchBudget) {
    type Measured = PathfindingDiagnosticsPlugin;
    let read = |path: DiagnosticPath| store.get(&path).and_then(|it| it.smoothed()).unwrap_or(0.0);
    ui::heading(ui, "Each tick");
    ui::figures(
        ui,
        [
            ("Searching", format!("{:.2} ms", read(Measured::TIME))),
            ("Searches", format!("{:.0}", read(Measured::SEARCHES))),
            ("Steps", format!("{:.0}", read(Measured::STEPS))),
            ("Budget", budget.steps_per_tick.to_string()),
            ("Queue", format!("{:.0}", read(Measured::QUEUE))),
        ],
    );
    let frames = read(FrameTimeDiagnosticsPlugin::FPS);
    ui.weak(format!("{frames:.0} frames a second"));
}

fn show_census(ui: &mut egui::Ui, census: &Census) {
    ui::heading(ui, "Characters");
    ui::figures(
        ui,
        [
            ("Walking", census.walking.to_string()),
            ("Searching", census.searching.to_string()),
            ("Cut off", census.cut_off.to_string()),
            ("Waiting", census.waiting.to_string()),
            ("Blocked", census.blocked.to_string()),
            ("Arrived", census.arrived.to_string()),
        ],
    );
}
