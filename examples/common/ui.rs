//! The look of the examples' panels, and text and marks on the map.

use bevy::prelude::*;
use bevy_egui::egui::{self, Align2, Color32, FontId, RichText, Stroke};
use bevy_egui::{EguiContext, PrimaryEguiContext};

use crate::{TILE, View};

/// The height of [`top_bar`].
pub const BAR_HEIGHT: f32 = 44.0;
/// The width of [`side_bar`].
pub const SIDE_WIDTH: f32 = 224.0;
/// The colour of headings and of what is chosen.
pub const GOLD: Color32 = Color32::from_rgb(245, 200, 90);
/// The colour of good news.
pub const GREEN: Color32 = Color32::from_rgb(140, 220, 130);
/// The colour of errors.
pub const RED: Color32 = Color32::from_rgb(255, 125, 115);
/// A pale wash for the tiles of a range or a search, which shows on grass, road and water.
pub const SHADE: Color32 = Color32::from_rgba_premultiplied(115, 125, 160, 70);

const INK: Color32 = Color32::from_rgb(33, 30, 46);
const EDGE: Color32 = Color32::from_rgb(84, 78, 112);
const PAPER: Color32 = Color32::from_rgb(235, 230, 220);
const MARGIN: f32 = 10.0;
/// In a narrower window the top bar scrolls.
const MIN_BAR_WIDTH: f32 = 1180.0;

pub(crate) fn plugin(app: &mut App) {
    app.add_systems(Update, (set_style, fit_window));
}

/// How far all is scaled down in a small window, such as a phone's. The [`View`] counts in these smaller pixels too.
pub(crate) fn zoom_for(window: &Window) -> f32 {
    (window.size() / Vec2::new(1240.0, 560.0))
        .min_element()
        .clamp(0.65, 1.0)
}

fn fit_window(
    mut egui: Single<&mut EguiContext, With<PrimaryEguiContext>>,
    window: Single<&Window>,
) {
    egui.get_mut().set_zoom_factor(zoom_for(&window));
}

fn set_style(mut egui: Single<&mut EguiContext, Added<PrimaryEguiContext>>) {
    let egui = egui.get_mut();
    egui.set_theme(egui::Theme::Dark);
    egui.options_mut(|options| options.zoom_with_keyboard = false);
    egui.global_style_mut(|style| {
        style.spacing.item_spacing = egui::vec2(8.0, 6.0);
        style.spacing.button_padding = egui::vec2(8.0, 4.0);
        // Room for the longest drop-down.
        style.spacing.default_area_size.y = 640.0;
        style.interaction.selectable_labels = false;
        let visuals = &mut style.visuals;
        visuals.window_fill = INK;
        visuals.window_stroke = Stroke::new(1.0, EDGE);
        visuals.extreme_bg_color = Color32::from_rgb(20, 18, 29);
        visuals.selection.bg_fill = Color32::from_rgb(112, 84, 36);
        visuals.selection.stroke = Stroke::new(1.0, GOLD);
        let widgets = &mut visuals.widgets;
        widgets.noninteractive.fg_stroke.color = PAPER;
        widgets.noninteractive.bg_stroke.color = EDGE;
        for (widget, fill) in [
            (&mut widgets.inactive, Color32::from_rgb(60, 55, 84)),
            (&mut widgets.hovered, EDGE),
            (&mut widgets.active, EDGE),
            (&mut widgets.open, EDGE),
        ] {
            (widget.bg_fill, widget.weak_bg_fill) = (fill, fill);
            widget.fg_stroke.color = PAPER;
        }
    });
}

/// A row across the top of the window, which starts with a title.
pub fn top_bar(egui: &egui::Context, title: &str, contents: impl FnOnce(&mut egui::Ui)) {
    let size = egui::vec2(egui.content_rect().width(), BAR_HEIGHT);
    panel(egui, "top bar", egui::Pos2::ZERO, size, |ui| {
        // Drop-downs sit lower than buttons unless the row is as high as they are.
        ui.spacing_mut().interact_size.y = BAR_HEIGHT - 2.0 * MARGIN;
        let row = |ui: &mut egui::Ui| {
            ui.label(RichText::new(title).size(18.0).color(GOLD));
            ui.separator();
            contents(ui);
        };
        egui::ScrollArea::horizontal().show(ui, |ui| {
            ui.set_width(ui.available_width().max(MIN_BAR_WIDTH));
            ui.horizontal_centered(row)
        });
    });
}

/// A column down the left of the window, under the [`top_bar`].
pub fn side_bar(egui: &egui::Context, name: &str, contents: impl FnOnce(&mut egui::Ui)) {
    let size = egui::vec2(SIDE_WIDTH, egui.content_rect().height() - BAR_HEIGHT);
    panel(egui, name, egui::pos2(0.0, BAR_HEIGHT), size, |ui| {
        egui::ScrollArea::vertical()
            .auto_shrink(false)
            .show(ui, contents);
    });
}

