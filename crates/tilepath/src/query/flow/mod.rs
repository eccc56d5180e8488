//! Flow fields: one backward search from the targets, which gives a route from every start.

mod entries;
mod tree;

use std::sync::Arc;

use tree::Tree;

use super::access::AccessTable;
use super::goal::Goal;
use super::view::MapView;
use super::{Route, RouteOutcome, Search, SearchOptions};
use crate::terrain::{Layout, Revision};
use crate::{NavGrid, NavPos};

/// The cheapest route from every cell to the nearest of some targets.
///
/// Building a field costs about one search of the whole map. It then gives routes to any number of walkers that have
/// the same options. After an edit, [`advance`](Self::advance) repairs only the part of the field that changed.
///
/// ```
/// use tilepath::{FlowField, NavGrid, NavPos, SearchOptions};
///
/// let grid = NavGrid::new(32, 32)?;
/// let mut field = FlowField::new([NavPos::new(0, 0)], &SearchOptions::optimal());
/// field.advance(&grid, u32::MAX);
/// let route = field.route_from(&grid, NavPos::new(9, 0)).expect("the field is complete");
/// assert_eq!(route.total_weight(), 9.0);
/// # Ok::<(), tilepath::MapError>(())
/// ```
///
/// The routes are always the cheapest: a field ignores the options' heuristic and their limit on search steps. A field
/// stores no headings, so with the [fewest turns](SearchOptions::with_fewest_turns) option each route needs a separate
/// search.
#[derive(Clone, Debug)]
pub struct FlowField {
    targets: Vec<NavPos>,
    options: SearchOptions,
    access_table: AccessTable,
    state: Option<State>,
    steps: u32,
}

#[derive(Clone, Debug)]
struct State {
    /// The layout and the terrain's numbering that the goal and the trees are in.
    layout: Arc<Layout>,
    numbering: u64,
    goal: Goal,
    /// A tree without stairs and a tree with them, or only the tree with stairs. Empty if the options are invalid.
    trees: Vec<Tree>,
    /// The revision that the current round of work, or else the last one, brings the trees up to.
    revision: Revision,
    working: bool,
    /// Whether the first round has finished.
    is_built: bool,
    /// How many targets were given, on the map or off it.
    target_count: usize,
}

impl FlowField {
    /// Creates an empty field. It gives no routes until you call [`advance`](Self::advance).
    pub fn new(targets: impl IntoIterator<Item = NavPos>, options: &SearchOptions) -> Self {
        let targets = targets.into_iter().collect();
        Self {
            targets,
            options: options.clone(),
            access_table: AccessTable::default(),
            state: None,
            steps: 0,
        }
    }

    /// Does at most `steps` search steps, and returns whether the field is complete. Pass `u32::MAX` to finish in one
    /// call.
    ///
    /// Call it again after editing the map. Edits that are made while the field is incomplete are applied only after
    /// this method has returned `true`, so that a stream of edits cannot keep the field from completing. With
    /// `u32::MAX`, all edits are applied in the same call.
    pub fn advance(&mut self, grid: &NavGrid, steps: u32) -> bool {
        let can_go_on = |state: &mut State| {
            grid.journal.since(state.revision).is_some()
                && state.follow_map(&MapView::new(grid, &self.options), &self.targets)
        };
        if !self.state.as_mut().is_some_and(can_go_on) {
            (self.access_table, self.state) = (AccessTable::default(), None);
        }
        self.access_table.update(grid, &self.options);
        let view = MapView::new(grid, &self.options).with_access(&self.access_table);
        let state = self
            .state
            .get_or_insert_with(|| State::new(&view, &self.targets, steps));
        let mut left = steps;
        loop {
            if !state.working {
                state.begin_round(&view);
            }
            left -= state.work(&view, left);
            if state.working || steps < u32::MAX || state.revision == grid.revision() {
                self.steps = self.steps.saturating_add(steps - left);
                return !state.working;
            }
        }
    }

    /// Whether the field has reached a cell. The field grows outwards from the targets, so the cost of reaching a
    /// nearby cell does not depend on the size of the map.
    #[doc(hidden)]
    pub fn covers(&self, grid: &NavGrid, from: NavPos) -> bool {
        self.state.as_ref().is_some_and(|state| {
            let has_reached = || {
                let first = state.trees.first().zip(state.layout.cell(from));
                first.is_some_and(|(tree, cell)| tree.has_reached(cell))
            };
            grid.journal.same_epoch(state.revision)
                && state.numbering == grid.terrain.numbering
                && (state.is_built || has_reached())
        })
    }

