//! A query from its first checks to its route, as a machine that can stop after any step.
//!
//! | Stage | Leads to |
//! |---|---|
//! | `Begin` | an answer that needs no search, `Run`, or for `nearest` a `Scan` |
//! | `Scan` | `Run` to the nearest cells that may be reachable |
//! | `Run` | `Smooth` or `Done`; or, with no route, `Run` again with stairs, or for the nearest cells |
//! | `Smooth` | `Done` |
//!
//! Any stage goes back to `Begin` when an edit has voided its work.

use super::attempt::{Attempt, Means};
use super::goal::Goal;
use super::nearest::{Closest, Homeland, Scan};
use super::sight::Smoother;
use super::view::{AccessTable, View};
use super::{Route, RouteOutcome, SearchOptions};
use crate::engine::Node;
use crate::tables::Tables;
use crate::terrain::{Cell, Revision};
use crate::{Destination, MapError, NavGrid, NavPos};

/// How often a search starts again for an edit that only may have mattered. After that it stops
/// jumping and accepts a legal route, so that no stream of edits beside its route can starve it.
const PATIENCE: u32 = 2;

impl NavGrid {
    /// Finds a route at once. [`Search`] does the same a few steps at a time.
    pub fn find_route(&self, from: NavPos, to: NavPos, options: &SearchOptions) -> Route {
        Search::new(from, to, options).finish(self)
    }
}

/// A search that is advanced some steps at a time. Any number may run on one map.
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
/// The map may be edited, or even replaced, between slices. The route is legal on the map as it is at the
/// last slice, and only an edit on the route itself can keep the search from finishing. With no edits
/// the result is that of [`NavGrid::find_route`], however it is sliced.
#[derive(Clone, Debug)]
pub struct Search {
    request: Request,
    table: AccessTable,
    work: Work,
    stage: Stage,
}

#[derive(Clone, Debug)]
struct Request {
    starts: Vec<NavPos>,
    targets: Vec<NavPos>,
    options: SearchOptions,
}

/// What lasts from stage to stage.
#[derive(Clone, Debug)]
struct Work {
    /// The map's revision at the last `Begin`.
    began: Option<Revision>,
    steps: u32,
    /// The steps since the last `Begin`, which are those that the cap counts.
    spent: u32,
    restarts: u32,
    means: Means,
    /// The outcome if no route turns up.
    failure: RouteOutcome,
    /// Whether the answer rests on something that a finished stage found to be impossible.
    rests_on_failure: bool,
    visited: Option<Vec<NavPos>>,
}

#[derive(Clone, Debug)]
enum Stage {
    Begin,
    Scan(Box<Scan>),
    Run(Box<Run>),
    Smooth(Box<Smoother>),
    Done(Route),
}

#[derive(Clone, Debug)]
struct Run {
    attempt: Attempt,
    aim: Aim,
    stairs: bool,
}

#[derive(Clone, Debug)]
enum Aim {
    Targets,
    /// The targets too, while noting the nearest of all reachable cells in case they fail.
    Survey(Closest),
    /// The nearest cells, each with the target that it is near. They may be only a scan's guess.
    Nearest(Vec<(NavPos, usize)>),
}

impl Search {
    /// A search from one cell to another. It does nothing until it is advanced.
    pub fn new(from: NavPos, to: NavPos, options: &SearchOptions) -> Self {
        Self::to_any(from, [to], options)
    }

    /// One search for the target that is cheapest to reach. [`Route::target_index`] says which that is.
    pub fn to_any(
        from: NavPos,
        targets: impl IntoIterator<Item = NavPos>,
        options: &SearchOptions,
    ) -> Self {
        Self::between(vec![from], targets.into_iter().collect(), options)
    }

