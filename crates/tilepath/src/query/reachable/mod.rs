//! Whether there is a route, with no search.
//!
//! Options that differ in which steps are legal, other than by their keys, make a *profile*. Each profile in use has a
//! [`Table`] of [`Components`](crate::accel::Components). A one-way or locked connection between components is a
//! *valve*. `ground` finds the valves, and `valves` computes which component leads to which for a set of keys.

mod ground;
mod strong;
mod table;
mod valves;

use std::sync::{Mutex, MutexGuard, PoisonError};

use table::Table;
pub(super) use table::corners_over;

use super::goal::Goal;
use super::profiles::{ProfileCache, ProfileKey};
use super::view::MapView;
use super::{NavGoal, Search, SearchOptions};
use crate::terrain::{Cell, dir};
use crate::{CornerCutting, NavGrid, NavPos};

/// How many profiles have a table. A walker whose profile does not fit needs a search.
const MAX_PROFILES: usize = 8;
/// The units of work that one call spends on a table, which take about a millisecond.
const UNITS_PER_CALL: u32 = 8192;
/// A walker needs a search if more positions than this are open to it but blocked in the table.
const MAX_OWN_PLACES: usize = 256;

#[derive(Debug, Default)]
pub(crate) struct Reachability(Mutex<ProfileCache<Table>>);

/// A clone starts with no tables, because a cloned map has a new journal that the old tables could not follow.
impl Clone for Reachability {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl Reachability {
    fn lock(&self) -> MutexGuard<'_, ProfileCache<Table>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(crate) fn is_prepared(&self) -> bool {
        self.lock().values().all(|table| table.is_ready())
    }
}

impl NavGrid {
    /// Whether there is a route from one cell to another. The answer is the same as that of a
    /// [`SearchOptions::optimal`] search with the walker's rules from `options`.
    ///
    /// The answer normally comes from a cached table with no search, even after edits. Each combination of size and
    /// rules for kinds needs a separate table, of about 5 bytes a cell. Until that table is built, each call searches,
    /// and also spends about a millisecond on building it. [`prepare`](Self::prepare) builds started tables too.
    ///
    /// The map keeps eight tables. Walkers that differ only in their keys share a table.
    ///
    /// To test whether building somewhere would block every route, use
    /// [`with_blocked_cells`](SearchOptions::with_blocked_cells).
    ///
    /// ```
    /// use tilepath::{NavGrid, NavPos, SearchOptions};
    ///
    /// let mut grid = NavGrid::new(3, 1)?;
    /// grid.set_key(NavPos::new(1, 0), "brass")?;
    /// let (colonist, job) = (NavPos::new(0, 0), NavPos::new(2, 0));
    /// assert!(!grid.reachable(colonist, job, &SearchOptions::optimal()));
    /// assert!(grid.reachable(colonist, job, &SearchOptions::optimal().with_keys(["brass"])));
    /// # Ok::<(), tilepath::MapError>(())
    /// ```
    #[doc(alias = "connected")]
    pub fn reachable(&self, from: NavPos, to: NavPos, options: &SearchOptions) -> bool {
        let view = MapView::new(self, options);
        let is_plain = options.within == 0 && options.pass_through_cells.is_empty();
        let goal = || Goal::new(&view, &[to], options.within);
        self.contains(to)
            && view.reaches(from, is_plain.then_some(to), goal, |exact| {
                Search::new(from, to, exact)
            })
    }

    /// Like [`reachable`](Self::reachable), for a [`NavGoal`]. A goal with more than about a thousand candidate cells
    /// needs a search.
    ///
    /// ```
    /// use tilepath::{NavGoal, NavGrid, NavPos, SearchOptions};
    ///
    /// let grid = NavGrid::from_ascii("..##.")?;
    /// let can_mine = |x| {
    ///     let rock = NavGoal::tile(NavPos::new(x, 0)).beside();
    ///     grid.reachable_goal(NavPos::new(0, 0), &rock, &SearchOptions::optimal())
    /// };
    /// assert!(can_mine(2) && !can_mine(3));
    /// # Ok::<(), tilepath::ReadError>(())
    /// ```
    pub fn reachable_goal(&self, from: NavPos, goal: &NavGoal, options: &SearchOptions) -> bool {
        let view = MapView::new(self, options);
        let shaped = || Goal::shaped(&view, &[goal.clone()].into());
        view.reaches(from, None, shaped, |exact| {
            Search::to_goals(from, [goal.clone()], exact)
        })
    }

    /// Works on the tables that calls have begun, and returns the steps that it took.
    pub(crate) fn prepare_reachability(&self, steps: u32) -> u32 {
        let mut left = steps;
        for table in self.reachability.lock().values() {
            if left > 0 && !table.is_ready() {
                left = left.saturating_sub(table.update(self, &[], left));
            }
        }
        steps - left
    }
}

