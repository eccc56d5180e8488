//! One pass of A* over the map: its choice of expander, its progress and its route.

mod blocks;
mod edits;

use std::cell::RefCell;
use std::sync::Arc;

use blocks::ByBlocks;

use super::coverage::TableCoverage;
use super::expander::blocks::BlockState;
use super::expander::grid::{GridExpander, LinksMet, tag};
use super::expander::{ExpanderKind, hex_jps};
use super::goal::Goal;
use super::heuristic::Estimator;
use super::marks::Marks;
use super::ranking::Ranking;
use super::view::MapView;
use super::{Route, RouteOutcome};
use crate::accel::{LandmarkBounds, Tables};
use crate::engine::{AStar, AnyOpenList, BucketQueue, Cost, HeapQueue, Node};
use crate::map::NavPos;
use crate::map::weight::{Diagonal, STRAIGHT, Weight};

use crate::terrain::{Cell, Layout, Revision, dir};

/// How many boxes, targets or hops take as long to look at as one expansion.
pub(super) const ITEMS_PER_UNIT: usize = 8;

/// The optimisations that a search may still use. Each is dropped once edits have made it a waste.
#[derive(Clone, Copy, Debug)]
pub(super) struct PassConfig {
    /// The expander to use in place of the fastest one.
    pub(super) forced_expander: Option<ExpanderKind>,
    pub(super) uses_landmarks: bool,
    /// A cap on the minimum weight that the heuristic assumes.
    pub(super) min_weight: Weight,
    /// The cost of the last JPS route that edits invalidated. The next will cost much the same.
    pub(super) invalidated_cost: Option<Cost>,
}

impl PassConfig {
    pub(super) const ALL: Self = Self {
        forced_expander: None,
        uses_landmarks: true,
        min_weight: Weight::MAX,
        invalidated_cost: None,
    };
}

#[derive(Clone, Debug)]
pub(super) struct Pass {
    astar: AStar,
    /// The layout and the terrain's numbering that the nodes, the starts and the goal are in.
    pub(super) layout: Arc<Layout>,
    numbering: u64,
    pub(super) starts: Vec<Cell>,
    pub(super) goal: Goal,
    estimator: Estimator,
    /// The value of the links' `gains` counter that the estimator is valid for.
    link_gains: u64,
    links_met: LinksMet,
    goal_bounds: Option<LandmarkBounds>,
    min_weight: Weight,
    floor_limit: Option<u32>,
    avoids_stairs: bool,
    ranking: Ranking,
    /// The diagonal cost, including the pass's tie-breaking bias.
    diagonal: Diagonal,
    marks: Option<Marks>,
    /// The highest rank at which a node may be reached.
    pub(super) cost_limit: Cost,
    /// The budget that has been taken towards an expansion that is worth more than one unit.
    prepaid: u32,
    expander: ExpanderKind,
    by_blocks: ByBlocks,
    pub(super) began: Revision,
    synced: Revision,
    /// A lower bound on the cost of any route that touches a cell edited during the pass.
    edit_bound: Cost,
    /// The units of work that the pass has done outside its budget. The search collects and resets this.
    pub(super) extra_work: u32,
}

impl Pass {
    /// A search for the goal. If `exhaustive`, it fails only after it has expanded every reachable cell.
    pub(super) fn new(
        view: &MapView<'_>,
        tables: &Tables,
        starts: Vec<Cell>,
        goal: Goal,
        config: PassConfig,
        exhaustive: bool,
    ) -> Self {
        // An exhaustive pass only picks a cell, and another finds the route there.
        let ranking = if exhaustive {
            Ranking::default()
        } else {
            Ranking::for_search(view.options)
        };
        let is_biased = !exhaustive && ranking.is_cost();
        let view = &view.with_diagonal(if is_biased {
            view.diagonal.with_bias()
        } else {
            view.diagonal
        });
        let min_weight = view
            .min_weight(tables)
            .min(config.min_weight)
            .min(1_000_000);
        let estimator = Estimator::new(view, &goal, min_weight, !exhaustive);
        let optimal = view.options.heuristic.is_none();
        let wants_landmarks = optimal && config.uses_landmarks && goal.is_small();
        let by_blocks = if wants_landmarks && !exhaustive {
            let is_free = is_biased && config.forced_expander.is_none();
            ByBlocks::plan(view, tables, &starts, &goal, is_free)
        } else {
            ByBlocks::Never
        };
        let expander = match config.forced_expander {
            Some(forced) => forced,
            None if !matches!(by_blocks, ByBlocks::Never) => ExpanderKind::Neighbours,
            None if optimal && is_biased => ExpanderKind::fastest(view, tables, &starts, &goal),
            None => ExpanderKind::Neighbours,
        };
        let goal_bounds = wants_landmarks
            .then(|| goal_bounds(view, tables, &starts, &goal))
            .flatten();
        let open = open_list((optimal && ranking.is_cost()).then_some(tables));
        // Manhattan distance overestimates with diagonals, and its bound of √2 holds without
        // reopening. The pass may then miss a short cut that an edit opens among its closed nodes.
        let mut pass = Self::start(view, starts, goal, estimator, open, ranking);
        pass.astar.reopens = !view.is_greedy() || pass.estimator.has_merged_boxes;
        pass.marks = Marks::new(view).filter(|_| ranking.is_cost());
        pass.extra_work +=
            (view.options.extra_costs.len() + view.options.zones_of_control.len()) as u32 / 2;
        Self {
            goal_bounds,
            min_weight,
            expander,
            by_blocks,
            ..pass
        }
    }

