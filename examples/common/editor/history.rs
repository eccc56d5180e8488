//! Undo and redo. Maps of this size are small, so each step is a copy of the whole map.

use std::collections::VecDeque;

use bevy_tilepath::prelude::*;

const STEPS: usize = 200;

#[derive(Default)]
pub(super) struct History {
    past: VecDeque<NavGrid>,
    undone: Vec<NavGrid>,
}

impl History {
    /// Keeps the map as it was before an edit.
    pub(super) fn record(&mut self, before: NavGrid) {
        if self.past.len() == STEPS {
            self.past.pop_front();
        }
        self.past.push_back(before);
        self.undone.clear();
    }

    /// Makes an edit as one step, or as none if it is refused.
    pub(super) fn edit<T, E>(
        &mut self,
        grid: &mut NavGrid,
        edit: impl FnOnce(&mut NavGrid) -> Result<T, E>,
    ) -> Result<T, E> {
        let before = grid.clone();
        edit(grid).inspect(|_| self.record(before))
    }

    pub(super) fn can_undo(&self) -> bool {
        !self.past.is_empty()
    }

    pub(super) fn can_redo(&self) -> bool {
        !self.undone.is_empty()
    }

    pub(super) fn undo(&mut self, grid: &mut NavGrid) {
        if let Some(before) = self.past.pop_back() {
            self.undone.push(std::mem::replace(grid, before));
        }
    }

    pub(super) fn redo(&mut self, grid: &mut NavGrid) {
        if let Some(after) = self.undone.pop() {
            self.past.push_back(std::mem::replace(grid, after));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn block(history: &mut History, grid: &mut NavGrid, x: i32) -> bool {
        history
            .edit(grid, |grid| grid.set_blocked(NavPos::new(x, 0), true))
            .is_ok()
    }

    #[test]
    fn undo_and_redo_pass_over_a_refused_edit() {
        let (mut history, mut grid) = (History::default(), NavGrid::new(3, 1).unwrap());
        let fresh = grid.clone();
        assert!(block(&mut history, &mut grid, 1));
        assert!(!block(&mut history, &mut grid, 7));
        let edited = grid.clone();
        history.undo(&mut grid);
        assert_eq!(grid, fresh);
        assert!(!history.can_undo());
        history.redo(&mut grid);
        assert_eq!(grid, edited);
    }

    #[test]
    fn an_edit_after_an_undo_leaves_nothing_to_redo() {
        let (mut history, mut grid) = (History::default(), NavGrid::new(3, 1).unwrap());
        block(&mut history, &mut grid, 1);
        history.undo(&mut grid);
        block(&mut history, &mut grid, 2);
        assert!(!history.can_redo());
    }
}
