//! Warns before the window or the page closes with unsaved edits.

use bevy::prelude::*;
use bevy::window::WindowCloseRequested;
use bevy_egui::{EguiContexts, EguiPrimaryContextPass, egui};

use crate::{platform, ui};

/// Whether closing the example would lose the user's edits.
#[derive(Resource, Default, PartialEq)]
pub struct Unsaved(pub bool);

/// Exists while the user is asked whether to close the window.
#[derive(Resource)]
struct Asking;

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<Unsaved>()
        .add_systems(
            Update,
            close_or_ask.run_if(on_message::<WindowCloseRequested>),
        )
        .add_systems(
            EguiPrimaryContextPass,
            ask.run_if(resource_exists::<Asking>),
        )
        .add_systems(Last, tell_page.run_if(resource_changed::<Unsaved>));
}

fn tell_page(unsaved: Res<Unsaved>) {
    platform::set_unsaved(unsaved.0);
    if !unsaved.is_added() {
        info!("unsaved edits: {}", unsaved.0);
    }
}

fn close_or_ask(mut commands: Commands, unsaved: Res<Unsaved>) {
    if unsaved.0 {
        commands.insert_resource(Asking);
    } else {
        commands.write_message(AppExit::Success);
    }
}

fn ask(mut commands: Commands, mut egui: EguiContexts) -> Result {
    egui::Modal::new("unsaved".into()).show(egui.ctx_mut()?, |ui| {
        ui::heading(ui, "Your edits are not saved");
        ui.horizontal(|ui| {
            if ui.button("Keep editing").clicked() {
                commands.remove_resource::<Asking>();
            }
            if ui.button("Close without saving").clicked() {
                commands.write_message(AppExit::Success);
            }
        });
    });
    Ok(())
}
