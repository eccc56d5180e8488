//! Jump point search (JPS+) on square grids, extended to weighted cells.
//!
//! Among equally cheap routes it follows only the canonical one, which *scans* first and *jumps*
//! last. With diagonals a scan is diagonal and a jump is straight; without, a scan is vertical and a
//! jump is horizontal. A step is pruned only if the previous cell has a route to the same place that
//! is cheaper, or as cheap and canonical. That argument is local, so it stays exact where weights
//! vary, and where edges are one-way.

use super::grid::{GridExpander, NodePos, UNPRUNED};
use crate::accel::CellTable;
use crate::engine::{Cost, Expander, Frontier, Node, NodeRecord, NodeStore, Successor};
use crate::map::weight::{Diagonal, STRAIGHT, Weight};
use crate::query::coverage::TableCoverage;
use crate::terrain::dir::{self, Dir};
use crate::terrain::{Axial, Cell, Traversal};

/// A scan becomes a node after this many cells. That bounds the time of an expansion, and defers
/// scans that lead away from the goal.
pub(super) const MAX_SCAN: i32 = 31;
const _: () = assert!(
    (MAX_SCAN as u32) < CellTable::MAX_SCAN_CELLS && 4 * 2 * MAX_SCAN < 256,
    "the jump points of four scans fit the list"
);

/// How many of a scan's stops are prefetched.
const PREFETCHED_STOPS: usize = 4;

/// The directions left after pruning, away from boundaries. Indexed by whether diagonals are
/// allowed, by tag, and by the cell's outgoing steps.
static PRUNED_DIRS: [[[u8; 256]; 16]; 2] = {
    let mut table = [[[0; 256]; 16]; 2];
    let mut entry = 0;
    while entry < 2 * 16 * 256 {
        let (diagonals, tag, outgoing) = (entry / 4096, entry / 256 % 16, entry % 256);
        table[diagonals][tag][outgoing] = pruned_dirs(diagonals == 1, tag, outgoing as u8);
        entry += 1;
    }
    table
};

const fn pruned_dirs(diagonals: bool, arrival: Dir, outgoing: u8) -> u8 {
    let allowed = if diagonals {
        outgoing
    } else {
        outgoing & dir::STRAIGHTS
    };
    if arrival >= 8 {
        return allowed;
    }
    if is_scan(diagonals, arrival) {
        let [left, right] = dir::jump_dirs(arrival);
        return allowed & (1 << arrival | 1 << left | 1 << right);
    }
    let mut dirs = 1 << arrival;
    let (ahead, behind) = (
        dir::sides(arrival & 3),
        dir::sides(dir::rotate(arrival & 3, 2)),
    );
    let mut index = 0;
    while index < 2 {
        let ((side, corner), (_, back_corner)) = (ahead[index], behind[1 - index]);
        if !dir::has(outgoing, back_corner) {
            dirs |= 1 << side | 1 << corner;
        }
        index += 1;
    }
    allowed & dirs
}

#[inline(always)]
const fn is_scan(diagonals: bool, dir: Dir) -> bool {
    dir::has(scan_dirs(diagonals), dir)
}

#[inline(always)]
const fn scan_dirs(diagonals: bool) -> u8 {
    if diagonals {
        !dir::STRAIGHTS
    } else {
        1 << dir::NORTH | 1 << dir::SOUTH
    }
}

/// Finds the jump points that succeed a cell.
struct JumpFinder<'a> {
    base: GridExpander<'a>,
    offsets: [isize; 8],
}

/// A position along a scan or a jump, with the cost to get there.
#[derive(Clone, Copy)]
struct Cursor {
    cell: Cell,
    cost: Cost,
    /// Scans and jumps end at the first boundary, so all their cells weigh what the first does.
    weight: Weight,
}

/// The successors of one node.
///
/// Whether a jump finds a jump point is unpredictable, so each is written and then kept or not,
/// without a branch.
struct JumpPoints {
    list: [(Node, NodeRecord); 256],
    len: u8,
}

impl JumpPoints {
    #[inline(always)]
    fn add(&mut self, end: Cursor, dir: Dir, keep: bool) {
        self.list[usize::from(self.len)] = (end.cell as Node, NodeRecord::new(end.cost, dir as u8));
        self.len += u8::from(keep);
    }
}

