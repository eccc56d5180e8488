//! Text and marks on the map.

use bevy::prelude::*;
use bevy_egui::egui::{self, Align2, Color32, FontId, Stroke};

use crate::ui::INK;
use crate::{TILE, View};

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
            .rect_filled(plate, 4.0, INK.gamma_multiply(0.95));
        self.painter.galley(rect.min, text, colour);
    }

    /// A row of small squares on a dark plate, such as points of health.
    pub fn pips(&self, at: Vec2, count: u32, colour: Color32) {
        let plate =
            egui::Rect::from_center_size(self.point(at), egui::vec2(5.0 * count as f32 + 1.0, 6.0));
        self.painter.rect_filled(plate, 0.0, INK);
        for index in 0..count {
            let corner = plate.min + egui::vec2(5.0 * index as f32 + 1.0, 1.0);
            let pip = egui::Rect::from_min_size(corner, egui::Vec2::splat(4.0));
            self.painter.rect_filled(pip, 0.0, colour);
        }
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

    /// Outlines a square that is `tiles` tiles wide.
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
