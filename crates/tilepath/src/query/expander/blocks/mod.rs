//! A* whose open list holds [blocks](crate::accel::Blocks) of cells.
//!
//! A visit to a block lowers the costs on the lines round it. Most blocks are crossed by their tables. One that has a
//! start, a goal, a link or anything that its table does not know of this walker is *swept*, by the walker's own rules.
//! So every walker that the landmarks hold for is served, and only those blocks take longer.

mod estimates;
mod patch;
mod route;

use std::collections::BTreeSet;

use estimates::Estimates;
use patch::Patch;
use rustc_hash::FxHashMap;

use super::grid::{GridExpander, NodePos};
use crate::accel::tiling::{NODES, SIDE, SPOTS, Spot, each_node, spot_of};
use crate::accel::{
    BlockQueue, Blocks, Line, SparseVec, Tables, UNITS_PER_SCALAR_SWEEP, units_to_relax,
};
use crate::engine::{Cost, Node};
use crate::query::Route;
use crate::query::reachable::corners_over;
use crate::terrain::{Boarding, Cell, Edit, Traversal};

/// A cell that is reached by a link, or is a start.
#[derive(Clone, Copy, Debug)]
struct Arrival {
    spot: Spot,
    cell: Cell,
    cost: Cost,
    /// The cell that the link leaves, and the cost there.
    source: Option<(Cell, Cost)>,
}

/// A block that the search sweeps.
#[derive(Clone, Debug, Default)]
struct Swept {
    /// The cells that may be goals, of those whose home it is.
    goals: Vec<Spot>,
    /// The starts, and the cells that the walker's options list.
    listed: Vec<Spot>,
    arrivals: Vec<Arrival>,
    /// `None` until its first visit, and after an edit.
    patch: Option<Box<Patch>>,
}

/// How far a search has got.
#[derive(Clone, Debug, Default)]
pub(in crate::query) enum Progress {
    #[default]
    Searching,
    /// The cheapest route, if there is any.
    Finished(Option<Route>),
    /// An edit has broken the route that it found.
    Broken,
}

#[derive(Clone, Debug)]
pub(in crate::query) struct BlockSearch {
    blocks_id: u64,
    starts: Vec<Cell>,
    /// By line.
    costs: SparseVec<Line>,
    estimates: Estimates,
    queue: BlockQueue,
    /// By block, the nodes whose rows have been read.
    relaxed: SparseVec<u64>,
    swept: FxHashMap<usize, Swept>,
    patches: usize,
    /// The block and the nodes that the last visit expected to come next.
    prefetched: (usize, u64),
    /// The cheapest goal so far.
    best: Option<(Cost, Cell)>,
    /// The work that has been done beyond the budget so far. A visit cannot stop halfway.
    debt: u32,
    pub(in crate::query) progress: Progress,
}

/// What one slice of a search reads.
struct Context<'a, 'b> {
    base: &'b mut GridExpander<'a>,
    blocks: &'a Blocks,
    /// Whether the walker's steps may differ from the cell table's anywhere.
    differs: bool,
    /// Whether they may at a lock, or where the walker's flags exclude a cell.
    is_restricted: bool,
    /// Whether the tables have the walker's directions and diagonals.
    has_tables: bool,
}

impl<'a, 'b> Context<'a, 'b> {
    fn new(base: &'b mut GridExpander<'a>, tables: &Tables, blocks: &'a Blocks) -> Self {
        let view = &base.view;
        let differs = !tables.are_own() && (view.kinds_differ() || view.options.size > 1);
        Self {
            differs,
            is_restricted: !tables.are_own() && view.is_restricted(tables),
            has_tables: !differs
                && (view.directions, view.diagonal) == (blocks.directions, blocks.diagonal),
            blocks,
            base,
        }
    }

    #[inline(always)]
    fn is_open(&self, block: usize) -> bool {
        !self.is_restricted || self.blocks[block].is_open_to(|cell| self.base.view.can_stand(cell))
    }
}

