//! Adds and removes stairs, elevators and portals, and puts them out of service.

use bevy::prelude::*;
use bevy_egui::egui;
use bevy_tilepath::prelude::*;

use super::Editor;
use crate::{Cursor, ui};

/// A link that is being put together.
pub(super) struct Draft {
    kind: LinkKind,
    pub(super) stops: Vec<NavPos>,
    cost: f64,
    one_way: bool,
}

impl Default for Draft {
    fn default() -> Self {
        Self::new(LinkKind::Portal)
    }
}

impl Draft {
    fn new(kind: LinkKind) -> Self {
        Self {
            kind,
            stops: Vec::new(),
            cost: Link::new("", kind, []).cost(),
            one_way: false,
        }
    }

    /// A click adds a stop, and another on the same cell takes it away.
    pub(super) fn pick_stop(&mut self, cursor: &Cursor) {
        let Some(click) = cursor.click(MouseButton::Left) else {
            return;
        };
        match self.stops.iter().position(|&stop| stop == click.tile) {
            Some(index) => drop(self.stops.remove(index)),
            None => self.stops.push(click.tile),
        }
        info!("the new link has {} stops", self.stops.len());
    }
}

impl Editor {
    pub(super) fn link_tools(&mut self, ui: &mut egui::Ui, map: &mut Mut<NavMap>) {
        egui::ScrollArea::vertical()
            .id_salt("links")
            .show(ui, |ui| {
                for link in map.grid().links().to_vec() {
                    ui.horizontal(|ui| self.link_row(ui, map, &link));
                }
                ui::heading(ui, "New link");
                self.link_form(ui, map);
            });
    }

    fn link_row(&mut self, ui: &mut egui::Ui, map: &mut Mut<NavMap>, link: &Link) {
        let (name, mut enabled) = (link.name(), link.is_enabled());
        if ui
            .checkbox(&mut enabled, name)
            .on_hover_text("In service")
            .changed()
        {
            let done = format!(
                "{name} is {} service",
                if enabled { "in" } else { "out of" }
            );
            self.edit_links(map, done, |grid| grid.set_link_enabled(name, enabled));
        }
        ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), |ui| {
            let remove = ui.small_button("Remove");
            ui::name(&remove, &format!("Remove {name}"));
            if remove.clicked() {
                self.edit_links(map, format!("Removed {name}"), |grid| {
                    grid.remove_link(name).map(drop)
                });
            }
        });
    }

    fn link_form(&mut self, ui: &mut egui::Ui, map: &mut Mut<NavMap>) {
        let draft = &mut self.draft;
        ui.horizontal(|ui| {
            for kind in [LinkKind::Portal, LinkKind::Stairs, LinkKind::Elevator] {
                let choice = ui.selectable_label(draft.kind == kind, format!("{kind:?}"));
                ui::name(&choice, &format!("New {kind:?}"));
                if choice.clicked() {
                    let stops = std::mem::take(&mut draft.stops);
                    *draft = Draft {
                        stops,
                        ..Draft::new(kind)
                    };
                }
            }
        });
        ui.horizontal(|ui| {
            ui.label("Cost");
            ui.add(
                egui::DragValue::new(&mut draft.cost)
                    .range(0.0..=10_000.0)
                    .speed(0.1),
            );
            ui.checkbox(&mut draft.one_way, "One way");
        });
        ui.weak("Click each stop in order, on any floor. Click one again to drop it.");
        for (number, stop) in (1..).zip(&draft.stops) {
            ui.label(format!("{number}. {stop}"));
        }
        let kind = draft.kind;
        if ui
            .add_enabled(draft.stops.len() >= 2, egui::Button::new("Add link"))
            .clicked()
        {
            let link = Link::new("", kind, draft.stops.clone())
                .with_cost(draft.cost)
                .with_one_way(draft.one_way);
            if self.edit_links(map, format!("Added a link: {kind:?}"), |grid| {
                grid.add_link(link)
            }) {
                self.draft.stops.clear();
            }
        }
    }

    fn edit_links(
        &mut self,
        map: &mut NavMap,
        done: String,
        edit: impl FnOnce(&mut NavGrid) -> Result<(), MapError>,
    ) -> bool {
        let result = self.history.edit(map.grid_mut(), edit);
        let is_done = result.is_ok();
        self.report(
            result
                .map(|()| done)
                .map_err(|why| format!("Refused: {why}")),
        );
        is_done
    }
}
