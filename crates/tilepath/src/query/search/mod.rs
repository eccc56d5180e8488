//! A query from its first checks to its route, as a state machine that can stop after any step.
//!
//! | Stage | Leads to |
//! |---|---|
//! | `Begin` | an answer that needs no search, `AStar`, or for `nearest` a `RingSearch` |
//! | `RingSearch` | `AStar` to the nearest cells that may be reachable |
//! | `AStar` | `Smooth` or `Done`; or, with no route, `AStar` again with stairs, or for the nearest cells or a random one |
//! | `Smooth` | `Done` |
//!
//! Any stage goes back to `Begin` when an edit has invalidated its work.

mod along;
mod begin;
mod finish;
mod flee;
mod passes;
mod slice;

use std::sync::Arc;

use slice::{SearchState, Slice, Stage, Transition};

use super::access::AccessTable;
use super::profiles::Profile;
use super::view::MapView;
use super::{NavGoal, Route, SearchOptions};
use crate::engine::Cost;
use crate::map::weight;
use crate::{Destination, MapError, NavGrid, NavPos};

impl NavGrid {
    /// Finds a route from one cell to another, in one call. If there is no route, [`Route::outcome`] says why.
    ///
    /// To spread the same work over several frames, use [`Search`].
    pub fn find_route(&self, from: NavPos, to: NavPos, options: &SearchOptions) -> Route {
        Search::new(from, to, options).finish(self)
    }
}

/// A search that can be spread over many calls, a few search steps at a time. Any number of searches may run on one
/// map.
///
/// A *search step* is a unit of work, about that of expanding one cell.
///
/// ```
/// use tilepath::{NavGrid, NavPos, Search, SearchOptions};
///
/// let grid = NavGrid::new(64, 64)?;
/// let mut search = Search::new(NavPos::new(0, 0), NavPos::new(63, 40), &SearchOptions::default());
/// // Once a frame:
/// while search.advance(&grid, 10).is_none() {}
/// assert!(search.finish(&grid).found());
/// # Ok::<(), tilepath::MapError>(())
/// ```
///
/// If the map is not edited, the result is the same as that of [`NavGrid::find_route`], however the steps are divided
/// among the calls.
///
/// The map may be edited, or even replaced, between calls. The route is legal on the map as it is at the last call. An
/// edit may restart the search, and a change to the whole map always does. Edits to cells off the route cannot keep the
/// search from finishing. After a few restarts the search accepts its result, even if the latest edits have made a
/// better one possible.
#[derive(Clone, Debug)]
pub struct Search {
    request: Request,
    access_table: AccessTable,
    state: SearchState,
    stage: Stage,
    /// The search that takes over if this one finds no route.
    fallback: Option<Box<Search>>,
}

#[derive(Clone, Debug)]
struct Request {
    starts: Vec<NavPos>,
    /// With shapes, the corners of their areas.
    targets: Vec<NavPos>,
    shapes: Option<Arc<[NavGoal]>>,
    wander: Option<Wander>,
    /// The route, if it is given and has only to be checked.
    along: Vec<NavPos>,
    options: SearchOptions,
}

#[derive(Clone, Copy, Debug)]
struct Wander {
    cost_limit: Cost,
    seed: u64,
    /// The cell from which the weight is measured. `None` means the start.
    home: Option<NavPos>,
}

impl Search {
    /// Creates a search from one cell to another. It does no work until you call [`advance`](Self::advance) or
    /// [`finish`](Self::finish).
    pub fn new(from: NavPos, to: NavPos, options: &SearchOptions) -> Self {
        Self::to_any(from, [to], options)
    }

    /// Creates one search for whichever of several targets is cheapest to reach. [`Route::target_index`] says which
    /// target that is.
    pub fn to_any(
        from: NavPos,
        targets: impl IntoIterator<Item = NavPos>,
        options: &SearchOptions,
    ) -> Self {
        Self::between(vec![from], targets.into_iter().collect(), options)
    }

