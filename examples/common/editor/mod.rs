//! An in-game map editor. It edits the `NavGrid`; the picture and the characters follow by themselves.

mod brush;
mod edges;
mod file;
mod history;
mod links;
mod marks;
mod palette;
mod panel;

use bevy::prelude::*;
use bevy_egui::{EguiPrimaryContextPass, egui};

pub(crate) use file::read_map;

use crate::{FileRequest, View, ui};

/// Adds the [`Editor`], closed, for the app's only `NavMap`.
pub struct EditorPlugin {
    /// The file that is saved and loaded, until the user types another.
    pub file: &'static str,
    /// The tile that is painted, until the user picks another.
    pub tile: char,
}

impl Plugin for EditorPlugin {
    fn build(&self, app: &mut App) {
        app.insert_resource(Editor {
            file: self.file.to_owned(),
            tile: self.tile,
            layer: 1,
            weight: 5.0,
            ..default()
        })
        .add_systems(Update, (leave_wheel_to_panel, brush::apply))
        .add_systems(
            EguiPrimaryContextPass,
            (
                marks::show_edges,
                (panel::show, marks::show).run_if(Editor::is_open_system),
            )
                .chain(),
        );
    }
}

/// The state of the editor. While open, it takes the place of [`ui::side_bar`].
#[derive(Resource, Default)]
pub struct Editor {
    open: bool,
    tool: Tool,
    tile: char,
    layer: usize,
    weight: f64,
    edge: edges::EdgeBrush,
    stroke: brush::Stroke,
    draft: links::Draft,
    history: history::History,
    file: String,
    request: FileRequest,
    /// How the last thing that could fail went.
    news: Option<Result<String, String>>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
enum Tool {
    #[default]
    Paint,
    Erase,
    Weight,
    Edge,
    Link,
}

impl Editor {
    /// Whether the editor is open.
    pub fn is_open(&self) -> bool {
        self.open
    }

    /// The button that opens and closes the editor.
    pub fn switch(&mut self, ui: &mut egui::Ui) {
        let text = if self.open {
            "Enable Debug PathFinding"
        } else {
            "Enable Edit Map"
        };
        if ui
            .button(egui::RichText::new(text).color(ui::GOLD))
            .clicked()
        {
            self.open = !self.open;
            info!("editor {}", if self.open { "opened" } else { "closed" });
        }
    }

    fn is_open_system(editor: Res<Self>) -> bool {
        editor.open
    }

    /// Shows and logs how something went.
    fn report(&mut self, news: Result<String, String>) {
        match &news {
            Ok(done) => info!("{done}"),
            Err(why) => warn!("{why}"),
        }
        self.news = Some(news);
    }
}

fn leave_wheel_to_panel(editor: Res<Editor>, mut view: ResMut<View>) {
    view.wheel_zooms = !editor.open;
}
