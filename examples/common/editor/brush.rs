//! Turns drags on the map into edits.

use bevy::prelude::*;
use bevy_tilepath::prelude::*;

use super::edges::GridLine;
use super::{Editor, Tool};
use crate::{Cursor, Drag, View};

/// The cells changed since the button went down. They are undone together.
#[derive(Default)]
pub(super) struct Stroke {
    cells: Vec<NavPos>,
    verb: &'static str,
    pub(super) line: Option<GridLine>,
}

/// What a stroke does to each cell.
enum Dab {
    Tile(usize, Option<char>),
    Weight(Option<f64>),
    /// The edge from the cell to this neighbour.
    Edge(NavPos, Option<NavEdge>),
}

impl Dab {
    /// Each cell that a drag passes, with what is done to it. The right button undoes what the left one does.
    fn along(editor: &mut Editor, drag: &Drag, floor: u16) -> Vec<(NavPos, Self)> {
        let adds = match drag.button {
            MouseButton::Left => true,
            MouseButton::Right => false,
            _ => return Vec::new(),
        };
        let dab = |cell: IVec2| {
            let pos = NavPos::new(cell.x, cell.y).on_floor(floor);
            Some(match editor.tool {
                Tool::Paint => (pos, Self::Tile(editor.layer, adds.then_some(editor.tile))),
                Tool::Erase => (pos, Self::Tile(editor.layer, None)),
                Tool::Weight => (pos, Self::Weight(adds.then_some(editor.weight))),
                Tool::Edge => {
                    let line = editor.stroke.line.get_or_insert(GridLine::near(drag.from));
                    let [from, to] = line.edge_at(cell, floor);
                    (from, Self::Edge(to, adds.then(|| editor.edge.edge())))
                }
                Tool::Link => return None,
            })
        };
        drag.cells().filter_map(dab).collect()
    }

    fn changes(&self, grid: &NavGrid, pos: NavPos) -> bool {
        match *self {
            Self::Tile(layer, symbol) => grid.symbol_at(pos, layer) != symbol,
            Self::Weight(weight) => grid.weight_override(pos) != weight,
            Self::Edge(to, ref edge) => grid.contains(to) && grid.edge(pos, to) != edge.as_ref(),
        }
    }

    fn apply(&self, grid: &mut NavGrid, pos: NavPos) -> Result<(), MapError> {
        match *self {
            Self::Tile(layer, symbol) => grid.set_tile(pos, layer, symbol),
            Self::Weight(Some(weight)) => grid.set_weight(pos, weight),
            Self::Weight(None) => grid.clear_weight(pos),
            Self::Edge(to, Some(ref edge)) => grid.set_edge(pos, to, edge.clone()),
            Self::Edge(to, None) => grid.clear_edge(pos, to),
        }
    }

    fn verb(&self) -> &'static str {
        match self {
            Self::Tile(_, Some(_)) => "Painted",
            Self::Tile(_, None) => "Erased",
            Self::Weight(Some(_)) => "Set the weight of",
            Self::Weight(None) => "Cleared the weight of",
            Self::Edge(_, Some(_)) => "Set an edge of",
            Self::Edge(_, None) => "Cleared an edge of",
        }
    }
}

pub(super) fn apply(
    mut editor: ResMut<Editor>,
    mut map: Single<&mut NavMap>,
    cursor: Res<Cursor>,
    view: Res<View>,
) {
    if !editor.open {
        return;
    }
    if editor.tool == Tool::Link {
        editor.draft.pick_stop(&cursor);
    }
    for drag in cursor.drags() {
        if drag.is_press {
            editor.end_stroke();
        }
        for (pos, dab) in Dab::along(&mut editor, drag, view.floor) {
            if map.grid().contains(pos) && dab.changes(map.grid(), pos) {
                editor.dab(dab, map.grid_mut(), pos);
            }
        }
    }
    if !cursor.is_dragging() {
        editor.end_stroke();
    }
}

impl Editor {
    fn dab(&mut self, dab: Dab, grid: &mut NavGrid, pos: NavPos) {
        let done = match self.stroke.cells.is_empty() {
            true => self.history.edit(grid, |grid| dab.apply(grid, pos)),
            false => dab.apply(grid, pos),
        };
        match done {
            Ok(()) => {
                self.stroke.cells.push(pos);
                self.stroke.verb = dab.verb();
            }
            Err(why) => self.report(Err(why.to_string())),
        }
    }

    pub(super) fn end_stroke(&mut self) {
        let Stroke { cells, verb, .. } = std::mem::take(&mut self.stroke);
        match cells[..] {
            [] => {}
            [only] => self.report(Ok(format!("{verb} {only}"))),
            [first, .., last] => self.report(Ok(format!(
                "{verb} {} cells, {first} to {last}",
                cells.len()
            ))),
        }
    }
}