impl MapView<'_> {
    /// `cell` is the goal if that is just one cell.
    #[inline]
    fn reaches(
        &self,
        from: NavPos,
        cell: Option<NavPos>,
        goal: impl FnOnce() -> Goal,
        search: impl FnOnce(&SearchOptions) -> Search,
    ) -> bool {
        if !self.grid.contains(from) || self.check().is_err() {
            return false;
        }
        // The tables ignore limits on floor changes and zones of control.
        let is_complete = self.floor_limit().is_none() && self.options.zones_of_control.is_empty();
        look_up(self, from, cell, goal)
            .filter(|&found| !found || is_complete)
            .unwrap_or_else(|| {
                let exact = SearchOptions {
                    heuristic: None,
                    max_steps: None,
                    nearest: false,
                    smoothing: false,
                    prefer_elevator: false,
                    fewest_turns: false,
                    ..self.options.clone()
                };
                search(&exact).finish(self.grid).found()
            })
    }
}

/// Returns `None` if the answer needs a search.
fn look_up(
    view: &MapView<'_>,
    from: NavPos,
    cell: Option<NavPos>,
    goal: impl FnOnce() -> Goal,
) -> Option<bool> {
    if view.layout.is_sparse {
        return None;
    }
    // For a large walker, whether a diagonal between two walls is legal depends on keys in a way that no valve can
    // represent. A one-way door that the walker brushes against stops it only if it has the key.
    let by_keys = view.options.size > 1 && view.corners == CornerCutting::Always;
    let key = ProfileKey::for_reachability(view, by_keys);
    let mut tables = view.grid.reachability.lock();
    let table = tables.get(key, MAX_PROFILES, || {
        Table::new(view.grid, key.options(), !by_keys)
    })?;
    let (from, blocked) = (view.layout.cell(from)?, &view.options.blocked_cells[..]);
    // Most cells that a game tests as blocked disconnect nothing, and the table then needs no update.
    if table.blocked_cells() != blocked {
        table.update(view.grid, &[], UNITS_PER_CALL);
    }
    if !table.can_ignore(view, from) {
        table.update(view.grid, blocked, UNITS_PER_CALL);
    }
    if !table.is_ready() {
        return None;
    }
    let options = view.options;
    let is_plain = options.own_obstacle.is_none() && !options.has_cell_rules();
    match table.component(view, from).zip(cell).filter(|_| is_plain) {
        Some((start, to)) => {
            let end = table.component(view, view.layout.cell(to)?);
            Some(end.is_some_and(|end| table.leads_to(view, start, end)))
        }
        None => look_up_in_full(view, table, from, goal()),
    }
}

/// For a goal of several cells, a blocked start, or a walker with places that are open to it alone.
fn look_up_in_full(view: &MapView<'_>, table: &mut Table, from: Cell, goal: Goal) -> Option<bool> {
    let (layout, options) = (view.layout, view.options);
    let goal = Some(goal).filter(Goal::is_small)?;
    let ends: Vec<_> = goal
        .cells(layout)
        .filter(|&cell| {
            view.can_end(cell)
                && (goal.shapes.is_none() || goal.reached(view, cell, true).is_some())
        })
        .collect();
    let mut targets: Vec<_> = ends
        .iter()
        .filter_map(|&end| table.component(view, end))
        .collect();
    targets.dedup();
    // Walk from the start through the cells that the table counts as blocked, until cells that have a component are
    // reached.
    let (mut seen, mut next) = (vec![from], 0);
    while let Some(&cell) = seen.get(next) {
        next += 1;
        if let Some(start) = table.component(view, cell) {
            if targets.iter().any(|&end| table.leads_to(view, start, end)) {
                return Some(true);
            }
        } else if ends.contains(&cell) {
            return Some(true);
        } else if view.terrain.is_linked(cell) || seen.len() > MAX_OWN_PLACES {
            return None;
        } else {
            for dir in dir::each(view.steps_from(cell).outgoing) {
                let neighbour = layout.neighbour(cell, dir);
                seen.extend(Some(neighbour).filter(|neighbour| !seen.contains(neighbour)));
            }
        }
    }
    // A cell that is open only to this walker, and that the walk above did not reach, might still join two components.
    let own = options
        .own_obstacle
        .map_or(&[][..], |id| view.grid.obstacles.positions(id));
    let places = own
        .iter()
        .chain(&options.allowed_cells)
        .flat_map(|&pos| corners_over(pos, options.size));
    let is_left_out = |cell| {
        !seen.contains(&cell) && table.component(view, cell).is_none() && view.can_stand(cell)
    };
    (!places.filter_map(|pos| layout.cell(pos)).any(is_left_out)).then_some(false)
}