    /// Creates one search for the cheapest place that meets any of these goals. [`Route::target_index`] says which goal
    /// it meets.
    ///
    /// If no such place can be reached, the outcome is `Unreachable`. With [`nearest`](SearchOptions::with_nearest),
    /// the route instead leads as near as possible to the middle of the goal's object. For a range with a minimum
    /// distance, it leads as near as possible to that range.
    pub fn to_goals(
        from: NavPos,
        goals: impl IntoIterator<Item = NavGoal>,
        options: &SearchOptions,
    ) -> Self {
        let shapes: Arc<[_]> = goals.into_iter().collect();
        let corners = shapes
            .iter()
            .flat_map(|shape| &shape.areas)
            .map(|area| area.corner);
        let mut search = Self::to_any(from, corners, options);
        search.request.shapes = Some(shapes);
        search
    }

    /// Creates a search for a route to a random cell. Every cell that can be reached within a total weight of
    /// `max_weight` is equally likely.
    ///
    /// The same map, start and seed give the same cell. The start is chosen only if no other cell is in range.
    #[doc(alias = "random")]
    pub fn wander(from: NavPos, max_weight: f64, seed: u64, options: &SearchOptions) -> Self {
        let mut search = Self::to_any(from, [], options);
        let cost_limit = weight::cost_within(max_weight);
        search.request.wander = Some(Wander {
            cost_limit,
            seed,
            home: None,
        });
        search
    }

    /// Makes a [`wander`](Self::wander) search choose among the cells within its weight of `home`, instead of the
    /// start.
    #[doc(hidden)]
    #[must_use]
    pub fn with_home(mut self, home: Option<NavPos>) -> Self {
        if let Some(wander) = &mut self.request.wander {
            wander.home = home;
        }
        self
    }

    /// Creates one search from any door of one room to any door of another. `from` and `to` are the names of
    /// [destinations](NavGrid::destinations). For a destination with no doors, its own cell is used.
    ///
    /// Returns [`MapError::UnknownName`] if either name is unknown.
    pub fn door_to_door(
        grid: &NavGrid,
        from: &str,
        to: &str,
        options: &SearchOptions,
    ) -> Result<Self, MapError> {
        let doors = |room: &Destination| match room.doors() {
            [] => vec![room.pos()],
            doors => doors.to_vec(),
        };
        Ok(Self::between(
            doors(grid.destination(from)?),
            doors(grid.destination(to)?),
            options,
        ))
    }

    fn between(starts: Vec<NavPos>, targets: Vec<NavPos>, options: &SearchOptions) -> Self {
        let request = Request {
            starts,
            targets,
            shapes: None,
            wander: None,
            along: Vec::new(),
            options: options.clone(),
        };
        Self {
            request,
            access_table: AccessTable::default(),
            state: SearchState::NEW,
            stage: Stage::Begin,
            fallback: None,
        }
    }

    /// With `true`, the search records the cells that it expands, for [`visited`](Self::visited). The default is
    /// `false`.
    #[must_use]
    pub fn with_visited(mut self, record: bool) -> Self {
        self.state.visited = record.then(Vec::new);
        self
    }

    /// With `true`, the route and the work depend only on the map, and not on its preparation or on earlier queries.
    #[doc(hidden)]
    #[must_use]
    pub fn with_repeatable(mut self, is_repeatable: bool) -> Self {
        self.state.is_repeatable = is_repeatable;
        if is_repeatable {
            self.state.config.uses_landmarks = false;
        }
        self
    }

    /// Does at most `steps` search steps. Returns `None` while the search is unfinished, and its result once it has
    /// finished. The result may be a failure, so check [`Route::outcome`].
    ///
    /// Zero steps are enough to learn that the target is off the map or blocked. They are usually also enough to learn
    /// that no steps or links connect it to the start.
    pub fn advance(&mut self, grid: &NavGrid, steps: u32) -> Option<&Route> {
        if !matches!(self.stage, Stage::Done(_)) {
            self.work_on(grid, steps);
        }
        match &self.stage {
            Stage::Done(route) => Some(route),
            _ => None,
        }
    }

