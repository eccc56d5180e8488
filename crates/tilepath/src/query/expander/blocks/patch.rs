//! One walker's steps and costs within a block, for blocks that cannot be crossed by a table.

use crate::accel::tiling::{SPOTS, Spot, behind, is_home};
use crate::accel::{BlockSteps, Distance, Field, trace_back};
use crate::engine::Cost;
use crate::map::weight::{Diagonal, STRAIGHT, Weight};
use crate::query::expander::grid::GridExpander;
use crate::terrain::Cell;
use crate::terrain::dir::{self, Dir};

/// The units of budget for reading a block from the cell table.
const UNITS_TO_READ: u32 = 12;

#[derive(Clone, Debug)]
pub(super) struct Patch {
    pub(super) costs: Field<Cost>,
    steps: BlockSteps,
    diagonal: Diagonal,
    /// What edges and extra costs add to each step out of each spot, if they add to any.
    added: Option<Box<[[Weight; 8]; SPOTS]>>,
    /// The cells whose links the walker may take, each with the cost at which it last did.
    pub(super) stops: Vec<(Spot, Cell, Cost)>,
}

impl Patch {
    /// Reads a block, and returns the units of work that it took.
    ///
    /// The cell table is used except round the `listed` spots. It is not used at all if the walker `differs` from the
    /// walker that the table is for.
    pub(super) fn new(
        base: &GridExpander<'_>,
        cell_at: impl Fn(Spot) -> Option<Cell>,
        listed: &[Spot],
        starts: &[Cell],
        differs: bool,
    ) -> (Box<Self>, u32) {
        let view = &base.view;
        let mut is_own = [differs; SPOTS];
        for &spot in listed {
            is_own[spot] = true;
            (0..8).for_each(|dir| is_own[behind(spot, dir)] = true);
        }
        let (mut weights, mut outgoing) = ([0; SPOTS], [0; SPOTS]);
        let (mut added, mut stops, mut asked) = (None::<Box<[_; SPOTS]>>, Vec::new(), 0);
        for spot in 0..SPOTS {
            let Some(cell) = cell_at(spot) else {
                continue;
            };
            let info = base.cell_table[cell];
            (weights[spot], outgoing[spot]) = (info.weight(), info.outgoing() & view.directions);
            if !is_own[spot] & info.is_complete() {
                continue;
            }
            let is_start = starts.contains(&cell);
            if !info.is_walkable() && !is_start {
                continue;
            }
            let steps = view.steps_from(cell);
            let may_leave = is_start || steps.can_stand && !view.is_in_zone(cell);
            weights[spot] = view.footprint(cell).1;
            outgoing[spot] = if may_leave { steps.outgoing } else { 0 };
            for dir in dir::each(outgoing[spot]) {
                if let more @ 1.. = steps.added(view, cell, dir) {
                    added.get_or_insert_with(|| Box::new([[0; 8]; SPOTS]))[spot][dir] = more;
                }
            }
            if may_leave && steps.can_stand && info.is_linked() && is_home(spot) {
                stops.push((spot, cell, Cost::FAR));
            }
            asked += 1;
        }
        let patch = Self {
            costs: Field::FAR,
            steps: BlockSteps::new(weights, &outgoing),
            diagonal: view.diagonal,
            added,
            stops,
        };
        let units = UNITS_TO_READ + asked * view.options.work_per_step();
        (Box::new(patch), units)
    }

    /// Spreads the costs that have been seeded, and returns how many sweeps it took.
    pub(super) fn settle(&mut self) -> u32 {
        let (steps, diagonal) = (&self.steps, self.diagonal);
        match self.added.as_deref() {
            None => (self.costs).settle(true, |spot| costs_into(steps, diagonal, None, spot)),
            added => (self.costs).settle(true, |spot| costs_into(steps, diagonal, added, spot)),
        }
    }

    /// By direction, whether a cheapest route to a spot ends with that step.
    #[inline(always)]
    fn is_tight(&self, spot: Spot) -> impl Fn(Dir) -> bool {
        let step = costs_into(&self.steps, self.diagonal, self.added.as_deref(), spot);
        move |dir| self.costs.0[behind(spot, dir)] + step(dir) == self.costs.0[spot]
    }

    /// Whether a spot has its cost from a step within the block.
    pub(super) fn is_entered(&self, spot: Spot) -> bool {
        (0..8).any(self.is_tight(spot))
    }

    /// Traces the cheapest route to `spot` backwards. Calls `visit` with every spot but the first, and returns the
    /// first.
    pub(super) fn trace_back(&self, spot: Spot, visit: impl FnMut(Spot)) -> Spot {
        trace_back(spot, |spot| self.is_tight(spot), visit)
    }
}

#[inline(always)]
fn costs_into<'a>(
    steps: &BlockSteps,
    diagonal: Diagonal,
    added: Option<&'a [[Weight; 8]; SPOTS]>,
    spot: Spot,
) -> impl Fn(Dir) -> Cost + use<'a> {
    let plain = steps.costs_into(spot, diagonal, Cost::FAR);
    move |dir| {
        let more = added.map_or(0, |added| added[behind(spot, dir)][dir]);
        plain(dir) + Cost::from(more) * STRAIGHT
    }
}
