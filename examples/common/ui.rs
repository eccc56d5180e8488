//! The examples' panels: their style, and their layout in a wide or a narrow window.

use bevy::prelude::*;
use bevy_egui::egui::{self, Align2, Color32, RichText, Stroke, TextStyle};
use bevy_egui::{EguiContext, PrimaryEguiContext};

pub use crate::painter::MapPainter;
use crate::platform;

/// The height in pixels of a [`top_bar`] that has one row.
pub const BAR_HEIGHT: f32 = 44.0;
/// The colour of headings and of what is chosen.
pub const GOLD: Color32 = Color32::from_rgb(245, 200, 90);
/// The colour of success messages.
pub const GREEN: Color32 = Color32::from_rgb(140, 220, 130);
/// The colour of errors.
pub const RED: Color32 = Color32::from_rgb(255, 125, 115);
/// A pale shade for the cells of a range or a search. It is visible on grass, road and water.
pub const SHADE: Color32 = Color32::from_rgba_premultiplied(115, 125, 160, 70);

pub(crate) const INK: Color32 = Color32::from_rgb(33, 30, 46);
const EDGE: Color32 = Color32::from_rgb(84, 78, 112);
const PAPER: Color32 = Color32::from_rgb(235, 230, 220);
const MARGIN: f32 = 10.0;
const SIDE_WIDTH: f32 = 224.0;
/// A window with fewer pixels across gets the layout for an upright phone.
const NARROW_WIDTH: f32 = 600.0;

pub(crate) fn plugin(app: &mut App) {
    app.add_systems(Update, (set_style, set_text_size));
}

/// Whether the window is as narrow as an upright phone.
pub fn is_narrow(egui: &egui::Context) -> bool {
    egui.content_rect().width() < NARROW_WIDTH
}