fn panel(
    egui: &egui::Context,
    name: &str,
    at: egui::Pos2,
    size: egui::Vec2,
    contents: impl FnOnce(&mut egui::Ui),
) {
    let area = egui::Area::new(egui::Id::new(name)).fixed_pos(at);
    area.constrain(false).fade_in(false).show(egui, |ui| {
        let rect = egui::Rect::from_min_size(at, size);
        ui.painter().rect_filled(rect, 0.0, INK);
        ui.expand_to_include_rect(rect);
        ui.scope_builder(
            egui::UiBuilder::new().max_rect(rect.shrink(MARGIN)),
            contents,
        );
    });
}

/// A box in a corner of the window, or at the middle of an edge. It keeps clear of the [`top_bar`].
pub fn card(egui: &egui::Context, anchor: Align2, contents: impl FnOnce(&mut egui::Ui)) {
    let mut offset = -anchor.to_sign() * MARGIN;
    if anchor.y() == egui::Align::TOP {
        offset.y += BAR_HEIGHT;
    }
    let frame = egui::Frame::new()
        .fill(INK)
        .stroke(Stroke::new(1.0, EDGE))
        .corner_radius(6)
        .inner_margin(MARGIN);
    egui::Area::new(egui::Id::new(anchor))
        .anchor(anchor, offset)
        .show(egui, |ui| frame.show(ui, contents));
}

/// The title of a part of a panel.
pub fn heading(ui: &mut egui::Ui, text: &str) {
    ui.label(RichText::new(text).size(14.0).color(GOLD));
}

/// Names down the left, each with its value.
pub fn figures<const N: usize>(ui: &mut egui::Ui, rows: [(&str, String); N]) {
    egui::Grid::new(rows.first().map(|row| row.0))
        .min_row_height(0.0)
        .show(ui, |ui| {
            for (name, value) in rows {
                ui.weak(name);
                ui.label(value);
                ui.end_row();
            }
        });
}

/// A drop-down with its label before it.
pub fn drop_down(
    ui: &mut egui::Ui,
    label: &str,
    chosen: &str,
    width: f32,
    choices: impl FnOnce(&mut egui::Ui),
) {
    ui.label(label);
    let menu = egui::ComboBox::from_id_salt(label).selected_text(chosen);
    let response = menu
        .width(width)
        .height(f32::INFINITY)
        .show_ui(ui, choices)
        .response;
    name(&response, label);
}

/// Names a widget that shows no text of its own, for screen readers and for scripts.
pub fn name(widget: &egui::Response, name: &str) {
    widget.widget_info(|| egui::WidgetInfo::labeled(egui::WidgetType::Button, true, name));
}

/// Draws at world positions, over the map and under the panels.
pub struct MapPainter<'a> {
    painter: egui::Painter,
    view: &'a View,
}

impl<'a> MapPainter<'a> {
    /// A painter for this frame.
    pub fn new(egui: &egui::Context, view: &'a View) -> Self {
        let painter = egui.layer_painter(egui::LayerId::background());
        Self { painter, view }
    }

    /// Text on a dark plate.
    pub fn label(&self, at: Vec2, text: &str, colour: Color32) {
        let text = self
            .painter
            .layout_no_wrap(text.to_owned(), FontId::proportional(12.0), colour);
        let rect = Align2::CENTER_CENTER.anchor_size(self.point(at), text.size());
        let plate = rect.expand2(egui::vec2(5.0, 2.0));
        self.painter
            .rect_filled(plate, 4.0, INK.gamma_multiply(0.85));
        self.painter.galley(rect.min, text, colour);
    }

    /// A thick line through some points.
    pub fn line(&self, points: impl IntoIterator<Item = Vec2>, colour: Color32) {
        let points = points.into_iter().map(|at| self.point(at)).collect();
        self.painter.line(points, Stroke::new(4.0, colour));
    }

    /// Shades the tile that has this centre.
    pub fn fill_tile(&self, centre: Vec2, colour: Color32) {
        self.painter
            .rect_filled(self.tile(centre).shrink(1.0), 2.0, colour);
    }

    /// Fills the tile that has this centre, and leaves no gap to the next.
    pub fn veil_tile(&self, centre: Vec2, colour: Color32) {
        let mut mesh = egui::Mesh::default();
        mesh.add_colored_rect(self.tile(centre), colour);
        self.painter.add(mesh);
    }

    /// Outlines the tile that has this centre.
    pub fn frame_tile(&self, centre: Vec2, colour: Color32) {
        self.frame_square(centre, 1, colour);
    }

    /// Outlines a square that is this many tiles wide.
    pub fn frame_square(&self, centre: Vec2, tiles: u32, colour: Color32) {
        let square = self.tile(centre).scale_from_center(tiles as f32);
        self.painter
            .rect_stroke(square, 2.0, (2.0, colour), egui::StrokeKind::Inside);
    }

    /// Covers the tile that has this centre with a picture.
    pub fn stamp_tile(&self, centre: Vec2, image: egui::TextureId, part: egui::Rect) {
        let tint = Color32::from_white_alpha(200);
        self.painter.image(image, self.tile(centre), part, tint);
    }

    fn point(&self, at: Vec2) -> egui::Pos2 {
        self.view.to_screen(at).to_array().into()
    }

    fn tile(&self, centre: Vec2) -> egui::Rect {
        let size = TILE * self.view.scale();
        egui::Rect::from_center_size(self.point(centre), size.to_array().into())
    }
}
