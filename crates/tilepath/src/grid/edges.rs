//! Edits to the edges between cells.

use super::NavGrid;
use crate::accel::Change;
use crate::map::{MapError, NavEdge, NavPos, Role};
use crate::terrain::{Cell, dir};

impl NavGrid {
    /// Puts an edge, such as a thin wall, a ledge or a door, between two cells that share a side.
    /// [`clear_edge`](Self::clear_edge) removes it.
    ///
    /// The edge replaces any edge that was set between the two cells, in either direction. It also overrides any edge
    /// on the sides of their tiles.
    ///
    /// Returns an error if a cell is off the map, if the cells share no side, or if the edge is invalid.
    ///
    /// ```
    /// use tilepath::{NavEdge, NavGrid, NavPos, SearchOptions};
    ///
    /// let mut grid = NavGrid::new(2, 2)?;
    /// let (top, foot) = (NavPos::new(0, 1), NavPos::new(0, 0));
    /// grid.set_edge(top, foot, NavEdge::one_way())?;
    /// assert_eq!(grid.find_route(top, foot, &SearchOptions::optimal()).total_weight(), 1.0);
    /// assert_eq!(grid.find_route(foot, top, &SearchOptions::optimal()).total_weight(), 3.0);
    /// # Ok::<(), tilepath::MapError>(())
    /// ```
    pub fn set_edge(&mut self, from: NavPos, to: NavPos, edge: NavEdge) -> Result<(), MapError> {
        self.edit_edge(from, to, Some(edge.checked()?))
    }

    /// Removes the edge that [`set_edge`](Self::set_edge) put between two cells. The sides of their tiles then apply
    /// again.
    pub fn clear_edge(&mut self, from: NavPos, to: NavPos) -> Result<(), MapError> {
        self.edit_edge(from, to, None)
    }

    /// The edge that [`set_edge`](Self::set_edge) put between two cells, if any. Its forward direction is from `from`
    /// to `to`.
    ///
    /// This does not return the edges on tiles' sides. To learn whether a step is legal, use
    /// [`step_weight`](Self::step_weight).
    pub fn edge(&self, from: NavPos, to: NavPos) -> Option<&NavEdge> {
        self.data.edges.get(from, to)
    }

    /// Lists every edge that [`set_edge`](Self::set_edge) put on the map, once each, with its two cells. A one-way edge
    /// leads from the first cell to the second.
    pub fn edges(&self) -> impl Iterator<Item = (NavPos, NavPos, &NavEdge)> {
        self.data.edges.iter()
    }

    /// Lists the edges on tiles' sides, except those that a higher tile or [`set_edge`](Self::set_edge) overrides.
    ///
    /// Each item has the tile's cell, the neighbouring cell and the edge. The neighbour may be off the map. If any tile
    /// has an edge, this reads every cell of the map.
    pub fn tile_edges(&self) -> impl Iterator<Item = (NavPos, NavPos, &NavEdge)> {
        let terrain = &self.terrain;
        let has_sides = self.tiles().any(|(_, tile)| !tile.sides.is_empty());
        let cells = 0..if has_sides { terrain.layout.len() } else { 0 };
        cells
            .filter(|&cell| terrain.declares_edge(cell))
            .flat_map(move |cell| {
                let (from, stack) = (terrain.layout.pos(cell), &terrain.class(cell).stack);
                let mut seen = 0_u8;
                let sides = stack.iter().flat_map(|&id| self.data.entry(id).1.sides());
                sides.filter_map(move |(side, edge)| {
                    let is_covered = seen & 1 << side as u8 != 0;
                    seen |= 1 << side as u8;
                    let to = side.neighbor(self.shape(), from)?;
                    (!is_covered && self.edge(from, to).is_none()).then_some((from, to, edge))
                })
            })
    }

    fn edit_edge(
        &mut self,
        from: NavPos,
        to: NavPos,
        edge: Option<NavEdge>,
    ) -> Result<(), MapError> {
        let cells = [self.cell(from)?, self.cell(to)?];
        let dir = dir::of_delta(self.shape().edge_delta(from, to)?);
        if self.edge(from, to) == edge.as_ref() {
            return Ok(());
        }
        // Adding an edge where there was none can only forbid steps or make them more expensive.
        let opens = dir.is_some_and(|dir| self.terrain.has_edge(cells[0], dir));
        self.data.edges.set(from, to, edge);
        self.update_edges_of(&[from, to], opens);
        self.follow_edges(cells[0]);
        self.compact_classes();
        Ok(())
    }

    /// Reclassifies cells after a change that affected only their set edges.
    pub(super) fn update_edges_of(&mut self, cells: &[NavPos], opens: bool) {
        for &pos in cells {
            self.terrain.classify(&self.data, pos);
        }
        for &pos in cells {
            self.journal.record(pos, opens);
            let change = Change::Cell {
                cell: self.terrain.layout.cell_unchecked(pos),
                weight_changed: false,
                class_changed: true,
            };
            self.update_tables(change);
        }
    }

    /// Updates the rooms and the stops after a change to one of a cell's edges, because edges bound both.
    pub(super) fn follow_edges(&mut self, cell: Cell) {
        let is_room = |cell| self.terrain.class(cell).role == Some(Role::Room);
        if self.terrain.layout.with_neighbours(cell).any(is_room) {
            self.directory.note_cell(self.terrain.layout.pos(cell));
        }
        self.regroup_stops(cell);
    }
}
