//! Movement ranges: every cell within a cost, by Dijkstra's algorithm.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::access::AccessTable;
use super::checks::MAX_SIZE;
use super::pass::Pass;
use super::ranking::Ranking;
use super::view::MapView;
use super::{Route, RouteOutcome, SearchOptions};
use crate::engine::{Cost, Node};
use crate::map::{Rect, weight};
use crate::terrain::{Cell, Edit, Revision};
use crate::{NavGrid, NavPos};

/// Every cell that a walker can reach within a total weight, with the cost and the route to each cell.
///
/// ```
/// use tilepath::{MovementRange, NavGrid, NavPos, SearchOptions};
///
/// let grid = NavGrid::from_ascii("..3..")?;
/// let mut range = MovementRange::new(NavPos::new(0, 0), 4.0, &SearchOptions::default());
/// range.advance(&grid, u32::MAX);
/// assert_eq!(range.cells().count(), 3);
/// assert_eq!(range.weight_to(NavPos::new(2, 0)), Some(4.0));
/// # Ok::<(), tilepath::ReadError>(())
/// ```
///
/// The costs are always the cheapest: a range ignores the options' heuristic and their limit on search steps. With
/// [`prefer_elevator`](SearchOptions::with_prefer_elevator), a cell is reached by stairs only if it is out of range
/// without stairs.
///
/// The range has no cells if the start is off the map, if the options are [invalid](RouteOutcome::InvalidOptions), or
/// if the maximum weight is negative or NaN.
#[derive(Clone, Debug)]
pub struct MovementRange {
    from: NavPos,
    max_weight: f64,
    /// Whether the range counts moves instead of weight. `max_weight` is then a number of moves.
    counts_steps: bool,
    options: SearchOptions,
    access_table: AccessTable,
    /// The revision that the results so far are valid for.
    revision: Option<Revision>,
    /// A pass without stairs and then a pass with them, or only the pass with stairs. The flag says whether a pass uses
    /// stairs.
    passes: Vec<(Pass, bool)>,
    cells: Vec<Reached>,
    index: FxHashMap<NavPos, usize>,
    /// A box round those cells, whatever their floors.
    bounds: Rect,
    finished: bool,
    steps: u32,
}

#[derive(Clone, Copy, Debug)]
struct Reached {
    pos: NavPos,
    /// The total weight of the route to the cell, or its number of moves.
    measure: f64,
    /// The layer of its node.
    layer: u32,
    pass: usize,
}

impl MovementRange {
    /// Creates a range of the cells whose routes from `from` have a total weight of at most `max_weight`. It is empty
    /// until you call [`advance`](Self::advance).
    pub fn new(from: NavPos, max_weight: f64, options: &SearchOptions) -> Self {
        Self {
            from,
            max_weight,
            counts_steps: false,
            options: options.clone(),
            access_table: AccessTable::default(),
            revision: None,
            passes: Vec::new(),
            cells: Vec::new(),
            index: FxHashMap::default(),
            bounds: Rect::of_cell(NavPos::new(0, 0)),
            finished: false,
            steps: 0,
        }
    }

    /// Creates a range of the cells within `max_steps` moves, whatever their weights. A step to a neighbour is one
    /// move, and so is a link.
    ///
    /// [`cells`](Self::cells) and [`weight_to`](Self::weight_to) then give numbers of moves instead of weights. Each
    /// route is the cheapest among the routes with the fewest moves.
    pub fn within_steps(from: NavPos, max_steps: u32, options: &SearchOptions) -> Self {
        Self {
            counts_steps: true,
            ..Self::new(from, max_steps.into(), options)
        }
    }

    /// Does at most `steps` search steps, and returns whether the range is complete. Pass `u32::MAX` to finish in one
    /// call.
    ///
    /// After an edit in or beside the range, this restarts the range, even if it was complete.
    pub fn advance(&mut self, grid: &NavGrid, steps: u32) -> bool {
        if !self.is_current(grid) {
            self.restart(grid);
        }
        self.revision = Some(grid.revision());
        self.access_table.update(grid, &self.options);
        let mut left = steps;
        while !self.finished && left > 0 {
            left -= self.advance_pass(grid, left);
        }
        self.steps = self.steps.saturating_add(steps - left);
        self.finished
    }

