//! The general expander: single steps and links, for every walker on every shape of grid.

use std::cell::RefCell;
use std::hint::select_unpredictable;

use crate::NavPos;
use crate::accel::{CellTable, LandmarkBounds, Landmarks};
use crate::engine::{
    Cost, Expander, Frontier, IMPLIED_PARENT, Node, NodeRecord, NodeStore, Successor,
};
use crate::query::coverage::TableCoverage;
use crate::query::goal::Goal;
use crate::query::heuristic::Estimator;
use crate::query::marks::Marks;
use crate::query::ranking::Ranking;
use crate::query::view::MapView;
use crate::terrain::dir::{self, Dir};
use crate::terrain::{Axial, Boarding, Cell, Rides, Traversal};

/// What a pass remembers of the links that it has met.
#[derive(Clone, Debug, Default)]
pub(in crate::query) struct LinksMet {
    pub(in crate::query) rides: Rides,
    /// The far ends of links that the pass skipped, because no route led on from their floors.
    pub(in crate::query) dead_ends: Vec<NavPos>,
    /// How many far ends the pass has examined since this count was last reset.
    pub(in crate::query) looked_at: u32,
}

/// A node's tag is the direction of the last step to it, which implies its parent, or one of these.
pub(in crate::query) mod tag {
    /// Reached by a step that rules out no next step.
    pub(in crate::query) const ANY: u8 = 8;
    pub(in crate::query) const LINK: u8 = 9;
    pub(in crate::query) const START: u8 = 10;
}

/// The directions worth expanding, indexed by tag. The other directions lead back to the parent, or to a cell that
/// shares a side with the parent and so is cheaper to reach from there. This assumes that the parent has a step to any
/// such cell of its surface. Between squares, a legal diagonal implies that step, whatever the edges. Between hexagons
/// a wall may close it, so the uncached steps near an edge are not pruned.
pub(super) const UNPRUNED: [u8; 16] = {
    let mut unpruned = [dir::ALL; 16];
    let mut dir = 0;
    while dir < 4 {
        let back = dir::rotate(dir, 2);
        let [(left, left_corner), (_, right_corner)] = dir::sides(back);
        unpruned[dir] = !(1 << back | 1 << left_corner | 1 << right_corner);
        unpruned[4 + dir] = !(1 << back | 1 << left | 1 << left_corner);
        dir += 1;
    }
    unpruned
};

/// A node with its cell and coordinates. Under a limit on floor changes, each cell has a node for
/// each number of them. Where turns count, it has one for each heading as well.
#[derive(Clone, Copy)]
pub(super) struct NodePos {
    pub(super) node: Node,
    pub(super) cell: Cell,
    pub(super) at: Axial,
}

pub(in crate::query) struct GridExpander<'a> {
    pub(in crate::query) view: MapView<'a>,
    pub(in crate::query) cell_table: &'a CellTable,
    pub(in crate::query) coverage: TableCoverage,
    pub(in crate::query) goal: &'a Goal,
    pub(in crate::query) estimator: &'a Estimator,
    pub(in crate::query) landmarks: Option<(&'a Landmarks, &'a LandmarkBounds)>,
    pub(in crate::query) floor_limit: Option<u32>,
    pub(in crate::query) ranking: Ranking,
    pub(in crate::query) marks: Option<&'a Marks>,
    /// The highest rank at which a node may be reached.
    pub(in crate::query) cost_limit: Cost,
    pub(in crate::query) links_met: RefCell<&'a mut LinksMet>,
    /// Records each node as it is expanded.
    pub(in crate::query) log: Option<&'a mut Vec<Node>>,
}

