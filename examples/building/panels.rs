//! The controls of the trip, and its directions.

use bevy::prelude::*;
use bevy_egui::egui::{self, Align2};
use bevy_egui::{EguiContexts, EguiPrimaryContextPass};
use bevy_tilepath::prelude::*;
use tilepath_examples::{Editor, View, ui};

use super::floor_name;
use super::signs::{legs, link_name};
use super::trip::{Answer, Rules, Trip};

pub fn plugin(app: &mut App) {
    app.add_systems(EguiPrimaryContextPass, show);
}

fn show(
    mut egui: EguiContexts,
    map: Single<&NavMap>,
    answer: Res<Answer>,
    mut trip: ResMut<Trip>,
    mut editor: ResMut<Editor>,
    mut view: ResMut<View>,
) -> Result {
    let (egui, grid) = (egui.ctx_mut()?, map.grid());
    let mut asked = trip.clone();
    ui::top_bar(egui, "Tilepath College", |ui| {
        pick_place(ui, "From", &mut asked.from, grid);
        pick_place(ui, "To", &mut asked.to, grid);
        if ui.button("Swap").clicked() {
            std::mem::swap(&mut asked.from, &mut asked.to);
        }
        if ui.button("Walk again").clicked() {
            trip.set_changed();
        }
        for floor in 0..grid.floors().len() as u16 {
            ui.selectable_value(&mut view.floor, floor, floor_name(grid, floor));
        }
        editor.switch(ui);
    });
    if editor.is_open() {
        ui::card(egui, Align2::RIGHT_TOP, |ui| {
            if !ui::is_narrow(egui) {
                ui.set_width(170.0);
            }
            summary(ui, &answer);
        });
    } else {
        ui::side_bar(egui, "trip", 200.0, |ui| {
            if ui::is_narrow(egui) {
                ui.horizontal_wrapped(|ui| options(ui, &mut asked.rules));
            } else {
                ui::heading(ui, "Options");
                options(ui, &mut asked.rules);
            }
            ui.separator();
            summary(ui, &answer);
            if let Ok(route) = &answer.0 {
                ui.separator();
                directions(ui, route, grid, &trip, view.floor);
            }
        });
    }
    trip.set_if_neq(asked);
    Ok(())
}

/// A drop-down of every destination, grouped by floor. In a wide window, each floor has a column.
fn pick_place(ui: &mut egui::Ui, label: &str, chosen: &mut String, grid: &NavGrid) {
    let (width, floors) = match ui::is_narrow(ui.ctx()) {
        true => (144.0, egui::Layout::top_down(egui::Align::Min)),
        false => (120.0, egui::Layout::left_to_right(egui::Align::Min)),
    };
    ui::drop_down(ui, label, &chosen.clone(), width, |ui| {
        ui.with_layout(floors, |ui| {
            for floor in 0..grid.floors().len() as u16 {
                ui.vertical(|ui| {
                    ui::heading(ui, &floor_name(grid, floor));
                    for place in grid
                        .destinations()
                        .iter()
                        .filter(|place| place.pos().floor == floor)
                    {
                        ui.selectable_value(chosen, place.name().to_owned(), place.name());
                    }
                });
            }
        });
    });
}

fn options(ui: &mut egui::Ui, rules: &mut Rules) {
    ui.checkbox(&mut rules.accessible_only, "Accessible only")
        .on_hover_text("No stairs or steps");
    ui.checkbox(&mut rules.no_outside, "Stay indoors");
    ui.checkbox(&mut rules.prefer_elevator, "Prefer the elevator")
        .on_hover_text("Stairs only if there is no other way");
    ui.checkbox(&mut rules.diagonals, "Diagonals");
    ui.horizontal(|ui| {
        let mut is_limited = rules.max_floor_changes.is_some();
        if ui
            .checkbox(&mut is_limited, "Limit floor changes")
            .changed()
        {
            rules.max_floor_changes = is_limited.then_some(1);
        }
        if let Some(limit) = &mut rules.max_floor_changes {
            ui.add(egui::DragValue::new(limit).range(0..=9).speed(0.05));
        }
    });
}

fn summary(ui: &mut egui::Ui, answer: &Answer) {
    match &answer.0 {
        Ok(route) => {
            ui::heading(ui, "Route");
            ui::figures(
                ui,
                [
                    ("Total weight", format!("{:.2}", route.total_weight())),
                    ("Floor changes", route.floor_changes().to_string()),
                    ("Tiles", route.tiles().len().to_string()),
                ],
            );
        }
        Err(why) => {
            ui::heading(ui, "No route");
            ui.colored_label(ui::RED, why);
        }
    }
}

/// The directions for the floor that is shown are brighter.
fn directions(ui: &mut egui::Ui, route: &Route, grid: &NavGrid, trip: &Trip, on_view: u16) {
    ui::heading(ui, "Directions");
    let mut legs = legs(route).peekable();
    while let Some(leg) = legs.next() {
        let (end, tiles) = (leg[leg.len() - 1], leg.len() - 1);
        let text = match legs.peek().map(|next| next[0]) {
            Some(next) if tiles == 0 => format!("Go on to {}.", floor_name(grid, next.floor)),
            Some(next) => {
                let (link, floor) = (link_name(grid, end, next), floor_name(grid, next.floor));
                format!("Walk {tiles} tiles, then take {link} to {floor}.")
            }
            None if tiles == 0 => format!("You are at {}.", trip.to),
            None => format!("Walk {tiles} tiles to {}.", trip.to),
        };
        match end.floor == on_view {
            true => ui.label(text),
            false => ui.weak(text),
        };
    }
}