    /// Whether the results so far are still valid. It is false if the range has never been advanced on this map, or if
    /// a later edit may have changed the results.
    pub fn is_current(&self, grid: &NavGrid) -> bool {
        let view = MapView::new(grid, &self.options);
        let Some(edits) = self
            .revision
            .and_then(|revision| grid.journal.since(revision))
        else {
            return false;
        };
        let Some((first, _)) = self.passes.first() else {
            return !self.has_cells(&view);
        };
        let mut edits = edits.peekable();
        if edits.peek().is_none() {
            return true;
        }
        let is_reached = |pos| self.passes.iter().any(|(pass, _)| pass.has_reached(pos));
        // The bounds can filter edits only in a finished range with no links. An unfinished range has reached cells
        // that it does not list, and a link may lead anywhere.
        let (size, is_bounded) = (
            self.options.size.min(MAX_SIZE),
            self.finished && grid.terrain.links.is_empty(),
        );
        let near = self.bounds.with_neighbours().grown((0, 0), (size, size));
        let touches_range = || {
            let is_near = |edit: &Edit| !is_bounded || near.intersection(edit.rect()).is_some();
            let mut touches = false;
            view.for_each_affected(edits.filter(is_near), |cell| {
                touches = touches || is_reached(view.layout.pos(cell));
            });
            touches
        };
        // A removed chunk may have no allocated cells, so `touches_range` can miss it.
        let is_on_map = Arc::ptr_eq(&first.layout, &grid.terrain.layout)
            || self.options.pass_through_cells.is_empty()
                && self.cells.iter().all(|cell| grid.contains(cell.pos));
        is_on_map && self.has_cells(&view) && first.suits_links(&view) && !touches_range()
    }

    fn has_cells(&self, view: &MapView<'_>) -> bool {
        view.check().is_ok() && view.grid.contains(self.from) && self.max_weight >= 0.0
    }

    fn restart(&mut self, grid: &NavGrid) {
        *self = Self {
            steps: self.steps,
            counts_steps: self.counts_steps,
            ..Self::new(self.from, self.max_weight, &self.options)
        };
        let view = MapView::new(grid, &self.options);
        self.finished = !self.has_cells(&view);
        if !self.finished {
            self.add_pass(grid, !view.avoids_stairs());
        }
    }

    fn add_pass(&mut self, grid: &NavGrid, stairs: bool) {
        let view = MapView::new(grid, &self.options).with_stairs(stairs);
        let steps = self.counts_steps.then_some(self.max_weight as u32);
        let limit = steps.map_or(weight::cost_within(self.max_weight), Cost::from);
        let pass = Pass::dijkstra(
            &view,
            view.layout.cell_unchecked(self.from),
            Ranking::for_range(&view, steps),
            limit,
        );
        self.passes.push((pass, stairs));
    }

    /// Advances the last pass, and returns the budget that it used.
    fn advance_pass(&mut self, grid: &NavGrid, steps: u32) -> u32 {
        let number = self.passes.len() - 1;
        let (pass, stairs) = &mut self.passes[number];
        let view = MapView::new(grid, &self.options)
            .with_access(&self.access_table)
            .with_stairs(*stairs);
        let (mut log, tables) = (Vec::new(), grid.tables_for_slice(steps));
        if !pass.follow_chunks(&view, &tables) {
            self.restart(grid);
            return 0;
        }
        let used = pass.advance(&view, &tables, steps, Some(&mut log));
        for node in log {
            let cell = node as Cell % view.layout.len();
            let (pos, cost) = (view.layout.pos(cell), pass.cost(node).unwrap_or(0));
            let own = Rect::of_cell(pos);
            self.bounds = if self.cells.is_empty() {
                own
            } else {
                self.bounds.union(own)
            };
            if pos != self.from && view.must_pass(cell) {
                continue;
            }
            // Nodes come cheapest first, so the first for a cell is its best.
            self.index.entry(pos).or_insert_with(|| {
                self.cells.push(Reached {
                    pos,
                    measure: if self.counts_steps {
                        cost as f64
                    } else {
                        weight::total(cost)
                    },
                    layer: node / view.layout.len() as Node,
                    pass: number,
                });
                self.cells.len() - 1
            });
        }
        match (pass.is_finished(), *stairs) {
            (true, true) => self.finished = true,
            (true, false) => self.add_pass(grid, true),
            (false, _) => {}
        }
        used
    }

    /// Lists each cell found so far, with the total weight of the route to it. The start comes first.
    pub fn cells(&self) -> impl Iterator<Item = (NavPos, f64)> {
        self.cells.iter().map(|cell| (cell.pos, cell.measure))
    }

    /// The total weight of the route to a cell, or `None` if the cell is not in the range.
    pub fn weight_to(&self, pos: NavPos) -> Option<f64> {
        self.index.get(&pos).map(|&index| self.cells[index].measure)
    }

    /// The route to a cell. Returns `None` if the cell is not in the range, or if an edit since the last
    /// [`advance`](Self::advance) has broken the route.
    pub fn route_to(&self, grid: &NavGrid, pos: NavPos) -> Option<Route> {
        let revision = self
            .revision
            .filter(|&revision| grid.journal.same_epoch(revision))?;
        let reached = self.cells[*self.index.get(&pos)?];
        let (pass, stairs) = &self.passes[reached.pass];
        let view = MapView::new(grid, &self.options)
            .with_access(&self.access_table)
            .with_stairs(*stairs);
        let mut route = Route {
            outcome: RouteOutcome::Found,
            ..pass.route_to(&view, pass.node_at(pos, reached.layer)?)
        };
        if revision != grid.revision() || self.counts_steps && route.tiles.len() > 1 {
            route.cost = view.route_cost(&route)?;
        }
        Some(route.smoothed(&view))
    }

    /// The number of search steps done so far.
    pub fn steps(&self) -> u32 {
        self.steps
    }
}
