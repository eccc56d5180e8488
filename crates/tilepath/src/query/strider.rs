//! Single steps on a square grid, where the map's tables hold: the same graph as the stepper's, but quicker.
//!
//! Which neighbours a step improves is as good as random, and a branch for each would be mispredicted
//! several times a step. So all eight are tested with no branch, and only the winners are visited.

use super::stepper::{ONWARD, Stepper, tag};
use super::view::Fit;
use crate::GridShape;
use crate::engine::{Arrival, Cost, Frontier, Graph, IMPLIED, Node, Record, Store};
use crate::map::weight::{DIAGONAL, STRAIGHT};
use crate::tables::Site;
use crate::terrain::{Cell, dir};

pub(super) struct Strider<'a> {
    stepper: Stepper<'a>,
    stride: usize,
    offsets: [isize; 8],
    /// From a cell that has just been reached to one that the search will soon need, if it goes on that way.
    ahead: [isize; 8],
}

impl<'a> Strider<'a> {
    pub(super) fn suits(stepper: &Stepper<'_>) -> bool {
        stepper.view.layout.shape == GridShape::Square
            && stepper.fit != Fit::Nowhere
            && stepper.floor_limit.is_none()
            && stepper.log.is_none()
    }

    pub(super) fn new(stepper: Stepper<'a>) -> Self {
        let layout = stepper.view.layout;
        Self {
            stepper,
            stride: layout.stride,
            // Half a cache line along a row, or two rows.
            ahead: dir::DELTAS
                .map(|(dq, dr)| 4 * dq as isize + 2 * dr as isize * layout.stride as isize),
            offsets: *layout.offsets_at(0),
        }
    }

    #[cold]
    #[inline(never)]
    fn leave_to_stepper(
        &mut self,
        node: Node,
        record: Record,
        frontier: &mut Frontier<'_, impl Store>,
    ) -> bool {
        self.stepper.examine(node, record, frontier)
    }

    /// The directions in which a step from a cell that was reached at `cost` may improve the neighbour.
    #[inline(always)]
    fn promising(&self, cell: Cell, cost: Cost, frontier: &Frontier<'_, impl Store>) -> u8 {
        let row = |middle: Cell, lengths: [Cost; 3]| {
            let sites: [Site; 3] = self.stepper.sites.three(middle - 1);
            let edges = std::array::from_fn(|at| Cost::from(sites[at].weight()) * lengths[at]);
            frontier.may_improve(middle as Node - 1, cost, edges)
        };
        let [sw, s, se] = row(cell - self.stride, [DIAGONAL, STRAIGHT, DIAGONAL]);
        let [w, _, e] = row(cell, [STRAIGHT; 3]);
        let [nw, n, ne] = row(cell + self.stride, [DIAGONAL, STRAIGHT, DIAGONAL]);
        let last_first = [se, sw, nw, ne, s, w, n, e].into_iter();
        last_first.fold(0, |set, member| set * 2 + u8::from(member))
    }
}

impl Graph for Strider<'_> {
    #[inline(always)]
    fn examine(
        &mut self,
        node: Node,
        record: Record,
        frontier: &mut Frontier<'_, impl Store>,
    ) -> bool {
        let (cell, stepper) = (node as Cell, &self.stepper);
        let site = stepper.sites[cell];
        let at = stepper.view.layout.square_axial(cell);
        let gated = stepper.fit == Fit::OffRims && site.is_rim();
        if gated
            || site.is_linked()
            || record.tag() == tag::START
            || stepper.goal.contains(cell, at)
        {
            return self.leave_to_stepper(node, record, frontier);
        }
        let allowed = site.moves() & stepper.view.directions & ONWARD[usize::from(record.tag())];
        for dir in dir::each(allowed & self.promising(cell, record.cost(), frontier)) {
            let next = cell.wrapping_add_signed(self.offsets[dir]);
            let weight = stepper.sites[next].weight();
            let length = if dir < 4 { STRAIGHT } else { DIAGONAL };
            let record = Record::new(record.cost() + Cost::from(weight) * length, dir as u8);
            frontier.offer(next as Node, record, IMPLIED);
            let ahead = next.wrapping_add_signed(self.ahead[dir]);
            stepper.prefetch(ahead);
            frontier.prefetch(ahead);
        }
        false
    }

    #[inline(always)]
    fn estimate(&self, arrivals: &mut [Arrival]) {
        self.stepper.estimate(arrivals);
    }
}
