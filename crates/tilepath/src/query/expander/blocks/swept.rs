//! The blocks that a search crosses without a table, and the goals and links in them.

use rustc_hash::FxHashMap;

use super::patch::Patch;
use super::{BlockSearch, Context};
use crate::accel::tiling::{NODES, SIDE, SPOTS, Spot, Tiling};
use crate::accel::{Line, UNITS_PER_SCALAR_SWEEP};
use crate::engine::{Cost, Node};
use crate::query::expander::grid::{GridExpander, NodePos};
use crate::query::reachable::corners_over;
use crate::terrain::{Boarding, Cell, Traversal};

/// A cell that is reached by a link, or is a start.
#[derive(Clone, Copy, Debug)]
pub(super) struct Arrival {
    pub(super) spot: Spot,
    pub(super) cell: Cell,
    pub(super) cost: Cost,
    /// The cell that the link leaves, and the cost there.
    pub(super) source: Option<(Cell, Cost)>,
}

/// A block that the search sweeps.
#[derive(Clone, Debug, Default)]
pub(super) struct Swept {
    /// The cells that may be goals, among those that have this block as their home.
    pub(super) goals: Vec<Spot>,
    /// The starts, and the cells that the walker's options list.
    listed: Vec<Spot>,
    pub(super) arrivals: Vec<Arrival>,
    /// `None` until its first visit, and after an edit.
    pub(super) patch: Option<Box<Patch>>,
}

impl Swept {
    /// The blocks that must be swept because they contain a goal, a start, or a cell that the options list.
    pub(super) fn from_the_outset(
        base: &GridExpander<'_>,
        tiling: Tiling,
        starts: &[Cell],
    ) -> FxHashMap<usize, Self> {
        let (layout, options) = (base.view.layout, base.view.options);
        let mut swept = FxHashMap::<_, Self>::default();
        for cell in base.goal.cells(layout) {
            let (home, spot) = tiling.home(layout, cell);
            swept.entry(home).or_default().goals.push(spot);
        }
        let extra_costs = options.extra_costs.iter().map(|(pos, _)| pos);
        let listed = (extra_costs.chain(&options.zones_of_control))
            .chain(options.blocked_cells.iter())
            .flat_map(|&pos| corners_over(pos, options.size))
            .filter_map(|corner| layout.window_cell(corner));
        for (block, spot) in listed.flat_map(|cell| tiling.holders(layout, cell)) {
            swept.entry(block).or_default().listed.push(spot);
        }
        for &cell in starts {
            for (block, spot) in tiling.holders(layout, cell) {
                let swept = swept.entry(block).or_default();
                swept.listed.push(spot);
                swept.arrivals.push(Arrival {
                    spot,
                    cell,
                    cost: 0,
                    source: None,
                });
            }
        }
        swept
    }
}

impl BlockSearch {
    /// Crosses a block by the walker's own rules, and handles its goals and links. Returns the costs at the block's
    /// border, and the units of work that it took.
    #[inline(never)]
    pub(super) fn sweep(
        &mut self,
        cx: &Context<'_, '_>,
        block: usize,
    ) -> ([Line; NODES / SIDE], u32) {
        let (base, tiling) = (&*cx.base, cx.blocks.tiling);
        let (swept, mut units) = (self.swept.entry(block).or_default(), UNITS_PER_SCALAR_SWEEP);
        let patch = swept.patch.get_or_insert_with(|| {
            let (cell_at, mut listed) = (tiling.cells(block), swept.listed.clone());
            if !cx.differs && !cx.is_open(block) {
                let is_shut =
                    |cell| base.cell_table[cell].is_walkable() && !base.view.can_stand(cell);
                listed.extend((0..SPOTS).filter(|&spot| cell_at(spot).is_some_and(is_shut)));
                units += UNITS_PER_SCALAR_SWEEP;
            }
            let read = Patch::new(base, cell_at, &listed, &self.starts, cx.differs);
            (self.patches, units) = (self.patches + 1, units + read.1);
            read.0
        });
        let mut is_lowered = false;
        for (side, line) in tiling.lines(block).into_iter().enumerate() {
            let costs = self.costs.get(line);
            is_lowered |= costs.is_some_and(|costs| patch.costs.seed_side(side, costs));
        }
        for arrival in &swept.arrivals {
            is_lowered |= patch.costs.seed(arrival.spot, arrival.cost as f64);
        }
        if is_lowered {
            units += patch.settle() * UNITS_PER_SCALAR_SWEEP;
        }
        let effort = base.goal.effort(base.view.layout);
        for &spot in &swept.goals {
            let cost = patch.costs.0[spot];
            if patch.costs.at(spot) < self.best.map_or(f64::INFINITY, |(best, _)| best as f64) {
                let cell = tiling.cells(block)(spot).expect("a goal is on the map");
                let (node, at) = (cell as Node, base.view.layout.axial(cell));
                units += effort;
                if base.is_goal(NodePos { node, cell, at }) {
                    self.best = Some((cost, cell));
                }
            }
        }
        let mut boarded = Vec::new();
        for (spot, cell, last) in &mut patch.stops {
            if patch.costs.0[*spot] < *last {
                *last = patch.costs.0[*spot];
                boarded.push((*last, *cell));
            }
        }
        let border = patch.costs.border();
        boarded.sort_unstable();
        (boarded.into_iter()).for_each(|(cost, cell)| self.take_links(cx, cell, cost));
        (border, units)
    }

    fn take_links(&mut self, cx: &Context<'_, '_>, from: Cell, cost: Cost) {
        let (view, met) = (&cx.base.view, &mut **cx.base.links_met.borrow_mut());
        let boarding = Boarding {
            cost,
            ..Boarding::free(Some(Traversal::Forward))
        };
        for (cell, hop) in view.hops(from, boarding, &mut met.rides) {
            met.looked_at = met.looked_at.saturating_add(1);
            if cx.base.estimator.boxes(view.layout.floor(cell)).is_none() {
                met.dead_ends.push(view.layout.pos(cell));
                continue;
            }
            let (home, spot) = cx.blocks.tiling.home(view.layout, cell);
            let arrival = Arrival {
                spot,
                cell,
                cost: cost + hop.cost,
                source: Some((from, cost)),
            };
            let arrivals = &mut self.swept.entry(home).or_default().arrivals;
            match arrivals.iter_mut().find(|known| known.spot == spot) {
                Some(known) if known.cost <= arrival.cost => continue,
                Some(known) => *known = arrival,
                None => arrivals.push(arrival),
            }
            self.queue
                .push(home, self.estimates.key_of(cx, &arrival), 0);
        }
    }
}
