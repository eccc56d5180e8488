//! Finds the way out for a walker that something has been built on top of.

use std::collections::BTreeSet;

use super::SearchOptions;
use super::view::MapView;
use crate::terrain::{BLOCKED, Cell, dir};
use crate::{NavGrid, NavPos};

/// A walker that needs more steps than this to get out stays where it is.
const MAX_DEPTH: usize = 16;

impl NavGrid {
    /// Lists the blocked cells that a trapped walker must cross to get out of something that was built on top of it.
    /// Pass them to [`with_allowed_cells`](SearchOptions::with_allowed_cells). The list includes the cells of all the
    /// shortest ways out.
    ///
    /// A way out may cross only the obstacles that cover the walker, and the cells in `built`. In `built`, pass the
    /// cells that were blocked at the same time as the walker's cell. So a way out never continues through an older
    /// wall.
    ///
    /// The list is empty if the walker can stand at `pos`, has a legal step from there, or would need more than 16
    /// steps to get out.
    ///
    /// ```
    /// use tilepath::{NavGrid, NavPos, SearchOptions};
    ///
    /// let mut grid = NavGrid::new(7, 1)?;
    /// grid.add_obstacle([2, 3, 4].map(|x| NavPos::new(x, 0)));
    /// let (creep, options) = (NavPos::new(3, 0), SearchOptions::optimal());
    /// let cells = grid.way_out(creep, &[], &options);
    /// assert!(grid.find_route(creep, NavPos::new(6, 0), &options.with_allowed_cells(cells)).found());
    /// # Ok::<(), tilepath::MapError>(())
    /// ```
    pub fn way_out(&self, pos: NavPos, built: &[NavPos], options: &SearchOptions) -> Vec<NavPos> {
        let view = MapView::new(self, options);
        let is_trapped = |&cell: &Cell| {
            view.check().is_ok() && !view.can_stand(cell) && view.steps_from(cell).outgoing == 0
        };
        let start = view.layout.cell(pos).filter(is_trapped);
        let cells = start
            .and_then(|start| view.way_out(start, built))
            .unwrap_or_default();
        cells
            .into_iter()
            .map(|cell| view.layout.pos(cell))
            .collect()
    }
}

impl MapView<'_> {
    /// Breadth first, up to the first layer from which a step leads out.
    fn way_out(&self, start: Cell, built: &[NavPos]) -> Option<BTreeSet<Cell>> {
        let under = self.blocked_under(start)?;
        let obstructed = under
            .iter()
            .filter(|&&cell| self.terrain.is_obstructed(cell));
        let covered: BTreeSet<_> = obstructed
            .flat_map(|&cell| self.grid.obstacles.positions_with(self.layout.pos(cell)))
            .collect();
        let built: BTreeSet<_> = built.iter().copied().collect();
        let may_pass = |&cell: &Cell| {
            let pos = self.layout.pos(cell);
            match (
                self.terrain.class(cell).surface == BLOCKED,
                self.terrain.is_obstructed(cell),
            ) {
                // A cell with no tile is a hole, such as a chunk that is not loaded.
                (true, false) => built.contains(&pos) && !self.terrain.class(cell).stack.is_empty(),
                (false, true) => built.contains(&pos) || covered.contains(&pos),
                // A wall under an obstacle, or a cell that only the walker's own rules keep it from.
                _ => false,
            }
        };
        if !under.iter().all(may_pass) {
            return None;
        }
        let (mut seen, mut layer, mut cells) =
            (BTreeSet::from([start]), vec![start], BTreeSet::new());
        for _ in 0..MAX_DEPTH {
            cells.extend(
                layer
                    .iter()
                    .filter_map(|&corner| self.blocked_under(corner))
                    .flatten(),
            );
            if layer
                .iter()
                .any(|&corner| self.steps_from(corner).outgoing != 0)
            {
                return Some(cells);
            }
            let steps = layer
                .iter()
                .flat_map(|&corner| dir::each(self.layout.edge_dirs).map(move |dir| (corner, dir)));
            layer = steps
                .filter(|&(corner, dir)| {
                    let under = self.blocked_under(self.layout.neighbour(corner, dir));
                    under.is_some_and(|cells| cells.iter().all(may_pass))
                        && self.cross(corner, dir).is_some()
                })
                .map(|(corner, dir)| self.layout.neighbour(corner, dir))
                .filter(|&next| seen.insert(next))
                .collect();
        }
        None
    }

    /// The cells under a footprint that the walker may not enter, unless some of it is off the map.
    fn blocked_under(&self, corner: Cell) -> Option<Vec<Cell>> {
        let (pos, size) = (self.layout.pos(corner), self.options.size as i32);
        let under = (0..size * size).map(|at| {
            self.layout.cell(NavPos {
                x: pos.x + at % size,
                y: pos.y + at / size,
                ..pos
            })
        });
        let mut cells: Vec<_> = under
            .collect::<Option<_>>()
            .filter(|cells: &Vec<_>| cells[0] == corner)?;
        cells.retain(|&cell| self.cell_access(cell).0 == BLOCKED);
        Some(cells)
    }
}