    /// Returns the route from a cell, or `None` if the field must be advanced first. If there is no route, the
    /// [`Route`] is empty and its outcome gives the reason.
    ///
    /// While the field is behind an edit, it returns a route only if that route is still legal.
    ///
    /// A field ignores [`with_nearest`](SearchOptions::with_nearest). To get near a target that cannot be reached, use
    /// a [`Search`].
    pub fn route_from(&self, grid: &NavGrid, from: NavPos) -> Option<Route> {
        let state = self.state.as_ref().filter(|_| self.covers(grid, from))?;
        let view = MapView::new(grid, &self.options).with_access(&self.access_table);
        let current = !state.working && state.revision == grid.revision();
        let Some(start) = view.layout.cell(from).filter(|_| !state.trees.is_empty()) else {
            return Some(Route::empty(state.failure(&view, from)));
        };
        let Some((mut route, stairs)) = state
            .trees
            .iter()
            .find_map(|tree| Some((tree.route_from(&view, start)?, tree.stairs)))
        else {
            return current.then(|| Route::empty(state.failure(&view, from)));
        };
        if self.options.fewest_turns {
            let exact = self
                .options
                .clone()
                .with_optimal_method()
                .with_nearest(false);
            return Some(Search::to_any(from, self.targets.iter().copied(), &exact).finish(grid))
                .filter(Route::found);
        }
        if !current {
            route.cost = view.with_stairs(stairs).route_cost(&route)?;
        }
        let end = view.layout.cell(*route.tiles.last()?)?;
        route.target = Some(state.goal.target_for(end, view.layout.axial(end))?.index);
        Some(route.smoothed(&view))
    }

    /// The number of search steps done so far.
    pub fn steps(&self) -> u32 {
        self.steps
    }

    /// Roughly how many bytes of memory the field uses.
    pub fn memory(&self) -> usize {
        self.state
            .iter()
            .flat_map(|state| &state.trees)
            .map(Tree::memory)
            .sum()
    }
}

/// Whether each tree that the options call for uses stairs.
fn use_of_stairs(view: &MapView<'_>) -> &'static [bool] {
    match view.check() {
        Err(_) => &[],
        Ok(()) if view.avoids_stairs() => &[false, true],
        Ok(()) => &[true],
    }
}

impl State {
    fn new(view: &MapView<'_>, targets: &[NavPos], steps: u32) -> Self {
        let tables = view.grid.tables_for_slice(steps);
        let goal = Goal::new(view, targets, view.options.within);
        let trees = use_of_stairs(view)
            .iter()
            .map(|&stairs| Tree::new(view, &tables, &goal, stairs))
            .collect();
        let target_count = targets.len();
        Self {
            layout: view.terrain.layout.clone(),
            numbering: view.terrain.numbering,
            goal,
            trees,
            revision: view.grid.revision(),
            working: true,
            is_built: false,
            target_count,
        }
    }

    /// Updates the field for the map's current layout and links. Returns false if the field must restart.
    fn follow_map(&mut self, view: &MapView<'_>, targets: &[NavPos]) -> bool {
        // A tree that the links no longer need does no harm, so removing a link and adding it again does not restart
        // the field.
        let needed = use_of_stairs(view).len();
        if needed > self.trees.len()
            || needed == 0 && !self.trees.is_empty()
            || !self.trees.iter().all(|tree| tree.has_layers_for(view))
        {
            return false;
        }
        let is_renumbered = self.numbering != view.terrain.numbering;
        if !is_renumbered && Arc::ptr_eq(&self.layout, &view.terrain.layout) {
            return true;
        }
        // A target that is loaded or unloaded is inside an edit, but the cells within its radius may not be.
        let came_or_went = |&pos| self.layout.cell(pos).is_some() != view.grid.contains(pos);
        if self.goal.radius > 0 && targets.iter().any(came_or_went) {
            return false;
        }
        if is_renumbered {
            for tree in &mut self.trees {
                tree.renumber(view, &self.layout);
            }
        }
        self.goal = Goal::new(view, targets, view.options.within);
        (self.layout, self.numbering) = (view.terrain.layout.clone(), view.terrain.numbering);
        true
    }

    fn begin_round(&mut self, view: &MapView<'_>) {
        for tree in &mut self.trees {
            let edits = view.grid.journal.since(self.revision).into_iter().flatten();
            view.for_each_affected(edits, |cell| tree.invalidate(cell));
        }
        (self.revision, self.working) = (view.grid.revision(), true);
    }

    /// Does at most `steps` units of work, and returns how many it did.
    fn work(&mut self, view: &MapView<'_>, steps: u32) -> u32 {
        let tables = view.grid.tables_for_slice(steps);
        let mut used = 0;
        for tree in &mut self.trees {
            used += tree.advance(view, &tables, &self.goal, steps - used);
        }
        self.working = !self.trees.iter().all(Tree::is_settled);
        self.is_built |= !self.working;
        used
    }

    /// Why there is no route from a cell.
    fn failure(&self, view: &MapView<'_>, from: NavPos) -> RouteOutcome {
        let goal = &self.goal;
        if self.trees.is_empty() {
            RouteOutcome::InvalidOptions
        } else if !view.grid.contains(from) || goal.targets.is_empty() && self.target_count > 0 {
            RouteOutcome::OutOfBounds
        } else if self.target_count > 0
            && goal.is_small()
            && !goal.cells(view.layout).any(|cell| view.can_end(cell))
        {
            RouteOutcome::TargetBlocked
        } else {
            RouteOutcome::Unreachable
        }
    }
}