impl JumpFinder<'_> {
    /// The directions left after pruning at a boundary cell, where the neighbours' weights decide.
    #[inline(never)]
    fn boundary_dirs(&self, cell: Cell, arrival: Dir) -> u8 {
        let GridExpander {
            view,
            cell_table,
            coverage,
            ..
        } = &self.base;
        // Diagonals count even for four-way movement, as they reveal forced neighbours.
        let outgoing = if *coverage == TableCoverage::Everywhere {
            cell_table[cell].outgoing()
        } else {
            view.with_diagonals().steps_from(cell).outgoing
        };
        let mut dirs = outgoing & view.directions & UNPRUNED[arrival];
        if arrival >= 8 || view.cuts_corners() {
            return dirs;
        }
        let weight =
            |dir: Dir| cell_table[cell.wrapping_add_signed(self.offsets[dir & 7])].weight();
        let here = cell_table[cell].weight();
        if arrival >= 4 {
            for side in dir::jump_dirs(dir::rotate(arrival, 2))
                .into_iter()
                .filter(|&side| weight(side) <= here)
            {
                dir::sides(side)
                    .into_iter()
                    .for_each(|(_, corner)| dirs &= !(1 << corner));
            }
            return dirs;
        }
        let behind = dir::sides(dir::rotate(arrival, 2));
        for ((side, corner), (_, back_corner)) in dir::sides(arrival)
            .into_iter()
            .zip(behind.into_iter().rev())
        {
            if !dir::has(outgoing, back_corner) {
                continue;
            }
            if view.options.diagonals {
                // The previous cell's diagonal must be cheaper than the two steps through this one.
                let heaviest = if view.diagonal.is_longer_than(Diagonal::USUAL) {
                    here
                } else {
                    2 * here
                };
                dirs &= !(u8::from(weight(side) <= heaviest) << side);
                dirs &= !(u8::from(weight(side) <= here && weight(corner) >= here) << corner);
            } else {
                let as_cheap = weight(back_corner) == here && !is_scan(false, arrival);
                dirs &= !(u8::from(as_cheap || weight(back_corner) < here) << side);
            }
        }
        dirs
    }

    #[inline(always)]
    fn moved(&self, from: Cursor, dir: Dir, steps: i32, step_cost: Cost) -> Cursor {
        Cursor {
            cell: from
                .cell
                .wrapping_add_signed(self.offsets[dir & 7] * steps as isize),
            cost: from.cost + step_cost * steps as Cost,
            ..from
        }
    }

    /// Adds the jump point or goal cell that a straight jump ends at, if any.
    #[inline(always)]
    fn jump(&self, start: Cursor, at: Axial, dir: Dir, points: &mut JumpPoints) {
        let offset = self.offsets[dir & 7];
        let further = |cell: Cell, steps| cell.wrapping_add_signed(offset * steps as isize);
        let (length, is_jump_point) = self.base.cell_table.jump(start.cell, dir, further);
        let marked = self
            .base
            .marks
            .and_then(|marks| marks.first_on_jump(self.base.view.layout, start.cell, dir, length));
        let (steps, found) = match self
            .base
            .goal
            .first_on_jump(start.cell, at, dir, marked.unwrap_or(length))
            .or(marked)
        {
            Some(steps) => (steps, true),
            None => (length, is_jump_point),
        };
        points.add(
            self.moved(start, dir, steps, Cost::from(start.weight) * STRAIGHT),
            dir,
            found,
        );
    }

    /// Scans in a direction and adds what its jumps find. The cells that they start from get no node.
    #[inline(always)]
    fn scan(&self, start: Cursor, at: Axial, dir: Dir, points: &mut JumpPoints) {
        let GridExpander {
            cell_table, goal, ..
        } = self.base;
        let straight = Cost::from(start.weight) * STRAIGHT;
        let length = if dir >= 4 {
            self.base.view.diagonal.cost(start.weight)
        } else {
            straight
        };
        let [left, right] = dir::jump_dirs(dir);
        // A mark may lie on a jump from any cell.
        let by_goal = goal.scan_crossings(at, dir)
            | if self.base.marks.is_some() {
                u64::MAX
            } else {
                0
            };
        let mut scan_stops =
            (cell_table.scan_stops(start.cell, dir) | by_goal | 1 << MAX_SCAN) & !1;
        self.prefetch_stops(start, dir, scan_stops);
        loop {
            let steps = scan_stops.trailing_zeros() as i32;
            let here = self.moved(start, dir, steps, length);
            let info = cell_table[here.cell];
            if info.is_boundary() || steps == MAX_SCAN {
                return points.add(here, dir, true);
            }
            if let (Some(one), Some(other), 0) =
                (info.jump(left), info.jump(right), by_goal >> steps & 1)
            {
                points.add(self.moved(here, left, one.0, straight), left, one.1);
                points.add(self.moved(here, right, other.0, straight), right, other.1);
            } else if self.jump_both_ways(here, at.toward(dir, steps), dir, points) {
                return;
            }
            if !dir::has(info.outgoing(), dir) {
                return;
            }
            scan_stops &= scan_stops - 1;
        }
    }

    /// Prefetches the scan's next few stops, which each lie in another row and would miss the cache.
    #[inline(always)]
    fn prefetch_stops(&self, start: Cursor, dir: Dir, mut scan_stops: u64) {
        for _ in 0..PREFETCHED_STOPS {
            scan_stops &= scan_stops.wrapping_sub(1);
            let steps = (scan_stops | 1 << MAX_SCAN).trailing_zeros() as i32;
            self.base
                .cell_table
                .prefetch(self.moved(start, dir, steps, 0).cell);
        }
    }

    /// Prefetches what expanding a jump point reads, so that it arrives while the heuristic is computed.
    #[inline(always)]
    fn prefetch_jump_point(&self, cell: Cell, arrival: Dir) {
        let scan_dirs = if self.base.view.options.diagonals {
            dir::sides(arrival & 3).map(|(_, corner)| corner)
        } else {
            [dir::NORTH, dir::SOUTH]
        };
        self.base.prefetch(cell);
        for scan in scan_dirs {
            self.base.cell_table.prefetch_scan_stops(cell, scan);
        }
    }

    /// The slow path for a cell of a scan whose jumps are long, or may hit the goal. Returns whether
    /// the cell is itself a goal, or marked.
    #[inline(never)]
    fn jump_both_ways(&self, here: Cursor, at: Axial, dir: Dir, points: &mut JumpPoints) -> bool {
        if self.base.goal.contains(here.cell, at) || self.base.is_marked(here.cell) {
            points.add(here, dir, true);
            return true;
        }
        for jump in dir::jump_dirs(dir) {
            self.jump(here, at, jump, points);
        }
        false
    }

    /// Replaces `points` by the successors of a cell.
    #[inline(always)]
    fn find_successors(&self, cell: Cell, at: Axial, record: NodeRecord, points: &mut JumpPoints) {
        let (cell_table, diagonals) = (self.base.cell_table, self.base.view.options.diagonals);
        let (info, arrival) = (cell_table[cell], Dir::from(record.tag()));
        if info.is_near_edge() {
            return self.find_successors_near_edge(cell, at, record, points);
        }
        let dirs = if info.is_boundary() {
            self.boundary_dirs(cell, arrival)
        } else {
            PRUNED_DIRS[usize::from(diagonals)][arrival][usize::from(info.outgoing())]
        };
        let start = |dir: Dir| {
            let first = if info.is_boundary() {
                cell_table[cell.wrapping_add_signed(self.offsets[dir])]
            } else {
                info
            };
            Cursor {
                cell,
                cost: record.cost(),
                weight: first.weight(),
            }
        };
        self.jump_and_scan(at, dirs, start, points);
    }

    /// [`find_successors`](Self::find_successors), near an edge that is one-way or has a cost or a key.
    #[inline(never)]
    fn find_successors_near_edge(
        &self,
        cell: Cell,
        at: Axial,
        record: NodeRecord,
        points: &mut JumpPoints,
    ) {
        let GridExpander {
            view,
            cell_table,
            coverage,
            ..
        } = &self.base;
        let (info, arrival) = (cell_table[cell], Dir::from(record.tag()));
        let neighbour = |dir: Dir| cell_table[cell.wrapping_add_signed(self.offsets[dir])];
        let mut dirs = info.outgoing() & view.directions & UNPRUNED[arrival];
        // Pruning is justified by routes from the previous cell, so this cell or the previous one must be free of
        // tolls.
        let previous = (arrival < 8).then(|| neighbour(dir::rotate(arrival, 2)));
        if let Some(previous) = previous.filter(|last| !(last.is_boundary() && info.is_boundary()))
        {
            let outgoing = match arrival {
                0..4 => info.outgoing_after(previous, arrival),
                _ => info.outgoing(),
            };
            let by_arrival = &PRUNED_DIRS[usize::from(view.options.diagonals)][arrival];
            let unforced = dirs & !by_arrival[usize::from(outgoing)];
            // A diagonal into a lighter cell beats the previous cell's, which enters a heavier one.
            for dir in dir::each(unforced) {
                dirs &= !(u8::from(dir < 4 || neighbour(dir).weight() >= info.weight()) << dir);
            }
        }
        let (dirs, edge_costs) = match coverage {
            _ if !info.is_boundary() => (dirs, None),
            TableCoverage::Everywhere => {
                let (dirs, costs) = view.across_edges(cell, dirs, Traversal::Forward);
                (dirs, Some(costs))
            }
            _ => {
                let steps = view.steps_from(cell);
                (dirs & steps.outgoing, steps.edge_costs)
            }
        };
        // A step with an added cost ends on a boundary, so only the first step of a jump or a scan can have one.
        let start = |dir: Dir| Cursor {
            cell,
            cost: record.cost() + edge_costs.map_or(0, |costs| Cost::from(costs[dir]) * STRAIGHT),
            weight: neighbour(dir).weight(),
        };
        self.jump_and_scan(at, dirs, start, points);
    }

    #[inline(always)]
    fn jump_and_scan(
        &self,
        at: Axial,
        dirs: u8,
        start: impl Fn(Dir) -> Cursor,
        points: &mut JumpPoints,
    ) {
        let scan_dirs = scan_dirs(self.base.view.options.diagonals);
        points.len = 0;
        for dir in dir::each(dirs & !scan_dirs) {
            self.jump(start(dir), at, dir, points);
        }
        for dir in dir::each(dirs & scan_dirs) {
            self.scan(start(dir), at, dir, points);
        }
    }
}