    /// Dijkstra's algorithm, for every cell whose route [measures](Ranking::measure) no more than a limit.
    pub(super) fn dijkstra(view: &MapView<'_>, start: Cell, ranking: Ranking, limit: Cost) -> Self {
        let nowhere = Goal::new(view, &[], 0);
        let pass = Self::start(
            view,
            vec![start],
            nowhere,
            Estimator::zero(),
            open_list(None),
            ranking,
        );
        Self {
            cost_limit: ranking.limit(limit),
            ..pass
        }
    }

    fn start(
        view: &MapView<'_>,
        starts: Vec<Cell>,
        goal: Goal,
        estimator: Estimator,
        open: AnyOpenList,
        ranking: Ranking,
    ) -> Self {
        let floor_limit = view.floor_limit();
        let mut astar = AStar::new(node_count(view.layout, floor_limit, ranking), open, true);
        for &start in &starts {
            if estimator.boxes(view.layout.floor(start)).is_some() {
                astar.add_start(start as Node, tag::START);
            }
        }
        let now = view.grid.journal.now();
        Self {
            astar,
            extra_work: (estimator.work / ITEMS_PER_UNIT) as u32,
            layout: view.terrain.layout.clone(),
            numbering: view.terrain.numbering,
            avoids_stairs: view.avoids_stairs(),
            starts,
            goal,
            estimator,
            link_gains: view.terrain.links.gains,
            links_met: LinksMet::default(),
            goal_bounds: None,
            min_weight: 0,
            floor_limit,
            ranking,
            diagonal: view.diagonal,
            marks: None,
            cost_limit: Cost::MAX,
            prepaid: 0,
            expander: ExpanderKind::Neighbours,
            by_blocks: ByBlocks::Never,
            began: now,
            synced: now,
            edit_bound: Cost::MAX,
        }
    }