fn set_text_size(mut egui: Single<&mut EguiContext, With<PrimaryEguiContext>>) {
    let egui = egui.get_mut();
    let size = if is_narrow(egui) { 14.0 } else { 13.0 };
    egui.global_style_mut(|style| {
        for text in [TextStyle::Body, TextStyle::Button] {
            style
                .text_styles
                .insert(text, egui::FontId::proportional(size));
        }
    });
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
        visuals.weak_text_color = Some(Color32::from_rgb(170, 164, 192));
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

/// Controls across the top of the window. They wrap into as many rows as they need.
pub fn top_bar(egui: &egui::Context, title: &str, contents: impl FnOnce(&mut egui::Ui)) {
    let rect = egui.content_rect().with_max_y(BAR_HEIGHT);
    let rect = panel(egui, "top bar", rect, |ui| {
        // Drop-downs sit lower than buttons unless the row is as high as they are.
        ui.spacing_mut().interact_size.y = BAR_HEIGHT - 2.0 * MARGIN;
        ui.horizontal_wrapped(|ui| {
            // In a browser, the page shows the title.
            if !cfg!(target_family = "wasm") {
                ui.label(RichText::new(title).size(18.0).color(GOLD));
                ui.separator();
            }
            contents(ui);
        });
    });
    Bar::Top.remember(egui, rect);
}

/// A column at the left of the window, under the [`top_bar`]. In a narrow window it is across the bottom,
/// and at most `height` pixels high.
pub fn side_bar(
    egui: &egui::Context,
    name: &str,
    height: f32,
    contents: impl FnOnce(&mut egui::Ui),
) {
    let window = egui.content_rect();
    let rect = if is_narrow(egui) {
        window.with_min_y(window.bottom() - (0.4 * window.height()).min(height).round())
    } else {
        let top = Bar::Top.rect(egui).map_or(0.0, |bar| bar.bottom());
        window.with_min_y(top).with_max_x(SIDE_WIDTH)
    };
    panel(egui, name, rect, |ui| {
        // A scroll bar that is always drawn shows that there is more.
        ui.spacing_mut().scroll.dormant_handle_opacity = 0.6;
        egui::ScrollArea::vertical()
            .auto_shrink(false)
            .show(ui, contents);
    });
    Bar::Side.remember(egui, rect);
}

/// Fills `rect`, and returns the area that it took. The panel grows if its contents need more room.
fn panel(
    egui: &egui::Context,
    name: &str,
    rect: egui::Rect,
    contents: impl FnOnce(&mut egui::Ui),
) -> egui::Rect {
    let frame = egui::Frame::new().fill(INK).inner_margin(MARGIN);
    let size = (rect.size() - egui::Vec2::splat(2.0 * MARGIN)).max(egui::Vec2::ZERO);
    let area = egui::Area::new(egui::Id::new(name)).fixed_pos(rect.min);
    let shown = area.constrain(false).fade_in(false).show(egui, |ui| {
        frame.show(ui, |ui| {
            ui.set_width(size.x);
            ui.set_height(size.y);
            contents(ui);
        })
    });
    shown.response.rect
}

#[derive(Clone, Copy, Debug, Hash)]
enum Bar {
    Top,
    Side,
}

impl Bar {
    fn remember(self, egui: &egui::Context, rect: egui::Rect) {
        let pass = egui.cumulative_pass_nr();
        egui.data_mut(|data| data.insert_temp(egui::Id::new(self), (pass, rect)));
    }

    /// Where the bar is, if it was drawn in this pass of egui or in the previous pass.
    fn rect(self, egui: &egui::Context) -> Option<egui::Rect> {
        let (pass, rect): (u64, _) = egui.data(|data| data.get_temp(egui::Id::new(self)))?;
        (pass + 1 >= egui.cumulative_pass_nr()).then_some(rect)
    }
}

/// The part of the window that the [`top_bar`] and the [`side_bar`] leave for the map.
pub(crate) fn free_rect(egui: &egui::Context) -> egui::Rect {
    let top = Bar::Top.rect(egui).map_or(0.0, |bar| bar.bottom());
    let free = egui.content_rect().with_min_y(top);
    match Bar::Side.rect(egui) {
        Some(bar) if is_narrow(egui) => free.with_max_y(bar.top()),
        Some(bar) => free.with_min_x(bar.right()),
        None => free,
    }
}

/// A box over the map, in a corner or at the middle of an edge. Its text wraps.
pub fn card(egui: &egui::Context, anchor: Align2, contents: impl FnOnce(&mut egui::Ui)) {
    let room = free_rect(egui).shrink(MARGIN);
    let frame = egui::Frame::new()
        .fill(INK)
        .stroke(Stroke::new(1.0, EDGE))
        .corner_radius(6)
        .inner_margin(MARGIN);
    egui::Area::new(egui::Id::new(anchor))
        .anchor(anchor, egui::Vec2::ZERO)
        .constrain_to(room)
        .show(egui, |ui| {
            ui.set_max_width(room.width().max(0.0));
            frame.show(ui, contents)
        });
}

/// Picks the instructions that suit the device.
pub fn mouse_or_touch<'a>(mouse: &'a str, touch: &'a str) -> &'a str {
    if platform::is_touch_screen() {
        touch
    } else {
        mouse
    }
}

/// Text in a [`top_bar`] that moves to the next row whole.
pub fn status(ui: &mut egui::Ui, text: impl Into<egui::WidgetText>) {
    ui.add(egui::Label::new(text).extend());
}

/// The title of a part of a panel.
pub fn heading(ui: &mut egui::Ui, text: &str) {
    ui.label(RichText::new(text).size(14.0).color(GOLD));
}

/// A table of names and values. In a narrow window they run on in a line, to save height.
pub fn figures<const N: usize>(ui: &mut egui::Ui, rows: [(&str, String); N]) {
    if is_narrow(ui.ctx()) {
        // A line must not break between a name and its value.
        let pairs = rows.map(|(name, value)| format!("{name}: {value}").replace(' ', "\u{a0}"));
        ui.label(pairs.join(",  "));
        return;
    }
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

/// A drop-down with its label before it. The two stay in one row when a bar wraps.
pub fn drop_down(
    ui: &mut egui::Ui,
    label: &str,
    chosen: &str,
    width: f32,
    choices: impl FnOnce(&mut egui::Ui),
) {
    let font = TextStyle::Body.resolve(ui.style());
    let text = ui.painter().layout_no_wrap(label.to_owned(), font, PAPER);
    let size = egui::vec2(
        text.size().x + ui.spacing().item_spacing.x + width,
        ui.spacing().interact_size.y,
    );
    let row = egui::Layout::left_to_right(egui::Align::Center);
    ui.allocate_ui_with_layout(size, row, |ui| {
        ui.label(label);
        let height = ui.ctx().content_rect().bottom() - ui.max_rect().bottom() - 3.0 * MARGIN;
        let menu = egui::ComboBox::from_id_salt(label).selected_text(chosen);
        let menu = menu.width(width).height(height).truncate();
        name(&menu.show_ui(ui, choices).response, label);
    });
}

/// Names a widget that shows no text, for screen readers and for scripts.
pub fn name(widget: &egui::Response, name: &str) {
    widget.widget_info(|| egui::WidgetInfo::labeled(egui::WidgetType::Button, true, name));
}
