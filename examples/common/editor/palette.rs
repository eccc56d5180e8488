//! The choice of a tile, by its picture.

use bevy_egui::egui;
use bevy_tilepath::prelude::*;

use super::Editor;
use crate::art::TILE_SHEET;
use crate::picture::texture_of;
use crate::ui;

/// Twice the size of the art, with a pixel to spare on each side.
const BUTTON: f32 = 34.0;

impl Editor {
    pub(super) fn palette(&mut self, ui: &mut egui::Ui, grid: &NavGrid, sheet: egui::TextureId) {
        ui.label(
            grid.tile(self.tile)
                .map_or("Pick a tile".to_owned(), describe),
        );
        let mut tiles: Vec<_> = grid.tiles().collect();
        tiles.sort_by_key(|&(_, tile)| (shelf(tile), texture_of(tile)));
        egui::ScrollArea::vertical()
            .id_salt("palette")
            .show(ui, |ui| {
                ui.spacing_mut().item_spacing = egui::Vec2::ZERO;
                ui.horizontal_wrapped(|ui| {
                    for (symbol, tile) in tiles {
                        let button = button(ui, tile, sheet, symbol == self.tile);
                        ui::name(&button, &format!("Tile {symbol}"));
                        if button.on_hover_text(describe(tile)).clicked() {
                            self.tile = symbol;
                            self.layer = usual_layer(grid, symbol).unwrap_or(self.layer);
                            bevy::log::info!("picked {} for layer {}", tile.name(), self.layer);
                        }
                    }
                });
            });
    }
}

/// The part of `tiles.png` that draws a tile.
pub(super) fn part_of_sheet(tile: &Tile) -> egui::Rect {
    let index = texture_of(tile);
    let size = egui::vec2(1.0 / TILE_SHEET.x as f32, 1.0 / TILE_SHEET.y as f32);
    let place = egui::vec2((index % TILE_SHEET.x) as f32, (index / TILE_SHEET.x) as f32);
    egui::Rect::from_min_size((place * size).to_pos2(), size)
}

fn button(ui: &mut egui::Ui, tile: &Tile, sheet: egui::TextureId, chosen: bool) -> egui::Response {
    let (rect, response) = ui.allocate_exact_size(egui::Vec2::splat(BUTTON), egui::Sense::click());
    let (painter, picture) = (ui.painter(), rect.shrink(1.0));
    painter.rect_filled(picture, 0.0, ui.visuals().widgets.inactive.bg_fill);
    painter.image(sheet, picture, part_of_sheet(tile), egui::Color32::WHITE);
    if chosen || response.hovered() {
        let colour = if chosen {
            ui::GOLD
        } else {
            egui::Color32::WHITE
        };
        painter.rect_stroke(rect, 2.0, (3.0, colour), egui::StrokeKind::Inside);
    }
    response
}

/// What stops a walker comes first, as it changes routes the most.
fn shelf(tile: &Tile) -> u8 {
    match tile.collision() {
        Collision::Fence | Collision::Wall => 0,
        Collision::Block => 1,
        Collision::Passable => 2,
        _ => 3,
    }
}

fn describe(tile: &Tile) -> String {
    let name = tile.name().replace('_', " ");
    match (tile.collision(), tile.role()) {
        (Collision::Passable, Some(role)) => format!("{name}: role {role:?}"),
        (Collision::Passable, None) => format!("{name}: weight {}", tile.weight()),
        (collision, _) => format!("{name}: {collision:?}"),
    }
}

/// The layer that the map first has a tile on: grass goes on the ground and tree tops overhead.
fn usual_layer(grid: &NavGrid, symbol: char) -> Option<usize> {
    let layer_at = |pos: NavPos| {
        let layers = grid.floors()[usize::from(pos.floor)].layers();
        (0..layers).find(|&layer| grid.symbol_at(pos, layer) == Some(symbol))
    };
    let floors = 0..grid.floors().len() as u16;
    floors
        .flat_map(|floor| super::marks::cells(grid, floor))
        .find_map(layer_at)
}