    /// Borrows the A* state and an expander for it at the same time.
    fn split<'a>(
        &'a mut self,
        view: &MapView<'a>,
        tables: &'a Tables,
        log: Option<&'a mut Vec<Node>>,
    ) -> (&'a mut AStar, GridExpander<'a>) {
        self.links_met.rides.follow(view.grid.revision());
        let limited = self.cost_limit != Cost::MAX || !self.ranking.is_cost();
        let base = GridExpander {
            view: view.with_diagonal(self.diagonal),
            ranking: self.ranking,
            marks: self.marks.as_ref(),
            cell_table: &tables.cell_table,
            coverage: if limited {
                TableCoverage::Nowhere
            } else {
                view.table_coverage(tables, &self.starts)
            },
            goal: &self.goal,
            estimator: &self.estimator,
            landmarks: tables.landmarks.as_ref().zip(self.goal_bounds.as_ref()),
            floor_limit: self.floor_limit,
            cost_limit: self.cost_limit,
            links_met: RefCell::new(&mut self.links_met),
            log,
        };
        (&mut self.astar, base)
    }

    /// Does at most `budget` units of work, and returns how many it did.
    pub(super) fn advance(
        &mut self,
        view: &MapView<'_>,
        tables: &Tables,
        budget: u32,
        mut log: Option<&mut Vec<Node>>,
    ) -> u32 {
        let allowed = self.by_blocks.steps_before().min(budget);
        let used = self.advance_by_cells(view, tables, allowed, log.as_deref_mut());
        used + self.advance_by_blocks(view, tables, (used, budget - used), log)
    }

    fn advance_by_cells(
        &mut self,
        view: &MapView<'_>,
        tables: &Tables,
        budget: u32,
        log: Option<&mut Vec<Node>>,
    ) -> u32 {
        if budget == 0 {
            return 0;
        }
        let (expander, effort, prepaid) =
            (self.expander, self.goal.effort(view.layout), self.prepaid);
        let work_per_unit = self.work_per_unit(view, tables);
        let (astar, base) = self.split(view, tables, log);
        let used = if effort == 1 {
            expander.advance(astar, base, budget)
        } else {
            let funds = prepaid.saturating_add(budget);
            let spent = expander.advance(astar, base, funds / effort) * effort;
            self.prepaid = if self.is_finished() { 0 } else { funds - spent };
            (spent + self.prepaid).saturating_sub(prepaid)
        };
        let extra = used
            .saturating_mul(work_per_unit - 1)
            .saturating_add(std::mem::take(&mut self.links_met.looked_at) / 2);
        self.extra_work = self.extra_work.saturating_add(extra);
        used
    }

    /// How many times as long as a plain expansion one of this pass takes.
    fn work_per_unit(&self, view: &MapView<'_>, tables: &Tables) -> u32 {
        let by_size = if tables.are_own() && tables.is_fresh() {
            1
        } else {
            view.options.work_per_step()
        };
        let tested = if self.goal.is_exact() {
            0
        } else {
            self.goal.targets.len()
        };
        // A step compares its rank with that of every other heading.
        by_size + self.ranking.headings() / 2 + (tested / (4 * ITEMS_PER_UNIT)) as u32
    }

    pub(super) fn is_finished(&self) -> bool {
        self.astar.is_finished() || !matches!(self.by_blocks.state(), BlockState::Searching)
    }

    /// Whether an edit may have made the result of a finished pass wrong.
    pub(super) fn is_invalidated(&self) -> bool {
        let cost = self.astar.best().map_or(Cost::MAX, |(cost, _)| cost);
        self.edit_bound != Cost::MAX && self.edit_bound <= cost
            || matches!(self.by_blocks.state(), BlockState::Broken)
    }

    /// The route to the goal that a finished pass found, if any.
    pub(super) fn take_route(&mut self, view: &MapView<'_>) -> Option<Route> {
        if let ByBlocks::Running(search) = &mut self.by_blocks {
            return search.take_route().map(|route| self.completed(view, route));
        }
        let (_, node) = self.astar.best()?;
        let cell = node as Cell % view.layout.len();
        Some(Route {
            target: self.goal.reached(view, cell, true),
            ..self.route_to(view, node)
        })
    }

    /// The cost of the route to a node or, in a pass that counts them, its steps.
    pub(super) fn cost(&self, node: Node) -> Option<Cost> {
        self.astar
            .record(node)
            .map(|record| self.ranking.measure(record.cost()))
    }

    /// How many nodes each cell has.
    fn layers(&self) -> u32 {
        self.floor_limit.map_or(1, |limit| limit + 1) * self.ranking.headings()
    }

    /// The node of a position in one of the layers, if it has a cell in the pass's layout.
    pub(super) fn node_at(&self, pos: NavPos, layer: u32) -> Option<Node> {
        Some(layer * self.layout.len() as Node + self.layout.window_cell(pos)? as Node)
    }

    /// Whether a position has been reached, in any layer.
    pub(super) fn has_reached(&self, pos: NavPos) -> bool {
        (0..self.layers()).any(|layer| {
            self.node_at(pos, layer)
                .and_then(|node| self.cost(node))
                .is_some()
        })
    }

    /// The route to a node that has been reached.
    pub(super) fn route_to(&self, view: &MapView<'_>, node: Node) -> Route {
        let (layout, len) = (&*self.layout, self.layout.len() as Node);
        let mut points = Vec::with_capacity(64);
        let mut next = Some(node);
        while let Some(node) = next
            && let Some((tag, parent)) = tag_and_parent(&self.astar, layout, node, self.expander)
        {
            let cell = if node < len { node } else { node % len };
            points.push((layout.pos(cell as Cell), tag == tag::LINK));
            next = (parent != node).then_some(parent);
        }
        let mut route = Route {
            cost: self.cost(node).unwrap_or(0),
            ..Route::empty(RouteOutcome::Found)
        };
        // Manhattan distance bounds the number of tiles between two jump points.
        let span = |pair: &[(NavPos, bool)]| match (pair[0], pair[1].0) {
            ((_, true), _) => 1,
            ((to, false), from) => to.x.abs_diff(from.x) + to.y.abs_diff(from.y),
        };
        let max_steps = match self.expander {
            ExpanderKind::JumpPoints => points.windows(2).map(span).sum(),
            ExpanderKind::Neighbours => 0,
        };
        route
            .tiles
            .reserve_exact(points.len().max(max_steps as usize + 1));
        for (to, by_link) in points.into_iter().rev() {
            match route.tiles.last() {
                Some(&from) if self.expander == ExpanderKind::JumpPoints && !by_link => {
                    if layout.shape.is_hex() {
                        hex_jps::push_tiles(&mut route.tiles, layout.shape, from, to);
                    } else {
                        push_jump_tiles(&mut route.tiles, from, to, view.options.diagonals);
                    }
                }
                _ => route.push(to, by_link),
            }
        }
        self.completed(view, route)
    }

    /// Records which links a route takes, and removes the diagonal bias from its cost.
    fn completed(&self, view: &MapView<'_>, mut route: Route) -> Route {
        view.name_links(&mut route);
        route.cost = view.with_diagonal(self.diagonal).unbiased_cost(&route);
        route
    }

    pub(super) fn memory(&self) -> usize {
        self.astar.memory() + self.by_blocks.memory() + self.marks.as_ref().map_or(0, Marks::memory)
    }

    pub(super) fn recycle(self, view: &MapView<'_>) {
        self.astar.recycle(&view.grid.pool);
    }
}

