//! Puts thin walls, ledges and doors between cells, and draws them.

use bevy::prelude::*;
use bevy_egui::egui::{self, Color32};
use bevy_tilepath::prelude::*;

use crate::TILE;
use crate::ui::{self, MapPainter};

/// The kind of edge that a stroke adds.
#[derive(Default)]
pub(super) struct EdgeBrush {
    kind: Kind,
    cost: f64,
    key: String,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
enum Kind {
    #[default]
    Wall,
    Ledge,
    Door,
}

impl EdgeBrush {
    pub(super) fn edge(&self) -> NavEdge {
        let edge = match self.kind {
            Kind::Wall => return NavEdge::wall(),
            Kind::Ledge => NavEdge::one_way(),
            Kind::Door => NavEdge::open(),
        };
        match self.key.trim() {
            "" => edge.with_cost(self.cost),
            key => edge.with_cost(self.cost).with_key(key),
        }
    }

    pub(super) fn form(&mut self, ui: &mut egui::Ui) {
        ui.horizontal(|ui| {
            for kind in [Kind::Wall, Kind::Ledge, Kind::Door] {
                ui.selectable_value(&mut self.kind, kind, format!("{kind:?}"));
            }
        });
        ui.add_enabled_ui(self.kind != Kind::Wall, |ui| {
            ui.horizontal(|ui| {
                ui.label("Cost");
                ui.add(
                    egui::DragValue::new(&mut self.cost)
                        .range(0.0..=1000.0)
                        .speed(0.1),
                );
                ui.label("Key");
                ui::name(&ui.text_edit_singleline(&mut self.key), "Edge key");
            });
        });
        ui.weak(
            "Press near a side of a cell, and drag along that line. A ledge leads out of the cell.",
        );
    }
}

/// The line between rows or columns that a stroke keeps to, so that a shaky hand draws a straight wall.
#[derive(Clone, Copy)]
pub(super) struct GridLine {
    cell: IVec2,
    /// The step across the line.
    across: IVec2,
}

impl GridLine {
    /// The line along the nearest side of the cell at a point.
    pub(super) fn near(world: Vec2) -> Self {
        let cell = (world / TILE).round();
        let offset = world / TILE - cell;
        let axis = if offset.x.abs() > offset.y.abs() {
            Vec2::X
        } else {
            Vec2::Y
        };
        Self {
            cell: cell.as_ivec2(),
            across: (axis * offset.signum()).as_ivec2(),
        }
    }

    /// The two cells of the line's edge that is level with a cell.
    pub(super) fn edge_at(self, cell: IVec2, floor: u16) -> [NavPos; 2] {
        let from = IVec2::select(self.across.cmpeq(IVec2::ZERO), cell, self.cell);
        [from, from + self.across].map(|at| NavPos::new(at.x, at.y).on_floor(floor))
    }
}

/// Draws a floor's edges: walls in red, doors in green, and ledges in gold with an arrow.
pub(super) fn mark_all(painter: &MapPainter, map: &NavMap, floor: u16) {
    let edges = map.grid().edges().chain(map.grid().tile_edges());
    for (from, to, edge) in edges.filter(|(from, ..)| from.floor == floor) {
        let (cells, colour) = match (edge.allows_forward(), edge.allows_backward()) {
            (false, false) => ([from, to], ui::RED),
            (true, true) => ([from, to], ui::GREEN),
            (true, false) => ([from, to], ui::GOLD),
            (false, true) => ([to, from], ui::GOLD),
        };
        let (middle, across) = mark(painter, map, cells, colour);
        if edge.allows_forward() != edge.allows_backward() {
            let (tip, wing) = (middle + across * 0.25, across.perp() * 0.2);
            painter.line([middle - wing, tip, middle + wing], colour);
        }
        if let Some(key) = edge.key() {
            painter.label(middle, key, colour);
        }
    }
}

/// Draws the side between two cells. Returns its middle, and the step across it.
pub(super) fn mark(
    painter: &MapPainter,
    map: &NavMap,
    cells: [NavPos; 2],
    colour: Color32,
) -> (Vec2, Vec2) {
    let [from, to] = cells.map(|cell| map.tile_to_world(cell));
    let (middle, half) = (from.midpoint(to), (to - from).perp() / 2.0);
    painter.line([middle - half, middle + half], colour);
    (middle, to - from)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stroke_keeps_to_the_side_that_it_began_near() {
        let (at, far) = (NavPos::new, IVec2::new(7, 9));
        let near = |x, y| GridLine::near(Vec2::new(x, y) * TILE).edge_at(far, 0);
        assert_eq!(near(2.4, 3.1), [at(2, 9), at(3, 9)]);
        assert_eq!(near(2.6, 3.1), [at(3, 9), at(2, 9)]);
        assert_eq!(near(2.1, 2.7), [at(7, 3), at(7, 2)]);
    }
}
