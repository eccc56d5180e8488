//! One search back from the targets that serves every start.

mod tree;

use tree::Tree;

use super::goal::Goal;
use super::view::{AccessTable, View};
use super::{Route, RouteOutcome, SearchOptions};
use crate::terrain::Revision;
use crate::{NavGrid, NavPos};

/// The cheapest way from every cell to the nearest of some targets.
///
/// It costs about one search of the whole map, and then gives any number of walkers their routes.
/// After an edit it mends only the part that the edit changed.
///
/// ```
/// use tilepath::{FlowField, NavGrid, NavPos, SearchOptions};
///
/// let grid = NavGrid::new(32, 32)?;
/// let mut field = FlowField::new([NavPos::new(0, 0)], &SearchOptions::optimal());
/// field.advance(&grid, u32::MAX);
/// let route = field.route_from(&grid, NavPos::new(9, 0)).expect("the field is whole");
/// assert_eq!(route.total_weight(), 9.0);
/// # Ok::<(), tilepath::MapError>(())
/// ```
///
/// Its routes are always the cheapest, whatever the heuristic and the cap on steps.
#[derive(Clone, Debug)]
pub struct FlowField {
    targets: Vec<NavPos>,
    options: SearchOptions,
    table: AccessTable,
    state: Option<State>,
    steps: u32,
}

#[derive(Clone, Debug)]
struct State {
    goal: Goal,
    /// Without stairs and then with them, or only with. None if the options are invalid.
    trees: Vec<Tree>,
    /// The revision at the start of the round of work that is under way, or was the last.
    round: Revision,
    working: bool,
    /// Whether a round has ended yet.
    grown: bool,
    /// How many targets were given, on the map or off it.
    listed: usize,
}

impl FlowField {
    /// A field that gives no routes until it is advanced.
    pub fn new(targets: impl IntoIterator<Item = NavPos>, options: &SearchOptions) -> Self {
        let targets = targets.into_iter().collect();
        Self {
            targets,
            options: options.clone(),
            table: AccessTable::default(),
            state: None,
            steps: 0,
        }
    }

    /// Takes at most `steps` steps, and says whether the field is whole. Pass `u32::MAX` to finish it.
    ///
    /// Call it again after edits. Those made while it is at work are taken in by the next call after it has
    /// said yes, so that no stream of edits keeps it from ever doing so. `u32::MAX` takes them in at once.
    pub fn advance(&mut self, grid: &NavGrid, steps: u32) -> bool {
        let known = |state: &State| grid.journal.since(state.round).is_some();
        if !self.state.as_ref().is_some_and(known) {
            (self.table, self.state) = (AccessTable::default(), None);
        }
        self.table.update(grid, &self.options);
        let view = View::new(grid, &self.options).with_table(&self.table);
        let state = self
            .state
            .get_or_insert_with(|| State::new(&view, &self.targets));
        let mut left = steps;
        loop {
            if !state.working {
                state.begin_round(&view);
            }
            left -= state.work(&view, left);
            if state.working || steps < u32::MAX || state.round == grid.revision() {
                self.steps = self.steps.saturating_add(steps - left);
                return !state.working;
            }
        }
    }

    /// The route from a cell, or `None` if the field must be advanced before it can say.
    ///
    /// While the field lags behind an edit, it gives a route only if that is still legal.
    /// It has no `nearest`: for a cell that it cannot serve, a [`Search`](crate::Search) does.
    pub fn route_from(&self, grid: &NavGrid, from: NavPos) -> Option<Route> {
        let state = self
            .state
            .as_ref()
            .filter(|state| state.grown && grid.journal.same_era(state.round))?;
        let view = View::new(grid, &self.options).with_table(&self.table);
        let current = !state.working && state.round == grid.revision();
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
        if !current {
            route.cost = view.with_stairs(stairs).price(&route)?;
        }
        let end = view.layout.cell(*route.tiles.last()?)?;
        route.target = Some(state.goal.spot_for(end, view.layout.axial(end))?.index);
        Some(route.smoothed(&view))
    }

    /// The steps taken so far.
    pub fn steps(&self) -> u32 {
        self.steps
    }

    /// Roughly how many bytes the field holds.
    pub fn memory(&self) -> usize {
        self.state
            .iter()
            .flat_map(|state| &state.trees)
            .map(Tree::memory)
            .sum()
    }
}

impl State {
    fn new(view: &View<'_>, targets: &[NavPos]) -> Self {
        let goal = Goal::new(view, targets, view.options.within);
        let stairs: &[bool] = match view.check() {
            Err(_) => &[],
            Ok(()) if view.shuns_stairs() => &[false, true],
            Ok(()) => &[true],
        };
        let trees = stairs
            .iter()
            .map(|&stairs| Tree::new(view, &goal, stairs))
            .collect();
        let listed = targets.len();
        Self {
            goal,
            trees,
            round: view.grid.revision(),
            working: true,
            grown: false,
            listed,
        }
    }

    fn begin_round(&mut self, view: &View<'_>) {
        for edit in view.grid.journal.since(self.round).into_iter().flatten() {
            self.trees
                .iter_mut()
                .for_each(|tree| tree.suspect(view.affected_by(edit.cell())));
        }
        (self.round, self.working) = (view.grid.revision(), true);
    }

    /// Takes at most `steps` steps, and returns how many it did.
    fn work(&mut self, view: &View<'_>, steps: u32) -> u32 {
        let tables = view.grid.tables();
        let mut taken = 0;
        for tree in &mut self.trees {
            taken += tree.advance(view, &tables, &self.goal, steps - taken);
        }
        self.working = !self.trees.iter().all(Tree::is_settled);
        self.grown |= !self.working;
        taken
    }

    /// Why there is no route from a cell.
    fn failure(&self, view: &View<'_>, from: NavPos) -> RouteOutcome {
        let goal = &self.goal;
        if self.trees.is_empty() {
            RouteOutcome::InvalidOptions
        } else if !view.grid.contains(from) || goal.spots.is_empty() && self.listed > 0 {
            RouteOutcome::OutOfBounds
        } else if self.listed > 0
            && goal.is_small()
            && !goal.cells(view.layout).any(|cell| view.can_stand(cell))
        {
            RouteOutcome::TargetBlocked
        } else {
            RouteOutcome::Unreachable
        }
    }
}
