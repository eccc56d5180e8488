//! A* whose open list holds [blocks](crate::accel::Blocks) of cells.
//!
//! A visit to a block lowers the costs on the lines round it. Most blocks are crossed by their tables. A block is
//! *swept* by the walker's own rules instead if it has a start, a goal, a link, or anything else that its table does
//! not cover for this walker. So this search works for every walker that the landmarks are valid for, and only the
//! swept blocks take longer.

mod estimates;
mod patch;
mod route;
mod swept;

use std::collections::BTreeSet;

use estimates::Estimates;
use patch::Patch;
use rustc_hash::FxHashMap;
use swept::{Arrival, Swept};

use super::grid::GridExpander;
use crate::accel::tiling::{SIDE, each_node, spot_of};
use crate::accel::{BlockQueue, Blocks, Line, SparseVec, Tables, units_to_relax};
use crate::engine::{Cost, Node};
use crate::query::Route;
use crate::terrain::{Cell, Edit};

/// How far a search has got.
#[derive(Clone, Debug, Default)]
pub(in crate::query) enum BlockState {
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
    pub(in crate::query) state: BlockState,
}

/// What one slice of a search reads.
struct Context<'a, 'b> {
    base: &'b mut GridExpander<'a>,
    blocks: &'a Blocks,
    /// Whether the walker's steps may differ from the cell table's anywhere.
    differs: bool,
    /// Whether the walker's steps may differ at a lock, or where its flags exclude a cell.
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
        let (layout, tiling) = (base.view.layout, blocks.tiling);
        let mut queue = BlockQueue::new(tiling.len());
        for (block, _) in starts.iter().flat_map(|&cell| tiling.holders(layout, cell)) {
            queue.push(block, 0.0, 0);
        }
        Self {
            blocks_id: blocks.id,
            starts: starts.to_vec(),
            costs: SparseVec::new(tiling.line_count()),
            estimates: Estimates::new(tiling),
            queue,
            relaxed: SparseVec::new(tiling.len()),
            swept: Swept::from_the_outset(base, tiling, starts),
            patches: 0,
            prefetched: (0, 0),
            best: None,
            debt: 0,
            state: BlockState::Searching,
        }
    }

    /// The blocks that it searches, if these tables still have them.
    pub(in crate::query) fn blocks_in<'a>(&self, tables: &'a Tables) -> Option<&'a Blocks> {
        tables
            .all_blocks()
            .find(|blocks| blocks.id == self.blocks_id)
    }

    /// Does at most `budget` units of work. Returns how many it did, and the extra work that is not counted as search
    /// steps.
    pub(in crate::query) fn advance<'a>(
        &mut self,
        mut base: GridExpander<'a>,
        tables: &'a Tables,
        budget: u32,
    ) -> (u32, u32) {
        let blocks = self.blocks_in(tables).expect("the pass has checked");
        let cx = &mut Context::new(&mut base, tables, blocks);
        let (mut used, mut extra) = (0, self.follow_landmarks(cx));
        while matches!(self.state, BlockState::Searching) {
            let paid = self.debt.min(budget - used);
            (self.debt, used) = (self.debt - paid, used + paid);
            if used == budget {
                break;
            }
            let best = self.best.map_or(f64::INFINITY, |(cost, _)| cost as f64);
            match self.queue.pop() {
                Some((block, key, nodes)) if key < best => self.debt = self.visit(cx, block, nodes),
                _ => (self.state, extra) = self.finish(cx, extra),
            }
        }
        (used, extra)
    }

    /// Applies some edits, and returns the units of work that it did.
    ///
    /// Each edited block is visited again immediately, so that a stream of edits cannot starve the search. The costs
    /// are then never too high, so a route that can be traced back at its recorded cost is the cheapest.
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

    /// Invalidates every estimate, because the heuristic has changed.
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

    /// The route of a search that has finished, if it has one.
    pub(in crate::query) fn take_route(&mut self) -> Option<Route> {
        match &mut self.state {
            BlockState::Finished(route) => route.take(),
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