/// One more than the highest node. The flat node store has no room for ranks, so a pass with ranks reports a count that
/// is too large for that store.
fn node_count(layout: &Layout, floor_limit: Option<u32>, ranking: Ranking) -> usize {
    match ranking.is_cost() {
        true => layout.len() * floor_limit.map_or(1, |limit| limit as usize + 1),
        false => Node::MAX as usize,
    }
}

/// The landmarks' bounds for a goal, if the landmarks are valid for the walker.
fn goal_bounds(
    view: &MapView<'_>,
    tables: &Tables,
    starts: &[Cell],
    goal: &Goal,
) -> Option<LandmarkBounds> {
    let landmarks = tables
        .landmarks
        .as_ref()
        .filter(|_| view.can_use_landmarks(tables, starts))?;
    landmarks.goal_bounds(&tables.cell_table, goal.cells(view.layout))
}

/// The tag and the parent of a node, if it has been reached.
#[inline]
fn tag_and_parent(
    astar: &AStar,
    layout: &Layout,
    node: Node,
    expander: ExpanderKind,
) -> Option<(u8, Node)> {
    let tag = astar.record(node)?.tag();
    if expander == ExpanderKind::JumpPoints || tag >= tag::ANY {
        return Some((tag, astar.parent(node)));
    }
    let back = layout.offsets_at(node as Cell % layout.len())[dir::rotate(tag.into(), 2)];
    Some((tag, node.wrapping_add_signed(back as i32)))
}

/// Buckets that suit the tables or, without them, a heap.
fn open_list(tables: Option<&Tables>) -> AnyOpenList {
    match tables {
        Some(tables) => AnyOpenList::Buckets(bucket_queue(tables)),
        None => AnyOpenList::Heap(HeapQueue::default()),
    }
}

/// Buckets a fraction of a common step wide, so that few nodes are expanded out of order.
pub(super) fn bucket_queue(tables: &Tables) -> BucketQueue {
    BucketQueue::new(Cost::from(tables.summary.common_weight) * STRAIGHT / 4)
}

/// Adds the tiles between two jump points: the scan first, and then the straight jump.
fn push_jump_tiles(tiles: &mut Vec<NavPos>, from: NavPos, to: NavPos, diagonals: bool) {
    let mut line = |from: NavPos, dx: i32, dy: i32, length: i32| {
        let at = |step| NavPos {
            x: from.x + dx.signum() * step,
            y: from.y + dy.signum() * step,
            ..from
        };
        tiles.extend((1..length + 1).map(at));
        at(length)
    };
    let (dx, dy) = (to.x - from.x, to.y - from.y);
    let bend = if diagonals {
        line(from, dx, dy, dx.abs().min(dy.abs()))
    } else {
        line(from, 0, dy, dy.abs())
    };
    let (dx, dy) = (to.x - bend.x, to.y - bend.y);
    line(bend, dx, dy, dx.abs().max(dy.abs()));
}
