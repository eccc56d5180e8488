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
use bevy_tilepath::prelude::*;

pub(crate) use file::read_map;

use crate::{FileRequest, Unsaved, View, ui};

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
        .add_systems(Update, (share_input, brush::apply, note_unsaved))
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
    /// The map that the example started with.
    original: Option<NavGrid>,
    /// The map that was last saved or loaded.
    on_disk: Option<NavGrid>,
    /// Whether the map differs from both `original` and `on_disk`.
    is_unsaved: bool,
    /// The message of the last action, or its error.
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

    /// The button that opens and closes the editor. It goes at the right end of the row.
    pub fn switch(&mut self, ui: &mut egui::Ui) {
        let text = if self.open {
            "Enable Debug PathFinding"
        } else {
            "Enable Edit Map"
        };
        // Both texts get the same width, so that a click does not make the bar wrap differently.
        let size = egui::vec2(190.0, 0.0);
        let button = egui::Button::new(egui::RichText::new(text).color(ui::GOLD)).min_size(size);
        ui.add_space((ui.available_size_before_wrap().x - size.x - 1.0).max(0.0));
        if ui.add(button).clicked() {
            self.open = !self.open;
            info!("editor {}", if self.open { "opened" } else { "closed" });
        }
    }

    fn is_open_system(editor: Res<Self>) -> bool {
        editor.open
    }

    /// Shows and logs an action's message or error.
    fn report(&mut self, news: Result<String, String>) {
        match &news {
            Ok(done) => info!("{done}"),
            Err(why) => warn!("{why}"),
        }
        self.news = Some(news);
    }
}

/// While the editor is open, the wheel scrolls its panel and a finger paints.
fn share_input(editor: Res<Editor>, mut view: ResMut<View>) {
    (view.wheel_zooms, view.finger_pans) = (!editor.open, !editor.open);
}

fn note_unsaved(
    mut editor: ResMut<Editor>,
    map: Single<Ref<NavMap>>,
    mut unsaved: ResMut<Unsaved>,
) {
    if map.is_changed() {
        let grid = map.grid();
        let is_original = editor.original.get_or_insert_with(|| grid.clone()) == grid;
        editor.is_unsaved = !is_original && editor.on_disk.as_ref() != Some(grid);
    }
    unsaved.set_if_neq(Unsaved(editor.is_unsaved));
}
