//! Jump point search on hex grids.
//!
//! A shortest route between two hexagons mixes two neighbouring directions, of which one is a *scan* and the other a
//! *jump*. As [on squares](super::jps), the search follows only the route that scans first. At a boundary, it prunes
//! only the steps that lead back.

use super::grid::{GridExpander, NodePos, UNPRUNED, tag};
use super::jps::MAX_SCAN;
use crate::accel::CellInfo;
use crate::engine::{Cost, Expander, Frontier, Node, NodeRecord, NodeStore, Successor};
use crate::map::weight::STRAIGHT;
use crate::map::{GridShape, NavPos};
use crate::terrain::dir::{self, DELTAS, Dir};
use crate::terrain::{Axial, Cell};

/// A position along a scan or a jump, with the cost to get there.
#[derive(Clone, Copy)]
struct Cursor {
    cell: Cell,
    at: Axial,
    cost: Cost,
    /// Scans and jumps end at the first boundary, so all their steps cost what the first does.
    step_cost: Cost,
}

pub(super) struct HexJpsExpander<'a> {
    base: GridExpander<'a>,
    /// The successors of one node.
    points: Vec<(Cell, NodeRecord)>,
}

impl<'a> HexJpsExpander<'a> {
    pub(super) fn new(base: GridExpander<'a>) -> Self {
        let points = Vec::with_capacity(64);
        Self { base, points }
    }

    #[inline(always)]
    fn moved(&self, from: Cursor, dir: Dir, steps: i32) -> Cursor {
        Cursor {
            cell: self.base.view.layout.hex_toward(from.cell, dir, steps),
            at: from.at.toward(dir, steps),
            cost: from.cost + from.step_cost * steps as Cost,
            ..from
        }
    }

    #[inline(always)]
    fn add(&mut self, end: Cursor, dir: Dir) {
        self.base.prefetch(end.cell);
        let record = NodeRecord::new(end.cost, dir as u8);
        self.points.push((end.cell, record));
    }

    /// Adds the jump point or goal cell that a jump ends at, if any.
    #[inline(always)]
    fn jump(&mut self, start: Cursor, dir: Dir) {
        let GridExpander {
            view,
            cell_table,
            goal,
            ..
        } = &self.base;
        let further = |cell, steps| view.layout.hex_toward(cell, dir, steps);
        let (length, is_jump_point) = cell_table.jump(start.cell, dir, further);
        let to_goal = goal.first_on_hex_jump(start.at, dir, length);
        if let Some(steps) = to_goal.or(is_jump_point.then_some(length)) {
            self.add(self.moved(start, dir, steps), dir);
        }
    }

    /// Scans in a direction and adds what its jumps find. The cells that they start from get no node.
    #[inline(always)]
    fn scan(&mut self, mut here: Cursor, dir: Dir) {
        for steps in 1.. {
            here = self.moved(here, dir, 1);
            let info = self.base.cell_table[here.cell];
            if info.is_boundary()
                || steps == MAX_SCAN
                || self.base.goal.contains(here.cell, here.at)
            {
                return self.add(here, dir);
            }
            let [left, right] = dir::hex_sides(dir);
            self.jump(here, left);
            self.jump(here, right);
            if !dir::has(info.outgoing(), dir) {
                return;
            }
        }
    }

    /// Replaces `points` by the successors of a cell whose record has all its moves.
    #[inline(always)]
    fn find_successors(&mut self, from: NodePos, record: NodeRecord) {
        let (cell_table, layout) = (self.base.cell_table, self.base.view.layout);
        let dirs = unpruned(cell_table[from.cell], record.tag().into());
        let start = |dir: Dir| Cursor {
            cell: from.cell,
            at: from.at,
            cost: record.cost(),
            step_cost: Cost::from(cell_table[layout.neighbour(from.cell, dir)].weight()) * STRAIGHT,
        };
        self.points.clear();
        for (scan, jump) in dir::HEX_SCANS.into_iter().zip(dir::HEX_JUMPS) {
            if dir::has(dirs, jump) {
                self.jump(start(jump), jump);
            }
            if dir::has(dirs, scan) {
                self.scan(start(scan), scan);
            }
        }
    }
}

/// The directions left after pruning.
#[inline(always)]
fn unpruned(info: CellInfo, arrival: Dir) -> u8 {
    let onward = if info.is_boundary() || arrival >= tag::ANY.into() {
        UNPRUNED[arrival]
    } else if dir::HEX_SCANS.contains(&arrival) {
        let [left, right] = dir::hex_sides(arrival);
        1 << arrival | 1 << left | 1 << right
    } else {
        1 << arrival | info.hex_forced(arrival)
    };
    info.outgoing() & onward
}

impl Expander for HexJpsExpander<'_> {
    const IS_SPARSE: bool = true;

    #[inline(always)]
    fn expand(
        &mut self,
        node: Node,
        record: NodeRecord,
        frontier: &mut Frontier<'_, impl NodeStore>,
    ) -> bool {
        let cell = self.base.visit(node);
        let (base, at) = (&self.base, self.base.view.layout.axial(cell));
        let from = NodePos { node, cell, at };
        if base.is_goal(from) {
            return true;
        }
        if !base.is_cached(cell) || base.is_blocked_start(cell, record) {
            base.relax_uncached(from, record, true, frontier);
            return false;
        }
        self.find_successors(from, record);
        for &(end, record) in &self.points {
            frontier.relax(node - cell as Node + end as Node, record, node);
        }
        false
    }

    #[inline(always)]
    fn estimate(&self, successors: &mut [Successor]) {
        self.base.estimate(successors);
    }
}

/// Adds the tiles between two jump points: the scan first, and then the jump.
pub(in crate::query) fn push_tiles(
    tiles: &mut Vec<NavPos>,
    shape: GridShape,
    from: NavPos,
    to: NavPos,
) {
    let ((mut q, mut r), (end_q, end_r)) =
        (shape.to_axial(from.x, from.y), shape.to_axial(to.x, to.y));
    let remaining = |q, r| dir::hex_distance(end_q.wrapping_sub(q), end_r.wrapping_sub(r));
    for dir in dir::HEX_SCANS.into_iter().chain(dir::HEX_JUMPS) {
        let (dq, dr) = DELTAS[dir];
        while remaining(q + dq, r + dr) < remaining(q, r) {
            (q, r) = (q + dq, r + dr);
            let (x, y) = shape.from_axial(q, r);
            tiles.push(NavPos { x, y, ..from });
        }
    }
}