impl GridExpander<'_> {
    #[inline(always)]
    fn cell_of(&self, node: Node) -> Cell {
        if self.floor_limit.is_none() && self.ranking.headings() == 1 {
            node as Cell
        } else {
            node as Cell % self.view.layout.len()
        }
    }

    #[inline(always)]
    pub(super) fn is_marked(&self, cell: Cell) -> bool {
        self.marks.is_some_and(|marks| marks.has(cell))
    }

    /// Prefetches what estimating and expanding a cell read. An index out of range is harmless.
    #[inline(always)]
    pub(super) fn prefetch(&self, cell: Cell) {
        self.cell_table.prefetch(cell);
        if let Some((landmarks, _)) = self.landmarks {
            landmarks.prefetch(cell);
        }
    }

    /// Logs a node that is being expanded, and returns its cell.
    #[inline(always)]
    pub(super) fn visit(&mut self, node: Node) -> Cell {
        if let Some(log) = &mut self.log {
            log.push(node);
        }
        self.cell_of(node)
    }

    #[inline(always)]
    pub(super) fn is_goal(&self, pos: NodePos) -> bool {
        self.goal.contains(pos.cell, pos.at)
            && self.view.can_end(pos.cell)
            && (self.goal.shapes.is_none()
                || self.goal.reached(&self.view, pos.cell, true).is_some())
    }

    /// Whether a node is a start that the walker could not enter, and so has steps that the cell table lacks.
    #[inline(always)]
    pub(super) fn is_blocked_start(&self, cell: Cell, record: NodeRecord) -> bool {
        record.tag() == tag::START
            && !(self.cell_table[cell].is_walkable() && self.view.can_stand(cell))
    }

    /// Whether the cell table has all of the walker's moves from a cell.
    #[inline(always)]
    pub(super) fn is_cached(&self, cell: Cell) -> bool {
        match self.coverage {
            _ if self.is_marked(cell) => false,
            TableCoverage::Everywhere => self.cell_table[cell].is_complete(),
            TableCoverage::ExceptBoundaries => !self.cell_table[cell].is_boundary(),
            TableCoverage::Nowhere => false,
        }
    }

    /// Relaxes the steps that the cell table has cached.
    #[inline(always)]
    fn relax_cached_steps(
        &self,
        from: NodePos,
        record: NodeRecord,
        outgoing: u8,
        frontier: &mut Frontier<'_, impl NodeStore>,
    ) {
        let layout = self.view.layout;
        let offsets = layout.offsets_at(from.cell);
        for dir in dir::each(outgoing & self.view.directions & UNPRUNED[usize::from(record.tag())])
        {
            let cell = from.cell.wrapping_add_signed(offsets[dir]);
            let weight = self.cell_table[cell].weight();
            let cost = record.cost() + layout.step_cost(dir, weight, self.view.diagonal);
            let node = from.node.wrapping_add_signed(offsets[dir] as i32);
            frontier.relax(node, NodeRecord::new(cost, dir as u8), IMPLIED_PARENT);
        }
    }

    /// Relaxes the steps and links that the walker's own rules allow. With `names_parent`, each successor stores its
    /// parent and does not prune by its arrival direction. That is needed after a start, which may be blocked.
    #[inline(never)]
    pub(super) fn relax_uncached(
        &self,
        from: NodePos,
        record: NodeRecord,
        names_parent: bool,
        frontier: &mut Frontier<'_, impl NodeStore>,
    ) {
        let (layout, steps) = (self.view.layout, self.view.steps_from(from.cell));
        if (!steps.can_stand || self.view.is_in_zone(from.cell)) && record.tag() != tag::START {
            return;
        }
        let unpruned = if steps.edge_costs.is_some() {
            dir::ALL
        } else {
            UNPRUNED[usize::from(record.tag())]
        };
        for dir in dir::each(steps.outgoing & unpruned) {
            let (offset, cost) = (
                layout.offsets_at(from.cell)[dir],
                steps.cost(&self.view, from.cell, dir),
            );
            let node = from.node.wrapping_add_signed(offset as i32);
            if !self.ranking.is_cost() {
                self.relax_ranked(from.node, record, (node, dir, cost), frontier);
            } else if record.cost() + cost <= self.cost_limit {
                let (tag, parent) = if names_parent {
                    (tag::ANY, from.node)
                } else {
                    (dir as u8, IMPLIED_PARENT)
                };
                frontier.relax(node, NodeRecord::new(record.cost() + cost, tag), parent);
            }
        }
        if steps.can_stand && self.view.terrain.is_linked(from.cell) {
            self.relax_links(from, record, frontier);
        }
    }

    /// Relaxes a step when the rank is more than the cost. `ahead` is the node that the step would reach if the heading
    /// did not change.
    #[inline(never)]
    fn relax_ranked(
        &self,
        from: Node,
        record: NodeRecord,
        (ahead, dir, cost): (Node, Dir, Cost),
        frontier: &mut Frontier<'_, impl NodeStore>,
    ) {
        let (len, headings) = (self.view.layout.len() as Node, self.ranking.headings());
        let (old, new) = (from / len % headings, (dir as Node + 1) % headings);
        let is_diagonal = !dir::has(self.view.layout.edge_dirs, dir);
        let rank = record.cost()
            + self
                .ranking
                .of_move(cost, is_diagonal, old != 0 && old != new);
        let facing = |heading: Node| ahead - old * len + heading * len;
        // Arriving with another heading and then turning adds at most 1 to the rank.
        let is_dominated = |heading| {
            frontier
                .cost(facing(heading))
                .is_some_and(|known| known < rank)
        };
        if rank <= self.cost_limit && !(0..headings).any(is_dominated) {
            frontier.relax(facing(new), NodeRecord::new(rank, tag::ANY), from);
        }
    }

    #[inline(never)]
    pub(super) fn relax_links(
        &self,
        from: NodePos,
        record: NodeRecord,
        frontier: &mut Frontier<'_, impl NodeStore>,
    ) {
        let layout = self.view.layout;
        let layer = layout.len() as Node * self.ranking.headings();
        let node_at = |changes: u32, cell: Cell| changes * layer + cell as Node;
        let boarding = Boarding {
            traversal: Some(Traversal::Forward),
            cost: record.cost(),
            floor_changes: self.floor_limit.map(|_| from.node / layer),
        };
        let met = &mut **self.links_met.borrow_mut();
        for (cell, hop) in self.view.hops(from.cell, boarding, &mut met.rides) {
            met.looked_at = met.looked_at.saturating_add(1);
            let cost = record.cost() + self.ranking.of_move(hop.cost, false, false);
            let counted = self.floor_limit.is_some() && hop.changes_floor;
            let changes = from.node / layer + u32::from(counted);
            let is_dominated = |fewer| {
                frontier
                    .cost(node_at(fewer, cell))
                    .is_some_and(|known| known <= cost)
            };
            if cost > self.cost_limit
                || changes > self.floor_limit.unwrap_or(0)
                || (0..changes).any(is_dominated)
            {
                continue;
            }
            if self.estimator.boxes(layout.floor(cell)).is_some() {
                frontier.relax(
                    node_at(changes, cell),
                    NodeRecord::new(cost, tag::LINK),
                    from.node,
                );
            } else {
                met.dead_ends.push(layout.pos(cell));
            }
        }
    }
}

