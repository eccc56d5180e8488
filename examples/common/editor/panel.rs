//! The editor's side bar.

use bevy::prelude::*;
use bevy_egui::egui::{self, Align2, Key, Modifiers};
use bevy_egui::{EguiContexts, EguiTextureHandle};
use bevy_tilepath::prelude::*;

use super::{Editor, Tool, file};
use crate::{Art, ui};

const LAYERS: [&str; 3] = ["Ground", "Things", "Overhead"];

pub(super) fn show(
    mut egui: EguiContexts,
    mut editor: ResMut<Editor>,
    mut map: Single<&mut NavMap>,
    art: Res<Art>,
) -> Result {
    let sheet = egui.add_image(EguiTextureHandle::Weak(art.tiles.id()));
    let egui = egui.ctx_mut()?;
    ui::side_bar(egui, "editor", 250.0, |ui| {
        // The height in pixels that the tools leave for the buttons and the last message.
        let foot = if ui::is_narrow(egui) { 66.0 } else { 150.0 };
        let room = egui::vec2(
            ui.available_width(),
            (ui.available_height() - foot).max(150.0),
        );
        ui.allocate_ui(room, |ui| {
            ui.set_min_size(room);
            editor.tools(ui, &mut map, sheet);
        });
        ui.separator();
        ui.horizontal_wrapped(|ui| {
            editor.undo_buttons(ui, &mut map);
            editor.file_buttons(ui, &mut map);
        });
        if !ui::is_narrow(egui) {
            ui::name(&ui.text_edit_singleline(&mut editor.file), "File");
        }
        match &editor.news {
            Some(Ok(done)) => ui.colored_label(ui::GREEN, done),
            _ => ui.weak(ui::mouse_or_touch(
                "Drag on the map to edit. Drag with the right button to remove.",
                "Drag to edit. Hold and then drag to remove.",
            )),
        };
    });
    if let Some(Err(why)) = editor.news.clone() {
        ui::card(egui, Align2::CENTER_BOTTOM, |ui| {
            ui.colored_label(ui::RED, why);
            if ui.button("Close").clicked() {
                editor.news = None;
            }
        });
    }
    Ok(())
}

// These methods take `Mut`, so that the map is marked as changed only by an edit.
impl Editor {
    fn tools(&mut self, ui: &mut egui::Ui, map: &mut Mut<NavMap>, sheet: egui::TextureId) {
        ui.spacing_mut().item_spacing.x = 3.0;
        ui.horizontal(|ui| {
            // Five buttons must fit the width of the column.
            if !ui::is_narrow(ui.ctx()) {
                ui.spacing_mut().button_padding.x = 3.0;
            }
            for tool in [
                Tool::Paint,
                Tool::Erase,
                Tool::Weight,
                Tool::Edge,
                Tool::Link,
            ] {
                ui.selectable_value(&mut self.tool, tool, format!("{tool:?}"));
            }
        });
        ui.separator();
        match self.tool {
            Tool::Paint => {
                self.layers(ui, map.grid());
                self.palette(ui, map.grid(), sheet);
            }
            Tool::Erase => self.layers(ui, map.grid()),
            Tool::Weight => {
                let slider = egui::Slider::new(&mut self.weight, 0.01..=10_000.0);
                ui.add(slider.logarithmic(true).max_decimals(2));
                ui.weak("What it costs to enter a cell, in place of its tile's weight.");
            }
            Tool::Edge => self.edge.form(ui),
            Tool::Link => self.link_tools(ui, map),
        }
    }

    fn layers(&mut self, ui: &mut egui::Ui, grid: &NavGrid) {
        let count = grid
            .floors()
            .iter()
            .map(Floor::layers)
            .fold(LAYERS.len(), usize::max);
        ui.horizontal_wrapped(|ui| {
            for layer in 0..count {
                let name = LAYERS
                    .get(layer)
                    .map_or(format!("Layer {layer}"), |&name| name.to_owned());
                ui.selectable_value(&mut self.layer, layer, name);
            }
        });
    }

    fn undo_buttons(&mut self, ui: &mut egui::Ui, map: &mut Mut<NavMap>) {
        // egui would also match Ctrl+Shift+Z to Ctrl+Z, so the longer shortcut is consumed first.
        let shift_z = is_pressed(ui, Modifiers::COMMAND | Modifiers::SHIFT, Key::Z);
        if action(ui, "Undo", Key::Z, self.history.can_undo()) {
            self.end_stroke();
            self.history.undo(map.grid_mut());
            self.report(Ok("Undone".to_owned()));
        }
        let can_redo = self.history.can_redo();
        if action(ui, "Redo", Key::Y, can_redo) || shift_z && can_redo {
            self.history.redo(map.grid_mut());
            self.report(Ok("Redone".to_owned()));
        }
    }

    fn file_buttons(&mut self, ui: &mut egui::Ui, map: &mut Mut<NavMap>) {
        let name = self.file.trim().to_owned();
        if action(ui, "Save", Key::S, !name.is_empty()) {
            let saved = file::write_map(&name, map.grid()).map(|()| {
                (self.on_disk, self.is_unsaved) = (Some(map.grid().clone()), false);
                format!("Saved {name}")
            });
            self.report(saved);
        }
        if action(ui, "Load", Key::O, !name.is_empty()) {
            self.request.ask(&name);
        }
        if let Some((name, bytes)) = self.request.take() {
            let loaded = file::read_map(&name, bytes).map(|grid| {
                self.on_disk = Some(grid.clone());
                self.history.record(std::mem::replace(map.grid_mut(), grid));
                format!("Loaded {name}")
            });
            self.report(loaded);
        }
    }
}

/// Whether a button was clicked, or its shortcut pressed.
fn action(ui: &mut egui::Ui, text: &str, key: Key, enabled: bool) -> bool {
    let shortcut = egui::KeyboardShortcut::new(Modifiers::COMMAND, key);
    let in_a_row = if ui::is_narrow(ui.ctx()) { 4.0 } else { 2.0 };
    let width = (ui.max_rect().width() / in_a_row - ui.spacing().item_spacing.x).floor();
    // `add_enabled` puts a disabled button in a child `Ui`, which would not wrap.
    if ui.available_size_before_wrap().x < width {
        ui.end_row();
    }
    let button = egui::Button::new(text).min_size(egui::vec2(width, 0.0));
    let button = ui
        .add_enabled(enabled, button)
        .on_hover_text(ui.ctx().format_shortcut(&shortcut));
    button.clicked() || enabled && is_pressed(ui, Modifiers::COMMAND, key)
}

/// Consumes a shortcut, unless the user is typing in a text field.
fn is_pressed(ui: &egui::Ui, modifiers: Modifiers, key: Key) -> bool {
    !ui.ctx().text_edit_focused() && ui.input_mut(|input| input.consume_key(modifiers, key))
}
