//! What the editor draws on the map: weights, edges, stops and the brush.

use bevy::prelude::*;
use bevy_egui::egui::Color32;
use bevy_egui::{EguiContexts, EguiTextureHandle};
use bevy_tilepath::prelude::*;

use super::edges::{self, GridLine};
use super::{Editor, Tool, palette};
use crate::ui::{self, MapPainter};
use crate::{Art, Cursor, TILE, View};

/// Edges have no pictures of their own, so they are drawn while the editor is closed too.
pub(super) fn show_edges(mut egui: EguiContexts, map: Single<&NavMap>, view: Res<View>) -> Result {
    edges::mark_all(&MapPainter::new(egui.ctx_mut()?, &view), &map, view.floor);
    Ok(())
}

pub(super) fn show(
    mut egui: EguiContexts,
    editor: Res<Editor>,
    map: Single<&NavMap>,
    view: Res<View>,
    cursor: Res<Cursor>,
    art: Res<Art>,
) -> Result {
    let sheet = egui.add_image(EguiTextureHandle::Weak(art.tiles.id()));
    let painter = MapPainter::new(egui.ctx_mut()?, &view);
    mark_weights(&painter, &map, view.floor);
    mark_links(&painter, &map, view.floor);
    if editor.tool == Tool::Link {
        let stops = (1..).zip(&editor.draft.stops);
        for (number, &stop) in stops.filter(|(_, stop)| stop.floor == view.floor) {
            painter.label(map.tile_to_world(stop), &format!("{number}"), ui::GOLD);
        }
    }
    if let (Tool::Edge, Some(world), Some(tile)) = (editor.tool, cursor.world, cursor.tile) {
        let line = editor.stroke.line.unwrap_or(GridLine::near(world));
        let cells = line.edge_at(IVec2::new(tile.x, tile.y), view.floor);
        edges::mark(&painter, &map, cells, Color32::WHITE);
    } else if let Some(centre) = cursor.tile.map(|tile| map.tile_to_world(tile)) {
        if let (Tool::Paint, Some(tile)) = (editor.tool, map.grid().tile(editor.tile)) {
            painter.stamp_tile(centre, sheet, palette::part_of_sheet(tile));
        }
        painter.frame_tile(
            centre,
            if editor.tool == Tool::Erase {
                ui::RED
            } else {
                Color32::WHITE
            },
        );
    }
    Ok(())
}

fn mark_weights(painter: &MapPainter, map: &NavMap, floor: u16) {
    for pos in cells(map.grid(), floor) {
        if let Some(weight) = map.grid().weight_override(pos) {
            let centre = map.tile_to_world(pos);
            painter.fill_tile(centre, ui::GOLD.gamma_multiply(0.5));
            painter.label(centre, &weight.to_string(), Color32::WHITE);
        }
    }
}

fn mark_links(painter: &MapPainter, map: &NavMap, floor: u16) {
    for link in map.grid().links() {
        let colour = if link.is_enabled() {
            ui::GREEN
        } else {
            ui::RED
        };
        for &stop in link.stops().iter().filter(|stop| stop.floor == floor) {
            let centre = map.tile_to_world(stop);
            painter.frame_tile(centre, colour);
            painter.label(centre + TILE.with_x(0.0), link.name(), colour);
        }
    }
}

/// Every cell of a floor.
pub(super) fn cells(grid: &NavGrid, floor: u16) -> impl Iterator<Item = NavPos> {
    let size = grid.floors().get(usize::from(floor));
    let (width, height) = size.map_or((0, 0), |it| (it.width() as i32, it.height() as i32));
    (0..height).flat_map(move |y| (0..width).map(move |x| NavPos::new(x, y).on_floor(floor)))
}
