//! Running one pass of A*, and what follows from its success or failure.

use std::sync::Arc;

use super::slice::{MAX_RESTARTS, Slice, Stage, Transition};
use crate::NavPos;
use crate::engine::{Cost, Node};
use crate::query::goal::Goal;
use crate::query::nearest::NearestCells;
use crate::query::pass::{ITEMS_PER_UNIT, Pass};
use crate::query::view::MapView;
use crate::query::{Route, RouteOutcome};
use crate::terrain::{Cell, Edit};

#[derive(Clone, Debug)]
pub(super) struct ActivePass {
    pub(super) pass: Pass,
    objective: Objective,
    stairs: bool,
}

/// What a pass is looking for.
#[derive(Clone, Debug)]
pub(super) enum Objective {
    Targets,
    /// The targets, while recording the nearest of all reachable cells in case none is reached. A search
    /// that wanders has no targets, and records a random cell.
    Exhaustive(NearestCells),
    /// The nearest cells, each with its target's index. Those from a ring search may prove unreachable.
    Nearest(Vec<(NavPos, usize)>),
}

impl Slice<'_> {
    pub(super) fn start_first_pass(
        &mut self,
        objective: Objective,
        starts: Vec<Cell>,
        goal: Goal,
    ) -> Transition {
        self.start_pass_with(objective, !self.view.avoids_stairs(), starts, goal)
    }

    pub(super) fn start_pass(&mut self, objective: Objective, stairs: bool) -> Transition {
        let goal = match &objective {
            Objective::Targets | Objective::Exhaustive(_) => self.target_goal(),
            Objective::Nearest(ties) => Goal::new(
                &self.view,
                &ties.iter().map(|tie| tie.0).collect::<Vec<_>>(),
                0,
            ),
        };
        let starts = self.starts_for(&objective);
        self.start_pass_with(objective, stairs, starts, goal)
    }

    /// A search that wanders round a home chooses its cell by a pass that starts at the home.
    fn starts_for(&self, objective: &Objective) -> Vec<Cell> {
        match (objective, self.home()) {
            (Objective::Exhaustive(_), Some(home)) => {
                self.view.layout.cell(home).into_iter().collect()
            }
            _ => self.starts(),
        }
    }

    pub(super) fn home(&self) -> Option<NavPos> {
        self.request.wander?.home
    }

    fn start_pass_with(
        &mut self,
        mut objective: Objective,
        stairs: bool,
        starts: Vec<Cell>,
        goal: Goal,
    ) -> Transition {
        // Plain A* expands every reachable cell before it fails, so one pass can serve both purposes.
        let options = &self.request.options;
        if matches!(objective, Objective::Targets)
            && stairs
            && options.nearest
            && options.heuristic.is_some()
            && !options.fewest_turns
            && !self.view.diagonal.is_straight()
        {
            objective = Objective::Exhaustive(NearestCells::default());
        }
        let (view, exhaustive) = (
            self.view.with_stairs(stairs),
            matches!(objective, Objective::Exhaustive(_)),
        );
        let mut pass = Pass::new(
            &view,
            self.tables,
            starts,
            goal,
            self.state.config,
            exhaustive,
        );
        if let Some(wander) = self.request.wander.filter(|_| exhaustive) {
            pass.cost_limit = wander.cost_limit;
        }
        Transition::Continue(Stage::AStar(Box::new(ActivePass {
            pass,
            objective,
            stairs,
        })))
    }

    pub(super) fn run_pass(&mut self, mut active: Box<ActivePass>) -> Transition {
        let view = self.view.with_stairs(active.stairs);
        if self.has_new_target(&active.pass)
            || !active
                .pass
                .catch_up(&view, self.tables, &mut self.state.config)
        {
            active.pass.recycle(&view);
            return self.restart();
        }
        let logs =
            self.state.visited.is_some() || matches!(active.objective, Objective::Exhaustive(_));
        let mut log = Vec::new();
        let used = active.pass.advance(
            &view,
            self.tables,
            self.allowed_budget(),
            logs.then_some(&mut log),
        );
        self.spend(used);
        self.state.steps_since_begin = self.state.steps_since_begin.saturating_add(used);
        self.add_work(std::mem::take(&mut active.pass.extra_work) as usize);
        self.read_log(&mut active, &log);
        if !active.pass.is_finished() {
            return self.pause_or_give_up(Stage::AStar(active));
        }
        let ActivePass {
            mut pass,
            objective,
            stairs,
        } = *active;
        let route = pass.take_route(&view);
        let edited = pass.began != view.grid.journal.now();
        let is_invalid = pass.is_invalidated()
            || edited
                && (self.has_wrong_starts(&pass, &objective, route.as_ref())
                    || self.has_wrong_end(&pass, route.as_ref()));
        if pass.is_invalidated() {
            self.state.config.invalidated_cost =
                Some(route.as_ref().map_or(Cost::MAX - 1, |route| route.cost));
        }
        pass.recycle(&view);
        match route {
            _ if is_invalid => self.restart(),
            Some(route) if edited => self.revalidate(&view, route, &objective),
            Some(route) => self.accept(route, &objective),
            None => self.fall_back(objective, stairs),
        }
    }

    /// Whether a chunk has brought onto the map a target that the pass does not know.
    fn has_new_target(&self, pass: &Pass) -> bool {
        let is_new = |&pos| pass.layout.cell(pos).is_none() && self.view.grid.contains(pos);
        !Arc::ptr_eq(&pass.layout, &self.view.terrain.layout)
            && self.state.restarts < MAX_RESTARTS
            && self.request.targets.iter().any(is_new)
    }

    /// Whether an edit has blocked or unblocked one of several starts in a way that invalidates the
    /// pass, or a removed chunk has cut the route off from its start.
    fn has_wrong_starts(&self, pass: &Pass, objective: &Objective, route: Option<&Route>) -> bool {
        let starts = self.starts_for(objective);
        let first = route.map(|route| self.view.layout.cell_unchecked(route.tiles[0]));
        match first {
            Some(first) if !starts.contains(&first) => true,
            Some(_) if self.state.restarts >= MAX_RESTARTS => false,
            _ => starts != pass.starts,
        }
    }

    /// Whether an edit has made the route's end no longer meet its shape, or may have made a cheaper end do so.
    fn has_wrong_end(&self, pass: &Pass, route: Option<&Route>) -> bool {
        let may_open = |edit: Edit| edit.opens && pass.goal.is_touched_by(self.view.layout, edit);
        let edits = || self.view.grid.journal.since(pass.began);
        pass.goal.shapes.is_some()
            && (route.is_some_and(|route| route.target.is_none())
                || self.state.restarts < MAX_RESTARTS
                    && edits().is_none_or(|mut edits| edits.any(may_open)))
    }

    fn read_log(&mut self, active: &mut ActivePass, log: &[Node]) {
        let layout = self.view.layout;
        let cells = || log.iter().map(|&node| node as Cell % layout.len());
        if let Some(visited) = &mut self.state.visited {
            visited.extend(cells().map(|cell| layout.pos(cell)));
        }
        if let Objective::Exhaustive(nearest_cells) = &mut active.objective {
            let mut compared = 0;
            cells().for_each(|cell| match self.request.wander {
                Some(wander) => {
                    nearest_cells.draw(&self.view, cell, wander.seed, self.request.starts[0])
                }
                None => compared += nearest_cells.consider(&self.view, &active.pass.goal, cell),
            });
            self.add_work(compared / (2 * ITEMS_PER_UNIT));
        }
    }

    /// Chooses what to try after a pass that found no route.
    fn fall_back(&mut self, objective: Objective, stairs: bool) -> Transition {
        let edited = self.is_edited();
        match objective {
            _ if !stairs => {
                self.state.depends_on_failure = true;
                self.start_pass(objective, true)
            }
            Objective::Targets if !self.request.options.nearest => {
                self.deliver(Route::empty(self.state.failure))
            }
            // The walker is cut off from its home.
            Objective::Nearest(_) if self.home().is_some() => {
                self.deliver(Route::empty(self.state.failure))
            }
            Objective::Targets | Objective::Nearest(_) => {
                self.start_pass(Objective::Exhaustive(NearestCells::default()), true)
            }
            // Some of the cells that it recorded may have been cut off since.
            Objective::Exhaustive(_) if edited && self.state.restarts < MAX_RESTARTS => {
                self.restart()
            }
            Objective::Exhaustive(nearest_cells) => {
                self.state.depends_on_failure = true;
                self.search_nearest(nearest_cells)
            }
        }
    }

    /// Checks that a route found during edits is still legal, and no costlier than it seemed.
    fn revalidate(
        &mut self,
        view: &MapView<'_>,
        route: Route,
        objective: &Objective,
    ) -> Transition {
        match view.route_cost(&route) {
            Some(cost) if cost <= route.cost || self.state.restarts >= MAX_RESTARTS => {
                self.accept(Route { cost, ..route }, objective)
            }
            _ => self.restart(),
        }
    }

    fn accept(&mut self, mut route: Route, objective: &Objective) -> Transition {
        if let Objective::Nearest(ties) = objective {
            if self.request.wander.is_none() {
                route.outcome = RouteOutcome::Partial;
            }
            route.target = route.target.map(|tie| ties[tie].1);
        }
        self.deliver(route)
    }
}
