//! Running one attempt, and what follows from its success or failure.

use super::slice::{Next, PATIENCE, Slice, Stage};
use crate::NavPos;
use crate::engine::{Cost, Node};
use crate::query::attempt::Attempt;
use crate::query::goal::Goal;
use crate::query::nearest::Closest;
use crate::query::view::View;
use crate::query::{Route, RouteOutcome};
use crate::terrain::Cell;

#[derive(Clone, Debug)]
pub(super) struct Run {
    pub(super) attempt: Attempt,
    aim: Aim,
    stairs: bool,
}

#[derive(Clone, Debug)]
pub(super) enum Aim {
    Targets,
    /// The targets too, while noting the nearest of all reachable cells in case they fail.
    Survey(Closest),
    /// The nearest cells, each with the target that it is near. They may be only a scan's guess.
    Nearest(Vec<(NavPos, usize)>),
}

impl Slice<'_> {
    pub(super) fn launch_first(&mut self, aim: Aim, starts: Vec<Cell>, goal: Goal) -> Next {
        self.launch_with(aim, !self.view.shuns_stairs(), starts, goal)
    }

    pub(super) fn launch(&mut self, aim: Aim, stairs: bool) -> Next {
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

    pub(super) fn run(&mut self, mut run: Box<Run>) -> Next {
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
        let route = attempt.best_route(&view);
        let edited = attempt.began != view.grid.journal.now();
        let doubtful =
            attempt.is_in_doubt() || edited && self.has_wrong_starts(&attempt, route.as_ref());
        if attempt.is_in_doubt() {
            self.work.means.doubted_cost =
                Some(route.as_ref().map_or(Cost::MAX - 1, |route| route.cost));
        }
        attempt.recycle(&view);
        match route {
            _ if doubtful => self.restart(),
            Some(route) if edited => self.reprice(&view, route, &aim),
            Some(route) => self.accept(route, &aim),
            None => self.fall_back(aim, stairs),
        }
    }

    /// Whether a door to start from has been opened or shut under a run, so that its answer will not do.
    fn has_wrong_starts(&self, attempt: &Attempt, route: Option<&Route>) -> bool {
        let starts = self.starts();
        match route {
            Some(route) if self.work.restarts >= PATIENCE => {
                !starts.contains(&self.view.layout.cell_unchecked(route.tiles[0]))
            }
            _ => starts != attempt.starts,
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
}
