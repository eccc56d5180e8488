//! The editor's side bar.

use bevy::prelude::*;
use bevy_egui::egui::{self, Key, Modifiers};
use bevy_egui::{EguiContexts, EguiTextureHandle};
use bevy_tilepath::prelude::*;

use super::{Editor, Tool, file};
use crate::{Art, ui};

const LAYERS: [&str; 3] = ["Ground", "Things", "Overhead"];
/// The height that the tools leave for the file's controls and the last message.
const FOOT: f32 = 190.0;

pub(super) fn show(
    mut egui: EguiContexts,
    mut editor: ResMut<Editor>,
    mut map: Single<&mut NavMap>,
    art: Res<Art>,
) -> Result {
    let sheet = egui.add_image(EguiTextureHandle::Weak(art.tiles.id()));
    ui::side_bar(egui.ctx_mut()?, "editor", |ui| {
        let room = egui::vec2(
            ui.available_width(),
            (ui.available_height() - FOOT).max(FOOT),
        );
        ui.allocate_ui(room, |ui| {
            ui.set_min_size(room);
            editor.tools(ui, &mut map, sheet);
        });
        ui.separator();
        ui.horizontal(|ui| editor.undo_buttons(ui, &mut map));
        editor.file_controls(ui, &mut map);
        match &editor.news {
            Some(Ok(done)) => ui.colored_label(ui::GREEN, done),
            Some(Err(why)) => ui.colored_label(ui::RED, why),
            None => ui.weak("Drag on the map. The right button takes away what the left one puts."),
        };
    });
    Ok(())
}

// These take `Mut`, so that the map counts as changed only when it is.
impl Editor {
    fn tools(&mut self, ui: &mut egui::Ui, map: &mut Mut<NavMap>, sheet: egui::TextureId) {
        ui.spacing_mut().item_spacing.x = 3.0;
        ui.horizontal(|ui| {
            // Five must fit the panel's width.
            ui.spacing_mut().button_padding.x = 3.0;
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
        if action(ui, "Undo", Key::Z, self.history.can_undo()) {
            self.end_stroke();
            self.history.undo(map.grid_mut());
            self.report(Ok("Undone".to_owned()));
        }
        if action(ui, "Redo", Key::Y, self.history.can_redo()) {
            self.history.redo(map.grid_mut());
            self.report(Ok("Redone".to_owned()));
        }
    }

    fn file_controls(&mut self, ui: &mut egui::Ui, map: &mut Mut<NavMap>) {
        ui::name(&ui.text_edit_singleline(&mut self.file), "File");
        let name = self.file.trim().to_owned();
        ui.horizontal(|ui| {
            if action(ui, "Save", Key::S, !name.is_empty()) {
                let saved = file::write_map(&name, map.grid());
                self.report(saved.map(|()| format!("Saved {name}")));
            }
            if action(ui, "Load", Key::O, !name.is_empty()) {
                self.request.ask(&name);
            }
            if let Some((name, bytes)) = self.request.take() {
                let loaded = file::read_map(&name, bytes).map(|grid| {
                    self.history.record(std::mem::replace(map.grid_mut(), grid));
                    format!("Loaded {name}")
                });
                self.report(loaded);
            }
        });
    }
}

/// Whether a button was clicked, or its shortcut pressed.
fn action(ui: &mut egui::Ui, text: &str, key: Key, enabled: bool) -> bool {
    let shortcut = egui::KeyboardShortcut::new(Modifiers::COMMAND, key);
    let button = egui::Button::new(text).min_size(egui::vec2(98.0, 0.0));
    let button = ui
        .add_enabled(enabled, button)
        .on_hover_text(ui.ctx().format_shortcut(&shortcut));
    let is_typing = ui.ctx().text_edit_focused();
    button.clicked()
        || enabled && !is_typing && ui.input_mut(|input| input.consume_shortcut(&shortcut))
}