    /// Runs the search to its end, and returns the result.
    pub fn finish(mut self, grid: &NavGrid) -> Route {
        loop {
            if let Stage::Done(route) = self.stage {
                return route;
            }
            self.work_on(grid, u32::MAX);
        }
    }

    /// The number of search steps done so far.
    pub fn steps(&self) -> u32 {
        self.state.steps
    }

    /// The work done so far, in units of the time that an ordinary search step takes. Use it to share a budget among
    /// searches.
    ///
    /// It is at least [`steps`](Self::steps). It also counts the search's set-up, and the extra time that a step takes
    /// with a large walker, many targets or many links.
    pub fn work(&self) -> u32 {
        self.state.steps.saturating_add(self.state.extra_work)
    }

    /// The cells expanded so far, in order. It is empty unless [`with_visited`](Self::with_visited) turned recording
    /// on.
    pub fn visited(&self) -> &[NavPos] {
        self.state.visited.as_deref().unwrap_or_default()
    }

    /// Roughly how many bytes of memory the search uses. This is useful when many searches run at the same time.
    pub fn memory(&self) -> usize {
        let running = if let Stage::AStar(active) = &self.stage {
            active.pass.memory()
        } else {
            0
        };
        size_of::<Self>() + running + size_of_val(self.visited())
    }

    /// The profile whose tables this search can use, if any.
    fn profile(&self, view: &MapView<'_>) -> Option<Arc<Profile>> {
        if self.state.is_repeatable {
            return None;
        }
        // The tables count the walker's own obstacle as a wall. That is harmless only if the obstacle covers just a
        // one-cell start, because a walker can always step out of a blocked start.
        let options = view.options;
        if options.own_obstacle.is_some() {
            let start = self
                .request
                .starts
                .first()
                .and_then(|&start| view.layout.cell(start));
            if options.size > 1 || view.passes_obstacle(start.as_slice()) {
                return None;
            }
        }
        view.grid.profiles.find(view, self.state.began.is_none())
    }

    fn work_on(&mut self, grid: &NavGrid, steps: u32) {
        let before = self.state.steps;
        self.run_slice(grid, steps);
        if matches!(&self.stage, Stage::Done(route) if route.tiles.is_empty())
            && let Some(next) = self.fallback.take()
        {
            let left = steps.saturating_sub(self.state.steps - before);
            (self.request, self.access_table) = (next.request, next.access_table);
            (self.stage, self.fallback) = (next.stage, next.fallback);
            self.work_on(grid, left);
        }
    }

    fn run_slice(&mut self, grid: &NavGrid, steps: u32) {
        if self
            .state
            .began
            .is_some_and(|began| !grid.journal.same_epoch(began))
        {
            (self.access_table, self.stage) = (AccessTable::default(), Stage::Begin);
        }
        let units = self.access_table.update(grid, &self.request.options);
        if !self.state.is_repeatable {
            self.state.extra_work = self.state.extra_work.saturating_add(units);
        }
        let view = MapView::new(grid, &self.request.options).with_access(&self.access_table);
        let profile = self.profile(&view);
        let tables = match &profile {
            Some(profile) => grid.read_for_slice(
                &profile.tables,
                &view.with_step_rules(&profile.options),
                steps,
            ),
            None => grid.tables_for_slice(steps),
        };
        let mut slice = Slice {
            request: &self.request,
            state: &mut self.state,
            view,
            tables: &tables,
            budget: steps,
        };
        loop {
            match slice.run_stage(std::mem::replace(&mut self.stage, Stage::Begin)) {
                Transition::Continue(stage) => self.stage = stage,
                Transition::Pause(stage) => break self.stage = stage,
            }
        }
    }
}