impl BlockSearch {
    /// The goal must be small.
    pub(in crate::query) fn new(base: &GridExpander<'_>, blocks: &Blocks, starts: &[Cell]) -> Self {
        let (layout, options, tiling) = (base.view.layout, base.view.options, blocks.tiling);
        let mut swept = FxHashMap::<_, Swept>::default();
        let mut queue = BlockQueue::new(tiling.len());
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
                queue.push(block, 0.0, 0);
            }
        }
        Self {
            blocks_id: blocks.id,
            starts: starts.to_vec(),
            costs: SparseVec::new(tiling.line_count()),
            estimates: Estimates::new(tiling),
            queue,
            relaxed: SparseVec::new(tiling.len()),
            swept,
            patches: 0,
            prefetched: (0, 0),
            best: None,
            debt: 0,
            progress: Progress::Searching,
        }
    }

    /// The blocks that it searches, if these tables still have them.
    pub(in crate::query) fn blocks_in<'a>(&self, tables: &'a Tables) -> Option<&'a Blocks> {
        tables
            .all_blocks()
            .find(|blocks| blocks.id == self.blocks_id)
    }

    /// Does at most `budget` units of work. Returns how many it did, and how many more no step stands for.
    pub(in crate::query) fn advance<'a>(
        &mut self,
        mut base: GridExpander<'a>,
        tables: &'a Tables,
        budget: u32,
    ) -> (u32, u32) {
        let blocks = self.blocks_in(tables).expect("the pass has checked");
        let cx = &mut Context::new(&mut base, tables, blocks);
        let (mut used, mut extra) = (0, self.follow_landmarks(cx));
        while matches!(self.progress, Progress::Searching) {
            let paid = self.debt.min(budget - used);
            (self.debt, used) = (self.debt - paid, used + paid);
            if used == budget {
                break;
            }
            let best = self.best.map_or(f64::INFINITY, |(cost, _)| cost as f64);
            match self.queue.pop() {
                Some((block, key, nodes)) if key < best => self.debt = self.visit(cx, block, nodes),
                _ => (self.progress, extra) = self.finish(cx, extra),
            }
        }
        (used, extra)
    }

    /// Takes in some edits, and returns the units of work that it did.
    ///
    /// Each block that has one of them is visited again at once, so that no stream of edits can starve the search. The costs
    /// are then never too high, and a route that can be traced back at its cost is the cheapest.
    pub(in crate::query) fn repair<'a>(
        &mut self,
        mut base: GridExpander<'a>,
        tables: &'a Tables,
        edits: impl Iterator<Item = Edit>,
    ) -> u32 {
        let blocks = self.blocks_in(tables).expect("the pass has checked");
        let mut edited = BTreeSet::new();
        base.view.for_each_affected(edits, |cell| {
            let holders = blocks.tiling.holders(base.view.layout, cell);
            edited.extend(holders.map(|(block, _)| block));
        });
        let has_goal = |block| (self.swept.get(block)).is_some_and(|swept| !swept.goals.is_empty());
        if edited.iter().any(has_goal) {
            self.estimates.forget();
        }
        edited.retain(|&block| self.queue.has_met(block));
        let cx = &mut Context::new(&mut base, tables, blocks);
        let mut units = self.follow_landmarks(cx);
        for block in edited {
            let patch = (self.swept.get_mut(&block)).and_then(|swept| swept.patch.take());
            self.patches -= usize::from(patch.is_some());
            self.queue.take(block);
            units = units.saturating_add(self.visit(cx, block, u64::MAX));
        }
        units
    }

    /// Has every estimate made again, as the heuristic has changed.
    pub(in crate::query) fn forget_estimates(&mut self) {
        self.estimates.forget();
    }

    /// Gives the queued blocks new keys if the estimates have changed, and returns the units of work that it did.
    fn follow_landmarks(&mut self, cx: &Context<'_, '_>) -> u32 {
        let goal = (self
            .swept
            .iter()
            .filter(|(_, swept)| !swept.goals.is_empty()))
        .map(|(&block, swept)| (block, &swept.goals[..]));
        let Some(mut units) = self.estimates.renew(cx.blocks, goal) else {
            return 0;
        };
        let queued: Vec<_> = std::iter::from_fn(|| self.queue.pop()).collect();
        for (block, _, nodes) in queued {
            let mut key = f64::INFINITY;
            for (side, line) in cx.blocks.tiling.lines(block).into_iter().enumerate() {
                if let (Some(costs), due @ 1..) = (self.costs.get(line), on_side(nodes, side)) {
                    key = key.min(costs.least_key(self.estimates.of_line(cx, line), due));
                }
            }
            for arrival in self
                .swept
                .get(&block)
                .iter()
                .flat_map(|swept| &swept.arrivals)
            {
                key = key.min(self.estimates.key_of(cx, arrival));
            }
            self.queue.push(block, key, nodes);
            units += units_to_relax(nodes);
        }
        units
    }

    /// Lowers the costs round a block, and queues the blocks beyond. Returns the units of work that it took.
    #[inline(always)]
    fn visit(&mut self, cx: &mut Context<'_, '_>, block: usize, nodes: u64) -> u32 {
        let (blocks, lines) = (cx.blocks, cx.blocks.tiling.lines(block));
        let is_plain = cx.has_tables
            && blocks[block].is_plain()
            && cx.is_open(block)
            && !self.swept.contains_key(&block);
        let table = blocks[block].table().filter(|_| is_plain);
        let (mut border, mut units) = ([Line::FAR; 4], units_to_relax(nodes));
        if let Some(table) = table {
            if self.prefetched != (block, nodes) {
                self.prefetch(blocks, block, nodes);
            }
            if let Some((next, _, nodes)) = self.queue.peek() {
                self.prefetch(blocks, next, nodes);
                self.prefetched = (next, nodes);
            }
            *self.relaxed.get_or_insert_with(block, || 0) |= nodes;
            let side = |side: usize| self.costs.get(lines[side]).unwrap_or(&Line::FAR);
            table.relax(nodes, [side(0), side(1), side(2), side(3)], &mut border);
        } else {
            (border, units) = self.sweep(cx, block);
        }
        for (side, new) in border.iter().enumerate() {
            let costs = self.costs.get_or_insert_with(lines[side], || Line::FAR);
            let lowered = costs.lower(new);
            if lowered != 0
                && let due @ 1.. = lowered & !table.map_or(0, |table| table.dominated(side, costs))
            {
                let key = costs.least_key(self.estimates.of_line(cx, lines[side]), due);
                (self.queue).push_beyond(blocks.tiling.beyond(block, side), side, key, due);
            }
        }
        if let Some(log) = &mut cx.base.log {
            let cells = each_node(nodes)
                .map(spot_of)
                .filter_map(blocks.tiling.cells(block));
            let cell_table = cx.base.cell_table;
            log.extend(
                (cells.filter(|&cell| cell_table[cell].is_walkable())).map(|cell| cell as Node),
            );
        }
        units
    }

    /// Prefetches what a visit reads. A search by blocks spends most of its time waiting for memory.
    #[inline(always)]
    fn prefetch(&self, blocks: &Blocks, block: usize, nodes: u64) {
        blocks[block].prefetch(nodes);
        for line in blocks.tiling.lines(block) {
            self.estimates.prefetch(blocks, line);
        }
    }

    /// Crosses a block by the walker's own rules, and takes its goals and links. Returns the costs at its border, and
    /// the units of work that it took.
    #[inline(never)]
    fn sweep(&mut self, cx: &Context<'_, '_>, block: usize) -> ([Line; NODES / SIDE], u32) {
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

    /// The route of a search that has finished, if it has one.
    pub(in crate::query) fn take_route(&mut self) -> Option<Route> {
        match &mut self.progress {
            Progress::Finished(route) => route.take(),
            _ => None,
        }
    }

    /// Roughly the bytes held.
    pub(in crate::query) fn memory(&self) -> usize {
        self.costs.memory()
            + self.estimates.memory()
            + self.queue.memory()
            + self.relaxed.memory()
            + self.swept.len() * size_of::<Swept>()
            + self.patches * size_of::<Patch>()
    }
}

/// Those of a block's nodes that are on one side, numbered along it.
#[inline(always)]
fn on_side(nodes: u64, side: usize) -> u64 {
    u64::from((nodes >> (SIDE * side)) as u16)
}
