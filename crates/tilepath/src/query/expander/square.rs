//! A faster [`GridExpander`] for square grids, where the cell table applies. The results are the same.
//!
//! Which neighbours an expansion improves is close to random, so a branch for each would often be
//! mispredicted. All eight are tested without branches, and only those that pass are relaxed.

use super::grid::{GridExpander, UNPRUNED, tag};
use crate::GridShape;
use crate::accel::CellInfo;
use crate::engine::{
    Cost, Expander, Frontier, IMPLIED_PARENT, Node, NodeRecord, NodeStore, Successor,
};
use crate::map::weight::{STRAIGHT, Weight};
use crate::query::coverage::TableCoverage;
use crate::terrain::{Cell, dir};

pub(super) struct SquareExpander<'a> {
    base: GridExpander<'a>,
    stride: usize,
    offsets: [isize; 8],
    /// By direction, the offset from a successor to a cell worth prefetching.
    ahead: [isize; 8],
}

impl<'a> SquareExpander<'a> {
    pub(super) fn suits(base: &GridExpander<'_>) -> bool {
        base.view.layout.shape == GridShape::Square
            && base.coverage != TableCoverage::Nowhere
            && base.floor_limit.is_none()
            && base.log.is_none()
    }

    pub(super) fn new(base: GridExpander<'a>) -> Self {
        let layout = base.view.layout;
        Self {
            base,
            stride: layout.stride,
            // Half a cache line along a row, or two rows.
            ahead: dir::DELTAS
                .map(|(dq, dr)| 4 * dq as isize + 2 * dr as isize * layout.stride as isize),
            offsets: *layout.offsets_at(0),
        }
    }

    #[cold]
    #[inline(never)]
    fn expand_with_base(
        &mut self,
        node: Node,
        record: NodeRecord,
        frontier: &mut Frontier<'_, impl NodeStore>,
    ) -> bool {
        self.base.expand(node, record, frontier)
    }

    #[inline(always)]
    fn step_cost(&self, is_diagonal: bool, weight: Weight) -> Cost {
        std::hint::select_unpredictable(
            is_diagonal,
            self.base.view.diagonal.cost(weight),
            Cost::from(weight) * STRAIGHT,
        )
    }

    /// The directions in which a step from a cell that was reached at `cost` may improve the neighbour.
    #[inline(always)]
    fn improvable_dirs(
        &self,
        cell: Cell,
        cost: Cost,
        frontier: &Frontier<'_, impl NodeStore>,
    ) -> u8 {
        let row = |middle: Cell, are_diagonal: [bool; 3]| {
            let cell_table: [CellInfo; 3] = self.base.cell_table.three_from(middle - 1);
            let edges =
                std::array::from_fn(|at| self.step_cost(are_diagonal[at], cell_table[at].weight()));
            frontier.may_improve(middle as Node - 1, cost, edges)
        };
        let [sw, s, se] = row(cell - self.stride, [true, false, true]);
        let [w, _, e] = row(cell, [false; 3]);
        let [nw, n, ne] = row(cell + self.stride, [true, false, true]);
        let last_first = [se, sw, nw, ne, s, w, n, e].into_iter();
        last_first.fold(0, |set, member| set * 2 + u8::from(member))
    }
}

impl Expander for SquareExpander<'_> {
    #[inline(always)]
    fn expand(
        &mut self,
        node: Node,
        record: NodeRecord,
        frontier: &mut Frontier<'_, impl NodeStore>,
    ) -> bool {
        let (cell, base) = (node as Cell, &self.base);
        let info = base.cell_table[cell];
        let at = base.view.layout.square_axial(cell);
        let is_restricted = base.coverage == TableCoverage::ExceptBoundaries && info.is_boundary();
        if is_restricted
            || base.is_marked(cell)
            || !info.is_complete()
            || record.tag() == tag::START
            || base.goal.contains(cell, at)
        {
            return self.expand_with_base(node, record, frontier);
        }
        let allowed = info.outgoing() & base.view.directions & UNPRUNED[usize::from(record.tag())];
        for dir in dir::each(allowed & self.improvable_dirs(cell, record.cost(), frontier)) {
            let next = cell.wrapping_add_signed(self.offsets[dir]);
            let weight = base.cell_table[next].weight();

            let record =
                NodeRecord::new(record.cost() + self.step_cost(dir >= 4, weight), dir as u8);
            frontier.relax(next as Node, record, IMPLIED_PARENT);
            let ahead = next.wrapping_add_signed(self.ahead[dir]);
            base.prefetch(ahead);
            frontier.prefetch(ahead);
        }
        false
    }

    #[inline(always)]
    fn estimate(&self, successors: &mut [Successor]) {
        self.base.estimate(successors);
    }
}