    /// One search from any door of one room to any door of another. A destination with no door stands for itself.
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
        let work = Work {
            began: None,
            steps: 0,
            spent: 0,
            restarts: 0,
            means: Means::ALL,
            failure: RouteOutcome::Unreachable,
            rests_on_failure: false,
            visited: None,
        };
        let request = Request {
            starts,
            targets,
            options: options.clone(),
        };
        Self {
            request,
            table: AccessTable::default(),
            work,
            stage: Stage::Begin,
        }
    }

    /// Keeps a list of the cells that the search examines, for [`visited`](Self::visited).
    #[must_use]
    pub fn with_visited(mut self, record: bool) -> Self {
        self.work.visited = record.then(Vec::new);
        self
    }

    /// Takes at most `steps` steps, and returns the route once there is one.
    ///
    /// Zero steps are enough to learn that the target is off the map, blocked or cut off.
    pub fn advance(&mut self, grid: &NavGrid, steps: u32) -> Option<&Route> {
        if !matches!(self.stage, Stage::Done(_)) {
            self.work_on(grid, steps);
        }
        match &self.stage {
            Stage::Done(route) => Some(route),
            _ => None,
        }
    }

    /// Takes all the steps that are left, if any, and returns the route.
    pub fn finish(mut self, grid: &NavGrid) -> Route {
        loop {
            if let Stage::Done(route) = self.stage {
                return route;
            }
            self.work_on(grid, u32::MAX);
        }
    }

    /// The steps taken so far.
    pub fn steps(&self) -> u32 {
        self.work.steps
    }

    /// The cells examined so far, in order, if [`with_visited`](Self::with_visited) asked for them.
    pub fn visited(&self) -> &[NavPos] {
        self.work.visited.as_deref().unwrap_or_default()
    }

    /// Roughly how many bytes the search holds, for those who run many at once.
    pub fn memory(&self) -> usize {
        let running = if let Stage::Run(run) = &self.stage {
            run.attempt.memory()
        } else {
            0
        };
        size_of::<Self>() + running + size_of_val(self.visited())
    }

    fn work_on(&mut self, grid: &NavGrid, steps: u32) {
        if self
            .work
            .began
            .is_some_and(|began| !grid.journal.same_era(began))
        {
            (self.table, self.stage) = (AccessTable::default(), Stage::Begin);
        }
        self.table.update(grid, &self.request.options);
        let view = View::new(grid, &self.request.options).with_table(&self.table);
        let tables = grid.tables();
        let mut slice = Slice {
            request: &self.request,
            work: &mut self.work,
            view,
            tables: &tables,
            left: steps,
        };
        loop {
            match slice.work(std::mem::replace(&mut self.stage, Stage::Begin)) {
                Next::Go(stage) => self.stage = stage,
                Next::Stop(stage) => break self.stage = stage,
            }
        }
    }
}

enum Next {
    Go(Stage),
    Stop(Stage),
}

/// A search at work on a map, for one call.
struct Slice<'a> {
    request: &'a Request,
    work: &'a mut Work,
    view: View<'a>,
    tables: &'a Tables,
    left: u32,
}

