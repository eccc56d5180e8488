//! Turns drags on the map into edits.

use bevy::prelude::*;
use bevy_tilepath::prelude::*;

use super::{Editor, Tool};
use crate::{Cursor, View};

/// The cells changed since the button went down. They are undone together.
#[derive(Default)]
pub(super) struct Stroke {
    cells: Vec<NavPos>,
    verb: &'static str,
}

/// What a stroke does to each cell.
#[derive(Clone, Copy)]
enum Dab {
    Tile(usize, Option<char>),
    Weight(Option<f64>),
}

impl Dab {
    /// The right button undoes what the left one does.
    fn of(editor: &Editor, button: MouseButton) -> Option<Self> {
        let adds = match button {
            MouseButton::Left => true,
            MouseButton::Right => false,
            _ => return None,
        };
        match editor.tool {
            Tool::Paint => Some(Self::Tile(editor.layer, adds.then_some(editor.tile))),
            Tool::Erase => Some(Self::Tile(editor.layer, None)),
            Tool::Weight => Some(Self::Weight(adds.then_some(editor.weight))),
            Tool::Link => None,
        }
    }

    fn changes(self, grid: &NavGrid, pos: NavPos) -> bool {
        match self {
            Self::Tile(layer, symbol) => grid.symbol_at(pos, layer) != symbol,
            Self::Weight(weight) => grid.weight_override(pos) != weight,
        }
    }

    fn apply(self, grid: &mut NavGrid, pos: NavPos) -> Result<(), MapError> {
        match self {
            Self::Tile(layer, symbol) => grid.set_tile(pos, layer, symbol),
            Self::Weight(Some(weight)) => grid.set_weight(pos, weight),
            Self::Weight(None) => grid.clear_weight(pos),
        }
    }

    fn verb(self) -> &'static str {
        match self {
            Self::Tile(_, Some(_)) => "Painted",
            Self::Tile(_, None) => "Erased",
            Self::Weight(Some(_)) => "Set the weight of",
            Self::Weight(None) => "Cleared the weight of",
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
        let Some(dab) = Dab::of(&editor, drag.button) else {
            continue;
        };
        for at in drag.cells() {
            let pos = NavPos::new(at.x, at.y).on_floor(view.floor);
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
        let Stroke { cells, verb } = std::mem::take(&mut self.stroke);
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
