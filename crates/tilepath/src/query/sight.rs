//! What can be seen from where. The rules for sight are separate from the rules for walking.

use super::SearchOptions;
use super::view::MapView;
use crate::terrain::Cell;
use crate::terrain::dir::{DELTAS, Dir};
use crate::{NavGrid, NavPos};

impl NavGrid {
    /// Whether one cell can be seen from another, along the line between their centres. The answer is the same in both
    /// directions. It is false if the cells are on different floors, or if either is off the map.
    ///
    /// Sight is blocked by [opaque tiles](crate::Tile::with_opaque), [opaque edges](crate::NavEdge::with_opaque), cells
    /// that are [set blocked](Self::set_blocked), cells with no tile, and obstacles.
    ///
    /// The two cells themselves never block sight, and neither does an obstacle that covers one of them. The line may
    /// touch the corners of blocking cells, as long as they are all on the same side of it.
    ///
    /// ```
    /// use tilepath::{NavGrid, NavPos};
    ///
    /// let mut grid = NavGrid::from_ascii("....#.")?;
    /// let (archer, ogre) = (NavPos::new(0, 0), NavPos::new(3, 0));
    /// grid.add_obstacle([NavPos::new(2, 0), ogre]);
    /// assert!(grid.can_see(archer, ogre));
    /// assert!(!grid.can_see(ogre, NavPos::new(5, 0)));
    /// # Ok::<(), tilepath::ReadError>(())
    /// ```
    #[doc(alias = "visibility", alias = "raycast")]
    pub fn can_see(&self, from: NavPos, to: NavPos) -> bool {
        MapView::new(self, &SearchOptions::optimal()).can_see(from, to)
    }
}

impl MapView<'_> {
    /// The walker's own obstacle never blocks sight, wherever that obstacle is.
    pub(super) fn can_see(&self, from: NavPos, to: NavPos) -> bool {
        let (Some(start), Some(end)) = (self.layout.cell(from), self.layout.cell(to)) else {
            return false;
        };
        let is_clear = |side| self.is_clear([start, end], [from, to], side);
        from.floor == to.floor && (is_clear(1) || is_clear(-1))
    }

    /// Follows a line that is shifted by an infinitely small amount: to its left for a `side` of 1, and otherwise to
    /// its right.
    fn is_clear(&self, [start, end]: [Cell; 2], ends: [NavPos; 2], side: i32) -> bool {
        let (a, b) = (self.layout.axial(start), self.layout.axial(end));
        let (mut cell, mut offset, line) = (start, (0, 0), (b.q - a.q, b.r - a.r));
        while cell != end {
            let (exit, touched) = self.exit(offset, line);
            let turn = |a: Dir, b: Dir| DELTAS[a].0 * DELTAS[b].1 - DELTAS[a].1 * DELTAS[b].0;
            let dir = touched
                .filter(|&other| turn(exit, other) * side > 0)
                .unwrap_or(exit);
            let next = self.layout.neighbour(cell, dir);
            if self.terrain.is_opaque_edge(cell, dir) || next != end && self.hides(next, ends) {
                return false;
            }
            (cell, offset) = (next, (offset.0 + DELTAS[dir].0, offset.1 + DELTAS[dir].1));
        }
        true
    }

    #[inline]
    pub(super) fn hides(&self, cell: Cell, ends: [NavPos; 2]) -> bool {
        self.terrain.class(cell).opaque
            || self.terrain.is_obstructed(cell) && !self.is_seen_through(cell, ends)
    }

    /// Whether the one obstacle on a cell is the walker's own, or stands on an end of the line.
    #[cold]
    fn is_seen_through(&self, cell: Cell, ends: [NavPos; 2]) -> bool {
        let obstacles = &self.grid.obstacles;
        let is_ignored = |id| {
            let covers = |end: &NavPos| obstacles.positions(id).binary_search(end).is_ok();
            self.options.own_obstacle == Some(id) || ends.iter().any(covers)
        };
        obstacles
            .only_one_on(self.layout.pos(cell))
            .is_some_and(is_ignored)
    }
}