impl Slice<'_> {
    fn work(&mut self, stage: Stage) -> Next {
        match stage {
            Stage::Begin => self.begin(),
            Stage::Scan(scan) => self.scan(scan),
            Stage::Run(run) => self.run(run),
            Stage::Smooth(smoother) => self.smooth(smoother),
            Stage::Done(route) => self.done(route),
        }
    }

    fn done(&self, route: Route) -> Next {
        Next::Stop(Stage::Done(Route {
            steps: self.work.steps,
            ..route
        }))
    }

    fn fail(&self, outcome: RouteOutcome) -> Next {
        self.done(Route::empty(outcome))
    }

    fn restart(&mut self) -> Next {
        self.work.restarts += 1;
        self.work.means.jumps &= self.work.restarts < PATIENCE;
        Next::Go(Stage::Begin)
    }

    fn spend(&mut self, steps: u32) {
        self.left -= steps;
        self.work.steps = self.work.steps.saturating_add(steps);
    }

    /// The starts on the map. Of a room's doors, a blocked one is used only if all are.
    fn starts(&self) -> Vec<Cell> {
        let mut starts: Vec<_> = self
            .request
            .starts
            .iter()
            .filter_map(|&pos| self.view.layout.cell(pos))
            .collect();
        if starts.len() > 1 && starts.iter().any(|&cell| self.view.can_stand(cell)) {
            starts.retain(|&cell| self.view.can_stand(cell));
        }
        starts
    }

    fn target_goal(&self) -> Goal {
        Goal::new(
            &self.view,
            &self.request.targets,
            self.request.options.within,
        )
    }

    fn begin(&mut self) -> Next {
        self.work.began = Some(self.view.grid.journal.now());
        (self.work.spent, self.work.rests_on_failure) = (0, false);
        self.work.failure = RouteOutcome::Unreachable;
        self.work.visited.iter_mut().for_each(Vec::clear);
        if self.view.check().is_err() {
            return self.fail(RouteOutcome::InvalidOptions);
        }
        let (starts, goal) = (self.starts(), self.target_goal());
        if starts.is_empty() || goal.spots.is_empty() && !self.request.targets.is_empty() {
            return self.fail(RouteOutcome::OutOfBounds);
        }
        let Some(failure) = self.foregone_failure(&starts, &goal) else {
            return self.launch_first(Aim::Targets, starts, goal);
        };
        (self.work.failure, self.work.rests_on_failure) = (failure, true);
        match goal.spots.len() {
            1 if self.request.options.nearest => Next::Go(Stage::Scan(Box::new(Scan::new(goal)))),
            2.. if self.request.options.nearest => {
                self.launch(Aim::Survey(Closest::default()), true)
            }
            _ => self.fail(failure),
        }
    }

    /// Why no search could reach the goal, if that is plain from the start.
    fn foregone_failure(&self, starts: &[Cell], goal: &Goal) -> Option<RouteOutcome> {
        let (view, tables) = (&self.view, self.tables);
        if goal.spots.is_empty() {
            return Some(RouteOutcome::Unreachable);
        }
        if !goal.is_small() {
            return None;
        }
        let mut open = goal
            .cells(view.layout)
            .filter(|&cell| view.can_stand(cell))
            .peekable();
        if open.peek().is_none() {
            return Some(RouteOutcome::TargetBlocked);
        }
        let homeland = Homeland::new(view, tables, starts)?;
        (!open.any(|cell| homeland.may_reach(view, tables, cell)))
            .then_some(RouteOutcome::Unreachable)
    }

    fn launch_first(&mut self, aim: Aim, starts: Vec<Cell>, goal: Goal) -> Next {
        self.launch_with(aim, !self.view.shuns_stairs(), starts, goal)
    }

    fn launch(&mut self, aim: Aim, stairs: bool) -> Next {
        let goal = match &aim {
            Aim::Targets | Aim::Survey(_) => self.target_goal(),
            Aim::Nearest(ties) => Goal::new(
                &self.view,
                &ties.iter().map(|tie| tie.0).collect::<Vec<_>>(),
                0,
            ),
        };
        self.launch_with(aim, stairs, self.starts(), goal)
    }

    fn launch_with(&mut self, mut aim: Aim, stairs: bool, starts: Vec<Cell>, goal: Goal) -> Next {
        // Plain A* examines every reachable cell before it fails, so it need not do so twice.
        let options = &self.request.options;
        if matches!(aim, Aim::Targets) && stairs && options.nearest && options.heuristic.is_some() {
            aim = Aim::Survey(Closest::default());
        }
        let (view, exhaustive) = (self.view.with_stairs(stairs), matches!(aim, Aim::Survey(_)));
        let attempt = Attempt::new(
            &view,
            self.tables,
            starts,
            goal,
            self.work.means,
            exhaustive,
        );
        Next::Go(Stage::Run(Box::new(Run {
            attempt,
            aim,
            stairs,
        })))
    }

    fn scan(&mut self, mut scan: Box<Scan>) -> Next {
        let taken = scan.advance(&self.view, self.tables, &self.starts(), self.allowance());
        self.spend(taken);
        self.work.spent += taken;
        if scan.is_finished() {
            return self.approach(scan.closest);
        }
        self.pause_or_give_up(Stage::Scan(scan))
    }

    fn approach(&mut self, closest: Closest) -> Next {
        if closest.ties.is_empty() {
            return self.conclude(Route::empty(self.work.failure));
        }
        self.launch(Aim::Nearest(closest.ties), !self.view.shuns_stairs())
    }

    /// The steps that both this slice and the cap allow.
    fn allowance(&self) -> u32 {
        let cap = self.request.options.max_steps;
        cap.map_or(self.left, |cap| {
            self.left.min(cap.saturating_sub(self.work.spent))
        })
    }

    fn pause_or_give_up(&self, stage: Stage) -> Next {
        if self
            .request
            .options
            .max_steps
            .is_some_and(|cap| self.work.spent >= cap)
        {
            if let Stage::Run(run) = stage {
                run.attempt.recycle(&self.view);
            }
            return self.fail(RouteOutcome::GaveUp);
        }
        Next::Stop(stage)
    }

    fn run(&mut self, mut run: Box<Run>) -> Next {
        let view = self.view.with_stairs(run.stairs);
        if !run
            .attempt
            .catch_up(&view, self.tables, &mut self.work.means)
        {
            run.attempt.recycle(&view);
            return self.restart();
        }
        let logs = self.work.visited.is_some() || matches!(run.aim, Aim::Survey(_));
        let mut log = Vec::new();
        let taken = run.attempt.advance(
            &view,
            self.tables,
            self.allowance(),
            logs.then_some(&mut log),
        );
        self.spend(taken);
        self.work.spent = self.work.spent.saturating_add(taken);
        self.read_log(&mut run, &log);
        if !run.attempt.is_finished() {
            return self.pause_or_give_up(Stage::Run(run));
        }
        let Run {
            attempt,
            aim,
            stairs,
        } = *run;
        let (route, doubtful) = (attempt.best_route(&view), attempt.is_in_doubt());
        let edited = attempt.began != view.grid.journal.now();
        attempt.recycle(&view);
        match route {
            _ if doubtful => self.restart(),
            Some(route) if edited => self.reprice(&view, route, &aim),
            Some(route) => self.accept(route, &aim),
            None => self.fall_back(aim, stairs),
        }
    }

    fn read_log(&mut self, run: &mut Run, log: &[Node]) {
        let layout = self.view.layout;
        let cells = || log.iter().map(|&node| node as Cell % layout.len());
        if let Some(visited) = &mut self.work.visited {
            visited.extend(cells().map(|cell| layout.pos(cell)));
        }
        if let Aim::Survey(closest) = &mut run.aim {
            cells().for_each(|cell| closest.offer(&self.view, &run.attempt.goal, cell));
        }
    }

    /// Goes on from a run that found no route.
    fn fall_back(&mut self, aim: Aim, stairs: bool) -> Next {
        let edited = self.is_edited();
        match aim {
            _ if !stairs => {
                self.work.rests_on_failure = true;
                self.launch(aim, true)
            }
            Aim::Targets if !self.request.options.nearest => {
                self.conclude(Route::empty(self.work.failure))
            }
            Aim::Targets | Aim::Nearest(_) => self.launch(Aim::Survey(Closest::default()), true),
            // The survey may have noted cells that have been cut off since.
            Aim::Survey(_) if edited && self.work.restarts < PATIENCE => self.restart(),
            Aim::Survey(closest) => {
                self.work.rests_on_failure = true;
                self.approach(closest)
            }
        }
    }

    fn is_edited(&self) -> bool {
        self.work.began != Some(self.view.grid.journal.now())
    }

    /// Checks a route that was found while the map was edited.
    fn reprice(&mut self, view: &View<'_>, route: Route, aim: &Aim) -> Next {
        match view.price(&route) {
            Some(cost) if cost <= route.cost || self.work.restarts >= PATIENCE => {
                self.accept(Route { cost, ..route }, aim)
            }
            _ => self.restart(),
        }
    }

    fn accept(&mut self, mut route: Route, aim: &Aim) -> Next {
        if let Aim::Nearest(ties) = aim {
            route.outcome = RouteOutcome::Partial;
            route.target = route.target.map(|tie| ties[tie].1);
        }
        self.conclude(route)
    }

    /// Hands over the answer, unless an edit may have made possible what an earlier stage ruled out,
    /// or has blocked the target of a search that failed.
    fn conclude(&mut self, route: Route) -> Next {
        if self.is_edited() && self.work.rests_on_failure && self.work.restarts < PATIENCE {
            return self.restart();
        }
        if route.tiles.is_empty() && self.is_edited() {
            let now = self.foregone_failure(&self.starts(), &self.target_goal());
            return self.fail(now.unwrap_or(RouteOutcome::Unreachable));
        }
        if self.request.options.smoothing && route.tiles.len() > 2 {
            self.work.began = Some(self.view.grid.journal.now());
            return Next::Go(Stage::Smooth(Box::new(Smoother::new(route))));
        }
        self.done(route)
    }

    fn smooth(&mut self, mut smoother: Box<Smoother>) -> Next {
        let taken = smoother.advance(&self.view, self.left);
        self.spend(taken);
        if !smoother.is_finished() {
            return Next::Stop(Stage::Smooth(smoother));
        }
        let edited = self.is_edited();
        if edited {
            match self.view.price(&smoother.route) {
                Some(cost) if self.work.restarts >= PATIENCE => smoother.route.cost = cost,
                _ => return self.restart(),
            }
        }
        self.done(smoother.finish(&self.view, edited))
    }
}
