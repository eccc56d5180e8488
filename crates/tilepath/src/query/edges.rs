//! The rules of edges for one walker, given its keys and its footprint.

use super::view::MapView;
use crate::map::weight::Weight;
use crate::terrain::dir::{DELTAS, Dir, EAST, NORTH};
use crate::terrain::{self, Cell, EdgeCosts, Traversal};

impl MapView<'_> {
    /// Whether an edge may affect the walker's steps round a cell of the map. It is also true for a walker that cuts
    /// corners and can break tiles, because a breakable tile may be the only way round a corner.
    #[inline]
    pub(super) fn is_near_edge(&self, cell: Cell) -> bool {
        self.terrain.has_edges()
            && match self.options.size {
                0 | 1 => self.terrain.is_near_edge(cell),
                size => self.terrain.is_footprint_near_edge(cell, size as usize),
            }
            || self.has_breakables && self.cuts_corners()
    }

    /// Filters steps that the surfaces allow. Returns the steps that the edges allow too, and the cost that edges add
    /// to each.
    #[inline(never)]
    pub(super) fn across_edges(
        &self,
        cell: Cell,
        dirs: u8,
        traversal: Traversal,
    ) -> (u8, EdgeCosts) {
        terrain::across_edges(self.layout, cell, dirs, traversal, |cell, dir| {
            self.edge_cost(cell, dir)
        })
    }

    /// What edges add to one step that the surfaces allow, unless they forbid it.
    #[inline(never)]
    pub(super) fn edge_cost(&self, cell: Cell, dir: Dir) -> Option<Weight> {
        let is_open = |side| {
            let corner = self.layout.neighbour(cell, side);
            self.footprint(corner).0 == self.footprint(cell).0
                && !(self.has_breakables && self.must_break(corner))
        };
        terrain::edge_cost(
            self.layout,
            cell,
            dir,
            self.corners,
            is_open,
            |cell, dir| self.cross(cell, dir),
        )
    }

    /// What moving across one side adds, unless an edge forbids it.
    ///
    /// Every cell of a footprint must be able to make the move. Only the most expensive edge at the footprint's front
    /// is charged, so no edge is paid for twice.
    #[inline(always)]
    pub(super) fn cross(&self, corner: Cell, dir: Dir) -> Option<Weight> {
        match self.options.size {
            0 | 1 => (self.terrain).cross(corner, dir, |key| self.holds(key)),
            _ => self.cross_with_footprint(corner, dir),
        }
    }

    #[inline(never)]
    fn cross_with_footprint(&self, corner: Cell, dir: Dir) -> Option<Weight> {
        let holds = |key: Option<&str>| self.holds(key);
        let mut highest = 0;
        for (cell, leaves) in self.footprint_cells(corner, dir) {
            match self.terrain.cross(cell, dir, holds) {
                Some(cost) if leaves => highest = highest.max(cost),
                Some(_) => {}
                // A wall that was put through the footprint does not trap it.
                None if !leaves && self.terrain.is_wall(cell, dir, holds) => {}
                None => return None,
            }
        }
        Some(highest)
    }

    /// Whether a wall, or a door that the walker has no key to, runs through a footprint on the map.
    #[cold]
    pub(super) fn is_divided(&self, corner: Cell) -> bool {
        let holds = |key: Option<&str>| self.holds(key);
        self.is_near_edge(corner)
            && [EAST, NORTH].into_iter().any(|dir| {
                let mut cells = self.footprint_cells(corner, dir);
                cells.any(|(cell, leaves)| !leaves && self.terrain.is_wall(cell, dir, holds))
            })
    }

    /// Each cell of a footprint, and whether a step in a direction takes it out of the footprint.
    pub(super) fn footprint_cells(
        &self,
        corner: Cell,
        dir: Dir,
    ) -> impl Iterator<Item = (Cell, bool)> {
        let (size, stride, (dx, dy)) = (self.options.size as i32, self.layout.stride, DELTAS[dir]);
        (0..size).flat_map(move |y| {
            (0..size).map(move |x| {
                let stays = (0..size).contains(&(x + dx)) && (0..size).contains(&(y + dy));
                (corner + y as usize * stride + x as usize, !stays)
            })
        })
    }
}