impl Expander for GridExpander<'_> {
    #[inline(always)]
    fn expand(
        &mut self,
        node: Node,
        record: NodeRecord,
        frontier: &mut Frontier<'_, impl NodeStore>,
    ) -> bool {
        let cell = self.visit(node);
        let pos = NodePos {
            node,
            cell,
            at: self.view.layout.axial(cell),
        };
        if self.is_goal(pos) {
            return true;
        }
        let is_start = record.tag() == tag::START;
        if self.is_cached(cell) && !is_start {
            self.relax_cached_steps(pos, record, self.cell_table[cell].outgoing(), frontier);
        } else {
            self.relax_uncached(pos, record, is_start, frontier);
        }
        false
    }

    #[inline(always)]
    fn estimate(&self, successors: &mut [Successor]) {
        self.estimator
            .estimate(self.view.layout, successors, |node| self.cell_of(node));
        if let Some((landmarks, goal_bounds)) = self.landmarks {
            for successor in &mut *successors {
                let cell = self.cell_of(successor.node);
                let bound =
                    landmarks.lower_bound(goal_bounds, cell, self.cell_table[cell].weight());
                successor.h = select_unpredictable(bound > successor.h, bound, successor.h);
            }
        }
        if !self.ranking.is_cost() {
            for successor in successors {
                successor.h = self.ranking.of_cost(successor.h);
            }
        }
    }
}