/// Expands a node to the jump points that succeed it.
pub(super) struct JpsExpander<'a> {
    finder: JumpFinder<'a>,
    points: JumpPoints,
}

impl<'a> JpsExpander<'a> {
    pub(super) fn new(base: GridExpander<'a>) -> Self {
        let offsets = *base.view.layout.offsets_at(0);
        Self {
            finder: JumpFinder { base, offsets },
            points: JumpPoints {
                list: [(0, NodeRecord::new(0, 0)); 256],
                len: 0,
            },
        }
    }
}

impl Expander for JpsExpander<'_> {
    const IS_SPARSE: bool = true;

    #[inline(always)]
    fn expand(
        &mut self,
        node: Node,
        record: NodeRecord,
        frontier: &mut Frontier<'_, impl NodeStore>,
    ) -> bool {
        let cell = self.finder.base.visit(node);
        let base = &self.finder.base;
        let from = NodePos {
            node,
            cell,
            at: base.view.layout.square_axial(cell),
        };
        if base.is_goal(from) {
            return true;
        }
        let info = base.cell_table[cell];
        let cuts_past_edge = info.is_near_edge() && base.view.cuts_corners();
        if base.is_blocked_start(cell, record) || base.is_marked(cell) || cuts_past_edge {
            base.relax_uncached(from, record, true, frontier);
            return false;
        }
        self.finder
            .find_successors(cell, from.at, record, &mut self.points);
        let layer = node - cell as Node;
        for &(end, record) in &self.points.list[..self.points.len.into()] {
            if frontier.relax(layer + end, record, node) {
                self.finder
                    .prefetch_jump_point(end as Cell, record.tag().into());
            }
        }
        if info.is_linked() {
            base.relax_links(from, record, frontier);
        }
        false
    }

    #[inline(always)]
    fn estimate(&self, successors: &mut [Successor]) {
        self.finder.base.estimate(successors);
    }
}
